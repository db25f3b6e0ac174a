"""For each line "SEEDS STEPS", print rejax's steps a second. The first of a kind also compiles."""

import sys
import time
from functools import cache
from typing import Any

import jax
from rejax import DQN


@cache
def trainer(steps: int) -> Any:
    algorithm = DQN.create(
        env="CartPole-v1",
        agent_kwargs={"activation": "relu"},
        total_timesteps=steps,
        buffer_size=steps,
        eval_freq=steps,
        skip_initial_evaluation=True,
        learning_rate=1e-3,
        batch_size=64,
        fill_buffer=500,
        target_update_freq=100,
        ddqn=False,
    )
    algorithm = algorithm.replace(eval_callback=lambda *_: 0.0)  # our side does not evaluate either
    alone = jax.jit(lambda keys: algorithm.train(keys[0]))  # vmap would slow a single seed
    return alone, jax.jit(jax.vmap(lambda key: algorithm.train(key)))


for line in sys.stdin:
    seeds, steps = map(int, line.split())
    train, keys = trainer(steps)[seeds > 1], jax.random.split(jax.random.PRNGKey(0), seeds)
    start = time.perf_counter()
    jax.block_until_ready(train(keys))
    print("rate", seeds * steps / (time.perf_counter() - start), flush=True)
