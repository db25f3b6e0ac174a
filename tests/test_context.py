"""Whatever the learner writes takes effect, or is refused by name."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from torch import nn

import rlcourse as rl
from tests.learners.comparing import run_cell
from tests.odd_worlds import Corridor

CART, LAKE = "CartPole-v1", "FrozenLake-v1"
QUICK = {"steps": 40, "warmup": 20, "batch_size": 8, "train_every": 1}


def q_after(algorithm=rl.dqn, **settings):
    return rl.train(algorithm, CART, 1, **QUICK | settings).agents[0].q_values(np.ones(4)).tolist()


def test_every_function_of_a_network_may_ask_for_the_whole_context():
    heard = []

    def picker(values, state, mask, time, episode, memory, rng, lr, steps, colour="red"):
        assert state.shape == (4,) and mask.tolist() == [1, 1] and values.shape == (2,)
        heard.append(("picker", time, memory, colour))
        return 0

    def target(online, frozen, batch, gamma, time, episode, memory, rng, epsilon, colour="red"):
        heard.append(("target", time, memory, colour))
        return batch.reward

    class Buffer(rl.ReplayBuffer):
        def __init__(self, size, example, rng, colour):
            super().__init__(size, example)

        def add(self, step, time, memory, colour):
            heard.append(("add", time, memory, colour))
            super().add(step)

        def random_rows(self, batch_size, rng, time, memory, colour):
            heard.append(("rows", time, memory, colour))
            return super().random_rows(batch_size, rng)

    def memory(network, gamma):
        return type(network), gamma

    q_after(explore=picker, target=target, buffer=Buffer, memory=memory, colour="blue", gamma=0.5)
    assert heard[-4:] == [
        (x, 39, (rl.QNetwork, 0.5), "blue") for x in ("picker", "add", "rows", "target")
    ]


def test_a_model_and_a_tables_picker_may_too():
    times = []

    def model(outcomes, rng, time, age=1):
        times.append(time * age)
        return outcomes[-1]

    def picker(values, episode, episodes):
        return int(episode >= episodes // 2)

    rl.train(rl.dyna_q, LAKE, 1, steps=3, planning_steps=1, model=model, age=10)
    assert times == [0, 10, 20]
    runs = rl.train(rl.q_learning, Corridor, 1, episodes=4, max_steps=9, explore=picker)
    assert runs.lengths.tolist() == [[9, 9, 3, 3]]


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize("rule", [rl.q_learning, rl.sarsa, rl.q_network])
def test_a_picker_that_keeps_to_taxis_mask_is_never_fined(rule, fast):
    def legal(values, mask, rng):
        return rng.choice(np.flatnonzero(mask))

    runs = rl.train(rule, "Taxi-v4", 2, episodes=2, explore=legal, fast=fast)
    assert runs.fast == fast and (runs.returns >= -runs.lengths).all()


def test_an_edit_to_epsilon_greedy_reaches_a_network():
    cell = "def epsilon_greedy(values, epsilon, rng): return 1\n"
    cell += "def loss(net, batch): return net(batch.state).sum()"
    assert rl.train(run_cell(cell)["loss"], Corridor, 2, episodes=3).lengths.max() == 3


def test_a_functions_own_default_counts_unless_the_call_says_otherwise():
    def picker(values, rng, epsilon=0.25):
        return 0

    def rule(q, step, epsilon=0.5):
        pass

    def epsilon(rule, **given):
        return rl.train(rule, LAKE, 1, steps=1, fast=False, **given).plan.settings["epsilon"]

    assert epsilon(rl.q_learning, explore=picker) == 0.25
    assert epsilon(rl.q_learning, explore=partial(picker, epsilon=0.75)) == 0.75
    assert epsilon(rule, explore=picker, epsilon=1) == 1
    with pytest.raises(TypeError, match="different defaults for epsilon"):
        epsilon(rule, explore=picker)
    with pytest.raises(TypeError, match="no setting 'epsilom'"):
        epsilon(rl.defaults(epsilom=0.1)(rule))


def test_an_optimizers_own_lr_takes_effect_or_is_refused():
    wanted = q_after(lr=1e-4)
    assert wanted != q_after()
    assert q_after(optimizer=partial(torch.optim.Adam, lr=1e-4)) == wanted
    assert q_after(optimizer=lambda weights, lr=1e-4: torch.optim.Adam(weights, lr)) == wanted
    with pytest.raises(ValueError, match="chooses its own lr"):
        q_after(optimizer=lambda weights, lr: torch.optim.Adam(weights, 1e-4))


def test_a_networks_own_widths_take_effect():
    class OneWidth(nn.Sequential):
        def __init__(self, inputs, actions, hidden=7):
            super().__init__(nn.Linear(inputs, hidden), nn.Linear(hidden, actions))

    for given, width in ({}, 7), ({"hidden": 5}, 5), ({"hidden": (3,)}, 3):
        agent = rl.train(rl.dqn, CART, 1, network=OneWidth, **QUICK, **given).agents[0]
        assert agent.network[0].out_features == width


@pytest.mark.parametrize("fast", [True, False])
def test_a_noisy_layer_explores_while_training_and_not_afterwards(fast):
    class Noisy(rl.QNetwork):
        def forward(self, state):
            q = 0 * super().forward(state) + torch.tensor([0.1, 0])
            return q + torch.randn_like(q) if self.training else q

    settings = {"network": Noisy, "epsilon": 0, "max_steps": 50, "steps": 100, "fast": fast}
    runs = rl.train(rl.dqn, Corridor, 2, **settings)
    assert runs.fast == fast and runs.mean_return().min() > 0.5 and not runs.evaluate().any()


@pytest.mark.parametrize(
    "line",
    [
        "nn.utils.clip_grad_norm_(net.parameters(), 1)",
        "[p.grad.data.clamp_(-1, 1) for p in net.parameters() if p.grad is not None]",
        "loss.backward()",
    ],
)
def test_work_on_gradients_inside_the_loss_is_refused_and_the_advice_works(line):
    cell = f"def f(net, batch):\n  loss = net(batch.state).sum()\n  {line}\n  return loss"
    with pytest.raises(ValueError, match=r"subclass of torch\.optim\.Adam"):
        rl.train(run_cell(cell)["f"], CART, 1, steps=5)

    class Clipped(torch.optim.Adam):
        def step(self):
            nn.utils.clip_grad_norm_(self.param_groups[0]["params"], 0)
            super().step()

    assert q_after(optimizer=Clipped) == q_after(lr=0)


def test_a_short_trial_learns_and_a_warmup_past_the_budget_is_named(capsys):
    short = [rl.train(rl.dqn, CART, 1, steps=100, lr=lr).agents[0] for lr in (0, 0.01)]
    assert not np.allclose(*(agent.q_values(np.ones(4)) for agent in short))
    assert capsys.readouterr().out == ""
    q_after(warmup=1000)
    assert "warmup=1,000" in capsys.readouterr().out


@pytest.mark.parametrize("env", [LAKE, "Taxi-v4", gym.make(CART)])
def test_a_rule_with_no_gamma_opens_in_a_lab(env):
    def rule(net, batch):
        return net(batch.state).sum()

    assert "Step 5" in rl.lab(rule, env).run(5).activity.status()


def test_a_rule_that_returns_its_result_is_told_to_change_the_table():
    def rule(q, step, lr):
        return q[step.state, step.action] + lr * step.reward

    with pytest.raises(ValueError, match="in place"):
        rl.train(rule, rl.cliff(), 1, steps=500)


class Sampling(rl.ReplayBuffer):
    def sample(self, batch_size):
        return []


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"buffer": Sampling}, "Write `random_rows`"),
        ({"target": lambda frozen, online, batch, gamma: batch.reward}, "`online` first"),
        ({"explore": lambda values, heat: 0, "heat": rl.decay(1, 0)}, "Only lr and epsilon"),
    ],
)
def test_what_would_be_misread_is_refused(settings, words):
    with pytest.raises((TypeError, ValueError), match=words):
        q_after(**settings)


def test_an_optimizer_whose_step_was_replaced_keeps_it():
    def idle(weights, lr):
        optimizer = torch.optim.SGD(weights, lr)
        optimizer.step = lambda: None
        return optimizer

    assert q_after(optimizer=idle) == pytest.approx(q_after(lr=0))
