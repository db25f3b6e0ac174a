# %% [markdown]
# # 00 · Agent and environment
#
# You are standing at the corner of a frozen lake. At the far corner, something is glittering. Between here and there the ice has four holes in it, and the water is very cold.
#
# In this course you will write programs that get across without ever being told how. They try things, notice what pays, and do better next time: that is **reinforcement learning**. But it is only fair that you go first.
#
# By the end you will be able to
#
# - describe a problem in terms of states, actions and rewards;
# - drive any Gymnasium environment with `reset` and `step`;
# - write down a policy, and measure honestly how good it is;
# - turn a run of rewards into one number, the discounted return.
#
# **Click the cell below and press Shift+Enter.** That runs it and moves on. This one loads our tools: `rl` is the course's own small package, and `lesson_00` checks your exercises. Do the same with each cell as you reach it. The rest, including how to keep your work on Binder, is under [How to use this course](#How-to-use-this-course).

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import matplotlib.pyplot as plt
import numpy as np

from rlcourse.exercises import lesson_00

SEED = 0  # all the luck in this lesson comes from this number
rl.use_style()

# %% [markdown]
# ## Cross the lake
#
# The next cell opens a **lab**, a live panel. You are the dot in the top left corner. Click the picture and walk with the arrow keys, or use the buttons. The star pays 1 point. A hole pays nothing, and ends your attempt. The chart keeps the score of each attempt. (It says *return* for score and *episode* for attempt. We shall come to both words.)

# %% tags=["setup"]
firm_lake = rl.frozen_lake(slippery=False)

# %% tags=["lab"]
rl.play(firm_lake, seed=SEED)

# %% [markdown]
# **Try this.**
#
# 1. Reach the star in six moves.
# 2. Fall into a hole. Read the line under the picture: which word turned `True`?
# 3. Walk into the edge of the lake. Does it cost you a step?
#
# <details><summary>What you should see</summary>
#
# 1. One way is down, down, right, right, down, right. The return is 1.
# 2. `terminated`. The attempt is over, and it has paid nothing.
# 3. Yes. You stay where you are, and the count of steps goes up by one.
#
# </details>

# %% tags=["claim"]
firm_lake.reset(seed=SEED)
assert firm_lake.step(0)[:4] == (0, 0, False, False)
assert [firm_lake.step(a)[:3] for a in (1, 1, 2, 2, 1, 2)][-1] == (15, 1, True)
firm_lake.reset()
assert [firm_lake.step(a)[:3] for a in (1, 2)][-1] == (5, 0, True)
assert (firm_lake.unwrapped.desc == b"H").sum() == 4

# %% [markdown]
# ## Now the ice is slippery
#
# Too easy? Here is the real lake. You go where you meant to only **one time in three**. Otherwise you slide off to one side or the other, though never backwards.
#
# **Predict.** Out of ten attempts, how many times will you reach the star? Pick a number before you play. The course will often ask you to guess first, because a wrong guess is the quickest way to find out what you believed.

# %% tags=["setup"]
lake = rl.frozen_lake(slippery=True)

# %% tags=["lab"]
rl.play(lake, seed=SEED)

# %% [markdown]
# **Try this.**
#
# 1. Make your ten attempts, and remember your score. You will have a rival shortly.
# 2. From the start, press only ↑, again and again. Can you ever fall in? What happens at step 100?
# 3. The cell just below the start has a hole on its right. One of the four keys is perfectly safe there. Which?
#
# <details><summary>What you should see</summary>
#
# 1. Most attempts end in a hole, often from a move that looked safe.
# 2. Never: you only slide along the top row, which has no holes. At step 100 `truncated` turns `True`.
# 3. ←. You never slide backwards, so facing away from a hole is the one way to be sure of missing it.
#
# </details>

# %% tags=["claim"]
rules = lake.unwrapped.P
assert all(to < 4 for state in range(4) for _, to, _, _ in rules[state][3])
assert [a for a in range(4) if not any(over for *_, over in rules[4][a])] == [0]
assert lake.spec.max_episode_steps == 100

