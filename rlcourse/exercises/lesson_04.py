"""The checks of lesson 04."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from rlcourse.algorithms.exploration import pick
from rlcourse.algorithms.q_learning import q_learning, td_target
from rlcourse.algorithms.step import Step, Table
from rlcourse.exercises.cases import Case, Unfit, must_be, show, tenths
from rlcourse.exercises.checks import Check


def _landing_in(*states: int) -> list[Step]:
    return [Step(0, 0, 0.0, state, False) for state in states]


def _arrivals(outcomes: list[Step]) -> Counter[int]:
    return Counter(step.next_state for step in outcomes)


def _random_outcomes(rng: Generator) -> list[Step]:
    def outcome() -> Step:
        ends = (rng.random(2) < 0.25).tolist()
        return Step(1, 0, float(rng.integers(-1, 3)), int(rng.integers(4)), *ends)

    return [outcome() for _ in range(rng.integers(1, 8))]


def _shown(steps: list[Step]) -> str:
    return f"`{', '.join(str(tuple(step)) for step in steps)}`"


def _random_chances(rng: Generator) -> Case:
    outcomes = _random_outcomes(rng)
    return Case(f"For the steps {_shown(outcomes)}, the result", lambda f: f(list(outcomes)))


check_chances = Check(
    Case(
        "For outcomes that land in 4, 1, 4 and 4, the result",
        lambda chances: chances(_landing_in(4, 1, 4, 4)),
        gives={1: 0.25, 4: 0.75},
    ),
    Case(
        "For one outcome, which lands in 7, the result",
        lambda chances: chances(_landing_in(7)),
        gives={7: 1.0},
    ),
    random=_random_chances,
    right=lambda steps: {state: n / len(steps) for state, n in _arrivals(steps).items()},
    mistakes={
        "Those are counts. Divide each by the number of outcomes.": _arrivals,
        "Divide by the number of outcomes, not by the number of different states.": lambda steps: {
            state: count / len(_arrivals(steps)) for state, count in _arrivals(steps).items()
        },
        "A state that came up three times must count three times.": lambda steps: {
            step.next_state: 1 / len(steps) for step in steps
        },
    },
)


def _target_case(label: str, outcomes: list[Step], gives: float) -> Case:
    def run(expected_target: Callable[..., float]) -> float:
        return expected_target(list(outcomes), np.array([[0.0, 0], [5, 2], [-5, -3]]), 0.9)

    return Case(f"With γ = 0.9 and {label}, the result", run, gives)


def _random_target(rng: Generator) -> Case:
    outcomes, q, gamma = _random_outcomes(rng), tenths(rng, -5, 5, (4, 3)), tenths(rng, 0.1, 1)
    label = f"With γ = {gamma}, `q = {show(q)}` and the steps {_shown(outcomes)}, the result"
    return Case(label, lambda expected_target: expected_target(list(outcomes), q.copy(), gamma))


_GOOD, _BAD = Step(0, 0, 1.0, 1, False), Step(0, 0, 0.0, 2, False)

check_expected_target = Check(
    _target_case("one outcome that pays 1 and leads to Q-values (5, 2)", [_GOOD], 5.5),
    _target_case("one outcome that pays 0 and leads to Q-values (-5, -3)", [_BAD], -2.7),
    _target_case(
        "three outcomes whose targets are 5.5, 5.5 and -2.7", [_GOOD, _GOOD, _BAD], 8.3 / 3
    ),
    _target_case("one outcome that pays 1 and terminates", [_GOOD._replace(terminated=True)], 1),
    _target_case(
        "one outcome that pays 1, leads to Q-values (5, 2) and is truncated",
        [_GOOD._replace(truncated=True)],
        5.5,
    ),
    random=_random_target,
    right=lambda steps, q, gamma: np.mean(
        [td_target(s, max(q[s.next_state]), gamma) for s in steps]
    ),
    mistakes={
        "That is the sum of the targets. Take their mean.": lambda steps, q, gamma: sum(
            td_target(s, max(q[s.next_state]), gamma) for s in steps
        ),
        "Nothing follows a step that terminated.": lambda steps, q, gamma: np.mean(
            [s.reward + gamma * max(q[s.next_state]) for s in steps]
        ),
        "The world goes on after a truncated step, so keep its next value.": (
            lambda steps, q, gamma: np.mean(
                [td_target(s, 0 if s.truncated else max(q[s.next_state]), gamma) for s in steps]
            )
        ),
        "You started the maximum at 0, but every value can be negative.": (
            lambda steps, q, gamma: np.mean(
                [td_target(s, max(0, *q[s.next_state]), gamma) for s in steps]
            )
        ),
    },
)


def _draws(outcomes: list[Step], model: Callable[..., Step], count: int) -> Counter[int]:
    """How often each next state is drawn."""
    rng, given = np.random.default_rng(0), list(outcomes)
    drawn = [model(given, rng) for _ in range(count)]
    if isinstance(drawn[0], np.ndarray):
        raise Unfit(
            "Your model returned a row of numbers, not a `Step`. `rng.choice` does that: it first "
            "turns a list of steps into one array. Draw an index instead, and look it up."
        )
    if must_be(Step, drawn[0]) is None:
        raise Unfit("Your model returned `None`. Is a `return` missing?")
    if given != outcomes:
        raise Unfit("Your model changed the list of outcomes, which is the agent's memory.")
    return _arrivals(drawn)


def _ever_drawn(count: int, model: Callable[..., Step]) -> list[int]:
    return sorted(_draws(_landing_in(*range(count)), model, 500))


def _share_of_ones(model: Callable[..., Step]) -> float:
    return _draws(_landing_in(*[0] * 20, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0), model, 4000)[1] / 4000


def _shares(count: int, model: Callable[..., Step]) -> list[float]:
    drawn = _draws(_landing_in(*range(count)), model, 8000)
    return [round(drawn[i] / 8000, 2) for i in range(count)]


def _random_window(rng: Generator) -> Case:
    count = int(rng.integers(1, 24))
    label = f"Of {count} outcomes, numbered from 0, the ones that get drawn"
    return Case(label, partial(_ever_drawn, count))


check_recent_outcome = Check(
    Case(
        "Of 30 outcomes, numbered from 0, the ones that get drawn",
        partial(_ever_drawn, 30),
        gives=list(range(20, 30)),
    ),
    Case("Of only 3 outcomes, the ones that get drawn", partial(_ever_drawn, 3), gives=[0, 1, 2]),
    Case(
        "When 7 of the latest 10 outcomes are alike, their share of the draws",
        _share_of_ones,
        gives=0.7,
        within=0.05,
    ),
    Case("Each of 4 outcomes' share of the draws", partial(_shares, 4), [0.25] * 4, 0.035),
    Case("Each of 12 outcomes' share", partial(_shares, 12), [0, 0] + [0.1] * 10, 0.025),
    random=_random_window,
    right=lambda steps, rng: steps[-1 - pick(min(len(steps), 10), rng)],
    mistakes={
        "Those are the oldest ten. New outcomes go on the end of the list.": (
            lambda steps, rng: steps[pick(min(len(steps), 10), rng)]
        ),
        "A list can hold fewer than ten outcomes.": lambda steps, rng: steps[-1 - pick(10, rng)],
        "Index -0 is the first outcome. The latest is at -1.": (
            lambda steps, rng: steps[-pick(min(len(steps), 10), rng)]
        ),
    },
)


def _values_after(walk: list[Step], planning_steps: int, rule: Callable[..., None]) -> Table:
    q = np.zeros((walk[-1].next_state + 1, 1))
    memory: tuple[dict, dict] = {}, defaultdict(set)
    for step in walk:
        rule(q, step, memory=memory, planning_steps=planning_steps, gamma=0.5)
    return q[:, 0]


def _left_waiting(rule: Callable[..., None]) -> int:
    queue: dict[Step, float] = {}
    rule(np.zeros((2, 1)), Step(0, 0, 1.0, 1, True), (queue, defaultdict(set)), 5, 0.5)
    return len(queue)


_CORRIDOR = [Step(0, 0, 0.0, 1, False), Step(1, 0, 0.0, 2, False), Step(2, 0, 1.0, 3, True)]
_TWO_WAYS_IN = [
    Step(here, 0, 0.0, there, False) for here, there in [(0, 1), (1, 4), (2, 3), (3, 4)]
]


def _random_sweeping(rng: Generator) -> Case:
    """A firm world, and a table that is wrong everywhere, so that many steps wait in the queue."""
    table, lands = rng.normal(size=(4, 2)).round(3), rng.integers(4, size=(4, 2)).tolist()
    pays, ends = rng.normal(size=(4, 2)).round(3).tolist(), (rng.random((4, 2)) < 0.2).tolist()
    pairs = rng.integers([4, 2], size=(10, 2)).tolist()
    walk = [Step(s, a, pays[s][a], lands[s][a], ends[s][a]) for s, a in pairs]
    settings = {"planning_steps": int(rng.integers(1, 5)), "gamma": tenths(rng, 0.6, 0.9)}

    def run(rule: Callable[..., None]) -> Table:
        q, memory = table.copy(), (dict[Step, float](), defaultdict[int, set](set))
        for step in walk:
            rule(q, step, memory=memory, **settings)
        return q

    try:
        run(partial(_sweeps, "no ties"))
    except Unfit:  # either order would be right
        return _random_sweeping(rng)
    return Case(
        f"With `{settings}`, after the steps {_shown(walk)}, the table `{show(table)}`", run
    )


def _sweeps(
    fault: str, q: Table, step: Step, memory: Any, planning_steps: int, gamma: float
) -> None:
    """Prioritized sweeping, with one fault or none."""
    queue, arrivals = memory
    arrivals[step.next_state].add(step)

    def offer(steps: Any) -> None:
        for each in steps:
            error = td_target(each, max(q[each.next_state]), gamma) - q[each.state, each.action]
            if abs(error) > 1e-4:
                queue[each] = abs(error)

    offer([step])
    for _ in range(1000 if fault == "no limit" else planning_steps):
        if queue or fault == "empty queue":
            urgent = (min if fault == "smallest first" else max)(queue, key=queue.get)
            urgent = next(iter(queue)) if fault == "oldest first" else urgent
            if fault == "no ties" and np.isclose(list(queue.values()), queue[urgent]).sum() > 1:
                raise Unfit
            if fault != "never removed":
                del queue[urgent]
            q_learning(q, urgent, 1.0, gamma)
            offer(arrivals[urgent.next_state if fault == "forwards" else urgent.state])


check_prioritized_sweeping = Check(
    Case(
        "With γ = 0.5 and 5 planning steps, after walking 0 → 1 → 2 → 3 for a final reward of 1, Q",
        partial(_values_after, _CORRIDOR, 5),
        gives=[0.25, 0.5, 1, 0],
    ),
    Case(
        "With γ = 0.5 and 2 planning steps, after walking 0 → 1 → 2 → 3 for a final reward of 1, Q",
        partial(_values_after, _CORRIDOR, 2),
        gives=[0, 0.5, 1, 0],
    ),
    Case(
        "With γ = 0.5 and 3 planning steps, after walking 0 → 1 → 4 and 2 → 3 → 4, and then a "
        "step from 4 that pays 8 and terminates, Q",
        partial(_values_after, [*_TWO_WAYS_IN, Step(4, 0, 8.0, 5, True)], 3),
        gives=[0, 4, 0, 4, 8, 0],
    ),
    Case("After one step that pays 1 and terminates, `len(queue)`", _left_waiting, gives=0),
    random=_random_sweeping,
    right=partial(_sweeps, ""),
    mistakes={
        advice: partial(_sweeps, fault)
        for fault, advice in {
            "empty queue": "The queue can run dry. Stop early when it does.",
            "no limit": "Make at most `planning_steps` updates for each real step.",
            "smallest first": "Take the step with the highest priority first.",
            "oldest first": "That takes the step that has waited longest. Go by priority.",
            "never removed": "Take a step out of the queue when you learn from it.",
            "forwards": "Look backwards: offer the steps that arrive in the step's own `state`.",
        }.items()
    },
)
