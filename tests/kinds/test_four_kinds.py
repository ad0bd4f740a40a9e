"""Everything works on stills and videos, on the sphere and on the plane, in one study."""

import json

import av
import numpy as np
import pytest
from PIL import Image

from salscope.app import api
from salscope.capture.geometry.sphere import distance_deg
from salscope.capture.stimuli.kinds import KINDS
from salscope.capture.stimuli.layout import Layout, video_layout
from salscope.capture.study.channels import FRAME, in_video_time
from salscope.model.attention.maps import peak_of
from salscope.model.training.adapting import as_kind


def scene_of(study, kind):
    return next(each for each in api.scenes_of(study) if each.name == kind)


def read_maps(folder, kind):
    if not KINDS[kind].is_moving:
        return np.zeros(1), np.load(folder / f"{kind}.npy")[None]
    with np.load(folder / f"{kind}.npz") as file:
        return file["time_s"], file["maps"]


def test_each_is_taken_for_what_it_is(mixed, salscope):
    assert {each.name: each.kind for each in mixed.stimuli()} == {kind: kind for kind in KINDS}
    assert json.loads(salscope("info", mixed.folder, "--json").stdout)["kind"] == "mixed"


def test_what_could_be_flat_or_a_sphere_is_asked_about(tmp_path, files, study):
    assert [each.kind for each in api.find_media([files["photo"], files["clip"]])] == [
        "photo",
        "clip",
    ]
    with pytest.raises(api.SalScopeError, match="--projection"):
        api.find_media([files["360-video"]])
    with pytest.raises(api.SalScopeError, match=r"photo\.png \(160×120\).* --shape 160x120=flat"):
        api.add_images(study, files["photo"])
    assert api.find_media([files["panorama"]], "flat")[0].kind == "photo"


def test_a_videos_metadata_decides_its_surface(shared_data):
    folder = shared_data / "video360"
    (video,) = api.find_media([folder / "stereo_top_bottom.mp4"], "flat")
    assert (video.kind, video.layout, video.size_px) == (
        "360-video",
        Layout(stereo="top-bottom"),
        (1920, 960),
    )
    left, right = (video.pixels(256, eye, 2).astype(int) for eye in ("left", "right"))
    whole = api.Clip(video.path).pixels(256, time_s=2)
    top = np.asarray(Image.fromarray(whole[:72]).resize((256, 128)), int)
    assert np.abs(left - top).mean() < 4
    assert 0 < np.abs(left - right).mean() < 30
    with pytest.raises(api.SalScopeError, match="--projection"):
        api.find_media([folder / "mono_no_metadata.mp4"])


def test_half_a_sphere_lies_in_front(files):
    quarter = 2**30
    spherical = np.array([2, 0, 0, 0, quarter, 0, quarter, 0, 0], np.uint32).tobytes()
    layout = video_layout(spherical, np.array([1, 0], np.int32).tobytes())
    assert layout == Layout(0.25, 0, 0.5, 1, "side-by-side")
    (video,) = api.find_media([files["360-video"]], fit="180-side-by-side")
    assert video.layout == layout
    left, right = (video.pixels(256, eye)[..., 0] for eye in ("left", "right"))
    assert (left[:, :64] == 128).all()
    assert left.max() < 200
    assert np.nonzero(right > 200)[1].mean() == pytest.approx(64 + (0.85 * 256 - 128), abs=2)


@pytest.mark.parametrize("kind", KINDS)
def test_maps_agree_with_brute_force(mixed, tmp_path, kind):
    api.write_maps(mixed, tmp_path / "maps")
    time_s, maps = read_maps(tmp_path / "maps", kind)
    shapes = {"panorama": (1, 512, 1024), "photo": (1, 120, 160), "360-video": (9, 64, 128)}
    assert maps.shape == shapes.get(kind, (30, 77, 128))
    surface, step = mixed.surface(kind), len(maps) // 2
    grid, expected = surface.pixel_grid(maps.shape[2]), np.zeros(maps.shape[1:])
    sigma = {"photo": 0.03 * 160, "clip": 0.05 * np.hypot(160, 96)}.get(kind, 10.3)
    start_s, end_s = {
        "360-video": (time_s[step] - 0.5, time_s[step] + 0.5),
        "clip": (time_s[step], time_s[step] + 1e-3),
    }.get(kind, (0, 3))
    for trace in scene_of(mixed, kind).traces():
        for onset_s, point in zip(trace.time_s, trace.points, strict=True):
            if (weight := min(onset_s + 0.25, end_s) - max(onset_s, start_s)) > 0:
                apart = np.hypot(*(grid - point).T).T
                apart = distance_deg(grid, point) if surface.surrounds else apart
                expected += weight * np.exp(-0.5 * (apart / sigma) ** 2)
    expected /= (expected * surface.pixel_areas(maps.shape[2])).sum()
    assert np.abs(maps[step] - expected).max() < 0.004 * expected.max()


