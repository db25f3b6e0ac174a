# %% [markdown]
# # 02 · A Q-table for FrozenLake
#
# In the last lesson we solved the lake without setting foot on it. We could, because we had its model `P`: every outcome of every action, with its probability.
#
# Hardly any real problem comes with a model. So today we put it away. Our agent is not told where the holes are, where the goal is, or even that ice is slippery. It can only try things and see what happens. With 64 numbers and a rule three lines long, it will learn to cross as well as the exact solution does.
#
# By the end you will be able to
#
# - turn the Bellman equation into a rule that learns from single steps: **Q-learning**;
# - write the loop that runs it on a Gymnasium environment;
# - say what the learning rate, the discount and exploration each do, and tell them apart;
# - judge a recipe over many seeds, against the exact answer;
# - explain why **SARSA**, one line away, walks a different path.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import PercentFormatter

from rlcourse import Step
from rlcourse.exercises import lesson_02

SEED = 0
rl.use_style()

LEFT, DOWN, RIGHT, UP = range(4)
lake = gym.make("FrozenLake-v1")
best = rl.solve(lake, gamma=0.99)  # the exact answer, for marking the agent's work

# %% [markdown]
# ## From an expectation to a sample
#
# You are standing in state 6, between two holes. What is it worth to go left?

# %%
rl.show_map(lake);

# %% [markdown] tags=["slide"]
# With the model, we would list the three places that we might slide to and weigh each by its probability. Without it, we can still *go left and see*. Each try gives a reward $r$ and a next state $s'$, and so one sample of the thing that the Bellman equation averages:
#
# $$y = r + \gamma \, V^*(s')$$
#
# We call $y$ the **target**. For this one experiment we cheat twice: we borrow $V^*$ from the exact answer, as `best.v`, and we put the agent straight into state 6.


# %%
def try_left_from_6():
    lake.reset()
    lake.unwrapped.s = 6
    next_state, reward, _, _, _ = lake.step(LEFT)
    return reward + 0.99 * best.v[next_state]


lake.reset(seed=SEED)
targets = np.array([try_left_from_6() for _ in range(400)])
print("The first few targets:", targets[:8].round(2))
print(f"Their mean is {targets.mean():.3f}, and the exact Q*(6, left) is {best.q[6, LEFT]:.3f}.")

# %% [markdown] tags=["slide"]
# No single target is right, but their average is close. And there is no need to store them. Keep one estimate, and move it a share $\alpha$ of the way towards each target as it arrives:
#
# $$\text{estimate} \leftarrow \text{estimate} + \alpha \, (y - \text{estimate})$$
#
# The share $\alpha$ is the **learning rate**, `lr` in code.


# %%
def follow(targets, lr):
    estimates = [0.0]
    for y in targets:
        estimates.append(estimates[-1] + lr * (y - estimates[-1]))
    return np.array(estimates)


# %% [markdown]
# **Predict.** With $\alpha = 0.5$ and with $\alpha = 0.02$: which estimate gets near the truth first? Which would you trust after 400 tries?

# %% tags=["slide"]
_, ax = plt.subplots(figsize=(9, 4))
ax.plot(targets, ".", color="grey", markersize=4, label="targets")
ax.plot(follow(targets, lr=0.5), color="C4", linewidth=1, label="α = 0.5")
ax.plot(follow(targets, lr=0.02), color="C0", linewidth=3, label="α = 0.02")
ax.axhline(best.q[6, LEFT], color="black", linestyle="--", label="exact")
ax.set(xlabel="tries", ylabel="value of going left from state 6")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5));

# %% [markdown]
# The dots lie in three rows, one for each place that we can land. The large learning rate arrives at once and never settles, because it remembers only its last few tries. The small one is slow, and then stays close. You will meet this trade all through the course.

# %% tags=["claim"]
assert len(set(targets)) == 3 and abs(targets - best.q[6, LEFT]).min() > 0.1
assert abs(targets.mean() - best.q[6, LEFT]) < 0.06, targets.mean()
hasty, patient = (abs(follow(targets, lr) - best.q[6, LEFT]) for lr in (0.5, 0.02))
assert hasty[:25].min() < patient[:25].min()
assert hasty[200:].mean() > 1.5 * patient[200:].mean(), (hasty[200:].mean(), patient[200:].mean())

