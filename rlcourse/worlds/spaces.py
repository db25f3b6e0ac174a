"""Translate between an environment's own terms and what tables and networks work with."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from gymnasium import Env, Space, spaces


def discrete_actions(space: Space) -> spaces.Discrete:
    """The action space, if a value-based agent can use it."""
    if isinstance(space, spaces.Discrete):
        return space
    advice = "List those that you want, and then use gymnasium.wrappers.TransformAction(env, "
    advice += "lambda i: actions[i], gymnasium.spaces.Discrete(len(actions)))."
    if isinstance(space, spaces.Box) and space.is_bounded():
        advice = "Offer a few of them: gymnasium.wrappers.DiscretizeAction(env, bins=11)."
    raise ValueError(
        f"Q-learning compares a finite list of actions, but these are {space}. {advice}"
    )


def table_shape(env: Env) -> tuple[int, int]:
    return count_states(env.observation_space), int(discrete_actions(env.action_space).n)


def is_countable(space: Space) -> bool:
    if isinstance(space, spaces.Tuple | spaces.MultiDiscrete):
        return all(map(is_countable, _parts(space)))
    return isinstance(space, spaces.Discrete)


def all_observations(space: Space) -> list[Any]:
    """In the order of a table's rows."""
    if isinstance(space, spaces.Discrete):
        return list(range(space.start, space.start + space.n))
    tuples = itertools.product(*map(all_observations, _parts(space)))
    return list(tuples if isinstance(space, spaces.Tuple) else map(np.array, tuples))


def count_states(space: Space) -> int:
    """How many rows a table needs for these observations."""
    if isinstance(space, spaces.Discrete):
        return int(space.n)
    return math.prod(count_states(part) for part in _parts(space))


def numbering(space: Space) -> Callable[[Any], int]:
    """A function from an observation to its row in a table."""
    if isinstance(space, spaces.Discrete):
        return partial(_row, int(space.start), int(space.n))
    parts = _parts(space)
    return partial(_joint_row, [numbering(part) for part in parts], list(map(count_states, parts)))


def _row(start: int, count: int, observation: Any) -> int:
    try:
        if start <= observation < start + count and observation == int(observation):
            return int(observation) - start
    except (TypeError, ValueError):  # not a single number, such as the pair that reset returns
        pass
    raise ValueError(
        f"The agent's observations are the whole numbers from {start} to {start + count - 1}, "
        f"but this one is {observation!r}."
    )


def _joint_row(rows: list[Callable[[Any], int]], counts: list[int], observation: Any) -> int:
    if not hasattr(observation, "__len__") or len(observation) != len(rows):
        raise ValueError(f"An observation has {len(rows)} parts, but this one is {observation!r}.")
    joint = 0
    for row, count, part in zip(rows, counts, observation, strict=True):
        joint = joint * count + row(part)
    return joint


def _parts(space: Space) -> list[Space]:
    if isinstance(space, spaces.Tuple | spaces.MultiDiscrete):
        return [space[i] for i in range(len(space))]
    advice = "number the observations yourself, with gymnasium.wrappers.TransformObservation"
    if isinstance(space, spaces.Box) and space.is_bounded() and space.low.size <= 6:
        advice = "cut it into cells: gymnasium.wrappers.DiscretizeObservation(env, bins=10)"
    raise ValueError(
        f"A table has a row for each observation, but their space is {space}. "
        f"Use rl.dqn, or {advice}."
    )


def packing(space: Space) -> Callable[[Any], Any]:
    """A function from an observation to the compact form that a replay buffer keeps."""
    if isinstance(space, spaces.Discrete):
        return numbering(space)
    if isinstance(space, spaces.Box):
        return partial(_bytes if space.dtype == np.uint8 else _floats, space.shape)
    if isinstance(space, spaces.Dict | spaces.Tuple):
        keys = list(space.keys() if isinstance(space, spaces.Dict) else range(len(space)))
        return partial(_flatten, space, {key: packing(space[key]) for key in keys})  # type: ignore[index]
    if isinstance(space, spaces.MultiDiscrete | spaces.MultiBinary):
        return partial(_flatten, space, {})
    raise ValueError(
        f"A network needs observations that are a fixed count of numbers, not {space}. If that is "
        'one part of a Dict, keep the others: gymnasium.wrappers.FilterObservation(env, ["image"]).'
    )


def packed_zeros(space: Space, *leading: int) -> np.ndarray:
    """Room for packed observations."""
    if isinstance(space, spaces.Discrete):
        return np.zeros(leading, np.int64)
    if isinstance(space, spaces.Box):
        return np.zeros(
            (*leading, *space.shape), np.uint8 if space.dtype == np.uint8 else np.float32
        )
    return np.zeros((*leading, spaces.flatdim(space)), np.float32)


def _floats(shape: tuple[int, ...], observation: Any) -> np.ndarray:
    """A copy, since an environment may reuse its array. Numbers past the bounds do no harm."""
    packed = np.array(observation, np.float32)
    if packed.shape != shape:
        raise ValueError(f"The observation has shape {packed.shape}, but its space has {shape}.")
    if not (math.isfinite(np.vdot(packed, packed)) or np.isfinite(packed).all()):  # quickest first
        raise ValueError(f"The observation must be finite numbers, but is {packed}.")
    return packed


def _bytes(shape: tuple[int, ...], observation: Any) -> np.ndarray:
    if getattr(observation, "dtype", None) != np.uint8 or observation.shape != shape:
        numbers = _floats(shape, observation)
        if (numbers != numbers.clip(0, 255).round()).any():
            raise ValueError(f"Its space holds whole numbers from 0 to 255, not {numbers}.")
    return np.array(observation, np.uint8)


def _flatten(space: Space, parts: dict[Any, Callable[[Any], Any]], observation: Any) -> np.ndarray:
    try:
        for key, pack in parts.items():
            pack(observation[key])  # refuses a part that does not fit
        fits = parts or space.contains(
            np.asarray(observation).astype(space.dtype, casting="same_value")
        )
    except (LookupError, TypeError):
        fits = False
    if not fits:
        raise ValueError(f"The observation {observation!r} is not in its space, {space}.")
    return np.asarray(spaces.flatten(space, observation), np.float32)
