"""What is open, its runs and the place in each."""
