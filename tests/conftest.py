import os

import matplotlib
import pytest

from rlcourse.machine import usable_cores

matplotlib.use("Agg")
if "PYTEST_XDIST_WORKER" in os.environ:  # the other cores are running tests of their own
    os.environ["CPU_LIMIT"] = "1"


def pytest_xdist_auto_num_workers():
    return min(usable_cores(), 4)  # each may hold a browser, a kernel and torch


@pytest.fixture(scope="module")
def jupyter_server():
    """One server a module: while Playwright runs, it holds the thread's asyncio loop."""
    from tests.browser.jupyter import find_chromium, jupyter_lab

    if find_chromium() is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Browser tests need Chromium on PATH.")
    with jupyter_lab() as lab:
        yield lab


@pytest.fixture
def jupyter(jupyter_server):
    """JupyterLab in Chromium. The notebooks that a test opens are closed after it."""
    yield jupyter_server
    jupyter_server.close_notebooks()
