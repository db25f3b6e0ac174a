"""A hands-on course in value-based reinforcement learning.

Names load on first use, so a lesson pays for torch or numba only if it needs them.
"""

from importlib import import_module
from typing import Any

from rlcourse import interrupts

interrupts.guard_cells()

_NAMES_IN = {
    "algorithms.step": ["Step"],
    "algorithms.settings": ["decay", "defaults"],
    "algorithms.exploration": ["epsilon_greedy", "noisy_greedy"],
    "algorithms.q_learning": ["q_learning", "sarsa"],
    "algorithms.double_q": ["double_q_learning"],
    "algorithms.dyna": ["dyna_q", "dyna_q_plus", "any_outcome", "last_outcome"],
    "algorithms.batch": ["Batch"],
    "algorithms.q_network": ["q_network"],
    "algorithms.dqn": ["dqn", "dqn_target", "double_target"],
    "algorithms.networks": ["QNetwork", "DuelingNetwork"],
    "algorithms.pixels": ["PixelNetwork"],
    "algorithms.replay": ["ReplayBuffer"],
    "worlds.lake": ["frozen_lake"],
    "worlds.tables": ["TableEnv"],
    "worlds.grids": ["gridworld", "cliff"],
    "worlds.maze": ["maze"],
    "worlds.noise": ["NoisyRewards"],
    "worlds.pendulum": ["pendulum"],
    "worlds.catch": ["Catch"],
    "exact.solver": ["solve", "success", "expected_return"],
    "statistics": ["interval"],
    "agents.loading": ["load"],
    "views.style": ["use_style"],
    "views.plots": ["compare", "plot_interval", "plot_scores"],
    "training": ["train", "sweep"],
    "probes": ["probe"],
    "views.figures": ["show_map", "show_values"],
    "views.labs": ["lab", "play", "watch"],
    "views.bellman": ["bellman_lab"],
}
_HOME_OF = {name: module for module, names in _NAMES_IN.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'rlcourse' has no attribute {name!r}")
    with interrupts.interruptible():
        globals()[name] = getattr(import_module(f"rlcourse.{_HOME_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
