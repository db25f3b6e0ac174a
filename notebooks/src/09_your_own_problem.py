# %% [markdown]
# # 09 · Your own problem
#
# Until now, somebody has handed you a world that works, an agent that works and settings that suit them both. On a problem of your own you get none of these. You press Run, the curve stays flat, and there is no error message. Is it the world? The code? Bad luck?
#
# This last lesson is about telling those three apart. By the end you will be able to
#
# - write a Gymnasium environment, and check that its reward asks for what you want;
# - find a bug in an agent with **probes**, worlds so small that you know the answer;
# - compare two agents without fooling yourself;
# - save an agent and its results, and take on a new problem alone.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import tempfile
from pathlib import Path

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import torch
from gymnasium.utils.env_checker import check_env

from rlcourse.algorithms.batch import value_of
from rlcourse.exercises import lesson_09

SEED = 0
SEEDS = range(SEED, SEED + 8)
rl.use_style()

# %% [markdown]
# ## Write a world
#
# A lander is falling toward the Moon. It has one engine, which is either off or on. We want it to touch down gently.
#
# To turn a wish like this into an environment, answer four questions.
#
# | Question | For the lander | A rule of thumb |
# |---|---|---|
# | What does the agent **see**? | its height and its velocity (up is positive) | Show all that the future depends on, in units that keep the numbers near 1. |
# | What can it **do**? | 0: engine off, 1: engine on | Offer a short list, since we take a maximum over it. |
# | When is it **over**? | `terminated` on touching the ground | Running out of time is not an ending: that is `truncated`. |
# | What is it **paid**? | on touching down, a `prize` minus its speed | Pay for the result that you want, and leave the method to the agent. |

# %% [markdown] tags=["slide"]
# In Gymnasium those answers are two *spaces*, which declare what observations and actions look like, and the two methods that you have been calling since lesson 00. A `Box` holds arrays of numbers between a lowest and a highest value, and `Discrete(2)` holds 0 and 1.
#
# A step lasts 0.1 units of time. Gravity takes 0.1 off the velocity in each step; with the engine on, it gains 0.1 instead.


# %% tags=["setup"]
class Lander(gym.Env):
    def __init__(self, prize):
        self.prize = prize
        self.observation_space = gym.spaces.Box(np.float32([0, -3]), np.float32([2, 3]))
        self.action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)  # seeds self.np_random, the only luck that we may use
        self.height, self.velocity = self.np_random.uniform(0.5, 1.5), 0.0
        return np.float32([self.height, self.velocity]), {}

    def step(self, action):
        self.velocity += 0.1 if action == 1 else -0.1
        self.height = max(0.0, self.height + 0.1 * self.velocity)
        if self.height > 2:  # a ceiling keeps the observations inside their space
            self.height, self.velocity = 2.0, 0.0
        terminated = self.height == 0
        reward = self.prize - abs(self.velocity) if terminated else 0.0
        return np.float32([self.height, self.velocity]), reward, terminated, False, {}


# %% [markdown] tags=["slide"]
# That is a complete environment. A picture is optional (without one, the labs show the observation as bars), but it costs only an array of colours. Last, Gymnasium's `TimeLimit` wraps the world and sets `truncated` after 100 steps, so that no flight goes on for ever.


# %% tags=["setup"]
class DrawnLander(Lander):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012
    action_names = ("engine off", "engine on")  # labels for the labs

    def render(self):
        image = np.full((90, 70, 3), (20, 28, 56), np.uint8)  # rows, columns, red-green-blue
        feet = 85 - round(38 * self.height)
        image[feet - 7 : feet, 31:39] = (230, 159, 0)
        image[85:] = (170, 170, 170)
        return image


def lander(prize):
    return gym.wrappers.TimeLimit(DrawnLander(prize), max_episode_steps=100)


# %% [markdown]
# ### Try it before you train on it
#
# Gymnasium's `check_env` catches slips in the plumbing: an observation outside its space, a missing return value, luck that ignores the seed. It raises an error or a warning if it finds one.

# %%
check_env(Lander(prize=0), skip_render_check=True)
print("The plumbing is sound.")

# %% [markdown]
# It cannot know whether the world is the one you meant. For that, be the agent yourself. We begin with the obvious reward: no prize, only a penalty for the speed of impact.

# %% tags=["lab"]
rl.play(lander(prize=0), seed=SEED)

