"""Model-written answers to the exercises of lesson 06, from the lesson's text."""

# %% check_targets right on_paper
y_dqn = 5.5
y_double = 3.7

# %% check_targets right lists
online_row, frozen_row = [2, 6, 4], [5, 3, 1]
y_dqn = 1 + 0.9 * max(frozen_row)
y_double = 1 + 0.9 * frozen_row[online_row.index(max(online_row))]

# %% check_targets right numpy_at_once
rows = np.array([[5, 3, 1], [2, 6, 4]])
y_dqn, y_double = 1 + 0.9 * rows[0, rows.argmax(axis=1)]

# %% check_targets right torch_floats
import torch

online_row, frozen_row = torch.tensor([[2.0, 6, 4], [5, 3, 1]])
y_dqn = (1 + 0.9 * frozen_row.max()).item()
y_double = (1 + 0.9 * frozen_row[online_row.argmax()]).item()

# %% check_targets wrong roles_swapped
y_dqn = 1 + 0.9 * 5
y_double = 1 + 0.9 * 2

# %% check_targets wrong dqn_asks_online
y_dqn = 1 + 0.9 * 6
y_double = 1 + 0.9 * 3

# %% check_targets wrong each_others_answer
y_dqn = 3.7
y_double = 5.5


# %% check_expected_highest right tail_sum
def expected_highest(n):
    return 6 - sum((k / 6) ** n for k in range(1, 6))


# %% check_expected_highest right numpy_diff
def expected_highest(n):
    return np.diff((np.arange(7) / 6) ** n) @ np.arange(1, 7)


# %% check_expected_highest wrong a_fraction_that_its_cell_cannot_print
from fractions import Fraction


def expected_highest(n):
    return sum(k * (Fraction(k, 6) ** int(n) - Fraction(k - 1, 6) ** int(n)) for k in range(1, 7))


# %% check_expected_highest right one_die_at_a_time
def expected_highest(n):
    chance = {0: 1.0}
    for _ in range(n):
        after = dict.fromkeys(range(1, 7), 0.0)
        for highest, p in chance.items():
            for face in range(1, 7):
                after[max(highest, face)] += p / 6
        chance = after
    return sum(highest * p for highest, p in chance.items())


# %% check_expected_highest wrong at_most_for_exactly
def expected_highest(n):
    return sum(k * (k / 6) ** n for k in range(1, 7))


# %% check_expected_highest wrong six_left_out
def expected_highest(n):
    return sum(k * ((k / 6) ** n - ((k - 1) / 6) ** n) for k in range(6))


# %% check_expected_highest wrong ties_counted_again
def expected_highest(n):
    return sum(k * n / 6 * (k / 6) ** (n - 1) for k in range(1, 7))


# %% check_expected_highest wrong continuous_die
def expected_highest(n):
    return 0.5 + 6 * n / (n + 1)


# %% check_expected_highest wrong simulated
def expected_highest(n):
    return np.random.default_rng(0).integers(1, 7, size=(20_000, n)).max(axis=1).mean()


# %% check_expected_highest wrong integer_overflow
def expected_highest(n):
    faces = np.arange(1, 7)
    return (faces * (faces**n - (faces - 1) ** n)).sum() / 6.0**n


# %% check_cautious_target right two_verdicts
def cautious_target(online, frozen, batch, gamma):
    choice = online(batch.next_state).argmax(dim=1)
    mine = value_of(choice, online(batch.next_state))
    theirs = value_of(choice, frozen(batch.next_state))
    return batch.reward + gamma * (1 - batch.terminated) * mine.minimum(theirs)


# %% check_cautious_target right lower_of_two_targets
def cautious_target(online, frozen, batch, gamma):
    alone = dqn_target(online, online, batch, gamma)
    return alone.minimum(double_target(online, frozen, batch, gamma))


# %% check_cautious_target right max_and_where
import torch


def cautious_target(online, frozen, batch, gamma):
    with torch.no_grad():
        best, choice = online(batch.next_state).max(dim=1)
        verdict = frozen(batch.next_state)[torch.arange(len(choice)), choice]
        lower = torch.where(verdict < best, verdict, best)
    return torch.where(batch.terminated.bool(), batch.reward, batch.reward + gamma * lower)


# %% check_cautious_target right row_by_row
def cautious_target(online, frozen, batch, gamma):
    y = batch.reward.clone()
    for i, (mine, theirs) in enumerate(zip(online(batch.next_state), frozen(batch.next_state))):
        if not batch.terminated[i]:
            action = mine.argmax()
            y[i] += gamma * min(mine[action], theirs[action])
    return y


# %% check_cautious_target wrong minimum_before_choosing
def cautious_target(online, frozen, batch, gamma):
    next_value = online(batch.next_state).minimum(frozen(batch.next_state)).amax(dim=1)
    return batch.reward + gamma * (1 - batch.terminated) * next_value


# %% check_cautious_target wrong each_network_chooses
def cautious_target(online, frozen, batch, gamma):
    next_value = online(batch.next_state).amax(dim=1).minimum(frozen(batch.next_state).amax(dim=1))
    return batch.reward + gamma * (1 - batch.terminated) * next_value


# %% check_cautious_target wrong frozen_chooses
def cautious_target(online, frozen, batch, gamma):
    mine, theirs = online(batch.next_state), frozen(batch.next_state)
    next_value = value_of(theirs.argmax(dim=1), mine.minimum(theirs))
    return batch.reward + gamma * (1 - batch.terminated) * next_value


