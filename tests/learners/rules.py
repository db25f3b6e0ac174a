"""Tabular update rules in the styles of many learners, model-written from the manual alone."""


# %% textbook_q_learning
def q_update(Q, step, lr, gamma):
    S, A, R, S_prime = step.state, step.action, step.reward, step.next_state
    Q[S, A] = Q[S, A] + lr * (R + gamma * np.max(Q[S_prime, :]) - Q[S, A])


job = dict(algorithm=q_update, lr=0.8, gamma=0.95, epsilon=0.6)


# %% blend_old_and_new
def learn(q_table, step, lr, gamma):
    state, action, reward, new_state, terminated, truncated = step
    old_value = q_table[state][action]
    next_max = 0 if terminated else q_table[new_state].max()
    q_table[state][action] = (1 - lr) * old_value + lr * (reward + gamma * next_max)


job = dict(algorithm=learn, env="Taxi-v4", lr=0.1, gamma=0.6, epsilon=0.1)

# %% capital_constants
ALPHA = 0.5
DISCOUNT = 1


def update(q, step):
    done = step.terminated or step.truncated
    target = step.reward + DISCOUNT * np.amax(q[step.next_state]) * (not done)
    q[step.state, step.action] += ALPHA * (target - q[step.state, step.action])


job = dict(algorithm=update, env="CliffWalking-v1", epsilon=0.1, max_steps=200)


# %% max_by_hand
def my_q_learning(q, step, lr, gamma):
    best = -float("inf")
    for a in range(q.shape[1]):
        if q[step.next_state, a] > best:
            best = q[step.next_state, a]
    if step.terminated == True:
        best = 0
    delta = step.reward + gamma * best - q[step.state, step.action]
    q[step.state, step.action] += lr * delta
    return q


job = dict(algorithm=my_q_learning, env=rl.cliff())


# %% sarsa_greek_letters
def sarsa(Q, step, next_action, α=0.5, γ=0.9):
    s, a, r, s2, done, _ = step
    δ = r + γ * Q[s2, next_action] * (1 - int(done)) - Q[s, a]
    Q[s, a] += α * δ


job = dict(algorithm=sarsa, env="CliffWalking-v1", α=0.25, epsilon=0.1)


# %% expected_sarsa_dot
def expected_sarsa(q, step, lr, gamma, epsilon):
    n_actions = q.shape[1]
    policy = np.ones(n_actions) * epsilon / n_actions
    policy[np.argmax(q[step.next_state])] += 1.0 - epsilon
    expected = np.dot(policy, q[step.next_state])
    target = step.reward + (0.0 if step.terminated else gamma * expected)
    q[step.state, step.action] += lr * (target - q[step.state, step.action])


job = dict(algorithm=expected_sarsa, env="CliffWalking-v1")


# %% expected_sarsa_shared_ties
def action_probabilities(row, eps):
    top = max(row)
    winners = [a for a, value in enumerate(row) if value == top]
    return [
        eps / len(row) + ((1 - eps) / len(winners) if a in winners else 0) for a in range(len(row))
    ]


def expected_update(q, step, lr, gamma, epsilon):
    row = q[step.next_state]
    v = sum(p * value for p, value in zip(action_probabilities(row, epsilon), row))
    if step.terminated:
        v = 0
    q[step.state][step.action] += lr * (step.reward + gamma * v - q[step.state][step.action])


job = dict(algorithm=expected_update, initial=1.0, epsilon=0.2)


# %% soft_q_logsumexp
def soft_value(row, temperature):
    m = row.max()
    return m + temperature * np.log(np.exp((row - m) / temperature).sum())


def soft_q(q, step, lr, gamma, temperature=0.1):
    future = 0.0 if step.terminated else soft_value(q[step.next_state], temperature=temperature)
    q[step.state, step.action] += lr * (step.reward + gamma * future - q[step.state, step.action])


