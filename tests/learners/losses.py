"""Losses, targets, networks, optimizers and buffers, model-written from the manual alone."""


# %% mse_with_gather
def compute_loss(policy_net, frozen, batch, gamma):
    q = policy_net(batch.state).gather(1, batch.action.unsqueeze(1)).squeeze(1)
    with torch.no_grad():
        next_q = frozen(batch.next_state).max(1)[0]
    return F.mse_loss(q, batch.reward + gamma * next_q * (1 - batch.terminated))


job = dict(algorithm=compute_loss, lr=1e-3)

# %% huber_non_final_mask
GAMMA = 0.99
device = torch.device("cpu")


def optimize_model(online, frozen, batch):
    alive = batch.terminated == 0
    chosen = online(batch.state).gather(1, batch.action.view(-1, 1))
    future = torch.zeros(len(batch.reward), device=device)
    with torch.no_grad():
        future[alive] = frozen(batch.next_state[alive]).max(1).values
    criterion = nn.SmoothL1Loss()
    return criterion(chosen, (future * GAMMA + batch.reward).unsqueeze(1))


job = dict(algorithm=optimize_model, optimizer=torch.optim.AdamW, target_every=10)

# %% fancy_indexing_done_mask
loss_fn = nn.MSELoss()


def calc_loss(online, frozen, batch, gamma):
    states, actions, rewards, next_states, dones, _ = batch
    predicted = online(states)[torch.arange(states.size(0)), actions]
    next_values = frozen(next_states).max(dim=1)[0]
    next_values[dones.bool()] = 0.0
    return loss_fn(predicted, rewards + gamma * next_values.detach())


job = dict(algorithm=calc_loss)


# %% columns_everywhere
def learn(online, frozen, batch, gamma):
    a = batch.action.long().view(-1, 1)
    r = batch.reward.float().view(-1, 1)
    done = torch.logical_or(batch.terminated, batch.truncated).float().view(-1, 1)
    y = r + gamma * frozen(batch.next_state).detach().max(1, keepdim=True)[0] * (1 - done)
    return (torch.gather(online(batch.state), dim=1, index=a) - y).pow(2).mean()


job = dict(algorithm=learn, max_steps=15)


# %% one_hot_actions
def one_hot_loss(online, frozen, batch, gamma, delta=1.0):
    q_all = online(batch.state)
    q = torch.sum(q_all * F.one_hot(batch.action, num_classes=q_all.shape[-1]), dim=-1)
    best, _ = torch.max(frozen(batch.next_state), dim=-1)
    y = torch.where(batch.terminated > 0.5, batch.reward, batch.reward + gamma * best)
    return F.huber_loss(q, y.detach(), delta=delta)


job = dict(algorithm=one_hot_loss, delta=0.5, env="Acrobot-v1")


# %% target_rows_in_a_loop
def fit_rows(online, frozen, batch, gamma):
    current = online(batch.state)
    wanted = current.detach().clone()
    future = frozen(batch.next_state).detach()
    for i in range(len(wanted)):
        if batch.terminated[i]:
            wanted[i][batch.action[i]] = batch.reward[i]
        else:
            wanted[i][batch.action[i]] = batch.reward[i] + gamma * torch.max(future[i])
    return F.mse_loss(current, wanted)


job = dict(algorithm=fit_rows, hidden=(24, 24))

# %% double_dqn_config_dict
HP = {"gamma": 0.98, "double": True, "reward_scale": 0.1}


def td_loss(online, frozen, batch):
    rows = range(batch.state.shape[0])
    with torch.no_grad():
        chooser = online if HP["double"] else frozen
        best = chooser(batch.next_state).argmax(1)
        y = HP["reward_scale"] * batch.reward + HP["gamma"] * frozen(batch.next_state)[
            rows, best
        ] * (1.0 - batch.terminated)
    return F.smooth_l1_loss(online(batch.state)[rows, batch.action], y)


job = dict(algorithm=td_loss, target_every=20)


# %% huber_by_hand
def huber(x, k=1.0):
    return torch.where(x.abs() < k, 0.5 * x**2, k * (x.abs() - 0.5 * k))


def robust(online, frozen, batch, gamma, target):
    y = target(online, frozen, batch, gamma).detach()
    return huber(y - value_of(batch.action, online(batch.state))).mean()


job = dict(algorithm=robust, target=rl.double_target, network=rl.DuelingNetwork)

# %% weight_penalty_dataclass
from dataclasses import dataclass


@dataclass
class Args:
    gamma: float = 0.99
    l2: float = 1e-4


args = Args()


