"""Build a seed's network and optimizer, and refuse those that would go wrong in silence."""

import copy
from typing import Any

import torch
from gymnasium.wrappers import FrameStackObservation
from torch import nn
from torch.nn.modules.module import register_module_parameter_registration_hook

from rlcourse.agents.network import NetworkAgent
from rlcourse.algorithms.replay import ReplayBuffer
from rlcourse.engine.arguments import parameters
from rlcourse.engine.plan import Plan
from rlcourse.inspection.blame import describe
from rlcourse.inspection.bytecode import is_own
from rlcourse.inspection.reach import Reach
from rlcourse.inspection.versions import unedited
from rlcourse.worlds.making import layers


def new_agent(plan: Plan) -> NetworkAgent:
    env, make, device = plan.env, plan.settings["network"], plan.settings["device"]
    try:
        torch.zeros(1, device=device)
    except (AssertionError, RuntimeError, TypeError) as error:
        raise ValueError(f'torch cannot use device={device!r} ({error}). Try "cpu".') from None
    hidden = plan.settings.get("hidden")
    made = set()
    with register_module_parameter_registration_hook(lambda *found: made.add(id(found[2]))):
        agent = NetworkAgent(env.observation_space, env.action_space, make, hidden, device)
    if not set(map(id, agent.network.parameters())) <= made:
        agent = copy.deepcopy(agent)  # these layers were there before, and are the caller's
    network, shape = agent.network, env.observation_space.shape or ()
    name = type(network).__name__
    known = [*network.parameters(), *network.buffers()]
    for thing in Reach(network, calls=["forward"], skip=known).seen.values():
        is_weight = isinstance(thing, nn.Parameter) and thing.requires_grad
        if is_weight and not any(thing is weights for weights in known):
            raise ValueError(
                f"{name} uses a layer that is not among its parameters(), so it would be neither "
                "trained nor saved. Make it an attribute, and a list of layers an nn.ModuleList."
            )
    for function in (x for layer in network.modules() for x in vars(layer).values() if is_own(x)):
        if "self" in getattr(getattr(function, "__code__", None), "co_freevars", ()):
            raise ValueError(
                f"{name} keeps a function that uses `self`. In the target network and in a "
                "checkpoint it would go on using the original. Make it a method."
            )
    is_stack = any(isinstance(layer, FrameStackObservation) for layer in layers(env))
    filters = not is_stack and next(
        (x for x in network.modules() if isinstance(x, nn.Conv2d)), None
    )
    if filters and len(shape) == 3 and filters.in_channels == shape[0] > shape[2] != shape[1]:
        raise ValueError(
            f"{name} takes pictures as [channels, rows, columns], but shape {shape} has its "
            "channels last. With space = env.observation_space, move them first: "
            "gymnasium.wrappers.TransformObservation(env, lambda x: x.transpose(2, 0, 1), "
            "gymnasium.spaces.Box(space.low.transpose(2, 0, 1), space.high.transpose(2, 0, 1), "
            "dtype=space.dtype))"
        )
    return agent


def new_optimizer(make: Any, network: nn.Module) -> torch.optim.Optimizer:
    try:
        optimizer = make(network.parameters(), lr=1.0)
    except TypeError as error:
        error.add_note("An optimizer is made as optimizer(weights, lr=lr).")
        raise
    groups = optimizer.param_groups
    if any(group["lr"] != 1 for group in groups):
        raise ValueError(
            f"{describe(make)} chooses its own lr, but lr is a setting, which a schedule or a "
            "slider changes at each update. Hand on the lr that it is given, and pass lr=..."
        )
    if not {id(x) for group in groups for x in group["params"]} <= set(
        map(id, network.parameters())
    ):
        raise ValueError(f"{describe(make)} must optimize the weights that it is given.")
    return optimizer


def check_loss(plan: Plan) -> None:
    """Refuse what would be ignored, such as clipping gradients before there are any."""
    target, buffer = plan.settings.get("target"), plan.settings.get("buffer", ReplayBuffer)
    if hasattr(buffer, "sample") and unedited(buffer, ReplayBuffer):
        raise TypeError(f"{describe(buffer)}.sample would never be called. Write `random_rows`.")
    if callable(target) and list(parameters(target, 0))[:2] == ["frozen", "online"]:
        raise TypeError(f"{describe(target)} must take `online` first, and then `frozen`.")
    reach = Reach(plan.algorithm, target)
    called = {getattr(x, "__name__", "") for x in reach.libraries}
    early = called & {"clip_grad_norm_", "clip_grad_value_"}
    early |= set(reach.attributes) & {"backward", "grad"} - called  # torch.autograd.grad is fine
    if early and not {"step", "backward"} <= set(reach.attributes):  # it trains a model of its own
        raise ValueError(
            f"{describe(plan.algorithm)} uses `{min(early)}`, but it should only return the loss: "
            "the gradients are worked out afterwards. To clip them, pass as optimizer= a subclass "
            "of torch.optim.Adam whose step() clips them and then calls super().step()."
        )