# %% [markdown]
# ## A table, and a way to act on it
#
# Now keep such an estimate for *every* state and action. That is a **Q-table**: 16 rows by 4 columns, all zero to begin with. Row `q[s]` holds the agent's present opinion of the four actions in state `s`.
#
# No more teleporting, either: the agent must walk to whatever it wants to learn about. Which action should it take? The **greedy** choice is the one with the highest value. But an agent that is always greedy sticks with the first thing that ever worked, and never finds out that something else is better.
#
# The simplest cure is **ε-greedy**: with a small probability $\varepsilon$ (`epsilon`), ignore the table and **explore** with a random action. Below, `values` is one row of the table, `rng` is a numpy random generator, and the type `Table` just means a numpy array.

# %% tags=["paste", "slide"]
from rlcourse.algorithms.exploration import epsilon_greedy, greedy, pick

# %% [markdown] tags=["slide"]
# Why does `greedy` go to such trouble over ties? A new table is *all* ties. `np.argmax` would choose the first action, left, every time. Here is how often each action comes up in 10,000 choices:

# %%
rng = np.random.default_rng(SEED + 1)  # the agent's luck, kept apart from the lake's


def shares(values, epsilon):
    actions = [epsilon_greedy(np.array(values), epsilon, rng) for _ in range(10_000)]
    return np.bincount(actions, minlength=4) / 10_000


for values, epsilon in [([0.0, 0.0, 0.0, 0.0], 0.0), ([0.1, 0.5, 0.2, 0.0], 0.2)]:
    print(f"{values} with ε = {epsilon}:", " ".join(f"{x:4.0%}" for x in shares(values, epsilon)))

# %% tags=["claim"]
assert np.allclose(shares([0, 0, 0, 0], 0), 0.25, atol=0.025)
assert np.allclose(shares([0.1, 0.5, 0.2, 0], 0.2), [0.05, 0.85, 0.05, 0.05], atol=0.025)

# %% [markdown]
# ## Q-learning
#
# One cheat remains: the target used $V^*(s')$, which is the very thing that we do not know. Here is the bold step. *Use the table's own guess instead*: the best value in the row of $s'$, over all the next actions $a'$. Improving a guess from another guess is called **bootstrapping**. It works because every target also holds one piece of truth, the real reward.
#
# | | in symbols | in code |
# |---|---|---|
# | what this step suggests | $y = r + \gamma \max_{a'} Q(s', a')$ | `td_target` |
# | how surprised we are | $\delta = y - Q(s, a)$ | `td_error` |
# | move a little that way | $Q(s, a) \leftarrow Q(s, a) + \alpha \, \delta$ | `+= lr * td_error` |
#
# The surprise $\delta$ is the **TD error**. TD stands for *temporal difference*: it compares two opinions, one step apart in time.
#
# If the episode has **terminated**, in a hole or at the goal, nothing follows and $y = r$. If it was only *truncated* by the clock, the ice is still there, and the target is the usual one.

# %% [markdown] tags=["slide"]
# Here is the whole algorithm. A `Step` is a named tuple that records one move: its `state`, `action`, `reward`, `next_state`, `terminated` and `truncated`. Skip the `@defaults` line for now; it does not change the function.

# %% tags=["paste"]
from rlcourse.algorithms.q_learning import q_learning, td_target

# %% [markdown]
# ### Two updates by hand
#
# `q_learning` is an ordinary function, so we can call it. Let us give an empty table two steps: first from state 14 into the goal, and then from state 13 to state 14.
#
# **Predict.** With `lr=0.5` and `gamma=0.9`, what will the two entries be? The second step earns no reward. Does it teach anything?

# %%
table = np.zeros((16, 4))
q_learning(table, Step(14, RIGHT, reward=1.0, next_state=15, terminated=True), lr=0.5, gamma=0.9)
q_learning(table, Step(13, RIGHT, reward=0.0, next_state=14, terminated=False), lr=0.5, gamma=0.9)
print(f"Q(14, right) = {table[14, RIGHT]}, and Q(13, right) = {table[13, RIGHT]}")

# %% [markdown]
# The first target is 1, and the entry goes half-way there, to 0.5. The second is $0 + 0.9 \times 0.5 = 0.45$, and half of that is 0.225. State 13 has never seen a reward. It has only heard good things about state 14.

# %% tags=["claim"]
assert np.isclose(table[14, RIGHT], 0.5) and np.isclose(table[13, RIGHT], 0.225)
assert np.count_nonzero(table) == 2

# %% [markdown]
# ## On the ice
#
# Now for real steps. This is the `reset` and `step` loop of lesson 00, with the table choosing each action and learning from each outcome.


