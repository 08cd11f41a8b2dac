repo:
  namespace: ompi_osc_ext
  api: v2.0
