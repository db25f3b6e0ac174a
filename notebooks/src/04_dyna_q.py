# %% [markdown]
# # 04 · Dyna-Q
#
# Our agents so far learn from a step once and throw it away. That is fine when steps are free. It is not fine for a robot, whose every step costs time and battery, and whose every fall costs a repair.
#
# You would do better than that in a strange town. Having found the station once, you could sit in a café, think back over the streets you walked, and work out a good route without taking another step. In this lesson the agent learns to do the same.
#
# By the end you will be able to
#
# - build a **model** of the world from experience, and **plan** with it;
# - say what planning saves, and what it does not;
# - recognise two ways in which a model goes wrong;
# - make an agent curious enough to notice that its world has changed.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import matplotlib.pyplot as plt
import numpy as np

from rlcourse.algorithms.dyna import empty_memory
from rlcourse.exercises import lesson_04
from rlcourse.worlds.maze import BLOCKING, SHORTCUT

SEED = 0
SEEDS = range(SEED, SEED + 100)
rl.use_style()

# %% [markdown]
# ## A long walk, mostly wasted
#
# Here is a maze from Sutton and Barto's book. The floor is firm, and walking into a wall leaves you where you were. Reaching the goal, the star, pays 1 and ends the episode; every other step pays 0. The shortest way from S takes 14 steps.

# %% tags=["setup", "slide"]
maze = rl.maze()
rl.show_map(maze);

# %% [markdown] tags=["slide"]
# This is Q-learning, just as you left it in lesson 02. Its table starts at zero, so at first all actions tie and the agent wanders at random.

# %% tags=["paste"]
from rlcourse.algorithms.q_learning import q_learning

# %% [markdown]
# We train 100 agents for one episode each, with the book's settings, which we keep in `BOOK`.
#
# **Predict.** The first episode takes hundreds of steps, and each one is an update. How many entries of the table will have changed by the end of it?

# %% tags=["slide"]
BOOK = {"lr": 0.1, "gamma": 0.95, "epsilon": 0.1}
first_walk = rl.train(q_learning, maze, SEEDS, episodes=1, **BOOK)
changed = np.count_nonzero(first_walk.q_tables(), axis=(1, 2))

print(f"Steps in the first episode: {first_walk.lengths.mean():.0f} on average")
print(f"Entries changed: at least {changed.min()}, at most {changed.max()}")
rl.show_values(maze, first_walk.q_tables()[0], title="Q-learning after one episode");

# %% tags=["claim"]
assert np.isclose(rl.solve(maze, gamma=0.95).v[18], 0.95**13)  # 14 steps from S
assert 500 < first_walk.lengths.mean() < 1300, first_walk.lengths.mean()
assert (changed == 1).all(), changed

# %% [markdown] tags=["slide"]
# One. Until the last step, every reward and every next value was 0, so every TD error was 0. The news of the reward now has to creep back towards S, and it moves only when the agent happens to walk into a cell that already knows.
#
# Yet on that long walk the agent *saw* which cell leads to which. It had the makings of a map, and kept none of it.

# %% [markdown]
# ## A model made of memories
#
# A **model** is anything that answers the question "if I took action $a$ in state $s$, what reward $r$ and next state $s'$ might I get?" In lesson 01 we were handed a perfect one, the table `P`. This time the agent has to make its own, and the simplest way is to remember what happened.
#
# Its `memory` starts empty. `memory.outcomes` will hold one list of steps for each pair $(s, a)$ that it has tried. `memory.place[s, a]` says where that list is, or is -1 if there is none yet.

# %% tags=["paste"]
from rlcourse.algorithms.dyna import remember

# %% [markdown] tags=["slide"]
# Let us file three steps by hand. Each is `Step(state, action, reward, next_state, terminated)`; `truncated` is `False` unless we say otherwise. The first and the last share a state and an action, but ended differently, as they might on ice.

# %%
memory = empty_memory(np.zeros((16, 4)))
remember(memory, rl.Step(0, 1, 0.0, 4, False))
remember(memory, rl.Step(4, 2, 0.0, 8, False))
remember(memory, rl.Step(0, 1, 0.0, 1, False))

for outcomes in memory.outcomes:
    s, a = outcomes[0].state, outcomes[0].action
    print(f"State {s}, action {a} has led to {[step.next_state for step in outcomes]}")

# %% [markdown] tags=["slide"]
# The memory holds the evidence. What we call `model` in the code turns it into a prediction: a function that takes one such list and chooses a step from it. (`Model` is just the name of that type of function.) Here are two. In a maze that stays as it is they agree, since an action always does the same thing. Later we shall see each of them fail.
#
# To `imagine` a step, pick any pair that has been tried, wherever the agent is now, and ask the model what would happen. As before, `pick(n, rng)` is a random whole number below `n`.

# %% tags=["paste"]
from rlcourse.algorithms.dyna import any_outcome, last_outcome, imagine

