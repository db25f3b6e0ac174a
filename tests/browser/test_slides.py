"""A lecturer with a clicker presents each lesson, on a projector of 1280x720."""

import os
from itertools import groupby, pairwise

import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import PANEL
from tests.browser.labs import LabDriver
from tools.lessons import sources

FIGURES = ".jp-RenderedImage img"
# What the room sees, once the slide has settled.
LOOK = f"""async () => {{
    for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame);
    const cells = {PANEL}.content.widgets;
    const shown = [...cells.keys()].filter((i) => cells[i].node.offsetHeight);
    const all = (selector) => shown.flatMap((i) => [...cells[i].node.querySelectorAll(selector)]);
    const seen = (selector) => all(selector).filter((node) => node.checkVisibility());
    const size = (node) => parseFloat(getComputedStyle(node).fontSize);
    const folded = (node) => node.closest(".jp-Cell-inputWrapper")?.offsetHeight < 30;
    const parts = seen(
        ".cm-line, p, li, img, table, mjx-container, pre, canvas, .rl-text, .rl-row");
    const outside = (box) => box.bottom > innerHeight || box.right > innerWidth || box.top < 0;
    const overflows = (node) => node.scrollWidth > node.clientWidth + 2;
    return {{
        shown,
        figures: seen("img").length,
        cut: [
            ...parts.filter((node) => !folded(node) && outside(node.getBoundingClientRect())),
            ...seen(".cm-scroller, .jp-RenderedHTMLCommon, .jp-RenderedText").filter(overflows),
        ].map((node) => node.textContent.slice(0, 60)),
        prose: seen(".jp-RenderedMarkdown").map(size),
        tables: seen(".jp-RenderedMarkdown :is(td, mjx-container)").map(size),
        code: seen(".cm-line").filter((node) => !folded(node)).map(size),
    }};
}}"""


def walk(notebook, key="PageDown"):
    """Press the key until nothing more happens, and return each slide."""
    slides = [notebook.page.evaluate(LOOK)]
    while True:
        if folder := os.environ.get("SLIDE_PICTURES"):
            name = notebook.page.url.rpartition("/")[2][:2]
            notebook.screenshot(f"{folder}/{name}-{key}-{len(slides):02}.png")
        notebook.page.keyboard.press(key)
        slide = notebook.page.evaluate(LOOK)
        if all(slide[part] == slides[-1][part] for part in ("shown", "figures")):
            return slides
        slides.append(slide)


def pages(slides):
    """The cells on each slide. An exercise's code and its figure count as one."""
    return [cells for cells, _ in groupby(slide["shown"] for slide in slides)]


def present_from(notebook, cell):
    notebook.page.evaluate(f"i => {{ {PANEL}.content.activeCellIndex = i }}", notebook.index(cell))
    notebook.command("deck:start")


def shown(notebook):
    return notebook.page.evaluate(LOOK)["shown"]


@pytest.mark.parametrize("number", [source.stem[:2] for source in sources()])
def test_page_down_walks_the_whole_lesson_with_nothing_cut_off(jupyter, number):
    notebook = jupyter.open_lesson(number, solutions=True, height=720)
    labs, cells = notebook.tagged("lab"), notebook.cells()
    live = [i for i in labs if "watch(" not in cells[i]["source"]]  # which needs a trained agent
    needed = notebook.tagged("setup", "paste")
    if live[-1] in notebook.tagged("exercise"):  # it runs the answers
        needed += notebook.tagged("exercise")
    notebook.run(*sorted([i for i in needed if i < live[-1]] + live))
    present_from(notebook, 0)
    slides = walk(notebook)

    skipped = notebook.tagged("navigation")
    assert sum(pages(slides), []) == sorted(set(range(len(cells))) - set(skipped))  # noqa: RUF017
    assert sum(x["figures"] for x in slides) >= len(notebook.page.locator(FIGURES).all())
    for slide in slides:
        texts = [cells[i]["source"] for i in slide["shown"]]
        assert slide["cut"] == [], texts
        assert not any("**Predict.**" in text for text in texts[:-1]), texts
        assert min(slide["prose"], default=22) >= 15 and min(slide["code"], default=18) >= 12, texts
        assert min(slide["tables"], default=99) >= min(slide["prose"], default=0), texts
        for k, text in enumerate(texts):
            assert not text.startswith("**Try this.**") or (k == 1 and slide["shown"][0] in labs)
    for lab in labs:
        present_from(notebook, lab)
        for answers in notebook.page.locator(".rl-beside .rl-on-slide summary").all():
            answers.click()
            slide = notebook.page.evaluate(LOOK)
            assert slide["cut"] == [] and min(slide["prose"]) >= 15, cells[lab + 1]["source"]
    assert notebook.page_errors == []


