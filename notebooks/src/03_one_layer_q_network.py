# %% [markdown]
# # 03 · A one-layer Q-network
#
# The lake has 16 states, so a table suits it. Now think of balancing a pole on a cart. The state is four measurements; round each to one of 100 levels, and the table needs a hundred million rows. For a screen of pixels there is no hope at all.
#
# Size is not even the worst of it. A table learns about each row separately, so a state that it has never visited is a blank, however many *almost* identical ones it has seen.
#
# The way out is to **compute** Q from the state, with a function whose adjustable numbers are shared among all states: a neural network. Today we build the smallest one there is, on the lake, where we can check everything that it does. You need not have used PyTorch before.
#
# By the end you will be able to
#
# - use a torch layer, a loss, `backward` and an optimiser, and say what each one does;
# - show that one step of gradient descent *is* the Q-learning update;
# - track down a bug that raises no error;
# - explain how shared weights let an agent generalise, and how they can blow it up.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import torch
from matplotlib.ticker import PercentFormatter
from torch import nn

from rlcourse.exercises import lesson_03

SEED = 0
rl.use_style()
torch.manual_seed(SEED)

LEFT, DOWN, RIGHT, UP = range(4)
lake = gym.make("FrozenLake-v1")

# %% [markdown]
# ## A state goes in, four values come out
#
# PyTorch, imported as `torch`, computes with **tensors**. A tensor is much like a numpy array, with one extra talent that we will come to shortly.
#
# A network multiplies its inputs by numbers, so we cannot feed it the state's number: state 14 is not twice state 7 in any useful sense. We give each state an input of its own, which is 1 when the agent is there and 0 otherwise. This is a **one-hot** vector.

# %%
one_hot = torch.eye(16)  # row s has a 1 in place s
one_hot[13]

# %% [markdown] tags=["slide"]
# A **linear layer** computes each of its outputs as a weighted sum of its inputs. Ours has 16 inputs and one output for each action, so it holds 4 × 16 **weights**, which we call $\theta$. They start as small random numbers. (A layer usually adds a constant, its *bias*, to each output. We leave that out.)
#
# $$Q(s, a) = \sum_i \theta_{a, i} \; x_i(s) \qquad \text{where } x(s) \text{ is the input for state } s$$
#
# **Predict.** If the input is the one-hot vector of state 13, what is left of that sum?

# %%
layer = nn.Linear(16, 4, bias=False)

print("output:   ", layer(one_hot[13]))  # a layer is called like a function
print("column 13:", layer.weight[:, 13])

# %% [markdown]
# Fifteen of the terms are multiplied by zero, and the output is column 13 of the weights.
#
# The `grad_fn` in the printout is the extra talent. A tensor remembers how it was computed from the weights.

# %% [markdown] tags=["slide"]
# Here are all 64 weights, with that column outlined. The layer is a Q-table lying on its side.

# %%
_, ax = plt.subplots(figsize=(11, 3))
image = ax.pcolormesh(range(16), range(4), layer.weight.tolist(), edgecolor="white")
ax.add_patch(plt.Rectangle((12.5, -0.5), 1, 4, fill=False, color="C1", linewidth=4, clip_on=False))
ax.set(xlabel="input: one for each state", xticks=range(16), ylabel="output", ylim=(3.5, -0.5))
ax.set_yticks(range(4), ["left", "down", "right", "up"])
plt.colorbar(image, label="weight");

# %% tags=["claim"]
assert 100**4 == 100_000_000 and layer.weight.shape == (4, 16)
assert torch.allclose(layer(one_hot), layer.weight.T)

# %% [markdown]
# ## One update, by hand
#
# With a table we reached in and changed an entry. In a larger network no single weight *is* $Q(s, a)$, so we need a method that works for any function. It has three parts: measure how wrong we are, find out which way each weight should move, and move it.
#
# To keep the arithmetic easy, let us set the weights ourselves. Torch records whatever is done with weights, and `torch.no_grad()` tells it to look away.

# %%
with torch.no_grad():
    layer.weight.zero_()
    layer.weight[RIGHT, 13] = 0.2
    layer.weight[DOWN, 14] = 0.5

# %% [markdown]
# ### 1. The loss: how wrong are we?
#
# Say that the agent goes right from state 13, earns nothing, and lands in state 14. With $\gamma = 0.9$ the target is $y = 0 + 0.9 \times 0.5 = 0.45$, and the network predicted 0.2. The **loss** is one number that says how bad that is. We use the squared TD error:
#
# $$L = \delta^2 = \big(y - Q(s, a)\big)^2$$
#
# `.detach()` gives a tensor's value without its history, so that torch treats the target as a plain constant. We will see why in a moment.

