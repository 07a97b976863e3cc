"""The samples on which the search is measured."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

import smviz
from benchmarks.data import get_instance
from smviz.algebra.automaton import Automaton
from smviz.algebra.generation import DatasetSize
from smviz.algebra.generation_automata import compute_abbadingo_length, random_automaton
from smviz.algebra.generation_sparse import draw_sample

ALPHABETS = "04", "16", "64"


class Recipe(NamedTuple):
    """How to draw a random binary DFA, and distinct uniform words for it."""

    state_count: int
    word_count: int
    max_length: int
    flip_probability: float = 0
    options: tuple[str, ...] = ()
    """More options for the search."""


def _build_abbadingo_recipe(state_count: int, word_count: int, *options: str) -> Recipe:
    return Recipe(state_count, word_count, compute_abbadingo_length(state_count), 0, options)


RECIPES = {
    "abbadingo": [
        _build_abbadingo_recipe(*size) for size in ((64, 3478), (64, 2499), (128, 10_723))
    ],
    "abbadingo-hard": [_build_abbadingo_recipe(64, 1521, "--seconds", "300")],
    "noisy": [Recipe(50, 5000, 15, 0.1)],
}
_DRAW_COUNT, _TEST_WORD_COUNT = 10, 1800


class Case(NamedTuple):
    name: str
    train: Path
    scoring: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """More options for the search."""


def parse_language_name(name: str) -> tuple[str, str]:
    alphabet, _, kind, *_ = name.split(".")
    return alphabet, kind


def _group_names(names: list[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in sorted(names):
        groups[parse_language_name(name)].append(name)
    return [groups[key] for key in sorted(groups)]


def _list_published_names(data: Path) -> list[str]:
    files = (data / "data/mlregtest/small").glob("*_Train.txt")
    return [file.name.removesuffix("_Train.txt") for file in files]


def read_target(data: Path, name: str) -> Automaton:
    """Return the target of language `name`. Complement classes have no file and are derived."""
    language = smviz.read_language(data / f"data/mlregtest/att/{name.replace('co', '')}.att")
    return language.build_complement() if "co" in name else language


def iter_published_cases(data: Path, held_out: bool) -> Iterator[Case]:
    """Yield one of the two published languages per alphabet and class, selected by `held_out`."""
    for number, pair in enumerate(_group_names(_list_published_names(data))):
        name = pair[(number + held_out) % len(pair)]
        yield Case(name, data / f"data/mlregtest/small/{name}_Train.txt")


def list_unpublished_names(data: Path, size: DatasetSize) -> list[str]:
    """Return one language per alphabet and class, excluding published ones and their complements.

    If `size` is "mid", return only one language per class.
    """
    published_names = {name.replace("co", "") for name in _list_published_names(data)}
    names = [file.stem for file in (data / "data/mlregtest/att").glob("*.att")]
    names = [name for name in names if name not in published_names]
    complements = [
        name.replace("SL", "coSL").replace("SP", "coSP")
        for name in names
        if parse_language_name(name)[1] in ("SL", "TSL", "SP")
    ]
    draw = Random(0).random
    chosen = [group[int(draw() * len(group))] for group in _group_names(names + complements)]
    if size == "small":
        return chosen
    class_count = len(chosen) // len(ALPHABETS)
    return [chosen[number % len(ALPHABETS) * class_count + number] for number in range(class_count)]


def generate_case(data: Path, name: str, size: DatasetSize, directory: Path) -> Case:
    """Return the case for `name`. Missing sets are generated as by `smviz generate --seed 1`."""
    train = directory / size / f"{name}_Train.txt"
    if not train.exists():
        smviz.write_sets(smviz.mlregtest_sets(read_target(data, name), size, 1), train.parent, name)
    return Case(name, train)


def iter_stamina_cases(data: Path) -> Iterator[Case]:
    for number in map(str, range(1, 26)):
        yield Case(number, *get_instance(data, "stamina", number))


def iter_directory_cases(directory: Path) -> Iterator[Case]:
    """Yield a case for each `N_train.txt` and `N_test.txt` in `directory`, by N."""
    for number in sorted(int(file.name.split("_")[0]) for file in directory.glob("*_train.txt")):
        scoring = "--test", str(directory / f"{number}_test.txt")
        yield Case(str(number), directory / f"{number}_train.txt", scoring)


def list_draws(suite: str) -> dict[str, tuple[Recipe, int]]:
    """Return the recipe and the seed of each case of `suite`, by name."""
    return {
        f"{recipe.state_count}-{recipe.word_count}-{seed}": (recipe, seed)
        for recipe in RECIPES[suite]
        for seed in range(_DRAW_COUNT)
    }


def draw_case(name: str, recipe: Recipe, seed: int, directory: Path) -> Case:
    """Return the case for `recipe`, and write its files if missing. Test labels are not flipped."""
    train, test = directory / f"{name}_train.txt", directory / f"{name}_test.txt"
    if not train.exists():
        target, rng = random_automaton(recipe.state_count, seed=seed), np.random.default_rng(seed)
        count = recipe.word_count + _TEST_WORD_COUNT
        words = draw_sample(target, count, recipe.max_length, seed, "uniform")
        is_test = rng.permutation(count) < _TEST_WORD_COUNT
        is_flipped = (rng.random(count) < recipe.flip_probability) & ~is_test
        words = replace(words, labels=np.where(is_flipped, words.labels ^ 3, words.labels))
        directory.mkdir(parents=True, exist_ok=True)
        smviz.write_sample(words.select_traces(is_test), test)
        smviz.write_sample(words.select_traces(~is_test), train)
    return Case(name, train, ("--test", str(test)), recipe.options)
