"""The outcome of the competition between a search's candidates, as data and as text."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from smviz.core.sentence import format_count
from smviz.learning.search.holdout import MIN_WORDS, MIN_WORDS_PER_LABEL

SearchMethod = Literal["uniform", "walk", "label", "beam", "edsm-paper", "edsm-classic"]
SelectionReason = Literal["description-length", "tie", "label-cost", "validation", "refit"]

METHOD_NAMES: dict[SearchMethod, str] = {
    "uniform": "annealing under the uniform code",
    "walk": "annealing under the walk code",
    "label": "annealing under the label code",
    "beam": "the beam search",
    "edsm-paper": "EDSM in the paper's order",
    "edsm-classic": "EDSM in the classic order",
}
_METHOD_TITLES: dict[SearchMethod, str] = {
    "uniform": "Uniform code",
    "walk": "Walk code",
    "label": "Label code",
    "beam": "Beam search",
    "edsm-paper": "EDSM, paper",
    "edsm-classic": "EDSM, classic",
}
CANDIDATE_COLUMNS = "Candidate", "States", "Held-out errors", "Training errors", "Label cost"
EDSM_ORDERS: dict[SearchMethod, str] = {"edsm-paper": "paper", "edsm-classic": "edsm"}
_REASON_TEXTS: dict[SelectionReason, str] = {
    "description-length": "it describes the sample most briefly",
    "tie": "it describes the sample about as briefly as any, and at a lower label cost",
    "label-cost": "it describes the labels most briefly",
    "validation": "the shortest description of the sample predicted held-out labels clearly worse",
    "refit": "on the whole sample it describes the labels far more briefly than the first choice",
}
MIN_SUPPORTING_ACCURACY = 0.75
_Z_95 = 1.96


class CandidateSummary(NamedTuple):
    """The best model of one method."""

    method: SearchMethod
    state_count: int
    training_errors: int
    """The number of distinct labelled words that it misclassifies."""
    label_cost: float
    """The description length in nats of the model and the labels, given the words."""
    validation_errors: int | None
    """The errors on the validation words of the method's model from before it saw them."""


class AccuracyEstimate(NamedTuple):
    """The outcomes on the test words, of the model that was fitted and chosen without them."""

    true_positives: int
    false_positives: int
    true_negatives: int
    false_negatives: int

    @property
    def word_count(self) -> int:
        return sum(self)

    @property
    def accuracy(self) -> float:
        return (self.true_positives + self.true_negatives) / self.word_count

    @property
    def balanced_accuracy(self) -> float:
        sensitivity = self.true_positives / (self.true_positives + self.false_negatives)
        specificity = self.true_negatives / (self.true_negatives + self.false_positives)
        return (sensitivity + specificity) / 2

    @property
    def interval(self) -> tuple[float, float]:
        """The 95 % Wilson interval of `accuracy`."""
        count, accuracy = self.word_count, self.accuracy
        centre = accuracy + _Z_95**2 / (2 * count)
        radius = _Z_95 * math.sqrt(accuracy * (1 - accuracy) / count + (_Z_95 / (2 * count)) ** 2)
        scale = 1 + _Z_95**2 / count
        return max((centre - radius) / scale, 0), min((centre + radius) / scale, 1)