# %%
prediction = layer(one_hot[13])[RIGHT]
target = 0 + 0.9 * layer(one_hot[14]).max().detach()
loss = (target - prediction) ** 2
print(f"prediction {prediction:.2f}, target {target:.2f}, loss {loss:.4f}")

# %% [markdown]
# ### 2. The gradient: which way is down?
#
# For each weight we ask: if it grew a little, how fast would the loss grow? The 64 answers together are the **gradient**. We need not work them out. `loss.backward()` goes back through the recorded history, and leaves them in `layer.weight.grad`.
#
# **Predict.** How many of the 64 are not zero? Are they positive or negative?


# %%
def print_gradient(layer):
    for action, state in layer.weight.grad.nonzero().tolist():
        print(f"state {state}, action {action}: gradient {layer.weight.grad[action, state]:.2f}")


layer.zero_grad()  # backward() adds to any gradient that is already there
loss.backward(retain_graph=True)  # keeps the history, so that you can run this cell again
print_gradient(layer)

# %% [markdown]
# Only one weight had a hand in the prediction, so only one has a gradient. It is negative: raising that weight would *lower* the loss. Calculus agrees, for the slope of $(y - Q)^2$ with respect to $Q$ is $-2\delta = -2 \times 0.25$.

# %% tags=["claim"]
assert np.allclose([prediction.item(), target.item(), loss.item()], [0.2, 0.45, 0.25**2])
assert layer.weight.grad.count_nonzero() == 1
assert np.isclose(layer.weight.grad[RIGHT, 13].item(), -0.5)

# %% [markdown]
# ### 3. The step: go downhill
#
# Now move every weight a little way *against* its gradient. This is **stochastic gradient descent**, or SGD; "stochastic" because each step rests on a random sample of experience. In torch an **optimiser** does it for us.
#
# $$\theta \leftarrow \theta - \text{lr} \times \text{gradient}$$

# %%
optimizer = torch.optim.SGD(layer.parameters(), lr=0.1)  # parameters(): the weights to adjust
optimizer.step()
optimizer.zero_grad()  # that gradient is used up
print(f"Q(13, right) is now {layer.weight[RIGHT, 13]:.2f}")

# %% [markdown]
# The weight rose by $0.1 \times 2\delta$, from 0.2 to 0.25. You have seen that before:
#
# $$Q(s, a) \leftarrow Q(s, a) + \underbrace{2 \times \text{lr}}_{\alpha} \; \delta$$
#
# It is Q-learning, with α twice the SGD step. Mind the name: for a table `lr` was α itself, but for a network it is the SGD step.
#
# Loss, `backward`, `step`: every network in this course is trained by those same three moves.

# %% tags=["claim"]
assert np.isclose(layer.weight[RIGHT, 13].item(), 0.25)

# %% [markdown]
# ### Why detach the target?
#
# The target is computed from the same weights as the prediction. Here is the same step again, without `.detach()`.
#
# **Predict.** Which other weight gets a gradient, and which way would it move?

# %%
layer.zero_grad()
undetached = (0 + 0.9 * layer(one_hot[14]).max() - layer(one_hot[13])[RIGHT]) ** 2
undetached.backward()
print_gradient(layer)

# %% [markdown]
# There are two ways to close a gap, and now torch uses both. It would raise the prediction, and also drag the value of state 14 *down* to meet it. But state 14 is not worth less because we were pessimistic about state 13. News should travel backwards, from what happened later to what was expected earlier.
#
# So we detach. Since that ignores part of the true gradient, it is called a **semi-gradient** method.

# %% tags=["claim"]
assert layer.weight.grad.count_nonzero() == 2
assert layer.weight.grad[RIGHT, 13] < 0 < layer.weight.grad[DOWN, 14]

# %% [markdown]
# ## Handing over the loop
#
# `rl.train` can make those three moves after every step, for many seeds at once. It needs two things from us. The first is a network. In torch that is a class built on `nn.Module`: `__init__` creates the layers, and `forward` says what calling the network does. The line `super().__init__()` first runs `nn.Module`'s own `__init__`, which prepares the lists in which torch keeps track of the layers.
#
# The `xavier_uniform_` line draws the first weights evenly from a range that suits the layer's size, here about −0.55 to 0.55.

# %% tags=["paste"]
from rlcourse.algorithms.q_network import OneLayer

# %% [markdown] tags=["slide"]
# The second is a function that returns the loss. Networks usually learn from several steps at once, so it is given a **batch**: the fields of a `Step`, each as a tensor with one row for each step. States arrive one-hot, and `True` and `False` as 1 and 0. Today every batch holds a single step.
#
# So `net(batch.state)` has a row of four values for each step. From each row, `.amax(dim=1)` takes the largest value, and this helper takes the value of the action that was chosen. Its `gather` reads, from each row, the column that it is told. It wants those column numbers as a column themselves, so `unsqueeze` adds that axis, and `squeeze` takes it away again.

