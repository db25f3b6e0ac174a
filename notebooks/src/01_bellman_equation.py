# %% [markdown]
# # 01 · The Bellman equation
#
# Last time, a policy called Odd crossed the slippery lake three times in four, and its first move was straight into the edge. How would anyone find such a thing? With 11 cells of ice and 4 actions in each, there are over four million policies to try.
#
# We shall not try any of them. We shall ask a different question: **what is each cell worth?** The answer for one cell follows from the answers for its neighbours, and that one idea drives every algorithm in this course.
#
# By the end you will be able to
#
# - read an environment's rules as a Markov decision process;
# - say what the values $V$ and $Q$ mean, and work out a Bellman backup by hand;
# - find the best policy by value iteration and by policy iteration;
# - explain why the best first move is LEFT.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

from rlcourse.exercises import lesson_01

SEED = 0
rl.use_style()

# %% [markdown]
# ## What is a cell worth?
#
# Start on firm ice, with the discount $\gamma = 0.9$. Stand beside the star, and one step earns you 1. So that cell is worth 1. A cell further back has the same prize a step later, so it is worth $0.9 \times 1$.
#
# **Predict.** What is the start worth, six steps from the star? And the star's own cell?

# %% tags=["slide"]
firm_lake = rl.frozen_lake(slippery=False)
fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.9))
rl.show_map(firm_lake, left, "State numbers")
rl.show_values(firm_lake, rl.solve(firm_lake, gamma=0.9).v, right, "Values on firm ice, γ = 0.9");
# %% [markdown] tags=["slide"]
# The start is worth $0.9^5 \approx 0.59$. The star's cell is worth **0**, just like a hole. A value counts only the reward that is *still to come*, and once you stand there the episode is over.
#
# Look at what this map gives you. To act well you no longer need to plan a route: just keep stepping to the best neighbour. And apart from the 1 beside the star, each number is simply $\gamma$ times the best neighbour's.
#
# We used `rl.solve`, the course's answer key: its `.v` holds the values, and its `.policy` the best actions. The rest of this lesson builds our own, and one that works on slippery ice.

# %% tags=["claim"]
firm_v = rl.solve(firm_lake, gamma=0.9).v
assert np.allclose(firm_v[[14, 13, 0, 15, 5]], [1, 0.9, 0.9**5, 0, 0]), firm_v
assert np.isin(firm_lake.unwrapped.desc, [b"S", b"F"]).sum() == 11 and 4**11 > 4e6

# %% [markdown]
# ## The rules of the game
#
# In this lesson only, we allow ourselves to read the lake's rules. Gymnasium keeps them in a table, where `P[state][action]` lists everything that can happen. (`lake.unwrapped` is the bare lake, without the layers that Gymnasium puts round it, such as the step limit.) Here is stepping right from state 14, beside the star.

# %% tags=["setup"]
lake = rl.frozen_lake()
P = lake.unwrapped.P
LEFT, DOWN, RIGHT, UP = range(4)

for probability, next_state, reward, terminated in P[14][RIGHT]:
    print(f"{probability=:.3f}  {next_state=}  {reward=}  {terminated=}")

# %% [markdown]
# You slide into the edge and stay put, or reach the star, or slide up to state 10. We write each probability as $p(s', r \mid s, a)$: the chance of next state $s'$ and reward $r$, after action $a$ in state $s$.
#
# These chances depend only on where you are and what you do, and not on how you got there. That is the **Markov property**, and a problem that has it is a **Markov decision process**, or MDP. A table like `P` is called a **model** of it.

# %% [markdown]
# ## Two kinds of value
#
# On slippery ice the return $G$ is a matter of luck, so we take its expected value, $\mathbb{E}$. It also depends on how you play, so a value belongs to a policy $\pi$.
#
# The **state value** is the return to expect if you start in $s$ and follow $\pi$:
#
# $$V^\pi(s) = \mathbb{E}\,[\,G \mid \text{start in } s\,]$$
#
# The **action value** is the same, except that your first action is $a$, whatever $\pi$ would have chosen:
#
# $$Q^\pi(s, a) = \mathbb{E}\,[\,G \mid \text{start in } s, \text{ first do } a\,]$$
#
# $V$ answers "how good is it to be here?", and $Q$ answers "how good is this move?".

