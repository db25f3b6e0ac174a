"""One seed's networks, updated in plain torch: what the fast path must equal."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.modules.dropout import _DropoutNd

from rlcourse.agents.network import NetworkAgent
from rlcourse.algorithms.batch import Batch
from rlcourse.engine.arguments import LOSS, calling
from rlcourse.engine.networks.building import new_agent, new_optimizer
from rlcourse.engine.plan import Plan
from rlcourse.engine.seeds import LentGenerators, streams
from rlcourse.inspection.blame import describe, returned


class PlainLearner:
    """Every array in and out has a leading axis of length 1, as if for a stack of one seed."""

    def __init__(self, plan: Plan, seed: int) -> None:
        self.algorithm = plan.algorithm
        self.call = calling(plan.algorithm, *LOSS, plan.settings)
        with LentGenerators(streams(seed).network):
            self.agent: NetworkAgent = new_agent(plan)
            self.luck = torch.Generator().set_state(torch.get_rng_state())
        self.online = self.agent.network
        self.frozen = copy.deepcopy(self.agent).network.requires_grad_(False)
        self.optimizer = new_optimizer(plan.settings["optimizer"], self.online)
        self._layers = list(self.online.modules())

    @contextmanager
    def training(self, acting: bool = False) -> Iterator[None]:
        """Noisy layers are on, with this seed's luck. Dropout and BatchNorm rest while acting."""
        before = torch.get_rng_state()
        torch.set_rng_state(self.luck.get_state())
        for layer in self._layers:
            vars(layer)["training"] = not (acting and isinstance(layer, _BatchNorm | _DropoutNd))
        try:
            yield
        finally:
            for layer in self._layers:
                vars(layer)["training"] = False
            self.luck.set_state(torch.get_rng_state())
            torch.set_rng_state(before)

    def loss(
        self, now: Any, online: nn.Module, frozen: nn.Module, steps: Sequence[Tensor]
    ) -> Tensor:
        """The learner's algorithm, applied to steps as they come out of the buffer."""
        state, action, reward, next_state, *ends = (x.to(self.agent.device) for x in steps)
        features = self.agent.features
        batch = Batch(features(state), action, reward, features(next_state), *ends)
        loss = returned(self.call(now, online, frozen, batch), self.algorithm)
        if not isinstance(loss, Tensor) or loss.numel() != 1 or not loss.requires_grad:
            raise ValueError(
                f"{describe(self.algorithm)} must return the loss: a tensor of one number, "
                "computed from the network's output. Is a .mean() missing, or a .detach() too many?"
            )
        return loss.reshape(())

    def gradients(self, steps: Sequence[np.ndarray], nows: Sequence[Any]) -> list[Tensor | None]:
        self.optimizer.zero_grad()
        tensors = [torch.tensor(field[0]) for field in steps]  # copies, which a loss may keep
        with self.training():
            self.loss(nows[0], self.online, self.frozen, tensors).backward()
        return [weights.grad for weights in self.online.parameters()]

    def update(self, steps: Sequence[np.ndarray], nows: Sequence[Any], lr: list[float]) -> None:
        self.gradients(steps, nows)
        for group in self.optimizer.param_groups:
            group["lr"] = lr[0]
        self.optimizer.step()

    def q_values(self, states: np.ndarray) -> np.ndarray:
        with torch.no_grad(), self.training(acting=True):
            q = self.online(self.agent.features(torch.tensor(states)))
        return q.reshape(1, -1).cpu().numpy()  # a .squeeze() in `forward` drops the only row's axis

    def freeze(self) -> None:
        self.frozen.load_state_dict(self.online.state_dict())
