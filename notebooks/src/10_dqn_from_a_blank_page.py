# %% [markdown]
# # 10 · DQN from a blank page
#
# A friend has a problem for you, and a computer with gymnasium and torch on it. Our package is not there. Could you write the agent?
#
# So far you have edited the parts of DQN while we held the rest. Today every line is yours. You will write five short functions, each with a check, and leave with one file that needs nothing from this course. You need lessons 05 and 06.
#
# By the end you will be able to
#
# - write a Double DQN from nothing: network, acting, memory, update and loop;
# - steer your own loop with the sliders, and test it with the probes and over many seeds;
# - find the same five parts in CleanRL and Stable-Baselines3.

# %% tags=["setup", "slide"]
import rlcourse as rl  # first, so that Interrupt cannot break the slow imports below

import copy
import sys
from collections import deque
from types import SimpleNamespace

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import torch
from torch import nn

from rlcourse.exercises import lesson_10

SEED = 0
rl.use_style()
torch.set_num_threads(1)  # quickest for networks as small as ours

# %% [markdown]
# ## The plan
#
# The world is CartPole again. Before you read on, try to list what a DQN agent does between one push and the next.
#
# | Stage | You write | Which answers |
# |---|---|---|
# | 1 | `make_network` | What holds the Q-values? |
# | 2 | `act` | Which action shall I take now? |
# | 3 | `sample` | Which old steps shall I learn from? |
# | 4 | `update` | How do the weights change? |
# | 5 | `my_dqn` | In which order does it all happen? |
#
# Each check tests one stage alone, so a mistake in one cannot hide in another. The lab and the experiments wait until all five have passed. Try each stage before you open its hint or look back at lesson 05. If you use anything from `rl` in these five functions, your file will not stand alone.

# %% [markdown] tags=["slide"]
# Most bugs in a DQN are bugs of *type* and *shape*, so first look at what the world really gives you.
#
# **Predict.** Which of the three is already a tensor: the state, the reward or the `terminated` flag?

# %%
cartpole = gym.make("CartPole-v1")
cartpole.reset(seed=SEED)
seen, paid, fell, out_of_time, info = cartpole.step(0)

print("state:     ", type(seen).__name__, "of", seen.dtype, "with shape", seen.shape)
print("reward:    ", type(paid).__name__, "which numpy would store as", np.array([paid]).dtype)
print("terminated:", type(fell).__name__)

# %% [markdown]
# None of them. A network wants tensors of `float32`, and will not take `float64`. Choosing an entry from a row needs whole numbers, `int64`. And `1 - terminated` needs a number, which a `bool` tensor is not. You will meet all three below.

# %% tags=["claim"]
import pytest

assert not any(map(torch.is_tensor, (seen, paid, fell))) and seen.dtype == np.float32
with pytest.raises(RuntimeError):
    nn.Linear(4, 2)(torch.tensor(seen).double())
with pytest.raises(RuntimeError):
    1 - torch.tensor([fell])

# %% [markdown]
# ## Five stages
#
# ### Exercise 1 (warm-up): the network
#
# Return a network that turns `inputs` numbers into one Q-value for each of `actions` actions. Give it two hidden layers of 64, each followed by a ReLU.
#
# <details><summary>Hint</summary>
#
# `nn.Sequential(a, b, c)` feeds each layer's output to the next. You need `nn.Linear(numbers_in, numbers_out)` three times, and `nn.ReLU()` twice. Why must no ReLU come last?
#
# </details>


# %% tags=["exercise"]
def make_network(inputs, actions):
    """States in, and one Q-value out for each action."""
    ### BEGIN SOLUTION
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, actions)
    )
    ### END SOLUTION


lesson_10.check_make_network(make_network)

# %% [markdown]
# ### Exercise 2 (core): acting
#
# With probability `epsilon` return any action, each equally likely. Otherwise return $\arg\max_a Q(s, a)$. `state` is one numpy array, as the world gives it, and the action must be a whole number, not a tensor. There are as many actions as Q-values.
#
# `rng` is a numpy generator: `rng.random()` is a number from 0 to 1, and `rng.integers(n)` is one of 0 to n − 1.
#
# <details><summary>Hint</summary>
#
# `network(torch.tensor(state))` gives the state's Q-values, and their `len` is the number of actions. Nothing is learned here, so work them out under `with torch.no_grad():`. `int(...)` turns a tensor of one number into a plain number.
#
# </details>


