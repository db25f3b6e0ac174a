"""Model-written answers to the exercises of lesson 04, from the lesson's text."""


# %% check_chances right running_shares
def chances(outcomes):
    shares = {}
    for step in outcomes:
        shares[step.next_state] = shares.get(step.next_state, 0) + 1 / len(outcomes)
    return shares


# %% check_chances right counter
from collections import Counter


def chances(outcomes):
    counts = Counter(step.next_state for step in outcomes)
    return {state: count / counts.total() for state, count in counts.most_common()}


# %% check_chances right numpy_unique
def chances(outcomes):
    states, counts = np.unique([step.next_state for step in outcomes], return_counts=True)
    return dict(zip(states, counts / counts.sum()))


# %% check_chances right default_dict
from collections import defaultdict


def chances(outcomes):
    shares = defaultdict(float)
    for _, _, _, next_state, *_ in outcomes:
        shares[next_state] += 1
    for state in shares:
        shares[state] /= len(outcomes)
    return shares


# %% check_chances wrong counts_not_shares
def chances(outcomes):
    landings = [step.next_state for step in outcomes]
    return {state: landings.count(state) for state in landings}


# %% check_chances wrong repeats_overwritten
def chances(outcomes):
    return {step.next_state: 1 / len(outcomes) for step in outcomes}


# %% check_chances wrong divides_by_distinct_states
def chances(outcomes):
    landings = [step.next_state for step in outcomes]
    return {state: landings.count(state) / len(set(landings)) for state in landings}


# %% check_chances wrong counts_whole_steps
def chances(outcomes):
    return {step.next_state: outcomes.count(step) / len(outcomes) for step in outcomes}


# %% check_chances wrong only_neighbours_grouped
from itertools import groupby


def chances(outcomes):
    groups = groupby(outcomes, key=lambda step: step.next_state)
    return {state: len(list(group)) / len(outcomes) for state, group in groups}


# %% check_expected_target right plain_loop
def expected_target(outcomes, q, gamma):
    total = 0
    for step in outcomes:
        total += step.reward
        if not step.terminated:
            total += gamma * max(q[step.next_state])
    return total / len(outcomes)


# %% check_expected_target right arrays
def expected_target(outcomes, q, gamma):
    _, _, rewards, next_states, terminated, _ = map(np.array, zip(*outcomes))
    return (rewards + gamma * np.where(terminated, 0, q[next_states].max(axis=1))).mean()


# %% check_expected_target right statistics_fmean
from statistics import fmean


def expected_target(outcomes, q, gamma):
    v = q.max(axis=1)
    return fmean(td_target(step, v[step.next_state], gamma) for step in outcomes)


# %% check_expected_target right running_mean
def expected_target(outcomes, q, gamma):
    mean = 0.0
    for n, step in enumerate(outcomes, 1):
        mean += (td_target(step, q[step.next_state].max(), gamma) - mean) / n
    return mean


# %% check_expected_target wrong ignores_terminated
def expected_target(outcomes, q, gamma):
    return np.mean([step.reward + gamma * q[step.next_state].max() for step in outcomes])


# %% check_expected_target wrong repeats_counted_once
def expected_target(outcomes, q, gamma):
    return np.mean([td_target(step, max(q[step.next_state]), gamma) for step in set(outcomes)])


# %% check_expected_target wrong stops_at_truncation
def expected_target(outcomes, q, gamma):
    total = 0
    for step in outcomes:
        over = step.terminated or step.truncated
        total += step.reward + (0 if over else gamma * max(q[step.next_state]))
    return total / len(outcomes)


# %% check_expected_target wrong maximum_of_the_mean_row
def expected_target(outcomes, q, gamma):
    rows = [step.reward + gamma * (not step.terminated) * q[step.next_state] for step in outcomes]
    return np.mean(rows, axis=0).max()


# %% check_expected_target wrong one_target_per_next_state
def expected_target(outcomes, q, gamma):
    targets = {x.next_state: td_target(x, max(q[x.next_state]), gamma) for x in outcomes}
    return sum(share * targets[state] for state, share in chances(outcomes).items())


# %% check_expected_target wrong same_action_next
def expected_target(outcomes, q, gamma):
    return np.mean([td_target(step, q[step.next_state, step.action], gamma) for step in outcomes])


# %% check_recent_outcome right any_of_a_slice
def recent_outcome(outcomes, rng):
    return any_outcome(outcomes[-10:], rng)


# %% check_recent_outcome right rng_integers
def recent_outcome(outcomes, rng):
    return outcomes[rng.integers(max(0, len(outcomes) - 10), len(outcomes))]


# %% check_recent_outcome right two_cases
def recent_outcome(outcomes, rng):
    if len(outcomes) <= 10:
        return outcomes[pick(len(outcomes), rng)]
    return outcomes[len(outcomes) - 10 + pick(10, rng)]


# %% check_recent_outcome right rng_choice
def recent_outcome(outcomes, rng):
    latest = outcomes[::-1][:10]
    return latest[rng.choice(len(latest))]