# %% check_cautious_target wrong lowest_of_the_whole_batch
import torch


def cautious_target(online, frozen, batch, gamma):
    best, choice = online(batch.next_state).max(dim=1)
    next_value = torch.stack([best, value_of(choice, frozen(batch.next_state))]).min()
    return batch.reward + gamma * (1 - batch.terminated) * next_value


# %% check_cautious_target wrong ignores_terminated
def cautious_target(online, frozen, batch, gamma):
    mine, theirs = online(batch.next_state), frozen(batch.next_state)
    return batch.reward + gamma * value_of(mine.argmax(dim=1), mine.minimum(theirs))


# %% check_cautious_target wrong chooses_in_the_old_state
def cautious_target(online, frozen, batch, gamma):
    lower = online(batch.next_state).minimum(frozen(batch.next_state))
    next_value = value_of(online(batch.state).argmax(dim=1), lower)
    return batch.reward + gamma * (1 - batch.terminated) * next_value


# %% check_world_of right filter_for_each_pair
def world_of(steps, states, actions):
    P = {}
    for s in range(states):
        P[s] = {}
        for a in range(actions):
            seen = [x for x in steps if x.state == s and x.action == a]
            if len(seen) == 0:
                P[s][a] = [(1, 0, 0, True)]
            else:
                P[s][a] = [(1 / len(seen), x.next_state, x.reward, x.terminated) for x in seen]
    return P


# %% check_world_of right equal_outcomes_merged
from collections import Counter, defaultdict


def world_of(steps, states, actions):
    counts = defaultdict(Counter)
    for x in steps:
        counts[x.state, x.action][x.next_state, x.reward, x.terminated] += 1

    def outcomes(s, a):
        seen = counts[s, a] or Counter([(s, 0.0, True)])
        return [(n / seen.total(), *outcome) for outcome, n in seen.items()]

    return {s: {a: outcomes(s, a) for a in range(actions)} for s in range(states)}


# %% check_world_of right counts_first
def world_of(steps, states, actions):
    tries = np.zeros((states, actions))
    for x in steps:
        tries[x.state, x.action] += 1
    P = {
        s: {a: [] if tries[s, a] else [(1.0, s, 0.0, True)] for a in range(actions)}
        for s in range(states)
    }
    for s, a, reward, next_state, terminated, _ in steps:
        P[s][a].append((1 / tries[s, a], next_state, reward, terminated))
    return P


# %% check_world_of right sorted_groups
from itertools import groupby


def world_of(steps, states, actions):
    P = {s: {a: [(1.0, states - 1, 0.0, True)] for a in range(actions)} for s in range(states)}
    for (s, a), group in groupby(sorted(steps), key=lambda x: x[:2]):
        seen = list(group)
        P[s][a] = [(1 / len(seen), x.next_state, x.reward, x.terminated) for x in seen]
    return P


# %% check_world_of wrong repeats_counted_once
def world_of(steps, states, actions):
    P = {s: {} for s in range(states)}
    for s, a in np.ndindex(states, actions):
        seen = {(x.next_state, x.reward, x.terminated) for x in steps if x[:2] == (s, a)}
        P[s][a] = [(1 / len(seen), *outcome) for outcome in seen] or [(1.0, s, 0.0, True)]
    return P


# %% check_world_of wrong untried_pairs_go_on
def world_of(steps, states, actions):
    P = {s: {} for s in range(states)}
    for s, a in np.ndindex(states, actions):
        seen = [(x.next_state, x.reward, x.terminated) for x in steps if x[:2] == (s, a)]
        P[s][a] = [(1 / len(seen), *outcome) for outcome in seen] or [(1.0, s, 0.0, False)]
    return P


# %% check_world_of wrong untried_pairs_empty
def world_of(steps, states, actions):
    P = {s: {} for s in range(states)}
    for s, a in np.ndindex(states, actions):
        seen = [(x.next_state, x.reward, x.terminated) for x in steps if x[:2] == (s, a)]
        P[s][a] = [(1 / len(seen), *outcome) for outcome in seen]
    return P


# %% check_world_of wrong truncation_ends_the_world
def world_of(steps, states, actions):
    P = {s: {} for s in range(states)}
    for s, a in np.ndindex(states, actions):
        seen = [x for x in steps if x[:2] == (s, a)]
        P[s][a] = [
            (1 / len(seen), x.next_state, x.reward, x.terminated or x.truncated) for x in seen
        ] or [(1.0, s, 0.0, True)]
    return P


# %% check_world_of wrong last_reward_for_each_landing
def world_of(steps, states, actions):
    P = {s: {} for s in range(states)}
    for s, a in np.ndindex(states, actions):
        seen = [x for x in steps if x[:2] == (s, a)]
        landings = [x.next_state for x in seen]
        latest = {x.next_state: x for x in seen}
        P[s][a] = [
            (landings.count(to) / len(seen), to, x.reward, x.terminated) for to, x in latest.items()
        ] or [(1.0, s, 0.0, True)]
    return P


# %% check_world_of wrong one_row_shared_by_all_states
def world_of(steps, states, actions):
    P = dict.fromkeys(range(states), {a: [(1.0, 0, 0.0, True)] for a in range(actions)})
    for s, a in {x[:2] for x in steps}:
        seen = [x for x in steps if x[:2] == (s, a)]
        P[s][a] = [(1 / len(seen), x.next_state, x.reward, x.terminated) for x in seen]
    return P
