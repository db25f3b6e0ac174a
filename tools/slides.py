"""Where a lesson's slides break. The deck adds a break wherever a slide would not fit."""

import re

from nbformat import NotebookNode

from tools.lessons import LessonError, mention, tagged

PREDICT, TRY_THIS = "**Predict.**", "**Try this.**"


def mark(cells: list[NotebookNode]) -> None:
    """Start a slide at each heading, `slide` tag and lab, and after each prediction."""
    after_lab = must_break = False
    for cell in cells:
        if tagged(cell, "navigation"):
            cell.metadata["slideshow"] = {"slide_type": "skip"}
            continue
        text = cell.source if cell.cell_type == "markdown" else ""
        is_beside_lab = text.startswith(TRY_THIS) and after_lab
        if TRY_THIS in text and not is_beside_lab:
            raise LessonError(f"{TRY_THIS} opens the cell after a lab, unlike in {mention(cell)}.")
        starts = (
            must_break or after_lab or re.match(r"#{1,3} ", text) or tagged(cell, "slide", "lab")
        )
        if starts and not is_beside_lab:
            cell.metadata["slideshow"] = {"slide_type": "slide"}
        after_lab, must_break = tagged(cell, "lab"), is_beside_lab or PREDICT in text
