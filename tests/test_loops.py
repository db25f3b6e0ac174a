"""Whole loops, as learners write them, through train, sweep, lab and probe."""

import random
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest
import torch
from torch import nn

import rlcourse as rl
from tests.learners.comparing import run_cell
from tools.editions import read_cells
from tools.lessons import sources, tagged

LAKE = rl.frozen_lake(slippery=False)


def q_loop(env, settings, rng):
    q = np.zeros((env.observation_space.n, env.action_space.n))
    state, _ = env.reset()
    while True:
        action = rl.epsilon_greedy(q[state], settings.epsilon, rng)
        after, reward, terminated, truncated, _ = env.step(action)
        target = reward + (0 if terminated else settings.gamma * q[after].max())
        q[state, action] += settings.lr * (target - q[state, action])
        state = env.reset()[0] if terminated or truncated else after
        yield q


def network_loop(make, prepare, yields=lambda net, prepare: net):
    """One-step Q-learning with `make(env)`, which is given `prepare(observation)`."""

    def loop(env, settings, rng):
        net = make(env)
        optimizer = torch.optim.SGD(net.parameters(), lr=0.01)
        state, _ = env.reset()
        while True:
            action = env.action_space.sample()
            after, reward, terminated, truncated, _ = env.step(action)
            optimizer.zero_grad()
            ((net.forward(prepare(state)).flatten()[action] - reward) ** 2).backward()
            optimizer.step()
            state = env.reset()[0] if terminated or truncated else after
            yield yields(net, prepare)

    return loop


def small(env):
    return nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 2))


@pytest.fixture(scope="module")
def lesson_05():
    notebook = {"__name__": "__main__"}
    for cell in read_cells(sources()[5]):
        if cell.cell_type == "code" and tagged(cell, "setup", "paste"):
            run_cell(cell.source, notebook)
    return notebook


@pytest.mark.parametrize("budget", [{"episodes": 150}, {"steps": 1500}])
def test_a_table_loop_gives_what_the_engine_does(budget):
    settings = {"seeds": 3, "lr": rl.decay(0.5, 0.1), "epsilon": 0.4, "gamma": 0.9} | budget
    ours, engines = (
        rl.train(x, "FrozenLake-v1", checkpoints=3, **settings) for x in (q_loop, rl.q_learning)
    )
    for at in None, *ours.checkpoints:
        assert np.array_equal(ours.q_tables(at), engines.q_tables(at))
    for name in "returns", "lengths", "steps":
        assert all(map(np.array_equal, getattr(ours, name), getattr(engines, name)))
    assert np.array_equal(ours.success(), engines.success())
    assert np.array_equal(ours.evaluate(), engines.evaluate())
    assert ours.q_tables().any() and not ours.fast and ours.values is None


def test_the_loop_of_lesson_05_and_the_fast_engine_agree_update_for_update(lesson_05):
    settings = {"seeds": [0, 7], "steps": 120, "warmup": 40, "train_every": 2, "target_every": 5}
    settings |= {"batch_size": 16, "checkpoints": 60, "lr": rl.decay(0.01, 0.001)}
    settings |= {"epsilon": rl.decay(1, 0.2)}
    ours, engines = (
        rl.train(lesson_05[name], "CartPole-v1", **settings) for name in ("dqn_loop", "dqn")
    )
    assert engines.fast and all(map(np.array_equal, ours.lengths, engines.lengths))
    seen = set()
    for at, agents in ours.checkpoints.items():
        for one, other in zip(agents, engines.checkpoints[at], strict=True):
            torch.testing.assert_close(one.tensors(), other.tensors(), atol=2e-4, rtol=0)
        seen.add(agents[0].network.head.bias[0].item())
    assert len(seen) == 1 + 41  # the first weights, and each update's


def test_a_loop_that_yields_once_an_episode_keeps_to_its_budget():
    def tutorial(env, settings, rng):
        q = defaultdict(lambda: [0.0] * 4)
        for _ in range(10**6):
            state, _ = env.reset(seed=42)
            for _ in range(5):  # its own time limit
                q[state][0] += 1
                state, _, terminated, _, _ = env.step(random.randrange(4))
                if terminated:
                    break
            yield lambda state: q[state]

    runs = rl.train(tutorial, "FrozenLake-v1", seeds=2, steps=103, checkpoints=2)
    assert runs.steps.tolist() == [103, 103] and max(runs.lengths[0]) == 5
    assert 98 <= sum(runs.lengths[0]) <= 103 and list(runs.lengths[0]) != list(runs.lengths[1])
    assert abs(runs.q_tables(at=52).sum(axis=(1, 2)) - 52).max() <= 1


def test_a_loop_may_count_its_own_budget():
    def counting(env, settings):
        for _ in range(settings.episodes):
            env.reset()
            env.step(0)
            yield np.zeros((16, 4))

    assert rl.train(counting, LAKE, 2, episodes=7).lengths.tolist() == [[1] * 7] * 2