# %% [markdown] tags=["slide"]
# **Try this.** Use the buttons, or click the picture and press 0 and 1.
#
# 1. Leave the engine off. Does the lander speed up as it falls? Does the last reward match its last velocity?
# 2. Fall about half way, then fire. Can you lose less than 0.3?
# 3. Hold the engine on for 100 steps. Which flag ends the episode, and what is your return?
#
# <details><summary>What you should see</summary>
#
# 1. It gains 0.1 in speed at each step, and the last reward is minus that speed.
# 2. It can be done, but if you fire a little too soon you fly back up.
# 3. `truncated`, with a return of 0. That is better than any landing, so keep it in mind.
#
# </details>

# %% [markdown]
# ## You get what you pay for
#
# Here is the agent that you built in lessons 05 and 06. It is still yours to edit.

# %% tags=["paste"]
from rlcourse.algorithms.dqn import dqn_target, double_target

# %% tags=["paste"]
from rlcourse.algorithms.dqn import dqn

# %% [markdown] tags=["slide"]
# Its default settings were chosen for CartPole. A landing takes only 20 steps or so, so we can look less far ahead, and train for a shorter time with more frequent updates. We use Double DQN's target.
#
# **Predict.** We train eight agents with no prize, and eight with a prize of 1 for touching down. Both pay the same penalty for speed. Which will land more gently?

# %% tags=["setup"]
SETTINGS = {"target": double_target, "batch_size": 64, "train_every": 2, "target_every": 20}

# %%
no_prize = rl.train(dqn, lander(prize=0), SEEDS, steps=10_000, gamma=0.97, **SETTINGS)
with_prize = rl.train(dqn, lander(prize=1), SEEDS, steps=10_000, gamma=0.97, **SETTINGS)

# %% [markdown]
# Before reading any score, look at what the agents *do*. `fly` plays one episode with a policy, which is any function from an observation to an action.


# %%
def fly(policy, seed):
    """The heights along one flight, and its return when the prize is 1."""
    env = lander(prize=1)
    observation, _ = env.reset(seed=seed)
    heights, over = [observation[0]], False
    while not over:
        observation, reward, terminated, truncated, _ = env.step(policy(observation))
        heights.append(observation[0])
        over = terminated or truncated
    return heights, reward  # only the last step pays


# %% tags=["slide"]
_, axes = plt.subplots(1, 2, figsize=(10, 3.4), sharex=True, sharey=True)
for ax, runs, colour in zip(axes, [no_prize, with_prize], ["C1", "C0"], strict=True):
    for agent, seed in zip(runs.agents, SEEDS, strict=True):
        ax.plot(fly(agent.act, seed)[0], color=colour, alpha=0.6)
axes[0].set(title="No prize: one flight by each agent", xlabel="step", ylabel="height")
axes[1].set(title="A prize of 1", xlabel="step");

# %% [markdown]
# With no prize, the agents do not land at all. And they are right! Every landing costs something, while staying up costs nothing. They found the best policy for the reward that we wrote, which was not the task that we had in mind. No setting would have cured it.
#
# Whenever you write a reward, ask: *what is the laziest way to score well?*

# %% tags=["claim"]
landed = [
    np.mean([fly(agent.act, seed)[0][-1] == 0 for agent in runs.agents for seed in SEEDS])
    for runs in (no_prize, with_prize)
]
assert landed[0] < 0.2 and landed[1] > 0.8, landed
assert np.median([returns[-10:] for returns in no_prize.returns]) == 0  # as the lab will show
flights = [len(fly(agent.act, seed)[0]) - 1 for agent in with_prize.agents for seed in SEEDS]
assert 15 < np.median(flights) < 30, np.median(flights)

# %% [markdown]
# ### Is that good?
#
# A score means nothing alone, so set it beside some **baselines**: doing nothing, acting at random, and the best rule that you can write in a minute. Physics offers one. Our engine takes 1 off the speed in each unit of time, so a lander falling at speed $v$ needs a height of $v^2/2$ to stop. Fire when you are lower than that.
#
# **Predict.** The gentlest touchdown has speed 0.1, so no flight can score more than 0.9. Will the agents match the physicist?

# %%
rng = np.random.default_rng(SEED)
baselines = {
    "engine off": lambda observation: 0,
    "random": lambda observation: rng.integers(2),
    "physicist": lambda observation: int(observation[0] < observation[1] ** 2 / 2),
}


def score(policy):
    return np.mean([fly(policy, seed)[1] for seed in range(SEED, SEED + 100)])


# %% tags=["slide"]
scores = {name: score(policy) for name, policy in baselines.items()}
learned = with_prize.evaluate(episodes=100)
scores["Double DQN"] = learned.mean()

