"""Results as figures: learning curves, scores and sweeps, each with its 95% interval."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from rlcourse.algorithms.settings import decay
from rlcourse.engine.settings import SETTINGS
from rlcourse.statistics import interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_Y_LABELS = {"returns": "return", "lengths": "steps per episode", "values": "predicted max Q"}
_X_LABELS = {"episodes": "episode", "steps": "environment steps"}


def plot_runs(
    runs: Any,
    ax: "Axes | None",
    of: str = "returns",
    by: str = "",
    smooth: Any = None,
    **style: Any,
) -> "Axes":
    ax = axes(ax)
    drawn = [unit for unit, label in _X_LABELS.items() if ax.lines and ax.get_xlabel() == label]
    by = by or [*drawn, runs.plan.unit][0]  # curves that share an axis share its unit
    if drawn and by in _X_LABELS and drawn != [by]:
        raise ValueError(f"This Axes already has a curve against {drawn[0]}, and not {by}.")
    if smooth is None:  # and its label's smoothing
        smooth = vars(ax).get("smooth") if drawn else None
    smooth = vars(ax)["smooth"] = _usual_smoothing(runs) if smooth is None else smooth
    x, curves = runs.curves(of, by, smooth)
    every = 1 + len(x) // 2000  # more points than pixels only slow the drawing
    plot_interval(x[::every], curves[:, ::every], ax, **style)
    ax.locator_params(axis="x", nbins=5)  # long numbers collide on narrow axes
    ax.set_xlabel(_X_LABELS[by])
    ax.set_ylabel(_Y_LABELS[of] + (f" (mean of last {smooth})" if smooth > 1 else ""))
    counts = vars(ax).setdefault("seed_counts", [])
    if not ax.get_title() or (counts and ax.get_title() == _title(counts)):
        ax.set_title(_title([*counts, len(runs.seeds)]))
    counts.append(len(runs.seeds))
    return ax


def _title(counts: list[int]) -> str:
    seeds = " and ".join(f"{count:,}" for count in dict.fromkeys(counts))
    return "One seed" if seeds == "1" else f"Mean of {seeds} seeds, with 95% interval"


def compare(runs: Mapping[str, Any], ax: "Axes | None" = None, **options: Any) -> "Axes":
    """Draw several runs on one Axes, each under its label. `options` are those of `Runs.plot`."""
    ax = axes(ax)
    options.setdefault("smooth", min(map(_usual_smoothing, runs.values())))
    if len({each.plan.unit for each in runs.values()}) > 1:
        options.setdefault("by", "steps")
    for label, each in runs.items():
        each.plot(ax, label=str(label), **options)
    return ax


def plot_interval(x: Any, samples: Any, ax: "Axes | None" = None, **style: Any) -> "Axes":
    """Draw the mean of `samples[seed, x]` as a line, in a band that is its 95% interval."""
    ax = axes(ax)
    mean, low, high = interval(samples)
    (line,) = ax.plot(x, mean, **style)
    ax.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    if "label" in style:
        ax.legend()
    return ax


def plot_scores(scores: Mapping[str, Any], label: str, ax: "Axes | None" = None) -> "Axes":
    """A row for each name: a dot for each seed's score, and their mean with its 95% interval."""
    ax = axes(ax)
    for row, samples in enumerate(scores.values()):
        spread = np.linspace(-0.3, -0.12, len(samples))
        ax.plot(samples, row + spread, "o", color=f"C{row}", alpha=0.5, markersize=5)
        mean, _, high = interval(samples)
        ax.errorbar(mean, row + 0.1, xerr=high - mean, fmt="D", color=f"C{row}", capsize=5)
    ax.set_yticks(range(len(scores)), [str(name) for name in scores])
    ax.set(xlabel=label, ylim=(len(scores) - 0.5, -0.5))
    ax.locator_params(axis="x", nbins=6)
    ax.set_title("Each seed, and the mean with its 95% interval")
    return ax


def axes(ax: "Axes | None") -> "Axes":
    """The Axes given, or new ones in the course's style."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # slow to load, and a script may never draw

    from rlcourse.views.style import use_style

    use_style()
    return plt.subplots()[1]


def _usual_smoothing(runs: Any) -> int:
    return max(1, min(map(len, runs.returns)) // 40)


def plot_sweep(sweep: Any, ax: "Axes | None") -> "Axes":
    if len(sweep.settings) > 2:
        raise ValueError("A picture shows one or two settings. Read the rest from .scores.")
    ax = axes(ax)
    mean, _, high = interval(sweep.scores, axis=-1)
    if mean.ndim == 1:
        ax.errorbar(range(len(mean)), mean, yerr=high - mean, fmt="o-", capsize=5)
        ax.set_ylabel(sweep.label)
    else:
        _heat_map(ax, mean, sweep.label)
    for axis, name in zip((ax.xaxis, ax.yaxis), reversed(sweep.settings), strict=False):
        ticks = range(0, len(sweep.settings[name]), 1 + len(sweep.settings[name]) // 11)
        axis.set_ticks(ticks, [_short(sweep.settings[name][i]) for i in ticks])
        known = SETTINGS.get(name)
        axis.set_label_text(f"{known.meaning} {known.symbol}" if known and known.symbol else name)
    detail = ", with 95% intervals" if mean.ndim == 1 else ""
    ax.set_title(f"Mean of {sweep.scores.shape[-1]:,} seeds{detail}")
    return ax


def _heat_map(ax: "Axes", mean: np.ndarray, label: str) -> None:
    from rlcourse.views.style import SEQUENTIAL

    image = ax.imshow(mean, cmap=SEQUENTIAL, origin="lower", aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=label)
    ax.grid(False)
    if max(mean.shape) <= 10:
        for (row, column), value in np.ndenumerate(mean):
            is_dark = np.dot(image.cmap(image.norm(value))[:3], [0.3, 0.6, 0.1]) < 0.5
            text = f"{value:.2f}" if abs(value) < 10 else f"{value:.0f}"
            colour = "white" if is_dark and np.isfinite(value) else "black"
            ax.text(column, row, text, ha="center", va="center", color=colour)


def _short(value: Any) -> str:
    if isinstance(value, decay):
        return f"{value.start:g}→{value.end:g}" + f"\nby {value.over:.0%}" * (value.over < 1)
    return f"{value:.3g}" if isinstance(value, float) else getattr(value, "__name__", str(value))
