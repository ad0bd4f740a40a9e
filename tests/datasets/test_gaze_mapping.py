"""Mappings of gaze: on flat pictures, beside the head, and in the head's frame."""

import numpy as np
import pytest

from salscope.app import api
from salscope.app.exchange.importing import inspect_import
from salscope.app.exchange.mapping import Mapping
from salscope.app.exchange.proposing import propose_mapping
from salscope.capture.errors import SalScopeError

from .test_mapping import BASE, angles, spatial

# A head that faces 120° right, with its right ear straight down, so that its own up is the world's
# right. Gaze that is 20° up in it lies at (140°, 0°). On Unity's axes:
ROLLED = np.array([-np.sin(np.pi / 3), np.sin(np.pi / 3), -0.5, 0.5]) * np.sqrt(0.5)
UP = (0, np.sin(np.radians(20)), np.cos(np.radians(20)))
EYE = {"direction": "vector", "axes": "right, up, ahead"} | {f"{a}_column": f"g{a}" for a in "xyz"}
HEADS = {
    "quaternion": spatial("quaternion", "right, up, ahead"),
    "euler": angles(roll_column="roll", roll="to the right")
    | {"horizontal_column": "yaw", "vertical_column": "pitch"},
}


@pytest.fixture
def log(tmp_path):
    rows = [",".join(map(str, [50 + n / 50, *ROLLED, 120, 0, 90, *UP])) for n in range(20)]
    (tmp_path / "p.csv").write_text("\n".join(["t,a,b,c,d,yaw,pitch,roll,gx,gy,gz", *rows]))
    return tmp_path / "p.csv"


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("passes", [1, 2])
def test_gaze_in_the_frame_of_a_rolled_head(tmp_path, log, images, traces_in, head, passes):
    eye, own = EYE | {"frame": "head"}, BASE | HEADS[head] | {"turn_deg": -10}
    mappings = [own | {"eyes": [eye]}] if passes == 1 else [own, BASE | eye | {"signal": "eye"}]
    for fields in mappings * 2:  # the second time adds nothing
        api.import_dataset(tmp_path / "s", log, mapping=Mapping(**fields), stimuli=images)
    for signal, lon_deg in (("head", 110), ("eye", 130)):
        expected = [[n / 50, lon_deg, 0] for n in range(20)]
        np.testing.assert_allclose(traces_in(tmp_path / "s", signal)["p", "a"], expected, atol=1e-3)


def test_the_roll_survives_an_export(tmp_path, log, images, traces_in):
    head = Mapping(**BASE, **HEADS["euler"])
    api.import_dataset(tmp_path / "s", log, mapping=head, stimuli=images)
    with api.Study(tmp_path / "s") as study:
        api.export_study(study, tmp_path / "out", format="table")
    api.import_dataset(tmp_path / "again", tmp_path / "out")
    gaze = Mapping(**BASE, **EYE, frame="head", signal="eye")
    log.write_text(log.read_text().replace("\n50.", "\n0."))
    api.import_dataset(tmp_path / "again", log, mapping=gaze)
    assert traces_in(tmp_path / "again", "eye")["p", "a"][3, 1:] == pytest.approx(
        [140, 0], abs=1e-3
    )


@pytest.mark.parametrize("order", [1, -1, None])
def test_eyes_cannot_stay_far_off_the_head(tmp_path, log, images, order):
    head, eye = BASE | HEADS["quaternion"], BASE | EYE | {"signal": "eye"}
    *earlier, last = [head, eye][::order] if order else [head | {"eyes": [EYE]}]
    for fields in earlier:
        api.import_dataset(tmp_path / "s", log, mapping=Mapping(**fields), stimuli=images)
    with pytest.raises(SalScopeError, match=r'stays 118° off the head.*"frame": "head"'):
        api.import_dataset(tmp_path / "s", log, mapping=Mapping(**last), stimuli=images)


def test_columns_named_local_need_a_head(imported):
    local = EYE | {f"{axis}_column": f"local_{axis}" for axis in "xyz"} | {"signal": "eye"}
    text = "t,local_x,local_y,local_z\n0,5,0,5"
    with pytest.raises(SalScopeError, match="neither its file nor the study has the head"):
        imported(text, mapping=Mapping(**BASE, **local))
    in_world = imported(text, signal="eye", mapping=Mapping(**BASE, **local, frame="world"))
    assert in_world["data", "a"].tolist() == [[0, 45, 0]]


