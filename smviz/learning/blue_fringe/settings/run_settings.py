"""`Settings`, and the named algorithms, which are presets of it."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from smviz.core.arguments import make_type_error, require_type
from smviz.core.errors import InputError
from smviz.learning.blue_fringe.parameters import Parameter, convert_values, format_value
from smviz.learning.blue_fringe.settings.alergia import Alergia, get_default_alergia
from smviz.learning.blue_fringe.settings.choices import (
    ALL_HEURISTICS,
    CHECKS,
    HEURISTICS,
    ORDERS,
    STANDARD_HEURISTICS,
    UNSCORED_HEURISTICS,
    require_choice,
)

if TYPE_CHECKING:  # the command line's help reads this module, and must not wait for NumPy
    from smviz.core.word_graph import WordGraph
    from smviz.learning.blue_fringe.user_heuristic import UserHeuristic

OPTIONAL_FIELDS = "parameters", "min_score", "sink_count"
_ALERGIA_ALPHA = Parameter(0.05, "The significance level of Alergia's test", 0, 1)
_COMMON_PARAMETERS = {
    "min_score": Parameter(-math.inf, "Refuse a merge whose score is below this"),
    "sink_count": Parameter(0.0, "A blue state that is less frequent than this is a sink", 0),
}


@dataclass(frozen=True)
class Settings:
    """The settings of a run. A field that is None gets a default that depends on the sample.

    Parameters
    ----------
    heuristic
        The score of a merge: "edsm", "frequency", "future", "states-merged", "k-tails",
        "likelihood", "aic", "overlap", a `UserHeuristic`, or a function `score(pairs)`.
    check
        The compatibility check: "labels" or "alergia".
    order
        The order in which states are tried: "paper", "rpni" or "edsm".
    alergia
        The parameters of the "alergia" check.
    parameters
        The values of the heuristic's parameters, by name. The others have their defaults.
    min_score
        A merge with a lower score is refused. Of a tuple, the first element counts.
    sink_count
        A blue state with a lower frequency is a sink.

    Raises
    ------
    InputError
        If a value is not one of the choices or is out of range, `alergia` is combined with the
        "labels" check, or `min_score` with a heuristic that has no score.
    TypeError
        If `alergia` or `parameters` has another type.
    """

    heuristic: "str | UserHeuristic | None" = None
    check: str | None = None
    order: str = "paper"
    alergia: Alergia | None = None
    parameters: Mapping[str, float] = field(default_factory=dict, hash=False)
    min_score: float | None = None
    sink_count: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.heuristic, str | None):
            object.__setattr__(self, "heuristic", _to_user_heuristic(self.heuristic))
        elif self.heuristic is not None:
            require_choice("heuristic", self.heuristic, ALL_HEURISTICS)
        if self.check is not None:
            require_choice("check", self.check, CHECKS)
        require_choice("order", self.order, ORDERS)
        if self.alergia is not None:
            require_type("alergia", self.alergia, Alergia)
        if self.alergia and self.check == "labels":
            raise InputError("the Alergia settings need the alergia check, not labels")
        self._normalize_parameters()

    def _normalize_parameters(self) -> None:
        """Validate the parameters and drop default values, so that equal runs compare equal."""
        if not isinstance(self.parameters, Mapping):
            raise make_type_error("parameters", "a dict of values by name", self.parameters)
        hooks = self.get_hooks() if self.parameters else None
        if hooks and not hooks.is_loaded:  # `get_heuristic_values` validates them later
            values = dict(self.parameters)
            for name, value in values.items():
                Parameter(0.0).convert_value(name, value)
        else:
            declared = hooks.parameters if hooks else {}
            values = convert_values(self.parameters, declared)
            values = {name: v for name, v in values.items() if v != declared[name].default}
        min_score = -math.inf if self.min_score is None else self.min_score
        common = {"min_score": min_score, "sink_count": self.sink_count}
        min_score, sink_count = convert_values(common, _COMMON_PARAMETERS).values()
        object.__setattr__(self, "parameters", values)
        object.__setattr__(self, "min_score", None if min_score == -math.inf else min_score)
        object.__setattr__(self, "sink_count", sink_count)
        if self.min_score is not None and self.heuristic in UNSCORED_HEURISTICS:
            raise InputError(f"min_score needs a score, and {self.heuristic} has none")

    def get_hooks(self) -> "UserHeuristic | None":
        """Return the heuristic's hooks, or None if the fold itself computes the score."""
        if not isinstance(self.heuristic, str):
            return self.heuristic
        if self.heuristic in HEURISTICS:
            return None
        from smviz.learning.blue_fringe.user_heuristic import get_standard_heuristic

        return get_standard_heuristic(self.heuristic)

    def _has_hook(self, name: str) -> bool:
        return not isinstance(self.heuristic, str | None) and self.heuristic.has_hook(name)

    @property
    def uses_scores(self) -> bool:
        """Whether scores decide between legal merges."""
        return self.heuristic not in UNSCORED_HEURISTICS and self.order != "rpni"

    @property
    def has_priorities(self) -> bool:
        """Whether the heuristic chooses the blue state."""
        return self._has_hook("prioritize_blue")

    @property
    def has_sinks(self) -> bool:
        return self.sink_count > 0 or self._has_hook("mark_sink")

    @property
    def compares_all_blues(self) -> bool:
        """Whether the merges of all blue states compete for each step."""
        if self.has_priorities and (hooks := self.get_hooks()):
            return hooks.prioritizes_by_merge
        return self.order == "edsm"

    @property
    def algorithm(self) -> str | None:
        """The key in `ALGORITHMS` of these resolved settings, ignoring parameters, or None."""
        heuristic, check, order = self.heuristic, self.check, self.order
        if order == "rpni" and heuristic in HEURISTICS:  # this order ignores the score
            heuristic = "frequency"
        if order == "paper" and heuristic == ("edsm" if check == "labels" else "frequency"):
            return "paper"
        for name, algorithm in ALGORITHMS.items():
            preset = algorithm.settings
            if (heuristic, check, order) == (preset.heuristic, preset.check, preset.order):
                return name
        return None

    def get_heuristic_parameters(self) -> dict[str, Parameter]:
        """Return the parameters that the heuristic declares, or none while it is untrusted."""
        hooks = self.get_hooks()
        return dict(hooks.parameters) if hooks else {}

    def get_heuristic_values(self) -> dict[str, float]:
        """Return the value of each parameter that the heuristic declares, in their order."""
        declared = self.get_heuristic_parameters()
        defaults = {name: parameter.default for name, parameter in declared.items()}
        return defaults | convert_values(self.parameters, declared)

    def get_parameters(self) -> dict[str, Parameter]:
        """Return the declaration of each name that `replace_parameters` accepts.

        The heuristic's own come first, and hide any other with the same name.
        """
        others = ({"alpha": _ALERGIA_ALPHA} if self.alergia else {}) | _COMMON_PARAMETERS
        if self.heuristic in UNSCORED_HEURISTICS:
            del others["min_score"]
        declared = self.get_heuristic_parameters()
        return declared | {name: other for name, other in others.items() if name not in declared}

    def get_parameter_values(self) -> dict[str, float]:
        """Return the current value for each name in `get_parameters`."""
        values = {name: parameter.default for name, parameter in self.get_parameters().items()}
        others = self._get_common_values() | ({"alpha": self.alergia.alpha} if self.alergia else {})
        declared = self.get_heuristic_parameters()
        values |= {name: value for name, value in others.items() if name not in declared}
        return values | {name: value for name, value in self.parameters.items() if name in declared}

    def _get_common_values(self) -> dict[str, float]:
        """Return `min_score` and `sink_count` by name, each only if it is set."""
        values = {"min_score": self.min_score, "sink_count": self.sink_count or None}
        return {name: value for name, value in values.items() if value is not None}

    def replace_parameters(self, values: Mapping[str, object]) -> "Settings":
        """Return a copy with the parameters in `values`, which are numbers or their text."""
        if not values:
            return self
        changes: dict[str, Any] = convert_values(values, self.get_parameters())
        own = {
            name: changes.pop(name) for name in self.get_heuristic_parameters() if name in values
        }
        if self.alergia and "alpha" in changes:
            changes["alergia"] = replace(self.alergia, alpha=changes.pop("alpha"))
        return replace(self, parameters={**self.parameters, **own}, **changes)

    def replace_heuristic(self, heuristic: "str | UserHeuristic") -> "Settings":
        """Return a copy with `heuristic`, without the parameters that do not apply to it.

        A new version of the same file keeps `min_score`, and each value that it still accepts.
        """
        if str(heuristic) != str(self.heuristic):
            return replace(self, heuristic=heuristic, parameters={}, min_score=None)
        settings = replace(self, heuristic=heuristic, parameters={})
        for name in self.parameters.keys() & settings.get_heuristic_parameters().keys():
            with suppress(InputError):
                settings = settings.replace_parameters({name: self.parameters[name]})
        return settings

    def format_parameters(self) -> str:
        """Return the parameters that differ from their defaults, other than Alergia's."""
        values = [*sorted(self.parameters.items()), *self._get_common_values().items()]
        return ", ".join(f"{name}={format_value(value)}" for name, value in values)

    def to_record(self) -> dict[str, Any]:
        """Return the fields as JSON values. A user heuristic is represented by its name.

        The keys in `OPTIONAL_FIELDS` are present only if they are set.
        """
        return {
            "heuristic": self.heuristic and str(self.heuristic),
            "check": self.check,
            "order": self.order,
            "alergia": self.alergia and asdict(self.alergia),
            **({"parameters": dict(self.parameters)} if self.parameters else {}),
            **self._get_common_values(),
        }

    def resolve_for_graph(self, graph: "WordGraph") -> "Settings":
        sample = graph.sample
        return self.resolve_defaults(graph.method, len(sample), sample.has_rejected)

    def resolve_defaults(self, method: str, trace_count: int, has_rejected: bool) -> "Settings":
        """Return a copy with all defaults set. `alergia` is None exactly if that check is off."""
        has_test = has_rejected or self.heuristic in STANDARD_HEURISTICS
        check = self.check or ("labels" if has_test and not self.alergia else "alergia")
        needs_score = has_rejected or check == "labels" or self.min_score is not None
        heuristic = "edsm" if needs_score else "frequency"
        alergia = (
            (self.alergia or get_default_alergia(method, trace_count))
            if check == "alergia"
            else None
        )
        return replace(self, heuristic=self.heuristic or heuristic, check=check, alergia=alergia)