# %%
def run_episode(env, q, rng):
    """Play one episode, learning from every step. Return the total reward."""
    state, _ = env.reset()
    total, done = 0.0, False
    while not done:
        action = epsilon_greedy(q[state], 0.3, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        step = Step(state, action, reward, next_state, terminated, truncated)
        q_learning(q, step, lr=0.1, gamma=0.99)
        state, total, done = next_state, total + reward, terminated or truncated
    return total


# %% [markdown]
# **Predict.** The agent will blunder about for a while, and then reach the goal by luck. How many of the 64 entries will have changed by the end of that episode?

# %% tags=["slide"]
q = np.zeros((16, 4))
lake.reset(seed=SEED)
returns, tables = [], []
for _ in range(3000):
    returns.append(run_episode(lake, q, rng))
    tables.append(q.copy())

lucky = int(np.argmax(returns))
print(f"First success: episode {lucky + 1}. Entries changed: {np.count_nonzero(tables[lucky])}.")

# %% tags=["slide"]
_, axes = plt.subplots(1, 4, figsize=(13, 3.4))
for ax, episode in zip(axes, [lucky, lucky + 300, 2999], strict=False):
    rl.show_values(lake, tables[episode], ax, f"After episode {episode + 1:,}", scale=(0, 1))
rl.show_values(lake, best.q, axes[3], "Exact Q*", scale=(0, 1));

# %% [markdown]
# Just one. Each cell shows the best value in its row of the table, with an arrow for the greedy action. (If the very first arrow does not point at the goal, the agent got there by slipping.) Until the first success every target is 0, and there is nothing to learn. After it, value seeps back from the goal, a step at a time, until the map resembles the one that we computed from the model.

# %% [markdown] tags=["slide"]
# How good is the agent now? We switch exploration off and ask for its greedy policy's **success**: the chance of reaching the goal within the limit of 100 steps. `rl.success` computes that exactly, from the model. The examiner may use the model; the agent never does.

# %%
print(f"Acting at random:   {rl.success(lake, None):.1%}")
print(f"Our agent:          {rl.success(lake, q.argmax(axis=1)):.1%}")
print(f"The optimal policy: {rl.success(lake, best.policy):.1%}")

# %% [markdown]
# Even the optimal policy succeeds only 74% of the time, for the ice is treacherous and the clock is short. That is the mark to aim for.
#
# To measure the table itself, we use its **distance to Q\***: the root mean square (RMS) of its errors, over the 11 states in which there is a choice to make.

# %%
ON_ICE = np.isin(lake.unwrapped.desc.ravel(), [b"S", b"F"])


def distance(tables, gamma):
    """The RMS error of a table, or of each of a stack of tables."""
    errors = (np.asarray(tables) - rl.solve(lake, gamma).q)[..., ON_ICE, :]
    return np.sqrt((errors**2).mean(axis=(-2, -1)))


print(f"Distance to Q*: {distance(tables[0], 0.99):.2f} at first, {distance(q, 0.99):.2f} now.")

# %% tags=["claim"]
assert not tables[lucky - 1].any() or lucky == 0
assert np.count_nonzero(tables[lucky]) == 1 and tables[lucky][14].max() == 0.1
assert np.count_nonzero(tables[lucky + 300]) > 1 and ON_ICE.sum() == 11
assert distance(q, 0.99) < 0.35 * distance(tables[0], 0.99), distance(q, 0.99)
assert round(rl.success(lake, best.policy), 2) == 0.74

# %% [markdown]
# ## Watch it learn
#
# The lab below runs your `q_learning` in the same kind of loop, and its sliders act *while the agent learns*. On the left is the table, and beside it the exact answer. It has had a short head start; **Reset** empties the table.

# %% tags=["lab"]
lab = rl.lab(q_learning, lake, seed=SEED, lr=0.1, gamma=0.95, epsilon=0.3)
lab.run(5000)

# %% [markdown]
# **Try this.**
#
# 1. Press **Play**, and wait until the distance levels off. Pause, press **Step** a few times, and check one update against the formula. Play again and drag **γ** to 0.8. Which map changes at once, and which has to catch up?
# 2. Put γ back to 0.95 and drag **lr** to 1, so that each entry becomes its latest target. Watch the arrows and the distance. Then calm things down with 0.02, and raise the speed.
# 3. With lr at 0.1, drag **ε** to 1: the agent now moves entirely at random. What happens to its return? And to its table?
#
# <details><summary>What you should see</summary>
#
# 1. The exact map darkens at once, since γ is part of the *question*: distant reward is now worth less. The distance jumps, and falls again as the table follows.
# 2. At lr = 1 the arrows flicker and the distance grows several times over. At 0.02 it sinks slowly, to below where it was at 0.1.
# 3. The return collapses, but the table stays close to Q\*. The `max` in the target asks what the *best* next action is worth, whatever the agent really does next. So Q-learning can learn about one policy while it follows another: it is **off-policy**.
#
# </details>

# %% tags=["picture"]
assert distance(shown.run(45_000).activity.first.agent.q_table(), 0.95) < 0.1


# %% tags=["claim"]
def after_dragging(lr=0.1, epsilon=0.3):
    """The lab's settings for 50,000 steps, and then these: distance and return at the end."""
    dragged = rl.train(
        q_learning,
        lake,
        seeds=range(SEED, SEED + 30),
        steps=130_000,
        gamma=0.95,
        lr=lambda step: 0.1 if step < 50_000 else lr,
        epsilon=lambda step: 0.3 if step < 50_000 else epsilon,
    )
    lately = np.mean([row[-500:] for row in dragged.returns])
    return distance(dragged.q_tables(), 0.95).mean(), lately


usual, at_random = after_dragging(), after_dragging(epsilon=1)
assert after_dragging(lr=1)[0] > 3 * usual[0] and after_dragging(lr=0.02)[0] < 0.8 * usual[0]
assert at_random[1] < usual[1] / 4 and at_random[0] < 0.08, (usual, at_random)
assert (rl.solve(lake, 0.8).v < rl.solve(lake, 0.95).v)[ON_ICE].all()

# %% [markdown]
# ## A hundred agents at once
#
# One run is an anecdote: another seed brings other slips and another table. To learn what a method *usually* does, we need many runs. So from here on `rl.train` takes over the loop. It does what `run_episode` did, once for each seed, but it first compiles your functions to machine code.
#
# How does it know what to pass them? Your rule gets the table and the step first. Every further parameter is **filled by name**: `q_learning` has one called `lr`, so it is given the setting called `lr`. The action picker is a setting too, `explore`, and gets its `epsilon` and `rng` in the same way.
#
# The `@defaults(...)` line only pins a list of settings to the function, for `rl.train` and `rl.lab` to use when you do not give your own. There, `decay(0.3, 0)` is a **schedule**: a value that slides from 0.3 to 0 in the course of training. So the agent makes big updates and explores a lot at first, and settles down at the end.
#
# What comes back, `runs`, holds every seed's results. `runs.success()` gives each agent's greedy success at the end, and `runs.success(at)` gives it at a **checkpoint**, a copy of the table kept at episode `at`.
#
# **Predict.** Of 100 agents trained for 2,000 episodes, how many will succeed at least 70% of the time?

# %% tags=["slide"]
SEEDS = range(SEED, SEED + 100)
runs = rl.train(q_learning, lake, seeds=SEEDS, checkpoints=40)  # keeps 40 tables along the way
print(f"{runs.steps.sum():,} steps in all. Mean success: {runs.success().mean():.1%}.")
print(f"{(runs.success() >= 0.7).sum()} of 100 agents succeed at least 70% of the time.")

# %% tags=["slide"]
episodes = list(runs.checkpoints)
ax = runs.plot(label="while exploring")
rl.plot_interval(episodes, np.transpose([runs.success(at) for at in episodes]), ax, label="greedy")
ax.axhline(rl.success(lake, best.policy), color="black", linestyle="--", label="optimal")
ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
ax.set_ylabel("episodes that reach the goal")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5));

