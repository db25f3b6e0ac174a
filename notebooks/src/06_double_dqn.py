# %% [markdown]
# # 06 · Double DQN
#
# Ten identical dice lie on a table. You roll each a few times, pick the one with the best average,
# and tell your friends how good it is. They try it, and are disappointed. You measured honestly,
# so what went wrong?
#
# Q-learning does the same thing at every update. In this lesson we catch it in the act, and then
# treat it by changing one expression.
#
# By the end you will be able to
#
# - explain why the maximum of noisy estimates is too high, even when no single estimate is;
# - separate *choosing* an action from *judging* it, with two tables and with two networks;
# - measure an agent's overestimation against the exact Q\*, and against a proven bound;
# - show Double DQN acting better than DQN, and say when it will not.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import matplotlib.pyplot as plt
import numpy as np

from rlcourse.exercises import lesson_06

SEED = 0
rl.use_style()

# %% [markdown]
# ## The best of ten dice
#
# A fair die is worth 3.5 a roll. Pretend that we do not know this, and estimate each die's worth
# by the average of five rolls. We repeat the whole trial 10,000 times, so the array below has a
# row for each trial and a column for each die.

# %%
rng = np.random.default_rng(SEED)


def estimates(dice, rolls=5, trials=10_000):
    """For each trial and each die, the average of a few rolls."""
    return rng.integers(1, 7, size=(trials, dice, rolls)).mean(axis=2)


first = estimates(dice=10)
print("The first trial:", first[0])

# %% [markdown]
# **Predict.** On average, one die's estimate is 3.5. What is the average of the *highest* estimate
# in a trial? Remember that the best die is worth 3.5 too.

# %% tags=["slide"]
bins = np.arange(0.9, 6.2, 0.2)
for name, values in {"highest of ten": first.max(axis=1), "one die": first[:, 0]}.items():
    plt.hist(values, bins, alpha=0.7, label=f"{name}: mean {values.mean():.2f}")
plt.axvline(3.5, color="black", linestyle="--", label="the truth")
plt.gca().set(xlabel="estimated worth of a roll", ylabel="trials")
plt.legend(loc="upper left");

# %% [markdown]
# About 4.7. One die's errors fall on both sides of the truth and cancel out: its estimate is
# **unbiased**. But the maximum goes looking for the die whose error is most positive. It is too
# high on average, and that average error is called **maximisation bias**.

# %% tags=["claim"]
assert abs(first[:, 0].mean() - 3.5) < 0.04, first[:, 0].mean()
assert abs(first.max(axis=1).mean() - 4.67) < 0.04, first.max(axis=1).mean()

# %% [markdown]
# ### Ask for a second opinion
#
# Those rolls did two jobs. They **chose** a die, and they **judged** its worth, so the luck that
# won the contest went straight into the verdict.
#
# Your friends had the remedy: keep the choice, but judge it with fresh rolls.


# %%
def second_opinion(chooser, judge):
    """In each trial, what `judge` says of the die that `chooser` likes best."""
    return judge[np.arange(len(judge)), chooser.argmax(axis=1)]


# %% [markdown]
# **Predict.** What happens to the maximum as we add more dice? And to the second opinion?

# %% tags=["slide"]
counts = [1, 2, 3, 5, 10, 20, 40]
highest = np.transpose([estimates(n).max(axis=1) for n in counts])
judged = np.transpose([second_opinion(estimates(n), estimates(n)) for n in counts])

ax = rl.plot_interval(counts, highest, marker="o", label="the same rolls choose and judge")
rl.plot_interval(counts, judged, ax, marker="o", label="fresh rolls judge")
ax.set(xlabel="number of dice", ylabel="estimated worth of the best die");

# %% [markdown]
# More dice mean more chances of a fluke, so the bias grows. The second opinion stays at 3.5: the
# fresh rolls do not know which die was lucky.

# %% tags=["claim"]
assert (np.diff(highest.mean(axis=0)) > 0.1).all(), highest.mean(axis=0)
assert abs(judged.mean(axis=0) - 3.5).max() < 0.04, judged.mean(axis=0)

# %% [markdown] tags=["slide"]
# There is a price. Suppose that one of the ten dice really is better, and pays a bonus of 0.5 with
# each roll. The best die is now worth 4.
#
# **Predict.** Will the second opinion average 4, more, or less?

