"""Outlines, following, copies and labels, on videos in which a disc has a known path."""

import json

import av
import numpy as np
import pytest

from salscope.app import api
from salscope.capture.errors import SalScopeError
from salscope.capture.geometry.sphere import distance_deg, pixel_grid_deg
from salscope.capture.stimuli.clip import Clip
from salscope.capture.stimuli.layout import Layout
from salscope.capture.surfaces.plane import Plane
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.annotation.copying import copy_regions
from salscope.model.annotation.following import follow, follow_region
from salscope.model.annotation.outlines import outline_at, propose_outline

from ..kinds.conftest import SIZES_PX, disc_at, files, mixed

__all__ = ["files", "mixed"]

PLANE = Plane((240, 120))
NOISE = np.random.default_rng(0).integers(40, 160, (30, 60, 3), np.uint8).repeat(4, 0).repeat(4, 1)


def painted(is_disc, shift_px=0):
    return np.where(is_disc[..., None], np.uint8([240, 200, 30]), np.roll(NOISE, shift_px, axis=1))


def film(path, pictures, layout=None):
    with av.open(path, "w") as movie:
        stream = movie.add_stream("h264", 10, options={"preset": "ultrafast"})
        stream.codec_context.width, stream.codec_context.height = PLANE.size_px
        for each in pictures:
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(each, "rgb24")))
        movie.mux(stream.encode())
    return Clip(path, layout)


def disc(x, y, radius):
    return np.linalg.norm(PLANE.pixel_grid(240) - (x, y), axis=-1) < radius


def region(shape, points, unit="px", time_s=0, stimulus="film"):
    keyframes = [(time_s, np.array(points).tolist())]
    return api.Region(stimulus=stimulus, name="it", shape=shape, unit=unit, keyframes=keyframes)


def overlap(surface, area, truth):
    mask = area.contains(surface.pixel_grid(truth.shape[1]))
    return (mask & truth).sum() / (mask | truth).sum()


def test_a_growing_disc_is_followed_behind_a_wall_and_until_it_vanishes(tmp_path):
    discs = [disc(30 + 4 * n, 60 + 20 * np.sin(n / 8), 10 + n / 8) for n in range(40)]
    pictures = [painted(each, -2 * n) for n, each in enumerate(discs + 5 * [disc(0, 0, 0)])]
    for each in pictures:
        each[:, 95:125] = (20, 60, 200)
    followed = follow(film(tmp_path / "a.mp4", pictures), region("circle", [(30, 60), (40, 60)]))
    assert (followed.is_lost, followed.to_s) == (True, pytest.approx(3.9))
    assert "lost it at 3.9 s" in followed.describe()
    assert len(followed.keyframes) < 25
    for n in (5, 10, 30, 39):
        assert overlap(PLANE, followed.region.area_at(n / 10, PLANE), discs[n]) > 0.75


def test_a_twin_that_enters_after_it_has_left_is_not_followed(tmp_path):
    pictures = [painted(disc(200 + 6 * n, 40, 10) | disc(320 - 6 * n, 55, 10)) for n in range(25)]
    followed = follow(film(tmp_path / "a.mp4", pictures), region("box", [(190, 30), (210, 50)]))
    assert followed.is_lost
    assert 0.4 <= followed.to_s <= 0.8


@pytest.mark.parametrize("shape", ["circle", "box"])
def test_it_crosses_the_seam_towards_a_pole(tmp_path, shape):
    path_deg = [(150 + 3 * n, 3 * n) for n in range(21)]
    discs = [distance_deg(pixel_grid_deg(240), each) < 12 for each in path_deg]
    points = [(150, 0), (162, 0)] if shape == "circle" else [(138, 12), (162, -12)]
    clip = film(tmp_path / "a.mp4", map(painted, discs), Layout())
    followed = follow(clip, region(shape, points, "deg"))
    assert not followed.is_lost
    for n in (10, 20):
        assert overlap(SPHERE, followed.region.area_at(n / 10, SPHERE), discs[n]) > 0.7


@pytest.mark.parametrize("centre_deg", [(180, 10), (30, 85)])
def test_a_click_outlines_a_disc_on_the_seam_or_the_pole(centre_deg):
    truth = distance_deg(pixel_grid_deg(240), centre_deg) < 18
    corners = outline_at(painted(truth), SPHERE, np.add(centre_deg, (3, -4)))
    assert overlap(SPHERE, SPHERE.area("polygon", corners), truth) > 0.8


