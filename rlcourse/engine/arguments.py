"""Fill the learner's parameters by name: which settings there are, and how each call is made."""

import difflib
import inspect
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from rlcourse.engine.settings import FUNCTIONS, SCHEDULED, SETTINGS
from rlcourse.inspection.blame import describe, returned
from rlcourse.inspection.bytecode import home_of, is_library, is_own
from rlcourse.inspection.versions import newest

# Each call of the learner's code is handed `now`, a tuple of these. Any function may ask for them.
NOW = ("memory", "rng", "episode", "time", *SCHEDULED, "numbers")
# What each kind of function is offered besides, and how many of those it is given by position.
TABLE_RULE, PICKER = (("q", "step", "next_action"), 2), (("values", "state", "mask"), 1)
LOSS, MEMORY = (("online", "frozen", "batch"), 1), (("q",), 1)
BUFFER = {"add": ("self", "step"), "latest_rows": ("self", "size")}
BUFFER["random_rows"] = ("self", "size", "luck")  # type: ignore[assignment]
BUDGETS = {"episodes", "steps"}
USUAL_NAMES = {"alpha": "lr", "learning_rate": "lr", "discount": "gamma", "eps": "epsilon"}
EMPTY = inspect.Parameter.empty


def parameters(function: Callable[..., Any], skip: int) -> dict[str, Any]:
    """The names after the first `skip`, which are filled by position, with their defaults."""
    if not isinstance(function, type | partial) and is_library(home_of(inspect.unwrap(function))):
        return {}  # np.argmax has an `axis`, but is not asking for a setting
    signature = list(inspect.signature(function).parameters.values())
    return {
        each.name: each.default
        for i, each in enumerate(signature)
        if each.kind is each.KEYWORD_ONLY or (each.kind is each.POSITIONAL_OR_KEYWORD and i >= skip)
    }


def asked_by(name: str, function: Any) -> dict[str, Any]:
    """What the code given as this setting asks for by name, with its own defaults."""
    if name not in FUNCTIONS or not callable(function) or hasattr(function, "training"):
        return {}
    asked = parameters(function, FUNCTIONS[name])
    if name == "buffer":
        for method, given in BUFFER.items():
            asked |= parameters(getattr(function, method, lambda: None), len(given))
    elif name == "optimizer":  # torch's own default is not a choice that the learner made
        own = is_own(function.__init__ if isinstance(function, type) else function)
        chosen = asked if own else getattr(function, "keywords", {})
        return {"lr": chosen.get("lr", EMPTY)}
    elif name == "network":
        return {key: value for key, value in parameters(function, 0).items() if key == "hidden"}
    return {key: value for key, value in asked.items() if name != "explore" or key not in PICKER[0]}