# %% tags=["exercise"]
def act(network, state, epsilon, rng):
    """An ε-greedy action."""
    ### BEGIN SOLUTION
    with torch.no_grad():
        values = network(torch.tensor(state))
    if rng.random() < epsilon:
        return int(rng.integers(len(values)))
    return int(values.argmax())
    ### END SOLUTION


lesson_10.check_act(act)

# %% [markdown]
# ### Exercise 3 (core): the memory
#
# Python has a ring buffer built in. `deque(maxlen=1000)` is like a list that drops its oldest item when a 1,001st is appended. Our `memory` is a deque of steps, and each step is a tuple `(state, action, reward, next_state, terminated)`.
#
# Draw `batch_size` steps at random, each equally likely; a step may come up twice. Return five tensors in that same order. The states and next states have shape `[batch_size, inputs]`, and the rest `[batch_size]`. The actions must be `torch.int64`, and the other four `torch.float32`.
#
# <details><summary>Hint</summary>
#
# `rng.integers(len(memory), size=batch_size)` says which steps to take. Draw them *once*, or the five tensors will describe different steps. `zip(*steps)` hands each step to `zip` as a separate argument, and so turns a list of rows into five columns. `torch.tensor(np.array(column))` makes a column a tensor, and `.float()` makes that `float32`.
#
# </details>


# %% tags=["exercise"]
def sample(memory, batch_size, rng):
    """States, actions, rewards, next states and terminated flags of some random steps."""
    ### BEGIN SOLUTION
    steps = [memory[i] for i in rng.integers(len(memory), size=batch_size)]
    columns = [torch.tensor(np.array(column)) for column in zip(*steps, strict=True)]
    states, actions, rewards, next_states, terminated = columns
    return states, actions.long(), rewards.float(), next_states, terminated.float()
    ### END SOLUTION


lesson_10.check_sample(sample)

# %% [markdown]
# ### Exercise 4 (core): the update
#
# `batch` is what your `sample` returns. Take one step of `optimizer` down the mean squared TD error, with the Double target of lesson 06:
#
# $$a^* = \arg\max_{a'} Q_{\text{online}}(s', a') \qquad y = r + \gamma\,(1 - \text{terminated})\; Q_{\text{frozen}}(s', a^*)$$
#
# $$\text{loss} = \operatorname{mean}\Big[\big(y - Q_{\text{online}}(s, a)\big)^2\Big]$$
#
# <details><summary>Hint</summary>
#
# With `rows = torch.arange(len(actions))`, the expression `q[rows, actions]` takes one entry from each row of `q`. Work out $y$ under `torch.no_grad()`. A step of descent is three calls: `optimizer.zero_grad()` forgets the last gradient, `loss.backward()` finds the new one, and `optimizer.step()` moves the weights.
#
# </details>


