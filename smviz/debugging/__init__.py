"""Targets, breakpoints, run comparison, proofs and sample shrinking."""
