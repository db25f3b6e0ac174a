import json

from tests.browser.labs import LabDriver


def test_planning_changes_cells_far_from_the_agent_and_stops_at_zero_steps(jupyter):
    notebook = jupyter.open_lesson("04", height=720)
    lab = LabDriver(notebook.run_lab(0))
    lab.wait_for("episode 2")

    def values():
        return json.loads(notebook.python("print(lab.activity.first.agent.q.ravel().tolist())"))

    def entries_changed_by_steps(count):
        before = values()
        for _ in range(count):
            steps = lab.steps()
            lab.press("Step")
            lab.wait_for(f"Step {steps + 1:,} ")
        return sum(old != new for old, new in zip(before, values(), strict=True))

    lab.drag("planning steps", 0)
    lab.wait_for_readout("planning steps", "0")
    assert entries_changed_by_steps(3) == 0  # the agent is still far from the goal
    lab.drag("planning steps", 1)
    lab.wait_for_readout("planning steps", "100")
    assert entries_changed_by_steps(8) > 8
    lab.wait_for(r"imagined steps \(dashed\)", "detail")
    assert not notebook.page_errors


def test_opening_a_wall_lets_only_dyna_q_plus_find_the_shortcut(jupyter):
    notebook = jupyter.open_lesson("04", height=720)
    lab = LabDriver(notebook.run_lab(1))

    def shortest_episodes():
        # Up to a fixed step, so that the result does not depend on when Pause arrives.
        code = (
            "for run in wall_lab.activity.runs.values():\n"
            "    print(np.array(run.lengths)[np.cumsum(run.lengths) <= 6000].min())"
        )
        return [int(length) for length in notebook.python(code).split()]

    assert min(shortest_episodes()) >= 16
    lab.click_cell(3, 8)
    lab.drag("speed", 1)
    lab.play()
    lab.wait_for_steps(3000)
    lab.pause()
    assert shortest_episodes() == [16, 10]  # Dyna-Q, then Dyna-Q+
    assert not lab.text("error") and not notebook.page_errors
