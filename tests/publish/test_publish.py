import re

import av
import numpy as np
import pytest
from PIL import Image

from salscope.app.reports.charts import scores_figure
from salscope.app.reports.figure_files import write_figures
from salscope.app.reports.methods import methods_paragraph
from salscope.app.reports.movie import write_replay
from salscope.app.reports.report import write_report
from salscope.app.reports.score_tables import table_for_file
from salscope.app.reports.stimulus_figures import MapContent
from salscope.app.reports.tables import write_table
from salscope.capture.errors import SalScopeError
from salscope.capture.session.recorder import record
from salscope.capture.study.annotations import annotate
from salscope.capture.study.exclusions import exclude, trials_of
from salscope.capture.study.regions import Region
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.marks import strokes
from salscope.model.attention.overlays import Overlay
from salscope.model.attention.scenes import require_scenes, scenes_of
from salscope.model.attention.selection import Selection
from salscope.model.evaluation.evaluate import evaluate

AWKWARD = r"<b>50% of $\x$ & _"


def frames_of(path):
    with av.open(path) as movie:
        return [frame.to_ndarray(format="rgb24").astype(int) for frame in movie.decode(video=0)]


def test_a_map_figure_is_hottest_where_the_group_looked(viewed_study):
    figure = MapContent(Overlay(scenes_of(viewed_study)[0], Selection({"R1"})), opacity=1).figure()
    lightness = figure.axes[0].images[0].get_array()[..., :2].sum(axis=2)
    rows, columns = np.nonzero(lightness == lightness.max())
    assert (columns.mean() / 1600, rows.mean() / 800) == pytest.approx((0.75, 1 / 3), abs=0.01)


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_one_figure_in_each_format(viewed_study, tmp_path, kind, start):
    region = Region(stimulus="a", name=AWKWARD, shape="box", points_deg=[(170, 9), (-170, -9)])
    annotate(viewed_study, [region])
    write_figures(viewed_study, tmp_path / f"f.{kind}", kinds=["map"], stimuli=["a"])
    assert (tmp_path / f"f.{kind}").read_bytes().startswith(start)


def test_a_batch_of_figures(viewed_study, salscope, tmp_path):
    salscope("figures", viewed_study.folder, "--out", tmp_path / "f", "--model", "equator")
    names = {path.stem for path in (tmp_path / "f").iterdir()}
    assert names >= {"a.map", "c.comparison", "scores", "agreement", "grid", "speeds"}
    with pytest.raises(SalScopeError, match="3 figures"):
        write_figures(viewed_study, tmp_path / "one.png", kinds=["map"])


def test_text_stays_text_in_latex(tmp_path):
    write_table([{"name": AWKWARD, "dwell_s": 1.23456, "none": None}], tmp_path / "t.tex")
    text = (tmp_path / "t.tex").read_text()
    assert all(
        part in text for part in (r"50\% of \$\textbackslash{}x\$ \& \_", "1.235", r"dwell\_s")
    )


def test_latex_gets_no_sign_that_it_cannot_set(tmp_path):
    write_table([{"name": "[1] x", "1 − χ²": 0.5, "≥160 °/s": 0.1}], tmp_path / "t.tex")
    text = (tmp_path / "t.tex").read_text("ascii")
    assert "{[}1] x" in text  # after a line break, a bare [ would open an option


def test_a_group_gets_no_charts_of_everyone(viewed_study, tmp_path):
    options = {"selection": Selection({"R1"}), "stimuli": ["a"]}
    assert write_figures(viewed_study, tmp_path / "f", **options) == 1
    with pytest.raises(SalScopeError, match="whole study"):
        write_figures(viewed_study, tmp_path / "f", kinds=["scores"], **options)
    write_figures(viewed_study, out := tmp_path / "own.svg", kinds=["longitude"], **options)
    assert "R1, head" in out.read_text("utf-8")


def test_a_model_of_simulated_viewers_is_marked_in_files(viewed_study):
    summary = evaluate(viewed_study).summary() | {"learned_from_simulated": ["equator"]}
    rows = table_for_file(summary, "overall")
    assert [row["model"] for row in rows if row["learned_from_simulated"]] == ["equator"]
    names = [each.get_text() for each in scores_figure(summary).axes[0].get_yticklabels()]
    assert names[:2] == ["equator (from simulated viewers)", "front-centre"]


def test_a_report_overwrites_only_a_page(viewed_study):
    with pytest.raises(SalScopeError, match=r"end in \.html"):
        write_report(viewed_study, viewed_study.folder / "study.sqlite")