# %% [markdown]
# ## Dyna-Q: act, remember, imagine
#
# An imagined step has the same fields as a real one, so the same update can learn from it:
#
# $$Q(s, a) \leftarrow Q(s, a) + \alpha \big[\, r + \gamma \max_{a'} Q(s', a') - Q(s, a) \,\big]$$
#
# As ever, $\alpha$ is `lr`, $\gamma$ is `gamma`, and the $\max$ term is dropped if the step terminated. Improving values from a model, rather than from the world, is called **planning**. After every real step, **Dyna-Q** does three things:
#
# 1. **Learn** from the real step.
# 2. **Remember** it.
# 3. **Plan**: $n$ times over, imagine a step and learn from that. In code, $n$ is `planning_steps`.
#
# Why should an old step teach anything new? Because its target holds $Q(s', a')$, which may have changed since. A step that taught nothing the first time can be just what is needed now.

# %% [markdown] tags=["slide"]
# In the next cell, the last four lines are the whole algorithm. `rl.train` fills in the parameters by name, and the setting `memory=empty_memory` tells it how to make each seed a `memory` of its own. With `planning_steps=0` this is plain Q-learning.

# %% tags=["paste"]
from rlcourse.algorithms.dyna import dyna_q

# %% [markdown]
# ## Lab: watch it think
#
# Nothing can be learned until the first reward, so this lab skips the first walk and hands over ten steps after the agent first finds the goal. A **solid** outline marks the cell of the real step. **Dashed** outlines mark cells whose values were changed by imagined steps.
#
# **Predict.** The agent has started again from S. Where will the next values appear: around the agent, or around the goal?

# %% tags=["lab"]
settings = {"planning_steps": 20, "lr": 0.5, "gamma": 0.95, "epsilon": 0.1}
first_episode = rl.train(dyna_q, maze, [SEED], episodes=1, **settings)  # same seed, same walk
lab = rl.lab(dyna_q, maze, seed=SEED, speed=3, **settings)
lab.run(first_episode.steps[0] + 10)

# %% [markdown] tags=["slide"]
# **Try this.**
#
# 1. Press **Step** a few times, then **Play**. Values spread out from the goal while the agent is still blundering about near S. Watch its walk change when they reach it.
# 2. Raise the speed and let the map fill in. Drag **planning steps** to 0, and then γ down to about 0.8. The exact values fall at once, but the learned ones change only where the agent walks. Now drag planning steps up to 50: the rest of the map catches up, with no need for a visit.
# 3. Leave planning steps at 0 and press **Reset**, which goes back to step 0. Play at 1,000 steps a second, and count the episodes until the walk is short. Do the same with 50: it takes a few episodes, where 0 takes ten or more.

# %% tags=["claim"]
from rlcourse.engine.live import LiveRun
from rlcourse.engine.plan import make_plan


def take(run, steps):
    for _ in range(steps):
        run.step()
    return run.agent.q_table().max(axis=1)


assert list(lab.activity.first.lengths) == [lab.activity.steps - 10]
assert lab.activity.first.agent.q_table()[18].max() == 0
live = LiveRun(make_plan(dyna_q, maze, settings), SEED)
filled = take(live, lab.activity.steps + 500)
live.set("planning_steps", 0)
live.set("gamma", 0.8)
visited = set()
for _ in range(200):
    walked = take(live, 1)
    visited.add(live.last.state)
live.set("planning_steps", 50)
planned = take(live, 200)
assert set(np.flatnonzero(walked != filled)) <= visited
errors = [np.abs(v - rl.solve(maze, gamma=0.8).v)[filled > 0].mean() for v in (walked, planned)]
assert errors[1] < errors[0] / 2, errors
for count, (fewest, most) in {0: (10, 60), 50: (2, 5)}.items():
    walks = rl.train(dyna_q, maze, SEEDS, episodes=60, **settings | {"planning_steps": count})
    needed = 1 + np.argmax(walks.lengths.mean(axis=0) < 25)
    assert fewest <= needed <= most, needed

# %% [markdown]
# ## How much does planning help?
#
# One run is an anecdote, so here is the book's experiment (its Figure 8.2) over 100 seeds, with 0, 5 and 50 planning steps. Exploring costs a few steps, so we shall call the maze learned once the average episode takes fewer than 25.
#
# **Predict.** How many episodes will each agent need? Will planning shorten the first one?

# %% tags=["slide"]
in_maze = {
    f"{n} planning steps": rl.train(dyna_q, maze, SEEDS, episodes=50, planning_steps=n, **BOOK)
    for n in (0, 5, 50)
}
ticks = [14, 25, 50, 100, 200, 400, 800]
rl.compare(in_maze, of="lengths").set(yscale="log", yticks=ticks, yticklabels=ticks)

learned_by = [1 + np.argmax(runs.lengths.mean(axis=0) < 25) for runs in in_maze.values()]
print("Episodes needed:", np.array(learned_by))

