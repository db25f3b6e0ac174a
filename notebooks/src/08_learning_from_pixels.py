# %% [markdown]
# # 08 · Learning from pixels
#
# So far, somebody has always told the agent what matters: the number of its cell on the lake, the angle of the pole. Now we take that help away. The agent gets a screen and a score, as you would at an arcade. Nobody says which dot is the ball, or that there is a ball at all.
#
# The algorithm will not change by a single line. What changes is what we show it, and the network that does the looking.
#
# By the end you will be able to
#
# - say why one picture is not a state, and mend that by stacking frames;
# - explain what a convolution computes, and train DQN through one;
# - test which pixels a trained network relies on;
# - say what it takes to go from this little game to Atari.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import torch
from gymnasium.wrappers import FrameStackObservation
from torch import nn

from rlcourse.exercises import lesson_08

SEED = 0
rl.use_style()

# %% [markdown]
# ## Play it yourself
#
# The game is **Catch**. A ball falls one row a step. It also drifts sideways, by 0, 1 or 2 columns a step, and bounces off the walls. Your paddle is three cells wide and moves one cell a step. A catch pays 1 and a miss pays 0, so the mean return is the share of balls caught.
#
# Press **Play**, click the picture, and steer with ← and →. The ball will not wait for you.

# %% tags=["lab"]
rl.play(rl.Catch(), seed=SEED)

# %% [markdown] tags=["slide"]
# **Try this.**
#
# 1. Play ten balls. Do you steer to where the ball *is*, or to where it is *going*?
# 2. Press **Pause** in mid-fall, and show the screen to somebody who was not watching. Can they tell you where the ball will land?
#
# <details><summary>What you should see</summary>
#
# 1. Following the ball loses many of the fast ones. You do better if you steer to where it will land.
# 2. They cannot. One picture shows where the ball is, but not which way it is going.
#
# </details>

# %% [markdown]
# Here is everything the agent gets: one **frame**, 10 rows by 10 columns. Each pixel is a byte (numpy's `uint8`), from 0 for black to 255 for white. We pick the ball ourselves, and let it fall six rows. It starts in column 2 with a drift of −1, which is one column to the left each step, so on the way it bounces off the left wall.

# %% tags=["setup"]
LEFT, STAY, RIGHT = range(3)

game = rl.Catch()
game.reset(options={"column": 2, "drift": -1})
for _ in range(6):
    frame = game.step(STAY)[0]
print(frame)

# %% [markdown]
# ## One picture is not a state
#
# The ball is the 255, and the paddle is the three 128s. So which way should the paddle go?
#
# There are 10 starting columns and 5 drifts, which makes 50 possible balls, and after the start nothing is left to chance. Let us record the column of every ball in every row. `fall` plays one ball, with a policy `act`: any function from an observation to an action.
#
# **Predict.** How many of the 50 pass through that very pixel, in row 6 and column 4? Do they land together?


# %% tags=["setup"]
def fall(env, act, column, drift):
    """Play one ball with the policy `act`. Return all that was seen, and the last reward."""
    observation, _ = env.reset(options={"column": column, "drift": drift})
    seen, terminated = [observation], False
    while not terminated:
        observation, reward, terminated, _, _ = env.step(act(observation))
        seen.append(observation)
    return np.array(seen), reward


BALLS = [(column, drift) for column in range(10) for drift in range(-2, 3)]
falls = [fall(game, lambda frame: STAY, column, drift)[0] for column, drift in BALLS]
paths = np.array([np.nonzero(frames == 255)[2] for frames in falls])  # paths[ball, row]: a column

# %% tags=["slide"]
lookalikes = paths[paths[:, 6] == 4]

fig, ax = plt.subplots(figsize=(5, 4.4))
ax.imshow(frame, cmap="gray")
for path, colour in zip(lookalikes, ["C1", "C2", "C3", "C4", "C5"], strict=True):
    ax.plot(path[6:], range(6, 10), ":", color=colour, marker="o", markevery=[-1], markersize=11)
ax.set(title="One frame, five futures", xlabel="column", ylabel="row")
ax.grid(False)

# %% [markdown] tags=["slide"]
# Five balls give this same picture, and they land in five different places, from one side of the screen to the other. (The two fast ones bounce on the way.) The drift decides what happens next, and the drift is not in the picture.
#
# Lesson 01 asked for the **Markov property**: what comes next depends only on the present state and action. The game has such a state (ball, drift and paddle), but the frame shows only part of it. A problem like this is called **partially observable**. From here on, an *observation* and a *state* need not be the same thing.

