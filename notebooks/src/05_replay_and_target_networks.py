# %% [markdown]
# # 05 · Replay and target networks
#
# Balance a broom on your palm. You watch it lean, you move your hand, and you are never in quite the same position twice. No table has a row for each of those positions, so this is a job for a network.
#
# Lesson 03 ended with a warning: once states share weights, Q-learning can run away. Today we watch that happen, and tame it in two moves. The result is the **deep Q-network**, or **DQN**, the algorithm that learned to play Atari games from the screen.
#
# By the end you will be able to
#
# - catch a network believing something impossible, even when you do not know the right answer;
# - build a **replay buffer** and a **target network**, and say which trouble each one treats;
# - read the whole of DQN as one loop, and train it to balance a pole;
# - measure what each part contributes, and say how far that measurement can be trusted.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import copy

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import torch

from rlcourse.exercises import lesson_05

SEED = 0
seeds = range(SEED, SEED + 12)
rl.use_style()
torch.set_num_threads(1)  # quickest for networks as small as ours

# %% [markdown]
# ## A pole on a cart
#
# In **CartPole** a pole is hinged to a cart on a short track. At every step you must push the cart left (action 0) or right (action 1). Each step pays a reward of 1, so an episode's return is the number of steps that it lasted.
#
# The episode is *terminated* when the pole leans more than 12° or the cart leaves the track. It is *truncated* after 500 steps, which makes 500 a perfect score. The state is four real numbers: the cart's position and velocity, the pole's angle in radians, and its *spin*, which is how fast that angle is changing. Positive means to the right.

# %% tags=["setup"]
env = gym.make("CartPole-v1")
observation, _ = env.reset(seed=SEED)
for name, number in zip(["position", "velocity", "angle", "spin"], observation, strict=True):
    print(f"{name:>8} {number:+.3f}")

# %% [markdown]
# Try it first. Click the picture and push with ← and →. The world waits for each push, so take your time.

# %% tags=["lab"]
rl.play(env, seed=SEED)

# %% [markdown]
# **Try this.**
#
# 1. Push only to the right. Which way does the pole fall, and how soon?
# 2. Now try to last 100 steps. Which of the four numbers do you find yourself watching?
#
# <details><summary>What you should see</summary>
#
# 1. It falls to the left, in about 10 steps. To right a pole, you must drive the cart underneath it.
# 2. The angle alone is not enough: push the way the pole *leans*, and it swings further each time. Add the spin to the angle and push the way that sum points, and you will last.
#
# </details>


# %% tags=["claim"]
def by_hand(push, seed):
    """The states of one episode in which `push(angle, spin)` says whether to push right."""
    states, over = [env.reset(seed=seed)[0]], False
    while not over:
        state, _, terminated, truncated, _ = env.step(int(push(*states[-1][2:])))
        states.append(state)
        over = terminated or truncated
    return states[1:]


for seed in seeds:
    one_way = by_hand(lambda angle, spin: True, seed)
    assert 8 <= len(one_way) <= 11 and one_way[-1][2] < 0, one_way
    assert len(by_hand(lambda angle, spin: angle > 0, seed)) < 100
    assert len(by_hand(lambda angle, spin: angle + spin > 0, seed)) > 100

# %% [markdown] tags=["slide"]
# On the lake we held every agent against the exact $Q^*$. Here there is no table of transitions to solve, but we still know something. The best that can happen is a reward of 1 at every step for ever. (Truncation only means that we stop watching, so the values look past step 500.) For every state and action, then,
#
# $$Q^*(s, a) \;\le\; 1 + \gamma + \gamma^2 + \dots \;=\; \frac{1}{1 - \gamma}.$$
#
# We will use $\gamma = 0.99$, so **no true value is above 100**. Keep that number in mind. A network that predicts 300 is certainly wrong, however well it plays.

# %% [markdown]
# ## A network with hidden layers
#
# Lesson 03's network was a single linear layer, which can only add up its inputs. That will not do here: leaning far left is bad, leaning far right is bad, and upright is good. No straight line has that shape.
#
# So we put **hidden layers** between the state and the Q-values. Each is a linear layer followed by a **ReLU**, which turns negative numbers into zero. Those kinks let the network bend. With `hidden=(64, 64)`, four numbers go in, pass through two layers of 64, and come out as one Q-value for each action. In the code, `nn.Sequential` is a list of layers that feeds each one's output to the next.

# %% tags=["paste", "slide"]
from rlcourse.algorithms.networks import QNetwork, hidden_layers

# %% [markdown]
# ## First, watch it fail
#
# Here is lesson 03's loss again, unchanged. After every step, it pulls the prediction for that one step toward its target. Its `@defaults` were chosen for the lake, and we will override most of them.

# %% tags=["paste"]
from rlcourse.algorithms.q_network import q_network

