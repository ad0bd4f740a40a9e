"""The window on Windows' Qt and OpenGL."""

import numpy as np

PATIENCE_MS = 120_000


def test_it_draws_a_heat_map_and_runs_a_child_job(
    window, qtbot, viewed_study, write_panoramas, tmp_path
):
    window.open_study(viewed_study.folder, "Explore")
    view = window.pages["Explore"].stimulus.stage.view
    qtbot.waitUntil(lambda: bool(view.heats) and view.pixels is not None, timeout=PATIENCE_MS)

    def colours():
        """Where two viewers stayed, and where nobody looked."""
        image = view.grabFramebuffer()
        places = (view.position_of(point).toPoint() for point in [(-90, 0), (150, -50)])
        return np.array([image.pixelColor(place).getRgb() for place in places])

    with_heat = colours()
    view.show_heat()
    seen, unseen = np.abs(with_heat - colours()).max(axis=1)
    assert seen > unseen + 20

    images = write_panoramas(tmp_path / "more", ["海辺"])
    with qtbot.waitSignal(window.shell.job_started, timeout=PATIENCE_MS):
        window.shell.actions.add_images([images / "海辺.png"])
    qtbot.waitUntil(lambda: "海辺" in window.workspace.stimuli, timeout=PATIENCE_MS)
