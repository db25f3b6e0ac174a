"""A Gymnasium environment's table `P` as flat arrays, and whether that table can be trusted."""

from itertools import chain
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium import wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.spaces import Discrete

from rlcourse.worlds.making import layers
from rlcourse.worlds.maze import Maze
from rlcourse.worlds.noise import NoisyRewards
from rlcourse.worlds.tables import TableEnv, Transitions

# These step by drawing one outcome from P. A subclass is listed before its parent.
_TABLE_WORLDS = (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv, Maze, TableEnv)
TRANSPARENT = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)
SAME_ON_AVERAGE = (
    *TRANSPARENT,
    NoisyRewards,
    wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo,
    wrappers.RenderCollection,
    wrappers.HumanRendering,
)


class Model(NamedTuple):
    """Every outcome in `P`, in P's own order, with states and actions counted from 0.

    The outcomes of `pair = state * n_actions + action` are rows `first[pair]:first[pair + 1]`.
    """

    n_states: int
    n_actions: int
    first: np.ndarray
    probability: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray
    terminated: np.ndarray
    start: np.ndarray  # each state's chance to begin an episode; all 0 if the world does not say


def model_of(env: gym.Env, P: Transitions | None = None) -> Model:
    """Read `env.unwrapped.P`, or another table `P` for the same states and actions."""
    world: Any = env.unwrapped
    if reason := _why_no_table(world):
        raise ValueError(f"{type(world).__name__} has no model to read: {reason}.")
    states, actions = _members(world.observation_space), _members(world.action_space)
    P = world.P if P is None else P
    try:
        pairs = [row[action] for row in map(P.__getitem__, states) for action in actions]
        numbers = np.fromiter(chain.from_iterable(chain.from_iterable(pairs)), float)
        counts = np.fromiter(map(len, pairs), np.int64, len(pairs))
        probability, next_state, reward, terminated = numbers.reshape(counts.sum(), 4).T.copy()
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(
            "P[state][action] must be a list of (probability, next_state, reward, terminated) "
            f"for every state and action ({type(error).__name__}: {error})."
        ) from error

    next_state -= states.start
    pair = np.repeat(np.arange(len(pairs)), counts)
    totals = np.bincount(pair, probability, len(pairs))
    is_state = (next_state >= 0) & (next_state < len(states)) & (next_state == next_state.round())
    for fault, where in {
        "a negative probability": pair[probability < 0],
        "probabilities that do not add up to 1": np.flatnonzero(~(abs(totals - 1) <= 1e-6)),
        "a next state outside the observation space": pair[~is_state],
        "a reward that is not a finite number": pair[~np.isfinite(reward)],
    }.items():
        if where.size:
            state, action = divmod(where[0], len(actions))
            raise ValueError(f"P[{states[state]}][{actions[action]}] has {fault}.")

    start = np.array(getattr(world, "initial_state_distrib", np.zeros(len(states))), dtype=float)
    if start.shape != (len(states),):
        raise ValueError(f"initial_state_distrib must hold {len(states)} probabilities.")
    first = np.concatenate(([0], counts.cumsum()))
    outcomes = probability, next_state.astype(np.int64), reward, terminated.astype(bool)
    return Model(len(states), len(actions), first, *outcomes, start)


def why_not_modelled(env: gym.Env) -> str | None:
    """None if `P`, the start and the step limit are the whole truth about stepping `env`.

    Then each reset and each step makes one uniform draw, and takes the first outcome whose
    cumulative probability exceeds it. Anything that might act otherwise gets a short reason.
    """
    world: Any = env.unwrapped
    if reason := _why_no_table(world) or _why_altered(env, TRANSPARENT):
        return reason
    if not isinstance(world, _TABLE_WORLDS):
        return f"{type(world).__name__} has a step method of its own"
    spaces: list[Any] = [world.observation_space, world.action_space]
    if any(space.start != 0 for space in spaces):
        return "its states or actions are not counted from 0"
    return None


def why_not_solvable(env: gym.Env) -> str | None:
    """None if `P` gives the true next states and expected rewards of `env`; else a short reason.

    A class written from scratch is taken at its word when it offers a `P`.
    """
    return _why_no_table(env.unwrapped) or _why_altered(env, SAME_ON_AVERAGE)


def step_limit(env: gym.Env) -> int | None:
    """The number of steps after which an episode is truncated, or None if it never is."""
    limits = [w._max_episode_steps for w in layers(env) if isinstance(w, wrappers.TimeLimit)]
    return int(min(limits)) if limits else None


def _why_no_table(world: gym.Env) -> str | None:
    if getattr(world, "P", None) is None:
        return "it has no table of transitions P"
    if not all(isinstance(s, Discrete) for s in (world.observation_space, world.action_space)):
        return "its observations and actions are not both Discrete"
    return None


def _why_altered(env: gym.Env, harmless: tuple[type, ...]) -> str | None:
    world = env.unwrapped
    for wrapper in layers(env)[:-1]:
        if type(wrapper) not in harmless:
            return f"the {type(wrapper).__name__} wrapper may change what it does"
    for method in ("step", "reset"):
        replaced = [vars(layer)[method] for layer in layers(env) if method in vars(layer)]
        if not all(hasattr(each, "only_checks") for each in replaced):
            return f"its {method} method has been replaced"
        parent = next((kind for kind in _TABLE_WORLDS if isinstance(world, kind)), type(world))
        if getattr(type(world), method) is not getattr(parent, method):
            return f"{type(world).__name__} has a {method} method of its own"
    if getattr(world, "fickle_passenger", False):
        return "the fickle passenger is not part of P"
    return None


def _members(space: Discrete) -> range:
    return range(int(space.start), int(space.start + space.n))
