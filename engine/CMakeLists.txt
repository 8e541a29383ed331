weir_library(PUBLIC weir_egress weir_flux weir_ingest weir_queries)
