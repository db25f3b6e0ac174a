"""Model-written answers to the exercises of lesson 01, from the lesson's text."""

# %% check_jump right on_paper
q_jump = 4.55

# %% check_jump right rows_summed
q_jump = sum(p * (r + 0.9 * v) for p, r, v in [(0.5, 2, 10), (0.3, -1, 5), (0.2, -10, 0)])

# %% check_jump right numpy_dot
q_jump = np.array([0.5, 0.3, 0.2]) @ (np.array([2, -1, -10]) + 0.9 * np.array([10, 5, 0]))

# %% check_jump right with_backup
ditch = {0: {0: [(0.5, 1, 2, False), (0.3, 2, -1, False), (0.2, 0, -10, True)]}}
q_jump = backup(ditch, [0, 10, 5], 0, 0, 0.9)

# %% check_jump wrong no_discount
q_jump = 0.5 * (2 + 10) + 0.3 * (-1 + 5) + 0.2 * -10

# %% check_jump wrong rewards_discounted_too
q_jump = 0.9 * (0.5 * (2 + 10) + 0.3 * (-1 + 5) + 0.2 * -10)

# %% check_jump wrong fall_left_out
q_jump = 0.5 * (2 + 0.9 * 10) + 0.3 * (-1 + 0.9 * 5)


# %% check_sweep_in_place right plain_loops
def sweep_in_place(P, v, gamma):
    for state in range(len(P) - 1, -1, -1):
        best = -float("inf")
        for action in P[state]:
            total = 0
            for probability, next_state, reward, terminated in P[state][action]:
                total += probability * reward
                if not terminated:
                    total += probability * gamma * v[next_state]
            if total > best:
                best = total
        v[state] = best
    return v


# %% check_sweep_in_place right sorted_states
def sweep_in_place(P, v, gamma):
    for s in sorted(P, reverse=True):
        v[s] = np.max([backup(P, v, s, a, gamma) for a in range(len(P[s]))])
    return v


# %% check_sweep_in_place right one_entry_of_a_full_sweep
def sweep_in_place(P, v, gamma):
    for state in np.arange(len(v))[::-1]:
        v[state] = optimal_sweep(P, v, gamma)[state]
    return v


# %% check_sweep_in_place right countdown_with_arrays
def sweep_in_place(P, v, gamma):
    def worth(outcomes):
        p, to, r, over = map(np.array, zip(*outcomes))
        return p @ (r + gamma * np.where(over, 0, v[to]))

    state = len(P)
    while state > 0:
        state -= 1
        v[state] = max(map(worth, P[state].values()))
    return v


# %% check_sweep_in_place wrong maximum_over_outcomes_too
def sweep_in_place(P, v, gamma):
    for state in reversed(range(len(P))):
        v[state] = max(
            reward + gamma * (0 if terminated else v[next_state])
            for action in P[state]
            for _, next_state, reward, terminated in P[state][action]
        )
    return v


# %% check_sweep_in_place wrong best_starts_at_zero
def sweep_in_place(P, v, gamma):
    for state in reversed(range(len(P))):
        best = 0
        for action in P[state]:
            best = max(best, backup(P, v, state, action, gamma))
        v[state] = best
    return v


# %% check_sweep_in_place wrong never_lowers_a_value
def sweep_in_place(P, v, gamma):
    for state in reversed(range(len(P))):
        v[state] = max(v[state], *(backup(P, v, state, a, gamma) for a in P[state]))
    return v


# %% check_sweep_in_place wrong misses_state_zero
def sweep_in_place(P, v, gamma):
    for state in range(len(P) - 1, 0, -1):
        v[state] = max(backup(P, v, state, a, gamma) for a in P[state])
    return v


# %% check_sweep_in_place wrong first_to_last
def sweep_in_place(P, v, gamma):
    for state in P:
        v[state] = max(backup(P, v, state, a, gamma) for a in P[state])
    return v


# %% check_sweep_in_place wrong works_on_a_copy
def sweep_in_place(P, v, gamma):
    v = v.copy()
    for state in reversed(range(len(P))):
        v[state] = max(backup(P, v, state, a, gamma) for a in P[state])
    return v


