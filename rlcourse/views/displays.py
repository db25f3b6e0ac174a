"""The two ways rl.lab shows learning agents, each against the best truth that is known.

A grid world has exact values to compare with. Elsewhere there may be a bound on Q.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.envs.classic_control import CartPoleEnv, PendulumEnv

from rlcourse.exact.solver import solve
from rlcourse.views import explain
from rlcourse.views.maps import grid, open_cells, value_range
from rlcourse.views.panels import Bars, Columns, Panel, number
from rlcourse.views.scenes import actions_of, picture
from rlcourse.views.style import COLOURS
from rlcourse.worlds.layout import layout_of
from rlcourse.worlds.maze import Maze
from rlcourse.worlds.model import why_not_solvable


class GridDisplay:
    def __init__(self, runs: dict[str, Any]) -> None:
        self.runs = runs
        self.first = next(iter(runs.values()))
        self.in_maze = isinstance(self.first.env.unwrapped, Maze)
        self.unknown = why_not_solvable(self.first.env) or "gamma" not in self.first.names
        self.solved_for: Any = None
        self.outlines: dict[str, dict[str, Any]] = {}
        self._solve()

    def _solve(self) -> None:
        """Keep the exact values in step with γ and the walls."""
        env, gamma = self.first.env, self.first.value("gamma")
        layout: Any = layout_of(env)
        if self.solved_for == (layout, gamma):
            return
        self.solved_for = layout, gamma
        self.layout, self.open = layout, open_cells(layout)
        self.exact: np.ndarray | None = None
        self.exact_title = "Exact Q* is not known" if gamma is not None else "No gamma, so no Q*"
        if not self.unknown:
            try:
                self.exact = solve(env, gamma).q
                self.exact_title = f"Exact Q*, γ = {gamma:.4g}"
            except ValueError:
                self.exact_title = f"Q* is unbounded at γ = {gamma:.4g}"

    def columns(self) -> Columns:
        self._solve()
        tables = {name: run.agent.q_table() for name, run in self.runs.items()}
        # The truth sets the scale, unless the point is which agent strays further from it.
        scaled = [] if self.exact is None else [self.exact]
        if self.exact is None or len(tables) > 1:
            scaled += tables.values()
        ends = [end for q in scaled for end in value_range(self.layout, q.max(1))]
        shared: Any = {"scale": (min(ends), max(ends)), "clickable": self.in_maze}
        maps = [
            grid(
                self.layout,
                name or "Learned Q",
                tables[name],
                agent=run.observation,
                **self.outlines.get(name, {}),
                **shared,
            )
            for name, run in self.runs.items()
        ]
        maps.append(grid(self.layout, self.exact_title, self.exact, **shared))
        wide = maps[0].width > 2 * maps[0].height
        return [maps] if wide else [[each] for each in maps]

    def probe_title(self) -> str:
        return "Largest Q" if self.unknown else "Distance to Q* (RMS)"

    def probe(self, run: Any) -> float:
        self._solve()
        q = run.agent.q_table()[self.open]
        if self.exact is None:
            return float(q.max()) if self.unknown else math.nan
        return float(np.sqrt(np.mean((q - self.exact[self.open]) ** 2)))

    def levels(self) -> list[tuple[float, str]]:
        return []

    def explain(self, take_step: Callable[[], None]) -> str:
        before = {name: run.agent.q_table().copy() for name, run in self.runs.items()}
        lr = {name: run.value("lr") or 0 for name, run in self.runs.items()}
        take_step()
        lines = []
        for name, run in self.runs.items():
            step, after, names = run.last, run.agent.q_table(), actions_of(run.env)
            changed = ~np.isclose(before[name], after, rtol=0, atol=0, equal_nan=True)
            changed[step.state, step.action] = False
            plans = "planning_steps" in run.names
            imagined = np.flatnonzero(changed.any(1) & plans)
            self.outlines[name] = {"rings": [step.state], "dashes": list(imagined)}
            text = explain.update(
                step, names[step.action], before[name], after, lr[name], run.value("gamma") or 0
            )
            if len(imagined):
                text += f"  ·  imagined steps (dashed) changed {changed.sum()} more"
            elif changed.any():
                text += f"  ·  {changed.sum()} other entries changed"
            lines += [f"{name}: {text}"] if name else [explain.outcome(step, names), text]
        return "\n".join(lines)

    def forget_step(self) -> None:
        self.outlines = {}

    def hint(self) -> str:
        if self.exact is not None and len(self.runs) > 1:
            biases = []
            for name, run in self.runs.items():
                excess = run.agent.q_table().max(1) - self.exact.max(1)
                biases.append(f"{name} {number(excess[self.open].mean())}")
            return "Best value minus the exact one, averaged over the map:  " + ",  ".join(biases)
        walls = " Click a cell to build or remove a wall." if self.in_maze else ""
        return "Press Step to see one update in numbers." + walls


class SceneDisplay:
    def __init__(self, runs: dict[str, Any], bound: float | None) -> None:
        self.runs, self.bound = runs, bound
        self.first = next(iter(runs.values()))
        self.names = actions_of(self.first.env)
        self.v_range = (0.0, 0.0)  # so far. A lone bar on a scale of its own would never move.

    def columns(self) -> Columns:
        columns: list[list[Panel]] = []
        for (name, run), colour in zip(self.runs.items(), COLOURS, strict=False):
            names = list(self.names.values())
            scene = picture(run.env, run.observation, name or "The agent now", colour)
            bars = Bars("Q in this state", names, run.agent.q_values(run.observation), colour)
            if hasattr(getattr(run.agent, "network", None), "streams"):
                streams = run.agent.network.streams(run.agent.inputs([run.observation]))
                value, advantage = (stream.detach().cpu().numpy()[0] for stream in streams)
                # Any offset in A cancels out of Q, so its mean is taken away here too.
                apart = Bars("A − mean(A)", names, advantage - advantage.mean(), colour)
                seen = [*self.v_range, *value[np.isfinite(value)]]
                self.v_range = min(seen), max(seen)
                worth = Bars("V", [""], value, colour, "this state", self.v_range)
                columns += [[scene, bars], [worth, apart]]
            elif len(self.runs) > 1:
                columns.append([scene, bars])
            else:
                columns += [[scene], [bars]]
        return columns

    def probe_title(self) -> str:
        return "Max Q in the states visited"

    def probe(self, run: Any) -> float:
        return float(run.agent.q_values(run.observation).max())

    def levels(self) -> list[tuple[float, str]]:
        world = self.first.env.unwrapped
        if self.bound is not None:
            return [(self.bound, f"bound {self.bound:.4g}")]
        gamma = self.first.value("gamma")
        if isinstance(world, CartPoleEnv) and gamma is not None and gamma < 1:
            return [(1 / (1 - gamma), f"bound 1/(1−γ) = {1 / (1 - gamma):.4g}")]
        return [(0, "true Q ≤ 0")] if isinstance(world, PendulumEnv) else []

    def explain(self, take_step: Callable[[], None]) -> str:
        before = self.first.agent.q_values(self.first.observation).copy()
        take_step()
        step = self.first.last
        index = list(self.names).index(step.action)
        after = self.first.agent.q_values(step.state)[index]
        who = f"{name}: " if (name := next(iter(self.runs))) else ""
        change = f"went from {before[index]:.5g} to {after:.5g}"
        if after == before[index]:
            change = f"is still {after:.5g}"
        return f"{who}{explain.outcome(step, self.names)}\nQ of that state and action {change}"

    def forget_step(self) -> None:
        pass

    def hint(self) -> str:
        return self.first.note or ""