# %% [markdown]
# ## Looking one step ahead
#
# A return has a first reward, and then the rest. And the rest is just another return, which begins one step later:
#
# $$G = r_1 + \gamma\,(r_2 + \gamma\, r_3 + \dots)$$
#
# On average, that bracket is the value of the state where you land, $V^\pi(s')$: by the Markov property, how you got there makes no difference. You do not know where that will be, so weigh each outcome by its probability:
#
# $$Q^\pi(s, a) = \mathbb{E}\,[\,r + \gamma V^\pi(s')\,] = \sum_{s',\, r} p(s', r \mid s, a)\,\big[\,r + \gamma V^\pi(s')\,\big]$$
#
# This sum is called a **backup**, because it carries value back from the next states to this one. In the code, `v` is an array with one value for each state. An outcome that ends the episode has no future, so there we put 0 for $V^\pi(s')$.

# %% tags=["paste", "slide"]
from rlcourse.algorithms.planning import backup

# %% [markdown] tags=["slide"]
# Try one by hand. Suppose we believe that state 14 is worth 0.6 and state 10 is worth 0.3. With $\gamma = 0.9$, the three outcomes of stepping right give
#
# $$Q(14, \text{right}) = \underbrace{\tfrac13 (0 + 0.9 \times 0.6)}_{\text{stay put}} + \underbrace{\tfrac13 (1 + 0)}_{\text{the star}} + \underbrace{\tfrac13 (0 + 0.9 \times 0.3)}_{\text{slide up}} \approx 0.603$$

# %%
guess = np.zeros(16)
guess[14], guess[10] = 0.6, 0.3
print(f"{backup(P, guess, 14, RIGHT, gamma=0.9):.3f}")

# %% [markdown]
# One backup for every state and action fills a whole table of $Q$.

# %% tags=["paste"]
from rlcourse.algorithms.planning import action_values

# %% tags=["claim"]
assert round(backup(P, guess, 14, RIGHT, 0.9), 3) == 0.603
assert [next_state for _, next_state, _, _ in P[14][RIGHT]] == [14, 15, 10]

# %% [markdown]
# ## The Bellman equation
#
# We can get $Q$ from $V$. The way back is easier still.
#
# A policy may roll dice, as Random did, so let $\pi(a \mid s)$ be the probability that it picks $a$ in $s$. In code, that is a table, `policy[state, action]`. A state's value is then the average of its action values, weighed by those probabilities. Write each $Q$ out as a backup, and you have the **Bellman equation**:
#
# $$V^\pi(s) = \sum_a \pi(a \mid s)\, Q^\pi(s, a) = \sum_a \pi(a \mid s) \sum_{s',\, r} p(s', r \mid s, a)\,\big[\,r + \gamma V^\pi(s')\,\big]$$
#
# It looks circular, with $V^\pi$ on both sides. So treat it as a recipe. Put any guess into the right side, and the left side is a better guess (we shall soon see why). Doing that once for every state is a **sweep**.

# %% tags=["paste"]
from rlcourse.algorithms.planning import evaluation_sweep

# %% [markdown] tags=["slide"]
# When a sweep changes nothing, the two sides agree and the equation is solved. Finding a policy's values in this way is **policy evaluation**. We start from a guess of 0 everywhere, and stop when no value moves by as much as $10^{-12}$.

# %% tags=["paste"]
from rlcourse.algorithms.planning import policy_evaluation, random_policy

# %% [markdown] tags=["slide"]
# Let us test it on a world with a published answer, the 5×5 gridworld of Sutton and Barto. It never ends. Any move from state 1 pays **10** and throws you down to state 21. Any move from state 3 pays **5** and throws you to state 13. Walking into the edge costs 1, and every other move pays nothing.
#
# **Predict.** For an agent that moves at random, with $\gamma = 0.9$, is state 1 worth more than 10, or less? Is state 3 worth more than 5, or less?

