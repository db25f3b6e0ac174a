"""Each seed has its own world, network, variables and luck, and is scored on what it trained on."""

import itertools
import random
import threading
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from scipy import stats
from torch import nn

import rlcourse as rl
from rlcourse.worlds.maze import BLOCKING
from tests.learners.comparing import run_cell
from tests.odd_worlds import Corridor

CART, LAKE = "CartPole-v1", "FrozenLake-v1"
QUICK = {"steps": 120, "warmup": 20, "batch_size": 8, "hidden": (8,)}
BOTH = pytest.mark.parametrize(
    ("rule", "settings"), [(rl.q_learning, {"steps": 200}), (rl.dqn, QUICK)]
)

# Each defines `count()`, which says how often it has been called.
COUNTERS = [
    "class C:\n  __slots__ = 'n',\nc = C()\nc.n = 0\ndef count():\n  c.n += 1\n  return c.n",
    "class C:\n n = 0\n def add(s): s.n += 1; return s.n\nc = [C()]\ncount = lambda: c[0].add()",
    "n = 0\ndef count():\n  global n\n  n += 1\n  return n",
    "n = np.zeros(1)\ndef count():\n  n[0] += 1\n  return n[0]",
    "n = {'a': [0]}\ndef count():\n  row = n['a']\n  row[0] += 1\n  return row[0]",
    "n = []\ndef count():\n  n.append(1)\n  return len(n)",
    "n = set()\ndef count():\n  n.add(len(n))\n  return len(n)",
    "n = torch.zeros(())\ndef count():\n  return n.add_(1).item()",
    "def count(n=[]):\n  n.append(1)\n  return len(n)",
    "def count():\n  count.n = getattr(count, 'n', 0) + 1\n  return count.n",
    "class C:\n  n = 0\ndef count():\n  C.n += 1\n  return C.n",
    "class C:\n  n = 0\n  def tick(self):\n    self.n += 1\n    return self.n\ncount = C().tick",
    "def f(n):\n def count():\n  nonlocal n\n  n += 1\n  return n\n return count\ncount = f(0)",
]
LUCK = [
    "def draw(): return np.random.rand()",
    "def draw(): return random.random()",
    "from random import random as draw",
    "g = np.random.default_rng()\ndef draw(): return g.random()",
    "g = np.random.RandomState(5)\ndraw = g.rand",
    "g = random.Random()\ndef draw(): return g.random()",
    "def draw(): return torch.rand(1).item()",
    "env = gym.make('Taxi-v4')\ndef draw(): return env.action_space.sample() / 6",
]


def lengths(runs):
    return [list(row) for row in runs.lengths]


@BOTH
@pytest.mark.parametrize("counter", COUNTERS)
def test_what_one_seed_leaves_in_a_variable_does_not_reach_the_next(
    counter, rule, settings, capsys
):
    picker = run_cell(f"{counter}\ndef picker(values): return int(count() > 50)")["picker"]
    runs = rl.train(rule, Corridor, 3, explore=picker, **settings)
    assert [row[0] for row in runs.lengths] == [53] * 3
    assert "`memory`" in capsys.readouterr().out


def test_nor_does_it_reach_the_next_combination_of_a_sweep():
    picker = run_cell(f"{COUNTERS[2]}\ndef picker(values): return int(count() > 50)")["picker"]
    first = rl.sweep(
        rl.q_learning, Corridor, 1, lambda runs: runs.lengths[:, 0], explore=picker, episodes=[1, 2]
    )
    assert first.scores.tolist() == [[53], [53]]


@BOTH
def test_a_log_and_a_tally_collect_from_every_seed(rule, settings):
    class Logged(Corridor):
        actions = []  # noqa: RUF012

        def step(self, action):
            self.actions.append(action)
            tally[self.x] += 1
            return super().step(action)

    tally = np.zeros(4)
    rl.train(rule, Logged, 3, **settings)
    assert len(Logged.actions) == tally.sum() == 3 * settings["steps"]


