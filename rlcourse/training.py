"""`rl.train` and `rl.sweep`: the front door."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from rlcourse.engine.plan import Plan, make_plan
from rlcourse.engine.seeds import seed_list
from rlcourse.engine.workers.sharing import Training
from rlcourse.engine.world import World
from rlcourse.inspection.blame import describe
from rlcourse.inspection.bytecode import operations
from rlcourse.inspection.versions import is_replaced, newest, unedited
from rlcourse.interrupts import interruptible
from rlcourse.runs import Runs
from rlcourse.views.plots import plot_sweep
from rlcourse.views.progress import Report, reporting
from rlcourse.worlds.making import EnvLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_COMBINATIONS = 10_000


@interruptible()
def train(
    algorithm: Callable[..., Any], env: EnvLike, seeds: int | Sequence[int] = 10, **settings: Any
) -> Runs:
    """Train one agent for each seed. `seeds` is a sequence, or a count n for 0 to n - 1.

    The budget, for each seed, is `episodes` or `steps`. `lr` and `epsilon` take a number or a
    schedule such as `rl.decay(0.5, 0.05)`. Settings left out take the algorithm's defaults.
    `fast=False` runs the code just as it is written, on the real environment.
    """
    chosen, plan = seed_list(seeds), make_plan(algorithm, env, settings)
    with reporting(f"{plan.algorithm.__name__}, {len(chosen):,} seeds") as report:
        (runs,) = train_plans([plan], chosen, report)
        return runs


def train_plans(plans: Iterable[Plan], seeds: list[int], report: Report) -> Generator[Runs]:
    """All but the last put the learner's variables back."""
    todo = deque(plans)
    for code in (x for plan in todo for x in (plan.algorithm, *plan.settings.values())):
        if is_replaced(code) and not unedited(code, newest(code)):
            report.note(
                f"This trains an older `{code.__name__}` than the one in your cell. To train the "
                "newest, first run again the cell that stored it, as in a dict of settings."
            )
    with closing(Training(todo, seeds, report).results()) as trained:
        for plan, results in trained:
            yield _checked(Runs(plan, seeds, results), report)


def _checked(runs: Runs, report: Report) -> Runs:
    _check_learned(runs)
    if diverged := runs.diverged.sum():
        report.note(
            f"{diverged} of {len(runs.seeds)} seeds diverged: their Q-values are infinite or NaN. "
            "Lower lr, or check the update. They are kept, and marked in runs.diverged."
        )
    return runs


def _check_learned(runs: Runs) -> None:
    """A rule that returns its result, and leaves the table alone, would seem to learn nothing."""
    plan = runs.plan
    if not plan.is_table or any((x.q != plan.settings["initial"]).any() for x in runs.agents):
        return
    steps = itertools.pairwise(operations(plan.algorithm.__code__))
    if np.any(runs.mean_return()) and any(
        b.name == "RETURN_VALUE" and a.argument is not None for a, b in steps
    ):
        raise ValueError(
            f"{describe(plan.algorithm)} returns a result, but the table never changed. "
            "A rule changes `q` in place, as in q[step.state, step.action] += ..."
        )


@interruptible()
def sweep(
    algorithm: Callable[..., Any],
    env: EnvLike,
    seeds: int | Sequence[int] = 10,
    score: Callable[[Runs], Any] | None = None,
    **settings: Any,
) -> "Sweep":
    """Like `rl.train`, but a setting given as a list is tried at each of its values.

    `score(runs)` gives one number for each seed; by default, its mean return in training.
    """
    varied = {name: values for name, values in settings.items() if _is_list(name, values)}
    shape = tuple(map(len, varied.values()))
    if not varied or not 0 < math.prod(shape) <= MAX_COMBINATIONS:
        raise ValueError(
            "Give at least one setting as a list, such as lr=[0.1, 0.5], "
            f"for 1 to {MAX_COMBINATIONS:,} combinations in all."
        )
    chosen = seed_list(seeds)
    scores: list[np.ndarray] = []
    world = World(env)
    plans = (  # all checked before any is trained, and each let go once it has been
        make_plan(algorithm, world, settings | dict(zip(varied, values, strict=True)))
        for values in itertools.product(*varied.values())
    )
    with (
        reporting(f"{math.prod(shape):,} combinations of {len(chosen):,} seeds") as report,
        closing(train_plans(plans, chosen, report)) as trained,
    ):
        for runs in trained:
            scores.append(np.asarray(score(runs) if score else runs.mean_return(), float))
            if scores[-1].shape != (len(chosen),):
                raise ValueError("score must return one number for each seed.")
    label = getattr(score, "__name__", "") if score else "mean return in training"
    label = label.replace("_", " ").replace("<lambda>", "") or "score"
    return Sweep({k: list(v) for k, v in varied.items()}, np.reshape(scores, (*shape, -1)), label)


@dataclass
class Sweep:
    """`scores[i, j, seed]` belongs to the i-th value of one setting and the j-th of the next."""

    settings: dict[str, list[Any]]
    scores: np.ndarray = field(repr=False)
    label: str

    @property
    def best(self) -> dict[str, Any]:
        """The combination with the highest mean score."""
        means = self.scores.mean(axis=-1)
        place = np.unravel_index(np.nanargmax(means), means.shape)
        return {name: xs[i] for (name, xs), i in zip(self.settings.items(), place, strict=True)}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """For one setting, means with 95% intervals; for two, a heat map of means."""
        return plot_sweep(self, ax)


def _is_list(name: str, values: Any) -> bool:
    if not isinstance(values, list | tuple | range | np.ndarray):
        return False
    return name != "hidden" or all(isinstance(value, list | tuple) for value in values)
