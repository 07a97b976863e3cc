"""Painting with QtGui, without widgets."""