FROM_CORNER = {"horizontal": "right from edge", "vertical": "down from top"}


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        (angles("pixels", **FROM_CORNER), (40, 30)),
        (angles("pixels", **FROM_CORNER, width_px=800), (200, 150)),
        (angles("pixels", **FROM_CORNER, width_px=1920, height_px=1080), (600, 270)),
        (angles("pixels"), (-40, 30)),
        (angles("0 to 1", "right from edge", "up from bottom"), (0.25, 0.75)),
    ],
)
def test_every_convention_for_a_quarter_across_a_photo(imported, stimuli, fields, values):
    mapping = Mapping(**BASE | {"stimulus": "photo", "signal": "eye"}, **fields)
    text = "t,a,b\n0,{},{}\n1,0,0".format(*values)
    samples = imported(text, signal="eye", mapping=mapping, stimuli=stimuli)["data", "photo"]
    np.testing.assert_allclose(samples, [[0, 40, 30], [1, np.nan, np.nan]], atol=1e-4)


def test_one_mapping_reads_all_four_kinds(tmp_path, mixed_study):
    names = [each.name for each in mixed_study.stimuli()]
    rows = [f"{name},{n * 400},300,0.25,0.25" for name in names for n in range(3)]
    (table := tmp_path / "new.csv").write_text("\n".join(["what,t,lasts,a,b", *rows]))
    fields = {"stimulus_column": "what", "time_column": "t", "time_unit": "ms", "signal": "eye"}
    mapping = Mapping(**fields, **angles("0 to 1", **FROM_CORNER), duration_column="lasts")
    assert api.import_dataset(mixed_study.folder, table, mapping=mapping) == 4
    for trial in mixed_study.trials(participant="new"):
        trace = mixed_study.trace(trial, "fixation")
        np.testing.assert_allclose(trace.surface.to_places(trace.points), [[0.25, 0.25]] * 3)
        assert trace.lasting_s.tolist() == [0.3] * 3


@pytest.mark.parametrize(
    ("unit", "first"), [("ticks", 0), ("us", 637 * 10**15), ("ns", 133 * 10**15)]
)
def test_ticks(imported, unit, first):
    text = "t,a,b\n" + "".join(f"{first + n * 200_000},1,2\n" for n in range(51))
    samples = imported(text, mapping=Mapping(**BASE | {"time_unit": unit}, **angles()))["data", "a"]
    assert samples[[0, -1], 0] == pytest.approx([0, 1], abs=1e-4)


def test_the_toolbox_in_ticks(imported):
    rows = "".join(f"{637 * 10**15 + n * 200_000},0,0,0,1\n" for n in range(51))
    traces = imported(f"timestamp,headx,heady,headz,headw\n{rows}", "p_a.csv")
    assert traces["p", "a"][-1, 0] == pytest.approx(1, abs=1e-4)


def table_of(header, row, separator=","):
    """Fifty rows, from a function of their number."""
    return "\n".join([header, *(separator.join(map(str, row(n))) for n in range(50))])


@pytest.mark.parametrize(
    ("text", "stimulus", "expected"),
    [
        (
            table_of(
                "Subject,Frame,Scene,Time,Yaw,Pitch",
                lambda n: ("p", n, "panorama", 11 * n, 200, 350),
            ),
            "panorama",
            {"head": (-160, 10)},
        ),
        (
            table_of(
                "user;shown;Timestamp;HandRot;HeadRotation;GazeDirection",
                lambda n: (
                    "p",
                    "panorama.png",
                    10**9 + 11_000 * n,
                    (0, 0, 0, 1),
                    tuple(ROLLED.tolist()),
                    (0, 0.342, 0.94),
                ),
                ";",
            ),
            "panorama",
            {"head": (120, 0), "eye": (140, 0)},
        ),
        (
            table_of(
                "ppid\timage\ttime_s\tleftGazeX\tleftGazeY\trightGazeX\trightGazeY",
                lambda n: ("p", "photo", n / 60, 38, 30, 42, 30),
                "\t",
            ),
            "photo",
            {"eye": (40, 30)},
        ),
        (
            table_of("A log", lambda n: ("panorama", n / 90, *ROLLED)),
            "panorama",
            {"head": (120, 0)},
        ),
    ],
    ids=["angles", "packed cells", "two eyes", "no header"],
)
def test_a_proposed_mapping_reads_its_table(tmp_path, stimuli, text, stimulus, expected):
    (table := tmp_path / "p.csv").write_text(text)
    proposal = propose_mapping(table, ["panorama", "photo"])
    assert "No table tells its axes" in proposal.doubts[-1]
    summary = inspect_import(None, table, mapping=proposal.mapping(), stimuli=stimuli)
    assert (summary.participants, summary.example_stimulus) == ({"p"}, stimulus)
    assert 0.5 < summary.lengths_s[0] < 0.9
    assert [each.signal for each in summary.examples] == list(expected)
    for trace in summary.examples:
        assert trace.points[0] == pytest.approx(expected[trace.signal], abs=0.05)


def test_no_mapping_is_proposed_for_a_table_of_something_else(tmp_path):
    (tmp_path / "t.csv").write_text("name,age,height\nann,30,170\nbo,25,160")
    with pytest.raises(SalScopeError, match=r"No column rises as time does\. No columns look like"):
        propose_mapping(tmp_path / "t.csv").mapping()
