"""The panel that shows a whole DFA."""
