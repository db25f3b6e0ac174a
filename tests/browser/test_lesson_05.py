"""Lesson 05's lab and its trained agent, in Chromium."""

import re

import pytest

from tests.browser.jupyter import CellError
from tests.browser.labs import LabDriver


@pytest.fixture
def notebook(jupyter):
    return jupyter.open_lesson("05", height=720)


def recent_return(lab):
    return float(re.search(r"return ([\d.]+)", lab.text())[1])


def test_the_pole_can_be_pushed_over_by_hand(notebook):
    game = LabDriver(notebook.run_lab(0))
    game.canvas.click()
    for step in range(1, 9):
        notebook.page.keyboard.press("ArrowRight")
        game.wait_for(f"step {step} ")
    game.wait_for("Terminated", "detail")


def test_twenty_seconds_of_steps_improve_the_return_and_every_control_acts(notebook):
    lab = LabDriver(notebook.run_lab(1))
    assert lab.readout("speed") == "1,000 a second"
    assert recent_return(lab) < 60
    before = lab.picture()
    lab.play()
    while recent_return(lab) <= 120:
        assert lab.steps() < 20_000, lab.text()
        lab.wait_for_steps(100)
    assert lab.picture() != before

    for label, end, shown in ("lr", 0, "1e-05"), ("ε", 1, "1"), ("γ", 0, "0"):
        lab.drag(label, end)
        lab.wait_for_readout(label, shown)
    lab.drag("target every", 0)
    lab.wait_for_readout("target every", "1")
    lab.toggle("replay")
    lab.wait_for_steps(1000)
    lab.pause()
    assert recent_return(lab) < 60  # every action is random again
    settings = "Out[max(Out)].activity.first.plan.settings"
    assert notebook.python(f"print({settings}['replay'], {settings}['target_every'])") == "False 1"
    assert not lab.text("error") and notebook.page_errors == []


def test_the_lab_and_the_experiments_run_the_learners_cells(notebook):
    lab = LabDriver(notebook.run_lab(1))
    for name, line in {
        "QNetwork": "return self.head(self.body(state))",
        "ReplayBuffer": "self.added = 0",
        "dqn_target": "next_value = frozen(batch.next_state).amax(dim=1)",
        "dqn": "return ((y - prediction) ** 2).mean()",
    }.items():
        cell = notebook.index(line)
        source = notebook.cells()[cell]["source"]
        notebook.edit(cell, source.replace(line, f"raise ValueError('my own {name}!')"))
        notebook.run(cell)
        with pytest.raises(CellError, match=f"my own {name}!"):
            notebook.python("rl.train(dqn, env, seeds=1, steps=600)")
        notebook.output("rl.lab(")
        lab.press("Reset")
        if name.startswith("dqn"):  # a loss is first called when the warm-up is over
            lab.wait_for(f"my own {name}!", "detail")
            lab.press("Play")
        lab.wait_for(f"my own {name}!", "error")
        notebook.edit(cell, source)
        notebook.run(cell)


def test_watch_plays_an_episode_to_its_end(notebook):
    notebook.run(*notebook.tagged("setup", "paste"))
    notebook.python("both = rl.train(dqn, env, seeds=1, steps=600)")
    notebook.run("rl.watch(")
    lab = LabDriver(notebook.output("rl.watch("))
    lab.wait_for("Terminated|Truncated", "detail")
    assert recent_return(lab) == lab.steps() > 5
