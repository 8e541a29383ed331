find_package(GTest REQUIRED)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
include(GoogleTest)

add_test(NAME layers
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake)

add_test(NAME names
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckNames.cmake)

add_library(random_values STATIC support/random_values.cc)
target_link_libraries(random_values PUBLIC weir_core)

add_library(sql_oracle STATIC support/postgres_server.cc support/random_aggregates.cc
                              support/random_sql.cc support/sql_table.cc)
target_link_libraries(sql_oracle PUBLIC weir_queries random_values PRIVATE PkgConfig::libpq)
target_compile_options(sql_oracle PRIVATE -O0)

weir_test(core weir_core random_values)

weir_test(ingest weir_ingest)
weir_test(egress weir_egress)
weir_test(stems weir_stems random_values)

add_library(random_filters STATIC support/random_filters.cc)
target_link_libraries(random_filters PUBLIC weir_core)

weir_test(eddy weir_queries random_filters)

weir_test(queries weir_queries sql_oracle)

weir_test(flux weir_flux)

weir_test(engine weir_engine sql_oracle random_filters)
