"""The state and content of each view, independent of Qt."""