def regularised(online, frozen, batch):
    loss = rl.dqn(online, frozen, batch, args.gamma, rl.dqn_target)
    loss += args.l2 * sum(p.square().sum() for p in online.parameters())
    return loss


job = dict(algorithm=regularised)

# %% conservative_penalty
from functools import partial


def conservative(online, frozen, batch, gamma, alpha):
    q_all = online(batch.state)
    q = q_all.take_along_dim(batch.action[:, None], dim=1).flatten()
    y = rl.dqn_target(online, frozen, batch, gamma).data
    return 0.5 * F.mse_loss(q, y) + alpha * (torch.logsumexp(q_all, dim=1) - q).mean()


job = dict(algorithm=partial(conservative, alpha=0.2))


# %% soft_update_inside_loss
def polyak(online, frozen, batch, gamma, tau=0.01):
    for slow, fast in zip(frozen.parameters(), online.parameters()):
        slow.data.copy_(tau * fast.data + (1.0 - tau) * slow.data)
    y = rl.dqn_target(online, frozen, batch, gamma).detach()
    return F.mse_loss(value_of(batch.action, online(batch.state)), y)


job = dict(algorithm=polyak, target_every=10_000)


# %% online_row_target
def one_step(net, batch, gamma):
    q = net(batch.state)
    wanted = q.clone().detach()
    best_next = net(batch.next_state).max().item()
    wanted[0, batch.action.item()] = batch.reward.item() + (
        0 if batch.terminated.item() else gamma * best_next
    )
    return torch.sum(torch.square(wanted - q))


job = dict(algorithm=one_step, env="FrozenLake-v1", lr=0.1)


# %% online_semi_gradient
def semi_gradient(net, batch, gamma):
    q = value_of(batch.action, net(batch.state))
    with torch.no_grad():
        delta = batch.reward + gamma * (1 - batch.terminated) * net(batch.next_state).amax(-1) - q
    return -(delta.clamp(-1, 1) * q).sum()


job = dict(algorithm=semi_gradient, lr=0.01)


# %% noisy_states_from_rng
def augmented(online, frozen, batch, gamma, rng, noise=0.02):
    jitter = torch.as_tensor(rng.normal(0, noise, size=batch.state.shape), dtype=torch.float32)
    return rl.dqn(
        online, frozen, batch._replace(state=batch.state + jitter), gamma, rl.double_target
    )


job = dict(algorithm=augmented)


# %% decorated_double_target
@torch.no_grad()
def ddqn_target(online, frozen, batch, gamma):
    picks = torch.argmax(online(batch.next_state), dim=1, keepdim=True)
    worth = frozen(batch.next_state).gather(1, picks).squeeze()
    return batch.reward + gamma * worth.masked_fill(batch.terminated.bool(), 0.0)


job = dict(algorithm=rl.dqn, target=ddqn_target, target_every=25)

# %% clipped_double_lambda
job = dict(
    algorithm=rl.dqn,
    target=lambda online, frozen, batch, gamma: (
        batch.reward.clamp(-1, 1)
        + gamma
        * ~batch.terminated.bool()
        * torch.min(online(batch.next_state), frozen(batch.next_state)).max(-1).values
    ),
    env=rl.pendulum(torques=5),
)


# %% softmax_target_closure
def make_soft_target(temperature):
    def soft_target(online, frozen, batch, gamma):
        q = frozen(batch.next_state)
        v = torch.einsum("ba,ba->b", F.softmax(q / temperature, dim=1), q)
        return batch.reward + gamma * (1 - batch.terminated) * v

    return soft_target


job = dict(algorithm=rl.dqn, target=make_soft_target(0.5))


# %% expected_sarsa_target
def expected_target(online, frozen, batch, gamma, epsilon):
    q = frozen(batch.next_state)
    probs = torch.full_like(q, epsilon / q.size(1))
    probs.scatter_(1, q.argmax(1, keepdim=True), 1 - epsilon + epsilon / q.size(1))
    return batch.reward + gamma * (1 - batch.terminated) * (probs * q).sum(1)


job = dict(algorithm=rl.dqn, target=expected_target)


# %% munchausen_target
def munchausen(online, frozen, batch, gamma, tau=0.03, scale=0.9):
    log_pi = F.log_softmax(frozen(batch.state) / tau, dim=1)
    bonus = scale * torch.clamp(tau * value_of(batch.action, log_pi), min=-1, max=0)
    soft_v = tau * torch.logsumexp(frozen(batch.next_state) / tau, 1)
    return batch.reward + bonus + gamma * (1 - batch.terminated) * soft_v


job = dict(algorithm=rl.dqn, target=munchausen, tau=0.1)


