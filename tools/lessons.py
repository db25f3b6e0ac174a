"""Where the lessons are, and what they are called."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = ROOT / "notebooks"
TITLES = {
    "00_agent_and_environment": "Agent and environment",
    "01_bellman_equation": "The Bellman equation",
    "02_frozenlake_q_table": "A Q-table for FrozenLake",
    "03_one_layer_q_network": "A one-layer Q-network",
    "04_dyna_q": "Dyna-Q",
    "05_replay_and_target_networks": "Replay and target networks",
    "06_double_dqn": "Double DQN",
    "07_dueling_dqn": "Dueling DQN",
    "08_learning_from_pixels": "Learning from pixels",
    "09_your_own_problem": "Your own problem",
    "10_dqn_from_a_blank_page": "DQN from a blank page",
}


class LessonError(ValueError):
    """A lesson breaks a rule of docs/writing-a-lesson.md."""


def sources(folder: Path = NOTEBOOKS) -> list[Path]:
    return sorted(folder.glob("src/[0-9][0-9]_*.py"))


def exercises_of(source: Path) -> ModuleType:
    return import_module(f"rlcourse.exercises.lesson_{source.stem[:2]}")


def tagged(cell: NotebookNode, *tags: str) -> bool:
    return any(tag in cell.metadata.get("tags", []) for tag in tags)


def mention(cell: NotebookNode) -> str:
    """A cell as an error message names it."""
    first_line = cell.source.strip().partition("\n")[0]
    return f"the cell that starts `{first_line}`"
