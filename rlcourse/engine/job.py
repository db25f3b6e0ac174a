"""One plan being trained over some seeds, none of which may leave anything for the next."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from rlcourse.engine.arguments import BUFFER
from rlcourse.engine.plan import Plan
from rlcourse.engine.seeds import LentGenerators, streams
from rlcourse.engine.settings import SCHEDULED
from rlcourse.engine.world import METHODS
from rlcourse.inspection.reach import Reach
from rlcourse.inspection.snapshot import Snapshot

CURE = "Keep what a seed learns in `memory`, or ask for `time` or `episode`."
WATCHED = 12  # seeds, for the curve beside the progress bar


class Unfaithful(Exception):
    """A fast path might not give what plain Python does. The message says why."""


class SeedResult(NamedTuple):
    returns: Any  # one entry for each finished episode
    lengths: Any
    values: Any  # networks only: each episode's mean of max Q
    steps: int
    agents: list[Any]  # one at each checkpoint, and then the final one
    fast: bool
    worlds: list[Any]  # its environment as it was when each agent was kept, where that matters
    own_limit: int  # the time limit that the environment showed, if it has one of its own


def reach_of(plan: Plan) -> Reach:
    """All that the learner's code in this plan can get at while it runs."""
    settings = [value for name, value in plan.settings.items() if name not in SCHEDULED]
    calls = ("__init__", "forward", *METHODS, *BUFFER)
    reach = Reach(plan.algorithm, *settings, *plan.world.code, calls=calls)
    for name in filter(plan.is_scheduled, SCHEDULED) if reach.written else ():
        if shared := Reach(plan.settings[name]).names() & reach.written:
            raise _late_schedule(min(shared))
    return reach


def _late_schedule(variable: str) -> ValueError:
    return ValueError(
        f"A schedule is worked out before training, so it cannot follow `{variable}`. "
        f"Work the number out in the rule or the picker instead. {CURE}"
    )


class Job:
    """`progress` is told the share that is done, and `note` what the learner should know."""

    def __init__(
        self,
        plan: Plan,
        seeds: list[int],
        progress: Callable[[float], None],
        note: Callable[[str], None],
    ) -> None:
        self.plan, self.seeds, self.progress, self.note = plan, seeds, progress, note
        self.reach = reach_of(plan)
        if len(seeds) > 1 and (used_up := self.reach.iterators()):
            raise ValueError(f"The seeds would all draw on one iterator, `{used_up[0]}`. {CURE}")
        self.start = Snapshot(self.reach)
        self.scheduling = Reach(*(plan.settings.get(name) for name in SCHEDULED))
        self._unscheduled = Snapshot(self.scheduling)
        # The first seeds' returns and lengths, as they grow.
        self.scores: list[tuple[Any, Any]] = []
        self.uses_every_core = False

    def watch(self, *runs: Any) -> None:
        self.scores += [(run.returns, run.lengths) for run in runs[: WATCHED - len(self.scores)]]

    def tidy(self) -> None:
        """Put the learner's variables back, for another job that is to start from them."""
        self.start.changes(undo=True)
        self._unscheduled.changes(undo=True)

    @contextmanager
    def fresh_start(self, seed: int) -> Iterator[LentGenerators]:
        """Variables are as they were when the job began, and all luck is this seed's."""
        if (changed := self.start.changes(undo=True)) and seed != self.seeds[0]:
            self.note(
                f"Your code changes `{changed[0]}`. Each seed starts from its present value, and "
                f"it is left as the last seed leaves it. {CURE}"
            )
        lent = LentGenerators(streams(seed).other, self.reach.generators)
        self.plan.schedule  # noqa: B018 (worked out now, since a schedule may change a variable)
        scheduled = Snapshot(self.scheduling)
        with lent, np.errstate(over="ignore", invalid="ignore"):  # divergence is reported once
            yield lent
        if changed := scheduled.changes():
            raise _late_schedule(changed[0])
