"""The blue-fringe main loop, and the kernel's entry points.

One step takes the blue state of maximum weight and runs a trial against every red state that the
refutation index does not exclude. If no trial succeeds, the blue state is promoted. Otherwise it is
merged into the red state with the highest score; ties go to the higher weight, then to the smaller
name. With `settings.all_blues`, every blue state is tried: the first one without a compatible red
state is promoted, or else the best merge overall is committed. With
`settings.prioritizes_by_merge`, the heuristic's priority chooses among them instead.

Invariants, on entry to and return from each entry point:

- No trial is pending: every fold has been committed or undone.
- The first `STEP_COUNT` rows of the log describe the steps taken. Replaying them on freshly
  initialised arrays gives the same graph.
- The red states of rank below `INDEXED_COUNT` are in the refutation index. `replay_log` does not
  update the index; `run_steps` completes it before taking a step.
"""

from math import inf

from smviz.learning.blue_fringe.kernel.blue_selection import (
    defer_blue,
    find_blue,
    is_sink,
    restore_deferred_blues,
)
from smviz.learning.blue_fringe.kernel.commit import apply_step, promote_state
from smviz.learning.blue_fringe.kernel.fold import find_representative, undo_trial
from smviz.learning.blue_fringe.kernel.fringe import get_weight
from smviz.learning.blue_fringe.kernel.memory import (
    ABORTED,
    ALERGIA,
    BEST_BLUE,
    BEST_MERGE,
    BLUE,
    COMPATIBLE,
    CONFLICT_FIRST,
    CONFLICT_SECOND,
    HOOK_RESULT,
    INDEXED_COUNT,
    IS_SINK,
    MAX_SCORE_LENGTH,
    MERGE_SUMMARY,
    NO_SCORE,
    OUTCOME,
    PRIORITY_HOOK,
    RED,
    RED_COUNT,
    SINK_STEP,
    STEP_COUNT,
    TIE_COUNT,
    TIE_RATIO,
    TRIAL_HOOK,
    UNION_COUNT,
    UNTIED_STEP,
    WORK,
    Array,
    KernelState,
)
from smviz.learning.blue_fringe.kernel.refutation_index import (
    index_promoted_state,
    index_red_state,
    list_candidates,
    record_failed_trial,
)
from smviz.learning.blue_fringe.kernel.scoring import (
    bound_score,
    call_hook,
    compare_scores,
    copy_score,
    get_trial_score_row,
    run_trial,
)
from smviz.learning.blue_fringe.kernel.witness_filter import filter_candidates
from smviz.learning.jit.intrinsics import prefetch_item

PREFETCH_RED_THRESHOLD = 4000  # red states; more than this overflow the CPU's inner caches


def run_steps(kernel_state: KernelState, last_step: int, work_limit: int) -> None:
    """Take steps until `STEP_COUNT` reaches `last_step` or `WORK` reaches `work_limit`.

    Return early if no blue state is left, the capacity for red states is exhausted, or a trial is
    `ABORTED`.
    """
    counters = kernel_state.counters
    while counters[WORK] < work_limit:
        if counters[INDEXED_COUNT] < counters[RED_COUNT]:
            index_red_state(kernel_state, counters[INDEXED_COUNT])
            counters[INDEXED_COUNT] += 1
            continue
        if counters[STEP_COUNT] >= last_step or not has_capacity(kernel_state):
            break
        blue, red, is_folded = select_step(kernel_state)
        if (
            blue < 0
            or counters[OUTCOME] == ABORTED
            or not apply_step(kernel_state, blue, red, is_folded)
        ):
            break
        if red < 0 and not kernel_state.settings.prioritizes_by_merge:  # `blue` was tried last
            index_promoted_state(kernel_state)


def has_capacity(kernel_state: KernelState) -> bool:
    """Return whether the arrays of `kernel_state` can hold one more red state."""
    return bool(kernel_state.counters[RED_COUNT] < len(kernel_state.red_index.failed_unions))


