"""What training gives back, and the questions that can be asked of it."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rlcourse.engine.job import SeedResult
from rlcourse.engine.plan import Plan
from rlcourse.engine.settings import check_number
from rlcourse.machine import small_network_mode
from rlcourse.scoring import Scorer
from rlcourse.statistics import trailing_mean
from rlcourse.views.plots import plot_runs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POINTS = 400  # on a curve against steps


class Runs:
    """One algorithm's runs. In each list and array, index i is the i-th seed."""

    def __init__(self, plan: Plan, seeds: list[int], results: list[SeedResult]) -> None:
        self.plan, self.seeds = plan, seeds
        self._scorer = Scorer(plan, seeds, results)
        self.fast = all(result.fast for result in results)
        self.steps = np.array([result.steps for result in results])
        self.agents = [result.agents[-1] for result in results]
        self.checkpoints = {
            clock: [result.agents[k] for result in results]
            for k, clock in enumerate(plan.checkpoints)
        }
        self.returns = self._gathered([result.returns for result in results])
        self.lengths = self._gathered([result.lengths for result in results])
        values = [result.values for result in results]
        self.values = None if None in values else self._gathered(values)

    def _gathered(self, rows: list[Any]) -> Any:
        """An array [seed, episode] if there is a budget of episodes, and else a list of rows."""
        shape, kind = (len(rows), self.plan.budget), rows[0].typecode
        gathered: Any = np.empty(shape, kind) if self.plan.unit == "episodes" else list(rows)
        for i, row in enumerate(rows):
            gathered[i] = np.array(row)
            del row[:]  # so that no score is held twice
        return gathered

    def __repr__(self) -> str:
        plan = self.plan
        return (
            f"<{plan.algorithm.__name__}: {len(self.seeds)} seeds of {plan.budget:,} {plan.unit}>"
        )

    @property
    def diverged(self) -> np.ndarray:
        """True for each seed whose values have become infinite or NaN."""
        return np.array([agent.diverged for agent in self.agents])

    def q_tables(self, at: int | None = None) -> np.ndarray:
        """Q[seed, state, action] at the end, or `at` a checkpoint."""
        return np.stack([agent.q_table() for agent in self._agents(at)])

    def success(self, at: int | None = None) -> np.ndarray:
        """Each greedy policy's exact chance of reaching the goal within the step limit."""
        return self._scorer.success(self.q_tables(at), self._steps_at(at))

    def evaluate(self, episodes: int = 10, at: int | None = None) -> np.ndarray:
        """Each agent's mean return over new greedy episodes on the real environment."""
        episodes, _ = check_number("episodes", episodes), self._agents(at)
        stop = -1 if at is None else list(self.checkpoints).index(at)
        with small_network_mode():
            return self._scorer.evaluate(episodes, stop, self._steps_at(at))

    def _steps_at(self, at: int | None) -> np.ndarray:
        if at is None:
            return self.steps
        by_steps = self.plan.unit == "steps"
        return np.full(len(self.seeds), at) if by_steps else self.lengths[:, :at].sum(axis=1)

    def _agents(self, at: int | None) -> list[Any]:
        if at is not None and at not in self.checkpoints:
            raise ValueError(
                f"There is no checkpoint at {at}; there are {list(self.checkpoints) or 'none'}. "
                "Training with checkpoints=20 keeps 20, evenly spaced."
            )
        return self.agents if at is None else self.checkpoints[at]

    def curves(
        self, of: str = "returns", by: str | None = None, smooth: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """x and y[seed, x]: the mean of the latest `smooth` episodes, `by` episodes or steps.

        Only the stretch that every seed covers is included, so no mean leaves a seed out.
        """
        by = by or self.plan.unit
        kinds = ["returns", "lengths"] + ["values"] * (self.values is not None)
        if of not in kinds or by not in ("episodes", "steps"):
            raise ValueError(f"`of` must be one of {kinds}, and `by` 'episodes' or 'steps'.")
        smooth = check_number("smooth", smooth)
        rows = [trailing_mean(row, smooth) for row in getattr(self, of)]
        common = min(map(len, rows))
        if common == 0:
            raise ValueError("A seed has not finished a single episode. Train for more steps.")
        if by == "episodes":
            return np.arange(1, common + 1), np.stack([row[:common] for row in rows])
        ends = [np.cumsum(lengths) for lengths in self.lengths]
        first = max(end[0] for end in ends)
        x = np.linspace(first, max(first, self.steps.min()), POINTS)
        latest = [np.searchsorted(end, x, side="right") - 1 for end in ends]
        return x, np.stack([row[k] for row, k in zip(rows, latest, strict=True)])

    def mean_return(self) -> np.ndarray:
        """Each seed's mean return over all its training episodes."""
        return np.array([row.mean() if len(row) else np.nan for row in self.returns])

    def to_csv(self, path: str | Path) -> None:
        """Write one row for each finished episode of each seed."""
        with Path(path).expanduser().open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["seed", "episode", "steps_so_far", "length", "return"])
            for seed, returns, lengths in zip(self.seeds, self.returns, self.lengths, strict=True):
                rows = zip(
                    lengths.cumsum().tolist(), lengths.tolist(), returns.tolist(), strict=True
                )
                writer.writerows((seed, episode, *row) for episode, row in enumerate(rows, 1))

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the mean over seeds with its 95% interval.

        `of`, `by` and `smooth` are as in `curves`. The rest, such as `label`, are matplotlib's.
        """
        return plot_runs(self, ax, **options)
