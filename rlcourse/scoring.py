"""Score trained agents on the world that each one trained on, as it was at the time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium as gym
import numpy as np

from rlcourse.engine.arguments import parameters
from rlcourse.engine.copying import Frozen
from rlcourse.engine.job import SeedResult
from rlcourse.engine.plan import Plan
from rlcourse.engine.seeds import LentGenerators, streams
from rlcourse.engine.stepping import START, RealWorld, counted, simulator_of
from rlcourse.engine.world import METHODS
from rlcourse.exact.solver import success
from rlcourse.inspection.reach import Reach
from rlcourse.inspection.snapshot import Snapshot
from rlcourse.worlds.maze import Maze
from rlcourse.worlds.model import why_not_solvable

SIDE_BY_SIDE = 20  # episodes, so that a network sees a batch


class Scorer:
    """`stop` counts the checkpoints and then the end; `steps` is each seed's steps by then."""

    def __init__(self, plan: Plan, seeds: list[int], results: list[SeedResult]) -> None:
        self.plan, self.seeds, self.results = plan, seeds, results
        self.reach = Reach(*plan.world.code, calls=METHODS)
        self.variables = Snapshot(self.reach)
        self.masked = not plan.is_loop and "mask" in parameters(plan.settings["explore"], 1)
        world = plan.env.unwrapped
        self.change_at = world.change_at if isinstance(world, Maze) else None

    def success(self, q: np.ndarray, steps: np.ndarray) -> np.ndarray:
        env = self.plan.env
        if reason := why_not_solvable(env):
            raise ValueError(f"There is no exact score here: {reason}. Use runs.evaluate().")
        if self.masked and self.plan.world.simulator is None:
            raise ValueError("Only stepping this world tells its masks. Use runs.evaluate().")
        q = np.where(simulator_of(env).masks, q, -np.inf) if self.masked else q
        policies = q.argmax(axis=2) + self.results[0].agents[0].action_space.start
        limit = min(self.plan.settings["max_steps"], *(x.own_limit for x in self.results))
        scores, later = np.empty(len(q)), self._has_changed(steps)
        for changed in set(later.tolist()):
            world = env if self.change_at is None else self._fresh(changed)
            scores[later == changed] = success(world, policies[later == changed], limit)
        return scores

    def evaluate(self, episodes: int, stop: int, steps: np.ndarray) -> np.ndarray:
        totals, fresh = np.zeros(len(self.seeds)), dict[bool, list[gym.Env]]()
        bare = self.plan.world.bare
        for i, changed in enumerate(self._has_changed(steps)):
            luck, left = streams(self.seeds[i]).evaluation, self.results[i].worlds[stop]
            seeds: list[Any] = np.random.default_rng(luck).integers(2**32, size=episodes).tolist()
            with self._variables_as_they_were(), LentGenerators(luck, self.reach.generators):
                if left is None:
                    count = 0 if changed in fresh else min(episodes, SIDE_BY_SIDE)
                    envs = fresh.setdefault(
                        changed, [bare(self._fresh(changed)) for _ in range(count)]
                    )
                else:  # a new seed might make it another world, so it goes on with new luck instead
                    envs, seeds = self._copies(left, seeds), [None] * episodes
                for done in range(0, episodes, len(envs)):
                    worlds = list(map(RealWorld, envs, seeds[done : done + len(envs)]))
                    totals[i] += self._greedy_total(self.results[i].agents[stop], worlds)
        return totals / episodes

    def _copies(self, left: Frozen | gym.Env, seeds: list[int]) -> list[gym.Env]:
        if not isinstance(left, Frozen):
            return [left]
        alone = self.reach.written or self.reach.containers or len(left.data) > 2**16
        return [left.thaw(seed) for seed in seeds[: 1 if alone else SIDE_BY_SIDE]]

    @contextmanager
    def _variables_as_they_were(self) -> Iterator[None]:
        now = Snapshot(self.reach)
        try:
            self.variables.changes(undo=True)
            yield
        finally:
            now.changes(undo=True)

    def _has_changed(self, steps: np.ndarray) -> np.ndarray:
        return steps > (np.inf if self.change_at is None else self.change_at)

    def _fresh(self, changed: bool) -> gym.Env:
        env = self.plan.world.new()
        if isinstance(env.unwrapped, Maze):
            env.unwrapped.change_at = 0 if changed else None
        return env

    def _greedy_total(self, agent: Any, worlds: list[RealWorld]) -> float:
        """The sum of the returns of one episode in each world."""
        playing, earned = {world: (world.reset(), START) for world in worlds}, 0.0
        while playing:
            q = agent.q_rows([state for state, _ in playing.values()])
            if self.masked:
                q = np.where([world.mask(None) for world in playing], q, -np.inf)
            for world, action in zip(list(playing), q.argmax(axis=1).tolist(), strict=True):
                outcome = world.move(None, action, 0)
                count, _, _, total = counted(
                    playing[world][1], outcome, self.plan.settings["max_steps"]
                )
                playing[world] = outcome[0], count
                if count[1]:
                    earned += total
                    del playing[world]
        return earned