# %% [markdown]
# ## What just happened
#
# You were the **agent**, the one who chooses. The lake was the **environment**: everything that you do not control. The two of you took turns.
#
# ```mermaid
# flowchart LR
#     agent(["<b>Agent</b><br>you"]) -- "action a" --> world(["<b>Environment</b><br>the lake"])
#     world -- "reward r, next state s′" --> agent
# ```
#
# | Word | Symbol | On the lake |
# |---|---|---|
# | **state** | $s$ | the cell you are on, 0 to 15; the next one is $s'$ |
# | **action** | $a$ | 0 left, 1 down, 2 right, 3 up |
# | **reward** | $r$ | 1 for stepping onto the star, which is the goal; otherwise 0 |
# | **episode** | | one attempt, from the start until it is over |
#
# Notice how little the reward tells you. It never says which move was the right one. It only says, much later, that things turned out well.

# %% [markdown]
# ## The same game, in code
#
# The lake is FrozenLake, from **Gymnasium**, the standard collection of reinforcement learning problems. Every environment there is driven by the same two methods, and your key presses were calling them.
#
# `reset` begins an episode. It returns an **observation**, which is what the agent gets to see, and a dictionary of extras that we can ignore. On the lake the agent sees everything that matters, so we call the observation the state.

# %%
state, info = firm_lake.reset(seed=SEED)
state

# %% [markdown] tags=["slide"]
# `step` takes an action, and returns what came of it. Here is a walk across the firm ice.

# %% tags=["setup"]
LEFT, DOWN, RIGHT, UP = range(4)

firm_lake.reset(seed=SEED)
for action in [DOWN, DOWN, RIGHT, RIGHT, DOWN, RIGHT]:
    state, reward, terminated, truncated, info = firm_lake.step(action)
    print(f"{action=}  {state=:<2}  {reward=}  {terminated=!s:5}  {truncated=}")

# %% [markdown]
# An episode can end in two ways, and you may have met both.
#
# - **Terminated**: the story is over. You reached the star, or a hole. No more reward can come.
# - **Truncated**: we stopped watching. The lake calls time after 100 steps, but you were still on your feet, and might yet have won.
#
# Either way, stop and `reset`. The difference will matter a great deal once an agent has to judge what a state is worth.

# %% [markdown]
# ## A policy is a plan for every state
#
# A list of moves is no use on slippery ice: one slide, and the rest of the list is meant for somewhere else. You need an answer for *wherever you find yourself*. A rule that gives the action for each state is a **policy**, written $\pi$ ("pi").
#
# On the lake, we can simply draw one. `arrows` turns a drawing into a list, so that `policy[state]` is the action to take.


# %% tags=["setup"]
def arrows(drawing):
    """The action for each state. A dot marks a hole or the goal, where no choice is made."""
    actions = {"<": 0, "v": 1, ">": 2, "^": 3, ".": 0}
    return [actions[mark] for mark in "".join(drawing.lower().split())]


# %% [markdown] tags=["slide"]
# Meet two contestants. **Direct** takes a shortest way to the star. **Odd** seems to have the map upside down: its first move is into the edge of the lake, and even right beside the star it aims somewhere else.

# %%
direct = arrows("""
    v > v <
    v . v .
    > v v .
    . > > .
""")
odd = arrows("""
    < ^ ^ ^
    < . < .
    ^ v < .
    . > v .
""")

# %% tags=["slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 4.2))
rl.show_values(lake, None, left, "Direct", policy=direct)
rl.show_values(lake, None, right, "Odd", policy=odd);

# %% [markdown]
# The third contestant, **Random**, presses keys with its eyes shut.
#
# **Predict.** On the slippery lake, how often does each of the three reach the star? Who wins?

# %% [markdown]
# ## The loop
#
# To find out, we let them play. This loop is the skeleton of the whole course: choose, step, repeat. Every learning algorithm that you will meet adds one thing to it, a line that learns from the step.
#
# `choose` is the player: any function that takes a state and returns an action. We try the loop on Direct, and get back one reward for each step. A list that ends in 1 reached the star.


# %%
def play_episode(env, choose):
    """Play one episode, taking the action choose(state) each time. Return its rewards."""
    state, _ = env.reset()
    rewards = []
    while True:
        state, reward, terminated, truncated, _ = env.step(choose(state))
        rewards.append(reward)
        if terminated or truncated:
            return rewards


# %%
lake.reset(seed=SEED)
play_episode(lake, lambda state: direct[state])

# %% [markdown]
# ## The race
#
# One episode says almost nothing, since anyone can be lucky. So each contestant plays 100 episodes, and we hold that match 30 times, each with another **seed**. A seed is the number that starts a random generator: the same seed brings the same luck, so an experiment can be repeated exactly.


