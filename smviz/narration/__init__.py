"""Formatting of results as sentences and explanations."""
