"""An environment, however it was named."""

from collections.abc import Callable

import gymnasium as gym

EnvLike = str | gym.Env | Callable[[], gym.Env]


def as_env(env: EnvLike) -> gym.Env:
    """An environment to look at but not to step: an instance is returned as it is."""
    if isinstance(env, str):
        try:
            return gym.make(env)
        except gym.error.Error as error:
            raise ValueError(f"Gymnasium cannot make {env!r}. {error}") from None
    made = env() if callable(env) else env
    if not isinstance(made, gym.Env):
        raise ValueError(
            'An environment is an id such as "FrozenLake-v1", an object whose class inherits from '
            f"gymnasium.Env, or a function that returns one; got {type(made).__name__}."
        )
    for name in "observation_space", "action_space":
        if not isinstance(getattr(made, name, None), gym.Space):
            raise ValueError(f"{type(made.unwrapped).__name__} needs a gymnasium.spaces {name}.")
    return made


def layers(env: gym.Env) -> list[gym.Env]:
    """The wrappers from the outside in, and then the world itself."""
    return [env, *layers(env.env)] if isinstance(env, gym.Wrapper) else [env]
