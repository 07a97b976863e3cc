"""A nondeterministic automaton with named, positioned states, as an immutable value."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from smviz.algebra.automaton import Automaton
from smviz.algebra.nfa import from_arcs
from smviz.core.alphabet import Alphabet
from smviz.core.errors import InputError, TooLargeError

MAX_DRAWN_STATES = 500
MAX_DRAWN_TRANSITIONS = 20_000
MAX_COORDINATE = 1e6

Edge = tuple[int, int]
"""The source and target indices of the transitions that share one arrow."""


class DrawnState(NamedTuple):
    name: str
    position: complex = 0j
    """The centre in pixels, with y increasing downwards."""
    is_start: bool = False
    is_accepting: bool = False


class DrawnTransition(NamedTuple):
    source: int
    symbol: str | None
    """None for an ε-transition."""
    target: int


def check_drawing_size(state_count: int, transition_count: int) -> None:
    """Raise `TooLargeError` if an automaton of this size cannot be a `DrawnAutomaton`."""
    if state_count > MAX_DRAWN_STATES or transition_count > MAX_DRAWN_TRANSITIONS:
        raise TooLargeError(
            f"the automaton has {state_count:,} states and {transition_count:,} transitions; the "
            f"limits for a drawing are {MAX_DRAWN_STATES:,} and {MAX_DRAWN_TRANSITIONS:,}"
        )


@dataclass(frozen=True)
class DrawnAutomaton:
    """An ε-NFA with any number of start states. Each edit returns a new value."""

    states: tuple[DrawnState, ...] = ()
    transitions: frozenset[DrawnTransition] = frozenset()
    extra_symbols: frozenset[str] = frozenset()
    """Symbols of the alphabet that need not occur on a transition."""
    bends: frozenset[tuple[Edge, complex]] = frozenset()
    """For each arrow that the user bent, its middle relative to the middle of its two states."""

    def __post_init__(self) -> None:
        check_drawing_size(len(self.states), len(self.transitions))

    @classmethod
    def from_automaton(cls, automaton: Automaton) -> "DrawnAutomaton":
        """Return `automaton` without its rejecting sinks. All positions are 0."""
        is_kept = automaton.is_live.copy()
        is_kept[0] = True
        check_drawing_size(int(is_kept.sum()), int(is_kept[automaton.table[is_kept]].sum()))
        indices = {state: index for index, state in enumerate(is_kept.nonzero()[0].tolist())}
        symbols = automaton.alphabet.symbols
        states = (
            DrawnState(f"q{index}", 0j, state == 0, bool(automaton.accepting[state]))
            for state, index in indices.items()
        )
        transitions = frozenset(
            DrawnTransition(index, symbol, indices[target])
            for state, index in indices.items()
            for symbol, target in zip(symbols, automaton.table[state].tolist(), strict=True)
            if target in indices
        )
        return cls(tuple(states), transitions).declare_symbols(symbols)

    @classmethod
    def from_json(cls, record: Any) -> "DrawnAutomaton":
        """Return the value of a result of `to_json`. Raise `InputError` if `record` is invalid."""
        try:
            states = tuple(
                DrawnState(name, complex(x, y), bool(is_start), bool(is_accepting))
                for name, x, y, is_start, is_accepting in record["states"]
            )
            drawing = cls(
                states,
                frozenset(DrawnTransition(*item) for item in record["transitions"]),
                frozenset(record["symbols"]),
                frozenset(((p, q), complex(x, y)) for p, q, x, y in record["bends"]),
            )
            names, bends = [state.name for state in states], dict(drawing.bends)
            points = [*(state.position for state in states), *bends.values()]
            is_valid = (
                all(isinstance(text, str) for text in (*names, *drawing.alphabet.symbols))
                and len(set(names)) == len(names)
                and all(abs(point) < 4 * MAX_COORDINATE for point in points)
                and all(
                    type(index) is int and 0 <= index < len(states)
                    for edge in (*drawing.edges, *bends)
                    for index in edge
                )
            )
        except (KeyError, TypeError, ValueError, OverflowError):
            is_valid = False
        if not is_valid:
            raise InputError("the drawn automaton is damaged")
        return drawing

    def to_json(self) -> dict[str, Any]:
        """Return this value as JSON lists, in a deterministic order."""
        return {
            "states": [
                [name, position.real, position.imag, is_start, is_accepting]
                for name, position, is_start, is_accepting in self.states
            ],
            "transitions": [list(transition) for transition in self.list_transitions()],
            "symbols": sorted(self.extra_symbols),
            "bends": sorted([*edge, bend.real, bend.imag] for edge, bend in self.bends),
        }

    @cached_property
    def alphabet(self) -> Alphabet:
        used = {symbol for _, symbol, _ in self.transitions if symbol is not None}
        return Alphabet.from_symbols(used | self.extra_symbols)

    @cached_property
    def automaton(self) -> Automaton:
        """A complete DFA of the language. `TooLargeError` if determinisation exceeds its limits."""
        arcs, symbols = self.list_transitions(), self.alphabet.symbols
        return from_arcs(arcs, self.start_states, self.accepting_states, symbols)

    @property
    def start_states(self) -> list[int]:
        return [index for index, state in enumerate(self.states) if state.is_start]

    @property
    def accepting_states(self) -> list[int]:
        return [index for index, state in enumerate(self.states) if state.is_accepting]

    def list_transitions(self) -> list[DrawnTransition]:
        """Return the transitions by source, then by symbol with ε last, then by target."""
        order: dict[str | None, int] = {None: len(self.alphabet)}
        order.update(self.alphabet.index.items())
        return sorted(self.transitions, key=lambda item: (item[0], order[item[1]], item[2]))

    @cached_property
    def edges(self) -> dict[Edge, list[str | None]]:
        """The symbols of each arrow."""
        edges = defaultdict(list)
        for source, symbol, target in self.list_transitions():
            edges[source, target].append(symbol)
        return dict(edges)

    @cached_property
    def targets(self) -> dict[tuple[int, str | None], list[int]]:
        """The targets of each (source, symbol) that has a transition."""
        targets = defaultdict(list)
        for source, symbol, target in self.list_transitions():
            targets[source, symbol].append(target)
        return dict(targets)

    @property
    def has_epsilon(self) -> bool:
        return any(symbol is None for _, symbol in self.targets)

    @property
    def is_deterministic(self) -> bool:
        has_choice = len(self.targets) < len(self.transitions)
        return not (has_choice or self.has_epsilon or len(self.start_states) > 1)

    @property
    def has_layout(self) -> bool:
        """False if there are several states and all have the same position."""
        return len(self.states) < 2 or len({state.position for state in self.states}) > 1

    def has_same_graph(self, other: "DrawnAutomaton") -> bool:
        """Return whether `other` differs at most in names, positions and bends."""
        return (
            self.transitions == other.transitions
            and self.alphabet == other.alphabet
            and [state[2:] for state in self.states] == [state[2:] for state in other.states]
        )

    def find_reached_states(self, symbols: Iterable[str]) -> set[int]:
        """Return the states in which a path from a start state that reads `symbols` can end."""
        reached = self._compute_closure(self.start_states)
        for symbol in symbols:
            successors = [q for state in reached for q in self.targets.get((state, symbol), ())]
            reached = self._compute_closure(successors)
        return reached

    def _compute_closure(self, queue: list[int]) -> set[int]:
        closure = set()
        for state in queue:
            if state not in closure:
                closure.add(state)
                queue += self.targets.get((state, None), ())
        return closure

    def add_state(self, position: complex) -> "DrawnAutomaton":
        """Append a state with the first unused name. It is a start state if there is none."""
        names = {state.name for state in self.states}
        name = next(f"q{number}" for number in count() if f"q{number}" not in names)
        state = DrawnState(name, position, is_start=not self.start_states)
        return replace(self, states=(*self.states, state))

    def update_states(self, indices: Collection[int], **fields: Any) -> "DrawnAutomaton":
        """Set the `DrawnState` fields `fields` of the states `indices`."""
        states = (
            state._replace(**fields) if index in indices else state
            for index, state in enumerate(self.states)
        )
        return replace(self, states=tuple(states))

    def rename_state(self, index: int, name: str) -> "DrawnAutomaton":
        """Raise `InputError` if `name` is empty, or is the name of another state."""
        if not name:
            raise InputError("a state's name must not be empty")
        if any(state.name == name for other, state in enumerate(self.states) if other != index):
            raise InputError(f"another state has the name “{name}”")
        return self.update_states([index], name=name)

    def move_states(self, positions: Mapping[int, complex]) -> "DrawnAutomaton":
        states = (
            state._replace(position=positions.get(index, state.position))
            for index, state in enumerate(self.states)
        )
        return replace(self, states=tuple(states))

    def remove_states(self, indices: Collection[int]) -> "DrawnAutomaton":
        """Remove the states `indices` with their transitions, and renumber the others."""
        kept = [index for index in range(len(self.states)) if index not in indices]
        new = {index: new_index for new_index, index in enumerate(kept)}
        transitions = frozenset(
            DrawnTransition(new[source], symbol, new[target])
            for source, symbol, target in self.transitions
            if source in new and target in new
        )
        bends = frozenset(
            ((new[source], new[target]), bend)
            for (source, target), bend in self.bends
            if source in new and target in new
        )
        states = tuple(self.states[index] for index in kept)
        return DrawnAutomaton(states, transitions, self.extra_symbols, bends)

    def set_edge(self, edge: Edge, symbols: Collection[str | None]) -> "DrawnAutomaton":
        """Replace the transitions of `edge` by one for each of `symbols`."""
        others = {item for item in self.transitions if (item.source, item.target) != edge}
        added = {DrawnTransition(edge[0], symbol, edge[1]) for symbol in symbols}
        drawing = replace(self, transitions=frozenset(others | added))
        return drawing if symbols else drawing.bend_edge(edge, None)

    def bend_edge(self, edge: Edge, bend: complex | None) -> "DrawnAutomaton":
        """Set the entry of `edge` in `bends`. None restores the automatic route."""
        bends = {item for item in self.bends if item[0] != edge}
        return replace(self, bends=frozenset(bends if bend is None else bends | {(edge, bend)}))

    def declare_symbols(self, symbols: Iterable[str]) -> "DrawnAutomaton":
        """Set `extra_symbols` to those of `symbols` that occur on no transition."""
        used = {symbol for _, symbol, _ in self.transitions}
        return replace(self, extra_symbols=frozenset(s for s in symbols if s not in used))
