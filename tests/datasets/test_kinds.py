"""Imports and exports of all four kinds of stimulus, alone and mixed."""

import shutil

import av
import numpy as np
import pytest

from salscope.app import api
from salscope.app.exchange.formats import WRITERS
from salscope.capture.errors import SalScopeError
from salscope.capture.stimuli.kinds import KINDS

SIGNALS = ("head", "eye", "head_fixation", "fixation")
TIMES_S = np.arange(100) / 50


def all_traces(study):
    traces = ((t, signal, study.trace(t, signal)) for t in study.trials() for signal in SIGNALS)
    return {
        (t.participant, t.stimulus, signal): (trace.time_s, trace.points, trace.lasting_s)
        for t, signal, trace in traces
        if len(trace.time_s)
    }


def test_columns_say_what_each_stimulus_is(mixed_study):
    assert {each.name: each.kind for each in mixed_study.stimuli()} == {k: k for k in KINDS}
    assert {key for key in all_traces(mixed_study) if key[1] in ("photo", "360-video")} == {
        ("P1", "photo", "eye"),
        ("P2", "photo", "fixation"),
        ("P1", "360-video", "head"),
        ("P2", "360-video", "head"),
        ("P2", "360-video", "fixation"),
    }
    assert [each.fields for each in mixed_study.participants()] == [
        {"group": "old"},
        {"group": "young"},
    ]


@pytest.mark.parametrize(("signal", "channel"), [(None, "head_fixation"), ("eye", "fixation")])
def test_fixations_on_the_sphere(tmp_path, stimuli, write_trials, signal, channel):
    table = write_trials(tmp_path / "t.csv", ("p", "panorama", [0, 0.5, 1]), duration_s=0.3)
    api.import_dataset(tmp_path / "s", table, stimuli=stimuli, signal=signal)
    with api.Study(tmp_path / "s") as study:
        assert list(all_traces(study)) == [("p", "panorama", channel)]
        assert api.scenes_of(study)[0].fixations().duration_s.tolist() == [0.3] * 3


def test_positions_for_another_surface_are_refused(mixed_study, tmp_path, stimuli):
    (table := tmp_path / "t.csv").write_text(
        "participant,stimulus,time_s,lon_deg,lat_deg\nq,photo,0,10,10"
    )
    with pytest.raises(SalScopeError, match="photo is flat, and needs x_px and y_px"):
        api.import_dataset(mixed_study.folder, table)
    with pytest.raises(SalScopeError, match="photo is flat"):
        api.import_dataset(tmp_path / "s", table, stimuli=stimuli, projection="flat")


def test_a_table_with_both_positions_needs_a_projection(salscope, tmp_path, stimuli):
    (table := tmp_path / "t.csv").write_text(
        "participant,stimulus,time_s,lon_deg,lat_deg,x_px,y_px\nq,panorama,0,10,20,30,40"
    )
    salscope("import", tmp_path / "s", table, "--stimuli", stimuli, "--projection", "flat")
    with api.Study(tmp_path / "s") as study:
        assert study.trace(study.trials()[0], "eye").points.tolist() == [[30, 40]]


def test_a_participant_has_one_group(tmp_path, stimuli, write_trials):
    trials = [("p", "photo", TIMES_S, {"group": "a"}), ("p", "clip", TIMES_S, {"group": "b"})]
    with pytest.raises(SalScopeError, match="line 102: p is in the group b, and elsewhere in a"):
        api.import_dataset(
            tmp_path / "s", write_trials(tmp_path / "t.csv", *trials), stimuli=stimuli
        )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("step", "lasting", "column"), [(0.3, 250, "duration"), (300, 0.25, "time")]
)
def test_fixations_in_milliseconds_are_refused(
    tmp_path, stimuli, write_trials, kind, step, lasting, column
):
    table = write_trials(tmp_path / "t.csv", ("p", kind, np.arange(12) * step), duration_s=lasting)
    with pytest.raises(SalScopeError, match=f"{column}_s must be"):
        api.import_dataset(tmp_path / "s", table, stimuli=stimuli)


