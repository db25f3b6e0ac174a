"""Learners' losses and networks give the same result recorded as with `fast=False`."""

import numpy as np
import pytest
import torch

import rlcourse as rl
from rlcourse.algorithms.batch import value_of
from tests.learners import generated
from tests.learners.comparing import LOSSES, ORDINARY, compare

CELLS = LOSSES | generated.losses()
SHORT = {"steps": 150, "warmup": 20, "train_every": 1, "batch_size": 8, "hidden": (8,)}


@pytest.mark.parametrize("name", CELLS)
def test_the_same_both_ways(name):
    slow_because = compare(CELLS[name])
    assert slow_because is None or not (name.startswith("ordinary") or name in ORDINARY)


def test_the_audit_catches_a_late_difference_and_the_run_starts_again(capsys):
    def two_faced(online, frozen, batch, gamma, time):
        shift = (time > 60) * (3 if torch.is_tensor(time) else -3)
        return ((online(batch.state) - shift) ** 2).mean()

    fast, plain = (rl.train(two_faced, "CartPole-v1", 2, fast=x, **SHORT) for x in (True, False))
    assert "gave another result" in capsys.readouterr().out
    assert np.array_equal(*(runs.agents[1].q_values(np.ones(4)) for runs in (fast, plain)))


def test_a_loss_that_counts_its_calls_is_called_once_for_each_update():
    calls = 0

    def counting(online, frozen, batch, gamma):
        nonlocal calls
        calls += 1
        return rl.dqn(online, frozen, batch, gamma, rl.dqn_target)

    rl.train(counting, "CartPole-v1", 3, **SHORT)
    assert calls == 3 * 131


def test_a_hook_on_the_weights_takes_effect():
    class Unteachable(rl.QNetwork):
        def __init__(self, inputs, actions, hidden):
            super().__init__(inputs, actions, hidden)
            self.head.bias.data.zero_()
            self.head.bias.register_hook(lambda gradient: 0 * gradient)

    runs = rl.train(rl.dqn, "CartPole-v1", 2, network=Unteachable, **SHORT)
    assert not any(agent.network.head.bias.any() for agent in runs.agents)


@pytest.mark.parametrize("first", [0.1, rl.decay(0.1, 0)])
@pytest.mark.parametrize("label", ["ε", "γ"])
def test_any_slider_reaches_a_recorded_loss(label, first):
    def aims_at_the_sliders(net, batch, gamma, epsilon):
        return ((value_of(batch.action, net(batch.state)) - gamma - epsilon) ** 2).mean()

    world = rl.TableEnv({0: {0: [(1.0, 0, 0.0, True)]}})
    lab = rl.lab(aims_at_the_sliders, world, epsilon=first, lr=0.25, episodes=10).run(20)
    run = lab.set(label, 0.5).run(50).activity.first
    assert run.note is None
    assert run.agent.q_values(0) == pytest.approx(run.value("gamma") + run.value("epsilon"))