# %%
def success_rate(choose, seed, episodes=100):
    lake.reset(seed=seed)
    return np.mean([sum(play_episode(lake, choose)) for _ in range(episodes)])


rng = np.random.default_rng([SEED, 1])  # Random's own dice, apart from the lake's
contestants = {
    "Random": lambda state: rng.integers(4),
    "Direct": lambda state: direct[state],
    "Odd": lambda state: odd[state],
}

# %% tags=["slide"]
scores = {
    name: [100 * success_rate(choose, seed) for seed in range(SEED, SEED + 30)]
    for name, choose in contestants.items()
}
rl.plot_scores(scores, "episodes that reach the star (%)");
# %% [markdown]
# Odd wins, and it is not close. Random almost never arrives. Direct, which is perfect on firm ice, gets across about one time in twenty. Odd does it about three times in four. How did you compare?

# %% [markdown] tags=["slide"]
# Each dot in that figure is one match, with its own seed. Look how Odd's dots scatter: the very same policy scores at least ten points more on its best seed than on its worst. That is why this course never trusts a single run. The diamond is the mean, and its whiskers are a **95% interval**, a range made so that it catches the true success rate in about 19 experiments out of 20.
#
# The lake is small enough for that true rate to be calculated, so we can check. `rl.success` does the sum without playing at all, and takes `None` to mean random play.

# %%
for name, policy in {"Random": None, "Direct": direct, "Odd": odd}.items():
    print(
        f"{name:7} measured {np.mean(scores[name]):4.1f}%   exact {rl.success(lake, policy):5.1%}"
    )

# %% [markdown]
# Odd's secret is that you never slide backwards. So **face away from a hole, and you cannot fall into it**. Odd turns its back on the danger, and lets the slides carry it along.
#
# So why does it ever lose? State 6 has a hole on each side, and nobody can face away from both. And drifting is slow: sometimes the 100 steps run out.

# %% tags=["claim"]
exact = {"Random": None, "Direct": direct, "Odd": odd}
exact = {name: 100 * rl.success(lake, policy) for name, policy in exact.items()}
assert 4 < exact["Direct"] < 6 and 73 < exact["Odd"] < 76 and exact["Random"] < 2, exact
for name, percent in exact.items():
    standard_error = np.sqrt(percent * (100 - percent) / 3000)
    assert abs(np.mean(scores[name]) - percent) < 4.5 * standard_error, scores[name]
assert np.ptp(scores["Odd"]) >= 10, scores["Odd"]
assert rl.success(firm_lake, direct, steps=6) == 1 and rl.success(firm_lake, odd) == 0
assert odd[0] == LEFT and odd[14] != RIGHT
ice = [0, 1, 2, 3, 4, 6, 8, 9, 10, 13, 14]
risky = [s for s in ice if any(over and not r for _, _, r, over in rules[s][odd[s]])]
assert risky == [6], risky  # it has a hole on both sides
assert all(np.isclose(p, 1 / 3) for s in ice for a in range(4) for p, *_ in rules[s][a])

# %% [markdown]
# ## Sooner is better
#
# What exactly should an agent want? Not the next reward: that is nearly always 0. It should want the total of all the rewards to come, which is called the **return**, $G$.
#
# But by that measure, a stroll of 90 steps to the star is as good as a dash of 6. And in a world with no end, the total may be infinite. One trick mends both. Choose a **discount** $\gamma$ ("gamma") between 0 and 1, and shrink a reward by that factor for each step that you must wait for it:
#
# $$G = r_1 + \gamma\, r_2 + \gamma^2 r_3 + \gamma^3 r_4 + \dots$$
#
# Here $r_1$ is the reward for the first step, and it counts in full. The dash earns $0, 0, 0, 0, 0, 1$, so with $\gamma = 0.9$ its return is $0.9^5 \approx 0.59$.
#
# **Predict.** With $\gamma = 0.9$, how long a wait halves the worth of a reward? And with $\gamma = 0.99$?

# %% tags=["slide"]
wait = np.arange(101)
for gamma in [1, 0.99, 0.9, 0.5]:
    plt.plot(wait, gamma**wait, label=f"γ = {gamma}")
