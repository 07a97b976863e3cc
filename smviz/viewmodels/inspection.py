"""View models for the monoid inspector: the learned graphs and the syntactic monoid."""

from dataclasses import dataclass, replace

from smviz.algebra.analysis import Analysis, analyse
from smviz.algebra.monoid import Presentation
from smviz.core.cancelling import checkpoint
from smviz.core.sentence import Sentence, Term, format_count
from smviz.drawing.figure import Figure
from smviz.drawing.monoid_map.structure import CayleyData
from smviz.drawing.square import build_square_figure
from smviz.narration.explanation import Explanation
from smviz.narration.sentences import describe_unlabelled_model, describe_verdict
from smviz.viewmodels.calculator import describe_language
from smviz.viewmodels.monoid_maps import MonoidMaps
from smviz.workspace.language_source import LanguageSource

MAX_PRESENTATION_RULES = 10_000
STAR_FREE_TEXTS = {True: "star-free", False: "not star-free", None: "not known to be star-free"}


@dataclass(frozen=True)
class CayleyViewModel:
    """The verdict and the maps of either the learned graphs or the syntactic monoid."""

    title: str
    text: Sentence
    square_figure: Figure
    maps: MonoidMaps

    @classmethod
    def from_structure(cls, title: str, text: Sentence, structure: CayleyData) -> "CayleyViewModel":
        return cls(title, text, build_square_figure(structure), MonoidMaps(structure))


@dataclass(frozen=True)
class Inspection:
    analysis: Analysis
    cayley_view_model: CayleyViewModel
    language_explanations: list[Explanation]
    presentation: Presentation | None = None


def build_learned_view_model(source: LanguageSource) -> CayleyViewModel | None:
    model = source.model
    if model is None or not model.has_left_edges:
        return None
    verdict = "are a monoid ✓" if model.cayley.verdict.is_monoid else "are not a monoid ✕"
    return CayleyViewModel.from_structure(
        f"The learned graphs {verdict}",
        (*describe_unlabelled_model(model), *describe_verdict(model)),
        CayleyData.from_model(model),
    )


def add_language_verdict(learned: CayleyViewModel, analysis: Analysis) -> CayleyViewModel:
    """Return `learned` with a first sentence that says whether the language is star-free."""
    verdict = Term(STAR_FREE_TEXTS[analysis.answers["SF"].member])
    return replace(learned, text=("The learned language is ", verdict, ". ", *learned.text))


def inspect_language(source: LanguageSource) -> Inspection:
    analysis = analyse(source.automaton)
    explanations = describe_language(analysis)
    states = f"The minimal complete DFA has {format_count(len(analysis.automaton), 'state')}. "
    label_notice = describe_unlabelled_model(source.model) if source.model else ()
    text = "Of ", source.term, ". ", *label_notice, states, *analysis.left_open
    checkpoint()
    is_star_free = analysis.all_answers["SF"].member  # also decides the varieties on this thread
    if green := analysis.green:
        star_free = STAR_FREE_TEXTS[is_star_free]
        title = f"The syntactic monoid: {format_count(len(green.monoid), 'element')}, {star_free}"
        structure = CayleyData.from_green(green)
        presentation = green.monoid.compute_presentation(MAX_PRESENTATION_RULES)
    else:
        assert analysis.partial_enumeration is not None
        structure, presentation = CayleyData.from_enumeration(analysis.partial_enumeration), None
        title = f"Part of the syntactic monoid: its first {format_count(len(structure), 'element')}"
    view_model = CayleyViewModel.from_structure(title, text, structure)
    return Inspection(analysis, view_model, explanations, presentation)
