"""Work out which settings an algorithm has, and fill in those that the learner left out."""

import difflib
from collections.abc import Callable
from importlib import import_module
from typing import Any

from rlcourse.engine.arguments import (
    EMPTY,
    LOSS,
    TABLE_RULE,
    asked_by,
    is_whole_loop,
    loop_roles,
    parameters,
)
from rlcourse.engine.settings import FUNCTIONS, SETTINGS
from rlcourse.inspection.bytecode import home_of
from rlcourse.inspection.reach import Reach
from rlcourse.inspection.versions import by_name

BUDGETS = {"episodes", "steps"}
ENGINES: dict[str, Any] = {"max_steps": None, "checkpoints": 0, "fast": True}
USUAL_NAMES = {"alpha": "lr", "learning_rate": "lr", "discount": "gamma", "eps": "epsilon"}


def all_settings(algorithm: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    """A value for every setting. An unknown or a disputed one is a TypeError."""
    if is_whole_loop(algorithm):
        return _loop_settings(algorithm, given)
    # An algorithm starts from the defaults of the course's algorithm of the same shape.
    takes = parameters(algorithm, 1)
    kind = "dqn" if "frozen" in takes else "q_network" if "batch" in takes else "q_learning"
    inherited = _defaults_of(kind)
    offered, skip = TABLE_RULE if kind == "q_learning" else LOSS
    own = {name: x for name, x in parameters(algorithm, skip).items() if name not in offered}
    declared = getattr(algorithm, "defaults", {})

    engines = ENGINES | ({"initial": 0.0} if kind == "q_learning" else {"device": "cpu"})
    settings = _layered(engines, *_renewed(algorithm, inherited, _chosen(own), declared), given)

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
    _refuse_unknown(algorithm, {*given, *(set(declared) - idle)}, known)
    for name in sorted(known - {*given, *declared}):
        wishes = {who: repr(asked[name]) for who, asked in asking.items() if name in _chosen(asked)}
        if len(set(wishes.values())) > 1:
            raise TypeError(f"There are different defaults for {name}, {wishes}. Pass {name}=...")
    optional = {x: None for asked in asking.values() for x in asked if asked[x] is None}
    optional.pop("memory", None)
    return {name: value for name, value in (optional | settings).items() if name in known}


def _loop_settings(loop: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    """A loop has the settings that its code names, as in `settings.batch_size`."""
    own = {name: x for name, x in parameters(loop, 0).items() if name not in loop_roles(loop)}
    reach, declared = _reach_of_loop(loop, given), getattr(loop, "defaults", {})
    named = {*own, *reach.attributes}
    has_network = uses_torch(loop, given)
    # Steady values, since a loop may well read them only once.
    steady = {"lr": 0.001 if has_network else 0.1, "epsilon": 0.1}
    inherited = _defaults_of("dqn" if has_network else "q_learning") | steady
    inherited = {name: x for name, x in inherited.items() if name in named | BUDGETS}
    settings = _layered(ENGINES, *_renewed(loop, inherited, _chosen(own), declared), given)
    settings = {name: None for name in own if own[name] is None} | settings
    known = {*ENGINES, *BUDGETS, *(named & {*settings, *SETTINGS})}
    _refuse_unknown(loop, {*given, *(set(declared) - set(SETTINGS))}, known)
    return {name: value for name, value in settings.items() if name in known}


def uses_torch(loop: Callable[..., Any], given: dict[str, Any]) -> bool:
    reach = _reach_of_loop(loop, given)
    things = [*reach.libraries, *reach.seen.values()]
    kinds = [base for x in things for base in getattr(x, "__mro__", [x])]
    return any(home_of(x).partition(".")[0] == "torch" for x in kinds)


def _reach_of_loop(loop: Callable[..., Any], given: dict[str, Any]) -> Reach:
    declared = getattr(loop, "defaults", {}).values()
    return Reach(loop, *declared, *given.values(), calls=["__init__", "forward"])


def _defaults_of(name: str) -> dict[str, Any]:
    return getattr(import_module(f"rlcourse.algorithms.{name}"), name).defaults


def _renewed(algorithm: Any, *layers: dict[str, Any]) -> list[dict[str, Any]]:
    """A default was stored when its cell ran, perhaps some edits ago."""
    return [{k: by_name(x, algorithm.__globals__) for k, x in layer.items()} for layer in layers]


def _refuse_unknown(algorithm: Callable[..., Any], names: set[str], known: set[str]) -> None:
    for name in sorted(names - known):
        close = difflib.get_close_matches(USUAL_NAMES.get(name, name), known, n=1)
        advice = f"Did you mean {close[0]}? " if close else ""
        raise TypeError(
            f"{algorithm.__name__} has no setting {name!r}. {advice}"
            f"Its settings are {', '.join(sorted(known))}."
        )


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
