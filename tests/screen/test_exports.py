import numpy as np
import pytest

from salscope.app.exchange.exporting import export_study
from salscope.app.exchange.importing import import_dataset
from salscope.capture.errors import SalScopeError
from salscope.capture.session.recorder import record
from salscope.capture.study.store import Study


@pytest.fixture
def imported(tmp_path, write_clips):
    """Import into a new study, and return each trial with its samples and its fixations."""
    clips = write_clips(tmp_path / "clips", ["NewMedia0", "four blocks"], seconds=20)

    def run(*sources, **options):
        folder = tmp_path / f"study{len(list(tmp_path.iterdir()))}"
        import_dataset(folder, *sources, stimuli=clips, **options)
        with Study(folder) as study:
            return [(t, study.trace(t, "eye"), study.trace(t, "fixation")) for t in study.trials()]

    return run


def test_both_gazepoint_files_give_the_trackers_fixations(shared_data, imported):
    native = shared_data / "native"
    ((trial, gaze, fixations),) = imported(native, format="gazepoint")
    ((_, nothing, listed),) = imported(native / "gazepoint_fixations.csv", format="gazepoint")
    assert (trial.participant, trial.stimulus) == ("gazepoint", "NewMedia0")
    assert (len(gaze.time_s), gaze.tracked.sum(), len(nothing.time_s)) == (1165, 1135, 0)
    assert len(fixations.time_s) == 48
    assert (fixations.points == listed.points).all()
    assert (fixations.time_s[1], fixations.lasting_s[1]) == (0.34505, 0.34489)
    assert fixations.points[1] == pytest.approx(((0.34911 * 1920 - 240) / 9, 49.69), abs=0.1)


def test_tobii_keeps_its_fixations_and_never_guesses_the_screen(shared_data, imported):
    source = shared_data / "native" / "tobii_prolab.tsv"
    with pytest.raises(SalScopeError, match="--screen-px"):
        imported(source, format="tobii")
    ((_, gaze, fixations),) = imported(source, format="tobii", screen_px="1920x1200")
    assert (len(gaze.time_s), gaze.time_s[-1], len(fixations.time_s)) == (1106, 18.404, 45)
    assert fixations.points[1, 0] == pytest.approx((861 - 160) / 10)
    assert fixations.lasting_s[1] == pytest.approx(0.117, abs=0.002)


def test_tobii_with_units_events_and_the_medias_place(tmp_path, imported):
    header = (
        "Recording timestamp [μs]\tSensor\tParticipant name\tEvent\tGaze point X [DACS px]\t"
        "Gaze point Y [DACS px]\tGaze point X [MCS norm]\tPresented Stimulus name\t"
        "Presented Media name\tPresented Media width [DACS px]\tPresented Media height [DACS px]\t"
        "Presented Media position X [DACS px]\tPresented Media position Y [DACS px]"
    )
    shown = "Trial 1\tfour blocks.mp4\t320\t240\t100\t50"
    lines = [header]
    for who in ("Ann", "Bo"):
        lines.append(f"4000000\tEye Tracker\t{who}\t\t5\t5\t\t\t\t\t\t\t")
        lines.append(f"5000000\t\t{who}\tVideoStimulusStart\t\t\t\t{shown}")
        for stamp in range(5_010_000, 5_200_000, 10_000):
            lines.append(f"{stamp}\tEye Tracker\t{who}\t\t180\t170\t0,25\t{shown}")
            lines.append(f"{stamp + 1}\tMouse\t{who}\t\t\t\t\t{shown}")
    (source := tmp_path / "export.tsv").write_text("\n".join(lines), "utf-8")
    trials = imported(source, format="tobii")
    assert [(t.participant, t.stimulus) for t, *_ in trials] == [
        ("Ann", "four blocks"),
        ("Bo", "four blocks"),
    ]
    assert trials[1][1].time_s == pytest.approx(np.arange(1, 20) / 100)
    assert (trials[1][1].points == (40, 60)).all()


def test_the_plain_table_keeps_gaze_and_calibration(clip_study, tmp_path):
    record(clip_study, "S1", "simulated", fast=True)
    export_study(clip_study, tmp_path / "out", format="table")
    import_dataset(tmp_path / "again", tmp_path / "out", stimuli=tmp_path / "clips")
    with Study(tmp_path / "again") as again:
        (before,), (after,) = clip_study.trials("a"), again.trials("a")
        gaze_px = clip_study.trace(before, "eye").points
        assert again.trace(after, "eye").points == pytest.approx(gaze_px, abs=1e-3)
    assert after.details["calibration_error_deg"] == before.details["calibration_error_deg"]


def test_every_frame_gets_a_map_of_the_chosen_viewers(watched_study, tmp_path):
    export_study(watched_study, tmp_path / "out", format="maps", participants=["P3"])
    with np.load(tmp_path / "out" / "eye" / "c.npz") as file:
        assert file["time_s"] == pytest.approx(np.arange(20) / 10)
        row, column = np.unravel_index(file["maps"][5].argmax(), file["maps"][5].shape)
    assert (column / 128, row / 96) == pytest.approx((140 / 160, 30 / 120), abs=0.012)


def test_a_clips_maps_are_of_the_chosen_day(tmp_path, write_clips):
    rows = "participant,stimulus,time_s,x_px,y_px,duration_s,trial\n"
    (tmp_path / "t.csv").write_text(rows + "p,a,0,20,60,2,1\np,a,0,140,60,2,2\n")
    import_dataset(tmp_path / "s", tmp_path / "t.csv", stimuli=write_clips(tmp_path / "c", "a"))
    with Study(tmp_path / "s") as study:
        study.end_trial(2, "complete", day=2)
        study.save_settings(study.analysis.changed(showings="all"))
        export_study(study, tmp_path / "out", format="maps", sessions=[2])
    with np.load(tmp_path / "out" / "eye" / "a.npz") as file:
        left, right = np.split(file["maps"][0], 2, axis=1)
    assert left.sum() < 1e-3 * right.sum()


def test_pixels_with_thousands_separators_are_refused(tmp_path, imported):
    rows = [f"p;four blocks;{step};{x};60" for step, x in enumerate(["98", "1.312", "99"])]
    (tmp_path / "t.csv").write_text("\n".join(["participant;stimulus;time_s;x_px;y_px", *rows]))
    with pytest.raises(SalScopeError, match=r"line 3: x_px '1\.312' has a thousands separator"):
        imported(tmp_path / "t.csv")


def test_a_clip_among_images_does_not_make_a_study_of_clips(tmp_path, write_clips, write_panoramas):
    folder = write_clips(write_panoramas(tmp_path / "both", "a"), ["instructions"])
    (folder / "t.csv").write_text("participant,stimulus,time_s,lon_deg,lat_deg\np,a,0,90,30")
    import_dataset(tmp_path / "s", folder)
    with Study(tmp_path / "s") as study:
        assert [(each.name, each.kind) for each in study.stimuli()] == [("a", "panorama")]
