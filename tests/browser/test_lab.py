import re

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import PANEL
from tests.browser.labs import LabDriver

SETUP = "import gc, ipywidgets, time, weakref, rlcourse as rl"
RULE = """def rule(q, step, lr, gamma):
    target = step.reward + gamma * max(q[step.next_state])
    q[step.state, step.action] += lr * (target - q[step.state, step.action])"""
LAKE = "lab = rl.lab(rule, rl.frozen_lake(slippery=False), lr=0.5, gamma=0.9, epsilon=0.5); lab"
TABLE = "lab.activity.first.agent.q_table()"


@pytest.fixture
def open_lab(jupyter):
    opened = []

    def open_it(cell=LAKE, *more):
        opened.append(notebook := jupyter.open_cells([SETUP, RULE, cell, *more], height=720))
        notebook.run(0, 1, 2)
        return notebook, LabDriver(notebook.output(2))

    yield open_it
    assert not opened[0].page_errors


def value(notebook, code):
    return float(notebook.python(f"print(float({code}))"))


def test_each_slider_changes_the_running_agent_and_the_picture(open_lab):
    notebook, lab = open_lab()
    assert lab.steps() == 0 and lab.root.bounding_box()["height"] < 595
    lab.drag("speed", 1)
    lab.play()
    lab.wait_for_steps(10_000)
    assert value(notebook, f"{TABLE}[0].max()") == pytest.approx(0.9**5, abs=0.01)

    def drag(label, share, readout):
        lab.drag(label, share)
        lab.wait_for_readout(label, readout)
        lab.wait_for_steps(10_000)

    drag("γ", 1, "1")
    assert value(notebook, f"{TABLE}[0].max()") == pytest.approx(1, abs=0.01)
    drag("lr", 0, "0")
    drag("γ", 0, "0")
    assert value(notebook, f"{TABLE}[0].max()") == pytest.approx(1, abs=0.01)  # lr is 0
    drag("ε", 1, "1")
    assert value(notebook, "sum(lab.activity.first.returns[-500:])") < 50
    lab.pause()
    steps = lab.steps()
    lab.press("Step")
    lab.wait_for(f"Step {steps + 1:,} ")
    before = lab.picture()
    lab.drag("γ", 1)
    expect(lab.canvas).to_have_attribute("aria-label", re.compile("γ = 1;"))
    assert lab.picture() != before


def test_a_schedule_runs_on_until_its_slider_is_grabbed(open_lab):
    notebook, lab = open_lab("lab = rl.lab(rl.q_learning, 'FrozenLake-v1', episodes=300); lab")
    lab.play()
    lab.wait_for_readout("ε", "0.05")
    assert notebook.python("print(lab.activity.moved)") == "{}"
    lab.control("ε").locator(".noUi-handle").press("ArrowRight")
    lab.wait_for_readout("ε", "0.06")


def test_edits_take_effect_and_errors_and_prints_show_as_text(open_lab):
    notebook, lab = open_lab()

    def try_rule(source):
        notebook.edit(1, source)
        notebook.run(1)
        notebook.output(2)
        lab.press("Reset")
        lab.wait_for("Step 0 ")

    try_rule(RULE.replace("step.reward +", "step.reward - 5 +"))
    lab.play()
    lab.wait_for_steps(300)
    assert value(notebook, f"{TABLE}[0].max()") < -1

    try_rule(RULE.replace("    target =", "    print('<b>hi</b>')\n    target = rewrad +"))
    lab.press("Play")
    lab.wait_for(r"NameError[\s\S]*in rule, line 3:  target = rewrad", "error")
    assert lab.text("printed") == "<b>hi</b>"

    try_rule(RULE + "\n    while True: pass")
    lab.press("Step")
    notebook.page.wait_for_timeout(1000)
    notebook.command("notebook:interrupt-kernel")
    lab.wait_for(r"KeyboardInterrupt[\s\S]*line 4", "error")

    try_rule(RULE + "\n    while q.max() > 0: pass")  # it sticks while the lab is playing
    lab.drag("speed", 1)
    lab.play()
    while not lab.text("error"):
        notebook.page.wait_for_timeout(1000)
        notebook.command("notebook:interrupt-kernel")
    assert "KeyboardInterrupt" in lab.text("error")
    try_rule(RULE)
    lab.play()
    lab.wait_for_steps(300)


def test_labels_stay_text(open_lab):
    label = "<img src=x><b>a</b>"
    world = f"env = rl.Catch(); env.action_names = ({label!r}, 'b', 'c'); "
    notebook, lab = open_lab(
        world + f"rl.lab(rl.dqn, env, variants={{{label!r}: {{}}}})", "rl.play(env)"
    )
    lab.press("Step")
    lab.wait_for(f"{label}: State", "detail")
    assert label in lab.text() and lab.root.locator("img, b").count() == 0
    notebook.run(3)
    game = LabDriver(notebook.output(3))
    game.press(label)
    game.wait_for("step 1")
    assert game.root.locator("img, b").count() == 0


def test_running_again_or_deleting_the_cell_leaks_nothing(open_lab):
    notebook, lab = open_lab()
    count = "len(ipywidgets.widgets.widget._instances)"
    before = value(notebook, count)
    notebook.python("first = weakref.ref(lab.activity.first)")
    for _ in range(3):
        lab.play()
        notebook.run(2)
        lab = LabDriver(notebook.output(2))
    assert value(notebook, count) == before
    assert notebook.python("gc.collect(); print(first())") == "None"
    notebook.command("notebook:delete-cell")
    notebook.run(0)
    assert value(notebook, count) == 0