# %% tags=["paste"]
from rlcourse.algorithms.batch import value_of

# %% [markdown] tags=["slide"]
# Here is the loss of a much-copied recipe, from Arthur Juliani's tutorial, with that recipe's settings: SGD with a step of 0.1, γ = 0.99, and an ε that starts at 0.1 and fades. As before, `gamma` is filled by name.


# %% tags=["setup"]
def classic_loss(net, batch, gamma):
    prediction = value_of(batch.action, net(batch.state))
    next_value = net(batch.next_state).amax(dim=1).detach()
    target = batch.reward + gamma * next_value
    return ((target - prediction) ** 2).sum()


def fading(episode):
    return 1 / (episode // 50 + 10)


recipe = {"network": OneLayer, "lr": 0.1, "gamma": 0.99, "epsilon": fading, "episodes": 2000}

# %% [markdown]
# **Predict.** The network is a table, and the update is Q-learning. Last lesson's tables reached 74% success. What will these 48 agents reach?

# %% tags=["slide"]
SEEDS = range(SEED, SEED + 48)
classic = rl.train(classic_loss, lake, seeds=SEEDS, checkpoints=8, **recipe)

classic.plot()
print(f"Mean greedy success: {classic.success().mean():.0%}")
print(f"Agents that succeed less than 5% of the time: {(classic.success() < 0.05).sum()} of 48")

# %% [markdown]
# The curve shows the return during training, which on this lake is the share of episodes that reach the goal. It rises, and nothing has crashed. With one lucky seed, and no exact answer to compare with, we might well have called this a success. But the average agent falls far short, and many hardly ever reach the goal. **There is a bug**, and it is on your screen.

# %% tags=["claim"]
assert 0.45 < OneLayer(16, 4).layer.weight.abs().max() < 0.55
assert classic.success().mean() < 0.3, classic.success().mean()
assert (classic.success() < 0.05).sum() >= 12, (classic.success() < 0.05).sum()
assert classic.returns[:, -500:].mean() > classic.returns[:, :250].mean()

# %% [markdown]
# ## A bug hunt
#
# Staring at learning curves seldom finds a bug. A sharp test does. We argued that this network *is* the table, with α twice the SGD step. So start both from the same numbers, feed both the same steps, and compare all 64 values after every update.
#
# First we record 5,000 steps of a random walker, and write a helper that turns a step into a batch of one: each field becomes a tensor, and the two states become one-hot.

# %%
lake.action_space.seed(SEED + 1)
state, _ = lake.reset(seed=SEED)
steps = []
for _ in range(5000):
    action = int(lake.action_space.sample())
    next_state, reward, terminated, truncated, _ = lake.step(action)
    steps.append(rl.Step(state, action, reward, next_state, terminated, truncated))
    state = lake.reset()[0] if terminated or truncated else next_state


def as_batch(step):
    s, a, r, next_s, terminated, truncated = (torch.tensor([field]) for field in step)
    return rl.Batch(one_hot[s], a, r.float(), one_hot[next_s], terminated.float(), truncated.float())


# %% [markdown] tags=["slide"]
# The test is a complete training loop in plain torch, with last lesson's `q_learning` running beside it. `net(one_hot)` feeds in all 16 states at once, and so reads the network out as a table.


# %%
def gaps_to_table(loss_of):
    """The largest difference between network and table, after each update."""
    net = OneLayer(16, 4)
    optimizer = torch.optim.SGD(net.parameters(), lr=0.1)
    table = net(one_hot).detach().numpy().astype(float)
    gaps = []
    for step in steps:
        optimizer.zero_grad()
        loss_of(net, as_batch(step), gamma=0.99).backward()
        optimizer.step()
        rl.q_learning(table, step, lr=0.2, gamma=0.99)
        gaps.append(abs(net(one_hot).detach().numpy() - table).max())
    return np.array(gaps)


# %% tags=["slide"]
classic_gaps = gaps_to_table(classic_loss)
first = int(np.argmax(classic_gaps > 1e-5))
for i in range(max(0, first - 4), first + 1):
    print(f"update {i + 1}: state {steps[i].state} → {steps[i].next_state}", end=", ")
    print(f"gap {classic_gaps[i]:.6f}")
rl.show_map(lake);

# %% [markdown]
# ### Exercise 1 (bug hunt): mend the loss
#
# The two agree, and then one step parts them. What is special about that step? Mend the loss below. **Do this before you read on**, because the next section gives the answer.
#
# <details><summary>Hint 1</summary>
#
# Find the last step of the printout on the map. What is the future worth from there? What does the network *think* it is worth?
#
# </details>
#
# <details><summary>Hint 2</summary>
#
# Last lesson's `td_target` had an `if`. A batch can hold steps of both kinds, so use arithmetic instead: `batch.terminated` is 1 or 0.
#
# </details>


# %% tags=["exercise"]
def mended_loss(net, batch, gamma):
    ### BEGIN SOLUTION
    prediction = value_of(batch.action, net(batch.state))
    next_value = net(batch.next_state).amax(dim=1).detach()
    target = batch.reward + gamma * (1 - batch.terminated) * next_value
    return ((target - prediction) ** 2).sum()
    ### STARTER
    # prediction = value_of(batch.action, net(batch.state))
    # next_value = net(batch.next_state).amax(dim=1).detach()
    # target = batch.reward + gamma * next_value
    # return ((target - prediction) ** 2).sum()
    ### END SOLUTION


if lesson_03.check_mended_loss(mended_loss):
    print(f"Largest gap to the table in 5,000 updates: {gaps_to_table(mended_loss).max():.1e}")

# %% [markdown]
# ## What went wrong
#
# Have you had a go? Then here is one more piece of evidence. Let us ask the 48 trained networks what they think of four particular states. A network's value for a state is the largest of its four outputs.

# %%
HOLES = [5, 7, 11, 12]
opinions = classic.q_tables().max(axis=2)  # [seed, state]
ax = rl.plot_scores({f"state {s}": opinions[:, s] for s in HOLES}, "value, after 2,000 episodes")
ax.axvline(0, color="black", linestyle="--", label="true value")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5));