@pytest.mark.parametrize("kind", ["panorama", "photo"])
@pytest.mark.parametrize(
    ("column", "cells", "words"),
    [
        ("duration_s", [0.2, "", 0.3], "line 3: duration_s is missing"),
        ("Duration (ms)", [200, 250, 300], "seems to list fixations"),
    ],
)
def test_fixations_are_not_taken_for_samples(
    tmp_path, stimuli, write_trials, kind, column, cells, words
):
    rows = [("p", kind, [number / 2], {column: cell}) for number, cell in enumerate(cells)]
    with pytest.raises(SalScopeError, match=words):
        api.import_dataset(tmp_path / "s", write_trials(tmp_path / "t.csv", *rows), stimuli=stimuli)


@pytest.mark.parametrize("format", ["table", "parquet", "bids"])
@pytest.mark.parametrize("kinds", [*([kind] for kind in KINDS), list(KINDS)], ids="+".join)
def test_an_export_comes_back_whole(mixed_study, tmp_path, format, kinds):
    box = ((10, 10), (30, 30))
    for kind in KINDS:
        keyframes = [(0, box), (2, np.add(box, 5).tolist())]
        unit = mixed_study.surface(kind).unit
        region = api.Region(stimulus=kind, name="r", shape="box", unit=unit, keyframes=keyframes)
        api.annotate(mixed_study, [region])
    api.export_study(mixed_study, out := tmp_path / "out", format=format, stimuli=kinds)
    format = format.replace("parquet", "table")
    assert api.import_dataset(mixed_study.folder, out, format=format) == 0
    assert len(api.list_imports(mixed_study)) == 1
    assert api.import_dataset(tmp_path / "back", out, format=format) == 2 * len(kinds)
    with api.Study(tmp_path / "back") as back:
        assert {each.name: each.kind for each in back.stimuli()} == {k: k for k in kinds}
        expected = {key: rows for key, rows in all_traces(mixed_study).items() if key[1] in kinds}
        np.testing.assert_equal(all_traces(back), expected)
        regions = api.annotations(mixed_study, api.Region)
        assert api.annotations(back, api.Region) == [r for r in regions if r.stimulus in kinds]
        assert back.participants() == mixed_study.participants()


def test_the_tables_of_a_mixed_study(mixed_study, tmp_path, rows_of):
    keyframes = [(0, ((1, 2), (3, 4))), (2.5, ((5, 6), (7, 8)))]
    region = api.Region(stimulus="clip", name="r", shape="box", unit="px", keyframes=keyframes)
    api.annotate(mixed_study, [region])
    api.export_study(mixed_study, out := tmp_path / "out", format="table")
    fixations = rows_of(out / "fixations.csv")
    assert list(fixations[0])[:4] == ["participant", "stimulus", "onset_s", "duration_s"]
    for kind, traits in KINDS.items():
        own, other = ("x_px", "lon_deg") if traits.surface == "plane" else ("lon_deg", "x_px")
        for who in ("P1", "P2"):
            signal = "head" if (who, traits.surface) == ("P1", "sphere") else "eye"
            key = (who, kind, signal)
            rows = [r for r in fixations if (r["participant"], r["stimulus"], r["signal"]) == key]
            onsets_s = [float(row["onset_s"]) for row in rows]
            assert onsets_s == pytest.approx(np.arange(6) / 2, abs=0.1)
            assert all(row[own] and not row[other] for row in rows)
    assert [row["fixation_count"] for row in rows_of(out / "measures.csv")] == ["6"] * 8
    points = [(r["unit"], r["time_s"], r["x_px"], r["y_px"]) for r in rows_of(out / "regions.csv")]
    assert points[1:3] == [("px", "0", "3", "4"), ("px", "2.5", "5", "6")]


def test_maps_of_every_kind(mixed_study, tmp_path, rows_of):
    api.export_study(mixed_study, out := tmp_path / "out", format="maps")
    files = {row["file"]: row["viewers"] for row in rows_of(out / "maps.csv")}
    assert files == {
        "head/panorama.npy": "2",
        "head/360-video.npz": "2",
        "eye/panorama.npy": "1",
        "eye/360-video.npz": "1",
        "eye/photo.npy": "2",
        "eye/clip.npz": "2",
    }
    assert np.load(out / "eye/photo.npy").shape == (120, 160)


