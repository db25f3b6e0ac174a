"""Workers change nothing but the wait."""

import importlib
import signal
import subprocess
import sys
import time
import traceback

import numpy as np
import psutil
import pytest
from gymnasium.envs.toy_text import blackjack

import rlcourse as rl
from rlcourse.engine.seeds import streams
from rlcourse.engine.workers import pool, sharing
from rlcourse.engine.workers.parcels import Parcel
from tests.learners.comparing import run_cell


@pytest.fixture(scope="module", autouse=True)
def no_workers_left():
    yield
    pool.stop()


@pytest.fixture
def cores(monkeypatch):
    """`cores(n)` shares even a short job, and returns a list of the seeds trained elsewhere."""
    elsewhere, opened = [], Parcel.opened
    monkeypatch.setattr(
        Parcel, "opened", lambda x, y: elsewhere.extend(x.job.seeds) or opened(x, y)
    )
    for name in "WORTH_STARTING", "WORTH_SENDING", "TRIAL_SECONDS":
        monkeypatch.setattr(sharing, name, -1000)

    def use(count):
        monkeypatch.setattr(sharing, "usable_cores", lambda: count)
        elsewhere.clear()
        return elsewhere

    return use


CELL = """
import random
from random import random as chance
import gymnasium as gym, numpy as np, torch
from torch import nn
import rlcourse as rl

own_luck, PRIZES = np.random.default_rng(), [1.0, 2.0]

class Net(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs, 24), nn.Dropout(0.1), nn.Tanh(), nn.Linear(24, actions))
    def forward(self, state):
        return self.layers(state)

class Walk(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(5), gym.spaces.Discrete(2)
    def __init__(self, prizes):
        self.prizes = prizes
    def reset(self, *, seed=None, options=None):
        self.at = 0
        return 0, {}
    def step(self, action):
        self.at += chance() < 0.5
        return self.at, self.prizes[action] + np.random.rand(), self.at == 4, False, {}

def picker(values):
    return random.randrange(2) if own_luck.random() < 0.3 else int(np.argmax(values))

def loop(env, settings, rng):
    net = Net(4, 2)
    optimizer, (state, _) = torch.optim.SGD(net.parameters(), lr=settings.lr), env.reset()
    while True:
        following, reward, fell, late, _ = env.step(env.action_space.sample())
        (net(torch.tensor(state)) - reward).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        state = env.reset()[0] if fell or late else following
        yield net

def remember(into, thing):
    into.append(thing)

log = []
def logging(q, step):
    log.append(step.state)
def logging_unseen(q, step):
    remember(log, step.state)
def printing(q, step, time):
    if time == 250:
        print("here")
"""
JOBS = {
    "default dqn": "rl.dqn, 'CartPole-v1', steps=900, checkpoints=2",
    "episodes": "rl.dqn, 'CartPole-v1', episodes=25, warmup=50, target=rl.double_target",
    "dueling": "rl.dqn, rl.pendulum(5), steps=700, network=rl.DuelingNetwork",
    "own network": "rl.dqn, 'CartPole-v1', steps=700, network=Net",
    "one layer": "rl.q_network, 'FrozenLake-v1', episodes=40",
    "blackjack": "rl.q_learning, 'Blackjack-v1', steps=600, epsilon=lambda t: 1 / (1 + t)",
    "own world": "rl.q_learning, lambda: Walk(PRIZES), steps=600, explore=picker",
    "loop": "loop, 'CartPole-v1', steps=200",
}


def notebook():
    return run_cell(CELL, {"__name__": "__main__"})


def outcome(runs):
    agents = [*runs.agents, *(x for kept in runs.checkpoints.values() for x in kept)]
    held = [x.tensors().values() if hasattr(x, "network") else [x.q] for x in agents]
    rows = [*runs.returns, *runs.lengths, *(x for each in held for x in each), runs.evaluate(1)]
    return [np.asarray(row).tolist() for row in rows], runs.fast


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_seeds_result_does_not_depend_on_the_number_of_workers(job, cores, capsys):
    names, found = notebook(), []
    for count, expected in (3, [2, 3, 4]), (2, [3, 4]), (1, []):
        elsewhere = cores(count)
        found.append((outcome(eval(f"rl.train({job}, seeds=5)", names)), capsys.readouterr().out))
        assert sorted(elsewhere) == expected
    assert found[0] == found[1] == found[2]


def test_a_sweep_shares_its_combinations(cores):
    def scores(count):
        elsewhere = cores(count)
        tried = rl.sweep(rl.q_learning, "Blackjack-v1", 2, steps=500, epsilon=[0, 0.2, 0.5, 1])
        return tried.scores.tolist(), bool(elsewhere)

    alone, shared = scores(1), scores(2)
    assert shared == (alone[0], True) and len(np.unique(alone[0])) > 4


def test_agents_come_back_as_the_learners_own_class_which_is_left_alone(cores, tmp_path):
    names, elsewhere = notebook(), cores(2)
    forward = names["Net"].forward
    agent = rl.train(rl.dqn, "CartPole-v1", 2, steps=100, network=names["Net"]).agents[1]
    assert elsewhere == [1] and type(agent.network) is names["Net"] is agent.make
    assert names["Net"].forward is forward
    agent.save(tmp_path / "agent")
    assert rl.load(tmp_path / "agent", names["Net"]).act(np.ones(4)) == agent.act(np.ones(4))


