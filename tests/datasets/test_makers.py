"""Trackers' and toolkits' own files, made here from their descriptions, and read with no option."""

import numpy as np
import pytest

from salscope.app import api
from salscope.capture.errors import SalScopeError
from salscope.capture.geometry.sphere import distance_deg

from .test_gaze_mapping import ROLLED, table_of

SIN20, COS20 = np.sin(np.radians(20)), np.cos(np.radians(20))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def asc(*trials, eyes="RIGHT", place="600.0\t270.0\t900.0"):
    """Each trial records for a second. Its messages' times count from the start."""
    lines = [
        "** CONVERTED FROM p.edf",
        "MSG 5 DISPLAY_COORDS 0 0 1919 1079",
        "  12.5 3 -4 calibration",
    ]
    for number, messages in enumerate(trials, 1):
        start = 10_000 * number
        timed = [(-50, f"MSG {start - 50} TRIALID {number}"), (-1, f"START {start} {eyes} SAMPLES")]
        timed += [(ms, f"MSG {start + ms} {text}") for ms, text in messages]
        timed += [(ms, f"{start + ms}\t{place}\t...") for ms in range(0, 1000, 10)]
        timed += [
            (999, f"EFIX R {start} {start + 990} 1000 600.0 270.0 900"),
            (1000, f"END {start + 1000}"),
        ]
        lines += [line for _, line in sorted(timed, key=lambda each: each[0])]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("messages", "length_s", "place"),
    [
        ([(200, "!V IMGLOAD FILL ..\\my images\\photo.png")], 0.8, (50, 30)),
        ([(216, "16 !V IMGLOAD CENTER photo.png 960 540 1440 1080")], 0.8, (40, 30)),
        ([(-20, "!V IMGLOAD TOP_LEFT photo.png 560 240"), (300, "SYNCTIME")], 0.7, (40, 30)),
        (
            [(100, "stim_onset"), (600, "blank_screen"), (1010, "!V TRIAL_VAR pic photo")],
            0.5,
            (40, 30),
        ),
    ],
)
def test_eyelink_pictures(imported, stimuli, messages, length_s, place):
    samples = imported(asc(messages), "p.asc", "eye", stimuli=stimuli)["p", "photo"]
    np.testing.assert_allclose(
        samples, [[n / 100, *place] for n in range(round(100 * length_s))], atol=1e-4
    )


def test_eyelink_with_two_eyes_and_two_trials(tmp_path, stimuli):
    frames = [
        (100 + 40 * n, f"0 !V VFRAME {n + 1} 0 0 clip.mp4 resize 1200 1080") for n in range(9)
    ]
    eyes = {"eyes": "LEFT RIGHT", "place": "590.0\t270.0\t900.0\t610.0\t270.0\t900.0"}
    write(tmp_path, {"in/p.asc": asc(frames, [(0, "!V IMGLOAD FILL photo.png")], [], **eyes)})
    assert api.import_dataset(tmp_path / "s", tmp_path / "in", stimuli=stimuli) == 2
    with api.Study(tmp_path / "s") as study:
        gaze, listed = (study.trace(study.trials("clip")[0], s) for s in ("eye", "fixation"))
    np.testing.assert_allclose(gaze.surface.to_places(gaze.points), [[0.5, 0.25]] * 90)
    assert (listed.time_s.tolist(), listed.lasting_s.tolist()) == ([0], [0.9])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (asc([]), "No message in .* names a stimulus"),
        (asc([], place="600.0"), r"line 6 is damaged"),
        (asc([]).replace("SAMPLES", "\nSAMPLES HREF RIGHT"), "holds HREF positions"),
    ],
    ids=["nameless", "cut", "href"],
)
def test_an_eyelink_file_that_cannot_be_read(imported, text, words):
    with pytest.raises(SalScopeError, match=words):
        imported(text, "p.asc")


VARJO = "Frame;CaptureTime;LogTime;HMDPosition;HMDRotation;GazeStatus;CombinedGazeForward"
SRANIPAL = (
    "time(100ns),time_stamp(ms),eye_valid_L,eye_valid_R,gaze_direct_L.x,gaze_direct_L.y,"
    "gaze_direct_L.z,gaze_direct_R.x,gaze_direct_R.y,gaze_direct_R.z,helmet_rot_x,helmet_rot_y,helmet_rot_z,"
)


