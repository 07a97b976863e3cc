"""Every public callable, with every kind of language, word, sample and settings argument."""

import inspect
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import smviz
from smviz import InputError, Sample, Settings, Trace

PATTERN = "(ab)*"
WORDS = ["".join(word) for length in range(6) for word in product("ab", repeat=length)]
SAMPLE = Sample.from_words(
    [word for word in WORDS if re.fullmatch(PATTERN, word)],
    [word for word in WORDS if not re.fullmatch(PATTERN, word)],
)
KINDS_WITH_FREQUENCIES = ["model", "learner", "search"]
LANGUAGE_KINDS = ["automaton", "monoid", "green", "analysis", *KINDS_WITH_FREQUENCIES]


@pytest.fixture(scope="module")
def objects():
    automaton, learner = smviz.from_regex(PATTERN), smviz.learn(SAMPLE)
    analysis = smviz.analyse(automaton)
    return {
        "automaton": automaton,
        "monoid": analysis.monoid,
        "green": analysis.green,
        "analysis": analysis,
        "model": learner.model(),
        "learner": learner,
        "search": smviz.search(SAMPLE, start=learner.model(), moves=1),
        "graph": learner.graph,
        "sample": SAMPLE,
        "unfinished": smviz.Learner(learner.graph),
        "string": PATTERN,
        "number": 3,
        "list": ["ab"],
        "class": smviz.Model,
    }


@pytest.fixture(autouse=True)
def output_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def disable_pruning(monkeypatch):
    """Skip the stage that takes most of the time of `worksheets`."""
    monkeypatch.setattr("smviz.teaching.samples.PRUNING_BUDGET", 0)


def has_correct_labels(sample):
    traces = [sample.get_trace(index) for index in range(len(sample))]
    return len(traces) > 0 and all(
        (trace.label == smviz.Label.ACCEPTED) == bool(re.fullmatch(PATTERN, "".join(trace.symbols)))
        for trace in traces
    )


def start_sparse_run():
    return smviz.Learner(smviz.build_graph(Sample.from_words(["", "ab"], ["bb"])))


def write_and_compare(language):
    smviz.write_model(language, "language.att")
    return smviz.shortest_difference(smviz.read_language("language.att"), smviz.from_regex(PATTERN))


def write_and_check_generators(language):
    smviz.write_generators(language, "monoid.g")
    return "Transformation([2, 3, 3])" in Path("monoid.g").read_text(encoding="utf-8")


# The parameter's name, and a predicate that holds if the argument is the language of PATTERN.
LANGUAGE_CALLS = {
    "to_regex": ("language", lambda x: smviz.to_regex(x) == PATTERN),
    "analyse": ("automaton", lambda x: smviz.analyse(x).least_classes == ["SL"]),
    "syntactic_monoid": ("automaton", lambda x: len(smviz.syntactic_monoid(x)) == 6),
    "Green": ("monoid", lambda x: smviz.Green(x).counts == (4, 4, 3, 6)),
    "check_identity": ("language", lambda x: smviz.check_identity(x, "x^3 = x^2").holds),
    "list_regular_classes": ("monoid", lambda x: len(smviz.list_regular_classes(x)) == 3),
    "SyntacticOrder": ("monoid", lambda x: len(smviz.SyntacticOrder(x).covers) == 6),
    "MonoidConstruction": ("monoid", lambda x: len(smviz.MonoidConstruction(x)) == 11),
    "write_generators": ("language", write_and_check_generators),
    "separating_context": ("monoid", lambda x: smviz.separating_context(x, "a", "b") is not None),
    "shortest_difference": (
        "a",
        lambda x: smviz.shortest_difference(x, smviz.from_regex("(ab)*|cc")) == ("c", "c"),
    ),
    "all_words": ("automaton", lambda x: has_correct_labels(smviz.all_words(x, 4))),
    "some_words": ("automaton", lambda x: has_correct_labels(smviz.some_words(x, 9, 4))),
    "draw_sample": ("target", lambda x: has_correct_labels(smviz.draw_sample(x, 9, 4))),
    "draw_test_sample": (
        "target",
        lambda x: has_correct_labels(smviz.draw_test_sample(x, SAMPLE, 20)),
    ),
    "mlregtest_sets": ("automaton", lambda x: has_correct_labels(smviz.mlregtest_sets(x)["LA"])),
    "teaching_sample": ("target", lambda x: has_correct_labels(smviz.teaching_sample(x, "prefix"))),
    "worksheets": (
        "target",
        lambda x: has_correct_labels(smviz.worksheets(x, 1, method="prefix")[0].graph.sample),
    ),
    "evaluate": (
        "model",
        lambda x: (
            smviz.evaluate(x, Sample.from_words(["ab", "abc"], ["a", "", "c"])).confusion
            == (1, 1, 1, 2)
        ),
    ),
    "Grader": ("language", lambda x: len(smviz.Grader(x, smviz.build_graph(SAMPLE)).dfa) == 3),
    "shrink_wrong_step": (
        "language",
        lambda x: smviz.shrink_wrong_step(start_sparse_run(), x).is_minimal,
    ),
    "export": ("source", lambda x: smviz.export(x, "table.svg", view="table") == 1),
    "Search": (
        "start",
        lambda x: len(smviz.Search(SAMPLE, start=x, moves=1).best.disagreements) == 0,
    ),
    "write_model": ("model", lambda x: write_and_compare(x) is None),
    "to_aalpy": ("language", lambda x: len(smviz.from_aalpy(smviz.to_aalpy(x)).minimize()) == 3),
    "to_automata_lib": ("language", lambda x: smviz.to_automata_lib(x).accepts_input("abab")),
    "to_networkx": ("model", lambda x: smviz.to_networkx(x).number_of_nodes() in (2, 3, 6)),
}