def test_seeds_are_independent_and_leave_global_luck_alone():
    tally = np.zeros((16, 4))

    def loop(env, settings, rng):
        env.reset(seed=1)
        while True:
            tally[0] += np.random.rand(), random.random(), torch.rand(1).item(), rng.random()
            tally[1, 0] += env.action_space.sample()
            if any(env.step(2)[2:4]):
                env.reset()
            yield tally

    before = np.random.get_state()[1].tolist(), random.getstate(), torch.get_rng_state().tolist()
    together = rl.train(loop, "FrozenLake-v1", seeds=3, steps=200)
    tally[:] = 0
    alone = rl.train(loop, "FrozenLake-v1", seeds=[2], steps=200)
    assert np.array_equal(together.q_tables()[2], alone.q_tables()[0])
    assert (together.q_tables()[0, 0] != together.q_tables()[1, 0]).all()
    assert list(together.lengths[0]) != list(together.lengths[1])
    assert before == (
        np.random.get_state()[1].tolist(),
        random.getstate(),
        torch.get_rng_state().tolist(),
    )


def test_a_network_and_an_optimizer_made_outside_start_afresh_for_each_seed():
    net = small(None)
    optimizer = torch.optim.Adam(net.parameters())

    def loop(env, settings, rng):
        while True:
            state, _ = env.reset()
            env.step(0)
            optimizer.zero_grad()
            net(torch.ones(4) + 0 * torch.tensor(state)).sum().backward()
            optimizer.step()
            yield lambda state: net(torch.ones(4))

    first, second = rl.train(loop, "CartPole-v1", seeds=2, steps=5).agents
    assert np.array_equal(first.q_values(None), second.q_values(None))


def cell(body):
    text = "def loop(env, settings, rng):\n    q = np.zeros((16, 4))\n    env.reset()\n" + body
    return run_cell(text, {"np": np, "torch": torch, "gym": gym, "random": random})["loop"]


STEPPING = "    while True:\n        env.step(0)\n        env.reset()\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (STEPPING, r"loop \(defined at line 1\) never yields"),
        (STEPPING + "    yield q", "steps without reaching a `yield`, and is at line 5"),
        ("    env.step(0)\n    yield q\n    return", "ended at line 6, after 1 steps"),
        (STEPPING + "        yield", "line 7, loop yielded None"),
        (STEPPING + "        yield 0.5", "line 7, loop yielded 0.5"),
        (STEPPING + "        yield q, 1", "line 7, loop yielded"),
        (STEPPING + "        yield {0: q[0]}", "lambda state: q"),
        (STEPPING + "        yield q.T", r"line 7, .* shape \(4, 16\)"),
        (STEPPING + "        yield q[0]", r"line 7, .* shape \(4,\)"),
        (STEPPING + "        yield ['up']", "line 7, loop yielded"),
        (STEPPING + "        yield lambda s: 2", "each of the 4 actions(.|\n)*line 7"),
        (STEPPING + "        yield torch.nn.Linear(3, 4)", "line 7, .* does not take observations"),
        ("    while True:\n        yield q", "keeps yielding at line 5"),
        ("    while True:\n        env.step(1)\n        yield q", r"Call env.reset\(\)"),
        ("    env.step(4)\n    yield q", "from 0 to 3"),
        ("    env.step(1.0)\n    yield q", "from 0 to 3"),
        ("    yield settings.speed", r"@rl.defaults\(speed="),
        ("    settings.epsilon *= 0.9\n    yield q", "can only read settings.epsilon"),
        ("    torch.manual_seed(0)\n" + STEPPING + "        yield q", "`torch` a fixed seed"),
        ("    np.random.seed(0)\n" + STEPPING + "        yield q", "`np.random` a fixed seed"),
        ("    r = np.random.default_rng(0)\n" + STEPPING + "        yield q", "`r` a fixed seed"),
    ],
)
def test_a_faulty_loop_is_told_why(body, message):
    with pytest.raises((ValueError, AttributeError), match=message):
        rl.train(cell(body), LAKE, seeds=2, steps=50)


def test_a_setting_that_the_loop_would_ignore_is_refused():
    once = cell("    lr = settings.lr\n" + STEPPING + "        yield q + lr")
    with pytest.raises(ValueError, match=r"reads lr only at its start, on line 4"):
        rl.train(once, LAKE, steps=50, lr=rl.decay(1, 0))
    with pytest.raises(TypeError, match="no setting 'gamma'"):
        rl.train(once, LAKE, steps=50, gamma=0.5)
    lab = rl.lab(once, LAKE).run(50).set("lr", 0.5)
    assert list(lab.controls) == ["lr"] and "only after Reset" in lab.activity.status()
    lab.activity.reset()
    assert (lab.activity.first.agent.q_table() == 0.5).all()


class Scaling(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Flatten(), nn.Linear(100, 3), nn.Dropout())

    def forward(self, picture):
        return self.layers(picture / 255)


