find_package(ZLIB REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

weir_library(
  PUBLIC weir_core
  PRIVATE PkgConfig::rdkafka PkgConfig::re2 PkgConfig::zstd simdjson::simdjson ZLIB::ZLIB)
