# Makes the current folder the library weir_<folder>. A file named main.cc belongs to a program.
function(weir_library)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "PUBLIC;PRIVATE")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(weir_${folder} STATIC ${sources})
  target_include_directories(weir_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(weir_${folder} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Makes the sources under tests/<folder> the program <folder>_test.
function(weir_test folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${folder}_test PRIVATE WEIR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Test code gains nothing from the optimiser, and builds twice as fast without it.
  target_compile_options(${folder}_test PRIVATE -O0)
  gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST)
endfunction()
