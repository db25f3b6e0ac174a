import nbformat
import pytest

from tests.authoring import sample
from tools import build_notebooks
from tools.build_notebooks import paths
from tools.editions import editions
from tools.figures import dump
from tools.running import code_cells, execute, faults

WIDGETS = """
# %%
import ipywidgets
from IPython.display import display

view = {"application/vnd.jupyter.widget-view+json": {"model_id": "a"}}
display({**view, "text/html": "<p>kept</p>"}, raw=True)
display("progress 0%", display_id=True).update("progress 100%")
ipywidgets.IntSlider()
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    return sample.install(tmp_path, monkeypatch)


@pytest.fixture
def build(source, tmp_path):
    return lambda *arguments: build_notebooks.main(arguments, tmp_path)


def edit(source, old, new):
    text = source.read_text(encoding="utf-8")
    assert old in text
    source.write_text(text.replace(old, new), encoding="utf-8")


def test_building_checking_and_rebuilding(source, build, tmp_path, monkeypatch):
    edit(source, "ε is 0.\n", "ε is 0.\n" + WIDGETS)
    assert build("--check") == 1
    assert build("--no-execute") == 0
    assert build("--check") == 1
    assert build("02") == 0
    assert build("--check") == 0

    learner, solutions, claims = (path.read_text(encoding="utf-8") for path in paths(source))
    assert (
        "assert" not in solutions and "assert draws.max()" in claims and "assert_solved" in claims
    )
    for secret in "return max(values)", "assert ", "SOLUTION", "output_type":
        assert secret not in learner
    assert "def td_target(" in learner and solutions.count("✓ Correct") == 3
    assert "](glossary.md)" in learner and "](glossary.md)" not in solutions
    assert solutions.count("](../glossary.md)") == 3
    for text in learner, solutions:
        assert text.count("](01_bellman_equation.ipynb)") == 2
        assert text.count("](03_one_layer_q_network.ipynb)") == 2
    stored = nbformat.reads(solutions, 4)
    nbformat.validate(stored)
    counts = [cell.execution_count for cell in code_cells(stored)]
    assert counts == list(range(1, len(counts) + 1))
    [widgets] = [cell for cell in stored.cells if "ipywidgets" in cell.source]
    assert [output.data for output in widgets.outputs] == [{"text/html": "<p>kept</p>"}]
    assert "widgets" not in stored.metadata and "execution" not in widgets.metadata
    dump(paths(source)[1], tmp_path / "figures")
    [figure] = (tmp_path / "figures").iterdir()
    assert figure.read_bytes().startswith(b"\x89PNG")

    executed = []
    monkeypatch.setattr(build_notebooks, "execute", executed.append)
    edit(source, "An experiment", "A trial")
    assert build("--check") == 1
    assert (build(), build("--check"), len(executed)) == (0, 0, 0)
    rebuilt = nbformat.read(paths(source)[1], 4)
    assert sum(a.id != b.id for a, b in zip(stored.cells, rebuilt.cells, strict=True)) == 1
    edit(source, "random(100)", "random(200)")
    build()
    assert len(executed) == 1


def test_a_picture_cell_replaces_the_stored_picture_of_its_lab(source, build):
    cells = '# %% tags=["lab"]\n["early"]\n\n# %% tags=["picture"]\nshown.append("late")\n'
    edit(source, "ε is 0.\n", "ε is 0.\n\n" + cells)
    assert build() == 0
    lab = code_cells(nbformat.read(paths(source)[1], 4))[-1]
    assert (lab.source, lab.outputs[0].data["text/plain"]) == ('["early"]', "['early', 'late']")


def test_the_learners_edition_runs_with_its_blanks(source):
    learner = editions(source).learner
    execute(learner)
    assert faults(learner) == []


def test_failed_claims_wrong_solutions_and_warnings_fail_the_build(source, build, capsys):
    edit(source, "> 0.9,", "> 1,")
    edit(source, "return max(values)", "return min(values)")
    edit(source, "plt.plot(draws);", "np.log(draws * 0);")
    assert build() == 1
    assert build("--check") == 1
    said = capsys.readouterr().out
    assert said.count("A claim fails") == 2 and "is stale" in said
    assert "check_best_value: Not yet" in said and "RuntimeWarning" in said


def test_another_seed_reports_claims_and_writes_nothing(source, build, capsys):
    edit(source, "draws.max() > 0.9, draws.max()", "SEED == 0, SEED")
    assert build("--seed", "77") == 1
    assert "AssertionError: 77" in capsys.readouterr().out
    assert not any(path.exists() for path in paths(source))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('["claim"]', '["claims"]', "'claims'"),
        ('# %% tags=["exercise"]\ndef best', "# %%\ndef best", "Only exercise code"),
        ("plt.plot(draws);", "plt.plot(draws", "not plain Python"),
        ("ε is 0.\n", "ε is 0.\n\n# %%\nbest_value([1])\n", "`best_value`"),
    ],
)
def test_a_broken_lesson_is_refused(source, build, capsys, old, new, cause):
    edit(source, old, new)
    assert build() == 1
    assert cause in capsys.readouterr().out
    assert not any(path.exists() for path in paths(source))