# %%
bonus = np.array([0.5] + 9 * [0])
chooser, judge = estimates(10) + bonus, estimates(10) + bonus
print(f"highest estimate: {chooser.max(axis=1).mean():.2f}")
print(f"second opinion:   {second_opinion(chooser, judge).mean():.2f}")

# %% [markdown]
# Less. Five rolls often choose the wrong die, and the judge then gives a fair verdict on a die that
# is not the best. So we have traded an error upwards for an error downwards. That is often a good
# trade, because an agent that looks for the highest value is drawn to its overestimates and passes
# them on.

# %% tags=["claim"]
assert chooser.max(axis=1).mean() > 4.6
assert 3.55 < second_opinion(chooser, judge).mean() < 3.7
assert (chooser.argmax(axis=1) != 0).mean() > 0.5

# %% [markdown]
# ## Q-learning walks into a casino
#
# Here is Q-learning's target again, for a step with reward $r$ that leads to state $s'$:
#
# $$y = r + \gamma \max_{a'} Q(s', a')$$
#
# The next actions $a'$ are the dice, and $Q$ holds their noisy estimates. To see the harm, put the
# agent at the door of a casino. It can go home, with nothing. Or it can go in, choose one of ten
# dice, pay 3.6 and win what it rolls. Going in loses 0.1 on average, so it is always a mistake.
#
# We write these rules as a table `P[state][action]`, like the lake's in lesson 01, and
# `rl.TableEnv` turns the table into an environment.

# %%
DOOR, INSIDE, HOME = 0, 1, 2
# Each outcome is (probability, next state, reward, terminated).
go_in = [(1.0, INSIDE, 0.0, False)]
go_home = [(1.0, HOME, 0.0, True)]
roll = [(1 / 6, HOME, face - 3.6, True) for face in range(1, 7)]

at_door, inside = 5 * [go_in] + 5 * [go_home], 10 * [roll]
casino = rl.TableEnv({DOOR: dict(enumerate(at_door)), INSIDE: dict(enumerate(inside))})
print("Q* at the door:", rl.solve(casino, gamma=1).q[DOOR].round(2))

# %% [markdown] tags=["slide"]
# This is Sutton and Barto's Example 6.7, with two differences. Their rewards come from a normal
# distribution with mean −0.1 and standard deviation 1; our dice have the same mean, and a standard
# deviation of 1.7. And their door has two actions. Our tables have the same ten actions in every
# state, so five of them go in and five go home, each with an estimate of its own.
#
# As in the book, we use α = 0.1, γ = 1 and ε = 0.1. Half of all random moves go in, so even an
# agent that knows better will go in 5% of the time.
#
# **Predict.** With a table of zeros, the agent starts by going in half of the time. Sketch what
# happens to the share of 2,000 such agents that go in, over 300 episodes.

# %% tags=["slide"]
gamblers = range(SEED, SEED + 2000)
gambling = {"episodes": 300, "lr": 0.1, "gamma": 1, "epsilon": 0.1}


def plot_visits(went_in):
    ax = plt.gca()
    ax.axhline(5, color="black", linestyle="--", label="the best that ε allows")
    for name, visits in went_in.items():
        rl.plot_interval(range(1, 301), 100 * visits, ax, label=name)
    ax.set(xlabel="episode", ylabel="agents that go in (%)", ylim=(0, 100))


single = rl.train(rl.q_learning, casino, gamblers, **gambling).lengths == 2  # a visit is 2 steps
plot_visits({"Q-learning": single})

# %% [markdown] tags=["slide"]
# It gets worse before it gets better. Around episode 20, about 95% of the agents go in, which is
# as many as exploration allows. One of the ten dice has nearly always been lucky, the maximum finds
# it, and the target carries its luck back to the door. After 300 episodes, about one agent in five
# still goes in.

# %% tags=["claim"]
assert np.allclose(rl.solve(casino, gamma=1).q[DOOR], 5 * [-0.1] + 5 * [0])
assert round(np.std([outcome[2] for outcome in roll]), 1) == 1.7
assert abs(single[:, 0].mean() - 0.5) < 0.05, single[:, 0].mean()
assert 0.93 < single[:, 15:25].mean() < 0.96, single[:, 15:25].mean()
assert 0.15 < single[:, -10:].mean() < 0.25, single[:, -10:].mean()

