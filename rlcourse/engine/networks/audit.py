"""Which code may be recorded, and the check that its recording goes on agreeing with it.

A recording repeats tensor operations and nothing else. Code that reads only what can be inspected,
and leaves all of that as it found it, takes the same path at every call, so nothing else is lost.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, optim

from rlcourse.engine.job import Unfaithful, reach_of
from rlcourse.engine.networks.plain import PlainLearner
from rlcourse.engine.plan import Plan
from rlcourse.inspection.bytecode import home_of
from rlcourse.inspection.effects import only_computes
from rlcourse.inspection.reach import Reach
from rlcourse.inspection.snapshot import Snapshot

# These treat every weight on its own, whoever's it is, and step in proportion to lr.
ELEMENTWISE = (optim.SGD, optim.RMSprop, optim.Adagrad, optim.Adadelta, optim.Adam, optim.AdamW)
ELEMENTWISE += (optim.Adamax, optim.NAdam, optim.RAdam)  # type: ignore[assignment]
PATIENCE = 3  # updates in a row that must differ, since rounding alone can tip one argmax


def admit(plan: Plan, learner: PlainLearner) -> Reach:
    """All that the loss and the networks can reach, if every part of it is understood."""
    uses, network, optimizer = learner.call.uses, learner.online, learner.optimizer
    weights = [*network.parameters(), *learner.frozen.parameters()]
    code = [plan.settings.get(name) for name in sorted(uses - {"lr", "epsilon"})]
    reach = Reach(plan.algorithm, *code, network, learner.frozen, calls=["forward"], skip=weights)
    impure = [getattr(x, "__name__", "") for x in reach.libraries if not _is_pure(x)]
    changed = reach.written | reach.stored | (reach_of(plan).written & reach.names())
    for problem, names in [
        ("it asks for", uses & {"rng", "memory"}),
        ("the code changes", changed),
        ("it uses", impure + [name for name, _ in reach.opaque]),
    ]:
        if names:
            raise Unfaithful(f"{problem} `{min(names)}`")
    parts = [vars(part) for part in (*network.modules(), optimizer)]
    hooks = [part[name] for part in parts for name in part if name.endswith("_hooks")]
    if any(hooks) or any(x._backward_hooks or x._post_accumulate_grad_hooks for x in weights):
        raise Unfaithful("it has a hook")
    if reach.generators:
        raise Unfaithful("it draws from a generator of its own")
    learning = sum(x.requires_grad for group in optimizer.param_groups for x in group["params"])
    if learning != len(list(network.parameters())):
        raise Unfaithful("some of the network's weights are fixed")
    if (
        type(optimizer) not in ELEMENTWISE
        or len(optimizer.param_groups) > 1
        or "step" in vars(optimizer)
    ):
        raise Unfaithful("this optimizer is not known to keep seeds apart")
    return reach


def _is_pure(thing: Any) -> bool:
    return only_computes(thing) and "random" not in home_of(thing)


class Audit:
    """Holds the recording against plain torch on the run's own data, at doubling intervals."""

    def __init__(self, reach: Reach, learners: list[PlainLearner]) -> None:
        self.snapshot, self.learners = Snapshot(reach), learners
        self.updates, self.due = 0, 1
        self.differences, self.largest = np.zeros(len(learners)), np.zeros((len(learners), 2))

    def is_due(self) -> bool:
        self.updates += 1
        return self.updates >= self.due

    def check_unchanged(self, undo: bool = False) -> None:
        if changed := self.snapshot.changes(undo):
            raise Unfaithful(f"`{changed[0]}` changes")

    def compare(self, fast: Any, gradients: list[Tensor], nows: Sequence[Any]) -> None:
        """Work out each seed's Q-values and gradients both ways, and leave no trace of it."""
        lucks = [learner.luck.get_state() for learner in self.learners]
        steps, weights = [field.copy() for field in fast.steps], (fast.weights, fast.frozen)
        kept = [each.clone() for each in weights]
        q_values = fast.q_values(fast.states)
        fast.gradients(fast.steps, nows)
        for seed, learner in enumerate(self.learners):
            learner.luck.set_state(lucks[seed])
            plain_q = learner.q_values(fast.states[seed, None])[0]
            plain: Any = learner.gradients([field[seed, None] for field in steps], [nows[seed]])
            learner.luck.set_state(lucks[seed])
            if any(each is None for each in plain):
                raise Unfaithful("some weights play no part in the loss")
            pairs = [(plain_q, q_values[seed]), (_flat(plain), _flat([x[seed] for x in gradients]))]
            agree = all([self._agree(seed, i, *pair) for i, pair in enumerate(pairs)])  # noqa: C419
            self.differences[seed] = 0 if agree else self.differences[seed] + 1
        for field, original in zip(fast.steps, steps, strict=True):
            field[:] = original  # a loss may have changed its batch in place
        self.check_unchanged()
        moved = any(not a.allclose(b, 0, 0, True) for a, b in zip(weights, kept, strict=True))
        if moved or self.differences.max() >= (PATIENCE if self.updates > 2 else 2):
            raise Unfaithful(f"recorded, it gave another result by update {self.updates:,}")
        self.due = self.updates + 1 if self.differences.any() else 2 * self.updates

    def _agree(self, seed: int, part: int, plain: np.ndarray, fast: np.ndarray) -> bool:
        if not (np.isfinite(plain).all() and np.isfinite(fast).all()):
            return not (np.isfinite(plain).all() or np.isfinite(fast).all())
        size = abs(plain).max()
        # Once learning has settled, a gradient is a small difference between large numbers.
        self.largest[seed, part] = max(self.largest[seed, part], size)
        return abs(plain - fast).max() <= 1e-3 * size + 1e-4 * self.largest[seed, part] + 1e-7


def _flat(tensors: list[Tensor]) -> np.ndarray:
    return torch.cat([each.flatten() for each in tensors]).cpu().numpy()
