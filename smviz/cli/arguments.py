"""Converts and validates the arguments that several commands share."""

from collections.abc import Sequence

import click

from smviz.learning.blue_fringe.settings import Settings, combine_settings


def build_settings(
    heuristic: str | None,
    order: str | None = None,
    check: str | None = None,
    algorithm: str | None = None,
    parameters: Sequence[str] = (),
) -> Settings:
    """Return the settings that the options give. Each of `parameters` is NAME=VALUE."""
    return combine_settings(
        None,
        heuristic=heuristic,
        check=check,
        order=order,
        algorithm=algorithm,
        parameters=dict(map(split_assignment, parameters)),
    )


def split_assignment(assignment: str) -> tuple[str, str]:
    """Return the name and the value of a `--parameter` option."""
    name, separator, value = assignment.partition("=")
    if not separator:
        raise click.UsageError(f"--parameter must be NAME=VALUE, not “{assignment}”")
    return name.strip().replace("-", "_"), value


def require_one_source(has_file: bool, regex: str | None) -> None:
    if has_file == (regex is not None):
        raise click.UsageError("give either FILE or --regex R")


def require_regex_for_syntax(syntax: str | None, *expressions: str | None) -> None:
    if syntax is not None and all(expression is None for expression in expressions):
        raise click.UsageError("--syntax needs --regex")
