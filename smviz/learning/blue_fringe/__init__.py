"""Blue-fringe state merging: the learner, its settings, trials and kernel."""