_, ax = plt.subplots(figsize=(8, 3))
bars = ax.barh(list(scores), list(scores.values()), color=["0.7", "0.7", "0.7", "C5"])
ax.bar_label(bars, fmt="%.2f", label_type="center")
ax.plot(learned, np.linspace(2.7, 3.3, 8), "o", color="C0", label="each seed")
ax.axvline(0.9, color="k", linestyle="--", linewidth=1.5, label="the most possible")
ax.set(xlabel="mean return over 100 flights")
ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2);

# %% [markdown]
# The typical agent beats the physicist, and comes close to the limit. The formula supposes that time runs smoothly; in a world of steps it fires a little late. The agents knew no formula, so they learned the world as it is.

# %% tags=["claim"]
assert scores["engine off"] < 0 and scores["random"] < scores["physicist"], scores
assert scores["physicist"] + 0.1 < np.median(learned) and np.median(learned) > 0.78, learned
assert learned.max() <= 0.9 + 1e-6, learned
earlier = score(lambda o: int(o[0] + 0.1 * o[1] < o[1] ** 2 / 2))  # looks one step ahead
assert earlier > scores["physicist"], (earlier, scores)

# %% [markdown]
# ### Your world in the lab
#
# Everything in the course takes your environment just as it takes Gymnasium's own. `bound` draws a dashed line at the most that a true Q-value can be.

# %% tags=["lab"]
rl.lab(
    dqn, lander(prize=1), seed=SEED, lr=0.002, gamma=0.97, epsilon=0.1, bound=0.9, **SETTINGS
).run(600)

# %% [markdown] tags=["slide"]
# **Try this.**
#
# 1. Press Play. Once the return has levelled off, slow the lab right down and watch the two bars. "Engine off" leads at the top, and "engine on" takes over when the lander is low and falling fast.
# 2. At full speed, drag ε to 1. The return collapses. Drag it back to 0.1, and the return comes back at once: there is nothing to learn again.
# 3. Change the cell to `prize=0` and run it again. The return stays close to 0, which is now a perfect score. Only the picture tells you that something is wrong.

# %% tags=["picture"]
learner = shown.run(11_400).activity.first
assert learner.agent.act(np.float32([0.2, -0.9])) == 1
assert np.mean([agent.act(np.float32([1.2, 0])) for agent in with_prize.agents]) < 0.5

# %% tags=["claim"]
def lately(epsilon, steps):
    before = learner.episodes
    shown.set("ε", epsilon).run(steps)
    return np.mean(learner.returns[before + 1 :])


random_moves, recovered = lately(1, 1500), lately(0.1, 1000)
assert recovered > random_moves + 0.1, (random_moves, recovered)

# %% [markdown]
# ## Probes
#
# So much for the world. Now for the code. Here are four bugs that people really write, and not one of them raises an error. Try to see what each gets wrong. The first two take the place of the target, and the third takes the place of the whole loss.


# %%
def past_the_end(online, frozen, batch, gamma):
    return batch.reward + gamma * frozen(batch.next_state).amax(dim=1)


def stops_at_the_limit(online, frozen, batch, gamma):
    done = torch.maximum(batch.terminated, batch.truncated)
    return batch.reward + gamma * (1 - done) * frozen(batch.next_state).amax(dim=1)


def wrong_gather(online, frozen, batch, gamma, target):
    prediction = online(batch.state).gather(1, batch.action.unsqueeze(1))
    return ((target(online, frozen, batch, gamma) - prediction) ** 2).mean()


NEVER = 10**9  # the fourth bug is target_every=NEVER: the frozen network is never copied

# %% [markdown] tags=["slide"]
# You might hope that a bug would at least spoil the learning curve.
#
# **Predict.** `stops_at_the_limit` treats running out of time as the end of the world. How much worse will it land?

# %%
buggy = dict(SETTINGS, target=stops_at_the_limit)  # a copy, with one entry changed
with_bug = rl.train(dqn, lander(prize=1), SEEDS, steps=10_000, gamma=0.97, **buggy)
rl.compare({"correct": with_prize, "with the bug": with_bug}, smooth=10);

# %% [markdown] tags=["slide"]
# Hardly at all. A good lander never meets the time limit, so the bug lies in wait for your next problem. A rising curve does not show that the code is right, and a flat one does not say what is wrong.

# %% tags=["claim"]
unharmed = with_bug.evaluate(episodes=50)
assert abs(np.median(unharmed) - np.median(learned)) < 0.12, (unharmed, learned)

