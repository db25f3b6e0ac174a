"""`rl.train` with networks: all seeds at once means the same as plain torch, one at a time."""

import copy
import functools
import inspect
import pickle
import random

import gymnasium as gym
import numpy as np
import pytest
import torch
from torch import nn

import rlcourse as rl
from rlcourse.algorithms.q_network import OneLayer
from rlcourse.engine.networks.audit import ELEMENTWISE
from rlcourse.engine.networks.loop import NetworkRun
from rlcourse.engine.plan import make_plan
from rlcourse.inspection.versions import unedited
from tests.learners.comparing import run_cell
from tests.odd_worlds import start

CART = "CartPole-v1"
SHORT = {"steps": 120, "warmup": 20, "batch_size": 8, "hidden": (16,)}


class Centred(rl.QNetwork):
    """Uses an axis number, which would mean something else in a hand-made stack of seeds."""

    def forward(self, state):
        q = super().forward(state)
        return q - 0.5 * q.mean(1).unsqueeze(1) + 0.1 * q.mean()


def weights_of(network):
    return nn.utils.parameters_to_vector(p.contiguous() for p in network.parameters()).detach()


@pytest.mark.parametrize("network", [rl.QNetwork, rl.DuelingNetwork, Centred])
@pytest.mark.parametrize("target", [rl.dqn_target, rl.double_target])
def test_batched_updates_equal_plain_torch(network, target):
    settings = {"network": network, "target": target, "hidden": (16, 12), "lr": 1e-3}
    settings |= {"warmup": 30, "batch_size": 16, "train_every": 1, "target_every": 4}
    run = NetworkRun(make_plan(rl.dqn, CART, settings), [0, 1, 2])
    twins = []
    for learner in run.learners:
        online = network(4, 2, (16, 12))
        online.load_state_dict(learner.online.state_dict())
        twins.append((online, copy.deepcopy(online), torch.optim.Adam(online.parameters(), 1e-3)))
    for _ in range(29):
        run.step()
    for update in range(1, 11):
        run.step()
        for seed, (online, frozen, optimizer) in enumerate(twins):
            batch = rl.Batch(*(torch.tensor(field[seed]) for field in run.batch))
            optimizer.zero_grad()
            rl.dqn(online, frozen, batch, 0.99, target).backward()
            optimizer.step()
            if update % 4 == 0:
                frozen.load_state_dict(online.state_dict())
            for state in batch.state[:3]:
                found = run.learners[seed].online(state[None])
                assert torch.allclose(found, online(state[None]), atol=1e-4)


def test_the_one_hot_network_is_the_table_update_for_update():
    run = start(rl.q_network, "FrozenLake-v1", lr=0.1, epsilon=0.5)
    q = run.agent.q_table().astype(float)
    for _ in range(2000):
        run.step()
        rl.q_learning(q, run.last, lr=0.2, gamma=0.99)
        assert abs(run.agent.q_table() - q).max() < 1e-5


@pytest.mark.parametrize("target", [rl.dqn_target, rl.double_target])
def test_only_termination_stops_the_bootstrap(target):
    net = OneLayer(2, 2)
    net.layer.weight.data = torch.tensor([[0.0, 5], [0, 2]])
    states, ends = torch.eye(2)[[0, 0]], torch.eye(2)
    batch = rl.Batch(states, torch.tensor([0, 0]), torch.ones(2), states.flip(1), *ends)
    assert target(net, net, batch, 0.9).tolist() == [1, 5.5]
    assert rl.q_network(net, batch, 0.9).item() == 1 + 5.5**2


def test_the_double_target_chooses_online_and_judges_frozen():
    batch = rl.Batch(None, None, torch.zeros(1), None, torch.zeros(1), None)
    online, frozen = (lambda _: torch.tensor([[1.0, 2]])), (lambda _: torch.tensor([[9.0, 4]]))
    assert rl.dqn_target(online, frozen, batch, 1).item() == 9
    assert rl.double_target(online, frozen, batch, 1).item() == 4


