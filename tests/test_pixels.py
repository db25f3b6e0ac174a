"""The catch game, and learning from its frames."""

import copy

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import FrameStackObservation

import rlcourse as rl
from rlcourse.engine.networks.loop import NetworkRun
from rlcourse.engine.plan import make_plan

LEFT, STAY, RIGHT = range(3)
PIXELS = {"network": rl.PixelNetwork, "hidden": (16,), "batch_size": 8, "warmup": 20}


def two_frames():
    return FrameStackObservation(rl.Catch(), 2)


def play(column, drift, actions, max_drift=2):
    env = rl.Catch(max_drift)
    env.reset(options={"column": column, "drift": drift})
    return [env.step(action) for action in actions]


def test_gymnasium_accepts_the_game(recwarn):
    spec = gym.envs.registration.EnvSpec("Catch-v0", rl.Catch)
    check_env(gym.make(spec, render_mode="rgb_array").unwrapped)
    assert not recwarn.list


def test_a_frame_shows_the_ball_and_the_paddle_as_bytes():
    env = rl.Catch(render_mode="rgb_array")
    frame, _ = env.reset(options={"column": 7})
    expected = np.zeros((10, 10))
    expected[0, 7], expected[9, 4:7] = 255, 128
    assert frame.dtype == np.uint8 and np.array_equal(frame, expected)
    assert np.array_equal(env.render()[12::24, 12::24], np.dstack([expected] * 3))


@pytest.mark.parametrize("drift", range(-9, 10))
def test_the_ball_follows_a_straight_line_folded_at_the_walls(drift):
    for column in range(10):
        steps = play(column, drift, [STAY] * 9, max_drift=9)
        seen = [np.argwhere(frame == 255).tolist() for frame, *_ in steps]
        assert seen == [[[row, 9 - abs((column + row * drift) % 18 - 9)]] for row in range(1, 10)]


@pytest.mark.parametrize(
    ("action", "caught"), [(LEFT, [0, 1, 2]), (STAY, [4, 5, 6]), (RIGHT, [7, 8, 9])]
)
def test_only_a_ball_that_lands_on_the_paddle_pays(action, caught):
    for column in range(10):
        outcomes = [step[1:4] for step in play(column, 0, [action] * 9)]
        assert outcomes == [(0, False, False)] * 8 + [(column in caught, True, False)]


def test_all_fifty_balls_are_equally_likely():
    env, counts = rl.Catch(), np.zeros((10, 5))
    env.reset(seed=0)
    for _ in range(10_000):
        env.reset()
        counts[env.column, env.drift + 2] += 1
    assert abs(counts - 200).max() < 60


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda: rl.Catch(max_drift=-1), ValueError, "max_drift"),
        (lambda: rl.Catch(max_drift=1.5), ValueError, "whole number"),
        (lambda: rl.Catch(render_mode="human"), ValueError, "rgb_array"),
        (lambda: play(10, 0, []), ValueError, "column"),
        (lambda: play(0, 3, []), ValueError, "drift"),
        (lambda: rl.Catch().reset(options={"speed": 1}), TypeError, "no option 'speed'"),
        (lambda: play(0, 0, [3]), ValueError, "stay"),
        (lambda: play(0, 0, [STAY] * 10), gym.error.ResetNeeded, "landed"),
        (lambda: rl.train(rl.dqn, rl.Catch(), 1, **PIXELS), ValueError, "FrameStackObservation"),
    ],
)
def test_bad_input_says_what_to_do(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()


def test_the_network_takes_frames_of_any_size():
    assert rl.PixelNetwork((4, 3, 12), 5, (7, 6))(torch.ones(2, 4, 3, 12)).shape == (2, 5)


def test_frames_stay_bytes_in_the_buffer_and_reach_the_network_from_0_to_1():
    run = NetworkRun(make_plan(rl.dqn, two_frames, PIXELS | {"buffer_size": 9}), [0, 1])
    for _ in range(9):
        run.step()
    (steps,) = run.buffers.buffer.columns
    states, next_states = steps["state"], steps["next_state"]
    for column in states, next_states:
        assert column.dtype == np.uint8 and column.nbytes == 9 * 2 * (2 * 10 * 10)
        assert np.unique(column).tolist() == [0, 128, 255]
    assert np.array_equal(states[:, :, 1], next_states[:, :, 0])
    assert np.allclose(run.learners[0].agent.inputs(list(states[:, 0])), states[:, 0] / 255)


@pytest.mark.parametrize("target", [rl.dqn_target, rl.double_target])
def test_batched_convolutional_updates_equal_plain_torch(target):
    settings = {"optimizer": torch.optim.SGD, "lr": 0.1, "train_every": 1, "target_every": 4}
    plan = make_plan(rl.dqn, two_frames, PIXELS | settings | {"target": target})
    run = NetworkRun(plan, [0, 1, 2])
    agents = [learner.agent for learner in run.learners]
    starts = [copy.deepcopy(agent.network) for agent in agents]
    twins = [(copy.deepcopy(start), copy.deepcopy(start)) for start in starts]
    for _ in range(19):
        run.step()
    for update in range(1, 11):
        run.step()
        for seed, (online, frozen) in enumerate(twins):
            state, action, reward, next_state, *ends = (torch.tensor(x[seed]) for x in run.batch)
            batch = rl.Batch(state / 255, action, reward, next_state / 255, *ends)
            online.zero_grad()
            rl.dqn(online, frozen, batch, 0.99, target).backward()
            torch.optim.SGD(online.parameters(), 0.1).step()
            if update % 4 == 0:
                frozen.load_state_dict(online.state_dict())
    for agent, start, (online, _) in zip(agents, starts, twins, strict=True):
        torch.testing.assert_close(agent.network.state_dict(), online.state_dict())
        assert (online.convolution.weight - start.convolution.weight).abs().max() > 1e-4


def test_convolutions_train_all_seeds_at_once(capsys):
    runs = rl.train(rl.dqn, two_frames(), seeds=2, steps=45, **PIXELS)
    assert "seed by seed" not in capsys.readouterr().out
    assert [lengths.tolist() for lengths in runs.lengths] == [[9] * 5] * 2
