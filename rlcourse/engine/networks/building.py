"""Build a seed's network and optimizer, and refuse those that would go wrong in silence."""

import copy
from typing import Any

import torch
from torch import nn

from rlcourse.agents.network import NetworkAgent
from rlcourse.engine.plan import Plan
from rlcourse.inspection.blame import describe
from rlcourse.inspection.reach import Reach


def new_agent(plan: Plan) -> NetworkAgent:
    env, make, device = plan.env, plan.settings["network"], plan.settings["device"]
    try:
        torch.zeros(1, device=device)
    except (AssertionError, RuntimeError, TypeError) as error:
        raise ValueError(f'torch cannot use device={device!r} ({error}). Try "cpu".') from None
    hidden = plan.settings.get("hidden")
    agent = NetworkAgent(env.observation_space, env.action_space, make, hidden, device)
    if set(map(id, agent.network.parameters())) & set(Reach(make, calls=["__init__"]).seen):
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
    filters = next((x for x in network.modules() if isinstance(x, nn.Conv2d)), None)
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
    """There are no gradients until the loss has been returned, so it cannot clip them."""
    reach = Reach(plan.algorithm, plan.settings.get("target"))
    called = {getattr(x, "__name__", "") for x in reach.libraries}
    early = called & {"clip_grad_norm_", "clip_grad_value_"}
    early |= set(reach.attributes) & {"backward", "grad"} - called  # torch.autograd.grad is fine
    if early:
        raise ValueError(
            f"{describe(plan.algorithm)} uses `{min(early)}`, but it should only return the loss: "
            "the gradients are worked out afterwards. To clip them, pass as optimizer= a subclass "
            "of torch.optim.Adam whose step() clips them and then calls super().step()."
        )
