"""What comes back from training: curves, intervals, sweeps and the CSV."""

import csv
import re
import subprocess
import sys
from array import array
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import rlcourse as rl
from rlcourse.statistics import trailing_mean
from rlcourse.views import growing, progress

LAKE = "FrozenLake-v1"


def test_the_interval_is_students():
    samples = np.random.default_rng(0).normal(size=7)
    mean, *ends = rl.interval(samples)
    assert ends == pytest.approx(stats.ttest_1samp(samples, 0).confidence_interval())
    assert mean == samples.mean()
    assert np.isnan(rl.interval([1, np.nan, 3])).all()


def test_trailing_mean():
    assert trailing_mean(np.array([2, 4, 6, 10]), 2).tolist() == [2, 3, 5, 8]


def test_plot_draws_the_mean_on_the_axes_given():
    runs, ax = rl.train(rl.q_learning, LAKE, seeds=5, episodes=300), Figure().subplots()
    assert runs.plot(ax, smooth=1) is ax
    assert ax.lines[0].get_ydata() == pytest.approx(runs.returns.mean(axis=0))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("episode", "return")


def test_a_budget_of_steps_is_exact_and_its_curve_has_every_seed():
    runs = rl.train(rl.q_learning, LAKE, seeds=4, steps=1234)
    x, lengths = runs.curves("lengths")
    assert runs.steps.tolist() == [1234] * 4
    assert x[-1] == 1234
    assert lengths[:, -1].tolist() == [row[-1] for row in runs.lengths]


def test_greedy_episodes_agree_with_the_exact_chance():
    runs = rl.train(rl.q_learning, LAKE, seeds=2)
    assert runs.evaluate(episodes=1000) == pytest.approx(runs.success(), abs=0.05)


def test_a_sweep_is_train_at_each_combination():
    sweep = rl.sweep(rl.q_learning, LAKE, 3, episodes=300, lr=[0, 0.5], epsilon=[0.1, 0.2, 1])
    one = rl.train(rl.q_learning, LAKE, 3, episodes=300, lr=0.5, epsilon=0.2)
    assert sweep.scores[1, 1] == pytest.approx(one.returns.mean(axis=1))
    assert sweep.best["lr"] == 0.5
    ax = sweep.plot(Figure().subplots())
    assert [label.get_text() for label in ax.get_xticklabels()] == ["0.1", "0.2", "1"]
    assert np.array_equal(ax.images[0].get_array(), sweep.scores.mean(axis=2))


def test_the_csv_has_a_row_for_each_episode(tmp_path):
    runs = rl.train(rl.q_learning, "CliffWalking-v1", seeds=[3, 9], episodes=4)
    runs.to_csv(tmp_path / "runs.csv")
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert [float(row["return"]) for row in rows] == runs.returns.ravel().tolist()
    assert (rows[-1]["seed"], int(rows[-1]["steps_so_far"])) == ("9", runs.steps[1])


def test_the_progress_bar_shows_a_name_as_text(monkeypatch):
    shown = []
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "get_ipython", lambda: SimpleNamespace(kernel=True))
    for method in "display", "update":
        monkeypatch.setattr(progress.DisplayHandle, method, lambda _, b, raw: shown.append(b))
    rl.train(lambda q, step: None, LAKE, seeds=1, steps=10)
    assert "&lt;lambda&gt;" in shown[0]["text/html"] and shown[-1] == {}


@pytest.mark.parametrize(("unit", "budget"), [("episodes", 6), ("steps", 120)])
def test_the_growing_curve_is_the_mean_over_seeds_against_the_budget(unit, budget):
    lengths = array("q", [10] * 6)
    scores = [(array("d", [1, 1, 1, 1, 1, 9]), lengths), (array("d", [1, 1, 5]), lengths)]
    plan = SimpleNamespace(unit=unit, budget=budget)
    picture = growing.growing_curve(SimpleNamespace(scores=scores, plan=plan))
    points = np.array(re.findall(r"(\d+),(\d+)", picture.partition("points=")[2])[:6], int)
    heights = (growing.TOP + growing.HEIGHT - points[:, 1]) / growing.HEIGHT
    assert (1 + 8 * heights).tolist() == [1, 1, 3, 1, 1, 9]
    shares = (points[[2, 5], 0] - growing.LEFT) / growing.WIDTH
    assert shares == pytest.approx([0.5, 1] if unit == "episodes" else [0.25, 0.5], abs=0.02)
    assert f"{budget} {unit}" in picture and "2 seeds" in picture


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("", "torch numba"),
        ("rl.train(rl.dyna_q, 'Taxi-v4', 1, steps=9); rl.lab(rl.sarsa, rl.cliff())", "torch"),
        ("rl.train(rl.dqn, 'Taxi-v4', 1, steps=9)", "numba"),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, absent):
    script = (
        f"import sys, rlcourse as rl\n{code}\nassert not set({absent.split()}) & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