# %% [markdown]
# ## Double Q-learning
#
# A second opinion needs a second set of rolls. So keep **two** tables, $Q_1$ and $Q_2$, and toss a
# coin at each step to see which one learns from it. No reward is ever seen by both. When it is
# $Q_1$'s turn, $Q_1$ chooses the next action and $Q_2$ judges it:
#
# $$a^* = \arg\max_{a'} Q_1(s', a') \qquad\qquad y = r + \gamma\, Q_2(s', a^*)$$
#
# Here $\arg\max$ means the action with the highest value, where $\max$ means that value itself.
# On $Q_2$'s turn they swap roles.
#
# In the code, `memory` holds the two tables, `pick(2, rng)` tosses the coin, and `greedy` is
# $\arg\max$ with ties broken at random. `td_target` is the $y$ of lesson 02. The usual table `q`
# is kept at the average of the two, and the agent picks its actions from that.

# %% tags=["paste", "slide"]
from rlcourse.algorithms.double_q import double_q_learning, two_tables

# %% [markdown] tags=["slide"]
# **Predict.** Each table now gets half of the experience. Will the agent be slower or quicker to
# give up gambling?

# %%
double = rl.train(double_q_learning, casino, gamblers, **gambling).lengths == 2
plot_visits({"Q-learning": single, "Double Q-learning": double})

# %% [markdown] tags=["slide"]
# Much quicker. There is still a small bump, to about 60%, but by episode 100 fewer than one agent
# in five goes in, while about seven in ten of the Q-learners do.
#
# Why any bump at all? The second opinion mends the target, but the agent still *acts* on its highest
# estimate. Going home is valued at exactly 0, so it takes only one of the five ways in to be lucky.

# %% tags=["claim"]
assert 0.54 < double.mean(axis=0).max() < 0.68, double.mean(axis=0).max()
assert double[:, 99].mean() < 0.2, double[:, 99].mean()
assert 0.64 < single[:, 99].mean() < 0.78, single[:, 99].mean()

# %% [markdown]
# ## From two tables to two networks
#
# DQN already has two sets of weights: the online $\theta$, which learn, and the frozen $\theta^-$,
# which are copied from them now and then. Does that make it double already? Write its maximum out
# as a choice and a verdict, and look at who does each job:
#
# $$\text{DQN:}\qquad y = r + \gamma\, Q_{\theta^-}\big(s',\ \arg\max_{a'} Q_{\theta^-}(s', a')\big)$$
#
# The frozen network does both, so **a target network alone is not Double DQN**. To get a second
# opinion, let the online network choose:
#
# $$\text{Double DQN:}\qquad y = r + \gamma\, Q_{\theta^-}\big(s',\ \arg\max_{a'} Q_{\theta}(s', a')\big)$$
#
# One minus sign has gone, and that is the whole algorithm. As always, $y$ is just $r$ if the
# episode has terminated.

# %% tags=["paste", "slide"]
from rlcourse.algorithms.dqn import double_target, dqn_target

# %% [markdown]
# Only `next_value` differs. `value_of(actions, q_values)` takes one action's entry from each row.
# The loss, the replay buffer and the copying are those of lesson 05, so we use `rl.dqn` and hand
# it either target. `agents` holds each one's name, and the one setting in which it differs.

# %% tags=["setup"]
agents = {"DQN": {"target": dqn_target}, "Double DQN": {"target": double_target}}

# %% [markdown]
# ## Lab: a lake with noisy rewards
#
# To measure a bias we need the truth, so we go back to the lake, with firm ice. `rl.NoisyRewards`
# adds a normal random number, with mean 0 and standard deviation 0.3, to every reward. That changes
# no expected value, so Q\* is what it always was, and **no state is worth more than 1**.
#
# Both agents start from the same weights. With ε = 1 they also make the same random moves and meet
# the same noise, so their return curves coincide. They differ in nothing but the target.
# `variants=agents` runs them side by side.

# %% tags=["setup"]
lake = rl.frozen_lake(slippery=False)
noisy_lake = rl.NoisyRewards(lake, noise=0.3)
on_lake = {"hidden": (64,), "lr": 0.01, "gamma": 0.95, "epsilon": 1, "batch_size": 32}

# %% [markdown]
# **Predict.** The noise is as often negative as positive. How high will DQN's values go?

# %% tags=["lab"]
rl.lab(rl.dqn, noisy_lake, seed=SEED, variants=agents, train_every=2, **on_lake).run(1000)

