"""A lesson's exercises: where each answer is written, and which check receives it."""

import ast
import re
from typing import NamedTuple

from tools.lessons import tagged


class Exercise(NamedTuple):
    check: str
    argument: str  # the expression that the check is called on
    definitions: str  # the solved cell, without what it goes on to do
    lines: range  # of the solution in `definitions`
    rest: str  # the statement that calls the check, and whatever it guards


def exercises_in(cells):
    """`cells` still have their solutions marked. A check judges the nearest solution above it."""
    found = {}
    for cell in cells:
        if cell.cell_type != "code" or not tagged(cell, "exercise"):
            continue
        lines = cell.source.splitlines()
        marks = [i for i, line in enumerate(lines, 1) if line.strip().startswith("###")]
        body = ast.parse(cell.source).body
        if marks:
            end = max(x.end_lineno for x in body if x.lineno < marks[1])
            solved = "\n".join(lines[:end]), range(marks[0], marks[1])
        if call := re.search(r"(?m)^(?:if )?lesson_\d\d\.(check_\w+)\((.*)\):?$", cell.source):
            found[call[1]] = Exercise(call[1], call[2], *solved, cell.source[call.start() :])
    return found
