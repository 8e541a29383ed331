weir_library(PUBLIC weir_stems)
