"""Fill the learner's parameters by name: what each function asks for, and how it is called."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from rlcourse.engine.settings import FUNCTIONS, SCHEDULED, SETTINGS
from rlcourse.inspection.blame import describe, returned
from rlcourse.inspection.bytecode import home_of, is_library, is_own

# Each call of the learner's code is handed `now`, a tuple of these. Any function may ask for them.
NOW = ("memory", "rng", "episode", "time", *SCHEDULED, "numbers")
# What each kind of function is offered besides, and how many of those it is given by position.
TABLE_RULE, PICKER = (("q", "step", "next_action"), 2), (("values", "state", "mask"), 1)
LOSS, MEMORY = (("online", "frozen", "batch"), 1), (("q",), 1)
LOOP = ("env", "settings", "rng")
BUFFER = {"add": ["step"], "random_rows": ["size", "luck"], "latest_rows": ["size"]}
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
            asked |= parameters(getattr(function, method, lambda: None), 1 + len(given))
    elif name == "optimizer":  # torch's own default is not a choice that the learner made
        own = is_own(function.__init__ if inspect.isclass(function) else function)
        chosen = asked if own else getattr(function, "keywords", {})
        return {"lr": chosen.get("lr", EMPTY)}
    elif name == "network":
        return {key: value for key, value in parameters(function, 0).items() if key == "hidden"}
    return {key: value for key, value in asked.items() if name != "explore" or key not in PICKER[0]}


def is_whole_loop(algorithm: Callable[..., Any]) -> bool:
    """Is it a generator function? One that takes `env` and forgets to yield is refused."""
    if inspect.isgeneratorfunction(inspect.unwrap(algorithm)):
        return True
    names = list(parameters(algorithm, 0))
    if names[:1] == ["env"] or names[1:2] == ["settings"]:
        raise ValueError(
            f"{describe(algorithm)} never yields. After each env.step, a whole loop must `yield` "
            "its table or network. To hand over to another loop, write `yield from`."
        )
    return False


def loop_roles(loop: Callable[..., Any]) -> dict[str, str]:
    """Which parameters are `env`, `settings` and `rng`: by their names, or else by their places."""
    asked = parameters(loop, 0)
    by_place = {
        name: role
        for name, role in zip(asked, LOOP, strict=False)
        if role not in asked and asked[name] is EMPTY and name not in SETTINGS
    }
    return by_place | {role: role for role in LOOP if role in asked}


def loop_arguments(loop: Any, env: Any, live: Any, rng: Any, settings: Any) -> dict[str, Any]:
    """Any other parameter is a setting, at its first value."""
    offered, roles = dict(zip(LOOP, (env, live, rng), strict=True)), loop_roles(loop)
    others = [name for name in parameters(loop, 0) if name not in roles]
    if missing := [name for name in others if name not in settings]:
        raise _needs(loop, missing[0])
    return {x: offered[role] for x, role in roles.items()} | {x: getattr(live, x) for x in others}


def _needs(function: Callable[..., Any], name: str) -> TypeError:
    return TypeError(
        f"{describe(function)} needs a value for {name!r}. "
        f"Pass {name}=... as a setting, or give it a default."
    )


def numeric(settings: dict[str, Any]) -> list[str]:
    """The settings that travel in `numbers`, so that changing one compiles nothing."""
    return sorted({x for x in settings if isinstance(settings[x], int | float)} - set(SCHEDULED))


def calling(
    function: Any,
    offered: tuple[str, ...],
    skip: int,
    settings: dict[str, Any],
    checked: bool = True,
) -> Any:
    """`call(now, *offered)`, which gives `function` just the arguments that it names.

    numba cannot compile `function(**chosen)`, and Python is slow at it, so the call is written out
    as source. For Q-learning it reads `function(q, step, lr=lr, gamma=numbers[2])`.
    Its `uses` are the names that the function, or a target or model that it calls, asks for.
    """
    sources = {name: f"setting_{name}" for name in settings}
    sources |= {name: f"numbers[{i}]" for i, name in enumerate(numeric(settings))}
    sources |= {name: name for name in NOW[:-1] if name != "memory" or name in settings}
    names = parameters(function, skip)
    arguments, uses = list(offered[:skip]), set(names)
    for name in names:
        source = name if name in offered else sources.get(name)
        if source is None:
            raise _needs(function, name)
        if name in ("target", "model") and callable(settings[name]):  # the learner's code calls it
            extras = {x: own for x, own in asked_by(name, settings[name]).items() if x in sources}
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
        returned(result, function)
        for batch in args:
            if getattr(getattr(batch, "reward", None), "ndim", 0) and hasattr(result, "shape"):
                _check_shape(function, list(result.shape), list(batch.reward.shape))
        return result

    return filled


def _check_shape(target: Callable[..., Any], shape: list[int], wanted: list[int]) -> None:
    if shape != wanted:
        raise ValueError(
            f"{describe(target)} must return one number for each step of the batch, in shape "
            f"{wanted}, but returned shape {shape}. Is there a keepdim too many?"
        )


def new_memory(settings: dict[str, Any], now: tuple[Any, ...], learner: Any) -> Any:
    """What the `memory` function, if there is one, makes from a seed's table or network."""
    make = settings.get("memory")
    return make and returned(calling(make, *MEMORY, settings)(now, learner), make)


def checked_action(action: Any, count: int, explore: Callable[..., Any]) -> int:
    if getattr(returned(action, explore), "shape", None) == ():  # as argmax gives in numpy or torch
        action = action.item()
    is_whole = isinstance(action, int)
    if not is_whole or not 0 <= action < count:
        raise ValueError(
            f"{describe(explore)} returned {action!r}, but an action is a whole number "
            f"from 0 to {count - 1}."
        )
    return int(action)
