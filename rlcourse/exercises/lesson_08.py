"""The checks of lesson 08."""

from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.signal import convolve, correlate

from rlcourse.exercises.cases import Case, Unfit, call, tenths
from rlcourse.exercises.checks import Check

check_map_side = Check(
    call(10, 3, 1, gives=8),
    call(84, 8, 4, gives=20),
    call(10, 3, 2, gives=4),
    call(3, 3, 2, gives=1),
    random=lambda rng: call(*rng.integers([8, 1, 1], [40, 9, 6]).tolist()),
    right=lambda side, kernel, stride: len(range(0, side - kernel + 1, stride)),
    mistakes={
        "That counts the hops. The filter also has a place before its first hop.": (
            lambda side, kernel, stride: (side - kernel) // stride
        ),
        "The filter hops `stride` pixels at a time, so it visits fewer places.": (
            lambda side, kernel, stride: side - kernel + 1
        ),
        "Part of a hop does not count. Round down, with `//`.": (
            lambda side, kernel, stride: (side - kernel) / stride + 1
        ),
        "The whole filter must fit on the picture, so `kernel` matters too.": (
            lambda side, kernel, stride: side // stride
        ),
    },
)

_FRAMES = np.array(
    [
        [[1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 0, 3]],
        [[0, 0, 1, 0], [0, 0, 0, 0], [4, 0, 0, 0]],
    ]
)
_WEIGHTS = np.array([[[1, 2], [3, 4]], [[10, 20], [30, 40]]])


def _random_filter(rng: Generator) -> Case:
    frames, size = rng.integers(1, 4, 2)
    picture = tenths(rng, 0, 1, (frames, *(size + rng.integers(3, size=2))))
    picture = (9 * picture).astype(np.uint8) if rng.random() < 0.3 else picture
    return call(picture, tenths(rng, -1, 1, (frames, size, size)))


check_slide = Check(
    Case(
        "For 2 frames of 3x4 and a filter of 2x2, the shape of the map",
        lambda slide: np.shape(slide(_FRAMES.copy(), _WEIGHTS.copy())),
        gives=[2, 3],
    ),
    call(_FRAMES, _WEIGHTS, gives=[[9, 26, 10], [124, 2, 12]]),
    call(np.ones((1, 3, 3)), np.full((1, 3, 3), -0.5), gives=[[-4.5]]),
    random=_random_filter,
    right=lambda frames, weights: correlate(frames, weights, "valid")[0],
    mistakes={
        "The filter can also sit flush with the last row and the last column.": (
            lambda frames, weights: correlate(frames, weights, "valid")[0, :-1, :-1]
        ),
        "Add up over every frame, and not only the newest.": (
            lambda frames, weights: correlate(frames[-1], weights[-1], "valid")
        ),
        "Your filter is flipped, as in signal processing. A network lays it down as it is.": (
            lambda frames, weights: convolve(frames, weights[::-1], "valid")[0]
        ),
        "Leave the ReLU out: the convolution itself can be negative.": (
            lambda frames, weights: correlate(frames, weights, "valid")[0].clip(0)
        ),
    },
)


def _straight(row: int, column: int, drift: int) -> int:
    return column + (9 - row) * drift


def _fold(column: int) -> int:
    return 9 - abs(column % 18 - 9)


check_landing = Check(
    call(0, 4, 0, gives=4),
    call(6, 2, 1, gives=5),
    call(6, 5, 2, gives=7),
    call(5, 1, -1, gives=3),
    call(0, 8, 2, gives=8),
    call(1, 3, -2, gives=5),
    call(9, 6, -2, gives=6),
    *(
        call(*ball, gives=_fold(_straight(*ball)))
        for ball in product([7, 8], range(10), range(-2, 3))
    ),
    random=lambda rng: call(*rng.integers([0, 0, -2], [10, 10, 3]).tolist()),
    right=lambda *ball: _fold(_straight(*ball)),
    mistakes={
        "The ball bounces off the walls.": _straight,
        "The ball does not stick to a wall. It comes back.": (
            lambda *ball: min(max(_straight(*ball), 0), 9)
        ),
        "A fast ball can bounce off both walls.": (
            lambda *ball: (
                9 - abs(abs(_straight(*ball)) - 9)
                if _straight(*ball) < 0
                else 9 - abs(_straight(*ball) - 9)
            )
        ),
        "The ball lands in row 9, so it has `9 - row` steps to go.": (
            lambda row, column, drift: _fold(column + (10 - row) * drift)
        ),
    },
)

_FIRST = np.array([True, False, False, False, True, False, False])


def _stack_case(t: int, size: int, gives: Any = None, first: np.ndarray = _FIRST) -> Case:
    """Each frame is filled with its own place in the tape."""

    def run(stack_at: Any) -> Any:
        tape = np.arange(len(first), dtype=np.uint8).repeat(6).reshape(-1, 2, 3)
        stack = stack_at(tape, first.copy(), t, size)
        if stack is not None and np.shape(stack)[1:] != (2, 3) and len(stack):
            raise Unfit(f"The stack should have shape ({size}, 2, 3), not {np.shape(stack)}.")
        return None if stack is None else [frame.max() for frame in stack]

    starts = np.flatnonzero(first).tolist()
    label = f"With episodes that begin at frames {starts}, the frames in a stack of {size} at t={t}"
    return Case(label, run, gives)


def _random_stack(rng: Generator) -> Case:
    first = np.array([True, *(rng.random(11) < 0.35)])
    return _stack_case(int(rng.integers(12)), int(rng.integers(1, 6)), first=first)


def _since_the_start(first: np.ndarray, t: int, size: int) -> np.ndarray:
    return np.arange(t - size + 1, t + 1).clip(np.flatnonzero(first[: t + 1])[-1])


check_stack_at = Check(
    _stack_case(3, 2, [2, 3]),
    _stack_case(3, 4, [0, 1, 2, 3]),
    _stack_case(4, 2, [4, 4]),
    _stack_case(5, 4, [4, 4, 4, 5]),
    _stack_case(1, 3, [0, 0, 1]),
    _stack_case(6, 1, [6]),
    random=_random_stack,
    right=lambda tape, first, t, size: tape[_since_the_start(first, t, size)],
    mistakes={
        "Your stack reaches back into the episode before, and shows a jump that never happened.": (
            lambda tape, first, t, size: tape[np.arange(t - size + 1, t + 1).clip(0)]
        ),
        "Stop at the episode's first frame. A negative index counts from the end of the tape.": (
            lambda tape, first, t, size: tape[np.arange(t - size + 1, t + 1)]
        ),
        "A plain slice runs back past the start of the episode. Use `first` to stop there.": (
            lambda tape, first, t, size: tape[t - size + 1 : t + 1]
        ),
        "The oldest frame comes first, and the newest last.": (
            lambda tape, first, t, size: tape[_since_the_start(first, t, size)][::-1]
        ),
        "Early in an episode the stack is too short. Repeat the first frame to fill it.": (
            lambda tape, first, t, size: tape[np.unique(_since_the_start(first, t, size))]
        ),
    },
)
