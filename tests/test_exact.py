import itertools
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from scipy.optimize import linprog
from scipy.sparse import lil_array

from rlcourse.algorithms import planning
from rlcourse.exact.solver import expected_return, solve, success
from rlcourse.worlds.grids import gridworld
from rlcourse.worlds.lake import frozen_lake
from rlcourse.worlds.tables import TableEnv

# Each world with the states in which P goes on although the episode is over.
WORLDS = {
    "4x4": (gym.make("FrozenLake-v1"), []),
    "8x8": (gym.make("FrozenLake8x8-v1"), []),
    "custom": (frozen_lake(generate_random_map(12, 0.85, seed=3), success_rate=0.6), []),
    "cliff": (gym.make("CliffWalking-v1"), [47]),
    "slippery cliff": (gym.make("CliffWalkingSlippery-v1"), [47]),
    "taxi": (gym.make("Taxi-v4"), [0, 85, 410, 475]),
    "rainy taxi": (gym.make("Taxi-v4", is_rainy=True), [0, 85, 410, 475]),
}


def linear_program(P, gamma, lowest=None):
    """V* is the smallest v that is at least every one of its own backups."""
    pairs = list(itertools.product(P, P[0]))
    matrix, bound = lil_array((len(pairs), len(P))), np.zeros(len(pairs))
    for row, (state, action) in enumerate(pairs):
        matrix[row, state] = -1
        for probability, next_state, reward, terminated in P[state][action]:
            matrix[row, next_state] += gamma * probability * (not terminated)
            bound[row] -= probability * reward
    tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    return linprog(np.ones(len(P)), matrix, bound, bounds=(lowest, None), options=tight).x


@pytest.mark.parametrize("gamma", [0, 0.5, 0.99, 0.9999, 1])
@pytest.mark.parametrize("name", WORLDS)
def test_solve_agrees_with_a_linear_program(name, gamma):
    env, over = WORLDS[name]
    P = env.unwrapped.P
    v = linear_program(P, gamma, lowest=None if over else 0)
    q = planning.action_values(P, v, gamma)
    v[over], q[over] = 0, 0
    best = solve(env, gamma)
    assert abs(best.v - v).max() < 1e-8
    assert abs(best.q - q).max() < 1e-8
    assert abs(q[np.arange(len(v)), best.policy] - v).max() < 1e-8


def random_table(rng, n_states, rewards):
    def outcomes():
        return [
            (p, int(rng.integers(n_states)), float(rng.choice(rewards)), bool(rng.random() < 0.15))
            for p in rng.dirichlet(np.ones(rng.integers(1, 3)))
        ]

    P = {state: {action: outcomes() for action in range(2)} for state in range(n_states)}
    return TableEnv(P, start=np.full(n_states, 1 / n_states))


@pytest.mark.parametrize("seed", range(20))
def test_random_tables(seed):
    env = random_table(np.random.default_rng(seed), 12, rewards=[-3, 0, 1])
    assert abs(solve(env, 0.97).v - linear_program(env.P, 0.97)).max() < 1e-8


@pytest.mark.parametrize("rewards", [[0, 0, -1], [0, 0, 0, 1]])
@pytest.mark.parametrize("seed", range(30))
def test_no_discount_matches_the_best_of_all_policies(seed, rewards):
    env = random_table(np.random.default_rng(seed), 4, rewards)
    highest = expected_return(env, list(itertools.product(range(2), repeat=4))).max()
    if np.isinf(highest):
        with pytest.raises(ValueError, match="unbounded"):
            solve(env, 1)
    else:
        best = solve(env, 1)
        assert (best.v.mean(), expected_return(env, best.policy)) == pytest.approx([highest] * 2)


@pytest.mark.parametrize(
    ("name", "gamma", "value"),
    [
        ("FrozenLake-v1", 0.9, 0.068891),
        ("FrozenLake-v1", 0.95, 0.180472),
        ("FrozenLake-v1", 0.99, 0.542026),
        ("FrozenLake-v1", 1, 14 / 17),
        ("FrozenLake8x8-v1", 0.99, 0.414640),
        ("CliffWalking-v1", 0.99, -12.247898),
        ("Taxi-v4", 0.99, 6.327464),
    ],
)
def test_known_start_values(name, gamma, value):
    start = gym.make(name).unwrapped.initial_state_distrib
    assert solve(name, gamma).v @ start == pytest.approx(value, abs=5e-7)


def test_both_gridworld_tables_of_sutton_and_barto():
    env = gridworld()
    at_random = planning.policy_evaluation(env.P, planning.random_policy(env.P), 0.9)
    assert at_random.round(1).reshape(5, 5).tolist() == [
        [3.3, 8.8, 4.4, 5.3, 1.5],
        [1.5, 3.0, 2.3, 1.9, 0.5],
        [0.1, 0.7, 0.7, 0.4, -0.4],
        [-1.0, -0.4, -0.4, -0.6, -1.2],
        [-1.9, -1.3, -1.2, -1.4, -2.0],
    ]
    assert solve(env, 0.9).v.round(1).reshape(5, 5).tolist() == [
        [22.0, 24.4, 22.0, 19.4, 17.5],
        [19.8, 22.0, 19.8, 17.8, 16.0],
        [17.8, 19.8, 17.8, 16.0, 14.4],
        [16.0, 17.8, 16.0, 14.4, 13.0],
        [14.4, 16.0, 14.4, 13.0, 11.7],
    ]


