import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.utils.env_checker import check_env

from rlcourse.exact.solver import expected_return, solve, success
from rlcourse.worlds.grids import cliff, gridworld
from rlcourse.worlds.lake import frozen_lake
from rlcourse.worlds.layout import layout_of
from rlcourse.worlds.maze import BLOCKING, SHORTCUT, maze
from rlcourse.worlds.model import model_of, step_limit, why_not_modelled
from rlcourse.worlds.noise import NoisyRewards
from rlcourse.worlds.pendulum import pendulum
from rlcourse.worlds.tables import TableEnv

LEFT, DOWN, RIGHT, UP = range(4)


def coin():
    return TableEnv({0: {0: [(0.25, 1, 1.0, True), (0.75, 0, 0.0, False)]}})


@pytest.mark.parametrize(
    "env",
    [
        frozen_lake(success_rate=1),
        gym.make("FrozenLake8x8-v1"),
        gym.make("CliffWalkingSlippery-v1"),
        gym.make("Taxi-v4", is_rainy=True),
        gridworld(),
        cliff(),
        maze(),
        coin(),
    ],
)
def test_the_model_and_one_draw_a_step_reproduce_the_environment(env):
    assert why_not_modelled(env) is None
    model, draws = model_of(env), np.random.default_rng(5)

    def draw(probabilities):
        return np.argmax(probabilities.cumsum() > draws.random())

    state = draw(model.start)
    assert env.reset(seed=5)[0] == state
    for action in np.random.default_rng(6).integers(model.n_actions, size=500):
        low, high = model.first[state * model.n_actions + action :][:2]
        row = low + draw(model.probability[low:high])
        state, reward, terminated, truncated, _ = env.step(action)
        expected = model.next_state[row], model.reward[row], model.terminated[row]
        assert (state, reward, terminated) == expected
        if terminated or truncated:
            state = draw(model.start)
            assert env.reset()[0] == state


class Windy(FrozenLakeEnv):
    def step(self, a):
        return super().step(UP)


class Impatient(wrappers.TimeLimit):
    pass


def patched(layer, method):
    env = frozen_lake()
    setattr(layer(env), method, lambda *args, **kwargs: None)
    return env


@pytest.mark.parametrize(
    ("env", "reason"),
    [
        (gym.make("Blackjack-v1"), "no table"),
        (gym.make("Taxi-v4", fickle_passenger=True), "fickle"),
        (wrappers.TransformReward(frozen_lake(), lambda r: -r), "TransformReward"),
        (wrappers.FlattenObservation(frozen_lake()), "FlattenObservation"),
        (Impatient(frozen_lake(), 5), "Impatient"),
        (Windy(), "step method"),
        (patched(lambda env: env.unwrapped, "reset"), "reset method"),
        (patched(lambda env: env, "step"), "step method"),
    ],
)
def test_p_is_not_trusted_when_it_may_not_be_the_whole_truth(env, reason):
    assert reason in why_not_modelled(env)
    with pytest.raises(ValueError, match=reason):
        solve(env, 0.9)


def test_noise_and_recording_keep_the_values():
    env = NoisyRewards(wrappers.RecordEpisodeStatistics(frozen_lake()), 0.3)
    assert "NoisyRewards" in why_not_modelled(env)
    assert solve(env, 0.9).v[0] == pytest.approx(0.068891, abs=1e-6)


def test_spaces_that_do_not_start_at_zero():
    class Offset(gym.Env):
        def __init__(self):
            self.observation_space = gym.spaces.Discrete(2, start=5)
            self.action_space = gym.spaces.Discrete(2, start=-1)
            self.initial_state_distrib = [1, 0]
            self.P = {
                5: {-1: [(1, 6, 0, False)], 0: [(1, 5, 0, False)]},
                6: {-1: [(1, 5, 0, False)], 0: [(1, 6, 4, True)]},
            }

    assert why_not_modelled(Offset())
    best = solve(Offset(), 0.5)
    assert (best.v.tolist(), best.policy.tolist()) == ([2, 4], [-1, 0])
    assert expected_return(Offset(), best.policy) == 4


def test_an_edited_table_is_read_afresh_and_checked():
    env = frozen_lake()
    solve(env, 0.9)
    env.unwrapped.P[0][UP] = [(1.0, 15, 7.0, True)]
    assert solve(env, 0.9).v[0] == pytest.approx(7)
    for outcome, fault in [
        ((0.5, 1, 0, False), "add up to 1"),
        ((1, 16, 0, False), "next state"),
        ((1, 1, np.nan, False), "reward"),
    ]:
        env.unwrapped.P[0][UP] = [outcome]
        with pytest.raises(ValueError, match=rf"P\[0\]\[3\].*{fault}"):
            model_of(env)


def test_the_smallest_time_limit_counts():
    assert step_limit(wrappers.TimeLimit(frozen_lake(), 500)) == 100
    assert step_limit(wrappers.TimeLimit(frozen_lake(), 7)) == 7
    assert step_limit(gym.make("CliffWalking-v1")) is None


