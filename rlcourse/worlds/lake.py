"""Gymnasium's FrozenLake on a map of your own."""

from numbers import Real

import gymnasium as gym

from rlcourse.worlds.map_text import Map, read_map

LAKE = ("SFFF", "FHFH", "FFFH", "HFFG")


def frozen_lake(map: Map = LAKE, slippery: bool = True, success_rate: float = 1 / 3) -> gym.Env:
    """A lake of S (start), F (frozen), H (hole) and G (goal), of up to 100,000 cells.

    `map` is text, a list of rows or a `Path`; a `str` is never a file name. On slippery ice the
    intended move happens with probability `success_rate`, and otherwise the agent slides to one
    side. Episodes are cut off after 100 steps on a 4x4 lake, 200 on 8x8, and more on larger ones.
    """
    if slippery not in (True, False):
        raise ValueError(f"slippery must be True or False, not {slippery!r}.")
    if not isinstance(success_rate, Real) or not 0 <= float(success_rate) <= 1:
        raise ValueError(f"success_rate must be a number from 0 to 1, not {success_rate!r}.")
    rows = read_map(map, obstacle="H")
    height, width = len(rows), len(rows[0])
    return gym.make(
        "FrozenLake-v1",
        desc=[list(row) for row in rows],  # as strings, a single column would lose its shape
        is_slippery=bool(slippery),
        success_rate=float(success_rate),
        # A direct route grows with the sides of the lake, and a winding one with its area.
        max_episode_steps=max(100, 25 * (height + width) // 2, 25 * height * width // 8),
    )
