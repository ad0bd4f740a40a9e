"""Every page on one study of all four kinds, in which everyone follows a disc."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt

from salscope.app import api
from salscope.app.gui.dialogs.prediction_dialog import PredictionDialog
from salscope.app.gui.dialogs.projection_dialog import ProjectionDialog
from salscope.capture.stimuli.kinds import KINDS
from salscope.capture.study.records import Participant
from salscope.model.attention.maps import peak_of

from ..kinds.conftest import disc_at, files, mixed

__all__ = ["files", "mixed"]

VIDEOS = ("360-video", "clip")


@pytest.fixture
def explore(window, user, mixed):
    window.open_study(mixed.folder, "Explore")
    tab = window.pages["Explore"].stimulus

    def show(kind):
        window.workspace.select(kind)
        user.wait_until(lambda: tab.stage.player.moment)
        return tab

    return show


def go_to(user, stage, time_s):
    stage.timeline.seek(time_s)
    user.wait_until(lambda: stage.player.moment.time_s == time_s)


def hottest_place(view):
    return view.surface.to_places(np.array(peak_of(view.surface, view.heats[0].levels)))


def at(view, *place):
    return view.position_of(view.surface.to_points(np.array(place))).toPoint()


def reddest_place(path):
    """Of the figure's disc, or None."""
    red, green, blue = np.asarray(Image.open(path).convert("RGB"), int).transpose(2, 0, 1)
    rows, columns = np.nonzero((red > 220) & (green < 90) & (blue < 70))
    return np.array([columns.mean(), rows.mean()]) / red.shape[::-1], len(rows) / red.size


