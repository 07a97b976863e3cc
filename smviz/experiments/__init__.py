"""Experiments: many runs in worker processes, with their statistics, tables and curves."""
