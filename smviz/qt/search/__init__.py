"""The Search page and its panels."""
