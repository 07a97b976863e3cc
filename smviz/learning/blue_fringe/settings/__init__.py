"""The settings of a blue-fringe run."""

from smviz.learning.blue_fringe.settings.alergia import (
    AUTHORS_ALERGIA,
    Alergia,
    get_default_alergia,
)
from smviz.learning.blue_fringe.settings.choices import (
    ALL_HEURISTICS,
    CHECKS,
    HEURISTICS,
    ORDERS,
    STANDARD_HEURISTICS,
    UNSCORED_HEURISTICS,
)
from smviz.learning.blue_fringe.settings.keywords import (
    HeuristicSource,
    SettingsKeywords,
    combine_settings,
)
from smviz.learning.blue_fringe.settings.run_settings import (
    ALGORITHMS,
    OPTIONAL_FIELDS,
    Algorithm,
    Settings,
)

__all__ = [
    "ALGORITHMS",
    "ALL_HEURISTICS",
    "AUTHORS_ALERGIA",
    "CHECKS",
    "HEURISTICS",
    "OPTIONAL_FIELDS",
    "ORDERS",
    "STANDARD_HEURISTICS",
    "UNSCORED_HEURISTICS",
    "Alergia",
    "Algorithm",
    "HeuristicSource",
    "Settings",
    "SettingsKeywords",
    "combine_settings",
    "get_default_alergia",
]
