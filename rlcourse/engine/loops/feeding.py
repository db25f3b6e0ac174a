"""Find out what a loop gives its network, so that its agent is given the very same.

A network that learned from rescaled states would play badly on plain ones, in silence.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.modules.module import register_module_forward_pre_hook

from rlcourse.agents.network import FEEDS, NetworkAgent
from rlcourse.engine.loops.yielded import NotQ

PATIENCE = 30  # calls of the network that may be on other things than the states it has met
MOST_REMEMBERED = 20_000  # states
_REMEDY = (
    "Yield a function that takes an observation, prepares it as your loop does, and returns its "
    "Q-values. Or prepare the observations in a Gymnasium wrapper, and train on that."
)


class Feeding:
    """`agents` has one for each way of feeding this network that is still thought possible."""

    def __init__(self, network: nn.Module, env: gym.Env) -> None:
        self.network, self.agents, problems = network, [], []
        for feed in FEEDS:
            try:
                self.agents.append(NetworkAgent.around(network, env, feed))
            except (RuntimeError, TypeError, ValueError, IndexError) as error:
                problems.append(error)
        if not self.agents:
            raise NotQ(f"a network that does not take observations ({problems[0]}). {_REMEDY}")
        self.met: list[Any] = []
        self.misses, self.is_settled = 0, False

    def meet(self, observation: Any) -> None:
        self.met.append(self.agents[0].pack(observation))
        self.is_settled = len(self.met) > MOST_REMEMBERED

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Compare what the network is given in here with what each agent would give it."""
        with self._first_input() as given:
            yield
        if not given or not given[0].any():  # zeros look the same however they are scaled
            return
        if alike := [agent for agent in self.agents if self._gives(agent, given[0])]:
            self.agents, self.is_settled = alike, True
        elif (misses := self.misses + 1) < PATIENCE:
            self.misses = misses
        else:
            raise NotQ(f"a network to which it gives something other than observations. {_REMEDY}")

    def _gives(self, agent: NetworkAgent, theirs: Tensor) -> bool:
        """Is a row of `theirs` what this agent makes of a state that the loop has met?"""
        for packed in _in_batches(self.met):
            with self._first_input() as given:
                agent.q_of(packed)
            if not given or theirs.numel() % given[0][0].numel():
                return False
            ours = given[0].reshape(len(packed), -1).double()
            gaps = torch.cdist(theirs.reshape(-1, ours.shape[1]).double(), ours, p=float("inf"))
            if (gaps < 1e-5 * ours.abs().amax(dim=1)).any():
                return True
        return False

    @contextmanager
    def _first_input(self) -> Iterator[list[Tensor]]:
        """What reaches a first layer, since a loop that calls `forward` goes past the network."""
        layers = {id(x) for x in self.network.modules() if not list(x.children())}
        given: list[Tensor] = []

        def note(layer: nn.Module, inputs: Any) -> None:
            if not given and id(layer) in layers and inputs and isinstance(inputs[0], Tensor):
                given.append(inputs[0].detach().clone())

        with register_module_forward_pre_hook(note):
            yield given


def _in_batches(states: Sequence[Any]) -> Iterator[np.ndarray]:
    for end in range(len(states), 0, -256):  # the latest first
        yield np.array(states[max(0, end - 256) : end])
