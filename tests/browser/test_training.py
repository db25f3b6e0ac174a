"""A long run in a notebook: its curve grows, and an Interrupt stops its workers too."""

from playwright.sync_api import expect

from tests.browser.labs import PATIENCE

SETUP = """
import psutil, rlcourse as rl
from torch import nn
from rlcourse.engine.workers import sharing
sharing.usable_cores = lambda: 2

class Net(nn.Sequential):
    def __init__(self, inputs, actions):
        super().__init__(nn.Linear(inputs, 32), nn.ReLU(), nn.Linear(32, actions))

def workers():
    return sum("LokyProcess" in " ".join(x.cmdline()) for x in psutil.Process().children())
"""


def test_the_curve_grows_and_interrupt_stops_the_workers(jupyter):
    train = "runs = rl.train(rl.dqn, 'CartPole-v1', 4, network=Net, steps={})"
    notebook = jupyter.open_cells([SETUP, train.format(400_000), train.format(30_000)])
    notebook.run(0)
    notebook.cell(1).locator(".cm-content").click()
    notebook.page.keyboard.press("Control+Enter")
    curve = notebook.page.locator(".rl-growing")
    expect(curve).to_contain_text("2 seeds", timeout=PATIENCE)  # the kernel's half
    line = curve.locator("polyline")
    expect(line).not_to_have_attribute("points", line.get_attribute("points"), timeout=PATIENCE)
    expect(notebook.page.locator(".jp-OutputArea progress")).to_be_visible()
    notebook.command("notebook:interrupt-kernel")
    expect(notebook.output(1)).to_contain_text("KeyboardInterrupt", timeout=PATIENCE)
    assert notebook.python("print(workers())") == "0" and not curve.count()

    notebook.run(2)
    assert notebook.python("print(workers(), type(runs.agents[3].network) is Net)") == "1 True"
    assert not notebook.page_errors
