"""DQN: the loss that a deep Q-network descends, and two targets for it to aim at."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from rlcourse.algorithms.batch import Batch, value_of
from rlcourse.algorithms.exploration import epsilon_greedy
from rlcourse.algorithms.networks import QNetwork
from rlcourse.algorithms.replay import ReplayBuffer
from rlcourse.algorithms.settings import decay, defaults


def dqn_target(online: nn.Module, frozen: nn.Module, batch: Batch, gamma: float) -> Tensor:
    """The frozen network both chooses the next action and says what it is worth."""
    next_value = frozen(batch.next_state).amax(dim=1)
    return batch.reward + gamma * (1 - batch.terminated) * next_value


def double_target(online: nn.Module, frozen: nn.Module, batch: Batch, gamma: float) -> Tensor:
    """The online network chooses the next action, and the frozen one says what it is worth."""
    next_value = value_of(online(batch.next_state).argmax(dim=1), frozen(batch.next_state))
    return batch.reward + gamma * (1 - batch.terminated) * next_value


@defaults(
    steps=40_000,
    lr=decay(0.01, 0),
    gamma=0.99,
    epsilon=decay(1, 0.05, over=0.2),
    explore=epsilon_greedy,
    network=QNetwork,
    hidden=(64, 64),
    optimizer=torch.optim.Adam,
    buffer=ReplayBuffer,
    buffer_size=40_000,
    replay=True,  # False: learn from the latest batch_size steps
    batch_size=128,
    warmup=500,  # steps to gather before the first update
    train_every=4,  # steps between updates
    target=dqn_target,
    target_every=50,  # updates between copies of online into frozen; 1: no target network
)
def dqn(
    online: nn.Module, frozen: nn.Module, batch: Batch, gamma: float, target: Callable[..., Tensor]
) -> Tensor:
    """The loss to descend: the mean squared TD error over a batch."""
    prediction = value_of(batch.action, online(batch.state))
    with torch.no_grad():
        y = target(online, frozen, batch, gamma)
    return ((y - prediction) ** 2).mean()