# %% [markdown] tags=["slide"]
# Those are the holes, and nearly every network thinks that there is something to gain by falling in.
#
# The loss bootstraps from the next state *even when the episode has terminated*. No step ever starts in a hole, so a hole's weights are never trained. They keep their random first values for ever, and the best of four random numbers is usually positive: about 0.33 here. The agent is being offered a prize for drowning. In a table of zeros the same mistake does no harm, which is how it survives being copied.
#
# The cure is the **terminal mask**, a factor that is 0 when the episode has terminated and 1 otherwise:
#
# $$y = r + \gamma \, (1 - \text{terminated}) \max_{a'} Q(s', a')$$
#
# The mended loss is the course's `q_network`. Its `@defaults` also name the network and the optimiser for `rl.train` to use.

# %% tags=["claim"]
assert steps[first].terminated and classic_gaps.max() > 0.05
assert np.array_equal(classic.q_tables(250)[:, HOLES], classic.q_tables()[:, HOLES])
assert (opinions[:, HOLES] > 0).mean() > 0.85 and (opinions[:, HOLES] > 0).any(axis=1).all()
assert abs(opinions[:, HOLES].mean() - 0.33) < 0.06, opinions[:, HOLES].mean()
assert not any(step.state in HOLES for step in steps)

# %% tags=["paste", "slide"]
from rlcourse.algorithms.q_network import q_network

# %% [markdown]
# **Predict.** Will the gap to the table now be exactly zero?

# %% tags=["slide"]
gaps = gaps_to_table(q_network)
print(f"Largest gap in 5,000 updates: {gaps.max():.1e}")

_, ax = plt.subplots()
ax.semilogy(gaps, label="with the mask")
ax.semilogy(classic_gaps, label="without it")
ax.set(xlabel="updates", ylabel="largest gap to the table", ylim=(1e-9, 10))
ax.legend(loc="center right");

# %% [markdown]
# Not quite, but it stays below 0.00001 after every one of the updates. What is left is rounding: torch keeps about 7 digits, and numpy about 16. The network and the table are one algorithm.

# %% tags=["claim"]
assert len(gaps) == 5000 and 0 < gaps.max() < 1e-5, gaps.max()

# %% [markdown]
# ## What the mask is worth
#
# We run the recipe again, on the same seeds, with only that factor changed. It is often said of this recipe that the agent has learned the task by about episode 750, so we mark that spot.
#
# **Predict.** Has the mended agent finished learning by then? And as it improves, will its episodes get shorter or longer?

# %% tags=["slide"]
masked = rl.train(q_network, lake, seeds=SEEDS, checkpoints=8, **recipe)

_, axes = plt.subplots(1, 2, figsize=(12, 4))
for ax, of in zip(axes, ["returns", "lengths"], strict=True):
    rl.compare({"with the mask": masked, "without it": classic}, ax, of=of)
    ax.axvline(750, color="grey", linestyle=":")
print(f"Greedy success with the mask at episode 750: {masked.success(750).mean():.0%}", end=", ")
print(f"and at 2,000: {masked.success().mean():.0%}")

