"""Choices and defaults. The command line's help reads this module, so it imports nothing."""

EXPERIMENT_METHODS = "interfix", "prefix", "search", "minimal-monoid", "minimal-dfa"
DEFAULT_SEED_COUNT = 10
DEFAULT_TIMEOUT = 600  # seconds
