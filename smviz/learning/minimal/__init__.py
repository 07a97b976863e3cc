"""A smallest monoid or DFA that is consistent with a sample, found by a SAT solver."""

from smviz.learning.minimal.run import Bounds, MinimalRun
from smviz.learning.model import MINIMAL_METHODS, MinimalMethod

__all__ = ["MINIMAL_METHODS", "Bounds", "MinimalMethod", "MinimalRun"]