# %% tags=["claim"]
assert frame.dtype == np.uint8 and frame[6, 4] == 255 and (frame == 128).sum() == 3
assert len(BALLS) == 50 and len(lookalikes) == 5
assert sorted(lookalikes[:, 9]) == [1, 2, 4, 7, 8]

# %% [markdown]
# ### Does it matter?
#
# Perhaps we can manage without the drift, by always moving towards the ball. With only 50 balls, we need not estimate how good a policy is. We play them all, and get its **exact** catch rate.
#
# **Predict.** Does chasing catch every slow ball, with a drift of at most 1? And the fast ones?


# %% tags=["setup"]
def catch_rate(act, env, balls=BALLS):
    """The exact share of balls that the policy `act` catches."""
    return np.mean([fall(env, act, column, drift)[1] for column, drift in balls])


def towards(column, frame):
    """The action that moves the paddle towards this column."""
    paddle = np.flatnonzero(frame[-1] == 128).mean()
    return STAY + int(np.sign(column - paddle))


def chase(frame):
    return towards(np.argwhere(frame == 255)[0, 1], frame)


# %% tags=["slide"]
slow = [(column, drift) for column, drift in BALLS if abs(drift) < 2]
fast = [(column, drift) for column, drift in BALLS if abs(drift) == 2]

print(f"stand still, all balls: {catch_rate(lambda frame: STAY, game):.0%}")
for name, balls in {"slow": slow, "fast": fast, "all": BALLS}.items():
    print(f"chase, {name} balls: {catch_rate(chase, game, balls):.0%}")

# %% [markdown]
# Chasing catches every slow ball, because the paddle can keep up. A fast ball outruns it, and only one in five is caught. To get those, you must set off for the landing place early, and for that you must know the drift.
#
# We have two marks to measure against: 30% for doing nothing, and 68% for chasing.

# %% tags=["claim"]
assert np.isclose(catch_rate(lambda frame: STAY, game), 0.3)
assert np.allclose([catch_rate(chase, game, balls) for balls in (slow, fast, BALLS)], [1, 0.2, 0.68])

# %% [markdown]
# ## Stack the frames
#
# You saw the drift because you remembered where the ball was a moment ago. We can give the agent the same. Write $x_t$ for the frame at step $t$, and let the state be the last two:
#
# $$s_t = (x_{t-1},\; x_t)$$
#
# This is **frame stacking**, and Gymnasium has a wrapper for it. At the start of an episode there is no older frame, so the wrapper repeats the first.

# %% tags=["setup"]
one_frame = FrameStackObservation(rl.Catch(), stack_size=1)
two_frames = FrameStackObservation(rl.Catch(), stack_size=2)

states, _ = fall(two_frames, lambda state: STAY, column=2, drift=-1)
print("A state has the shape [frames, rows, columns] =", states[6].shape)


# %% tags=["setup", "slide"]
def show(pictures, cmap="gray", vmin=None, vmax=None):
    """Draw {title: picture} side by side."""
    _, axes = plt.subplots(1, len(pictures), figsize=(2.6 * len(pictures), 3), sharey=True)
    for ax, (title, picture) in zip(axes, pictures.items(), strict=True):
        image = ax.imshow(picture, cmap=cmap, vmin=vmin, vmax=vmax)
        ax.set(title=title, xlabel="column", xticks=range(0, len(picture), 2))
        ax.grid(False)
    axes[0].set_ylabel("row")
    return image


show({"older frame": states[6][0], "newer frame": states[6][1]});

# %% [markdown]
# Now the drift is in plain sight: since its bounce, our ball moves one column to the right. The stack is not perfectly Markov, since the first state shows no motion, and a bounce can make a ball look still for one step. But it is close, and in Exercise 3 you will build a player that catches **all 50** balls from two frames.

# %% tags=["claim"]
assert states[6].shape == (2, 10, 10) and np.array_equal(*states[0])
assert paths[BALLS.index((1, -2))][:3].tolist() == [1, 1, 3]

# %% [markdown]
# ## A layer that slides
#
# We could flatten the stack into 200 numbers and use `QNetwork`. But a linear layer has separate weights for every pixel. Having learned what "drifting right" looks like in one place, it would know nothing about it one cell away.
#
# A **convolution** learns a small patch of weights $w$, called a **filter**, and lays the *same* patch on every part of the picture. At each place it multiplies weights by pixels and adds them up:
#
# $$m[i, j] = \sum_{f} \sum_{u=0}^{2} \sum_{v=0}^{2} w[f, u, v]\; s[f,\, i + u,\, j + v]$$
#
# Here $s$ is the stack, $f$ runs over its frames, $u$ and $v$ over the rows and columns of a 3×3 filter, and $(i, j)$ is where its top left corner lies. The result $m$ is a new picture, a **feature map**, which is bright wherever the filter's pattern appears.

