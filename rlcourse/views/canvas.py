"""The widget that shows a lab's panels and text. Its other half is canvas.js."""

import base64
import io
import json
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import matplotlib
import numpy as np
import traitlets
from PIL import Image

from rlcourse.views.panels import Bars, Columns, Curves, Panel, number, widths
from rlcourse.views.style import SEQUENTIAL

HERE = Path(__file__).parent
SCRIPT = "".join((HERE / name).read_text("utf-8") for name in ("drawing.js", "canvas.js"))
SHADES = [matplotlib.colors.to_hex(matplotlib.colormaps[SEQUENTIAL](i / 8)) for i in range(9)]


class Canvas(ipywidgets.Widget):
    """What is to be drawn. `view` draws it.

    They are two widgets because anywidget drops all news for one that took 2 seconds to start.
    """

    _model_name = traitlets.Unicode("WidgetModel").tag(sync=True)
    _model_module_version = traitlets.Unicode("2.0.0").tag(sync=True)
    _model_module = traitlets.Unicode("@jupyter-widgets/base").tag(sync=True)
    # The frame is state, not a message, so a reloaded page or a busy kernel still has a picture.
    frame = traitlets.Unicode("{}").tag(sync=True)
    playing = traitlets.Bool(False).tag(sync=True)
    keys_used = traitlets.List(traitlets.Unicode()).tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.view = _View(source=self.model_id)
        self.sent = self.drawn = 0  # the numbers of the latest frames

    def show(self, columns: Columns, **texts: str) -> None:
        self.sent += 1
        panels = [[_plain(panel) for panel in column] for column in columns]
        frame = {"columns": panels, "widths": widths(columns), "shades": SHADES, "texts": texts}
        self.frame = json.dumps(frame | {"number": self.sent}, separators=(",", ":"), default=float)


class _View(anywidget.AnyWidget):
    _esm = traitlets.Unicode(SCRIPT).tag(sync=True)
    _css = traitlets.Unicode((HERE / "canvas.css").read_text("utf-8")).tag(sync=True)
    source = traitlets.Unicode().tag(sync=True)


def _plain(panel: Panel) -> dict[str, Any]:
    plain = {**vars(panel), "kind": type(panel).__name__}
    if isinstance(panel, Curves):
        plain["lines"] = [
            line._replace(x=_finite(line.x), y=_finite(line.y)) for line in panel.lines
        ]
    elif isinstance(panel, Bars):
        plain["values"], plain["reach"] = _finite(panel.values), _finite(panel.reach)
        plain["labels"] = [f"{value:z.4g}".replace("-", "−") for value in panel.values]
    else:
        plain["scale"] = panel.scale and [number(end) for end in panel.scale]
        if panel.pixels is not None:
            file = io.BytesIO()
            Image.fromarray(panel.pixels).save(file, "png", compress_level=1)
            plain["pixels"] = base64.b64encode(file.getvalue()).decode()
    return plain


def _finite(values: Any) -> list[float]:
    """JSON has no NaN or infinity, and a diverging agent has both."""
    return np.nan_to_num(np.asarray(values, float)).clip(-1e30, 1e30).tolist()
