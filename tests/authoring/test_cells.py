"""Pasting, blanking, slide breaks and the rule that Run All needs no answer."""

import ast
from importlib import import_module

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tools import slides
from tools.blanking import answered, blanked
from tools.lessons import ROOT, LessonError
from tools.names import check_independence, check_single_homes
from tools.pasting import paste_definitions

MODULE = """\
import functools
import os.path
from fractions import Fraction as F, Decimal

LIMIT = 3


def helper(x):
    return x + LIMIT


# Remembered.
@functools.cache
def rule(x: F) -> int:
    os = [helper(x) for x in [x]]
    return os[0]
    # That is all.
"""


def cells(*pairs):
    return [new_code_cell(code, metadata={"tags": tags.split()}) for tags, code in pairs]


@pytest.fixture
def paste(tmp_path):
    (tmp_path / "rules.py").write_text(MODULE)

    def paste(*pairs):
        made = cells(*pairs)
        paste_definitions(made, tmp_path)
        return [cell.source for cell in made]

    return paste


def test_a_paste_holds_the_source_and_just_the_imports_it_needs(paste):
    [pasted] = paste(("paste", "from rules import rule"))
    imports = "import functools\nfrom fractions import Fraction as F\nfrom rules import helper"
    assert pasted == imports + "\n\n\n" + MODULE[MODULE.index("# Remembered") : -1]


def test_a_paste_uses_the_lessons_own_names(paste):
    sources = paste(
        ("", "LIMIT = 10"),
        ("paste", "from rules import helper"),
        ("paste", "from rules import rule"),
    )
    namespace = {}
    exec("\n".join(sources), namespace)
    assert namespace["rule"](1) == 11


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("from rules import helper", "An earlier paste imports `helper`"),
        ("from rules import helpr", "does not define `helpr`"),
        ("from rulez import helper", "no module rulez"),
        ("from rules import LIMIT\nprint(1)", "holds one"),
    ],
)
def test_bad_pastes_are_refused(paste, code, cause):
    with pytest.raises(LessonError, match=cause):
        paste(("paste", "from rules import rule"), ("paste", code))


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("rlcourse/algorithms/[a-z]*.py")), ids=lambda path: path.stem
)
def test_every_algorithm_runs_when_pasted_alone(path):
    module = f"rlcourse.algorithms.{path.stem}"
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            [cell] = cells(("paste", f"from {module} import {node.name}"))
            paste_definitions([cell])
            namespace = {"__name__": "__main__"}
            exec(cell.source, namespace)
            assert namespace[node.name].__module__ == "__main__"
            arguments = {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
            names = [n for n in ast.walk(node) if isinstance(n, ast.Name)]
            local = arguments | {n.id for n in names if isinstance(n.ctx, ast.Store)}
            needed = ({n.id for n in names} - local) & set(vars(import_module(module)))
            assert needed <= set(namespace)


def test_blanks_and_answers():
    source = (
        "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION\n"
        "### BEGIN SOLUTION\nscratch = 1\nx = scratch\n### END SOLUTION\n"
        "### BEGIN SOLUTION\ny = 2\n### STARTER\n# if x:\n#     y = 3\n### END SOLUTION\ncheck(x)"
    )
    assert answered(source) == "def f():\n    return 1\nscratch = 1\nx = scratch\ny = 2\ncheck(x)"
    assert blanked(source, [source]) == (
        "def f():\n    raise NotImplementedError  # replace this line with your code\n"
        "x = ...  # replace ... with your answer\nif x:\n    y = 3\ncheck(x)"
    )


@pytest.mark.parametrize(
    "source", ["### BEGIN SOLUTION\nx = 1", "## BEGIN SOLUTION\nx = 1\n### END SOLUTION"]
)
def test_a_broken_marker_cannot_leak_an_answer(source):
    with pytest.raises(LessonError, match="BEGIN SOLUTION"):
        answered(source)


@pytest.mark.parametrize(
    "lesson",
    [
        [("exercise", "def f(): pass"), ("", "print(f())")],
        [("exercise", "x = 1"), ("", "x = x + 1")],
        [("exercise", "x = 1"), ("", "x += 1")],
        [("exercise", "x = 1"), ("", "def f(): return [x for _ in 'ab']")],
        [("", "x = 0"), ("exercise", "x = 1"), ("", "print(x)")],
        [("", "def f(): return x"), ("exercise", "x = 1")],
        [("claim", "x = 1"), ("exercise", "print(x)")],
        [("solution", "import os"), ("", "os.sep")],
    ],
)
def test_a_lesson_that_needs_an_answer_is_refused(lesson):
    with pytest.raises(LessonError, match="tagged"):
        check_independence(cells(*lesson))


@pytest.mark.parametrize(
    "lesson",
    [
        [("exercise", "x = 1"), ("exercise", "print(x)"), ("claim", "assert x")],
        [("exercise", "x = 1"), ("", "x = 2\nprint(x)")],
        [("exercise", "x = 1"), ("", "for x in 'ab': print(x)")],
        [("exercise", "x = 1"), ("", "def f(x): return x\nprint([x for x in 'ab'])")],
        [("", "x = 1"), ("exercise", "y = {x: 1 for x in 'ab'}"), ("", "print(x)")],
        [("", "import os"), ("exercise", "import os"), ("", "os.sep")],
    ],
)
def test_reusing_a_name_is_allowed(lesson):
    check_independence(cells(*lesson))


def test_slide_breaks():
    lesson = [
        new_markdown_cell("## Heading"),
        new_markdown_cell("#### Aside"),
        *cells(
            ("", "# a comment"), ("lab", ""), ("navigation", ""), ("", ""), ("", ""), ("slide", "")
        ),
    ]
    slides.mark(lesson)
    kinds = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in lesson]
    assert kinds == ["slide", None, None, "slide", "skip", "slide", None, "slide"]


def test_an_answer_follows_its_prediction_and_things_to_try_stay_beside_their_lab():
    lab, code = cells(("lab", ""), ("", ""))
    texts = ["Here it is.\n\n**Predict.** Which?", "**Try this.** Drag it.", "Then it settles."]
    predict, try_this, after = map(new_markdown_cell, texts)
    slides.mark([predict, code, lab, try_this, after])
    starts = ["slideshow" in cell.metadata for cell in (predict, code, lab, try_this, after)]
    assert starts == [False, True, True, False, True]
    with pytest.raises(LessonError, match="opens the cell after a lab"):
        slides.mark([lab, code, try_this])


@pytest.mark.parametrize(
    "sources",
    [
        ["x = 1", "x = 2", "print(x)"],
        ["x = 1", "print(x)", "for x in 'ab': pass"],
        ["x = 1", "x += 1"],
        ["x = 1\ndef f(): return x", "x = 2"],
    ],
)
def test_a_result_that_depends_on_the_order_of_cells_is_refused(sources):
    with pytest.raises(LessonError, match="Several cells set `x`"):
        check_single_homes(cells(*(("", source) for source in sources)))


def test_cells_may_each_have_a_scratch_name_of_their_own():
    check_single_homes(cells(("", "x = 1\nprint(x)"), ("", "x = 2\ny = x"), ("", "print(y)")))
