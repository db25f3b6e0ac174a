"""The checks of lesson 01."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from rlcourse.algorithms.planning import action_values, backup, optimal_sweep
from rlcourse.exercises.cases import Case, Unfit, equals, show, tenths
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


class _States(dict):
    lacks = "This test world has {} state(s), so there is no state {}. Use `len(P)`."

    def __missing__(self, key: Any) -> Any:
        raise Unfit(self.lacks.format(len(self), key))


class _Actions(_States):
    lacks = "This test world has {} actions, so there is no action {}. Loop over `P[state]`."


def _on(P: dict, table: Any, gamma: float = 0.5, name: str = "") -> Callable:
    def run(answer: Callable) -> Any:
        given = np.array(table, float)
        result = answer(_States({s: _Actions(P[s]) for s in P}), given, gamma)
        untouched = np.array_equal(given, table)
        if name == "v" and untouched and result is not None and not np.array_equal(result, given):
            raise Unfit("`v` itself has not changed. Write each new value straight into it.")
        if name == "q" and not untouched:
            raise Unfit("The old `q` has changed. Fill a new table.")
        return result

    return run


def _random_case(name: str, rng: Generator) -> Case:
    """A small world with chance, endings, losses and repeated next states, and a table for it."""
    states, actions = rng.integers(2, 5, 2).tolist()

    def outcomes() -> list[tuple]:
        chances = [[1.0], [0.3, 0.7], [0.2, 0.5, 0.3]][rng.integers(3)]
        return [
            (p, int(rng.integers(states)), tenths(rng, -4, 4), rng.random() < 0.3) for p in chances
        ]

    P = {s: {a: outcomes() for a in range(actions)} for s in range(states)}
    table = tenths(rng, -6, 6, states if name == "v" else (states, actions))
    if name == "policy":
        table = rng.multinomial(10, [1 / actions] * actions, states) / 10
    gamma = tenths(rng, 0.2, 0.9)
    label = f"With `P = {P}`, γ = {gamma} and `{name} = {show(table)}`, the result"
    return Case(label, _on(P, table, gamma, name))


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
    Case(f"{_GAMBLE_SHOWN} `v = [4, 2]`, the sweep", _on(_GAMBLE, [4, 2]), [2.25, 2.5]),
    random=partial(_random_case, "v"),
    right=partial(_in_place, order=-1, best=max),
    mistakes={
        "Every backup used the old values. Go from the last state to the first, and write each "
        "value into `v` before the next backup.": optimal_sweep,
        "That goes from the first state to the last. Turn it round.": partial(
            _in_place, order=1, best=max
        ),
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
    random=partial(_random_case, "q"),
    right=lambda P, q, gamma: action_values(P, q.max(axis=1), gamma),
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
    random=partial(_random_case, "policy"),
    right=_linear,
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
            lambda P, policy, gamma: _linear(P, np.full_like(policy, 1 / len(P[0])), gamma)
        ),
    },
)
