"""The truth that learning is held against: optimal values, and a policy's exact score."""

from numbers import Integral
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from rlcourse.engine.seeds import LentGenerators
from rlcourse.engine.settings import check_number
from rlcourse.engine.stepping import RealWorld
from rlcourse.engine.world import World
from rlcourse.exact.chains import Steps, at_random, steps_of, total_rewards
from rlcourse.exact.optimal import optimise
from rlcourse.worlds.layout import layout_of
from rlcourse.worlds.making import EnvLike, as_env
from rlcourse.worlds.model import Model, model_of, step_limit, why_not_solvable
from rlcourse.worlds.spaces import numbering

STATES_AT_ONCE = 50_000  # many policies are scored side by side, in groups of this many states


class Solution(NamedTuple):
    """States index these arrays from 0. `policy` holds the environment's own actions."""

    v: np.ndarray  # [state]
    q: np.ndarray  # [state, action]
    policy: np.ndarray  # [state]


def solve(env: EnvLike, gamma: float = 0.99) -> Solution:
    """The exact optimal values and an optimal policy of an environment that has a table `P`.

    The step limit plays no part, and values are 0 in states where the episode is over.
    With `gamma=1`, follow `policy`: an argmax of `q` may tie with walking in circles.
    """
    gamma = check_number("gamma", gamma)
    env, model = _read(env)
    steps = steps_of(model)
    v, policy = optimise(steps, gamma)
    q = steps.q(v, gamma).T.copy()
    over = _terminal_states(model._replace(start=_possible_starts(env, model)))
    q[over], policy[over] = 0.0, 0
    return Solution(q.max(axis=1), q, policy + _first_action(env))


def success(env: EnvLike, policy: ArrayLike | None, steps: int | None = None) -> Any:
    """The exact probability that an episode ends on the goal within the step limit.

    The goal is a G cell. Where there is no map, as in Taxi, success means that the episode
    terminates with a positive reward.

    `policy` is an action for each state, or None for acting at random; the result is a float.
    Policies stacked as [n, states] give an array of n. `steps` replaces the step limit.
    """
    env, model = _read(env)
    layout = layout_of(env.unwrapped)
    if layout is None:
        won = model.terminated & (model.reward > 0)
    else:
        won = model.terminated & (np.array(list("".join(layout.cells))) == "G")[model.next_state]
    if not won.any():
        raise ValueError(
            "This environment has no goal to reach: no G cell, and no ending with a positive "
            "reward. Score the policy with expected_return."
        )
    return _score(env, model._replace(reward=won.astype(float)), policy, steps)


def expected_return(env: EnvLike, policy: ArrayLike | None, steps: int | None = None) -> Any:
    """The exact mean of an episode's undiscounted return; the arguments are those of `success`.

    With no step limit, a policy that loops for ever on CliffWalking scores -inf.
    """
    return _score(*_read(env), policy, steps)


def _read(env: EnvLike) -> tuple[gym.Env, Model]:
    env = as_env(env)
    if reason := why_not_solvable(env):
        hint = "Pass env.unwrapped if that is the problem you mean."
        if why_not_solvable(env.unwrapped):
            hint = "It takes a world that its P describes fully, such as FrozenLake or a TableEnv."
        raise ValueError(f"There is no exact answer for this environment: {reason}. {hint}")
    return env, model_of(env, getattr(env.unwrapped, "current_P", None))


def _first_action(env: Any) -> int:
    return int(env.unwrapped.action_space.start)


def _possible_starts(env: gym.Env, model: Model) -> np.ndarray:
    """Above 0 for each. A world that does not list them is reset many times, to see."""
    if model.start.any() or type(env.unwrapped).reset is gym.Env.reset:
        return model.start
    world = RealWorld(World(env).new(), 0, numbering(env.observation_space))
    with LentGenerators(0):
        return np.bincount([world.reset() for _ in range(1000)], minlength=model.n_states)