# %% [markdown]
# **Try this.** The lab's last line gives each agent's bias: how far its values lie above the truth,
# on average. Undo each change before you try the next.
#
# 1. Play to step 6,000. DQN usually values the ice far above 1, and above Double DQN.
# 2. Drag **reward noise** to 0 and Reset: both maps settle close to the truth. Then bring the noise
#    back, and try γ = 0.5. A small γ passes on less of each error, so less builds up.
# 3. Drag **target every** to 1 and Reset. Chooser and judge are now one network, so the two agents
#    are exactly alike.

# %% tags=["picture"]
shown.run(5000)


# %% tags=["claim"]
def lab_tables(env=noisy_lake, seeds=8, steps=6000, **changes):
    settings = on_lake | {"seeds": range(SEED, SEED + seeds), "steps": steps, "train_every": 2}
    settings.update(changes)
    return [rl.train(rl.dqn, env, **settings, **agent).q_tables() for agent in agents.values()]


def lab_bias(q, gamma=0.95):
    true_v = rl.solve(lake, gamma).v
    return (q.max(axis=2) - true_v)[:, true_v > 0].mean()


found = [lab_bias(q) for q in lab_tables(seeds=12)]
assert found[0] > 0.8 and found[0] > found[1] + 0.4, found
found = [lab_bias(q) for q in lab_tables(lake, seeds=6)]
assert max(np.abs(found)) < 0.25, found
found = [lab_bias(q, 0.5) for q in lab_tables(seeds=4, gamma=0.5)]
assert max(found) < 0.4, found
assert np.allclose(*lab_tables(seeds=1, steps=700, target_every=1), atol=1e-4)

# %% [markdown]
# ## Does it act better?
#
# Truer values are pleasant, but an agent is paid for what it *does*. So we lower the noise to 0.1,
# where the lake can be learned, and let ε fall from 1 to 0.1, so that each agent acts on what it
# believes. One seed is only a story, so each agent gets 32. `checkpoints=10` keeps ten copies of
# every agent along the way.

# %%
seeds = range(SEED, SEED + 32)
acting = {"hidden": (32,), "lr": 0.005, "gamma": 0.95, "batch_size": 32, "target_every": 20}
acting.update(epsilon=rl.decay(1, 0.1), steps=8000, checkpoints=10)
calmer_lake = rl.NoisyRewards(lake, noise=0.1)
walkers = {name: rl.train(rl.dqn, calmer_lake, seeds, **acting, **agents[name]) for name in agents}

# %% [markdown] tags=["slide"]
# We ask two things of each copy. Does its greedy policy reach the goal? And what is its **bias**:
# what it thinks a state is worth, less the truth, averaged over the 11 states in which it can act?
#
# $$\text{bias} = \operatorname*{mean}_s \Big( \max_a Q(s, a) - V^*(s) \Big)$$

# %%
exact_v = rl.solve(lake, gamma=0.95).v
ice = exact_v > 0  # the holes and the goal are worth 0


def bias(q):
    """The bias of a table q[state, action], or of each seed's in q[seed, state, action]."""
    return (q.max(axis=-1) - exact_v)[..., ice].mean(axis=-1)


# %% [markdown]
# **Predict.** Suppose that DQN's values are too high by only 0.1. Will that change what it does?

# %% tags=["slide"]
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4))
left.axhline(0, color="black", linestyle="--", label="the truth")
crossed = {}
for name, runs in walkers.items():
    steps = list(runs.checkpoints)
    crossed[name] = np.transpose([runs.success(at=step) for step in steps])
    biases = np.transpose([bias(runs.q_tables(at=step)) for step in steps])
    rl.plot_interval(steps, biases, left, label=name)
    rl.plot_interval(steps, 100 * crossed[name], right, label=name)
left.set(title="What it believes", xlabel="environment steps", ylabel="bias")
right.set(title="What it does", xlabel="environment steps", ylabel="seeds that reach the goal (%)");

# %% [markdown] tags=["slide"]
# Both start too low, because an untrained network's values are near 0. Then Double DQN settles on
# the truth, and DQN overshoots by about 0.1. That is enough. With γ = 0.95 a wasted move costs less
# than 0.05, so a lucky step into the edge of the lake can look better than a step towards the goal.
#
# The bands are wide, because some seeds are luckier than others. But a seed gives both agents the
# same first weights and the same random numbers. So we score each seed over all ten checkpoints,
# and subtract seed by seed. This is called a **paired comparison**. `rl.interval` gives a mean,
# and the two ends of its 95% interval.