# %% [markdown] tags=["slide"]
# We give it the new network, and swap plain gradient descent for **Adam**, the usual optimiser for deep networks, which *divides* each weight's step by the size of its recent gradients, so that all the weights move at much the same pace. Each of 12 seeds gets 40,000 steps. Along the way `lr` falls from 0.01 to 0, and ε falls from 1 to 0.05 over the first fifth. DQN will get the same allowance.
#
# **Predict.** A table that has learned something tends to keep it. Will this network's return climb and stay up? Will its values stay under 100?

# %%
one_step = rl.train(
    q_network,
    env,
    seeds=seeds,
    network=QNetwork,
    hidden=(64, 64),
    optimizer=torch.optim.Adam,
    steps=40_000,
    lr=rl.decay(0.01, 0),
    epsilon=rl.decay(1, 0.05, over=0.2),
)

# %% [markdown] tags=["slide"]
# A mean would smooth away what we are looking for, so we draw every seed, and the first one in bold. The right-hand plot is what the network *believes*: its larger Q-value, averaged over the states of each episode. It needs a logarithmic axis. We will call a seed's highest belief in any one episode its **peak Q**.


# %%
def show_seeds(runs, colour):
    _, (left, right) = plt.subplots(1, 2, figsize=(11, 3.8))
    for ax, of in (left, "returns"), (right, "values"):
        steps, curves = runs.curves(of, smooth=5)
        ax.plot(steps, curves.T, color=colour, linewidth=1, alpha=0.35)
        ax.plot(steps, curves[0], color=colour)
        ax.set(xlabel="environment steps", xticks=range(0, 40_001, 10_000))
    left.set(title="What it scores", ylabel="return (mean of last 5)", ylim=(0, 520))
    right.set(title="What it believes (dashed: the bound)", ylabel="predicted max Q")
    right.set(yscale="log")
    right.set_ylim(1, max(1e4, 2 * np.nanmax(curves)))
    right.axhline(100, color="black", linestyle="--")


# %% tags=["slide"]
show_seeds(one_step, "C4")


# %%
def peak_q(runs):
    """Each seed's highest belief, over all its episodes."""
    return np.array([values.max() for values in runs.values])


print(f"Peak Q of the median seed: {np.median(peak_q(one_step)):,.0f}")


# %% tags=["claim"]
def collapses(runs):
    """For each seed: does a return of 100 or more later fall to under a third of itself?"""
    _, curves = runs.curves(smooth=5)
    best = np.maximum.accumulate(curves, axis=1)
    return ((best >= 100) & (curves < best / 3)).any(axis=1)


def late_return(runs):
    return runs.curves(smooth=5)[1][:, -20:].mean(axis=1)


assert env.spec.max_episode_steps == 500 and env.spec.reward_threshold == 475
assert np.isclose(np.degrees(env.unwrapped.theta_threshold_radians), 12)
assert collapses(one_step).mean() > 0.5, collapses(one_step)
assert (peak_q(one_step) > 100).mean() > 0.5, peak_q(one_step)
assert late_return(one_step).max() > 300 and np.ptp(late_return(one_step)) > 200
same = {"steps": 40_000, "lr": rl.decay(0.01, 0), "epsilon": rl.decay(1, 0.05, over=0.2)}
assert same.items() <= rl.dqn.defaults.items()

# %% [markdown] tags=["slide"]
# It does learn, and some seeds end well. But you could not rely on it, for two reasons.
#
# 1. **It forgets.** Most seeds learn to last 100 steps or more, and later lose over two thirds of their score. Where they finish is a matter of luck.
# 2. **It believes the impossible.** Most seeds, at some point, predict values above the bound. A line that drops off the bottom is just as wrong, since every step pays 1.
#
# Lesson 03 showed where to look. A table changes one entry at a time, but in a network every update moves the values of *all* states. It disturbs states that we are not learning about just now, and it moves the very target that we are aiming at. We will take these in turn.

# %% [markdown]
# ## The replay buffer
#
# One step of CartPole is a fiftieth of a second, so each state is nearly the same as the one before. The network gets a long run of lessons about one small corner of the problem, and nothing reminds it of the rest. It is like revising for an exam by reading only the latest page of your notes.
#
# The remedy is **experience replay**: keep the steps, and learn from a **batch** of them drawn at random. You met the idea in Dyna-Q, which also learned again from remembered steps. Old steps are still good because Q-learning's target takes the *best* next action, whichever policy was acting at the time.
#
# Memory is finite, so the buffer is a ring. It has a column for each field of a step. `added` counts the steps so far, and `added % size` is the row to write next: after the last row comes row 0 again, and the oldest step is lost. (In `(size, *field.shape)`, the star spreads a shape out: with a state of shape `(4,)` that is `(size, 4)`.)

