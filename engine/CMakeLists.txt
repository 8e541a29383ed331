find_program(FLATC flatc REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/snapshot_generated.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${FLATC} --cpp -o ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/snapshot.fbs
  DEPENDS snapshot.fbs)
add_custom_target(generated_headers DEPENDS ${generated})

weir_library(PUBLIC weir_egress weir_flux weir_ingest weir_queries)
add_dependencies(weir_engine generated_headers)
target_include_directories(weir_engine SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
