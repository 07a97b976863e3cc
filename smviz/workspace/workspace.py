"""The user's work on one sample: its run configurations, searches, target and lecture."""

from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.core.sample import Sample
from smviz.core.word_graph import Method
from smviz.debugging.target import TargetLanguage
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.learning.search import SearchEntry
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import RunConfiguration

if TYPE_CHECKING:
    from smviz.experiments.definition import ExperimentDefinition
    from smviz.experiments.outcomes import RunOutcome

Fingerprint = dict[str, object]


@dataclass(frozen=True)
class LectureScene:
    title: str
    note: str
    """One paragraph per line, in the markup of `teaching.glossary.parse_markup`."""
    task: str
    """A question or instruction for the audience, in the same markup."""
    workspace: "Workspace"
    """The samples, runs, language and view state. Never modified: the window shows a copy."""


@dataclass(frozen=True)
class Lecture:
    title: str = ""
    scenes: tuple[LectureScene, ...] = ()

    def insert_scenes(self, index: int, scenes: Sequence[LectureScene]) -> "Lecture":
        return replace(self, scenes=(*self.scenes[:index], *scenes, *self.scenes[index:]))

    def remove_scenes(self, indices: Collection[int]) -> "Lecture":
        kept = (scene for index, scene in enumerate(self.scenes) if index not in indices)
        return replace(self, scenes=tuple(kept))

    def replace_scene(self, index: int, scene: LectureScene) -> "Lecture":
        return self.remove_scenes([index]).insert_scenes(index, [scene])

    def move_scenes(self, indices: Collection[int], destination: int) -> "Lecture":
        """Return a copy in which the scenes at `indices` start at the index `destination`."""
        moved = [self.scenes[index] for index in sorted(indices)]
        return self.remove_scenes(indices).insert_scenes(destination, moved)