# %%
grid = rl.gridworld()
random_v = policy_evaluation(grid.P, random_policy(grid.P), gamma=0.9)

# %% tags=["slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9.5, 4.4))
rl.show_map(grid, left, "The two jumps")
for x, rows_down, pay in [(1.5, 4, "+10"), (3.5, 2, "+5")]:
    left.arrow(x, 0.7, 0, rows_down - 0.4, width=0.05, color="C1")
    left.text(x, 0.5, pay, ha="center", size=16)
rl.show_values(grid, random_v, right, "V of the random policy");
# %% [markdown]
# State 1 is worth only 8.8: it pays 10, but drops you by the edge, where a random walker keeps getting hurt. State 3 is worth 5.3, because it drops you in the safe middle. A value is the reward *and* what comes after. Rounded to one decimal, all 25 numbers match the book's Figure 3.2.

# %% tags=["claim"]
figure_3_2 = [
    [3.3, 8.8, 4.4, 5.3, 1.5],
    [1.5, 3.0, 2.3, 1.9, 0.5],
    [0.1, 0.7, 0.7, 0.4, -0.4],
    [-1.0, -0.4, -0.4, -0.6, -1.2],
    [-1.9, -1.3, -1.2, -1.4, -2.0],
]
assert np.allclose(random_v.reshape(5, 5).round(1), figure_3_2), random_v
assert random_v[21] < 0 < random_v[13]

# %% [markdown]
# ## The best you can do
#
# We do not really want the value of some policy. We want the value of the *best* one, written $V^*$ and $Q^*$. (There is always a policy that is best in every state at once. It is called **optimal**.) The best policy does not average over its actions: it takes the best of them. Swap the average for a maximum, and you have the **Bellman optimality equation**:
#
# $$V^*(s) = \max_a Q^*(s, a) = \max_a \sum_{s',\, r} p(s', r \mid s, a)\,\big[\,r + \gamma V^*(s')\,\big]$$
#
# Mind the two operations. You choose the action, so that gets a **maximum**. The ice chooses the outcome, so that gets an **expectation**. Sweeping with this equation is **value iteration**.

# %% tags=["paste"]
from rlcourse.algorithms.planning import optimal_sweep

# %% [markdown] tags=["slide"]
# **Predict.** On the slippery lake, we begin with every value at 0. Which cells change in the first sweep? How many sweeps pass before the start is worth anything?

# %% tags=["slide"]
history = [np.zeros(16)]
for _ in range(100):
    history.append(optimal_sweep(P, history[-1], gamma=0.99))
print("The start is first above 0 after sweep", np.flatnonzero([v[0] for v in history])[0])

# %%
fig, axes = plt.subplots(1, 4, figsize=(13, 3.2))
for ax, sweeps in zip(axes, [1, 3, 10, 100], strict=True):
    rl.show_values(lake, history[sweeps], ax, f"After sweep {sweeps}", scale=(0, 1))

# %% [markdown]
# At first only the star's neighbour knows anything. Then the good news spreads backwards, one cell a sweep, and reaches the start on the sixth. After $k$ sweeps, each value is the best that you can expect if you have only $k$ steps left.

# %% tags=["claim"]
assert np.flatnonzero(history[1]).tolist() == [14]
assert history[5][0] == 0 < history[6][0]

# %% [markdown]
# ## Lab: sweep by sweep
#
# This lab runs your `optimal_sweep`, with the exact answer beside it. It begins on firm ice, two sweeps in. Click a cell, and its next backup is written out underneath. Dashes mark where its best move can land.

# %% tags=["lab"]
rl.bellman_lab(optimal_sweep, gamma=0.9, slip=0).run(2)

