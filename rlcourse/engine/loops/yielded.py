"""Make an agent of what a loop yields: a table, a function of an observation, or a network."""

import copy
import math
import sys
from collections.abc import Iterable
from typing import Any

import gymnasium as gym
import numpy as np

from rlcourse.agents.agent import Agent, FunctionAgent, TableAgent
from rlcourse.engine.copying import with_own_data
from rlcourse.worlds.spaces import count_states, is_countable

MOST_TABULATED = 100_000  # states


class NotQ(Exception):
    """What was yielded cannot be used. The message follows the words "it yielded"."""


def is_network(q: Any) -> bool:
    return "torch" in sys.modules and isinstance(q, sys.modules["torch"].nn.Module)


def live_agent(q: Any, env: gym.Env) -> Agent:
    """An agent for a table or a function, to be used before the loop goes on."""
    space, actions = env.observation_space, env.action_space
    if callable(q):
        return FunctionAgent(space, actions, q)
    is_rows = isinstance(q, list) and all(isinstance(row, list | np.ndarray) for row in q[:1])
    if not is_rows and not getattr(q, "ndim", 0):
        keys = " For a dict, yield `lambda state: q[state]`." * isinstance(q, dict)
        raise NotQ(
            f"{q!r:.60}, which is not its Q. Yield a table q[state, action], a torch network, or "
            f"a function that gives an observation's Q-values.{keys}"
        )
    table = np.asarray(q.detach().cpu() if hasattr(q, "detach") else q, float)
    if not is_countable(space):
        raise NotQ(
            f"an array of shape {table.shape}, but observations in {space} make no table. Yield "
            "a network, or a function that gives an observation's Q-values."
        )
    shape = count_states(space), int(actions.n)  # type: ignore[attr-defined]
    if (math.prod(table.shape[:-1]), *table.shape[-1:]) != shape or table.ndim < 2:
        raise NotQ(f"an array of shape {table.shape}, but q[state, action] has shape {shape}.")
    return TableAgent(space, actions, table.reshape(shape))


def kept_agent(agent: Any, shared: Iterable[Any]) -> Agent:
    """A copy that further learning leaves alone. It has no copy of the things in `shared`."""
    space, actions = agent.observation_space, agent.action_space
    if hasattr(agent, "network"):
        return copy.deepcopy(agent)
    is_small = is_countable(space) and count_states(space) <= MOST_TABULATED
    if isinstance(agent, TableAgent) or is_small:
        return TableAgent(space, actions, agent.q_table())
    return FunctionAgent(space, actions, with_own_data(agent.function, shared), agent.example)