# %% target_through_numpy
def numpy_target(online, frozen, batch, gamma):
    next_q = frozen(batch.next_state).detach().cpu().numpy()
    rewards, dones = batch.reward.numpy(), batch.terminated.numpy()
    return torch.FloatTensor(
        [r if d else r + gamma * np.max(row) for r, d, row in zip(rewards, dones, next_q)]
    )


job = dict(algorithm=rl.dqn, target=numpy_target)


# %% three_named_layers
class DQN(nn.Module):
    def __init__(self, n_observations, n_actions):
        super().__init__()
        self.fc1 = nn.Linear(n_observations, 32)
        self.fc2 = nn.Linear(32, 32)
        self.out = nn.Linear(32, n_actions)

    def forward(self, x):
        x = F.relu(self.fc1(x))
        x = F.relu(self.fc2(x))
        return self.out(x)


job = dict(algorithm=rl.dqn, network=DQN, optimizer=torch.optim.RMSprop, lr=5e-4)


# %% sequential_with_layer_norm
class Normed(nn.Sequential):
    def __init__(self, inputs, actions, hidden=(32, 32)):
        sizes = [inputs, *hidden]
        layers = []
        for n_in, n_out in zip(sizes, sizes[1:]):
            layers += [nn.Linear(n_in, n_out), nn.LayerNorm(n_out), nn.ReLU(inplace=True)]
        super().__init__(*layers, nn.Linear(sizes[-1], actions))


job = dict(algorithm=rl.dqn, network=Normed, hidden=(32, 16))


# %% network_from_a_function
def build_model(inputs, actions):
    return nn.Sequential(nn.Linear(inputs, 48), nn.Tanh(), nn.Linear(48, actions))


job = dict(algorithm=rl.dqn, network=build_model, env="MountainCar-v0")


# %% dropout_network
class WithDropout(nn.Module):
    def __init__(self, inputs, actions, hidden, p=0.2):
        super().__init__()
        self.net = nn.Sequential(
            nn.Linear(inputs, hidden[0]),
            nn.Dropout(p),
            nn.LeakyReLU(0.1),
            nn.Linear(hidden[0], actions),
        )

    def forward(self, x):
        return self.net(x.float())


job = dict(algorithm=rl.dqn, network=WithDropout)


# %% orthogonal_residual_dueling
def layer_init(layer, gain=np.sqrt(2)):
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


class ResidualDueling(nn.Module):
    def __init__(self, inputs, actions, hidden):
        super().__init__()
        width = hidden[0]
        self.stem = layer_init(nn.Linear(inputs, width))
        self.blocks = nn.ModuleList(layer_init(nn.Linear(width, width)) for _ in hidden)
        self.heads = layer_init(nn.Linear(width, 1 + actions), gain=0.01)

    def forward(self, x):
        x = self.stem(x)
        for block in self.blocks:
            x = x + F.gelu(block(x))
        out = self.heads(x)
        v, adv = out[:, :1], out[:, 1:]
        return v + adv - adv.mean(-1, keepdim=True)


job = dict(algorithm=rl.dqn, network=ResidualDueling, hidden=(16, 16), lr=1e-3)


