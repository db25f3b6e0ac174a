"""Multiple-choice questions as plain HTML, which needs no kernel, script or trust."""

import re

from nbformat import NotebookNode

from rlcourse.exercises.markup import as_html, box
from tools.lessons import LessonError

OPTION = re.compile(r"^- \[([ x])\] (.+)\n +(\S.*)$", re.MULTILINE)


def render(cells: list[NotebookNode]) -> None:
    if not 3 <= len(cells) <= 5:
        raise LessonError(f"A quiz has 3 to 5 questions, not {len(cells)}.")
    for number, cell in enumerate(cells, start=1):
        cell.source = question_html(cell.source, number)
        cell.metadata["tags"] = ["quiz", "slide"] if number > 1 else ["quiz"]


def question_html(source: str, number: int) -> str:
    """Each option, in the order given, opens to say why it is right or not."""
    text, _, rest = source.partition("\n\n")
    options = OPTION.findall(rest)
    if OPTION.sub("", rest).strip():
        raise LessonError(f"Every option of {text!r} needs one line, and one of explanation.")
    if len(options) < 2 or [tick for tick, _, _ in options].count("x") != 1:
        raise LessonError(f"{text!r} needs one right option and at least one wrong one.")
    lines = [f"<p><strong>{number}. {as_html(text)}</strong></p>"]
    for tick, option, why in options:
        mark, colour = ("✓ Right.", "#009E73") if tick == "x" else ("✗ No.", "#D55E00")
        reply = box(f"<strong>{mark}</strong> {as_html(why)}", colour)
        summary = f'<summary style="cursor: pointer; padding: 3px">{as_html(option)}</summary>'
        lines.append(f"<details>{summary}{reply}</details>")
    return "\n".join(lines)
