"""Build each lesson's notebooks from notebooks/src. See docs/writing-a-lesson.md."""

import argparse
import copy
import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.editions import editions
from tools.lessons import NOTEBOOKS, LessonError, sources
from tools.running import code_cells, execute, faults, set_seed, take_outputs


def paths(source: Path) -> tuple[Path, Path, Path]:
    """Where each of the three editions goes."""
    folder, name = source.parents[1], f"{source.stem}.ipynb"
    return folder / name, folder / "solutions" / name, source.parent / "claims" / name


def build(source: Path, run: bool = True, force: bool = False) -> list[str]:
    """Write the editions and return their faults. Unchanged code keeps its outputs.

    The claims are written only once they have held, so a stale file means that they must be run.
    """
    learner, solutions, claims = editions(source)
    learner_path, solutions_path, claims_path = paths(source)
    solutions, found = _with_outputs_from(solutions_path, solutions), []
    if run and (force or faults(solutions) or _is_stale(claims_path, claims)):
        executed = copy.deepcopy(claims)
        execute(executed)
        take_outputs(executed, solutions)
        found = faults(executed)
        claims_path.unlink(missing_ok=True) if found else _write(claims_path, claims)
    _write(learner_path, learner)
    _write(solutions_path, solutions)
    return found


def check(source: Path) -> list[str]:
    """Compare the stored editions with the source, executing nothing."""
    learner, solutions, claims = editions(source)
    solutions = _with_outputs_from(paths(source)[1], solutions)
    stale = [
        f"{path} is stale. Run: python -m tools.build_notebooks {source.stem[:2]}"
        for path, notebook in zip(paths(source), (learner, solutions, claims), strict=True)
        if _is_stale(path, notebook)
    ]
    return stale or faults(solutions)


def try_seed(source: Path, seed: int) -> list[str]:
    """Run the claims with another SEED, writing nothing."""
    claims = editions(source).claims
    set_seed(claims, seed)
    execute(claims)
    return faults(claims)


def _is_stale(path: Path, notebook: NotebookNode) -> bool:
    return not path.exists() or nbformat.read(path, 4) != notebook


def _write(path: Path, notebook: NotebookNode) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def _with_outputs_from(path: Path, notebook: NotebookNode) -> NotebookNode:
    """A copy of the notebook, with the outputs stored at `path` if the code there is the same."""
    notebook = copy.deepcopy(notebook)
    old, new = code_cells(nbformat.read(path, 4)) if path.exists() else [], code_cells(notebook)
    if [cell.source for cell in old] == [cell.source for cell in new]:
        for before, cell in zip(old, new, strict=True):
            cell.outputs, cell.execution_count = before.outputs, before.execution_count
    return notebook


def main(arguments: Sequence[str] | None = None, folder: Path = NOTEBOOKS) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.build_notebooks", description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="NN", help="such as 02 (default: all)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="fail if a notebook is stale or faulty")
    mode.add_argument("--no-execute", action="store_true", help="write, but run nothing")
    mode.add_argument("--force", action="store_true", help="run even if no code cell has changed")
    mode.add_argument("--seed", type=int, help="run with this SEED and write nothing")
    options = parser.parse_args(arguments)

    available = {source.stem[:2]: source for source in sources(folder)}
    if unknown := set(options.lessons) - set(available):
        parser.error(f"{folder / 'src'} has no lesson {min(unknown)}; it has {list(available)}")
    failed = False
    for source in [available[number] for number in options.lessons or available]:
        try:
            if options.check:
                problems = check(source)
            elif options.seed is not None:
                problems = try_seed(source, options.seed)
            else:
                problems = build(source, run=not options.no_execute, force=options.force)
        except LessonError as error:
            problems = [str(error)]
        except SyntaxError as error:
            problems = [f"This is not plain Python ({error.msg}): {error.text}"]
        print(f"{source.stem}: {'FAILED' if problems else 'ok'}", *problems, sep="\n", flush=True)
        failed = failed or bool(problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
