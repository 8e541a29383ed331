find_package(ZLIB REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

weir_library(
  PUBLIC weir_core
  PRIVATE PkgConfig::rdkafka PkgConfig::zstd simdjson::simdjson ZLIB::ZLIB)