# %% noisy_linear_head
class NoisyLinear(nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        self.mu = nn.Parameter(torch.empty(n_out, n_in).uniform_(-1, 1) / math.sqrt(n_in))
        self.sigma = nn.Parameter(torch.full((n_out, n_in), 0.017))

    def forward(self, x):
        if self.training:
            return F.linear(x, self.mu + self.sigma * torch.randn_like(self.sigma))
        return F.linear(x, self.mu)


class NoisyNet(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.register_buffer("scale", torch.tensor([2.4, 3.0, 0.21, 3.0]))
        self.first = nn.Linear(inputs, 32)
        self.last = NoisyLinear(32, actions)

    def forward(self, x):
        return self.last(self.first(x / self.scale).relu())


job = dict(algorithm=rl.dqn, network=NoisyNet, epsilon=0.0)


# %% small_convolution
class TinyConv(nn.Module):
    def __init__(self, shape, actions):
        super().__init__()
        self.image = tuple(shape[-2:])
        self.conv = nn.Conv2d(int(np.prod(shape[:-2])), 4, kernel_size=3, padding=1)
        self.fc = nn.Linear(4 * math.prod(self.image), actions)

    def forward(self, x):
        x = torch.relu(self.conv(x.reshape(x.size(0), -1, *self.image)))
        return self.fc(x.view(x.size(0), -1))


job = dict(algorithm=rl.dqn, network=TinyConv, env=rl.Catch(), buffer_size=200)

# %% quantile_regression
N_QUANTILES = 5
TAUS = (torch.arange(N_QUANTILES) + 0.5) / N_QUANTILES


class QuantileNet(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.actions = actions
        self.mlp = nn.Sequential(
            nn.Linear(inputs, 32), nn.ELU(), nn.Linear(32, actions * N_QUANTILES)
        )

    def quantiles(self, x):
        return self.mlp(x).view(-1, self.actions, N_QUANTILES)

    def forward(self, x):
        return self.quantiles(x).mean(2)


def pinball(online, frozen, batch, gamma):
    rows = np.arange(len(batch.action))
    theta = online.quantiles(batch.state)[rows, batch.action]
    with torch.no_grad():
        z = frozen.quantiles(batch.next_state)
        y = (
            batch.reward[:, None]
            + gamma * (1 - batch.terminated[:, None]) * z[rows, z.mean(2).argmax(1)]
        )
    u = y.unsqueeze(2) - theta.unsqueeze(1)
    return (u * (TAUS - (u < 0).float())).mean()


job = dict(algorithm=pinball, network=QuantileNet)

# %% adamw_amsgrad_partial
import functools

job = dict(
    algorithm=rl.dqn,
    optimizer=functools.partial(torch.optim.AdamW, amsgrad=True, weight_decay=0.05),
    lr=1e-3,
)

# %% momentum_lambda
job = dict(
    algorithm=rl.dqn,
    optimizer=lambda params, lr: torch.optim.SGD(params, lr=lr, momentum=0.9, nesterov=True),
    lr=0.002,
)


# %% adam_with_norm_clipping
class ClippedAdam(torch.optim.Adam):
    def step(self, closure=None):
        for group in self.param_groups:
            nn.utils.clip_grad_norm_(group["params"], max_norm=0.5)
        return super().step(closure)


job = dict(algorithm=rl.dqn, optimizer=ClippedAdam)


# %% sign_descent_by_hand
class SignSGD(torch.optim.Optimizer):
    def __init__(self, params, lr=1e-3):
        super().__init__(params, dict(lr=lr))

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for p in group["params"]:
                if p.grad is not None:
                    p -= group["lr"] * p.grad.sign()


job = dict(algorithm=rl.dqn, optimizer=SignSGD, lr=rl.decay(0.003, 0.0005))


# %% buffer_with_newest_step
class CombinedReplay(rl.ReplayBuffer):
    def random_rows(self, batch_size, rng):
        rows = rng.choice(len(self), batch_size, replace=False)
        rows[-1] = (self.added - 1) % self.size
        return rows


job = dict(algorithm=rl.dqn, buffer=CombinedReplay, buffer_size=64)


# %% buffer_favours_endings
class EndingsFirst(rl.ReplayBuffer):
    def __init__(self, size, example):
        super().__init__(size, example)
        self.priority = np.zeros(size)

    def add(self, step):
        self.priority[self.added % self.size] = 5.0 if step[4] else 1.0
        super().add(step)

    def random_rows(self, batch_size, rng, alpha=0.6):
        p = self.priority[: len(self)] ** alpha
        return rng.choice(len(self), size=batch_size, p=p / p.sum())


job = dict(algorithm=rl.dqn, buffer=EndingsFirst, buffer_size=100)


# %% buffer_from_scratch
class Memory:
    def __init__(self, capacity, example):
        self.columns = [np.zeros((capacity,) + x.shape, dtype=x.dtype) for x in example]
        self.capacity = capacity
        self.position = 0
        self.full = False

    def __len__(self):
        return self.capacity if self.full else self.position

    def add(self, step):
        for i in range(len(step)):
            self.columns[i][self.position] = step[i]
        self.position = (self.position + 1) % self.capacity
        self.full = self.full or self.position == 0

    def random_rows(self, batch_size, rng):
        return np.array(random.sample(range(len(self)), batch_size))


job = dict(algorithm=rl.dqn, buffer=Memory, buffer_size=80)


# %% dqn_with_softmax_picker
def sample_softmax(values, rng, temperature=0.5):
    p = torch.softmax(torch.as_tensor(values).double() / temperature, dim=0).numpy()
    return rng.choice(len(p), p=p)


job = dict(algorithm=rl.dqn, explore=sample_softmax)

# %% logs_and_prints_loss
losses = []


def logged_loss(online, frozen, batch, gamma, target):
    loss = rl.dqn(online, frozen, batch, gamma, target)
    losses.append(loss.item())
    if len(losses) % 50 == 0:
        print(f"update {len(losses)}: mean loss {np.mean(losses[-50:]):.4f}")
    return loss


job = dict(algorithm=logged_loss)


# %% broadcast_slip
def mismatched(online, frozen, batch, gamma):
    q = online(batch.state).gather(1, batch.action.unsqueeze(-1))
    y = batch.reward + gamma * frozen(batch.next_state).max(1)[0].detach() * (1 - batch.terminated)
    return ((q - y) ** 2).mean()


job = dict(algorithm=mismatched)


# %% max_over_batch_no_detach
def leaky(online, frozen, batch, gamma):
    y = batch.reward + gamma * torch.max(online(batch.next_state))
    return F.mse_loss(y, value_of(batch.action, online(batch.state)))


job = dict(algorithm=leaky)


# %% forgot_the_mean
def unreduced(online, frozen, batch, gamma):
    y = rl.dqn_target(online, frozen, batch, gamma).detach()
    return (value_of(batch.action, online(batch.state)) - y) ** 2


job = dict(algorithm=unreduced)


# %% standardised_constant_reward
def standardised(online, frozen, batch, gamma):
    r = (batch.reward - batch.reward.mean()) / batch.reward.std()
    return r + gamma * (1 - batch.terminated) * frozen(batch.next_state).max(1)[0]


job = dict(algorithm=rl.dqn, target=standardised)


# %% layers_in_a_plain_list
class Unregistered(nn.Module):
    def __init__(self, inputs, actions, hidden):
        super().__init__()
        self.layers = [nn.Linear(a, b) for a, b in zip((inputs, *hidden), hidden)]
        self.head = nn.Linear(hidden[-1], actions)

    def forward(self, x):
        for layer in self.layers:
            x = torch.relu(layer(x))
        return self.head(x)


job = dict(algorithm=rl.dqn, network=Unregistered, hidden=(16, 16))

# %% late_global_switch_to_huber
n_updates = 0


def switching(online, frozen, batch, gamma):
    global n_updates
    n_updates += 1
    criterion = F.mse_loss if n_updates < 100 else F.smooth_l1_loss
    y = rl.dqn_target(online, frozen, batch, gamma).detach()
    return criterion(value_of(batch.action, online(batch.state)), y)


job = dict(algorithm=switching)


# %% late_longer_horizon
def growing_horizon(online, frozen, batch, gamma, time):
    discount = gamma if time > 110 else 0.5
    return batch.reward + discount * (1 - batch.terminated) * frozen(batch.next_state).amax(1)


job = dict(algorithm=rl.dqn, target=growing_horizon, target_every=5)


# %% late_log_of_zero_weight
def annealed_entropy(online, frozen, batch, gamma, time):
    weight = 0.01 * math.log(125 - time)
    q = online(batch.state)
    entropy = torch.distributions.Categorical(logits=q).entropy().mean()
    y = rl.dqn_target(online, frozen, batch, gamma).detach()
    return F.mse_loss(value_of(batch.action, q), y) - weight * entropy


job = dict(algorithm=annealed_entropy)

# %% late_loss_history_is_full
history = np.zeros(120)


def recorded(net, batch, gamma, time):
    loss = rl.q_network(net, batch, gamma)
    history[time] = float(loss.detach())
    return loss


job = dict(algorithm=recorded, env="FrozenLake-v1")


# %% late_buffer_forgets_to_wrap
class NoWrap(rl.ReplayBuffer):
    def add(self, step):
        for column, value in zip(self.columns, step):
            column[self.added] = value
        self.added += 1


job = dict(algorithm=rl.dqn, buffer=NoWrap, buffer_size=128)


# %% late_optimizer_slows_down
class StepDownSGD(torch.optim.SGD):
    def __init__(self, params, lr):
        super().__init__(params, lr=lr)
        self.count = 0

    def step(self):
        self.count += 1
        if self.count > 95:
            for group in self.param_groups:
                for p in group["params"]:
                    p.grad.mul_(0.1)
        super().step()


job = dict(algorithm=rl.dqn, optimizer=StepDownSGD, lr=0.01)


# %% late_debug_print_needs_detach
def inspected(online, frozen, batch, gamma, target, evaluate_at=100):
    q = value_of(batch.action, online(batch.state))
    inspected.calls += 1
    if inspected.calls == evaluate_at:
        print("mean Q:", q.numpy().mean())
    return F.mse_loss(q, target(online, frozen, batch, gamma).detach())


inspected.calls = 0
job = dict(algorithm=inspected)


# %% late_buffer_prefers_recent
class RecentLater(rl.ReplayBuffer):
    def random_rows(self, batch_size, rng):
        oldest = len(self) - 30 if len(self) > 115 else 0
        return rng.integers(oldest, len(self), batch_size)


job = dict(algorithm=rl.dqn, buffer=RecentLater)
