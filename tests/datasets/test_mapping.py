from pathlib import Path

import numpy as np
import pytest

from salscope.app.exchange.importing import import_dataset
from salscope.app.exchange.mapping import Mapping
from salscope.capture.errors import SalScopeError

BASE = {"stimulus": "a", "time_column": "t", "time_unit": "s"}
C15, S15, C30, HALF = np.cos(np.pi / 12), np.sin(np.pi / 12), np.cos(np.pi / 6), np.sqrt(0.5)


def angles(unit="degrees", horizontal="right from centre", vertical="up from horizon", **more):
    columns = {"horizontal_column": "a", "vertical_column": "b"}
    return {**columns, "angle_unit": unit, "horizontal": horizontal, "vertical": vertical, **more}


def spatial(direction, axes):
    columns = {f"{axis}_column": name for axis, name in zip("xyzw", "abcd", strict=True)}
    return {**columns, "direction": direction, "axes": axes}


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        (angles(), (90, 30)),
        (angles(), (810, 30)),
        (angles(turn_deg=100), (-10, 30)),
        (angles(horizontal="left from centre", vertical="down from horizon"), (270, -30)),
        (angles(vertical="down from horizon"), (90, 330)),
        (angles("radians", "right from edge", "down from top"), (1.5 * np.pi, np.pi / 3)),
        (angles("0 to 1", "right from edge", "down from top"), (0.75, 1 / 3)),
        (angles("0 to 1", "left from edge", "up from bottom"), (0.25, 2 / 3)),
        (angles("pixels", "right from edge", "down from top", width_px=1200), (900, 200)),
        (spatial("vector", "right, up, back"), (C30, 0.5, 0)),
        (spatial("vector", "ahead, left, up"), (0, -C30, 0.5)),
        (spatial("quaternion", "right, up, back"), HALF * np.array([S15, -C15, S15, C15])),
        (spatial("quaternion", "right, up, ahead"), HALF * np.array([-S15, C15, S15, C15])),
        (spatial("quaternion", "ahead, right, up"), HALF * np.array([S15, -S15, C15, C15])),
        (spatial("quaternion", "ahead, left, up"), HALF * np.array([-S15, -S15, -C15, C15])),
    ],
)
def test_every_convention_for_90_right_and_30_up(imported, fields, values):
    text = "T,A,B,C,D\n" + ",".join(map(str, [0, *values, 0, 0][:5]))
    traces = imported(text, "p1.csv", mapping=Mapping(**BASE, **fields))
    np.testing.assert_allclose(traces["p1", "a"], [[0, 90, 30]], atol=1e-4)


@pytest.mark.parametrize(("unit", "step"), [("ms", 100), ("us", 10**5), ("ns", 10**8)])
def test_a_headerless_log_on_a_running_clock(imported, unit, step):
    scenes = ["calibration 1"] * 5 + ["a"] * 20 + ["b"] * 20
    rows = [f"{scene};{(17 * 10**9 + n) * step};{n},5;-3" for n, scene in enumerate(scenes)]
    mapping = Mapping(
        **angles() | {"horizontal_column": "3", "vertical_column": "4"},
        has_header=False,
        stimulus_column="1",
        ignored_stimuli="Calib*",
        time_column="2",
        time_unit=unit,
        running_clock=True,
        file_pattern="{participant}/log_*",
    )
    traces = imported("\n".join(["A log", *rows]), "007/log_3.txt", mapping=mapping)
    assert list(traces) == [("007", "a"), ("007", "b")]
    np.testing.assert_allclose(traces["007", "b"][:2], [[0, 25.5, -3], [0.1, 26.5, -3]], atol=1e-6)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (angles("radians"), "line 2: b '40' lies beyond the pole"),
        (angles("0 to 1"), "line 2: a '100' is too large for 0 to 1"),
        (angles(vertical="down from top"), "line 3: b '-5' lies beyond the pole"),
        (spatial("quaternion", "right, up, back"), "line 2: a '100' is no part of a quaternion"),
        (angles() | {"vertical_column": "pitch"}, "has no column pitch"),
        (angles() | {"vertical_column": "a"}, "a column of their own"),
        (angles() | {"vertical": None, "angle_unit": None}, "does not say: angle_unit, vertical"),
        (angles(file_pattern="{participant}_x"), "does not fit the pattern"),
    ],
)
def test_values_that_cannot_be_what_the_mapping_says(imported, fields, words):
    with pytest.raises(SalScopeError, match=words):
        imported("t,a,b,c,d\n0,100,40,0,0\n1,100,-5,0,0", mapping=Mapping(**BASE, **fields))


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"time_column": "t", "time_unit": "days"}'])
def test_a_broken_mapping_file_is_named(tmp_path, text):
    (tmp_path / "m.json").write_text(text)
    with pytest.raises(SalScopeError, match=r"Cannot use the mapping .*m\.json"):
        import_dataset(tmp_path / "s", tmp_path / "m.json", mapping=tmp_path / "m.json")