# %% [markdown]
# ### Worlds with obvious answers
#
# The remedy is the one we have used all along: hold the agent against the truth. A **probe** is a world of one or two states, where you can work out Q* in your head. Each needs one more part of the agent to work, so the *first* to fail points at the broken part.
#
# | Probe | The whole world | What it needs |
# |---|---|---|
# | constant reward | one step, which pays 1 and terminates | a loss that descends, and a target that stops at the end |
# | reward by observation | start in one of two states; one pays 1, the other −1 | each state matched with its own target |
# | delayed reward | a step that pays 0, then a last one that pays 1 | γ, and a frozen network that gets copied |
# | reward by action | one step; action 0 pays −1 and action 1 pays 1 | Q of the action that was taken |
# | best next action | a step that pays 0, then that same choice | the maximum over next actions |
# | time limit | every step pays 1, for ever, but the clock truncates each one | a target that looks past a time limit |
#
# **Predict.** With γ = 0.5, what is Q* in each? Take care over the last. It gives the same state and the same reward as the first, and only the flag differs.

# %% [markdown] tags=["slide"]
# `rl.probe` takes an algorithm and its settings, as `rl.train` does, so we give it the target that flew the lander. Its first line says what it tested. It trains for 800 steps of random actions in each probe, and passes it if every value is within 0.1 of Q* (taking the median of three seeds). In its table, a bar separates one state's values from the next.

# %%
THREE = range(SEED, SEED + 3)
healthy = rl.probe(dqn, THREE, target=SETTINGS["target"])
healthy

# %% [markdown]
# In the last probe the rewards would have gone on, so Q* is $1 + 0.5 + 0.25 + \dots = 2$. Now for the bug that the lander could not show us.

# %% tags=["slide"]
found = {"stops at the limit": rl.probe(dqn, THREE, target=stops_at_the_limit)}
found["stops at the limit"]

# %% [markdown]
# **Predict.** For each of the other three bugs, which probe will be the first to fail?

# %% tags=["slide"]
found["past the end"] = rl.probe(dqn, THREE, target=past_the_end)
found["wrong gather"] = rl.probe(wrong_gather, THREE)
found["never copied"] = rl.probe(dqn, THREE, target_every=NEVER)
errors = np.array([[each.error for each in result.findings.values()] for result in found.values()])

_, ax = plt.subplots(figsize=(10, 3))
ax.imshow(errors > 0.1, cmap="Oranges", vmin=0, vmax=2, aspect="auto")
for (row, column), error in np.ndenumerate(errors):
    ax.text(column, row, f"{error:.2f}", ha="center", va="center")
ax.set_xticks(range(6), ["\n".join(name.rsplit(" ", 1)) for name in healthy.findings])
ax.set_yticks(range(4), found)
ax.set(title="Largest distance from Q* (shaded: the probe fails)", xlabel="probe", ylabel="bug")
ax.grid(False)

# %% [markdown] tags=["slide"]
# Read each row from the left. Every bug has a different first failure, and the wrong number tells its story.
#
# - **Past the end** has no `(1 - terminated)`. It believes that a last reward of 1 repeats for ever, and learns 2.
# - **Wrong gather** does the job of `value_of` by hand and leaves out its `squeeze`, so its predictions have shape `[batch, 1]`, against the targets' `[batch]`. Subtracting them *broadcasts* to a square, in which every prediction chases every target. Both states learn the average, 0.
# - **Never copied** passes as long as the target is only a reward. It fails once a value has to travel back a step, through a frozen network that still holds its first random weights.
#
# Probes take seconds, so run them after every change to an agent. Passing is no proof, though. They find only the bugs that they were built for, as Exercise 3 will show.

# %% tags=["claim"]
assert healthy, healthy
assert np.allclose(healthy.findings["time limit"].exact, 2)
first = {bug: result.failed[0] for bug, result in found.items()}
assert first == {
    "stops at the limit": "time limit",
    "past the end": "constant reward",
    "wrong gather": "reward by observation",
    "never copied": "delayed reward",
}, first
assert np.allclose(found["past the end"].findings["constant reward"].learned, 2, atol=0.1)
assert np.allclose(found["wrong gather"].findings["reward by observation"].learned, 0, atol=0.25)

# %% [markdown]
# ## Compare honestly
#
# That leaves luck. Say you have two versions of an agent. Training is slow, so you run each on three seeds and keep the one with the higher mean. How often will you keep the wrong one?
#
# With tables we can afford to find out. Our two agents are Q-learning on the slippery lake, with learning rates of 0.3 and 0.5. First we learn the truth, from 2,000 seeds of each. As in lesson 06, we subtract seed by seed, so each seed gives one *gap*.

