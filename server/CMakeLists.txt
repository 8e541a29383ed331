find_package(CLI11 REQUIRED)

weir_library(PUBLIC weir_engine PRIVATE CLI11::CLI11)
target_compile_definitions(weir_server PRIVATE WEIR_VERSION="${PROJECT_VERSION}")

add_executable(weir main.cc)
set_target_properties(weir PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(WEIR_MIMALLOC)
  find_package(mimalloc REQUIRED)
  # First, so that its malloc is the one that every library finds.
  target_link_libraries(weir PRIVATE mimalloc)
  target_compile_definitions(weir PRIVATE WEIR_MIMALLOC)
endif()
target_link_libraries(weir PRIVATE weir_server)
