"""The Monoid page and its panels."""
