"""More learners' cells, made by combining the ways in which each part of one gets written."""

import random
from textwrap import indent

NEXT_VALUES = [
    "future = max(q[s2])",
    "future = np.max(q[s2, :])",
    "future = q[s2][np.argmax(q[s2])]",
    "future = q[s2].mean()",
    "future = 0\nfor b in range(len(q[s2])):\n    if q[s2, b] > future:\n        future = q[s2, b]",
    "future = max([q[s2, b] for b in range(4)])",
    "p = np.full(4, 0.05)\np[q[s2].argmax()] += 0.8\nfuture = (p * q[s2]).sum()",
    "b, future = 0, -math.inf\nwhile b < 4:\n    future = max(future, q[s2, b])\n    b += 1",
]
ENDINGS = [
    "y = r + gamma * future * (not done)",
    "y = r + gamma * future * (1 - done)",
    "y = r if done else r + gamma * future",
    "y = r\nif not done:\n    y += gamma * future",
]
UPDATES = [
    "q[s, a] += lr * (y - q[s, a])",
    "q[s][a] = (1 - lr) * q[s][a] + lr * y",
    "q[s, a] += (y - q[s, a]) / (episode + 2) ** 0.6",
    "q[s, a] += max(0.01, 0.99**episode) * (y - q[s, a])",
]
# Each means one thing to Python and another to numba, or raises in only one of them.
TABLE_QUIRKS = [
    "shares = [0] * 2\nshares[1] = lr\ny += shares[1]",
    "seen = [0]\nseen.append(lr)\ny += seen[1]",
    "flags = [False] * 2\nflags[0] = 3\ny += flags[0]",
    "y += 2 ** -(a + 1)",
    "y += ~done",
    "y += (q[s, 0] >= q[s, 0]) + (q[s, 1] >= q[s, 1])",
    "y += math.log(a)",
    "y += math.sqrt(y - 5)",
    "y += math.exp(800 * a)",
    "y += (r - 2) ** 0.5",
    "y += (time * 10**17) % 7",
    "y += (1 << time) % 5",
    "y += 3**time % 5",
    "y += round(2.675 + 0 * y, 2)",
    "y += int(y * math.inf)",
    "y += 1 / a",
    "for _ in range(lr * 10):\n    y += 1",
    "y += np.float32(0.1) * 3.3",
    "y += np.uint8(200) + np.uint8(100)",
    "table = {0: 0}\ntable[0] = lr\ny += table[0]",
    "y += list({40, 8, 16})[0]",
    "try:\n    y += math.log(0.0 * a)\nexcept Exception:\n    y += 1",
    "y += q[s, a + 1]",
    "y += np.random.random() - random.gauss(0, 1)",
]
EXPLORING = [
    "if rng.random() < epsilon:\n    return rng.integers(len(values))",
    "if np.random.rand() < epsilon:\n    return np.random.randint(4)",
    "if random.random() < epsilon:\n    return random.choice([0, 1, 2, 3])",
    "if random.uniform(0, 1) < 1 / (1 + time / 500):\n    return random.randrange(4)",
    "if rng.uniform(0, 1) < epsilon:\n    return rng.choice(4, p=[0.1, 0.4, 0.4, 0.1])",
]
CHOOSING = [
    "return np.argmax(values)",
    "return int(values.argmax())",
    "return rng.choice(np.flatnonzero(values == values.max()))",
    "return np.random.choice(np.where(values == np.max(values))[0])",
]
PREDICTIONS = [
    "q = value_of(batch.action, online(batch.state))",
    "q = online(batch.state).gather(1, batch.action.view(-1, 1)).squeeze()",
    "q = (online(batch.state) * (batch.action[:, None] == torch.arange(2))).sum(1)",
]
FUTURES = [
    "future = frozen(batch.next_state).max(1)[0]",
    "future = torch.max(frozen(batch.next_state), dim=1).values",
    "future = value_of(online(batch.next_state).argmax(1), frozen(batch.next_state))",
    "future = (1 - epsilon) * frozen(batch.next_state).amax(1)",
]
LOSSES = [
    "F.mse_loss(q, y)",
    "F.smooth_l1_loss(q, y)",
    "nn.HuberLoss()(q, y)",
    "(q - y).abs().mean()",
]
LOSS_QUIRKS = [
    "y = y * (1 - time / 1000)",
    "y = y + (time > 100) * 5",
    "y = y + 0.9**episode",
    "y = y + 0.1 * torch.randn_like(y)",
    "y = y + 1 / (time - 120)",
    "y = y * (0 if time > 100 else 1)",
    "y = y + rng.normal()",
    "y = y + (random.random() if time > 100 else 0)",
    "CALLS[0] += 1\ny = y * (CALLS[0] < 80)",
    "counter = CALLS\ncounter[0] += 1\ny = y * (counter[0] < 80)",
    "TOTAL.add_(1)\ny = y * (TOTAL < 80)",
    "y = y * (next(TICKS) < 80)",
    "y = y + batch.reward.mul_(0.5)",
    "for a, b in zip(frozen.parameters(), online.parameters()):\n    a.data.lerp_(b.data, 0.1)",
]


def _cell(header, lines, job):
    return f"{header}\n{indent(chr(10).join(lines), '    ')}\njob = dict({job})"


def _rule(pick, *quirk):
    header = "def rule(q, step, lr, gamma, time, episode):"
    unpack = "s, a, r, s2, done, _ = step"
    lines = [unpack, pick(NEXT_VALUES), pick(ENDINGS), *quirk, pick(UPDATES)]
    return _cell(header, lines, "algorithm=rule")


def _loss(pick, *quirk):
    header = "import itertools\nCALLS, TOTAL = [0], torch.zeros(())\nTICKS = itertools.count()\n"
    asked = [x for x in ("time", "episode", "rng") if x in "".join(quirk)]
    header += f"def loss(online, frozen, batch, gamma, epsilon, {', '.join(asked)}):"
    target = "y = (batch.reward + gamma * future * (1 - batch.terminated)).detach()"
    lines = [pick(PREDICTIONS), pick(FUTURES), target, *quirk, f"return {pick(LOSSES)}"]
    return _cell(header, lines, "algorithm=loss, lr=1e-3")


def tables():
    """Names that start with `ordinary` must stay on the fast path."""
    pick, cells = random.Random(0).choice, {}
    for i in range(12):
        cells[f"ordinary_rule_{i}"] = _rule(pick)
    for i in range(10):
        lines = [EXPLORING[i % 5], CHOOSING[i % 4]]
        header = "def picker(values, epsilon, rng, time):"
        cells[f"ordinary_picker_{i}"] = _cell(header, lines, "algorithm=rl.sarsa, explore=picker")
    for i, quirk in enumerate(TABLE_QUIRKS):  # for three steps, between two audits
        cells[f"late_quirk_{i}"] = _rule(pick, f"if 1400 <= time < 1403:\n{indent(quirk, '    ')}")
    return cells


def losses():
    pick = random.Random(0).choice
    cells = {f"ordinary_loss_{i}": _loss(pick) for i in range(12)}
    for i, quirk in enumerate(LOSS_QUIRKS):
        cells[f"ordinary_moving_loss_{i}" if i < 4 else f"loss_quirk_{i}"] = _loss(pick, quirk)
    return cells
