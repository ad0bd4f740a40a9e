"""Encodings, missing values, short rows and JSON: tables as other programs write them."""

import json

import numpy as np
import pytest

from salscope.app.exchange.mapping import Mapping
from salscope.capture.errors import SalScopeError

from .test_mapping import BASE, angles

PLAIN = "participant;stimulus;time_s;lon_deg;lat_deg\n"
PIXELS = "participant;stimulus;time_s;x_px;y_px\n"
MAPPING = Mapping(**BASE, **angles())


@pytest.mark.parametrize("name", ["Zoë", "Bjørn–2", "°", "µ€"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_the_usual_encodings_need_no_option(imported, name, encoding):
    text = f"{PLAIN}{name};a;0;-12,5;3\n"
    assert imported(text.encode(encoding))[name, "a"].tolist() == [[0, -12.5, 3]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(imported, encoding):
    rows = "".join(f"p;a;{n / 100};10;20\n" for n in range(9000))
    assert ("Zoë", "b") in imported(f"{PLAIN}{rows}Zoë;b;0;1;2\n".encode(encoding))


@pytest.mark.parametrize(("name", "encoding"), [("Иван", "cp1251"), ("被験者", "shift_jis")])
def test_any_other_encoding_can_be_named(imported, name, encoding):
    content = f"{PLAIN}{name};a;0;1;2\n".encode(encoding)
    assert list(imported(content, encoding=encoding)) == [(name, "a")]
    with pytest.raises(SalScopeError, match="is not utf-8 throughout"):
        imported(content, encoding="utf-8")
    with pytest.raises(SalScopeError, match="unknown encoding: klingon"):
        imported(content, encoding="klingon")


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize(
    "word", [".", "-", "-1.#IND", "1.#QNAN0", "-nan(ind)", "#VALUE!", "#NV", "<NA>", "n. def."]
)
def test_a_missing_value_in_any_spelling(imported, word, mark):
    text = f"{PLAIN}p;a;0;1{mark}5;2\np;a;1;{word};{word}\n"
    np.testing.assert_array_equal(imported(text)["p", "a"], [[0, 1.5, 2], [1, np.nan, np.nan]])


@pytest.mark.parametrize("value", [0, -1, -32768, 9999])
def test_a_placeholder_on_a_flat_picture_is_lost_gaze(imported, stimuli, value):
    rows = [(30, 30), (value, value), (0, 40), (50, 60)]
    text = PIXELS + "".join(f"p;photo;{n / 50};{x};{y}\n" for n, (x, y) in enumerate(rows))
    samples = imported(text, signal="eye", stimuli=stimuli)["p", "photo"]
    assert np.isnan(samples[:, 1]).tolist() == [False, True, False, False]


def test_the_centre_of_a_panorama_is_a_place(imported):
    assert imported(f"{PLAIN}p;a;0;0;0\n")["p", "a"].tolist() == [[0, 0, 0]]


def test_rows_that_all_lack_a_cell_are_refused(imported):
    with pytest.raises(SalScopeError, match="rows of 4 cells under 5 headings"):
        imported("t,frame,a,b,roll\n0,10,20,3\n1,10,20,3", mapping=MAPPING)


@pytest.mark.parametrize(
    "text",
    [
        "t,a,b,roll,ok\n0,10,20,0.5False\n1,10,20,0.5True",
        "t,a,b,note\n0,10,20\n1,10,20,sneezed",
        "t,a,b,\n0,10,20\n1,10,20",
    ],
)
def test_short_rows_that_explain_themselves(imported, text):
    assert imported(text, mapping=MAPPING)["data", "a"].tolist() == [[0, 10, 20], [1, 10, 20]]


RECORDS = [{"t": 0, "a": 10, "b": -5}, {"t": 0.5, "a": None, "b": None}]
SHAPES = {
    "records": json.dumps(RECORDS, indent=1),
    "by time": json.dumps({"0.0": {"a": 10, "b": -5}, "0.5": {"a": np.nan, "b": np.nan}}),
    "columns": json.dumps({"t": [0, 0.5], "a": [10, None], "b": [-5, None]}),
    "wrapped": json.dumps({"device": {"name": "Vive"}, "log": {"samples": RECORDS}}),
    "lines": "\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_json_in_any_shape(imported, shape):
    samples = imported(SHAPES[shape], "p.json", mapping=MAPPING)["p", "a"]
    np.testing.assert_array_equal(samples, [[0, 10, -5], [0.5, np.nan, np.nan]])


def test_json_with_inner_values_and_an_id_beside_them(imported):
    text = json.dumps({"who": "007", "rows": [{"t": 0, "head": {"yaw": 10, "tilt": [4, 5]}}]})
    columns = {"horizontal_column": "head.yaw", "vertical_column": "head.tilt.2"}
    mapping = MAPPING.changed(**columns, participant_column="who")
    assert imported(text, "p.json", mapping=mapping)["007", "a"].tolist() == [[0, 10, 5]]
    with pytest.raises(SalScopeError, match=r"p\.json is no JSON"):
        imported(text[:-3], "p.json", mapping=mapping)
