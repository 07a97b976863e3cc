"""Widgets that paint figures and handle navigation in them."""
