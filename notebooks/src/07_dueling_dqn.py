# %% [markdown]
# # 07 · Dueling DQN
#
# You are swinging a pendulum up with a motor. Should you turn it with a torque of 0.52 or 0.56? It hardly matters. Is the pendulum balanced at the top, or hanging at the bottom? That matters a great deal.
#
# Our Q-network does not know this. Give it 101 torques and it has to discover that hanging is bad 101 times, once for each output. In this lesson we let it learn that once.
#
# By the end you will be able to
#
# - split a Q-value into the **value** of the state and the **advantage** of the action;
# - build a dueling network, and say why it subtracts a mean, and over which axis;
# - predict when it will learn faster than a plain network, and when it will not;
# - compare all four combinations of Double and Dueling, with intervals.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import matplotlib.pyplot as plt
import numpy as np
import torch
from torch import Tensor, nn

from rlcourse.exercises import lesson_07

SEED = 0
rl.use_style()

# %% [markdown]
# ## Four numbers that are nearly one
#
# Go back for a moment to the start of the slippery lake, where we know the exact Q-values. Let us write them as their average, plus what is left over.

# %%
q = rl.solve(rl.frozen_lake(), gamma=0.99).q[0]
moves = ["left", "down", "right", "up"]

_, axes = plt.subplots(1, 3, figsize=(10, 3), sharey=True)
parts = {"Q*": q, "= their average": np.full(4, q.mean()), "+ what is left over": q - q.mean()}
for ax, (title, part) in zip(axes, parts.items(), strict=True):
    ax.bar_label(ax.bar(moves, part), fmt="%.3f")
    ax.set(title=title, xlabel="first move", ylim=(-0.1, 0.65))
axes[0].set_ylabel("value");
# %% [markdown] tags=["slide"]
# Almost all of each number is the 0.53 that they share. The leftovers are less than a fortieth of that, and yet they are the only part that decides which move is best. The two parts have names:
#
# $$Q(s, a) = V(s) + A(s, a)$$
#
# - $V(s)$, the **value**, says how good it is to be in state $s$. It is one number.
# - $A(s, a)$, the **advantage**, says how much better or worse action $a$ is than that. There is one for each action.
#
# Every step taken in a state tells us something about $V$, whichever action we chose. It tells us about the advantage of just one action. So $V$ is large and has plenty of evidence, while each $A$ is small and has little. It seems a pity to learn them as one lump.

# %% tags=["claim"]
assert round(q.mean(), 2) == 0.53 and abs(q - q.mean()).max() < q.mean() / 40, q

# %% [markdown]
# ## One body, two heads
#
# Here is the network of the last two lessons, which we will call **plain**. Its `body` turns a state into features, and its `head` turns the features into one Q-value for each action.

# %% tags=["paste"]
from rlcourse.algorithms.networks import hidden_layers, QNetwork

# %% [markdown] tags=["slide"]
# A **dueling network** keeps the body and has two heads, or *streams*: one for $V$ and one for $A$. With $n$ actions, and $b$ running over all of them, it puts them together like this:
#
# $$Q(s, a) = V(s) + A(s, a) - \frac{1}{n} \sum_b A(s, b)$$

# %% tags=["paste"]
from rlcourse.algorithms.networks import DuelingNetwork

# %% [markdown]
# States go in and Q-values come out, as before. The loss, the replay buffer and the target do not change at all, so we will keep using `rl.dqn`, and hand it either class as `network=`.

# %% [markdown]
# ## Why subtract the mean?
#
# That last term was not in our first equation. Why not simply return $V + A$? Suppose that a state's three Q-values should be 4, 5 and 9. Here are three networks' opinions.
#
# | $V$ | $A$ | $V + A$ |
# |---:|:---:|:---:|
# | 6 | −2, −1, 3 | 4, 5, 9 |
# | 0 | 4, 5, 9 | 4, 5, 9 |
# | −100 | 104, 105, 109 | 4, 5, 9 |
#
# The loss sees only Q, so it likes all three equally. Nothing makes the number called $V$ mean anything. We say that the split is not **identifiable**: you cannot work it out from Q. The second row is just a plain network with a spare part.
#
# Subtracting the mean leaves advantages that add up to zero. Then only the first row can give 4, 5 and 9. Whatever the actions have in common *must* go through $V$.

