"""The Q-network and DQN against their peers: python -m benchmarks.networks

Needs the `bench` extra.
"""

import time

import torch
from stable_baselines3 import DQN
from stable_baselines3.common.evaluation import evaluate_policy

import rlcourse as rl
from benchmarks import classic
from benchmarks.timing import EQUAL, compare, rate, use_cores

ZOO = {
    "policy_kwargs": {"net_arch": [256, 256]},
    "learning_rate": 2.3e-3,
    "batch_size": 64,
    "buffer_size": 100_000,
    "learning_starts": 1000,
    "gamma": 0.99,
    "target_update_interval": 10,
    "train_freq": 256,
    "gradient_steps": 128,
    "exploration_fraction": 0.16,
    "exploration_final_eps": 0.04,
}


def our_steps(seeds: int, steps: int = 20_000) -> int:
    return rl.train(rl.dqn, "CartPole-v1", seeds=seeds, steps=steps, **EQUAL).steps.sum()


def sb3_steps(steps: int = 20_000) -> int:
    settings = {"learning_rate": 1e-3, "batch_size": 64, "learning_starts": 500, "train_freq": 1}
    DQN("MlpPolicy", "CartPole-v1", target_update_interval=100, seed=0, **settings).learn(steps)
    return steps


def time_to_solve() -> None:
    start = time.process_time()
    runs = rl.train(rl.dqn, "CartPole-v1", seeds=48, target=rl.double_target)
    ours = (time.process_time() - start) / 48
    start = time.process_time()
    peer = DQN("MlpPolicy", "CartPole-v1", seed=0, **ZOO).learn(50_000)
    theirs = time.process_time() - start
    solved, (score, _) = (runs.evaluate() >= 475).sum(), evaluate_policy(peer, peer.get_env())
    print(
        f"Double DQN solves CartPole on {solved} of 48 seeds  (goal 40); the Zoo's scores {score}"
    )
    print(
        f"CPU time a seed: {ours:.2f} s against {theirs:.1f} s: 1/{theirs / ours:.0f}  (goal 1/15)"
    )


def main() -> None:
    use_cores(1)
    torch.set_num_threads(1)
    our_steps(1, 600), sb3_steps(600)  # neither side is charged for its imports

    ours = rate(lambda: rl.train(rl.q_network, "FrozenLake-v1", seeds=30).steps.sum(), 1)
    compare("Q-network, 30 seeds, steps/s", ours, rate(classic.q_network), "15x")
    peer, sixteen = rate(sb3_steps, 1), rate(lambda: our_steps(16), 1)
    compare("DQN against SB3, 1 seed, steps/s", rate(lambda: our_steps(1)), peer, "2x")
    compare("DQN against SB3, 16 seeds, steps/s", sixteen, peer, "12x")
    time_to_solve()


if __name__ == "__main__":
    main()