# %% [markdown]
# The mask more than doubles the return. But at episode 750 the average agent is still climbing, with or without it. Some single runs do look finished by then, which is the danger of single runs.
#
# And the episodes get *longer*. On this lake a short episode usually ends in a hole, and the safe way across is to edge along the walls.

# %% [markdown] tags=["slide"]
# Even mended, the recipe falls short of 74%. It has faults that you know from last lesson: little exploration, and a learning rate that never shrinks. Mend those too, and nearly every agent gets there. The `@defaults` of `q_network` are the table's schedules, with `lr` halved.

# %%
scheduled = rl.train(q_network, lake, seeds=SEEDS[:32], checkpoints=20)

contest = {"recipe": classic, "recipe + mask": masked, "schedules + mask": scheduled}
ax = rl.plot_scores({name: runs.success() for name, runs in contest.items()}, "greedy success")
ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
print(",  ".join(f"{name}: {runs.success().mean():.0%}" for name, runs in contest.items()))

# %% tags=["claim"]
assert masked.success().mean() > classic.success().mean() + 0.2
assert masked.returns.mean() > 2 * classic.returns.mean()
assert masked.returns[:, -250:].mean() > masked.returns[:, 625:875].mean() + 0.07
assert classic.returns[:, -500:].mean() > classic.returns[:, 500:1000].mean()
assert masked.success(750).mean() < 0.55 and (masked.success(750) > 0.65).any()
assert masked.lengths[:, -250:].mean() > 1.4 * masked.lengths[:, :250].mean()
assert masked.returns[masked.lengths < 15].mean() < 0.5
assert masked.success().mean() < 0.68, masked.success().mean()
assert (scheduled.success() >= 0.7).mean() >= 0.9, scheduled.success()

# %% [markdown]
# ## Watch the weights
#
# This is last lesson's lab with a network inside. The left map shows the weights: for each state, the largest of its four. Here **lr** is the SGD step, so 0.05 does what 0.1 did for the table.

# %% tags=["lab"]
lab = rl.lab(q_network, lake, seed=SEED, lr=0.05, gamma=0.95, epsilon=0.3)
lab.run(300)

# %% [markdown]
# **Try this.**
#
# 1. Press **Reset**. Unlike the table, the network has opinions before it has any experience. Press **Play**, and watch them give way to real values. Do **γ** and **ε** act as they did before?
# 2. Drag **lr** to 0.5, and then to 1. What is α in each case? Say what will happen before you let go.
# 3. In the `OneLayer` cell, set `bias=True` and run it. Put lr back to 0.05, press Reset, and press **Step**. How many values does one update change now? Set `bias=False` and run the cell again afterwards.
#
# <details><summary>What you should see</summary>
#
# 1. The random values fade, and the map comes to resemble the exact one. γ and ε act just as before, since it is the same algorithm.
# 2. At 0.5, α is 1, and each value jumps all the way to its target. At 1, α is 2: each value overshoots, to land as far beyond the target as it began short of it. The values soon leave the range 0 to 1, where all the true ones lie, and grow until the lab reports that they have diverged.
# 3. Sixteen: the one that was meant, and 15 others. Each action's bias is added in *every* state. That is your first shared weight.
#
# </details>

# %% tags=["picture"]
assert shown.run(29_700).activity.probes[""].line().y[-1] < 0.15

# %% tags=["claim"]
import contextlib
import io

as_in_lab = {"seeds": SEEDS[:8], "gamma": 0.95, "epsilon": 0.3}
calm = rl.train(q_network, lake, steps=40_000, lr=0.05, **as_in_lab).q_tables()
errors = np.delete(calm - rl.solve(lake, 0.95).q, [*HOLES, 15], axis=1)
assert np.sqrt(np.mean(errors**2)) < 0.1, np.sqrt(np.mean(errors**2))
with contextlib.redirect_stdout(io.StringIO()):  # divergence is expected, so hide its warning
    wild = rl.train(q_network, lake, steps=5000, lr=1, **as_in_lab)
peaks = abs(wild.q_tables()).max(axis=(1, 2))
assert wild.diverged.any() and not (peaks < 10).any(), peaks

# %% [markdown]
# ## Sharing weights
#
# So far we have built a table the hard way. The point of a network is that states can *share* weights. So let us describe a state by its row and its column, as two one-hot vectors of four. Inputs that describe a state are called its **features**. This network has 8 of them, and half as many weights as before.