# %% [markdown]
# **Try this.**
#
# 1. Press **Step** until the two maps agree. Then press **Play**, raise the speed a little, click the start, and drag the slip chance to 0.667, the real lake. Watch the arrows turn their backs on the holes. Go on to 1. Why is ice that *always* slips better than ice that usually does?
# 2. Tick **paint holes** and click state 14, to cut off the star. The old values drain away. Now click it again to mend the ice, drag $\gamma$ to 1, let the values settle, and cut the star off once more. What keeps them up? (Reset clears them.) Then mend the ice, and put $\gamma$ back to 0.9.
# 3. In the cell that defines `optimal_sweep`, change `max` to `mean`. Run that cell, press **Reset** and then **Play**. Which policy's values are these? Change it back and run the cell again before you go on.
#
# <details><summary>What you should see</summary>
#
# 1. If you always slip, one of your three outcomes is gone. The ice is easier to predict, and you can steer by facing sideways.
# 2. With no discount, cells can keep each other's values up for ever: each is "worth" what its neighbour is worth. The equation then has many solutions, and where you start matters.
# 3. The random policy's. The mean over four actions is the Bellman equation with $\pi(a \mid s) = 1/4$.
#
# </details>

# %% tags=["claim"]
trial = rl.bellman_lab(optimal_sweep, gamma=0.9, slip=0).run(6)
assert trial.activity.gap() < 1e-12
usually = trial.set("slip chance", 2 / 3).run(500).activity.v[0]
assert trial.set("slip chance", 1).run(500).activity.v[0] > 1.5 * usually
trial.set("paint holes", True).activity.click(14)
assert trial.run(500).activity.v.max() < 1e-6
trial.activity.click(14)
trial.set("γ", 1).run(2000).activity.click(14)
assert trial.run(2000).activity.v[0] > 0.5 and not trial.activity.exact.v.any()
trial = rl.bellman_lab(lambda *given: action_values(*given).mean(axis=1)).run(500)
assert np.allclose(trial.activity.v, policy_evaluation(P, random_policy(P), 0.9), atol=1e-6)

# %% [markdown]
# ## Why the sweeps settle
#
# Suppose that no value in your guess is wrong by more than some amount. A backup adds the true reward to $\gamma$ times a guessed value, so it is wrong by at most $\gamma$ times that amount. Averages and maxima cannot make that worse. So **every sweep shrinks the largest error by a factor of $\gamma$, or better**. With $\gamma < 1$, any first guess leads to the same answer.
#
# That lets us sweep until nothing changes.

# %% tags=["paste"]
from rlcourse.algorithms.planning import value_iteration

# %% [markdown] tags=["slide"]
# How long does that take? `errors` measures the gap to the exact answer after each sweep.
#
# **Predict.** On the gridworld, $\gamma = 0.9$ takes about 100 sweeps to bring the error under 0.001. How many will $\gamma = 0.99$ take: 110, 200, or over 1,000?


# %%
def errors(world, gamma, sweeps=1500):
    """The largest error after 0, 1, 2... sweeps."""
    v, exact = np.zeros(len(world.P)), rl.solve(world, gamma).v
    found = []
    for _ in range(sweeps):
        found.append(np.abs(v - exact).max())
        v = optimal_sweep(world.P, v, gamma)
    return np.array(found)


# %% tags=["slide"]
curves = {gamma: errors(grid, gamma) for gamma in [0.9, 0.97, 0.99]}
for gamma, curve in curves.items():
    plt.semilogy(curve, label=f"γ = {gamma}: {np.argmax(curve < 0.001):,} sweeps")
plt.axhline(0.001, color="black", linestyle="--", linewidth=1)
plt.gca().set(xlabel="sweep", ylabel="largest error in V", ylim=(1e-4, 1e3))
plt.legend();
# %% [markdown]
# Over 1,000. On a logarithmic axis, shrinking by a steady factor is a straight line. Patience has a price: an agent that looks ten times further ahead (100 steps instead of 10, by the rule of thumb $1/(1-\gamma)$) needs over ten times the sweeps.

# %% tags=["claim"]
needed = {gamma: np.argmax(curve < 0.001) for gamma, curve in curves.items()}
assert 90 <= needed[0.9] <= 110 and needed[0.99] > max(1000, 10 * needed[0.9]), needed
for gamma, curve in curves.items():
    assert (curve[1:] <= gamma * curve[:-1] + 1e-9).all()