# %% [markdown] tags=["slide"]
# Let us make one filter by hand. It likes a ball that was in the middle of the patch and is now one row down and one column right. It dislikes a new ball anywhere else in that row.
#
# Torch's `conv2d` works out the sum at every place. We divide the pixels by 255 first, so that a ball counts as 1, and a ReLU afterwards turns negative responses into 0.
#
# **Predict.** What will it show for a ball that drifts right, wherever that ball is? And for one that drifts left?

# %%
weights = torch.zeros(1, 2, 3, 3)  # [filters, frames, rows, columns]
weights[0, 0, 1] = torch.tensor([0, 0.5, 0])  # the older frame's middle row
weights[0, 1, 2] = torch.tensor([-0.5, -0.5, 0.5])  # the newer frame's bottom row


def feature_map(column, drift, row):
    state = fall(two_frames, lambda state: STAY, column, drift)[0][row]
    return nn.functional.conv2d(torch.tensor(state / 255).float(), weights)[0].relu()


maps = {
    "drifts right, high up": feature_map(column=0, drift=1, row=3),
    "drifts right, lower": feature_map(column=1, drift=1, row=6),
    "drifts left": feature_map(column=8, drift=-1, row=4),
}
plt.colorbar(show(maps, vmin=0, vmax=1), label="the filter's response");

# %% [markdown] tags=["slide"]
# Eighteen weights have made a motion detector that works wherever the patch fits. It gives its full response of 1 only where a ball drifts one column right. A ball that drifts left matches part of the pattern, and gets half of that. The faint spot in the bottom row is an end of the paddle.
#
# In a network nobody sets the filters by hand. They are weights like any others, and the gradient of the TD error shapes them. Our network has eight filters, followed by a ReLU, and then the `QNetwork` of lesson 05. A 3×3 filter fits on a 10×10 screen in 8×8 places, so the eight maps hold 512 numbers.

# %% tags=["claim"]
assert weights.numel() == 18
assert [float(each.max()) for each in maps.values()] == [1, 1, 0.5]
assert [int((each > 0.5).sum()) for each in maps.values()] == [1, 1, 0]

# %% tags=["paste", "slide"]
from rlcourse.algorithms.pixels import PixelNetwork

# %% [markdown]
# `rl.train` and `rl.lab` see that this network's first parameter is called `shape`, and hand it each observation as a stack of pictures, not as one flat row. They also divide the pixels by 255, so that they run from 0 to 1. The replay buffer keeps the original bytes, which take a quarter of the room of floats.

# %% tags=["claim"]
network = PixelNetwork((2, 10, 10), 3, (64,))
assert network.rest.body[0].in_features == 512
larger = PixelNetwork((2, 20, 20), 3, (64,))
assert larger.convolution.weight.shape == network.convolution.weight.shape
assert larger.rest.body[0].in_features > 512

# %% [markdown]
# ## Watch it learn to see
#
# The algorithm is the `dqn` of lesson 05, untouched. We choose the network, and settings that suit a game of nine steps. A true value here is at most 1, since that is all an episode can pay, and `bound=1` draws that line in the lab. One ball says little, so `smooth=100` averages the return over the last hundred.

# %% tags=["setup"]
settings = {
    "hidden": (64,),
    "steps": 40_000,
    "batch_size": 32,
    "gamma": 0.95,
    "epsilon": rl.decay(1, 0.1, over=0.6),
    "target_every": 25,
}

# %% [markdown]
# **Predict.** The ball is one pixel in a hundred, and the only clue is a reward up to nine steps later. How many balls will it take before the agent beats chasing: ten, a hundred, or a thousand and more?

# %% tags=["lab"]
rl.lab(
    rl.dqn, two_frames, seed=SEED, network=PixelNetwork, lr=0.002, bound=1, smooth=100, **settings
).run(450)

# %% [markdown] tags=["slide"]
# **Try this.**
#
# 1. Press **Play**, and wait for step 25,000. The return climbs from about 0.3, and it takes more than a thousand balls to pass chasing. Then drag the speed right down, and watch the paddle go to meet the ball.
# 2. Still at low speed, watch the three bars, which are the Q-values of left, stay and right. Early in a fall they are nearly level, because there is time to mend any one move. They come apart near the bottom, where one wrong move loses the ball.
# 3. Speed up again, and drag ε to 1. The return falls back to about 0.3. Now drag ε to 0. The skill is there at once: Q-learning learns the greedy policy's values, however the agent behaves.