# %% [markdown] tags=["slide"]
# **Predict.** We add 100 to every output of a dueling network's advantage head. What happens to Q? And what is the average of a state's Q-values?

# %%
torch.manual_seed(SEED)
net = DuelingNetwork(inputs=3, actions=3, hidden=(64,))
states = torch.randn(4, 3)  # a batch of four made-up states

with torch.no_grad():
    before = net(states)
    net.advantage.bias += 100
    after = net(states)
    value, advantage = net.streams(states)

print(f"largest change in Q: {(after - before).abs().max():.3f}")
print("average Q of each state:", after.mean(dim=1).numpy().round(3))
print("V of each state:        ", value.squeeze(1).numpy().round(3))

# %% [markdown]
# Nothing happens to Q, and its average is $V$. So this $V$ is not quite the $V^*$ of lesson 01, which is the value of the *best* action. Subtracting the maximum would give that, as you will see in exercise 2. The mean is the usual choice because it changes smoothly, while the maximum passes from one action to another as the network learns.

# %% tags=["claim"]
assert torch.allclose(before, after, atol=1e-4), after - before
assert torch.allclose(after.mean(dim=1), value.squeeze(1), atol=1e-4)

# %% [markdown]
# ## The mean over what?
#
# `advantage` has a row for each state in the batch and a column for each action. We want each row's own mean, so we average along `dim=1`, and `keepdim=True` leaves the result as a column that lines up with the rows. Here is an easy slip, which raises no error.


