"""Model-written answers to the exercises of lesson 10, from the lesson's text."""


# %% check_make_network right sequential
def make_network(inputs, actions):
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, actions)
    )


# %% check_make_network right own_module
class QNetwork(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.fc1 = nn.Linear(inputs, 64)
        self.fc2 = nn.Linear(64, 64)
        self.out = nn.Linear(64, actions)

    def forward(self, x):
        x = torch.relu(self.fc1(x))
        x = torch.relu(self.fc2(x))
        return self.out(x)


def make_network(inputs, actions):
    return QNetwork(inputs, actions)


# %% check_make_network right layers_in_a_loop
def make_network(inputs, actions):
    sizes, layers = [inputs, 64, 64], []
    for before, after in zip(sizes, sizes[1:]):
        layers += [nn.Linear(before, after), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Linear(64, actions))


# %% check_make_network right head_declared_first_and_one_relu
class Net(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.head = nn.Linear(64, actions)
        self.hidden = nn.ModuleList([nn.Linear(inputs, 64), nn.Linear(64, 64)])
        self.relu = nn.ReLU()

    def forward(self, x):
        for layer in self.hidden:
            x = self.relu(layer(x))
        return self.head(x)


def make_network(inputs, actions):
    return Net(inputs, actions)


# %% check_make_network right head_starts_at_zero
def make_network(inputs, actions):
    network = nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, actions)
    )
    nn.init.zeros_(network[-1].weight)
    nn.init.zeros_(network[-1].bias)
    return network


# %% check_make_network right orthogonal_start
def make_network(inputs, actions):
    network = nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, actions)
    )
    for layer in network[::2]:
        nn.init.orthogonal_(layer.weight)
        nn.init.zeros_(layer.bias)
    return network


# %% check_make_network wrong relu_last
def make_network(inputs, actions):
    return nn.Sequential(
        nn.Linear(inputs, 64),
        nn.ReLU(),
        nn.Linear(64, 64),
        nn.ReLU(),
        nn.Linear(64, actions),
        nn.ReLU(),
    )


# %% check_make_network wrong softmax_last
def make_network(inputs, actions):
    return nn.Sequential(
        nn.Linear(inputs, 64),
        nn.ReLU(),
        nn.Linear(64, 64),
        nn.ReLU(),
        nn.Linear(64, actions),
        nn.Softmax(dim=-1),
    )


# %% check_make_network wrong no_relu
def make_network(inputs, actions):
    return nn.Sequential(nn.Linear(inputs, 64), nn.Linear(64, 64), nn.Linear(64, actions))


# %% check_make_network wrong second_relu_forgotten
class QNetwork(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.fc1 = nn.Linear(inputs, 64)
        self.fc2 = nn.Linear(64, 64)
        self.out = nn.Linear(64, actions)

    def forward(self, x):
        x = torch.relu(self.fc1(x))
        x = self.fc2(x)
        return self.out(x)


def make_network(inputs, actions):
    return QNetwork(inputs, actions)


# %% check_make_network wrong second_layer_never_called
class QNetwork(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.fc1 = nn.Linear(inputs, 64)
        self.fc2 = nn.Linear(64, 64)
        self.out = nn.Linear(64, actions)

    def forward(self, x):
        x = torch.relu(self.fc1(x))
        return self.out(x)


def make_network(inputs, actions):
    return QNetwork(inputs, actions)


# %% check_make_network wrong tanh_for_relu
def make_network(inputs, actions):
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, actions)
    )


# %% check_make_network wrong one_hidden_layer
def make_network(inputs, actions):
    return nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, actions))


# %% check_make_network wrong sizes_of_cartpole
def make_network(inputs, actions):
    return nn.Sequential(
        nn.Linear(4, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 2)
    )