job = dict(algorithm=soft_q, temperature=0.05)


# %% sarsa_lambda_accumulating
@rl.defaults(memory=np.zeros_like, lr=0.1)
def sarsa_lambda(q, step, next_action, memory, lr, gamma, lam=0.9):
    E = memory
    delta = step.reward - q[step.state, step.action]
    if not step.terminated:
        delta += gamma * q[step.next_state, next_action]
    E[step.state, step.action] += 1
    q += lr * delta * E
    E *= gamma * lam
    if step.terminated or step.truncated:
        E.fill(0)


job = dict(algorithm=sarsa_lambda, env=rl.cliff())


# %% watkins_traces_in_loops
def make_traces(q):
    return np.zeros(q.shape)


def watkins(q, step, next_action, memory, lr, gamma, lambda_=0.8):
    n_states, n_actions = q.shape
    a_star = int(np.argmax(q[step.next_state]))
    if q[step.next_state, next_action] == q[step.next_state, a_star]:
        a_star = next_action
    delta = (
        step.reward
        + gamma * q[step.next_state, a_star] * (1 - step.terminated)
        - q[step.state, step.action]
    )
    memory[step.state, step.action] = 1
    for s in range(n_states):
        for a in range(n_actions):
            q[s, a] += lr * delta * memory[s, a]
            memory[s, a] = gamma * lambda_ * memory[s, a] if next_action == a_star else 0
    if step.terminated:
        memory[:] = 0


job = dict(algorithm=watkins, memory=make_traces, initial=0.5)


# %% sample_average_steps
def averaging(q, step, memory, gamma):
    sa = (step.state, step.action)
    memory[sa] += 1
    target = step.reward + gamma * q[step.next_state].max() * (not step.terminated)
    q[sa] += (target - q[sa]) / memory[sa] ** 0.8


job = dict(algorithm=averaging, memory=lambda q: np.zeros(q.shape, dtype=int), env="Taxi-v4")

# %% count_bonus_defaultdict
from collections import defaultdict


def curious(q, step, memory, lr, gamma, beta=0.05):
    memory[step.state, step.action] += 1
    reward = step.reward + beta / math.sqrt(memory[step.state, step.action])
    if not step.terminated:
        reward += gamma * max(q[step.next_state])
    q[step.state, step.action] += lr * (reward - q[step.state, step.action])


job = dict(algorithm=curious, memory=lambda q: defaultdict(int), env="FrozenLake8x8-v1")


# %% double_q_in_a_dict
def two_estimates(q):
    return {"A": np.zeros_like(q), "B": np.zeros_like(q)}


def double_q(q, step, memory, rng, lr, gamma):
    s, a, r, s1 = step[:4]
    first, second = memory["A"], memory["B"]
    if rng.uniform() < 0.5:
        first, second = second, first
    future = second[s1, first[s1].argmax()] if not step.terminated else 0
    first[s, a] += lr * (r + gamma * future - first[s, a])
    q[s] = memory["A"][s] + memory["B"][s]


job = dict(algorithm=double_q, memory=two_estimates, env=rl.cliff())


# %% double_q_numpy_coin
def double_learning(q, step, memory, lr, gamma):
    i = np.random.binomial(1, 0.5)
    s, a = step.state, step.action
    best = np.argmax(memory[i, step.next_state])
    target = step.reward + gamma * memory[1 - i, step.next_state, best]
    memory[i, s, a] += lr * (target - memory[i, s, a])
    q[s, a] = np.mean(memory[:, s, a])


job = dict(algorithm=double_learning, memory=lambda q: np.stack([q, q]), env="CliffWalking-v1")


# %% dyna_with_dict_model
def backup(q, s, a, r, s2, done, lr, gamma):
    q[s, a] += lr * (r + (0 if done else gamma * np.max(q[s2])) - q[s, a])