# %%
class WrongAxis(DuelingNetwork):
    def streams(self, state: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(state)
        advantage = self.advantage(features)
        return self.value(features), advantage - advantage.mean(dim=0, keepdim=True)


# %% [markdown]
# **Predict.** An agent *learns* from batches, but *acts* on one state at a time. What will `WrongAxis` say about a state that it sees alone?

# %% tags=["slide"]
answers = {}
for network in DuelingNetwork, WrongAxis:
    net = network(inputs=3, actions=3, hidden=(64,))
    with torch.no_grad():
        alone, in_batch = answers[network] = net(states[:1])[0].numpy(), net(states)[0].numpy()
    print(f"{network.__name__:15} alone {alone.round(3)}   in a batch {in_batch.round(3)}")

# %% [markdown]
# The mean of a batch of one is that row itself, so every advantage cancels and all the actions tie. This agent could train for ever and still have no idea which action to take.
#
# The test is worth keeping for any network that you write: **a state must get the same Q-values alone as in a batch.** It also catches a bare `.mean()`, which averages over both axes.

# %% tags=["claim"]
assert np.allclose(*answers[DuelingNetwork], atol=1e-4), answers
assert np.ptp(answers[WrongAxis][0]) == 0 and not np.allclose(*answers[WrongAxis]), answers

# %% [markdown]
# ## One update, every action
#
# Now for what the second head buys us. Suppose that action 3, one of 11, turns out better than expected, so gradient descent raises its Q-value. We hold the body still to see what the heads do.
#
# **Predict.** In each network, what happens to the ten actions that were *not* taken?


# %%
def change_in_q(network: type, action: int) -> np.ndarray:
    """How each Q-value moves when one is pushed up, as a share of that one's move."""
    net, state = network(inputs=3, actions=11, hidden=(64,)), states[:1]
    net.body.requires_grad_(False)  # no gradient, so the body does not learn
    before = net(state)[0]
    (-before[action]).backward()  # a loss of -Q falls when Q rises
    torch.optim.SGD(net.parameters(), lr=0.1).step()
    change = (net(state)[0] - before).detach().numpy()
    return change / change[action]


# %% tags=["slide"]
NETWORKS = {"plain": QNetwork, "dueling": DuelingNetwork}

_, axes = plt.subplots(1, 2, figsize=(10, 3), sharey=True)
for i, (name, network) in enumerate(NETWORKS.items()):
    axes[i].bar(range(11), change_in_q(network, action=3), color=f"C{i}")
    axes[i].set(title=name, xlabel="action", xticks=range(11))
axes[0].set_ylabel("relative change in Q");
# %% [markdown]
# The plain head moves one output, and can reach the others only through the body. With $n$ actions, each output gets about $1/n$ of the experience. In the dueling network, news about any action also moves $V$, and $V$ carries the others nearly half as far.
#
# This is a bet that **what is true of one action is mostly true of the rest**. It should pay when there are many actions and they are much alike. Let us test both halves of that.

# %% tags=["claim"]
assert np.allclose(np.delete(change_in_q(QNetwork, 3), 3), 0)
assert np.allclose(np.delete(change_in_q(DuelingNetwork, 3), 3), 10 / 21, atol=1e-4)

# %% [markdown]
# ## An ice-cream van, where we know the answer
#
# Each morning you see one of eight kinds of weather and choose one flavour to sell. You collect the day's profit, and the episode is over. With no future to think about, $Q^*(s, a)$ is just that profit, so we can build it from any $V$ and $A$ we like. Both run from −1 to 1 below, and each town has a `weather_matters` and a `flavour_matters` that scale them.


# %%
def profits(flavours: int, town: tuple[float, float]) -> np.ndarray:
    """Q*[weather, flavour]. Each kind of weather ranks the flavours in its own way."""
    weather_matters, flavour_matters = town
    rng = np.random.default_rng(SEED)
    value = np.linspace(-1, 1, 8).reshape(8, 1)
    advantage = np.array([rng.permutation(np.linspace(-1, 1, flavours)) for _ in range(8)])
    return weather_matters * value + flavour_matters * advantage


def van(q_star: np.ndarray) -> rl.TableEnv:
    """Each choice has one outcome: (probability, next state, reward, terminated)."""
    P = {s: {a: [(1.0, s, r, True)] for a, r in enumerate(row)} for s, row in enumerate(q_star)}
    return rl.TableEnv(P, start=np.full(8, 1 / 8))


# %% [markdown] tags=["slide"]
# We will try two towns. In the first the weather decides nearly everything, so the actions are **alike**. In the second only the match of flavour to weather counts, so the actions have **nothing in common**: $V$ is zero everywhere.

# %%
TOWNS = {"actions alike": (2.0, 0.2), "nothing in common": (0.0, 2.0)}

figure, axes = plt.subplots(1, 2, figsize=(10, 3), sharey=True)
for ax, (town, sizes) in zip(axes, TOWNS.items(), strict=True):
    image = ax.imshow(profits(32, sizes), vmin=-2.2, vmax=2.2, aspect="auto")
    ax.set(title=town, xlabel="flavour (action)")
    ax.grid(False)
axes[0].set_ylabel("weather (state)")
figure.colorbar(image, label="profit, Q*");
# %% [markdown] tags=["slide"]
# Both networks choose flavours at random (ε = 1) for 400 days, so they learn from the very same experience. Every 50 days we measure the root-mean-square (RMS) distance from their Q to $Q^*$: square every error, average, and take the square root. The score is the mean of those eight distances, so the faster learner scores lower.
#
# **Predict.** There are 2, 8 or 32 flavours, in each of the two towns. Where will dueling gain the most? Where will it gain nothing?

# %%
SEEDS = range(SEED, SEED + 12)
VAN = {"steps": 400, "epsilon": 1, "lr": 0.003, "hidden": (32,), "batch_size": 16, "warmup": 16}


def distance(network: type, q_star: np.ndarray) -> np.ndarray:
    """Each seed's RMS distance to Q*, averaged over eight moments in its training."""
    runs = rl.train(
        rl.dqn, van(q_star), SEEDS, network=network, train_every=1, checkpoints=8, **VAN
    )
    errors = np.array([runs.q_tables(at) - q_star for at in runs.checkpoints])
    rms = np.sqrt((errors**2).mean(axis=(2, 3)))  # errors[moment, seed, weather, flavour]
    return rms.mean(axis=0)


# %% tags=["slide"]
FLAVOURS = [2, 8, 32]
distances = {
    (town, name): np.transpose([distance(network, profits(n, sizes)) for n in FLAVOURS])
    for town, sizes in TOWNS.items()
    for name, network in NETWORKS.items()
}

# %% tags=["slide"]
figure, axes = plt.subplots(1, 2, figsize=(10, 3.6), sharey=True)
for ax, town in zip(axes, TOWNS, strict=True):
    for name in NETWORKS:
        rl.plot_interval(
            list(map(str, FLAVOURS)), distances[town, name], ax, label=name, marker="o"
        )
    ax.set(title=town, xlabel="number of actions", ylim=(0, 1.2))
axes[0].set_ylabel("distance to Q* (lower is better)")
figure.suptitle("Mean of 12 seeds, with 95% intervals");
# %% [markdown]
# On the left, more actions slow the plain network badly, since each output must find the effect of the weather for itself. The dueling network's lead is slight with 2 actions, and with 32 it removes more than a third of the error.
#
# On the right there is nothing for $V$ to carry, and at every size the two are close. Many actions are not enough: **they must have something in common.**

# %% tags=["claim"]
alike, unlike = ((distances[t, "plain"] - distances[t, "dueling"]).mean(axis=0) for t in TOWNS)
plain_alike = distances["actions alike", "plain"].mean(axis=0)
assert plain_alike[2] > 2 * plain_alike[0], plain_alike
assert abs(alike[0]) < 0.1 and alike[2] > alike[1] + 0.1, alike
assert alike[2] > plain_alike[2] / 3, (alike, plain_alike)
assert abs(unlike).max() < 0.12, unlike
days = [
    rl.train(rl.dqn, van(profits(8, (2.0, 0.2))), SEEDS[:2], network=network, **VAN).returns
    for network in NETWORKS.values()
]
assert np.array_equal(*days), "The two networks had different experience."

# %% [markdown]
# ## Lab: V and A, apart
#
# Back to the pendulum of lesson 06. Each step costs more the further the pendulum is from standing still at the top, so every return is negative. Flailing about scores near −1,200 in an episode of 200 steps, and a good swing-up about −200.
#
# In the lab the agent has five torques, from −2 (action 0) to +2 (action 4), and the ordinary target of lesson 05. Beside its Q-values you will see the two streams, **each on a scale of its own**: read the numbers, not just the heights.

# %% tags=["setup"]
PENDULUM = {
    "steps": 8000,
    "lr": 0.002,
    "gamma": 0.9,
    "epsilon": rl.decay(1, 0.05, over=3 / 8),
    "batch_size": 64,
    "train_every": 2,
    "target_every": 25,
}

# %% tags=["lab"]
rl.lab(rl.dqn, rl.pendulum(torques=5), seed=SEED, network=DuelingNetwork, **PENDULUM).run(1000)

# %% [markdown] tags=["slide"]
# **Try this.**
#
# 1. Play until about step 10,000, then turn the speed down and follow one swing from the bottom to the top. Compare $V$ with the advantages.
# 2. Speed up again and drag γ down to 0.5. What happens to $V$ at the bottom?
# 3. Change `torques=5` to `torques=101`, run the cell and play. Neighbouring torques are now almost the same, so the true advantages lie on a smooth curve. Do the learned ones?
#
# <details><summary>What you should see</summary>
#
# 1. $V$ rises by more than 50. At the bottom the Q bars differ by less than 10, so they look level.
# 2. It shrinks to about −20: a cost of nearly 10 a step, for two steps' worth of future.
# 3. No, they are jagged. The network does not know that action 50 lies next to action 51.
#
# </details>

# %% tags=["picture"]
agent = shown.run(9100).activity.first.agent
bottom, top = np.array([[-1, 0, 0], [1, 0, 0]], np.float32)
assert agent.q_values(top).mean() - agent.q_values(bottom).mean() > 50, agent.q_values(top)
assert np.ptp(agent.q_values(bottom)) < 10, agent.q_values(bottom)

# %% tags=["claim"]
shown.set("γ", 0.5).run(3000)
assert -28 < agent.q_values(bottom).mean() < -12, agent.q_values(bottom)

# %% [markdown]
# ## The gain as actions multiply
#
# A smaller error in Q is nice, but we came for a better *policy*. We give the same motor a menu of 3 or of 101 torques, evenly spaced from −2 to +2. The fine menu contains the coarse one, so the task gets no harder: there is only more to learn. The two agents differ in nothing but the network.
#
# **Predict.** With 3 torques, will dueling win, lose or draw? And with 101?
#
# (This is the long cell of the lesson: it trains 64 agents.)

# %%
TORQUES = {3: range(SEED, SEED + 8), 101: range(SEED, SEED + 24)}  # and the seeds for each
runs = {
    (n, name): rl.train(rl.dqn, rl.pendulum(n), seeds, network=network, **PENDULUM)
    for n, seeds in TORQUES.items()
    for name, network in NETWORKS.items()
}

# %% tags=["slide"]
figure, axes = plt.subplots(1, 2, figsize=(11, 3.8), sharey=True)
for ax, n in zip(axes, TORQUES, strict=True):
    rl.compare({name: runs[n, name] for name in NETWORKS}, ax, smooth=5)
    ax.set_title(f"{n} torques: mean of {len(TORQUES[n])} seeds")
    ax.label_outer()

# %% [markdown]
# With 3 torques the curves run together. With 101 the dueling network climbs sooner, and the plain one follows it.

# %% [markdown] tags=["slide"]
# Dueling promises *faster* learning, so we score each seed by its mean return over all its training: the area under its learning curve. Both networks met the same starting positions on a given seed, so we make a paired comparison, as in lesson 06: subtract seed by seed, and put an interval on the gain itself.

# %% tags=["slide"]
gains = {n: runs[n, "dueling"].mean_return() - runs[n, "plain"].mean_return() for n in TORQUES}
ax = rl.plot_scores({f"{n} torques": gains[n] for n in TORQUES}, "gain in mean return from dueling")
ax.axvline(0, color="black", linewidth=1)
for n in TORQUES:
    mean, low, high = rl.interval(gains[n])
    print(f"{n:3} torques: gain {mean:4.0f}, interval {low:.0f} to {high:.0f}")

# %% [markdown] tags=["slide"]
# With 3 torques there is no gain to speak of. With 101, **dueling earns roughly 80 more an episode**, and the interval is clear of zero. Both networks are slower than they were with 3: dueling lowers the price of extra actions, but does not make them free.

# %% tags=["claim"]
late = {key: np.mean([row[-5:] for row in each.returns]) for key, each in runs.items()}
early = np.mean([row[:5] for row in runs[3, "plain"].returns])
assert -1400 < early < -1000 and -350 < late[3, "plain"] < -100, (early, late)
assert late[101, "plain"] > -500, late
for name in NETWORKS:
    assert runs[3, name].mean_return().mean() > runs[101, name].mean_return().mean(), name
gain = {n: gains[n].mean() for n in TORQUES}
assert abs(gain[3]) < 55 and 30 < gain[101] < 140 and rl.interval(gains[101])[1] > 0, gain
jagged = np.diff([each.q_values(bottom) for each in runs[101, "dueling"].agents])
assert (np.diff(np.sign(jagged)) != 0).mean() > 0.5

# %% [markdown]
# ## Looking inside
#
# Is the pendulum really like the first town? Let us ask the dueling agents with 3 torques about a whole grid of angles and speeds, and average their answers. A state is three numbers: the cosine and sine of the angle from upright, and the speed.

# %%
angle, speed = np.meshgrid(np.linspace(-np.pi, np.pi, 61), np.linspace(-6, 6, 49))
grid = torch.tensor(np.stack([np.cos(angle), np.sin(angle), speed], axis=-1)).reshape(-1, 3).float()

with torch.no_grad():
    each_q = torch.stack([agent.network(grid) for agent in runs[3, "dueling"].agents])
learned = each_q.mean(dim=0).reshape(49, 61, 3).numpy()  # Q[speed, angle, action]
v = learned.mean(axis=-1)  # the average Q is the value stream, as we saw
a = learned[:, :, -1] - v  # the last action is torque +2

# %% tags=["slide"]
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 3.8), sharey=True)
figure.colorbar(left.pcolormesh(np.degrees(angle), speed, v))
image = right.pcolormesh(np.degrees(angle), speed, a, cmap="PuOr_r", vmin=-5, vmax=5)
figure.colorbar(image, extend="both")
left.set(title="V", xlabel="angle from upright (degrees)", ylabel="angular speed (rad/s)")
right.set(title="A of torque +2", xlabel="angle from upright (degrees)");
# %% [markdown]
# Compare the colour bars. $V$ spans more than 50, with a bright ridge of states that are at the top or coasting towards it. The advantage is typically under 2, and its sign holds the policy: orange where this push is better than the average torque, purple where it is worse.

