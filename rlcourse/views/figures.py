"""Panels drawn still, with matplotlib: maps for the lessons, and a lab's picture for readers."""

import io
import math
from collections.abc import Sequence

import numpy as np
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from matplotlib.ticker import LogFormatter
from matplotlib.transforms import Affine2D

from rlcourse.views.maps import grid
from rlcourse.views.panels import FAINT, INK, PAPER, Bars, Columns, Curves, Scene, Shape, widths
from rlcourse.views.style import GREY, SEQUENTIAL, use_style
from rlcourse.worlds.layout import Layout, layout_of
from rlcourse.worlds.making import EnvLike, as_env

THEME = {INK: "#22262C", FAINT: GREY, PAPER: "#FFFFFF"}


def show_map(env: EnvLike, ax: Axes | None = None, title: str = "") -> Axes:
    """Draw a grid world, with each cell's state number."""
    return _show(grid(_layout(env), title), ax)


def show_values(
    env: EnvLike,
    values: np.ndarray | None,
    ax: Axes | None = None,
    title: str = "",
    *,
    policy: np.ndarray | None = None,
    scale: tuple[float, float] | None = None,
) -> Axes:
    """Draw V[state], or Q[state, action] with its greedy arrows, on a grid world.

    `policy` draws its arrows instead; with `values=None` they go on the plain map.
    Give two maps one `scale=(low, high)` to compare them.
    """
    return _show(grid(_layout(env), title, values, policy=policy, scale=scale), ax)


def png(columns: Columns, caption: str) -> bytes:
    """A lab's panels as one image. It avoids pyplot, which would show it in some other cell."""
    use_style()
    figure = Figure(figsize=(12, 4.8), layout="constrained")
    parts = figure.subfigures(1, len(columns), squeeze=False, width_ratios=widths(columns))[0]
    for part, column in zip(parts, columns, strict=True):
        for ax, panel in zip(part.subplots(len(column), squeeze=False)[:, 0], column, strict=True):
            draw(ax, panel)
            ax.title.set_fontsize(12 if len(columns) > 3 else 14)
    figure.supxlabel(caption, fontsize=12, color=THEME[INK])
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=80, facecolor="white")
    return file.getvalue()


def draw(ax: Axes, panel: Scene | Curves | Bars) -> None:
    ax.set_title(panel.title, parse_math=False)
    if isinstance(panel, Scene):
        _scene(ax, panel)
        return
    ax.set_xlabel(panel.x_label, parse_math=False)
    if isinstance(panel, Curves):
        _curves(ax, panel)
    else:
        values = np.nan_to_num(panel.values, posinf=0, neginf=0).clip(-1e30, 1e30)
        for bar in ax.bar(range(len(values)), values, color=panel.colour):
            bar.set_alpha(1 if bar.get_height() == values.max() else 0.45)
        every = 1 + len(values) // 12
        ax.set_xticks(range(0, len(values), every), panel.names[::every], parse_math=False)


def _layout(env: EnvLike) -> Layout:
    layout = layout_of(as_env(env))
    if layout is None:
        raise ValueError(f"{env} is not a grid world, so it has no map to draw.")
    return layout


def _show(scene: Scene, ax: Axes | None) -> Axes:
    use_style()
    if ax is None:
        from matplotlib import pyplot

        cell = min(0.85, 9 / scene.width, 4.3 / scene.height)
        ax = pyplot.subplots(figsize=(scene.width * cell + 1, scene.height * cell + 0.6))[1]
    draw(ax, scene)
    return ax


def _scene(ax: Axes, scene: Scene) -> None:
    if scene.pixels is not None:
        ax.imshow(scene.pixels, extent=(0, scene.width, scene.height, 0), interpolation="nearest")
    for shape in scene.shapes:
        ax.add_artist(_patch(shape)).set_in_layout(False)
    ax.set(xlim=(0, scene.width), ylim=(scene.height, 0), aspect="equal")
    ax.set_axis_off()
    if scene.scale:
        shades = ScalarMappable(Normalize(*scene.scale), SEQUENTIAL)
        width = 0.04 * min(1, scene.height / scene.width)
        strip = ax.inset_axes((1 + width / 2, 0.01, width, 0.98))
        ax.figure.colorbar(shades, cax=strip).outline.set_visible(False)


def _patch(shape: Shape) -> patches.Patch:
    colour, size, (x, y) = THEME.get(shape.colour, shape.colour), shape.size, shape.at[:2]
    if shape.kind == "polygon":
        return patches.Polygon(np.reshape(shape.at, (-1, 2)), color=colour, linewidth=0)
    if shape.kind == "circle":
        return patches.Circle((x, y), size / 2, color=colour, linewidth=0)
    if shape.kind == "text":  # as an outline, so that it scales with the scene
        text = shape.text.replace("$", r"\$").strip() or "·"
        path = TextPath((0, 0), text, size=size * 0.9, prop=FontProperties(family=["DejaVu Sans"]))
        left = x - np.asarray(path.vertices)[:, 0].max() / 2
        placed = path.transformed(Affine2D().scale(1, -1).translate(left, y + size * 0.33))
        return patches.PathPatch(placed, color=colour, linewidth=0)
    side = size - 0.2
    square = patches.FancyBboxPatch((x - side / 2, y - side / 2), side, side, "round,pad=0.1")
    filled, dashes = shape.kind == "tile", "--" if shape.kind == "dashes" else "-"
    square.set(color=colour, fill=filled, linewidth=0 if filled else 2.5, linestyle=dashes)
    return square


def _curves(ax: Axes, curves: Curves) -> None:
    for line in curves.lines:
        colour = THEME.get(line.colour, line.colour)
        label = line.label.replace("$", r"\$")
        style = "o" if len(line.x) == 1 else "-"
        ax.plot(line.x, np.clip(line.y, -1e30, 1e30), style, color=colour, label=label)
    for y, label in curves.levels:
        ax.axhline(y, color=THEME[INK], linestyle="--", linewidth=1.2, label=label)
    _marks(ax, curves.marks)
    if not any(len(line.x) for line in curves.lines):
        ax.set(xticks=[], yticks=[])
        note = "This chart fills in\nwhen you run the cell\nand play."
        ax.text(0.5, 0.5, note, transform=ax.transAxes, ha="center", va="center", color=GREY)
        return
    if curves.log and any(y > 0 for line in curves.lines for y in line.y):
        ax.set_yscale("log")
        ax.yaxis.set(major_formatter=LogFormatter(), minor_formatter=LogFormatter())
    ax.locator_params(axis="x", nbins=4)
    if named := len(ax.get_legend_handles_labels()[0]):  # above the chart, where no curve goes
        snug = {"borderpad": 0, "borderaxespad": 0.2, "labelspacing": 0.2, "columnspacing": 1}
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=10, **snug)
        ax.set_title(curves.title, pad=8 + 13 * math.ceil(named / 2), parse_math=False)


def _marks(ax: Axes, marks: Sequence[tuple[float, str]]) -> None:
    """The newest marks keep their labels when there is no room for all."""
    for x, _ in marks:
        ax.axvline(x, color=GREY, linestyle=":", linewidth=1.2)
    taken, room = math.inf, 0.08 * np.ptp(ax.get_xlim())
    for x, label in reversed(marks):
        if x < taken:
            upright = {"rotation": 90, "ha": "right", "va": "top", "size": 10, "parse_math": False}
            ax.text(x, 1, label, upright, transform=ax.get_xaxis_transform())
            taken = x - room
