"""An automaton as a file declares it, and the choice of its start state."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, islice

from smviz.algebra.automaton import Automaton
from smviz.algebra.drawn_automaton import (
    DrawnAutomaton,
    DrawnState,
    DrawnTransition,
    check_drawing_size,
)
from smviz.algebra.nfa import Arc, from_arcs
from smviz.algebra.state_placement import find_free_position
from smviz.core.errors import AmbiguousInputError, InputError
from smviz.formats.text import quote_excerpt

_MAX_LISTED_STATES = 6


@dataclass
class ParsedAutomaton:
    """A possibly nondeterministic automaton. States that are not in `state_names` are auxiliary."""

    arcs: Sequence[Arc]
    state_names: Sequence[str]
    start_states: Sequence[str]
    accepting_states: Collection[str]
    symbols: Iterable[str] = ()
    """Declared symbols, which need not occur on an arc."""
    notices: list[str] = field(default_factory=list)
    start_notice: str = ""
    """How the start state was inferred."""
    start_error: AmbiguousInputError | None = None
    """Raised by `build_automaton` unless it is given a start state."""
    positions: dict[Hashable, complex] = field(default_factory=dict)
    bends: dict[tuple[Hashable, Hashable], complex] = field(default_factory=dict)
    """As `DrawnAutomaton.bends`."""
    display_names: dict[Hashable, str] = field(default_factory=dict)
    """Distinct names to draw instead of `state_names`."""

    @classmethod
    def from_drawing(cls, drawing: DrawnAutomaton) -> "ParsedAutomaton":
        names = [state.name for state in drawing.states]
        return cls(
            [(names[p], symbol, names[q]) for p, symbol, q in drawing.list_transitions()],
            names,
            [names[state] for state in drawing.start_states],
            [names[state] for state in drawing.accepting_states],
            drawing.alphabet.symbols,
        )

    def build_drawing(self, start_state: str | None) -> DrawnAutomaton:
        """Return the automaton as declared, or raise `TooLargeError`. See `build_automaton`."""
        check_drawing_size(len(self.state_names), len(self.arcs))
        ends = (state for source, _, target in self.arcs for state in (source, target))
        indices = {key: i for i, key in enumerate(dict.fromkeys([*self.state_names, *ends]))}
        check_drawing_size(len(indices), len(self.arcs))
        names = [self.display_names.get(name, name) for name in self.state_names]
        taken_names = set(names)
        names += islice(
            (f"r{n}" for n in count() if f"r{n}" not in taken_names), len(indices) - len(names)
        )
        starts = self.start_states if start_state is None else [start_state]
        accepting, positions = set(self.accepting_states), self._complete_positions(indices)
        states = tuple(
            DrawnState(name, positions.get(key, 0j), key in starts, key in accepting)
            for key, name in zip(indices, names, strict=True)
        )
        transitions = frozenset(DrawnTransition(indices[p], s, indices[q]) for p, s, q in self.arcs)
        bends = frozenset(((indices[p], indices[q]), bend) for (p, q), bend in self.bends.items())
        return DrawnAutomaton(states, transitions, bends=bends).declare_symbols(self.symbols)

    def _complete_positions(self, states: Iterable[Hashable]) -> dict[Hashable, complex]:
        """Return `positions`, with each other state beside a predecessor, unless it is empty."""
        positions = dict(self.positions)
        predecessors = {target: source for source, _, target in self.arcs}
        for state in states:
            if positions and state not in positions:
                preferred = positions.get(predecessors.get(state), 0j)
                positions[state] = find_free_position(list(positions.values()), preferred)
        return positions

    def build_automaton(self, start_state: str | None) -> tuple[Automaton, tuple[str, ...]]:
        """Return the complete DFA and its notices. `start_state` overrides `start_states`."""
        start_states, notices = self.start_states, self.notices
        if start_state is not None:
            if start_state not in self.state_names:
                raise InputError(
                    f"there is no state {quote_excerpt(start_state)}; "
                    f"the states are {format_states(self.state_names)}"
                )
            start_states = [start_state]
        elif self.start_error:
            raise self.start_error
        elif self.start_notice:
            notices = [*notices, self.start_notice]
        automaton = from_arcs(self.arcs, start_states, self.accepting_states, self.symbols)
        return automaton, tuple(notices)

    def mark_start_ambiguous(self, cause: str, line: int | None) -> None:
        """Set `start_error` to an error that gives `cause` and lists the states to choose from."""
        self.start_error = AmbiguousInputError(
            f"{cause}; choose the start state from {format_states(self.state_names)}",
            line=line,
            option="start_state",
        )

    def find_reachable(self, sources: Iterable[str]) -> set[Hashable]:
        """Return the states reachable from `sources`, including those."""
        return _visit_reachable_states(_build_successors(self.arcs), sources, set())

    def has_reachable_accepting_state(self) -> bool:
        """Return whether an accepting state is reachable from a start state."""
        return not self.find_reachable(self.start_states).isdisjoint(self.accepting_states)

    def find_unique_root(self) -> str | None:
        """Return the state that reaches all states with an arc, if exactly one does. O(arcs)."""
        successors = _build_successors(self.arcs)
        connected = {arc[0] for arc in self.arcs} | {arc[2] for arc in self.arcs}
        states = [state for state in self.state_names if state in connected] or self.state_names
        visited: set[Hashable] = set()
        root = None
        for state in states:  # if any state reaches all, the last search starts at such a state
            if state not in visited:
                _visit_reachable_states(successors, [root := state], visited)
        is_entered = any(target == root != source for source, _, target in self.arcs)
        if root is None or is_entered or not self.find_reachable([root]).issuperset(states):
            return None
        return root


def _build_successors(arcs: Iterable[Arc]) -> dict[Hashable, list[Hashable]]:
    successors = defaultdict(list)
    for source, _, target in arcs:
        successors[source].append(target)
    return successors


def _visit_reachable_states(
    successors: dict[Hashable, list[Hashable]], sources: Iterable[Hashable], visited: set[Hashable]
) -> set[Hashable]:
    """Add the states reachable from `sources` to `visited`, and return it."""
    queue = list(sources)
    for state in queue:
        if state not in visited:
            visited.add(state)
            queue += successors.get(state, ())
    return visited


def format_states(names: Sequence[str]) -> str:
    """Return the first `_MAX_LISTED_STATES` names as a quoted list."""
    text = ", ".join(map(quote_excerpt, names[:_MAX_LISTED_STATES]))
    omitted_count = len(names) - _MAX_LISTED_STATES
    return f"{text} and {omitted_count:,} more" if omitted_count > 0 else text
