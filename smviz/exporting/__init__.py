"""Figures, slides and worksheets as files. Only PDF and PNG output imports Qt."""
