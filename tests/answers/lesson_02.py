"""Model-written answers to the exercises of lesson 02, from the lesson's text."""

# %% check_new_entry right on_paper
new_entry = -2.425

# %% check_new_entry right blend
new_entry = 0.75 * -2 + 0.25 * (-1 + 0.9 * max(-5, -3, -4, -6))

# %% check_new_entry right with_td_target
new_entry = -2 + (td_target(Step(0, 0, -1, 1, False), -3, 0.9) + 2) / 4

# %% check_new_entry right with_q_learning
scratch = np.array([[-2.0, 0, 0, 0], [-5, -3, -4, -6]])
q_learning(scratch, Step(0, 0, -1, 1, False), lr=0.25, gamma=0.9)
new_entry = scratch[0, 0]

# %% check_new_entry wrong largest_in_size
new_entry = -2 + 0.25 * (-1 + 0.9 * -6 + 2)

# %% check_new_entry wrong old_entry_not_subtracted
new_entry = -2 + 0.25 * (-1 + 0.9 * -3)

# %% check_new_entry wrong weights_swapped
new_entry = 0.25 * -2 + 0.75 * (-1 + 0.9 * -3)


# %% check_action_chances right plain_loop
def action_chances(values, epsilon):
    top = max(values)
    ties = list(values).count(top)
    result = np.zeros(len(values))
    for action in range(len(values)):
        result[action] = epsilon / len(values)
        if values[action] == top:
            result[action] += (1 - epsilon) / ties
    return result


# %% check_action_chances right fill_then_add
def action_chances(values, epsilon):
    winners = np.flatnonzero(values == np.max(values))
    result = np.full(values.shape, epsilon / values.size)
    result[winners] += (1 - epsilon) / winners.size
    return result


# %% check_action_chances right comprehension
def action_chances(values, epsilon):
    winners = [a for a, value in enumerate(values) if all(value >= values)]
    n = len(values)
    return np.array([epsilon / n + (a in winners) * (1 - epsilon) / len(winners) for a in range(n)])


# %% check_action_chances right mixture
def action_chances(values, epsilon):
    exploit = np.eye(len(values))[values >= values.max()].mean(axis=0)
    explore = np.ones(len(values)) / len(values)
    return np.average([explore, exploit], axis=0, weights=[epsilon, 1 - epsilon])


# %% check_action_chances wrong first_tie_takes_all
def action_chances(values, epsilon):
    result = np.full(len(values), epsilon / len(values))
    result[values.argmax()] += 1 - epsilon
    return result


# %% check_action_chances wrong every_tie_gets_the_full_share
def action_chances(values, epsilon):
    return epsilon / len(values) + (1 - epsilon) * (values == values.max())


# %% check_action_chances wrong explores_only_the_others
def action_chances(values, epsilon):
    top = values == values.max()
    if top.all():
        return np.full(len(values), 1 / len(values))
    return np.where(top, (1 - epsilon) / top.sum(), epsilon / (~top).sum())


# %% check_action_chances wrong always_four_actions
def action_chances(values, epsilon):
    top = values == values.max()
    return epsilon / 4 + (1 - epsilon) * top / top.sum()


# %% check_action_chances wrong normalised_afterwards
def action_chances(values, epsilon):
    result = epsilon / len(values) + (1 - epsilon) * (values == values.max())
    return result / result.sum()


# %% check_action_chances wrong best_starts_at_zero
def action_chances(values, epsilon):
    top = 0
    for value in values:
        top = max(top, value)
    winners = [a for a in range(len(values)) if values[a] == top]
    result = np.full(len(values), epsilon / len(values))
    for a in winners:
        result[a] += (1 - epsilon) / len(winners)
    return result


# %% check_expected_sarsa right with_action_chances
def expected_sarsa(q, step, lr, gamma, epsilon):
    row = q[step.next_state]
    y = td_target(step, np.dot(action_chances(row, epsilon), row), gamma)
    q[step.state, step.action] += lr * (y - q[step.state, step.action])


# %% check_expected_sarsa right plain_loop
def expected_sarsa(q, step, lr, gamma, epsilon):
    y = step.reward
    if not step.terminated:
        y += gamma * (1 - epsilon) * max(q[step.next_state])
        for value in q[step.next_state]:
            y += gamma * epsilon * value / q.shape[1]
    q[step.state][step.action] += lr * (y - q[step.state][step.action])


# %% check_expected_sarsa right unpacked_blend
def expected_sarsa(q, step, lr, gamma, epsilon):
    s, a, r, s2, terminated, _ = step
    expected = np.max(q[s2]) - epsilon * (np.max(q[s2]) - np.mean(q[s2]))
    q[s, a] = (1 - lr) * q[s, a] + lr * (r + gamma * (1 - terminated) * expected)


