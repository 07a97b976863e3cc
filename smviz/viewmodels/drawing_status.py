"""What a drawn automaton is, and how its language's monoid relates to it."""

from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.algebra.generated_monoid import count_generated_elements
from smviz.core.sentence import format_count
from smviz.drawing.text import elide_text


def describe_drawing(drawing: DrawnAutomaton) -> str:
    """Return a short summary. This determinises `drawing`, so call it on a worker."""
    if not drawing.states:
        return "No states yet."
    kind = "DFA" if drawing.is_deterministic else "ε-NFA" if drawing.has_epsilon else "NFA"
    symbols = elide_text(", ".join(drawing.alphabet.display_symbols), 30)
    summary = f"{kind} with {format_count(len(drawing.states), 'state')} over {{{symbols}}}."
    return f"{summary} {_describe_language(drawing)}".strip()


def _describe_language(drawing: DrawnAutomaton) -> str:
    if not drawing.start_states:
        return "No state is a start state."
    if not drawing.accepting_states:
        return "No state is accepting."
    if not drawing.is_deterministic:
        return ""
    missing_count = len(drawing.states) * len(drawing.alphabet) - len(drawing.transitions)
    if len(drawing.automaton.minimize()) == len(drawing.states) + bool(missing_count):
        return "Minimal, with a sink for the missing transitions." if missing_count else "Minimal."
    element_count = count_generated_elements(drawing)
    size = "" if element_count is None else f", which has {format_count(element_count, 'element')}"
    return f"Not minimal: the syntactic monoid is a quotient of its transition monoid{size}."


def describe_word_run(drawing: DrawnAutomaton, text: str, cursor: int) -> tuple[set[int], str]:
    """Return the states after the characters of `text` before `cursor`, and a verdict."""
    symbols = drawing.alphabet.split_word(text[:cursor])
    reached = drawing.find_reached_states(symbols)
    if cursor < len(text.rstrip()):
        return reached, f"after {format_count(len(symbols), 'letter')}"
    return reached, "rejected ✕" if reached.isdisjoint(drawing.accepting_states) else "accepted ✓"