# %% tags=["claim"]
assert np.ptp(v) > 50 and np.median(abs(a)) < 2, (np.ptp(v), np.median(abs(a)))
assert np.median(abs(a)) < 0.05 * np.median(abs(v)), (np.median(abs(a)), np.median(abs(v)))
assert v[24, 30] > v[24, 0] + 50 and a.min() < -1 and a.max() > 1, (v[24, 30], a.min(), a.max())

# %% [markdown] tags=["slide"]
# So the pendulum is like the first town, and that suggests why the plain network is slower. Each of its 101 outputs must build the big left-hand picture for itself, from its own share of the data, and gets it wrong in its own way. An error of a few per cent in $V$ is as large as the advantages, and then `argmax` picks the luckiest output in place of the best torque. An error in the shared $V$ stream moves all the actions together, and cannot change the choice in that state.

# %% [markdown]
# ## Double, Dueling, both or neither
#
# Double changes the *target* and Dueling changes the *network*, so they combine freely. Do their gains add up? We try all four combinations on 101 torques, and make the task harder: with γ = 0.98, errors have longer to build up.
#
# **Predict.** Put the four in order. Is the agent with neither improvement the worst?

# %%
COMBINATIONS = {
    "neither": {"network": QNetwork, "target": rl.dqn_target},
    "Dueling": {"network": DuelingNetwork, "target": rl.dqn_target},
    "Double": {"network": QNetwork, "target": rl.double_target},
    "both": {"network": DuelingNetwork, "target": rl.double_target},
}
far_sighted = dict(PENDULUM, gamma=0.98)
four = {
    name: rl.train(rl.dqn, rl.pendulum(101), SEEDS[:8], **parts, **far_sighted)
    for name, parts in COMBINATIONS.items()
}
in_training = {name: each.mean_return() for name, each in four.items()}

