"""The maximal subgroups of a monoid, their names, and the Rees matrices of its J-classes."""