plt.xlabel("steps to wait")
plt.ylabel("what a reward of 1 is worth now")
plt.legend(loc="center right", bbox_to_anchor=(1, 0.72));
# %% [markdown] tags=["slide"]
# About 7 steps, and about 69. So $\gamma$ is the agent's patience. As a rule of thumb, it cares about the next $1/(1-\gamma)$ steps: 10 at $\gamma = 0.9$, and 100 at $\gamma = 0.99$.
#
# Now we can state the aim of reinforcement learning in one line: **find the policy with the highest expected return.** We say *expected* because the ice makes each episode's return a matter of luck.

# %% tags=["claim"]
assert round(0.9**5, 2) == 0.59
assert [round(np.log(0.5) / np.log(gamma)) for gamma in (0.9, 0.99)] == [7, 69]

# %% [markdown]
# ## How to use this course
#
# You have already met most of it. There are ten lessons of about an hour, each with one new idea, and then one in which you write a whole agent yourself.
#
# - **Cells** run with Shift+Enter, from the top down. Change anything you like: the labs and experiments run *your* version of the code. If things get tangled, choose **Kernel > Restart Kernel and Run All Cells**. (The kernel is the Python behind the page.) The ■ button stops a cell that is taking too long.
# - **Labs** work only while they are on screen. Later ones have Play, Step and sliders. After you edit an algorithm and run its cell, press the lab's **Reset** to bring the edit in.
# - **Exercises** check themselves: run the cell, and it tells you what is wrong. Nothing else depends on them, so a hard one can wait.
# - **Solutions** are in the `solutions` folder beside this notebook, unless your teacher is keeping them. They hold every output, so you can read them without running anything.
# - **The [glossary](glossary.md)** lists each term with its symbol, its name in the code and its Chinese equivalent.

# %% [markdown] tags=["slide"]
# **If you are on Binder**, you are on a borrowed computer, and it keeps nothing.
#
# - **File > Download** keeps your work. Do it before you take a break: the session ends after ten idle minutes.
# - Close a lesson's tab when you have finished with it. Its kernel is shut down after about two idle minutes, which frees memory for the next lesson. If you open the lesson again, run its cells again.

# %% [markdown]
# ## Exercises
#
# ### Exercise 1 (warm-up): a winding walk
#
# Here is another lake, with firm ice. Replace the `...` with a list of actions that leads from S to the star, and run the cell. Try a wrong one too, to see what the check says.
#
# <details><summary>Hint (click to open)</summary>
#
# The list looks like `[DOWN, DOWN, RIGHT]`. You will have to walk away from the star for a while.
#
# </details>

# %% tags=["setup"]
rl.show_map(rl.frozen_lake("SHFFF FHFHF FFFHG", slippery=False));
# %% tags=["exercise"]
### BEGIN SOLUTION
route = [DOWN, DOWN, RIGHT, RIGHT, UP, UP, RIGHT, RIGHT, DOWN, DOWN]
### END SOLUTION

lesson_00.check_route(route)

# %% [markdown]
# ### Exercise 2 (core): the discounted return
#
# Turn a list of rewards into $G = r_1 + \gamma\, r_2 + \gamma^2 r_3 + \dots$ Put your code in place of the line `raise NotImplementedError`.
#
# <details><summary>Hint</summary>
#
# `enumerate(rewards)` gives each reward with the number of steps that you wait for it. Or start from the last reward and work backwards: each return is one reward, plus $\gamma$ times the return after it. That second way is the big idea of the next lesson.
#
# </details>


# %% tags=["exercise"]
def discounted_return(rewards, gamma):
    """The return of an episode that paid these rewards, in this order."""
    ### BEGIN SOLUTION
    total = 0.0
    for reward in reversed(rewards):
        total = reward + gamma * total
    return total
    ### END SOLUTION


lesson_00.check_discounted_return(discounted_return)

# %% [markdown]
# ### Exercise 3 (core): find two bugs
#
# This function should list the states that a policy passes through, from the start to the end of the episode. It has two bugs, and both are classics. Mend them.
#
# <details><summary>Hint</summary>
#
# After the first step, which state does the policy think it is in? And how many ways are there for an episode to end?
#
# </details>


