"""Value iteration, one sweep at a time, on a lake that the learner can change."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import FrozenLakeEnv

from rlcourse.algorithms.planning import action_values
from rlcourse.engine.settings import check_number
from rlcourse.exact.solver import solve
from rlcourse.inspection.blame import describe, returned
from rlcourse.inspection.versions import newest
from rlcourse.views.activity import Activity, Slider, Toggle
from rlcourse.views.maps import grid, value_range
from rlcourse.views.panels import Bars, Columns, Curves, History
from rlcourse.views.shell import Lab
from rlcourse.worlds.lake import LAKE
from rlcourse.worlds.layout import NAMES, Layout
from rlcourse.worlds.map_text import Map, read_map

Sweep = Callable[[dict, np.ndarray, float], np.ndarray]

MOST_CELLS = 2_500
SETTLED = 1e-8  # a sweep that changes no value by this much is the last


def bellman_lab(sweep: Sweep, map: Map = LAKE, *, gamma: float = 0.9, slip: float = 2 / 3) -> Lab:
    """Repeat `v = sweep(P, v, gamma)` on a frozen lake, beside the exact values.

    `slip` is the chance of sliding to one side or the other.
    """
    if not callable(sweep):
        raise ValueError("Pass the function sweep(P, v, gamma) itself, without calling it.")
    rows = read_map(map, obstacle="H")
    if len(rows) * len(rows[0]) > MOST_CELLS:
        raise ValueError(f"This lab takes up to {MOST_CELLS:,} cells. Use rl.solve for more.")
    return Lab(Sweeping(sweep, rows, gamma, slip))


class Sweeping(Activity):
    def __init__(self, sweep: Sweep, rows: list[str], gamma: float, slip: float) -> None:
        self.sweep, self.letters, self.width = sweep, list("".join(rows)), len(rows[0])
        self.gamma = check_number("gamma", gamma)
        self.picked = max(s for s, letter in enumerate(self.letters) if letter in "SF")
        self.painting = False
        self.controls = [
            Slider("γ", lambda: self.gamma, self.set_gamma),
            Slider("slip chance", lambda: self.slip, self.set_slip, step=1 / 30),  # a notch at 2/3
            Toggle("paint holes", lambda: self.painting, lambda on: setattr(self, "painting", on)),
        ]
        self.reset()
        self.set_slip(slip)
        self.changed_at.clear()

    def reset(self) -> None:
        self.sweep = newest(self.sweep)
        self.v = np.zeros(len(self.letters))
        self.sweeps, self.settled = 0, False
        self.gaps = History()
        self.changed_at: dict[str, int] = {}

    def set_gamma(self, gamma: float) -> None:
        self.gamma = check_number("gamma", gamma)
        self._rebuild("γ")

    def set_slip(self, slip: Any) -> None:
        if not (isinstance(slip, Real) and 0 <= float(slip) <= 1):
            raise ValueError(f"slip is a chance, so it must be from 0 to 1, not {slip!r}.")
        self.slip = float(slip)
        self._rebuild("slip")

    def click(self, cell: int) -> None:
        if not self.painting:
            self.picked = cell
        elif self.letters[cell] in "FH":
            self.letters[cell] = "H" if self.letters[cell] == "F" else "F"
            self._rebuild("map")

    def _rebuild(self, change: str) -> None:
        """The problem has changed. The values stay, so that the sweeps can be seen to mend them."""
        cells: Any = np.reshape(self.letters, (-1, self.width)).tolist()
        # Not through frozen_lake, which refuses a goal that painted holes have cut off.
        lake = FrozenLakeEnv(desc=cells, success_rate=1 - self.slip)
        self.P, self.exact = lake.P, solve(lake, self.gamma)
        self.layout = Layout(["".join(row) for row in cells])
        self.changed_at[change] = self.sweeps
        self.settled = False

    def step(self) -> None:
        if self.settled:
            return
        v = np.array(returned(self.sweep(self.P, self.v.copy(), self.gamma), self.sweep), float)
        if v.shape != self.v.shape:
            raise ValueError(
                f"{describe(self.sweep)} must return one value for each of the {len(self.v)} "
                f"states, but returned shape {v.shape}."
            )
        if not (np.abs(v) < 1e30).all():
            raise ValueError(f"{describe(self.sweep)} returned NaN, or values that have blown up.")
        self.v, self.settled = v, bool(np.abs(v - self.v).max() < SETTLED)
        self.sweeps += 1
        self.gaps.add(self.sweeps, self.gap())

    def gap(self) -> float:
        return float(np.abs(self.v - self.exact.v).max())

    def panels(self) -> Columns:
        q = action_values(self.P, self.v, self.gamma)
        # A map shows each row's maximum and points at it: make that maximum the learner's value.
        shown = q - q.max(axis=1, keepdims=True) + self.v[:, None]
        landings = {s for _, s, _, _ in self._outcomes(int(q[self.picked].argmax()))}
        shared: Any = {"scale": value_range(self.layout, self.exact.v), "clickable": True}
        outlines: Any = {"rings": [self.picked], "dashes": landings - {self.picked}}
        marks = sorted((sweep, change) for change, sweep in self.changed_at.items())
        return [
            [grid(self.layout, "V from your sweeps", shown, **outlines, **shared)],
            [grid(self.layout, "Exact V*", self.exact.q, **shared)],
            [
                Bars(f"Q in state {self.picked}", NAMES, q[self.picked].round(3).tolist()),
                Curves("Largest gap to V*", "sweep", [self.gaps.line()], marks=marks),
            ],
        ]

    def status(self) -> str:
        parts = [f"Sweep {self.sweeps:,}", f"largest gap to V*: {self.gap():.4f}"]
        if self.settled:
            parts.append("settled" if self.gap() < 1e-3 else "settled, but not on V*")
        if self.gamma > 0 and not self.exact.v[self.letters.index("S")]:
            parts.append("the goal is out of reach")
        return "  ·  ".join(parts) + "\n" + self._backup_in_numbers()

    def _outcomes(self, action: int) -> list[tuple[float, int, float, bool]]:
        return [outcome for outcome in self.P[self.picked][action] if outcome[0] > 0]

    def _backup_in_numbers(self) -> str:
        state = self.picked
        if self.letters[state] in "HG":
            place = "a hole" if self.letters[state] == "H" else "the goal"
            return f"State {state} is {place}. The episode is over and no reward is to come: V = 0."
        q = action_values(self.P, self.v, self.gamma)[state]
        best = int(q.argmax())
        terms = [
            f"{p:.3g} × ({reward:g} + {self.gamma:.3g} × {0 if over else self.v[s]:.3g})"
            for p, s, reward, over in self._outcomes(best)
        ]
        return (
            f"Q({state}, {NAMES[best]}) = {' + '.join(terms)} = {q[best]:.3g}\n"
            f"The next V({state}) should be max({', '.join(f'{x:.3g}' for x in q)}) = {q[best]:.3g}"
        )