# %% tags=["slide"]
_, (left, right) = plt.subplots(1, 2, figsize=(11, 3.8))
rl.plot_scores(in_training, "mean return in training", left).set_title("How fast it learned")
rl.compare(four, right, of="values", smooth=5).set_title("What it expected");
# %% [markdown] tags=["slide"]
# The worst is **Double alone**, and adding Dueling to it wins back some of the loss. The other three are hard to rank: their seeds overlap, and their order can change with `SEED`. So at this γ we cannot claim a gain for Dueling alone. Had we compared only "both" with "Double", we would have announced one. **A gain belongs to its settings and its baseline.**
#
# The right-hand figure gives a clue. Double alone expects far less than the two agents with the ordinary target. When jagged Q-values make the choice of action nearly random, a second opinion reports the value of nearly random play, while the ordinary maximum stays hopeful. That is a likely story, which we have not proved.

# %% tags=["claim"]
speeds = {name: scores.mean() for name, scores in in_training.items()}
hopes = {name: np.mean([row[-5:] for row in each.values]) for name, each in four.items()}
others = ["neither", "Dueling", "both"]
assert speeds["both"] > speeds["Double"], speeds
for name in "neither", "Dueling":
    assert speeds[name] > speeds["Double"] + 100, speeds
    assert hopes[name] > hopes["Double"] + 50, hopes
