"""`rl.train` with tables: it runs the learner's own code, faithfully, compiled or not."""

import itertools
import linecache
import pickle
import random
import threading
import traceback

import gymnasium as gym
import numpy as np
import pytest
from matplotlib.figure import Figure

import rlcourse as rl
from rlcourse.engine.seeds import streams
from rlcourse.engine.stepping import simulator_of
from rlcourse.worlds.maze import BLOCKING
from tests.interrupts import interrupted_soon
from tests.odd_worlds import start

LAKE = "FrozenLake-v1"
CELL = """
import numpy as np
SCALE = np.ones(1)
def helper(x):
    return x * SCALE[0]
def rule(q, step, lr, gamma):
    target = step.reward + (0.0 if step.terminated else gamma * q[step.next_state].max())
    q[step.state, step.action] += helper(lr * (target - q[step.state, step.action]))
"""


def run_cell(source, notebook=None):
    notebook = {"__name__": "__main__"} if notebook is None else notebook
    exec(compile(source, "<cell>", "exec"), notebook)
    return notebook


def tables(rule, env=LAKE, **settings):
    return rl.train(rule, env, seeds=2, episodes=300, **settings).q_tables()


@pytest.mark.parametrize("first_seed", [0, 10**6])
def test_the_defaults_learn_the_lake(first_seed):
    runs = rl.train(rl.q_learning, LAKE, seeds=range(first_seed, first_seed + 100))
    assert (runs.success() >= 0.7).sum() >= 95


def test_dyna_learns_the_lake_and_needs_fewer_real_steps():
    assert (rl.train(rl.dyna_q, LAKE, seeds=100).success() >= 0.7).mean() >= 0.9
    grid = {"lr": [rl.decay(x, 0) for x in (0.2, 0.4, 0.8)]}
    grid["epsilon"] = [0.1, 0.3, rl.decay(0.5, 0.05), rl.decay(1, 0.05)]
    tuned = rl.sweep(rl.q_learning, LAKE, 300, lambda r: r.success() >= 0.7, steps=10_000, **grid)
    dyna = rl.train(rl.dyna_q, LAKE, seeds=300, steps=10_000).success() >= 0.7
    assert dyna.mean() > tuned.scores.mean(axis=-1).max()


@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.make("FrozenLake8x8-v1"),
        lambda: gym.make("CliffWalking-v1", is_slippery=True),
        lambda: gym.make("Taxi-v4", is_rainy=True),
        lambda: rl.maze(*BLOCKING, change_at=500),
    ],
)
def test_the_simulator_matches_gymnasium_step_for_step(make):
    env = make()
    world, (state, _) = simulator_of(env).seeded(7), env.reset(seed=7)
    assert world.reset() == state
    for time, action in enumerate(np.random.default_rng(0).integers(env.action_space.n, size=3000)):
        simulated = world.move(state, action, time)
        state, reward, terminated, truncated, _ = env.step(int(action))
        assert simulated[:3] == (state, reward, terminated)
        if terminated or truncated:
            state, _ = env.reset()
            assert world.reset() == state


@pytest.mark.parametrize(
    ("rule", "name", "settings"),
    [
        (rl.q_learning, LAKE, {"episodes": 300}),
        (rl.q_learning, LAKE, {"episodes": 300, "explore": rl.noisy_greedy, "max_steps": 20}),
        (rl.sarsa, "CliffWalking-v1", {"steps": 3000, "checkpoints": 3}),
        (rl.double_q_learning, "Taxi-v4", {"episodes": 10}),
        (rl.dyna_q, "CliffWalking-v1", {"episodes": 5}),
        (rl.dyna_q_plus, LAKE, {"steps": 500}),
    ],
)
def test_compiled_and_plain_runs_give_the_same_table(rule, name, settings, capsys):
    compiled = rl.train(rule, name, seeds=[5], **settings)
    plain = rl.train(rule, name, seeds=[5], fast=False, **settings)
    assert compiled.fast and not plain.fast and capsys.readouterr().out == ""
    assert compiled.q_tables().any()
    for at in [None, *compiled.checkpoints]:
        assert np.array_equal(compiled.q_tables(at), plain.q_tables(at))
    assert np.array_equal(compiled.returns[0], plain.returns[0])
    assert np.array_equal(compiled.lengths[0], plain.lengths[0])


def test_a_live_run_is_the_same_run():
    runs, live = (
        rl.train(rl.sarsa, LAKE, seeds=[3], steps=4000),
        start(rl.sarsa, LAKE, 3, steps=4000),
    )
    for _ in range(4000):
        live.step()
    assert np.array_equal(live.agent.q, runs.agents[0].q)
    assert live.value("epsilon") == pytest.approx(0.05)


