weir_library(PUBLIC weir_core)