# %% tags=["paste", "slide"]
from rlcourse.algorithms.replay import ReplayBuffer

# %% [markdown] tags=["slide"]
# Let us fill one by hand. The player is a rule of thumb: push the way the pole is falling, but act at random four times in ten. The `example` is a dummy step, which tells the buffer the shape and type of each field: state, action, reward, next state, terminated and truncated.

# %%
rng = np.random.default_rng(SEED)
state, _ = env.reset(seed=SEED)
zero = np.float32(0)
buffer = ReplayBuffer(5000, example=(state, np.int64(0), zero, state, zero, zero))

for _ in range(5000):
    position, velocity, angle, spin = state
    action = rng.integers(2) if rng.random() < 0.4 else int(angle + spin > 0)
    next_state, reward, terminated, truncated, _ = env.step(action)
    buffer.add((state, action, reward, next_state, terminated, truncated))
    state = env.reset()[0] if terminated or truncated else next_state

# %% [markdown] tags=["slide"]
# **Predict.** We plot the cart's position and velocity for all 5,000 steps in grey. What shape will the latest 128 make? And 128 drawn at random?

# %%
states = buffer.columns[0]
batches = {"The latest 128": buffer.latest_rows(128), "128 at random": buffer.random_rows(128, rng)}

_, axes = plt.subplots(1, 2, figsize=(11, 3.6), sharey=True)
for ax, (title, rows) in zip(axes, batches.items(), strict=True):
    ax.scatter(states[:, 0], states[:, 1], s=4, color="lightgrey")
    ax.scatter(states[rows, 0], states[rows, 1], s=16)
    ax.set(title=title, xlabel="cart position", ylabel="cart velocity")

# %% tags=["claim"]
assert env.unwrapped.tau == 1 / 50
gaps = {
    title: np.median(np.abs(np.diff(states[rows, 0]))) for title, rows in batches.items()
}  # in position, from one member of the batch to the next
assert gaps["128 at random"] > 5 * gaps["The latest 128"], gaps

# %% [markdown]
# The latest steps lie side by side along the cart's last trail or two, and say nothing about anywhere else. The random ones are a fair sample of everything that the player has seen, so an update that suits them has to suit the whole picture.

# %% [markdown]
# ## Learning from a batch
#
# For each of the $B$ steps $(s, a, r, s')$ in a batch we work out a target $y$, and the loss is the mean squared TD error:
#
# $$y = r + \gamma \max_{a'} Q(s', a'; \theta^-), \qquad\qquad L(\theta) = \frac{1}{B} \sum \big(y - Q(s, a; \theta)\big)^2 .$$
#
# As ever, $y$ is just $r$ if the episode terminated. After the semicolon comes the set of weights that gives the value. $\theta$ belongs to the network that acts and learns, called `online`, and $\theta^-$ to a copy of it, called `frozen`.
#
# Why keep a copy? That is the next section. For now we refresh it after every **update**, or step of the optimiser (`target_every=1`), so you can read the two as the same network.

# %% tags=["paste"]
from rlcourse.algorithms.dqn import dqn_target

# %% [markdown] tags=["slide"]
# The loss itself is four lines. Its `target` is the function that works out $y$, and `torch.no_grad()` does the job that `.detach()` did before: no gradient flows through $y$.
#
# Above the loss are its default settings, which name the `QNetwork`, `ReplayBuffer` and `dqn_target` in your cells. Edit any of them, run its cell, and the next experiment uses your version.

# %% tags=["paste", "slide"]
from rlcourse.algorithms.dqn import dqn

# %% [markdown] tags=["slide"]
# **Predict.** Every fourth step, the agent now learns from 128 replayed steps. Which of the two troubles will that cure: the forgetting, the impossible values, both or neither?

# %%
replay_only = rl.train(dqn, env, seeds=seeds, target_every=1)
show_seeds(replay_only, "C1")
print(f"Peak Q of the median seed: {np.median(peak_q(replay_only)):,.0f}")


# %% tags=["claim"]
def early_return(runs):
    steps, curves = runs.curves(smooth=5)
    return curves[:, (steps > 8000) & (steps < 16_000)].mean()


assert early_return(replay_only) > early_return(one_step) + 50, early_return(replay_only)
assert np.median(peak_q(replay_only)) > 10_000, peak_q(replay_only)
assert collapses(replay_only).any()

# %% [markdown] tags=["slide"]
# Neither is cured. Replay does get more out of each step, and returns rise much sooner. But seeds still collapse, and the values are far worse than before: the typical seed believes in more than 10,000, in a world where nothing is worth more than 100.
#
# How can an agent with such values balance a pole at all? To act, it only has to know which of its two numbers is larger. That is why the return alone is a poor health check, and why we keep looking at Q.

