"""Model-written answers to the exercises of lesson 03, from the lesson's text."""


# %% check_mended_loss right masked_in_place
def mended_loss(net, batch, gamma):
    prediction = value_of(batch.action, net(batch.state))
    next_value = net(batch.next_state).amax(dim=1).detach()
    next_value = next_value.masked_fill(batch.terminated == 1, 0)
    return (batch.reward + gamma * next_value - prediction).square().sum()


# %% check_mended_loss right where_and_no_grad
def mended_loss(net, batch, gamma):
    with torch.no_grad():
        going_on = batch.reward + gamma * net(batch.next_state).max(dim=1).values
        target = torch.where(batch.terminated.bool(), batch.reward, going_on)
    prediction = net(batch.state)[torch.arange(len(target)), batch.action]
    return nn.functional.mse_loss(prediction, target, reduction="sum")


# %% check_mended_loss right row_by_row
def mended_loss(net, batch, gamma):
    now, later = net(batch.state), net(batch.next_state)
    loss = 0
    for i in range(len(batch.action)):
        target = batch.reward[i].item()
        if not batch.terminated[i]:
            target += gamma * later[i].max().item()
        loss = loss + (target - now[i, batch.action[i]]) ** 2
    return loss


# %% check_mended_loss right detached_target_and_dot
def mended_loss(net, batch, gamma):
    state, action, reward, next_state, terminated, _ = batch
    target = reward + gamma * net(next_state).max(1)[0] * (terminated == 0)
    error = target.detach() - net(state).gather(1, action[:, None])[:, 0]
    return error @ error


# %% check_mended_loss wrong masks_the_reward_too
def mended_loss(net, batch, gamma):
    prediction = value_of(batch.action, net(batch.state))
    next_value = net(batch.next_state).amax(dim=1).detach()
    target = (batch.reward + gamma * next_value) * (1 - batch.terminated)
    return ((target - prediction) ** 2).sum()


# %% check_mended_loss wrong masks_truncation_too
def mended_loss(net, batch, gamma):
    prediction = value_of(batch.action, net(batch.state))
    next_value = net(batch.next_state).amax(dim=1).detach()
    target = batch.reward + gamma * (1 - batch.terminated) * (1 - batch.truncated) * next_value
    return ((target - prediction) ** 2).sum()


# %% check_mended_loss wrong detach_lost
def mended_loss(net, batch, gamma):
    prediction = value_of(batch.action, net(batch.state))
    target = batch.reward + gamma * (1 - batch.terminated) * net(batch.next_state).amax(dim=1)
    return ((target - prediction) ** 2).sum()


# %% check_mended_loss wrong one_if_for_the_whole_batch
def mended_loss(net, batch, gamma):
    prediction = value_of(batch.action, net(batch.state))
    next_value = net(batch.next_state).amax(dim=1).detach()
    target = batch.reward if batch.terminated.any() else batch.reward + gamma * next_value
    return ((target - prediction) ** 2).sum()


# %% check_mended_loss wrong mask_inverted
def mended_loss(net, batch, gamma):
    prediction = value_of(batch.action, net(batch.state))
    next_value = net(batch.next_state).amax(dim=1).detach()
    target = batch.reward + gamma * batch.terminated * next_value
    return ((target - prediction) ** 2).sum()


# %% check_mended_loss wrong last_steps_not_learned
def mended_loss(net, batch, gamma):
    prediction = value_of(batch.action, net(batch.state))
    target = batch.reward + gamma * net(batch.next_state).amax(dim=1).detach()
    return ((1 - batch.terminated) * (target - prediction) ** 2).sum()


# %% check_gradient right on_paper
gradient = [3, 0, 6]

# %% check_gradient right comprehension
gradient = [2 * (4.5 - 3) * feature for feature in [1, 0, 2]]

# %% check_gradient right numpy_scalars
features = np.array([1, 0, 2])
gradient = list(-2 * (3 - features @ [0.5, -1, 2]) * features)