@pytest.mark.parametrize(("format", "count"), [("aoi", 2), ("salient360", 2), ("toolbox", 4)])
def test_a_format_says_which_kinds_it_cannot_hold(mixed_study, tmp_path, messages, format, count):
    assert api.export_study(mixed_study, tmp_path / "out", format=format) == count
    assert f"Left out: {8 - count} trials on " in messages[-1]
    assert f"The format {format} holds only panoramas" in messages[-1]
    assert api.import_dataset(tmp_path / "back", tmp_path / "out", format=format) == count
    with pytest.raises(SalScopeError, match="nothing to export but trials on photo"):
        api.export_study(mixed_study, tmp_path / "none", format=format, stimuli=["photo"])


def test_bids_of_a_mixed_study_passes_its_validator(mixed_study, tmp_path, bids_errors):
    api.export_study(mixed_study, out := tmp_path / "out", format="bids")
    assert bids_errors(out) == []


@pytest.mark.parametrize("format", WRITERS)
def test_a_changed_stimulus_is_refused(mixed_study, tmp_path, format):
    folder = mixed_study.folder / "stimuli"
    shutil.copyfile(folder / "photo.png", folder / "panorama.png")
    with pytest.raises(SalScopeError, match=r"panorama\.png has changed"):
        api.export_study(mixed_study, tmp_path / "out", format=format, images=False)
    with pytest.raises(SalScopeError, match=r"panorama\.png has changed"):
        api.import_dataset(tmp_path / "merged", mixed_study.folder, format="study")
    assert not (tmp_path / "out").exists()


def test_a_video_leaves_without_its_tags(tmp_path, stimuli, write_trials):
    (folder := tmp_path / "tagged").mkdir()
    with av.open(stimuli / "clip.mp4") as source, av.open(folder / "clip.mp4", "w") as tagged:
        tagged.metadata["artist"] = "SECRET"
        stream = tagged.add_stream_from_template(source.streams.video[0])
        stream.metadata["handler_name"] = "SECRET"
        for packet in (each for each in source.demux() if each.size):
            packet.stream = stream
            tagged.mux(packet)
    assert (folder / "clip.mp4").read_bytes().count(b"SECRET") == 2
    write_trials(folder / "t.csv", ("p", "clip", TIMES_S))
    api.import_dataset(tmp_path / "s", folder)
    with api.Study(tmp_path / "s") as study:
        api.export_study(study, tmp_path / "out", format="table")
    assert b"SECRET" not in (copy := tmp_path / "out/stimuli/clip.mp4").read_bytes()
    original = api.Clip(stimuli / "clip.mp4")
    assert (api.Clip(copy).pixels(160, time_s=1) == original.pixels(160, time_s=1)).all()


def test_a_real_360_video_keeps_its_projection_and_sound(tmp_path, shared_data):
    source = shared_data / "video360/stereo_top_bottom.mp4"
    (table := tmp_path / "t.csv").write_text(
        f"participant,stimulus,time_s,lon_deg,lat_deg\np,{source.stem},0,1,2"
    )
    api.import_dataset(tmp_path / "s", table, stimuli=source)
    with api.Study(tmp_path / "s") as study:
        api.export_study(study, tmp_path / "out", format="table")
    copy = tmp_path / "out/stimuli" / source.name
    assert api.Clip(copy).stated_layout == api.Clip(source).stated_layout
    with av.open(copy) as video:
        assert len(video.streams.audio) == 1


def test_real_head_and_eye_files_make_one_trial(tmp_path, shared_data, salscope):
    source = shared_data / "ceap360vr"
    salscope("import", tmp_path / "s", source / "head.csv.gz", "--stimuli", source / "images")
    salscope("import", tmp_path / "s", source / "gaze.csv.gz", "--signal", "eye")
    with api.Study(tmp_path / "s") as study:
        assert study.trials_with(["head"]) == study.trials_with(["fixation"]) == {*range(1, 129)}


def test_a_trackers_export_on_a_photo(tmp_path, shared_data, stimuli):
    for name in ("NewMedia0", "four blocks"):
        shutil.copy(stimuli / "photo.png", tmp_path / f"{name}.png")
    options = {"stimuli": tmp_path, "screen_px": "1920x1200"}
    for format, name in [("gazepoint", "gazepoint_all_gaze.csv"), ("tobii", "tobii_prolab.tsv")]:
        source = shared_data / "native" / name
        api.import_dataset(tmp_path / ".s", source, format=format, **options)
    with api.Study(tmp_path / ".s") as study:
        assert study.kinds == ["photo"]
        assert [len(study.trace(each, "fixation").time_s) for each in study.trials()] == [48, 45]
