"""Model-written answers to the exercises of lesson 07, from the lesson's text."""

# %% check_three_q_values right sums_written_out
three_q_values = [10 + 1 - 3, 10 + 2 - 3, 10 + 6 - 3]

# %% check_three_q_values right comprehension
three_q_values = [10 + a - (1 + 2 + 6) / 3 for a in (1, 2, 6)]

# %% check_three_q_values right numpy_scalars
three_q_values = list(10 + np.array([1, 2, 6]) - np.mean([1, 2, 6]))

# %% check_three_q_values right torch_tolist
head = torch.tensor([1.0, 2.0, 6.0])
three_q_values = (10 + head - head.mean()).tolist()

# %% check_three_q_values wrong nothing_subtracted
three_q_values = [11, 12, 16]

# %% check_three_q_values wrong maximum_subtracted
three_q_values = [5, 6, 10]

# %% check_three_q_values wrong right_average_wrong_spread
three_q_values = [9, 10, 11]


# %% check_combine_by_max right unsqueeze
def combine_by_max(value: Tensor, advantage: Tensor) -> Tensor:
    best = advantage.max(dim=1).values
    return value + (advantage - best.unsqueeze(1))


# %% check_combine_by_max right transposed
def combine_by_max(value, advantage):
    return (value.T + advantage.T - advantage.amax(dim=1)).T


# %% check_combine_by_max right row_by_row
def combine_by_max(value, advantage):
    return torch.stack([v + row - row.max() for v, row in zip(value, advantage)])


# %% check_combine_by_max right gathers_the_best
def combine_by_max(value, advantage):
    return value - advantage.gather(-1, advantage.argmax(-1)[:, None]) + advantage


# %% check_combine_by_max wrong max_of_the_whole_batch
def combine_by_max(value, advantage):
    return value + advantage - advantage.max()


# %% check_combine_by_max wrong down_the_columns
def combine_by_max(value, advantage):
    return value + advantage - advantage.amax(dim=0, keepdim=True)


# %% check_combine_by_max wrong transposes_a_flat_tensor
def combine_by_max(value, advantage):
    return value + advantage - advantage.amax(dim=1).t()


# %% check_combine_by_max wrong mean_for_maximum
def combine_by_max(value, advantage):
    return value + advantage - advantage.mean(dim=1, keepdim=True)


# %% check_combine_by_max wrong batch_fixed_at_three
def combine_by_max(value, advantage):
    return value + advantage - advantage.amax(dim=1).reshape(3, 1)


# %% check_combine_by_max wrong value_laid_along_the_row
def combine_by_max(value, advantage):
    return value.squeeze(1) + advantage - advantage.amax(dim=1, keepdim=True)


# %% check_dueling_update right plain_loop
def dueling_update(value, advantage, action, td_error, lr):
    n = len(advantage)
    new = np.zeros(n)
    for b in range(n):
        slope = 1 - 1 / n if b == action else -1 / n
        new[b] = advantage[b] + lr * td_error * slope
    return value + lr * td_error, new


# %% check_dueling_update right one_hot_row
def dueling_update(value, advantage, action, td_error, lr):
    taken = np.eye(advantage.size)[action]
    return value + lr * td_error, advantage + lr * td_error * (taken - taken.mean())


# %% check_dueling_update right lower_all_then_raise_one
def dueling_update(value, advantage, action, td_error, lr):
    move = lr * td_error
    advantage = advantage - move / len(advantage)
    advantage[action] += move
    value += move
    return value, advantage


# %% check_dueling_update right autograd
def dueling_update(value, advantage, action, td_error, lr):
    v = torch.tensor(float(value), dtype=torch.float64, requires_grad=True)
    a = torch.tensor(advantage, dtype=torch.float64, requires_grad=True)
    (v + a[action] - a.mean()).backward()
    return value + lr * td_error * v.grad.item(), advantage + lr * td_error * a.grad.numpy()


# %% check_dueling_update wrong mean_forgotten
def dueling_update(value, advantage, action, td_error, lr):
    new = advantage.astype(float)
    new[action] += lr * td_error
    return value + lr * td_error, new