def _terminal_states(model: Model) -> np.ndarray:
    """A mask of the states that end an episode and in which the agent never gets to act."""
    n, possible = model.n_states, model.probability > 0
    goes_on = possible & ~model.terminated
    terminal = np.zeros(n, dtype=bool)
    terminal[model.next_state[possible & model.terminated]] = True
    if not model.start.any():  # with no known start, any state may be one
        return np.zeros(n, dtype=bool)
    terminal &= model.start == 0
    if terminal[model.next_state[goes_on]].any():
        # Search from an extra state n, which leads to the starts and to which all endings return.
        targets = np.append(np.where(goes_on, model.next_state, n), np.flatnonzero(model.start))
        first = np.append(model.first[:: model.n_actions], len(targets))
        graph = csr_array((np.ones(len(targets)), targets, first), shape=(n + 1, n + 1))
        terminal[breadth_first_order(graph, n, return_predecessors=False)[1:]] = False
    return terminal


def _score(env: gym.Env, model: Model, policy: ArrayLike | None, limit: int | None) -> Any:
    if limit is not None and (not isinstance(limit, Integral) or limit < 0):
        raise ValueError(f"steps must be a whole number, 0 or more, not {limit!r}.")
    if not model.start.any():
        raise ValueError("The environment needs an initial_state_distrib to say where it starts.")
    limit = step_limit(env) if limit is None else limit
    steps = steps_of(model)
    if policy is None:
        return float(_from_start(at_random(steps), model.start, limit)[0])
    policies = _checked(policy, model, _first_action(env))
    group = max(1, STATES_AT_ONCE // model.n_states)
    scores = np.empty(len(policies))
    for i in range(0, len(policies), group):
        chain = _side_by_side(steps, policies[i : i + group])
        scores[i : i + group] = _from_start(chain, model.start, limit)
    return scores if np.ndim(policy) == 2 else float(scores[0])


def _checked(policy: ArrayLike, model: Model, first_action: int) -> np.ndarray:
    """Policies as [n, states], with actions counted from 0."""
    policies = np.asarray(policy)
    if policies.ndim not in (1, 2) or policies.shape[-1] != model.n_states:
        raise ValueError(
            f"A policy is one action for each of the {model.n_states} states, but this has shape "
            f"{policies.shape}. For a Q-table, pass q.argmax(axis=-1)."
        )
    actions = np.arange(model.n_actions) + first_action
    wrong = policies[~np.isin(policies, actions)]
    if wrong.size:
        raise ValueError(f"The actions are {actions[0]} to {actions[-1]}, not {wrong[0]}.")
    return np.atleast_2d(policies).astype(np.int64) - first_action


def _side_by_side(steps: Steps, policies: np.ndarray) -> Steps:
    """One Markov chain in which each policy has a copy of the states to itself."""
    n_states, size = policies.shape[1], policies.size
    onward, reward, ends = steps.take((policies * n_states + np.arange(n_states)).ravel())
    shift = np.repeat(np.arange(size) // n_states * n_states, np.diff(onward.indptr))
    onward = csr_array((onward.data, onward.indices + shift, onward.indptr), shape=(size, size))
    return Steps(onward, reward, ends)


def _from_start(chain: Steps, start: np.ndarray, limit: int | None) -> np.ndarray:
    totals = total_rewards(chain) if limit is None else _total_within(chain, limit)
    starts = np.flatnonzero(start)
    scores = totals.reshape(-1, len(start))[:, starts] @ start[starts]
    if np.isnan(scores).any():
        raise ValueError("Gains and losses go on for ever here. Give a limit, such as steps=100.")
    return scores


def _total_within(chain: Steps, limit: int) -> np.ndarray:
    totals = np.zeros(len(chain.reward))
    for _ in range(limit):
        totals, before = chain.reward + chain.onward @ totals, totals
        if np.array_equal(totals, before):
            break
    return totals