figure_3_5 = [
    [22.0, 24.4, 22.0, 19.4, 17.5],
    [19.8, 22.0, 19.8, 17.8, 16.0],
    [17.8, 19.8, 17.8, 16.0, 14.4],
    [16.0, 17.8, 16.0, 14.4, 13.0],
    [14.4, 16.0, 14.4, 13.0, 11.7],
]
assert np.allclose(value_iteration(grid.P, 0.9).reshape(5, 5).round(1), figure_3_5)

# %% [markdown]
# ## Why LEFT?
#
# Once you have the values, the policy is free. In each state, take the action with the highest $Q$. This is called acting **greedily**, though there is nothing short-sighted about it: $Q^*$ already holds the whole future.

# %%
v_star = value_iteration(P, gamma=0.99)
q_star = action_values(P, v_star, gamma=0.99)
rl.show_values(lake, q_star, title="V* and the greedy actions, γ = 0.99");
# %% [markdown] tags=["slide"]
# There is Odd, arrow for arrow. (In state 6, with a hole on each side, left and right tie.) Now we can ask it to explain its first move. The start is state 0, and each action there has three equally likely landings.

# %%
for action, name in enumerate(["left", "down", "right", "up"]):
    landings = sorted(next_state for _, next_state, _, _ in P[0][action])
    print(
        f"{name:5}  lands on {landings}, worth {v_star[landings].round(3)}  Q = {q_star[0, action]:.3f}"
    )

# %% [markdown]
# State 4, below the start, is worth 0.56, a little more than the start's own 0.54. State 1, to the right, is worth only 0.50, because from there you must either come back or pass between two holes. **LEFT is the only move that can never land on state 1.** It bumps the edge, harmlessly, until a slide takes it down.

# %% tags=["claim"]
odd = [0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0]
assert np.allclose(q_star[range(16), odd], v_star) and np.isclose(*q_star[6, [LEFT, RIGHT]])
assert v_star[[4, 0, 1]].round(2).tolist() == [0.56, 0.54, 0.50], v_star
assert [a for a in range(4) if all(to != 1 for _, to, _, _ in P[0][a])] == [LEFT]
assert np.allclose(q_star, rl.solve(lake, 0.99).q, atol=1e-8)

# %% [markdown]
# ## Is it true?
#
# We claim that the start is worth 0.542, and we have not played a single episode. Let us hold the claim to account on the real lake. Values know nothing of the 100-step limit, so we play on `lake.unwrapped`, which has none. The function below plays episode after episode, and hands back each one's return $G$. Its `weight` runs through $1, \gamma, \gamma^2, \dots$


# %%
def discounted_returns(env, policy, gamma, seed, episodes=150):
    env.reset(seed=seed)
    totals = []
    for _ in range(episodes):
        (state, _), total, weight, terminated = env.reset(), 0.0, 1.0, False
        while not terminated:
            state, reward, terminated, _, _ = env.step(policy[state])
            total, weight = total + weight * reward, weight * gamma
        totals.append(total)
    return totals


# %% [markdown]
# **Predict.** Will most episodes have a return near 0.542?

# %% tags=["slide"]
best = rl.solve(lake, gamma=0.99).policy
seeds = range(SEED, SEED + 30)
returns = np.array([discounted_returns(lake.unwrapped, best, 0.99, seed) for seed in seeds])
so_far = np.arange(1, returns.shape[1] + 1)

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(11, 3.6))
left.hist(returns.ravel(), bins=20, range=(0, 1))
left.axvline(v_star[0], color="black", linestyle="--")
left.set(xlabel="return of one episode", ylabel="episodes")
right.axhline(v_star[0], color="black", linestyle="--", label="V*(start)")
rl.plot_interval(so_far, returns.cumsum(axis=1) / so_far, right, label="30 seeds, 95% interval")
right.set(xlabel="episodes played", ylabel="mean return so far");
# %% [markdown] tags=["slide"]
# No. The dashed line marks 0.542. On the left, about one episode in six ends in a hole with nothing, and most of the others do better than 0.542. But on the right, the **mean** closes in on the number that we calculated. A value is an expectation, not a promise.
#
# Nor is it the chance of winning, unless $\gamma = 1$. Here is what the discount does to the start's value, and how often each optimal policy reaches the star within the 100 steps.

