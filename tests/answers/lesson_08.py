"""Model-written answers to the exercises of lesson 08, from the lesson's text."""


# %% check_map_side right counts_the_hops
def map_side(side, kernel, stride):
    places, left = 0, 0
    while left + kernel <= side:
        places += 1
        left += stride
    return places


# %% check_map_side right length_of_a_range
def map_side(side, kernel, stride):
    return len(range(0, side - kernel + 1, stride))


# %% check_map_side right ceiling
import math


def map_side(side, kernel, stride):
    return math.ceil((side - kernel + 1) / stride)


# %% check_map_side right numpy_count
def map_side(side, kernel, stride):
    return (np.arange(0, side, stride) + kernel <= side).sum()


# %% check_map_side wrong first_place_forgotten
def map_side(side, kernel, stride):
    return (side - kernel) // stride


# %% check_map_side wrong part_of_a_hop
def map_side(side, kernel, stride):
    return (side - kernel) / stride + 1


# %% check_map_side wrong rounds_to_nearest
def map_side(side, kernel, stride):
    return round((side - kernel) / stride) + 1


# %% check_map_side wrong one_added_before_dividing
def map_side(side, kernel, stride):
    return (side - kernel + 1) // stride


# %% check_map_side wrong divides_separately
def map_side(side, kernel, stride):
    return side // stride - kernel // stride + 1


# %% check_slide right five_loops
def slide(frames, weights):
    depth, rows, columns = frames.shape
    size = weights.shape[-1]
    m = np.zeros((rows - size + 1, columns - size + 1))
    for i in range(m.shape[0]):
        for j in range(m.shape[1]):
            for f in range(depth):
                for u in range(size):
                    for v in range(size):
                        m[i, j] += float(weights[f, u, v]) * float(frames[f, i + u, j + v])
    return m


# %% check_slide right windows_and_einsum
from numpy.lib.stride_tricks import sliding_window_view


def slide(frames, weights):
    windows = sliding_window_view(frames.astype(float), weights.shape[1:], axis=(1, 2))
    return np.einsum("fijuv,fuv->ij", windows, weights)


# %% check_slide right comprehension
def slide(frames, weights):
    k = len(weights[0])
    rows, columns = (range(map_side(side, k, 1)) for side in frames.shape[1:])
    return np.array(
        [[np.sum(weights * frames[:, i : i + k, j : j + k]) for j in columns] for i in rows]
    )


# %% check_slide right shifted_pictures
def slide(frames, weights):
    rows, columns = np.subtract(frames.shape[1:], weights.shape[1:]) + 1
    return sum(
        float(w) * frames[f, u : u + rows, v : v + columns]
        for (f, u, v), w in np.ndenumerate(weights)
    )


# %% check_slide wrong square_pictures_only
def slide(frames, weights):
    k = weights.shape[1]
    side = frames.shape[1] - k + 1
    m = np.zeros((side, side))
    for i, j in np.ndindex(m.shape):
        m[i, j] = (frames[:, i : i + k, j : j + k] * weights).sum()
    return m


# %% check_slide wrong filter_flipped
def slide(frames, weights):
    k = weights.shape[1]
    m = np.zeros((frames.shape[1] - k + 1, frames.shape[2] - k + 1))
    for i, j in np.ndindex(m.shape):
        m[i, j] = (frames[:, i : i + k, j : j + k] * weights[:, ::-1, ::-1]).sum()
    return m


# %% check_slide wrong last_frame_overwrites
def slide(frames, weights):
    k = weights.shape[1]
    m = np.zeros((frames.shape[1] - k + 1, frames.shape[2] - k + 1))
    for frame, w in zip(frames, weights):
        for i, j in np.ndindex(m.shape):
            m[i, j] = (frame[i : i + k, j : j + k] * w).sum()
    return m


# %% check_slide wrong size_fixed_at_three
def slide(frames, weights):
    m = np.zeros((frames.shape[1] - 2, frames.shape[2] - 2))
    for i, j in np.ndindex(m.shape):
        m[i, j] = (frames[:, i : i + 3, j : j + 3] * weights).sum()
    return m


# %% check_slide wrong map_takes_the_frames_type
def slide(frames, weights):
    k = weights.shape[1]
    m = np.zeros_like(frames[0, k - 1 :, k - 1 :])
    for i, j in np.ndindex(m.shape):
        m[i, j] = (frames[:, i : i + k, j : j + k] * weights).sum()
    return m


# %% check_slide wrong with_a_relu
def slide(frames, weights):
    k = weights.shape[1]
    m = np.zeros((frames.shape[1] - k + 1, frames.shape[2] - k + 1))
    for i, j in np.ndindex(m.shape):
        m[i, j] = max(0, (frames[:, i : i + k, j : j + k] * weights).sum())
    return m


