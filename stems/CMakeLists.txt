pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

weir_library(PUBLIC weir_core absl::btree PkgConfig::xxhash)
