"""Output of worksheets and their answer keys to a directory."""

import os
from collections.abc import Callable, Collection, Sequence, Sized
from pathlib import Path

from smviz.core.arguments import require_type
from smviz.core.errors import InputError
from smviz.core.sentence import format_count
from smviz.drawing.palette import LIGHT_THEME
from smviz.exporting.worksheet_pages import build_homework_pages
from smviz.formats.output import check_directory, check_overwrite, create_directory, write_files
from smviz.formats.sample_files import format_sample
from smviz.formats.worksheet_settings import format_settings_comment
from smviz.teaching.homework import Worksheet
from smviz.teaching.questions import DEFAULT_QUESTIONS
from smviz.teaching.step_parser import format_answer_key_line

WORKSHEETS_FILE, ANSWER_KEYS_FILE = "worksheets.pdf", "keys/keys.pdf"


def _list_file_names(count: int) -> list[tuple[str, str, str]]:
    """Return the PDF, trace file and answer key names for each of `count` worksheets."""
    numbers = (f"{number:0{len(str(count))}}" for number in range(1, count + 1))
    return [(f"sheet_{n}.pdf", f"sheet_{n}.txt", f"keys/steps_{n}.txt") for n in numbers]


def get_homework_paths(output_directory: str | os.PathLike[str], count: int) -> list[Path]:
    """Return every file that `write_homework` writes for `count` worksheets."""
    groups = [(WORKSHEETS_FILE, ANSWER_KEYS_FILE), *_list_file_names(count)]
    return [Path(output_directory, name) for names in groups for name in names]


def check_homework_directory(
    output_directory: str | os.PathLike[str], count: int, overwrite: bool
) -> None:
    """Raise the error that `write_homework` would raise for conflicting existing files."""
    for directory in Path(output_directory), Path(output_directory, ANSWER_KEYS_FILE).parent:
        check_directory(directory)
    paths = get_homework_paths(output_directory, count)
    for path in filter(os.path.lexists, paths):
        check_overwrite(path, overwrite)
    for path in sorted(set(Path(output_directory).glob("sheet_*.txt")) - set(paths)):
        if path.stem.removeprefix("sheet_").isdigit():
            cause = "this worksheet belongs to another set; choose another directory"
            raise InputError(cause, os.fspath(path))


def write_homework(
    sheets: Sequence[Worksheet],
    output_directory: str | os.PathLike[str],
    overwrite: bool = False,
    *,
    title: str = "",
    questions: Collection[str] = DEFAULT_QUESTIONS,
) -> list[Path]:
    """Write worksheets as PDF and trace files, with the teacher's files under keys/.

    Everything is drawn before any file is written.

    Parameters
    ----------
    sheets
        The result of `worksheets`.
    output_directory
        The output directory, which is created if necessary.
    overwrite
        Whether to replace existing files.
    title
        The heading of every sheet.
    questions
        Any of "graphs", "steps", "elements", "egg-box" and "star-free".

    Returns
    -------
    list of Path
        The files that were written.

    Raises
    ------
    InputError
        If `sheets` is empty, a question is unknown or too large to answer by hand, a file exists
        and `overwrite` is false, or writing fails.
    TypeError
        If `sheets` is not a sequence of `Worksheet`.
    """
    hint = "call worksheets(target, count) first"
    require_type("sheets", sheets, Sequence, hint)
    for index, sheet in enumerate(sheets):
        require_type(f"sheets[{index}]", sheet, Worksheet, hint)
    require_type("title", title, str)
    require_type("questions", questions, Collection)
    if not sheets:
        raise InputError("`sheets` must have at least one worksheet, got none")
    from smviz.rendering.images import render_pdf

    check_homework_directory(output_directory, len(sheets), overwrite)
    files: dict[str, str | bytes] = {}
    all_pages, all_keys = [], []
    for sheet, names, (pages, key) in zip(
        sheets,
        _list_file_names(len(sheets)),
        build_homework_pages(sheets, title, questions),
        strict=True,
    ):
        all_pages += pages
        all_keys += key
        steps = "".join(format_answer_key_line(*step) + "\n" for step in sheet.answer)
        rule = format_settings_comment(sheet.graph.method, sheet.settings)
        contents = render_pdf(pages, LIGHT_THEME), format_sample(sheet.graph.sample) + rule, steps
        files.update(zip(names, contents, strict=True))
    files[WORKSHEETS_FILE] = render_pdf(all_pages, LIGHT_THEME)
    files[ANSWER_KEYS_FILE] = render_pdf(all_keys, LIGHT_THEME)
    create_directory(Path(output_directory, ANSWER_KEYS_FILE).parent)
    write_files(
        contents_by_path := {
            Path(output_directory, name): content for name, content in files.items()
        }
    )
    return list(contents_by_path)


def summarize_homework(sheets: Sequence[Worksheet]) -> str:
    """Return the size ranges of `sheets` and their number of distinct answers."""

    def format_range(noun: str, measure: Callable[[Worksheet], Sized]) -> str:
        sizes = [len(measure(sheet)) for sheet in sheets]
        maximum = format_count(max(sizes), noun)
        return f"{min(sizes)} to {maximum}" if min(sizes) < max(sizes) else maximum

    words, states = (
        format_range("word", lambda s: s.graph.sample),
        format_range("state", lambda s: s.graph),
    )
    return (
        f"{format_count(len(sheets), 'worksheet')} of {words}, {states} and "
        f"{format_range('step', lambda s: s.answer)}, with "
        f"{format_count(len({sheet.answer for sheet in sheets}), 'distinct answer')}."
    )
