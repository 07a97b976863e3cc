"""Figures, layouts and drawing primitives, as data that is independent of Qt."""