@pytest.mark.parametrize("fast", [True, False])
def test_the_target_network_is_frozen_between_copies(fast):
    plan = make_plan(rl.dqn, CART, {**SHORT, "warmup": 0, "train_every": 1, "target_every": 5})
    run = NetworkRun(plan.changed("fast", fast), [0])
    (single,) = run.learners
    assert run.fast == fast
    copied = weights_of(single.online)
    for update in range(12):
        if update % 5 == 0:
            copied = weights_of(single.online)
        assert torch.equal(weights_of(single.frozen), copied)
        run.step()
        assert not torch.equal(weights_of(single.online), copied)
    assert not any(weights.requires_grad for weights in single.frozen.parameters())


def test_a_dueling_network_gives_a_state_the_same_q_alone_and_in_a_batch():
    net, states = rl.DuelingNetwork(4, 3, (8,)), torch.arange(20.0).reshape(5, 4)
    assert torch.allclose(net(states)[2], net(states[2:3])[0], atol=1e-5)


class NewestFirst(rl.ReplayBuffer):
    """Indexes its rows, which would mean something else if they had an axis of seeds."""

    def random_rows(self, batch_size, rng):
        rows = rng.choice(len(self), batch_size)
        rows[0] = (self.added - 1) % self.size
        return rows


def test_only_an_unedited_buffer_is_shared_between_seeds():
    source = "import numpy as np\nfrom rlcourse.algorithms.replay import *\n"
    source += inspect.getsource(rl.ReplayBuffer)
    for text, same in (source, True), (source.replace("added += 1", "added += 2"), False):
        assert unedited(run_cell(text)["ReplayBuffer"], rl.ReplayBuffer) == same


@pytest.mark.parametrize("buffer", [rl.ReplayBuffer, NewestFirst])
@pytest.mark.parametrize("replay", [True, False])
def test_batches_hold_real_steps_of_their_own_seed(replay, buffer):
    plan = make_plan(rl.dqn, CART, {**SHORT, "buffer_size": 30, "replay": replay, "buffer": buffer})
    run, history = NetworkRun(plan, [0, 1]), [[], []]
    for _ in range(100):
        run.step()
        for steps, player in zip(history, run.players, strict=True):
            steps.append(np.hstack(player.world.last).tolist())
    for seed, steps in enumerate(history):
        rows = np.column_stack([field[seed] for field in run.batch]).tolist()
        assert all(row in steps[-30:] for row in rows)
        assert (rows == steps[-8:]) != replay
        if replay and buffer is NewestFirst:
            assert rows[0] == steps[-1]
            assert rows[1:] != [steps[-1]] * 7


def test_ties_break_at_random_for_networks_too():
    class Blank(OneLayer):
        def forward(self, state):
            return 0 * super().forward(state)

    run, actions = start(rl.q_network, "FrozenLake-v1", network=Blank, epsilon=0), []
    for _ in range(3000):
        run.step()
        actions.append(run.last.action)
    assert np.bincount(actions) / 3000 == pytest.approx([0.25] * 4, abs=0.03)


def test_a_seed_depends_on_nothing_but_itself():
    before = torch.get_rng_state(), torch.get_num_threads()
    global_luck = pickle.dumps((random.getstate(), np.random.get_state()))
    alone, among = (rl.train(rl.dqn, CART, seeds=s, episodes=8, warmup=20) for s in ([2], 4))
    assert np.array_equal(alone.returns[0], among.returns[2])
    assert torch.allclose(
        *(weights_of(a.network) for a in (alone.agents[0], among.agents[2])), atol=1e-3
    )
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1] == torch.get_num_threads()
    assert global_luck == pickle.dumps((random.getstate(), np.random.get_state()))


def test_the_simulated_lake_gives_the_run_that_the_real_one_does():
    lake = gym.make("FrozenLake-v1")
    fast, real = (rl.train(rl.q_network, env, 2, episodes=40) for env in (lake, gym.Wrapper(lake)))
    assert np.array_equal(fast.q_tables(), real.q_tables())


class Branching(rl.QNetwork):
    def forward(self, state):
        return super().forward(state) * (2 if state.sum() > 0 else 1)


class Counting(rl.QNetwork):
    calls = 0

    def forward(self, state):
        self.calls += 1
        return super().forward(state) * (self.calls < 100)


