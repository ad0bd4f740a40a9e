"""The manual's examples, run as a reader would type them."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from salscope.app import api

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
MAKING_THE_DEMO = ("salscope demo demo", 'api.write_demo("demo")')
BORROWED = {
    "panoramas": ["alpine-lake.jpg", "balloon-valley.jpg", "coral-reef.jpg", "desert-road.jpg"],
    "videos": ["regatta.mp4"],
}


def text_of(page):
    return (ROOT / "docs" / page).read_text("utf-8")


def rows_of(table):
    return list(csv.DictReader(Path(table).read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def demo(salscope, tmp_path_factory):
    salscope("demo", "demo", cwd=(folder := tmp_path_factory.mktemp("manual")))
    return folder / "demo"


@pytest.fixture
def follow(salscope, demo, tmp_path, monkeypatch):
    """Run a page's examples in order, beside the demo and the files that the tutorials borrow.

    The demo is drawn only once. Python that starts with `# NAME.py` is saved under that name.
    """
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo, "demo")
    for folder, names in BORROWED.items():
        Path(folder).mkdir()
        for name in names:
            shutil.copy(demo / "stimuli" / name, folder)

    def run_command(line):
        program, *words = shlex.split(line)
        assert program == "salscope"
        salscope(*words)
        if "--out" in words:
            assert Path(words[words.index("--out") + 1]).exists()

    def run(page):
        examples, names = re.findall(r"```(sh|python)\n(.*?)```", text_of(page), re.DOTALL), {}
        assert examples
        for language, code in examples:
            lines = [each for each in code.splitlines() if each not in MAKING_THE_DEMO]
            code = "\n".join(lines).replace("\\\n", "")
            if language == "sh":
                for line in code.splitlines():
                    run_command(line)
            elif file := re.match(r"# (\w+\.py)", code):
                Path(file[1]).write_text(code)
            else:
                exec(code, names)

    return run


def test_the_command_line_examples_run(follow):
    follow("commands.md")


def test_the_python_examples_run(follow):
    follow("python.md")
    assert Path("figure.svg").exists()


def test_the_headset_tutorial_measures_the_balloon(follow):
    follow("tutorial-headset.md")
    assert {(row["region"], row["viewers"]) for row in rows_of("regions.csv")} == {("Balloon", "3")}


def test_the_video_tutorial_has_ratings_and_follows_the_balloon_over_the_seam(follow):
    follow("tutorial-video.md")
    (trial,) = rows_of("trials.csv")
    assert 1 <= float(trial["valence"]) <= 9 and 1 <= float(trial["arousal"]) <= 9
    with api.Study("demo") as study:
        (balloon,) = api.annotations(study, api.Region)
        surface = next(each.surface for each in api.scenes_of(study) if each.is_moving)
    drawn_at_7_s = [130 + 7 * 11 - 360, 21]
    assert balloon.area_at(7, surface).contains(np.array([drawn_at_7_s]))


def test_the_model_tutorial_quotes_the_scores_that_it_gets(follow):
    follow("tutorial-model.md")
    text = text_of("tutorial-model.md")
    with api.Study("lab") as study:
        scores = api.evaluate(study, "gbvs360", "mine.py")
    quoted = dict(re.findall(r"\| `(.+)` \| (0\.\d+) \|", text))
    assert len(quoted) == 4
    for name, cc in quoted.items():
        model = name.replace("mine", "mine.py")
        assert scores.mean(model, "cc") == pytest.approx(float(cc), abs=0.015)
    lead = re.search(r"by (\S+), with a 95% interval from (\S+) to (\S+)\.", text).groups()
    pair = scores.compare("gbvs360", "mine.py", "cc")
    assert [pair.difference, *pair.interval] == pytest.approx([*map(float, lead)], abs=0.015)


def test_the_experiment_tutorial_finds_a_difference_on_each_stimulus(follow):
    follow("tutorial.md")
    clusters = [row for row in rows_of("contrast.csv") if row["more_in"] == "task=search"]
    assert len({row["stimulus"] for row in clusters if float(row["p_value"]) <= 0.05}) == 4
    assert {"task", "found", "found_time_s"} <= rows_of("trials.csv")[0].keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [each for each in targets if not (page.parent / each).exists()] == []