# %% tags=["picture"]
assert np.mean(shown.run(24_550).activity.first.returns[-300:]) > 0.6

# %% [markdown]
# ## One frame against two
#
# Now the experiment. Everything is the same on both sides, apart from the size of the stack. As usual, lr fades to 0 so that the weights can settle. Pictures cost more than CartPole's four numbers, so we make do with four seeds each. The next cell takes a minute or two. Afterwards we play all 50 balls with each agent's greedy policy, `agent.act`.
#
# **Predict.** Chasing needs only one frame, and catches 68%. Will DQN with one frame do better than that, or worse?

# %%
seeds = range(SEED, SEED + 4)
worlds = {"two frames": two_frames, "one frame": one_frame}
runs = {
    name: rl.train(rl.dqn, env, seeds, network=PixelNetwork, lr=rl.decay(0.004, 0), **settings)
    for name, env in worlds.items()
}

# %% tags=["slide"]
rates = {
    name: np.array([catch_rate(agent.act, env) for agent in runs[name].agents])
    for name, env in worlds.items()
}

fig, (left, right) = plt.subplots(1, 2, figsize=(11.5, 3.9))
rl.compare(runs, left, smooth=200).set(title="While training, with ε-greedy moves", ylim=(0, 1))
rl.plot_scores(rates, "exact share of balls caught", right).set(title="Afterwards, greedy")
left.set_xticks(range(0, 40_001, 10_000))
right.axvline(catch_rate(chase, game), color="grey", linestyle="--", label="chasing")
right.axvline(1, color="black", linestyle=":", label="the best possible")
right.xaxis.set_major_formatter("{x:.0%}")
right.legend(loc="lower right", bbox_to_anchor=(0.95, 0))

for name, rate in rates.items():
    print(f"{name}: {rate.mean():.1%} caught")

# %% [markdown] tags=["slide"]
# With two frames the agent catches about 19 balls in 20, close to the best possible. It has found the ball, the paddle and the drift by itself, from nothing but ones and zeros of reward. The training curve on the left includes exploration: even at the end, one move in ten is random.
#
# With one frame, the same algorithm scores at least 20 percentage points lower. After all that training it is no real advance on our one-line chaser, and often falls short of it. Each dot is one seed, each diamond their mean, and bands and bars are 95% intervals.

# %% tags=["claim"]
assert rates["two frames"].mean() >= 0.93, rates
assert rates["two frames"].mean() - rates["one frame"].mean() >= 0.2, rates
assert rates["one frame"].mean() < 0.74, rates
late = np.mean([returns[-500:].mean() for returns in runs["two frames"].returns])
assert 0.75 < late < rates["two frames"].mean() + 0.01, late
early = np.mean([returns[800:1000].mean() for returns in runs["two frames"].returns])
assert early < 0.6, early
at_random = np.mean([returns[:200] for returns in runs["two frames"].returns])  # ε is near 1
assert 0.23 < at_random < 0.38, at_random
# In the lab, the three bars are nearly level at the top of a fall, and far apart at the bottom.
agent = runs["two frames"].agents[0]
q = np.array([agent.q_rows(fall(two_frames, agent.act, *ball)[0][:9]) for ball in BALLS])
spread = np.ptp(q, axis=2).mean(axis=0)
assert spread[0] < 0.1 and spread[8] > 0.25, spread

# %% [markdown]
# ### The ones that got away
#
# The two-frame agents still drop a ball or two of the 50.
#
# **Predict.** Which ones: the fastest, or those that bounce most?

# %%
misses = Counter(
    (column, drift)
    for agent in runs["two frames"].agents
    for column, drift in BALLS
    if not fall(two_frames, agent.act, column, drift)[1]
)
for (column, drift), count in misses.most_common():
    print(f"column {column}, drift {drift}: missed by {count} of {len(seeds)} agents")

# %% [markdown]
# Neither! They miss two of the easiest balls of all, which fall straight down column 1 or column 8. Remember the flaw in our stack. A ball in column 1 with a drift of −2 hits the wall and is back in column 1 a step later, so for that step it looks just like a ball with no drift. The same happens in column 8, and in no other.
#
# A straight ball in those columns has such a double in every row, which is about to fly off across the screen. So the agents stumble just where two frames are still not a Markov state. Those balls can be caught all the same, as your hand-made player will show in Exercise 3.