# %%
many = range(SEED, SEED + 2000)
a = rl.train(rl.q_learning, "FrozenLake-v1", many, episodes=500, lr=0.3).success()
b = rl.train(rl.q_learning, "FrozenLake-v1", many, episodes=500, lr=0.5).success()

gap, low, high = rl.interval(a - b)
print(f"A succeeds {a.mean():.1%} of the time, and B {b.mean():.1%}.")
print(f"The gap is {100 * gap:.1f} points, with a 95% interval of {100 * low:.1f} to {100 * high:.1f}.")

# %% tags=["slide"]
_, ax = plt.subplots(figsize=(8, 3.6))
for success, label, colour in (a, "A: lr 0.3", "C0"), (b, "B: lr 0.5", "C1"):
    ax.hist(100 * success, np.arange(0, 80, 5), histtype="step", lw=2.2, color=colour, label=label)
    ax.axvline(100 * success.mean(), color=colour, linestyle="--")
ax.set(xlabel="success of the greedy policy (%)", ylabel="seeds", title="Dashes mark the means")
ax.legend(loc="upper left");

# %% [markdown]
# A really is better, by about seven percentage points. But the seeds of either agent differ among themselves by far more than that.
#
# **Predict.** Draw three of these seeds at random, and call it a study. What share of studies will find that B is better: 1%, 10% or 30%?

# %% [markdown] tags=["slide"]
# We can stage 10,000 studies of each size by drawing from the seeds that we have. Each study gives two verdicts. The hasty one goes by the mean of its gaps. The careful one names a winner only if the 95% interval for the gap leaves out 0.

# %%
sizes = [3, 5, 10, 20, 50, 100, 200]
hasty_wrong, careful_wrong, careful_right = np.zeros((3, len(sizes)))
for i, size in enumerate(sizes):
    studies = rng.choice(a - b, size=(10_000, size))
    means, lows, highs = rl.interval(studies, axis=1)
    hasty_wrong[i] = np.mean(means < 0)
    careful_wrong[i], careful_right[i] = np.mean(highs < 0), np.mean(lows > 0)

print(f"With three seeds, the mean picks the wrong winner in {hasty_wrong[0]:.0%} of studies.")
print(f"The interval picks the wrong one in {careful_wrong[0]:.1%}, and the right one in {careful_right[0]:.1%}.")

# %% tags=["slide"]
_, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4))
left.plot(sizes, 100 * hasty_wrong, "o-", color="C1", label="going by the mean")
left.plot(sizes, 100 * careful_wrong, "s-", color="C0", label="going by the interval")
left.set(title="Names the wrong winner", ylabel="share of studies (%)")
left.legend()
right.plot(sizes, 100 * careful_right, "s-", color="C0")
right.set(title="The interval names the right winner", ylim=(0, 105))
for ax in left, right:
    ax.set(xscale="log", xlabel="seeds in the study")
    ax.set_xticks(sizes, sizes)

# %% [markdown]
# Three seeds pick the wrong winner about 30% of the time; tossing a coin would make it 50%. The interval is seldom wrong, because with few seeds it nearly always says "I cannot tell". To see this gap reliably takes 100 seeds or more.

# %% [markdown] tags=["slide"]
# A larger gap needs fewer seeds: twice the gap, about a quarter as many. That is why eight were often enough for the large effects in this course. For a comparison of your own:
#
# 1. **Fix the score, the budget and the seeds before you look.** Adding seeds until the interval pleases you is another way of picking them.
# 2. **Report an interval for the gap**, and show every seed. "Cannot tell" is a result.
# 3. **Tune both sides equally hard.** A new idea easily beats a baseline that nobody cared for.
# 4. **Choose on some seeds, and report on others.** The best of many noisy scores is too high. You met this in lesson 06, and the cure is the same: one sample chooses, and another judges.

# %% tags=["claim"]
assert 0.05 < gap < 0.11 and low > 0 and min(a.std(), b.std()) > 1.5 * gap, (gap, a.std(), b.std())
assert 0.25 < hasty_wrong[0] < 0.39, hasty_wrong
assert careful_wrong.max() < 0.03 and careful_right[0] + careful_wrong[0] < 0.12, careful_wrong
assert careful_right[sizes.index(50)] < 0.8 < careful_right[-1], careful_right

# %% [markdown]
# ## Keep your work
#
# A trained agent lives only as long as the kernel. `agent.save` writes it to a file and `rl.load` brings it back, ready to act. `runs.to_csv` writes a row for every training episode of every seed, for a spreadsheet or for pandas.
#
# We use a temporary folder, so that this lesson leaves nothing behind. To keep the files, give a plain name such as `"lander.npz"`.

