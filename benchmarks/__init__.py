"""Measurements of smviz. Run each as `python -m benchmarks.NAME`."""