# %%
class RowAndColumn(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.layer = nn.Linear(8, actions, bias=False)
        nn.init.xavier_uniform_(self.layer.weight)

    def forward(self, state):
        grid = state.reshape(-1, 4, 4)  # lay each one-hot vector out like the lake
        row, column = grid.sum(dim=2), grid.sum(dim=1)  # dim is numpy's axis
        return self.layer(torch.cat([row, column], dim=1))


# %% [markdown]
# **Predict.** We set all the weights to zero, and learn from one step: from state 14 into the goal. Which states gain value?


# %% tags=["slide"]
def after_one_reward(net):
    for weights in net.parameters():
        nn.init.zeros_(weights)
    q_network(net, as_batch(rl.Step(14, RIGHT, 1.0, 15, True)), gamma=0.99).backward()
    torch.optim.SGD(net.parameters(), lr=0.1).step()
    return net(one_hot).detach().numpy()


_, axes = plt.subplots(1, 2, figsize=(8.5, 3.7))
rl.show_values(lake, after_one_reward(OneLayer(16, 4)), axes[0], "One-hot", scale=(0, 0.4))
rl.show_values(lake, after_one_reward(RowAndColumn(16, 4)), axes[1], "Row and column");

# %% [markdown]
# The whole row and the whole column have learned that going right is good. For state 13 that is true, and it came free: this is **generalisation**. For state 10, where going right heads for a hole, it is bad advice: this is **interference**. They are one mechanism, and you cannot have the first without risking the second.
#
# **Predict.** Which wins on this lake? Two weights now move in each update, so to be fair we halve the step.

# %% tags=["slide"]
halved = rl.decay(0.075, 0)
shared = rl.train(q_network, lake, SEEDS[:32], network=RowAndColumn, lr=halved, checkpoints=20)

_, ax = plt.subplots()
for name, runs in {"one-hot": scheduled, "row and column": shared}.items():
    success = np.transpose([runs.success(at) for at in runs.checkpoints])
    rl.plot_interval(list(runs.checkpoints), success, ax, label=name)
ax.set(xlabel="episode", ylabel="greedy success", title="Mean of 32 seeds, with 95% interval")
ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))

# %% [markdown]
# Interference wins. On this lake, what an action is worth depends on exactly which holes are next door, and "a number for the row" plus "a number for the column" describes that badly. Sharing pays when states that look alike really *are* alike, as two nearly equal angles of a pole are. From lesson 05 on, extra layers between input and output will learn the features for us.

# %% tags=["claim"]
with_bias = nn.Linear(16, 4, bias=True)
assert np.count_nonzero(after_one_reward(with_bias)) == 16
assert np.count_nonzero(after_one_reward(OneLayer(16, 4))) == 1
touched = np.flatnonzero(after_one_reward(RowAndColumn(16, 4))[:, RIGHT])
assert touched.tolist() == [2, 6, 10, 12, 13, 14, 15]
assert rl.solve(lake, 0.99).policy[13] == RIGHT != rl.solve(lake, 0.99).policy[10]
assert shared.success().mean() < scheduled.success().mean() - 0.2, shared.success().mean()

# %% [markdown]
# ## When sharing blows up
#
# Poor features give poor values; that seems fair. But something much worse can happen, even when the features can express the right answer perfectly.
#
# Leemon Baird's counterexample has seven states and **no rewards at all**, so every true value is 0. The policy that we want to value always moves to state 7. There are eight weights, and $w_8$ is shared by every state:
#
# $$V(s) = 2 w_s + w_8 \quad \text{for } s = 1, \dots, 6 \qquad\qquad V(7) = w_7 + 2 w_8$$
#
# Setting all the weights to zero would be exactly right. We start them at 1 instead, and $w_7$ at 10. The code counts from 0, so there state 7 is row 6, and $w_8$ is `w[7]`.

# %% tags=["setup", "slide"]
FEATURES = torch.zeros(7, 8)  # a row for each state, so that V = FEATURES @ w
FEATURES[:6, :6] = 2 * torch.eye(6)
FEATURES[:6, 7] = 1
FEATURES[6, 6:] = torch.tensor([1, 2])
START = torch.tensor([1.0, 1, 1, 1, 1, 1, 10, 1])
FEATURES

# %% [markdown] tags=["slide"]
# Every state has the same target, $0 + \gamma V(7)$. The experience comes from another, exploring policy, which visits all seven states equally often. To rule out bad luck, each update averages over all seven: it is the *expected* update. We use γ = 0.99 and α = 0.01, so the SGD step is half of that. `states` says which states are updated, and `slice(None)` means all of them.


# %%
def baird(features=FEATURES, start=START, states=slice(None), gamma=0.99):
    """The weights before and after each of 1,000 updates on these states."""
    w = start.clone().requires_grad_()  # weights need no layer: this asks for their gradient
    optimizer = torch.optim.SGD([w], lr=0.01 / 2)
    history = [start]
    for _ in range(1000):
        values = features @ w
        target = gamma * values[6].detach()
        optimizer.zero_grad()
        ((target - values[states]) ** 2).mean().backward()
        optimizer.step()
        history.append(w.detach().clone())
    return torch.stack(history)


