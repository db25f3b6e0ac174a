"""The checks of lesson 01."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial

import numpy as np

from rlcourse.algorithms.planning import action_values, backup, optimal_sweep
from rlcourse.exercises.cases import Case, equals
from rlcourse.exercises.checks import Check

check_jump = Check(
    equals(4.55),
    mistakes={
        "Discount the value of the next state by γ.": 5.2,
        "The reward counts in full. Discount only the value of the next state.": 4.68,
        "The fall still pays its reward. It is only the value after it that is 0.": 6.55,
        "The outcomes are not equally likely: weigh each by its probability.": 1.5,
        "That is the best outcome, but the robot cannot choose it. Take the expectation.": 11,
        "That is only the expected reward. Add the discounted value of the next state.": -1.3,
    },
)

# In each state, action 0 stays and action 1 walks on. Walking on from state 2 ends the episode.
_CORRIDOR = {
    s: {0: [(1.0, s, 0.0, False)], 1: [(1.0, min(s + 1, 2), 8.0 * (s == 2), s == 2)]}
    for s in range(3)
}
_TOLLS = {0: {0: [(1.0, 0, -5.0, True)], 1: [(1.0, 0, -3.0, True)]}}
_GAMBLE = {
    0: {0: [(0.25, 1, 4.0, False), (0.75, 1, 0.0, False)], 1: [(1.0, 1, 2.0, True)]},
    1: {0: [(1.0, 0, 0.0, False)], 1: [(0.5, 0, 2.0, False), (0.5, 1, 0.0, False)]},
}
_GAMBLE_SHOWN = f"With `P = {_GAMBLE}`, γ = 0.5 and"


def _on(P: dict, table: list) -> Callable:
    return lambda answer: answer(deepcopy(P), np.array(table, float), 0.5)


def _in_place(P: dict, v: np.ndarray, gamma: float, order: int, best: Callable) -> np.ndarray:
    for state in list(P)[::order]:
        v[state] = best([backup(P, v, state, action, gamma) for action in P[state]])
    return v


check_sweep_in_place = Check(
    Case(
        "In a corridor of three states whose far end pays 8, with γ = 0.5, one sweep from zeros",
        _on(_CORRIDOR, [0, 0, 0]),
        gives=[2, 4, 8],
    ),
    Case("For one state whose two actions are worth -5 and -3, the sweep", _on(_TOLLS, [0]), [-3]),
    mistakes={
        "The news moved only one state. Go from the last state to the first, and write each "
        "value into `v` before the next backup.": optimal_sweep,
        "You started the maximum at 0, but every action's value can be negative.": partial(
            _in_place, order=-1, best=lambda q: max(0, *q)
        ),
        "That is the mean over the actions. Take the best one.": partial(
            _in_place, order=-1, best=np.mean
        ),
        "That is the best action. Store its value.": partial(_in_place, order=-1, best=np.argmax),
    },
)


def _never_ending(P: dict) -> dict:
    return {s: {a: [(*outcome[:3], False) for outcome in P[s][a]] for a in P[s]} for s in P}


def _q_in_place(P: dict, q: np.ndarray, gamma: float) -> np.ndarray:
    for state, action in np.ndindex(q.shape):
        q[state, action] = backup(P, q.max(axis=1), state, action, gamma)
    return q


check_q_sweep = Check(
    Case(
        f"{_GAMBLE_SHOWN} `q = [[2, 6], [-5, -3]]`, the new table",
        _on(_GAMBLE, [[2, 6], [-5, -3]]),
        gives=[[-0.5, 2], [3, 1.75]],
    ),
    mistakes={
        "You started the maximum at 0, but every next value can be negative.": (
            lambda P, q, gamma: action_values(P, q.max(axis=1, initial=0), gamma)
        ),
        "Nothing follows an outcome that is `terminated`: it is worth its reward alone.": (
            lambda P, q, gamma: action_values(_never_ending(P), q.max(axis=1), gamma)
        ),
        "Take the maximum over the next state's actions, not the mean.": (
            lambda P, q, gamma: action_values(P, q.mean(axis=1), gamma)
        ),
        "That maximum runs over the states. The actions are `axis=1`.": (
            lambda P, q, gamma: action_values(P, q.max(axis=0), gamma)
        ),
        "You are reading entries that you have just changed. Fill a new table.": _q_in_place,
    },
)


def _linear(
    P: dict, policy: np.ndarray, gamma: float, adds: bool = True, turned: bool = False
) -> np.ndarray:
    b, M = np.zeros(len(P)), np.zeros((len(P), len(P)))
    for s, a in np.ndindex(policy.shape):
        for probability, next_state, reward, terminated in P[s][a]:
            b[s] += policy[s, a] * probability * reward
            if not terminated:
                M[s, next_state] = adds * M[s, next_state] + policy[s, a] * probability
    return np.linalg.solve(np.eye(len(P)) - gamma * (M.T if turned else M), b)


check_evaluate_exactly = Check(
    Case(
        f"{_GAMBLE_SHOWN} `policy = [[0.5, 0.5], [0.2, 0.8]]`, V",
        _on(_GAMBLE, [[0.5, 0.5], [0.2, 0.8]]),
        gives=[56 / 29, 50 / 29],
    ),
    mistakes={
        "Several outcomes can lead to one next state. Add to `M` with `+=`.": partial(
            _linear, adds=False
        ),
        "An outcome that is `terminated` counts in `b`, but not in `M`.": (
            lambda P, policy, gamma: _linear(_never_ending(P), policy, gamma)
        ),
        "`M` is transposed. Its row is the state, and its column the next state.": partial(
            _linear, turned=True
        ),
        "The actions are not equally likely: weigh each by `policy[state, action]`.": (
            lambda P, policy, gamma: _linear(P, np.full_like(policy, 0.5), gamma)
        ),
    },
)
