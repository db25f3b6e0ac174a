"""See, and undo, the changes that some code makes to its variables."""

import copy
from collections import deque
from typing import Any

import numpy as np

from rlcourse.inspection.bytecode import MISSING, held_at
from rlcourse.inspection.reach import Reach


class Snapshot:
    """The present value of everything that some code can read."""

    def __init__(self, reach: Reach) -> None:
        self.places = [(*place, _value_at(*place[1:])) for place in reach.places]
        self.containers = [(name, thing, copy.copy(thing)) for name, thing in reach.containers]

    def changes(self, undo: bool = False) -> list[str]:
        """The names of whatever has changed since."""
        changed = []
        for name, owner, attribute, old in self.places:
            if _value_at(owner, attribute) is not old:
                changed.append(name)
                if undo:
                    delattr(owner, attribute) if old is MISSING else setattr(owner, attribute, old)
        for name, thing, old in self.containers:
            if _contents(thing) != _contents(old):
                changed.append(name)
                if undo and isinstance(thing, np.ndarray):
                    thing[...] = old
                elif undo:
                    thing.clear()
                    thing.extend(old) if isinstance(thing, list | deque) else thing.update(old)
        return sorted(set(changed))


def _value_at(owner: Any, attribute: str) -> Any:
    own = getattr(owner, "__dict__", None)
    return held_at(owner, attribute) if own is None else own.get(attribute, MISSING)


def _contents(container: Any) -> Any:
    if isinstance(container, np.ndarray):
        return container.tobytes()
    if isinstance(container, dict):
        return [(key, id(value)) for key, value in container.items()]
    return container if isinstance(container, set) else list(map(id, container))