# %%
def compare_pairs(scores, first, second):
    """Print each one's mean score, and the mean of first minus second."""
    rows = {first: scores[first], second: scores[second]}
    rows["difference"] = scores[first] - scores[second]
    for name, samples in rows.items():
        mean, low, high = rl.interval(samples)
        print(f"{name:>10}: {mean:.2f}, with 95% interval {low:.2f} to {high:.2f}")


success = {name: crossed[name].mean(axis=1) for name in agents}
compare_pairs(success, "Double DQN", "DQN")

# %% [markdown] tags=["slide"]
# Neither is reliable on so short and noisy a run, but **Double DQN crosses the lake far more
# often**, and the interval of the difference is well clear of zero.

# %% tags=["claim"]
assert ice.sum() == 11 and exact_v.max() == 1
assert (exact_v - 0.95 * exact_v).max() < 0.05 + 1e-9
course = {n: [bias(r.q_tables(at)).mean() for at in r.checkpoints] for n, r in walkers.items()}
assert all(each[0] < -0.4 for each in course.values()), course
assert 0.06 < max(course["DQN"]) < 0.2 and np.abs(course["Double DQN"][4:]).max() < 0.05, course
assert 1.5 * success["DQN"].mean() < success["Double DQN"].mean() < 0.5, success
assert rl.interval(success["Double DQN"] - success["DQN"])[1] > 0.04, success

# %% [markdown]
# ## When a second opinion is not enough
#
# Now for a harder case: the lab's noise of 0.3, and no fresh experience. Each seed stores 3,000
# random steps, and both agents make 3,000 updates from those and no others. A replay buffer that
# stops adding when it is full does the job. (`super().add` is the `add` of the class that we build on.)
#
# **Predict.** Will Double DQN's bias still be zero?


# %%
class FirstSteps(rl.ReplayBuffer):
    """Keeps its first `size` steps for ever, and ignores the rest."""

    def add(self, step):
        if len(self) < self.size:
            super().add(step)


stored = dict(on_lake, buffer=FirstSteps, buffer_size=3000, warmup=3000, train_every=1)
stored.update(seeds=seeds, steps=6000)
lake_runs = {name: rl.train(rl.dqn, noisy_lake, **stored, **agents[name]) for name in agents}

# %% tags=["slide"]
final = {name: bias(runs.q_tables()) for name, runs in lake_runs.items()}
compare_pairs(final, "DQN", "Double DQN")
for name, runs in lake_runs.items():
    print(f"{name}'s greedy policy reaches the goal on {runs.success().mean():.0%} of seeds.")

# %% [markdown]
# On a lake where nothing is worth more than 1, DQN is too high by 2 or so. Double DQN's bias is
# smaller by about 1, but it is far from zero, and **neither agent has learned to cross the lake**.

# %% tags=["claim"]
gap = final["DQN"] - final["Double DQN"]
assert 1.4 < final["DQN"].mean() < 3.3, final["DQN"].mean()
assert final["Double DQN"].mean() > 0.5, final["Double DQN"].mean()
assert 0.5 < gap.mean() < 1.6 and rl.interval(gap)[1] > 0.25, rl.interval(gap)
assert all(runs.success().mean() < 0.2 for runs in lake_runs.values())

# %% [markdown]
# ### Why some bias remains
#
# The errors in these networks come from two places.
#
# - **The jitter of learning.** Every batch pushes the weights a little differently. The online
#   network has moved on since it was last copied, so its jitter differs from the frozen network's.
#   A second opinion helps here.
# - **The luck in the data.** If a move was stored six times and was lucky, *both* networks learn
#   that it is good. They are like two judges reading the same rolls. The two tables in the casino
#   never shared a reward, but these networks share them all.
#
# And errors add up. If a step into the edge of the lake seems to pay 0.1, then taking it for ever
# seems to be worth $0.1 / (1 - \gamma) = 2$, which beats the goal. That is how a greedy agent comes
# to go round in circles. In Exercise 4 you will measure the data's share of the blame.

# %% tags=["claim"]
for runs in lake_runs.values():  # most greedy walks never end, in a hole or at the goal
    endless = 0
    for policy in runs.q_tables().argmax(axis=2):
        state = 0
        for _ in range(16):
            state = lake.unwrapped.P[state][policy[state]][0][1]
        endless += ice[state]
    assert endless > 16, endless

