"""Lesson 10's script holds all that the learner's functions use, and nothing of the course."""

import subprocess
import sys

import pytest

from rlcourse.exercises.script import save_script, script_of
from tests.learners.comparing import run_cell


def main_of(*cells):
    notebook = {"__name__": "__main__"}
    for cell in cells:
        run_cell(cell, notebook)
    return notebook["main"]


def test_a_script_runs_alone_with_the_newest_of_each_part(tmp_path):
    main = main_of(
        "import numpy as np\nimport os.path as paths\nfrom collections import deque as Ring",
        "SIZES = {'ring': 2}\nUNUSED = 1\ndef twice(x):\n    return 0",
        "class Memory:\n    def __init__(self):\n        self.ring = Ring(maxlen=SIZES['ring'])",
        "import functools\n@functools.cache\ndef twice(x):\n    return 2 * x",
        "def main(seed):\n"
        "    ring = Memory().ring\n"
        "    ring.extend(twice(x) for x in np.arange(seed))\n"
        "    print(sum(ring), paths.basename('a/b'))",
    )
    path = save_script(main, tmp_path / "agent.py")
    assert "UNUSED" not in path.read_text("utf-8")
    assert subprocess.check_output([sys.executable, path, "4"], text=True) == "10 b\n"


def test_a_file_that_differs_is_never_written_over(tmp_path):
    main, mine = main_of("def main(seed):\n    print('γ')"), tmp_path / "agent.py"
    mine.write_text("my own work")
    assert save_script(main, mine) == save_script(main, mine) == tmp_path / "agent_2.py"
    assert mine.read_text() == "my own work"


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("import rlcourse as helper", "uses `helper`, from the course"),
        ("from rlcourse import epsilon_greedy as helper", "uses `helper`, from the course"),
        ("import numpy\nhelper = numpy.random.default_rng()", "cannot hold `helper`"),
        ("helper = lambda: 1", "with `def` or `class`"),
    ],
)
def test_what_a_file_cannot_hold_is_named(start, message):
    with pytest.raises(ValueError, match=message):
        script_of(main_of(start, "def main(seed):\n    return helper"))
