"""The target DFAs of Dieck and Verwer.

The lines are `state_count letter_count`, the start state, the accepting states, and then
`source letter target` for each transition. States and letters are numbered from 0.
"""

import re
from collections.abc import Iterator
from itertools import islice

from smviz.algebra.nfa import MAX_CELLS
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import InputError, TooLargeError
from smviz.formats.parsed_automaton import ParsedAutomaton
from smviz.formats.text import COMMENT, quote_excerpt

_INSPECTED_ROW_COUNT = 20
_FIELD = re.compile(r'[^\s,;"]+')
_INTEGER = re.compile("[0-9]{1,9}")

_Row = tuple[int, list[int]]
"""A line number and the line's integers."""


def is_transition_list(lines: list[str]) -> bool:
    """Return whether the first rows are valid and cannot be those of a trace file.

    Abbadingo's second line has at least 2 fields. In PAutomaC, a line of 3 fields starts with 2.
    """
    try:
        rows = list(islice(_iter_rows(lines), _INSPECTED_ROW_COUNT))
        transitions = _validate_rows(rows)[-1]
    except InputError:
        return False
    return any(source != 2 for source, _ in transitions)


def parse_transition_list(lines: list[str]) -> ParsedAutomaton:
    """Parse a file for which `is_transition_list` is true. Missing transitions reject."""
    rows = list(iter_with_checkpoints(_iter_rows(lines)))
    accepting_states, transitions = _validate_rows(rows)
    (_, (state_count, letter_count)), (_, (start,)) = rows[:2]
    expected_count = state_count * letter_count
    if expected_count > MAX_CELLS or expected_count > 100 * len(transitions) + 10_000:
        raise TooLargeError(
            f"the header declares {expected_count:,} transitions, but the file has "
            f"{len(transitions):,} and the limit is {MAX_CELLS:,}",
            line=rows[0][0],
        )
    parsed = ParsedAutomaton(
        [(str(source), str(letter), str(to)) for (source, letter), to in transitions.items()],
        list(map(str, range(state_count))),
        [str(start)],
        list(map(str, accepting_states)),
        list(map(str, range(letter_count))),
    )
    if len(transitions) < expected_count:
        parsed.notices.append(
            f"The file has {len(transitions):,} of the {expected_count:,} transitions that its "
            "header declares. The missing ones reject."
        )
    return parsed


def _iter_rows(lines: list[str]) -> Iterator[_Row]:
    """Yield the rows, without comments, empty lines and a title that has no digit."""
    in_title = True
    for line_number, line in enumerate(lines, 1):
        fields = _FIELD.findall(line)
        if not fields or fields[0].startswith(COMMENT):
            continue
        if in_title := in_title and not re.search(r"\d", line):
            continue
        if not all(map(_INTEGER.fullmatch, fields)):
            raise InputError(f"expected integers, got {quote_excerpt(line)}", line=line_number)
        yield line_number, list(map(int, fields))


def _validate_rows(rows: list[_Row]) -> tuple[list[int], dict[tuple[int, int], int]]:
    """Return the accepting states, and the target of each (source, letter)."""
    if len(rows) < 3 or len(rows[0][1]) != 2 or len(rows[1][1]) != 1:
        raise InputError("expected the two sizes, the start state and the accepting states")
    state_count, letter_count = rows[0][1]
    # The line of accepting states is empty if there are none. State 0's transitions come first.
    starts_transitions = len(rows[2][1]) == 3 and rows[2][1][:2] == [0, 0]
    header_length = 2 if starts_transitions else 3
    for line_number, states in rows[1:header_length]:
        if max(states) >= state_count or len(set(states)) < len(states):
            raise InputError(f"expected distinct states below {state_count}", line=line_number)
    transitions: dict[tuple[int, int], int] = {}
    for line_number, row in rows[header_length:]:
        if len(row) != 3 or max(row[0], row[2]) >= state_count or row[1] >= letter_count:
            raise InputError(
                f"expected “source letter target” with states below {state_count} "
                f"and a letter below {letter_count}",
                line=line_number,
            )
        if (row[0], row[1]) in transitions:
            raise InputError(
                f"state {row[0]} has a second transition for letter {row[1]}", line=line_number
            )
        transitions[row[0], row[1]] = row[2]
    return [] if starts_transitions else rows[2][1], transitions
