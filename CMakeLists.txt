cmake_minimum_required(VERSION 3.25)
project(weir VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# __int128 needs the GNU dialect to count as an integer in the standard library.
set(CMAKE_CXX_EXTENSIONS ON)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# g++ 12 raises these on correct uses of std::string and std::optional (GCC bugs 105329, 80635).
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")

# A fused multiply and add would round otherwise than PostgreSQL does.
add_compile_options(-ffp-contract=off)

include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"x86-64-v3\"); }" HOST_HAS_AVX2)
option(WEIR_AVX2 "Use AVX2 and BMI2, which the machine that runs Weir must then have" ${HOST_HAS_AVX2})
if(WEIR_AVX2)
  add_compile_options(-march=x86-64-v3)
endif()

option(BUILD_TESTING "Build the tests" OFF)
option(WEIR_MIMALLOC "Allocate with mimalloc; sanitizers need their own allocator" ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)

include(cmake/Folder.cmake)
foreach(folder core ingest egress stems eddy queries flux engine server)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
