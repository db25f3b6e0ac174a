"""Lesson 10's lab steers a loop that the learner wrote."""

from tests.browser.labs import LabDriver

BELIEF = "print(_.activity.first.agent.q_values(np.zeros(4, np.float32)).max())"


def test_the_lab_waits_for_blank_exercises(jupyter):
    notebook = jupyter.open_lesson("10")
    notebook.run_all()
    said = notebook.output(notebook.tagged("lab")[0]).inner_text()
    assert "waiting for: make_network, act, sample, update, my_dqn" in said
    assert not notebook.page_errors


def test_dragging_gamma_changes_what_the_learners_loop_learns(jupyter):
    notebook = jupyter.open_lesson("10", solutions=True, height=720)
    place = notebook.tagged("lab")[0]
    notebook.run(*[i for i in notebook.tagged("setup", "exercise") if i <= place])
    lab = LabDriver(notebook.output(place))
    lab.drag("speed", 1)
    lab.play()
    lab.wait_for_steps(7000)
    lab.pause()
    assert float(notebook.python(BELIEF)) > 15

    lab.drag("γ", 0)
    lab.wait_for_readout("γ", "0")
    lab.play()
    lab.wait_for_steps(3000)
    lab.pause()
    assert 0.5 < float(notebook.python(BELIEF)) < 1.5  # with no future, a step is worth its reward
    assert not lab.text("error") and not notebook.page_errors