# %%
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    with_prize.agents[0].save(folder / "lander.npz")
    pilot = rl.load(folder / "lander.npz")

    with_prize.to_csv(folder / "lander.csv")
    rows = (folder / "lander.csv").read_text().splitlines()

falling = np.float32([0.3, -0.8])
print("saved: ", with_prize.agents[0].q_values(falling))
print("loaded:", pilot.q_values(falling))
print("\n".join(rows[:4]))

# %% [markdown] tags=["slide"]
# The file holds numbers and no code. So if the network is a class from one of your cells, hand that class over too: `rl.load(path, network=MyNetwork)`.
#
# Here is the agent that came back from the disk.

# %% tags=["lab"]
rl.watch(pilot, lander(prize=1), seed=SEED)

# %% tags=["claim"]
assert (pilot.q_values(falling) == with_prize.agents[0].q_values(falling)).all()
assert len(rows) == 1 + sum(map(len, with_prize.returns)) and not folder.exists()

# %% [markdown]
# ## Exercises
#
# ### Exercise 1 (warm-up): mend an agent
#
# This loss has three bugs. Run the cell, mend the one that the probes point to, and run it again, until all is well. Keep the mean squared error.
#
# <details><summary>Hint</summary>
#
# One bug hides the next, so attend only to the first failure. For that one, print `prediction.shape`. What should it be?
#
# </details>


# %% tags=["exercise"]
def mended(online, frozen, batch, gamma):
    ### BEGIN SOLUTION
    prediction = value_of(batch.action, online(batch.state))
    with torch.no_grad():
        next_value = frozen(batch.next_state).amax(dim=1)
        y = batch.reward + gamma * (1 - batch.terminated) * next_value
    ### STARTER
    # prediction = online(batch.state)[:, batch.action]
    # with torch.no_grad():
    #     next_value = frozen(batch.next_state).mean(dim=1)
    #     y = batch.reward + (1 - batch.terminated) * next_value
    ### END SOLUTION
    return ((y - prediction) ** 2).mean()


print(rl.probe(mended, seeds=[SEED]))
lesson_09.check_mended(mended)

# %% [markdown]
# ### Exercise 2 (core): a fuel tank
#
# A **wrapper** changes a world without touching its code. This one gives the lander fuel for `tank` steps of firing. Write its `step`: firing uses one unit, and with an empty tank the engine stays off, whatever the agent asks.
#
# The future now depends on the fuel, so the agent must see it. The gauge is written for you.
#
# <details><summary>Hint</summary>
#
# Work out the action that really happens, and pass that to `self.env.step`. Return the five things that come back, with the gauge added to the first.
#
# </details>


# %% tags=["exercise"]
class LimitedFuel(gym.Wrapper):
    def __init__(self, env, tank):
        super().__init__(env)
        self.tank = tank
        self.observation_space = gym.spaces.Box(np.float32([0, -3, 0]), np.float32([2, 3, 1]))

    def with_gauge(self, observation):
        return np.float32([observation[0], observation[1], self.fuel / self.tank])

    def reset(self, *, seed=None, options=None):
        self.fuel = self.tank
        observation, info = self.env.reset(seed=seed, options=options)
        return self.with_gauge(observation), info

    def step(self, action):
        ### BEGIN SOLUTION
        fires = int(action == 1 and self.fuel > 0)
        self.fuel -= fires
        observation, reward, terminated, truncated, info = self.env.step(fires)
        return self.with_gauge(observation), reward, terminated, truncated, info
        ### END SOLUTION


if lesson_09.check_limited_fuel(LimitedFuel):
    thirsty = LimitedFuel(lander(prize=1), tank=6)
    rationed = rl.train(dqn, thirsty, SEEDS, steps=10_000, gamma=0.97, **SETTINGS).evaluate(100)
    rl.plot_scores({"endless fuel": learned, "a tank of 6": rationed}, "mean return over 100 flights")

# %% [markdown] tags=["solution"]
# The agents land harder now, and the world is to blame: six steps of firing cannot undo a long fall. The same `dqn` took the third number in the observation with no change, because it sizes its network from the space.

# %% tags=["claim"]
assert np.median(rationed) < np.median(learned) - 0.15, (rationed, learned)

# %% [markdown]
# ### Exercise 3 (core): a probe of your own
#
# A friend replaces the squared error with the absolute error, "to be gentler on outliers". It passes every probe.