# %% tags=["exercise"]
def footprints(env, policy):
    """Every state of one episode, with the first and the last."""
    state, _ = env.reset()
    states = [state]
    ### BEGIN SOLUTION
    over = False
    while not over:
        state, _, terminated, truncated, _ = env.step(policy[state])
        states.append(state)
        over = terminated or truncated
    ### STARTER
    # over = False
    # while not over:
    #     next_state, _, terminated, truncated, _ = env.step(policy[state])
    #     states.append(next_state)
    #     over = terminated
    ### END SOLUTION
    return states


lesson_00.check_footprints(footprints)

# %% [markdown]
# ### Exercise 4 (challenge): think like Odd
#
# This lake is slippery, and the policy below heads straight for the star. Redraw it, with the marks `<`, `>`, `^` and a small `v`, so that it gets there in at least 90% of episodes. Keep one mark for each of the 16 cells, and leave the dots where they are.
#
# <details><summary>Hint</summary>
#
# Start with the cells that touch a hole, and face away from it. In the other cells, think about all three places where a move can take you. Take care that some way to the star is left open.
#
# </details>

# %% tags=["setup"]
new_lake = rl.frozen_lake("SFFF FFFH FHFF FFFG")
rl.show_map(new_lake);
# %% tags=["exercise", "slide"]
### BEGIN SOLUTION
my_policy = arrows("""
    v < < ^
    < ^ < .
    < . > v
    v v > .
""")
### STARTER
# my_policy = arrows("""
#     > > v <
#     > > v .
#     v . v v
#     > > > .
# """)
### END SOLUTION

lesson_00.check_policy(my_policy)

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# On slippery ice you press down, and there is a hole just above you. Can you fall into it?
#
# - [ ] Yes, one time in three
#   That is the chance for a hole ahead, or to one side.
# - [x] No
#   You go ahead or to one side, never backwards.
# - [ ] Yes, one time in four
#   The four directions are not equally likely.

# %% [markdown] tags=["quiz"]
# An episode ends with `terminated=False` and `truncated=True`. What happened?
#
# - [ ] The agent fell into a hole
#   A hole is a true ending, so it sets `terminated`.
# - [ ] The agent could never have won
#   Odd often wins later, if it is given the time.
# - [x] Time ran out
#   We stopped the episode, though the agent could have gone on.

# %% [markdown] tags=["quiz"]
# The rewards are 0, 4 and 8, in that order, and γ is 0.5. What is the return?
#
# - [x] 4
#   It is 0 + 0.5 × 4 + 0.25 × 8.
# - [ ] 12
#   That is the return with no discount, γ = 1.
# - [ ] 2
#   That discounts everything once too often. The first reward counts in full.
# - [ ] 6
#   That discounts the 8 once, but you wait two steps for it.

# %% [markdown] tags=["quiz"]
# Your policy wins 78 episodes of 100, and a friend's wins 72. What do you know?
#
# - [ ] Yours is better
#   Odd's own score varied by more than that from seed to seed.
# - [ ] They are equally good
#   They may be, but so few episodes cannot show that either.
# - [x] Not much yet
#   Luck alone makes gaps like this. Play more, over many seeds.

# %% tags=["claim"]
assert np.isclose(0 + 0.5 * 4 + 0.5**2 * 8, 4)
assert rl.success(lake, odd, steps=1000) > rl.success(lake, odd) + 0.05
assert {to for _, to, _, _ in rules[9][DOWN]} == {8, 10, 13}

# %% [markdown]
# ## Recap
#
# - An **agent** sees a **state** and picks an **action**. The **environment** answers with a **reward** and the next state.
# - `reset` begins an episode and `step` moves it on, until it is **terminated** (really over) or **truncated** (out of time).
# - A **policy** gives an action for every state. The best one may look nothing like common sense.
# - The **return** adds up the rewards, each discounted by $\gamma$ for every step of waiting. The agent wants the highest expected return.
# - One run proves little. Use many seeds, and check against the exact answer when there is one.

# %% [markdown]
# ## Further reading
#
# - Sutton and Barto, *Reinforcement Learning: An Introduction*, 2nd edition (MIT Press, 2018), chapter 1 and sections 3.1 to 3.3. It is the standard book, and this course follows it often.
# - The [Gymnasium documentation](https://gymnasium.farama.org/), especially "Basic Usage", "Frozen Lake" and "Handling Time Limits".
#
# One mystery is left. Who drew Odd? Nobody did: it was *calculated*, from one short equation. In the [next lesson](01_bellman_equation.ipynb) you will calculate it yourself.
