"""What a Lab drives. Subclass Activity and override what you need; docs/labs.md has an example."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rlcourse.views.panels import Columns


@dataclass
class Slider:
    """The handle follows `get()`, and dragging it calls `set(value)`."""

    label: str
    get: Callable[[], float]
    set: Callable[[Any], None]
    low: float = 0.0
    high: float = 1.0
    step: float = 0.01  # an int gives whole numbers; on a log scale, in powers of ten
    log: bool = False
    is_held: Callable[[], bool] = lambda: False  # off its schedule; a button then offers `release`
    release: Callable[[], None] = lambda: None


@dataclass
class Toggle:
    label: str
    get: Callable[[], bool]
    set: Callable[[Any], None]


class Activity:
    controls: Sequence[Slider | Toggle] = ()
    keys: Mapping[str, str] = {}  # a browser key name, such as "ArrowUp" -> its button's label
    speed: float | None = 3  # steps a second to begin with; None if only keys move it
    slow_speed: float = 10  # up to this speed, slow_step takes the place of step
    finished: bool = False  # pauses the lab after the step that sets it

    def step(self) -> None:
        """Do one small piece of work: a few milliseconds at most."""

    def slow_step(self) -> None:
        """A step that someone has time to look at, and so is worth explaining."""
        self.step()

    def reset(self) -> None:
        """Start again."""

    def panels(self) -> Columns:
        """What to draw now."""
        return []

    def status(self) -> str:
        """A headline, then up to two lines of detail."""
        return ""

    def click(self, cell: int) -> None:
        """A cell of a clickable map was picked."""

    def key(self, name: str) -> None:
        """One of `keys` was pressed, or its button."""
