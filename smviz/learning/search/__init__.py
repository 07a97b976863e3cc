"""The search learner: a competition of merging and annealing. See `docs/search.md`."""

from smviz.learning.search.compiler import is_cached
from smviz.learning.search.corpus import check_limits
from smviz.learning.search.engine import Search, load_compiled_kernel
from smviz.learning.search.merging import needs_blue_fringe_kernel
from smviz.learning.search.results import Cost, SearchEntry
from smviz.learning.search.selection import Selection

__all__ = [
    "Cost",
    "Search",
    "SearchEntry",
    "Selection",
    "check_limits",
    "is_cached",
    "load_compiled_kernel",
    "needs_blue_fringe_kernel",
]