# %% tags=["exercise"]
def update(online, frozen, optimizer, batch, gamma):
    """One step of gradient descent on the batch."""
    ### BEGIN SOLUTION
    states, actions, rewards, next_states, terminated = batch
    rows = torch.arange(len(actions))
    with torch.no_grad():
        chosen = online(next_states).argmax(dim=1)
        y = rewards + gamma * (1 - terminated) * frozen(next_states)[rows, chosen]
    loss = ((y - online(states)[rows, actions]) ** 2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    ### END SOLUTION


lesson_10.check_update(update)

# %% [markdown]
# ### A loop that can pause
#
# A training loop usually runs to its end, and nothing can reach it on the way. Ours will **`yield`** after each step, as in lesson 05: it hands its network out and pauses, with all its variables kept. Whoever is running it calls `next` to let it take one more step.
#
# **Predict.** This loop reads `settings.size` each time round. What will the three calls print?


# %%
def walk(settings):
    position = 0
    while True:
        position += settings.size
        yield position


stride = SimpleNamespace(size=1)  # an object that holds whatever names you give it
walker = walk(stride)
print(next(walker), next(walker))
stride.size = 10
print(next(walker))

# %% [markdown]
# 1 and 2, and then 12. We changed a setting during a pause, and the loop saw the change. That is all that a slider or a schedule does. It works only if the loop reads the setting *again each time*, and does not copy it into a variable at the start.

# %% tags=["claim"]
assert next(walker) == 22

# %% [markdown]
# ### Exercise 5 (challenge): the loop
#
# `env` is already seeded, so reset it with no seed to get the first `state`. Make an `online` network, whose sizes are `len(state)` and `env.action_space.n`, and a `frozen` copy of it. Make an Adam optimiser for `online`, and a memory of `settings.buffer_size` steps. Then do this for ever, reading each setting afresh, as `walk` does:
#
# 1. **Act** with `settings.epsilon`, and step `env`.
# 2. **Store** the step, and move on to the next state. If the episode is over, for either reason, reset `env`.
# 3. Once `settings.warmup` steps have been taken, at every `settings.train_every`-th step: set `optimizer.param_groups[0]["lr"]` to `settings.lr`, **sample** `settings.batch_size` steps, and **update** with `settings.gamma`.
# 4. After every `settings.target_every` updates, **copy** `online` into `frozen`.
# 5. `yield online`.
#
# <details><summary>Hint</summary>
#
# You need `copy.deepcopy(online)`, `torch.optim.Adam(online.parameters())` and `frozen.load_state_dict(online.state_dict())`. Keep two counts, one of steps and one of updates. `env.reset()` returns a pair.
#
# </details>


# %% tags=["exercise"]
def my_dqn(env, settings, rng):
    """Learn for ever, and yield the network after each step."""
    ### BEGIN SOLUTION
    state, _ = env.reset()
    online = make_network(len(state), env.action_space.n)
    frozen = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters())
    memory = deque(maxlen=settings.buffer_size)
    steps = updates = 0
    while True:
        action = act(online, state, settings.epsilon, rng)
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, terminated))
        state = env.reset()[0] if terminated or truncated else next_state
        steps += 1
        if steps >= settings.warmup and steps % settings.train_every == 0:
            optimizer.param_groups[0]["lr"] = settings.lr
            batch = sample(memory, settings.batch_size, rng)
            update(online, frozen, optimizer, batch, settings.gamma)
            updates += 1
            if updates % settings.target_every == 0:
                frozen.load_state_dict(online.state_dict())
        yield online
    ### END SOLUTION


lesson_10.check_my_dqn(my_dqn)

# %% [markdown]
# ## Your loop, under the sliders
#
# That is a whole agent. `rl.lab`, `rl.probe` and `rl.train` all take such a loop. They give it a seeded `env` that keeps the score, a seeded `rng`, and the `settings`, and then they call `next`. These settings are those of lesson 05.

# %% tags=["setup"]
SETTINGS = {
    "gamma": 0.99,
    "buffer_size": 40_000,
    "batch_size": 128,
    "warmup": 500,
    "train_every": 4,
    "target_every": 50,
}

# %% [markdown]
# **Predict.** A true Q-value is at most $1 / (1 - \gamma)$. If you drag γ from 0.99 to 0.8 while your agent learns, where will its values go?

# %% tags=["exercise", "slow", "lab"]
in_lab = {"seed": SEED, "lr": 0.005, "epsilon": rl.decay(1, 0.05, over=0.2)}
rl.lab(my_dqn, "CartPole-v1", **in_lab, **SETTINGS).run(600) if lesson_10.finished() else None

# %% [markdown]
# **Try this.**
#
# 1. Play until step 12,000. Then drag **γ** to 0.8, and play on.
# 2. Put γ back, and drag **ε** to 1.
# 3. In your `update`, change `(1 - terminated)` to `1`, and run that cell. Drag ε to 0.1, Reset and Play. Undo the change afterwards.
#
# <details><summary>What you should see</summary>
#
# 1. Max Q climbs past 20. After the drag it sinks, a little at each copy, to about 5, the new bound.
# 2. The return falls to about 20, which is what random pushes score.
# 3. Max Q climbs, but the return stays low. A fall now looks as good as any other step.
#
# </details>

# %% tags=["picture"]
def belief(lab):
    return np.mean(lab.activity.first.agent.q_values(seen))


assert belief(shown.run(11_400)) > 20, belief(shown)
assert 3.5 < belief(shown.set("γ", 0.8).run(5000)) < 6.5, belief(shown)

# %% tags=["claim"]
shown.set("γ", 0.99).set("ε", 1).run(2500)
assert 15 < np.mean(shown.activity.first.returns[-60:]) < 30


def no_endings(env, settings, rng):
    hidden = gym.Wrapper(env)
    hidden.step = lambda action: (lambda s, r, a, b, i: (s, r, False, a or b, i))(*env.step(action))
    yield from my_dqn(hidden, settings, rng)


