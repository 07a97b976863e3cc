"""The tour, the presenter and the homework dialogs."""