# %% check_sweep_in_place wrong writes_after_each_action
def sweep_in_place(P, v, gamma):
    for state in reversed(range(len(P))):
        best = -np.inf
        for action in P[state]:
            best = max(best, backup(P, v, state, action, gamma))
            v[state] = best
    return v


# %% check_sweep_in_place wrong ignores_terminated
def sweep_in_place(P, v, gamma):
    for s in reversed(range(len(P))):
        v[s] = max(sum(p * (r + gamma * v[to]) for p, to, r, _ in P[s][a]) for a in P[s])
    return v


# %% check_q_sweep right plain_loops
def q_sweep(P, q, gamma):
    new = np.zeros(q.shape)
    for state in P:
        for action in P[state]:
            for probability, next_state, reward, terminated in P[state][action]:
                future = 0 if terminated else max(q[next_state])
                new[state, action] += probability * (reward + gamma * future)
    return new


# %% check_q_sweep right comprehension
def q_sweep(P, q, gamma):
    def entry(outcomes):
        return sum(p * (r + gamma * (not over) * q[to].max()) for p, to, r, over in outcomes)

    return np.array([[entry(P[s][a]) for a in range(len(P[s]))] for s in range(len(P))])


# %% check_q_sweep right through_action_values
def q_sweep(P, q, gamma):
    return action_values(P, [max(row) for row in q], gamma)


# %% check_q_sweep right flat_backups
def q_sweep(P, q, gamma):
    v = np.amax(q, axis=-1)
    return np.reshape([backup(P, v, s, a, gamma) for s, a in np.ndindex(q.shape)], q.shape)


# %% check_q_sweep wrong reads_its_own_writes
def q_sweep(P, q, gamma):
    new = q.astype(float)
    for s, a in np.ndindex(q.shape):
        new[s, a] = backup(P, new.max(axis=1), s, a, gamma)
    return new


# %% check_q_sweep wrong overwrites_the_old_table
def q_sweep(P, q, gamma):
    v = q.max(axis=1)
    for s, a in np.ndindex(q.shape):
        q[s, a] = backup(P, v, s, a, gamma)
    return q


# %% check_q_sweep wrong ignores_terminated
def q_sweep(P, q, gamma):
    new = np.zeros(q.shape)
    for s, a in np.ndindex(q.shape):
        new[s, a] = sum(p * (r + gamma * q[to].max()) for p, to, r, _ in P[s][a])
    return new


# %% check_q_sweep wrong same_action_next
def q_sweep(P, q, gamma):
    return np.array([[backup(P, q[:, a], s, a, gamma) for a in P[s]] for s in range(len(P))])


# %% check_q_sweep wrong outcomes_equally_likely
def q_sweep(P, q, gamma):
    new = np.zeros(q.shape)
    for s, a in np.ndindex(q.shape):
        new[s, a] = np.mean([r if over else r + gamma * q[to].max() for _, to, r, over in P[s][a]])
    return new


# %% check_q_sweep wrong maximum_outside_the_sum
def q_sweep(P, q, gamma):
    return np.max([action_values(P, column, gamma) for column in q.T], axis=0)


# %% check_evaluate_exactly right inverse
def evaluate_exactly(P, policy, gamma):
    n = len(P)
    b, M = np.zeros(n), np.zeros((n, n))
    for s in P:
        for a, outcomes in P[s].items():
            for p, to, r, over in outcomes:
                b[s] += policy[s][a] * p * r
                M[s][to] += policy[s][a] * p * (1 - over)
    return np.linalg.inv(np.identity(n) - gamma * M) @ b


# %% check_evaluate_exactly right einsum
def evaluate_exactly(P, policy, gamma):
    states, actions = policy.shape
    moves, pay = np.zeros((states, actions, states)), np.zeros((states, actions))
    for s, a in np.ndindex(states, actions):
        p, to, r, over = map(np.array, zip(*P[s][a]))
        pay[s, a] = p @ r
        np.add.at(moves[s, a], to, np.where(over, 0, p))
    M = np.einsum("sa,sat->st", policy, moves)
    return np.linalg.solve(np.eye(states) - gamma * M, (policy * pay).sum(axis=1))