lowest, highest = ([pick(in_training[name]) for name in others] for pick in (min, max))
assert max(lowest) < min(highest), in_training

# %% [markdown]
# ## Exercises
#
# ### Exercise 1 (warm-up): be the last layer
#
# For some state, the value head puts out 10 and the advantage head puts out 1, 2 and 6. Which three Q-values does `DuelingNetwork` return? Work them out in your head, and give them as a list.
#
# <details><summary>Hint</summary>
#
# Your three numbers should have an average of 10.
#
# </details>

# %% tags=["exercise"]
### BEGIN SOLUTION
three_q_values = [8, 9, 13]
### END SOLUTION

lesson_07.check_three_q_values(three_q_values)

# %% [markdown]
# ### Exercise 2 (core): subtract the maximum
#
# The Dueling paper also considers $Q(s, a) = V(s) + A(s, a) - \max_b A(s, b)$. Now the best action has an advantage of zero, so $V$ is the *largest* Q-value, as $V^*$ is. The version below runs happily on a batch of three states with three actions, and is wrong. Mend it.
#
# <details><summary>Hint</summary>
#
# Print the shape of what is subtracted. When torch subtracts a flat list of numbers from a table, does it lay them along a row or down a column?
#
# </details>


# %% tags=["exercise"]
def combine_by_max(value: Tensor, advantage: Tensor) -> Tensor:
    """Q[batch, actions], from value[batch, 1] and advantage[batch, actions]."""
    ### BEGIN SOLUTION
    return value + advantage - advantage.amax(dim=1, keepdim=True)
    ### STARTER
    # return value + advantage - advantage.amax(dim=1)
    ### END SOLUTION


