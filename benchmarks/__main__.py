"""Run every benchmark, each in a process of its own. Linux only, on a quiet machine."""

import argparse
import subprocess
import sys

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--rejax", metavar="PYTHON", help="a Python that can import rejax")
parser.add_argument("--bettermdptools", metavar="PYTHON", help="a Python that can import it")
parser.add_argument("--before", metavar="FOLDER", help="a checkout of an earlier commit")
peers = parser.parse_args()

others = [f"--{name}={given}" for name in ("rejax", "before") if (given := vars(peers)[name])]
commands = [["tables"], ["networks"], ["cores", *others]]
commands += [["solve", peers.bettermdptools]] if peers.bettermdptools else []
for name, *arguments in [*commands, ["lab"], ["features"], ["lessons"]]:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