blind = rl.train(no_endings, "CartPole-v1", [SEED], steps=8000, lr=0.005, epsilon=0.1, **SETTINGS)
assert blind.mean_return()[0] < 50 and blind.values[0][-1] > 20, (blind.returns, blind.values)

# %% [markdown]
# ## Is it right?
#
# The checks tested each stage alone. The **probes** of lesson 09 test them together, on six tiny worlds where the true Q-values are obvious, with γ = 0.5. They have one or two inputs and actions, which is why your loop takes its sizes from `env`.
#
# **Predict.** Your memory stores `terminated`, and not `truncated`. What kind of tiny world would show the mistake, if it stored "either of the two"?

# %% tags=["exercise", "slow"]
if lesson_10.finished():
    diagnosis = rl.probe(my_dqn, [SEED], lr=rl.decay(0.01, 0), target_every=50)
    print(diagnosis)

# %% [markdown]
# The last probe, "time limit". Every step there pays 1 and is cut off by the clock, so its true value is 2, and an agent that stops at the clock learns 1.


# %% tags=["claim"]
def either(env, settings, rng):
    merged = gym.Wrapper(env)
    merged.step = lambda action: (lambda s, r, a, b, i: (s, r, a or b, b, i))(*env.step(action))
    yield from my_dqn(merged, settings, rng)


assert diagnosis, diagnosis
stopped = rl.probe(either, [SEED], lr=rl.decay(0.01, 0), target_every=50)
assert stopped.failed == ["time limit"], stopped
assert np.allclose(stopped.findings["time limit"].learned, 1, atol=0.1)

# %% [markdown]
# ## Is it good?
#
# Right is not yet good, and one seed is only a story. We train six seeds of your agent, and six of the course's own Double DQN with the same settings. As before, `lr` fades to 0 and ε falls over the first fifth. This is the lesson's long cell.
#
# **Predict.** Will yours do as well as ours?

# %% tags=["exercise", "slow"]
trial = {"steps": 40_000, "lr": rl.decay(0.01, 0), "epsilon": rl.decay(1, 0.05, over=0.2)}
if lesson_10.finished():
    seeds = range(SEED, SEED + 6)
    ours = rl.train(rl.dqn, "CartPole-v1", seeds, target=rl.double_target, **trial, **SETTINGS)
    runs = {"yours": rl.train(my_dqn, "CartPole-v1", seeds, **trial, **SETTINGS), "ours": ours}

# %% tags=["exercise", "slow", "slide"]
if lesson_10.finished():
    scores = {name: each.evaluate(episodes=5) for name, each in runs.items()}
    _, (left, right) = plt.subplots(1, 2, figsize=(11, 3.8))
    rl.compare(runs, left, smooth=5)
    rl.plot_scores(scores, "greedy return (dashed: solved)", right).set_title("After training")
    right.axvline(475, color="black", linestyle="--")

# %% [markdown]
# The two curves climb together, and most seeds of each pass 475, which counts as solving CartPole. It is the same algorithm, so any gap between them is luck. Ours is quicker only because it trains all its seeds in one batch.

# %% tags=["claim"]
assert all((each >= 475).mean() > 0.5 for each in scores.values()), scores
areas = [each.curves(smooth=5)[1].mean() for each in runs.values()]
assert abs(areas[0] - areas[1]) < 0.3 * areas[1], areas

# %% [markdown]
# ## Take it with you
#
# Outside the course, something else must seed the run, move the schedules and call `next`. That takes one more function.


