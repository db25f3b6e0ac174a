"""Probes: worlds so small that Q* is obvious, each needing one more part of an agent to work."""

from typing import NamedTuple

import gymnasium as gym

from rlcourse.worlds.tables import Outcome, TableEnv

GAMMA = 0.5  # the wrong answers below are worked out for this discount


class Probe(NamedTuple):
    name: str
    env: gym.Env
    suspect: str  # where to look if this is the first probe to fail
    symptoms: dict[str, list[list[float]]]  # a likely cause, and the Q[state][action] it leads to


def _ends(reward: float, state: int = 0) -> list[Outcome]:
    return [(1.0, state, reward, True)]


def _goes_to(state: int, reward: float = 0.0) -> list[Outcome]:
    return [(1.0, state, reward, False)]


PROBES = [
    Probe(
        "constant reward",
        TableEnv({0: {0: _ends(1)}}),
        "The agent cannot learn a single number. Check that the loss shrinks as the prediction "
        "nears the target, that the target holds the reward, and that lr is not tiny or huge.",
        {
            "The target bootstraps past the end of the episode. Where a step is `terminated`, "
            "nothing follows, so the target must be the reward alone.": [[2]]
        },
    ),
    Probe(
        "reward by observation",
        TableEnv({0: {0: _ends(1, 0)}, 1: {0: _ends(-1, 1)}}, start=[0.5, 0.5]),
        "The values do not follow the state. Check that the network uses its input, treats each "
        "row of a batch on its own, and can give a negative number.",
        {
            "Both states learned the average reward, so the rows of a batch are getting mixed up. "
            "Check the gather that picks each row's action, and print the shapes: prediction and "
            "target must both be [batch], or subtracting them broadcasts.": [[0], [0]],
        },
    ),
    Probe(
        "delayed reward",
        TableEnv({0: {0: _goes_to(1)}, 1: {0: _ends(1)}}),
        "Value is not passed back correctly from one step to the step before. Check that the "
        "target adds gamma times the value of `next_state`, and that the frozen network is copied.",
        {
            "The reward never reaches the step before it. Either the frozen network is never "
            "copied (check target_every), or the target leaves out the value of "
            "`next_state`.": [[0], [1]],
            "A later reward counts as much as one now: the target leaves out gamma.": [[1], [1]],
        },
    ),
    Probe(
        "reward by action",
        TableEnv({0: {0: _ends(-1), 1: _ends(1)}}),
        "The actions do not each get their own value. Check the gather: the prediction must be Q "
        "of the action that was taken, and not of the best action or a fixed one.",
        {},
    ),
    Probe(
        "best next action",
        TableEnv({0: {0: _goes_to(1), 1: _goes_to(1)}, 1: {0: _ends(-1), 1: _ends(1)}}),
        "The next state is not valued by its best action. Check that the target takes the "
        "maximum over the next state's actions (dim=1).",
        {},
    ),
    Probe(
        "time limit",
        gym.wrappers.TimeLimit(TableEnv({0: {0: _goes_to(0, reward=1)}}), max_episode_steps=1),
        "Value does not build up over many steps as it should. If it is only a little low, "
        "learning may just be slow: try more steps or a smaller target_every.",
        {
            "The target stops at a time limit. A `truncated` episode would have gone on, so only "
            "`terminated` may switch off the next value.": [[1]]
        },
    ),
]
