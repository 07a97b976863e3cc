"""A slow reference learner on dicts, sets and words, written from the definitions alone.

A word is a tuple of letters 0 to k - 1. Action a appends letter a and action k + a prepends it.
"""

from collections import Counter, deque
from dataclasses import dataclass, field
from fractions import Fraction
from math import log, sqrt

from smviz.core.sample import Label

CONFLICTING_LABELS = {Label.ACCEPTED, Label.REJECTED}


def get_shortlex_key(word):
    return len(word), word


@dataclass
class OracleState:
    members: set
    labels: set = field(default_factory=set)
    passing_labels: set = field(default_factory=set)
    frequency: Fraction = Fraction(0)
    stops: int = 0
    targets: dict = field(default_factory=dict)
    flows: Counter = field(default_factory=Counter)
    label_counts: Counter = field(default_factory=Counter)
    """Keyed by the traces' label and an action, "frequency" or "stops"."""

    @property
    def label(self):
        return next(iter(self.labels), Label.UNLABELLED)

    @property
    def kind(self):
        labels = self.labels or self.passing_labels
        return next(iter(labels)) if len(labels) == 1 else None


def build_trace_graph(trace, method, k):
    """Return the edges between the prefixes or the factors of one trace, shortest word first."""
    starts = range(len(trace) + 1) if method == "interfix" else [0]
    words = {trace[i:j] for i in starts for j in range(i, len(trace) + 1)}
    edges = {word: {} for word in sorted(words, key=get_shortlex_key)}
    for word in words - {()}:
        edges[word[:-1]][word[-1]] = word
        if method == "interfix":
            edges[word[1:]][k + word[0]] = word
    return edges


def build_states(sample, method):
    """Return the state of each word, with the frequencies of the paper's Algorithm 2."""
    states = {}
    traces = Counter((sample.word(i), sample.get_trace(i).label) for i in range(len(sample)))
    for (trace, label), count in traces.items():
        labels = {label} & CONFLICTING_LABELS
        inflow = Counter({(): Fraction(count)})
        for word, targets in build_trace_graph(trace, method, len(sample.alphabet)).items():
            state = states.setdefault(word, OracleState({word}))
            state.frequency += inflow[word]
            state.label_counts[label, "frequency"] += inflow[word]
            state.passing_labels |= labels
            state.targets |= targets
            for action, target in targets.items():
                state.flows[action] += inflow[word] / len(targets)
                state.label_counts[label, action] += inflow[word] / len(targets)
                inflow[target] += inflow[word] / len(targets)
        states[trace].labels |= labels
        states[trace].stops += count
        states[trace].label_counts[label, "stops"] += count
    return states


def is_alergia_compatible(first, second, alergia):
    n1, n2 = float(first.frequency), float(second.frequency)
    bound = sqrt(log(2 / alergia.alpha) / 2) * (1 / sqrt(n1) + 1 / sqrt(n2))
    counts = [(first.flows[a], second.flows[a]) for a in {*first.flows, *second.flows}]
    counts += [(first.stops, second.stops)] if alergia.stopping else []
    return all(abs(float(f1) / n1 - float(f2) / n2) <= bound for f1, f2 in counts)


@dataclass
class OracleFold:
    classes: dict
    """For each kept state, the members of its class, including itself."""
    pairs: list
    """The joined pairs as they were queued, followed by the pair that failed, if any."""
    failure_reasons: set
    """Every check that the last pair fails."""
    conflict_states: set
    """The representatives of a pair that failed."""
    unions: list = field(default_factory=list)
    """For each union: the kept state, the absorbed one, the action and the forcing union."""


