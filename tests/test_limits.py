"""A job past a stated limit is refused before it takes any memory."""

import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest

import rlcourse as rl

LAKE, CART = "FrozenLake-v1", "CartPole-v1"


@contextmanager
def refused_at_once(words, megabytes=3):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=words):
            yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 2**20
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module", autouse=True)
def imported():
    """Loading torch and numba takes memory too, but is no part of the job."""
    for algorithm in rl.q_learning, rl.dqn:
        rl.sweep(algorithm, LAKE, 1, steps=[1])
        rl.lab(algorithm, LAKE)


@pytest.mark.parametrize("algorithm", ["q_learning", "dqn"])
@pytest.mark.parametrize(
    ("job", "words"),
    [
        ({"seeds": 10**12}, "from 1 to 100,000"),
        ({"seeds": 1000, "steps": 10**8}, "limit of 2,000,000,000 steps"),
        ({"seeds": 1000, "episodes": 10**8}, "limit of 200,000,000 episodes"),
        ({"seeds": 10_000, "steps": 1000, "checkpoints": 1000}, "Keeping 10,010,000 agents"),
    ],
)
def test_too_many_seeds_steps_or_copies(algorithm, job, words):
    with refused_at_once(words):
        rl.train(getattr(rl, algorithm), LAKE, **job)


@pytest.mark.parametrize("through", ["train", "lab"])
@pytest.mark.parametrize("job", [{"buffer_size": 10**8}, {"hidden": (8192,) * 4}])
def test_too_large_a_buffer_or_network(through, job):
    with refused_at_once("limit of 4 GB"):
        getattr(rl, through)(rl.dqn, CART, steps=10**8, **job)


def test_a_hub_that_grants_little_memory_lowers_the_limit(monkeypatch):
    monkeypatch.setenv("MEM_LIMIT", str(2 * 2**30))  # as on Binder
    with refused_at_once("limit of 1 GB"):
        rl.lab(rl.dqn, CART, buffer_size=30_000_000)


def test_too_many_combinations():
    values = [i / 200 for i in range(200)]
    with refused_at_once("10,000 combinations"):
        rl.sweep(rl.q_learning, LAKE, lr=values, epsilon=values)


def test_too_large_a_map_as_text_rows_or_file(tmp_path):
    rows = ["F" * 5000] * 5000
    text, path = "\n".join(rows), tmp_path / "lake.txt"
    path.write_text(text)
    for typed in text, rows, path:
        with refused_at_once("100,000 cells", megabytes=10):  # of the map's 25
            rl.frozen_lake(typed)


def test_scores_count_towards_the_limit(monkeypatch):
    monkeypatch.setenv("MEM_LIMIT", str(2**28))
    with refused_at_once("their scores"):
        rl.train(rl.q_learning, LAKE, seeds=10, episodes=10**6)


def test_what_cannot_be_foreseen_is_stopped_as_it_grows(monkeypatch):
    def hoard(q, step, memory):
        memory.append(np.ones(10**4))

    monkeypatch.setenv("MEM_LIMIT", str(2**27))
    with pytest.raises(ValueError, match="What training keeps"):
        rl.train(hoard, LAKE, 1, steps=40_000, memory=lambda q: [], fast=False)


def test_a_networks_table_takes_no_square_of_the_states():
    agent = rl.train(rl.q_network, rl.frozen_lake(["S" + "F" * 9998 + "G"]), 1, steps=1).agents[0]
    sizes = []
    agent.network.register_forward_pre_hook(lambda _, inputs: sizes.append(inputs[0].numel()))
    assert np.array_equal(agent.q_table(), agent.network.layer.weight.detach().T)
    assert max(sizes) < 2 * 10**6
