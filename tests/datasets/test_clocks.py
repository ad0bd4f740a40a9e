"""Where a trial starts, which rows are one trial, and whose they are."""

import numpy as np
import pytest

from salscope.app import api
from salscope.capture.errors import SalScopeError
from salscope.capture.stimuli.kinds import KINDS

SPHERES, VIDEOS = ["panorama", "360-video"], ["360-video", "clip"]
RUNNING = {
    "participant_column": "participant",
    "stimulus_column": "stimulus",
    "time_column": "time_s",
    "time_unit": "s",
    "running_clock": True,
    "horizontal_column": "lon_deg",
    "vertical_column": "lat_deg",
    "angle_unit": "degrees",
    "horizontal": "right from centre",
    "vertical": "up from horizon",
}


def seconds(start_s, end_s):
    return np.arange(10 * start_s, 10 * end_s + 1) / 10


@pytest.fixture
def starts_after(tmp_path, stimuli, write_trials):
    """Import trials as one more file. Returns when each stored signal begins."""

    def run(*trials, **options):
        table = write_trials(tmp_path / "t.csv", *trials)
        api.import_dataset(tmp_path / "s", table, stimuli=stimuli, **options)
        with api.Study(tmp_path / "s") as study:
            traces = [study.trace(t, signal) for t in study.trials() for signal in ("head", "eye")]
        return [each.time_s[0] for each in traces if len(each.time_s)]

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_a_late_start_stays_and_a_running_clock_is_moved(starts_after, messages, kind):
    assert starts_after(("p", kind, seconds(4, 10))) == [4]
    assert not any("running clock" in text for text in messages)
    assert starts_after(("q", kind, seconds(5000, 5006))) == [4, 0]
    assert any(f"1 trial, such as q on {kind}, at 5000 s" in text for text in messages)


def test_a_late_first_entry_is_reported_as_it_was(tmp_path, starts_after):
    starts_after(("p", "panorama", seconds(4, 10)))
    with api.Study(tmp_path / "s") as study:
        assert api.scenes_of(study)[0].fixations().time_s.min() == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("kind", SPHERES)
@pytest.mark.parametrize("zero_s", [0, 5000])
@pytest.mark.parametrize("files", ["one", "head first", "eye first"])
def test_the_signals_of_a_trial_share_a_clock(starts_after, kind, zero_s, files):
    head = ("p", kind, seconds(zero_s, zero_s + 7), {"signal": "head"})
    eye = ("p", kind, seconds(zero_s + 4, zero_s + 7), {"signal": "eye"})
    if files != "one":
        first, second = (head, eye) if files == "head first" else (eye, head)
        starts_after(first)
        assert starts_after(second) == [0, 4]
    else:
        assert starts_after(head, eye) == [0, 4]


@pytest.mark.parametrize("order", [1, -1])
def test_late_gaze_alone_would_look_like_a_running_clock(starts_after, order):
    head = ("p", "panorama", seconds(0, 20), {"signal": "head"})
    eye = ("p", "panorama", seconds(14, 20), {"signal": "eye"})
    assert [starts_after(each) for each in (head, eye)[::order]][-1] == [0, 14]


def test_gaze_that_counts_from_the_onset_joins_a_moved_trial(starts_after):
    starts_after(("p", "panorama", seconds(5000, 5007)))
    assert starts_after(("p", "panorama", seconds(4, 7)), signal="eye") == [0, 4]


def test_signals_on_two_clocks_are_refused(starts_after):
    starts_after(("p", "panorama", seconds(0, 7)))
    with pytest.raises(SalScopeError, match="from 0 s to 7 s, and another from 5000 s to 5007 s"):
        starts_after(("p", "panorama", seconds(5000, 5007)), signal="eye")


@pytest.mark.parametrize("kind", VIDEOS)
def test_a_trial_outside_its_video_is_refused(starts_after, kind):
    with pytest.raises(SalScopeError, match=f"from 9 s to 16 s, but {kind} lasts 8 s"):
        starts_after(("p", kind, seconds(9, 16)))


def test_a_late_part_of_a_video_stays_where_it_is(tmp_path, write_clips, write_trials):
    clips = write_clips(tmp_path / "clips", ["clip"], seconds=20)
    table = write_trials(tmp_path / "t.csv", ("p", "clip", seconds(15, 19)))
    api.import_dataset(tmp_path / "s", table, stimuli=clips)
    with api.Study(tmp_path / "s") as study:
        assert study.trace(study.trials()[0], "eye").time_s[0] == 15


