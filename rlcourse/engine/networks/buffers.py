"""Run the learner's replay buffer for many seeds. Batches are filled as [seed, batch, ...]."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlcourse.algorithms.step import Step
from rlcourse.engine.arguments import BUFFER, calling
from rlcourse.inspection.blame import returned


class OwnBuffers:
    """A buffer for each seed, so that an edited class means just what it says."""

    def __init__(
        self, settings: dict[str, Any], example: list[np.ndarray], players: list[Any]
    ) -> None:
        kind, self.players = settings["buffer"], players
        make = calling(kind, ("size", "example"), 2, settings)
        self.buffers = [
            make(x.now, settings["buffer_size"], [f[0] for f in example]) for x in players
        ]
        self.kind: Any = type(self.buffers[0])
        self.calls = {
            name: calling(getattr(self.kind, name), ("self", *given), 1 + len(given), settings)
            for name, given in BUFFER.items()
            if hasattr(self.kind, name)
        }
        needed = {"add", "columns", "random_rows" if settings["replay"] else "latest_rows"}
        if missing := needed - set(dir(self.buffers[0])):
            raise TypeError(f"{self.kind.__name__} needs `{min(missing)}`, as rl.ReplayBuffer has.")

    def add(self, steps: Sequence[Any]) -> None:
        for player, buffer, step in zip(self.players, self.buffers, steps, strict=True):
            if not player.finished:
                self.calls["add"](player.now, buffer, Step(*step))

    def fill(self, batch: list[np.ndarray], replay: bool) -> None:
        size, name = batch[0].shape[1], "random_rows" if replay else "latest_rows"
        for seed, (player, buffer) in enumerate(zip(self.players, self.buffers, strict=True)):
            if player.finished:
                continue
            given = (size, player.rng) if replay else (size,)
            rows = self.calls[name](player.now, buffer, *given)
            if np.shape(returned(rows, getattr(self.kind, name))) != (size,):
                raise ValueError(
                    f"{self.kind.__name__} must pick {size} rows, not {np.shape(rows)}."
                )
            for column, field in zip(buffer.columns, batch, strict=True):
                field[seed] = column[rows] if hasattr(column, "take") else [column[i] for i in rows]


class SharedBuffer:
    """The unedited buffer works as well when each row holds one step of every seed, and faster.

    It has a single column, of whole steps, so that a sampled step is one fetch from memory.
    """

    def __init__(
        self, settings: dict[str, Any], example: list[np.ndarray], players: list[Any]
    ) -> None:
        fields = [
            (name, x.dtype, x.shape[1:]) for name, x in zip(Step._fields, example, strict=True)
        ]
        steps = np.zeros(len(players), np.dtype(fields, align=True))
        self.buffer = settings["buffer"](settings["buffer_size"], [steps])
        self.steps = self.buffer.columns[0].reshape(-1)
        self.rngs, self.lanes = [x.rng for x in players], np.arange(len(players))[:, None]

    def add(self, steps: Sequence[Any]) -> None:
        self.buffer.add([steps])

    def fill(self, batch: list[np.ndarray], replay: bool) -> None:
        buffer, size = self.buffer, batch[0].shape[1]
        if buffer.size == size == 1:  # as when learning from each step as it happens
            steps = self.steps[:, None]
        else:
            rows = [buffer.random_rows(size, rng) for rng in self.rngs if replay]
            places = np.multiply(rows or buffer.latest_rows(size), len(self.lanes)) + self.lanes
            steps = self.steps.take(places)
        for name, field in zip(Step._fields, batch, strict=True):
            field[...] = steps[name]
