"""Mazes whose walls can move, after Sutton and Barto's chapter 8."""

from numbers import Integral
from typing import Any

from rlcourse.worlds.grids import Grid, walking
from rlcourse.worlds.layout import Layout
from rlcourse.worlds.map_text import Map, read_map
from rlcourse.worlds.tables import Transitions

DYNA_MAZE = (  # Figure 8.2
    "FFFFFFFWG",
    "FFWFFFFWF",
    "SFWFFFFWF",
    "FFWFFFFFF",
    "FFFFFWFFF",
    "FFFFFFFFF",
)


def _barrier(wall: str) -> tuple[str, ...]:
    return "FFFFFFFFG", "FFFFFFFFF", "FFFFFFFFF", wall, "FFFFFFFFF", "FFFSFFFFF"


# Each is (layout, then). The book changes Example 8.2 at step 1,000 and Example 8.3 at step 3,000.
BLOCKING = _barrier("WWWWWWWWF"), _barrier("FWWWWWWWW")
SHORTCUT = _barrier("FWWWWWWWW"), _barrier("FWWWWWWWF")


class Maze(Grid):
    """`P` describes the first layout, `later_P` the second, and `current_P` the one in force."""

    def __init__(
        self, cells: list[str], later_cells: list[str] | None = None, change_at: int | None = None
    ) -> None:
        super().__init__(cells, walking(cells, {"G": 1.0}))
        self.later_cells = later_cells
        self.later_P = self._later_table()
        self.change_at = change_at
        self.steps = 0

    @property
    def changed(self) -> bool:
        """Has the second layout taken over?"""
        return self.change_at is not None and self.steps >= self.change_at

    @property
    def current_P(self) -> Transitions:
        return self.later_P if self.later_P and self.changed else self.P

    @property
    def layout(self) -> Layout:
        return Layout(list(self._current_cells))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        if seed is not None:  # a new run, and not just a new episode
            self.steps = 0
        return super().reset(seed=seed, options=options)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        result = super().step(action)
        self.steps += 1
        return result

    def toggle(self, state: int) -> None:
        """Build a wall on this cell of the layout in force, or take away the one that is there."""
        cells = self._current_cells
        if not isinstance(state, Integral) or not 0 <= state < len(self.P):
            raise ValueError(f"The cells are numbered 0 to {len(self.P) - 1}, not {state!r}.")
        row, column = divmod(state, len(cells[0]))
        letter = cells[row][column]
        if letter in "SG" or state == self.s:
            occupant = {"S": "start", "G": "goal"}.get(letter, "agent")
            raise ValueError(f"A wall cannot go where the {occupant} is.")
        cells[row] = (
            cells[row][:column] + ("F" if letter == "W" else "W") + cells[row][column + 1 :]
        )
        self.P = walking(self.cells, {"G": 1.0})
        self.later_P = self._later_table()

    @property
    def _current_cells(self) -> list[str]:
        return self.later_cells if self.later_cells and self.changed else self.cells

    def _later_table(self) -> Transitions | None:
        if self.later_cells is None:
            return None
        # An agent that is standing where a wall appears can still walk out of it.
        both = zip("".join(self.cells), "".join(self.later_cells), strict=True)
        resting = {state for state, (old, new) in enumerate(both) if old == new and new in "GW"}
        return walking(self.later_cells, {"G": 1.0}, resting)


def maze(layout: Map = DYNA_MAZE, then: Map | None = None, change_at: int | None = None) -> Maze:
    """A maze of S (start), F (free), W (wall) and G (goal, which pays 1), with no step limit.

    The layout `then` takes over once `change_at` steps have been taken since the last
    `reset(seed=...)`, as in `maze(*SHORTCUT, change_at=3000)`.
    """
    cells = read_map(layout, obstacle="W")
    if then is None and change_at is None:
        return Maze(cells)
    if then is None or change_at is None:
        raise ValueError("A changing maze needs both `then` (a layout) and `change_at` (a step).")
    if not isinstance(change_at, Integral) or change_at < 0:
        raise ValueError(
            f"change_at must be a whole number of steps, 0 or more, not {change_at!r}."
        )
    later_cells = read_map(then, obstacle="W")
    if [row.replace("W", "F") for row in cells] != [row.replace("W", "F") for row in later_cells]:
        raise ValueError("Only walls can change: `then` needs the same size, start and goal.")
    return Maze(cells, later_cells, int(change_at))