# %% [markdown]
# About 25 episodes without planning, about 5 with a little, and about 3 with a lot. The first episode is equally long for all three: with no reward yet, there is nothing to think about.

# %% tags=["claim"]
assert 20 <= learned_by[0] <= 31 and 4 <= learned_by[1] <= 7 and 3 <= learned_by[2] <= 4, learned_by
firsts = [runs.lengths[:, 0].mean() for runs in in_maze.values()]
assert max(firsts) < 1.7 * min(firsts), firsts
unrewarded = rl.train(dyna_q, maze, SEEDS, steps=13, planning_steps=50, **BOOK)
assert not unrewarded.q_tables().any()

# %% [markdown]
# ## What planning saves, and what it does not
#
# Back to the cliff of lesson 02, where real steps hurt. Each one pays -1, and a fall pays -100. In this version a fall also **ends** the episode, instead of sending you back to the start. The best possible return is -13, along the edge. The settings are those of the textbook *Hands-on Reinforcement Learning*.

# %%
cliff = rl.cliff()
rl.show_map(cliff);

# %% [markdown]
# **Predict.** With 0, 2 and 20 planning steps, which agent will be best after 30 episodes? And after 300?

# %% tags=["slide"]
CLIFF = {"episodes": 300, "lr": 0.1, "gamma": 0.9, "epsilon": 0.01}
on_cliff = {n: rl.train(dyna_q, cliff, SEEDS, planning_steps=n, **CLIFF) for n in (0, 2, 20)}
rl.compare({f"{n} planning steps": runs for n, runs in on_cliff.items()}, smooth=10)

for n, runs in on_cliff.items():
    early, late = runs.returns[:, 20:30].mean(), runs.returns[:, 290:].mean()
    print(f"{n:2} planning steps: return {early:6.1f} in episodes 21-30, {late:.1f} in 291-300")

# %% [markdown] tags=["slide"]
# The early dip is exploration: every reward here is negative, so an untried action, still valued at 0, looks best, and the agent wanders about, paying for every step.
#
# By episode 30 the agent with 20 planning steps has almost finished learning, while Q-learning still scores below -100. By episode 300 they are all close to the best. Planning gets to the same place sooner.
#
# But is that a fair race? For each real step, the agent with $n$ planning steps makes $n + 1$ updates.
#
# **Predict.** If we count updates instead of real steps, who wins?

# %% tags=["claim"]
early = [runs.returns[:, 20:30].mean() for runs in on_cliff.values()]
late = [runs.returns[:, 290:].mean() for runs in on_cliff.values()]
assert early[0] < -100 and -75 < early[1] < -50 and early[2] > -22, early
assert min(late) > -22, late
assert max(runs.returns.max() for runs in on_cliff.values()) == -13

# %% tags=["slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(11, 4), sharey=True)
for n, runs in on_cliff.items():
    real_steps, returns = runs.curves(by="steps", smooth=3)
    rl.plot_interval(real_steps, returns, left, label=f"{n} planning steps")
    rl.plot_interval(real_steps * (n + 1), returns, right)
left.set(xlabel="real steps", ylabel="return (mean of last 3)", title="Counting experience")
right.set(xlabel="updates, real and imagined", title="Counting computation", xlim=(0, 30_000));

# %% [markdown] tags=["slide"]
# Counted in updates, the curves take different routes but reach the top together. To put numbers on it, count what each agent has spent by the end of its first perfect episode.

# %%
spent = {}
for n, runs in on_cliff.items():
    first_perfect = np.argmax(runs.returns == -13, axis=1)
    spent[n] = np.mean([runs.lengths[i, : k + 1].sum() for i, k in enumerate(first_perfect)])
    print(f"{n:2} planning steps: {spent[n]:6,.0f} real steps, {spent[n] * (n + 1):,.0f} updates")

# %% [markdown]
# It is close to a dead heat. All three need ten or eleven thousand updates, but one of them gets there on about a twentieth of the experience.
#
# That is the bargain: **planning spends computation to save experience**. It is a good one when real steps are slow, costly or dangerous. When the world is a fast simulator, you may as well take real steps.

# %% tags=["claim"]
assert all((runs.returns == -13).any(axis=1).all() for runs in on_cliff.values())
assert all(9_500 < steps * (n + 1) < 12_200 for n, steps in spent.items()), spent
assert 17 < spent[0] / spent[20] < 23, spent

# %% [markdown]
# ### And what does the model cost?
#
# Time first. Look again at `imagine`: it draws at most two random numbers and looks in two lists. It never searches, so a planning step is the same work however much is remembered.
#
# Now memory. We stretch the maze to ten times as many cells, walk at random in both, and let Python's `tracemalloc` count the bytes that the memory takes.
#
# **Predict.** After the same number of steps, will the big maze's model be about 1, 10 or 100 times the size of the small one's?

# %%
big_maze = rl.maze([row[:-1] + "F" * 81 + row[-1] for row in maze.layout.cells])

# %% tags=["slide"]
import tracemalloc


