find_library(PG_QUERY_LIBRARY libpg_query.a REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

weir_library(
  PUBLIC weir_core weir_eddy weir_stems
  PRIVATE ${PG_QUERY_LIBRARY} PkgConfig::utf8proc simdjson::simdjson)