# %% [markdown]
# All of them, or very nearly. Each line is a mean over seeds, and its band is a 95% interval for that mean. Mind the gap between the lines: the return *during* training badly understates what the agent knows, because one random move beside a hole can end the episode.

# %% tags=["claim"]
assert (runs.success() >= 0.7).sum() >= 95, (runs.success() >= 0.7).sum()
assert runs.success().mean() > 0.73, runs.success().mean()
assert runs.success(1000).mean() > runs.returns[:, 950:1050].mean() + 0.3

# %% [markdown]
# ### It really is your code
#
# There is no second, hidden Q-learning. To see that, break this one. In the cell that defines `q_learning`, change `max` to `min` and run it. Then press Reset and Play in the lab, and run the `rl.train` cell again. The agent now expects the *worst* action to come next, and value never spreads beyond the cell beside the goal.
#
# Edits to helpers, such as `td_target` and `epsilon_greedy`, take effect in the same way. **Put the `max` back and run its cell before you go on.**


# %% tags=["claim"]
def gloomy(q, step, lr, gamma):
    pair = step.state, step.action
    q[pair] += lr * (td_target(step, min(q[step.next_state]), gamma) - q[pair])


learned = rl.train(gloomy, lake, seeds=SEEDS[:10]).q_tables()
assert np.flatnonzero(learned.any(axis=(0, 2))).tolist() == [14]

