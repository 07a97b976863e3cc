"""Decoding and validation of a workspace manifest of the current version."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, get_args

import numpy as np

from smviz.algebra.automaton import Automaton
from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.algebra.regex_syntax import Syntax
from smviz.core.alphabet import Alphabet
from smviz.core.construction import build_graph
from smviz.core.sample import Label, Sample
from smviz.core.sentence import Term
from smviz.core.word_graph import Method, WordGraph
from smviz.debugging.target import TargetLanguage
from smviz.formats.model_file import decode_model
from smviz.formats.testing_set import TestSet
from smviz.learning.blue_fringe.log import STEP_DTYPE, Override, StepLog
from smviz.learning.blue_fringe.settings import Alergia, Settings
from smviz.learning.blue_fringe.user_heuristic import UserHeuristic
from smviz.learning.evaluation import check_solution
from smviz.learning.kernel_loader import KernelLoader
from smviz.learning.search.results import Cost, SearchEntry, WordCode
from smviz.learning.search.selection import Selection
from smviz.workspace.language_source import LanguageSource, SourceKind
from smviz.workspace.run import Run, RunAnnotations
from smviz.workspace.run_configuration import METHODS, RunConfiguration
from smviz.workspace.workspace import Lecture, LectureScene, Workspace
from smviz.workspace.workspace_migration import Record

MAX_NODE_OFFSET = 1e9


def _require_valid(condition: object) -> None:
    if not condition:
        raise ValueError("invalid value in the workspace")


def _require_range(value: Any, start: int, stop: int) -> Any:
    """Return `value`, which must be an integer or an array of integers in [`start`, `stop`)."""
    array = np.asarray(value)
    if array.size:
        _require_valid(array.dtype.kind in "iu" and start <= array.min() <= array.max() < stop)
    return value


def _require_integer(value: object, start: int, stop: int) -> int:
    _require_valid(type(value) is int)
    return int(_require_range(value, start, stop))


def require_string(value: object) -> str:
    _require_valid(isinstance(value, str))
    return str(value)


def _decode_drawing(record: Record) -> DrawnAutomaton | None:
    return None if record["drawing"] is None else DrawnAutomaton.from_json(record["drawing"])


def _decode_alphabet(record: Record) -> Alphabet:
    alphabet = Alphabet.from_symbols(map(require_string, record["alphabet"]))
    _require_valid(list(alphabet.symbols) == record["alphabet"])
    return alphabet


def _decode_override(row: list[Any], state_count: int) -> Override:
    step, kind, blue, red = row
    _require_valid(kind in ("merge", "promote", "forbid") and (red is None) == (kind == "promote"))
    for index in step - 1, blue, 0 if red is None else red:
        _require_integer(index, 0, state_count)
    return Override(step, kind, blue, red)


def _decode_annotations(record: Record, graph_size: int) -> RunAnnotations:
    annotations = RunAnnotations(
        _require_integer(record["place"], 0, graph_size),
        {_require_integer(step, 1, graph_size + 1) for step in record["bookmarks"]},
    )
    for state_count, state, x, y in record["positions"]:
        _require_valid(abs(complex(x, y)) < MAX_NODE_OFFSET)
        annotations.node_offsets.setdefault(int(state_count), {})[int(state)] = complex(x, y)
    return annotations


class WorkspaceReader:
    """A decoder that validates every value which the kernel uses as an index.

    The legality of each step is checked later, when the step is replayed. Each page validates
    its own view state.
    """

    def __init__(
        self,
        manifest: Record,
        members: Mapping[str, bytes],
        kernel_loader: KernelLoader,
        on_progress: Callable[[float], None] | None,
    ) -> None:
        self._manifest = manifest
        self._members = members
        self._kernel_loader = kernel_loader
        self._on_progress = on_progress
        self._samples = [self._decode_sample(record) for record in manifest["samples"]]
        self._graphs: dict[tuple[int, Method], WordGraph] = {}
        self._user_heuristics: dict[UserHeuristic, UserHeuristic] = {}

    def decode_workspace(self, path: Path | None, file_digest: str | None) -> Workspace:
        lecture = self._manifest["lecture"]
        scenes = tuple(map(self._decode_scene, lecture["scenes"]))
        return replace(
            self._decode_content(self._manifest),
            path=path,
            file_digest=file_digest,
            lecture=Lecture(require_string(lecture["title"]), scenes),
        )

    def _decode_scene(self, record: Record) -> LectureScene:
        title, note, task = (require_string(record[key]) for key in ("title", "note", "task"))
        return LectureScene(title, note, task, self._decode_content(record["workspace"]))

    def _decode_content(self, manifest: Record) -> Workspace:
        """Decode the keys that the file's own workspace shares with those of its scenes."""
        runs = [self._decode_run(record) for record in manifest["runs"]]
        configurations = [
            self._decode_configuration(record, runs) for record in manifest["documents"]
        ]
        _require_valid(manifest["method"] in METHODS)
        _require_valid(all(isinstance(state, dict) for state in manifest["view_state"].values()))
        experiment = None
        outcomes: dict[str, Any] = {}
        if "experiment" in manifest:
            from smviz.workspace.experiment_records import RecordDecoders, decode_experiment

            decoders = RecordDecoders(
                self._samples.__getitem__,
                self._decode_test_set,
                self._decode_automaton,
                self._decode_settings,
            )
            experiment, outcomes = decode_experiment(manifest["experiment"], decoders)
        return Workspace(
            configurations,
            experiment=experiment,
            experiment_outcomes=outcomes,
            current_index=_require_integer(manifest["current"], 0, len(configurations)),
            active_method=manifest["method"],
            target=self._decode_target(manifest["target"]),
            search_histories=list(map(self._decode_search, manifest["searches"])),
            view_state=manifest["view_state"],
            drawing=_decode_drawing(manifest),
            language_source=self._decode_language_source(manifest["language"]),
        )

    def _read_array(self, name: str, dtype: Any, dimension_count: int = 1) -> Any:
        array = np.load(BytesIO(self._members[name]), allow_pickle=False)
        _require_valid(array.ndim == dimension_count)
        return array.astype(dtype, order="C", casting="equiv")

    def _decode_sample(self, record: Record) -> Sample:
        alphabet = _decode_alphabet(record)
        sample = Sample(
            alphabet,
            _require_range(self._read_array(record["letters"], np.int32), 0, len(alphabet)),
            self._read_array(record["offsets"], np.int64),
            _require_range(self._read_array(record["labels"], np.uint8), 0, len(Label)),
            self._read_array(record["lines"], np.int32),
            require_string(record["source"]),
            require_string(record["format"]),
            tuple(map(require_string, record["notices"])),
        )
        lengths = _require_range(sample.lengths, 0, 1 << 31)
        _require_valid(len(sample.lines) == len(sample) == len(lengths))
        _require_valid(sample.offsets[0] == 0 and sample.offsets[-1] == len(sample.letters))
        return sample

    def _decode_automaton(self, record: Record) -> Automaton:
        alphabet = _decode_alphabet(record)
        accepting = self._read_array(record["accepting"], np.bool_)
        table = _require_range(self._read_array(record["table"], np.int32, 2), 0, len(accepting))
        _require_valid(len(accepting) and table.shape == (len(accepting), len(alphabet)))
        return Automaton(alphabet, table, accepting)

    def _decode_target(self, record: Record | None) -> TargetLanguage | None:
        if record is None:
            return None
        return TargetLanguage(require_string(record["name"]), self._decode_automaton(record))

    def _decode_language_source(self, record: Record | None) -> LanguageSource | None:
        if record is None:
            return None
        _require_valid(record["kind"] in get_args(SourceKind))
        _require_valid(record["syntax"] in (None, *get_args(Syntax)))
        automaton = self._decode_automaton(record["automaton"])
        model = None
        if record["model"] is not None:
            model = decode_model(json.loads(self._members[record["model"]]))
            _require_valid(model.alphabet == automaton.alphabet)
        return LanguageSource(
            require_string(record["name"]),
            require_string(record["file_stem"]),
            automaton,
            model,
            kind=record["kind"],
            notices=tuple(map(require_string, record["notices"])),
            expression=require_string(record["expression"]),
            extra_symbols=require_string(record["extra_symbols"]),
            syntax=record["syntax"],
            drawing=_decode_drawing(record),
        )

    def _decode_search(self, record: Record) -> Sequence[SearchEntry]:
        sample = self._samples[record["sample"]]
        seed = int(record["seed"])
        history = []
        for entry in record["entries"]:
            sentence = [
                Term(require_string(text)) if is_term else require_string(text)
                for text, is_term in entry["sentence"]
            ]
            automaton = self._decode_automaton(entry["automaton"])
            cost = Cost(*map(float, entry["cost"]))
            code = entry["code"]
            _require_valid(automaton.alphabet == sample.alphabet and code in get_args(WordCode))
            move_count = _require_integer(entry["moves"], 0, 1 << 62)
            get_sentence = partial(tuple, sentence)
            held_out_count = _require_integer(entry.get("held_out", 0), 0, len(sample))
            selection = entry.get("selection")
            selection = None if selection is None else Selection.from_record(selection)
            fields = move_count, cost, code, automaton, get_sentence, held_out_count, selection
            history.append(SearchEntry(sample, seed, *fields))
        _require_valid(history)
        return history

    def _decode_settings(self, record: Record) -> Settings:
        heuristic = record["heuristic"]
        if record["code"] is not None:
            heuristic = UserHeuristic(require_string(heuristic), require_string(record["code"]))
            heuristic = self._user_heuristics.setdefault(heuristic, heuristic)
        elif heuristic is not None:
            require_string(heuristic)
        alergia = None
        if (test := record["alergia"]) is not None:
            depth = None if test["depth"] is None else _require_integer(test["depth"], 0, 1 << 31)
            alergia = Alergia(float(test["alpha"]), depth, bool(test["stopping"]))
        check = None if record["check"] is None else require_string(record["check"])
        optional = {k: record[k] for k in ("parameters", "min_score", "sink_count") if k in record}
        return Settings(heuristic, check, require_string(record["order"]), alergia, **optional)

    def _get_graph(self, sample_index: int, method: Method) -> WordGraph:
        """Return the graph that runs on this sample and `method` share, building it once."""
        _require_valid(method in METHODS)
        if (sample_index, method) not in self._graphs:
            sample = self._samples[sample_index]
            sample.require_consistent()
            self._graphs[sample_index, method] = build_graph(sample, method, self._on_progress)
        return self._graphs[sample_index, method]

    def _decode_log(self, member_names: Record, state_count: int) -> StepLog:
        step_count = len(self._read_array(member_names["blue"], np.int32))
        log = np.zeros(_require_integer(step_count, 0, state_count), STEP_DTYPE)
        for column in STEP_DTYPE.names or ():
            if column != "flags" or column in member_names:  # `flags` is optional
                log[column] = self._read_array(member_names[column], STEP_DTYPE[column])
        for column, minimum in ("blue", 0), ("red", -1), ("merges", 0):
            _require_range(log[column], minimum, state_count)
        _require_range(log["reds"] + log["merges"], 1, state_count + 1)
        return log

    def _decode_run(self, record: Record) -> Run:
        graph = self._get_graph(record["sample"], record["method"])
        log = self._decode_log(record["steps"], len(graph))
        overrides = [_decode_override(row, len(graph)) for row in record["overrides"]]
        settings = self._decode_settings(record["settings"])
        run = Run(graph, settings, self._kernel_loader, overrides, log)
        run.annotations = _decode_annotations(record, len(graph))
        return run

    def _decode_configuration(self, record: Record, all_runs: list[Run]) -> RunConfiguration:
        runs = {all_runs[index].graph.method: all_runs[index] for index in record["runs"]}
        sample = runs["prefix"].graph.sample
        _require_valid(all(run.graph.sample is sample for run in runs.values()))
        return RunConfiguration(
            sample,
            title=require_string(record["title"]),
            description=require_string(record["about"]),
            settings=self._decode_settings(record["settings"]),
            runs=runs,
            name=require_string(record["name"]),
            origin=require_string(record["origin"]),
            test_sets=tuple(map(self._decode_test_set, record["tests"])),
            unsplit_sample=None if record["whole"] is None else self._samples[record["whole"]],
        )

    def _decode_test_set(self, record: Record) -> TestSet:
        sample = self._samples[record["sample"]]
        solution = None
        if record["solution"] is not None:
            solution = self._read_array(record["solution"], np.float64)
            check_solution(sample, solution)
        name, origin = require_string(record["name"]), require_string(record["origin"])
        return TestSet(sample, name, origin, solution)
