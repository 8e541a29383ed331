find_package(ZLIB REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

weir_library(
  PUBLIC weir_core
  PRIVATE PkgConfig::rdkafka PkgConfig::utf8proc PkgConfig::zstd simdjson::simdjson ZLIB::ZLIB)