# %% check_landing right unfolded_mirror
def landing(row, column, drift):
    unfolded = (column + drift * (9 - row)) % 18
    return min(unfolded, 18 - unfolded)


# %% check_landing right recursion
def landing(row, column, drift):
    if row == 9:
        return column
    ahead = column + drift
    if 0 <= ahead <= 9:
        return landing(row + 1, ahead, drift)
    return landing(row + 1, -ahead if ahead < 0 else 18 - ahead, -drift)


# %% check_landing right folds_at_the_end
def landing(row, column, drift):
    column = column + (9 - row) * drift
    while column not in range(10):
        column = 9 - abs(9 - abs(column))
    return column


# %% check_landing right lookup_table
def landing(row, column, drift):
    there_and_back = np.r_[0:10, 8:0:-1]
    return there_and_back.take(column + drift * (9 - row), mode="wrap")


# %% check_landing wrong drift_keeps_its_sign
def landing(row, column, drift):
    for _ in range(9 - row):
        column += drift
        if column < 0:
            column = -column
        elif column > 9:
            column = 18 - column
    return column


# %% check_landing wrong one_bounce_only
def landing(row, column, drift):
    column += drift * (9 - row)
    if column < 0:
        return -column
    if column > 9:
        return 18 - column
    return column


# %% check_landing wrong stops_at_the_wall
def landing(row, column, drift):
    for _ in range(9 - row):
        column += drift
        if column < 0 or column > 9:
            column, drift = min(max(column, 0), 9), -drift
    return column


# %% check_landing wrong one_row_too_far
def landing(row, column, drift):
    for _ in range(row, 10):
        column += drift
        if column < 0:
            column, drift = -column, -drift
        elif column > 9:
            column, drift = 18 - column, -drift
    return column


# %% check_landing wrong right_mirror_half_a_cell_out
def landing(row, column, drift):
    for _ in range(9 - row):
        column += drift
        if column < 0:
            column, drift = -column, -drift
        elif column > 9:
            column, drift = 19 - column, -drift
    return column


# %% check_landing wrong turns_before_the_wall
def landing(row, column, drift):
    for _ in range(9 - row):
        if not 0 <= column + drift <= 9:
            drift = -drift
        column += drift
    return column


# %% check_stack_at right clipped_indices
def stack_at(tape, first, t, size):
    start = np.flatnonzero(first[: t + 1])[-1]
    return tape[np.maximum(np.arange(t - size + 1, t + 1), start)]


# %% check_stack_at right replays_a_deque
from collections import deque


def stack_at(tape, first, t, size):
    window = deque(maxlen=size)
    for i in range(t + 1):
        window.extend([tape[i]] * (size if first[i] else 1))
    return np.stack(list(window))


# %% check_stack_at right recursion
def stack_at(tape, first, t, size):
    if size == 1:
        return np.array([tape[t]])
    return np.concatenate([stack_at(tape, first, t if first[t] else t - 1, size - 1), [tape[t]]])


# %% check_stack_at right slice_and_pad
def stack_at(tape, first, t, size):
    start = t
    while not first[start] and t - start + 1 < size:
        start -= 1
    frames = tape[start : t + 1]
    return np.pad(frames, [(size - len(frames), 0), (0, 0), (0, 0)], mode="edge")


# %% check_stack_at wrong newest_first
def stack_at(tape, first, t, size):
    frames = []
    for _ in range(size):
        frames.append(tape[t])
        if not first[t]:
            t -= 1
    return np.array(frames)


# %% check_stack_at wrong crosses_into_the_last_episode
def stack_at(tape, first, t, size):
    return tape[[max(0, i) for i in range(t - size + 1, t + 1)]]


# %% check_stack_at wrong pads_with_black
def stack_at(tape, first, t, size):
    start = np.flatnonzero(first[: t + 1])[-1]
    black = np.zeros_like(tape[0])
    return np.array([tape[i] if i >= start else black for i in range(t - size + 1, t + 1)])


# %% check_stack_at wrong episodes_fixed_at_ten_frames
def stack_at(tape, first, t, size):
    return tape[[max(t - t % 10, i) for i in range(t - size + 1, t + 1)]]


# %% check_stack_at wrong earliest_start_in_the_window
def stack_at(tape, first, t, size):
    places = np.arange(t - size + 1, t + 1).clip(0)
    starts = [i for i in places if first[i]]
    return tape[places.clip(starts[0]) if starts else places]


# %% check_stack_at wrong pads_with_the_newest
def stack_at(tape, first, t, size):
    start = np.flatnonzero(first[: t + 1])[-1]
    frames = list(tape[max(start, t - size + 1) : t + 1])
    return np.array(frames + [tape[t]] * (size - len(frames)))