def my_dyna(q, step, memory, lr, gamma, n=5):
    s, a, r, s2, done, _ = step
    backup(q, s, a, r, s2, done, lr, gamma)
    memory[(s, a)] = (r, s2, done)
    for _ in range(n):
        s, a = random.choice(list(memory.keys()))
        backup(q, s, a, *memory[(s, a)], lr, gamma)


job = dict(algorithm=my_dyna, memory=lambda q: {}, env=rl.cliff(), lr=0.5)

# %% table_with_replay_deque
from collections import deque


def replaying(q, step, memory, rng, lr, gamma, replays=4):
    memory.append(step)
    rl.q_learning(q, step, lr, gamma)
    if len(memory) >= replays:
        for i in rng.choice(len(memory), size=replays, replace=False):
            rl.q_learning(q, memory[i], lr=lr, gamma=gamma)


job = dict(algorithm=replaying, memory=lambda q: deque(maxlen=200), env="Taxi-v4")


# %% first_visit_monte_carlo
class EpisodeStore:
    def __init__(self, q):
        self.trajectory = []
        self.visits = np.zeros(q.shape)


def monte_carlo(q, step, memory, gamma):
    memory.trajectory.append((step.state, step.action, step.reward))
    if not (step.terminated or step.truncated):
        return
    pairs = [(s, a) for s, a, _ in memory.trajectory]
    G = 0
    for t in reversed(range(len(pairs))):
        s, a, r = memory.trajectory[t]
        G = gamma * G + r
        if (s, a) not in pairs[:t]:
            memory.visits[s, a] += 1
            q[s, a] += (G - q[s, a]) / memory.visits[s, a]
    memory.trajectory.clear()


job = dict(algorithm=monte_carlo, memory=EpisodeStore, env=rl.cliff(), max_steps=50)


# %% n_step_sarsa_window
def n_step_sarsa(q, step, next_action, memory, lr, gamma, n=3):
    memory.append(step)
    over = step.terminated or step.truncated
    while len(memory) == n or (over and memory):
        G = sum(gamma**i * past.reward for i, past in enumerate(memory))
        if not step.terminated:
            G += gamma ** len(memory) * q[step.next_state, next_action]
        oldest = memory.pop(0)
        q[oldest.state, oldest.action] += lr * (G - q[oldest.state, oldest.action])


job = dict(algorithm=n_step_sarsa, memory=lambda q: [], n=4, env=rl.cliff())

# %% config_dictionary
config = {"alpha": 0.2, "gamma": 0.95, "hole_penalty": -1, "step_cost": 0.01, "name": "shaped"}


def shaped(q, step):
    reward = step.reward
    if step.terminated and reward == 0:
        reward = config["hole_penalty"]
    elif not step.terminated:
        reward += config["gamma"] * np.max(q[step.next_state]) - config.get("step_cost", 0)
    q[step.state, step.action] += config["alpha"] * (reward - q[step.state, step.action])


job = dict(algorithm=shaped)

# %% hysteretic_dataclass
from dataclasses import dataclass


@dataclass
class Rates:
    good_news: float = 0.4
    bad_news: float = 0.05


rates = Rates(bad_news=0.1)


def hysteretic(q: np.ndarray, step: rl.Step, gamma: float) -> None:
    """Believe good surprises more readily than bad ones."""
    future = 0.0 if step.terminated else float(q[step.next_state].max())
    error = step.reward + gamma * future - q[step.state, step.action]
    q[step.state, step.action] += (rates.good_news if error >= 0 else rates.bad_news) * error


job = dict(algorithm=hysteretic, initial=0.3)


# %% rule_factory
def make_rule(summarise, alpha):
    def rule(q, step, gamma):
        future = 0 if step.terminated else summarise(q[step.next_state])
        q[step.state, step.action] += alpha * (
            step.reward + gamma * future - q[step.state, step.action]
        )

    return rule