@pytest.mark.parametrize("kind", LANGUAGE_KINDS)
@pytest.mark.parametrize("function", LANGUAGE_CALLS)
def test_language_argument(objects, function, kind):
    assert LANGUAGE_CALLS[function][1](objects[kind])


@pytest.mark.parametrize("function", LANGUAGE_CALLS)
def test_invalid_language_argument(objects, function):
    parameter, call = LANGUAGE_CALLS[function]
    for kind in [
        "graph",
        "number",
        "list",
        *(["sample"] if function not in ("export", "worksheets") else []),
        *(["string"] if function != "export" else []),
    ]:
        with pytest.raises(TypeError, match=f"`{parameter}` .* got {type(objects[kind]).__name__}"):
            call(objects[kind])
    with pytest.raises(InputError, match=f"`{parameter}` is an unfinished Learner"):
        call(objects["unfinished"])


@pytest.mark.parametrize("kind", LANGUAGE_KINDS)
def test_probabilities_require_frequencies(objects, kind):
    language, test = objects[kind], Sample.from_words(["", "ab"])
    if kind in KINDS_WITH_FREQUENCIES:
        assert (smviz.log_probabilities(language, test) < 0).all()
        assert smviz.evaluate(language, test, [0.5, 0.5]).perplexity >= 2
        return
    assert smviz.evaluate(language, test).perplexity is None
    with pytest.raises(TypeError, match=r"`model`.*frequencies"):
        smviz.log_probabilities(language, test)
    with pytest.raises(TypeError, match=r"`model`.*frequencies"):
        smviz.evaluate(language, test, [0.5, 0.5])


SAMPLE_CALLS = {
    "learn": lambda x, model: smviz.learn(x).states_left == 6,
    "search": lambda x, model: len(smviz.search(x, moves=1).sample) == 63,
    "find_minimal": lambda x, model: smviz.find_minimal(x).upper_bound == 6,
    "build_graph": lambda x, model: len(smviz.build_graph(x)) == 63,
    "split": lambda x, model: [len(part) for part in smviz.split(x)] == [50, 13],
    "evaluate": lambda x, model: smviz.evaluate(model, x).confusion == (3, 0, 0, 60),
    "log_probabilities": lambda x, model: len(smviz.log_probabilities(model, x)) == 63,
}


@pytest.mark.parametrize("function", SAMPLE_CALLS)
def test_sample_argument(objects, function, tmp_path):
    call, path = SAMPLE_CALLS[function], tmp_path / "sample.txt"
    smviz.write_sample(SAMPLE, path)
    assert all(call(traces, objects["model"]) for traces in (SAMPLE, path, str(path)))
    for kind in [*LANGUAGE_KINDS, "graph", "number", "list"]:
        with pytest.raises(TypeError, match="must be a Sample or the path of a trace file, got"):
            call(objects[kind], objects["model"])