# %% check_expected_sarsa right mean_of_td_errors
def expected_sarsa(q, step, lr, gamma, epsilon):
    pair = step.state, step.action
    errors = [td_target(step, value, gamma) - q[pair] for value in q[step.next_state]]
    q[pair] += lr * ((1 - epsilon) * max(errors) + epsilon * sum(errors) / len(errors))


# %% check_expected_sarsa wrong blend_weights_swapped
def expected_sarsa(q, step, lr, gamma, epsilon):
    row, old = q[step.next_state], q[step.state, step.action]
    target = td_target(step, (1 - epsilon) * row.max() + epsilon * row.mean(), gamma)
    q[step.state, step.action] = lr * old + (1 - lr) * target


# %% check_expected_sarsa wrong epsilon_swapped
def expected_sarsa(q, step, lr, gamma, epsilon):
    row = q[step.next_state]
    y = td_target(step, epsilon * row.max() + (1 - epsilon) * row.mean(), gamma)
    q[step.state, step.action] += lr * (y - q[step.state, step.action])


# %% check_expected_sarsa wrong ignores_terminated
def expected_sarsa(q, step, lr, gamma, epsilon):
    row = q[step.next_state]
    y = step.reward + gamma * ((1 - epsilon) * row.max() + epsilon * row.mean())
    q[step.state, step.action] += lr * (y - q[step.state, step.action])


# %% check_expected_sarsa wrong stops_at_truncation
def expected_sarsa(q, step, lr, gamma, epsilon):
    row = q[step.next_state]
    y = step.reward
    if not (step.terminated or step.truncated):
        y += gamma * ((1 - epsilon) * row.max() + epsilon * row.mean())
    q[step.state, step.action] += lr * (y - q[step.state, step.action])


# %% check_expected_sarsa wrong ties_counted_twice
def expected_sarsa(q, step, lr, gamma, epsilon):
    row = q[step.next_state]
    weights = epsilon / len(row) + (1 - epsilon) * (row == row.max())
    y = td_target(step, (weights * row).sum(), gamma)
    q[step.state, step.action] += lr * (y - q[step.state, step.action])


# %% check_expected_sarsa wrong always_four_actions
def expected_sarsa(q, step, lr, gamma, epsilon):
    row = q[step.next_state]
    y = td_target(step, (1 - epsilon) * row.max() + epsilon / 4 * row.sum(), gamma)
    q[step.state, step.action] += lr * (y - q[step.state, step.action])


# %% check_counting_q right negative_power
@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    n = memory[step.state, step.action] + 1
    memory[step.state, step.action] = n
    q_learning(q, step, lr=n**-power, gamma=gamma)


# %% check_counting_q right update_written_out
@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    s, a = step.state, step.action
    memory[s][a] += 1
    future = 0.0 if step.terminated else np.max(q[step.next_state])
    q[s][a] += (step.reward + gamma * future - q[s][a]) / memory[s][a] ** power


# %% check_counting_q right counts_afterwards
@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    pair = step.state, step.action
    alpha = np.power(1 / (memory[pair] + 1), power)
    y = td_target(step, q[step.next_state].max(), gamma)
    q[pair] = (1 - alpha) * q[pair] + alpha * y
    memory[pair] += 1


# %% check_counting_q right through_sarsa
import math


@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    memory[step[:2]] += 1
    sarsa(q, step, q[step.next_state].argmax(), 1 / math.pow(memory[step[:2]], power), gamma)


# %% check_counting_q wrong counts_the_state
@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    memory[step.state, step.action] += 1
    q_learning(q, step, 1 / memory[step.state].sum() ** power, gamma)


# %% check_counting_q wrong times_power
@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    memory[step.state, step.action] += 1
    q_learning(q, step, 1 / memory[step.state, step.action] * power, gamma)


# %% check_counting_q wrong count_never_stored
@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    n = memory[step.state, step.action]
    n += 1
    q_learning(q, step, 1 / n**power, gamma)


# %% check_counting_q wrong this_visit_left_out
@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    q_learning(q, step, 1 / max(1, memory[step.state, step.action]) ** power, gamma)
    memory[step.state, step.action] += 1


# %% check_counting_q wrong ignores_terminated
@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    pair = step.state, step.action
    memory[pair] += 1
    q[pair] += (step.reward + gamma * q[step.next_state].max() - q[pair]) / memory[pair] ** power


# %% check_counting_q wrong lr_and_gamma_swapped
@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    memory[step.state, step.action] += 1
    q_learning(q, step, gamma, 1 / memory[step.state, step.action] ** power)