def test_sarsa_takes_the_action_that_it_learned_from():
    seen = []

    def spy(q, step, next_action):
        seen.append((step.action, next_action, step.terminated or step.truncated))

    rl.train(spy, LAKE, seeds=1, steps=300)
    assert len(seen) == 300
    assert all(a[2] or a[1] == b[0] for a, b in itertools.pairwise(seen))


def test_edits_to_a_helper_or_a_global_take_effect(capsys):
    notebook = run_cell(CELL)
    assert np.array_equal(tables(notebook["rule"]), tables(rl.q_learning))
    notebook["SCALE"][0] = 0
    assert not tables(notebook["rule"]).any()
    run_cell("def helper(x): return 1.0", notebook)
    assert tables(notebook["rule"]).max() > 100
    run_cell("def epsilon_greedy(values, epsilon, rng): return 2", notebook)
    assert tables(notebook["rule"]).any(axis=(0, 1)).tolist() == [False, False, True, False]
    assert capsys.readouterr().out == ""  # all of it was compiled


def test_code_may_call_the_package_by_its_short_name(capsys):
    notebook = run_cell("import rlcourse as rl\ndef f(q, s, lr): rl.q_learning(q, s, lr, 0.99)")
    assert np.array_equal(tables(notebook["f"]), tables(rl.q_learning))
    assert capsys.readouterr().out == ""


def test_the_note_quotes_the_line_that_numba_declined(capsys, tmp_path, monkeypatch):
    cell, name = CELL + "    q[0, 0] += 0 * q.max(axis=1)[0]\n", str(tmp_path / "cell.py")
    monkeypatch.setitem(linecache.cache, name, (0, None, cell.splitlines(True), name))  # as IPython
    exec(compile(cell, name, "exec"), notebook := {})
    assert np.array_equal(tables(notebook["rule"]), tables(rl.q_learning))
    assert "line 9, `q[0, 0] += 0 * q.max(axis=1)[0]`" in capsys.readouterr().out


def test_a_print_changes_nothing_and_does_not_flood(capsys):
    assert np.array_equal(tables(run_cell(CELL + "    print(step)")["rule"]), tables(rl.q_learning))
    printed = capsys.readouterr().out
    assert "Step(state=0" in printed
    assert printed.count("\n") < 210


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("q[step.state + 2, 0] = 1", IndexError),
        ("q[0, 0] = gama", NameError),
        ("q[0, 0] = (bonus := 1.0) if step.reward else bonus", UnboundLocalError),
    ],
)
def test_a_mistake_is_raised_from_the_learners_line(line, error):
    with pytest.raises(error) as caught:
        tables(run_cell(f"{CELL}    {line}")["rule"])
    frame = traceback.extract_tb(caught.tb)[-1]
    assert (frame.filename, frame.lineno) == ("<cell>", 9)


@pytest.mark.parametrize("body", ["pass", "return 4", "return -1", "return values.max()"])
def test_a_picker_that_returns_no_action_is_named(body):
    picker = run_cell(f"\ndef picker(values): {body}")["picker"]
    with pytest.raises((TypeError, ValueError), match=r"picker \(defined at line 2\) returned"):
        tables(rl.q_learning, explore=picker)


def test_a_variable_set_in_only_one_branch_is_not_taken_for_zero():
    cell = CELL + "    if step.terminated:\n        bonus = 1.0\n    q[0, 0] += bonus"
    with pytest.raises(UnboundLocalError):
        tables(run_cell(cell)["rule"])


def test_divergence_is_reported_and_no_seed_is_dropped(capsys):
    runs = rl.train(run_cell(CELL + "    q[0, 0] = np.nan")["rule"], LAKE, seeds=3, episodes=10)
    assert runs.diverged.all()
    assert runs.returns.shape == (3, 10)
    assert "3 of 3 seeds diverged" in capsys.readouterr().out


def test_a_diverged_seed_spoils_no_other_and_is_left_out_of_no_mean():
    def unlucky(q, step, time, lr, gamma):
        rl.q_learning(q, step, lr, gamma)
        if time == 0 and step.action == 0:
            q[15, 0] = np.nan

    runs, clean = (rl.train(f, LAKE, seeds=12, episodes=50) for f in (unlucky, rl.q_learning))
    assert 0 < runs.diverged.sum() < 12
    assert np.array_equal(runs.q_tables()[~runs.diverged], clean.q_tables()[~runs.diverged])
    assert len(runs.curves()[1]) == 12
    sweep = rl.sweep(unlucky, LAKE, 12, lambda r: r.q_tables().max((1, 2)), episodes=[5])
    assert np.isnan(sweep.plot(Figure().subplots()).lines[0].get_ydata(orig=False)).all()


