"""Run every lesson in the real window and check each card's claims against the engine."""

import re
from functools import partial

import pytest

from smviz.algebra.language import shortest_difference
from smviz.algebra.regex import from_regex
from smviz.core.errors import InputError
from smviz.core.sample import Label
from smviz.exporting.slide_layout import build_slide
from smviz.learning.kernel_loader import KernelLoader
from smviz.qt.teaching.scene_player import ScenePosition
from smviz.qt.teaching.widget_blocks import capture_content
from smviz.teaching.glossary import GlossaryReference, get_definition, parse_markup
from smviz.viewmodels import lessons
from tests.qt.monoid.maps import get_drawn_edges, get_strip
from tests.qt.teaching.scenes import (
    get_lecture_controller,
    get_player,
    get_scene_text,
    press_scene_keys,
    wait_for_scene,
)

LESSONS = lessons.read_lessons(KernelLoader())


class Seen:
    """A snapshot of the window at one lesson card."""

    def __init__(self, user):
        self.user = user
        self.pane = user.learn_page.active_pane
        self.page = user.window.monoid_page
        self.sample = user.window.controller.configuration.sample
        self.parse = self.sample.alphabet.parse
        self.labels = partial(user.get_node_labels, self.pane.view)

    def assert_text(self, *phrases):
        text = get_scene_text(self.user)
        assert [phrase for phrase in phrases if phrase not in text] == []

    def get_traces(self, label):
        kept = [i for i in range(len(self.sample)) if self.sample.labels[i] == label]
        return [self.sample.alphabet.spell(self.sample.word(i)) for i in kept]

    def get_node(self, label):
        return self.user.find_node(self.pane.view, label)

    def get_edge(self, source, label):
        diagram = self.pane.view.figure.diagram
        names = {node.key: node.label for node in diagram.nodes}
        leaving = [a for a in diagram.arrows if names[a.source] == source]
        return next(
            (names[a.target] for a in leaving if label in re.split("[ :\n]", a.label)), None
        )

    def multiply_words(self, *words):
        return self.monoid.name(self.monoid.evaluate_word(sum(map(self.parse, words), ())))

    def has_learned(self, expression):
        return shortest_difference(self.model.automaton(), from_regex(expression)) is None

    @property
    def ties(self):
        marks = self.pane.frame.figure.highlights
        return [
            (self.labels([connector.first, connector.second]), connector.role)
            for connector in marks.connectors
        ]

    @property
    def badges(self):
        badges = self.pane.frame.figure.highlights.badges
        return {self.labels([key])[0]: text for key, text in badges.items()}

    @property
    def trials(self):
        return dict(self.user.get_table_rows(self.user.learn_page.step_panel.candidate_model))

    @property
    def states(self):
        return self.pane.frame.states_left

    @property
    def model(self):
        return (
            self.page.language_source.model if self.page.isVisible() else self.pane.run.get_model()
        )

    @property
    def monoid(self):
        return self.page.inspection.analysis.monoid

    @property
    def green(self):
        return self.page.inspection.analysis.green

    @property
    def verdict(self):
        return re.sub("<[^>]*>", "", self.page.verdict_bar.text.text())

    @property
    def page_text(self):
        body = capture_content(self.page, {})()
        return " ".join(build_slide("", [], body).iter_texts()).replace("\xa0", " ")

    @property
    def agrees(self):
        return list(self.model.classify_traces(self.sample)) == list(
            self.sample.labels == Label.ACCEPTED
        )


def prefix_tree(cards):
    s = next(cards)
    accepted = s.get_traces(Label.ACCEPTED)
    rejected = s.get_traces(Label.REJECTED)
    s.assert_text(
        f"{len(s.sample)} traces", f"accept {len(accepted)} of", f"reject {len(rejected)} "
    )
    assert [w for w in accepted + rejected if re.fullmatch("λ|(ab)*", w)] == accepted

    s = next(cards)
    s.assert_text(f"{s.states} in all")
    assert sorted(s.badges) == ["a", "ab", "aba", "abab", "λ"]

    s = next(cards)
    assert [s.get_node(w).shape for w in ("ab", "aa", "a")] == [
        "accepting",
        "rejecting",
        "unlabelled",
    ]
    s.user.click_node(s.pane.view, "ab")
    assert s.pane.frame.traces_in_selection.sum() == 1

    s = next(cards)
    root, a, b = (s.get_node(word).detail for word in ("λ", "a", "b"))
    s.assert_text(f"All {root} start", f"{a} go on to a", f"{b} to b")

    s = next(cards)
    assert "ababab" not in s.labels()
    assert {s.get_node(w).shape for w in ("λ", "ab", "abab")} == {"accepting"}
    assert {s.get_node(w).shape for w in ("aa", "abaa")} == {"rejecting"}