job = dict(
    algorithm=make_rule(lambda row: 0.9 * row.max() + 0.1 * row.min(), 0.3), env="CliffWalking-v1"
)

# %% partial_clipped_error
from functools import partial


def clipped(q, step, lr, gamma, limit):
    error = (
        step.reward
        + gamma * q[step.next_state].max() * (1.0 - step.terminated)
        - q[step.state, step.action]
    )
    q[step.state, step.action] += lr * np.clip(error, -limit, limit)


job = dict(algorithm=partial(clipped, limit=5), env="Taxi-v4")

# %% potential_shaping
SIZE = 4
GOAL = (3, 3)
HOLES = {5, 7, 11, 12}


def potential(state):
    row, col = divmod(state, SIZE)
    return -(abs(GOAL[0] - row) + abs(GOAL[1] - col)) / 10


def guided(q, step, lr, gamma):
    r = step.reward + gamma * potential(step.next_state) - potential(step.state)
    if step.next_state in HOLES:
        r -= 1
    rl.q_learning(q, step._replace(reward=r), lr, gamma)


job = dict(algorithm=guided, env=rl.frozen_lake("SFFF\nFHFH\nFFFH\nHFFG", slippery=False))


# %% rate_falls_by_episode
def cooling(q, step, episode, gamma, min_alpha=0.1):
    alpha = max(min_alpha, min(1.0, 1.0 - math.log10((episode + 1) / 25)))
    s, a = step.state, step.action
    target = (
        step.reward if step.terminated else step.reward + gamma * sorted(q[step.next_state])[-1]
    )
    q[s, a] += alpha * (target - q[s, a])


job = dict(algorithm=cooling, initial=1)


# %% differential_q_learning
def differential(q, step, memory, lr, eta=0.1):
    delta = step.reward - memory[0] + np.max(q[step.next_state]) - q[step.state, step.action]
    q[step.state, step.action] += lr * delta
    memory[0] += eta * lr * delta


job = dict(algorithm=differential, memory=lambda q: [0.0], env=rl.gridworld(), max_steps=100)


# %% agent_object_method
class Agent:
    def __init__(self, learning_rate, discount_factor):
        self.learning_rate = learning_rate
        self.discount_factor = discount_factor

    def update(self, q, step):
        future = (not step.terminated) * np.max(q[step.next_state])
        difference = step.reward + self.discount_factor * future - q[step.state][step.action]
        q[step.state][step.action] += self.learning_rate * difference


agent = Agent(learning_rate=0.1, discount_factor=0.95)
job = dict(algorithm=agent.update, env="Taxi-v4")

# %% sweeping_with_a_heap
import heapq


def new_planner(q):
    return dict(model={}, parents={}, queue=[])


def sweeping(q, step, memory, lr, gamma, theta=1e-4, sweeps=3):
    model, parents, queue = memory["model"], memory["parents"], memory["queue"]

    def error(s, a):
        r, s2, done = model[s, a]
        return r + (0 if done else gamma * q[s2].max()) - q[s, a]

    def consider(pair):
        if (priority := abs(error(*pair))) > theta:
            heapq.heappush(queue, (-priority, pair))

    pair = step.state, step.action
    model[pair] = step.reward, step.next_state, step.terminated
    parents.setdefault(step.next_state, set()).add(pair)
    consider(pair)
    for _ in range(sweeps):
        if not queue:
            break
        _, (s, a) = heapq.heappop(queue)
        q[s, a] += lr * error(s, a)
        for parent in sorted(parents.get(s, ())):
            consider(parent)


job = dict(algorithm=sweeping, memory=new_planner, env=rl.cliff(), lr=0.5)

# %% learned_model_backup
from collections import namedtuple

Counts = namedtuple("Counts", "moves rewards")


def no_counts(q):
    nS, nA = q.shape
    return Counts(moves=np.zeros((nS, nA, nS)), rewards=np.zeros((nS, nA)))