# %% [markdown]
# ## Truer values, and no better play
#
# Must the rewards be noisy for values to grow too high? Gymnasium's Pendulum has no noise, apart
# from where it starts. A weak motor has to swing a rod upright and hold it there, and
# `rl.pendulum(11)` lets the agent choose among 11 torques from −2 to 2.
#
# We have no exact Q\* here, but every reward is a penalty, so **no true Q-value is above 0**.
# `runs.values` records what each agent expected: $\max_a Q(s, a)$, averaged over each episode.
#
# **Predict.** If one agent's values are more believable, will its returns be better too? (This is
# the lesson's longest cell.)

# %%
swinging = {"hidden": (128,), "lr": 0.01, "gamma": 0.98, "epsilon": 0.01, "batch_size": 64}
swinging.update(buffer_size=5000, warmup=1000, train_every=1, target_every=50, episodes=80)
pendulum = rl.pendulum(11)
swings = {name: rl.train(rl.dqn, pendulum, seeds[:8], **swinging, **agents[name]) for name in agents}

# %% tags=["slide"]
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2))
left.axhline(0, color="black", linestyle="--", label="true Q is at most 0")
rl.compare(swings, left, of="values", smooth=5)
rl.compare(swings, right, of="returns", smooth=5);

# %% [markdown] tags=["slide"]
# DQN's values run well above Double DQN's, and climb to about the bound, as if swinging up cost
# nothing. The world has no noise, but the network supplies its own. Near the top, the 11 torques are
# worth almost the same, and each is estimated a little wrongly: they are our dice again.
#
# Yet both agents learn to swing the rod up, and by the end their returns are close. A greedy policy
# depends only on which action ranks first, and an error that lifts all actions alike changes no
# choice. Overestimation does harm when it is *uneven*, as at the casino's door and on the lake.
#
# A bound can prove a value wrong, but it cannot prove one right. Double DQN's values are mostly
# possible here, and may still be too low, like the second opinion of the dice.

# %% tags=["claim"]
late = {name: runs.returns[:, -20:].mean(axis=1) for name, runs in swings.items()}
believed = {name: runs.values[:, 40:].mean() for name, runs in swings.items()}
assert believed["DQN"] > believed["Double DQN"] + 5, believed
assert abs(swings["DQN"].values[:, -10:].mean()) < 20, swings["DQN"].values[:, -10:].mean()
assert (swings["Double DQN"].values[:, 40:] < 0).mean() > 0.75
gains = [late[name].mean() - runs.returns[:, :5].mean() for name, runs in swings.items()]
assert min(gains) > 800, gains
assert abs(late["DQN"].mean() - late["Double DQN"].mean()) < 0.2 * min(gains), late
upright, hanging = np.float32([1, 0, 0]), np.float32([-1, 0, 0])
for runs in swings.values():  # the torques differ little, beside what the rod's position does
    spread = np.median([agent.q_values(upright).std() for agent in runs.agents])
    drop = np.median([(a.q_values(upright) - a.q_values(hanging)).mean() for a in runs.agents])
    assert spread < 0.05 * drop, (spread, drop)

# %% [markdown]
# ## Exercises
#
# ### Exercise 1 (warm-up): two targets by hand
#
# A step pays $r = 1$, the episode goes on, and $\gamma = 0.9$. The networks say this of $s'$:
#
# | | action 0 | action 1 | action 2 |
# |---|---|---|---|
# | online | 2 | 6 | 4 |
# | frozen | 5 | 3 | 1 |
#
# Work out DQN's target and Double DQN's.
#
# <details><summary>Hint</summary>
#
# For each target, ask who chooses the column, and then whose row you read it from.
#
# </details>

# %% tags=["exercise"]
### BEGIN SOLUTION
y_dqn = 1 + 0.9 * 5
y_double = 1 + 0.9 * 3
### END SOLUTION

lesson_06.check_targets([y_dqn, y_double])

# %% [markdown]
# ### Exercise 2 (core): the bias, exactly
#
# Roll $n$ fair dice once each. Write a function that gives the expected value of the highest roll,
# exactly, with no simulation.
#
# <details><summary>Hint</summary>
#
# The highest roll is at most $k$ when every die shows at most $k$, which has probability
# $(k/6)^n$. What is the probability that it is *exactly* $k$?
#
# </details>


