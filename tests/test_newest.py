"""An edit reaches the labs and the probes, however the old code was handed to them."""

import pytest

import rlcourse as rl
from tests.learners.comparing import run_cell
from tests.test_lab import press

WORLD = """
class World(gym.Env):
    def __init__(self, prize, bonus=0.0):
        self.prize, self.bonus, self.scale = prize, bonus, 1
        self.observation_space = self.action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, self.scale * self.prize + self.bonus, True, False, {}
"""
USES = """
from functools import partial
class Drawn(World):
    def step(self, action):
        return super().step(action)
def make():
    return gym.wrappers.TimeLimit(Drawn(3), 9)
changed = World(1)
changed.prize = 3
"""
EDITS = [
    ("self.scale * self.prize", "2 * self.prize"),
    ("bonus, 1", "bonus, 2"),
    ("bonus=0.0", "bonus=3.0"),
]


@pytest.mark.parametrize("edit", EDITS, ids=["step", "init", "default"])
@pytest.mark.parametrize("env", ["World(3)", "changed", "make()", "make", "partial(World, 3)"])
def test_an_edit_to_a_world_reaches_every_kind_of_lab(env, edit):
    notebook = run_cell(USES, run_cell(WORLD))
    env = eval(env, notebook)
    lab, game = rl.lab(rl.q_learning, env).run(1), rl.play(env)
    assert lab.activity.first.last.reward == 3
    run_cell(WORLD.replace(*edit), notebook)
    for each in lab, game:
        press(each, "Reset")
    press(game, "0")
    rerun = rl.lab(rl.q_learning, env)
    assert [x.run(1).activity.first.last.reward for x in (lab, rerun)] == [6, 6]
    assert game.activity.total == 6


def test_a_world_that_cannot_be_made_again_says_what_to_run():
    notebook = run_cell(WORLD)
    lab = rl.lab(rl.q_learning, notebook["World"](3))
    run_cell(WORLD.replace("prize, bonus=", "prize, gravity, bonus="), notebook)
    press(lab, "Reset")
    assert "Run the cell that makes it" in lab.error


PICKERS = """
def function(values, unused=0): return ACTION
class Object:
    def __call__(self, values): return ACTION
    def method(self, values): return ACTION
"""


@pytest.mark.parametrize(
    "picker", ["function", "partial(function, unused=1)", "Object()", "Object().method"]
)
def test_a_stored_function_is_replaced_at_reset_and_at_a_rerun(picker):
    notebook = run_cell("from functools import partial" + PICKERS.replace("ACTION", "1"))
    variants = {"mine": {"explore": eval(picker, notebook)}}
    lab = rl.lab(rl.q_learning, "FrozenLake-v1", variants=variants)
    run_cell(PICKERS.replace("ACTION", "2"), notebook)
    press(lab, "Reset")
    for each in lab, rl.lab(rl.q_learning, "FrozenLake-v1", variants=variants):
        assert each.run(1).activity.first.last.action == 2


def test_a_version_kept_under_another_name_is_left_alone(capsys):
    notebook = run_cell("def picker(values): return 1\nkept = picker\ndef picker(values): return 2")
    lab = rl.lab(rl.q_learning, "FrozenLake-v1", explore=notebook["kept"])
    assert lab.run(1).activity.first.last.action == 1
    rl.train(rl.q_learning, "FrozenLake-v1", 1, steps=1, explore=notebook["kept"], fast=False)
    assert capsys.readouterr().out == ""


def test_the_probes_test_the_newest_target_and_say_so_and_train_names_an_old_one(capsys):
    cell = (
        "def mine(online, frozen, batch, gamma): return rl.dqn_target(online, frozen, batch, gamma)"
    )
    notebook = run_cell(cell)
    stored = {"target": notebook["mine"]}
    run_cell(cell.replace("batch, gamma)", "batch, 1)").replace("1):", "gamma):"), notebook)
    diagnosis = rl.probe(rl.dqn, 1, **stored)
    assert diagnosis.failed[0] == "delayed reward" and "dqn with" in repr(diagnosis)
    assert "target=mine" in repr(diagnosis)
    rl.train(rl.dqn, "CartPole-v1", 1, steps=5, **stored)
    assert "an older `mine`" in capsys.readouterr().out