def test_the_agent_and_the_world_do_not_share_their_luck():
    luck = streams(0)
    assert len({0, *luck}) == 6 and max(luck) < 2**32
    assert luck.agent_rng().random() != np.random.default_rng(luck.world).random()


def test_a_seed_depends_on_nothing_but_itself():
    before = pickle.dumps((random.getstate(), np.random.get_state()))
    alone, among = (rl.train(rl.q_learning, LAKE, seeds=s, episodes=99) for s in ([4], 6))
    assert np.array_equal(alone.lengths[0], among.lengths[4])
    assert not np.array_equal(among.lengths[3], among.lengths[4])
    assert before == pickle.dumps((random.getstate(), np.random.get_state()))


def test_a_policy_that_loops_on_the_cliff_is_cut_off():
    runs = rl.train(rl.q_learning, "CliffWalking-v1", 1, episodes=2, explore=lambda values: 0)
    assert runs.lengths.tolist() == [[10_000, 10_000]]
    runs.agents[0].q[:] = 0  # now its greedy action is always up
    assert runs.evaluate(episodes=2).tolist() == [-10_000]


def test_a_schedule_may_be_any_function_of_the_episode():
    def spy(q, step, episode, lr):
        q[episode, 0] = lr

    runs = rl.train(spy, LAKE, seeds=1, episodes=4, lr=lambda episode: 1 / (episode + 1))
    assert runs.agents[0].q[:4, 0].tolist() == [1, 1 / 2, 1 / 3, 1 / 4]


def counts_to_planning_steps(q, step, planning_steps):
    done = 0
    while done < planning_steps:
        q[step.state, step.action] += 1
        done = (done + 1) % 10


def spins_at_planning_steps(q, step, planning_steps):
    while True:
        if planning_steps < 10:
            break


@pytest.mark.parametrize("rule", [rl.dyna_q, counts_to_planning_steps, spins_at_planning_steps])
def test_interrupt_stops_compiled_training_even_in_an_endless_loop(rule, capsys):
    before = tables(rule, planning_steps=3)
    threads = set(threading.enumerate())
    with interrupted_soon():
        rl.train(rule, LAKE, seeds=4, steps=10**7, planning_steps=1000)
    for thread in set(threading.enumerate()) - threads:
        thread.join(timeout=30)
        assert not thread.is_alive()
    capsys.readouterr()
    assert np.array_equal(tables(rule, planning_steps=3), before)
    assert "plain Python" not in capsys.readouterr().out


def test_agents_are_scored_on_the_map_that_they_learned():
    maps = itertools.chain(["SFG"], itertools.repeat("GFS"))
    runs = rl.train(rl.q_learning, lambda: rl.frozen_lake(next(maps), slippery=False), seeds=2)
    assert runs.evaluate(episodes=3).tolist() == [1, 1]


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"gamma": 1.1}, ValueError, "gamma must be from 0 to 1"),
        ({"gamma": rl.decay(1, 0)}, ValueError, "gamma must be"),
        ({"lr": -0.1}, ValueError, "lr must be"),
        ({"lr": 1.5}, ValueError, "from 0 to 1"),
        ({"lr": "0.1"}, ValueError, "lr must be"),
        ({"epsilon": float("nan")}, ValueError, "epsilon must be"),
        ({"epsilon": rl.decay(2, 0)}, ValueError, "epsilon must be"),
        ({"epsilon": lambda episode: -1}, ValueError, "epsilon must be"),
        ({"episodes": 0}, ValueError, "whole number"),
        ({"episodes": 5, "steps": 5}, ValueError, "not both"),
        ({"seeds": 0}, ValueError, "seeds must be"),
        ({"seeds": [-1]}, ValueError, "Each seed"),
        ({"explore": "greedy"}, ValueError, "must be a function"),
        ({"alpha": 0.1}, TypeError, "Did you mean lr"),
        ({"explore": rl.noisy_greedy, "epsilon": 0.1}, TypeError, "no setting 'epsilon'"),
        ({"env": "MountainCar-v0"}, ValueError, "DiscretizeObservation"),
        ({"env": "CartPole-v1"}, ValueError, "Use rl.dqn"),
        ({"seeds": [1, 1, 1]}, ValueError, "repeat"),
        ({"fast": "no"}, ValueError, "True or False"),
        ({"env": "Pendulum-v1"}, ValueError, "DiscretizeAction"),
        ({"env": "FrozenLak-v1"}, ValueError, "FrozenLake"),
    ],
)
def test_bad_input_says_what_to_do(settings, error, words):
    with pytest.raises(error, match=words):
        rl.train(rl.q_learning, **{"env": LAKE, **settings})