# %% tags=["exercise"]
def expected_highest(n):
    """The expected value of the highest of n dice."""
    ### BEGIN SOLUTION
    return sum(k * ((k / 6) ** n - ((k - 1) / 6) ** n) for k in range(1, 7))
    ### END SOLUTION


if lesson_06.check_expected_highest(expected_highest):
    for n in 2, 4, 11:
        rolled = estimates(n, rolls=1).max(axis=1).mean()
        print(f"{n:>2} dice: exactly {expected_highest(n):.3f}, simulated {rolled:.3f}")

# %% [markdown]
# ### Exercise 3 (core): believe the gloomier judge
#
# Let the online network choose the next action, as before. Then ask *both* networks what that action
# is worth, and believe the lower answer. (The TD3 algorithm does this with two separately trained
# networks, and calls it clipped double Q-learning.) Once your target passes, it runs on the stored
# steps of the lake. Will it remove the rest of the bias?
#
# <details><summary>Hint</summary>
#
# `a.minimum(b)` is the smaller of two tensors, entry by entry. Choose the action first, and take the
# minimum afterwards.
#
# </details>


# %% tags=["exercise"]
def cautious_target(online, frozen, batch, gamma):
    """The online network chooses, and the lower of the two networks' verdicts counts."""
    ### BEGIN SOLUTION
    online_q, frozen_q = online(batch.next_state), frozen(batch.next_state)
    next_value = value_of(online_q.argmax(dim=1), online_q.minimum(frozen_q))
    return batch.reward + gamma * (1 - batch.terminated) * next_value
    ### END SOLUTION


if lesson_06.check_cautious_target(cautious_target):
    cautious = bias(rl.train(rl.dqn, noisy_lake, target=cautious_target, **stored).q_tables())
    rl.plot_scores(dict(final, cautious=cautious), "bias after 3,000 updates")

# %% [markdown] tags=["solution"]
# The bias falls again. But nothing here aims at the truth: the minimum of two noisy estimates is too
# low for the same reason that their maximum is too high. We are setting one bias against another.

# %% tags=["claim"]
assert (final["Double DQN"] - cautious).mean() > 0.15, rl.interval(final["Double DQN"] - cautious)

# %% [markdown]
# ### Exercise 4 (challenge): blame the data
#
# What if an agent fitted its 3,000 noisy steps *perfectly*? Build the world that those steps
# describe, as a table `P` like the casino's, and let `rl.solve` find its exact values. No network is
# involved, so any bias that remains is the data's.
#
# `steps` is a list of `rl.Step`, each with a `state`, `action`, `reward`, `next_state` and
# `terminated`. `states` and `actions` say how many of each there are. Every step is one outcome of
# its state and action, and all the outcomes of that pair are equally likely. If a pair was never
# tried, let it end the episode with a reward of 0.
#
# <details><summary>Hint</summary>
#
# First gather a list of steps for each `(state, action)`. Then `P[state][action]` is a list of
# `(probability, next_state, reward, terminated)`, with one entry for each of those steps.
#
# </details>


# %% tags=["exercise"]
def world_of(steps, states, actions):
    """P[state][action] for a world that does just what these steps did."""
    ### BEGIN SOLUTION
    tried = {(s, a): [] for s in range(states) for a in range(actions)}
    for step in steps:
        tried[step.state, step.action].append(step)
    P = {s: {} for s in range(states)}
    for (s, a), seen in tried.items():
        outcomes = [(1 / len(seen), x.next_state, x.reward, x.terminated) for x in seen]
        P[s][a] = outcomes or [(1.0, s, 0.0, True)]
    return P
    ### END SOLUTION