class Dropping(rl.QNetwork):
    def forward(self, state):
        return super().forward(nn.functional.dropout(state, 0.5, self.training))


class Printing(rl.QNetwork):
    def forward(self, state):
        print(state.shape)
        return super().forward(state)


class OwnConstant(rl.QNetwork):
    def __init__(self, inputs, actions, hidden):
        super().__init__(inputs, actions, hidden)
        self.offset = torch.randn(actions)

    def forward(self, state):
        return super().forward(state) + self.offset


@pytest.mark.parametrize(
    "settings",
    [{"network": kind} for kind in (Branching, Counting, Printing, OwnConstant)]
    + [{"optimizer": torch.optim.Rprop}],
)
def test_code_that_cannot_be_batched_runs_seed_by_seed(settings, capsys):
    runs = rl.train(rl.dqn, CART, seeds=2, **SHORT, **settings)
    assert capsys.readouterr().out.count("seed by seed") == 1
    plain = NetworkRun(make_plan(rl.dqn, CART, SHORT | settings | {"fast": False}), [1])
    for _ in range(SHORT["steps"]):
        plain.step()
    assert torch.allclose(weights_of(runs.agents[1].network), weights_of(plain.learners[0].online))


@pytest.mark.parametrize("budget", [{"steps": 120}, {"episodes": 6}])
@pytest.mark.parametrize(
    "settings",
    [{"network": Dropping}, {"optimizer": functools.partial(torch.optim.AdamW, weight_decay=0.5)}]
    + [{"optimizer": kind} for kind in ELEMENTWISE],
)
def test_noise_and_optimizers_stay_fast_and_mean_the_same(settings, budget):
    settings = settings | budget | {"warmup": 20, "batch_size": 8, "hidden": (16,)}
    fast, plain = (rl.train(rl.dqn, CART, 3, fast=x, **settings) for x in (True, False))
    assert fast.fast
    for pair in zip(fast.agents, plain.agents, strict=True):
        assert torch.allclose(*(weights_of(agent.network) for agent in pair), atol=1e-4)


def test_a_seed_that_diverges_leaves_the_others_unharmed():
    clean, broken = (NetworkRun(make_plan(rl.dqn, CART, SHORT), [0, 1]) for _ in range(2))
    broken.learners[0].online.head.bias.data[:] = torch.nan
    for _ in range(100):
        clean.step(), broken.step()
    assert [each.agent.diverged for each in broken.learners] == [True, False]
    assert torch.equal(*(weights_of(run.learners[1].online) for run in (clean, broken)))


def test_live_settings_reach_the_recorded_update():
    runs = [start(rl.dqn, CART, **SHORT) for _ in range(3)]
    before = weights_of(runs[0].agent.network)
    runs[1].set("gamma", 0.1), runs[2].set("lr", 0)
    for _ in range(60):
        for run in runs:
            run.step()
    usual, short_sighted, still = (weights_of(run.agent.network) for run in runs)
    assert not torch.equal(usual, short_sighted)
    assert torch.equal(still, before)


def forgets_to_return(online, frozen, batch, gamma):
    batch.reward + gamma


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"target": "double"}, ValueError, "must be a function"),
        ({"target": forgets_to_return}, TypeError, r"forgets_to_return \(defined at line \d+\)"),
        ({"network": rl.QNetwork(4, 2, (8,))}, ValueError, "pass network=QNetwork"),
        ({"hidden": (64, 0)}, ValueError, "tuple of widths"),
        ({"batch_size": 0}, ValueError, "whole number"),
        ({"device": "abacus"}, ValueError, "device"),
        ({"tau": 0.1}, TypeError, "no setting 'tau'"),
    ],
)
def test_bad_input_says_what_to_do(settings, error, words):
    with pytest.raises(error, match=words):
        rl.train(rl.dqn, CART, seeds=1, **settings)


def test_the_q_network_learns_the_lake_by_default():
    assert (rl.train(rl.q_network, "FrozenLake-v1", seeds=30).success() >= 0.7).mean() >= 0.9


def test_double_dqn_solves_cartpole_by_default():
    runs = rl.train(rl.dqn, CART, seeds=48, target=rl.double_target)
    assert (runs.evaluate() >= 475).sum() >= 40
