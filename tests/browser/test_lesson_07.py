from tests.browser.labs import LabDriver


def test_the_lab_draws_both_streams_and_obeys_its_sliders(jupyter):
    notebook = jupyter.open_lesson("07", height=720)
    lab = LabDriver(notebook.run_lab(0))
    notebook.python(
        "activity = _.activity\n"
        "def bars():\n"
        "    return {p.title: np.array(p.values) for column in activity.panels() for p in column"
        " if hasattr(p, 'values')}"
    )

    def value(code):
        return float(notebook.python(f"print(float({code}))"))

    before = lab.picture()
    lab.drag("speed", 1)
    lab.play()
    lab.wait_for_steps(1500)
    lab.pause()
    assert lab.picture() != before
    assert (
        value("abs(bars()['V'] + bars()['A − mean(A)'] - bars()['Q in this state']).max()") < 0.01
    )
    hanging = "activity.first.agent.q_values(np.float32([-1, 0, 0])).mean()"
    assert value(hanging) < -40

    lab.play()
    lab.drag("ε", 1)
    lab.wait_for_readout("ε", "1")
    lab.drag("γ", 0)
    lab.wait_for_readout("γ", "0")
    lab.wait_for_steps(1500)
    lab.drag("lr", 0)
    lab.pause()
    assert -20 < value(hanging) < -5  # with no future, one step at the bottom costs π²
    assert value("activity.first.value('lr')") < 2e-5
    assert not lab.text("error") and not notebook.page_errors
