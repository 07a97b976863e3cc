"""Samples, words and the graphs built from them."""
