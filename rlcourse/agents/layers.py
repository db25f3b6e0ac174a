"""Describe a network that a loop built, so that a file can name it without holding code."""

from typing import Any

from torch import nn

from rlcourse.agents.files import COURSE_NETWORKS

# The only layers that a file may name, apart from Linear. Each is made with no arguments.
PLAIN = {kind.__name__: kind for kind in (nn.ReLU, nn.Tanh, nn.Sigmoid, nn.Flatten)}


def described(network: nn.Module) -> dict[str, Any]:
    name, linear = type(network).__name__, [x for x in network.modules() if type(x) is nn.Linear]
    is_ours = COURSE_NETWORKS.get(name) == type(network).__module__
    found: dict[str, Any] = {"class": name, "from_course": False, "hidden": None}
    if name in ("QNetwork", "DuelingNetwork") and hasattr(network, "body"):
        body = [
            x.out_features for x in linear if x in list(network.get_submodule("body").modules())
        ]
        found |= {"from_course": is_ours, "hidden": body or None}
    if type(network) is nn.Sequential:
        layers = list(map(_description, network))
        is_numbered = [x for x, _ in network.named_children()] == list(map(str, range(len(layers))))
        found |= {"layers": layers} if is_numbered and all(layers) else {}
    return found


def _description(layer: nn.Module) -> list[Any] | None:
    if type(layer) is nn.Linear:
        return ["Linear", int(layer.in_features), int(layer.out_features), layer.bias is not None]
    is_plain = type(layer) in PLAIN.values() and repr(layer) == repr(type(layer)())
    return [type(layer).__name__] if is_plain else None


def from_layers(layers: list[list[Any]]) -> nn.Sequential:
    return nn.Sequential(
        *((PLAIN | {"Linear": nn.Linear})[name](*sizes) for name, *sizes in layers)
    )