# %%
def absolute(online, frozen, batch, gamma, target):
    prediction = value_of(batch.action, online(batch.state))
    return (target(online, frozen, batch, gamma) - prediction).abs().mean()


friend = rl.probe(absolute, THREE)
print(friend.advice)

# %% [markdown] tags=["slide"]
# Yet it does not learn Q*. Build a probe that catches it: one state, one action and one step, on which it is wrong by 0.5 or more.
#
# `rl.TableEnv(P)` makes a world from a table, as it made the casino in lesson 06. For example, the constant reward probe is `rl.TableEnv({0: {0: [(1.0, 0, 1.0, True)]}})`, where an outcome is `(probability, next_state, reward, terminated)`.
#
# <details><summary>Hint</summary>
#
# What do the rewards in all six probes have in common? Now take the numbers 0, 0, 0 and 4. Which single guess has the least squared error, and which the least absolute error?
#
# </details>

# %% tags=["exercise"]
### BEGIN SOLUTION
lottery = rl.TableEnv({0: {0: [(0.75, 0, 0.0, True), (0.25, 0, 4.0, True)]}})
### END SOLUTION

if lesson_09.check_lottery(lottery):
    print(f"Q* is {rl.solve(lottery, gamma=0.5).q[0, 0]:.2f}.")
    beliefs = {}
    for loss in dqn, absolute:
        beliefs[loss] = rl.train(loss, lottery, SEEDS, steps=2000).q_tables().mean()
        print(f"{loss.__name__} learns {beliefs[loss]:z.2f}.")

# %% [markdown] tags=["solution"]
# The squared error is least at the **mean** of the targets, and the absolute error at their **median**. A Q-value is an expectation, so your friend's agent would ignore rare prizes and rare disasters alike. The six probes missed it because nothing that follows an action in them is left to chance.

# %% tags=["claim"]
assert friend, friend
assert abs(beliefs[dqn] - 1) < 0.15 and abs(beliefs[absolute]) < 0.15, beliefs

# %% [markdown]
# ### Exercise 4 (challenge): the capstone
#
# `Acrobot-v1` is a chain of two links, hanging from a bar. Its only motor is at the middle joint, and is too weak to lift it, so it must swing like a gymnast until its tip rises one link's length above the bar. The agent sees six numbers (the cosine and sine of each joint's angle, and the two speeds) and has three torques. Every step short of the goal pays −1, and the clock stops at 500.
#
# Gymnasium counts a return of −100 as solved. **Reach it with the greedy policy on most of 8 seeds, in at most 40,000 steps each.** A seed's score is its mean return over 100 episodes. The target, the network and the settings are up to you. Set `acrobot` to the runs that `rl.train` returns.
#
# Work as you would on a problem of your own. Play it with `rl.play`, find the score of a random policy, and watch one seed in `rl.lab` before you spend time on eight. If you edit the agent, probe it. When you are done tuning, run once more on seeds that you have never used.
#
# <details><summary>Hint 1</summary>
#
# Start from the defaults, and change one thing at a time. `acrobot.plot(of="values")` shows what the agents believe. Every reward is −1 or 0, so what range must a true Q-value lie in?
#
# </details>
#
# <details><summary>Hint 2</summary>
#
# All values start near 0, and have a long way to fall. They fall by at most about one step's reward for each copy of the frozen network, so copy it more often: try halving `target_every`. A smaller learning rate, such as `rl.decay(0.003, 0)`, then keeps things steady. Lessons 06 and 07 gave you a target and a network to try.
#
# </details>

# %% tags=["exercise", "slow"]
### BEGIN SOLUTION
acrobot = rl.train(
    dqn,
    "Acrobot-v1",
    seeds=range(SEED + 100, SEED + 108),
    steps=30_000,
    lr=rl.decay(0.003, 0),
    target=double_target,
    target_every=25,
    network=rl.DuelingNetwork,
)
### END SOLUTION

if lesson_09.check_capstone(acrobot):
    final = acrobot.evaluate(episodes=100)
    _, (left, right) = plt.subplots(1, 2, figsize=(11, 3.6))
    acrobot.plot(left, smooth=5)
    rl.plot_scores({"": final}, "greedy return (dashes: solved)", right)
    right.axvline(-100, color="k", linestyle="--", linewidth=1.5)
    print(f"{sum(final >= -100)} of {len(final)} seeds reach -100. You have earned a look:")
    print(f'rl.watch(acrobot.agents[{final.argmax()}], "Acrobot-v1")')

