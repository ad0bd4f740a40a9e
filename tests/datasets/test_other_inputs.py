"""Further ways in which labs' programs write what the readers know."""

import json

import numpy as np
import pytest

from salscope.app import api
from salscope.app.exchange.importing import inspect_import
from salscope.app.exchange.mapping import Mapping
from salscope.capture.errors import SalScopeError
from salscope.capture.reporting import listening

PLAIN = "participant,stimulus,time_s,lon_deg,lat_deg"
ANGLES = {
    "time_column": "t",
    "time_unit": "ms",
    "horizontal_column": "yaw",
    "vertical_column": "pitch",
    "angle_unit": "degrees",
    "horizontal": "right from centre",
    "vertical": "up from horizon",
}
SAMPLES = [{"t": 100 * n, "yaw": -35, "pitch": 12} for n in range(20)]
KEYED = {str(each["t"]): {"yaw": -35, "pitch": 12} for each in SAMPLES}


@pytest.fixture
def read(tmp_path, stimuli):
    """The summary of a file, from its text or from its header and rows."""

    def read(text, rows=(), name="p_panorama.csv", **mapping):
        lines = [text, *(",".join(map(str, row)) for row in rows)]
        (tmp_path / name).write_text("\n".join(lines), "utf-8")
        given = Mapping(**ANGLES | mapping) if mapping else None
        return inspect_import(None, tmp_path / name, stimuli=stimuli, mapping=given)

    return read


def test_more_spellings_of_no_value_are_lost_samples(read):
    cells = ["-Infinity", "∞", "3.4028235E+38", "n.a.", "NaNQ", "---", "не число", "\\N", 7, 7]
    summary = read(PLAIN, [("p", "panorama", n / 10, cell, 5) for n, cell in enumerate(cells)])
    assert summary.signals["head"].lost == 8


def test_some_rows_that_lack_a_number_are_refused_but_not_those_that_lack_a_note(read):
    rows = [(50 * n, *[n][: n < 9], 70, 15, 3) for n in range(20)]
    with pytest.raises(SalScopeError, match="line 11 has 4 cells instead of 5"):
        read("t,frame,yaw,pitch,roll", rows, has_header=True)
    rows = [(50 * n, 70, 15, *["cough"][: n < 9]) for n in range(20)]
    assert (read("t,yaw,pitch,note", rows, has_header=True).examples[0].points == (70, 15)).all()


@pytest.mark.parametrize(
    "document",
    [
        {"meta": {"version": 1}, **KEYED},
        [{time: sample} for time, sample in KEYED.items()],
        {name: {n: each[name] for n, each in enumerate(SAMPLES)} for name in SAMPLES[0]},
        {"columns": [*SAMPLES[0]], "data": [[*each.values()] for each in SAMPLES]},
        {"trials": [{"number": 1, "samples": SAMPLES}]},
        [each | {"landmarks": [0] * 30} for each in SAMPLES],
    ],
    ids=["beside facts", "list of keyed", "by column", "split", "trials", "long cells"],
)
def test_shapes_of_json(read, document):
    (trace,) = read(json.dumps(document), name="p_panorama.json", has_header=True).examples
    assert trace.duration_s == 1.9
    assert trace.points.tolist() == [[-35, 12]] * 20


@pytest.mark.parametrize("day", ["", "2024-02-29T", "2024-02-29 "])
def test_times_of_day(read, day):
    rows = [
        (f"{day}10:{(590 + n) // 600:02}:{(590 + n) % 600 / 10:06.3f}", 1, 2) for n in range(21)
    ]
    assert read("t,yaw,pitch", rows, has_header=True).lengths_s == [pytest.approx(2)]


def test_shares_lie_on_a_flat_picture_unless_they_are_said_to_be_the_heads(read, tmp_path):
    shares = {"angle_unit": "0 to 1", "horizontal": "right from edge", "vertical": "down from top"}
    summary = read("t,yaw,pitch", [(20 * n, 0.25, 0.5) for n in range(9)], "p_photo.csv", **shares)
    assert summary.examples[0].points[0].tolist() == [40, 60]
    Mapping(**ANGLES | shares, signal="head").save(tmp_path / "m.json")
    assert Mapping.load(tmp_path / "m.json").states_head


def test_trials_that_follow_each_other_are_on_a_running_clock(
    tmp_path, stimuli, write_trials, traces_in
):
    times_s = np.arange(50) / 10
    trials = [("p", "photo", times_s), ("p", "clip", 5 + times_s)]
    trials += [("q", "clip", times_s), ("q", "photo", 6 + times_s)]
    trials += [("late", "clip", times_s), ("late", "photo", 3 + times_s)]
    api.import_dataset(tmp_path / "s", write_trials(tmp_path / "t.csv", *trials), stimuli=stimuli)
    starts_s = {key: rows[0, 0] for key, rows in traces_in(tmp_path / "s", "eye").items()}
    assert {key: start_s for key, start_s in starts_s.items() if start_s} == {("late", "photo"): 3}


def test_gaze_that_keeps_ahead_while_the_head_turns_is_questioned(read):
    eyes = [ANGLES | {"horizontal_column": "x", "vertical_column": "y"}]
    eyes = [{k: v for k, v in eyes[0].items() if "time" not in k}]
    with pytest.raises(SalScopeError, match="head's frame"):
        read("t,yaw,pitch,x,y", [(20 * n, n, 0, 4, 9) for n in range(100)], eyes=eyes)
    said = []
    with listening(lambda _, fields: said.append(fields.get("text", ""))):
        read("t,yaw,pitch,x,y", [(20 * n, 40, 0, 4, 9) for n in range(100)], eyes=eyes)
    assert "head's frame" in "".join(said)


def test_an_asc_file_with_decimal_commas_that_was_cut_off(read):
    lines = ["** CONVERTED FROM p.edf", "MSG 1 GAZE_COORDS 0,00 0,00 319,00 239,00"]
    lines += ["START 1000 RIGHT SAMPLES", "MSG 1010 10 !V IMGLOAD FILL photo.png"]
    lines += [f"{1000 + 4 * n}\t80,0\t61,0\t900,0\t..." for n in range(30)]
    (trace,) = read("\n".join([*lines, "11"]), name="p.txt").examples
    assert trace.points.tolist() == [[40, 30.5]] * 30


def test_what_needs_converting_says_how(read):
    with pytest.raises(SalScopeError, match="edf2asc"):
        read("SR_RESEARCH", name="p.edf")


def test_a_study_among_the_stimuli_is_passed_over(tmp_path, write_panoramas, write_trials):
    folder, said = write_panoramas(tmp_path / "lab", ["panorama"]), []
    with listening(lambda _, fields: said.append(fields.get("text", ""))):
        for who in "pq":
            table = write_trials(tmp_path / "t.csv", (who, "panorama", np.arange(9) / 10))
            assert api.import_dataset(folder / "s", table, stimuli=folder) == 1
    assert "Not taken" not in "".join(said)


def test_aoi_times_with_thousands_separators_are_refused(tmp_path, stimuli):
    rows = [f"1\t{n + 1}\t{100 * n:,}\t60.5\t20.5" for n in range(15)]
    (tmp_path / "panorama.txt").write_text("\n".join(rows))
    with pytest.raises(SalScopeError, match="thousands separator"):
        inspect_import(None, tmp_path / "panorama.txt", format="aoi", stimuli=stimuli)