# %% [markdown]
# ## Which settings matter?
#
# `rl.sweep` trains every combination of the settings that you give as lists. We hold the learning rate and ε constant, and train 50 agents for each of 25 pairs. `score` says what to measure: here, greedy success as a percentage.
#
# **Predict.** Sketch the map in your head. What happens at ε = 0? Is the largest learning rate the best, or the smallest?

# %% tags=["slide"]
grid = rl.sweep(
    q_learning,
    lake,
    seeds=SEEDS[:50],
    score=lambda runs: 100 * runs.success(),
    lr=[0.01, 0.03, 0.1, 0.3, 0.8],
    epsilon=[0, 0.03, 0.1, 0.3, 1],
)
grid.label = "greedy success (%)"
for cell in grid.plot().texts:
    cell.set_text(f"{float(cell.get_text()):.0f}%")

# %% [markdown]
# The good settings form an island. On the left, with no exploration, the agent clings to its first lucky route at any learning rate. Along the bottom, the updates are too small to correct early luck in 2,000 episodes. Along the top, the table chases the latest slip. On the right, a random walker seldom gets far enough to see the goal. And no constant pair beats the schedules, which are quick at first *and* steady at the end.

# %% tags=["claim"]
means = grid.scores.mean(axis=-1)
assert means[1:-1, 1:-1].max() == means.max() > 65, means
assert means[:, 0].max() < 15 and means[0].max() < 30 and means[-1].max() < means.max() - 5, means
assert means[:, -1].max() < means.max() - 5, means
assert means.max() < 100 * runs.success().mean(), means.max()

# %% [markdown]
# ## Testing a famous recipe
#
# Many people first meet Q-learning through a recipe from Arthur Juliani's tutorial: lr 0.8, γ 0.95, and 2,000 episodes of at most 99 steps. In place of ε, it explores by adding random noise to the values before it takes the best, and the noise fades with each episode. (`episode` is one more name that `rl.train` fills in.)

# %% tags=["paste"]
from rlcourse.algorithms.exploration import noisy_greedy

# %% [markdown]
# Its agents do reach the goal, and it is often said that with more training, 10,000 or 20,000 or 30,000 episodes, the table settles on the true values. We know the true values, so we can check. We keep the recipe's settings in a dictionary. In a call, `**recipe` spreads it out, just as if we had typed `lr=0.8, gamma=0.95` and the rest.
#
# **Predict.** How much closer to Q\* will fifteen times the training get it?

# %% tags=["slide"]
recipe = {"lr": 0.8, "gamma": 0.95, "explore": noisy_greedy, "max_steps": 99}
classic = rl.train(q_learning, lake, seeds=SEEDS[:50], episodes=30_000, checkpoints=15, **recipe)

print(f"Success during the first 2,000 episodes: {classic.returns[:, :2000].mean():.0%}")
print(f"Distance to Q* of a table of zeros: {distance(np.zeros((16, 4)), 0.95):.3f}\n")
print("episodes   greedy success   distance to Q*")
for at in 2000, 10_000, 20_000, 30_000:
    error = distance(classic.q_tables(at), 0.95).mean()
    print(f"{at:8,} {classic.success(at).mean():16.0%} {error:16.3f}")

# %% [markdown]
# No closer at all. The policy stays at a little over 60%, and the table is hardly nearer to Q\* than a table of zeros. To see why, compare every entry with its true value. A perfect table would lie along the diagonal.

# %% tags=["slide"]
scheduled = rl.train(q_learning, lake, seeds=SEEDS[:50], gamma=0.95)
exact = np.tile(rl.solve(lake, 0.95).q[ON_ICE], (50, 1, 1))

_, axes = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True)
titles = "The recipe, 30,000 episodes", "Our schedules, 2,000 episodes"
for ax, trained, title, colour in zip(
    axes, (classic, scheduled), titles, ("C1", "C0"), strict=True
):
    ax.scatter(exact, trained.q_tables()[:, ON_ICE], s=14, alpha=0.25, color=colour, linewidth=0)
    ax.axline((0, 0), slope=1, color="black", linestyle="--", linewidth=1.2)
    ax.set(title=title, xlabel="exact Q*(s, a)")
axes[0].set_ylabel("learned Q(s, a), 50 seeds");

# %% [markdown] tags=["slide"]
# The recipe has two faults, and time mends neither. **Most entries lie on the floor.** Those actions did badly early on, the noise faded, and most of them were never tried again. **The rest are scattered**, because at lr 0.8 an entry is mostly its last target.
#
# Each fault breaks one of the two conditions under which Q-learning is proven to converge, that is, to settle on Q\*: keep trying every action in every state, and let the learning rate shrink, though not too fast. A rising reward curve cannot tell you whether they hold.

