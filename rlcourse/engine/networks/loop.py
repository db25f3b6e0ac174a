"""The loop that every network algorithm runs in: act, store, sample, update, copy."""

import itertools
from array import array
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import flatdim

from rlcourse.algorithms.exploration import epsilon_greedy
from rlcourse.algorithms.replay import ReplayBuffer
from rlcourse.engine.arguments import PICKER, calling, checked_action, new_memory
from rlcourse.engine.job import Unfaithful
from rlcourse.engine.networks.audit import Audit, admit
from rlcourse.engine.networks.buffers import OwnBuffers, SharedBuffer
from rlcourse.engine.networks.building import check_loss
from rlcourse.engine.networks.fast import StackedLearner
from rlcourse.engine.networks.plain import PlainLearner
from rlcourse.engine.plan import Plan
from rlcourse.engine.seeds import streams
from rlcourse.engine.stepping import START, RealWorld, Simulator, counted
from rlcourse.inspection.versions import unedited
from rlcourse.machine import check_bytes
from rlcourse.worlds.spaces import packed_zeros, packing

# An algorithm with no replay settings learns from each step as it happens.
_ONLINE: dict[str, Any] = {"buffer": ReplayBuffer, "buffer_size": 1, "replay": False}
_ONLINE |= {"batch_size": 1, "warmup": 0, "train_every": 1, "target_every": 10**12}


class Player:
    """One seed's way through its world: it picks actions, starts episodes and keeps the score."""

    def __init__(self, plan: Plan, seed: int, network: Any, simulator: Simulator | None) -> None:
        luck, self.explore = streams(seed), plan.settings["explore"]
        self.rng, self.max_steps = luck.agent_rng(), plan.settings["max_steps"]
        self.pick = calling(self.explore, *PICKER, plan.settings)
        self.wants_mask = "mask" in self.pick.uses
        self.world: Any = simulator and simulator.seeded(luck.world)
        if simulator is None:
            env = plan.world.new(luck.world)
            env = plan.world.bare(env) if plan.settings["fast"] else env
            self.world = RealWorld(env, luck.world, packing(env.observation_space))
        now = (self.rng, 0, 0, *plan.scheduled_at(0), plan.numbers)
        self.memory = new_memory(plan.settings, (None, *now), network)
        self.now, self.state, self.count = (self.memory, *now), self.world.reset(), START
        self.returns, self.lengths, self.values = array("d"), array("q"), array("d")
        self.predicted, self.finished = 0.0, False

    def step(self, values: Any, best: float, scheduled: list[float], numbers: Any) -> Any:
        """Act on this state's Q-values, and return the step."""
        state, world, (time, episode, _, _) = self.state, self.world, self.count
        if self.finished:  # it is only keeping its place in the batch
            return state, 0, 0.0, state, True, False
        self.now = now = (self.memory, self.rng, episode, time, scheduled[0], scheduled[1], numbers)
        action = self.pick(now, values, state, world.mask(state) if self.wants_mask else None)
        if type(action) is not int or not 0 <= action < len(values):
            action = checked_action(action, len(values), self.explore)
        next_state, reward, terminated, _ = outcome = world.move(state, action, time)
        self.count, truncated, length, total = counted(self.count, outcome, self.max_steps)
        self.state, self.predicted = next_state, self.predicted + best
        if terminated or truncated:
            self.returns.append(total)
            self.lengths.append(length)
            self.values.append(self.predicted / length)
            self.state, self.predicted = world.reset(), 0.0
        return state, action, reward, next_state, terminated, truncated


def check_memory(plan: Plan) -> None:
    check_bytes(bytes_per_seed(plan), "One seed", "hidden units, batch_size or buffer_size")