@pytest.mark.parametrize("kind", SPHERES)
def test_a_gap_splits_a_trial_only_without_a_trial_column(starts_after, messages, kind):
    rows = ("p", kind, np.append(seconds(100, 100.5), seconds(106.5, 107)), {"trial": 1})
    assert starts_after(rows, mapping=api.Mapping(**RUNNING, trial_column="trial")) == [0]
    assert not any("Split" in text for text in messages)
    assert starts_after(rows, mapping=api.Mapping(**RUNNING), prefix="b") == [0, 0, 0]
    assert any(f"pauses of over 5 s: p on {kind} into 2" in text for text in messages)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("labels", "order"), [(["10", "2"], [1, 0]), (["t10", "t2"], [1, 0]), (["pre", "post"], [0, 1])]
)
def test_showings_are_stored_as_they_were_shown(starts_after, kind, labels, order):
    trials = [("p", kind, seconds(at, 3), {"trial": label}) for at, label in enumerate(labels)]
    assert starts_after(*trials) == order


def test_gaze_joins_the_showing_of_its_label(starts_after):
    starts_after(*[("p", "panorama", seconds(n, 5), {"trial": n}) for n in (1, 2)])
    gaze = [("p", "panorama", seconds(n + 0.5, 5), {"trial": n}) for n in (2, 1)]
    assert starts_after(*gaze, signal="eye") == [1, 1.5, 2, 2.5]


@pytest.mark.parametrize("kind", KINDS)
def test_two_files_of_one_id_do_not_run_into_one_trial(tmp_path, stimuli, write_trials, kind):
    files = [write_trials(tmp_path / f"{n}.csv", ("p", kind, seconds(n, 5))) for n in (0, 1)]
    with pytest.raises(SalScopeError, match=f"different samples of p on {kind} at the same time"):
        api.import_dataset(tmp_path / "s", *files, stimuli=stimuli)


def write_gazepoint(folder, *showings):
    """Each showing is a stimulus and its times."""
    rows = [
        f"{n},{name},{time_s},.5,.5,{times_s[0]},{time_s - times_s[0]:.1f},{n},1,.5,.5,1"
        for n, (name, times_s) in enumerate(showings)
        for time_s in times_s
    ]
    header = "MEDIA_ID,MEDIA_NAME,TIME,FPOGX,FPOGY,FPOGS,FPOGD,FPOGID,FPOGV,BPOGX,BPOGY,BPOGV"
    folder.mkdir(parents=True)
    (folder / "User 0_all_gaze.csv").write_text("\n".join([header, *rows]))
    return folder


@pytest.mark.parametrize(("second_s", "start_s"), [((3.5, 6), 0), ((2, 6), 2)])
def test_gazepoints_clock_runs_on_if_media_never_share_a_time(tmp_path, stimuli, second_s, start_s):
    source = write_gazepoint(tmp_path / "g", ("photo", seconds(0, 3)), ("clip", seconds(*second_s)))
    api.import_dataset(tmp_path / "s", source, format="gazepoint", stimuli=stimuli)
    with api.Study(tmp_path / "s") as study:
        (trial,) = study.trials("clip")
        assert [study.trace(trial, each).time_s[0] for each in ("eye", "fixation")] == [start_s] * 2


def test_gazepoints_user_0_of_two_folders_is_not_one_person(tmp_path, stimuli):
    monday = write_gazepoint(tmp_path / "all/monday", ("photo", seconds(0, 3)))
    tuesday = write_gazepoint(tmp_path / "all/tuesday", ("clip", seconds(0, 3)))
    options = {"format": "gazepoint", "stimuli": stimuli}
    for sources in ([monday, tuesday], [tmp_path / "all"]):
        with pytest.raises(SalScopeError, match=r"monday and .*tuesday have a participant User 0"):
            api.import_dataset(tmp_path / "s", *sources, **options)
    api.import_dataset(tmp_path / "s", monday, **options)
    with pytest.raises(SalScopeError, match=r"already has a participant User 0.*--prefix"):
        api.import_dataset(tmp_path / "s", tuesday, **options)
    assert api.import_dataset(tmp_path / "s", tuesday, prefix="tue-", **options) == 1