def test_sigma_is_given_in_degrees_or_pixels_on_flat_pictures(mixed):
    scene = scene_of(mixed, "clip")
    assert api.Selection(sigma_px=7, sigma_deg=3).of(scene).sigma == 7
    # The clip fills the usual screen's height of 29.9 cm, at 65 cm.
    expected_px = 2 * 65 * np.tan(np.radians(1.5)) / 29.9 * 96
    assert api.Selection(sigma_deg=3).of(scene).sigma == pytest.approx(expected_px)


@pytest.mark.parametrize("kind", ["360-video", "clip"])
def test_a_region_moves_by_keyframes(mixed, disc, kind):
    surface = mixed.surface(kind)
    corners = np.array([(-0.05, -0.1), (0.05, 0.1)])
    keyframes = [(t, surface.to_points((disc(kind, t) + corners) % 1).tolist()) for t in (0, 3)]
    about = {"stimulus": kind, "shape": "box", "unit": surface.unit}
    moving = api.Region(name="moving", keyframes=keyframes, **about)
    api.annotate(mixed, [moving, api.Region(name="fixed", keyframes=keyframes[:1], **about)])
    rows = {row["region"]: row for row in api.region_table(mixed) if row["counted"] == "at centre"}
    assert (rows["moving"]["dwell_s"], rows["moving"]["visits"]) == (pytest.approx(3), 1)
    assert rows["fixed"]["dwell_s"] <= 0.6
    assert rows["moving"]["true_share"] > 3 * rows["fixed"]["true_share"]


def test_a_region_needs_its_surfaces_unit(mixed, salscope):
    region = api.Region(stimulus="photo", name="r", shape="box", points_deg=[(0, 0), (9, 9)])
    with pytest.raises(api.SalScopeError, match="x_px and y_px"):
        api.annotate(mixed, [region])
    for time_s, centre in ((0, "32,38"), (3, "128,38")):
        points = (centre, centre.replace(",38", ",50"))
        salscope(
            "annotate", "region", mixed.folder, "clip", "Disc", "circle", *points, "--at-s", time_s
        )
    (row,) = api.region_table(mixed)
    assert row["dwell_s"] == pytest.approx(3)


def test_true_maps_score_perfectly_with_every_metric(mixed, tmp_path):
    api.write_maps(mixed, tmp_path / "maps")
    summary = api.evaluate(mixed, tmp_path / "maps").summary()
    scores = summary["models"][str(tmp_path / "maps")]["per_stimulus"]
    assert scores.keys() == KINDS.keys()
    for own in scores.values():
        assert min(own[name] for name in ("cc", "sim", "one_minus_chi2", "auc_judd")) > 0.9
        assert min(own[name] for name in ("nss", "information_gain", "cc_gain")) > 0.3
    assert summary["models"]["centre"]["per_stimulus"].keys() == {"photo", "clip"}


@pytest.mark.parametrize(
    ("model", "kind"),
    [("contrast", kind) for kind in KINDS] + [("bms360", "360-video"), ("default", "photo")],
)
def test_a_model_is_lifted_to_other_kinds(mixed, disc, model, kind):
    medium = scene_of(mixed, kind).medium
    prediction = api.load_model(model).predictor.predict(medium, api.Viewing(width_px=64))
    maps = list(prediction.maps)
    assert len(maps) == (9 if medium.is_moving else 1)
    step = len(maps) // 3
    peak = medium.surface.to_places(np.array(peak_of(medium.surface, maps[step])))
    assert np.abs((peak - disc(kind, step / 3) + 0.5) % 1 - 0.5).max() < 0.1


def test_a_model_of_stills_trains_on_a_videos_frames(mixed, disc):
    still, snapshot = sorted(
        as_kind(api.scenes_of(mixed), "panorama", "salgail"),
        key=lambda each: each.name != "panorama",
    )
    assert (still.name, snapshot.name, snapshot.kind) == ("panorama", "360-video", "panorama")
    columns = np.nonzero(snapshot.medium.pixels(256)[..., 0] > 200)[1]
    assert {columns.min(), columns.max()} == {0, 255}  # halfway through, the disc is on the seam


@pytest.mark.parametrize("model", ["salgail", "video-net"])
def test_training_takes_stills_and_videos_together(mixed, tmp_path, model):
    if model == "salgail":  # it learns from samples
        for kind in ("panorama", "360-video"):
            time_s = np.arange(31) / 10
            points = np.c_[np.interp(time_s, [0, 1, 2, 3], [0, 0, 60, 60]), 0 * time_s]
            mixed.add_participant(api.Participant("Q"))
            mixed.add_trial(kind, [api.Trace("Q", time_s, points)], "table")
    options = {"cycles": 1, "minutes": 0, "validation_share": 0, "all_scenes": True}
    run = api.train(mixed, model, tmp_path / "run", **options)
    trained = {"panorama", "360-video"} if model == "salgail" else {"photo", "clip"}
    assert {each.name for each in run.record.training} == trained
    loaded = api.load_model(run.folder)
    assert {scene.name for scene in api.scenes_of(mixed) if loaded.has_seen(scene)} == trained


