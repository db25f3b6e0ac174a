"""`rl.load`: an agent from its file."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from rlcourse.agents import files
from rlcourse.agents.agent import Agent, TableAgent
from rlcourse.worlds.spaces import count_states, discrete_actions


def load(path: str | Path, network: Callable[..., Any] | None = None) -> Agent:
    """Read an agent that `agent.save` wrote. Pass `network` if you wrote its class yourself."""
    observations, actions, saved, arrays = files.read(path)
    try:
        count = discrete_actions(actions).n
        if saved is None:
            if arrays["q"].shape != (count_states(observations), count):
                raise ValueError("its table is the wrong size")
            return TableAgent(observations, actions, arrays["q"].astype(float))
        name, saved["hidden"] = saved["class"], saved["hidden"] and tuple(saved["hidden"])
        home = files.COURSE_NETWORKS[name] if saved["from_course"] else None
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is a damaged agent file ({error!r}).") from None
    if network is None and "layers" not in saved:
        if home is None:
            made = "(...)" * ("feed" in saved)  # a loop made it, from arguments that only it knows
            raise ValueError(
                f"This agent's network is a class of your own. Run the cell that defines {name}, "
                f"then call rl.load(path, network={name}{made})."
            )
        network = getattr(import_module(home), name)

    from rlcourse.agents.network import restored  # only now, as a table does not need torch

    return restored(observations, actions, network, saved, arrays)
