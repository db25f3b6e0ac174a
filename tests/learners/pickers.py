"""Action pickers in the styles of many learners, model-written from the manual alone."""


# %% numpy_epsilon_greedy
def choose_action(values, epsilon):
    if np.random.rand() < epsilon:
        return np.random.randint(len(values))
    return np.argmax(values)


job = dict(algorithm=rl.q_learning, explore=choose_action, env=rl.cliff())

# %% action_space_sample
env = gym.make("FrozenLake-v1")
env.action_space.seed(42)


def epsilon_greedy_policy(values, epsilon):
    tradeoff = random.uniform(0, 1)
    if tradeoff > epsilon:
        action = np.argmax(values[:])
    else:
        action = env.action_space.sample()
    return action


job = dict(
    algorithm=rl.q_learning, env=env, explore=epsilon_greedy_policy, epsilon=rl.decay(1.0, 0.1)
)


# %% ties_by_flatnonzero
def fair_greedy(values, epsilon, rng):
    if rng.random() < epsilon:
        return int(rng.integers(values.size))
    return int(rng.choice(np.flatnonzero(values == values.max())))


job = dict(algorithm=rl.sarsa, explore=fair_greedy)

# %% ties_by_comprehension
ACTIONS = [0, 1, 2, 3]


def act(q_row, epsilon):
    if random.random() <= epsilon:
        return random.choice(ACTIONS)
    best = max(q_row)
    return random.choice([a for a in ACTIONS if q_row[a] == best])


job = dict(algorithm=rl.q_learning, explore=act, env="CliffWalking-v1")


# %% ties_collected_in_a_loop
def argmax(values, rng):
    top, ties = float("-inf"), []
    for i in range(len(values)):
        if values[i] > top:
            top, ties = values[i], []
        if values[i] == top:
            ties.append(i)
    return rng.choice(ties)


def policy(values, rng, epsilon):
    return rng.integers(0, len(values)) if rng.binomial(1, epsilon) == 1 else argmax(values, rng)


job = dict(algorithm=rl.dyna_q, explore=policy, planning_steps=3, env=rl.cliff())


# %% epsilon_soft_probabilities
def epsilon_soft(values, epsilon):
    nA = len(values)
    probs = np.full(nA, epsilon / nA, dtype=float)
    probs[values.argmax()] += 1 - epsilon
    return np.random.choice(np.arange(nA), p=probs)


job = dict(algorithm=rl.sarsa, explore=epsilon_soft, env="Taxi-v4", epsilon=0.1)


# %% stable_softmax
def softmax(x):
    e = np.exp(x - np.max(x))
    return e / e.sum()


def boltzmann(values, rng, temperature=1.0):
    return rng.choice(len(values), p=softmax(values / temperature))


job = dict(algorithm=rl.q_learning, explore=boltzmann, temperature=0.5, env="CliffWalking-v1")

# %% softmax_roulette_wheel
TAU = 0.2


def roulette(values, rng):
    weights = [math.exp(v / TAU) for v in values]
    spin = rng.random() * sum(weights)
    running = 0
    for action, weight in enumerate(weights):
        running += weight
        if spin < running:
            return action
    return len(values) - 1


job = dict(algorithm=rl.double_q_learning, explore=roulette, initial=0.5)

# %% gumbel_lambda
job = dict(
    algorithm=rl.q_learning,
    explore=lambda values, rng, tau=0.3: np.argmax(values / tau + rng.gumbel(size=values.shape)),
    env=rl.cliff(),
)


# %% fading_randn_noise
def noisy(values, episode):
    return np.argmax(values + np.random.randn(1, len(values)) * (1.0 / (episode + 1)))


job = dict(algorithm=rl.q_learning, explore=noisy, lr=0.8, gamma=0.95)

# %% exponential_epsilon_config
from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    start: float = 1.0
    end: float = 0.01
    rate: float = 0.02

    def value(self, episode):
        return self.end + (self.start - self.end) * np.exp(-self.rate * episode)


schedule = Schedule()


def decaying(values, episode, rng):
    return rl.epsilon_greedy(values, schedule.value(episode), rng)


job = dict(algorithm=rl.q_learning, explore=decaying, initial=0.2)


# %% ucb_counts_in_memory
def ucb(values, state, memory, c=2.0):
    counts = memory[state]
    if (counts == 0).any():
        action = np.where(counts == 0)[0][0]
    else:
        action = np.argmax(values + c * np.sqrt(np.log(counts.sum()) / counts))
    counts[action] += 1
    return action