# %%
print("γ      V*(start)  success")
for gamma in [0.9, 0.95, 0.99, 1]:
    success = rl.success(lake, rl.solve(lake, gamma).policy)
    print(f"{gamma:<6} {value_iteration(P, gamma)[0]:.6f}   {success:.2%}")

# %% [markdown]
# The value changes twelvefold while the play hardly changes, so never compare values across discounts. With unlimited time the best policy wins 14 times in 17, about 82%. The step limit cuts that to **74%**. Remember that figure: it is the mark for our learning agents to aim at.

# %% tags=["claim"]
assert abs(returns.mean() - v_star[0]) < 4.5 * returns.std() / np.sqrt(returns.size), returns.mean()
assert 0.14 < (returns == 0).mean() < 0.21, (returns == 0).mean()
assert (returns[returns > 0] > v_star[0]).mean() > 0.6
assert (abs(returns - v_star[0]) < 0.1).mean() < 0.3
starts = [value_iteration(P, gamma)[0] for gamma in (0.9, 0.95, 0.99, 1)]
assert np.allclose(starts, [0.068891, 0.180472, 0.542026, 14 / 17], atol=1e-6), starts
assert round(starts[-1] / starts[0]) == 12
assert abs(rl.success(lake, best) - 0.740165) < 1e-6
assert rl.success(lake, rl.solve(lake, 0.9).policy) > 0.72

# %% [markdown]
# ## Policy iteration
#
# There is a second road to the same place. Take any policy and **evaluate** it. Then **improve** it, by acting greedily on its values. The new policy is never worse than the old. Repeat until it stops getting better. By then it is greedy on its own values, which is just what the optimality equation asks, so it is optimal. This is **policy iteration**.

# %% tags=["paste"]
from rlcourse.algorithms.planning import greedy_policy

# %% [markdown]
# **Predict.** We start from the random policy. Among four million policies, how many improvements will it take to find the best?

# %% tags=["slide"]
fig, axes = plt.subplots(1, 3, figsize=(12, 3.8))
policy = random_policy(P)
for ax, title in zip(axes, ["Random", "Improved once", "Improved twice"], strict=True):
    v = policy_evaluation(P, policy, gamma=0.99)
    arrows = None if title == "Random" else policy.argmax(axis=1)
    rl.show_values(lake, v, ax, title, policy=arrows, scale=(0, 1))
    policy = greedy_policy(P, v, gamma=0.99)

# %% [markdown]
# Two. Even a random walker's values know which cells are dangerous, and one greedy step takes the start from 0.01 to 0.53. The rounds are few, but each is costly, since it holds a whole policy evaluation.

# %% tags=["claim"]
rounds = [policy_evaluation(P, random_policy(P), 0.99)]
for _ in range(2):
    rounds.append(policy_evaluation(P, greedy_policy(P, rounds[-1], 0.99), 0.99))
assert [round(each[0], 2) for each in rounds] == [0.01, 0.53, 0.54], rounds
assert np.allclose(rounds[2], v_star) and (np.diff(rounds, axis=0) > -1e-9).all()

# %% [markdown] tags=["slide"]
# Here is that loop as a function. Nothing in it, or in value iteration, knows about ice, so both solve any problem that has a `P`: a larger lake, a walk beside a cliff, a taxi with 500 states.

# %% tags=["paste"]
from rlcourse.algorithms.planning import policy_iteration

