"""Work out which settings an algorithm has, and fill in those that the learner left out."""

import difflib
from collections.abc import Callable
from importlib import import_module
from typing import Any

from rlcourse.engine.arguments import EMPTY, LOSS, TABLE_RULE, asked_by, parameters
from rlcourse.engine.settings import FUNCTIONS, SETTINGS
from rlcourse.inspection.versions import by_name

BUDGETS = {"episodes", "steps"}
USUAL_NAMES = {"alpha": "lr", "learning_rate": "lr", "discount": "gamma", "eps": "epsilon"}


def all_settings(algorithm: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    """A value for every setting. An unknown or a disputed one is a TypeError."""
    # An algorithm starts from the defaults of the course's algorithm of the same shape.
    takes = parameters(algorithm, 1)
    kind = "dqn" if "frozen" in takes else "q_network" if "batch" in takes else "q_learning"
    inherited = getattr(import_module(f"rlcourse.algorithms.{kind}"), kind).defaults
    offered, skip = TABLE_RULE if kind == "q_learning" else LOSS
    own = {name: x for name, x in parameters(algorithm, skip).items() if name not in offered}
    declared = getattr(algorithm, "defaults", {})

    engines: dict[str, Any] = {"max_steps": None, "checkpoints": 0, "fast": True}
    engines |= {"initial": 0.0} if kind == "q_learning" else {"device": "cpu"}
    # A default was stored when its cell ran, perhaps some edits ago.
    stored = [
        {name: by_name(value, algorithm.__globals__) for name, value in layer.items()}
        for layer in (inherited, _chosen(own), declared)
    ]
    settings = _layered(engines, *stored, given)

    known = {*engines, *BUDGETS, "explore", *own}
    if kind != "q_learning":
        known |= set(inherited) - {"target", "hidden", "epsilon"}
    asking = {"the algorithm": own}
    for name in sorted(FUNCTIONS, key="memory".__eq__):  # last, as any of the others may want it
        if name in known:
            asking[name] = asked_by(name, settings.get(name))
            known |= set(asking[name])
    known -= {"rng", "episode", "time"}

    # A usual setting among the defaults may lie idle, as epsilon does with another picker.
    idle = {*SETTINGS, *FUNCTIONS, "hidden"}.union(*map(asked_by, declared, declared.values()))
    for name in sorted({*given, *(set(declared) - idle)} - known):
        close = difflib.get_close_matches(USUAL_NAMES.get(name, name), known, n=1)
        advice = f"Did you mean {close[0]}? " if close else ""
        raise TypeError(
            f"{algorithm.__name__} has no setting {name!r}. {advice}"
            f"Its settings are {', '.join(sorted(known))}."
        )
    for name in sorted(known - {*given, *declared}):
        wishes = {who: repr(asked[name]) for who, asked in asking.items() if name in _chosen(asked)}
        if len(set(wishes.values())) > 1:
            raise TypeError(f"There are different defaults for {name}, {wishes}. Pass {name}=...")
    optional = {x: None for asked in asking.values() for x in asked if asked[x] is None}
    optional.pop("memory", None)
    return {name: value for name, value in (optional | settings).items() if name in known}


def _layered(*layers: dict[str, Any]) -> dict[str, Any]:
    """Each overrides those before it, and brings the defaults of the functions that it names."""
    settings: dict[str, Any] = {}
    for layer in layers:
        for name, function in layer.items():
            asked = _chosen(asked_by(name, function))
            settings |= {x: asked[x] for x in asked if x not in BUDGETS}
        if BUDGETS & set(layer):  # a new budget replaces the old, whichever unit each is in
            settings = {name: x for name, x in settings.items() if name not in BUDGETS}
        settings |= layer
    return settings


def _chosen(defaults: dict[str, Any]) -> dict[str, Any]:
    return {name: x for name, x in defaults.items() if x is not EMPTY and x is not None}