# %% check_dueling_update wrong taken_action_has_slope_one
def dueling_update(value, advantage, action, td_error, lr):
    slopes = np.full(len(advantage), -1 / len(advantage))
    slopes[action] = 1
    return value + lr * td_error, advantage + lr * td_error * slopes


# %% check_dueling_update wrong others_stand_still
def dueling_update(value, advantage, action, td_error, lr):
    new = advantage.astype(float)
    new[action] += lr * td_error * (1 - 1 / len(new))
    return value + lr * td_error, new


# %% check_dueling_update wrong recentres_the_advantages
def dueling_update(value, advantage, action, td_error, lr):
    new = advantage.astype(float)
    new[action] += lr * td_error
    return value + lr * td_error, new - new.mean()


# %% check_dueling_update wrong slope_one_over_n_for_the_taken
def dueling_update(value, advantage, action, td_error, lr):
    signs = np.where(np.arange(len(advantage)) == action, 1, -1)
    return value + lr * td_error, advantage + lr * td_error * signs / len(advantage)


# %% check_dueling_update wrong returns_only_the_changes
def dueling_update(value, advantage, action, td_error, lr):
    slopes = np.eye(len(advantage))[action] - 1 / len(advantage)
    return lr * td_error, lr * td_error * slopes


# %% check_one_head right one_formula_twice
def one_head(dueling):
    pairs = zip(dueling.value.parameters(), dueling.advantage.parameters())
    return tuple(v + a - a.mean(0, keepdim=True) for v, a in pairs)


# %% check_one_head right centring_matrix
@torch.no_grad()
def one_head(dueling):
    n = dueling.advantage.out_features
    centre = torch.eye(n, dtype=dueling.advantage.weight.dtype) - 1 / n
    weight = centre @ dueling.advantage.weight + dueling.value.weight
    return weight, centre @ dueling.advantage.bias + dueling.value.bias


# %% check_one_head right action_by_action
def one_head(dueling):
    w, b = dueling.advantage.weight.data, dueling.advantage.bias.data
    weight, bias = torch.zeros_like(w), torch.zeros_like(b)
    for action in range(len(b)):
        weight[action] = dueling.value.weight.data[0] + w[action] - sum(w) / len(w)
        bias[action] = dueling.value.bias.item() + b[action] - sum(b) / len(b)
    return weight, bias


# %% check_one_head right probes_with_unit_features
def one_head(dueling):
    def heads(features):
        advantage = dueling.advantage(features)
        return dueling.value(features) + advantage - advantage.mean(dim=-1, keepdim=True)

    units = torch.eye(dueling.value.in_features, dtype=dueling.value.weight.dtype)
    bias = heads(0 * units[0])
    return (heads(units) - bias).T, bias


# %% check_one_head wrong mean_over_features
def one_head(dueling):
    v, a = dueling.value, dueling.advantage
    weight = v.weight + a.weight - a.weight.mean(dim=1, keepdim=True)
    return weight, v.bias + a.bias - a.bias.mean()


# %% check_one_head wrong mean_of_all_the_weights
def one_head(dueling):
    v, a = dueling.value, dueling.advantage
    return v.weight + a.weight - a.weight.mean(), v.bias + a.bias - a.bias.mean()


# %% check_one_head wrong bias_not_centred
def one_head(dueling):
    v, a = dueling.value, dueling.advantage
    return v.weight + a.weight - a.weight.mean(dim=0), v.bias + a.bias


# %% check_one_head wrong value_bias_forgotten
def one_head(dueling):
    v, a = dueling.value, dueling.advantage
    return v.weight + a.weight - a.weight.mean(dim=0), a.bias - a.bias.mean()


# %% check_one_head wrong weight_transposed
def one_head(dueling):
    v, a = dueling.value, dueling.advantage
    return (v.weight + a.weight - a.weight.mean(dim=0)).T, v.bias + a.bias - a.bias.mean()


# %% check_one_head wrong mean_taken_after_adding_value
def one_head(dueling):
    weight = dueling.value.weight + dueling.advantage.weight
    bias = dueling.value.bias + dueling.advantage.bias
    return weight - weight.mean(dim=0), bias - bias.mean()
