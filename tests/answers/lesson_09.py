"""Model-written answers to the exercises of lesson 09, from the lesson's text."""


# %% check_mended right indexes_by_row
def mended(online, frozen, batch, gamma):
    prediction = online(batch.state)[torch.arange(len(batch.action)), batch.action]
    with torch.no_grad():
        next_value = frozen(batch.next_state).max(dim=1).values
        y = batch.reward + (1 - batch.terminated) * gamma * next_value
    return ((y - prediction) ** 2).mean()


# %% check_mended right columns_and_mse_loss
def mended(online, frozen, batch, gamma):
    prediction = online(batch.state).gather(1, batch.action[:, None])
    y = dqn_target(online, frozen, batch, gamma).detach()
    return torch.nn.functional.mse_loss(prediction, y[:, None])


# %% check_mended right diagonal_and_where
def mended(online, frozen, batch, gamma):
    prediction = online(batch.state)[:, batch.action].diagonal()
    next_value = frozen(batch.next_state).detach().amax(-1)
    y = torch.where(batch.terminated == 1, batch.reward, batch.reward + gamma * next_value)
    return (prediction - y).square().mean()


# %% check_mended right mask_of_the_action
def mended(online, frozen, batch, gamma):
    state, action, reward, next_state, terminated, _ = batch
    q = online(state)
    taken = action.unsqueeze(1) == torch.arange(q.shape[1])
    y = reward + gamma * (1 - terminated) * torch.max(frozen(next_state), 1)[0].detach()
    error = y - (q * taken).sum(dim=1)
    return (error * error).sum() / len(error)


# %% check_mended wrong gather_not_squeezed
def mended(online, frozen, batch, gamma):
    prediction = online(batch.state).gather(1, batch.action.unsqueeze(1))
    with torch.no_grad():
        y = batch.reward + gamma * (1 - batch.terminated) * frozen(batch.next_state).amax(dim=1)
    return ((y - prediction) ** 2).mean()


# %% check_mended wrong still_no_gamma
def mended(online, frozen, batch, gamma):
    prediction = value_of(batch.action, online(batch.state))
    with torch.no_grad():
        y = batch.reward + (1 - batch.terminated) * frozen(batch.next_state).amax(dim=1)
    return ((y - prediction) ** 2).mean()


# %% check_mended wrong still_the_mean_action
def mended(online, frozen, batch, gamma):
    prediction = value_of(batch.action, online(batch.state))
    with torch.no_grad():
        y = batch.reward + gamma * (1 - batch.terminated) * frozen(batch.next_state).mean(dim=1)
    return ((y - prediction) ** 2).mean()


# %% check_mended wrong max_with_no_dim
def mended(online, frozen, batch, gamma):
    prediction = value_of(batch.action, online(batch.state))
    with torch.no_grad():
        y = batch.reward + gamma * (1 - batch.terminated) * frozen(batch.next_state).max()
    return ((y - prediction) ** 2).mean()


# %% check_mended wrong gamma_fixed_at_the_probes_value
def mended(online, frozen, batch, gamma):
    prediction = value_of(batch.action, online(batch.state))
    with torch.no_grad():
        y = batch.reward + 0.5 * (1 - batch.terminated) * frozen(batch.next_state).amax(dim=1)
    return ((y - prediction) ** 2).mean()


# %% check_mended wrong asks_online
def mended(online, frozen, batch, gamma):
    prediction = value_of(batch.action, online(batch.state))
    with torch.no_grad():
        y = batch.reward + gamma * (1 - batch.terminated) * online(batch.next_state).amax(dim=1)
    return ((y - prediction) ** 2).mean()


# %% check_limited_fuel right if_and_else
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        if action == 1 and self.fuel >= 1:
            self.fuel -= 1
        else:
            action = 0
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self.with_gauge(observation), reward, terminated, truncated, info