def model_megabytes(env, steps):
    """The size of the memory after a random walk of this many steps."""
    actions = np.random.default_rng(SEED).integers(4, size=steps).tolist()
    q, (state, _) = np.zeros((env.observation_space.n, 4)), env.reset(seed=SEED)
    tracemalloc.start()
    memory = empty_memory(q)
    for action in actions:
        next_state, reward, terminated, _, _ = env.step(action)
        remember(memory, rl.Step(state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated else next_state
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return size / 1e6


# %% tags=["slide"]
walks = [0, 2500, 5000, 10_000]
sizes = {env: [model_megabytes(env, steps) for steps in walks] for env in (maze, big_maze)}

for env, megabytes in sizes.items():
    plt.plot(walks, megabytes, "o-", label=f"{env.observation_space.n} cells")
plt.gca().set(xlabel="steps remembered", ylabel="megabytes", title="The size of the model")
plt.legend();

# %% [markdown]
# About the same. Apart from a small index, shaped like the Q-table, the model grows with the **steps seen** and not with the world. A table of counts for every $(s, a, s')$ would have grown 100-fold, to over a million entries, nearly all of them zero.

# %% tags=["claim"]
small, big = sizes.values()
assert big_maze.observation_space.n == 10 * maze.observation_space.n == 540
assert 540 * 4 * 540 == 100 * (54 * 4 * 54) > 1e6
assert 0.8 < big[-1] / small[-1] < 1.4, sizes
for each in small, big:
    assert 1.5 < each[3] / each[2] < 2.4 and each[0] < 0.1 * each[3], each

# %% [markdown]
# ## A wrong model, part 1: ice
#
# Why keep every step? The book's Dyna-Q keeps only the latest outcome of each pair, as our `last_outcome` does, and so its memory need never outgrow the Q-table.
#
# Let us try both models on the slippery lake, with 10,000 real steps each. As in lesson 02, *success* is the exact chance that the greedy policy reaches the goal in time, and the best is about 74%.
#
# **Predict.** Does it matter which model we plan with?

# %% tags=["slide"]
from matplotlib.ticker import PercentFormatter

lake = rl.frozen_lake()
on_ice = {
    model.__name__: rl.train(dyna_q, lake, SEEDS, steps=10_000, model=model).success()
    for model in (any_outcome, last_outcome)
}
ax = rl.plot_scores(on_ice, "success of the greedy policy")
ax.xaxis.set_major_formatter(PercentFormatter(1))

# %% [markdown]
# It matters a great deal. `last_outcome` takes one lucky or unlucky slip for a law of nature, and planning rehearses that mistake until it is in every value. `any_outcome` replays each outcome as often as it really happened, so its updates average towards the expectation in the Bellman equation. That is why it is our default.

# %% tags=["claim"]
assert abs(rl.success(lake, rl.solve(lake, gamma=0.99).policy) - 0.74) < 0.005
assert on_ice["any_outcome"].mean() > 0.71 and on_ice["last_outcome"].mean() < 0.56, on_ice

# %% [markdown] tags=["slide"]
# Does planning still beat Q-learning here? Call an agent *good enough* if it reaches 70% success. To be fair to Q-learning we first tune it for this short budget: `rl.sweep` tries 12 pairs of schedules, and `tuning.best` is the pair with the most good agents. Then we race the winner on 1,000 fresh seeds, so that it cannot profit from luck in the tuning.
#
# **Predict.** On the cliff, planning was worth twenty times the experience. Will the gap be as wide on ice?


# %% tags=["slide"]
def good_enough(runs):
    return runs.success() >= 0.7


grid = {
    "lr": [rl.decay(x, 0) for x in (0.4, 0.6, 0.8, 1)],
    "epsilon": [0.3, rl.decay(0.5, 0.05), rl.decay(1, 0.05)],
}
tuning = rl.sweep(q_learning, lake, range(SEED, SEED + 200), good_enough, steps=10_000, **grid)

fresh = range(SEED + 200, SEED + 1200)
race = {
    "Dyna-Q, 10,000 steps": rl.train(dyna_q, lake, fresh, steps=10_000),
    "Q-learning, 10,000 steps": rl.train(q_learning, lake, fresh, steps=10_000, **tuning.best),
    "Q-learning, 30,000 steps": rl.train(q_learning, lake, fresh, steps=30_000, **tuning.best),
}
for name, runs in race.items():
    share, low, high = rl.interval(good_enough(runs))
    print(f"{name:25} {share:.0%} of seeds (95% interval: {low:.0%} to {high:.0%})")

# %% [markdown]
# Dyna-Q wins, but by far less: given three times the experience, Q-learning does about as well. On firm ground, one try tells you all about an action. On ice you need many tries to learn the odds, and no amount of thinking can stand in for them.

# %% tags=["claim"]
shares = [good_enough(runs).mean() for runs in race.values()]
assert shares[0] > 0.9 and shares[0] > shares[1] + 0.04, shares
assert abs(shares[2] - shares[0]) < 0.07, shares

# %% [markdown]
# ## A wrong model, part 2: the walls move
#
# A long memory is a virtue only while the world stays the same. Here are two mazes from Sutton and Barto that change under the agent's feet, each shown before and after. Both start in the bottom row. In the first, the way through is **blocked** and a longer one opens. In the second, the old way stays, and a **shortcut** appears.

# %% tags=["slide"]
fig, axes = plt.subplots(2, 2, figsize=(9, 6))
titles = ["Blocking maze", "from step 1,000", "Shortcut maze", "from step 3,000"]
for layout, ax, title in zip(BLOCKING + SHORTCUT, axes.flat, titles, strict=True):
    rl.show_map(rl.maze(layout), ax, title)

# %% [markdown] tags=["slide"]
# Only a real step can correct a model. But a planning agent goes where its model says the rewards are, so why would it ever walk into what it "knows" is a wall?
#
# **Dyna-Q+** gives it a reason. Let $\tau$ (tau) be the number of real steps since a pair was last really tried. In planning, and only there, that pair's reward $r$ gets a bonus, and becomes
#
# $$r + \kappa \sqrt{\tau}$$
#
# The small number $\kappa$ (kappa) sets how curious the agent is. Planning spreads the bonus backwards like any other reward, so the agent will cross the whole maze to check on a neglected corner.
#
# An action that was *never* tried is not in the memory, so it could never be imagined, or earn a bonus. So in each state that the agent visits, we file a made-up step for every untried action: it stays where it is, and pays 0.

# %% tags=["paste"]
from rlcourse.algorithms.dyna import suppose_untried_actions_stay, with_bonus

# %% [markdown] tags=["slide"]
# The rest is Dyna-Q with a clock: `time` counts real steps, and `memory.last_tried` notes when each pair was last taken. The bonuses end up in the table, so these values are no longer pure estimates of $Q^*$.

# %% tags=["paste", "slide"]
from rlcourse.algorithms.dyna import dyna_q_plus

# %% [markdown]
# ## Lab: move a wall
#
# Two agents have each spent 3,000 steps in the shortcut maze, and both know the long way round the left, which takes 16 steps at best. Both use `last_outcome`. They differ only in κ, and κ = 0 is plain Dyna-Q. This time you are the one who changes the world: a click on any map builds or removes a wall for both.
#
# **Predict.** If you open the right-hand end of the wall, there is a 10-step way to the goal. Who will find it?

# %% tags=["lab"]
agents = {"Dyna-Q": {"kappa": 0}, "Dyna-Q+": {"kappa": 0.001}}
wall_lab = rl.lab(dyna_q_plus, rl.maze(SHORTCUT[0]), seed=SEED, variants=agents, speed=300)
wall_lab.run(3000)

# %% tags=["claim"]
shortest = [min(run.lengths) for run in wall_lab.activity.runs.values()]
assert all(16 <= steps <= 24 for steps in shortest), shortest

# %% [markdown] tags=["slide"]
# **Try this.** Run the cell again before each one.
#
# 1. Click the right-most cell of the wall and press **Play**. The exact values change at once. Watch the arrows along the bottom: within a few thousand steps Dyna-Q+ has found the gap, and they swing to the right. On Dyna-Q's map the new cell stays dark, never visited. More planning steps do not help it, since its model still has a wall there.
# 2. Press **Play** and leave the walls alone. Watch the episode counts under the maps: now it is Dyna-Q's that climbs a little faster. Curiosity has a price: once the best way is known, and while nothing changes, it buys nothing.
# 3. Change `kappa` from 0.001 to 0.01 in the cell. The bonuses now outweigh the goal, and the agent almost stops going there.

# %% tags=["picture"]
shown.activity.click(35)  # the right-most cell of the wall
assert min(shown.run(4000).activity.runs["Dyna-Q+"].lengths) < 16

# %% [markdown]
# ### The same test, 100 times
#
# Now we let the walls move by themselves, and draw how many times each agent has reached the goal so far. A steep line means short episodes, and a flat line means a lost agent.
#
# Three agents take part: Dyna-Q with each of our two models, and Dyna-Q+, which uses `last_outcome`.
#
# **Predict.** In the blocking maze, the agent bumps into the new wall straight away. Is that enough to put Dyna-Q right? Does it depend on the model?


# %% tags=["slide"]
def goals_so_far(runs, times):
    """goals[seed, i]: how many episodes that seed had finished after times[i] steps."""
    return np.array([np.searchsorted(np.cumsum(row), times, "right") for row in runs.lengths])


def train_three(env, steps):
    shared = {"steps": steps, "planning_steps": 20, "lr": 0.5, "gamma": 0.95, "epsilon": 0.1}
    return {
        "Dyna-Q, last_outcome": rl.train(dyna_q, env, SEEDS, model=last_outcome, **shared),
        "Dyna-Q+": rl.train(dyna_q_plus, env, SEEDS, kappa=0.001, **shared),
        "Dyna-Q, any_outcome": rl.train(dyna_q, env, SEEDS, model=any_outcome, **shared),
    }


blocking_maze = rl.maze(BLOCKING[0], then=BLOCKING[1], change_at=1000)
blocked = train_three(blocking_maze, steps=3000)
shortcut = train_three(rl.maze(SHORTCUT[0], then=SHORTCUT[1], change_at=3000), steps=6000)

# %% tags=["slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(12, 4.2))
for ax, three, change, end in (left, blocked, 1000, 3000), (right, shortcut, 3000, 6000):
    times = np.arange(0, end + 1, 20)
    for (name, runs), line in zip(three.items(), ["-", "-", "--"], strict=True):
        rl.plot_interval(times, goals_so_far(runs, times), ax, label=name, linestyle=line)
    ax.axvline(change, color="grey", linestyle=":")
left.set(title="Blocking maze", xlabel="real steps", ylabel="goals reached so far")
right.set(title="Shortcut maze", xlabel="real steps")
left.get_legend().remove()
right.legend(loc="upper left", fontsize=11);

# %% [markdown] tags=["slide"]
# The dotted lines mark the change. A mean can hide a mixture, so let us also count seeds. One has *recovered* from the blocking if it reaches the goal more than 10 times in its last 1,000 steps. One *uses the shortcut* if most of its last 20 episodes beat the old way's 16 steps.

# %%
recovered, uses_shortcut = {}, {}
for name in blocked:
    recovered[name] = np.mean(np.diff(goals_so_far(blocked[name], [2000, 3000])) > 10)
    uses_shortcut[name] = np.mean([np.median(row[-20:]) < 16 for row in shortcut[name].lengths])
    print(
        f"{name:21} recovered: {recovered[name]:4.0%}   uses the shortcut: {uses_shortcut[name]:4.0%}"
    )

# %% [markdown]
# - **`any_outcome` forgets too slowly.** It remembers walking through the old gap many times, and goes on imagining that it can. Few of its seeds recover in time.
# - **`last_outcome` believes the first bump.** But its model also has a wall where the new gap is, so it has to stumble on the gap by luck. Roughly half of its seeds stay lost.
# - **Neither finds the shortcut.** A model that promises too much gets tested, because the agent goes to collect. A model that promises too little can stay wrong for as long as you care to wait.
# - **Dyna-Q+ copes with both**, on nearly every seed.
#
# So no model here is best everywhere. Ice calls for a long memory, and moving walls for a short one.

# %% tags=["claim"]
for layout, way in zip(SHORTCUT, (16, 10), strict=True):
    assert np.isclose(rl.solve(rl.maze(layout), gamma=0.95).v[48], 0.95 ** (way - 1))
assert recovered["Dyna-Q, any_outcome"] < 0.2, recovered
assert 0.23 < recovered["Dyna-Q, last_outcome"] < 0.67, recovered
assert recovered["Dyna-Q+"] >= 0.95 and uses_shortcut["Dyna-Q+"] >= 0.95, (recovered, uses_shortcut)
assert max(share for name, share in uses_shortcut.items() if name != "Dyna-Q+") <= 0.04, (
    uses_shortcut
)

opened, unchanged = rl.maze(*SHORTCUT, change_at=3000), rl.maze(SHORTCUT[0])
for more in {"planning_steps": 100}, {"lr": 1}:
    runs = rl.train(dyna_q_plus, opened, SEEDS, steps=6000, kappa=0, **more)
    assert np.mean([np.median(row[-20:]) < 16 for row in runs.lengths]) <= 0.04, more
plain, curious, restless = (
    np.diff(
        goals_so_far(rl.train(dyna_q_plus, unchanged, SEEDS, steps=6000, kappa=k), [3000, 6000])
    ).mean()
    for k in (0, 0.001, 0.01)
)
assert plain > curious + 5 and restless < 0.1 * plain, (plain, curious, restless)

# %% [markdown]
# ## Exercises
#
# ### Exercise 1 (warm-up): what does the model believe?
#
# `any_outcome` never works out a probability, but its lists hold some. Given the list of steps for one pair, return a dictionary from each next state to the share of those steps that landed there.
#
# <details><summary>Hint</summary>
#
# Collect every `step.next_state` in a list. A list's `count` method says how often a value is in it.
#
# </details>


# %% tags=["exercise"]
def chances(outcomes):
    """{next_state: its share of the outcomes}"""
    ### BEGIN SOLUTION
    landings = [step.next_state for step in outcomes]
    return {state: landings.count(state) / len(landings) for state in set(landings)}
    ### END SOLUTION


lesson_04.check_chances(chances)

# %% [markdown]
# ### Exercise 2 (core): plan with all the outcomes at once
#
# Lesson 01's backup averaged over everything that could happen, where Dyna-Q draws one outcome. With a model, we could average too. Return the mean, over the $N$ remembered steps of one pair, of their Q-learning targets:
#
# $$y = \frac{1}{N} \sum_{i=1}^{N} \big[\, r_i + \gamma \max_{a'} Q(s'_i, a') \,\big]$$
#
# Here $r_i$ and $s'_i$ are the reward and the next state of step $i$. A step that terminated has no future, so its target is just $r_i$. Then think: what does this gain over `any_outcome`, and what does it cost?
#
# <details><summary>Hint</summary>
#
# `td_target(step, next_value, gamma)` gives one step's target, and knows what to do when the step terminated.
#
# </details>


# %% tags=["exercise"]
def expected_target(outcomes, q, gamma):
    """The mean of the Q-learning targets of these steps."""
    ### BEGIN SOLUTION
    return np.mean([td_target(step, max(q[step.next_state]), gamma) for step in outcomes])
    ### END SOLUTION


lesson_04.check_expected_target(expected_target)

# %% [markdown] tags=["solution"]
# The target no longer depends on a lucky draw, so the update could use `lr = 1`. But it reads the whole list, so planning slows down as the memory grows. Keeping a count for each different outcome would mend that.

# %% [markdown]
# ### Exercise 3 (core): a model in between
#
# Write a model that draws evenly from the **latest ten** outcomes, or from all of them if there are fewer. Once it passes, the cell tries it on the ice and in the blocking maze (through `dyna_q_plus` with `kappa=0`, which is plain Dyna-Q). Predict first: which of our two models will it resemble in each?
#
# <details><summary>Hint</summary>
#
# `outcomes[-1]` is the latest and `outcomes[-1 - k]` is `k` before it. Draw `k` with `pick(count, rng)`.
#
# </details>


# %% tags=["exercise"]
def recent_outcome(outcomes, rng):
    """A model that expects one of the latest ten outcomes."""
    ### BEGIN SOLUTION
    return outcomes[-1 - pick(min(len(outcomes), 10), rng)]
    ### END SOLUTION


if lesson_04.check_recent_outcome(recent_outcome):
    icy = rl.train(dyna_q, lake, SEEDS, steps=10_000, model=recent_outcome).success().mean()
    walled = rl.train(dyna_q_plus, blocking_maze, SEEDS, steps=3000, kappa=0, model=recent_outcome)
    back = np.mean(np.diff(goals_so_far(walled, [2000, 3000])) > 10)
    print(f"Success on ice: {icy:.0%}. Recovered from the blocking: {back:.0%}.")

# %% [markdown] tags=["solution"]
# It gets most of the best of both. On ice it is nearly as good as `any_outcome`, and in the blocking maze it recovers about as often as `last_outcome`.

# %% tags=["claim"]
assert icy > on_ice["any_outcome"].mean() - 0.06, icy
assert 0.23 < back < 0.67, back

# %% [markdown]
# ### Exercise 4 (challenge): prioritized sweeping
#
# Just after the first reward, nearly all of Dyna-Q's imagined steps are wasted: they are picked at random, and most lead from one cell worth 0 to another. **Prioritized sweeping** works backwards from the news instead. When a state's value changes, the steps worth imagining are those that *arrive* in that state, and the most urgent is the one with the largest TD error, $|\delta|$.
#
# On firm ground a remembered step is its own model, so the memory is just two dictionaries:
#
# - `arrivals[state]` is the set of remembered steps whose `next_state` is that state;
# - `queue[step]` is the priority, $|\delta|$, of each step that is waiting for an update.
#
# `offer` puts a step in the queue if there is anything to learn from it.

# %% tags=["setup"]
from collections import defaultdict


def queue_and_arrivals(q):
    return {}, defaultdict(set)


def offer(queue, step, q, gamma):
    """Queue this step, with the size of its TD error as its priority, unless that is tiny."""
    td_error = td_target(step, max(q[step.next_state]), gamma) - q[step.state, step.action]
    if abs(td_error) > 1e-4:
        queue[step] = abs(td_error)


# %% [markdown] tags=["slide"]
# The real step is filed and offered for you. Write the planning. Up to `planning_steps` times, and stopping early if the queue is empty:
#
# 1. take the step with the highest priority out of the queue;
# 2. learn from it with `q_learning`, using `lr=1`: the floor is firm, so there is no luck to average away;
# 3. `offer` every remembered step that arrives in the state whose value you have just updated.
#
# `rl.train` normally speeds your rule up with a compiler called numba. It cannot compile these dictionaries, so a note will say that the rule runs as plain Python. It is quick enough.
#
# <details><summary>Hint 1</summary>
#
# `max(queue, key=queue.get)` is the key with the highest value, and `del queue[key]` removes it.
#
# </details>
# <details><summary>Hint 2</summary>
#
# Learning from a step `urgent` changes the value of `urgent.state`, so the steps to offer are `arrivals[urgent.state]`.
#
# </details>


# %% tags=["exercise", "slide"]
@rl.defaults(memory=queue_and_arrivals, planning_steps=5, gamma=0.95, epsilon=0.1)
def prioritized_sweeping(q, step, memory, planning_steps, gamma):
    queue, arrivals = memory
    arrivals[step.next_state].add(step)
    offer(queue, step, q, gamma)
    ### BEGIN SOLUTION
    for _ in range(planning_steps):
        if not queue:
            break
        urgent = max(queue, key=queue.get)
        del queue[urgent]
        q_learning(q, urgent, lr=1, gamma=gamma)
        for earlier in arrivals[urgent.state]:
            offer(queue, earlier, q, gamma)
    ### END SOLUTION


if lesson_04.check_prioritized_sweeping(prioritized_sweeping):
    same = {"episodes": 6, "planning_steps": 5, "gamma": 0.95, "epsilon": 0.1}
    at_random = rl.train(dyna_q, maze, SEEDS, lr=1, **same)
    by_priority = rl.train(prioritized_sweeping, maze, SEEDS, **same)
    ax = rl.compare({"Dyna-Q": at_random, "prioritized sweeping": by_priority}, of="lengths")
    ax.set(yscale="log", yticks=ticks, yticklabels=ticks)

# %% [markdown] tags=["solution"]
# With the same five planning steps, the second episode is less than half as long as Dyna-Q's, because every update goes where there is something to learn. For a large problem you would keep the queue in a heap (`heapq`), so that finding the most urgent step needs no search.

# %% tags=["claim"]
second = by_priority.lengths[:, 1].mean(), at_random.lengths[:, 1].mean()
assert second[0] < second[1] / 2, second

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# Where do Dyna-Q's imagined steps come from?
#
# - [ ] The environment's table `P`
#   The agent never sees `P`. That was lesson 01.
# - [ ] Extra calls of `env.step`
#   Those would be real steps, the kind we want to save.
# - [x] Real steps that it has stored
#   Its model can only repeat what has happened.

# %% [markdown] tags=["quiz"]
# The maze pays nothing until the goal, and Q starts at 0. What does planning do for the first episode?
#
# - [ ] Shortens it
#   Every remembered reward is 0, so every TD error is 0 too.
# - [x] Nothing
#   Until the first reward there is no news to spread.
# - [ ] Lengthens it
#   Imagined steps take computer time, but they are not real steps.

# %% [markdown] tags=["quiz"]
# On the cliff, 20 planning steps cut the real steps needed about twenty-fold. What happened to the number of updates needed?
#
# - [ ] It fell about twenty-fold too
#   Each real step now comes with 21 updates.
# - [x] It stayed about the same
#   Dyna-Q does the same work, with less experience.
# - [ ] It rose about twenty-fold
#   Only if the agent took as many real steps as before.

# %% [markdown] tags=["quiz"]
# Why does `last_outcome` do badly on slippery ice?
#
# - [x] It treats one random outcome as certain
#   Planning then repeats one lucky or unlucky slip as if it always happened.
# - [ ] It forgets too slowly
#   That is the fault of `any_outcome`, when walls move.
# - [ ] The ice keeps changing
#   The outcomes vary, but their chances never change.

# %% [markdown] tags=["quiz"]
# A shortcut opens, and Dyna-Q ignores it. What helps?
#
# - [ ] More planning steps
#   The model still has the wall, however often you ask it.
# - [ ] A higher `lr`
#   That only learns faster from the same out-of-date model.
# - [x] A reason to retry old actions
#   Only a real step can correct the model, and Dyna-Q+'s bonus leads the agent to one.

# %% [markdown]
# ## Recap
#
# - A **model** predicts what an action will do. Ours is a store of real steps, which grows with the steps seen.
# - **Planning** is learning from imagined steps. **Dyna-Q** follows each real step with $n$ of them, through the same Q-learning update.
# - Planning spends computation to save experience. It saves most when one try tells you all about an action.
# - A plan is only as good as its model. The latest outcome misleads on ice, and a long memory misleads when walls move.
# - Only real steps can correct a model. **Dyna-Q+** adds a bonus, $\kappa \sqrt{\tau}$, so that the agent goes and checks.

# %% [markdown]
# ## Further reading
#
# - Sutton and Barto, *Reinforcement Learning: An Introduction*, 2nd edition (2018), chapter 8. The mazes are its Examples 8.1 to 8.3.
# - Zhang, Shen and Yu, *Hands-on Reinforcement Learning*, whose chapter on Dyna-Q has the cliff experiment.
# - Sutton, "Integrated architectures for learning, planning, and reacting based on approximating dynamic programming" (1990), on Dyna and its exploration bonus.
# - Moore and Atkeson, "Prioritized sweeping: reinforcement learning with less data and less time", *Machine Learning* 13 (1993).
# - van Hasselt, Hessel and Aslanides, "When to use parametric models in reinforcement learning?" (2019), on how close planning is to replaying stored steps.
#
# Keep hold of one idea: store your steps, and learn from them again in a random order. In the next lesson it returns as *experience replay*, and helps to steady a neural network.
