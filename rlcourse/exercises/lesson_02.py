"""The checks of lesson 02."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from rlcourse.algorithms.q_learning import td_target
from rlcourse.algorithms.step import Step, Table
from rlcourse.exercises.cases import Case, call, equals, show, tenths
from rlcourse.exercises.checks import Check

check_new_entry = Check(
    equals(-2.425, within=0.006),
    mistakes={
        "You started the maximum at 0, but every value in the row is negative.": -1.75,
        "That is the target. The entry moves only a share α of the way to it.": -3.7,
        "That is the TD error. Add α times it to the old entry.": -1.7,
        "Discount the next value by γ.": -2.5,
        "Step by the error, which is the target minus the old entry.": -2.925,
        "The best value in the row is the highest, -3.": -3.1,
    },
)


def _chances(values: Table, epsilon: float) -> Table:
    is_best = values == values.max()
    return epsilon / len(values) + (1 - epsilon) * is_best / is_best.sum()


check_action_chances = Check(
    call(np.array([0.1, 0.5, 0.2, 0.0]), 0.2, gives=[0.05, 0.85, 0.05, 0.05]),
    call(np.array([-5.0, -3.0]), 0.5, gives=[0.25, 0.75]),
    call(np.array([1.0, 0.0, 1.0, 0.0]), 0.4, gives=[0.4, 0.1, 0.4, 0.1]),
    random=lambda rng: call(tenths(rng, -0.2, 0.2, rng.integers(1, 7)), tenths(rng, 0, 1)),
    right=_chances,
    mistakes={
        "Tied actions share the greedy choice. `argmax` gives it all to the first.": (
            lambda v, epsilon: epsilon / len(v) + (1 - epsilon) * (np.arange(len(v)) == v.argmax())
        ),
        "The chances must add up to 1: divide 1 - ε among the tied actions.": (
            lambda v, epsilon: epsilon / len(v) + (1 - epsilon) * (v == v.max())
        ),
        "A random action can be the best one too, so it also gets its part of ε.": (
            lambda v, epsilon: (
                np.where(v == v.max(), _chances(v, epsilon) - epsilon / len(v), 0)
                + (v != v.max()) * epsilon / len(v)
            )
        ),
        "Not every world has four actions: use `len(values)`.": (
            lambda v, epsilon: _chances(v, epsilon) - epsilon / len(v) + epsilon / 4
        ),
    },
)


def _one_update(row: list[float], ending: str, gives: float) -> Case:
    def run(rule: Callable) -> float:
        q = np.array([[0.0, 2.0], row])
        step = Step(0, 1, 1.0, 1, ending == "terminates", ending == "is truncated")
        rule(q, step, lr=0.25, gamma=0.9, epsilon=0.2)
        return q[0, 1]

    label = (
        f"With lr 0.25, γ 0.9 and ε 0.2, reward 1 and next row {row}, "
        f"in an episode that {ending}, an entry of 2"
    )
    return Case(label, run, gives)


def _random_steps(rng: Generator, q: Table, count: int) -> list[Step]:
    def step() -> Step:
        state, next_state = rng.integers(len(q), size=2).tolist()
        ends = (rng.random(2) < 0.3).tolist()
        return Step(state, int(rng.integers(q.shape[1])), tenths(rng, -3, 3), next_state, *ends)

    return [step() for _ in range(count)]


def _random_update(rng: Generator) -> Case:
    table: Any = rng.integers(-3, 3, (3, rng.integers(2, 6))) * 1.5
    (step,) = _random_steps(rng, table, 1)
    settings = {name: tenths(rng, 0.1, 0.9) for name in ("lr", "gamma", "epsilon")}

    def run(rule: Callable) -> Table:
        rule(q := table.copy(), step, **settings)
        return q

    return Case(f"With `{settings}`, after `{step}`, the table `{show(table)}`", run)


def _rule(
    value: Callable = lambda row, epsilon: row @ _chances(row, epsilon),
    ends: Callable[[Step], bool] = lambda step: step.terminated,
) -> Callable:
    """Expected SARSA, with one part swapped for a wrong one."""

    def rule(q: Table, step: Step, lr: float, gamma: float, epsilon: float) -> None:
        future = 0 if ends(step) else value(q[step.next_state], epsilon)
        pair = step.state, step.action
        q[pair] += lr * (step.reward + gamma * future - q[pair])

    return rule


check_expected_sarsa = Check(
    _one_update([5, 1], "goes on", gives=2.785),
    _one_update([-5, -3], "goes on", gives=1.03),
    _one_update([5, 1], "terminates", gives=1.75),
    _one_update([5, 1], "is truncated", gives=2.785),
    random=_random_update,
    right=_rule(),
    mistakes={
        "That is Q-learning. With probability ε the next action is a random one.": _rule(
            lambda row, epsilon: row.max()
        ),
        "That is the value of acting at random. Most of the time the agent is greedy.": _rule(
            lambda row, epsilon: row.mean()
        ),
        "The weights are swapped: ε is the chance of the random action.": _rule(
            lambda row, epsilon: row @ _chances(row, 1 - epsilon)
        ),
        "You started the maximum at 0, but every value can be negative.": _rule(
            lambda row, epsilon: (1 - epsilon) * max(0, *row) + epsilon * row.mean()
        ),
        "Nothing follows a terminated step. `td_target` sees to that.": _rule(
            ends=lambda step: False
        ),
        "A truncated episode would have gone on, so its future still counts.": _rule(
            ends=lambda step: step.terminated or step.truncated
        ),
        "The entry keeps a share 1 - `lr` of itself, and takes a share `lr` of the target.": (
            lambda q, step, lr, **others: _rule()(q, step, 1 - lr, **others)
        ),
        "The entry did not move. Change `q` in place; nothing needs returning.": lambda *_, **__: (
            None
        ),
    },
)


def _visits(actions: list[int], rewards: list[float], power: float, gives: list[float]) -> Case:
    def run(rule: Callable) -> Table:
        q, memory = np.array([[0.0, 0.0], [2.0, -1.0]]), np.zeros((2, 2))
        with np.errstate(all="ignore"):
            for action, reward in zip(actions, rewards, strict=True):
                rule(q, Step(0, action, reward, 1, False), memory=memory, gamma=0.5, power=power)
        return q[0]

    targets = [reward + 1 for reward in rewards]
    label = f"With power {power}, after actions {actions} with targets {targets}, a row of zeros"
    return Case(label, run, gives)


def _random_visits(rng: Generator) -> Case:
    table = tenths(rng, -3, 3, (2, 3))
    steps = _random_steps(rng, table, 8)
    settings = {name: tenths(rng, 0, 1) for name in ("gamma", "power")}

    def run(rule: Callable) -> Table:
        q, memory = table.copy(), np.zeros(table.shape)
        for step in steps:
            rule(q, step, memory=memory, **settings)
        return q

    shown = ", ".join(str(tuple(step)) for step in steps)
    return Case(f"With `{settings}`, after the steps `{shown}`, the table `{show(table)}`", run)


def _counting(rate: Callable[[Table, int, float], float]) -> Callable:
    """A rule whose learning rate is `rate(the state's visits, action, power)`."""

    def rule(q: Table, step: Step, memory: Table, gamma: float, power: float) -> None:
        pair = step.state, step.action
        memory[pair] += 1
        target = td_target(step, q[step.next_state].max(), gamma)
        q[pair] += rate(memory[step.state], step.action, power) * (target - q[pair])

    return rule


check_counting_q = Check(
    _visits([0, 0, 0], [2, 5, 8], power=1, gives=[6, 0]),
    _visits([0, 1, 0], [2, 5, 8], power=1, gives=[6, 6]),
    _visits([1, 1], [3, 7], power=2, gives=[0, 5]),
    random=_random_visits,
    right=_counting(lambda n, action, power: 1 / n[action] ** power),
    mistakes={
        "Count this visit before you divide: 1 / 0 is infinite.": _counting(
            lambda n, action, power: 1 / (n[action] - 1) ** power
        ),
        "On the first visit n is 1, so the learning rate is 1.": _counting(
            lambda n, action, power: 1 / (n[action] + 1) ** power
        ),
        "Count each state and action apart, not the whole state.": _counting(
            lambda n, action, power: 1 / n.sum() ** power
        ),
        "Raise the count to `power`.": _counting(lambda n, action, power: 1 / n[action]),
        "The learning rate stays at 1. Is the count stored in `memory`, and used?": _counting(
            lambda *_: 1
        ),
    },
)
