"""A lab stays alive, or says why not: through stalls, restarts, reopening and Interrupt."""

import time

import pytest
from playwright.sync_api import expect

from rlcourse.views.shell import FRAMES_AHEAD
from tests.browser.jupyter import PANEL
from tests.browser.labs import LabDriver

CELLS = ["import rlcourse as rl", "lab = rl.lab(rl.q_learning, 'FrozenLake-v1'); lab"]
STALL = "ms => { const end = performance.now() + ms; while (performance.now() < end); }"


def opened(jupyter, cells=CELLS, **window):
    notebook = jupyter.open_cells(cells, **window)
    notebook.run_all()
    return notebook, LabDriver(notebook.output(-1))


def test_a_lab_made_while_the_page_stalls_draws_and_plays(jupyter):
    notebook = jupyter.open_cells(CELLS)
    # anywidget gives a widget 2 seconds to start. Stall just as it sets that clock.
    notebook.page.evaluate(
        f"""() => {{
            const timeout = AbortSignal.timeout.bind(AbortSignal);
            AbortSignal.timeout = (ms) => {{
                const signal = timeout(ms);
                window.stalled = true;
                ({STALL})(2500);
                return signal;
            }};
        }}"""
    )
    notebook.run_all()
    lab = LabDriver(notebook.output(-1))
    before = lab.picture()
    lab.play()
    lab.wait_for_steps(500)
    assert notebook.page.evaluate("window.stalled") and lab.picture() != before


def test_frames_never_queue_for_a_slow_browser(jupyter):
    notebook, lab = opened(jupyter)
    lab.canvas.evaluate(
        "c => { c.count = 0; c.addEventListener('drawn', () => "
        f"{{ c.count++; ({STALL})(150) }}) }}"
    )
    lab.play()
    notebook.page.wait_for_timeout(5000)
    lab.pause()
    sent = int(notebook.python("print(lab.canvas.sent)"))
    assert sent <= FRAMES_AHEAD * (lab.canvas.evaluate("c => c.count") + 1) and sent < 130
    lab.wait_for(f"Step {int(notebook.python('print(lab.activity.steps)')):,} ")


@pytest.mark.parametrize("end", ["restartKernel", "shutdown"])
def test_a_lab_says_when_its_kernel_has_gone(jupyter, end):
    notebook, lab = opened(jupyter)
    notebook.page.evaluate(f"{PANEL}.sessionContext.{end}()")
    lab.wait_for("kernel has gone", "error")


@pytest.mark.parametrize(
    "first", ["rl.train(rl.dqn, 'CartPole-v1')", "import torch, time; time.sleep(99)"]
)
def test_an_interrupt_during_the_first_import_leaves_the_kernel_usable(jupyter, first):
    wait_for_torch = (
        "import os, signal, sys, threading, time\n"
        "def press():\n"
        "    while 'torch.nn' not in sys.modules: time.sleep(0.001)\n"
        "    os.kill(os.getpid(), signal.SIGINT)\n"
        "threading.Thread(target=press).start()"
    )
    after = "print(rl.train(rl.dqn, 'CartPole-v1', 2, steps=600).fast)"
    notebook = jupyter.open_cells([wait_for_torch, f"import rlcourse as rl\n{first}", after])
    began = time.monotonic()
    notebook.run(0, 1, allow_errors=True)
    expect(notebook.output(1)).to_contain_text("KeyboardInterrupt")
    assert time.monotonic() < began + 90
    notebook.run(2)
    expect(notebook.output(2)).to_contain_text("True")


@pytest.mark.parametrize(("width", "browser_open"), [(768, True), (768, False), (1280, True)])
def test_a_narrow_lab_stacks_its_panels(jupyter, width, browser_open):
    notebook, lab = opened(jupyter, [CELLS[0], "rl.lab(rl.dyna_q, rl.maze())"], width=width)
    if browser_open:
        notebook.page.evaluate("window.jupyterapp.shell.expandLeft()")
    notebook.page.wait_for_timeout(1000)
    assert lab.canvas.evaluate("c => c.maps[0].unit") >= 28  # pixels for a cell, with its number
    assert lab.root.evaluate("root => root.scrollWidth <= root.clientWidth")


def test_a_refused_wall_is_explained_while_playing_and_a_schedule_can_be_taken_up_again(jupyter):
    _, lab = opened(jupyter, [CELLS[0], "rl.lab(rl.dyna_q, rl.maze())"])
    lab.play()
    lab.click_cell(0, 8)
    lab.wait_for("A wall cannot go", "detail")
    lab.drag("ε", 0)
    lab.wait_for_readout("ε", "0")
    lab.press("Reset")
    lab.wait_for("Step 0 ")
    lab.control("ε").get_by_text("schedule").click()
    lab.wait_for_readout("ε", "0.5")
    expect(lab.control("ε").get_by_text("schedule")).to_be_hidden()
