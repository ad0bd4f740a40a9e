import gzip
import io
import random

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from salscope.app.exchange import grouping
from salscope.capture.errors import SalScopeError
from salscope.capture.reporting import listening
from salscope.model.sheets import text as sheet_text

HEADER = ["participant", "stimulus", "time_s", "lon_deg", "lat_deg"]
ROWS = [
    [who, image, str(step / 8), str(start + 1.5 * step), str(20.25 - step)]
    for who, image, start in [("007", "a", -100), ("007", "b", 150), ("Zoë 2", "a", -12)]
    for step in range(16)
]


def table(rows=ROWS, header=HEADER, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in [header, *rows])


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes on the study"])
    sheet = book.create_sheet()
    for row in [["Head directions"], [], HEADER, *([*r[:2], *map(float, r[2:])] for r in ROWS)]:
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet():
    columns = [list(column) for column in zip(*ROWS, strict=True)]
    columns[2:] = [[float(cell) for cell in column] for column in columns[2:]]
    pyarrow.parquet.write_table(pa.table(columns, HEADER), file := io.BytesIO())
    return file.getvalue()


SHUFFLED = random.Random(0).sample(ROWS, len(ROWS))
VARIANTS = {
    "semicolons.csv": table(separator=";"),
    "tabs.tsv": table(separator="\t"),
    "spaces.txt": table([[f'"{r[0]}"', *r[1:]] for r in ROWS], separator="   "),
    "decimal commas.csv": table(separator=";").replace(".", ","),
    "quoted decimal commas.csv": table([[f'"{c}"' for c in r] for r in ROWS]).replace(".", ","),
    "bom.csv": table().encode("utf-8-sig"),
    "excel unicode.txt": table(separator="\t", end="\r\n").encode("utf-16"),
    "crlf.csv": table(end="\r\n"),
    "old mac.csv": table(end="\r"),
    "case.CSV": table(header=["Participant", "STIMULUS", "Time (s)", " Lon_Deg ", "lat deg"]),
    "stimulus case.csv": table([[r[0], r[1].upper(), *r[2:]] for r in ROWS]),
    "unseen differences.csv": table()
    .replace("Zoë 2,a", "Zoe\u0308\xa02,A", 3)
    .replace("007", "007\u200b", 1),
    "file names.csv": table([[r[0], f"images/{r[1]}.png", *r[2:]] for r in ROWS]),
    "order.csv": table([["x", *r[::-1]] for r in ROWS], ["other", *HEADER[::-1]]),
    "title.csv": "Head study; 2nd run\n\nmade by, someone,,,\n" + table(),
    "empty rows.csv": table([*ROWS[:5], [""], [""] * 5, [" "], *ROWS[5:], [""]]),
    "trailing separators.csv": table([[*row, ""] for row in ROWS]),
    "padded.csv": table(separator=" , "),
    "minus sign.csv": table().replace("-", "−"),
    "unsorted.csv": table(SHUFFLED),
    "0 to 360.csv": table([[*r[:3], str(float(r[3]) % 360), r[4]] for r in ROWS]),
    "running clock.csv": table([[*r[:2], str(float(r[2]) + 5000), *r[3:]] for r in ROWS]),
    "zipped.csv.gz": gzip.compress(table().encode()),
    "book.xlsx": workbook(),
    "columns.parquet": parquet(),
}


def assert_is_the_clean_result(traces):
    assert set(traces) == {("007", "a"), ("007", "b"), ("Zoë 2", "a")}
    for key, samples in traces.items():
        assert samples.tolist() == [[*map(float, r[2:])] for r in ROWS if tuple(r[:2]) == key]


@pytest.mark.parametrize("name", ["clean.csv", *VARIANTS])
def test_tables_as_people_save_them(imported, name):
    assert_is_the_clean_result(imported(VARIANTS.get(name, table()), name))


