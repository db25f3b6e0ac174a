"""A saved lesson, opened on another day. It starts servers of its own."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import find_chromium, jupyter_lab
from tests.browser.labs import PATIENCE, LabDriver
from tests.browser.test_lab_life import opened


@pytest.mark.skipif(find_chromium() is None, reason="needs Chromium")
def test_a_saved_lab_reopens_on_a_new_server_as_its_picture(tmp_path):
    with jupyter_lab(JUPYTER_DATA_DIR=str(tmp_path)) as first:  # the same folder keeps it trusted
        notebook, lab = opened(first)
        expect(notebook.page.locator(".rl-still")).to_be_hidden()
        notebook.command("docmanager:save")
        (saved,) = first.folder.glob("*.ipynb")
        shutil.copy(saved, tmp_path / "saved.ipynb")
    with jupyter_lab(JUPYTER_DATA_DIR=str(tmp_path)) as second:
        shutil.copy(tmp_path / "saved.ipynb", second.folder)
        notebook = second.open("saved.ipynb")
        output = notebook.output(-1)
        expect(output).to_contain_text("model not found", timeout=PATIENCE)  # but out of sight
        expect(output.locator("img")).to_be_visible()
        assert "To wake it" in output.inner_text() and "not found" not in output.inner_text()
        notebook.run_all()
        lab = LabDriver(notebook.output(-1))
        lab.play()
        lab.wait_for_steps(100)
        expect(notebook.page.locator(".rl-still")).to_be_hidden()
