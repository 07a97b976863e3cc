"""Zoomable maps of a whole monoid: its Cayley graphs, egg-box and multiplication table."""
