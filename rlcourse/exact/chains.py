"""A model as sparse matrices, and the linear algebra of following one policy through it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import splu

from rlcourse.worlds.model import Model


class Steps(NamedTuple):
    """What one step does. A Markov chain has a row for each state. A whole model has a row for
    each `action * n_states + state`, an order in which the maximum over actions is quick."""

    onward: csr_array  # [row, next state]: the chance of going there with the episode not over
    reward: np.ndarray  # expected
    ends: np.ndarray  # whether the episode can terminate on this step

    def take(self, rows: np.ndarray) -> "Steps":
        return Steps(self.onward[rows], self.reward[rows], self.ends[rows])

    def following(self, policy: np.ndarray) -> "Steps":
        """The Markov chain that a policy makes of a whole model."""
        return self.take(policy * len(policy) + np.arange(len(policy)))

    def q(self, v: np.ndarray, gamma: float) -> np.ndarray:
        """The value of one step and then `v`, as [action, state]."""
        q = self.onward @ (gamma * v)
        q += self.reward
        return q.reshape(-1, len(v))


def steps_of(model: Model) -> Steps:
    """The whole model, in memory that grows with its number of outcomes."""
    n_states, n_actions = model.n_states, model.n_actions
    pairs = np.arange(n_states * n_actions)
    pair = np.repeat(pairs, np.diff(model.first))
    onward = csr_array(
        (model.probability * ~model.terminated, model.next_state, model.first),
        shape=(len(pairs), n_states),
    )
    reward = np.bincount(pair, model.probability * model.reward)
    ends = np.bincount(pair, model.probability * model.terminated) > 0
    steps = Steps(onward, reward, ends).take(pairs.reshape(n_states, n_actions).T.ravel())
    steps.onward.eliminate_zeros()
    return steps


def at_random(steps: Steps) -> Steps:
    """The Markov chain of choosing every action equally often."""
    n_rows, n_states = steps.onward.shape
    rows = np.arange(n_rows)
    mean = csr_array((np.full(n_rows, n_states / n_rows), (rows % n_states, rows)))
    return Steps(mean @ steps.onward, mean @ steps.reward, mean @ steps.ends > 0)


def discounted_values(onward: csr_array, reward: np.ndarray, gamma: float) -> np.ndarray:
    """Solve the linear equations v = reward + gamma * onward @ v."""
    n, row_starts = len(reward), onward.indptr[:-1]
    # The rows of I - gamma * onward, read as columns. Building them directly saves most of the
    # time on a small world.
    entries = np.insert(-gamma * onward.data, row_starts, 1.0)
    indices = np.insert(onward.indices, row_starts, np.arange(n))
    transposed = csc_array((entries, indices, onward.indptr + np.arange(n + 1)), shape=(n, n))
    # A dominant diagonal needs no pivoting, and without it even tiny values keep their digits.
    factors = splu(transposed, diag_pivot_thresh=0, relax=1, panel_size=1)
    return factors.solve(reward, trans="T")


def total_rewards(chain: Steps) -> np.ndarray:
    """The undiscounted return from each state, with no limit on the number of steps.

    Where rewards may go on for ever it is infinite, or NaN if they are of both signs.
    """
    onward, reward, ends = chain
    paid = can_reach(onward, reward != 0)
    trapped = ~can_reach(onward, ends | ~paid)
    rising = can_reach(onward, trapped & (reward > 0))
    falling = can_reach(onward, trapped & (reward < 0))
    totals = np.select([rising & falling, rising, falling], [np.nan, np.inf, -np.inf])
    finite = np.flatnonzero(paid & ~rising & ~falling)
    if finite.size:
        totals[finite] = discounted_values(onward[finite][:, finite], reward[finite], 1.0)
    return totals


def distance_to(onward: csr_array, targets: np.ndarray) -> np.ndarray:
    """The fewest steps in which each state might reach one of the targets (a mask)."""
    if not targets.any():
        return np.full(len(targets), np.inf)
    backward = csr_array(onward.T)
    backward.indices, backward.indptr = (
        a.astype(np.int32) for a in (backward.indices, backward.indptr)
    )
    return dijkstra(backward, indices=np.flatnonzero(targets), unweighted=True, min_only=True)


def can_reach(onward: csr_array, targets: np.ndarray) -> np.ndarray:
    return np.isfinite(distance_to(onward, targets))