# %% check_make_network wrong returns_the_class
class QNetwork(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.fc1 = nn.Linear(inputs, 64)
        self.fc2 = nn.Linear(64, 64)
        self.out = nn.Linear(64, actions)

    def forward(self, x):
        x = torch.relu(self.fc1(x))
        x = torch.relu(self.fc2(x))
        return self.out(x)


def make_network(inputs, actions):
    return QNetwork


# %% check_act right as_hinted
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    if rng.random() < epsilon:
        return int(rng.integers(len(q)))
    return int(q.argmax())


# %% check_act right batch_of_one
def act(network, state, epsilon, rng):
    with torch.inference_mode():
        q = network(torch.as_tensor(state, dtype=torch.float32).unsqueeze(0))
    if rng.random() > epsilon:
        return q.max(1).indices.item()
    return int(rng.choice(q.shape[1]))


# %% check_act right table_of_probabilities
def act(network, state, epsilon, rng):
    q = network(torch.from_numpy(state).float()).detach().numpy()
    chances = np.full(len(q), epsilon / len(q))
    chances[np.argmax(q)] += 1 - epsilon
    return int(rng.choice(len(q), p=chances))


# %% check_act right random_ties_and_eval_mode
def act(network, state, epsilon, rng):
    network.eval()
    q = network(torch.FloatTensor(state)).tolist()
    network.train()
    explore = rng.uniform() < epsilon
    options = [a for a, value in enumerate(q) if explore or value == max(q)]
    return options[rng.integers(len(options))]


# %% check_act right actions_from_the_last_layer
@torch.no_grad()
def act(network, state, epsilon, rng):
    if rng.random() < epsilon:
        return int(rng.integers(network[-1].out_features))
    return network(torch.tensor(state)).argmax().item()


# %% check_act wrong epsilon_reversed
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    if rng.random() > epsilon:
        return int(rng.integers(len(q)))
    return int(q.argmax())


# %% check_act wrong two_actions_assumed
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    if rng.random() < epsilon:
        return int(rng.integers(2))
    return int(q.argmax())


# %% check_act wrong last_action_never_explored
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    if rng.random() < epsilon:
        return int(rng.integers(len(q) - 1))
    return int(q.argmax())


# %% check_act wrong counts_the_state
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    if rng.random() < epsilon:
        return int(rng.integers(len(state)))
    return int(q.argmax())


# %% check_act wrong value_for_action
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    if rng.random() < epsilon:
        return int(rng.integers(len(q)))
    return int(q.max())


# %% check_act right numpy_integer
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    if rng.random() < epsilon:
        return rng.integers(len(q))
    return int(q.argmax())


# %% check_act wrong returns_a_tensor
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    if rng.random() < epsilon:
        return int(rng.integers(len(q)))
    return q.argmax()


# %% check_act wrong length_of_the_batch
def act(network, state, epsilon, rng):
    with torch.inference_mode():
        q = network(torch.as_tensor(state, dtype=torch.float32).unsqueeze(0))
    if rng.random() > epsilon:
        return q.max(1).indices.item()
    return int(rng.choice(len(q)))


# %% check_act wrong explores_only_the_others
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    if rng.random() < epsilon:
        return int(rng.choice([a for a in range(len(q)) if a != q.argmax()]))
    return int(q.argmax())


# %% check_act wrong one_draw_used_twice
def act(network, state, epsilon, rng):
    with torch.no_grad():
        q = network(torch.tensor(state))
    draw = rng.random()
    if draw < epsilon:
        return int(draw * len(q))
    return int(q.argmax())


# %% check_sample right as_hinted
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in rng.integers(len(memory), size=batch_size)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), ended.float()


# %% check_sample right without_replacement
def sample(memory, batch_size, rng):
    chosen = rng.choice(len(memory), batch_size, replace=False)
    states, actions, rewards, nexts, flags = zip(*(memory[i] for i in chosen))
    return (
        torch.FloatTensor(np.stack(states)),
        torch.LongTensor(actions),
        torch.FloatTensor(rewards),
        torch.FloatTensor(np.stack(nexts)),
        torch.FloatTensor(flags),
    )


# %% check_sample right one_at_a_time_into_a_list
def sample(memory, batch_size, rng):
    columns = [[], [], [], [], []]
    for _ in range(batch_size):
        for column, item in zip(columns, memory[rng.integers(len(memory))]):
            column.append(item)
    kinds = [torch.float32, torch.int64, torch.float32, torch.float32, torch.float32]
    return [torch.as_tensor(np.array(c), dtype=kind) for c, kind in zip(columns, kinds)]


# %% check_sample right shuffled_copy_and_named_tuple
from collections import namedtuple

Batch = namedtuple("Batch", "states actions rewards next_states terminated")


def sample(memory, batch_size, rng):
    steps = list(memory)
    rng.shuffle(steps)
    steps = steps[:batch_size]

    def column(k, dtype=torch.float32):
        return torch.stack([torch.tensor(step[k], dtype=dtype) for step in steps])

    return Batch(column(0), column(1, torch.int64), column(2), column(3), column(4))


# %% check_sample wrong drawn_five_times
def sample(memory, batch_size, rng):
    def column(k):
        chosen = rng.integers(len(memory), size=batch_size)
        return torch.tensor(np.array([memory[i][k] for i in chosen]))

    return column(0).float(), column(1), column(2).float(), column(3).float(), column(4).float()


# %% check_sample wrong newest_never_drawn
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in rng.integers(len(memory) - 1, size=batch_size)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), ended.float()


