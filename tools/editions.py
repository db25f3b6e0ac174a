"""A lesson's source as its three notebooks, not yet executed."""

import copy
import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools import quiz, slides
from tools.blanking import MARKER, answered, blanked
from tools.lessons import TITLES, LessonError, mention, tagged
from tools.names import check_independence, check_single_homes
from tools.pasting import paste_definitions

TAGS = {"setup", "paste", "lab", "exercise", "slow", "solution", "quiz", "slide"}
TAGS |= {"claim", "picture"}
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
# A relative link to anything but a notebook. Solutions link to each other, one folder down.
LINK_TO_FILE = re.compile(r"\]\((?=[\w./-]+\.(?:md|png|svg|gif)[)#])")


class Editions(NamedTuple):
    learner: NotebookNode
    solutions: NotebookNode
    claims: NotebookNode  # the solutions' code, with the claims among it


def read_cells(source: Path) -> list[NotebookNode]:
    """The lesson's cells with definitions pasted in, and solutions still marked."""
    if source.stem not in TITLES:
        raise LessonError(f"{source.stem} is not among the lessons in tools/lessons.py.")
    cells = jupytext.reads(source.read_text(encoding="utf-8"), fmt="py:percent").cells
    for cell in cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {"tags": tags} if tags else {}
        if unknown := set(tags) - TAGS:
            raise LessonError(f"The tag {min(unknown)!r} of {mention(cell)} is not in {TAGS}.")
        if tagged(cell, "picture"):  # a claim, which is handed the lab above it and shows it again
            cell.metadata["tags"].append("claim")
            cell.source = f"shown = Out[max(Out)]\n{cell.source}\nshown"
    paste_definitions(cells)
    for cell in cells:
        if MARKER.search(cell.source) and not (tagged(cell, "exercise") and "outputs" in cell):
            raise LessonError(f"Only exercise code holds solutions, unlike {mention(cell)}.")
    check_independence(cells)
    check_single_homes(cells)
    return cells


def editions(source: Path) -> Editions:
    cells = read_cells(source)
    quiz.render([cell for cell in cells if tagged(cell, "quiz")])
    if any(tagged(cell, "exercise") for cell in cells):
        cells.append(_all_checks_pass(source))
    cells = [_navigation(source.stem), *cells, _navigation(source.stem)]
    _give_ids(cells)

    learner = [copy.deepcopy(cell) for cell in cells if not tagged(cell, "claim", "solution")]
    exercises = [cell.source for cell in cells if _is_exercise(cell)]
    for cell in cells:
        cell.source = answered(cell.source)
        if cell.cell_type == "markdown":
            cell.source = LINK_TO_FILE.sub("](../", cell.source)
    for cell in filter(_is_exercise, learner):
        cell.source = blanked(cell.source, exercises)
    code = copy.deepcopy([cell for cell in cells if cell.cell_type == "code"])
    claims = new_notebook(cells=code, metadata=copy.deepcopy(METADATA))
    solutions = [cell for cell in cells if not tagged(cell, "claim")]
    return Editions(_notebook(learner), _notebook(solutions), claims)


def _is_exercise(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and tagged(cell, "exercise")


def _notebook(cells: list[NotebookNode]) -> NotebookNode:
    slides.mark(cells)
    return new_notebook(cells=cells, metadata=copy.deepcopy(METADATA))


def _all_checks_pass(source: Path) -> NotebookNode:
    module = f"lesson_{source.stem[:2]}"
    code = f"from rlcourse.exercises import checks, {module}\n\nchecks.assert_solved({module})"
    return new_code_cell(code, metadata={"tags": ["claim"]})


def _navigation(name: str) -> NotebookNode:
    names = list(TITLES)
    here = names.index(name)
    links = [
        *(f"[← {n[:2]} {TITLES[n]}]({n}.ipynb)" for n in names[:here][-1:]),
        "[Glossary](glossary.md)",
        *(f"[{n[:2]} {TITLES[n]} →]({n}.ipynb)" for n in names[here + 1 :][:1]),
    ]
    return new_markdown_cell(" · ".join(links), metadata={"tags": ["navigation"]})


def _give_ids(cells: list[NotebookNode]) -> None:
    """A cell keeps its id until its own text changes."""
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:10]
