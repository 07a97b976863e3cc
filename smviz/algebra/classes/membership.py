"""Membership in all classes, by running the necessary tests and propagating inclusions."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from smviz.algebra.automaton import Automaton
from smviz.algebra.classes import CLASSES, INCLUSIONS
from smviz.algebra.classes.answer import MembershipAnswer
from smviz.algebra.classes.local import (
    LocalSets,
    decide_dot_depth_one,
    decide_locally_testable,
    decide_threshold_testable,
)
from smviz.algebra.classes.piecewise import decide_piecewise_testable
from smviz.algebra.classes.prime import decide_prime_group
from smviz.algebra.classes.star_free import decide_star_free
from smviz.algebra.classes.strict import decide_strictly_local, decide_strictly_piecewise
from smviz.algebra.classes.varieties import ALL_CLASSES
from smviz.algebra.enumeration import Enumeration
from smviz.algebra.green import Green
from smviz.algebra.limits import MAX_TEST_STEPS, BudgetExceededError, StepBudget

Inclusions = Sequence[tuple[str, str]]
"""Covering pairs (subclass, superclass), in topological order."""
MembershipTest = Callable[[StepBudget], MembershipAnswer | None]

NEEDS_MONOID = MembershipAnswer(
    None, ("Its test needs the whole monoid, which exceeds the limit.",)
)
BUDGET_EXCEEDED = MembershipAnswer(
    None, (f"Its test would take more than {MAX_TEST_STEPS:,} steps.",)
)
_ON_TIER = {"TSL": "SL", "TcoSL": "coSL", "TLT": "LT", "TLTT": "LTT", "TPLT": "PLT"}


def decide_classes(enumeration: Enumeration, green: Green | None) -> dict[str, MembershipAnswer]:
    """Return an answer for each of `CLASSES`. `green` is None if `enumeration` is incomplete."""
    automaton = enumeration.automaton
    tests: dict[str, MembershipTest] = {
        "SF": partial(decide_star_free, enumeration, green)
    } | _build_automaton_tests(automaton)
    if green and green.is_aperiodic:
        tests |= _build_monoid_tests(green)
    answers = dict.fromkeys(CLASSES, NEEDS_MONOID)
    answers["Reg"] = MembershipAnswer.from_reason("A finite automaton accepts it.")
    for name, test in tests.items():
        if answers[name].member:
            continue
        if name in _ON_TIER and not automaton.is_neutral.any():
            answers[name] = answers[_ON_TIER[name]]
        else:
            try:
                answers[name] = test(StepBudget()) or NEEDS_MONOID
            except BudgetExceededError:
                answers[name] = BUDGET_EXCEEDED
        propagate_membership(answers, INCLUSIONS)
    propagate_non_membership(answers, INCLUSIONS)
    return answers


def _build_automaton_tests(automaton: Automaton) -> dict[str, MembershipTest]:
    return {
        "SL": partial(decide_strictly_local, automaton, complement=False, tier=False),
        "coSL": partial(decide_strictly_local, automaton, complement=True, tier=False),
        "TSL": partial(decide_strictly_local, automaton, complement=False, tier=True),
        "TcoSL": partial(decide_strictly_local, automaton, complement=True, tier=True),
        "SP": partial(decide_strictly_piecewise, automaton, complement=False),
        "coSP": partial(decide_strictly_piecewise, automaton, complement=True),
        "PT": partial(decide_piecewise_testable, automaton),
        "Zp": partial(decide_prime_group, automaton),
    }


def _build_monoid_tests(green: Green) -> dict[str, MembershipTest]:
    get_local_sets = cache(partial(LocalSets, green))
    return {
        "LT": lambda budget: decide_locally_testable(get_local_sets(False), budget),
        "TLT": lambda budget: decide_locally_testable(get_local_sets(True), budget),
        "LTT": lambda budget: decide_threshold_testable(get_local_sets(False), budget),
        "TLTT": lambda budget: decide_threshold_testable(get_local_sets(True), budget),
        "PLT": lambda budget: decide_dot_depth_one(get_local_sets(False), budget),
        "TPLT": lambda budget: decide_dot_depth_one(get_local_sets(True), budget),
    }


def propagate_membership(answers: dict[str, MembershipAnswer], inclusions: Inclusions) -> None:
    for lower, upper in inclusions:
        if answers[lower].member and answers[upper].member is None:
            via = answers[lower].via or lower
            subclass, superclass = (
                n if n in CLASSES else ALL_CLASSES[n].title for n in (via, upper)
            )
            title = ALL_CLASSES[via].title
            reason = f"It is {title}, and every {subclass} language is {superclass}."
            answers[upper] = MembershipAnswer(True, (reason,), via=via)


def propagate_non_membership(answers: dict[str, MembershipAnswer], inclusions: Inclusions) -> None:
    for lower, upper in reversed(inclusions):
        if answers[upper].member is False and answers[lower].member is None:
            via = answers[upper].via or upper
            introduction = f"It is not even {ALL_CLASSES[via].title}. "
            answers[lower] = MembershipAnswer(
                False, (introduction, *answers[via].reason), answers[via].witness, via
            )