class Algorithm(NamedTuple):
    title: str
    description: str
    settings: Settings


ALGORITHMS = {
    "paper": Algorithm(
        "The paper's",
        "the most frequent blue state, with EDSM's score, or with Alergia if no trace is rejected",
        Settings(),
    ),
    "rpni": Algorithm(
        "RPNI",
        "the first merge in shortlex order that the labels allow",
        Settings("frequency", "labels", "rpni"),
    ),
    "edsm": Algorithm(
        "Classic EDSM",
        "all blue states compete, and the merge with the most label agreements wins",
        Settings("edsm", "labels", "edsm"),
    ),
    "alergia": Algorithm(
        "Alergia",
        "the first merge in shortlex order whose pairs all have alike frequencies",
        Settings("frequency", "alergia", "rpni", Alergia(_ALERGIA_ALPHA.default)),
    ),
} | {
    name: Algorithm(title, STANDARD_HEURISTICS[name], Settings(name, "labels"))
    for name, title in (
        ("k-tails", "k-tails"),
        ("likelihood", "Likelihood"),
        ("aic", "AIC"),
        ("overlap", "Overlap"),
    )
}


def _to_user_heuristic(heuristic: object) -> "UserHeuristic":
    from smviz.learning.blue_fringe.user_heuristic import UserHeuristic

    if isinstance(heuristic, UserHeuristic):
        return heuristic
    if callable(heuristic):
        return UserHeuristic.from_functions(heuristic)
    raise InputError(
        f"a heuristic cannot be a {type(heuristic).__name__}; choose {', '.join(ALL_HEURISTICS)}, "
        "or give a function score(pairs), or UserHeuristic.read(path) for a .py file"
    )