# %% check_sample wrong oldest_never_drawn
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in rng.integers(1, len(memory), size=batch_size)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), ended.float()


# %% check_sample wrong draws_up_to_maxlen
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in rng.integers(memory.maxlen, size=batch_size)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), ended.float()


# %% check_sample wrong only_the_first_few
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in rng.permutation(batch_size)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), ended.float()


# %% check_sample wrong a_run_of_neighbours
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in (rng.integers(len(memory)) + np.arange(batch_size)) % len(memory)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), ended.float()


# %% check_sample wrong own_seeded_generator
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in np.random.default_rng(0).integers(len(memory), size=batch_size)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), ended.float()


# %% check_sample wrong rewards_float64
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in rng.integers(len(memory), size=batch_size)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r, s2.float(), ended.float()


# %% check_sample wrong flags_left_bool
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in rng.integers(len(memory), size=batch_size)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), ended


# %% check_sample wrong states_swapped
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in rng.integers(len(memory), size=batch_size)]
    s2, a, r, s, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), ended.float()


# %% check_sample wrong mask_for_flag
def sample(memory, batch_size, rng):
    steps = [memory[i] for i in rng.integers(len(memory), size=batch_size)]
    s, a, r, s2, ended = (torch.tensor(np.array(column)) for column in zip(*steps))
    return s.float(), a.long(), r.float(), s2.float(), 1 - ended.float()


# %% check_update right as_hinted
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update right gather_and_mse_loss
import torch.nn.functional as F


def update(online, frozen, optimizer, batch, gamma):
    s, a, r, s2, done = batch
    q = online(s).gather(1, a.unsqueeze(1)).squeeze(1)
    best = online(s2).max(1, keepdim=True)[1]
    future = frozen(s2).gather(1, best).squeeze(1).detach()
    loss = F.mse_loss(q, r + gamma * future * (1 - done))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


# %% check_update right one_hot_and_where
def update(online, frozen, optimizer, batch, gamma):
    s, a, r, s2, done = batch
    online.zero_grad()
    q, q_next = online(torch.cat([s, s2])).chunk(2)
    taken = (q * nn.functional.one_hot(a, q.shape[1])).sum(1)
    future = torch.take_along_dim(frozen(s2), q_next.argmax(1)[:, None], 1).flatten()
    y = torch.where(done.bool(), r, r + gamma * future).detach()
    nn.MSELoss()(taken, y).backward()
    optimizer.step()


# %% check_update right row_by_row
def update(online, frozen, optimizer, batch, gamma):
    errors = []
    for s, a, r, s2, done in zip(*batch):
        y = r.item()
        if not done:
            y += gamma * frozen(s2)[online(s2).argmax()].item()
        errors.append((y - online(s)[a]) ** 2)
    optimizer.zero_grad()
    (sum(errors) / len(errors)).backward()
    optimizer.step()


# %% check_update right gradient_cleared_afterwards
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()


