"""The built-in lectures, which are built from the TOML files in resources/lessons."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from smviz.core.assets import get_asset_path, list_bundled_samples
from smviz.core.errors import InputError
from smviz.core.word_graph import Method
from smviz.formats.traces import read_sample
from smviz.learning.kernel_loader import KernelLoader
from smviz.viewmodels.stepper import Stepper
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import RunConfiguration
from smviz.workspace.workspace import Lecture, LectureScene, Workspace

MONOID_TAB_NAMES = (
    *("cayley", "egg-box", "table", "presentation", "automaton"),
    *("construction", "groups", "order", "classes"),
)
"""In the order of the Monoid page's tabs."""
FINAL_STEP_COUNT = 10**9  # past the end of any run, and still a valid index in a view state
EXPRESSION_SOURCE_INDEX = 2  # in the Monoid page's list of sources, after the two learned results


@dataclass(frozen=True)
class _LessonCard:
    """One `[[card]]` table: the short form of a scene. docs/lectures.md describes the keys."""

    title: str
    text: str
    task: str = ""
    sample: str = "ab_star.txt"
    expression: str = ""
    graph: Method = "interfix"
    step: int | Literal["end"] = 0
    trial: str | None = None
    pair: int | None = None
    select: str | None = None
    flow: bool = False
    panels: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()
    monoid: str | None = None
    syntactic: bool = False
    question: str = ""

    @property
    def step_count(self) -> int:
        return FINAL_STEP_COUNT if self.step == "end" else self.step

    def _position_run(self, run: Run) -> dict[str, Any]:
        """Move `run` to the card's step, and return the view state of its pane."""
        stepper = Stepper(run)
        stepper.go_to_step(self.step_count)
        if self.trial is not None:
            red = stepper.find_state(run.graph.alphabet.parse(self.trial))
            stepper.go_to_step(stepper.cursor.step, red)
        run.annotations.current_step = stepper.cursor.step
        return {"trial": stepper.cursor.trial, "pair": self.pair}

    def _build_learn_state(self, workspace: Workspace) -> dict[str, Any]:
        is_linked = "link" in self.switches
        return {
            "debugger": False,
            "link": is_linked,
            "single_graph": True,
            "highlights_step": "step" in self.panels,
            **{
                method: self._position_run(run)
                for method, run in workspace.configuration.runs.items()
                if self.monoid is None and (is_linked or method == self.graph)
            },
        }

    def _build_monoid_state(self, symbols: list[str] | None) -> dict[str, Any]:
        views = {
            "tab": MONOID_TAB_NAMES.index(self.monoid or "cayley"),
            "is_syntactic": self.syntactic,
            "focus": {"word": symbols},
            "construction_step": self.step_count if self.monoid == "construction" else 0,
            "question": {"class": self.question or "SF", "is_marked": bool(self.question)},
        }
        source_index = EXPRESSION_SOURCE_INDEX if self.expression else 0
        return {"source": source_index, "expression": self.expression, "views": views}

    def build_scene(self, configuration: RunConfiguration) -> LectureScene:
        source = LanguageSource.from_expression(self.expression) if self.expression else None
        workspace = Workspace([configuration], 0, self.graph, language_source=source).create_copy()
        alphabet = (source.automaton if source else configuration.sample).alphabet
        word = None if self.select is None else alphabet.parse(self.select)
        symbols = None if word is None else list(alphabet.decode_word(word))
        workspace.view_state = {
            "window": {
                "page": "monoid" if self.monoid else "learn",
                "selection": symbols,
                "is_trace_selected": self.flow,
                "frequencies": "frequencies" in self.switches,
                "right_edges": True,
                "left_edges": True,
            },
            "scene": {
                "panels": list(self.panels),
                **{name: name in self.switches for name in ("predict", "pseudocode")},
            },
            "learn": self._build_learn_state(workspace),
            "monoid": self._build_monoid_state(symbols),
        }
        return LectureScene(
            self.title, _unwrap_lines(self.text), _unwrap_lines(self.task), workspace
        )


def _unwrap_lines(text: str) -> str:
    return "\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))


def _read_lesson(path: Path, get_configuration: Callable[[str], RunConfiguration]) -> Lecture:
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        cards = [_LessonCard(**data.get("every", {}) | fields) for fields in data["card"]]
        scenes = tuple(card.build_scene(get_configuration(card.sample)) for card in cards)
        return Lecture(data["title"], scenes)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"invalid lesson: {error}", str(path)) from error


def read_lessons(kernel_loader: KernelLoader) -> list[Lecture]:
    """Return the lessons sorted by file name. The `[every]` table holds the card defaults."""
    samples = {sample.path.name: sample for sample in list_bundled_samples()}

    @cache
    def get_configuration(name: str) -> RunConfiguration:
        path, title, description = samples[name]
        return RunConfiguration.from_sample(read_sample(path), title, description, kernel_loader)

    paths = sorted(get_asset_path("resources/lessons").glob("*.toml"))
    return [_read_lesson(path, get_configuration) for path in paths]