@pytest.mark.parametrize("name", ["unsorted.csv", "empty rows.csv", "trailing separators.csv"])
@pytest.mark.parametrize("shortest_run", [1, 100])
def test_a_table_in_many_blocks(imported, monkeypatch, name, shortest_run):
    monkeypatch.setattr(sheet_text, "BLOCK_BYTES", 128)
    monkeypatch.setattr(grouping, "HELD_BYTES", 200)
    monkeypatch.setattr(grouping, "SHORTEST_RUN", shortest_run)
    shares = []
    with listening(
        lambda _, f: f.get("label") == "Reading" and shares.append(f["done"] / f["total"])
    ):
        assert_is_the_clean_result(imported(VARIANTS[name]))
    assert len(shares) > 3
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("block_bytes", [128, 1 << 20])
@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("007,a,9,ten,0", "line 34: lon_deg 'ten' is no number"),
        ("007,a,inf,9,0", "line 34: time_s 'inf' is no number"),
        ("007,a,9,0,95", "line 34: lat_deg '95' is no latitude"),
        ("007,a,,0,0", "line 34: time_s is missing"),
        (",a,9,0,0", "line 34: participant is empty"),
        ("007,a,9", "line 34 has 3 cells instead of 5"),
        ("007,a,9,5,1,5", "line 34 has 6 cells instead of 5"),
        ('"007,a,9,0,0', "line 34"),
        ("007,nowhere,9,0,0", r"stimulus nowhere \(.*data.csv, line 34\)"),
    ],
)
def test_a_broken_row_is_named_by_its_line(imported, monkeypatch, block_bytes, row, words):
    monkeypatch.setattr(sheet_text, "BLOCK_BYTES", 512 if '"' in row else block_bytes)
    rows = [*ROWS[:10], [""], [" "], *ROWS[10:29], [row], *ROWS[29:40]]
    with pytest.raises(SalScopeError, match=words):
        imported("Title\n" + table(rows))


def test_a_cell_beyond_a_trailing_separator_is_not_dropped(imported):
    with pytest.raises(SalScopeError, match="line 3 has more than 5 cells"):
        imported(table([[*ROWS[0], ""], ["007", "a", "1", "5", "2", "25"]]))


def test_every_broken_row_is_named(imported):
    with pytest.raises(SalScopeError, match=r"line 2: lat_deg '100' .* Likewise line 4, 5"):
        imported(table([["p", "a", "0", "0", lat] for lat in ("100", "0", "-91", "170")]))


def sweep(time=1.0, lon=1.0, lat=1.0, lon_offset=0.0, lat_offset=0.0):
    values = ((n / 10 * time, (2 * n - 100) * lon, (n / 2 - 25) * lat) for n in range(100))
    return [["p", "a", str(t), str(x + lon_offset), str(y + lat_offset)] for t, x, y in values]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (table(sweep(time=1000)), "another unit, such as milliseconds"),
        (table(sweep(lon=np.pi / 180, lat=np.pi / 180)), "look like radians"),
        (table(sweep(1, 1 / 360, 1 / 180, 0.5, 0.5)), "look like shares of the image"),
        (table(sweep() + sweep(lon_offset=120)), "two places at once"),
        (table(header=[*HEADER[:3], "yaw", "pitch"]), "has no column lon_deg, lat_deg"),
        (table(header=[*HEADER, "time_s"]), "more than one column time_s"),
        (table().encode().replace(b"007", b"\x81\xff"), "name its encoding"),
        (table([]), "no samples"),
        (table([[*row[:4], ""] for row in ROWS]), "has a whole position"),
        (b"", "has no column"),
        (bytes(range(256)) * 20, "has no column"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_what_cannot_be_right_is_refused(imported, content, words):
    with pytest.raises(SalScopeError, match=words):
        imported(content)


@pytest.mark.parametrize("name", ["zipped.csv.gz", "book.xlsx", "columns.parquet"])
def test_a_truncated_file_is_refused(imported, name):
    with pytest.raises(SalScopeError, match=f"Cannot read .*{name}"):
        imported(VARIANTS[name][:-40], name)


def test_an_empty_position_is_lost_tracking(imported):
    rows = [["p", "a", "0", "10", "5"], ["p", "a", "0.1", "", ""], ["p", "a", "0.2", "NA", "n/a"]]
    assert np.isnan(imported(table(rows))["p", "a"]).sum(axis=1).tolist() == [0, 2, 2]


def test_a_sheet_that_is_left_out_is_named(imported):
    book = openpyxl.Workbook()
    for title, header in [("Ann", HEADER), ("Bo", [*HEADER[:4], "lat"])]:
        sheet = book.create_sheet(title)
        sheet.append(header)
        sheet.append([title, "a", 0, 10, 20])
    book.save(file := io.BytesIO())
    messages = []
    with listening(lambda event, fields: event == "message" and messages.append(fields["text"])):
        assert list(imported(file.getvalue(), "book.xlsx")) == [("Ann", "a")]
    assert [text.partition(" of ")[0] for text in messages if "book.xlsx" in text] == [
        "Left out the sheet Bo"
    ]