# %% check_gradient right by_backward
theta = torch.tensor([0.5, -1, 2], requires_grad=True)
((3 - theta @ torch.tensor([1.0, 0, 2])) ** 2).backward()
gradient = theta.grad.tolist()

# %% check_gradient wrong sign_flipped
gradient = [-3, 0, -6]

# %% check_gradient wrong factor_of_two_lost
gradient = [1.5, 0, 3]

# %% check_gradient wrong weights_for_features
gradient = [3 * weight for weight in (0.5, -1, 2)]


# %% check_descend right no_grad_loop
def descend(net, loss, lr):
    net.zero_grad()
    loss.backward()
    for weights in net.parameters():
        if weights.grad is not None:
            with torch.no_grad():
                weights.sub_(weights.grad, alpha=lr)


# %% check_descend right through_data
def descend(net, loss, lr):
    for p in net.parameters():
        p.grad = torch.zeros_like(p)
    loss.backward()
    for p in net.parameters():
        p.data = p.data - lr * p.grad


# %% check_descend right autograd_grad
def descend(net, loss, lr):
    learning = [p for p in net.parameters() if p.requires_grad]
    slopes = torch.autograd.grad(loss, learning, allow_unused=True)
    for p, slope in zip(learning, slopes):
        if slope is not None:
            p.detach().add_(-lr * slope)


# %% check_descend right one_long_vector
from torch.nn.utils import parameters_to_vector, vector_to_parameters


def descend(net, loss, lr):
    net.zero_grad()
    loss.backward()
    moved = [p for p in net.parameters() if p.grad is not None]
    slope = parameters_to_vector(p.grad for p in moved)
    vector_to_parameters(parameters_to_vector(moved).detach() - lr * slope, moved)
    net.zero_grad()


# %% check_descend wrong gradients_pile_up
def descend(net, loss, lr):
    loss.backward()
    with torch.no_grad():
        for weights in net.parameters():
            weights -= lr * weights.grad


# %% check_descend wrong rebinds_the_name
def descend(net, loss, lr):
    net.zero_grad()
    loss.backward()
    with torch.no_grad():
        for weights in net.parameters():
            weights = weights - lr * weights.grad


# %% check_descend wrong uphill
def descend(net, loss, lr):
    net.zero_grad()
    loss.backward()
    with torch.no_grad():
        for weights in net.parameters():
            weights += lr * weights.grad


# %% check_descend wrong biases_left_behind
def descend(net, loss, lr):
    net.zero_grad()
    loss.backward()
    with torch.no_grad():
        for name, weights in net.named_parameters():
            if name.endswith("weight"):
                weights -= lr * weights.grad


# %% check_descend wrong clears_inside_the_loop
def descend(net, loss, lr):
    net.zero_grad()
    loss.backward()
    with torch.no_grad():
        for weights in net.parameters():
            if weights.grad is not None:
                weights -= lr * weights.grad
            net.zero_grad()


# %% check_descend wrong step_fixed_at_a_tenth
def descend(net, loss, lr):
    net.zero_grad()
    loss.backward()
    with torch.no_grad():
        for weights in net.parameters():
            weights -= 0.1 * weights.grad


# %% check_baird_frozen right gradient_by_hand
def baird_frozen(period, updates):
    w = START
    for update in range(updates):
        if update % period == 0:
            target = 0.99 * (FEATURES @ w)[6]
        w = w + 0.01 * FEATURES.T @ (target - FEATURES @ w) / 7
    return w.clone()


# %% check_baird_frozen right copies_after_the_step
def baird_frozen(period, updates):
    w = nn.Parameter(START.clone())
    frozen = START.clone()
    optimizer = torch.optim.SGD([w], lr=0.005)
    for done in range(1, updates + 1):
        loss = torch.mean((0.99 * (FEATURES @ frozen)[6] - FEATURES @ w) ** 2)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        if done % period == 0:
            frozen.copy_(w.detach())
    return w


