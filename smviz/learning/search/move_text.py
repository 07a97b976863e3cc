"""Text descriptions of the search's moves."""

from itertools import groupby
from typing import NamedTuple

from smviz.algebra.breadth_first import AccessWords
from smviz.core.alphabet import Alphabet, Word
from smviz.core.arrays import Ints
from smviz.core.sentence import Sentence, Term, format_count, format_list
from smviz.learning.search.kernel import table_moves as moves


class TableMove(NamedTuple):
    """The first fields of `table_moves.MOVE_DTYPE`."""

    kind: int
    scope: int
    state: int
    letter: int
    other: int
    added: int
    rewired: int


class DetectorPattern(NamedTuple):
    """The fields of `detectors.PATTERN_DTYPE`."""

    letters: Word
    gaps: int
    times: int
    period: int
    on_tier: bool


class PatternFormula(NamedTuple):
    patterns: tuple[DetectorPattern, ...] = ()
    tier: Word = ()


def describe_table_move(alphabet: Alphabet, before: Ints, move: TableMove) -> Sentence:
    """Describe `move`, naming each state by its shortlex-least word in the table `before`."""
    paths = AccessWords(before)

    def describe_state(state: int) -> Sentence:
        return ("state ", Term(alphabet.spell(paths[state]))) if state in paths else ("a state",)

    letter, source = Term(alphabet.display_symbols[move.letter]), describe_state(move.state)
    target = describe_state(int(before[move.state, move.letter]))
    edges = {
        moves.EDGE: ("the edge ", letter, " from ", *source),
        moves.CLASS: ("the edges from ", *source, " by ", letter, " or a letter like it"),
        moves.LETTER: ("every edge ", letter, " into ", *target),
        moves.SOURCE: ("every edge from ", *source, " into ", *target),
    }[move.scope]
    match move.kind:
        case moves.REDIRECT:
            return "Redirect ", *edges, " to ", *describe_state(move.other), "."
        case moves.MERGE:
            return "Merge ", *source, " into ", *describe_state(move.other), "."
        case moves.SPLIT:
            path = (
                f", with {format_count(move.added - 1, 'state')} after it" if move.added > 1 else ""
            )
            rewired = (
                (", and lead on from there to ", *describe_state(move.other))
                if move.rewired
                else ()
            )
            return "Split ", *target, ": copy it for ", *edges, path, *rewired, "."
        case moves.SINK:
            return "Redirect ", *edges, " to a new state that no letter leaves."
        case moves.SPLIT_START:
            return ("Split the start: copy it for every edge that returns there.",)
        case moves.COPY_LETTER:
            return "Let ", letter, " act as ", Term(alphabet.display_symbols[move.other]), " does."
    return "Let ", letter, " change no state."


def _describe_pattern(alphabet: Alphabet, pattern: DetectorPattern) -> Sentence:
    length = len(pattern.letters)
    segments = groupby(range(length), lambda index: (pattern.gaps & ((2 << index) - 1)).bit_count())
    spelled = [Term(alphabet.spell(pattern.letters[index] for index in run)) for _, run in segments]
    pieces = [piece for segment in spelled for piece in (" then ", segment)][1:]
    if pattern.period:
        pieces.append(f" {pattern.times} times modulo {pattern.period}")
    elif pattern.times > 1:
        pieces.append(f" at least {pattern.times} times")
    anchors = {0: " from start to end", 1: " at the end", 2: " at the start", 3: ""}
    anchor = anchors[pattern.gaps & 1 | (pattern.gaps >> length & 1) << 1]
    return *pieces, f"{anchor} on the tier" if pattern.on_tier else anchor


def _describe_patterns(alphabet: Alphabet, patterns: list[DetectorPattern]) -> Sentence:
    phrases = (_describe_pattern(alphabet, pattern) for pattern in patterns)
    return tuple(piece for phrase in phrases for piece in ("; ", *phrase))[1:]


def describe_formula_change(
    alphabet: Alphabet, before: PatternFormula, after: PatternFormula
) -> Sentence:
    """Describe the change from `before` to `after`, then list all patterns of `after`."""

    def describe_formula(
        formula: PatternFormula, excluded: tuple[DetectorPattern, ...] = ()
    ) -> Sentence:
        return _describe_patterns(alphabet, [p for p in formula.patterns if p not in excluded])

    added, removed = (
        describe_formula(after, before.patterns),
        describe_formula(before, after.patterns),
    )
    if added:
        change = ("Look for ", *added, *((" instead of ", *removed) if removed else ()), ".")
    else:
        change = (
            ("Stop looking for ", *removed, ".") if removed else ("Revise what is looked for.",)
        )
    if after.patterns and describe_formula(after) != added:
        change += (" The verdict now depends on: ", *describe_formula(after), ".")
    if after.tier:
        change += (
            " The tier is ",
            *format_list([Term(alphabet.display_symbols[a]) for a in after.tier]),
            ".",
        )
    return change