def test_state_that_cannot_be_given_to_each_is_refused_by_name():
    ticks, wins = itertools.count(), [0]

    def rule(q, step, lr):
        wins[0] += step.reward
        q[0, 0] = wins[0]

    with pytest.raises(ValueError, match=r"`ticks`.*`memory`"):
        rl.train(rl.q_learning, LAKE, 2, explore=lambda values: next(ticks) % 4)
    with pytest.raises(ValueError, match=r"schedule.*`wins`"):
        rl.train(rule, LAKE, 1, lr=lambda episode: 1 / (1 + wins[0]))
    with pytest.raises(ValueError, match=r"variants.*`wins`"):
        rl.lab(rule, LAKE, variants={"a": {}, "b": {}})


@BOTH
@pytest.mark.parametrize("luck", LUCK)
def test_any_generator_repeats_with_the_seed_and_differs_between_seeds(luck, rule, settings):
    picker = run_cell(f"{luck}\ndef picker(values): return int(draw() < 0.6)")["picker"]
    before = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
    among, alone = (rl.train(rule, Corridor, x, explore=picker, **settings) for x in (3, [2]))
    assert lengths(among)[2] == lengths(alone)[0] != lengths(among)[1]
    assert before == (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        torch.get_rng_state().tolist(),
    )
    live = rl.lab(rule, Corridor, 2, explore=picker, **settings).run(settings["steps"])
    assert list(live.activity.first.lengths) == lengths(alone)[0]


class GlobalWind(Corridor):
    def step(self, action):
        return super().step(int(np.random.random() < 0.6))


class OwnWind(Corridor):
    def __init__(self):
        super().__init__()
        self.wind = np.random.RandomState(0)

    def step(self, action):
        return super().step(int(self.wind.rand() < 0.6))


class ReseededWind(OwnWind):
    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.wind = np.random.RandomState(seed)
        return super().reset()


class HeldWind(Corridor):
    def __init__(self, source):
        super().__init__()
        self.parts = {"draw": source()}

    def step(self, action):
        return super().step(int(self.parts["draw"]() < 0.6))


SOURCES = [lambda: random.Random().random, lambda: np.random.rand, lambda: stats.uniform().rvs]
WINDS = [partial(HeldWind, source) for source in SOURCES]


class ForgetsItsSeed(Corridor):
    def reset(self, *, seed=None, options=None):
        return super().reset()

    def step(self, action):
        return super().step(int(self.np_random.random() < 0.6))


@BOTH
@pytest.mark.parametrize("world", [GlobalWind, OwnWind, ReseededWind, ForgetsItsSeed, *WINDS])
def test_a_worlds_luck_follows_the_seed_wherever_it_comes_from(world, rule, settings):
    among, alone = (rl.train(rule, world, seeds, **settings) for seeds in (3, [2]))
    assert lengths(among)[2] == lengths(alone)[0] != lengths(among)[1]
    assert among.evaluate()[2] == alone.evaluate()[0]


@pytest.mark.parametrize("wrap", [lambda env: env, gym.wrappers.RecordEpisodeStatistics])
def test_a_function_that_returns_one_environment_gives_each_seed_a_copy(wrap):
    env = gym.make(CART)
    shared, own = (rl.train(rl.dqn, x, 3, **QUICK) for x in (lambda: wrap(env), CART))
    assert lengths(shared) == lengths(own) and env.unwrapped.state is None
    assert shared.evaluate().tolist() == own.evaluate().tolist()


def looks_back():
    inner = Corridor()
    return gym.wrappers.TransformReward(inner, lambda reward: inner.x)


def locked():
    world = Corridor()
    world.lock = threading.Lock()
    return gym.wrappers.TransformReward(world, lambda reward: 6 * reward)


class Tabled(Corridor):
    def __init__(self):
        super().__init__()
        self.moves = {1: lambda: Corridor.step(self, 1)}

    def step(self, action):
        state, reward, *rest = self.moves[action]()
        return state, 6 * reward, *rest


