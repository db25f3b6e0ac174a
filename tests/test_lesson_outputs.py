"""What a reader of the stored solutions sees."""

import re
from pathlib import Path

import nbformat
import pytest

import rlcourse as rl

SOLUTIONS = sorted((Path(__file__).parents[1] / "notebooks/solutions").glob("*.ipynb"))


def printed(path):
    cells = nbformat.read(path, 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return "\n".join(x.get("text") or x.get("data", {}).get("text/plain", "") for x in outputs)


def test_a_success_rate_is_shown_as_a_percentage():
    lake = rl.frozen_lake()
    assert f"{100 * rl.success(lake, rl.solve(lake).policy):.1f}%" in printed(SOLUTIONS[0])


@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_no_stray_objects_are_shown(path):
    assert re.findall(r"<Axes.*|<matplotlib.*|np\.float\d+\(.*| at 0x.*", printed(path)) == []


@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_the_lessons_code_stays_on_the_fast_path(path):
    """All but prioritized sweeping, whose text says that its dictionaries run plainly."""
    notes = re.findall(r"Running .* slower.*", printed(path))
    assert len(notes) == path.stem.startswith("04"), notes