def varjo(rotation):
    def row(n):
        gaze = ("VALID", "(0.000, 0.342, 0.940)") if n else ("INVALID", "")
        return n, 10**18 + n * 10**7, 63 * 10**12 + 10 * n, (0, 1.0, 0), rotation, *gaze

    return table_of(VARJO, row, ";")


def sranipal(n):
    left = (-SIN20, 0, COS20)  # its x points left
    return (
        637 * 10**15 + n // 2 * 200_000,
        900 + 10 * n,
        31 if n else 8,
        31,
        *left,
        *left,
        0,
        120,
        0,
        "",
    )


@pytest.mark.parametrize(
    "text",
    [varjo(tuple(ROLLED.round(3).tolist())), varjo((0, 120, 270)), table_of(SRANIPAL, sranipal)],
    ids=["varjo", "varjo with angles", "sranipal"],
)
def test_a_headsets_log(imported, text):
    head, eye = (imported(text, "p_b.csv", signal)["p", "b"] for signal in ("head", "eye"))
    assert head[-1] == pytest.approx([0.49, 120, 0], abs=0.1)
    assert eye[-1] == pytest.approx([0.49, 140, 0], abs=0.1)
    assert np.isnan(eye[:2, 1]).tolist() == [True, False]


def test_varjo_base_has_no_head_and_takes_the_studys(tmp_path, images, traces_in):
    header = "raw_timestamp,status,gaze_forward_x,gaze_forward_y,gaze_forward_z,"
    header += "left_forward_x,left_forward_y,left_forward_z"
    gaze = table_of(header, lambda n: (10**12 + n * 10**7, 2 if n else 0, *[SIN20, 0, COS20] * 2))
    head = table_of(
        "participant,stimulus,time_s,lon_deg,lat_deg", lambda n: ("p", "a", 1000 + n / 20, n, 0)
    )
    write(tmp_path, {"p_a.csv": gaze, "head.csv": head})
    with pytest.raises(SalScopeError, match="neither its file nor the study has the head"):
        api.import_dataset(tmp_path / "s", tmp_path / "p_a.csv", stimuli=images)
    api.import_dataset(tmp_path / "s", tmp_path / "head.csv", stimuli=images)
    api.import_dataset(tmp_path / "s", tmp_path / "p_a.csv")
    eye = traces_in(tmp_path / "s", "eye")["p", "a"]
    np.testing.assert_allclose(eye[[0, 12]], [[0, np.nan, np.nan], [0.12, 22.4, 0]], atol=1e-3)


CORE = (
    "world_timestamp,world_index,gaze_timestamp,x_norm,y_norm,x_scaled,y_scaled,on_surf,confidence"
)
CLOUD = "section id,recording id,timestamp [ns],gaze detected {0},"
CLOUD += "gaze position {0} x [{1}],gaze position {0} y [{1}]"
SECTIONS = {"sections.csv": "section id,recording id,recording name,wearer name\nf3a,9c,Monday,p"}
NS = 17 * 10**17
PUPIL = {
    "core": {
        "p/exports/000/surfaces/gaze_positions_on_surface_photo.csv": table_of(
            CORE, lambda n: (80, 0, 80 + n / 100, 0.25, 0.75, 1, 1, True, 0.9 if n else 0.3)
        ),
        "p/exports/000/gaze_positions.csv": table_of(
            "gaze_timestamp,confidence,norm_pos_x,norm_pos_y", lambda n: (80 + n / 100, 1, 0.5, 0.5)
        ),
    },
    "markers": SECTIONS
    | {
        "gaze.csv": table_of(
            CLOUD.format("on surface", "normalized"),
            lambda n: ("f3a", "9c", NS + n * 10**7, n > 0, 0.25, 0.25),
        )
    },
    "reference": SECTIONS
    | {
        "gaze.csv": table_of(
            CLOUD.format("in reference image", "px"),
            lambda n: ("f3a", "9c", NS + n * 10**7, n > 0, 40, 30),
        )
    },
}


@pytest.mark.parametrize("export", PUPIL)
def test_pupil_labs_on_a_surface(tmp_path, stimuli, traces_in, export):
    source = write(tmp_path / "in", PUPIL[export])
    assert api.import_dataset(tmp_path / "s", source, stimuli=stimuli / "photo.png") == 1
    samples = traces_in(tmp_path / "s", "eye")["p", "photo"]
    np.testing.assert_allclose(samples[[0, -1]], [[0, np.nan, np.nan], [0.49, 40, 30]], atol=1e-4)