# %% tags=["claim"]
assert 0.47 < classic.returns[:, :2000].mean() < 0.57
for at in 2000, 10_000, 20_000, 30_000:
    assert 0.57 < classic.success(at).mean() < 0.68, classic.success(at).mean()
    assert abs(distance(classic.q_tables(at), 0.95).mean() - 0.25) < 0.01
assert 0.25 / distance(np.zeros((16, 4)), 0.95) > 0.85
early, late = (classic.q_tables(at)[:, ON_ICE] for at in (10_000, 30_000))
on_floor = late < 0.03
assert on_floor.mean() > 0.6, on_floor.mean()
assert (early == late)[on_floor].mean() > 0.55, (early == late)[on_floor].mean()
assert classic.q_tables()[:, 14].max(axis=1).std() > 0.08
assert distance(scheduled.q_tables(), 0.95).mean() < 0.05

# %% [markdown]
# ## SARSA: one line different
#
# Q-learning's target supposes that the best action comes next. But an exploring agent does not always take the best action. What if the target used the action $a'$ that it *really* takes next?
#
# $$y = r + \gamma \, Q(s', a')$$
#
# This rule uses $s, a, r, s', a'$, which spells its name. It learns the value of the policy that it is following, stumbles and all: it is **on-policy**. To be given $a'$, it asks for `next_action` by name. Having no `@defaults` of its own, it gets those of `q_learning`.

# %% tags=["paste"]
from rlcourse.algorithms.q_learning import sarsa

# %% [markdown] tags=["slide"]
# The difference shows on a cliff. In CliffWalking nothing is slippery. Each step pays −1, and a step over the edge pays −100 and sends you back to the start.

# %%
cliff = gym.make("CliffWalking-v1")
rl.show_map(cliff);

# %% [markdown]
# **Predict.** Both agents learn with lr 0.5 and no discount, and explore with ε = 0.1 throughout. Which route will each learn? Which will collect more reward while it trains?

# %% tags=["slide"]
on_cliff = {"seeds": SEEDS, "episodes": 500, "lr": 0.5, "gamma": 1, "epsilon": 0.1}
walkers = {
    "Q-learning": rl.train(q_learning, cliff, **on_cliff),
    "SARSA": rl.train(sarsa, cliff, **on_cliff),
}
rl.compare(walkers).set_ylim(-120, 0)
for name, walked in walkers.items():
    print(f"{name}: mean return {walked.returns[:, -200:].mean():.1f} in the last 200 episodes")

# %% [markdown]
# SARSA earns about −27 an episode, and Q-learning about −50. Has Q-learning failed? Look at the routes. A single table is noisy at this learning rate, so we average each method's 100 tables, and follow the greedy policy of that *average* table from the start to the goal, state 47.


# %% tags=["slide"]
def greedy_route(q):
    states = [cliff.reset()[0]]
    while states[-1] != 47 and len(states) < 50:
        states.append(cliff.step(q[states[-1]].argmax())[0])
    return np.array(states)


ax = rl.show_map(cliff)
for (name, walked), shift in zip(walkers.items(), (0.56, 0.42), strict=True):
    rows, columns = divmod(greedy_route(walked.q_tables().mean(axis=0)), 12)
    ax.plot(columns + shift, rows + shift, linewidth=5, label=f"{name}: {len(rows) - 1} steps")
ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2);

# %% [markdown]
# Q-learning has found the shortest route, which scores −13. But it runs along the very edge, and while the agent is still exploring it keeps falling off. SARSA has allowed for its own clumsiness, and goes the long way round.
#
# Neither is wrong. If falls in training are free, as in a simulator, you want Q-learning's answer. If they cost you a robot, you may prefer SARSA's.

# %% [markdown] tags=["slide"]
# An average can flatter, though, and no single agent owns that table. So let us follow each agent's own table too.

# %%
for name, walked in walkers.items():
    stuck = sum(greedy_route(table)[-1] != 47 for table in walked.q_tables())
    print(f"{name}: {stuck} of 100 greedy routes never reach the goal")

# %% [markdown]
# Most of SARSA's tables lead to the goal, but some, followed greedily, go round in a loop for ever. In training a loop does not last: every step costs 1, so its values sink until another action looks better. With learning and exploration switched off, nothing breaks it.

