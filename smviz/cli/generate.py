"""`smviz generate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from smviz.cli.arguments import build_settings, require_one_source, require_regex_for_syntax
from smviz.cli.errors import ErrorReportingCommand
from smviz.cli.import_flags import AUTOMATON_FIELDS, add_import_flags
from smviz.cli.options import (
    HEURISTIC_METAVAR,
    alphabet_option,
    force_option,
    make_method_option,
    syntax_option,
)
from smviz.cli.outputs import check_outputs
from smviz.formats.import_options import ImportOptions

if TYPE_CHECKING:
    from smviz.algebra.automaton import Automaton
    from smviz.algebra.generation import DatasetSize
    from smviz.algebra.regex_syntax import Syntax
    from smviz.core.sample import Sample
    from smviz.core.word_graph import Method


@click.command(cls=ErrorReportingCommand)
@click.argument("file", required=False)
@click.option("--regex", metavar="R", help="Draw from this expression instead of a file.")
@syntax_option
@alphabet_option
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    required=True,
    help="The directory for the six sets, or the file for --up-to or --teaching.",
)
@click.option("--name", help="Prefix of the six file names. Default: FILE's stem, or “language”.")
@click.option(
    "--size",
    type=click.Choice(["small", "mid", "large"], case_sensitive=False),
    help="1,000 (default), 10,000 or 100,000 words a set.",
)
@click.option("--seed", type=click.IntRange(min=0), help="Default: 0.")
@click.option("--short", is_flag=True, help="Add words of fewer than 20 letters to Train.")
@click.option(
    "--up-to", metavar="N", type=click.IntRange(min=0), help="Write all words up to this length."
)
@click.option(
    "--words", metavar="N", type=click.IntRange(min=1), help="Sample only N of those words."
)
@click.option(
    "--teaching", is_flag=True, help="Write a small sample that is checked to give the language."
)
@make_method_option("The one graph on which --teaching must succeed. Default: both.", None)
@click.option(
    "--heuristic", metavar=HEURISTIC_METAVAR, help="The heuristic for --teaching. Default: edsm."
)
@add_import_flags(AUTOMATON_FIELDS)
@force_option
def generate(
    file: str | None,
    regex: str | None,
    syntax: "Syntax | None",
    alphabet: str | None,
    output: str,
    name: str | None,
    size: "DatasetSize | None",
    seed: int | None,
    short: bool,
    up_to: int | None,
    words: int | None,
    teaching: bool,
    method: "Method | None",
    heuristic: str | None,
    import_options: ImportOptions,
    force: bool,
) -> None:
    """Draw samples from an automaton, a saved model or an expression."""
    require_one_source(file is not None, regex)
    require_regex_for_syntax(syntax, regex)
    if words and up_to is None:
        raise click.UsageError("--words needs --up-to")
    if up_to is not None and (short or (name, size) != (None, None)):
        raise click.UsageError("--up-to takes no --name, --size or --short")
    if up_to is not None and seed is not None and not words:
        raise click.UsageError("--up-to takes no --seed without --words")
    if teaching and (short or (name, size, up_to) != (None, None, None)):
        raise click.UsageError("--teaching takes no --name, --size, --up-to or --short")
    if (method or heuristic) and not teaching:
        raise click.UsageError("--method and --heuristic need --teaching")

    from smviz.algebra.generation import all_words, mlregtest_sets, some_words
    from smviz.cli.inputs import InputReader
    from smviz.formats import sample_files
    from smviz.formats.mlregtest import get_dataset_paths
    from smviz.formats.output import check_writable

    name = name or Path(file or "language").stem
    is_single_file = teaching or up_to is not None
    if is_single_file:
        check_writable(output)
        check_outputs([output])
    else:
        sample_files.check_sets(output, name, overwrite=True)
        check_outputs(get_dataset_paths(output, name).values())
    automaton = InputReader(import_options).load_language(file, regex, syntax, alphabet)
    if is_single_file:
        if up_to is None:
            sample = _generate_teaching_sample(automaton, method, heuristic, seed)
        elif words:
            sample = some_words(automaton, words, up_to, seed or 0)
        else:
            sample = all_words(automaton, up_to)
        sample_files.write_sample(sample, output, force)
        _print_saved_sample(Path(output), sample)
        return
    sets = mlregtest_sets(automaton, size or "small", seed or 0, short)
    paths = sample_files.write_sets(sets, output, name, force)
    for path, sample in zip(paths, sets.values(), strict=True):
        _print_saved_sample(path, sample)


def _generate_teaching_sample(
    automaton: "Automaton", method: "Method | None", heuristic: str | None, seed: int | None
) -> "Sample":
    from smviz.teaching.samples import ALL_METHODS, teaching_sample

    settings = build_settings(heuristic)
    return teaching_sample(automaton, [method] if method else ALL_METHODS, settings, seed=seed)


def _print_saved_sample(path: Path, sample: "Sample") -> None:
    from smviz.core.sample import Label

    accepted, rejected = sample.count_label(Label.ACCEPTED), sample.count_label(Label.REJECTED)
    click.echo(f"Saved {path}: {accepted:,} accepted, {rejected:,} rejected")
    for notice in sample.notices:
        click.echo(f"Note: {path.name}: {notice}", err=True)
