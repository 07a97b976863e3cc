"""Reference learners for the standard and the example heuristics, on the oracle's dicts."""

from collections import Counter
from math import log

from scipy.stats import chi2

from smviz.core.sample import Label
from tests.learning.oracle import Oracle

STOP = "stop"


def get_event_counts(state):
    return +Counter({**state.flows, STOP: state.stops})


def compute_log_likelihood(counts):
    return sum(count * log(count / counts.total()) for count in counts.values())


def iter_union_counts(oracle, fold, get_counts):
    """Yield the counts of the two states of each union, which include the earlier unions."""
    merged = {}
    for kept, absorbed, *_ in fold.unions:
        first, second = (merged.get(q) or get_counts(oracle.states[q]) for q in (kept, absorbed))
        yield first, second
        merged[kept] = first + second


def compute_model_loss(oracle, fold):
    """Return the differences in log-likelihood and parameter count between the two models."""
    loss = parameter_count = 0
    for names in fold.classes.values():
        parts = [get_event_counts(oracle.states[name]) for name in names]
        whole = sum(parts, Counter())
        loss += sum(map(compute_log_likelihood, parts)) - compute_log_likelihood(whole)
        parameter_count += sum(map(len, parts)) - len(whole)
    return loss, parameter_count


def compute_pooled_loss(oracle, fold, state_count, symbol_count, correction, stopping):
    """Return the same differences with FlexFringe's thresholds, pools and correction."""
    loss = parameter_count = 0
    for first, second in iter_union_counts(oracle, fold, get_event_counts):
        events = [event for event in first | second if stopping or event != STOP]
        own = [(first[e], second[e]) for e in events if first[e] or e == STOP]
        missing = [(0, second[e]) for e in events if not first[e] and e != STOP]
        bins = [counts for counts in own if min(counts) >= symbol_count]
        members = (
            [counts for counts in own if counts[0] < symbol_count] + missing,
            [counts for counts in own if counts[1] < symbol_count],
        )
        pools = [tuple(map(sum, zip(*pool, strict=True))) for pool in members if pool]
        divisors = [sum(counts[i] + correction for counts in bins + pools) for i in (0, 1)]
        totals = [sum(counts[i] for counts in own + missing) for i in (0, 1)]
        if min(totals + divisors) < state_count:
            continue
        parameter_count += sum(min(counts) > 0 for counts in own + pools)
        for counts in bins + [pool for pool in pools if max(pool) >= symbol_count]:
            a, b = (count + correction for count in counts)
            loss += sum(x * log(x / n) for x, n in zip((a, b), divisors, strict=True) if x)
            loss -= (a + b) * log((a + b) / sum(divisors))
    return loss, parameter_count


class StatisticalOracle(Oracle):
    def score_fold(self, fold):
        values = self.settings.get_heuristic_values()
        alpha = values.pop("alpha", None)
        if list(values.values()) == [0, 0, 0, True]:
            loss, parameter_count = compute_model_loss(self, fold)
        else:
            loss, parameter_count = compute_pooled_loss(self, fold, **values)
        if alpha is None:
            decrease = round(2 * (parameter_count - loss), 6)
            return decrease if parameter_count and decrease > 0 else None
        p_value = 1 if loss < 1e-9 else chi2.sf(2 * loss, parameter_count) if parameter_count else 0
        return round(p_value, 6) if p_value >= alpha else None


class OverlapOracle(Oracle):
    def score_fold(self, fold):
        def get_counts(state):
            continuing = state.frequency - state.stops
            continuing -= sum(state.label_counts[Label.REJECTED, a] for a in state.flows)
            return +Counter({**state.flows, "continuing": continuing})

        state_count, symbol_count = self.settings.get_heuristic_values().values()
        score = 0
        for first, second in iter_union_counts(self, fold, get_counts):
            for one, other in (first, second), (second, first):
                new_counts = [other[a] for a in other.keys() - one.keys() - {"continuing"}]
                if one["continuing"] >= state_count and max(new_counts, default=-1) >= symbol_count:
                    return None
            score += sum(1 if a in second else -1 for a in first.keys() - {"continuing"})
        return score


class TailsOracle(Oracle):
    def list_tails(self, name, k, stopping):
        state = self.states[self.representative[name]]
        tails = {()} | ({(STOP,)} if k and stopping and state.stops else set())
        for action, target in state.targets.items() if k else ():
            tails |= {(action, *tail) for tail in self.list_tails(target, k - 1, stopping)}
        return tails

    def score_fold(self, fold):
        values = self.settings.get_heuristic_values()
        first, second = (self.list_tails(name, **values) for name in fold.pairs[0])
        return 0 if first == second else None


STANDARD_ORACLES = {
    "likelihood": StatisticalOracle,
    "aic": StatisticalOracle,
    "overlap": OverlapOracle,
    "k-tails": TailsOracle,
}


class TwoSidedOracle(Oracle):
    letter_count = 2

    def score_fold(self, fold):
        labels, agreements = {}, Counter()
        for kept, absorbed, action, _ in fold.unions:
            first, second = (labels.get(q, self.states[q].label) for q in (kept, absorbed))
            labels[kept] = first or second
            agreements[action // self.letter_count] += bool(first and second)
        return min(agreements[0], agreements[1]), agreements.total()


class PostponingOracle(Oracle):
    def choose_step(self):
        steps = [self.find_best_step(blue) for blue in self.list_eligible_blues()]
        ready = [step for step in steps if step[1] is None or step[2] >= 2]
        return ready[0] if ready else max(steps, key=lambda step: step[2])


class ShortestFirstOracle(Oracle):
    def choose_step(self):
        blues = self.list_eligible_blues()
        return self.find_best_step(min(blues, key=lambda q: (len(q), -len(self.states[q].targets))))


class RejectingSinkOracle(Oracle):
    def is_sink(self, blue):
        counts = self.states[blue].label_counts
        is_rejecting = not counts[Label.ACCEPTED, "frequency"]
        return super().is_sink(blue) or (is_rejecting and counts[Label.REJECTED, "frequency"] > 0.7)


EXAMPLE_ORACLES = {
    "two_sided": (TwoSidedOracle, {}),
    "postpone": (PostponingOracle, {"min_evidence": 2}),
    "shortest_first": (ShortestFirstOracle, {}),
    "rejecting_sink": (RejectingSinkOracle, {"min_rejected": 0.700001}),
}
"""The oracle of each example, and the parameter values that it assumes."""
