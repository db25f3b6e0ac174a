"""Optimal values by policy iteration, with each policy evaluated by a sparse linear solve."""

import math

import numpy as np

from rlcourse.exact.chains import (
    Steps,
    at_random,
    discounted_values,
    distance_to,
    total_rewards,
)

ROUNDING = 1e-13  # relative differences below this are ties
NEARLY_ONE = 0.999


def optimise(steps: Steps, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """The optimal values, and a policy that earns them."""
    if gamma > 1 - 10 * ROUNDING:  # so slight a discount is lost in rounding
        return _undiscounted(steps)
    return _discounted(steps, gamma)


def _discounted(steps: Steps, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    n_states = steps.onward.shape[1]
    # Looking many steps ahead before choosing the next policy leaves only a few to evaluate.
    depth = 30 + 2 * math.isqrt(n_states)
    v = np.zeros(n_states)
    tried = set()
    while True:
        for _ in range(depth):
            v, before = steps.q(v, gamma).max(axis=0), v
            if v.tobytes() == before.tobytes():
                return v, _first_best(steps, v, gamma)
        policy = _first_best(steps, v, gamma)
        chain = steps.following(policy)
        v = discounted_values(chain.onward, chain.reward, gamma)
        if _best_actions(steps, v, gamma)[policy, np.arange(n_states)].all():
            return v, policy
        if policy.tobytes() in tried:  # only rounding errors can lead back to an earlier policy
            return v, policy
        tried.add(policy.tobytes())


def _undiscounted(steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """Without a discount, dawdling ties with progress. So begin with a policy that makes progress,
    and change an action only for one that is strictly better."""
    idle = _idle_actions(steps)
    _, policy = _discounted(steps, NEARLY_ONE)
    v = total_rewards(steps.following(policy))
    if not np.isfinite(v).all() or (v[idle.any(axis=0)] < 0).any():
        policy = _way_out(steps, idle)
        v = total_rewards(steps.following(policy))
    while True:
        keep = _best_actions(steps, v, 1.0)[policy, np.arange(len(v))]
        better = np.where(keep, policy, steps.q(v, 1.0).argmax(axis=0))
        if keep.all():
            return v, policy
        better_v = total_rewards(steps.following(better))
        if not np.isfinite(better_v).all():
            raise _unbounded("a policy can go on collecting reward for ever")
        if (better_v - v).sum() <= 0:  # what looked better was a rounding error
            return v, policy
        v, policy = better_v, better


def _best_actions(steps: Steps, v: np.ndarray, gamma: float) -> np.ndarray:
    """A mask [action, state]. Ties are judged state by state, as far from a goal all is tiny."""
    q = steps.q(v, gamma)
    best = q.max(axis=0)
    return q >= best - ROUNDING * abs(best)


def _first_best(steps: Steps, v: np.ndarray, gamma: float) -> np.ndarray:
    return _best_actions(steps, v, gamma).argmax(axis=0)


def _idle_actions(steps: Steps) -> np.ndarray:
    """A mask [action, state] of the actions after which all rewards can be 0 for ever."""
    idle = (steps.reward == 0).reshape(-1, steps.onward.shape[1])
    while True:
        leaves = (steps.onward @ ~idle.any(axis=0)).reshape(idle.shape) > 0
        if not (idle & leaves).any():
            return idle
        idle &= ~leaves


def _way_out(steps: Steps, idle: np.ndarray) -> np.ndarray:
    """A policy with finite values: idle where that is possible, and else head for an end."""
    ends = steps.ends.reshape(idle.shape)
    distance = distance_to(at_random(steps).onward, (idle | ends).any(axis=0))
    if np.isinf(distance).any():
        raise _unbounded(f"from state {distance.argmax()} the episode and its rewards never end")
    row, next_state = steps.onward.tocoo().coords
    closer = np.zeros(idle.size, dtype=bool)
    closer[row[distance[next_state] < distance[row % len(distance)]]] = True
    return (4 * idle + 2 * ends + closer.reshape(idle.shape)).argmax(axis=0)


def _unbounded(cause: str) -> ValueError:
    return ValueError(f"With gamma = 1 the values are unbounded: {cause}. Use a gamma below 1.")