def test_an_edit_to_the_learners_own_file_reaches_workers_that_are_reused(
    cores, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    workers = []
    for value in 1, 22:
        (tmp_path / "my_rules.py").write_text(f"def rule(q, step):\n    q[0, 0] = {value}\n")
        module, elsewhere = importlib.reload(importlib.import_module("my_rules")), cores(2)
        runs = rl.train(module.rule, "Blackjack-v1", 2, steps=500)
        assert elsewhere == [1] and runs.q_tables()[:, 0, 0].tolist() == [value, value]
        workers.append(psutil.Process().children())
    assert workers[0] == workers[1]


def test_a_patched_library_is_not_left_behind(cores, monkeypatch):
    monkeypatch.setattr(blackjack, "deck", [10])
    cores(2)
    runs = rl.train(rl.q_learning, "Blackjack-v1", 2, steps=500)
    assert max(map(max, runs.returns)) == 0  # with only tens, nobody can beat the dealer


def test_an_error_in_a_worker_shows_the_learners_line(cores):
    cell = "def slip(q, step, rng):\n    1 // int(rng.bit_generator.seed_seq.entropy != BAD)"
    names = run_cell(cell, {"__name__": "__main__", "BAD": streams(1).agent})
    cores(2)
    with pytest.raises(ZeroDivisionError) as raised:
        rl.train(names["slip"], "Blackjack-v1", 2, steps=500)
    assert "1 // int(" in traceback.format_tb(raised.tb)[-1]


@pytest.mark.parametrize("rule", ["logging", "logging_unseen", "printing"])
def test_no_side_effect_is_lost(rule, cores, capsys):
    found = []
    for count in 1, 2:
        names, _ = notebook(), cores(count)
        rl.train(names[rule], "Blackjack-v1", 3, steps=500)
        found.append((names["log"], capsys.readouterr().out))
    assert found[0] == found[1] and (found[0][0] or found[0][1].count("here") == 3)


def test_a_loop_with_a_fixed_seed_is_refused_on_any_number_of_cores(cores):
    def loop(env):
        own, _ = np.random.default_rng(0), env.reset()
        while True:
            if any(env.step(own.integers(2))[2:4]):
                env.reset()
            yield np.zeros((16, 4))

    cores(2)
    with pytest.raises(ValueError, match="fixed seed"):
        rl.train(loop, "FrozenLake-v1", 2, steps=500)


@pytest.mark.parametrize("why", ["short", "one core", "memory", "fast=False", "compiled"])
def test_workers_are_not_started_without_need_or_room(why, cores, monkeypatch):
    pool.stop()
    cores(1 if why == "one core" else 2)
    if why == "short":
        monkeypatch.setattr(sharing, "WORTH_STARTING", 1.0)
    if why == "memory":
        monkeypatch.setenv("MEM_LIMIT", str(psutil.Process().memory_info().rss + 2**27))
    env = "FrozenLake-v1" if why == "compiled" else "Blackjack-v1"
    rl.train(rl.q_learning, env, 4, steps=300, fast=why != "fast=False")
    assert not pool.is_started()


def test_a_worker_that_dies_loses_nothing(cores):
    def train():
        return outcome(rl.train(rl.q_learning, "Blackjack-v1", 2, steps=500))

    pool.stop()
    cores(2)
    before = train()
    for worker in workers_of(psutil.Process()):
        worker.kill()
    assert train() == before == train()


def workers_of(process):
    return [x for x in process.children() if "LokyProcess" in " ".join(x.cmdline())]


def wait_until(holds):
    for _ in range(600):
        if found := holds():
            return found
        time.sleep(0.1)
    raise TimeoutError


ENDLESS = """
import time, rlcourse as rl
from rlcourse.engine.workers import sharing
sharing.usable_cores = lambda: 2
try:
    rl.train(rl.q_learning, "Blackjack-v1", 2, steps=10**8)
except KeyboardInterrupt:
    time.sleep(100)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_workers_stop_on_interrupt_and_die_with_the_kernel(ending):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    kernel = psutil.Popen([sys.executable, "-c", ENDLESS], preexec_fn=as_in_a_terminal)
    try:
        (worker,) = wait_until(lambda: workers_of(kernel))
        wait_until(lambda: worker.cpu_times().user > 1.5)
        kernel.send_signal(signal.Signals[ending])
        wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
        assert ending == "SIGKILL" or kernel.poll() is None
    finally:
        kernel.kill()
        kernel.wait()


ON_A_CLUSTER = """
import joblib, rlcourse as rl
from dask.distributed import Client

def hopeful(q, step, lr):
    q[step.state, step.action] += lr * (step.reward + 0.1 - q[step.state, step.action])

def results():
    deep = rl.train(rl.dqn, "CartPole-v1", seeds=4, steps=600)
    tried = rl.sweep(hopeful, "Blackjack-v1", seeds=3, steps=500, lr=[0.1, 0.5, 1])
    return [row.tolist() for row in deep.values], tried.scores.tolist()

if __name__ == "__main__":
    with Client(n_workers=2, threads_per_worker=2, dashboard_address=None) as client:
        with joblib.parallel_config(backend="dask"):
            there = results()
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 10
    assert there == results()
"""


def test_the_same_call_runs_on_a_dask_cluster(tmp_path):
    pytest.importorskip("distributed")
    (tmp_path / "cluster.py").write_text(ON_A_CLUSTER)
    said = subprocess.check_output([sys.executable, tmp_path / "cluster.py"], text=True)
    assert "This runs here" not in said


def test_a_backend_that_cannot_be_used_says_why(capsys):
    import joblib

    with joblib.parallel_config(backend="threading"):
        runs = rl.train(rl.q_learning, "Blackjack-v1", 2, steps=50)
    assert "threads of this process" in capsys.readouterr().out and len(runs.agents) == 2