lesson_07.check_combine_by_max(combine_by_max)

# %% [markdown]
# ### Exercise 3 (core): a dueling table
#
# Take the network away. One state has a number `value` and an array `advantage`, and $Q(a) = V + A(a) - \frac{1}{n}\sum_b A(b)$. After taking action $a$, gradient descent adds to each of those numbers $\alpha \, \delta$ times the slope of $Q(a)$ with respect to it. As ever, α is `lr` and δ is `td_error`.
#
# Write that update, and see whether it explains the "nearly half" in our bar chart.
#
# <details><summary>Hint</summary>
#
# Raise $V$ by 1, and $Q(a)$ rises by 1. Raise the advantage of *another* action by 1: what happens to the mean, and so to $Q(a)$? The advantage of $a$ itself appears twice in the formula.
#
# </details>


# %% tags=["exercise"]
def dueling_update(
    value: float, advantage: np.ndarray, action: int, td_error: float, lr: float
) -> tuple[float, np.ndarray]:
    """The new value and the new advantages."""
    ### BEGIN SOLUTION
    slopes = np.full(len(advantage), -1 / len(advantage))
    slopes[action] += 1
    return value + lr * td_error, advantage + lr * td_error * slopes
    ### END SOLUTION


if lesson_07.check_dueling_update(dueling_update):
    new_value, new_advantage = dueling_update(0.0, np.zeros(11), action=3, td_error=1.0, lr=0.1)
    new_q = new_value + new_advantage - new_advantage.mean()
    print(f"The other actions move {new_q[0] / new_q[3]:.0%} as far as the one taken.")

# %% [markdown]
# ### Exercise 4 (challenge): it was a plain network all along
#
# Can a dueling network express anything that a plain one cannot? Show that ours cannot. Find the `weight` and `bias` of a *single* linear head that gives exactly the same Q-values from the same features.
#
# <details><summary>Hint</summary>
#
# A linear layer computes `features @ weight.T + bias`. `dueling.value.weight` is one row, and `dueling.advantage.weight` has a row for each action. Sums and means of linear functions are linear, so apply the dueling formula to the weights themselves, and then to the biases. Which axis holds the actions now?
#
# </details>


# %% tags=["exercise"]
def one_head(dueling: DuelingNetwork) -> tuple[Tensor, Tensor]:
    """weight[actions, features] and bias[actions]."""
    ### BEGIN SOLUTION
    value, advantage = dueling.value, dueling.advantage
    weight = value.weight + advantage.weight - advantage.weight.mean(dim=0)
    bias = value.bias + advantage.bias - advantage.bias.mean()
    return weight, bias
    ### END SOLUTION


if lesson_07.check_one_head(one_head):
    trained = runs[101, "dueling"].agents[0].network
    weight, bias = one_head(trained)
    gap = (trained.body(grid) @ weight.T + bias - trained(grid)).abs().max().item()
    print(f"On our trained agent, the two differ by at most {gap:.2f}.")

