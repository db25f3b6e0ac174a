"""Execute a lesson, and keep the outputs that can be read with no kernel."""

import re
import tempfile
from typing import Any

from nbclient import NotebookClient
from nbformat import NotebookNode

from tools.lessons import LessonError, mention, tagged

WIDGET = "application/vnd.jupyter.widget-view+json"


class _Client(NotebookClient):
    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        if msg["content"].get("transient", {}).get("display_id"):  # a progress bar
            return None
        return super().process_message(msg, cell, cell_index)


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def execute(notebook: NotebookNode) -> None:
    """Run in a fresh kernel and an empty folder. Go on after a failed claim; stop at an error."""
    client = _Client(
        notebook, timeout=900, allow_errors=True, record_timing=False, coalesce_streams=True
    )
    with tempfile.TemporaryDirectory() as folder, client.setup_kernel(cwd=folder):
        for index, cell in enumerate(notebook.cells):
            if cell.cell_type == "code":
                client.execute_cell(cell, index)
                cell.outputs = [output for output in cell.outputs if _without_widget(output)]
                if any(o.output_type == "error" for o in cell.outputs) and not tagged(
                    cell, "claim"
                ):
                    break


def _without_widget(output: NotebookNode) -> bool:
    """Drop an output's widget view, and say whether anything worth keeping is left."""
    if WIDGET not in output.get("data", {}):
        return True
    del output.data[WIDGET]
    return bool(output.data.keys() - {"text/plain"})


def take_outputs(executed: NotebookNode, solutions: NotebookNode) -> None:
    """Give the solutions the outputs of the claims' run, numbered as if there were no claims."""
    outputs, lab = {}, ""
    for cell in code_cells(executed):
        if cell.execution_count is not None:
            lab = cell.id if tagged(cell, "lab") else lab
            outputs[lab if tagged(cell, "picture") else cell.id] = cell.outputs
    for count, cell in enumerate(code_cells(solutions), start=1):
        cell.outputs = outputs.get(cell.id, [])
        cell.execution_count = count if cell.id in outputs else None
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count


def set_seed(notebook: NotebookNode, seed: int) -> None:
    total = 0
    for cell in code_cells(notebook):
        cell.source, count = re.subn(r"(?m)^SEED = 0\b", f"SEED = {seed}", cell.source)
        total += count
    if total != 1:
        raise LessonError("The lesson needs exactly one line `SEED = 0`.")


def faults(notebook: NotebookNode) -> list[str]:
    """Errors, failed claims, warnings and cells that never ran."""
    found: list[str] = []
    for cell in code_cells(notebook):
        if cell.execution_count is None:
            return [*found, f"The solutions are not executed from {mention(cell)} onward."]
        for output in cell.outputs:
            if output.output_type == "error":
                what = "A claim fails" if tagged(cell, "claim") else "An error"
                trace = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(output.traceback))
                found.append(f"{what} in {mention(cell)}:\n{trace}")
            elif output.get("name") == "stderr" and "Warning" in output.text:
                found.append(f"A warning in {mention(cell)}:\n{output.text}")
    return found