# %% tags=["exercise", "slide"]
def random_steps(env, count, seed):
    """The experience of an agent that moves at random."""
    state, _ = env.reset(seed=seed)
    steps = []
    for action in np.random.default_rng([seed, 1]).integers(4, size=count).tolist():
        next_state, reward, terminated, truncated, _ = env.step(action)
        steps.append(rl.Step(state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
    return steps


if lesson_06.check_world_of(world_of):
    walks = [random_steps(noisy_lake, 3000, seed) for seed in seeds]
    worlds = [rl.TableEnv(world_of(steps, 16, 4)) for steps in walks]
    perfect = np.array([bias(rl.solve(world, gamma=0.95).q) for world in worlds])
    three = dict(final)
    three["perfect fit"] = perfect
    rl.plot_scores(three, "bias from 3,000 stored steps")

# %% [markdown] tags=["solution"]
# These are new random walks, so compare the means and not the single dots. Even a perfect fit
# overestimates, and by roughly as much as Double DQN does. A second opinion can deal with the errors
# that a network adds. Luck in the data calls for more data, or for judges that do not share it.

# %% tags=["claim"]
assert perfect.mean() > 0.7, perfect.mean()
assert abs(perfect.mean() - final["Double DQN"].mean()) < 1.1, perfect.mean()

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# Four actions are each truly worth 0. Their estimates have independent errors that average 0. What is the highest estimate, on average?
#
# - [ ] 0
#   Each estimate averages 0, but the maximum picks out the most positive error.
# - [x] Above 0
#   It is positive whenever any one of the four is.
# - [ ] Below 0
#   It is negative only when all four errors are.

# %% [markdown] tags=["quiz"]
# In Double DQN's target, who does what?
#
# - [ ] Frozen chooses, frozen judges
#   That is plain DQN, with its target network.
# - [ ] Online chooses, online judges
#   That is DQN with no target network.
# - [x] Online chooses, frozen judges
#   The choice and the value have different sources.
# - [ ] A coin decides
#   That is the tabular version. Here only one network learns.

# %% [markdown] tags=["quiz"]
# Given the same two networks and the same step, can Double DQN's target be above DQN's?
#
# - [ ] Yes, if the online values are higher
#   They choose, but never enter the target.
# - [x] No, never
#   No action's frozen value is above the highest frozen value.
# - [ ] No, it is always below
#   The two are equal when the networks choose alike.

# %% [markdown] tags=["quiz"]
# You set `target_every=1`, so that the weights are copied after every update. What becomes of Double DQN?
#
# - [x] It is the same as DQN
#   Chooser and judge are now one network.
# - [ ] It loses all its bias
#   A judge helps only if its errors differ from the chooser's.
# - [ ] It stops learning
#   The online network still takes its gradient steps.

# %% [markdown] tags=["quiz"]
# Every Q-value of an agent is too high by exactly 10. How good is its greedy policy?
#
# - [ ] Worse than optimal
#   A greedy policy sees only the order of the actions.
# - [ ] Better than optimal
#   Expecting more does not make the world pay more.
# - [x] Optimal
#   The best action still ranks first. It is uneven errors that mislead.

# %% tags=["claim"]
online_q, frozen_q = rng.normal(size=(2, 10_000, 4))
assert (second_opinion(online_q, frozen_q) <= frozen_q.max(axis=1)).all()
assert (second_opinion(frozen_q, frozen_q) == frozen_q.max(axis=1)).all()

# %% [markdown]
# ## Recap
#
# - The maximum of noisy estimates is too high on average. More actions and more noise make it
#   worse, and a large γ lets it build up from one update to the next.
# - The cause is that the same estimates both choose and judge. An independent judge removes the
#   overestimate, and may leave an underestimate.
# - Double Q-learning keeps two tables. Double DQN uses the networks it already has: **online
#   chooses, frozen judges**.
# - Where overestimates are uneven they mislead the policy, and Double DQN acts better.
# - Its networks share their data, so luck in the data remains. And truer values need not bring
#   higher returns: check both.

# %% [markdown]
# ## Further reading
#
# - Richard Sutton and Andrew Barto, *Reinforcement Learning: An Introduction*, 2nd edition (2018),
#   section 6.7. Our casino is adapted from its Example 6.7.
# - Sebastian Thrun and Anton Schwartz, *Issues in Using Function Approximation for Reinforcement
#   Learning* (1993): how a network's own errors lead to overestimation.
# - Hado van Hasselt, *Double Q-learning* (2010); and with Arthur Guez and David Silver,
#   *Deep Reinforcement Learning with Double Q-learning* (2016). On Atari games, as on our
#   lake, the smaller bias came with better scores.
# - Scott Fujimoto, Herke van Hoof and David Meger, *Addressing Function Approximation Error in
#   Actor-Critic Methods* (2018): TD3, the source of Exercise 3.
# - Zhang, Shen and Yu, *Hands-on Reinforcement Learning*, whose Pendulum settings we borrow.
#
# On the pendulum, most of an action's value came from the state it was taken in, and very little
# from the action itself. In the next lesson we build a network that learns those two parts apart.