# %% tags=["slide"]
print(f"{'V*(start), γ = 0.99':20}{'value it.':>12}{'policy it.':>12}{'rl.solve':>12}")
found = {}
for name in ["FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v4"]:
    world = gym.make(name).unwrapped
    answers = value_iteration(world.P, 0.99), policy_iteration(world.P, 0.99)[0], rl.solve(world).v
    found[name] = np.array(answers) @ world.initial_state_distrib  # the mean over starts
    print(f"{name:20}" + "".join(f"{value:12.6f}" for value in found[name]))

# %% tags=["claim"]
for values, known in zip(found.values(), [0.414640, -12.247898, 6.327464], strict=True):
    assert np.allclose(values, known, atol=1e-6, rtol=0), values
assert len(world.P) == 500

# %% [markdown]
# ## Exercises
#
# ### Exercise 1 (warm-up): a backup by hand
#
# A robot tries to jump a ditch, with $\gamma = 0.9$. What is $Q$ for the jump?
#
# | Probability | What happens | Reward | Then |
# |---|---|---|---|
# | 0.5 | it clears the ditch | 2 | a state worth 10 |
# | 0.3 | it loses its nerve | −1 | a state worth 5 |
# | 0.2 | it falls in | −10 | the episode terminates |
#
# <details><summary>Hint</summary>
#
# Work out $r + \gamma V(s')$ for each row, then weigh the rows by their probabilities. Let Python do the arithmetic.
#
# </details>

# %% tags=["exercise"]
### BEGIN SOLUTION
q_jump = 0.5 * (2 + 0.9 * 10) + 0.3 * (-1 + 0.9 * 5) + 0.2 * -10
### END SOLUTION

lesson_01.check_jump(q_jump)

# %% [markdown]
# ### Exercise 2 (core): use the news at once
#
# `optimal_sweep` makes all its backups from the *old* values. But once a state has a better value, why wait to use it? Write a sweep that goes through the states **from the last to the first**, and writes each new value straight into `v`. When it passes, run `rl.bellman_lab(sweep_in_place, slip=0)` in a new cell, and press **Step** once. How far has the news travelled?
#
# <details><summary>Hint</summary>
#
# Loop over `reversed(range(len(P)))`. A state's new value is the largest `backup` over the actions in `P[state]`. Values can be negative.
#
# </details>


# %% tags=["exercise"]
def sweep_in_place(P, v, gamma):
    """Update v, from the last state to the first, and return it."""
    ### BEGIN SOLUTION
    for state in reversed(range(len(P))):
        v[state] = max(backup(P, v, state, action, gamma) for action in P[state])
    return v
    ### END SOLUTION


if lesson_01.check_sweep_in_place(sweep_in_place):
    once = sweep_in_place(firm_lake.unwrapped.P, np.zeros(16), gamma=0.9)
    rl.show_values(firm_lake, once, title="Firm ice, after a single sweep")

# %% [markdown]
# ### Exercise 3 (core): do without V
#
# The next lesson keeps only a table of $Q$. Since $V^*(s') = \max_{a'} Q^*(s', a')$, the optimality equation can be written with no $V$ in it:
#
# $$Q^*(s, a) = \sum_{s',\, r} p(s', r \mid s, a)\,\big[\,r + \gamma \max_{a'} Q^*(s', a')\,\big]$$
#
# Here $a'$ is the action after this one. Write one sweep of it.
#
# <details><summary>Hint</summary>
#
# Fill a new table, and read only from the old one. Nothing follows an outcome that is `terminated`. With the functions of this lesson, it can be done in one line.
#
# </details>


# %% tags=["exercise"]
def q_sweep(P, q, gamma):
    """A new table q[state, action], one sweep on from this one."""
    ### BEGIN SOLUTION
    return action_values(P, q.max(axis=1), gamma)
    ### END SOLUTION


lesson_01.check_q_sweep(q_sweep)

# %% [markdown]
# ### Exercise 4 (challenge): no sweeps at all
#
# For a fixed policy, the Bellman equation has no maximum in it, so it is a set of linear equations: $v = b + \gamma M v$. Here $b[s]$ is the expected reward of one step from $s$, and $M[s, s']$ is the probability of moving from $s$ to $s'$ *with the episode still going*. Build $b$ and $M$, and solve for $v$ in one go. This is how `rl.solve` evaluates a policy.
#
# <details><summary>Hint</summary>
#
# Rearrange to $(I - \gamma M)\,v = b$, and use `np.eye` and `np.linalg.solve`. Each outcome has the weight `policy[state, action] * probability`. Several outcomes can lead to the same next state.
#
# </details>