# %% tags=["claim"]
bold, careful = walkers.values()
assert -53 < bold.returns[:, -200:].mean() < -47, bold.returns[:, -200:].mean()
assert -31 < careful.returns[:, -200:].mean() < -24, careful.returns[:, -200:].mean()
assert np.mean(rl.expected_return(cliff, bold.q_tables().argmax(axis=2)) == -13) >= 0.95
assert greedy_route(bold.q_tables().mean(axis=0)).tolist() == [36, *range(24, 36), 47]
detour = greedy_route(careful.q_tables().mean(axis=0))
assert detour[-1] == 47 and len(detour) > 14 and not set(detour) & set(range(27, 33)), detour
loops = [route for route in map(greedy_route, careful.q_tables()) if route[-1] != 47]
assert 2 <= len(loops) <= 40, len(loops)
assert all(route[-1] in route[:-1] for route in loops)  # nothing slips, so a revisit is a loop

# %% [markdown]
# ## Exercises
#
# ### Exercise 1 (warm-up): one update on paper
#
# An entry holds $Q(s, a) = -2$. The agent takes that action, is paid $-1$, and lands in a state whose row is $(-5, -3, -4, -6)$. The episode goes on. With $\alpha = 0.25$ and $\gamma = 0.9$, what is the entry after one Q-learning update?
#
# <details><summary>Hint</summary>
#
# Work out $y$, then $\delta$, then the new entry. The best of four negative numbers is negative.
#
# </details>

# %% tags=["exercise"]
### BEGIN SOLUTION
y = -1 + 0.9 * -3
new_entry = -2 + 0.25 * (y - -2)
### END SOLUTION

lesson_02.check_new_entry(new_entry)

# %% [markdown]
# ### Exercise 2 (practice): the chances of each action
#
# Earlier we counted what `epsilon_greedy` chose. Now compute it exactly: given a row of values as a numpy array, return an array with the probability of each action. Take care over ties.
#
# <details><summary>Hint</summary>
#
# Every action gets an equal part of ε, the best one included. The remaining 1 − ε is split among the actions where `values == values.max()`.
#
# </details>


# %% tags=["exercise"]
def action_chances(values, epsilon):
    """The probability that ε-greedy takes each action."""
    ### BEGIN SOLUTION
    is_best = values == values.max()
    return epsilon / len(values) + (1 - epsilon) * is_best / is_best.sum()
    ### END SOLUTION


lesson_02.check_action_chances(action_chances)

# %% [markdown]
# ### Exercise 3 (practice): Expected SARSA
#
# SARSA's target depends on which next action the dice happen to choose. But we know the chances, so we can average over them, and be rid of that noise. Write the rule whose `next_value` is the *expected* value of the next action under ε-greedy. When it passes, it joins the other two on the cliff. Where do you expect its curve to lie?
#
# <details><summary>Hint</summary>
#
# With probability 1 − ε the next action is worth the best value in the row. With probability ε it is worth, on average, the row's mean.
#
# </details>


# %% tags=["exercise"]
def expected_sarsa(q, step, lr, gamma, epsilon):
    """Learn from one step, averaging over the actions that might come next."""
    ### BEGIN SOLUTION
    row = q[step.next_state]
    next_value = (1 - epsilon) * row.max() + epsilon * row.mean()
    td_error = td_target(step, next_value, gamma) - q[step.state, step.action]
    q[step.state, step.action] += lr * td_error
    ### END SOLUTION


if lesson_02.check_expected_sarsa(expected_sarsa):
    averaging = rl.train(expected_sarsa, cliff, **on_cliff)
    rl.compare(walkers | {"Expected SARSA": averaging}).set_ylim(-120, 0)

# %% [markdown] tags=["solution"]
# It beats both. It allows for exploration as SARSA does, but one unlucky next action no longer shakes an entry.

# %% tags=["claim"]
assert averaging.returns[:, -200:].mean() > careful.returns[:, -200:].mean() + 3

# %% [markdown]
# ### Exercise 4 (challenge): a learning rate for every entry
#
# One schedule serves the whole table, though some entries are visited far more often than others. Give each entry its own. Count its visits $n$, this one included, in `memory`, and use $\alpha = 1 / n^{\text{power}}$ in the Q-learning update. `rl.train` makes one `memory` for each seed, by calling the function that we give it.
#
# With a power of 1, each entry is exactly the mean of all its targets so far. That sounds ideal. Predict the best power, and then explain what the sweep shows.
#
# <details><summary>Hint</summary>
#
# Add 1 to `memory[step.state, step.action]` first. Once you have the learning rate, you may call `q_learning`. For the explanation: how good were the *early* targets?
#
# </details>


# %% tags=["exercise"]
def no_visits(q):
    return np.zeros(q.shape)


@rl.defaults(memory=no_visits)
def counting_q(q, step, memory, gamma, power):
    """Q-learning in which each entry's learning rate shrinks with its own visits."""
    ### BEGIN SOLUTION
    memory[step.state, step.action] += 1
    q_learning(q, step, 1 / memory[step.state, step.action] ** power, gamma)
    ### END SOLUTION


