"""An experiment's definition and outcomes as a record of the workspace manifest."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from smviz.algebra.automaton import Automaton
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.sample import Sample
from smviz.experiments.defaults import EXPERIMENT_METHODS
from smviz.experiments.definition import ExperimentDefinition
from smviz.experiments.outcomes import RunOutcome, format_cell
from smviz.experiments.sources import (
    DrawOptions,
    ExperimentSource,
    RandomAutomata,
    TargetSource,
    TraceSource,
)
from smviz.experiments.variants import BLUE_FRINGE_METHODS, Variant
from smviz.formats.testing_set import TestSet
from smviz.learning.blue_fringe.settings import Settings
from smviz.workspace.workspace_migration import Record


class RecordEncoders(NamedTuple):
    store_sample: Callable[[Sample], int]
    encode_test_set: Callable[[TestSet], Record]
    encode_automaton: Callable[[Automaton], Record]
    encode_settings: Callable[[Settings], Record]


class RecordDecoders(NamedTuple):
    get_sample: Callable[[int], Sample]
    decode_test_set: Callable[[Record], TestSet]
    decode_automaton: Callable[[Record], Automaton]
    decode_settings: Callable[[Record], Settings]


def _encode_source(source: ExperimentSource, encoders: RecordEncoders) -> Record:
    if isinstance(source, RandomAutomata):
        return {"name": source.name, "random": [source.state_count, source.symbol_count]}
    record: Record = {
        "name": source.name,
        "target": source.target and encoders.encode_automaton(source.target),
    }
    if isinstance(source, TraceSource):
        record["sample"] = encoders.store_sample(source.sample)
        record["test"] = source.test and encoders.encode_test_set(source.test)
    return record


def _decode_source(record: Record, decoders: RecordDecoders) -> ExperimentSource:
    name = str(record["name"])
    if "random" in record:
        state_count, symbol_count = record["random"]
        return RandomAutomata(state_count, symbol_count, name)
    if "sample" not in record:
        return TargetSource(name, decoders.decode_automaton(record["target"]))
    return TraceSource(
        name,
        decoders.get_sample(record["sample"]),
        None if record["test"] is None else decoders.decode_test_set(record["test"]),
        None if record["target"] is None else decoders.decode_automaton(record["target"]),
    )


def _decode_variant(record: Record, decoders: RecordDecoders) -> Variant:
    if (method := record["method"]) not in EXPERIMENT_METHODS:
        raise ValueError(f"unknown method {method!r}")
    has_settings = method in BLUE_FRINGE_METHODS
    settings = decoders.decode_settings(record["settings"]) if has_settings else None
    return Variant(str(record["name"]), method, settings)


def encode_experiment(
    definition: ExperimentDefinition, outcomes: Mapping[str, RunOutcome], encoders: RecordEncoders
) -> Record:
    return {
        "sources": [_encode_source(source, encoders) for source in definition.sources],
        "variants": [
            {
                "name": name,
                "method": method,
                "settings": settings and encoders.encode_settings(settings),
            }
            for name, method, settings in definition.variants
        ],
        "train_sizes": definition.train_sizes,
        "seed_count": definition.seed_count,
        "draw_options": definition.draw_options._asdict(),
        "timeout": definition.timeout,
        "outcome_fields": RunOutcome._fields,
        "outcomes": dict(outcomes),
    }


def decode_experiment(
    record: Record, decoders: RecordDecoders
) -> tuple[ExperimentDefinition, dict[str, RunOutcome]]:
    definition = ExperimentDefinition(
        tuple(_decode_source(source, decoders) for source in record["sources"]),
        tuple(_decode_variant(variant, decoders) for variant in record["variants"]),
        tuple(record["train_sizes"]),
        record["seed_count"],
        DrawOptions(**record["draw_options"]),
        record["timeout"],
    )
    fields = record["outcome_fields"]
    outcomes = {
        key: RunOutcome.from_cells(dict(zip(fields, map(format_cell, values), strict=True)))
        for key, values in iter_with_checkpoints(record["outcomes"].items())
    }
    return definition, outcomes
