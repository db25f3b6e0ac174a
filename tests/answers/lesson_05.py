"""Model-written answers to the exercises of lesson 05, from the lesson's text."""


# %% check_worth right backwards_loop
def worth(steps, gamma):
    total = 0
    for _ in range(steps):
        total = 1 + gamma * total
    return total


# %% check_worth right geometric_series
def worth(steps, gamma):
    if gamma == 1:
        return steps
    return (1 - gamma**steps) / (1 - gamma)


# %% check_worth right numpy_powers
def worth(steps, gamma):
    return np.sum(gamma ** np.arange(steps))


# %% check_worth right torch_powers
def worth(steps, gamma):
    return (gamma ** torch.arange(steps, dtype=torch.float64)).sum().item()


# %% check_worth wrong one_reward_too_many
def worth(steps, gamma):
    return sum(gamma**t for t in range(steps + 1))


# %% check_worth wrong first_reward_discounted
def worth(steps, gamma):
    return sum(gamma**t for t in range(1, steps + 1))


# %% check_worth wrong divides_by_zero_at_gamma_one
def worth(steps, gamma):
    return (1 - gamma**steps) / (1 - gamma)


# %% check_worth wrong endless_life
def worth(steps, gamma):
    return steps if gamma == 1 else 1 / (1 - gamma)


# %% check_worth wrong series_one_short
def worth(steps, gamma):
    return steps if gamma == 1 else (1 - gamma ** (steps - 1)) / (1 - gamma)


# %% check_target right smallest_mend
def my_target(online, frozen, batch, gamma):
    best_next = frozen(batch.next_state).max(dim=1).values
    over = batch.terminated > 0
    return torch.where(over, batch.reward, batch.reward + gamma * best_next)


# %% check_target right arithmetic_mask
@torch.no_grad()
def my_target(online, frozen, batch, gamma):
    return batch.reward + (1 - batch.terminated) * gamma * torch.max(frozen(batch.next_state), 1)[0]


# %% check_target right adds_where_alive
def my_target(online, frozen, batch, gamma):
    y = batch.reward.clone()
    alive = batch.terminated == 0
    y[alive] += gamma * frozen(batch.next_state).detach().amax(-1)[alive]
    return y


# %% check_target right row_by_row
def my_target(online, frozen, batch, gamma):
    rows = zip(batch.reward, batch.terminated, frozen(batch.next_state))
    return torch.stack([r if over else r + gamma * row.max() for r, over, row in rows])


# %% check_target wrong max_with_no_dim
def my_target(online, frozen, batch, gamma):
    best_next = frozen(batch.next_state).max()
    over = batch.terminated.bool()
    return torch.where(over, batch.reward, batch.reward + gamma * best_next)


# %% check_target wrong still_asks_online
def my_target(online, frozen, batch, gamma):
    best_next = online(batch.next_state).amax(dim=1)
    over = batch.terminated.bool()
    return torch.where(over, batch.reward, batch.reward + gamma * best_next)


# %% check_target wrong still_stops_at_truncation
def my_target(online, frozen, batch, gamma):
    best_next = frozen(batch.next_state).amax(dim=1)
    over = (batch.terminated + batch.truncated).bool()
    return torch.where(over, batch.reward, batch.reward + gamma * best_next)


# %% check_target wrong truncation_cancels_termination
def my_target(online, frozen, batch, gamma):
    best_next = frozen(batch.next_state).amax(dim=1)
    over = batch.terminated.bool() & ~batch.truncated.bool()
    return torch.where(over, batch.reward, batch.reward + gamma * best_next)


# %% check_target wrong online_chooses
def my_target(online, frozen, batch, gamma):
    choice = online(batch.next_state).argmax(dim=1, keepdim=True)
    best_next = frozen(batch.next_state).gather(1, choice).squeeze(1)
    return torch.where(batch.terminated.bool(), batch.reward, batch.reward + gamma * best_next)


