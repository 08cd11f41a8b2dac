"""The modules of perf/run."""