# %% [markdown]
# ## The target network
#
# Follow one update. The target is $1 + \gamma \max_{a'} Q(s', a')$, a little above the prediction, so we raise $Q(s, a)$. But $s'$ is almost the same state as $s$, and shares its weights, so $Q(s', a')$ rises too. It may even rise *more*. Now the target is higher, so we raise $Q(s, a)$ again. The network is chasing a target that it pushes away itself, as in Baird's counterexample from lesson 03.
#
# The remedy is to make the target stand still. Leave `frozen` alone for `target_every` updates, and only then copy the online weights into it: $\theta^- \leftarrow \theta$. This slow copy is the **target network**.
#
# To see what it does, take away the cart, and learn only from the 5,000 steps in our buffer. The loop below is the learning half of what `rl.train` does: draw a batch, descend the loss, and now and then copy the weights, which in torch is `frozen.load_state_dict(online.state_dict())`.


# %% tags=["setup"]
def as_batch(buffer, rows):
    """These rows of the buffer, as a tensor for each field."""
    return rl.Batch._make(torch.from_numpy(column[rows]) for column in buffer.columns)


# %% tags=["slide"]
def rehearse(target_every):
    """Make 300 updates from the buffer, and return the batch's mean max Q after each."""
    torch.manual_seed(SEED)
    online = QNetwork(inputs=4, actions=2, hidden=(64, 64))
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters(), lr=0.01)
    believed = []
    for update in range(1, 301):
        rows = buffer.random_rows(128, rng)
        batch = as_batch(buffer, rows)
        optimizer.zero_grad()
        dqn(online, frozen, batch, 0.99, dqn_target).backward()
        optimizer.step()
        if update % target_every == 0:
            frozen.load_state_dict(online.state_dict())
        believed.append(online(batch.state).amax(dim=1).mean().item())
    return believed


# %% [markdown] tags=["slide"]
# **Predict.** Q starts near 0 and every reward is 1. With a copy every 50 updates, about how high is Q after 300?

# %%
beliefs = {period: rehearse(period) for period in (1, 50)}

_, axes = plt.subplots(1, 2, figsize=(11, 3.6))
for ax, period, colour in zip(axes, beliefs, ["C1", "C0"], strict=True):
    ax.plot(beliefs[period], color=colour)
    ax.set(title=f"target_every = {period}", xlabel="updates", ylabel="predicted max Q")

# %% tags=["claim"]
assert max(beliefs[1]) > 1000, max(beliefs[1])
stairs = np.array(beliefs[50]).reshape(6, 50)[:, -10:].mean(axis=1)
assert np.allclose(np.diff(stairs), 1, atol=0.5) and 5 < stairs[-1] < 7, stairs

# %% [markdown] tags=["slide"]
# Compare the two vertical axes. With a target that moves at every update, Q shoots past 1,000 within 300 updates. With a frozen one it climbs a staircase, overshooting and then settling on each stair. There are six stairs of 50 updates, each about one reward high, so it reaches about 6.
#
# You have seen that staircase before. Between copies, the network fits fixed targets, "1 plus what the old network says comes next". That is one sweep of lesson 01's value iteration, done approximately. Each copy starts the next sweep, and lets the values see one step further ahead.
#
# It also shows the price. News travels back one step for each copy, so a target network makes learning steadier *and slower*.

# %% [markdown] tags=["slide"]
# **Predict.** Now put the cart back, with both replay and the target network. That is DQN. Will Q stay under 100?

# %%
both = rl.train(dqn, env, seeds=seeds)
show_seeds(both, "C0")
print(f"Peak Q of the median seed: {np.median(peak_q(both)):,.0f}")

# %% tags=["claim"]
assert 100 < np.median(peak_q(both)) < 150, peak_q(both)
assert early_return(both) < early_return(replay_only), early_return(both)
assert late_return(both).mean() > 350, late_return(both)
assert collapses(both).any()

# %% [markdown] tags=["slide"]
# Nearly. The values now climb steadily and level off close to the bound. The typical seed still peaks somewhat *above* 100. Hold on to that: values that come out too high are the subject of the next lesson.
#
# The return rises more slowly than with replay alone, and seeds still crash along the way. DQN is not a smooth learner. What has changed is that they recover, and most finish high.

# %% [markdown]
# ## The whole of DQN on one page
#
# `rl.train` has been running the loop for us, and there is no more to it than five moves: **act, store, sample, descend, copy**. Here they are in one function. You have met every part.
#
# One word is new. **`yield`** is like `return`, except that the function only *pauses*, and later goes on from the same line with all its variables. So `while True` does not run for ever. After each step the loop hands out its network, and whoever called it decides whether it goes on. `settings.lr` and the rest always hold their present values, however a schedule or a slider has moved them.


