"""The frame around every lab: its buttons, its clock, and its life in the notebook.

Work happens in short slices on the kernel's own event loop, so it never races with a cell, and
only under a lease that a visible view keeps renewing, so a hidden or closed lab costs nothing.
"""

import asyncio
import base64
import math
import re
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any, Self

import ipywidgets as widgets

from rlcourse.inspection.blame import explaining_none
from rlcourse.machine import small_network_mode
from rlcourse.views.activity import Activity, Slider
from rlcourse.views.canvas import Canvas
from rlcourse.views.cells import close_with_cell
from rlcourse.views.controls import Control
from rlcourse.views.figures import png
from rlcourse.views.guard import Printed, error_text, supervised
from rlcourse.views.panels import Columns

LEASE, SLICE, FRAME = 1.0, 0.008, 0.03  # seconds
STILL = "A still picture ({}): run the notebook to use the lab."
FRAMES_AHEAD = 8  # of what the browser has drawn, or a slow one would play on after Pause
SPEEDS = [1, 3, 10, 30, 100, 300, 1000, 3000, math.inf]  # steps a second


class Lab:
    """A live panel around an Activity. As a cell's last expression, it shows itself."""

    def __init__(self, activity: Activity, playing: bool = False) -> None:
        self.activity = activity
        self.speed = activity.speed or 1
        self.error = ""
        self.closed = False
        self._printed = Printed()
        self._columns: Columns = []
        self._status = ""
        self._lease = 0.0
        self._task: asyncio.Task[None] | None = None
        self._draw_due = False
        try:
            self._loop: asyncio.AbstractEventLoop | None = asyncio.get_running_loop()
        except RuntimeError:  # a script or a test, where only run() moves it
            self._loop = None
        self.controls = {spec.label: Control(spec, self._later) for spec in activity.controls}
        self.box: Any = self._build()
        self._set_playing(playing)
        close_with_cell(self.close)
        self.run(0)

    def run(self, steps: int) -> Self:
        """Take `steps` steps now, or fewer if the activity finishes. Errors are raised."""
        self._check_open()
        with small_network_mode(), explaining_none():
            for left in range(steps, 0, -1):
                self.activity.step() if left > 1 else self.activity.slow_step()
                if self.activity.finished:
                    break
            self._look()
        self._show()
        return self

    def set(self, label: str, value: float) -> Self:
        """Move the slider or toggle that has this label, as a learner would."""
        self._check_open()
        if label not in self.controls:
            raise ValueError(f"This lab has no {label!r}; it has {', '.join(self.controls)}.")
        self.controls[label].spec.set(value)
        return self.run(0)

    def close(self) -> None:
        """Stop for good, and free the widgets and the agent."""
        if not self.closed:
            self._set_playing(False)
            self.closed = True
            _close_all(self.box)
            self.canvas.close()
            del self.box  # the notebook's history keeps the lab, and its sliders keep the agent
            self.activity, self.controls, self._columns = Activity(), {}, []

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        if self.closed:
            return {"text/plain": "A closed lab"}
        moment = re.search(r"(?i)(step|sweep) [\d,]+", self._status)
        caption = STILL.format(moment[0].lower() if moment else "not live")
        return {
            **self.box._repr_mimebundle_(),
            "image/png": base64.b64encode(png(self._columns, caption)).decode(),
            "text/plain": "A live lab: run this cell to use it",
        }

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("This lab was closed when its cell ran again. Use the new one.")

    def _build(self) -> Any:
        def button(label: str, action: Callable[[], None], **looks: str) -> Any:
            made = widgets.Button(description=label, **looks)
            made.on_click(lambda _: self._later(action))
            return made

        activity = self.activity
        self.canvas = Canvas(keys_used=list(activity.keys))
        self.canvas.on_msg(lambda _, message, buffers: self._heard(message))
        bar = [button(label, partial(activity.key, key)) for key, label in activity.keys.items()]
        bar.append(button("Reset", self._reset, icon="undo"))
        self._play_button = self._speed_control = None
        if activity.speed is not None:
            self._play_button = button("Play", self._toggle, button_style="primary")
            notch = Slider("speed", self._speed_notch, self._set_speed, 0, len(SPEEDS) - 1, 1)
            self._speed_control = Control(notch, self._later)
            self._speed_control.box.add_class("rl-speed")
            step = button("Step", self._step, icon="step-forward")
            bar = [self._play_button, step, *bar, self._speed_control.box]
        rows = [bar, [control.box for control in self.controls.values()]]
        boxes = [widgets.HBox(row).add_class("rl-row") for row in rows]
        return widgets.VBox([*boxes, self.canvas.view]).add_class("rl-lab")

    def _speed_notch(self) -> int:
        return sum(speed < self.speed for speed in SPEEDS)

    def _set_speed(self, notch: int) -> None:
        self.speed = SPEEDS[notch]

    def _set_playing(self, playing: bool) -> None:
        if self._play_button is not None:
            self.canvas.playing = playing
            self._play_button.description = "Pause" if playing else "Play"
            self._play_button.icon = "pause" if playing else "play"

    def _toggle(self) -> None:
        self.error = ""
        self._set_playing(not self.canvas.playing)

    def _step(self) -> None:
        self.error = ""
        self._set_playing(False)
        self.activity.slow_step()

    def _reset(self) -> None:
        self.error = self._printed.text = ""
        self._set_playing(False)
        self.activity.reset()

    def _heard(self, message: dict[str, Any]) -> None:
        match message["kind"]:
            case "seen" if self._loop:
                self.canvas.drawn = max(self.canvas.drawn, message["frame"])
                self._loop.call_soon_threadsafe(self._renew)
            case "toggle":
                self._later(self._toggle)
            case "click":
                self._later(partial(self.activity.click, message["cell"]))
            case "key":
                self._later(partial(self.activity.key, message["key"]))

    def _later(self, action: Callable[[], None]) -> None:
        """Widget events may arrive on another thread; act on them between slices, then draw."""
        if self._loop is None:
            self._guarded(action)
            self._draw()
        else:
            self._loop.call_soon_threadsafe(self._act, action)

    def _act(self, action: Callable[[], None]) -> None:
        self._guarded(action)
        if self._loop and not self._draw_due:  # a burst of slider moves is drawn once
            self._draw_due = True
            self._loop.call_soon(self._draw)

    def _guarded(self, action: Callable[[], None]) -> None:
        if self.closed:
            return
        try:
            with supervised(self._printed), explaining_none():
                action()
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            self.error = error_text(error)
            self._set_playing(False)

    def _draw(self) -> None:
        self._draw_due = False
        self._guarded(self._look)
        self._show()

    def _look(self) -> None:
        self._columns, self._status = self.activity.panels(), self.activity.status()
        for control in self.controls.values():
            control.follow()
        if self._speed_control:
            flat_out = self.speed == math.inf
            self._speed_control.follow("flat out" if flat_out else f"{self.speed:,g} a second")

    def _show(self) -> None:
        status, _, detail = self._status.partition("\n")
        if not self.closed:
            printed = self._printed.tail()
            self.canvas.show(
                self._columns, status=status, detail=detail, error=self.error, printed=printed
            )

    def _renew(self) -> None:
        self._lease = monotonic() + LEASE
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._play())

    async def _play(self) -> None:
        due = drawn = monotonic()  # when the next step should happen, and the last frame did

        def work() -> None:
            nonlocal due
            start = monotonic()
            due = max(due, start - 0.1)  # time lost to a busy kernel is not made up
            slow = self.speed <= self.activity.slow_speed
            step = self.activity.slow_step if slow else self.activity.step
            while due <= monotonic() < start + SLICE:
                step()
                due += 1 / self.speed
                if self.activity.finished:
                    self._set_playing(False)
                    return

        unseen = False
        while self.canvas.playing and monotonic() < self._lease:
            if due <= monotonic():
                self._guarded(work)
                unseen = True
            keeps_up = self.canvas.sent < self.canvas.drawn + FRAMES_AHEAD
            if unseen and keeps_up and monotonic() >= drawn + FRAME:
                drawn, unseen = max(drawn + FRAME, monotonic() - FRAME), False
                self._draw()
            # A real sleep, however short, is what lets the kernel hear the sliders.
            await asyncio.sleep(0.001 if due <= monotonic() else FRAME / 3)
        self._draw()


def _close_all(widget: Any) -> None:
    """Closing a widget leaves its children, layout and style open, in kernel and browser alike."""
    parts = [getattr(widget, name, None) for name in ("layout", "style")]
    widget.close()
    for part in [*getattr(widget, "children", ()), *filter(None, parts)]:
        _close_all(part)
