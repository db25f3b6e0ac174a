"""What the builder makes, as a learner and a lecturer meet it in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.authoring import sample
from tools.editions import editions


@pytest.fixture
def notebook(jupyter, tmp_path, monkeypatch):
    source = sample.install(tmp_path, monkeypatch)
    nbformat.write(editions(source).learner, jupyter.folder / "sample.ipynb")
    notebook = jupyter.open("sample.ipynb", height=720)
    notebook.python(f"import rlcourse.exercises as e; e.__path__.insert(0, {str(tmp_path)!r})")
    return notebook


def test_quiz_and_hints_open_by_mouse_and_keyboard_before_anything_runs(notebook):
    question = notebook.cell("What does <code>lr").locator(".jp-RenderedMarkdown")
    reply = question.get_by_text("That is the discount")
    expect(reply).to_be_hidden()
    question.get_by_text("How much the future counts").click()
    expect(reply).to_be_visible()
    notebook.page.keyboard.press("Tab")
    notebook.page.keyboard.press("Space")
    expect(question.get_by_text("✓ Right.")).to_be_visible()

    exercise = notebook.cell("Exercise 1")
    exercise.locator("summary").click()
    expect(exercise.locator("strong")).to_be_visible()


def test_a_check_shows_one_verdict_with_the_learners_line_as_text(notebook):
    notebook.run_all()
    verdict = notebook.output("def best_value")
    expect(verdict.locator(".jp-OutputArea-child")).to_have_count(1)
    expect(verdict).to_contain_text("Not attempted")
    answer = "def best_value(values):\n    print('hello')\n    return int('<i>$x$</i>')\n"
    notebook.edit("def best_value", answer + "lesson_02.check_best_value(best_value)")
    notebook.run("def best_value")
    expect(verdict).to_contain_text("hello")
    expect(verdict).to_contain_text("on line 3: return int('<i>$x$</i>')")
    expect(verdict.locator("i, mjx-container")).to_have_count(0)
