"""`device="cuda"` means the same as the CPU. These tests need an NVIDIA GPU."""

import gymnasium as gym
import pytest
import torch

import rlcourse as rl

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
SHORT = {"steps": 100, "warmup": 60, "batch_size": 16, "lr": 1e-3, "epsilon": 1}


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        ("CartPole-v1", {"target": rl.double_target, "network": rl.DuelingNetwork}),
        ("FrozenLake-v1", {"target_every": 3}),
        ("CartPole-v1", {"optimizer": torch.optim.Rprop}),
        (lambda: gym.wrappers.FrameStackObservation(rl.Catch(), 2), {"network": rl.PixelNetwork}),
    ],
)
def test_the_gpu_learns_what_the_cpu_does(env, settings, tmp_path, capsys):
    cpu, gpu = (
        rl.train(rl.dqn, env, seeds=3, device=device, **SHORT, **settings).agents[2]
        for device in ("cpu", "cuda")
    )
    assert ("seed by seed" in capsys.readouterr().out) == ("optimizer" in settings)
    assert next(gpu.network.parameters()).is_cuda
    gpu.save(tmp_path / "agent")
    cpu.observation_space.seed(0)
    observation = cpu.observation_space.sample()
    for agent in gpu, rl.load(tmp_path / "agent"):
        assert agent.q_values(observation) == pytest.approx(cpu.q_values(observation), abs=2e-3)
