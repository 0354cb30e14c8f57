"""The gate, its baselines, and the golden-file harness."""