def test_heat_follows_the_disc_and_sigma_on_every_kind(explore, user):
    for kind in KINDS:
        tab = explore(kind)
        stage, view = tab.stage, tab.stage.view
        assert stage.mode.isVisible() == (KINDS[kind].surface == "sphere")
        for time_s in (0.6, 2.1):
            go_to(user, stage, time_s)
            assert hottest_place(view) == pytest.approx(disc_at(kind, time_s), abs=0.03), kind
        area = (view.heats[0].levels > 0.5).mean()
        handle = tab.viewers.sigma.handle
        handle.setValue(2 * handle.value())
        user.wait_until(
            lambda view=view, area=area: (view.heats[0].levels > 0.5).mean() > 1.7 * area
        )
        handle.setValue(handle.value() // 2)


def test_riding_along_in_a_video_keeps_the_disc_ahead(explore, user):
    stage = explore("360-video").stage
    user.click(stage.mode.buttons["ride"])
    user.click(stage.layers["heat"])
    user.click(stage.timeline.play)
    user.wait_until(lambda: stage.player.moment.time_s == pytest.approx(3))
    go_to(user, stage, 2.1)
    centre_deg = stage.view.viewpoint.centre_deg
    assert centre_deg == pytest.approx((-158, 18), abs=5)
    beside_deg = np.add(centre_deg, (0, 6))
    assert user.colour_at(stage.view, beside_deg) == pytest.approx((255, 60, 40), abs=20)
    assert not explore("clip").stage.view.camera()


@pytest.mark.parametrize("shape", ["circle", "box"])
def test_a_region_is_drawn_in_the_unit_of_each_still(explore, user, mixed, shape):
    for kind in ("panorama", "photo"):
        tab = explore(kind)
        view, (x, y) = tab.stage.view, disc_at(kind, 0)
        user.click(tab.stage.editor.tools.buttons[shape])
        start = (x, y) if shape == "circle" else (x + 0.1, y + 0.1)
        user.drag(view, at(view, *start), at(view, x - 0.1, y - 0.1))
        user.wait_until(lambda tab=tab: user.measured(tab, "Dwell") == ["3.0 s"])
        assert not tab.stage.timeline.keyframes_s
    assert [each.unit for each in api.annotations(mixed, api.Region)] == ["deg", "px"]


@pytest.mark.parametrize("kind", VIDEOS)
@pytest.mark.parametrize("shape", ["circle", "box"])
def test_a_region_follows_the_disc_by_keyframes(explore, user, window, mixed, kind, shape):
    tab = explore(kind)
    stage, view, track = tab.stage, tab.stage.view, tab.stage.timeline.track
    (x, y), (end_x, _) = disc_at(kind, 0), disc_at(kind, 3)
    go_to(user, stage, 0)
    user.click(stage.editor.tools.buttons[shape])
    start = (x, y) if shape == "circle" else (x - 0.06, y - 0.1)
    user.drag(view, at(view, *start), at(view, x + 0.06, y + (0.1 if shape == "box" else 0)))
    go_to(user, stage, 3)
    user.drag(view, at(view, x, y), at(view, end_x, y))
    assert stage.timeline.keyframes_s == [0, 3]
    user.wait_until(lambda: user.measured(tab, "Dwell") == ["3.0 s"])
    (region,) = api.annotations(mixed, api.Region)
    halfway = view.surface.to_points(np.array([disc_at(kind, 1.5), (x, y)]))
    assert region.area_at(1.5, view.surface).contains(halfway).tolist() == [True, False]

    user.drag(view, at(view, end_x, y), at(view, end_x, y + 0.02))
    assert stage.timeline.keyframes_s == [0, 3]
    go_to(user, stage, 1)
    assert not tab.regions.motion.remove_keyframe.isEnabled()
    user.click(track, QPoint(round(track.x_of(3)) - 4, 30))
    user.click(tab.regions.motion.remove_keyframe)
    assert stage.timeline.keyframes_s == [0]
    window.undo.trigger()
    window.undo.trigger()
    assert api.annotations(mixed, api.Region) == [region]


@pytest.mark.parametrize("kind", VIDEOS)
def test_a_clicked_disc_is_outlined_followed_and_undone(explore, user, window, mixed, kind):
    tab = explore(kind)
    stage, view = tab.stage, tab.stage.view
    go_to(user, stage, 0.5)
    user.click(stage.editor.tools.buttons["outline"])
    user.click(view, at(view, *disc_at(kind, 0.5)))
    user.wait_until(lambda: stage.editor.selected)
    (outlined,) = api.annotations(mixed, api.Region)
    user.click(tab.regions.motion.forward)
    user.wait_for_jobs()
    (region,) = api.annotations(mixed, api.Region)
    points = view.surface.to_points(disc_at(kind, [0.5, 2.5]))
    assert region.area_at(2.5, view.surface).contains(points).tolist() == [False, True]
    user.qtbot.keyClick(stage.timeline.track, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert stage.timeline.time_s == region.keyframes[1].time_s
    window.undo.trigger()
    assert api.annotations(mixed, api.Region) == [outlined]


def test_a_figure_is_of_the_view_and_the_moment_on_show(explore, user, tmp_path):
    tab = explore("360-video")
    stage = tab.stage
    user.click(stage.layers["heat"])
    go_to(user, stage, 2.5)
    user.save_as(tab.export, "Figure…", tmp_path / "flat.png")
    user.click(stage.mode.buttons["inside"])
    stage.view.viewpoint.look_at(-144, 18)
    user.save_as(tab.export, "Figure…", tmp_path / "inside.png")
    (flat_place, flat_share), (place, share) = (
        reddest_place(tmp_path / f"{name}.png") for name in ("flat", "inside")
    )
    assert flat_place[0] == pytest.approx(0.19, abs=0.04)
    assert place == pytest.approx((0.5, 0.5), abs=0.04)
    assert share > 5 * flat_share


def test_the_threshold_leaves_the_adaptive_detector_on_until_asked(window, user, study):
    time_s = np.arange(0, 3, 1 / 120)
    points = np.where(time_s[:, None] < 1.5, (0, 0), (20, 10))
    noisy = points + np.random.default_rng(0).normal(0, 0.1, points.shape)
    study.add_participant(Participant("p"))
    study.add_trial("a", [api.Trace("p", time_s, noisy, "eye")], "table")
    window.open_study(study.folder, "Explore")
    page = window.pages["Explore"]
    tab = page.stimulus
    user.wait_until(lambda: tab.stage.view.heats)
    tab.viewers.sigma.handle.setValue(50)
    assert tab.stage.overlay.chosen.detector.is_adaptive
    assert not tab.viewers.threshold.isVisible()
    user.click(tab.viewers.by_speed, QPoint(6, tab.viewers.by_speed.height() // 2))
    tab.viewers.threshold.handle.setValue(2)
    user.wait_until(lambda: not tab.stage.view.heats[0].levels.any())
    user.click(tab.viewers.by_speed, QPoint(6, tab.viewers.by_speed.height() // 2))
    user.wait_until(lambda: tab.stage.view.heats[0].levels.any())

    user.pick_tab(page.tabs, "Quality")
    user.wait_for_jobs()
    user.click(page.quality.mode.buttons["list"])
    page.quality.list.selectRow(0)
    assert {"Precision: 0.20°", "Data loss: 0.0%"} < set(page.quality.details.text().splitlines())


def test_compare_shows_every_kind_and_why_a_model_is_not_for_one(window, user, mixed):
    window.open_study(mixed.folder, "Compare")
    page = window.pages["Compare"]
    page.choose("bms360")
    page.choose("mean-map")
    user.wait_for_jobs()
    for kind in KINDS:
        window.workspace.select(kind)
        user.wait_for_jobs()
        is_sphere = KINDS[kind].surface == "sphere"
        user.wait_until(lambda kind=kind: page.panels.views[0].captions[0].startswith(kind))
        truth, of_both, of_sphere, of_plane = page.panels.views
        fitting, other = (of_sphere, of_plane) if is_sphere else (of_plane, of_sphere)
        assert "CC" in of_both.captions[0]
        assert "CC" in fitting.captions[0]
        user.wait_until(lambda view=other: view.captions[0].startswith("n/a: "))
        assert ("for the plane" if is_sphere else "of the sphere") in other.captions[0]
        assert page.score_plot.isVisible() == (kind in VIDEOS)
        go_to(user, page.panels, 2.1)
        assert hottest_place(truth) == pytest.approx(disc_at(kind, 2.1), abs=0.03)
        if kind == "360-video":
            user.click(page.panels.view_switch.buttons["ride"])
            assert of_both.viewpoint.centre_deg == pytest.approx((-158, 18), abs=5)


def test_each_map_is_readable_and_a_shared_scale_is_a_choice(window, user, viewed_study, tmp_path):
    viewed_study.save_settings(viewed_study.analysis.changed(sigma_deg=3))
    window.open_study(viewed_study.folder, "Compare")
    page = window.pages["Compare"]
    user.wait_for_jobs()
    truth, predicted = page.panels.views[:2]
    user.wait_until(lambda: "CC" in predicted.captions[0])
    assert [view.heats[0].levels.max() for view in (truth, predicted)] == [1, 1]
    user.save_as(page.export, "Figure of this comparison…", tmp_path / "own.svg")
    user.click(page.panels.shared_scale)
    assert predicted.heats[0].levels.max() < 0.2 < truth.heats[0].levels.max()
    user.save_as(page.export, "Figure of this comparison…", tmp_path / "shared.svg")
    user.click(page.panels.mode.buttons["difference"])
    user.save_as(page.export, "Figure of this comparison…", tmp_path / "minus.svg")
    own, shared, minus = (
        (tmp_path / f"{n}.svg").read_text("utf-8") for n in ("own", "shared", "minus")
    )
    assert (own.count("× average"), shared.count("× average")) == (2, 1)
    assert "Difference in attention" in minus


def test_a_model_that_trained_on_everything_is_not_scored(window, user, viewed_study, tmp_path):
    api.train(viewed_study, "salgail", tmp_path / "knows", all_scenes=True, cycles=1)
    window.open_study(viewed_study.folder, "Compare")
    page = window.pages["Compare"]
    page.choose(str(tmp_path / "knows"))
    user.wait_for_jobs()
    rows = {row["model"].split()[0]: row for row in page.scores.overall.rows}
    assert rows["bms360"]["CC"] is not None
    assert rows["knows"]["model"].endswith("(n/a)")
    assert "is n/a: it trained on every stimulus" in page.scores.notes.text()
    user.wait_until(lambda: "trained on it" in page.panels.panels[2].title)


def test_train_offers_the_models_of_both_surfaces(window, user, mixed):
    window.open_study(mixed.folder, "Train")
    page = window.pages["Train"]
    assert min(page.model.findText(name) for name in ("salgail", "video-net")) >= 0


@pytest.mark.parametrize("kind", KINDS)
def test_a_dropped_file_is_predicted_for_what_it_is(window, user, files, kind):
    window.shell.actions.take_dropped([files[kind]])
    if kind == "360-video":
        question = user.dialog(ProjectionDialog)
        user.click(question.questions["256x128"].sphere)
        user.click(question.go)
    panels = user.dialog(PredictionDialog).panels
    view = panels.views[0]
    user.wait_for_jobs()
    user.wait_until(lambda: view.heats)
    assert view.surface.name == KINDS[kind].surface
    if kind in VIDEOS:
        user.wait_until(lambda: panels.player.moment.time_s == pytest.approx(3))
    panels.window().close()