def test_keys_turn_one_slide_wherever_the_focus_is(jupyter):
    notebook = jupyter.open_lesson("04", height=720)
    page, lab = notebook.page, LabDriver(notebook.run_lab())
    page.get_by_text("Slides", exact=True).click()
    expect(lab.root.locator(".rl-status")).to_have_css("font-size", "20px")
    here, handle = shown(notebook), lab.control("γ").locator(".noUi-handle")
    page.keyboard.press("PageDown")
    following = shown(notebook)
    page.keyboard.press("PageUp")
    touches = [
        (handle.click, ["PageDown"]),
        (lambda: lab.click_cell(5, 8), ["PageDown"]),
        (
            lambda: page.locator(".rl-on-slide .jp-InputArea-editor").first.click(force=True),
            ["PageDown"],
        ),
        (lambda: lab.press("Step"), ["PageDown", "ArrowRight", "ArrowDown"]),
        (page.locator(".rl-on-slide li").first.click, ["PageDown", "ArrowRight", "Space"]),
    ]
    for touch, keys in touches:
        for key in keys:
            touch()
            page.keyboard.press(key)
            assert shown(notebook) == following != here, key
            page.keyboard.press("PageUp")
            assert shown(notebook) == here
    assert lab.readout("γ") == "0.95"
    assert notebook.python("print(lab.activity.first.env.unwrapped.layout.cells[5][8])") == "W"
    handle.press("ArrowLeft")
    lab.wait_for_readout("γ", "0.945")
    assert shown(notebook) == here

    present_from(notebook, notebook.tagged("quiz")[1])
    page.locator(".rl-on-slide summary").first.click()
    count = len(notebook.cells())
    page.keyboard.press("b")  # a clicker's "blank the screen" button, and JupyterLab's "new cell"
    page.keyboard.press("PageDown")
    assert shown(notebook)[0] == notebook.tagged("quiz")[2] and len(notebook.cells()) == count

    last = walk(notebook, "ArrowRight")[-1]["shown"][-1]
    backwards = pages(walk(notebook, "ArrowLeft"))
    skipped = notebook.tagged("navigation")
    assert sorted(sum(backwards, [])) == [i for i in range(last + 1) if i not in skipped]  # noqa: RUF017
    assert all(later[0] > earlier[-1] for later, earlier in pairwise(backwards))

    page.keyboard.press("Escape")
    expect(page.locator("#jp-MainMenu")).to_be_visible()
    assert len(shown(notebook)) > 10 and notebook.page_errors == []


def test_a_tab_closed_while_presenting_leaves_no_deck_behind(jupyter):
    notebook = jupyter.open_lesson("00", height=720)
    present_from(notebook, 0)
    notebook.page.evaluate(f"{PANEL}.dispose()")
    notebook.command("docmanager:open", path="01_bellman_equation.ipynb")
    expect(notebook.page.locator("h1", has_text="Bellman")).to_be_visible()
    expect(notebook.page.locator(".rl-deck, [data-jp-deck-mode]")).to_have_count(0)