@pytest.mark.parametrize("source", [looks_back, looks_back(), Tabled, Tabled(), locked])
def test_a_copy_is_whole_and_a_world_that_cannot_be_copied_is_made_anew(source):
    runs = rl.train(rl.q_learning, source, 2, episodes=2, explore=lambda values: 1)
    assert runs.returns.tolist() == [[6, 6]] * 2


def test_an_instance_that_cannot_be_copied_is_refused():
    env = locked()
    cell = run_cell("env = gym.make('Taxi-v4')\nf = lambda reward: env.unwrapped.s")
    for source in env, lambda: env, gym.wrappers.TransformReward(cell["env"], cell["f"]):
        with pytest.raises(ValueError, match="builds a new one"):
            rl.train(rl.q_learning, source, 2)


def test_a_layer_that_was_there_before_is_copied_for_each_seed():
    body = nn.Linear(4, 2)
    before = body.weight.clone()
    old = rl.train(rl.dqn, CART, 1, steps=1).agents[0]
    old.network = body
    settings = {
        "steps": 120,
        "warmup": 20,
        "network": lambda inputs, actions: nn.Sequential(old.network),
    }
    for fast in True, False:
        among, alone = (rl.train(rl.dqn, CART, x, fast=fast, **settings) for x in (3, [2]))
        weights = [agent.network[0].weight for agent in among.agents + alone.agents]
        assert torch.allclose(weights[2], weights[3], atol=1e-4) and torch.equal(
            body.weight, before
        )
        assert not torch.allclose(weights[1], weights[2], atol=1e-4)


def test_a_world_that_draws_itself_is_drawn_once():
    class Slot(Corridor):
        def __init__(self):
            super().__init__()
            self.prize = np.random.default_rng().random()

        def step(self, action):
            return 0, self.prize, True, False, {}

    runs = rl.train(rl.q_learning, Slot, 3, episodes=2)
    assert runs.evaluate() == pytest.approx(runs.returns[:, 0])
    assert np.ptp(rl.sweep(rl.q_learning, Slot, 2, episodes=[1, 2]).scores) == 0


def test_success_keeps_to_the_step_limit_of_training():
    runs = rl.train(rl.q_learning, LAKE, 2, max_steps=20)
    assert runs.success() == pytest.approx(runs.evaluate(1500), abs=0.04)
    assert runs.success().max() < 0.25


def test_later_edits_to_the_callers_world_change_no_score():
    maze = rl.maze()
    runs = rl.train(rl.dyna_q, maze, 2, episodes=50)
    maze.toggle(17)  # the only way to the goal
    assert runs.success().tolist() == runs.evaluate().tolist() == [1, 1]


@pytest.mark.parametrize("budget", [{"steps": 6000}, {"episodes": 120}])
def test_a_changing_maze_is_scored_as_it_was_at_the_time(budget):
    maze = rl.maze(*BLOCKING, change_at=1500)
    runs = rl.train(rl.dyna_q_plus, maze, 6, checkpoints=12, max_steps=200, lr=1.0, **budget)
    for at in runs.checkpoints:
        steps = [at] * 6 if "steps" in budget else runs.lengths[:, :at].sum(axis=1)
        truth = [
            rl.success(rl.maze(BLOCKING[int(spent > 1500)]), policy, steps=200)
            for spent, policy in zip(steps, runs.q_tables(at).argmax(axis=2), strict=True)
        ]
        assert runs.success(at).tolist() == runs.evaluate(1, at).tolist() == truth
    assert runs.success().any()


def test_success_counts_actions_as_the_world_does():
    class Signs(Corridor):
        P = {s: {-1: [(1.0, 0, 0.0, True)], 0: [(1.0, 0, 1.0, True)]} for s in range(4)}  # noqa: RUF012
        initial_state_distrib = (1, 0, 0, 0)

        def __init__(self):
            super().__init__()
            self.action_space = gym.spaces.Discrete(2, start=-1)

        def step(self, action):
            return *self.P[0][action][0][1:], False, {}

    assert rl.train(rl.q_learning, Signs, 2, episodes=50).success().tolist() == [1, 1]