# %% check_recent_outcome wrong earliest_ten
def recent_outcome(outcomes, rng):
    return outcomes[pick(min(len(outcomes), 10), rng)]


# %% check_recent_outcome wrong minus_zero_is_the_oldest
def recent_outcome(outcomes, rng):
    return outcomes[-pick(min(len(outcomes), 10), rng)]


# %% check_recent_outcome wrong latest_eleven
def recent_outcome(outcomes, rng):
    return any_outcome(outcomes[max(0, len(outcomes) - 1 - 10) :], rng)


# %% check_recent_outcome wrong clamps_the_draw
def recent_outcome(outcomes, rng):
    return outcomes[-1 - min(pick(10, rng), len(outcomes) - 1)]


# %% check_recent_outcome wrong wraps_the_draw
def recent_outcome(outcomes, rng):
    return outcomes[-1 - pick(10, rng) % len(outcomes)]


# %% check_recent_outcome wrong negative_slice_start
def recent_outcome(outcomes, rng):
    return any_outcome(outcomes[len(outcomes) - 10 :], rng)


# %% check_prioritized_sweeping right while_loop
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    done = 0
    while queue and done < planning_steps:
        urgent, _ = max(queue.items(), key=lambda item: item[1])
        queue.pop(urgent)
        q_learning(q, urgent, 1.0, gamma)
        for earlier in arrivals[urgent.state]:
            offer(queue, earlier, q, gamma)
        done += 1


# %% check_prioritized_sweeping right search_by_hand
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    for _ in range(planning_steps):
        chosen = None
        for waiting in queue:
            if chosen is None or queue[waiting] > queue[chosen]:
                chosen = waiting
        if chosen is None:
            return
        del queue[chosen]
        q[chosen.state, chosen.action] = td_target(chosen, q[chosen.next_state].max(), gamma)
        for earlier in arrivals.get(chosen.state, ()):
            offer(queue, earlier, q, gamma)


# %% check_prioritized_sweeping right sorted_so_last_tie_wins
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    for _ in range(planning_steps):
        if len(queue) > 0:
            step = sorted(queue, key=queue.get)[-1]
            del queue[step]
            q_learning(q, step, lr=1, gamma=gamma)
            for before in list(arrivals[step.state]):
                offer(queue, before, q, gamma)


# %% check_prioritized_sweeping right argmax_in_a_generator
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)

    def most_urgent():
        for _ in range(planning_steps):
            if queue == {}:
                return
            top = list(queue)[np.argmax(list(queue.values()))]
            del queue[top]
            yield top

    for top in most_urgent():
        q_learning(q, top, gamma=gamma, lr=1)
        for arrival in arrivals[top.state]:
            offer(queue, arrival, q, gamma)


# %% check_prioritized_sweeping wrong first_in_first_out
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    for _ in range(planning_steps):
        if not queue:
            break
        urgent = next(iter(queue))
        del queue[urgent]
        q_learning(q, urgent, lr=1, gamma=gamma)
        for earlier in arrivals[urgent.state]:
            offer(queue, earlier, q, gamma)


# %% check_prioritized_sweeping wrong last_in_first_out
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    for _ in range(planning_steps):
        if not queue:
            break
        urgent, _ = queue.popitem()
        q_learning(q, urgent, lr=1, gamma=gamma)
        for earlier in arrivals[urgent.state]:
            offer(queue, earlier, q, gamma)


# %% check_prioritized_sweeping wrong largest_step_not_priority
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    for _ in range(planning_steps):
        if not queue:
            break
        urgent = max(queue)
        del queue[urgent]
        q_learning(q, urgent, lr=1, gamma=gamma)
        for earlier in arrivals[urgent.state]:
            offer(queue, earlier, q, gamma)


# %% check_prioritized_sweeping wrong arrivals_of_the_real_step
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    for _ in range(planning_steps):
        if not queue:
            break
        urgent = max(queue, key=queue.get)
        del queue[urgent]
        q_learning(q, urgent, lr=1, gamma=gamma)
        for earlier in arrivals[step.state]:
            offer(queue, earlier, q, gamma)


# %% check_prioritized_sweeping wrong offers_before_learning
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    for _ in range(planning_steps):
        if not queue:
            break
        urgent = max(queue, key=queue.get)
        del queue[urgent]
        for earlier in arrivals[urgent.state]:
            offer(queue, earlier, q, gamma)
        q_learning(q, urgent, lr=1, gamma=gamma)


# %% check_prioritized_sweeping wrong one_update_too_many
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    done = 0
    while queue and done <= planning_steps:
        urgent = max(queue, key=queue.get)
        del queue[urgent]
        q_learning(q, urgent, lr=1, gamma=gamma)
        for earlier in arrivals[urgent.state]:
            offer(queue, earlier, q, gamma)
        done += 1


# %% check_prioritized_sweeping wrong removed_after_the_offers
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    for _ in range(planning_steps):
        if not queue:
            break
        urgent = max(queue, key=queue.get)
        q_learning(q, urgent, lr=1, gamma=gamma)
        for earlier in arrivals[urgent.state]:
            offer(queue, earlier, q, gamma)
        del queue[urgent]
