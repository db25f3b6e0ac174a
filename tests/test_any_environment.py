"""Train, lab and watch take whatever environment a learner brings."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers

import rlcourse as rl
from rlcourse.engine import live
from tests.odd_worlds import TABULAR, Offset, mixed_observations, start

CASES = [(rule, make) for make in TABULAR.values() for rule in (rl.q_learning, rl.dqn)]


@pytest.mark.parametrize(("algorithm", "make"), [*CASES, (rl.dqn, mixed_observations)])
def test_train_lab_and_watch(algorithm, make):
    env, quick = make(), {"warmup": 50, "batch_size": 8} if algorithm is rl.dqn else {}
    agent = rl.train(algorithm, env, seeds=2, steps=250, **quick).agents[1]
    observation, _ = env.reset(seed=0)
    assert agent.q_values(observation).shape == (env.action_space.n,)
    assert env.action_space.contains(agent.act(observation))
    lab = rl.lab(algorithm, env, **quick).run(80)
    assert "Step 80" in lab.activity.status()
    for panel in lab, rl.watch(agent, env).run(5):
        assert panel._repr_mimebundle_()["image/png"]
        panel.close()


@pytest.mark.parametrize("algorithm", [rl.q_learning, rl.dyna_q, rl.q_network, rl.dqn])
def test_spaces_that_do_not_start_at_zero_are_in_their_own_terms(algorithm):
    runs = rl.train(algorithm, Offset, seeds=1, steps=1500)
    assert [runs.agents[0].act(state) for state in (10, 11, 12)] == [-1, 0, 1]
    assert runs.evaluate().tolist() == [1]
    for wrong in 0, 10.5, (10, {}), np.zeros(4):
        with pytest.raises(ValueError, match="from 10 to 12"):
            runs.agents[0].act(wrong)


@pytest.mark.parametrize("algorithm", [rl.q_learning, rl.dqn])
def test_numpy_integers_are_seeds_too(algorithm):
    runs, plain = (rl.train(algorithm, Offset, seeds, steps=20) for seeds in (np.arange(2), 2))
    assert np.array_equal(runs.q_tables(), plain.q_tables())
    one = np.int64(1)
    for lab in rl.lab(algorithm, Offset, one), rl.watch(runs.agents[0], Offset, one):
        assert lab.run(1).activity.steps == 1
    assert rl.play("CartPole-v1", one).activity.steps == 0


def test_a_wrapper_is_obeyed_and_not_simulated_away():
    env = wrappers.TransformReward(gym.make("FrozenLake-v1", is_slippery=False), lambda r: r + 2)
    runs = rl.train(rl.q_learning, env, seeds=1, episodes=20)
    assert (runs.returns >= 2 * runs.lengths).all()


def test_the_learners_own_instance_is_not_stepped_even_after_it_has_been_drawn():
    env = gym.make("CartPole-v1", render_mode="rgb_array")
    before, _ = env.reset(seed=1)
    env.render()
    rl.train(rl.dqn, env, seeds=1, steps=30)
    assert np.allclose(env.unwrapped.state, before)


def test_continuous_actions_get_advice_that_works():
    with pytest.raises(ValueError, match=r"DiscretizeAction\(env, bins=11\)"):
        rl.lab(rl.dqn, "Pendulum-v1")
    env = wrappers.DiscretizeAction(gym.make("Pendulum-v1"), bins=11)
    assert rl.train(rl.dqn, env, seeds=1, steps=200).lengths[0].tolist() == [200]


def test_a_live_run_forgets_old_scores_but_keeps_count(monkeypatch):
    monkeypatch.setattr(live, "KEPT", 10)
    run, rewards = start(rl.q_learning, Offset), []
    for _ in range(205):
        run.step()
        rewards.append(run.last.reward)
    assert run.episodes == 205
    assert list(run.returns) == rewards[-15:]