@pytest.mark.parametrize(
    ("P", "start", "message"),
    [
        ({}, 0, "dict of dicts"),
        ({0: {0: (1.0, 0, 0, True)}}, 0, "must be a list of"),
        ({0: {0: [(0.9, 0, 0, True)]}}, 0, "add up to 1"),
        ({0: {0: [(1.0, 1, 0, False)]}}, 0, "state 1, which is not in P"),
        ({0: {0: [(1.0, 2, 0, True)]}}, 0, "no gaps"),
        ({0: {0: [(1.0, 0, 0, True)]}, 1: {}}, 0, r"P\[1\] must have the actions"),
        ({0: {0: [(1.0, 0, 0, True)]}}, 1, "start must be"),
    ],
)
def test_a_mistyped_table_is_explained(P, start, message):
    with pytest.raises(ValueError, match=message):
        TableEnv(P, start)


@pytest.mark.parametrize("make", [coin, gridworld, cliff, maze])
def test_our_worlds_pass_gymnasiums_checks(make):
    check_env(make(), skip_render_check=True)


@pytest.mark.parametrize(
    "env", [frozen_lake(slippery=False), gym.make("CliffWalking-v1"), cliff(), maze()]
)
def test_the_layout_says_where_each_action_goes(env):
    cells, moves, names = layout_of(env)
    width = len(cells[0])
    row, column = (2, 2) if width == 4 else (1, 4)
    for action, (d_row, d_column) in enumerate(moves):
        next_state = env.unwrapped.P[row * width + column][action][0][1]
        assert divmod(next_state, width) == (row + d_row, column + d_column)
    assert (moves[names.index("up")], moves[names.index("left")]) == ((-1, 0), (0, -1))
    assert "".join(cells)[env.reset(seed=0)[0]] == "S"


def test_no_layout_without_a_grid():
    assert layout_of(gym.make("Taxi-v4")) is None
    assert layout_of(wrappers.FlattenObservation(frozen_lake())) is None


def test_a_fall_ends_the_episode_on_our_cliff():
    env = cliff()
    env.reset(seed=0)
    assert env.step(RIGHT)[:3] == (37, -100, True)
    assert solve(env, 1).v[36] == pytest.approx(-13)
    assert success(env, np.full(48, RIGHT)) == 0


def shortest_path(env):
    start = env.initial_state_distrib.argmax()
    return round(1 - np.log2(solve(env, 0.5).v[start]))


@pytest.mark.parametrize(("layouts", "before", "after"), [(BLOCKING, 10, 16), (SHORTCUT, 16, 10)])
def test_walls_move_on_time_and_a_seeded_reset_puts_them_back(layouts, before, after):
    env = maze(*layouts, change_at=2)
    env.reset(seed=0)
    env.step(DOWN)
    env.reset()
    assert shortest_path(env) == before
    env.step(DOWN)
    assert (shortest_path(env), layout_of(env).cells) == (after, list(layouts[1]))
    env.reset(seed=0)
    assert (shortest_path(env), layout_of(env).cells) == (before, list(layouts[0]))


def test_an_agent_walks_out_of_a_wall_that_lands_on_it():
    env = maze("SFG\nFFF", then="SWG\nFFF", change_at=1)
    env.reset(seed=0)
    assert [env.step(action)[0] for action in (RIGHT, LEFT, RIGHT)] == [1, 0, 0]


def test_toggling_walls():
    env = maze()
    assert shortest_path(env) == 14
    env.reset(seed=0)
    env.step(RIGHT)
    for state, message in [(18, "start"), (8, "goal"), (19, "agent"), (54, "0 to 53")]:
        with pytest.raises(ValueError, match=message):
            env.toggle(state)
    env.toggle(17)  # the only way in to the goal
    assert not solve(env, 1).v.any()
    assert success(env, None) == 0
    env.toggle(17)
    assert env.P == maze().P


@pytest.mark.parametrize(
    "settings",
    [
        {"then": "SFG"},
        {"change_at": 3},
        {"then": "GFS", "change_at": 3},
        {"then": "SFG", "change_at": -1},
    ],
)
def test_a_bad_change_is_refused(settings):
    with pytest.raises(ValueError, match=r"then|change_at"):
        maze("SFG", **settings)


def test_noise_has_a_seeded_stream_of_its_own():
    def walk(env, seed):
        env.reset(seed=seed)
        return np.array([env.step(UP)[:2] for _ in range(2000)]).T

    env = NoisyRewards(frozen_lake(), 0.5)
    states, rewards = walk(env, 1)
    assert np.array_equal(states, walk(frozen_lake(), 1)[0])
    assert (rewards.mean(), rewards.std()) == pytest.approx((0, 0.5), abs=0.05)
    assert not np.array_equal(rewards, walk(env, 2)[1])
    env.noise = 1.0
    assert np.array_equal(walk(env, 1)[1], 2 * rewards)
    with pytest.raises(ValueError, match="noise"):
        env.noise = -1


def test_the_pendulum_reaches_full_torque():
    ours, theirs = pendulum(5), gym.make("Pendulum-v1")
    ours.reset(seed=0), theirs.reset(seed=0)
    for action, torque in enumerate([-2, -1, 0, 1, 2]):
        assert np.array_equal(ours.step(action)[0], theirs.step(np.float32([torque]))[0])
    with pytest.raises(ValueError, match="torques"):
        pendulum(1)
