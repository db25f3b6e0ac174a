"""Reading a map of letters, however it was typed or pasted."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import ndimage

Map = str | Path | Sequence[str] | Sequence[Sequence[str]] | np.ndarray

MAX_CELLS = 100_000
MAX_CHARACTERS = 20 * MAX_CELLS  # room for quotes, commas and indentation around every cell

_MEANINGS = {"S": "start", "F": "free", "H": "hole", "W": "wall", "G": "goal"}
_DECORATION = re.compile("[\"'`\u2018\u2019\u201c\u201d\ufeff\u200b\\[\\]()]")
_DELIMITER = re.compile("[,;|\t\uff0c\u3001]")
_TOO_LARGE = f"The map is too large: the limit is {MAX_CELLS:,} cells."


def read_map(map: Map, obstacle: str) -> list[str]:
    """The rows of a map of S, F, G and the `obstacle` letter, in which each S can reach a G.

    Case, blank lines, spaces, separators, quotes and brackets do not matter.
    Errors count rows and columns from 1.
    """
    if isinstance(map, Path):
        try:
            with map.open(encoding="utf-8-sig") as file:
                map = file.read(MAX_CHARACTERS + 1)
        except UnicodeDecodeError:
            raise ValueError(f"{map} is not UTF-8 text. Save it again as UTF-8.") from None
    lines = _lines_of_text(map) if isinstance(map, str) else _lines_of_rows(map)
    lines = [_DECORATION.sub("", line) for line in lines]
    lines = [line for line in lines if _letters(line)]
    rows = [_letters(line) for line in lines]
    if sum(len(row) for row in rows) > MAX_CELLS:
        raise ValueError(_TOO_LARGE)
    if not rows:
        raise ValueError("The map is empty: give rows of letters, such as 'SFF\\nFFG'.")
    _check_letters(rows, f"SF{obstacle}G")
    _check_no_gaps(lines)
    rows = [row.upper() for row in rows]
    _check_shape(rows)
    _check_route(rows, obstacle)
    return rows


def _lines_of_text(text: str) -> list[str]:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(_TOO_LARGE)
    if re.fullmatch(r"[^\n]*\.(txt|csv|tsv|map)", text, re.IGNORECASE):
        raise ValueError(f"A str is the map itself. To read a file, pass Path({text!r}).")
    text = re.sub(r"\A\s*\w+\s*=(?=\s*[\[(\"'])", "", text)  # desc = [...]
    text = text.replace("\\n", "\n")
    if text.count("[") > 1:  # a list of lists
        return re.sub(r"\],?", "\n", text).splitlines()
    lines = [line for line in text.splitlines() if _letters(_DECORATION.sub("", line))]
    words = _DELIMITER.sub(" ", _DECORATION.sub("", text)).split()
    whole_rows = all(len(word) > 1 for word in words)
    if "[" in text and (whole_rows or (len(lines) == 1 and re.search("[\"']", text))):
        return words  # a list of rows
    return words if whole_rows and len(lines) == 1 else lines


def _lines_of_rows(rows: Iterable[Iterable[str]]) -> list[str]:
    lines, size = [], 0
    try:
        for row in rows:
            if isinstance(row, np.ndarray | bytes):  # such as another lake's `desc`
                row = np.atleast_1d(row).astype(str).tolist()
            lines.append(row if isinstance(row, str) else ",".join(row))
            size += len(lines[-1]) + 1
            if size > MAX_CHARACTERS:
                raise ValueError(_TOO_LARGE)
    except TypeError:
        raise ValueError("A map is text, a list of rows of letters, or a Path.") from None
    return lines


def _letters(line: str) -> str:
    return "".join(_DELIMITER.sub("", line).split())


def _check_letters(rows: list[str], letters: str) -> None:
    unknown = re.compile(f"[^{letters}{letters.lower()}]")
    for number, row in enumerate(rows, 1):
        if found := unknown.search(row):
            legend = ", ".join(f"{letter} ({_MEANINGS[letter]})" for letter in letters)
            raise ValueError(
                f"Unknown letter {found[0]!r} at row {number}, column {found.start() + 1}. "
                f"A map holds only {legend}, with no title or labels."
            )


def _check_no_gaps(lines: list[str]) -> None:
    """Closing up a spreadsheet's empty cell would silently move the cells to its right."""
    table = [[bool(cell.strip()) for cell in _DELIMITER.split(line)] for line in lines]
    if any(sum(row) < 2 for row in table) or not any(_has_commas(line) for line in lines):
        return
    margin = min(row.index(True) for row in table)
    for number, row in enumerate(table, 1):
        filled = row[margin : margin + sum(row)]
        if not all(filled):
            raise ValueError(f"Empty cell at row {number}, column {filled.index(False) + 1}.")


def _has_commas(line: str) -> bool:
    return bool(_DELIMITER.search(line.replace("\t", "")))


def _check_shape(rows: list[str]) -> None:
    width = len(rows[0])
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise ValueError(
                f"Rows must have the same length, but row {number} has {len(row)} cells and "
                f"row 1 has {width}: look at row {number}, column {min(len(row), width) + 1}."
            )
    for letter in "SG":
        if not any(letter in row for row in rows):
            raise ValueError(f"The map has no {_MEANINGS[letter]}: mark a cell with {letter}.")


def _check_route(rows: list[str], obstacle: str) -> None:
    cells = np.array([list(row) for row in rows])
    region, _ = ndimage.label(cells != obstacle)
    for row, column in np.argwhere((cells == "S") & ~np.isin(region, region[cells == "G"])) + 1:
        goal = np.argwhere(cells == "G")[0] + 1
        raise ValueError(
            f"The goal at row {goal[0]}, column {goal[1]} is unreachable from the "
            f"start at row {row}, column {column}: {_MEANINGS[obstacle]}s block every path."
        )