def final_distance(runs):
    return distance(runs.q_tables(), 0.99)


if lesson_02.check_counting_q(counting_q):
    powers = [0, 0.2, 0.4, 0.6, 0.8, 1]
    by_power = rl.sweep(counting_q, lake, seeds=SEEDS[:50], score=final_distance, power=powers)
    by_power.plot().set_ylabel("distance to Q*")

# %% [markdown] tags=["solution"]
# The best power is in the middle. At 0 the learning rate stays at 1, and never averages anything. At 1 it averages too faithfully: the early targets were built from a nearly empty table, and a plain mean gives them as much weight as the good ones that came later. An agent that bootstraps needs to forget.

# %% tags=["claim"]
errors = by_power.scores.mean(axis=-1)
assert min(errors[0], errors[-1]) > 2 * errors[1:-1].min(), errors

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# You want the agent to care more about rewards that are far away. What do you change?
#
# - [ ] Raise lr
#   That changes how far each update moves, not which values are right.
# - [x] Raise γ
#   γ is part of the problem: change it, and Q* itself changes.
# - [ ] Raise ε
#   The agent may find distant rewards sooner, but values them no higher.

# %% [markdown] tags=["quiz"]
# With ε = 0, the agent chooses left and ends up one cell further down. What happened?
#
# - [ ] It explored
#   With ε = 0 it never picks at random. It did choose left.
# - [x] It slipped, and the entry for left is updated
#   Slipping is the world's randomness, and part of what choosing left is worth.
# - [ ] It slipped, and the entry for down is updated
#   The table values the actions that the agent chooses, whatever comes of them.

# %% [markdown] tags=["quiz"]
# A step pays 1, and then the time limit cuts the episode off. The best next value is 5, and γ is 0.9. What is the target?
#
# - [ ] 1
#   That is the target after termination. Here only the clock ran out.
# - [x] 5.5
#   It is 1 + 0.9 × 5. The next state is as good as it ever was.
# - [ ] 6
#   The next value is a step away, so it is discounted.

# %% [markdown] tags=["quiz"]
# On slippery ice with lr 0.8, the entries still jump about after 30,000 episodes. What will steady them?
#
# - [ ] More episodes
#   Each update still replaces 80% of the entry by one noisy target.
# - [ ] Less exploration
#   The targets are noisy because of the ice, even at ε = 0.
# - [x] A shrinking learning rate
#   Then each entry averages more and more targets.

# %% [markdown] tags=["quiz"]
# Why does Q-learning earn less than SARSA while it trains on the cliff?
#
# - [ ] It has not found the shortest route
#   It has: its greedy policy scores -13.
# - [ ] It explores more
#   Both agents use ε = 0.1.
# - [x] Its values ignore its own exploration
#   So it walks along the edge, where one random move can cost 100.

# %% tags=["claim"]
for cut_short, expected in [(True, 5.5), (False, 1)]:
    assert td_target(Step(0, 0, 1.0, 1, not cut_short, cut_short), 5, gamma=0.9) == expected
assert len({outcome[1] for outcome in lake.unwrapped.P[6][LEFT]}) == 3

# %% [markdown]
# ## Recap
#
# - Without a model, **samples** take the place of the expectation, and the table's own guess takes the place of the future: $Q(s, a) \leftarrow Q(s, a) + \alpha \, [\, r + \gamma \max_{a'} Q(s', a') - Q(s, a) \,]$. After termination the target is just $r$.
# - **γ** sets the question: which values are the right ones. **α** sets how fast and how steadily we approach them. **ε** sets which of them we get to learn about.
# - Q-learning converges if every action keeps being tried and the learning rate shrinks suitably. More episodes are no substitute for either.
# - Q-learning is **off-policy**, and learns the best route. SARSA is **on-policy**, and learns a route that allows for its own exploring.
# - Judge the greedy policy, over many seeds, and against the truth whenever you have it.

# %% [markdown]
# ## Further reading
#
# - Sutton and Barto, *Reinforcement Learning: An Introduction*, 2nd edition (2018), sections 6.4 to 6.6. The cliff is their Example 6.6.
# - Watkins and Dayan, "Q-learning", *Machine Learning* 8 (1992): the proof of convergence.
# - Arthur Juliani, *Simple Reinforcement Learning with Tensorflow*, Part 0: the source of the recipe that we tested.
#
# A table needs a row for every state, and most worlds have far too many. In the next lesson we swap it for the smallest possible neural network.
