"""The whole prefix tree or interfix graph of a run, as a zoomable map."""
