"""Agents on disk: a zip of plain arrays and a JSON header, as docs/saved-agents.md describes."""

import json
import os
import uuid
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from rlcourse.machine import MAX_BYTES

FORMAT, VERSION = "rlcourse agent", 1

# The only classes that a file may name. Any other must be handed to `load`.
COURSE_NETWORKS = {
    "OneLayer": "rlcourse.algorithms.q_network",
    "QNetwork": "rlcourse.algorithms.networks",
    "DuelingNetwork": "rlcourse.algorithms.networks",
    "PixelNetwork": "rlcourse.algorithms.pixels",
}


def write(path: str | Path, observations: Space, actions: Space, network: Any, arrays: Any) -> None:
    """Write a whole new file and only then put it in place, so a failure loses nothing."""
    header = {"format": FORMAT, "version": VERSION, "network": network}
    header |= {"observation_space": _describe(observations), "action_space": _describe(actions)}
    path = Path(path).expanduser().resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent} to save the agent in.")
    unfinished = path.with_name(f".{uuid.uuid4().hex}.unfinished")
    try:
        with unfinished.open("wb") as file:
            np.savez(file, header=json.dumps(header), allow_pickle=False, **arrays)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read(path: str | Path) -> tuple[Space, Space, Any, dict[str, np.ndarray]]:
    """What `write` was given."""
    with Path(path).expanduser().open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                archive: Any = stored.zip
                if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                    raise ValueError("it is larger than any agent")
                header = json.loads(str(stored["header"]))
                if header["format"] != FORMAT:
                    raise ValueError("it has another program's header")
                if header["version"] <= VERSION:
                    ends = _rebuild(header["observation_space"]), _rebuild(header["action_space"])
                    return *ends, header["network"], {x: stored[x] for x in stored if x != "header"}
        except Exception as error:  # zipfile alone has half a dozen ways to fail
            raise ValueError(
                f"{path} was not written by agent.save, or is cut short or damaged ({error})."
            ) from None
    raise ValueError(
        f"{path} has format version {header['version']}, from a newer rlcourse. "
        f"This one reads up to version {VERSION}: upgrade it."
    )


def _describe(space: Space) -> dict[str, Any]:
    fields: dict[str, Any]
    match space:
        case spaces.Discrete():
            fields = {"type": "Discrete", "n": int(space.n), "start": int(space.start)}
        case spaces.MultiDiscrete():
            fields = {"type": "MultiDiscrete", "nvec": space.nvec, "start": space.start}
        case spaces.MultiBinary():
            fields = {"type": "MultiBinary", "n": space.n}
        case spaces.Box():
            fields = {"type": "Box", "low": space.low, "high": space.high}
            fields["dtype"] = str(space.dtype)
        case spaces.Tuple():
            fields = {"type": "Tuple", "parts": [_describe(part) for part in space]}
        case spaces.Dict():
            fields = {"type": "Dict", "parts": [[key, _describe(x)] for key, x in space.items()]}
        case _:
            raise ValueError(f"An agent whose observations are {space} cannot be saved.")
    return {key: x.tolist() if isinstance(x, np.ndarray) else x for key, x in fields.items()}


def _rebuild(description: dict[str, Any]) -> Space:
    match description:
        case {"type": "Discrete", "n": n, "start": start}:
            return spaces.Discrete(n, start=start)
        case {"type": "MultiDiscrete", "nvec": nvec, "start": start}:
            return spaces.MultiDiscrete(nvec, start=start)
        case {"type": "MultiBinary", "n": n}:
            return spaces.MultiBinary(n)
        case {"type": "Box", "low": low, "high": high, "dtype": dtype}:
            return spaces.Box(
                np.array(low, dtype), np.array(high, dtype), dtype=np.dtype(dtype).type
            )
        case {"type": "Tuple", "parts": parts}:
            return spaces.Tuple(map(_rebuild, parts))
        case {"type": "Dict", "parts": parts}:
            return spaces.Dict([(key, _rebuild(part)) for key, part in parts])
    raise ValueError("it describes no known space")