def test_a_click_on_nothing_is_refused():
    plain = np.full((120, 240, 3), 90, np.uint8)
    with pytest.raises(SalScopeError, match="Nothing there stands out"):
        outline_at(plain, PLANE, (120, 60))
    with pytest.raises(SalScopeError, match="not on the picture"):
        outline_at(plain, PLANE, (120, 160))


def test_following_backwards_replaces_only_the_keyframes_of_its_time(mixed):
    surface, centre = mixed.surface("clip"), disc_at("clip", 2) * SIZES_PX["clip"]
    corners = propose_outline(mixed, "clip", centre, at_s=2)
    drawn = region("polygon", corners, time_s=2, stimulus="clip")
    drawn = drawn.with_keyframe(0.2, corners).with_keyframe(1.5, corners + 30)
    moved = follow_region(mixed, drawn, 2, 1).region
    assert [each.time_s for each in moved.keyframes] == [0.2, 1, 2]
    assert moved.area_at(1.5, surface).contains(disc_at("clip", 1.5) * SIZES_PX["clip"])


def test_the_commands_outline_follow_copy_and_label(mixed, salscope):
    folder = mixed.folder
    salscope("annotate", "outline", folder, "360-video", "disc", "126,18")
    assert "to 2.9 s" in salscope("annotate", "follow", folder, "360-video", "disc").stderr
    salscope("annotate", "copy", folder, "360-video", "--all", "--at-s=2.5")
    salscope("annotate", "label", folder, "clip", "P1", 0.5, 2, "searching")
    listing = json.loads(salscope("annotate", "list", folder).stdout)
    assert [(n["time_s"], n["end_s"], n["text"]) for n in listing["notes"]] == [
        (0.5, 2, "searching")
    ]
    moving, still = api.annotations(mixed, api.Region)
    assert (still.stimulus, len(still.keyframes)) == ("panorama", 1)
    for each in (moving, still):
        inside = each.area_at(2.5, SPHERE).contains(np.array([(-144.0, 18), (126, 18)]))
        assert inside.tolist() == [True, False]


def test_a_copy_keeps_its_place_in_the_picture_and_replaces_nothing(mixed):
    box = region("box", [(16, 12), (80, 60)], stimulus="photo")
    copies = copy_regions(mixed, [box], ["clip"])
    assert copies.regions[0].keyframes[0].points == ((16, 9.6), (80, 48))
    api.annotate(mixed, copies.regions)
    again = copy_regions(mixed, [box], ["clip"])
    assert (again.regions, again.left_out) == ([], ["it on clip"])
    with pytest.raises(SalScopeError, match="lies on a plane, and panorama on a sphere"):
        copy_regions(mixed, [box], ["panorama"])


def test_a_copy_ends_with_its_video(mixed):
    box = region("box", [(0, 0), (10, 10)], stimulus="clip").with_keyframe(6, [(60, 0), (70, 10)])
    (copy,) = copy_regions(mixed, [box], ["clip"]).regions
    assert copy.keyframes[-1].time_s == pytest.approx(3)
    assert np.allclose(copy.keyframes[-1].points, [(30, 0), (40, 10)])


def test_times_that_never_come_are_refused(mixed):
    box = region("box", [(0, 0), (10, 10)], stimulus="clip")
    api.annotate(mixed, [box.with_keyframe(3, [(5, 5), (9, 9)])])
    for time_s in (3.1, -1):
        with pytest.raises(SalScopeError, match="clip runs from 0 to 3 s"):
            api.annotate(mixed, [box.with_keyframe(time_s, [(5, 5), (9, 9)])])
    with pytest.raises(SalScopeError, match="has no frame at 9 s"):
        follow_region(mixed, box, 0, 9)
    with pytest.raises(SalScopeError, match="nothing to follow"):
        follow_region(mixed, box.changed(stimulus="photo"))
    with pytest.raises(SalScopeError, match="must end after it starts"):
        api.Note(trial_id=1, time_s=2, end_s=1, text="a")
    with pytest.raises(SalScopeError, match=r"lasts 3\.0 s"):
        api.annotate(mixed, [api.Note(trial_id=1, time_s=4, end_s=5, text="a")])


def test_a_late_keyframe_that_is_stored_already_does_not_bar_edits(mixed):
    late = region("box", [(0, 0), (10, 10)], time_s=8, stimulus="clip")
    api.annotate(mixed, [late], restoring=True)
    api.annotate(mixed, [late.changed(name="renamed")])
    assert [each.name for each in api.annotations(mixed, api.Region)] == ["renamed"]