def certainty_equivalent(q, step, memory, gamma):
    s, a = step.state, step.action
    memory.moves[s, a, step.next_state] += 1
    memory.rewards[s, a] += step.reward
    if step.terminated:
        q[step.next_state, :] = 0
    n = memory.moves[s, a].sum()
    q[s, a] = memory.rewards[s, a] / n + gamma * (memory.moves[s, a] / n) @ q.max(axis=1)


job = dict(algorithm=certainty_equivalent, memory=no_counts, initial=1.0)


# %% backup_chosen_by_name
def td_control(q, step, next_action, lr, gamma, method="q", normalise=False):
    row = q[step.next_state]
    if method == "sarsa":
        future = row[next_action]
    elif method == "q":
        future = row.max()
    elif method == "half":
        future = (row.max() + row[next_action]) / 2
    else:
        raise ValueError(f"unknown method {method!r}")
    reward = np.sign(step.reward) if normalise else step.reward
    q[step.state, step.action] += lr * (reward + gamma * future - q[step.state, step.action])


job = dict(algorithm=td_control, method="half", normalise=True, env="CliffWalking-v1")


# %% tabular_actor_critic
def actor_critic(q, step, memory, lr, gamma, critic_lr=0.2):
    V = memory
    delta = step.reward + gamma * V[step.next_state] * (not step.terminated) - V[step.state]
    V[step.state] += critic_lr * delta
    pi = np.exp(q[step.state] - np.max(q[step.state]))
    pi /= np.sum(pi)
    q[step.state] += lr * delta * (np.eye(len(pi))[step.action] - pi)


job = dict(algorithm=actor_critic, memory=lambda q: np.zeros(len(q)), env=rl.cliff())

# %% logs_every_td_error
td_errors = []
visits = np.zeros(48, dtype=int)


def logged(q, step, lr, gamma):
    error = step.reward + gamma * np.max(q[step.next_state]) - q[step.state, step.action]
    td_errors.append(abs(error))
    visits[step.state] += 1
    q[step.state, step.action] += lr * error


job = dict(algorithm=logged, env="CliffWalking-v1")


# %% prints_at_the_goal
def chatty(q, step, episode, time, lr, gamma):
    before = q[step.state, step.action]
    q[step.state, step.action] += lr * (step.reward + gamma * max(q[step.next_state]) - before)
    if step.reward > 0:
        print(f"episode {episode}: goal! Q {before:.3f} -> {q[step.state, step.action]:.3f}")
    if time % 500 == 0:
        print("t =", time, "row", np.round(q[step.state], 2))


job = dict(algorithm=chatty, env=rl.frozen_lake("SFF\nFHF\nFFG"))


# %% integer_list_of_targets
def padded(q, step, lr, gamma):
    targets = [0, 0, 0, 0]
    for a in range(4):
        targets[a] = step.reward + gamma * q[step.next_state][a]
    q[step.state][step.action] += lr * (max(targets) - q[step.state][step.action])


job = dict(algorithm=padded, env="CliffWalking-v1")


# %% integer_array_of_traces
def replacing_traces(q, step, memory, lr, gamma):
    delta = step.reward + gamma * q[step.next_state].max() - q[step.state, step.action]
    memory[step.state, step.action] = 1
    q[:] = q + lr * delta * memory
    memory[:] = memory * gamma * 0.9


job = dict(
    algorithm=replacing_traces,
    memory=lambda q: np.array([[0] * q.shape[1]] * q.shape[0]),
    env=rl.cliff(),
)


# %% one_over_time
def harmonic(q, step, time, gamma):
    alpha = 1 / time
    q[step.state, step.action] += alpha * (
        step.reward + gamma * q[step.next_state].max() - q[step.state, step.action]
    )


job = dict(algorithm=harmonic)