# Calls whose argument must be of one other type: its kind in `objects`, and the parameter's name.
TYPED_CALLS = {
    "from_transformations": (None, "generators", lambda x: smviz.from_transformations(x)),
    "Learner": ("graph", "graph", lambda x: smviz.Learner(x)),
    "check_steps": ("graph", "graph", lambda x: smviz.check_steps(x, "promote a")),
    "compare": ("learner", "first", lambda x: smviz.compare(x, x)),
    "candidates": ("learner", "learner", lambda x: smviz.candidates(x, 1)),
    "try_pair": ("learner", "learner", lambda x: smviz.try_pair(x, 0, 1)),
    "explain_clash": ("learner", "learner", lambda x: smviz.explain_clash(x, None)),
    "explain_equality": ("learner", "learner", lambda x: smviz.explain_equality(x, "a", "b")),
    "explain_reading": ("learner", "learner", lambda x: smviz.explain_reading(x, "a")),
    "shrink_difference": ("learner", "first", lambda x: smviz.shrink_difference(x, x)),
    "from_regex": ("string", "text", lambda x: smviz.from_regex(x)),
    "Monoid": (None, "enumeration", lambda x: smviz.Monoid(x)),
    "write_homework": (None, "sheets", lambda x: smviz.write_homework(x, "homework")),
    "write_sample": ("sample", "sample", lambda x: smviz.write_sample(x, "sample.txt")),
    "write_curves": (None, "results", lambda x: smviz.write_curves(x, "curves.svg")),
    "random_automaton": ("number", "state_count", lambda x: smviz.random_automaton(x)),
    "experiment": ("number", "seeds", lambda x: smviz.experiment(SAMPLE, seeds=x)),
    "write_sets": (None, "sets", lambda x: smviz.write_sets(x, "sets", "name")),
}


@pytest.mark.parametrize("function", TYPED_CALLS)
def test_invalid_typed_argument(objects, function):
    valid_kind, parameter, call = TYPED_CALLS[function]
    for kind in objects.keys() - {valid_kind, "unfinished"}:
        with pytest.raises((TypeError, InputError), match=f"`{parameter}.* must .* got "):
            call(objects[kind])


@pytest.mark.parametrize("kind", LANGUAGE_KINDS)
def test_save_model_round_trips_or_refuses(objects, kind):
    if kind in KINDS_WITH_FREQUENCIES:
        smviz.save_model(objects[kind], "model.json")
        assert smviz.shortest_difference(smviz.load_model("model.json"), objects[kind]) is None
    else:
        with pytest.raises((TypeError, InputError), match="`model`"):
            smviz.save_model(objects[kind], "model.json")


def test_tables_cover_every_public_function():
    without_objects = {"cancelled_by", "load_model", "sibling_tests"}
    functions = {name for name in smviz.__all__ if inspect.isfunction(getattr(smviz, name))}
    without_objects = {*without_objects, "from_aalpy", "from_automata_lib", "from_dataframe"}
    covered = {*LANGUAGE_CALLS, *SAMPLE_CALLS, *TYPED_CALLS, "save_model", *without_objects}
    assert {name for name in functions - covered if not name.startswith("read_")} == set()


WORD_FORMS = {
    "string": lambda text: text,
    "spelling": lambda text: " ".join(text) or "λ",
    "symbol_list": list,
    "symbol_tuple": tuple,
    "symbol_iterator": iter,
    "symbol_array": lambda text: np.array(list(text)),
    "trace": lambda text: Trace(list(text)),
    "index_tuple": SAMPLE.alphabet.parse,
    "index_list": lambda text: list(SAMPLE.alphabet.parse(text)),
    "index_array": lambda text: np.array(SAMPLE.alphabet.parse(text), np.int32),
}
INVALID_WORDS = [None, 1.5, b"ab", {"a"}, ["a", 1], [0.0], [True], np.zeros((2, 2), int), (0, 2)]


