"""Episodes with no learning: played by a person (rl.play) or by a trained agent (rl.watch)."""

from typing import Any

from rlcourse.engine.stepping import NEVER, START, RealWorld, counted
from rlcourse.engine.world import World
from rlcourse.views.activity import Activity
from rlcourse.views.panels import Bars, Columns, Curves, History
from rlcourse.views.scenes import actions_of, brief, picture
from rlcourse.worlds.making import EnvLike
from rlcourse.worlds.model import step_limit

CUT_OFF = 1000  # steps, for a greedy agent in a world with no time limit of its own
ARROWS = {
    "left": ("ArrowLeft", "←"),
    "down": ("ArrowDown", "↓"),
    "stay": ("ArrowDown", "↓"),
    "up": ("ArrowUp", "↑"),
    "right": ("ArrowRight", "→"),
}


class Episodes(Activity):
    def __init__(self, env: EnvLike, seed: int) -> None:
        self.source, self.seed = env, int(seed)
        self.reset()

    def reset(self) -> None:
        self.env = World(self.source, newest=True).new(self.seed)
        self.names = actions_of(self.env)
        self.world, self.count, self.returns = RealWorld(self.env, self.seed), START, History()
        self._new_episode()

    def _new_episode(self) -> None:
        self.observation = self.world.reset()
        self.episode, self.steps, self.total, self.ending = self.count[1] + 1, 0, 0.0, ""
        self.call = f"env.reset()  →  observation {brief(self.observation)}"

    def act(self, action: int) -> None:
        """Take the action; or, once an episode is over, begin the next."""
        if self.ending:
            self._new_episode()
            return
        outcome = self.world.move(self.observation, action - self.world.first_action, 0)
        self.observation, reward, terminated, _ = outcome
        self.count, truncated, self.steps, self.total = counted(self.count, outcome, NEVER)
        self.call = (
            f"env.step({action})  →  observation {brief(self.observation)},  "
            f"reward {reward:.3g},  terminated {terminated},  truncated {truncated}"
        )
        if terminated or truncated:
            self.returns.add(self.episode, self.total)
            self.ending = (
                "Terminated: the episode reached an end of its own."
                if terminated
                else "Truncated: time ran out, though the episode could have gone on."
            )

    def status(self) -> str:
        headline = f"Episode {self.episode}  ·  step {self.steps}  ·  return {self.total:.4g}"
        return f"{headline}\n{self.call}\n{self.ending}"


class Playing(Episodes):
    def __init__(self, env: EnvLike, seed: int, realtime: bool | None) -> None:
        super().__init__(env, seed)
        named = {name.lower(): action for action, name in self.names.items()}
        if named.keys() <= ARROWS.keys() and not {"down", "stay"} <= named.keys():
            used = [name for name in ARROWS if name in named]
            self.keys = {ARROWS[name][0]: f"{ARROWS[name][1]} {name}" for name in used}
            self.action_of = {ARROWS[name][0]: named[name] for name in used}
        else:
            self.keys = {str(digit): name for digit, name in enumerate(self.names.values())}
            self.action_of = dict(zip(self.keys, self.names, strict=True))
        self.pressed = self.idle = named.get("stay", next(iter(self.names)))
        self.speed = 3 if ("stay" in named if realtime is None else realtime) else None

    def key(self, name: str) -> None:
        if self.speed:
            self.pressed = self.action_of[name]
        else:
            self.act(self.action_of[name])

    def step(self) -> None:
        action, self.pressed = self.pressed, self.idle
        self.act(action)

    def panels(self) -> Columns:
        returns = Curves("Return of each episode", "episode", [self.returns.line()])
        title = "Press Play, then use the keys" if self.speed else "Click here to use the keys"
        return [[picture(self.env, self.observation, title)], [returns]]

    def status(self) -> str:
        again = " Any move starts the next one." if self.ending and not self.speed else ""
        return super().status() + again


class Watching(Episodes):
    def __init__(self, agent: Any, env: EnvLike, seed: int) -> None:
        super().__init__(env, seed)
        self.agent = agent
        self.limit = step_limit(self.env) or CUT_OFF
        self.speed = 30 if self.env.metadata.get("render_fps", 0) >= 15 else 3
        if (count := len(agent.q_values(self.observation))) != len(self.names):
            raise ValueError(
                f"This agent chooses among {count} actions, but the environment has "
                f"{len(self.names)}. Watch it in the environment that it was trained on."
            )

    def reset(self) -> None:
        self.finished = False
        super().reset()

    def step(self) -> None:
        self.act(self.agent.act(self.observation))
        if self.steps >= self.limit and not self.ending:
            self.ending = f"Cut off after {self.steps:,} steps: this policy may never finish."
        self.finished = bool(self.ending)

    def panels(self) -> Columns:
        values = self.agent.q_values(self.observation)
        bars = Bars("Q in this state", list(self.names.values()), values)
        return [[picture(self.env, self.observation, "The greedy agent")], [bars]]
