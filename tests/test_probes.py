"""The probes pass correct agents, and name the bug in broken ones."""

import numpy as np
import pytest
import torch
from torch import nn

import rlcourse as rl
from rlcourse.algorithms.batch import value_of
from rlcourse.worlds.tiny import GAMMA, PROBES

BY_HAND = {
    "constant reward": [[1]],
    "reward by observation": [[1], [-1]],
    "delayed reward": [[0.5], [1]],
    "reward by action": [[-1, 1]],
    "best next action": [[0.5, 0.5], [-1, 1]],
    "time limit": [[2]],
}


def test_each_probe_has_the_values_worked_out_by_hand():
    assert [probe.name for probe in PROBES] == list(BY_HAND)
    for probe in PROBES:
        np.testing.assert_allclose(rl.solve(probe.env, GAMMA).q, BY_HAND[probe.name], atol=1e-9)


@pytest.mark.parametrize(
    ("seeds", "settings"),
    [
        (3, {}),
        ([1000], {"target": rl.double_target}),
        ([54321], {"network": rl.DuelingNetwork}),
        ([7, 8, 9], {"target": rl.double_target, "network": rl.DuelingNetwork}),
        (3, {"hidden": (128,), "lr": 2e-3, "target_every": 10}),
    ],
)
def test_dqn_passes(seeds, settings):
    found = rl.probe(rl.dqn, seeds, **settings)
    assert found and found.failed == [] and "FAIL" not in str(found), found
    for name, values in BY_HAND.items():
        np.testing.assert_allclose(found.findings[name].learned, values, atol=0.05)


@pytest.mark.parametrize("algorithm", [rl.q_network, rl.q_learning])
def test_the_earlier_algorithms_pass(algorithm):
    found = rl.probe(algorithm)
    assert found, found


def past_the_end(online, frozen, batch, gamma):
    return batch.reward + gamma * frozen(batch.next_state).amax(1)


def stops_at_the_limit(online, frozen, batch, gamma):
    done = torch.maximum(batch.terminated, batch.truncated)
    return batch.reward + gamma * (1 - done) * frozen(batch.next_state).amax(1)


def no_discount(online, frozen, batch, gamma):
    return batch.reward + (1 - batch.terminated) * frozen(batch.next_state).amax(1)


def mean_for_max(online, frozen, batch, gamma):
    return batch.reward + gamma * (1 - batch.terminated) * frozen(batch.next_state).mean(1)


def predicting(pick):
    def loss(online, frozen, batch, gamma, target):
        y = target(online, frozen, batch, gamma)
        return ((y - pick(batch.action, online(batch.state))) ** 2).mean()

    return loss


@rl.defaults(target_every=10**9)
def never_copied(online, frozen, batch, gamma, target):
    return rl.dqn(online, frozen, batch, gamma, target)


def uphill(online, frozen, batch, gamma, target):
    return -rl.dqn(online, frozen, batch, gamma, target)


class NeverNegative(rl.QNetwork):
    def forward(self, state):
        return nn.functional.softplus(super().forward(state))


BUGS = {
    "past the end": (rl.dqn, {"target": past_the_end}, "constant reward", "past the end"),
    "time limit": (rl.dqn, {"target": stops_at_the_limit}, "time limit", "`truncated`"),
    "never copied": (rl.dqn, {"target_every": 10**9}, "delayed reward", "never copied"),
    "never copied by default": (never_copied, {}, "delayed reward", "never copied"),
    "gather left as a column": (
        predicting(lambda actions, q: q.gather(1, actions[:, None])),
        {},
        "reward by observation",
        "Check the gather",
    ),
    "gather down the batch": (
        predicting(lambda actions, q: q.gather(0, actions[:, None])[:, 0]),
        {},
        "reward by observation",
        "Check the gather",
    ),
    "gather of the best action": (
        predicting(lambda actions, q: value_of(q.argmax(1), q)),
        {},
        "reward by action",
        "Check the gather",
    ),
    "no discount": (rl.dqn, {"target": no_discount}, "delayed reward", "leaves out gamma"),
    "mean for max": (rl.dqn, {"target": mean_for_max}, "best next action", "maximum"),
    "uphill": (uphill, {}, "constant reward", "loss shrinks"),
    "never negative": (rl.dqn, {"network": NeverNegative}, "reward by observation", "negative"),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_named(bug):
    algorithm, settings, first_to_fail, words = BUGS[bug]
    found = rl.probe(algorithm, **settings)
    assert not found and found.failed[0] == first_to_fail, found
    assert words in found.advice and f"FAIL  {first_to_fail}" in str(found), found


def test_values_that_are_not_numbers_fail():
    def poisoned(q, step):
        q[step.state, step.action] = np.nan

    found = rl.probe(poisoned, steps=10)
    assert found.failed == list(BY_HAND) and "nan" in str(found)


class TakesImages(nn.Module):
    def __init__(self, shape, actions):
        super().__init__()


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"gamma": 0.99}, TypeError, "Leave out gamma"),
        ({"episodes": 100}, TypeError, "Leave out episodes"),
        ({"learning_rate": 0.1}, TypeError, "Did you mean lr"),
        ({"steps": 0}, ValueError, "steps must be"),
        ({"seeds": 0}, ValueError, "seeds must be"),
        ({"network": TakesImages}, ValueError, "no images"),
    ],
)
def test_bad_settings_are_refused(settings, error, words):
    with pytest.raises(error, match=words):
        rl.probe(rl.dqn, **settings)
