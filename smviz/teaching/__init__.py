"""Worksheets, grading, teaching samples and the glossary."""
