"""The activity behind rl.lab: agents that learn under shared sliders, and their curves."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any

import gymnasium as gym
import numpy as np

from rlcourse.engine.job import CURE
from rlcourse.engine.live import KEPT, LiveRun
from rlcourse.engine.plan import Plan, make_plan
from rlcourse.engine.settings import SETTINGS, Setting
from rlcourse.engine.world import World
from rlcourse.inspection.versions import newest
from rlcourse.views.activity import Activity, Slider, Toggle
from rlcourse.views.displays import GridDisplay, SceneDisplay
from rlcourse.views.panels import Columns, Curves, History, number
from rlcourse.views.style import COLOURS
from rlcourse.worlds.layout import layout_of
from rlcourse.worlds.making import EnvLike, layers
from rlcourse.worlds.maze import Maze
from rlcourse.worlds.noise import NoisyRewards

DRAG_PAUSE = 1.0  # seconds; moves further apart than this are separate drags
NOTICE = 4.0  # seconds for which a refused click is explained
CONTROLS = {name: setting for name, setting in SETTINGS.items() if setting.slider}
CONTROLS["noise"] = Setting(0.0, slider=(2.0, 0.05), symbol="reward noise")


class Learning(Activity):
    def __init__(
        self,
        algorithm: Callable[..., Any],
        env: EnvLike,
        seed: int,
        variants: dict[str, dict[str, Any]],
        bound: float | None,
        smooth: int | None,
    ) -> None:
        self.algorithm, self.env, self.seed, self.variants = algorithm, env, seed, variants
        self.bound, self.smooth = bound, smooth
        self.moved: dict[str, Any] = {}
        self._begin()
        self.speed = 1000
        if "planning_steps" in self.first.names:  # imagined updates show only in slow steps
            self.speed = self.slow_speed = 100
        self.controls = [self._control(name) for name in CONTROLS if self._is_shared(name)]

    def _begin(self) -> None:
        world, algorithm = World(self.env, newest=True), newest(self.algorithm)
        variants = [
            {name: newest(x) for name, x in each.items()} for each in self.variants.values()
        ]
        self.plans = [make_plan(algorithm, world, settings) for settings in variants]
        self.runs = dict(zip(self.variants, map(self._start, self.plans), strict=True))
        self.first = next(iter(self.runs.values()))
        if len(self.runs) > 1 and (shared := self.first.reach.written & self.first.reach.names()):
            raise ValueError(f"The variants would all read and change `{min(shared)}`. {CURE}")
        grid = layout_of(self.first.env) is not None
        self.display = GridDisplay(self.runs) if grid else SceneDisplay(self.runs, self.bound)
        self.in_maze = isinstance(self.first.env.unwrapped, Maze)  # where every return is 1
        self.window = min(self.smooth or (30 if grid and not self.in_maze else 5), KEPT)
        self.scores = {name: History() for name in self.runs}
        self.probes = {name: History() for name in self.runs}
        self.counted = dict.fromkeys(self.runs, 0)
        self.marks: deque[tuple[int, str, str]] = deque(maxlen=12)
        self.marked_at = self.refused_at = -math.inf
        self.steps, self.next_sample = min(run.steps for run in self.runs.values()), 0
        self.detail = ""
        self._sample()

    def _start(self, plan: Plan) -> LiveRun:
        """With the sliders where they are, since a loop may read a setting only at its start."""
        for name in self.moved.keys() & plan.settings.keys():
            plan = plan.changed(name, self.moved[name])
        return LiveRun(plan, self.seed)

    def reset(self) -> None:
        self._begin()
        if "noise" in self.moved:
            self._apply("noise", self.moved["noise"])

    def step(self) -> None:
        for run in self.runs.values():
            if run.steps <= self.steps:  # a loop that yields once an episode gets ahead
                run.step()
        self.steps = min(run.steps for run in self.runs.values())
        if self.steps >= self.next_sample:
            self._sample()
        if self.detail:
            self.detail = ""
            self.display.forget_step()

    def slow_step(self) -> None:
        self.detail = self.display.explain(self.step)

    def click(self, cell: int) -> None:
        mazes = [run.env.unwrapped for run in self.runs.values()]
        if any(maze.s == cell for maze in mazes) or "".join(mazes[0].layout.cells)[cell] in "SG":
            self.refused_at = monotonic()
            return
        for maze in mazes:
            maze.toggle(cell)
        self.refused_at = -math.inf
        self._mark("wall", "wall")

    def panels(self) -> Columns:
        what = "Length" if self.in_maze else "Return"
        scores = self._curves(f"{what}, mean of last {self.window}", self.scores)
        scores.log = self.in_maze
        probes = self._curves(self.display.probe_title(), self.probes)
        probes.levels = self.display.levels()
        if probes.levels and (bound := probes.levels[0][0]) > 0:
            probes.log = any(max(line.y, default=0) > 30 * bound for line in probes.lines)
        columns = self.display.columns()
        if self.in_maze and len(self.runs) == 2 and len(columns) == 3:
            # Three mazes in a row would leave no room for the lengths, which tell agents apart.
            [first], [second], [exact] = columns
            return [[first, exact], [second, probes], [scores]]
        return [*columns, [scores, probes]]

    def status(self) -> str:
        parts, notes = [f"Step {self.steps:,}"], []
        for name, run in self.runs.items():
            who = f"{name}: " if name else ""
            recent = run.returns[-self.window :]
            score = f", mean return {number(float(np.mean(recent)))}" if len(recent) else ""
            parts.append(f"{who}episode {run.episodes + 1:,}{score}")
            if run.agent.diverged:
                notes.append(f"{who}Q has diverged: it is no longer finite. Lower lr, then Reset.")
        if self.first.value("lr") == 0 and not self.detail:
            notes.append("lr is 0, so nothing more is being learned. Drag it up to go on.")
        if self.first.plan.is_loop and self.first.note and self.moved:
            notes.append(self.first.note)
        if monotonic() < self.refused_at + NOTICE:
            notes.append("A wall cannot go on the start, the goal or the agent.")
        detail = "\n".join(notes) or self.detail or self.display.hint()
        return "  ·  ".join(parts) + "\n" + detail

    def _sample(self) -> None:
        """Add to the curves: less often as they lengthen, since their points get merged."""
        self.next_sample = self.steps + max(10, self.steps // 400)
        for name, run in self.runs.items():
            scores = run.lengths if self.in_maze else run.returns
            if fresh := run.episodes - self.counted[name]:
                self.counted[name] += fresh
                self.scores[name].add(
                    self.steps, float(np.mean(scores[-max(fresh, self.window) :]))
                )
            with np.errstate(all="ignore"):
                self.probes[name].add(self.steps, self.display.probe(run))

    def _curves(self, title: str, histories: dict[str, History]) -> Curves:
        lines = [histories[name].line(name, COLOURS[i]) for i, name in enumerate(histories)]
        return Curves(title, "steps", lines, marks=[(step, text) for step, _, text in self.marks])

    def _is_shared(self, name: str) -> bool:
        """A setting that tells the variants apart gets no slider, which would make them alike."""
        if name == "noise":
            return _noisy(self.first.env) is not None
        given = [settings.get(name) for settings in self.variants.values()]
        return name in self.first.names and all(value == given[0] for value in given)

    def _control(self, name: str) -> Slider | Toggle:
        ends = _label(name), partial(self._value, name), partial(self._move, name)
        if name == "replay":
            return Toggle(*ends)
        high, step = CONTROLS[name].slider or (1, 1)
        slider = Slider(*ends, CONTROLS[name].low, max(high, self._value(name)), step)
        if name == "lr" and (self.first.plan.has_network or 0 < self._value(name) < step):
            slider = Slider(*ends, 1e-5, 1.0, 0.05, log=True)
        slider.is_held = lambda: name in self.moved and self.plans[0].is_scheduled(name)
        slider.release = partial(self._release, name)
        return slider

    def _release(self, name: str) -> None:
        self.moved.pop(name, None)
        for run, plan in zip(self.runs.values(), self.plans, strict=True):
            run.set(name, plan.settings[name])
        self._mark(name, f"{_label(name)} schedule")

    def _value(self, name: str) -> Any:
        return _noisy(self.first.env).noise if name == "noise" else self.first.value(name)

    def _move(self, name: str, value: Any) -> None:
        self._apply(name, value)
        self.moved[name] = value
        shown = ("off", "on")[bool(value)] if name == "replay" else f"{value:.3g}"
        self._mark(name, f"{_label(name)} {shown}")

    def _apply(self, name: str, value: Any) -> None:
        for run in self.runs.values():
            if name == "noise":
                _noisy(run.env).noise = value
            else:
                run.set(name, value)

    def _mark(self, name: str, text: str) -> None:
        if self.marks and self.marks[-1][1] == name:
            at, dragging = self.marks[-1][0], monotonic() < self.marked_at + DRAG_PAUSE
            if at == self.steps or (dragging and at >= 0.85 * self.steps):
                self.marks.pop()  # one drag leaves one mark
        self.marks.append((self.steps, name, text))
        self.marked_at = monotonic()


def _label(name: str) -> str:
    return CONTROLS[name].symbol or name.replace("_", " ")


def _noisy(env: gym.Env) -> Any:
    return next((layer for layer in layers(env) if isinstance(layer, NoisyRewards)), None)
