"""The drawing of a whole DFA."""
