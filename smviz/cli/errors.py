"""Converts errors to one message that names the option which resolves them."""

from typing import Any

import click

from smviz.core.errors import (
    OUT_OF_MEMORY_MESSAGE,
    AmbiguousExpressionError,
    AmbiguousInputError,
    ContradictionError,
    ExistingFileError,
    InputError,
    TooManyFactorsError,
)

_HINTS: dict[type[InputError], tuple[str, str]] = {
    AmbiguousExpressionError: ("syntax", "; add --syntax textbook or --syntax posix"),
    ContradictionError: (
        "contradictions",
        "; add --contradictions drop, or --contradictions majority, to continue",
    ),
    ExistingFileError: ("force", "; add --force to replace it"),
    TooManyFactorsError: ("method", " with --method prefix"),
}
"""Maps an error type to the parameter that resolves it and the text to append to the message."""


def describe_error(error: InputError) -> str:
    """Return the message of `error`, with a hint if the current command can resolve it."""
    parameters = {param.name: param for param in click.get_current_context().command.params}
    if type(error) in _HINTS:
        name, hint = _HINTS[type(error)]
        return f"{error}{hint}" if name in parameters else str(error)
    if isinstance(error, AmbiguousInputError) and (option := parameters.get(error.option)):
        return f"{error}; add {option.opts[0]} {option.metavar}"
    return str(error)


def _describe_memory_error(ctx: click.Context) -> str:
    """Return `OUT_OF_MEMORY_MESSAGE` with the options of `ctx` that reduce memory use."""
    params, remedies = ctx.params, []
    if "contradictions" in params and params.get("regex") is None:  # the command can learn
        needs_interfix_graph = params.get("view") not in (None, "graph")
        if params["method"] in ("interfix", None) and not needs_interfix_graph:
            remedies.append("--method prefix, which learns from a much smaller graph")
        if params.get("start") == "interfix":
            remedies.append("--start prefix")
        remedies.append("fewer or shorter traces")
    if "cap" in params:
        remedies.append(f"a --cap below {params['cap']}")
    if params.get("up_to") is not None:
        remedies.append("a lower --up-to, or --words N")
    if params.get("size") in ("mid", "large"):
        remedies.append("--size small")
    return f"{OUT_OF_MEMORY_MESSAGE}; try {', or '.join(remedies or ['a smaller input'])}"


class ErrorReportingCommand(click.Command):
    """A command that reports `InputError` and memory exhaustion without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(error.details, err=True, nl=False)
            raise click.ClickException(describe_error(error)) from None
        except MemoryError:
            pass
        except RuntimeError as error:
            if "start new thread" not in str(error):
                raise
        # Outside the handlers, the traceback and the data in its frames have been freed.
        raise click.ClickException(_describe_memory_error(ctx))