# %% tags=["claim"]
assert {ball for ball, _ in misses.most_common(2)} == {(1, 0), (8, 0)}, misses
assert paths[BALLS.index((8, 2))][:3].tolist() == [8, 8, 6]
moving = paths[[drift != 0 for _, drift in BALLS]]
for before, after in zip(moving.T[:-1], moving.T[1:], strict=True):
    assert set(after[before == after]) == {1, 8}, after[before == after]

# %% [markdown]
# ### Is one frame hopeless?
#
# It is tempting to say that the one-frame agent did all that anyone could. Let us check. A one-frame policy is just a table, with a move of −1, 0 or 1 for each picture: the ball's row, its column, and the paddle's. We know all 50 paths, so `table_rate` can score a table quickly, by playing 50 paddles at once.
#
# Now search for a good table directly. Start by standing still, change ten entries at random, and keep the change unless it catches fewer.
#
# **Predict.** How high will this get: 70%, 80%, 90%?


# %%
def table_rate(moves):
    """The exact catch rate of the policy moves[ball's row, ball's column, paddle]."""
    paddle = np.full(len(paths), 5)  # the column of its middle cell, for each ball
    for row in range(9):
        paddle = (paddle + moves[row, paths[:, row], paddle]).clip(1, 8)  # the walls stop it
    return np.mean(abs(paddle - paths[:, 9]) <= 1)


# %% tags=["slide"]
rng = np.random.default_rng(SEED)
moves, best = np.zeros((9, 10, 10), int), 0
for _ in range(200_000):
    trial = moves.copy()
    trial.flat[rng.integers(trial.size, size=10)] = rng.integers(-1, 2, size=10)
    if (rate := table_rate(trial)) >= best:
        moves, best = trial, rate
    if best == 1:
        break
print(f"This one-frame policy catches {best:.0%} of the balls.")

# %% [markdown]
# Every ball! How can it, when it cannot see the drift? **It keeps notes with its paddle.** Where the paddle stands now depends on where the ball was earlier, and the paddle is in the picture. Balls that share a pixel, but need different moves, arrive there with the paddle in different places. They no longer look alike.

# %% [markdown] tags=["slide"]
# Then why does DQN not find such a policy? Its target is $y = r + \gamma \max_{a'} Q(s', a')$, which trusts that $s'$ is worth the same however you came to it. That is the Markov property, and with one frame it is false. Balls with different futures share one row of Q-values, so each update blends them. A paddle move that would tell them apart is worth nothing until all the later moves know how to read it.
#
# The lesson is a practical one. When an agent stalls, ask whether its observation is a state *before* you reach for a bigger network.


# %% tags=["claim"]
def read_table(frame):
    [(row, column)] = np.argwhere(frame == 255)
    return STAY + moves[row, column, np.flatnonzero(frame[-1] == 128)[1]]


assert best == 1 and catch_rate(read_table, game) == 1, best
# A table that is blind to the paddle, made from the same moves, loses the trick.
assert max(table_rate(moves[:, :, [paddle]].repeat(10, axis=2)) for paddle in range(10)) < 0.9

# %% [markdown]
# ## What does the network look at?
#
# Back to the two-frame agents. We *say* that they read the drift from the older frame, but so far that is only our story. To test it, black out one pixel and see how far the Q-values move. A picture of that change, for every pixel, is called a **saliency map**.
#
# **Predict.** Eight pixels are lit: a ball and three paddle cells in each frame. Which will matter most?


# %%
def saliency(agent, state):
    """For each pixel, the largest change in any Q-value when it is blacked out."""
    change = np.zeros(state.shape)
    for pixel in map(tuple, np.argwhere(state)):
        without = state.copy()
        without[pixel] = 0
        change[pixel] = abs(agent.q_values(without) - agent.q_values(state)).max()
    return change


# %% tags=["slide"]
agents = runs["two frames"].agents
state = fall(two_frames, lambda state: STAY, column=8, drift=-2)[0][6]
mean = np.mean([saliency(agent, state) for agent in agents], axis=0)

pictures = {"older frame": mean[0], "newer frame": mean[1]}
plt.colorbar(show(pictures, cmap="viridis", vmin=0, vmax=mean.max()), label="change in Q");

# %% [markdown]
# This is one moment of one fast ball, averaged over our four agents. Both images of the ball light up, the old one as well as the new. The old paddle is faint beside them. Only lit pixels can show up here, since blacking out a black pixel changes nothing.

# %% [markdown] tags=["slide"]
# A saliency map suggests, but it does not prove: Q-values can move without changing the choice. The firmer test is to hide something for whole episodes, and count the catches. We pick it out by its frame (0 is the older, 1 the newer) and its brightness (255 for the ball, 128 for the paddle).