def red_blue_folding(cards):
    s = next(cards)
    assert (s.labels(colour="red"), s.labels(colour="blue")) == (["λ"], ["a", "b"])
    assert s.ties == [(["a", "λ"], "trial")]
    assert (
        s.user.learn_page.code_panel.isVisible()
        and s.user.learn_page.code_panel.listing.highlighted_line == "try"
    )

    s = next(cards)
    assert s.ties == [(["a", "λ"], "trial"), (["a", "aa"], "conflict")]
    assert s.trials == {"λ": "✕ label conflict: λ, aa"}
    s.user.press_keys("Ctrl+Left")
    assert len(s.ties) == 1

    s = next(cards)
    s.user.press_keys("Right")
    assert (s.labels(colour="red"), s.labels(colour="blue")) == (["a", "λ"], ["aa", "ab", "b"])

    s = next(cards)
    score = int(s.pane.frame.next_step.score)
    s.assert_text(
        f"forces {len(s.ties) - 1} more pairs", f"In {score} of the joins", f"scores {score}."
    )
    assert s.trials["λ"].startswith("✓") and s.trials["a"].startswith("✕")
    assert s.pane.frame.next_step.blue == s.get_node("ab").key

    s = next(cards)
    s.assert_text(f"left {s.states} states")
    assert s.get_edge("a", "·b") == "λ" and s.sample.find_trace(s.parse("ababab")) is None
    assert s.pane.frame.prompt.blue == s.get_node("aa").key and list(s.trials) == ["λ", "a"]
    s.user.press_keys("P")
    assert s.user.explanation_text.startswith("✓")

    s = next(cards)
    s.assert_text(
        f"After {len(s.pane.run.log)} steps",
        f"has {s.states} states",
        f"{len(s.sample)} traces",
    )
    assert s.agrees and s.model.accepts("ba")
    s.user.press_keys("Left")
    scores = sorted(text.split()[-1] for text in s.trials.values() if "score" in text)
    assert scores[-1] == scores[-2] and scores.count(scores[-1]) == 2


def interfix_graph(cards):
    s = next(cards)
    prefixes, factors = (
        set(s.user.get_node_labels(view)) for view in s.user.learn_page.get_figure_views()
    )
    s.assert_text(f"{len(prefixes)} prefixes but {len(factors)} factors")
    assert factors - prefixes == {"0", "01"} and s.user.learn_page.prefix_pane.isVisible()

    s = next(cards)
    assert s.get_edge("1", "·0") == s.get_edge("0", "1·") == "10"
    s.user.click_command_button("left_edges")
    assert s.get_edge("0", "1·") is None

    s = next(cards)
    assert s.badges == {"λ": "1", "0": "0.5", "1": "0.5", "11": "0.33", "10": "0.67", "110": "1"}
    assert s.get_edge("0", "1·") == "10"

    s = next(cards)
    assert s.trials["λ"] == "✕ label conflict: λ, aabb" and "(a, b)" in s.user.explanation_text
    assert s.ties[-1] == (["aabb", "ab"], "conflict")

    s = next(cards)
    assert (
        s.pane.frame.prompt.blue == s.get_node("aba").key and s.get_node("aba").shape == "rejecting"
    )
    s.assert_text(
        f"{len(s.trials)} red states", f"out {len(s.labels(colour='red', shape='accepting'))} "
    )
    s.user.click_node(s.pane.view, "a")
    assert s.user.explanation_text.startswith("✓")
    s.assert_text(f"other {sum('score' in text for text in s.trials.values())} both pass")

    s = next(cards)
    s.assert_text(f"After {len(s.pane.run.log)} steps, {len(s.pane.run.graph)} states")
    s.assert_text(f"have become {s.states}: λ, a, b, aa, ab and ba")
    assert s.labels() == ["a", "aa", "ab", "b", "ba", "λ"] and s.has_learned("(ab)*")
    assert (s.get_edge("ab", "·a"), s.get_edge("b", "·b")) == ("a", "aa")


def transition_monoid(cards):
    s = next(cards)
    dfa = s.page.inspection.analysis.automaton
    names = [dfa.alphabet.spell(word) for word in dfa.access_words.values()]
    s.assert_text(f"has {len(dfa)} states")
    assert names == ["λ", "a", "b"] and dfa.is_live.tolist() == [True, True, False]
    assert s.page.monoid_views.automaton_panel.isVisible()

    s = next(cards)
    assert [names[state] for state in dfa.compute_transformation(s.page.focus.word)] == [
        "λ",
        "b",
        "b",
    ]

    for phrase in "a · b is a new element", "ab · a = a is a relation", "bab = b":
        s = next(cards)
        assert phrase in s.page_text
    s.assert_text(f"with {len(s.monoid)} elements")

    s = next(cards)
    assert "cycles 2 states" in s.page_text and not s.green.is_aperiodic


