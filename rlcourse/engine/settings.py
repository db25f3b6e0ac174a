"""The settings that the course knows: their ranges, their sliders, and when they may change."""

from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from rlcourse.algorithms.settings import decay


class Setting(NamedTuple):
    example: Any  # a value to suggest, whose type is the setting's
    low: float = 0
    high: float = 10**8
    fixed: bool = False  # it cannot change while the agent learns
    scheduled: bool = False  # it may be a `decay`, or a function of the episode or step
    slider: tuple[float, float] | None = None  # its far end and its step; a bool gets a toggle
    symbol: str = ""  # on its slider
    meaning: str = ""  # before the symbol, on an axis


SETTINGS = {
    "lr": Setting(0.01, 0, 1e12, False, True, (1.0, 0.01), "lr", "learning rate"),
    "gamma": Setting(0.99, 0, 1, False, False, (1.0, 0.005), "γ", "discount"),
    "epsilon": Setting(0.1, 0, 1, False, True, (1.0, 0.01), "ε", "exploration"),
    "planning_steps": Setting(20, 0, 100_000, slider=(100, 1)),
    "target_every": Setting(25, 1, 10**12, slider=(500, 1)),
    "replay": Setting(True, slider=(1, 1)),
    "train_every": Setting(4, 1),
    "warmup": Setting(500),
    "initial": Setting(0.0, -1e12, 1e12, fixed=True),
    "episodes": Setting(2000, 1, fixed=True),
    "steps": Setting(10_000, 1, fixed=True),
    "max_steps": Setting(100, 1, fixed=True),
    "checkpoints": Setting(20, 0, 1000, fixed=True),
    "batch_size": Setting(64, 1, 65_536, fixed=True),
    "buffer_size": Setting(10_000, 1, fixed=True),
    "fast": Setting(False, fixed=True),
    "smooth": Setting(30, 1, fixed=True),
}
SCHEDULED = [name for name, setting in SETTINGS.items() if setting.scheduled]
# Settings that are code, and how many arguments each is given by position.
FUNCTIONS = {"explore": 1, "memory": 1, "model": 2, "target": 4}
FUNCTIONS |= {"network": 2, "optimizer": 1, "buffer": 2}
MAX_WIDTH = 8192


def check_number(name: str, value: Any) -> Any:
    """Return a numeric setting as a plain bool, int or float, or say what is wrong with it."""
    example, low, high, *_ = SETTINGS[name]
    kind, is_bool = type(example), isinstance(value, bool | np.bool_)
    is_number = isinstance(value, Real) and not is_bool and low <= float(value) <= high
    if is_bool if kind is bool else is_number and kind(value) == value:
        return kind(value)
    wanted = {bool: "True or False", int: f"a whole number from {low:,} to {high:,}"}
    raise ValueError(
        f"{name} must be {wanted.get(kind, f'from {low:g} to {high:g}')}, not {value!r}. "
        f"Try {name}={example}."
    )


def check_setting(name: str, value: Any, for_table: bool) -> Any:
    """Return any setting in the form that the engines use, or say what is wrong with it."""
    if name in SCHEDULED and isinstance(value, decay):
        check_setting(name, value.start, for_table)
        check_setting(name, value.end, for_table)
    elif name in SETTINGS and not (name in SCHEDULED and callable(value)):
        value = check_number(name, value)
        if name == "lr" and value > 1 and for_table:
            raise ValueError(f"A table's lr must be from 0 to 1, not {value}. Try lr=0.1.")
    elif isinstance(value, decay):
        raise ValueError(f"Only lr and epsilon follow a schedule. Work {name} out from `episode`.")
    elif name in FUNCTIONS and not callable(value):
        raise ValueError(f"{name} must be a function or a class, not {value!r}.")
    elif name == "network" and hasattr(value, "training"):
        kind = type(value).__name__
        raise ValueError(f"Each seed makes its own network: pass network={kind}, with no ().")
    elif name == "hidden":
        widths = value if isinstance(value, tuple | list) else [value]
        if not widths or not all(
            isinstance(w, Integral) and 0 < int(w) <= MAX_WIDTH for w in widths
        ):
            raise ValueError(
                f"hidden must be a tuple of widths from 1 to {MAX_WIDTH:,}, not {value!r}. "
                "Try hidden=(64, 64) or hidden=(128,)."
            )
        value = tuple(map(int, widths))
    return value