# %% bonus_before_counting
def eager_bonus(q, step, memory, lr, gamma):
    bonus = 0.1 / np.sqrt(memory[step.state, step.action])
    memory[step.state, step.action] += 1
    q[step.state, step.action] += lr * (
        step.reward + bonus + gamma * np.max(q[step.next_state]) - q[step.state, step.action]
    )


job = dict(algorithm=eager_bonus, memory=np.zeros_like)


# %% argmax_for_max
def mixed_up(q, step, lr, gamma):
    s, a, r, s_, *_ = step
    q[s, a] = round(q[s, a] + lr * (r + gamma * np.argmax(q[s_]) - q[s, a]), 2)


job = dict(algorithm=mixed_up, env="Taxi-v4", lr=0.25)

# %% late_global_counter_slows
updates = 0
alpha = 0.5


def counted(q, step, gamma):
    global updates, alpha
    updates += 1
    if updates > 1100:
        alpha *= 0.995
    q[step.state, step.action] += alpha * (
        step.reward + gamma * q[step.next_state].max() - q[step.state, step.action]
    )


job = dict(algorithm=counted, env="CliffWalking-v1")

# %% late_switch_to_sarsa
SWITCH_AT = 1200


def two_phases(q, step, next_action, time, lr, gamma):
    if time == SWITCH_AT:
        print("switching to SARSA")
    if time < SWITCH_AT:
        rl.q_learning(q, step, lr, gamma)
    else:
        rl.sarsa(q, step, next_action, lr, gamma)


job = dict(algorithm=two_phases, env=rl.cliff())


# %% late_square_root_of_negative
def fading_bonus(q, step, time, lr, gamma, horizon=1250):
    bonus = 0.01 * math.sqrt(1 - time / horizon)
    future = 0.0 if step.terminated else max(q[step.next_state])
    q[step.state, step.action] += lr * (
        step.reward + bonus + gamma * future - q[step.state, step.action]
    )


job = dict(algorithm=fading_bonus)


# %% late_history_overflows
def with_history(q, step, memory, time, lr, gamma):
    error = step.reward + gamma * np.max(q[step.next_state]) - q[step.state, step.action]
    memory[time] = error**2
    scale = np.sqrt(memory[max(0, time - 20) : time + 1].mean()) + 1e-8
    q[step.state, step.action] += lr * error / scale


job = dict(algorithm=with_history, memory=lambda q: np.zeros(1024), env=rl.cliff())

# %% late_schedule_runs_out
RATES = [0.5, 0.25, 0.1]


def staged(q, step, time, gamma):
    alpha = RATES[time // 400]
    target = step.reward + gamma * q[step.next_state].max() * (1 - step.terminated)
    q[step.state, step.action] += alpha * (target - q[step.state, step.action])


job = dict(algorithm=staged, env="Taxi-v4")


# %% late_rate_fails_assertion
def linear_rate(q, step, time, gamma):
    alpha = 0.65 - 0.0005 * time
    assert 0 < alpha <= 1, f"bad learning rate {alpha}"
    q[step.state, step.action] *= 1 - alpha
    q[step.state, step.action] += alpha * (step.reward + gamma * max(q[step.next_state]))


job = dict(algorithm=linear_rate, env=rl.cliff())


# %% late_power_of_two_overflows
def halving_bonus(q, step, time, lr, gamma):
    bonus = 1.0 / 2**time
    future = gamma * np.max(q[step.next_state]) if not step.terminated else 0
    q[step.state, step.action] += lr * (step.reward + bonus + future - q[step.state, step.action])


job = dict(algorithm=halving_bonus)


# %% late_typo_in_report
def reporting(q, step, time, lr, gamma):
    td_error = step.reward + gamma * q[step.next_state].max() - q[step.state, step.action]
    q[step.state, step.action] += lr * td_error
    if time > 0 and time % 1400 == 0:
        print("latest error: %.4f" % td_eror)


job = dict(algorithm=reporting, env="CliffWalking-v1")
