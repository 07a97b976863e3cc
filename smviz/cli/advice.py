"""The commands to suggest after a poor result."""

import re
from collections.abc import Iterator, Sequence

from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.diagnosis import Problem
from smviz.learning.model import MinimalSettings, Model, SearchSettings

MAX_STATES_FOR_MINIMAL = 60
"""The SAT solver is suggested only after a result with at most this many states."""

SUBJECTS = {
    "interfix": "The result of the interfix graph",
    "prefix": "The result of the prefix tree",
    "search": "The result of the search",
    "minimal-monoid": "The result of the SAT solver",
    "minimal-dfa": "The result of the SAT solver",
}


def suggest_commands(
    model: Model, problems: Sequence[Problem], training_arguments: Sequence[str]
) -> list[str]:
    """Return what to try for `problems`. `training_arguments` select the training traces."""
    command = " ".join(["smviz learn", *map(_quote_argument, training_arguments)])
    kinds = {problem.kind for problem in problems}
    suggestions = []
    if "below_chance" in kinds:
        suggestions.append("Check that the test labels are not the inverse of the training labels.")
    if "accepts_nothing" in kinds:
        suggestions.append(
            "Check that some trace is accepted; --label-column COLUMN selects a table's labels."
        )
    for options, purpose in _suggest_options(model, problems):
        suggestions.append(f"Try `{command} {options}`, {purpose}.")
    return suggestions


def _suggest_options(model: Model, problems: Sequence[Problem]) -> Iterator[tuple[str, str]]:
    """Yield options of `smviz learn`, each with its purpose."""
    kinds = {problem.kind for problem in problems}
    settings = model.settings
    method = f"--method {model.method}"
    if "accepts_everything" in kinds:
        yield f"{method} --rejected FILE", "with words outside the language in FILE"
    if isinstance(settings, SearchSettings):
        yield f"{method} --seed {settings.seed + 1} --seconds 60", "for a longer search"
        yield "--method prefix", "which fits every training label"
        return
    if isinstance(settings, MinimalSettings):
        yield "--method search", "which also uses frequencies and tolerates wrong labels"
        return
    assert isinstance(settings, Settings)
    if "accepts_everything" in kinds:
        if settings.alergia is None:
            yield f"{method} --check alergia", "which also separates states by their frequencies"
        elif settings.alergia.alpha < 1:
            yield f"{method} --alpha 1", "which separates states on weaker evidence"
    yield "--method search", "which splits states as well as merging them"
    if model.method == "interfix" and kinds & {"not_monoid", "near_chance", "below_chance"}:
        yield "--method prefix", "for a DFA, whose syntactic monoid `smviz inspect` computes"
    if "not_monoid" in kinds and settings.alergia is None and len(model) <= MAX_STATES_FOR_MINIMAL:
        yield "--method minimal-monoid", "for a smallest true monoid that fits the labels"


def _quote_argument(argument: str) -> str:
    """Use double quotes, which cmd.exe, PowerShell and POSIX shells all support."""
    return argument if re.fullmatch(r"[\w./:-]+", argument) else f'"{argument}"'
