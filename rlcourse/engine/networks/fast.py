"""Many seeds' networks updated in one pass, by the learner's own single-agent code.

`vmap` adds the axis of seeds, and a `Recording` takes away the cost of doing so.
"""

import inspect
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn, optim
from torch.func import functional_call, grad, vmap
from torch.overrides import TorchFunctionMode

from rlcourse.engine.arguments import NOW
from rlcourse.engine.job import Unfaithful
from rlcourse.engine.networks.audit import Audit
from rlcourse.engine.networks.plain import PlainLearner
from rlcourse.engine.networks.recording import Recording
from rlcourse.engine.plan import Plan
from rlcourse.inspection.blame import learners_line

Weights = dict[str, Tensor]


class StackedLearner:
    """Has the methods of `PlainLearner`, for many seeds. It is always given the same arrays.

    Raises Unfaithful if the code does anything that might come out differently this way.
    """

    def __init__(
        self,
        plan: Plan,
        audit: Audit,
        states: np.ndarray,
        steps: Sequence[np.ndarray],
    ) -> None:
        self.audit, self.learners = audit, audit.learners
        learners, first = self.learners, self.learners[0]
        self.states, self.steps = states, steps
        # Decided by the plan, so that a seed is rounded alike whichever others are beside it.
        self.same_lr = plan.unit == "steps" or not plan.is_scheduled("lr")

        # One row holds all of a seed's weights, padded so that every row is aligned alike.
        width = sum(weights.numel() for weights in first.online.parameters())
        shape = len(learners), width + -width % 64
        self.weights, self.frozen, self.gradient, self.before = (
            torch.zeros(shape, device=first.agent.device) for _ in range(4)
        )
        for seed, learner in enumerate(learners):
            for network, rows in (learner.online, self.weights), (learner.frozen, self.frozen):
                for name, stack in self._by_name(rows).items():
                    weights = network.get_parameter(name)
                    weights.data = stack[seed].copy_(weights.detach())
        self.weights.grad = self.gradient
        kind, (options,) = type(first.optimizer), first.optimizer.param_groups
        takes = set(inspect.signature(kind).parameters) - {"params"}
        options = {name: value for name, value in options.items() if name in takes}
        options |= {"fused": True, "foreach": None} if issubclass(kind, optim.Adam) else {}
        self.optimizer = kind([self.weights], **options)
        self._step = partial(inspect.unwrap(kind.step), self.optimizer)  # without its profiling

        self._acting = self._record(self._all_q_values, acting=True)
        self.record(plan)

    def record(self, plan: Plan) -> None:
        """Record the update. What moves between updates is a tensor, and the rest constants."""
        moving = {"episode", "time", *filter(plan.is_scheduled, NOW)} & self.learners[0].call.uses
        self.moving = sorted(map(NOW.index, moving))
        self.numbers = np.zeros((len(self.learners), len(self.moving)))
        now = (None, None, 0, 0, *plan.scheduled_at(0), plan.numbers)
        self._learning = self._record(lambda: self._all_gradients(now))

    def _record(self, work: Callable[[], Any], acting: bool = False) -> Recording:
        first, luck = self.learners[0], self.learners[0].luck.get_state()
        try:
            with warnings.catch_warnings(action="ignore"), first.training(acting), _Batchable():
                return Recording(work, [learner.luck for learner in self.learners])
        except Unfaithful:
            raise
        except Exception as error:  # if it is a mistake, plain torch will raise it again
            line = learners_line(error)
            where = "line {1}, `{2}`,".format(*line) if line else "it"
            raise Unfaithful(f"{where} cannot be done for many seeds at once") from error
        finally:
            first.luck.set_state(luck)
            self.audit.check_unchanged(undo=True)

    def _by_name(self, rows: Tensor) -> Weights:
        """Views of `rows`, shaped [seeds, ...] like each of the network's parameters."""
        views, start = {}, 0
        for name, weights in self.learners[0].online.named_parameters():
            block = rows[:, start : start + weights.numel()]
            if weights.ndim == 2 and len(weights) > 8:  # the order in which its gradient arrives
                views[name] = block.unflatten(1, weights.mT.shape).mT
            else:
                views[name] = block.view(len(rows), *weights.shape)
            start += weights.numel()
        return views

    def _all_q_values(self) -> Tensor:
        agent = self.learners[0].agent

        def q_values(weights: Weights, state: Tensor) -> Tensor:
            return functional_call(agent.network, weights, agent.features(state[None])).flatten()

        inputs = self._by_name(self.weights), torch.from_numpy(self.states)
        return vmap(q_values, randomness="different")(*inputs).cpu()

    def _all_gradients(self, now: tuple[Any, ...]) -> None:
        pair = _Pair(self.learners[0])

        def loss(online: Weights, frozen: Weights, steps: list[Tensor], numbers: Tensor) -> Tensor:
            weights = {f"online.{name}": value for name, value in online.items()}
            weights |= {f"frozen.{name}": value for name, value in frozen.items()}
            moved = dict(enumerate(now)) | {i: numbers[k] for k, i in enumerate(self.moving)}
            return functional_call(pair, weights, (tuple(moved.values()), steps))

        steps = [torch.from_numpy(field) for field in self.steps]
        numbers = torch.from_numpy(self.numbers).to(self.weights.device)
        online, frozen = self._by_name(self.weights), self._by_name(self.frozen)
        found = vmap(grad(loss), randomness="different")(online, frozen, steps, numbers)
        for name, view in self._by_name(self.gradient).items():
            view.copy_(found[name])

    def q_values(self, states: np.ndarray) -> np.ndarray:
        return self._acting.play().numpy()

    def gradients(self, steps: Sequence[np.ndarray], nows: Sequence[Any]) -> None:
        if self.moving:
            self.numbers[:] = [[now[i] for i in self.moving] for now in nows]
        self._learning.play()

    def update(self, steps: Sequence[np.ndarray], nows: Sequence[Any], lr: list[float]) -> None:
        if self.audit.is_due():
            self.audit.compare(self, list(self._by_name(self.gradient).values()), nows)
        self.gradients(steps, nows)
        self.optimizer.param_groups[0]["lr"] = lr[0] if self.same_lr else 1.0
        if self.same_lr:
            self._step()
        else:  # a step is in proportion to lr, so each seed takes its own share of a whole one
            self.before.copy_(self.weights)
            self._step()
            shares = torch.from_numpy(np.array(lr, np.float32)[:, None]).to(self.weights.device)
            torch.lerp(self.before, self.weights, shares, out=self.weights)

    def freeze(self) -> None:
        self.frozen.copy_(self.weights)


class _Batchable(TorchFunctionMode):
    """Two everyday idioms that vmap refuses, put another way."""

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if function is nn.functional.one_hot and (count := [*args, *kwargs.values(), 0][1]) > 0:
            return torch.eye(count, dtype=torch.long, device=args[0].device)[args[0]]
        if function is Tensor.__setitem__ and isinstance(args[2], int | float):
            tensor, mask, number = args
            if getattr(mask, "dtype", None) is torch.bool and mask.shape == tensor.shape:
                return tensor.masked_fill_(mask, number)
        return function(*args, **kwargs)


class _Pair(nn.Module):
    """Both networks as one module, so that `functional_call` can swap all their weights."""

    def __init__(self, learner: PlainLearner) -> None:
        super().__init__()
        self.online, self.frozen, self.loss = learner.online, learner.frozen, learner.loss

    def forward(self, now: tuple[Any, ...], steps: list[Tensor]) -> Tensor:
        return self.loss(now, self.online, self.frozen, steps)