def test_pupil_labs_on_the_scene_video_counts_from_its_first_frame(tmp_path, stimuli, traces_in):
    gaze = table_of(
        "timestamp [ns],gaze x [px],gaze y [px],worn", lambda n: (NS + n * 10**7, 9, 7, 1.0)
    )
    frames = f"section id,recording id,timestamp [ns]\na,b,{NS - 10**9}"
    source = write(tmp_path / "p", {"gaze.csv": gaze, "world_timestamps.csv": frames})
    api.import_dataset(tmp_path / "s", source, stimuli=stimuli / "clip.mp4")
    assert traces_in(tmp_path / "s", "eye")["p", "clip"][0] == pytest.approx([1, 9, 7], abs=1e-4)


def test_uxf_takes_the_head_and_the_stimulus_of_each_trial(tmp_path, images, traces_in):
    def tracker(start_s, yaw):
        header = "time,pos_x,pos_y,pos_z,rot_x,rot_y,rot_z"
        return table_of(header, lambda n: (start_s + n / 90, 0, 1.6, 0, 345, yaw, 2))

    results = (
        "experiment,ppid,session_num,trial_num,start_time,sky\ne,007,1,1,4,b.png\ne,007,1,2,9,a"
    )
    files = {"trial_results.csv": results, "trackers/right_hand_movement_T001.csv": tracker(4, 0)}
    files["trackers/main_camera_movement_T001.csv"] = tracker(4.5, 300)
    files["trackers/main_camera_movement_T002.csv"] = tracker(9, 40)
    write(tmp_path / "e/007/S001", files)
    assert api.import_dataset(tmp_path / "s", tmp_path / "e", stimuli=images) == 2
    firsts = {key: rows[0].tolist() for key, rows in traces_in(tmp_path / "s").items()}
    assert firsts == {("007", "b"): [0.5, -60, 15], ("007", "a"): [0, 40, 15]}


@pytest.mark.parametrize(
    ("eyes", "right_deg"),
    [
        ([], None),
        ([0.6, 0.505, 1], 12.825),
        ([0.55, 0.505, 0.65, 0.505, 1, 0.9], 12.825),
        ([0.6, 0.505, 0.6, 0.505, 1, 1, 0], 12.825),
        ([0.2, 0, 0.2, 0, 1, 1], 17.175),
        ([0, 0, 0, 0, 1, 1, 0, -SIN20, 0, -SIN20, 0], 24),
    ],
)
def test_vrgazes_layouts(imported, eyes, right_deg):
    text = table_of(
        "", lambda n: ("b", " 2020-01-31", " 10:00:00.1", 70 + n / 75, 0, 400, 0, *eyes)
    )
    assert imported(text, "p.txt")["p", "b"][0].tolist() == [0, 40, 0]
    gaze = imported(text, "p.txt", "eye")["p", "b"]
    expected = [[40 + right_deg, 0]] * 50 if eyes else np.empty((0, 2))
    np.testing.assert_allclose(gaze[:, 1:], expected, atol=1e-2)


def test_vrgazes_real_eyes_hold_still_while_the_head_turns(
    tmp_path, shared_data, write_panoramas, traces_in
):
    source = shared_data / "native/vrgaze_raw.txt"
    images = write_panoramas(tmp_path / "images", ["36154312510_39f372cb1e_o"], 64)
    api.import_dataset(tmp_path / "s", source, stimuli=images, skip_unknown=True)
    [head], [eye] = (traces_in(tmp_path / "s", signal).values() for signal in ("head", "eye"))
    head_deg, eye_deg = (distance_deg(each[8:, 1:], each[:-8, 1:]) for each in (head, eye))
    is_turning = (head_deg > 1.5) & (head_deg < 8)
    assert np.nanmedian(eye_deg[is_turning] / head_deg[is_turning]) < 0.6


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_rows_for_each_viewer(imported, separator):
    rows = [np.arange(20) / 10, [np.pi / 6] * 20, [1.5 * np.pi] * 20, [0] * 12, [np.pi / 4] * 12]
    traces = imported(
        "".join(separator.join(map(str, r)) + " \n"[separator != " " :] for r in rows), "b.txt"
    )
    assert traces["viewer1", "b"][-1] == pytest.approx([1.9, -90, 30])
    assert traces["viewer2", "b"][-1] == pytest.approx([1.1, 45, 0])