# %% check_evaluate_exactly right columns_from_unit_vectors
def evaluate_exactly(P, policy, gamma):
    identity = np.eye(len(P))
    b = evaluation_sweep(P, np.zeros(len(P)), policy, 1)
    M = np.column_stack([evaluation_sweep(P, unit, policy, 1) - b for unit in identity])
    return np.linalg.solve(identity - gamma * M, b)


# %% check_evaluate_exactly right comprehensions
def evaluate_exactly(P, policy, gamma):
    states = range(len(P))
    rows = [
        [(policy[s, a] * p, to, r, over) for a in P[s] for p, to, r, over in P[s][a]]
        for s in states
    ]
    b = [sum(w * r for w, _, r, _ in row) for row in rows]
    M = [[sum(w for w, to, _, over in row if to == t and not over) for t in states] for row in rows]
    return np.linalg.solve(np.eye(len(P)) - gamma * np.array(M), b)


# %% check_evaluate_exactly wrong assigns_instead_of_adding
def evaluate_exactly(P, policy, gamma):
    b, M = np.zeros(len(P)), np.zeros((len(P), len(P)))
    for s, a in np.ndindex(policy.shape):
        for p, to, r, over in P[s][a]:
            b[s] += policy[s, a] * p * r
            if not over:
                M[s, to] = policy[s, a] * p
    return np.linalg.solve(np.eye(len(P)) - gamma * M, b)


# %% check_evaluate_exactly wrong ignores_terminated
def evaluate_exactly(P, policy, gamma):
    b, M = np.zeros(len(P)), np.zeros((len(P), len(P)))
    for s, a in np.ndindex(policy.shape):
        for p, to, r, _ in P[s][a]:
            b[s] += policy[s, a] * p * r
            M[s, to] += policy[s, a] * p
    return np.linalg.solve(np.eye(len(P)) - gamma * M, b)


# %% check_evaluate_exactly wrong last_reward_lost
def evaluate_exactly(P, policy, gamma):
    b, M = np.zeros(len(P)), np.zeros((len(P), len(P)))
    for s, a in np.ndindex(policy.shape):
        for p, to, r, over in P[s][a]:
            if over:
                continue
            b[s] += policy[s, a] * p * r
            M[s, to] += policy[s, a] * p
    return np.linalg.solve(np.eye(len(P)) - gamma * M, b)


# %% check_evaluate_exactly wrong always_the_random_policy
def evaluate_exactly(P, policy, gamma):
    b, M = np.zeros(len(P)), np.zeros((len(P), len(P)))
    for s, a in np.ndindex(policy.shape):
        for p, to, r, over in P[s][a]:
            b[s] += p * r / len(P[s])
            M[s, to] += p * (not over) / len(P[s])
    return np.linalg.solve(np.eye(len(P)) - gamma * M, b)


# %% check_evaluate_exactly wrong transposed
def evaluate_exactly(P, policy, gamma):
    b, M = np.zeros(len(P)), np.zeros((len(P), len(P)))
    for s, a in np.ndindex(policy.shape):
        for p, to, r, over in P[s][a]:
            b[s] += policy[s, a] * p * r
            M[s, to] += policy[s, a] * p * (not over)
    return b @ np.linalg.inv(np.eye(len(P)) - gamma * M)


# %% check_evaluate_exactly wrong fancy_index_drops_repeats
def evaluate_exactly(P, policy, gamma):
    b, M = np.zeros(len(P)), np.zeros((len(P), len(P)))
    for s, a in np.ndindex(policy.shape):
        p, to, r, over = map(np.array, zip(*P[s][a]))
        b[s] += policy[s, a] * (p @ r)
        M[s, to] += policy[s, a] * np.where(over, 0, p)
    return np.linalg.solve(np.eye(len(P)) - gamma * M, b)
