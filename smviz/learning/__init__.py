"""Blue-fringe state merging, its explanations and its evaluation."""