# %% tags=["exercise", "slow"]
def main(seed=0, steps=40_000):
    """Train one agent, and print its mean return in ten greedy episodes."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rng, env = np.random.default_rng([seed, 1]), gym.make("CartPole-v1")
    env.reset(seed=seed)
    settings = SimpleNamespace(**SETTINGS)
    learning = my_dqn(env, settings, rng)
    for step in range(steps):
        settings.lr = 0.01 * (1 - step / steps)
        settings.epsilon = max(0.05, 1 - 0.95 * step / (0.2 * steps))
        online = next(learning)

    total = 0
    for _ in range(10):
        state, terminated, truncated = env.reset()[0], False, False
        while not (terminated or truncated):
            state, reward, terminated, truncated, _ = env.step(act(online, state, 0, rng))
            total += reward
    print(f"Seed {seed}: mean greedy return {total / 10:.0f}")


# %% [markdown] tags=["slide"]
# The next cell gathers `main`, your five functions and their imports into one file beside this notebook. It never writes over a file that differs. Run it from a terminal as `python my_dqn.py 3`, where 3 is the seed.

# %% tags=["exercise", "slow"]
if lesson_10.finished():
    script = lesson_10.save_script(main, "my_dqn.py")

# %% tags=["claim"]
import subprocess

text = script.read_text(encoding="utf-8")
assert "rlcourse" not in text and 60 <= sum(map(bool, text.splitlines())) <= 90, text
alone = "import runpy, sys; sys.modules['rlcourse'] = None; del sys.argv[0]; "
alone += "runpy.run_path(sys.argv[0], run_name='__main__')"
commands = ([sys.executable, "-c", alone, script, str(SEED + i)] for i in range(3))
assert any(int(subprocess.check_output(each).split()[-1]) >= 475 for each in commands)
script.unlink()

# %% [markdown]
# ## The same parts elsewhere
#
# You can now read other people's DQN. **CleanRL** keeps its agent in one file, `dqn.py`, much like yours. **Stable-Baselines3** is a library, and spreads the parts over several classes.
#
# | Yours | CleanRL | Stable-Baselines3 |
# |---|---|---|
# | `make_network` | `QNetwork` | `DQNPolicy`, with `q_net` and `q_net_target` |
# | `act` | the `if` on `epsilon` in the loop | `DQN.predict` |
# | `memory`, `sample` | `rb.add`, `rb.sample` | `ReplayBuffer` |
# | `update` | the block that works out `td_target` | `DQN.train` |
# | `my_dqn` | the loop over `global_step` | `learn`, which calls `collect_rollouts` |
# | `target_every` | `target_network_frequency` | `target_update_interval` |
#
# Take care when you borrow their settings. Both count that last one in *steps* of the world, where you count updates, and both use the ordinary target, not the Double one. Stable-Baselines3 also takes two measures against very large errors: the *Huber loss*, which grows only in a straight line once an error is above 1, and *clipping*, a limit on the length of the gradient.

# %% [markdown]
# ## Quiz
#
# Click an answer to see whether it is right, and why.

# %% [markdown] tags=["quiz"]
# A loop makes its optimiser with `lr=settings.lr`, and never sets it again. What does the lr slider do?
#
# - [ ] It changes the size of the next update
#   The optimiser was given a number, and keeps that number.
# - [x] Nothing, until the loop starts again
#   A setting is live only if the loop reads it again.
# - [ ] It stops the loop
#   The loop goes on with the old value. The lab tells you so.

# %% [markdown] tags=["quiz"]
# You write `frozen = online` in place of a deep copy. What have you built?
#
# - [ ] The same agent
#   Assignment copies nothing. It gives one network a second name.
# - [ ] An agent that never learns
#   The optimiser still moves the weights, under both names.
# - [x] An agent with no target network
#   Its targets move with every update, and Double has no second opinion.

# %% [markdown] tags=["quiz"]
# The pole falls. You reset `env`, and only then store the step, with the new first state as its `next_state`. When does that do harm?
#
# - [ ] Every time
#   After a fall, `1 - terminated` is 0, so the next state is never used.
# - [x] When the same code meets a time limit
#   That target does use the next state, and gets one from another episode.
# - [ ] Never
#   It is harmless after a fall, which is why this bug is so easy to miss.

# %% [markdown] tags=["quiz"]
# You forget `optimizer.zero_grad()`. What happens?
#
# - [ ] torch raises an error
#   It runs without complaint.
# - [ ] The weights never change
#   They do, but in the wrong way.
# - [x] Each step follows the sum of all the gradients so far
#   `backward` adds to whatever gradient is already there.

# %% [markdown]
# ## Recap
#
# - DQN is five short functions: a network, a way to act, a memory, an update, and a loop that puts them in order.
# - The world gives arrays, floats and bools. The network needs `float32`, and the actions `int64`.
# - Reset when an episode is terminated *or* truncated, but store only `terminated`.
# - A loop that yields after each step can be paused, watched and steered, if it reads its settings afresh.
# - Test the parts, then the whole on probes, and only then judge it over many seeds.

# %% [markdown]
# ## Further reading
#
# - Huang and others, *CleanRL: High-quality Single-file Implementations of Deep Reinforcement Learning Algorithms* (Journal of Machine Learning Research, 2022).
# - Raffin and others, *Stable-Baselines3: Reliable Reinforcement Learning Implementations* (Journal of Machine Learning Research, 2021).
#
# Your file is a place to start from. Give it lesson 07's dueling network, or the world that you wrote in lesson 09.