def test_only_trials_with_eye_gaze_count_for_it(viewed_study, add_path):
    add_path(viewed_study, "E1", "b", (0, 0, 0), (2, 0, 0), signal="eye")
    scenes = scenes_of(viewed_study, "eye")
    assert [scene.name for scene in scenes] == ["b"]
    assert "1 participant viewed 1 panorama, in 1 trial that" in methods_paragraph(
        viewed_study, scenes
    )
    assert "in 12 trials" in methods_paragraph(viewed_study, scenes_of(viewed_study))


def test_the_methods_count_recorded_and_imported_trials(viewed_study):
    viewed_study.save_settings(viewed_study.analysis.changed(mix_simulated=True))
    record(viewed_study, "S1", "simulated", fast=True)
    text = methods_paragraph(viewed_study, scenes_of(viewed_study))
    assert "3 trials were recorded on a simulated device" in text
    assert "12 trials were imported (table)" in text


def test_the_report_shows_regions_with_units_and_no_empty_column(viewed_study, tmp_path):
    unseen = Region(stimulus="a", name="Floor", shape="circle", points_deg=[(0, -90), (0, -85)])
    annotate(viewed_study, [unseen])
    write_report(viewed_study, tmp_path / "report.html")
    table = (
        (tmp_path / "report.html").read_text("utf-8").split("<h2>Regions")[1].split("</table")[0]
    )
    rows = [re.findall(r">([^<>]+)</t[hd]>", line) for line in table.split("<tr>")[1:3]]
    assert dict(zip(*rows, strict=True)) == {
        **{"Stimulus": "a", "Region": "Floor", "Counted": "at centre", "Dwell": "0.0 s"},
        **{"Visits": "0.0", "Viewers": "4", "Who entered": "0%", "Attention": "0.0%"},
    }


def test_eye_gaze_alone_gives_no_empty_head_maps(study, add_path):
    add_path(study, "p", "a", (0, 0, 0), (2, 0, 0), signal="eye")
    with pytest.raises(SalScopeError, match="--signal eye"):
        require_scenes(study, "head")
    assert scenes_of(study)[0].signal == "eye"


def test_the_report_is_self_contained_and_escapes_text(viewed_study, salscope, tmp_path):
    exclude(viewed_study, trials_of(viewed_study, "L1", "a"), AWKWARD)
    salscope("report", viewed_study.folder, "--include-private", "--out", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "4 participants viewed 3 panoramas, in 11 trials" in page
    assert "1 trial was excluded" in page
    assert "&lt;b&gt;50%" in page
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * 5  # two charts, three maps
    assert "front-centre" in page


def test_a_replay_shows_the_viewer_where_they_were(viewed_study, tmp_path):
    write_replay(
        viewed_study, "a", tmp_path / "r.mp4", selection=Selection({"R1"}), layers=["none"], speed=4
    )
    frames = frames_of(tmp_path / "r.mp4")
    assert len(frames) == 45
    changed = np.abs(frames[-1] - frames[0]).sum(axis=2)[60:]  # below the clock
    assert changed[213 - 60, 960] > 60
    assert changed[320 - 60, 640] > 60
    assert changed[320 - 60, 320] < 20


def test_a_replay_starts_no_earlier_than_the_trial(viewed_study, tmp_path):
    write_replay(
        viewed_study, "a", tmp_path / "r.mp4", selection=Selection(start_s=-np.inf, end_s=0.1)
    )
    assert len(frames_of(tmp_path / "r.mp4")) == 3


def test_riding_along_centres_what_the_viewer_faced(viewed_study, tmp_path):
    write_replay(viewed_study, "a", tmp_path / "r.mp4", ride="R1", layers=["none"], speed=16)
    expected = Image.open(viewed_study.stimuli()[0].path).getpixel((192, 42))
    assert frames_of(tmp_path / "r.mp4")[-1][360, 369] == pytest.approx(expected, abs=16)


def test_a_flat_line_leaves_the_seam_on_both_sides():
    right, left = strokes(np.array([(170.0, 0), (179, 0), (-179, 0), (-170, 0)]), SPHERE)
    assert right[0, 0] < 1 < right[-1, 0]
    assert left[0, 0] < 0 < left[-1, 0]


def test_a_latex_table_in_parts_keeps_every_cell_beside_its_rows_name(tmp_path):
    rows = [{"name": f"r{r}"} | {f"c{c}": r * 100 + c for c in range(20)} for r in range(50)]
    write_table(rows, tmp_path / "t.tex")
    parts, read = (tmp_path / "t.tex").read_text().split(r"\toprule")[1:], {}
    for part in parts:
        head, *lines = (line.split(" & ") for line in re.findall(r"(.*) \\\\", part))
        for name, *cells in lines:
            read.setdefault(name, {"name": name}).update(
                zip(head[1:], map(int, cells), strict=True)
            )
    assert len(parts) > 2
    assert list(read.values()) == rows
