"""Answers as learners write them: right ones pass and run their cell, and wrong ones fail."""

import re
from collections import Counter
from pathlib import Path

import gymnasium as gym
import matplotlib.pyplot as plt
import pytest

import rlcourse as rl
from rlcourse.exercises import lesson_00, lesson_01, lesson_04, lesson_05, lesson_09
from rlcourse.exercises.checks import checks_in
from tests.answers.exercises import exercises_in
from tests.hasty import hurry
from tests.learners.comparing import run_cell
from tools.editions import read_cells
from tools.lessons import exercises_of, sources, tagged


def answers_to(source):
    text = (Path(__file__).parent / f"answers/lesson_{source.stem[:2]}.py").read_text("utf-8")
    return re.findall(r"(?ms)^# %% (\w+) (right|wrong) (\w+)\n(.*?)(?=^# %%|\Z)", text)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("source", sources(), ids=lambda path: path.stem)
def test_learners_answers(source, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    hurry(monkeypatch)
    cells, notebook = read_cells(source), {"__name__": "__main__"}
    exercises = exercises_in([cell for cell in cells if not tagged(cell, "slow")])
    styles = Counter(name for name, kind, _, _ in answers_to(source) if kind == "right")
    assert min(styles[name] for name in exercises) >= 3
    checks, misjudged = checks_in(exercises_of(source)), []
    with plt.rc_context():
        for cell in cells:
            if cell.cell_type == "code" and not tagged(cell, "claim", "lab", "slow"):
                run_cell(cell.source, notebook)
                plt.close("all")
        for name, kind, label, text in answers_to(source):
            names = run_cell(text, dict(notebook))
            run_cell(exercises[name].rest, names)
            plt.close("all")
            if checks[name].latest.status != {"right": "correct", "wrong": "not yet"}[kind]:
                misjudged.append(f"{name} {kind} {label}: {checks[name].latest}")
    assert not misjudged, "\n".join(misjudged)


def test_advice_about_two_bugs_is_not_given_for_a_third():
    def footprints(env, policy):
        states, over = [env.reset()[0]], False
        while not over:
            state, _, terminated, truncated, _ = env.step(policy[states[-1]])
            states, over = [*states, state], terminated and truncated
        return states

    said = str(lesson_00.check_footprints.judge(footprints))
    assert "was terminated, but `step` was called again" in said and "bugs" not in said


@pytest.mark.parametrize(
    ("drawing", "words"), [("^^^^^^<.<.>v>>>.", "time runs out"), (">" * 16, "It falls in")]
)
def test_a_failing_policy_is_told_how_it_really_fails(drawing, words):
    assert words in str(lesson_00.check_policy.judge(["<v>^.".index(x) % 4 for x in drawing]))


def test_an_answer_that_assumes_too_much_is_told_what_the_test_has():
    def four_actions(P, v, gamma):
        return [P[0][a] for a in range(4)]

    assert "has 2 actions" in str(lesson_01.check_sweep_in_place.judge(four_actions))
    said = lesson_04.check_recent_outcome.judge(lambda steps, rng: rng.choice(steps[-10:]))
    assert "`rng.choice`" in str(said) and "AttributeError" not in str(said)


def test_a_blank_that_an_answer_relies_on_is_named():
    def rows_of(buffer, ages):
        raise NotImplementedError

    class Recent(rl.ReplayBuffer):
        def random_rows(self, batch_size, rng):
            return rows_of(self, rng.integers(len(self), size=batch_size))

    assert "in `rows_of`" in str(lesson_05.check_recent_buffer.judge(Recent))


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        ("CartPole-v1", {}),
        ("Acrobot-v1", {"max_steps": 50}),
        (gym.wrappers.TransformReward(gym.make("Acrobot-v1"), lambda reward: 0), {}),
    ],
)
def test_the_capstone_asks_for_acrobot_as_it_is(env, settings):
    verdict = lesson_09.check_capstone.judge(rl.train(rl.dqn, env, 8, steps=5, **settings))
    assert not verdict and 'Train on "Acrobot-v1"' in str(verdict)