# %% [markdown] tags=["solution"]
# So the plain network could have held the dueling agent's answer all along. Dueling changes the path that gradient descent takes, and not the places that it can reach.

# %% tags=["claim"]
assert np.isclose(new_q[0] / new_q[3], 10 / 21) and gap < 0.005, (new_q, gap)

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# Why does a dueling network subtract the mean of the advantages?
#
# - [ ] To change which action is best
#   The same number comes off every action, so their order stays as it was.
# - [x] So that only one V fits a given row of Q-values
#   Otherwise any amount could move from A to V and the loss would never know.
# - [ ] To stop Q from being overestimated
#   That bias comes from the maximum in the target, and is Double's job.

# %% [markdown] tags=["quiz"]
# `advantage` has shape [64, 5]: 64 states and 5 actions. What shape should its mean have?
#
# - [ ] [1, 5]
#   That averages over the batch. A state seen alone would get five ties.
# - [ ] A single number
#   Then a state's Q-values would depend on the rest of its batch.
# - [x] [64, 1]
#   Each state has its own mean, over its own five actions.

# %% [markdown] tags=["quiz"]
# Where would you expect dueling to help most?
#
# - [ ] Two actions with similar values
#   Each output of a plain network already gets about half of the experience.
# - [ ] Fifty actions whose values have nothing in common
#   V has nothing to carry from one to another, as in the van's second town.
# - [x] Fifty actions whose values depend mostly on the state
#   V learns the large, shared part once, from every step.

# %% [markdown] tags=["quiz"]
# The value stream is too high by 30 in some state. What does the greedy agent do there?
#
# - [x] Just what it would have done anyway
#   All its Q-values rise by 30. The error does reach the targets of earlier states.
# - [ ] It chooses at random
#   The gaps between the actions are still there.
# - [ ] It favours the action it took last
#   V belongs to the state, not to any action.

# %% [markdown] tags=["quiz"]
# What must change to turn Double DQN into Double Dueling DQN?
#
# - [ ] The target
#   That is what Double changed. Dueling works with either target.
# - [ ] The loss, which needs a term for V
#   Both streams learn from the one TD error.
# - [x] Only the network
#   It still turns states into Q-values, so the rest is as before.

# %% [markdown]
# ## Recap
#
# - A Q-value is the **value** of the state plus the **advantage** of the action. Often the value is by far the larger, while only the advantage decides what to do.
# - A dueling network computes $Q = V + A - \text{mean}(A)$. Subtracting the mean makes the split unique, and makes $V$ the average Q.
# - The mean is over **actions**, never over the batch. Check that a state gets the same Q-values alone as in company.
# - Every update trains $V$, so one action's experience teaches the rest. That pays when there are **many actions that are much alike**. With 101 torques the pendulum was learned sooner. With few actions, or with nothing in common, we found little or no gain.
# - Double changes the target and Dueling the network. They combine freely, but their effects do not simply add. On our pendulum with γ = 0.98, Double alone was the worst of the four. Measure, with intervals.

# %% [markdown]
# ## Further reading
#
# - Wang, Schaul, Hessel, van Hasselt, Lanctot and de Freitas, [*Dueling Network Architectures for Deep Reinforcement Learning*](https://arxiv.org/abs/1511.06581) (2016). Their streams each have a hidden layer of their own, where ours are single layers.
# - van Hasselt, Guez and Silver, [*Deep Reinforcement Learning with Double Q-learning*](https://arxiv.org/abs/1509.06461) (2016).
# - Hessel and others, [*Rainbow: Combining Improvements in Deep Reinforcement Learning*](https://arxiv.org/abs/1710.02298) (2018), which puts six improvements together and then removes them one at a time.
# - Zhang, Shen and Yu, *Hands-on Reinforcement Learning*, whose chapter on improving DQN tries Double and Dueling on a pendulum with a menu of torques.
#
# So far the world has handed our agents a few well-chosen numbers, such as an angle and a speed. In the next lesson they get nothing but pixels.