# %%
def hiding(agent, frame, brightness):
    """The agent's policy, when pixels of this brightness are blacked out in this frame."""

    def act(state):
        state = state.copy()
        state[frame][state[frame] == brightness] = 0
        return agent.act(state)

    return act


# %% tags=["slide"]
things = {"old paddle": (0, 128), "new paddle": (1, 128), "old ball": (0, 255), "new ball": (1, 255)}
left_over = {"nothing": rates["two frames"]}
for name, (when, shade) in things.items():
    left_over[name] = np.array([catch_rate(hiding(x, when, shade), two_frames) for x in agents])
ax = rl.plot_scores(left_over, "exact share of balls caught")
ax.set_ylabel("what is hidden")
ax.xaxis.set_major_formatter("{x:.0%}")

# %% [markdown]
# Hide the new ball, and the agents lose more than 20 points, which is no surprise. But they also lose more than 20 without the old ball, although they can still see just where the ball is now. Hide the old paddle, which tells them nothing they need, and they hardly notice. Some care is due even here: the network never met a half-blank state in training, so part of any drop may be plain surprise.

# %% tags=["claim"]
means = {name: rate.mean() for name, rate in left_over.items()}
assert means["nothing"] - max(means["old ball"], means["new ball"]) > 0.2, means
assert abs(means["nothing"] - means["old paddle"]) < 0.1, means
assert (state > 0).sum() == 8 and mean[state == 255].min() > 0.03, mean[state == 255]
assert mean[state == 255].mean() > mean[0][state[0] == 128].mean(), mean[state > 0]

# %% [markdown]
# ## From Catch to Atari
#
# In 2015, Mnih and colleagues trained DQN on 49 Atari 2600 games, with one set of settings and a fresh network for each game. On 29 of them it reached more than 75% of a professional tester's score, on a scale where random play is 0. You have now met every main part of that agent. What differs is the size.
#
# | | Catch | Atari |
# |---|---|---|
# | screen | 10×10, grey | 210×160 in colour, cut down to 84×84 grey |
# | frames in a state | 2 | 4 |
# | convolutions | 8 filters of 3×3 | 32 of 8×8, then 64 of 4×4, then 64 of 3×3 |
# | hidden layer | 64 | 512 |
# | actions | 3 | 4 to 18 |
# | replay buffer | 40,000 steps | 1,000,000 steps |
# | training | 40,000 steps | 50,000,000 steps: about 38 days of play |

# %% [markdown] tags=["slide"]
# Here is their network. A **stride** of 4 means that a filter hops four pixels at a time, which shrinks its map quickly. Each later convolution reads the maps of the one before, and so sees more of the screen.
#
# We also size its buffer. A step holds two states, $s$ and $s'$, of four frames each, and a float takes four bytes.

# %%
atari = nn.Sequential(
    nn.Conv2d(4, 32, kernel_size=8, stride=4), nn.ReLU(),
    nn.Conv2d(32, 64, kernel_size=4, stride=2), nn.ReLU(),
    nn.Conv2d(64, 64, kernel_size=3, stride=1), nn.ReLU(),
    nn.Flatten(), nn.Linear(3136, 512), nn.ReLU(), nn.Linear(512, 18),
)
for name, network in {"Catch": agents[0].network, "Atari": atari}.items():
    print(f"{name}: {sum(weights.numel() for weights in network.parameters()):,} weights")

gigabytes = 1_000_000 * 84 * 84 / 1e9  # a million frames, at one byte a pixel
print(f"\nA buffer of s and s' as floats: {2 * 4 * 4 * gigabytes:.0f} GB")
print(f"as bytes, like ours: {2 * 4 * gigabytes:.0f} GB")
print(f"as bytes, with each frame kept once: {gigabytes:.0f} GB")

# %% [markdown] tags=["slide"]
# That is some fifty times our weights, and over a thousand times our steps. It is a job for a graphics card, and the buffer has to be built with care (Exercise 4). A few more devices make one recipe fit many games:
#
# - **Frame skipping.** The agent chooses on every fourth frame and repeats that action in between, so its 50 million steps (the paper calls them frames) are 200 million frames of the game.
# - **No flicker.** Some games draw an object only on every other frame, so each pixel takes the brighter of two frames in a row.
# - **Clipped rewards.** Every gain counts as +1 and every loss as −1, so one lr suits all games. The price is that a big prize looks like a small one.
# - **Clipped errors.** A TD error beyond ±1 pushes no harder than one of ±1. This is the Huber loss.
#
# Size does not cure everything. Four frames remember a fraction of a second. And in Montezuma's Revenge, where the first reward takes a long run of exact moves, ε-greedy almost never finds it, and DQN learned next to nothing.

