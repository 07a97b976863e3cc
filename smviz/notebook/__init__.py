"""Pictures, HTML tables and DataFrames of the public objects, for notebooks."""