# %% check_limited_fuel right minimum_and_star
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        burn = min(int(action), self.fuel)
        self.fuel = self.fuel - burn
        observation, *rest = self.env.step(burn)
        return self.with_gauge(observation), *rest


# %% check_limited_fuel right pays_after_super
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        if self.fuel == 0:
            action = 0
        result = super().step(action)
        if action:
            self.fuel -= 1
        return (self.with_gauge(result[0]),) + result[1:]


# %% check_limited_fuel right clamps_the_tank
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        before, self.fuel = self.fuel, max(0, self.fuel - int(action))
        observation, reward, terminated, truncated, info = self.env.step(before - self.fuel)
        observation = np.append(observation, self.fuel / self.tank).astype(np.float32)
        return observation, reward, terminated, truncated, info


# %% check_limited_fuel wrong last_unit_never_fires
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        if action == 1 and self.fuel > 0:
            self.fuel -= 1
        if self.fuel == 0:
            action = 0
        observation, *rest = self.env.step(action)
        return self.with_gauge(observation), *rest


# %% check_limited_fuel wrong fires_on_an_empty_tank
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        if action == 1 and self.fuel > 0:
            self.fuel -= 1
        observation, *rest = self.env.step(action)
        return self.with_gauge(observation), *rest


# %% check_limited_fuel wrong gauge_goes_negative
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        fires = int(action == 1 and self.fuel > 0)
        self.fuel -= action
        observation, *rest = self.env.step(fires)
        return self.with_gauge(observation), *rest


# %% check_limited_fuel wrong gauge_one_step_late
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        fires = int(action == 1 and self.fuel > 0)
        observation, *rest = self.env.step(fires)
        observation = self.with_gauge(observation)
        self.fuel -= fires
        return observation, *rest


# %% check_limited_fuel wrong burns_while_off
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        fires = int(action == 1 and self.fuel > 0)
        self.fuel = max(0, self.fuel - 1)
        observation, *rest = self.env.step(fires)
        return self.with_gauge(observation), *rest


# %% check_limited_fuel wrong truncation_lost
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([*observation, self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        fires = int(action == 1 and self.fuel > 0)
        self.fuel -= fires
        observation, reward, terminated, _, info = self.env.step(fires)
        return self.with_gauge(observation), reward, terminated, False, info


# %% check_lottery right rare_disaster
lottery = rl.TableEnv({0: {0: [(0.8, 0, 1.0, True), (0.2, 0, -4.0, True)]}})

# %% check_lottery right four_equal_tickets
lottery = rl.TableEnv({0: {0: [(1 / 4, 0, prize, True) for prize in (0, 0, 0, 4)]}})

# %% check_lottery right three_prizes
tickets = zip([0.3, 0.4, 0.3], [0.0, 1.0, 6.0])
lottery = rl.TableEnv({0: {0: [(chance, 0, prize, True) for chance, prize in tickets]}})

# %% check_lottery right fair_on_average
rules = {0: {0: []}}
rules[0][0].append((0.1, 0, 9, True))
rules[0][0].append((0.9, 0, -1, True))
lottery = rl.TableEnv(rules)

# %% check_lottery wrong nothing_left_to_chance
lottery = rl.TableEnv({0: {0: [(1.0, 0, 4.0, True)]}})

# %% check_lottery wrong symmetric_prizes
lottery = rl.TableEnv({0: {0: [(0.25, 0, -4.0, True), (0.5, 0, 0.0, True), (0.25, 0, 4.0, True)]}})

# %% check_lottery wrong gap_too_small
lottery = rl.TableEnv({0: {0: [(0.75, 0, 0.0, True), (0.25, 0, 1.0, True)]}})

# %% check_lottery wrong prizes_as_actions
lottery = rl.TableEnv({0: {a: [(1.0, 0, prize, True)] for a, prize in enumerate([0, 0, 0, 4])}})

# %% check_lottery wrong more_than_one_step
lottery = rl.TableEnv({0: {0: [(0.75, 0, 0.0, False), (0.25, 0, 4.0, True)]}})