job = dict(algorithm=rl.q_learning, explore=ucb, memory=np.zeros_like, c=0.5)


# %% posterior_noise_shared_counts
def counting_rule(q, step, memory, gamma):
    memory[step.state, step.action] += 1
    rl.q_learning(q, step, 1 / memory[step.state, step.action], gamma)


def thompson(values, state, memory, rng):
    return rng.normal(loc=values, scale=1 / np.sqrt(memory[state] + 1)).argmax()


job = dict(algorithm=counting_rule, explore=thompson, memory=lambda q: np.zeros(q.shape))


# %% taxi_legal_actions
def legal_only(values, mask, epsilon, rng):
    legal = np.nonzero(mask == 1)[0]
    if rng.random() < epsilon:
        return rng.choice(legal)
    return legal[np.argmax(values[legal])]


job = dict(algorithm=rl.q_learning, explore=legal_only, env="Taxi-v4")


# %% taxi_masked_softmax
def masked_softmax(values, mask, rng, beta=2):
    logits = np.where(mask, beta * values, -np.inf)
    p = np.exp(logits - logits.max())
    return np.searchsorted(np.cumsum(p / p.sum()), rng.random())


job = dict(algorithm=rl.sarsa, explore=masked_softmax, env="Taxi-v4")

# %% never_walk_into_a_wall
LEFT, DOWN, RIGHT, UP = range(4)


def inside_the_lake(values, state, epsilon, rng):
    row, col = state // 4, state % 4
    allowed = {LEFT: col > 0, DOWN: row < 3, RIGHT: col < 3, UP: row > 0}
    moves = [move for move, ok in allowed.items() if ok]
    rng.shuffle(moves)
    if rng.random() < epsilon:
        return moves[0]
    return max(moves, key=lambda move: values[move])


job = dict(
    algorithm=rl.q_learning,
    explore=inside_the_lake,
    env=rl.frozen_lake("SFFF\nFHFH\nFFFH\nHFFG", slippery=False),
)

# %% top_k_partial
import functools


def top_k(values, rng, k):
    ranked = np.argsort(values)[::-1]
    return ranked[rng.integers(k)]


job = dict(algorithm=rl.q_learning, explore=functools.partial(top_k, k=2), env="Taxi-v4")


# %% picker_factory
def make_policy(eps, n_actions):
    def policy_fn(values):
        weights = [eps / n_actions] * n_actions
        weights[list(values).index(max(values))] += 1 - eps
        return random.choices(range(n_actions), weights=weights)[0]

    return policy_fn


job = dict(algorithm=rl.sarsa, explore=make_policy(0.15, 4), env=rl.cliff())


# %% random_while_row_is_blank
def blank_means_random(values, epsilon, rng):
    if rng.uniform(0, 1) < epsilon or np.allclose(values, values[0]):
        return rng.permutation(len(values))[0]
    return values.argmax().item()


job = dict(algorithm=rl.q_learning, explore=blank_means_random, env=rl.frozen_lake("SFF\nFFH\nFFG"))


# %% sticky_exploration
def sticky(values, memory, epsilon, rng, longest=5):
    if memory["left"] > 0:
        memory["left"] -= 1
        return memory["action"]
    if rng.random() < epsilon:
        memory["action"] = int(rng.integers(len(values)))
        memory["left"] = min(longest, rng.geometric(0.5)) - 1
        return memory["action"]
    return int(np.argmax(values))


job = dict(
    algorithm=rl.q_learning,
    explore=sticky,
    memory=lambda q: {"left": 0, "action": None},
    env=rl.cliff(),
)


# %% callable_strategy_object
class DecayingGreedy:
    def __init__(self, epsilon=1.0, factor=0.997, floor=0.05):
        self.epsilon, self.factor, self.floor = epsilon, factor, floor

    def __call__(self, values, rng):
        self.epsilon = max(self.floor, self.epsilon * self.factor)
        if rng.random() < self.epsilon:
            return rng.integers(len(values))
        return np.argmax(values)


job = dict(algorithm=rl.q_learning, explore=DecayingGreedy(), env="CliffWalking-v1")


# %% network_boltzmann
def warm_then_cool(values, time, rng):
    temperature = max(0.1, 1 - time / 1000)
    z = np.asarray(values, dtype=np.float64) / temperature
    z = np.exp(z - z.max())
    return np.argmax(rng.multinomial(1, z / z.sum()))


