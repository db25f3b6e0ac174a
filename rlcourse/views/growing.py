"""The small learning curve beside a progress bar. It is SVG, as matplotlib would slow the run."""

import numpy as np

from rlcourse.engine.job import Job
from rlcourse.views.style import BLUE

BINS = 60
LEFT, TOP, WIDTH, HEIGHT = 62, 26, 300, 80  # of the plotted area, in pixels


def growing_curve(job: Job) -> str:
    """The mean return so far of the seeds that are watched, against the whole budget."""
    totals, counts, seeds = np.zeros(BINS), np.zeros(BINS), 0
    for returns, lengths in job.scores:
        if finished := min(len(returns), len(lengths)):  # another thread may be adding to them
            by_steps = job.plan.unit == "steps"
            clock = np.cumsum(lengths[:finished]) if by_steps else np.arange(1, finished + 1)
            bins = np.minimum((clock * BINS - 1) // job.plan.budget, BINS - 1)
            totals += np.bincount(bins, returns[:finished], BINS)
            counts += np.bincount(bins, minlength=BINS)
            seeds += 1
    if not seeds:
        return ""
    filled = np.flatnonzero(counts)
    means = totals[filled] / counts[filled]
    low, high, bottom = means.min(), means.max(), TOP + HEIGHT
    xs = LEFT + WIDTH * (filled + 0.5) / BINS
    ys = bottom - HEIGHT * (means - low) / (high - low or 1)
    points = " ".join(f"{x:.0f},{y:.0f}" for x, y in zip(xs, ys, strict=True))
    labels = [
        (LEFT, 14, "start", f"mean return so far, {seeds} seed{'s' * (seeds > 1)}"),
        (LEFT - 5, TOP + 8, "end", f"{high:.4g}"),
        (LEFT - 5, bottom, "end", f"{low:.4g}"),
        (LEFT, bottom + 16, "start", "0"),
        (LEFT + WIDTH, bottom + 16, "end", f"{job.plan.budget:,} {job.plan.unit}"),
    ]
    return (
        f'<svg class="rl-growing" width="{LEFT + WIDTH + 4}" height="{bottom + 20}" '
        'font-size="14" fill="currentColor">'
        f'<path d="M{LEFT} {TOP}V{bottom}h{WIDTH}" fill="none" stroke="currentColor"/>'
        f'<polyline points="{points}" fill="none" stroke="{BLUE}" stroke-width="2.5"/>'
        + "".join('<text x="{}" y="{}" text-anchor="{}">{}</text>'.format(*x) for x in labels)
        + "</svg>"
    )