@dataclass(frozen=True)
class Selection:
    """Which candidate won a search and why, and how far the sample supports it.

    `str` gives the conclusions as text.
    """

    winner: SearchMethod
    reason: SelectionReason
    candidates: tuple[CandidateSummary, ...]
    validation_word_count: int
    estimate: AccuracyEstimate | None
    transition_count: int
    """The transitions of the minimal DFA, where letters that act alike count as one."""
    undetermined_count: int
    """How many of those the sample does not determine."""

    @property
    def is_sparse(self) -> bool:
        """Whether the sample is too sparse to support the syntactic monoid of the result."""
        return self.undetermined_count > 0 or self._predicts_poorly

    @property
    def _predicts_poorly(self) -> bool:
        if self.estimate is None or self.reason == "refit":
            return False
        return self.estimate.balanced_accuracy < MIN_SUPPORTING_ACCURACY

    def describe_winner(self) -> str:
        text = f"The winner is {METHOD_NAMES[self.winner]}: {_REASON_TEXTS[self.reason]}"
        if self.validation_word_count and self.reason not in ("validation", "refit"):
            words = format_count(self.validation_word_count, "held-out word")
            text += f", and no candidate predicted {words} clearly better"
        return text + "."

    def describe_estimate(self) -> str:
        if (estimate := self.estimate) is None:
            return (
                f"No accuracy estimate: it needs {MIN_WORDS} distinct words, {MIN_WORDS_PER_LABEL} "
                "of each label, and a search from one state."
            )
        low, high = estimate.interval
        remark = (
            "Refitting on all words then gave a far shorter model, so this is probably too low."
        )
        if self.reason != "refit":
            remark = "The model was then refitted on all words."
        return (
            f"Estimated accuracy {estimate.accuracy:.3f} "
            f"(95 % interval {low:.3f} to {high:.3f}; balanced {estimate.balanced_accuracy:.3f}), "
            f"on {estimate.word_count:,} other words, which neither fitting nor choosing saw. "
            f"{remark}"
        )

    def describe_support(self) -> str:
        """Return a warning if `is_sparse`, and otherwise ""."""
        if not self.is_sparse:
            return ""
        cause = (
            f"it leaves {self.undetermined_count:,} of the DFA's "
            f"{format_count(self.transition_count, 'transition')} undetermined"
            if self.undetermined_count
            else "the model predicts withheld labels poorly"
        )
        return f"The sample is too sparse to support this monoid: {cause}."

    def format_candidates(self) -> list[tuple[str, ...]]:
        """Return a row for each candidate, winner first, with the `CANDIDATE_COLUMNS`."""
        candidates = sorted(
            self.candidates, key=lambda row: (row.method != self.winner, row.label_cost)
        )
        return [
            (
                _METHOD_TITLES[row.method],
                f"{row.state_count:,}",
                "" if row.validation_errors is None else f"{row.validation_errors:,}",
                f"{row.training_errors:,}",
                f"{row.label_cost:,.0f}",
            )
            for row in candidates
        ]

    def format_table(self) -> list[str]:
        """Return the header and the rows of `format_candidates` as aligned, indented lines."""
        name_width = max(map(len, _METHOD_TITLES.values()))
        return [
            "  ".join(
                [
                    "",
                    name.ljust(name_width),
                    *map(str.rjust, cells, map(len, CANDIDATE_COLUMNS[1:])),
                ]
            )
            for name, *cells in (CANDIDATE_COLUMNS, *self.format_candidates())
        ]

    def __str__(self) -> str:
        lines = self.describe_winner(), self.describe_estimate(), self.describe_support()
        return "\n".join(filter(None, lines))

    def to_record(self) -> dict[str, Any]:
        """Return the fields as JSON values, with the derived figures."""
        estimate = self.estimate
        return vars(self) | {
            "candidates": [candidate._asdict() for candidate in self.candidates],
            "estimate": estimate
            and estimate._asdict()
            | {
                "accuracy": estimate.accuracy,
                "balanced_accuracy": estimate.balanced_accuracy,
                "interval": list(estimate.interval),
            },
            "is_sparse": self.is_sparse,
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Invert `to_record`. A malformed `record` raises KeyError, TypeError or ValueError."""
        candidates = tuple(
            CandidateSummary(
                row["method"],
                int(row["state_count"]),
                int(row["training_errors"]),
                float(row["label_cost"]),
                None if row["validation_errors"] is None else int(row["validation_errors"]),
            )
            for row in record["candidates"]
        )
        methods = {record["winner"], *(candidate.method for candidate in candidates)}
        if not methods <= METHOD_NAMES.keys() or record["reason"] not in _REASON_TEXTS:
            raise ValueError("unknown `method` or `reason` in a search's selection")
        estimate = None
        if record["estimate"] is not None:
            tp, fp, tn, fn = (int(record["estimate"][name]) for name in AccuracyEstimate._fields)
            if min(tp, fp, tn, fn, tp + fn - 1, tn + fp - 1) < 0:
                raise ValueError("`estimate` needs counts >= 0, and a word of each label")
            estimate = AccuracyEstimate(tp, fp, tn, fn)
        return cls(
            record["winner"],
            record["reason"],
            candidates,
            int(record["validation_word_count"]),
            estimate,
            int(record["transition_count"]),
            int(record["undetermined_count"]),
        )
