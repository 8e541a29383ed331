find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

weir_library(
  PUBLIC absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::strings fmt::fmt
         Threads::Threads
  PRIVATE absl::time FastFloat::fast_float OpenSSL::Crypto
          PkgConfig::re2 PkgConfig::utf8proc simdjson::simdjson)
