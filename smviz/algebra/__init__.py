"""Automata, syntactic monoids, Green's relations and language classes."""