# %% tags=["setup", "slide"]
def dqn_loop(env, settings, rng):
    state, _ = env.reset()
    online = QNetwork(len(state), env.action_space.n, settings.hidden)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    zero = np.float32(0)
    buffer = ReplayBuffer(settings.buffer_size, (state, np.int64(0), zero, state, zero, zero))
    steps = updates = 0
    while True:
        values = online(torch.tensor(state)).tolist()                             # 1. Act
        action = rl.epsilon_greedy(values, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        buffer.add((state, action, reward, next_state, terminated, truncated))    # 2. Store
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            rows = buffer.random_rows(settings.batch_size, rng)                   # 3. Sample
            loss = dqn(online, frozen, as_batch(buffer, rows), settings.gamma, dqn_target)
            optimizer.param_groups[0]["lr"] = settings.lr                         # 4. Descend
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            updates += 1
            if updates % settings.target_every == 0:                              # 5. Copy
                frozen.load_state_dict(online.state_dict())
        yield online


# %% [markdown] tags=["slide"]
# `rl.train` and `rl.lab` take such a loop just as they take a loss. So we can check that nothing was hidden from you.
#
# **Predict.** We give the same seed to `dqn` and to `dqn_loop`, for 700 steps, which make 51 updates. How close will their Q-values be?

# %%
brief = {"seeds": [SEED], "steps": 700, "lr": 0.001, "epsilon": 0.5, "target_every": 20}
pair = [rl.train(algorithm, env, **brief).agents[0] for algorithm in (dqn, dqn_loop)]
for name, trained in zip(["dqn", "dqn_loop"], pair, strict=True):
    print(f"{name:>8}:", trained.q_values(observation).round(3))

# %% [markdown]
# The same, apart from rounding. We go on passing `dqn`, because `rl.train` can then update all the seeds in one batch, which is several times quicker. When you want to change the *order* of things, edit `dqn_loop` and pass that.

# %% tags=["claim"]
assert len(range(500, 701, 4)) == 51
assert np.allclose(pair[0].q_values(observation), pair[1].q_values(observation), atol=0.01)

# %% [markdown]
# ## The lab
#
# Here is one DQN agent, running your code. Press **Play**. It takes 1,000 steps a second, so the cart is a blur: slow it to 30 a second whenever you want to watch it balance. ε falls by itself over the first 8,000 steps unless you take hold of it, and `lr` stays where you put it.

# %% tags=["lab"]
rl.lab(dqn, env, seed=SEED, lr=0.005, speed=1000).run(600)

# %% [markdown] tags=["slide"]
# **Try this.**
#
# 1. Play for 20 seconds. The return starts near 20 and passes 100, while max Q creeps up toward the dashed bound.
# 2. Drag **target every** down to 1, then Reset and Play. Within 8,000 steps Q is far above the bound, which the return alone would not have told you.
# 3. Put **target every** back near 50 and drag **γ** to 0.9. Work out the new bound, then Reset and Play: Q levels off close to 10.
#
# The **replay** box switches to learning from the latest 128 steps. Try it, but be slow to judge from one bumpy seed. That question needs the next experiment.

# %% tags=["picture"]
assert max(shown.run(19_400).activity.first.returns) > 100


# %% tags=["claim"]
def as_in_the_lab(steps, **moved):
    epsilon = rl.decay(1, 0.05, over=8000 / steps)
    return rl.train(dqn, env, seeds=seeds[:3], steps=steps, lr=0.005, epsilon=epsilon, **moved)


untouched = as_in_the_lab(12_000)
assert 15 < np.mean([returns[:20] for returns in untouched.returns]) < 30
assert np.median(untouched.curves(smooth=5)[1].max(axis=1)) > 100
assert 20 < np.median(peak_q(untouched)) < 100, peak_q(untouched)
assert np.median(peak_q(as_in_the_lab(8000, target_every=1))) > 500
short_sighted = as_in_the_lab(8000, gamma=0.9)
assert 8 < np.median([values[-1] for values in short_sighted.values]) < 12

# %% [markdown]
# ## Which part does the work?
#
# An **ablation** takes parts out of a working system to see which ones it needs. Two parts make four combinations, called the experiment's *arms*, and we have trained two of them.
#
# Taking replay out needs some care. Our first agent learned from one step at a time, so it differs from DQN in its batch size too. To be fair, `replay=False` keeps batches of 128, and makes them the *latest* 128 steps.
#
# **Predict.** Rank the four by their final score. Is each part worth something without the other?

# %%
arms = {
    "both (DQN)": both,
    "replay only": replay_only,
    "target network only": rl.train(dqn, env, seeds=seeds, replay=False),
    "neither": rl.train(dqn, env, seeds=seeds, replay=False, target_every=1),
}

# %% [markdown] tags=["slide"]
# We score each finished agent on three fresh episodes with no exploration. Gymnasium counts 475 as solving CartPole. In both plots a dot is one seed. The bar is a 95% interval for the mean, and its formula does not know that scores stop at 500, so it can reach past that.


# %%
def report(arms, bound):
    """Draw each arm's greedy return and peak Q, and return the scores."""
    scores = {name: runs.evaluate(episodes=3) for name, runs in arms.items()}
    _, (left, right) = plt.subplots(1, 2, figsize=(11, 1.4 + 0.6 * len(arms)), sharey=True)
    rl.plot_scores(scores, "greedy return", left).set_title("Seeds, mean and 95% interval")
    for row, (name, runs) in enumerate(arms.items()):
        right.plot(peak_q(runs), row + np.linspace(-0.15, 0.15, len(runs.seeds)), "o", alpha=0.6)
        mean, low, high = rl.interval(scores[name])
        solved = f"{(scores[name] >= 475).sum()} of {len(runs.seeds)} solved"
        print(f"{name:<20} {mean:3.0f} ({low:.0f} to {high:.0f}), {solved}")
    right.axvline(bound, color="black", linestyle="--")
    right.set(title=f"Against the bound of {bound}", xlabel="peak Q", xscale="log")
    right.set_xlim(left=10)
    return scores


# %% tags=["slide"]
scores = report(arms, bound=100)

# %% tags=["claim"]
means = {name: each.mean() for name, each in scores.items()}
peaks = {name: np.median(peak_q(runs)) for name, runs in arms.items()}
assert max(means, key=means.get) == "both (DQN)", means
assert (scores["both (DQN)"] >= 475).mean() >= 0.5, scores["both (DQN)"]
assert min(means.values()) > 100, means
weaker = [late_return(runs) for runs in arms.values() if runs is not both]
assert np.mean(weaker) < late_return(one_step).mean() + 175, np.mean(weaker)
assert max(peaks["both (DQN)"], peaks["target network only"]) < 150, peaks
assert min(peaks["replay only"], peaks["neither"]) > 500, peaks

# %% [markdown] tags=["slide"]
# Read the right-hand plot first, because it is the clearer. With a target network, the typical seed's Q stays near the bound. Without one it goes many times higher, with or without replay.
#
# On return, the two parts together come first, and usually solve the task. The other three all learn something, but their seeds are scattered widely. Look at how wide their intervals are before you rank them: twelve seeds are too few for that. Nor do those three finish clearly above the one-step agent of our first figure.
#
# So at these settings it is the *pair* that works. It is tempting to stop here and call that a law.

# %% [markdown]
# ## The settings matter
#
# Here is a classic CartPole recipe, from the textbook *Hands-on Reinforcement Learning*. (The book stops its episodes at 200 steps. We keep our 500.) It has one hidden layer, a smaller learning rate, hardly any exploration, and an update at every step. Its γ is 0.98, so the bound is 50.
#
# **Predict.** We run it with its target network, and without. Will Q explode again?

# %%
classic = {"hidden": (128,), "lr": 0.002, "gamma": 0.98, "epsilon": 0.01, "steps": 20_000}
classic.update(buffer_size=10_000, warmup=500, batch_size=64, train_every=1)

classic_arms = {
    "both (DQN)": rl.train(dqn, env, seeds=seeds[:8], target_every=10, **classic),
    "replay only": rl.train(dqn, env, seeds=seeds[:8], target_every=1, **classic),
}

# %% tags=["slide"]
classic_scores = report(classic_arms, bound=50)

# %% tags=["claim"]
for name, runs in classic_arms.items():
    assert classic_scores[name].mean() > 100, classic_scores
    assert np.median(peak_q(runs)) < 150, peak_q(runs)
classic_peaks = [np.median(peak_q(runs)) for runs in classic_arms.values()]
assert 0.5 < classic_peaks[1] / classic_peaks[0] < 2, classic_peaks

# %% [markdown]
# No explosion. Both versions learn, and their values peak at about the same height. The part that kept Q in check a moment ago now has little to do. As for return, eight seeds give wide intervals, and which mean is ahead can change with `SEED`.
#
# An ablation tells you what a part does *at the settings you ran*. Think of a target network as insurance: it costs some speed, and you find out whether you needed it by looking at Q.

# %% [markdown]
# ## Watch it balance
#
# Back to our main experiment. Here is the first seed's DQN agent, playing greedily. Watch the two bars as well as the pole. They are tall and almost level: one push rarely decides an episode, so the whole policy lives in the small gap between two large numbers. Their height may well be *above* the bound of 100. That is the overestimate that we saw earlier. It lifts both bars alike, so the agent still chooses well.

# %% tags=["slide"]
rl.watch(both.agents[0], env, seed=SEED)

# %% tags=["claim"]
upright = [env.reset(seed=seed)[0] for seed in seeds]
q = np.array([[agent.q_values(start) for start in upright] for agent in both.agents])
assert np.median(q) > 50 and np.median(np.ptp(q, axis=2)) < 0.05 * np.median(q), q
assert (q.max(axis=(1, 2)) > 100).any(), q

# %% [markdown]
# ## Exercises
#
# ### Exercise 1 (warm-up): what is a long life worth?
#
# The bound is for a pole that never falls. Write `worth(steps, gamma)`: the discounted return of an episode that lasts exactly `steps` steps. Before you run it, guess how much more 500 steps are worth than 200, at γ = 0.99.
#
# <details><summary>Hint</summary>
#
# The rewards count for $1, \gamma, \gamma^2, \dots$, and there are `steps` of them. Your function should work at γ = 1 too.
#
# </details>


# %% tags=["exercise"]
def worth(steps, gamma):
    """The discounted return of `steps` rewards of 1."""
    ### BEGIN SOLUTION
    return sum(gamma**t for t in range(steps))
    ### END SOLUTION


if lesson_05.check_worth(worth):
    for lasted in 20, 200, 500:
        print(f"{lasted:3} steps are worth {worth(lasted, 0.99):.1f}")

# %% [markdown] tags=["solution"]
# Lasting 500 steps is worth only about 13 more than lasting 200. Much of the difference between a fair agent and a perfect one lies beyond the horizon that γ lets it see.

# %% tags=["claim"]
assert round(worth(500, 0.99) - worth(200, 0.99)) == 13

# %% [markdown]
# ### Exercise 2: two bugs in a target
#
# This target function runs without complaint, and has two bugs. Both are common in real code. Mend them, and say to yourself what each would do to an agent. `torch.where(over, a, b)` takes `a` in the rows where `over` is true, and `b` in the others.
#
# <details><summary>Hint</summary>
#
# With this code, would `target_every` make any difference? And is a pole that is still upright at step 500 worth nothing from then on?
#
# </details>


# %% tags=["exercise"]
def my_target(online, frozen, batch, gamma):
    """The DQN target for each step of the batch."""
    ### BEGIN SOLUTION
    best_next = frozen(batch.next_state).amax(dim=1)
    over = batch.terminated.bool()
    ### STARTER
    # best_next = online(batch.next_state).amax(dim=1)
    # over = (batch.terminated + batch.truncated).bool()
    ### END SOLUTION
    return torch.where(over, batch.reward, batch.reward + gamma * best_next)


lesson_05.check_target(my_target)

# %% [markdown] tags=["solution"]
# Asking `online` for the next value leaves `frozen` unused, so this is our "replay only" agent whatever `target_every` says. Treating truncation as the end gives a well-balanced pole a target of 1 at step 500. The state holds no clock, so the network cannot tell that step from the ones before it, and the false target pulls on their values too.


# %% tags=["claim"]
def asks_online(online, frozen, batch, gamma):
    return dqn_target(online, online, batch, gamma)


twins = [
    rl.train(dqn, env, seeds[:1], steps=560, **change).agents[0].q_values(observation)
    for change in ({"target": asks_online}, {"target_every": 1})
]
assert np.allclose(*twins, rtol=1e-3), twins

# %% [markdown]
# ### Exercise 3: find a step in the ring
#
# Say that the newest step in a buffer has *age* 0, the one before it age 1, and so on. Given an array of ages, return the rows where those steps are kept.
#
# <details><summary>Hint</summary>
#
# Draw a ring of 5 rows and add 7 steps to it with a pencil. You need `buffer.added`, `buffer.size` and `%`.
#
# </details>


# %% tags=["exercise"]
def rows_of(buffer, ages):
    """The row of the buffer that holds the step of each age."""
    ### BEGIN SOLUTION
    return (buffer.added - 1 - ages) % buffer.size
    ### END SOLUTION


lesson_05.check_rows_of(rows_of)

# %% [markdown]
# ### Exercise 4 (challenge): a buffer that favours the recent
#
# Replay treats all ages alike, and `replay=False` uses only the youngest. Build something in between. `RecentBuffer` inherits everything from `ReplayBuffer`, and replaces only `random_rows`: for each place in the batch, draw *two* steps at random and keep the younger. Once it passes the check, the cell trains DQN with your buffer. Predict first: will it beat plain replay?
#
# <details><summary>Hint</summary>
#
# Call `rng.integers(len(self), size=batch_size)` twice, and treat the numbers as ages. Then use `np.minimum` and your `rows_of`. Work on whole arrays: a loop would make training slow.
#
# </details>


# %% tags=["exercise"]
class RecentBuffer(ReplayBuffer):
    def random_rows(self, batch_size, rng):
        """Each row is the younger of two drawn at random."""
        ### BEGIN SOLUTION
        one = rng.integers(len(self), size=batch_size)
        other = rng.integers(len(self), size=batch_size)
        return rows_of(self, np.minimum(one, other))
        ### END SOLUTION


if lesson_05.check_recent_buffer(RecentBuffer):
    recent = rl.train(dqn, env, seeds=seeds[:8], buffer=RecentBuffer)
    report({"plain replay": both, "favour the recent": recent}, bound=100)

# %% [markdown] tags=["solution"]
# It learns, and Q stays near the bound, but do not expect a gain. A good agent seldom falls, so its recent steps have little to say about falling. Before you call either buffer the winner, see whether the intervals are clear of each other, and whether they stay so with another `SEED`.

# %% tags=["claim"]
assert late_return(recent).mean() > 200, late_return(recent)
assert np.median(peak_q(recent)) < 200, peak_q(recent)

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# Why draw a batch at random from the buffer, and not take the latest 128 steps?
#
# - [ ] Old steps are more accurate than new ones
#   Every step is a true record of what the world did, whatever its age.
# - [x] Neighbouring steps are nearly alike
#   They show the network one corner of the problem, and fitting it disturbs the rest.
# - [ ] It makes the agent explore
#   That is ε's job. Replay chooses what to learn from, not which action to try.

# %% [markdown] tags=["quiz"]
# When do the frozen weights θ⁻ change?
#
# - [ ] At every update, by gradient descent
#   That is θ. The optimiser is never given the frozen weights.
# - [ ] Never
#   Then the network would learn one backup of its random first guess, and stop there.
# - [x] Every `target_every` updates, by a copy of θ
#   Between copies, each stored step has a target that stands still.

# %% [markdown] tags=["quiz"]
# With γ = 0.99, a CartPole agent scores 500 and predicts Q = 3,000. What do you conclude?
#
# - [x] Its values are wrong, though it ranks the two actions well enough
#   No true value is above 1 / (1 − γ) = 100, but acting needs only the larger of two.
# - [ ] It has learned to balance for about 3,000 steps
#   Q is discounted. Balancing for ever is worth 100.
# - [ ] Its values are right, since the score is perfect
#   Add 2,900 to every Q-value and the agent acts exactly as before.

# %% [markdown] tags=["quiz"]
# A step in the buffer came from an old, clumsy policy. May Q-learning still use it?
#
# - [ ] No: its target would describe the old policy
#   That would be so for SARSA, whose target uses the action that was taken next.
# - [x] Yes: the target takes the best next action, whoever was acting
#   The step says what the world does after s and a, and the world has not changed.
# - [ ] Yes: the buffer also stores the target from that time
#   It stores only the step. The target is worked out afresh each time that it is drawn.

# %% [markdown] tags=["quiz"]
# At one setting, removing the target network does not lower the return. What follows?
#
# - [ ] Target networks are useless
#   At this lesson's default settings, removing it sent Q into the thousands.
# - [ ] The experiment must have a bug
#   It can really happen: a target network buys steadiness, and pays for it in speed.
# - [x] At that setting, on that problem, the return did not need it
#   An ablation speaks for the settings that it was run at. Try others, and look at Q.

# %% [markdown]
# ## Recap
#
# - When the exact answer is out of reach, look for a **bound**. On CartPole no true value is above $1/(1-\gamma)$.
# - A network that learns from each step as it comes forgets, and chases its own predictions.
# - A **replay buffer** keeps recent steps in a ring. Random batches from it are varied, and use each step many times.
# - A **target network** is a copy that is refreshed only now and then. It holds the targets still, at some cost in speed.
# - **DQN** is Q-learning with a deep network and both of these. Its loop is: act, store, sample, descend, copy.
# - A good return does not prove good values, and an **ablation** speaks only for the settings that it was run at.

# %% [markdown]
# ## Further reading
#
# - Mnih et al., *Playing Atari with Deep Reinforcement Learning* (2013), introduced DQN, with replay. The target network came in their *Human-level control through deep reinforcement learning* (Nature, 2015), which has this lesson's ablation on Atari games.
# - Lin, *Self-improving reactive agents based on reinforcement learning, planning and teaching* (Machine Learning, 1992), is the source of experience replay.
# - Zhang, Shen and Yu, *Hands-on Reinforcement Learning*: the chapter on DQN has the classic recipe.
# - Sutton and Barto, *Reinforcement Learning: An Introduction*, 2nd edition, sections 11.3 and 16.5.
# - van Hasselt et al., *Deep Reinforcement Learning and the Deadly Triad* (2018), uses the same bound to measure how often DQN's values run away.
#
# Even with both remedies, our agents believed in a little more than 100. One cause of such optimism is hiding in the `max` of the target, and lesson 06 tracks it down.