@pytest.mark.parametrize(
    ("env", "make", "prepare", "network"),
    [
        ("CartPole-v1", small, torch.tensor, None),
        (
            "CartPole-v1",
            lambda _: rl.DuelingNetwork(4, 2, (8, 6)),
            lambda x: torch.tensor(x)[None],
            None,
        ),
        (LAKE, lambda _: nn.Linear(16, 4), lambda x: torch.eye(16)[x], nn.Linear(16, 4)),
        (LAKE, lambda _: nn.Embedding(16, 4), torch.tensor, nn.Embedding(16, 4)),
        (rl.Catch(), lambda _: Scaling(), lambda x: torch.tensor(x)[None].float(), Scaling()),
        (rl.Catch(), lambda _: Scaling(), lambda x: torch.tensor(x)[None] / 255, Scaling()),
    ],
)
def test_an_agent_is_fed_as_its_loop_fed_it_and_is_saved(env, make, prepare, network, tmp_path):
    runs = rl.train(network_loop(make, prepare), env, seeds=1, steps=60)
    agent, world = runs.agents[0], runs.plan.world.new()
    world.reset(seed=0)
    state = world.step(1)[0]
    agent.save(tmp_path / "agent")
    expected = agent.network(prepare(state)).flatten().tolist()
    for each in agent, rl.load(tmp_path / "agent", network):
        assert each.q_values(state) == pytest.approx(expected, abs=1e-5)
    assert len(runs.values[0]) == len(runs.returns[0]) and np.isfinite(runs.evaluate(2)).all()
    assert rl.watch(agent, env).run(2).activity.steps


def test_a_network_that_learned_from_rescaled_states_must_come_as_a_function(tmp_path):
    def rescaled(state):
        return torch.tensor(state) * 3

    with pytest.raises(ValueError, match="something other than observations"):
        rl.train(network_loop(small, rescaled), "CartPole-v1", steps=100)
    loop = network_loop(small, rescaled, lambda net, prepare: lambda x: net(prepare(x)))
    long, short = (rl.train(loop, "CartPole-v1", 1, steps=n, checkpoints=2) for n in (100, 50))
    state = np.float32([0.1, 0, 0.1, 0])
    early = long.checkpoints[50][0].q_values(state)
    assert (early == short.agents[0].q_values(state)).all()
    assert (early != long.agents[0].q_values(state)).all()
    with pytest.raises(ValueError, match="yield a torch network"):
        long.agents[0].save(tmp_path / "agent")


def test_a_table_may_have_an_axis_for_each_part_of_the_observation(tmp_path):
    def loop(env, settings, rng):
        q = np.zeros((32, 11, 2, 2))
        while True:
            q[env.reset()[0]][1] += 1
            env.step(0)
            yield q

    rl.train(loop, "Blackjack-v1", 1, episodes=300).agents[0].save(tmp_path / "agent")
    agent = rl.load(tmp_path / "agent")
    assert agent.q_values((20, 10, 0))[1] > 3 and agent.q_values((2, 10, 0))[1] == 0


def test_a_sweep_varies_a_loops_settings():
    found = rl.sweep(q_loop, LAKE, seeds=3, episodes=300, epsilon=[0.2, 1.0])
    assert found.best == {"epsilon": 0.2}


def test_a_lab_steers_a_loop_and_looking_changes_nothing():
    lab = rl.lab(q_loop, LAKE, lr=1, epsilon=1).run(10_000)
    for gamma in 0.99, 0.5:
        learned = lab.set("γ", gamma).run(20_000).activity.first.agent.q_table()
        assert learned == pytest.approx(rl.solve(LAKE, gamma).q, abs=1e-6)

    noisy = network_loop(lambda _: nn.Sequential(small(None), nn.Dropout()), torch.tensor)
    watched = rl.lab(noisy, "CartPole-v1").run(79).activity.first.agent
    trained = rl.train(noisy, "CartPole-v1", seeds=1, steps=80).agents[0]
    torch.testing.assert_close(watched.tensors(), trained.tensors(), atol=0, rtol=0)


def test_a_loop_that_has_raised_asks_for_reset():
    lab = rl.lab(cell("    env.step(0)\n    yield q\n    1 / 0"), LAKE)
    with pytest.raises(ZeroDivisionError):
        lab.run(1)
    with pytest.raises(ValueError, match="Press Reset"):
        lab.run(1)


def test_the_probes_take_loops_for_tables_and_for_arrays(lesson_05):
    assert rl.probe(q_loop) and rl.probe(lesson_05["dqn_loop"], seeds=1)
    with pytest.raises(RuntimeError, match="Take both sizes from `env`"):
        rl.probe(network_loop(lambda _: nn.Linear(4, 2), lambda x: torch.ones(3)))


def test_max_steps_is_a_time_limit_that_the_loop_sees():
    runs = rl.train(q_loop, gym.make("CliffWalking-v1"), 1, episodes=3, max_steps=9)
    assert runs.lengths.tolist() == [[9, 9, 9]]