# %% [markdown]
# **Predict.** Small steps, no noise, and a perfect answer within reach. Where are the weights after 1,000 updates?

# %% tags=["slide"]
history = baird()
print(f"After 1,000 updates, w8 = {history[-1, 7]:.1f} and w7 = {history[-1, 6]:.2f}")

_, ax = plt.subplots()
for index, name in [(7, "$w_8$, the shared one"), (0, "$w_1$ to $w_6$"), (6, "$w_7$")]:
    ax.plot(history[:, index], label=name)
ax.set(xlabel="updates", ylabel="weight", title="Baird's counterexample: every true value is 0")
ax.legend();

# %% [markdown]
# They **diverge**: $w_8$ has reached 335, and is gathering speed. Six states find their value below the target, so they raise $w_8$. That raises $V(7)$ twice as much as it raises them, and $V(7)$ *is* their target. State 7 pulls the other way, but it is outvoted six to one. The network is chasing its own tail.

# %% [markdown]
# ### The deadly triad
#
# Three things came together here: **shared weights**, **bootstrapping**, and **off-policy** updates, made in states where the policy being valued would spend no time. Sutton and Barto call them the **deadly triad**.
#
# **Predict.** We take away one at a time. Which removal stops the explosion?

# %%
table = torch.eye(7)
values = {
    "all three": history @ FEATURES.T,
    "no sharing: a table": baird(table, start=FEATURES @ START),
    "no bootstrapping: aim at the real return, 0": baird(gamma=0) @ FEATURES.T,
    "on-policy: update only state 7": baird(states=6) @ FEATURES.T,
}
print(f"{'largest value, at the start':48} {(FEATURES @ START).max():6.1f}")
for name, v in values.items():
    print(f"{name:48} {v[-1].abs().max():6.1f}")

# %% [markdown] tags=["slide"]
# Any one of them does. The largest value now shrinks, though slowly where we still bootstrap, since the target is 99% of $V(7)$.
#
# Yet a Q-network has all three: we want shared weights to handle large worlds, bootstrapping to learn from single steps, and off-policy updates to learn while we explore. The triad does not make divergence certain, only possible. Lesson 05 is about living with it.

# %% tags=["claim"]
assert abs(history[-1, 7] - 335.0) < 0.05 and abs(history[-1, 6] - 6.85) < 0.005, history[-1]
assert history[-1, 7] - history[-101, 7] > 2 * (history[100, 7] - history[0, 7])
assert torch.allclose(history[:, :6], history[:, :1], rtol=1e-4)
assert [bool(v.abs().max() > 12.001) for v in values.values()] == [True, False, False, False]
assert all(v[-1].abs().max() < v[500].abs().max() for v in list(values.values())[1:])

# %% [markdown]
# ## Exercises
#
# ### Exercise 2 (warm-up): a gradient on paper
#
# A network has one output and three weights, $\theta = (0.5, -1, 2)$. For a state with features $x = (1, 0, 2)$, the target is $y = 3$. What is the gradient of the loss $(y - Q)^2$? Give a list of three numbers. You can check yourself with `backward`.
#
# <details><summary>Hint</summary>
#
# Find $Q$, and then $\delta$. Raising a weight by a little raises $Q$ by that much times the weight's feature, so its gradient is $-2\delta$ times its feature.
#
# </details>

# %% tags=["exercise"]
### BEGIN SOLUTION
delta = 3 - (0.5 * 1 + -1 * 0 + 2 * 2)
gradient = [-2 * delta * x for x in (1, 0, 2)]
### END SOLUTION

lesson_03.check_gradient(gradient)

# %% [markdown]
# ### Exercise 3 (practice): be the optimiser
#
# There is no magic in `torch.optim.SGD`. Write a function that takes one step of gradient descent on `loss` without it. It should work for any network whose weights all affect the loss, and when it is called again and again.
#
# <details><summary>Hint</summary>
#
# After `backward`, loop over `net.parameters()`; each has a `.grad`. Change each in place, with `-=`, inside `torch.no_grad()`. What would the *second* call find in `.grad`? `net.zero_grad()` clears it.
#
# </details>


# %% tags=["exercise"]
def descend(net, loss, lr):
    """Move all of the network's weights one step against the gradient of the loss."""
    ### BEGIN SOLUTION
    net.zero_grad()
    loss.backward()
    with torch.no_grad():
        for weights in net.parameters():
            weights -= lr * weights.grad
    ### END SOLUTION


lesson_03.check_descend(descend)

