"""Exceptions for invalid user input, as opposed to bugs."""

OUT_OF_MEMORY_MESSAGE = "there is not enough memory for this input"


class InputError(ValueError):
    """Invalid input. The message names the file, the line and the cause.

    Parameters
    ----------
    cause
        A description of the error.
    source
        The name of the file or other input, or "".
    line
        The 1-based line number, or None.
    """

    details = ""
    """Lines to show with the message, such as the traceback of the user's own code."""

    def __init__(self, cause: str, source: str = "", line: int | None = None) -> None:
        self.cause, self.source, self.line = cause, source, line
        location = ", ".join(filter(None, [source, f"line {line}" if line else ""]))
        super().__init__(f"{location}: {cause}" if location else cause)


class AmbiguousInputError(InputError):
    """Input that has several valid interpretations.

    Parameters
    ----------
    cause, source, line
        As for `InputError`.
    option
        The name of the parameter that selects an interpretation, or "".
    """

    def __init__(
        self, cause: str, source: str = "", line: int | None = None, *, option: str = ""
    ) -> None:
        super().__init__(cause, source, line)
        self.option = option


class AmbiguousExpressionError(AmbiguousInputError):
    """An expression that denotes different languages in the POSIX and the textbook syntax.

    Parameters
    ----------
    cause
        A description of the ambiguity.
    readings
        For each syntax name, an unambiguous spelling of the expression in that interpretation.
    """

    def __init__(self, cause: str, readings: dict[str, str]) -> None:
        super().__init__(cause, option="syntax")
        self.readings = readings


class ContradictionError(InputError):
    """A sample in which a word is both accepted and rejected.

    Parameters
    ----------
    cause, source, line
        As for `InputError`.
    """


class ExistingFileError(InputError):
    """An output file that already exists, when overwriting was not requested."""


class TooLargeError(InputError):
    """Input that exceeds a documented limit.

    Parameters
    ----------
    cause, source, line
        As for `InputError`.
    """


class TooManyFactorsError(TooLargeError):
    """A sample that exceeds the limit of the interfix graph, but not that of the prefix tree."""
