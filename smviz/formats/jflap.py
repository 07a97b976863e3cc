"""JFLAP 6 and 7 finite automata (.jff). JFLAP's symbols are single characters."""

import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from smviz.algebra.drawn_automaton import MAX_COORDINATE
from smviz.algebra.nfa import Arc
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import InputError
from smviz.formats.parsed_automaton import ParsedAutomaton
from smviz.formats.text import quote_excerpt

_TYPE_NAMES = {
    "pda": "a pushdown automaton",
    "turing": "a Turing machine",
    "turingbb": "a Turing machine",
    "mealy": "a Mealy machine",
    "moore": "a Moore machine",
    "grammar": "a grammar",
    "re": "a regular expression",
}
EPSILON_LABELS = ("λ", "Λ", "ε", "ϵ", "ɛ")
_RANGE = re.compile(r"\[(.)-(.)\]")
_EXPRESSION = re.compile(r"\[.|.\[|\w\s*[|+]\s*\w|^\w\s*-\s*\w$|\w\s+\w|\.\.|…|Σ")
_LINE_ATTRIBUTE = "line number"  # not a valid XML name, so no attribute of the file collides


def parse_jflap(lines: list[str]) -> ParsedAutomaton:
    """Parse a structure of type `fa`. States have their `name` if all names are distinct."""
    root = _parse_xml("\n".join(lines))
    _check_type(root)
    automaton = root.find("automaton")
    if automaton is None:  # before JFLAP 6, states and transitions are children of the root
        automaton = root
    if (block := automaton.find("block")) is not None:
        raise InputError("building blocks are not supported; use states", line=_get_line(block))
    elements = automaton.findall("state")
    if not elements:
        raise InputError("the automaton has no states", line=_get_line(automaton))
    ids = [element.get("id", "").strip() for element in elements]
    names = [element.get("name") or f"q{id_}" for element, id_ in zip(elements, ids, strict=True)]
    if len(set(ids)) < len(ids):
        raise InputError("two states have the same id", line=_get_line(elements[0]))
    if len(set(names)) < len(names):
        names = ids

    def find_states(tag: str) -> list[str]:
        pairs = zip(names, elements, strict=True)
        return [name for name, element in pairs if element.find(tag) is not None]

    arcs, notices = _parse_transitions(automaton, dict(zip(ids, names, strict=True)))
    parsed = ParsedAutomaton(arcs, names, find_states("initial"), find_states("final"), (), notices)
    _read_geometry(parsed, automaton, dict(zip(ids, names, strict=True)))
    if len(parsed.start_states) != 1:
        cause = f"{len(parsed.start_states)} states are marked as initial, and JFLAP requires 1"
        parsed.mark_start_ambiguous(cause, _get_line(elements[0]))
    elif not parsed.has_reachable_accepting_state():
        parsed.start_notice = "No final state is reachable, so the language is empty."
    return parsed


def _read_point(element: Element, x_tag: str, y_tag: str) -> complex | None:
    """Return the point in two children of `element`, or None if it is missing or invalid."""
    try:
        point = complex(float(element.findtext(x_tag, "")), float(element.findtext(y_tag, "")))
    except ValueError:
        return None
    return point if abs(point.real) + abs(point.imag) < MAX_COORDINATE else None


def _read_geometry(parsed: ParsedAutomaton, automaton: Element, names: dict[str, str]) -> None:
    """Set the positions and bends of `parsed`. `names` has the name of each state id, in order."""
    for name, element in zip(names.values(), automaton.findall("state"), strict=True):
        if (position := _read_point(element, "x", "y")) is not None:
            parsed.positions[name] = position
    for element in automaton.findall("transition"):
        if (control := _read_point(element, "controlx", "controly")) is not None:
            source, target = (_get_endpoint(element, tag, names) for tag in ("from", "to"))
            if source != target and source in parsed.positions and target in parsed.positions:
                middle = (parsed.positions[source] + parsed.positions[target]) / 2
                parsed.bends[source, target] = (control - middle) / 2


