"""`smviz evaluate`."""

import click

from smviz.cli.errors import ErrorReportingCommand
from smviz.cli.import_flags import TEST_FIELDS, add_import_flags
from smviz.cli.options import json_option, solution_option, test_option
from smviz.formats.import_options import ImportOptions


@click.command(cls=ErrorReportingCommand)
@click.argument("model_file", metavar="MODEL")
@test_option
@solution_option
@add_import_flags(TEST_FIELDS)
@json_option
def evaluate(
    model_file: str,
    tests: tuple[str, ...],
    solutions: tuple[str, ...],
    import_options: ImportOptions,
    as_json: bool,
) -> None:
    """Score a model that was saved as .json."""
    if not tests:
        raise click.UsageError("give at least one --test FILE")
    from smviz.cli.inputs import InputReader
    from smviz.cli.report import Report
    from smviz.formats.model_file import load_model

    model = load_model(model_file)
    reader = InputReader(import_options)
    test_sets = reader.read_test_sets(tests, solutions)
    report = Report(as_json)
    report.add_model(model)
    report.add_verdict(model)
    report.add_tests(model, test_sets)
    report.add_warning(model, None)
    report.print_output(reader.notices)