def list_word_calls(objects):
    automaton, monoid, model = objects["automaton"], objects["monoid"], objects["model"]
    learner, graph = objects["learner"], objects["graph"]
    return [
        automaton.accepts,
        automaton.read_word,
        lambda word: automaton.compute_transformation(word).tolist(),
        model.accepts,
        model.find_path,
        monoid.accepts,
        monoid.evaluate_word,
        monoid.name,
        monoid.compute_idempotent_power,
        lambda word: monoid.multiply_elements("a", word),
        graph.state,
        learner.get_state,
        learner.get_edges,
        lambda word: smviz.separating_context(monoid, word, "ba"),
        lambda word: smviz.separating_context(model, word, "ba"),
        lambda word: smviz.explain_equality(learner, word, "ab"),
        lambda word: smviz.explain_reading(learner, word),
        lambda word: smviz.try_pair(learner, "", word).outcome,
        lambda word: smviz.candidates(learner, word).outcome.tolist(),
        lambda word: smviz.Grader(automaton, graph).find_separating_context(word, "ba"),
    ]


@pytest.mark.parametrize("form", WORD_FORMS)
def test_word_argument(objects, form):
    convert = WORD_FORMS[form]
    for text in "", "a", "ab", "aba", "abab", "bb":
        for kind in "automaton", "model", "monoid":
            assert objects[kind].accepts(convert(text)) == bool(re.fullmatch(PATTERN, text))
        for call in list_word_calls(objects):
            assert call(convert(text)) == call(SAMPLE.alphabet.parse(text))


@pytest.mark.parametrize("word", INVALID_WORDS, ids=repr)
def test_invalid_word_argument(objects, word):
    for call in list_word_calls(objects):
        with pytest.raises((TypeError, InputError), match=r"`\w+` must be .* got "):
            call(word)


def test_unknown_symbol_rejects_and_has_no_element(objects):
    assert not any(objects[kind].accepts("abc") for kind in ("automaton", "model", "monoid"))
    with pytest.raises(InputError, match="“c” is not a symbol"):
        objects["monoid"].evaluate_word("abc")


def test_out_of_range_numbers(objects):
    learner = objects["learner"]
    calls = [
        objects["monoid"].name,
        objects["model"].name,
        objects["graph"].spell,
        learner.get_state,
    ]
    for call, number in product([*calls, lambda x: smviz.try_pair(learner, 0, x)], [-1, 63]):
        with pytest.raises(InputError, match=f"must be >= 0 and < .*, got {number}"):
            call(number)


def test_invalid_method_and_trial(objects):
    with pytest.raises(InputError, match="`method` must be prefix or interfix"):
        smviz.build_graph(SAMPLE, "Interfix")
    run = start_sparse_run()
    with pytest.raises(InputError, match="LABEL_CLASH, got COMPATIBLE"):
        smviz.explain_clash(run, smviz.try_pair(run, "", "ab"))


def export_settings(**keywords):
    models = []
    smviz.export(SAMPLE, "table.svg", view="table", on_result=models.append, **keywords)
    return [model.settings for model in models]


SETTINGS_CALLS = {
    "learn": lambda **keywords: smviz.learn(SAMPLE, **keywords).settings,
    "export": export_settings,
    "worksheets": lambda **keywords: (
        smviz.worksheets(smviz.from_regex(PATTERN), 1, method="prefix", **keywords)[0].settings
    ),
    "check_steps": lambda **keywords: smviz.check_steps(
        start_sparse_run().graph, "promote b", **keywords
    ),
}


@pytest.mark.parametrize("function", SETTINGS_CALLS)
def test_settings_forms(function):
    call, keywords = SETTINGS_CALLS[function], {"heuristic": "future", "order": "rpni"}
    assert call(**keywords) == call(settings=Settings(**keywords)) != call()
    with pytest.raises(TypeError, match="either `settings` or `order`, not both"):
        call(settings=Settings(), order="rpni")
    with pytest.raises(TypeError, match="`settings` must be of type Settings, got dict"):
        call(settings=keywords)
    with pytest.raises(TypeError, match="heurstic"):
        call(heurstic="edsm")


@pytest.mark.parametrize("steps, count", [(None, 0), (1, 0), ("end", 2)])
def test_export_reports_only_final_models(steps, count):
    models = []
    smviz.export(Sample.from_words(["a"], [""]), "run.svg", steps=steps, on_result=models.append)
    assert len(models) == count