class Oracle:
    """The reference learner, for resolved settings. `states` maps each name to its merged state."""

    def __init__(self, sample, method, settings):
        self.settings = settings
        self.states = build_states(sample, method)
        self.representative = {word: word for word in self.states}
        self.reds = {()}
        self.sink_reds = set()
        self.rejections = Counter()

    def rank_states(self, names):
        names = sorted(names, key=get_shortlex_key)
        if self.settings.order == "rpni":
            return names
        return sorted(names, key=lambda name: self.states[name].frequency, reverse=True)

    def list_blue_states(self):
        targets = (target for red in self.reds for target in self.states[red].targets.values())
        return self.rank_states({self.representative[target] for target in targets} - self.reds)

    def compute_fold(self, first, second):
        """Fold two states without committing. `states` keeps the counts from before the trial."""
        alergia, joined_to, classes, new_targets, pairs = self.settings.alergia, {}, {}, {}, []

        def find_root(name):
            while name in joined_to:
                name = joined_to[name]
            return name

        queue, unions = deque([(first, second, 0, -1, -1)]), []
        while queue:
            x, y, depth, edge_action, parent = queue.popleft()
            kept, absorbed = find_root(x), find_root(y)
            if kept == absorbed:
                continue
            pairs.append((x, y))
            if absorbed in self.reds:
                kept, absorbed = absorbed, kept
            class_members = classes.get(kept, [kept]) + classes.pop(absorbed, [absorbed])
            is_tested = alergia and (alergia.depth is None or depth <= alergia.depth)
            checks = {
                "LABEL_CLASH": {self.states[name].label for name in class_members}
                >= CONFLICTING_LABELS,
                "TWO_REDS": {kept, absorbed} <= self.reds,
                "ALERGIA": is_tested
                and not is_alergia_compatible(self.states[kept], self.states[absorbed], alergia),
            }
            if reasons := {reason for reason, failed in checks.items() if failed}:
                return OracleFold({}, pairs, reasons, {kept, absorbed})
            unions.append((kept, absorbed, edge_action, parent))
            joined_to[absorbed], classes[kept] = kept, class_members
            kept_targets, absorbed_targets = (
                new_targets.get(q, self.states[q].targets) for q in (kept, absorbed)
            )
            for action in sorted(kept_targets.keys() & absorbed_targets.keys()):
                queue.append(
                    (
                        self.representative[kept_targets[action]],
                        self.representative[absorbed_targets[action]],
                        depth + 1,
                        action,
                        len(unions) - 1,
                    )
                )
            new_targets[kept] = absorbed_targets | kept_targets
        return OracleFold(classes, pairs, set(), set(), unions)

    def score_fold(self, fold):
        """Return the score of a fold without a conflict, or None to refuse it."""
        get_kind = {
            "frequency": lambda state: None,
            "edsm": lambda state: state.label,
            "future": lambda state: state.kind,
            "states-merged": lambda state: "any",
        }[self.settings.heuristic]
        total = 0
        for names in fold.classes.values():
            kinds = [kind for name in names if (kind := get_kind(self.states[name]))]
            total += len(kinds) - len(set(kinds))
        return total

    def is_sink(self, blue):
        return self.states[blue].frequency < self.settings.sink_count

    def iter_legal_merges(self, blue, reds):
        min_score = self.settings.min_score
        for red in reds:
            fold = self.compute_fold(red, blue)
            self.rejections.update(fold.failure_reasons)
            if fold.failure_reasons:
                continue
            if self.is_sink(blue) and red not in self.sink_reds:
                self.rejections["SINK"] += 1
            elif (score := self.score_fold(fold)) is None:
                self.rejections["REFUSED"] += 1
            elif min_score is not None and score < min_score:
                self.rejections["LOW_SCORE"] += 1
            else:
                yield blue, red, score

    def list_eligible_blues(self):
        blues = self.list_blue_states()
        return [blue for blue in blues if not self.is_sink(blue)] or blues

    def find_best_step(self, blue):
        """Return the step for `blue` as (blue, red, score), where red is None for a promotion."""
        legal = list(self.iter_legal_merges(blue, self.rank_states(self.reds)))
        merges = legal[:1] if self.settings.order == "rpni" else legal
        return max(merges, key=lambda merge: merge[2], default=(blue, None, 0))

    def choose_step(self):
        blues, merges = self.list_eligible_blues(), []
        for blue in blues if self.settings.order == "edsm" else blues[:1]:
            merges.append(step := self.find_best_step(blue))
            if step[1] is None:
                return step
        return max(merges, key=lambda merge: merge[2])

    def commit_fold(self, fold):
        for survivor, names in fold.classes.items():
            merged = OracleState(set())
            for state in map(self.states.pop, names):
                merged.members |= state.members
                merged.labels |= state.labels
                merged.passing_labels |= state.passing_labels
                merged.frequency += state.frequency
                merged.stops += state.stops
                merged.targets |= state.targets
                merged.flows.update(state.flows)
                merged.label_counts.update(state.label_counts)
            name = min(names, key=get_shortlex_key)
            self.states[name] = merged
            self.representative |= dict.fromkeys(merged.members, name)
            if survivor in self.reds:
                self.reds = self.reds - {survivor} | {name}
            if survivor in self.sink_reds:
                self.sink_reds = self.sink_reds - {survivor} | {name}

    def iter_steps(self):
        """Take each step, and yield it with the state count and the red count after it."""
        while len(self.reds) < len(self.states):
            blue, red, score = self.choose_step()
            if red is None:
                self.reds.add(blue)
                if self.is_sink(blue):
                    self.sink_reds.add(blue)
            else:
                self.commit_fold(self.compute_fold(red, blue))
            yield blue, red, score, len(self.states), len(self.reds)
