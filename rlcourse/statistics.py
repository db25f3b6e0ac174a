"""Summaries over seeds."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def interval(samples: ArrayLike, axis: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, and the ends of Student's 95% confidence interval for it.

    One sample has no interval, so both ends are NaN. A NaN sample makes all three NaN.
    """
    values = np.asarray(samples, float)
    count = values.shape[axis]
    with np.errstate(invalid="ignore", over="ignore"):
        mean = values.mean(axis)
        if count < 2:
            return mean, mean * np.nan, mean * np.nan
        margin = stdtrit(count - 1, 0.975) * values.std(axis, ddof=1) / np.sqrt(count)
        return mean, mean - margin, mean + margin


def trailing_mean(values: np.ndarray, window: int) -> np.ndarray:
    """At each point, the mean of the latest `window` values (of all so far, near the start)."""
    if window == 1:
        return values.astype(float)
    totals = np.cumsum(values, dtype=float)
    totals[window:] -= totals[:-window].copy()
    return totals / np.minimum(np.arange(1, len(values) + 1), window)
