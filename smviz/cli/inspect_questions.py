"""Varieties, identities, the order and the construction's steps, for `smviz inspect`."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from smviz.algebra.analysis import Analysis
from smviz.algebra.classes.answer import MembershipAnswer, Witness
from smviz.algebra.classes.varieties import VARIETIES
from smviz.algebra.construction import MonoidConstruction
from smviz.algebra.identities import Domain, check_identity
from smviz.algebra.order import SyntacticOrder
from smviz.cli.inspect_structure import format_heading
from smviz.cli.report import Report
from smviz.core.alphabet import Alphabet
from smviz.core.errors import TooLargeError

MEMBERSHIP_LABELS = {True: "yes", False: "no", None: "open"}


def _serialize_witness(witness: Witness | None, alphabet: Alphabet) -> dict[str, Any] | None:
    if witness is None:
        return None
    spell = alphabet.spell
    return {
        "equation": witness.equation,
        "values": {name: spell(word) for name, word in witness.values.items()},
        "sides": witness.sides and [*map(spell, witness.sides)],
        "context": witness.context and [*map(spell, witness.context)],
        "accepted": spell(witness.accepted),
        "rejected": spell(witness.rejected),
    }


def serialize_answer(answer: MembershipAnswer, alphabet: Alphabet) -> dict[str, Any]:
    return {
        "member": answer.member,
        "reason": "".join(answer.reason),
        "via": answer.via,
        "witness": _serialize_witness(answer.witness, alphabet),
    }


def add_varieties(report: Report, analysis: Analysis) -> None:
    answers, alphabet = analysis.varieties, analysis.automaton.alphabet
    report.fields.update(
        varieties={key: answer.member for key, answer in answers.items()},
        variety_answers={key: serialize_answer(a, alphabet) for key, a in answers.items()},
    )
    report.lines += ["", "Varieties"]
    for key, answer in answers.items():
        variety, label = VARIETIES[key], MEMBERSHIP_LABELS[answer.member]
        reason = "".join(answer.reason)
        report.lines.append(f"  {variety.title:<20} {label:<4} ({variety.languages}) {reason}")


def add_identities(
    report: Report, analysis: Analysis, identities: Sequence[str], over: Domain
) -> None:
    alphabet = analysis.automaton.alphabet
    report.fields["identities"] = []
    if identities:
        report.lines += ["", f"Identities in {over}"]
    for identity in identities:
        answer = check_identity(analysis, identity, over)
        reason = "".join(answer.reason)
        report.fields["identities"].append(
            {
                "identity": identity,
                "over": over,
                "holds": answer.holds,
                "reason": reason,
                "witness": _serialize_witness(answer.witness, alphabet),
            }
        )
        report.lines.append(f"  {identity}: {MEMBERSHIP_LABELS[answer.holds]}. {reason}")
        if answer.witness:
            report.lines.append("    " + "".join(answer.witness.describe_sides(alphabet)))


def add_order(report: Report, analysis: Analysis, limit: int) -> None:
    """Add the first `limit` edges of the Hasse diagram."""
    try:
        order = SyntacticOrder(analysis)
        covers = order.covers
    except TooLargeError as error:
        report.fields.update(order=None, order_edges=None)
        report.lines += ["", f"The syntactic order is omitted: {error.cause}."]
        return
    pairs = [[*map(order.monoid.name, pair)] for pair in covers[:limit].tolist()]
    report.fields.update(order=pairs, order_edges=len(covers))
    report.lines += format_heading("Syntactic order", len(pairs), len(covers))
    report.lines.append("  u < v: every context that accepts v accepts u, and nothing is between.")
    report.lines += [f"  {u} < {v}" for u, v in pairs] or ([] if len(covers) else ["  No pairs."])


def add_construction(report: Report, analysis: Analysis, limit: int) -> None:
    """Add the first `limit` products."""
    if (monoid := analysis.monoid) is None:
        report.fields.update(construction=None, construction_steps=None)
        report.lines += ["", f"The construction is omitted: {analysis.limit_message}."]
        return
    construction = MonoidConstruction(monoid)
    steps = list(islice(construction, limit))
    report.fields.update(construction=[], construction_steps=len(construction))
    report.lines += format_heading("Construction", len(steps), len(construction))
    report.lines.append("  Each list has the targets of the minimal DFA's states 0, 1, …")
    for step in steps:
        word, element = monoid.alphabet.spell(step.word), monoid.name(step.element)
        images = monoid.transformations[step.element].tolist()
        report.fields["construction"].append(
            {"word": word, "element": element, "is_new": step.is_new, "transformation": images}
        )
        outcome = "a new element" if step.is_new else f"the relation {word} = {element}"
        report.lines.append(f"  {word} is {images}: {outcome}")