# %% check_update wrong ordinary_target
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = frozen(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong roles_swapped
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = frozen(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * online(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong online_does_both
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * online(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong best_of_this_state
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong reward_masked_too
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = (1 - terminated) * (rewards + gamma * frozen(next_states)[rows, best])
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong no_mask
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = rewards + gamma * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong no_zero_grad
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    loss.backward()
    optimizer.step()


# %% check_update wrong zero_grad_after_backward
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    loss.backward()
    optimizer.zero_grad()
    optimizer.step()


# %% check_update wrong square_of_the_mean
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, best]
    loss = (y - online(states)[rows, actions]).mean() ** 2
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong sum_for_mean
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong gamma_fixed
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax(dim=1)
        y = rewards + 0.99 * (1 - terminated) * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong column_against_row
import torch.nn.functional as F


def update(online, frozen, optimizer, batch, gamma):
    s, a, r, s2, done = batch
    q = online(s).gather(1, a.unsqueeze(1))
    best = online(s2).max(1, keepdim=True)[1]
    future = frozen(s2).gather(1, best).squeeze(1).detach()
    loss = F.mse_loss(q, r + gamma * future * (1 - done))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


# %% check_update wrong argmax_without_dim
def update(online, frozen, optimizer, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(next_states).argmax()
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, best]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


# %% check_update wrong huber_loss
import torch.nn.functional as F


def update(online, frozen, optimizer, batch, gamma):
    s, a, r, s2, done = batch
    q = online(s).gather(1, a.unsqueeze(1)).squeeze(1)
    best = online(s2).max(1, keepdim=True)[1]
    future = frozen(s2).gather(1, best).squeeze(1).detach()
    loss = F.smooth_l1_loss(q, r + gamma * future * (1 - done))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


# %% check_my_dqn right as_hinted
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn right count_from_zero
import itertools


def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    updates = 0
    for steps in itertools.count():
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        if steps >= settings.warmup and steps % settings.train_every == 0:
            for group in optimizer.param_groups:
                group["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn right nested_episodes
def my_dqn(env, settings, rng):
    sizes = env.observation_space.shape[0], env.action_space.n
    policy, target = make_network(*sizes), make_network(*sizes)
    target.load_state_dict(policy.state_dict())
    target.eval()
    adam = torch.optim.Adam(policy.parameters(), lr=settings.lr)
    replay = deque([], settings.buffer_size)
    t = n = 0
    while True:
        obs, info = env.reset()
        done = False
        while not done:
            a = act(policy, obs, settings.epsilon, rng)
            new, r, terminated, truncated, info = env.step(a)
            replay.append((obs.copy(), a, float(r), new.copy(), float(terminated)))
            obs, done = new, terminated or truncated
            t += 1
            if t > settings.warmup and t % settings.train_every == 0:
                for group in adam.param_groups:
                    group["lr"] = settings.lr
                update(
                    policy, target, adam, sample(replay, settings.batch_size, rng), settings.gamma
                )
                n += 1
                if n % settings.target_every == 0:
                    target.load_state_dict(policy.state_dict())
            yield policy


# %% check_my_dqn right countdowns_and_a_fresh_copy
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    wait, since_copy = settings.warmup, 0
    while True:
        action = act(network=online, state=state, epsilon=settings.epsilon, rng=rng)
        after, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, after, terminated))
        state = after
        if terminated or truncated:
            state, _ = env.reset()
        wait -= 1
        if wait <= 0:
            wait = settings.train_every
            optimizer.param_groups[0].update(lr=settings.lr)
            batch = sample(memory, batch_size=settings.batch_size, rng=rng)
            update(online, frozen, optimizer, batch, gamma=settings.gamma)
            since_copy += 1
        if since_copy >= settings.target_every:
            frozen, since_copy = copy.deepcopy(online), 0
        yield online


# %% check_my_dqn right copied_weight_by_weight
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online).requires_grad_(False)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and (steps - settings.warmup) % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                for old, new in zip(frozen.parameters(), online.parameters()):
                    old.data.copy_(new.data)
        yield online


# %% check_my_dqn right copy_just_before_the_next_update
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
        yield online


# %% check_my_dqn right copy_tested_at_every_step
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
        if updates % settings.target_every == 0:
            frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong stores_either_ending
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated or truncated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong no_reset_at_time_limit
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong state_never_moves_on
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        if terminated or truncated:
            state, _ = env.reset()
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong first_state_thrown_away
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        if terminated or truncated:
            env.reset()
        state = next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong reset_before_storing
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            next_state, _ = env.reset()
        memory.append((state, action, reward, next_state, terminated))
        state = next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong same_seed_at_every_reset
def my_dqn(env, settings, rng):
    state, _ = env.reset(seed=0)
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset(seed=0)[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong frozen_is_online
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = online
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong shallow_copy
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.copy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong frozen_starts_different
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = make_network(len(state), env.action_space.n)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong copy_counted_in_steps
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if steps % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong copied_backwards
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                online.load_state_dict(frozen.state_dict())
        yield online


# %% check_my_dqn wrong acts_with_frozen
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(frozen, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong lr_set_once
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters(), lr=settings.lr)
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong lr_set_as_an_attribute
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.lr = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong new_adam_at_every_update
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer = torch.optim.Adam(online.parameters(), lr=settings.lr)
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong gamma_read_once
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    gamma = settings.gamma
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong target_every_read_once
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    period = settings.target_every
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % period == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong warmup_counted_by_the_memory
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if len(memory) >= settings.warmup and len(memory) % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong memory_without_limit
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque()
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong yields_only_after_updates
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
            yield online


# %% check_my_dqn wrong trains_on_the_other_steps
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong train_every_read_once
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    period = settings.train_every
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % period == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong batch_size_read_once
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    size = settings.batch_size
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong epsilon_read_once
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    epsilon = settings.epsilon
    steps = updates = 0
    while True:
        action = act(online, state, epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong optimizer_for_frozen
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(frozen.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong reset_pair_kept_whole
def my_dqn(env, settings, rng):
    state = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online


# %% check_my_dqn wrong never_copied
def my_dqn(env, settings, rng):
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates = 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online