def test_quality_findings_figures_replays_and_the_report(mixed, tmp_path):
    assert {each.stimulus for each in api.check_quality(mixed) if each.lost_share < 0.01} == {
        *KINDS
    }
    assert min(api.find(mixed).homogeneity.values()) > 0.9
    count = api.write_figures(mixed, tmp_path / "figures", kinds=["map", "scanpaths", "findings"])
    assert count == len([*(tmp_path / "figures").iterdir()]) == 9
    for kind in KINDS:
        api.write_replay(mixed, kind, tmp_path / "replay.mp4", speed=6)
        with av.open(tmp_path / "replay.mp4") as movie:
            assert movie.streams.video[0].frames in (15, 16)
    api.write_report(mixed, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(f"1 {traits.noun}" in page for traits in KINDS.values())


def test_riding_along_in_a_video_keeps_the_disc_ahead(mixed, tmp_path):
    api.write_replay(mixed, "360-video", tmp_path / "ride.mp4", ride="P0", layers=["none"], speed=6)
    with av.open(tmp_path / "ride.mp4") as movie:
        reds = [f.to_ndarray(format="rgb24")[340, 360, 0] for f in movie.decode(video=0)]
    assert min(reds) > 200


def test_samples_are_analysed_by_the_frame_that_was_shown():
    # Ten frames a second. Frame 2 stays for 0.5 s, and then the video catches up.
    frames = np.array([(t, n, n / 10) for t, n in ((0, 0), (0.1, 1), (0.2, 2), (0.7, 7))], FRAME)
    time_s = np.array([0.05, 0.25, 0.5, 0.69, 0.75])
    assert in_video_time(time_s, frames) == pytest.approx([0.05, 0.25, 0.3, 0.3, 0.75], abs=1e-3)


@pytest.mark.parametrize("at_screen", [False, True])
def test_a_target_is_found_on_every_kind(tmp_path, files, disc, at_screen):
    protocol = api.Protocol(seconds=3)
    flat = {"protocol": protocol, "projection": "flat", "design": "search"}
    with api.new_study(tmp_path / "search", files["photo"], **flat) as study:
        api.add_images(study, files["clip"], projection="flat")
        if not at_screen:
            spheres = files["panorama"], files["360-video"]
            api.add_images(study, *spheres, projection="equirectangular")
        for each in study.stimuli():
            surface = study.surface(each.name)
            keyframes = [
                (t, surface.to_points(disc(each.name, [t, t]) + np.diag([0, 0.05])).tolist())
                for t in (0, 3)
            ]
            shape = {"shape": "circle", "unit": surface.unit, "keyframes": keyframes}
            api.annotate(study, [api.Region(stimulus=each.name, name="disc", **shape)])
        api.record(study, "S1", "simulated", fields={"task": "search"}, fast=True)
        found = [each.value for each in api.responses(study) if each.question == "found"]
        assert found == ["1"] * len(study.stimuli())
        assert not any(each.flags for each in api.check_quality(study))


def test_predict_takes_a_photo_among_panoramas_as_flat(tmp_path, files, salscope):
    salscope("predict", "bms", files["panorama"], files["photo"], "--out", tmp_path, "--width", 64)
    assert np.load(tmp_path / "panorama.npy").shape == (32, 64)
    assert np.load(tmp_path / "photo.npy").shape == (48, 64)


def test_a_frame_of_a_training_video_is_not_unseen(tmp_path):
    rng = np.random.default_rng(0)
    first, second, other = (
        Image.fromarray(rng.integers(0, 256, (3, 4, 3), np.uint8)).resize((160, 120))
        for _ in range(3)
    )
    with av.open(tmp_path / "film.mp4", "w") as movie:
        stream = movie.add_stream("h264", 10)
        stream.codec_context.width, stream.codec_context.height = first.size
        for picture in [first] * 10 + [second] * 10:
            movie.mux(stream.encode(av.VideoFrame.from_image(picture)))
        movie.mux(stream.encode())
    second.resize((320, 240)).save(tmp_path / "frame.jpg")
    other.save(tmp_path / "other.jpg")
    film = api.Clip(tmp_path / "film.mp4").fingerprint
    frame, unrelated = (api.Photo(tmp_path / f"{n}.jpg").fingerprint for n in ("frame", "other"))
    assert frame.is_seen_in([film.summary()]) and film.is_seen_in([frame])
    assert not unrelated.is_seen_in([film]) and not frame.is_among([film])


def test_a_few_photos_are_held_against_the_centre(mixed):
    assert api.evaluate(mixed).summary()["baselines"]["photo"] == "centre"


def test_a_region_beside_its_picture_is_refused(mixed):
    beside = api.Region(stimulus="photo", name="x", shape="box", points_px=[(200, 0), (300, 50)])
    with pytest.raises(api.SalScopeError, match="wholly outside"):
        api.annotate(mixed, [beside])
    api.annotate(mixed, [beside.changed(points_px=[(150, -10), (300, 500)])])