# %% tags=["claim"]
counts = [sum(each.numel() for each in net.parameters()) for net in (agents[0].network, atari)]
assert atari(torch.zeros(1, 4, 84, 84)).shape == (1, 18)
assert 45 < counts[1] / counts[0] < 55 and 50e6 / settings["steps"] > 1000, counts
assert runs["two frames"].plan.settings["buffer_size"] == settings["steps"] == 40_000
assert int(50e6 * 4 / 60 / 3600 / 24) == 38  # the console draws 60 frames a second

# %% [markdown]
# ## Exercises
#
# ### Exercise 1 (warm-up): where does 3136 come from?
#
# A filter `kernel` pixels wide starts at the left edge of a picture `side` pixels wide, and hops `stride` pixels at a time for as long as it fits. In how many places does it stand?
#
# <details><summary>Hint</summary>
#
# After its first place, it has `side - kernel` pixels of room. How many whole hops is that?
#
# </details>


# %% tags=["exercise"]
def map_side(side, kernel, stride):
    """The width of the feature map."""
    ### BEGIN SOLUTION
    return (side - kernel) // stride + 1
    ### END SOLUTION


if lesson_08.check_map_side(map_side):
    side = map_side(map_side(map_side(84, 8, 4), 4, 2), 3, 1)
    print(f"Atari's last 64 maps are {side}x{side}, which makes {64 * side * side} numbers.")

# %% [markdown]
# ### Exercise 2: a convolution of your own
#
# Write the sum for $m[i, j]$ in numpy, with no torch. `frames` is the stack $s$, with the shape `[frames, rows, columns]`, and `weights` is one square filter $w$, `[frames, size, size]`. The picture need not be square. The stride is 1, and there is no ReLU.
#
# <details><summary>Hint</summary>
#
# The patch under the filter is `frames[:, i : i + size, j : j + size]`. Multiply it by `weights`, and sum. Exercise 1 tells you how far `i` and `j` go.
#
# </details>


# %% tags=["exercise"]
def slide(frames, weights):
    """The feature map, as an array [rows, columns]."""
    ### BEGIN SOLUTION
    size = weights.shape[1]
    m = np.zeros((frames.shape[1] - size + 1, frames.shape[2] - size + 1))
    for i, j in np.ndindex(m.shape):
        m[i, j] = (frames[:, i : i + size, j : j + size] * weights).sum()
    return m
    ### END SOLUTION


if lesson_08.check_slide(slide):
    layer, state = nn.Conv2d(2, 1, kernel_size=3, bias=False), states[6] / 255
    mine = slide(state, layer.weight[0].detach().numpy())
    theirs = layer(torch.tensor(state).float())[0].detach().numpy()
    print("It agrees with torch, on a random filter:", np.allclose(mine, theirs, atol=1e-5))

# %% [markdown]
# ### Exercise 3: the perfect catcher
#
# Prove that two frames are enough. Given the ball's row, column and drift, work out the column in which it reaches row 9. The walls act as mirrors at columns 0 and 9: a ball that would reach column −2 goes to 2, one that would reach 10 goes to 8, and its drift changes sign.
#
# The player below, `meet`, reads the drift from the two frames, and heads for your answer. It misreads the drift at the start and at a bounce, but it looks again at every step, and has time to recover.
#
# <details><summary>Hint</summary>
#
# Loop over the `9 - row` steps that are left. Add the drift, and then bounce if the column is below 0 or above 9.
#
# </details>


# %% tags=["exercise"]
def landing(row, column, drift):
    """The column in which the ball reaches row 9."""
    ### BEGIN SOLUTION
    for _ in range(9 - row):
        column += drift
        if column < 0:
            column, drift = -column, -drift
        elif column > 9:
            column, drift = 18 - column, -drift
    return column
    ### END SOLUTION


def meet(state):
    (_, _, before), (_, row, column) = np.argwhere(state == 255)
    return towards(landing(row, column, column - before), state[-1])


if lesson_08.check_landing(landing):
    print(f"It catches {catch_rate(meet, two_frames):.0%} of the balls.")

# %% tags=["claim"]
assert catch_rate(meet, two_frames) == 1
assert 64 * side * side == 3136 and np.allclose(mine, theirs, atol=1e-5)