# %% check_target wrong column_broadcasts
def my_target(online, frozen, batch, gamma):
    best_next = frozen(batch.next_state).amax(dim=1, keepdim=True)
    return torch.where(batch.terminated.bool(), batch.reward, batch.reward + gamma * best_next)


# %% check_rows_of right back_from_the_newest
def rows_of(buffer, ages):
    newest = (buffer.added - 1) % buffer.size
    return np.where(ages <= newest, newest - ages, newest - ages + buffer.size)


# %% check_rows_of right comprehension
def rows_of(buffer, ages):
    return np.array([(buffer.added - age - 1) % buffer.size for age in ages], dtype=int)


# %% check_rows_of right through_latest_rows
def rows_of(buffer, ages):
    return buffer.latest_rows(len(buffer))[::-1][ages]


# %% check_rows_of right rolled_ring
def rows_of(buffer, ages):
    oldest_first = np.roll(np.arange(buffer.size), -buffer.added)
    return oldest_first[-1 - ages]


# %% check_rows_of wrong off_by_one
def rows_of(buffer, ages):
    return (buffer.added - ages) % buffer.size


# %% check_rows_of wrong never_wraps
def rows_of(buffer, ages):
    return len(buffer) - 1 - ages


# %% check_rows_of wrong counts_forwards
def rows_of(buffer, ages):
    return (buffer.added - 1 + ages) % buffer.size


# %% check_rows_of wrong brackets_missing
def rows_of(buffer, ages):
    return buffer.added - 1 - ages % buffer.size


# %% check_rows_of wrong reflects_below_zero
def rows_of(buffer, ages):
    return np.abs((buffer.added - 1) % buffer.size - ages)


# %% check_rows_of wrong wraps_only_once
def rows_of(buffer, ages):
    rows = buffer.added - 1 - ages
    return np.where(rows >= buffer.size, rows - buffer.size, rows)


# %% check_recent_buffer right pairs_in_one_draw
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        return rows_of(self, rng.integers(len(self), size=(batch_size, 2)).min(axis=1))


# %% check_recent_buffer right later_step_number
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        numbers = rng.integers(self.added - len(self), self.added, size=(2, batch_size))
        return numbers.max(axis=0) % self.size


# %% check_recent_buffer right compares_rows_from_super
class RecentBuffer(ReplayBuffer):
    def age_of(self, rows):
        return (self.added - 1 - rows) % self.size

    def random_rows(self, batch_size, rng):
        one = super().random_rows(batch_size, rng)
        other = super().random_rows(batch_size, rng)
        return np.where(self.age_of(one) < self.age_of(other), one, other)


# %% check_recent_buffer right plain_loop
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        ages = []
        for _ in range(batch_size):
            ages.append(min(int(rng.random() * len(self)), int(rng.random() * len(self))))
        return rows_of(self, np.array(ages))


# %% check_recent_buffer wrong higher_row_taken_for_younger
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        return rng.integers(len(self), size=(2, batch_size)).max(axis=0)


# %% check_recent_buffer wrong ages_returned_as_rows
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        return rng.integers(len(self), size=(2, batch_size)).min(axis=0)


# %% check_recent_buffer wrong keeps_the_older
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        return rows_of(self, rng.integers(len(self), size=(2, batch_size)).max(axis=0))


# %% check_recent_buffer wrong draws_from_empty_rows
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        return rows_of(self, rng.integers(self.size, size=(2, batch_size)).min(axis=0))


# %% check_recent_buffer wrong draws_overwritten_ages
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        return rows_of(self, rng.integers(self.added, size=(2, batch_size)).min(axis=0))


# %% check_recent_buffer wrong one_rival_for_the_whole_batch
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        one = rng.integers(len(self), size=batch_size)
        other = rng.integers(len(self))
        return rows_of(self, np.minimum(one, other))


# %% check_recent_buffer wrong younger_half_of_the_draws
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        ages = np.sort(rng.integers(len(self), size=2 * batch_size))
        return rows_of(self, ages[:batch_size])
