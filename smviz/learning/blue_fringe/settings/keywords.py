"""Conversion of the keyword arguments of the public functions to `Settings`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

from smviz.core.arguments import make_type_error, require_type
from smviz.learning.blue_fringe.parameters import Hook
from smviz.learning.blue_fringe.settings.alergia import Alergia
from smviz.learning.blue_fringe.settings.choices import require_choice
from smviz.learning.blue_fringe.settings.run_settings import ALGORITHMS, Settings

if TYPE_CHECKING:  # the command line's help reads this module, and must not wait for NumPy
    from smviz.learning.blue_fringe.user_heuristic import UserHeuristic

HeuristicSource: TypeAlias = "str | os.PathLike[str] | UserHeuristic | Hook"


class SettingsKeywords(TypedDict, total=False):
    """The fields of `Settings` as keywords. `heuristic` may also be the path of a .py file."""

    heuristic: "HeuristicSource | None"
    check: str | None
    order: str | None
    alergia: Alergia | None
    algorithm: str | None
    parameters: Mapping[str, object] | None


def combine_settings(settings: Settings | None, **keywords: Unpack[SettingsKeywords]) -> Settings:
    """Return `settings`, or else the settings that `keywords` give.

    `algorithm` is a key of `ALGORITHMS`, whose settings the other keywords override. A `heuristic`
    that ends in .py is the user's own file, which is read and run.

    Raises
    ------
    TypeError
        If `settings` has another type, a keyword is unknown, or both forms are given.
    InputError
        If a value is not one of the choices.
    """
    for name in keywords:
        if name not in SettingsKeywords.__annotations__:
            choices = ", ".join(SettingsKeywords.__annotations__)
            raise TypeError(f"unexpected keyword argument `{name}`; the settings are {choices}")
    given: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    if settings is not None:
        require_type("settings", settings, Settings)
        if given:
            raise TypeError(f"pass either `settings` or `{'`, `'.join(given)}`, not both")
        return settings
    algorithm, parameters = given.pop("algorithm", "paper"), given.pop("parameters", {})
    if not isinstance(parameters, Mapping):
        raise make_type_error("parameters", "a dict of values by name", parameters)
    require_choice("algorithm", algorithm, ALGORITHMS)
    if "heuristic" in given:
        from smviz.learning.blue_fringe.user_heuristic import resolve_heuristic

        given["heuristic"] = resolve_heuristic(given["heuristic"])
    if given.get("check") == "labels":
        given.setdefault("alergia", None)
    elif "alergia" in given and algorithm != "paper":
        given["check"] = "alergia"
    return replace(ALGORITHMS[algorithm].settings, **given).replace_parameters(parameters)