def cayley_graphs(cards):
    s = next(cards)
    s.assert_text(f"the {len(s.monoid)} classes", f"in the class {s.multiply_words('ab', 'a')}.")
    s.assert_text(f"{s.monoid.name(s.monoid.zero)} is its zero, written 0")
    assert s.page.monoid_views.table_pane.isVisible()

    s = next(cards)
    left, right = s.page.get_figure_views()
    s.assert_text(
        f"On the right, a leads from ab to {get_drawn_edges(right)['ab', 'a']}, "
        f"but on the left to {get_drawn_edges(left)['ab', 'a']}."
    )

    s = next(cards)
    assert (get_strip(right, "a"), get_strip(left, "a")) == (["a", "ab"], ["a", "ba"])

    s = next(cards)
    assert s.page.monoid_views.egg_box_pane.isVisible() and s.green.counts.h == len(s.monoid)
    assert s.page.verdict_bar.title.text().endswith(", star-free")

    s = next(cards)
    s.assert_text(f"only {len(s.monoid)} elements")
    assert s.has_learned("(aa)*") and get_strip(left, "a") == get_strip(right, "a") == ["a", "λ"]

    s = next(cards)
    s.assert_text(f"group of {s.green.build_egg_box(0).order} elements")
    assert (
        s.page.verdict_bar.title.text().endswith("not star-free")
        and s.multiply_words("a", "a") == "λ"
    )


def positive_traces(cards):
    s = next(cards)
    s.assert_text(
        f"{s.sample.count_label(Label.ACCEPTED)} traces, all accepted",
        f"{s.sample.distinct_word_count} words",
    )
    assert len(s.get_traces(Label.ACCEPTED)) == len(s.sample)
    assert all(re.fullmatch("a*b+", word) for word in s.get_traces(Label.ACCEPTED))

    s = next(cards)
    test = s.pane.frame.explanations[0].distributions
    s.assert_text(
        f"gap of {test.most_different_event.second - test.most_different_event.first:.3f}",
        f"bound of {test.bound:.3f}",
    )
    assert s.trials == {"λ": "✕ Alergia: λ, b"} and s.user.learn_page.step_panel.chart.isVisible()

    s = next(cards)
    s.assert_text(f"removes {s.states - s.pane.frame.next_step.states_left} states")
    assert s.trials["λ"] == "✓ merged" and s.pane.frame.next_step.blue == s.get_node("a").key

    s = next(cards)
    s.assert_text(f"Just {s.states} states")
    assert s.has_learned("a*b+")

    s = next(cards)
    s.assert_text(f"keeps {len(s.model)} states apart", f"the {len(s.monoid)} elements")
    assert [s.model.name(q) for q in range(len(s.model))] == ["λ", "a", "b", "ab"]
    assert len(s.model.find_path("ba")) == 2 and "zero added" in s.verdict
    assert "it is the syntactic monoid" in s.verdict

    s = next(cards)
    s.assert_text(f"only {len(s.sample)} traces", f"into {s.states} state.")


def sparse_data(cards):
    s = next(cards)
    assert (s.get_traces(Label.ACCEPTED), s.get_traces(Label.REJECTED)) == (["λ", "ab"], ["bb"])
    s.assert_text(f"has {s.states} states")
    assert not {"ba", "abb"} & set(s.labels())

    s = next(cards)
    assert s.ties == [(["ab", "λ"], "trial")] and s.labels(colour="red") == ["b", "λ"]
    assert s.pane.frame.next_step.states_left == s.states - 1

    s = next(cards)
    assert s.ties == [(["b", "bb"], "trial")] and s.trials["b"] == "✓ merged, score 0"

    s = next(cards)
    assert "(contradictory): (a·b)·b = b but a·(b·b) = λ" in s.verdict and s.agrees

    s = next(cards)
    s.assert_text(f"has {len(s.monoid)} elements", f"had {len(s.model)} states")
    assert s.has_learned("(ab)*") and s.page.verdict_bar.syntactic_button.isChecked()

    s = next(cards)
    s.assert_text(f"These {len(s.sample)} traces")
    assert "(incomplete)" in s.verdict
    accepted = s.get_traces(Label.ACCEPTED)
    rejected = s.get_traces(Label.REJECTED)
    assert [w for w in accepted + rejected if re.fullmatch("λ|(ab)*", w)] == accepted
    assert not any("aa" in word for word in accepted + rejected)

    s = next(cards)
    s.assert_text(f"With {len(s.sample)} well-chosen")
    assert s.has_learned("(ab)*") and "it is the syntactic monoid" in s.verdict


