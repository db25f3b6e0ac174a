"""One core against an earlier commit, a second core, and ordinary options.

    python -m benchmarks.cores [--before FOLDER] [--rejax PYTHON] [--one-core]

FOLDER is a checkout of the commit to compare with. The sides of a ratio take turns, each in a
process that stays alive, and the median ratio is printed, since a shared machine's speed drifts.
"""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import EQUAL, processor, use_cores

HERE = Path(__file__).parents[1]
ROUNDS = 3
SERVE = """
import sys, time
from functools import partial
import torch
from torch import nn, optim
import rlcourse as rl
from rlcourse.algorithms.batch import value_of

def huber(online, frozen, batch, gamma, target):
    y = target(online, frozen, batch, gamma).detach()
    return nn.functional.smooth_l1_loss(value_of(batch.action, online(batch.state)), y)

def with_dropout(inputs, actions):
    hidden = [nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU()]
    return nn.Sequential(*hidden, nn.Dropout(0.1), nn.Linear(64, actions))

for line in sys.stdin:
    start = time.perf_counter()
    steps = eval(line).steps.sum()
    print("rate", steps / (time.perf_counter() - start), flush=True)
"""
DQN = "rl.train(rl.dqn, 'CartPole-v1', 12, steps=10_000)"
BLACKJACK = "rl.train(rl.q_learning, 'Blackjack-v1', 10, steps=30_000)"
OPTIONS = {
    "Adam(eps=...)": DQN.replace(")", ", optimizer=partial(optim.Adam, eps=1.5e-4))"),
    "AdamW": DQN.replace(")", ", optimizer=optim.AdamW)"),
    "Huber loss": DQN.replace("rl.dqn", "huber"),
    "dropout": DQN.replace(")", ", network=with_dropout)"),
}


class Side:
    """A process on so many cores, which answers each line with a rate."""

    def __init__(self, cores: int, command: list[str], folder: Path = HERE) -> None:
        use_cores(cores)
        names = os.environ | {"PYTHONPATH": str(folder)}
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, text=True, cwd=folder, env=names
        )

    def rate(self, line: str) -> float:
        assert self.process.stdin and self.process.stdout
        print(line, file=self.process.stdin, flush=True)
        return next(float(x.split()[1]) for x in self.process.stdout if x.startswith("rate "))


def race(what: str, ours: tuple[Side, str], theirs: tuple[Side, str], floor: float) -> None:
    rounds = [[side.rate(line) for side, line in (ours, theirs)] for _ in range(1 + ROUNDS)]
    del rounds[0]  # it paid for imports, compiling and starting a worker
    first, second = map(statistics.median, zip(*rounds, strict=True))
    ratios = sorted(a / b for a, b in rounds)
    print(
        f"{what:<44}{first:>9,.0f} against {second:>7,.0f}: {statistics.median(ratios):.2f}x"
        f" ({ratios[0]:.2f} to {ratios[-1]:.2f}; floor {floor})",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path, metavar="FOLDER")
    parser.add_argument("--rejax", metavar="PYTHON", help="a Python that can import rejax")
    parser.add_argument("--one-core", action="store_true", help="leave out the races on two")
    options, serve = parser.parse_args(), [sys.executable, "-c", SERVE]
    print(processor(), flush=True)
    one, two = Side(1, serve), Side(2, serve)
    if options.before:
        race("default DQN, against before", (one, DQN), (Side(1, serve, options.before), DQN), 1.4)
    if not options.one_core:
        race("DQN, two cores against one", (two, DQN), (one, DQN), 1.5)
        race("Blackjack, two cores against one", (two, BLACKJACK), (one, BLACKJACK), 1.7)
    for name, line in OPTIONS.items():
        race(f"{name}, against the default", (one, line), (one, DQN), 0.7)
    if options.rejax:
        peer = [options.rejax, str(HERE / "benchmarks/rejax_peer.py")]
        for cores, seeds, floor in (1, 16, 1.6), (2, 16, 2.5), (1, 1, 0.5):
            if cores > 1 and options.one_core:
                continue
            line = f"rl.train(rl.dqn, 'CartPole-v1', {seeds}, steps=5000, **{EQUAL})"
            ours, theirs = (one if cores == 1 else two, line), (Side(cores, peer), f"{seeds} 5000")
            race(f"{seeds} seeds on {cores} cores, against compiled rejax", ours, theirs, floor)


if __name__ == "__main__":
    main()
