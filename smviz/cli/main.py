"""The `smviz` command. Commands import their dependencies lazily to keep `--help` fast."""

import os
from difflib import get_close_matches
from typing import Any

import click

from smviz.cli import interrupts
from smviz.cli.compare import compare
from smviz.cli.errors import ErrorReportingCommand
from smviz.cli.evaluate import evaluate
from smviz.cli.experiment import experiment
from smviz.cli.export import export
from smviz.cli.generate import generate
from smviz.cli.homework import check, homework
from smviz.cli.inspect import inspect
from smviz.cli.learn import learn
from smviz.cli.streams import configure_streams, exit_after_os_error


@click.command(cls=ErrorReportingCommand, hidden=True)
@click.argument("file", required=False)
def window(file: str | None) -> None:
    """Open the window."""
    from smviz.qt.app import run_application

    raise SystemExit(run_application(file))


class _CommandGroup(click.Group):
    """Treats an unknown first argument as a file name."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        configure_streams()
        # On Windows, click would expand an expression such as a*b* to matching file names.
        kwargs["windows_expand_args"] = False
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # such as standard output on a full disk
            exit_after_os_error(error)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        first = args[0]
        mistyped = not os.path.lexists(first) and (
            len(args) > 1 or get_close_matches(first, self.commands, cutoff=0.75)
        )
        if first in self.commands or mistyped:
            return super().resolve_command(ctx, args)
        return "", window, ["--", *args]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with interrupts.handle_interrupts():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo(interrupts.MESSAGE, err=True)
            ctx.exit(interrupts.EXIT_STATUS)


@click.group(
    cls=_CommandGroup,
    commands=[learn, compare, experiment, evaluate, inspect, generate, export, homework, check],
    invoke_without_command=True,
    subcommand_metavar="[FILE] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="smviz", prog_name="smviz")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Learn syntactic monoids and automata from traces.

    Without a command, smviz opens its window, on FILE if one is given.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(window)