def test_a_saved_mapping_reads_omniattention_from_the_command_line(
    salscope, tmp_path, shared_data, images, traces_in
):
    fields = angles("0 to 1", "right from edge", "down from top")
    fields |= {"time_column": "time", "horizontal_column": "u", "vertical_column": "v"}
    Mapping(**BASE | fields).save(tmp_path / "uv.json")
    source = shared_data / "native/omniattention_uv.csv"
    salscope(
        "import", tmp_path / "s", source, "--mapping", tmp_path / "uv.json", "--stimuli", images
    )
    samples = traces_in(tmp_path / "s")["omniattention_uv", "a"]
    assert len(samples) == 750
    assert samples[1] == pytest.approx([0.013, (0.442 - 0.5) * 360, (0.5 - 0.351) * 180])


def test_the_manual_has_a_working_example_and_every_field(imported, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/importing.md").read_text("utf-8")
    (tmp_path / "m.json").write_text(manual.split("```json")[1].split("```")[0])
    text = "Subject,Scene,Time,Yaw,Pitch\np,a,5000,270,350\np,a,5100,271,10"
    traces = imported(text, mapping=tmp_path / "m.json")
    assert traces["p", "a"].tolist() == [[0, -90, 10], [0.1, -89, -10]]
    assert {name for name in Mapping.model_fields if name not in manual} == set()


@pytest.mark.parametrize("separator", ",.")
def test_thousands_separators_are_not_read_as_decimal_ones(imported, separator):
    rows = [f"{ms:,};0;0".replace(",", separator) for ms in range(0, 20_000, 125)]
    with pytest.raises(SalScopeError, match="thousands separators"):
        imported("\n".join(["t;a;b", *rows]), mapping=Mapping(**BASE | angles(time_unit="ms")))


def test_pixels_with_thousands_separators_are_refused(imported):
    mapping = Mapping(**BASE, **angles("pixels", "right from edge", "down from top", width_px=2048))
    with pytest.raises(SalScopeError, match=r"line 3: a '1,312' has a thousands separator"):
        imported("t;a;b\n0;998;500\n1;1,312;500", mapping=mapping)


@pytest.mark.parametrize(
    ("is_running", "first_s", "start_s"), [(True, 4, 0), (False, 4, 4), (False, 13, 0)]
)
def test_a_mapping_says_that_a_clock_runs_on_or_leaves_it_to_the_rule(
    imported, is_running, first_s, start_s
):
    mapping = Mapping(**BASE, **angles(), running_clock=is_running)
    traces = imported(f"t,a,b\n{first_s},1,2\n{first_s}.5,3,4", "p.csv", mapping=mapping)
    assert traces["p", "a"].tolist() == [[start_s, 1, 2], [start_s + 0.5, 3, 4]]