def _parse_xml(text: str) -> Element:
    """Return the root element. Each element has its line number in `_LINE_ATTRIBUTE`."""
    document = text.lstrip()
    skipped_lines = text.count("\n", 0, len(text) - len(document))
    builder = TreeBuilder()
    parser = expat.ParserCreate()

    def start_element(tag: str, attributes: dict[str, str]) -> None:
        line_number = parser.CurrentLineNumber + skipped_lines
        builder.start(tag, attributes | {_LINE_ATTRIBUTE: str(line_number)})

    parser.StartElementHandler = start_element
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        raise InputError(
            f"this is not XML, or it is truncated ({expat.ErrorString(error.code)}); "
            "save it again from JFLAP",
            line=error.lineno + skipped_lines,
        ) from None
    return builder.close()


def _get_line(element: Element) -> int:
    return int(element.attrib[_LINE_ATTRIBUTE])


def _check_type(root: Element) -> None:
    element = root.find("type")
    if root.tag != "structure" or element is None:
        raise InputError(
            "expected <structure> with a <type>; save the automaton with JFLAP 6 or 7",
            line=_get_line(root),
        )
    if (type_name := (element.text or "").strip()) != "fa":
        description = _TYPE_NAMES.get(type_name, f"the type {quote_excerpt(type_name)}")
        raise InputError(
            f"the file has {description}; only a finite automaton (type “fa”) can be read",
            line=_get_line(element),
        )


def _parse_transitions(automaton: Element, names: dict[str, str]) -> tuple[list[Arc], list[str]]:
    """Return the arcs and notices. A word of several characters gets auxiliary states."""
    transitions = automaton.findall("transition")
    labels = [(element.findtext("read") or "").strip("\r\n\t") for element in transitions]
    has_comma_symbol = any("," in label and not all(label.split(",")) for label in labels)
    arcs: list[Arc] = []
    notices: dict[str, str] = {}
    for element, label in iter_with_checkpoints(zip(transitions, labels, strict=True)):
        line_number = _get_line(element)
        source, target = (_get_endpoint(element, tag, names) for tag in ("from", "to"))
        alternatives = [label] if has_comma_symbol else label.split(",")
        if len(alternatives) > 1:
            notices.setdefault(
                "list",
                f"{quote_excerpt(label)} on line {line_number} is read as a list of alternatives, "
                "although JFLAP reads the comma as input.",
            )
        for alternative in alternatives:
            if (text := alternative.strip() or alternative) in EPSILON_LABELS:
                notices.setdefault(
                    "epsilon",
                    f"{quote_excerpt(text)} on line {line_number} is read as the empty word, "
                    "although JFLAP reads it as input.",
                )
                text = ""
            for word in _expand_range(text, line_number):
                path = [source, *range(len(arcs), len(arcs) + len(word) - 1), target]
                arcs += zip(path, word or [None], path[1:], strict=False)
    return arcs, list(notices.values())


def _get_endpoint(transition: Element, tag: str, names: dict[str, str]) -> str:
    if (state_id := (transition.findtext(tag) or "").strip()) not in names:
        raise InputError(
            f"the transition's <{tag}> is {quote_excerpt(state_id)}, "
            "which is not the id of a state",
            line=_get_line(transition),
        )
    return names[state_id]


def _expand_range(text: str, line_number: int) -> list[str]:
    """Return the characters of a range such as `[0-9]`, or else `text` as the only word."""
    if (match := _RANGE.fullmatch(text)) and match[1] <= match[2]:
        return list(map(chr, range(ord(match[1]), ord(match[2]) + 1)))
    if _EXPRESSION.search(text):
        raise InputError(
            f"the label {quote_excerpt(text)} looks like an expression, "
            "which JFLAP does not evaluate; "
            "draw one transition for each symbol, or write one range such as [a-z]",
            line=line_number,
        )
    return [text]
