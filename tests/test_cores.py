"""Threads follow the cores that the process may really use."""

import os
import subprocess
import sys

import pytest

from rlcourse import machine


@pytest.mark.parametrize(
    ("quota", "usable"), [("max", 64), ("100000", 1), ("50000", 1), ("400000", 4)]
)
def test_a_containers_quota_counts(quota, usable, tmp_path, monkeypatch):
    (tmp_path / "cpu.max").write_text(f"{quota} 100000\n")
    monkeypatch.setattr(machine, "_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.delenv("CPU_LIMIT", raising=False)
    assert machine.usable_cores() == usable


def test_torch_follows_a_hubs_limit():
    script = """
import rlcourse as rl, torch
torch.set_num_threads(8)
rl.train(rl.q_network, "FrozenLake-v1", seeds=1, steps=1)
assert torch.get_num_threads() == 1
"""
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"CPU_LIMIT": "1.0"}, check=True
    )
