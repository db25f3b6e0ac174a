"""Saved agents come back the same, and anything else is refused without being run."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import rlcourse as rl
from tests.odd_worlds import TABULAR, Offset, OwnNetwork, mixed_observations

SAMPLES = Path(__file__).parent / "saved_agents"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
QUICK = {"steps": 60, "warmup": 10, "batch_size": 8}


def trained(algorithm, env, **settings):
    return rl.train(algorithm, env, seeds=1, **{"steps": 300, **settings}).agents[0]


def some_observations(agent):
    agent.observation_space.seed(0)
    return [agent.observation_space.sample() for _ in range(20)]


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "我的 agent"
    trained(rl.q_learning, Offset).save(path)
    return path


def test_every_kind_of_agent_gives_the_same_q_values_in_a_new_process(tmp_path):
    frames = gym.wrappers.FrameStackObservation(rl.Catch(), 2)
    bits = gym.wrappers.TransformObservation(
        gym.make("CartPole-v1"), lambda state: np.int8(state > 0), gym.spaces.MultiBinary(4)
    )
    agents = [trained(rl.q_learning, make) for make in TABULAR.values()]
    agents += [
        trained(rl.q_network, "FrozenLake-v1"),
        trained(rl.dqn, "CartPole-v1", hidden=(9, 5), **QUICK),
        trained(rl.dqn, "Blackjack-v1", network=rl.DuelingNetwork, **QUICK),
        trained(rl.dqn, mixed_observations, **QUICK),
        trained(rl.dqn, bits, **QUICK),
        trained(rl.dqn, frames, network=rl.PixelNetwork, **QUICK),
        trained(rl.dqn, "CartPole-v1", network=OwnNetwork, **QUICK),
    ]
    for i, agent in enumerate(agents):
        agent.save(tmp_path / str(i))
    script = f"""
from tests.test_saving import *
agents = [rl.load({str(tmp_path)!r} + f"/{{i}}", OwnNetwork if i == {len(agents) - 1} else None)
          for i in range({len(agents)})]
print(json.dumps([agent.q_rows(some_observations(agent)).tolist() for agent in agents]))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=SAMPLES.parents[1])
    for agent, loaded in zip(agents, json.loads(printed), strict=True):
        assert np.array_equal(agent.q_rows(some_observations(agent)), loaded)


@pytest.mark.parametrize("name", EXPECTED)
def test_files_of_format_version_1_still_open(name):
    agent = rl.load(SAMPLES / name, OwnNetwork if name.startswith("own") else None)
    observation, q_values = EXPECTED[name]
    assert agent.q_values(observation) == pytest.approx(q_values, abs=1e-5)


def test_a_class_of_the_learners_own_must_be_passed_and_must_fit(tmp_path):
    edited = type("QNetwork", (rl.QNetwork,), {})  # as when its cell has been run
    trained(rl.dqn, "CartPole-v1", network=edited, **QUICK).save(tmp_path / "a")
    with pytest.raises(ValueError, match=r"rl.load\(path, network=QNetwork\)"):
        rl.load(tmp_path / "a")
    with pytest.raises(ValueError, match="do not fit this DuelingNetwork"):
        rl.load(tmp_path / "a", rl.DuelingNetwork)


def test_a_file_cut_short_or_corrupted_anywhere_is_refused_or_unharmed(saved):
    whole, q = saved.read_bytes(), rl.load(saved).q
    for place in [*range(0, len(whole), 29), *range(len(whole) - 140, len(whole))]:
        saved.write_bytes(whole[:place])
        with pytest.raises(ValueError, match="cut short"):
            rl.load(saved)
        saved.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        )
        try:
            assert np.array_equal(rl.load(saved).q, q)  # zip does not use every byte
        except ValueError as error:
            assert "damaged" in str(error)


def test_foreign_files_are_refused_and_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    (tmp_path / "pickle").write_bytes(pickle.dumps(Trap()))
    np.savez(tmp_path / "objects", header=np.array([Trap()]))
    np.savez(tmp_path / "arrays", q=np.zeros(3))
    np.save(tmp_path / "array", np.zeros(3))
    for path in list(tmp_path.iterdir()):
        with pytest.raises(ValueError, match=r"not written by agent\.save"):
            rl.load(path)
    assert not (tmp_path / "sprung").exists()


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "a", header=json.dumps({"format": "rlcourse agent", "version": 2}))
    with pytest.raises(ValueError, match="version 2, from a newer"):
        rl.load(tmp_path / "a.npz")


def test_a_failed_save_leaves_the_old_file_whole(saved, monkeypatch):
    def fill_the_disk(file, **_):
        file.write(b"half")
        raise OSError("No space left")

    before, agent = saved.read_bytes(), rl.load(saved)
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        agent.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
