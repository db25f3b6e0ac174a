"""The one-layer Q-network: Q-learning, with gradient descent doing the update."""

import torch
from torch import Tensor, nn

from rlcourse.algorithms.batch import Batch, value_of
from rlcourse.algorithms.exploration import epsilon_greedy
from rlcourse.algorithms.settings import decay, defaults


class OneLayer(nn.Module):
    """One weight for each input and action, and nothing else."""

    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.layer = nn.Linear(inputs, actions, bias=False)
        nn.init.xavier_uniform_(self.layer.weight)

    def forward(self, state: Tensor) -> Tensor:
        return self.layer(state)


@defaults(
    episodes=2000,
    lr=decay(0.15, 0),
    gamma=0.99,
    epsilon=decay(0.5, 0.05),
    explore=epsilon_greedy,
    network=OneLayer,
    optimizer=torch.optim.SGD,
)
def q_network(net: nn.Module, batch: Batch, gamma: float) -> Tensor:
    """The loss to descend: the squared TD error of the latest step (a batch of one)."""
    prediction = value_of(batch.action, net(batch.state))
    next_value = net(batch.next_state).amax(dim=1).detach()
    target = batch.reward + gamma * (1 - batch.terminated) * next_value
    return ((target - prediction) ** 2).sum()
