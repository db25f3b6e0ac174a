"""Which seeds to run, and the separate streams of luck that each one gives."""

import pickle
import random
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

MAX_SEEDS = 100_000


class Streams(NamedTuple):
    """One seed, split into seeds for each thing that needs luck of its own."""

    world: int
    agent: int
    network: int
    evaluation: int
    other: int  # for `random`, `np.random` and generators that the learner made

    def agent_rng(self) -> np.random.Generator:
        return np.random.Generator(np.random.SFC64(self.agent))  # numpy's quickest generator


def streams(seed: int | list[int]) -> Streams:
    """Each is below 2**32, as `np.random.seed` and `RandomState` require."""
    return Streams(*np.random.SeedSequence(seed).generate_state(5).tolist())


def seed_list(seeds: int | Sequence[int]) -> list[int]:
    """A count n means 0 to n - 1."""
    chosen: Any = range(int(seeds)) if isinstance(seeds, int | np.integer) else seeds
    is_list = isinstance(chosen, Sequence | np.ndarray)
    if not is_list or not 1 <= len(chosen[: MAX_SEEDS + 1]) <= MAX_SEEDS:
        raise ValueError(
            f"seeds must be a count from 1 to {MAX_SEEDS:,}, or a list of that many, "
            "as in seeds=30 or seeds=[3, 4]."
        )
    if not all(isinstance(seed, int | np.integer) and seed >= 0 for seed in chosen):
        raise ValueError(f"Each seed must be a whole number, 0 or more; got {seeds!r}.")
    if len(set(chosen)) < len(chosen):
        raise ValueError("seeds has a repeat, which would be one run counted twice in an interval.")
    return [int(seed) for seed in chosen]


class LentGenerators:
    """Inside `with`, the global generators and these others go on with one seed's streams."""

    def __init__(self, seed: int, others: Sequence[Any] = (), torch_only: bool = False) -> None:
        torch = [sys.modules["torch"].default_generator] if "torch" in sys.modules else []
        self.generators = torch if torch_only else [random, np.random, *others, *torch]
        self.controls = [_controls(generator) for generator in self.generators]
        self.states = self._read()
        reseed(self.generators, seed)
        self.__exit__()

    def __enter__(self, *_: object) -> None:
        lent, self.states = self.states, self._read()
        for (_, write, _), state in zip(self.controls, lent, strict=True):
            write(state)

    __exit__ = __enter__  # both swap the seed's states with the caller's

    def _read(self) -> list[Any]:
        return [read() for read, *_ in self.controls]

    def fingerprint(self) -> bytes:
        """Changes with any draw."""
        return pickle.dumps([x.numpy() if hasattr(x, "numpy") else x for x in self._read()])


def reseed(generators: Sequence[Any], seed: int) -> None:
    for i, generator in enumerate(generators):
        _controls(generator)[2]((seed + i) % 2**32)


def _controls(generator: Any) -> tuple[Any, Any, Any]:
    """The functions that read, write and seed any library's generator."""
    if bits := getattr(generator, "bit_generator", None) if hasattr(generator, "spawn") else None:
        write = partial(setattr, bits, "state")
        return lambda: bits.state, write, lambda seed: write(type(bits)(seed).state)
    if hasattr(generator, "getstate"):
        return generator.getstate, generator.setstate, generator.seed
    seed = getattr(generator, "manual_seed", generator.seed)
    return generator.get_state, generator.set_state, seed