job = dict(algorithm=rl.q_network, explore=warm_then_cool, env="FrozenLake-v1")

# %% own_global_generator
generator = np.random.default_rng(2024)
tally = {"explore": 0, "exploit": 0}


def tallied(values, epsilon):
    kind = "explore" if generator.random() < epsilon else "exploit"
    tally[kind] += 1
    return generator.integers(4) if kind == "explore" else np.argmax(values)


job = dict(algorithm=rl.q_learning, explore=tallied, env=rl.cliff())


# %% noise_added_in_place
def jitter(values, rng, sigma=0.01):
    values += rng.normal(0, sigma, len(values))
    return np.argmax(values)


job = dict(algorithm=rl.q_learning, explore=jitter)


# %% randint_includes_the_end
def off_by_one(values, epsilon):
    if random.random() < epsilon:
        return random.randint(0, len(values))
    return int(np.argmax(values))


job = dict(algorithm=rl.q_learning, explore=off_by_one)


# %% proportional_to_zeros
def proportional(values, rng):
    return rng.choice(4, p=values / np.sum(values))


job = dict(algorithm=rl.q_learning, explore=proportional)

# %% ucb_log_of_time_zero
N = [[0] * 4 for _ in range(16)]


def upper_bound(values, state, time):
    scores = [values[a] + math.sqrt(2 * math.log(time) / (N[state][a] + 1)) for a in range(4)]
    action = scores.index(max(scores))
    N[state][action] += 1
    return action


job = dict(algorithm=rl.q_learning, explore=upper_bound)

# %% prints_what_it_picks
NAMES = ("up", "right", "down", "left")


def narrated(values, epsilon, rng, episode, verbose=True):
    action = rl.epsilon_greedy(values, epsilon, rng)
    if verbose and episode < 2:
        print("values", values, "->", NAMES[action])
    return action


job = dict(algorithm=rl.sarsa, explore=narrated, env="CliffWalking-v1", max_steps=30)


# %% late_end_of_random_phase
def explore_then_commit(values, time, rng, random_steps=1100):
    if time < random_steps:
        return rng.integers(len(values))
    return max(range(len(values)), key=values.__getitem__)


job = dict(algorithm=rl.q_learning, explore=explore_then_commit, env=rl.cliff())


# %% late_temperature_hits_zero
def annealed(values, time, rng):
    temperature = (1200 - time) / 1200
    beta = 1 / temperature
    p = np.exp(beta * (values - values.max()))
    return rng.choice(len(p), p=p / p.sum())


job = dict(algorithm=rl.q_learning, explore=annealed, initial=0.1)


# %% late_negative_probability
def linear_soft(values, time, rng):
    eps = 1.0 - 0.0008 * time
    p = np.zeros(len(values)) + eps / len(values)
    p[np.argmax(values)] += 1 - eps
    return rng.choice(len(values), p=p)


job = dict(algorithm=rl.sarsa, explore=linear_soft, env=rl.cliff())


# %% late_negative_noise_scale
def shrinking_noise(values, time, rng):
    sigma = 0.55 - time / 2000
    return int(np.argmax([v + rng.normal(0, sigma) for v in values]))


job = dict(algorithm=rl.q_learning, explore=shrinking_noise)


# %% late_missing_return
def phased(values, time, rng):
    if time < 500:
        return rl.epsilon_greedy(values, 0.9, rng)
    elif time < 1300:
        return rl.epsilon_greedy(values, 0.3, rng)
    else:
        rl.epsilon_greedy(values, 0.05, rng)


job = dict(algorithm=rl.q_learning, explore=phased, env="Taxi-v4")


# %% late_nonlocal_counter
def make_restarter(period):
    calls = 0

    def restarter(values, rng):
        nonlocal calls
        calls += 1
        eps = 1.0 if calls >= period and calls % period < 100 else 0.1
        return rng.integers(len(values)) if rng.random() < eps else values.argmax()

    return restarter


job = dict(algorithm=rl.q_learning, explore=make_restarter(1150), env="CliffWalking-v1")

# %% late_stage_missing_from_dict
EPSILON_BY_STAGE = {0: 1.0, 1: 0.5, 2: 0.2, 3: 0.05}


def by_stage(values, time, rng):
    if rng.random() < EPSILON_BY_STAGE[int(time / 350)]:
        return math.floor(rng.random() * len(values))
    return np.argmax(values)


job = dict(algorithm=rl.double_q_learning, explore=by_stage, env=rl.cliff())
