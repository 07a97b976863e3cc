"""The interface of a page, and the parts that several pages use."""