# %% check_baird_frozen wrong an_array_where_a_tensor_is_asked
def baird_frozen(period, updates):
    x, w = FEATURES.numpy().astype(float), START.numpy().astype(float)
    for begin in range(0, updates, period):
        target = 0.99 * x[6] @ w
        for _ in range(min(period, updates - begin)):
            w += 0.01 * np.mean((target - x @ w)[:, None] * x, axis=0)
    return w


# %% check_baird_frozen right layer_and_descend
import copy


def baird_frozen(period, updates):
    online = nn.Linear(8, 1, bias=False)
    online.load_state_dict({"weight": START.reshape(1, 8)})
    for update in range(updates):
        if not update % period:
            frozen = copy.deepcopy(online).requires_grad_(False)
        descend(online, (0.99 * frozen(FEATURES[6]) - online(FEATURES)).pow(2).mean(), 0.005)
    return online.weight.detach()[0]


# %% check_baird_frozen wrong detach_without_clone
def baird_frozen(period, updates):
    w = START.clone().requires_grad_()
    optimizer = torch.optim.SGD([w], lr=0.01 / 2)
    for update in range(updates):
        if update % period == 0:
            frozen = w.detach()
        optimizer.zero_grad()
        ((0.99 * FEATURES[6] @ frozen - FEATURES @ w) ** 2).mean().backward()
        optimizer.step()
    return w.detach()


# %% check_baird_frozen wrong copies_one_update_late
def baird_frozen(period, updates):
    w, frozen = START.clone().requires_grad_(), START.clone()
    optimizer = torch.optim.SGD([w], lr=0.01 / 2)
    for update in range(updates):
        optimizer.zero_grad()
        ((0.99 * FEATURES[6] @ frozen - FEATURES @ w) ** 2).mean().backward()
        optimizer.step()
        if update % period == 0:
            frozen = w.detach().clone()
    return w.detach()


# %% check_baird_frozen wrong copies_only_once
def baird_frozen(period, updates):
    w, frozen = START.clone().requires_grad_(), START.clone()
    optimizer = torch.optim.SGD([w], lr=0.01 / 2)
    for update in range(updates):
        if update == period:
            frozen = w.detach().clone()
        optimizer.zero_grad()
        ((0.99 * FEATURES[6] @ frozen - FEATURES @ w) ** 2).mean().backward()
        optimizer.step()
    return w.detach()


# %% check_baird_frozen wrong unfinished_period_dropped
def baird_frozen(period, updates):
    w = START.clone().requires_grad_()
    optimizer = torch.optim.SGD([w], lr=0.01 / 2)
    for _ in range(updates // period):
        frozen = w.detach().clone()
        for _ in range(period):
            optimizer.zero_grad()
            ((0.99 * FEATURES[6] @ frozen - FEATURES @ w) ** 2).mean().backward()
            optimizer.step()
    return w.detach()


# %% check_baird_frozen wrong step_not_halved
def baird_frozen(period, updates):
    w = START.clone().requires_grad_()
    optimizer = torch.optim.SGD([w], lr=0.01)
    for update in range(updates):
        if update % period == 0:
            frozen = w.detach().clone()
        optimizer.zero_grad()
        ((0.99 * FEATURES[6] @ frozen - FEATURES @ w) ** 2).mean().backward()
        optimizer.step()
    return w.detach()


# %% check_baird_frozen wrong each_state_its_own_target
def baird_frozen(period, updates):
    w = START.clone().requires_grad_()
    optimizer = torch.optim.SGD([w], lr=0.01 / 2)
    for update in range(updates):
        if update % period == 0:
            frozen = w.detach().clone()
        optimizer.zero_grad()
        ((0.99 * FEATURES @ frozen - FEATURES @ w) ** 2).mean().backward()
        optimizer.step()
    return w.detach()
