"""The pseudocode listing for a run's settings, and the line that matches a cursor."""

import tomllib
from functools import cache
from typing import Any, NamedTuple

from smviz.core.assets import get_asset_path
from smviz.core.sentence import Sentence
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.blue_fringe.trial import Outcome, Trial
from smviz.teaching.glossary import parse_markup
from smviz.viewmodels.frame import CodeLocation
from smviz.viewmodels.stepper import Stepper


class PseudocodeLine(NamedTuple):
    name: str
    indent_level: int
    text: Sentence


@cache
def _load_line_variants() -> dict[str, dict[str, Any]]:
    return tomllib.loads(get_asset_path("resources/pseudocode.toml").read_text(encoding="utf-8"))


def build_listing(settings: Settings) -> list[PseudocodeLine]:
    has_check = settings.get_hooks() is not None or settings.min_score is not None
    variant_keys = (
        "priorities" if settings.has_priorities else "",
        settings.order,
        "" if settings.uses_scores else "unscored",
        "refusing" if has_check else "",
        settings.check,
        "text",
    )
    return [
        PseudocodeLine(
            name,
            line["depth"],
            parse_markup(next(line[key] for key in variant_keys if key in line)),
        )
        for name, line in _load_line_variants().items()
        if name != "sinks" or settings.has_sinks
    ]


def find_code_location(stepper: Stepper, trial: Trial | None) -> CodeLocation:
    """Return the pseudocode location of `stepper`, whose current trial is `trial`."""
    if trial:
        red, blue, *_ = trial.get_pair(0)
        return CodeLocation(_get_trial_line(trial, stepper.cursor.pair), blue, red)
    if stepper.probe_states:
        return CodeLocation()
    if (step := stepper.get_next_step()) is None:
        return CodeLocation("" if stepper.error else "end")
    if stepper.is_awaiting_prediction:
        return CodeLocation("pick", step.blue)
    return CodeLocation("promote" if step.red is None else "merge", step.blue, step.red)


def _get_trial_line(trial: Trial, pair: int | None) -> str:
    if trial.outcome != Outcome.COMPATIBLE and pair in (None, len(trial) - 1):
        return "reject"
    return "score" if pair is None else "fold" if pair else "try"