# %% [markdown] tags=["solution"]
# This is one recipe among many: Double DQN's target, a dueling network, more frequent copies and a smaller learning rate. Most seeds pass, but do not count on all eight. Another computer rounds its numbers differently, and will not draw quite these dots.
#
# Why score on as many as 100 episodes? One that runs out of time returns −500. Among 20 episodes of −85, that single stall would drag the mean below −100. Among 100, it costs about four points.

# %% tags=["claim"]
assert gym.spec("Acrobot-v1").reward_threshold == -100
assert gym.spec("Acrobot-v1").max_episode_steps == 500
assert np.mean([-500] + 19 * [-85]) < -100 and round(np.mean([-500] + 99 * [-85])) == -89
assert sum(final >= -100) > 4, final

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# Your robot loses a point for each bump, and gets nothing for arriving. It learns to stand still. What should you change first?
#
# - [ ] The learning rate
#   It has learned well: standing still is the best policy here.
# - [ ] ε, so that it explores more
#   It would find the goal, and be paid nothing for it.
# - [x] The reward
#   The agent does what pays. Make arriving pay more than waiting.

# %% [markdown] tags=["quiz"]
# One state pays 1 and terminates. With γ = 0.5, your agent learns Q = 2. Why?
#
# - [x] The target bootstraps past the end
#   It solves Q = 1 + 0.5 Q, as if the episode went on for ever.
# - [ ] The target stops at a time limit
#   That bug makes values too low, not too high.
# - [ ] The frozen network is never copied
#   A terminal step's target does not use it.

# %% [markdown] tags=["quiz"]
# Your agent passes every probe. What do you know?
#
# - [ ] It has no bugs
#   The absolute error passed them all, and learns the wrong values.
# - [x] It is free of the bugs that they test for
#   That narrows the search, and no more.
# - [ ] Its settings suit your problem
#   The probes are far easier than your problem.

# %% [markdown] tags=["quiz"]
# On three seeds A beats B on average, but the 95% interval for the gap includes 0. What do you report?
#
# - [ ] A is better
#   In our experiment, three seeds picked the wrong winner about 30% of the time.
# - [ ] They are equally good
#   The interval includes large gaps too. You have not shown that.
# - [x] These runs cannot tell them apart
#   If the answer matters, run more seeds.

# %% [markdown] tags=["quiz"]
# You try 20 settings on the same 8 seeds and keep the best. What score do you report?
#
# - [ ] The one that it won with
#   A maximum of noisy scores is too high, as in lesson 06.
# - [ ] That of its best seed
#   That is a maximum of a maximum, and more flattering still.
# - [x] Its score on new seeds
#   One set of seeds chooses and another judges, as in Double DQN.

# %% [markdown]
# ## Recap
#
# When the curve stays flat, or looks too good, there are three suspects.
#
# - **The world.** An environment is two spaces, `reset` and `step`. Check it, play it, and set baselines. The agent learns what you pay for, so watch what it does as well as what it scores.
# - **The code.** A broken agent seldom crashes, and may even learn. Probes have known answers, and the first to fail points at the broken part.
# - **Luck.** Three seeds can easily pick the wrong winner. Report an interval for the gap, on seeds that you did not tune on.
#
# Only when all three are cleared is it time to tune. Then save the agent, and the results with it.

# %% [markdown]
# ## Further reading
#
# - Andy Jones, *Debugging RL, Without the Agonizing Pain*, the essay from which we take the idea of probe environments.
# - Pardo, Tavakoli, Levdik and Kormushev, [*Time Limits in Reinforcement Learning*](https://proceedings.mlr.press/v80/pardo18a.html) (2018).
# - Agarwal, Schwarzer, Castro, Courville and Bellemare, [*Deep Reinforcement Learning at the Edge of the Statistical Precipice*](https://arxiv.org/abs/2108.13264) (2021), on what a handful of seeds can show.
# - Patterson, Neumann, White and White, [*Empirical Design in Reinforcement Learning*](https://arxiv.org/abs/2304.01315) (2024), a guide to running experiments.
# - Sutton and Barto, *Reinforcement Learning: An Introduction*, 2nd edition. Section 17.4 is about designing rewards.

# %% [markdown]
# ## Where next
#
# You began by sliding about on a frozen lake. Since then, every agent has rested on one idea: move an estimate toward a reward plus the discounted value of what comes next. Tables, models, replay, frozen networks and convolutions are all ways of making that idea go further.
#
# It needs a maximum over actions, so it struggles when they are continuous, as a robot's are. The way on is to learn the policy itself, which is where chapter 13 of Sutton and Barto begins. But first, think of something that you would like to see learned, and write its `step`. And to write the agent without our package, go on to lesson 10.
