"""An agent whose Q-values come from a network, and how observations are fed to it."""

import copy
import inspect
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from gymnasium import Env, Space, spaces
from torch import Tensor, nn

from rlcourse.agents.agent import Agent
from rlcourse.agents.files import COURSE_NETWORKS
from rlcourse.agents.layers import described, from_layers
from rlcourse.inspection.blame import describe
from rlcourse.machine import small_network_mode, usable_cores
from rlcourse.worlds.spaces import packed_zeros, packing

# In a container, torch counts the host's cores, and its threads then queue for the one it has.
torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))

# How a batch of observations may reach a network. In the first two, states are one-hot and
# bytes are scaled to 0-1. In the last, numbers are left as they are.
FEEDS = ("flat", "shaped", "raw")
_HOW = (
    "A network is made as Net(inputs, actions, hidden=(64, 64)), or without `hidden`. If `hidden` "
    "is one width, give it a default such as hidden=64. To adapt any other class, pass something "
    "like network=lambda inputs, actions: Net(inputs, 128, actions)."
)


@dataclass(eq=False)
class NetworkAgent(Agent):
    """`make` is the network's class. It is called as `make(inputs, actions, hidden=hidden)`.

    `inputs` is a count, and states arrive flat. If the first parameter is named `shape`, it is
    given the observations' shape instead, and they keep it. `hidden` is optional.
    `make` may also be a finished network, such as a whole loop's, with one of FEEDS as `feed`.
    """

    make: Any
    hidden: tuple[int, ...] | None = None
    device: str = "cpu"
    feed: str = ""
    network: nn.Module = field(init=False, repr=False)

    def __post_init__(self) -> None:
        is_finished = isinstance(self.make, nn.Module)
        parameters = {} if is_finished else inspect.signature(self.make).parameters
        self.feed = self.feed or ("shaped" if list(parameters)[:1] == ["shape"] else "flat")
        self.pack = packing(self.observation_space)
        example = self.features(torch.from_numpy(packed_zeros(self.observation_space, 2)))
        self.network = self.make if is_finished else self._made(parameters, example)
        # Names added later are what `forward` leaves lying about, and not part of the network.
        self._built_with = {name: set(vars(x)) for name, x in self.network.named_modules()}

        try:
            with self._resting():
                output = self.network(example)
        except (RuntimeError, TypeError) as error:
            error.add_note(
                f"For 2 states, `forward` is given floats of shape {list(example.shape)}."
            )
            raise
        if getattr(output, "shape", None) != (2, self.action_space.n):
            got = f"shape {list(output.shape)}" if isinstance(output, Tensor) else repr(output)
            raise ValueError(
                f"{type(self.network).__name__}.{describe(self.network.forward)} must return a row "
                f"of {self.action_space.n} Q-values for each state, but for 2 states it returned "
                f"{got}."
            )

    @classmethod
    def around(cls, network: nn.Module, env: Env, feed: str) -> "NetworkAgent":
        device = str(next(network.parameters(), torch.zeros(1)).device)
        with torch.random.fork_rng(devices=[]):
            return cls(env.observation_space, env.action_space, network, None, device, feed)

    def _made(self, parameters: Any, example: Tensor) -> nn.Module:
        first, second = [*parameters, "", ""][:2]
        inputs = tuple(example.shape[1:]) if first == "shape" else example[0].numel()
        widths: dict[str, Any] = {} if self.hidden is None else {"hidden": self.hidden}
        if widths and isinstance(getattr(parameters.get("hidden"), "default", None), int):
            widths["hidden"] = widths["hidden"][0] if len(widths["hidden"]) == 1 else self.hidden
        if re.search("hid|width", second) or re.search(r"(^|_)act(ion)?s?(_|$)", first):
            raise ValueError(f"{describe(self.make)} takes ({', '.join(parameters)}). {_HOW}")
        try:
            return self.make(inputs, int(self.action_space.n), **widths).to(self.device).eval()
        except TypeError as error:
            error.add_note(_HOW)
            raise

    @contextmanager
    def _resting(self) -> Iterator[None]:
        """Evaluation mode for a moment, since a loop may be in the middle of training it."""
        awake = [layer for layer in self.network.modules() if layer.training]
        try:
            for layer in awake:
                vars(layer)["training"] = False
            with torch.no_grad(), small_network_mode():
                yield
        finally:
            for layer in awake:
                vars(layer)["training"] = True

    def __deepcopy__(self, memo: dict[int, Any]) -> "NetworkAgent":
        """Its weights are its own, and not a view of every seed's."""
        for layer in self.network.modules():
            for value in filter(torch.is_tensor, [*vars(layer).values(), *layer.parameters(False)]):
                own = memo[id(value)] = value.detach().contiguous().clone()
                if isinstance(value, nn.Parameter):
                    memo[id(value)] = nn.Parameter(own, value.requires_grad)
        twin = copy.copy(self)
        twin.network = copy.deepcopy(self.network, memo).eval()
        twin.make = twin.network if isinstance(self.make, nn.Module) else self.make
        return twin

    def features(self, packed: Tensor) -> Tensor:
        """A batch of packed observations as the network's input: one-hot states, pixels in 0-1."""
        space, packed = self.observation_space, packed.to(self.device)
        if self.feed == "raw":
            return packed if isinstance(space, spaces.Discrete) else packed.float()
        if isinstance(space, spaces.Discrete):
            return (packed.unsqueeze(1) == torch.arange(space.n, device=self.device)).float()
        if isinstance(space, spaces.Box) and packed.dtype == torch.uint8:
            packed = packed / max(1.0, float(space.high.max()))
        is_flat = self.feed == "flat"
        return packed.reshape(-1, math.prod(packed.shape[1:])) if is_flat else packed

    def inputs(self, observations: Sequence[Any]) -> Tensor:
        """What the network is given for these observations."""
        return self.features(torch.from_numpy(np.array([self.pack(x) for x in observations])))

    def q_rows(self, observations: Sequence[Any]) -> np.ndarray:
        return self.q_of(np.array([self.pack(x) for x in observations]))

    def q_of(self, packed: np.ndarray) -> np.ndarray:
        with self._resting():
            q = self.network(self.features(torch.from_numpy(packed)))
        return q.reshape(len(packed), -1).cpu().numpy()

    def tensors(self) -> dict[str, Tensor]:
        """All that the network holds: its state_dict, and tensors kept as plain attributes."""
        held = dict(self.network.named_buffers())
        for prefix, layer in self.network.named_modules():
            for name, value in vars(layer).items():
                if isinstance(value, Tensor) and name in self._built_with[prefix]:
                    held[f"{prefix}.{name}".lstrip(".")] = value.detach()
        return held | dict(self.network.state_dict())

    @property
    def diverged(self) -> bool:
        return not all(weights.isfinite().all() for weights in self.network.parameters())

    def _contents(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        arrays = {f"weights/{key}": x.cpu().numpy() for key, x in self.tensors().items()}
        if isinstance(self.make, nn.Module):
            return described(self.network) | {"feed": self.feed}, arrays
        name = getattr(self.make, "__name__", "<lambda>")
        if name == "<lambda>":  # or a partial. Its class alone would not make the same network.
            name = f"what_made_your_{type(self.network).__name__}"
        if not self._comes_back(arrays):
            raise ValueError(
                f"This {type(self.network).__name__} would not come back the same: part of it is "
                "not a tensor, a parameter or a buffer. Keep it with self.register_buffer(...)."
            )
        is_ours = COURSE_NETWORKS.get(name) == self.make.__module__
        return {"class": name, "from_course": is_ours, "hidden": self.hidden}, arrays

    def _comes_back(self, arrays: dict[str, np.ndarray]) -> bool:
        space, answers = copy.deepcopy(self.observation_space), []
        try:
            saved = {"class": "", "hidden": self.hidden}
            twin = restored(space, self.action_space, self.make, saved, arrays)
        except (TypeError, ValueError):  # its cell has been edited since, and `load` will say so
            return True
        space.seed(0)
        states = [space.sample() for _ in range(16)]
        for agent in self, twin:
            with torch.random.fork_rng(devices=[]):
                answers.append(agent.q_rows(states))
        rounding = 1e-3 * np.nanmax(abs(answers[0]), initial=0)
        return np.allclose(answers[0], answers[1], atol=rounding, equal_nan=True)


def restored(
    observations: Space, actions: Space, make: Any, saved: dict[str, Any], arrays: dict[str, Any]
) -> NetworkAgent:
    """`saved` is the file's description of the network. If it lists layers, `make` may be None."""
    name, hidden = saved["class"], saved["hidden"] and tuple(saved["hidden"])
    with torch.random.fork_rng(devices=[]):  # its first weights are about to be replaced
        make = from_layers(saved["layers"]) if make is None else make
        agent = NetworkAgent(observations, actions, make, hidden, feed=saved.get("feed", ""))
        agent = copy.deepcopy(agent)
    own, stored = agent.tensors(), {key.removeprefix("weights/"): x for key, x in arrays.items()}
    for key in sorted(own | stored):
        if key not in own or key not in stored or own[key].shape != stored[key].shape:
            raise ValueError(
                f"The saved weights are those of a {name}, and do not fit this "
                f"{type(agent.network).__name__}: the two differ at {key}."
            )
        own[key].copy_(torch.from_numpy(stored[key]))
    return agent
