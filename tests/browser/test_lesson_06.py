"""Lesson 06's lab: DQN and Double DQN side by side."""

import re

from tests.browser.labs import LabDriver


def biases(lab):
    """DQN's and Double DQN's, as the lab writes them."""
    return re.search(r"DQN (\S+),\s+Double DQN (\S+)", lab.text("detail")).groups()


def start_again(lab, steps):
    lab.press("Reset")
    lab.wait_for("Step 0 ")
    lab.play()
    lab.wait_for_steps(steps)
    lab.pause()


def test_the_lake_lab_runs_the_learners_target_under_its_sliders(jupyter):
    notebook = jupyter.open_lesson("06", height=720)
    lab = LabDriver(notebook.run_lab(0))
    assert lab.readout("reward noise") == "0.3"
    start_again(lab, 1500)
    assert len(set(biases(lab))) == 2

    source = notebook.cells()[notebook.index("def double_target")]["source"]
    notebook.edit("def double_target", source.replace("value_of(online(", "value_of(frozen("))
    notebook.run("def double_target")
    lab = LabDriver(notebook.output(notebook.tagged("lab")[0]))
    start_again(lab, 1000)
    assert len(set(biases(lab))) == 1  # the frozen network now does both jobs

    lab.drag("reward noise", 0)
    lab.wait_for_readout("reward noise", "0")
    lab.drag("γ", 0)
    lab.wait_for_readout("γ", "0")
    start_again(lab, 2000)
    assert all(abs(float(bias.replace("−", "-"))) < 0.15 for bias in biases(lab))
    assert not notebook.page_errors
