"""The language that the Monoid page inspects, with its origin."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from smviz.algebra.automaton import Automaton
from smviz.algebra.drawn_automaton import DrawnAutomaton
from smviz.algebra.language import Language, to_automaton
from smviz.algebra.regex import from_regex
from smviz.algebra.regex_syntax import Syntax
from smviz.algebra.state_placement import arrange_states
from smviz.core.errors import TooLargeError
from smviz.core.sentence import Term
from smviz.core.word_graph import STRUCTURE_NAMES
from smviz.formats.import_options import ImportOptions
from smviz.formats.languages import import_language
from smviz.learning.model import Model, get_model
from smviz.workspace.run import Run

SourceKind = Literal["file", "expression", "search's model", "SAT solver's model", "drawing"]
DRAWING_NAME = "the drawn automaton"


@dataclass(frozen=True, eq=False)
class LanguageSource:
    """A language, with the model and the run that produced it if it was learned."""

    name: str
    """The display name: a noun phrase, or an unambiguous expression."""
    file_stem: str
    """The prefix of the names of generated files."""
    automaton: Automaton
    model: Model | None = None
    run: Run | None = None
    kind: SourceKind = "file"
    notices: tuple[str, ...] = ()
    """Messages for the user about how the file was parsed."""
    expression: str = ""
    """The expression as typed, if `kind` is "expression"."""
    extra_symbols: str = ""
    """The symbols added to the alphabet of `expression`, as typed."""
    syntax: Syntax | None = None
    """The syntax in which `expression` was parsed, or None if none had to be chosen."""
    drawing: DrawnAutomaton | None = None
    """The automaton as the user drew it if `kind` is "drawing", or as a small file declares it."""

    @classmethod
    def from_run(cls, run: Run) -> "LanguageSource":
        """Return the language that `run` learns, finishing the run if necessary."""
        model = run.get_model()
        structure = STRUCTURE_NAMES[run.graph.method].lower()
        name = f"the language learned from the {structure} by {run.settings.heuristic}"
        if run.overrides:
            name += ", with your overrides"
        return cls(name, "learned", model.automaton(), model, run)

    @classmethod
    def from_file(cls, path: Path, options: ImportOptions | None = None) -> "LanguageSource":
        """Read an automaton file or a saved model, as `import_language` does with `options`."""
        imported = import_language(path, options)
        model = imported.source if isinstance(imported.source, Model) else None
        name = f"the language of {'' if model is None else 'the model '}{path.name}"
        drawing = None
        with suppress(TooLargeError):  # its minimal DFA may still be small enough to edit
            drawing = imported.build_drawing() if imported.build_drawing else None
        notices = imported.notices
        return cls(name, path.stem, imported.automaton, model, notices=notices, drawing=drawing)

    @classmethod
    def from_expression(
        cls, expression: str, alphabet: str = "", syntax: Syntax | None = None
    ) -> "LanguageSource":
        """Return the language of `expression`. The parameters and errors are `from_regex`'s."""
        automaton = from_regex(expression, alphabet, syntax)
        return cls(
            expression,
            "language",
            automaton,
            kind="expression",
            expression=expression,
            extra_symbols=alphabet,
            syntax=syntax,
        )

    @classmethod
    def from_drawing(cls, drawing: DrawnAutomaton) -> "LanguageSource":
        """Return the language of `drawing`. The errors are `DrawnAutomaton.automaton`'s."""
        return cls(DRAWING_NAME, "automaton", drawing.automaton, kind="drawing", drawing=drawing)

    @classmethod
    def from_language(cls, language: Language, parameter: str = "language") -> "LanguageSource":
        """Wrap `language`, with its model if it has one. The errors are `to_automaton`'s."""
        if (model := get_model(language, parameter)) is not None:
            return cls("the model's language", "model", model.automaton(), model)
        return cls("the language", "language", to_automaton(language, parameter))

    @classmethod
    def from_search_model(cls, model: Model) -> "LanguageSource":
        name = "the language found by search"
        return cls(name, "searched", model.automaton(), model, kind="search's model")

    def build_editable_drawing(self) -> DrawnAutomaton:
        """Return `drawing` or else the minimal DFA, with a layout. May raise `TooLargeError`."""
        drawing = self.drawing or DrawnAutomaton.from_automaton(self.automaton.minimize())
        return drawing if drawing.has_layout else arrange_states(drawing)

    @property
    def term(self) -> str:
        """`name`, marked as a `Term` if it is an expression."""
        return Term(self.name) if self.kind == "expression" else self.name
