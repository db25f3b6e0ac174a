"""`rl.probe`: train on worlds whose Q is known, and tell from the errors what is likely broken."""

import inspect
import io
import textwrap
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np

from rlcourse.engine.plan import Plan, make_plan
from rlcourse.engine.seeds import seed_list
from rlcourse.exact.solver import solve
from rlcourse.inspection.versions import newest
from rlcourse.interrupts import interruptible
from rlcourse.training import train_plans
from rlcourse.views.progress import reporting
from rlcourse.worlds.spaces import count_states
from rlcourse.worlds.tiny import GAMMA, PROBES, Probe

TOLERANCE = 0.1  # a probe passes if every value is this close to Q*
RESEMBLANCE = 0.25  # and shows a symptom if every value is this close to the symptom's

# A short run of random actions. Each setting is used only by algorithms that have it.
QUICK = {"gamma": GAMMA, "epsilon": 1.0, "warmup": 32, "batch_size": 32, "train_every": 1}
STEPS = 800


@interruptible()
def probe(
    algorithm: Callable[..., Any], seeds: int | Sequence[int] = 3, **settings: Any
) -> "Diagnosis":
    """Train briefly on each probe, and say which part of the algorithm is likely wrong.

    Settings are as in `train`, such as `target=` or `network=`. The probes choose gamma and,
    unless you give them, steps, epsilon, warmup, batch_size and train_every.
    """
    chosen, findings = seed_list(seeds), {}
    settings = {name: newest(value) for name, value in settings.items()}
    algorithm = newest(algorithm)
    encode = _encoding(algorithm, settings)
    plans = [_plan(algorithm, encode(each.env), settings) for each in PROBES]
    with reporting(f"Probing {plans[0].algorithm.__name__}") as report:
        for each, runs in zip(PROBES, list(train_plans(plans, chosen, report)), strict=True):
            exact = solve(each.env, GAMMA).q
            # One state at a time, as when acting: a network that mixes up rows gives itself away.
            states = (
                np.eye(len(exact), dtype=np.float32) if encode is _one_hot else range(len(exact))
            )
            tables = [[agent.q_values(state) for state in states] for agent in runs.agents]
            findings[each.name] = Finding(each, np.median(tables, axis=0), exact)
    code = {
        x: y for x, y in plans[0].settings.items() if x in ("target", "network") or x in settings
    }
    parts = ", ".join(f"{name}={getattr(value, '__name__', value)}" for name, value in code.items())
    return Diagnosis(findings, plans[0].algorithm.__name__ + (f" with {parts}" if parts else ""))


def _numbered(env: gym.Env) -> gym.Env:
    return env


def _one_hot(env: gym.Env) -> gym.Env:
    count = count_states(env.observation_space)
    rows, space = np.eye(count, dtype=np.float32), gym.spaces.Box(0, 1, (count,))
    return gym.wrappers.TransformObservation(env, lambda state: rows[state].copy(), space)


def _encoding(algorithm: Callable[..., Any], settings: dict[str, Any]) -> Callable[..., gym.Env]:
    """A loop is written either for arrays, as CartPole has, or for numbered states. Try each."""
    plan, errors = _plan(algorithm, PROBES[-2].env, settings), []
    if not plan.is_loop:
        return _numbered
    for encode in (_one_hot, _numbered)[:: 1 if plan.has_network else -1]:
        try:
            trial = _plan(algorithm, encode(PROBES[-2].env), settings | {"steps": 100})
            with reporting("") as report, redirect_stdout(io.StringIO()):
                list(train_plans([trial], [0], report))
            return encode
        except Exception as error:
            errors.append(error)
    errors[0].add_note("The probes have 1 or 2 states and actions. Take both sizes from `env`.")
    raise errors[0]


def _plan(algorithm: Callable[..., Any], env: gym.Env, settings: dict[str, Any]) -> Plan:
    if fixed := sorted({"gamma", "episodes", "max_steps"} & set(settings)):
        raise TypeError(
            f"Leave out {' and '.join(fixed)}: the probes use gamma={GAMMA}, their own time "
            "limits, and a budget in steps."
        )
    own = make_plan(algorithm, env, settings).settings
    if "network" in own and list(inspect.signature(own["network"]).parameters)[:1] == ["shape"]:
        raise ValueError(
            "The probes have no images to show a network that takes a `shape`. "
            "Probe the rest of the agent with network=rl.QNetwork."
        )
    quick = {name: value for name, value in QUICK.items() if name in own}
    return make_plan(algorithm, env, {"steps": STEPS} | quick | settings)


@dataclass(frozen=True, eq=False)
class Finding:
    """What one probe's agents learned (the median over seeds) and Q*, as [state, action]."""

    probe: Probe
    learned: np.ndarray
    exact: np.ndarray

    @property
    def error(self) -> float:
        return float(np.abs(self.learned - self.exact).max())

    @property
    def passed(self) -> bool:
        return self.error <= TOLERANCE

    @property
    def cause(self) -> str:
        """The likely cause of a failure, supposing that the earlier probes passed."""
        for cause, values in self.probe.symptoms.items():
            if np.abs(self.learned - values).max() <= RESEMBLANCE:
                return cause
        return self.probe.suspect


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """Each probe's finding, by name and in order. It prints as a table with advice."""

    findings: dict[str, Finding]
    tested: str

    @property
    def failed(self) -> list[str]:
        return [name for name, finding in self.findings.items() if not finding.passed]

    def __bool__(self) -> bool:
        return not self.failed

    @property
    def advice(self) -> str:
        if not self.failed:
            return "Every probe passes."
        first = self.failed[0]
        return f'Start with "{first}", the first to fail. {self.findings[first].cause}'

    def __repr__(self) -> str:
        lines = [textwrap.fill(f"Tested {self.tested}.", 84), ""]
        lines += [f"{'':6}{'probe':24}{f'Q* at gamma {GAMMA}':28}learned"]
        for name, finding in self.findings.items():
            verdict = "ok" if finding.passed else "FAIL"
            lines.append(f"{verdict:6}{name:24}{_row(finding.exact):28}{_row(finding.learned)}")
        return "\n".join([*lines, "", textwrap.fill(self.advice, 84)])


def _row(q: np.ndarray) -> str:
    """A table on one line, with a bar between its states."""
    return " | ".join(" ".join(f"{round(x, 2):z.3g}" for x in state) for state in q.tolist())