@dataclass(eq=False)
class Workspace:
    """Mutable state that only the GUI thread changes."""

    configurations: list[RunConfiguration]
    current_index: int = 0
    active_method: Method = "interfix"
    """The method whose run the step controls act on."""
    target: TargetLanguage | None = None
    path: Path | None = None
    search_histories: list[Sequence[SearchEntry]] = field(default_factory=list)
    """The history of each search, oldest first."""
    language_source: LanguageSource | None = None
    """The inspected expression, file or searched model; never the result of a run."""
    drawing: DrawnAutomaton | None = None
    """The automaton in the editor. It is kept while another language is inspected."""
    experiment: "ExperimentDefinition | None" = None
    experiment_outcomes: "Mapping[str, RunOutcome]" = field(default_factory=dict)
    """By run key, also for earlier definitions. It is replaced, and never modified."""
    view_state: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Unvalidated JSON values by page name, and under "window" those of the main window."""
    file_digest: str | None = None
    """The digest of the file at `path` when it was last read or written."""
    lecture: Lecture = field(default_factory=Lecture)

    def __post_init__(self) -> None:
        self.saved_fingerprint = self.compute_fingerprint()

    @property
    def configuration(self) -> RunConfiguration:
        return self.configurations[self.current_index]

    @property
    def runs(self) -> list[Run]:
        return list(
            dict.fromkeys(run for item in self.configurations for run in item.runs.values())
        )

    @property
    def untrusted_heuristics(self) -> list[UserHeuristic]:
        """The heuristics from the workspace file that the user has not yet allowed to run."""
        variants = self.experiment.variants if self.experiment else ()
        used = dict.fromkeys(
            [
                *(run.settings.heuristic for run in self.runs),
                *(variant.user_heuristic for variant in variants),
            ]
        )
        return [
            user_heuristic
            for user_heuristic in used
            if isinstance(user_heuristic, UserHeuristic) and not user_heuristic.is_loaded
        ]

    def get_search_histories(self, sample: Sample) -> list[Sequence[SearchEntry]]:
        return [history for history in self.search_histories if history[0].sample is sample]

    def store_search_history(self, history: Sequence[SearchEntry]) -> None:
        """Store `history`, replacing any history with the same first entry."""
        self.search_histories = [
            *(other for other in self.search_histories if other[0] is not history[0]),
            history,
        ]

    def compute_fingerprint(self) -> Fingerprint:
        """Return a value that changes with the saved content, except for steps and views."""
        return {
            "lecture": self.lecture,
            "target": self.target,
            "names": [item.name for item in self.configurations],
            "annotations": [
                (run, sorted(run.annotations.bookmarks), repr(run.annotations.node_offsets))
                for run in self.runs
            ],
            "test_sets": [item.test_sets for item in self.configurations],
            "search_histories": list(self.search_histories),
            "experiment": (self.experiment, self.experiment_outcomes),
            "drawing": self.drawing,
            "language_source": self.language_source,
        }

    def list_unsaved_parts(self) -> set[str]:
        """Return the changed keys of the fingerprint. The language counts only if `path` is set."""
        return {
            key
            for key, value in self.compute_fingerprint().items()
            if key not in self.saved_fingerprint or value != self.saved_fingerprint[key]
            if self.path or key != "language_source"
        }

    @property
    def has_unsaved_changes(self) -> bool:
        return bool(self.list_unsaved_parts())

    def list_inheritable_parts(self) -> set[str]:
        """Return the fields that this new workspace lacks, and takes from the one it replaces."""
        empty_values = {"lecture": Lecture(), "drawing": None, "language_source": None}
        missing = {name for name, empty in empty_values.items() if getattr(self, name) == empty}
        return set() if self.path else missing

    def inherit_parts(self, previous: "Workspace") -> None:
        """Take the inheritable parts of `previous`. Those that are unsaved there stay unsaved."""
        unsaved_parts = previous.list_unsaved_parts()
        for name in self.list_inheritable_parts():
            setattr(self, name, getattr(previous, name))
            if name not in unsaved_parts:
                self.saved_fingerprint[name] = getattr(self, name)

    def create_copy(self) -> "Workspace":
        """Return a copy without file and lecture, which shares only immutable data."""
        runs = {run: run.create_copy() for run in self.runs}
        return replace(
            self,
            configurations=[
                replace(item, runs={method: runs[run] for method, run in item.runs.items()})
                for item in self.configurations
            ],
            search_histories=list(map(tuple, self.search_histories)),
            view_state=deepcopy(self.view_state),
            path=None,
            file_digest=None,
            lecture=Lecture(),
        )

    def add_configuration(self, configuration: RunConfiguration) -> int:
        """Add `configuration`, unless an equivalent one is present, and return its index."""
        for index, other in enumerate(self.configurations):
            if other.runs == configuration.runs:
                self._propagate_test_sets(configuration)
                return index
            if other.is_equivalent(configuration):
                return index
        used_names = {item.name for item in self.configurations}
        names = (
            f"{configuration.name} ({number})" if number > 1 else configuration.name
            for number in count(1)
        )
        self.configurations.append(
            replace(configuration, name=next(name for name in names if name not in used_names))
        )
        return len(self.configurations) - 1

    def _propagate_test_sets(self, configuration: RunConfiguration) -> None:
        self.configurations = [
            replace(item, test_sets=configuration.test_sets)
            if item.sample is configuration.sample
            else item
            for item in self.configurations
        ]

    def select_configuration(self, index: int) -> None:
        self.current_index = index
        for run in set(self.runs) - set(self.configuration.runs.values()):
            run.release_learner()

    def replace_configuration(
        self, base: RunConfiguration, configuration: RunConfiguration
    ) -> None:
        """Select `configuration`, and remove `base` unless it has annotations or searches."""
        if not base.has_annotations and not self.get_search_histories(base.sample):
            self.configurations = [item for item in self.configurations if item.runs != base.runs]
        self.select_configuration(self.add_configuration(configuration))

    def mark_sample_saved(self) -> None:
        """Mark the workspace as saved if the sample is its only content."""
        has_other_work = (
            self.path
            or self.lecture.scenes
            or self.search_histories
            or self.drawing
            or self.experiment
            or self.configurations[1:]
            or self.configuration.has_annotations
        )
        if not has_other_work and not any(run.annotations.node_offsets for run in self.runs):
            self.saved_fingerprint = self.compute_fingerprint()

    def remove_configuration(self, index: int) -> None:
        del self.configurations[index]
        self.select_configuration(
            min(self.current_index - (index < self.current_index), len(self.configurations) - 1)
        )

    def release_removed_runs(self, previous_runs: list[Run]) -> None:
        """Free the learners of those of `previous_runs` that are no longer in the workspace."""
        for run in set(previous_runs) - set(self.runs):
            run.release_learner()