CLAIMS = (
    prefix_tree,
    red_blue_folding,
    interfix_graph,
    transition_monoid,
    cayley_graphs,
    positive_traces,
    sparse_data,
)


def iter_cards(user, lesson):
    """Iterate over the cards of `lesson`."""
    panel = get_lecture_controller(user).scene_panel
    for position in range(len(LESSONS[lesson].scenes)):
        if position:
            user.press_keys("PgDown")
        assert get_player(user).position == (lesson, position) and user.message == ""
        assert panel.text.verticalScrollBar().maximum() == 0
        assert (user.window.width(), user.window.height()) == (1280, 700)
        yield Seen(user)


@pytest.mark.parametrize("lesson", range(len(LESSONS)), ids=[each.title for each in LESSONS])
def test_lesson_claims_match_engine_and_fit_720p(user, lesson):
    user.window.resize(1280, 700)
    user.press_keys("F1")
    get_lecture_controller(user).scene_panel.lecture_box.activated.emit(lesson)
    user.wait_until_idle()
    cards = iter_cards(user, lesson)
    CLAIMS[lesson](cards)
    assert next(cards, None) is None


def test_glossary_references_are_defined():
    texts = [
        text for lesson in LESSONS for scene in lesson.scenes for text in (scene.note, scene.task)
    ]
    pieces = [piece for text in texts for piece in parse_markup(text)]
    terms = {piece.entry for piece in pieces if isinstance(piece, GlossaryReference)}
    assert all(get_definition(term).endswith(".") for term in terms)
    assert [piece for piece in pieces if "[" in piece] == []
    standard_terms = "RPNI", "blue-fringe", "Nerode congruence", "congruence", "aperiodic"
    assert terms >= {*standard_terms, "Green's relations"}


RELEASED_LESSON = """
title = "Folding"
[every]
sample = "ab_star.txt"
[[card]]
title = "One join forces another"
graph = "prefix"
panels = ["step"]
switches = ["draw_all"]
trial = "λ"
text = "Joining `λ` and `a` starts a [fold], which ends in a [conflict|clash]."
"""


def test_lesson_of_the_released_manual_plays(user, tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "get_asset_path", lambda _: tmp_path)
    (tmp_path / "own.toml").write_text(RELEASED_LESSON, "utf-8")
    user.press_keys("F1")
    assert get_scene_text(user).endswith("starts a fold, which ends in a conflict.")
    assert user.learn_page.active_pane.method == "prefix" and user.cursor == (0, 0, None)
    (tmp_path / "own.toml").write_text(RELEASED_LESSON + "colour = 1", "utf-8")
    with pytest.raises(InputError, match=r"own\.toml.*colour"):
        lessons.read_lessons(KernelLoader())


def test_tour_exit_restores_window_and_resumes(user):
    user.click_command_button("frequencies")
    widths = [
        part.width()
        for part in (
            user.learn_page.sample_panel,
            *user.learn_page.panes,
            user.learn_page.step_panel,
        )
    ]
    user.press_keys("F1")
    user.press_keys("PgDown")
    assert (
        not user.window.controller.options.frequencies
        and not user.learn_page.interfix_pane.isVisible()
    )
    press_scene_keys(user, "Esc")
    assert user.window.controller.options.frequencies
    assert not get_lecture_controller(user).scene_panel.isVisible()
    assert widths == [
        p.width()
        for p in (user.learn_page.sample_panel, *user.learn_page.panes, user.learn_page.step_panel)
    ]
    user.press_keys("F1")
    assert get_player(user).position == (0, 1)
    user.open_bundled_sample("(aa)*")
    assert get_player(user).position is None and not user.learn_page.mode.is_compact


def test_tour_keeps_unsaved_changes(user):
    user.enter_text(user.learn_page.sample_panel.editor.word_field, "ababab")
    controller = user.window.controller
    edited = controller.configuration
    user.press_keys("F1")
    assert len(controller.configuration.sample) == 11
    user.press_keys("Esc")
    assert controller.configuration is edited and controller.workspace.has_unsaved_changes
    user.press_keys("Ctrl+Z")
    assert len(controller.configuration.sample) == 11


def test_last_scene_ends_tour(user):
    player = get_player(user)
    user.press_keys("F1")
    player.play_scene(player.lectures, ScenePosition(len(LESSONS) - 1, len(LESSONS[-1].scenes) - 1))
    wait_for_scene(user)
    user.click_widget(get_lecture_controller(user).scene_panel.next_button)
    assert player.position is None and not user.window.monoid_page.docks.is_fixed
    user.press_keys("F1")
    assert player.position == (0, 0)
