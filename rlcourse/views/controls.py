"""An activity's sliders and toggles as ipywidgets, kept in step in both directions."""

import html
import math
from collections import deque
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from rlcourse.views.activity import Slider, Toggle


class Control:
    """`later` runs a function on the lab's own thread."""

    def __init__(self, spec: Slider | Toggle, later: Callable[[Callable[[], None]], None]) -> None:
        self.spec, self.later = spec, later
        self.writing: float | None = None
        self.written: deque[float] = deque(maxlen=100)
        self.asked: deque[Any] = deque()  # the learner's moves that have yet to act
        self.input = _widget(spec)
        self.readout = widgets.HTML()
        self.back = widgets.Button(description="schedule", icon="undo", layout={"display": "none"})
        self.box = widgets.HBox([self.input, self.readout, self.back]).add_class("rl-control")
        if isinstance(spec, Toggle):
            self.box.add_class("rl-toggle")
        else:
            self.back.on_click(lambda _: later(spec.release))
        self.input.observe(self._moved, "value")

    def follow(self, text: str | None = None) -> None:
        """Show the setting's true value. The handle goes to the nearest notch; the value stays."""
        value = self.spec.get()
        if isinstance(self.spec, Slider):
            self.readout.value = html.escape(text or f"{value:.{4 if value >= 1 else 3}g}")
            self.back.layout.display = None if self.spec.is_held() else "none"
            value = _notch(self.spec, value)
        if not self.asked and not math.isclose(value, self.input.value):
            self.writing = value
            self.written.append(value)
            self.input.value = value
            self.writing = None

    def _moved(self, change: Any) -> None:
        if change.new == self.writing or math.isclose(change.new, change.old):
            return
        # The browser sends back a position that it was given whenever its own arithmetic changes
        # the last digit. Such echoes come in order, and must not be taken for the learner's hand.
        for age, value in enumerate(list(self.written)):
            if value != change.new and math.isclose(value, change.new):
                for _ in range(age + 1):
                    self.written.popleft()
                return
        spec = self.spec
        self.asked.append(_notch(spec, change.new) if isinstance(spec, Slider) else change.new)
        self.later(lambda: spec.set(self.asked.popleft()))


def _notch(slider: Slider, value: float) -> float:
    value = min(max(value, slider.low), slider.high)
    if slider.log:
        return 10 ** round(round(math.log10(value) / slider.step) * slider.step, 10)
    return round(slider.low + round((value - slider.low) / slider.step) * slider.step, 10)


def _widget(spec: Slider | Toggle) -> Any:
    if isinstance(spec, Toggle):
        return widgets.Checkbox(bool(spec.get()), description=spec.label, indent=False)
    shared = {"description": spec.label, "step": spec.step, "readout": False}
    value = _notch(spec, spec.get())
    if spec.log:
        low, high = math.log10(spec.low), math.log10(spec.high)
        return widgets.FloatLogSlider(value, min=low, max=high, **shared)
    kind = widgets.IntSlider if isinstance(spec.step, int) else widgets.FloatSlider
    return kind(value, min=spec.low, max=spec.high, **shared)
