"""The three live panels: watch an agent learn, play yourself, and watch a trained agent play."""

from collections.abc import Callable
from typing import Any

from rlcourse.engine.settings import check_number
from rlcourse.interrupts import interruptible
from rlcourse.views.playing import Playing, Watching
from rlcourse.views.shell import Lab
from rlcourse.worlds.making import EnvLike

MOST_VARIANTS = 4


@interruptible()
def lab(
    algorithm: Callable[..., Any],
    env: EnvLike,
    seed: int = 0,
    *,
    variants: dict[str, dict[str, Any]] | None = None,
    bound: float | None = None,
    speed: float | None = None,
    smooth: int | None = None,
    **settings: Any,
) -> Lab:
    """Train one agent live, with sliders that act while it learns. Settings are as in `train`.

    `variants={"DQN": {}, "Double DQN": {"target": double_target}}` runs agents side by side.
    `bound` draws the most that a true Q can be. `speed` is the steps a second to begin with.
    The return is averaged over the latest `smooth` episodes.
    """
    from rlcourse.views.learning import Learning  # play and watch need none of the engine

    variants = {"": {}} if variants is None else variants
    if not (
        isinstance(variants, dict)
        and 1 <= len(variants) <= MOST_VARIANTS
        and all(isinstance(extra, dict) for extra in variants.values())
    ):
        raise ValueError(
            f"variants must map 1 to {MOST_VARIANTS} names to their settings, "
            'as in {"slow": {"lr": 0.01}, "fast": {"lr": 0.5}}.'
        )
    if speed is not None and not speed > 0:
        raise ValueError(f"speed is in steps a second, so it must be above 0, not {speed!r}.")
    smooth = None if smooth is None else check_number("smooth", smooth)
    merged = {str(name): settings | extra for name, extra in variants.items()}
    learning = Learning(algorithm, env, seed, merged, bound, smooth)
    learning.speed = speed or learning.speed
    return Lab(learning)


def play(env: EnvLike, seed: int = 0, *, realtime: bool | None = None) -> Lab:
    """Be the agent, with the keys or the buttons, and see what `step` returns.

    In real time the world does not wait for a key. That is the default if an action is "stay".
    """
    return Lab(Playing(env, seed, realtime))


def watch(agent: Any, env: EnvLike, seed: int = 0) -> Lab:
    """Play one greedy episode inline, with the agent's Q-values beside it."""
    return Lab(Watching(agent, env, seed), playing=True)