def select_step(kernel_state: KernelState) -> tuple[int, int, bool]:
    """Select the next step, and write its score, the runner-up score and its flags to the log.

    Return `(blue, red, is_folded)`. `blue` is -1 if the fringe is empty, `red` is -1 for a
    promotion, and `is_folded` is true if the merge is still pending and only needs committing.
    """
    counters, settings = kernel_state.counters, kernel_state.settings
    is_folded = is_tied = False
    best_blue = best_red = -1
    best_score = best_priority = runner_up = NO_SCORE
    counters[IS_SINK] = False
    while best_priority < inf:
        blue = find_blue(kernel_state, best_blue < 0)
        if blue < 0:
            break
        red, score, second_score, is_folded = select_merge(kernel_state, blue)
        if counters[OUTCOME] == ABORTED:
            break
        if settings.prioritizes_by_merge:
            kernel_state.hooks.scores[MERGE_SUMMARY, 0] = score
            kernel_state.hooks.scores[MERGE_SUMMARY, 1] = second_score
            priority, row = call_hook(kernel_state, PRIORITY_HOOK, blue), HOOK_RESULT
            if counters[OUTCOME] == ABORTED:
                break
        else:
            priority, row = inf if red < 0 else score, BEST_MERGE if counters[TRIAL_HOOK] else -1
            runner_up = max(runner_up, second_score, min(score, best_score))
        comparison = compare_scores(kernel_state, priority, best_priority, row, BEST_BLUE)
        if best_blue < 0 or comparison > 0:
            best_blue, best_red, best_score, best_priority = blue, red, score, priority
            copy_score(kernel_state, row, BEST_BLUE)
            is_tied = counters[TIE_COUNT] > 1
            if settings.prioritizes_by_merge or red < 0:
                runner_up = second_score
        elif comparison == 0 and not settings.prioritizes_by_merge:
            is_tied = True
        if not settings.all_blues:
            break
        defer_blue(kernel_state, blue)
    restore_deferred_blues(kernel_state)
    step, runner_up = counters[STEP_COUNT], runner_up if settings.uses_scores else NO_SCORE
    is_untied = best_red >= 0 and runner_up == best_score and not is_tied
    kernel_state.log.score[step], kernel_state.log.runner_up[step] = best_score, runner_up
    kernel_state.log.flags[step] = counters[IS_SINK] * SINK_STEP + is_untied * UNTIED_STEP
    return best_blue, best_red, is_folded


def select_merge(kernel_state: KernelState, blue: int) -> tuple[int, float, float, bool]:
    """Try `blue` against the candidate red states, and select the best compatible one.

    Return `(red, score, runner_up, is_folded)`, where `red` is -1 if none is compatible or a trial
    is `ABORTED`. Under Alergia a trial folds in the same order as a commit. So if the last trial
    is the winner's, it stays pending and `is_folded` is true. The whole score is left in the row
    `BEST_MERGE`, and the number of red states that have it in `TIE_COUNT`.
    """
    states = kernel_state.states
    red_index = kernel_state.red_index
    uses_scores = kernel_state.settings.uses_scores
    best_score = runner_up = NO_SCORE
    tie_count = 0
    best_red = -1
    pending_red = -1
    can_stay_pending = (
        kernel_state.settings.alergia_depth >= 0
        and not kernel_state.settings.all_blues
        and not kernel_state.counters[TRIAL_HOOK]
    )
    row = get_trial_score_row(kernel_state)
    candidate_count = list_candidates(kernel_state, blue)
    needs_prefetch = kernel_state.counters[RED_COUNT] > PREFETCH_RED_THRESHOLD
    position = 0
    while position < candidate_count:
        if needs_prefetch and position + 8 < candidate_count:
            prefetch_candidates(kernel_state, blue, position)
        rank = red_index.candidate_ranks[position]
        position += 1
        red = states.reds[rank]
        kernel_state.counters[WORK] += 1
        if tie_count and not uses_scores and is_outranked(kernel_state, best_red, red):
            continue
        if kernel_state.counters[IS_SINK] and not kernel_state.hooks.is_sink[red]:
            continue
        if runner_up >= 0 and row < 0 and pending_red < 0:
            bound = bound_score(kernel_state, red, blue)
            if bound <= runner_up and (
                bound < best_score or is_outranked(kernel_state, best_red, red)
            ):
                continue  # it can change neither the winner nor the runner-up score
        if pending_red >= 0:
            undo_trial(kernel_state)
        outcome, score = run_trial(kernel_state, red, blue, kernel_state.settings.alergia_depth < 1)
        pending_red = red if can_stay_pending and outcome == COMPATIBLE else -1
        if pending_red < 0:
            undo_trial(kernel_state)
        if outcome == COMPATIBLE:
            runner_up = max(runner_up, min(score, best_score)) if uses_scores else NO_SCORE
            comparison = compare_scores(kernel_state, score, best_score, row, BEST_MERGE)
            is_best = not tie_count or (uses_scores and comparison > 0)
            if is_best:
                best_score = score
                tie_count = 0
                best_red = red
                copy_score(kernel_state, row, BEST_MERGE)
            if is_best or not uses_scores or comparison == 0:
                kernel_state.tied_reds[tie_count] = red
                tie_count += 1
                if get_weight(kernel_state, red) >= get_weight(kernel_state, best_red):
                    best_score, best_red = score, red
        elif outcome == ABORTED:
            return -1, NO_SCORE, NO_SCORE, False
        elif outcome < ALERGIA:
            record_failed_trial(kernel_state, rank)
            candidate_count = filter_candidates(kernel_state, blue, position, candidate_count)
    kernel_state.counters[TIE_COUNT] = tie_count
    winner = break_tie(kernel_state, best_red, tie_count)
    if pending_red >= 0 and pending_red != winner:
        undo_trial(kernel_state)
    return winner, best_score, runner_up, pending_red >= 0 and pending_red == winner