# %% tags=["exercise"]
def evaluate_exactly(P, policy, gamma):
    """V of policy[state, action], by linear algebra."""
    ### BEGIN SOLUTION
    b, M = np.zeros(len(P)), np.zeros((len(P), len(P)))
    for state, action in np.ndindex(policy.shape):
        for probability, next_state, reward, terminated in P[state][action]:
            weight = policy[state, action] * probability
            b[state] += weight * reward
            if not terminated:
                M[state, next_state] += weight
    return np.linalg.solve(np.eye(len(P)) - gamma * M, b)
    ### END SOLUTION


lesson_01.check_evaluate_exactly(evaluate_exactly)

# %% tags=["claim"]
assert np.allclose(evaluate_exactly(grid.P, random_policy(grid.P), 0.9), random_v)
assert np.allclose(q_sweep(P, q_star, 0.99), q_star)
assert np.isclose(once[0], 0.9**5), once

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# What is the value of the goal's own cell?
#
# - [ ] 1
#   The 1 is paid for stepping onto it, so it belongs to the cell before.
# - [ ] γ
#   There is no later reward to discount.
# - [x] 0
#   A value counts only what is still to come, and the episode is over.

# %% [markdown] tags=["quiz"]
# In the optimality equation, what gets a maximum and what gets an expectation?
#
# - [x] A maximum over actions, an expectation over outcomes
#   You choose the action, and the world chooses what comes of it.
# - [ ] A maximum over both
#   That supposes that you can choose which way to slide.
# - [ ] An expectation over both
#   That evaluates a given policy. It does not improve it.

# %% [markdown] tags=["quiz"]
# With γ = 0, which cells of the slippery lake are worth more than 0?
#
# - [ ] None
#   The first reward is never discounted.
# - [x] Only state 14, beside the goal
#   Only the next reward counts, so it is worth 1/3.
# - [ ] All that can reach the goal
#   A reward two steps away is multiplied by 0.

# %% [markdown] tags=["quiz"]
# You have lost `P`, but may keep one table. Which lets you act optimally?
#
# - [ ] V*
#   It says which states are good, but not which action leads to them.
# - [x] Q*
#   Take the largest entry in the state's row. That is why we go on to learn Q.
# - [ ] Neither
#   One of them has the look-ahead already done, for each action.

# %% tags=["claim"]
assert v_star[15] == 0
assert np.flatnonzero(value_iteration(P, 0)).tolist() == [14]
assert np.isclose(value_iteration(P, 0)[14], 1 / 3)

# %% [markdown]
# ## Recap
#
# - An **MDP** is a set of states and actions, with the probabilities $p(s', r \mid s, a)$.
# - $V$ is the return to expect from a state, and $Q$ from a state and a first action. Both are 0 once the episode is over.
# - A **backup** is the expectation of $r + \gamma V(s')$. Average the backups over a policy's actions to evaluate it. Take their maximum to find $V^*$.
# - **Value iteration** repeats that maximum. **Policy iteration** takes turns to evaluate and to improve. Both reach the same answer.
# - Acting greedily on $Q^*$ is optimal.

# %% [markdown]
# ## Further reading
#
# - Sutton and Barto, *Reinforcement Learning: An Introduction*, 2nd edition (MIT Press, 2018). Chapter 3 has MDPs and the gridworld, and chapter 4 has these algorithms, under their family name of **dynamic programming**.
# - Bellman, *Dynamic Programming* (1957), and Howard, *Dynamic Programming and Markov Processes* (1960), where the equation and policy iteration come from.
#
# All of this needed `P`, and the real world does not hand you its rules. In the [next lesson](02_frozenlake_q_table.ipynb) we put the table away, and find the same values by falling into holes.
