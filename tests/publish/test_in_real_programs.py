"""The report in a browser, and the tables in LaTeX."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from salscope.app.reports.region_table import region_table
from salscope.app.reports.report import write_report
from salscope.app.reports.score_tables import SCORE_TABLES, table_for_file
from salscope.app.reports.tables import write_table
from salscope.capture.study.annotations import annotate
from salscope.capture.study.regions import Region
from salscope.model.evaluation.evaluate import evaluate

AWKWARD = r'<img src=x onerror="document.title=1"> 50% of $\x$ & _ ^ ~ # | {}'
QUIET = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync"""
PROBE = """<script>onload = () => {
const all = selector => [...document.querySelectorAll(selector)];
const box = each => JSON.stringify(each.getBoundingClientRect());
document.body.dataset.seen = JSON.stringify({
  title: document.title,
  sources: all("[src]").map(each => each.src.split(":")[0]),
  decoded: all("img").map(each => each.naturalWidth > 0),
  aligned: all("figure svg").map(each => box(each) == box(each.previousElementSibling)),
  labels: all("svg text").map(each => each.textContent),
  links: all("nav a").map(each => document.querySelector(`${each.hash} + h2`).textContent),
  headings: all("h2").map(each => each.textContent),
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
})}</script>"""


def program(name):
    if not (path := shutil.which(name)):
        if os.environ.get("CI"):
            pytest.fail(f"CI needs {name}")
        pytest.skip(f"{name} is not installed")
    return path


@pytest.fixture
def marked_study(viewed_study):
    region = Region(stimulus="a", name=AWKWARD, shape="box", points_deg=[(60, 40), (120, 10)])
    annotate(viewed_study, [region])
    return viewed_study


def test_a_browser_shows_the_whole_report_in_a_narrow_window(marked_study, tmp_path):
    command = [program("chromium"), *QUIET.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # it does not start as root otherwise
    write_report(marked_study, page := tmp_path / "report.html")
    page.write_text(page.read_text("utf-8") + PROBE, "utf-8")
    command += ["--window-size=500,800", "--dump-dom", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300)
    seen = json.loads(html.unescape(re.search(r'data-seen="([^"]*)"', shown.stdout)[1]))
    assert seen["title"] == "study"
    assert seen["sources"] == ["data"] * 5  # two charts, three maps
    assert seen["decoded"] == [True] * 5
    assert seen["aligned"] == [True]
    assert seen["labels"] == [AWKWARD]
    assert seen["links"] == seen["headings"]
    assert "Regions" in seen["links"]
    assert seen["overflow"] == 0


def test_every_table_compiles_and_stays_on_the_page(marked_study, tmp_path):
    pdflatex, summary = program("pdflatex"), evaluate(marked_study, "equator").summary()
    greek = "".join(map(chr, [*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3CA)]))
    names = [
        "*",
        "[1]",
        "long_file_name_" * 5,
        AWKWARD,
        "→ ± ≤ × µ ½ … “é č ß ø” √ –",
        *re.findall(".{,8}", greek),
    ]
    tables = [
        *(table_for_file(summary, name) for name in SCORE_TABLES),
        region_table(marked_study),
        [{"name": name, "value": -1.5} for name in names * 12],
    ]
    for number, rows in enumerate(tables):
        write_table(rows, tmp_path / f"{number}.tex")
    inputs = "".join(f"\\input{{{number}}}\n\n" for number in range(len(tables)))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + inputs + r"\end{document}")
    command = [pdflatex, "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace").stdout
    assert re.findall(r"(?m)^(?:!|Overfull).*", log) == []
    assert "Output written on paper.pdf" in log