def test_a_hidden_lab_rests_and_a_reloaded_one_goes_on(open_lab):
    notebook, lab = open_lab()
    lab.drag("speed", 1)
    lab.play()
    lab.wait_for_steps(1000)
    notebook.command("docmanager:save")
    notebook.command("launcher:create")
    notebook.page.wait_for_timeout(3000)
    steps = lab.steps()
    notebook.page.wait_for_timeout(1000)
    assert lab.steps() == steps
    notebook.command("application:close")
    lab.wait_for_steps(1000)

    notebook.page.reload()
    notebook.wait_until_ready()
    lab = LabDriver(notebook.output(2))
    lab.wait_for_steps(1000)
    assert lab.steps() > steps


def test_two_labs_run_at_once_and_cells_still_work(open_lab):
    cell = "rl.lab(rule, 'FrozenLake-v1', speed=1e9)"
    notebook, first = open_lab(cell, cell, "6 * 7")
    notebook.page.set_viewport_size({"width": 1280, "height": 1800})
    notebook.run(3)
    second = LabDriver(notebook.output(3))
    first.play()
    second.play()
    notebook.run(4)
    assert notebook.output(4).inner_text().endswith("42")
    first.drag("γ", 0)
    first.wait_for_readout("γ", "0")
    first.wait_for_steps(1000)
    second.wait_for_steps(1000)
    assert second.readout("γ") == "0.99"
    notebook.run(2)
    second.wait_for_steps(1000)


def test_a_network_learns_cart_pole_under_its_sliders(open_lab):
    notebook, lab = open_lab("lab = rl.lab(rl.dqn, 'CartPole-v1'); lab")
    assert lab.root.bounding_box()["height"] < 595
    lab.play()
    lab.wait_for(r"return \d{3}\b")
    lab.drag("lr", 0)
    lab.drag("target every", 1)
    lab.toggle("replay")
    lab.drag("γ", 0)
    lab.wait_for_readout("γ", "0")
    lab.wait_for_steps(100)
    settings = "print(*map(lab.activity.first.value, ['lr', 'target_every', 'replay']))"
    assert notebook.python(settings) == "1e-05 500 False"


def test_mouse_and_keyboard_move_walls_and_play_the_lake(open_lab):
    maze, lake = (
        "lab = rl.lab(rl.dyna_q, rl.maze()); lab",
        "rl.play(rl.frozen_lake(slippery=False))",
    )
    notebook, lab = open_lab(maze, lake)
    lab.click_cell(0, 7)
    for key in ("ArrowLeft", "ArrowDown", "Enter", " "):
        notebook.page.keyboard.press(key)
    lab.wait_for_steps(3)
    rows = notebook.python("print(*lab.activity.first.env.unwrapped.layout.cells[:2])")
    assert rows == "FFFFFFFFG FFWFFFWWF"

    notebook.run(3)
    game = LabDriver(notebook.output(3))
    game.press("right")
    notebook.page.keyboard.press("ArrowDown")
    game.wait_for("observation 5,.*terminated True", "detail")


def test_a_lab_works_again_after_the_kernel_restarts_under_it(open_lab):
    notebook, lab = open_lab()
    lab.play()
    lab.wait_for_steps(300)
    notebook.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    notebook.wait_until_ready()
    assert notebook.python("print('lab' in globals())") == "False"
    lab.wait_for("kernel has gone", "error")
    notebook.run(0, 1, 2)
    lab = LabDriver(notebook.output(2))
    assert lab.steps() == 0
    lab.play()
    lab.drag("γ", 0)
    lab.wait_for_readout("γ", "0")
    lab.wait_for_steps(300)
    assert value(notebook, "lab.activity.first.value('gamma')") == 0


def test_a_playing_network_survives_both_ends_of_every_slider_and_names_divergence(open_lab):
    notebook, lab = open_lab("lab = rl.lab(rl.dqn, 'CartPole-v1').run(1000); lab")
    ends = {
        "speed": ("1 a second", "flat out"),
        "lr": ("1e-05", "1"),
        "γ": ("0", "1"),
        "ε": ("0", "1"),
        "target every": ("1", "500"),
    }
    assert lab.root.locator(".noUi-handle").count() == len(ends)
    lab.play()
    for label, readouts in ends.items():
        for share, readout in enumerate(readouts):
            lab.drag(label, share)
            lab.wait_for_readout(label, readout)
            lab.wait_for_steps(1 if label == "speed" else 50)
    assert not lab.text("error") and not lab.text("printed")

    # The sliders need not make Q overflow, so force it.
    notebook.python("for w in lab.activity.first.agent.network.parameters(): w.data *= 1e38")
    lab.wait_for("Q has diverged", "detail")
    assert not lab.text("error")


def test_a_lessons_lab_fills_its_slide_and_stays_live(jupyter):
    notebook = jupyter.open_lesson("04", height=720)
    lab = LabDriver(notebook.run_lab())
    in_notebook = lab.canvas.bounding_box()["height"]
    notebook.command("deck:start")
    expect(lab.root.locator(".rl-status")).to_have_css("font-size", "20px")
    expect(lab.root).to_be_in_viewport(ratio=1)
    assert lab.canvas.bounding_box()["height"] > in_notebook
    lab.play()
    lab.drag("ε", 1)
    lab.wait_for_readout("ε", "1")
    lab.wait_for_steps(3)
    lab.press("Reset")
    lab.wait_for("Step 0 ")
    lab.click_cell(5, 8)
    lab.press("Step")
    lab.wait_for("Step 1 ")
    assert notebook.python("print(lab.activity.first.env.unwrapped.layout.cells[5][8])") == "W"
    expect(lab.root).to_be_in_viewport(ratio=1)
    assert not notebook.page_errors
