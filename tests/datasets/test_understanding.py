"""What an import says before it stores anything, and what it cannot believe."""

import numpy as np
import pytest
from PIL import Image

from salscope.app import api
from salscope.app.exchange.importing import inspect_import
from salscope.capture.errors import SalScopeError

PLAIN = "participant,stimulus,time_s,lon_deg,lat_deg"


@pytest.fixture
def table(tmp_path):
    rows = [
        f"{who},{what},{n / 20},{'' if n < 10 else 90},{'' if n < 10 else n}"
        for who, what in ("pa", "pb", "qa")
        for n in range(41)
    ]
    (tmp_path / "t.csv").write_text("\n".join([PLAIN, *rows]))
    return tmp_path / "t.csv"


def test_a_summary_stores_nothing(tmp_path, table, images):
    summary = inspect_import(tmp_path / "s", table, stimuli=images)
    assert not (tmp_path / "s").exists()
    assert (summary.participants, summary.trials, summary.lengths_s) == ({"p", "q"}, 3, [2] * 3)
    head = summary.signals["head"]
    assert (head.samples, head.rate_hz, head.lost_share) == (123, 20, 10 / 41)
    assert [each.participant for each in summary.examples] == ["p", "q"]
    api.import_dataset(tmp_path / "s", table, stimuli=images)
    assert inspect_import(tmp_path / "s", table).new_trials == 0
    assert inspect_import(tmp_path / "s", table, prefix="x").new_trials == 3
    with api.Study(tmp_path / "s") as study:
        assert (len(study.trials()), len(api.list_imports(study))) == (3, 1)


def test_the_command_line_proposes_draws_and_says_what_it_understood(
    salscope, tmp_path, table, images
):
    command = ["import", tmp_path / "s", table, "--stimuli", images]
    salscope(*command, "--propose-mapping", tmp_path / "m.json", "--preview", tmp_path / "p.png")
    assert Image.open(tmp_path / "p.png").width > 1000
    assert not (tmp_path / "s").exists()
    output = salscope(*command, "--mapping", tmp_path / "m.json").stdout
    assert output.index("123 samples at 20 Hz, 24.4% lost") < output.index("3 complete")


def rows(header, row, count=12):
    return "\n".join([header, *(",".join(map(str, ["p", *row(n)])) for n in range(count))])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            rows(PLAIN, lambda n: ("panorama", n * 0.6 + n % 2 * 0.3, n * 70, 0)),
            "give its duration",
        ),
        (rows(PLAIN, lambda n: ("panorama", -9 + n / 10, 20, 0)), "come before its onset"),
        (rows(f"{PLAIN},duration_s", lambda n: ("panorama", n / 2, 20, 0, 0)), "lasts 0 s"),
        (
            rows("participant,stimulus,time_s,x_px,y_px", lambda n: ("photo", n / 50, 900, 500), 3),
            "no position lies on its picture.*160×120",
        ),
    ],
    ids=["fixations as samples", "early", "instant", "outside"],
)
def test_what_would_leave_every_map_empty_is_refused(imported, stimuli, text, words):
    with pytest.raises(SalScopeError, match=words):
        imported(text, stimuli=stimuli)


@pytest.mark.parametrize("start_s", [3, 9])
def test_a_trial_as_long_as_its_video_starts_with_it(
    tmp_path, stimuli, write_trials, traces_in, start_s
):
    table = write_trials(tmp_path / "t.csv", ("p", "clip", start_s + np.arange(80) / 10))
    api.import_dataset(tmp_path / "s", table, stimuli=stimuli)
    assert traces_in(tmp_path / "s", "eye")["p", "clip"][[0, -1], 0].tolist() == [0, 7.9]