def test_a_final_state_is_worth_nothing_in_a_world_that_does_not_list_its_starts():
    class Listed(Corridor):
        P = {  # noqa: RUF012
            s: {
                a: [(1.0, t, float(t == 3), t == 3)]
                for a, t in enumerate([max(s - 1, 0), min(s + 1, 3)])
            }
            for s in range(4)
        }

    assert rl.solve(Listed, gamma=0.5).v.tolist() == [0.25, 0.5, 1, 0]


def test_curves_on_one_axis_share_its_unit_and_the_title_counts_their_seeds():
    by_episode = rl.train(rl.q_learning, LAKE, 3, episodes=300)
    by_step = rl.train(rl.q_learning, LAKE, 4, steps=int(by_episode.steps.min()))
    compared = rl.compare({"a": by_episode, "b": by_step}, Figure().subplots())
    for ax in compared, by_episode.plot(by_step.plot(Figure().subplots())):
        assert ax.get_xlabel() == "environment steps"
        assert [line.get_xdata()[-1] for line in ax.lines] == [by_episode.steps.min()] * 2
    assert "3 and 4 seeds" in compared.get_title()


@BOTH
def test_a_log_that_a_function_hands_to_its_world_is_filled(rule, settings):
    class Logged(gym.Wrapper):
        def __init__(self, env, log):
            super().__init__(env)
            self.log = log

        def step(self, action):
            self.log.append(action)
            return self.env.step(action)

    log = []
    rl.train(rule, lambda: Logged(Corridor(), log), 3, **settings)
    assert len(log) == 3 * settings["steps"]


@BOTH
def test_a_seed_is_evaluated_in_its_world_as_training_left_it(rule, settings):
    class Rising(Corridor):
        age = 0

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.prize = self.prize if seed is None else self.np_random.random()
            return 0, {}

        def step(self, action):
            self.age += 1
            return 0, self.prize * (self.age > 110), True, False, {}

    runs = rl.train(rule, Rising, 3, checkpoints=2, **settings)
    assert runs.evaluate() == pytest.approx([row[-1] for row in runs.returns])
    assert not runs.evaluate(at=min(runs.checkpoints)).any()


def test_a_variable_changed_after_training_changes_no_score():
    runs = [
        rl.train(rl.q_learning, gym.wrappers.TransformReward(Corridor(), lambda r: k * r), 1)  # noqa: B023
        for k in (1, 10)
    ]
    assert [each.evaluate()[0] for each in runs] == [1, 10]


def test_success_keeps_to_a_time_limit_in_the_worlds_own_step():
    class Hurried(Corridor):
        P = {0: {a: [(0.1, 1, 1.0, True), (0.9, 0, 0.0, False)] for a in (0, 1)}}  # noqa: RUF012
        P |= dict.fromkeys([1, 2, 3], P[0])
        initial_state_distrib = (1, 0, 0, 0)

        def step(self, action):
            self.x += 1
            won = self.np_random.random() < 0.1
            return int(won), float(won), won, self.x >= 2, {}

    assert rl.train(rl.q_learning, Hurried, 1, episodes=9).success() == pytest.approx([0.19])


def test_an_agent_that_kept_to_a_mask_is_scored_within_it():
    def legal(values, mask, epsilon, rng):
        allowed = np.flatnonzero(mask)
        return allowed[rl.epsilon_greedy(values[allowed], epsilon, rng)]

    runs = rl.train(rl.q_learning, "Taxi-v4", 2, explore=legal, gamma=0.99, episodes=4000)
    assert runs.success().min() > 0.95 and runs.evaluate(40).min() > -10


def test_a_schedule_that_counts_starts_afresh_for_each_combination():
    cell = "eps = 1\ndef schedule(episode):\n  global eps\n  eps *= 0.99\n  return eps"
    schedule = run_cell(cell)["schedule"]
    scores = rl.sweep(rl.q_learning, LAKE, 2, episodes=300, epsilon=schedule, lr=[0.1, 0.1]).scores
    assert scores[0].tolist() == scores[1].tolist() and scores.any()