@pytest.mark.parametrize("gamma", [0, 0.9, 0.99, 1])
@pytest.mark.parametrize("slippery", [False, True])
def test_the_lessons_planners_find_the_same_values(gamma, slippery):
    env = frozen_lake(slippery=slippery)
    P, best = env.unwrapped.P, solve(env, gamma)
    v, policy = planning.policy_iteration(P, gamma)
    assert abs(planning.value_iteration(P, gamma) - best.v).max() < 1e-8
    assert abs(v - best.v).max() < 1e-8
    assert abs((policy * best.q).sum(axis=1) - best.v).max() < 1e-8


def test_a_backup_by_hand():
    P = {0: {0: [(0.25, 1, 1.0, True), (0.75, 1, 2.0, False)]}}
    assert planning.backup(P, [0, 10], 0, 0, 0.5) == 0.25 * 1 + 0.75 * (2 + 0.5 * 10)


def test_unbounded_values_are_an_error():
    with pytest.raises(ValueError, match="unbounded"):
        solve(gridworld(), 1)
    with pytest.raises(ValueError, match="unbounded"):
        solve(TableEnv({0: {0: [(1.0, 0, -1.0, False)]}}), 1)
    with pytest.raises(ValueError, match="smaller gamma"):
        planning.value_iteration(gridworld().P, 1, sweeps=50)


@pytest.mark.parametrize("gamma", [-0.1, 1.01, float("nan")])
def test_gamma_is_checked(gamma):
    with pytest.raises(ValueError, match="gamma"):
        solve(frozen_lake(), gamma)


@pytest.mark.parametrize(
    ("env", "chance"),
    [
        (frozen_lake(slippery=False), 1),
        (frozen_lake(), 14 / 17),
        (gym.make("FrozenLake8x8-v1"), 1),
        (gym.make("CliffWalking-v1"), 1),
        (gym.make("Taxi-v4"), 1),
    ],
)
@pytest.mark.parametrize("gamma", [1, 1 - 1e-15, 1 - 1e-11])
def test_with_no_discount_the_policy_really_arrives(env, chance, gamma):
    assert success(env.unwrapped, solve(env, gamma).policy) == pytest.approx(chance)


def test_one_step_from_the_goal():
    assert solve(frozen_lake("SG", slippery=False), 0.9).v.tolist() == [1, 0]


def test_a_state_that_ends_an_episode_keeps_its_value_if_the_agent_also_acts_there():
    env = TableEnv({0: {0: [(1.0, 1, 0.0, False)]}, 1: {0: [(1.0, 1, 2.0, True)]}})
    assert solve(env, 0.5).v.tolist() == [1, 2]


def test_a_big_lake_keeps_tiny_values_and_little_memory():
    env = frozen_lake(["S" + "F" * 63] + ["F" * 64] * 62 + ["F" * 63 + "G"], slippery=False)
    tracemalloc.start()
    best = solve(env, 0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert best.v[0] == pytest.approx(0.5**125, rel=1e-9, abs=0)
    assert success(env, best.policy) == 1
    assert peak < 4096**2  # an eighth of one dense matrix


def test_success_within_the_step_limit():
    env = frozen_lake()
    assert success(env, solve(env, 0.99).policy) == pytest.approx(0.740165, abs=5e-7)
    corridor = frozen_lake("SFFG", slippery=False)
    assert [success(corridor, [2] * 4, steps=steps) for steps in (2, 3)] == [0, 1]
    assert success(corridor, None, steps=3) == pytest.approx(0.25**3)


def test_scores_agree_with_played_episodes():
    env = gym.make(
        "FrozenLake-v1", max_episode_steps=8, desc=["SF", "FH", "FG"], reward_schedule=(5, -2, -1)
    )
    rng, episodes = np.random.default_rng(0), []
    env.reset(seed=1)
    for _ in range(3000):
        env.reset()
        total, done = 0, False
        while not done:
            state, reward, terminated, truncated, _ = env.step(int(rng.integers(4)))
            total, done = total + reward, terminated or truncated
        episodes.append((state == 5, total))
    errors = np.mean(episodes, axis=0) - (success(env, None), expected_return(env, None))
    assert (abs(errors) < 4 * np.std(episodes, axis=0) / 3000**0.5).all()


def test_stacked_policies_score_as_they_do_alone():
    env = frozen_lake()
    policies = np.random.default_rng(0).integers(4, size=(4000, 16))
    scores = success(env, policies)
    assert scores[::97] == pytest.approx([success(env, policy) for policy in policies[::97]])
    assert scores[::97].any()


def test_a_loop_with_no_time_limit_does_not_hang():
    policies = [solve("CliffWalking-v1", 1).policy, np.zeros(48, dtype=int)]
    assert expected_return("CliffWalking-v1", policies) == pytest.approx([-13, -np.inf])
    assert expected_return("CliffWalking-v1", policies, steps=50) == pytest.approx([-13, -50])
    assert success("CliffWalking-v1", policies) == pytest.approx([1, 0])


def test_scoring_mistakes_are_explained():
    with pytest.raises(ValueError, match="argmax"):
        success(frozen_lake(), np.zeros((16, 4)))
    with pytest.raises(ValueError, match="0 to 3, not -1"):
        success(frozen_lake(), [-1] * 16)
    with pytest.raises(ValueError, match="no goal"):
        success(gridworld(), None)
    with pytest.raises(ValueError, match="steps=100"):
        expected_return(gridworld(), None)