def prefetch_candidates(kernel_state: KernelState, blue: int, position: int) -> None:
    """Prefetch the data that the trials of `blue` after candidate `position` will read first.

    The loads are pipelined: the nearer a candidate is, the more indirections are followed for it.
    """
    states = kernel_state.states
    arcs = kernel_state.arcs
    ranks = kernel_state.red_index.candidate_ranks
    red = states.reds[ranks[position + 8]]
    prefetch_item(states.flags, red)
    prefetch_item(states.rank, red)
    prefetch_item(states.frequency, red)
    edge = arcs.link[arcs.head_offset + blue]
    while edge:
        action = arcs.action[edge]
        prefetch_item(arcs.rows, ranks[position + 8] * arcs.action_count + action)
        prefetch_item(arcs.target, arcs.rows[ranks[position + 5] * arcs.action_count + action])
        target = arcs.target[arcs.rows[ranks[position + 2] * arcs.action_count + action]]
        prefetch_item(states.parent, target)
        prefetch_item(states.rank, target)
        edge = arcs.link[edge]


def is_outranked(kernel_state: KernelState, best_red: int, red: int) -> bool:
    """Return whether `red` is certain to lose a tie that includes `best_red`."""
    best_weight, red_weight = get_weight(kernel_state, best_red), get_weight(kernel_state, red)
    return red_weight < best_weight * TIE_RATIO or (
        red_weight <= best_weight
        and kernel_state.states.name[best_red] < kernel_state.states.name[red]
    )


def break_tie(kernel_state: KernelState, max_weight_red: int, tie_count: int) -> int:
    """Return the red state with the smallest name among those as heavy as `max_weight_red`.

    The candidates are the first `tie_count` entries of `tied_reds`. If there are none, return
    `max_weight_red`. Weights are compared with the tolerance `TIE_RATIO`.
    """
    best = max_weight_red
    for i in range(tie_count):
        red = kernel_state.tied_reds[i]
        if (
            get_weight(kernel_state, red) >= get_weight(kernel_state, max_weight_red) * TIE_RATIO
            and kernel_state.states.name[red] < kernel_state.states.name[best]
        ):
            best = red
    return best


def replay_log(kernel_state: KernelState, last_step: int) -> None:
    """Promote the root if no state is red yet, then replay the log up to `last_step`."""
    if kernel_state.counters[RED_COUNT] == 0:
        promote_state(kernel_state, 0)
    redo_steps(kernel_state, last_step)


def redo_steps(kernel_state: KernelState, last_step: int) -> None:
    """Apply the logged steps from `STEP_COUNT` up to `last_step`, without scoring.

    Stop before a step that is illegal, or a promotion that exceeds the capacity for red states.
    """
    for step in range(kernel_state.counters[STEP_COUNT], last_step):
        blue = find_representative(kernel_state.states, kernel_state.log.blue[step])
        red = kernel_state.log.red[step]
        if red >= 0:
            red = find_representative(kernel_state.states, red)
        if kernel_state.states.flags[blue] & (RED | BLUE) != BLUE:
            break
        if not (
            has_capacity(kernel_state) if red < 0 else kernel_state.states.flags[red] & RED != 0
        ):
            break
        if not apply_step(kernel_state, blue, red, False):
            break


def try_candidates(
    kernel_state: KernelState, first_states: Array, second_state: int, results: Array, scores: Array
) -> None:
    """Run and undo a trial of `second_state` with each of `first_states`, all representatives.

    Write the outcome, the union count and the two conflicting states to a row of `results`, and
    the score to a row of `scores`. Stop if a hook fails.
    """
    is_blue = kernel_state.states.flags[second_state] & (RED | BLUE) == BLUE
    kernel_state.counters[IS_SINK] = is_blue and is_sink(kernel_state, second_state)
    for i in range(len(first_states)):
        if kernel_state.counters[OUTCOME] == ABORTED:
            break
        for element in range(MAX_SCORE_LENGTH):
            kernel_state.hooks.scores[HOOK_RESULT, element] = NO_SCORE
        results[i, 0], scores[i, 0] = run_trial(kernel_state, first_states[i], second_state, False)
        undo_trial(kernel_state)
        for element in range(1, MAX_SCORE_LENGTH):
            scores[i, element] = kernel_state.hooks.scores[HOOK_RESULT, element]
        results[i, 1] = kernel_state.counters[UNION_COUNT]
        results[i, 2], results[i, 3] = (
            kernel_state.counters[CONFLICT_FIRST],
            kernel_state.counters[CONFLICT_SECOND],
        )


def find_end_states(
    kernel_state: KernelState, letters: Array, offsets: Array, end_states: Array
) -> None:
    """Set `end_states[i]` to the representative that word i reaches by right edges, or to -1.

    Word i is `letters[offsets[i]:offsets[i + 1]]`.
    """
    arcs = kernel_state.arcs
    for word in range(len(end_states)):
        state = 0
        for position in range(offsets[word], offsets[word + 1]):
            edge = arcs.link[arcs.head_offset + state]
            while edge and arcs.action[edge] != letters[position]:
                edge = arcs.link[edge]
            state = find_representative(kernel_state.states, arcs.target[edge]) if edge else -1
            if not edge:
                break
        end_states[word] = state
