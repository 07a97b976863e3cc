"""Encoding of a workspace as a JSON manifest and the archive members that it references."""

import json
from collections.abc import Sequence
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.core.cancelling import checkpoint
from smviz.core.sample import Sample
from smviz.core.sentence import Term
from smviz.formats.model_file import format_model
from smviz.formats.testing_set import TestSet
from smviz.learning.blue_fringe.log import STEP_DTYPE
from smviz.learning.blue_fringe.settings import Settings
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.learning.model import Model
from smviz.learning.search.results import SearchEntry
from smviz.workspace.language_source import LanguageSource
from smviz.workspace.run import Run
from smviz.workspace.run_configuration import RunConfiguration
from smviz.workspace.workspace import Lecture, Workspace
from smviz.workspace.workspace_migration import FORMAT_NAME, FORMAT_VERSION, Record


class WorkspaceSnapshot:
    """The state of a workspace at one instant, which any thread can serialize.

    Construction is cheap, because arrays and models are immutable and are only referenced.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._members: dict[str, np.ndarray | Model] = {}
        self._samples: dict[Sample, Record] = {}
        self._manifest = {
            "format": FORMAT_NAME,
            "version": FORMAT_VERSION,
            **self._encode_workspace(workspace),
            "lecture": self._encode_lecture(workspace.lecture),
            "samples": list(self._samples.values()),  # filled by the entries above
        }

    def _encode_lecture(self, lecture: Lecture) -> Record:
        scenes = [
            {
                "title": scene.title,
                "note": scene.note,
                "task": scene.task,
                "workspace": self._encode_workspace(scene.workspace),
            }
            for scene in lecture.scenes
        ]
        return {"title": lecture.title, "scenes": scenes}

    def _encode_workspace(self, workspace: Workspace) -> Record:
        runs, target, source = workspace.runs, workspace.target, workspace.language_source
        return {
            "current": workspace.current_index,
            "method": workspace.active_method,
            "target": target and {"name": target.name} | self._encode_automaton(target.automaton),
            "runs": [self._encode_run(run) for run in runs],
            "documents": [
                self._encode_configuration(configuration, runs)
                for configuration in workspace.configurations
            ],
            "searches": list(map(self._encode_search, workspace.search_histories)),
            "view_state": deepcopy(workspace.view_state),
            "drawing": workspace.drawing and workspace.drawing.to_json(),
            "language": source and self._encode_language_source(source),
            **self._encode_experiment(workspace),
        }

    def _encode_experiment(self, workspace: Workspace) -> Record:
        if workspace.experiment is None:
            return {}
        from smviz.workspace.experiment_records import RecordEncoders, encode_experiment

        encoders = RecordEncoders(
            self._store_sample, self._encode_test_set, self._encode_automaton, _encode_settings
        )
        outcomes = workspace.experiment_outcomes
        return {"experiment": encode_experiment(workspace.experiment, outcomes, encoders)}

    def build_archive(self, **extra_fields: object) -> bytes:
        """Return the content of a workspace file, with `extra_fields` added to its manifest."""
        buffer = BytesIO()
        with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("manifest.json", "w") as member:
                member.write(json.dumps(self._manifest | extra_fields).encode())
            for name, value in self._members.items():
                checkpoint()
                with archive.open(name, "w", force_zip64=True) as member:
                    if isinstance(value, Model):
                        member.write(format_model(value).encode())
                    else:
                        np.save(member, value, allow_pickle=False)
        return buffer.getvalue()

    def _store_member(self, value: np.ndarray | Model) -> str:
        """Add `value` to the archive, and return its member name."""
        suffix = ".json" if isinstance(value, Model) else ".npy"
        name = f"{len(self._members)}{suffix}"
        self._members[name] = value
        return name

    def _store_sample(self, sample: Sample) -> int:
        """Add `sample` unless it is stored already, and return its index in the manifest."""
        if sample not in self._samples:
            array_names = "letters", "offsets", "labels", "lines"
            self._samples[sample] = {
                "alphabet": sample.alphabet.symbols,
                "source": Path(sample.source).name,
                "format": sample.format,
                "notices": sample.notices,
                **{name: self._store_member(getattr(sample, name)) for name in array_names},
            }
        return list(self._samples).index(sample)

    def _encode_automaton(self, automaton: Automaton) -> Record:
        return {
            "alphabet": automaton.alphabet.symbols,
            "table": self._store_member(automaton.table),
            "accepting": self._store_member(automaton.accepting),
        }

    def _encode_language_source(self, source: LanguageSource) -> Record:
        return {
            "kind": source.kind,
            "name": source.name,
            "file_stem": source.file_stem,
            "notices": source.notices,
            "expression": source.expression,
            "extra_symbols": source.extra_symbols,
            "syntax": source.syntax,
            "drawing": source.drawing and source.drawing.to_json(),
            "automaton": self._encode_automaton(source.automaton),
            "model": None if source.model is None else self._store_member(source.model),
        }

    def _encode_search(self, history: Sequence[SearchEntry]) -> Record:
        entries = [
            {
                "moves": entry.moves_tried,
                "cost": entry.cost,
                "code": entry.code,
                "automaton": self._encode_automaton(entry.scored_automaton),
                "sentence": [(part, isinstance(part, Term)) for part in entry.sentence],
                **({"held_out": entry.held_out_count} if entry.held_out_count else {}),
                **({"selection": entry.selection.to_record()} if entry.selection else {}),
            }
            for entry in history
        ]
        first = history[0]
        return {"sample": self._store_sample(first.sample), "seed": first.seed, "entries": entries}

    def _encode_run(self, run: Run) -> Record:
        log = run.log  # read once, because a worker may replace it with a longer log
        return {
            "sample": self._store_sample(run.graph.sample),
            "method": run.graph.method,
            "settings": _encode_settings(run.settings),
            "overrides": run.overrides,
            "steps": {
                column: self._store_member(log[column])
                for column in STEP_DTYPE.names or ()
                if column != "flags" or log[column].any()
            },
            "place": run.annotations.current_step,
            "bookmarks": sorted(run.annotations.bookmarks),
            "positions": [
                (state_count, state, offset.real, offset.imag)
                for state_count, offsets in run.annotations.node_offsets.items()
                for state, offset in offsets.items()
            ],
        }

    def _encode_configuration(self, configuration: RunConfiguration, runs: list[Run]) -> Record:
        unsplit_sample = configuration.unsplit_sample
        return {
            "name": configuration.name,
            "title": configuration.title,
            "about": configuration.description,
            "origin": configuration.origin,
            "settings": _encode_settings(configuration.settings),
            "runs": [runs.index(run) for run in configuration.runs.values()],
            "whole": None if unsplit_sample is None else self._store_sample(unsplit_sample),
            "tests": list(map(self._encode_test_set, configuration.test_sets)),
        }

    def _encode_test_set(self, test: TestSet) -> Record:
        return {
            "sample": self._store_sample(test.sample),
            "name": test.name,
            "origin": test.origin,
            "solution": None if test.solution is None else self._store_member(test.solution),
        }


def _encode_settings(settings: Settings) -> Record:
    heuristic = settings.heuristic
    code = heuristic.source if isinstance(heuristic, UserHeuristic) else None
    return settings.to_record() | {"code": code}