# %% [markdown]
# ### Exercise 4 (challenge): keep each frame once
#
# With stacks of four, our buffer would hold every frame eight times: in four states and four next states. A thrifty buffer keeps one long `tape` of single frames, and builds a stack only when it is sampled.
#
# Return the stack of `size` frames that ends with `tape[t]`, oldest first, exactly as `FrameStackObservation` gave it. `first[t]` is true where frame `t` begins an episode.
#
# <details><summary>Hint</summary>
#
# Walk backwards from `t`, collecting frames, but never step back from a frame that begins an episode. Standing still there repeats it, as the wrapper does.
#
# </details>


# %% tags=["exercise"]
def stack_at(tape, first, t, size):
    """The state at step t, as an array [size, rows, columns]."""
    ### BEGIN SOLUTION
    places = []
    for _ in range(size):
        places.insert(0, t)
        if not first[t]:
            t -= 1
    return tape[places]
    ### END SOLUTION


if lesson_08.check_stack_at(stack_at):
    four_frames = FrameStackObservation(rl.Catch(), stack_size=4)
    stacks = np.concatenate([fall(four_frames, lambda state: LEFT, c, d)[0] for c, d in BALLS])
    tape, first = stacks[:, -1], np.arange(len(stacks)) % 10 == 0
    rebuilt = [stack_at(tape, first, t, 4) for t in range(len(tape))]
    print(f"All {len(stacks)} stacks agree with Gymnasium's:", np.array_equal(rebuilt, stacks))

# %% tags=["claim"]
assert np.array_equal(rebuilt, stacks)

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# Why does DQN do badly on Catch with one frame?
#
# - [ ] The network is too small
#   No network can read the drift from a picture of the ball that does not hold it.
# - [x] One frame is not a Markov state
#   Balls with different futures look alike, so they must share their Q-values.
# - [ ] No one-frame policy can catch every ball
#   Our search found one that does. Q-learning's updates just do not lead to it.

# %% [markdown] tags=["quiz"]
# You double the width and height of the screen. What happens to `PixelNetwork`'s weights?
#
# - [ ] Every layer gets more
#   A filter is 3x3 wherever it goes, on any size of screen.
# - [ ] No layer gets more
#   The maps grow, and the linear layer has a weight per cell.
# - [x] The convolution keeps its number, and the next layer gets more
#   The same filters visit more places, and the linear layer reads every place.

# %% [markdown] tags=["quiz"]
# Why does the replay buffer keep frames as bytes, when the network needs floats?
#
# - [x] A byte takes a quarter of the memory, and loses nothing
#   The pixels were bytes to begin with. Only the sampled batch is turned into floats.
# - [ ] Rounding to bytes removes noise
#   Nothing is rounded: the screen gives bytes.
# - [ ] Networks learn better from 0 to 255
#   The network never sees those numbers. It is given the pixels divided by 255.

# %% [markdown] tags=["quiz"]
# In which game would a stack of four frames NOT be enough?
#
# - [ ] A ball flies at a steady speed
#   Two frames show a speed.
# - [ ] A ball speeds up as it falls
#   Three frames show two speeds, and so the change.
# - [x] A sign, seen a minute ago, said which door is safe
#   A stack remembers only its own length. This needs a longer memory.

# %% [markdown]
# ## Recap
#
# - Learning from pixels needs no new algorithm. It is `dqn` with another network.
# - One frame hides motion, so it is an observation and not a Markov state. Q-learning leans on the Markov property, and without that it can fall far short of the best policy.
# - **Frame stacking** puts the recent past into the state.
# - A **convolution** uses the same few weights everywhere, so a pattern learned in one place is found in all.
# - To learn what a network relies on, hide things from it and measure what is lost.
# - Keep pictures as bytes. At Atari scale, keep each one only once.

# %% [markdown]
# ## Further reading
#
# - Mnih and others, *Playing Atari with Deep Reinforcement Learning* (2013), and *Human-level control through deep reinforcement learning* (Nature, 2015). Our Atari figures come from the second.
# - Sutton and Barto, *Reinforcement Learning: An Introduction*, 2nd edition: section 16.5 on DQN, and 17.3 on observations and state.
# - Littman, *Memoryless policies: theoretical limitations and practical results* (1994), on acting from the present observation alone.
# - Hausknecht and Stone, *Deep Recurrent Q-Learning for Partially Observable MDPs* (2015), which gives the network a memory in place of the stack.
# - Greydanus, Koul, Dodge and Fern, *Visualizing and Understanding Atari Agents* (2018), for saliency maps of real games.
#
# Every world so far was built for you, and known to work. In the last lesson you build your own, and learn what to do when the agent does not learn.
