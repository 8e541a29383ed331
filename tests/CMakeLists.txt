find_package(GTest REQUIRED)
include(GoogleTest)

add_test(NAME layers
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake)

weir_test(core weir_core)

weir_test(ingest weir_ingest)

add_library(random_filters STATIC support/random_filters.cc)
target_link_libraries(random_filters PUBLIC weir_core)

weir_test(eddy weir_queries random_filters)

weir_test(queries weir_queries)

weir_test(flux weir_flux)

weir_test(engine weir_engine)