def all_settings(algorithm: Callable[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    """A value for every setting. An unknown, missing or disputed one is a TypeError."""
    # An algorithm starts from the defaults of the course's algorithm of the same shape.
    takes = parameters(algorithm, 1)
    kind = "dqn" if "frozen" in takes else "q_network" if "batch" in takes else "q_learning"
    inherited = getattr(import_module(f"rlcourse.algorithms.{kind}"), kind).defaults
    offered, skip = TABLE_RULE if kind == "q_learning" else LOSS
    own = {name: x for name, x in parameters(algorithm, skip).items() if name not in offered}
    declared = getattr(algorithm, "defaults", {})

    settings: dict[str, Any] = {"max_steps": None, "checkpoints": 0, "fast": True}
    settings |= {"initial": 0.0} if kind == "q_learning" else {"device": "cpu"}
    known = {*settings, *BUDGETS, "explore"}
    if kind != "q_learning":
        known |= set(inherited) - {"target", "hidden", "epsilon"}
    # Each layer overrides those before it, and brings the defaults of the functions that it names.
    for layer in inherited, _chosen(own), declared, given:
        if layer is not given:  # a default was stored when its cell ran, perhaps some edits ago
            layer = {name: newest(value, algorithm.__globals__) for name, value in layer.items()}
        if BUDGETS & set(layer):
            settings = {name: x for name, x in settings.items() if name not in BUDGETS}
        for name, function in layer.items():
            settings |= _chosen(asked_by(name, function))
        settings |= layer

    asking = {describe(algorithm): own}
    for name, function in settings.items():
        if name in known or any(name in names for names in (own, *asking.values())):
            asking |= {describe(function): asked_by(name, function)} if name in FUNCTIONS else {}
    if "memory" in settings and any("memory" in names for names in asking.values()):
        asking[describe(settings["memory"])] = asked_by("memory", settings["memory"])
    known = known.union(*asking.values()) - {"rng", "episode", "time"}
    usual = {*SETTINGS, *FUNCTIONS, "hidden"}
    usual |= {key for name, x in declared.items() for key in asked_by(name, x)}
    for name in sorted((set(given) | (set(declared) - usual)) - known):
        close = difflib.get_close_matches(USUAL_NAMES.get(name, name), known, n=1)
        advice = f"Did you mean {close[0]}? " if close else ""
        raise TypeError(
            f"{algorithm.__name__} has no setting {name!r}. {advice}"
            f"Its settings are {', '.join(sorted(known))}."
        )
    for name in sorted(known - set(given) - set(declared)):
        wishes = {
            who: _chosen(names)[name] for who, names in asking.items() if name in _chosen(names)
        }
        if len(set(map(repr, wishes.values()))) > 1:
            raise TypeError(f"{' and '.join(wishes)} have different defaults for {name}. Pass one.")
    settings |= {x: None for names in asking.values() for x in names if names[x] is None} | settings
    return {name: value for name, value in settings.items() if name in known}


def _chosen(defaults: dict[str, Any]) -> dict[str, Any]:
    return {name: x for name, x in defaults.items() if x is not EMPTY and x is not None}


def numeric(settings: dict[str, Any]) -> list[str]:
    """The settings that travel in `numbers`, so that changing one compiles nothing."""
    return sorted(
        x for x in settings if isinstance(settings[x], int | float) and x not in SCHEDULED
    )


def calling(
    function: Any,
    offered: tuple[str, ...],
    skip: int,
    settings: dict[str, Any],
    checked: bool = True,
) -> Callable[..., Any]:
    """`call(now, *offered)`, which gives `function` just the arguments that it names.

    numba cannot compile `function(**chosen)`, and Python is slow at it, so the call is written out
    as source. For Q-learning it reads `function(q, step, lr=lr, gamma=numbers[2])`.
    """
    sources = {name: f"setting_{name}" for name in settings}
    sources |= {name: f"numbers[{i}]" for i, name in enumerate(numeric(settings))}
    sources |= {name: name for name in NOW[:-1] if name != "memory" or name in settings}
    names = parameters(function, skip)
    arguments, uses = list(offered[:skip]), set(names)
    for name in names:
        source = name if name in offered else sources.get(name)
        if source is None:
            raise TypeError(
                f"{describe(function)} needs a value for {name!r}. "
                f"Pass {name}=... as a setting, or give it a default."
            )
        if name in ("target", "model"):  # the learner's code calls these, and we add the rest
            extras = asked_by(name, settings[name])
            extras = {x: extras[x] for x in extras if x in sources}
            uses |= set(extras)
            if checked or any(x in NOW or settings[x] is not extras[x] for x in extras):
                source = f"helper({source}, {', '.join(f'{x}={sources[x]}' for x in extras)})"
        arguments.append(f"{name}={source}")
    try:
        inspect.signature(function).bind_partial(*arguments[:skip])
    except TypeError:
        raise TypeError(f"{describe(function)} must take {', '.join(offered[:skip])}.") from None
    if isinstance(function, partial) and not function.args and set(function.keywords) <= set(names):
        function = function.func  # its keywords have become settings
    namespace = {f"setting_{name}": value for name, value in settings.items()}
    namespace |= {"function": function, "helper": _helper, "__name__": __name__}
    text = f"def call(now, {', '.join(offered)}):\n {', '.join(NOW)} = now\n"
    exec(compile(f"{text} return function({', '.join(arguments)})", "<call>", "exec"), namespace)
    vars(namespace["call"]).update(uses=uses, inline="always")
    return namespace["call"]


def _helper(function: Callable[..., Any], /, **extras: Any) -> Callable[..., Any]:
    """A target or a model, with whatever its caller leaves out filled in."""

    def filled(*args: Any, **kwargs: Any) -> Any:
        left = parameters(function, len(args)) if extras else {}
        result = function(*args, **{x: extras[x] for x in left if x in extras} | kwargs)
        rewards = [x.reward for x in args if getattr(x, "_fields", ()) and hasattr(x, "reward")]
        shapes = [list(getattr(x, "shape", ())) for x in (returned(result, function), *rewards)]
        if rewards and hasattr(result, "shape") and shapes[0] != shapes[1]:
            raise ValueError(
                f"{describe(function)} must return one number for each step of the batch, in shape "
                f"{shapes[1]}, but returned shape {shapes[0]}. Is there a keepdim too many?"
            )
        return result

    return filled


def new_memory(settings: dict[str, Any], now: tuple[Any, ...], learner: Any) -> Any:
    """What the `memory` function, if there is one, makes from a seed's table or network."""
    make = settings.get("memory")
    return make and returned(calling(make, *MEMORY, settings)(now, learner), make)


def checked_action(action: Any, count: int, explore: Callable[..., Any]) -> int:
    is_whole = isinstance(returned(action, explore), int | np.integer)
    if not is_whole or not 0 <= action < count:
        raise ValueError(
            f"{describe(explore)} returned {action!r}, but an action is a whole number "
            f"from 0 to {count - 1}."
        )
    return int(action)