# %% [markdown]
# ### Exercise 4 (challenge): hold the target still
#
# Baird's weights ran away because the target moved whenever they did. What if it could not? Compute the target from a *frozen copy* of the weights. Take the copy before the first update, and again after every `period` updates. Keep everything else as in `baird`, and return the final weights.
#
# A period of 1 is the original. Predict whether a longer one slows the explosion or stops it.
#
# <details><summary>Hint</summary>
#
# Copy when `update % period == 0`, counting from 0. `w.detach()` alone is not a copy: it shares its numbers with `w`, and changes when `w` does. Add `.clone()`.
#
# </details>


# %% tags=["exercise"]
def baird_frozen(period, updates):
    """A tensor of the eight weights after this many updates, with targets from a frozen copy."""
    ### BEGIN SOLUTION
    w = START.clone().requires_grad_()
    optimizer = torch.optim.SGD([w], lr=0.01 / 2)
    for update in range(updates):
        if update % period == 0:
            frozen = w.detach().clone()
        target = 0.99 * FEATURES[6] @ frozen
        optimizer.zero_grad()
        ((target - FEATURES @ w) ** 2).mean().backward()
        optimizer.step()
    return w.detach()
    ### END SOLUTION


if lesson_03.check_baird_frozen(baird_frozen):
    largest = {n: (FEATURES @ baird_frozen(n, 4000)).abs().max() for n in (1, 100, 500, 2000)}
    for period, value in largest.items():
        print(f"period {period:5,}: the largest value after 4,000 updates is {value:,.1f}")

# %% [markdown] tags=["solution"]
# The longer the period, the less the values grow, and with a period of 2,000 they have not grown at all. Given time to *reach* a fixed target, the network behaves much like a table. The price is that news travels only one step for each copy. You have just invented the **target network** of lesson 05.

# %% tags=["claim"]
assert largest[1] > largest[100] > largest[500] > 12 > largest[2000], largest

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# What does `loss.backward()` do?
#
# - [ ] It changes the weights
#   That is `optimizer.step()`, which comes after it.
# - [x] It works out each weight's gradient
#   It adds them to `.grad`, and moves nothing.
# - [ ] It undoes the last update
#   It goes backwards through a computation, not in time.

# %% [markdown] tags=["quiz"]
# A one-hot layer descends the squared TD error with an SGD step of 0.1. Which table learns the same values?
#
# - [ ] One with α = 0.1
#   The slope of δ² brings a factor of 2.
# - [x] One with α = 0.2
#   The gradient is -2δ, so the weight moves by 0.2 δ.
# - [ ] None: networks learn differently
#   This one matched the table at every update.

# %% [markdown] tags=["quiz"]
# Why is the target detached?
#
# - [ ] Only to save time
#   It changes the update: without it, a second weight moves.
# - [ ] So that the target never changes
#   It still changes as the weights are updated.
# - [x] So that the prediction moves towards the target, and not the reverse
#   What came later should correct what was expected earlier.

# %% [markdown] tags=["quiz"]
# Without the terminal mask, why does more training not correct the value of a hole?
#
# - [ ] The agent too seldom falls in
#   It falls in all the time. Arriving is not enough.
# - [x] No step starts there
#   An update trains the state that the step started from.
# - [ ] The learning rate is too small
#   Those weights have a gradient of exactly zero.

# %% [markdown] tags=["quiz"]
# Why do the weights diverge in Baird's counterexample?
#
# - [ ] The features cannot express the true values
#   They can: set every weight to 0.
# - [ ] The samples are unlucky
#   There are no samples. Each update is the expected one.
# - [x] Updates raise their own target, through a shared weight
#   And state 7, which could correct that, is updated too seldom.

# %% [markdown]
# ## Recap
#
# - A network learns in three moves: compute a **loss**, call `backward` for its **gradient**, and let the optimiser **step** against it.
# - For Q-learning the loss is the squared TD error, with the target **detached**, and **masked** where the episode terminated.
# - A linear layer on one-hot states *is* a table, with α twice the SGD step. Testing new code against old, update for update, finds bugs that learning curves hide.
# - Shared weights **generalise** and **interfere**. Together with bootstrapping and off-policy updates, they can diverge.

# %% [markdown]
# ## Further reading
#
# - Sutton and Barto, *Reinforcement Learning: An Introduction*, 2nd edition (2018): sections 9.3 and 9.4 on semi-gradients and linear methods, and 11.2 and 11.3 on divergence. Our picture of Baird's weights reproduces the expected updates of their Figure 11.2.
# - Leemon Baird, "Residual Algorithms: Reinforcement Learning with Function Approximation", *ICML* (1995).
# - Arthur Juliani, *Simple Reinforcement Learning with Tensorflow*, Part 0: the source of the one-layer recipe.
#
# So far, our agents have learned from each step once and thrown it away. In the next lesson we go back to the table, and teach the agent to remember and to plan.