class NetworkRun:
    """Some seeds learning in lock step. If their code cannot be recorded, there can be only one."""

    def __init__(self, plan: Plan, seeds: list[int], simulator: Simulator | None = None) -> None:
        self.plan, self.settings = plan, _ONLINE | plan.settings
        self.note: str | None = None
        check_memory(plan)
        check_loss(plan)
        space, count, fast = plan.env.observation_space, len(seeds), plan.settings["fast"]
        self.learners = [PlainLearner(plan, seed) for seed in seeds]
        self.states = packed_zeros(space, count)
        self.batch = _empty_steps(space, count, self.settings["batch_size"])
        self.learner: Any = self.learners[0]
        try:
            audit = fast and Audit(admit(plan, self.learners[0]), self.learners)
        except Unfaithful as reason:  # none of the code has been tried, so there is nothing to undo
            audit = None
            self.go_plain(reason)
        if audit:
            self.learner = StackedLearner(plan, audit, self.states, self.batch)
        networks = [learner.online for learner in self.learners]
        self.players = [
            Player(plan, *pair, simulator) for pair in zip(seeds, networks, strict=True)
        ]
        # Our own picker and buffer are known to mean the same on lists, and on many seeds at once.
        self.as_lists = fast and unedited(self.settings["explore"], epsilon_greedy)
        shared = fast and unedited(self.settings["buffer"], ReplayBuffer)
        example = _empty_steps(space, count)
        self.buffers = (SharedBuffer if shared else OwnBuffers)(
            self.settings, example, self.players
        )
        self.clocks = np.zeros(count, int)  # each seed's episodes or steps, whichever is the budget
        self.steps = self.updates = 0

    @property
    def fast(self) -> bool:
        return isinstance(self.learner, StackedLearner)

    @property
    def agent(self) -> Any:
        """The first seed's."""
        return self.learners[0].agent

    def go_plain(self, reason: Unfaithful) -> None:
        if len(self.learners) > 1:
            raise reason
        self.learner = self.learners[0]
        self.note = f"Running seed by seed in plain torch, which is slower: {reason}."

    def step(self) -> None:
        """Every seed takes one step and, when it is time, makes one update."""
        plan, settings, players = self.plan, self.settings, self.players
        scheduled = plan.scheduled_at(self.clocks)

        self.states[:] = [player.state for player in players]
        q = self.learner.q_values(self.states)
        rows, best = q.tolist() if self.as_lists else q.astype(float), q.max(axis=1).tolist()
        numbers = itertools.repeat(plan.numbers)
        self.buffers.add(list(map(Player.step, players, rows, best, scheduled, numbers)))
        self.steps += 1
        by_episode = plan.unit == "episodes"
        self.clocks[:] = [player.count[1] for player in players] if by_episode else self.steps

        if self.steps >= settings["warmup"] and self.steps % settings["train_every"] == 0:
            self.buffers.fill(self.batch, settings["replay"])
            nows = [player.now for player in players]
            self.learner.update(self.batch, nows, [lr for lr, _ in scheduled])
            self.updates += 1
            if self.updates % settings["target_every"] == 0:
                self.learner.freeze()

    def replan(self, plan: Plan, changed: str) -> None:
        """Go on with another value of one setting."""
        self.plan, self.settings = plan, _ONLINE | plan.settings
        if self.fast and changed in self.learners[0].call.uses:
            self.learner.record(plan)


def _empty_steps(space: Space, *leading: int) -> list[np.ndarray]:
    state, next_state = packed_zeros(space, *leading), packed_zeros(space, *leading)
    reward, terminated, truncated = np.zeros((3, *leading), np.float32)
    return [state, np.zeros(leading, np.int64), reward, next_state, terminated, truncated]


def weight_bytes(plan: Plan) -> int:
    """About how large one network is, judged by its widths."""
    return 4 * sum(inputs * outputs for inputs, outputs in itertools.pairwise(_widths(plan)))


def bytes_per_seed(plan: Plan) -> int:
    """About what one seed needs while it trains: buffer, weights and a batch's activations."""
    settings = _ONLINE | plan.settings
    row = sum(field.nbytes for field in _empty_steps(plan.env.observation_space, 1))
    activations = 4 * settings["batch_size"] * sum(_widths(plan))
    world = len(plan.world.frozen.data) if plan.world.frozen else 0
    return world + row * settings["buffer_size"] + 8 * weight_bytes(plan) + 12 * activations


def _widths(plan: Plan) -> list[int]:
    inputs, actions = flatdim(plan.env.observation_space), flatdim(plan.env.action_space)
    return [inputs, *(plan.settings.get("hidden") or ()), actions]
