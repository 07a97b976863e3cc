"""The automaton editor of the Monoid page."""
