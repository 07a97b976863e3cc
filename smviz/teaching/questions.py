"""The questions of a worksheet. The command line's help reads this, so it imports nothing."""

QUESTIONS = {
    "graphs": "Build the prefix tree and the interfix graph",
    "steps": "Run the learner by hand",
    "elements": "List the elements of the syntactic monoid",
    "egg-box": "Draw the egg-box diagram",
    "star-free": "Decide whether the language is star-free",
}
"""The titles of the questions that a sheet can ask, in the order in which it asks them."""
DEFAULT_QUESTIONS = ("steps",)
