"""What the Record page offers when a study is opened again."""

import pytest

from salscope.capture.study.records import Event, Participant


@pytest.mark.parametrize(
    ("device", "purpose", "complete", "offered"),
    [
        ("desktop", "real", "a", ("P01", "desktop", False, "Continue")),
        ("desktop", "real", "", ("P01", "desktop", False, "Start")),
        ("openxr", "pilot", "ab", ("P01", "openxr", True, "Continue")),
        ("openxr", "pilot", "abc", ("P02", "openxr", False, "Start")),
        ("openxr", "practice", "", ("P02", "openxr", False, "Start")),
        ("simulated", "real", "abc", ("P02", "openvr", False, "Start")),
    ],
)
def test_whoever_was_cut_short_is_offered(window, study, device, purpose, complete, offered):
    study.add_participant(Participant("P01", simulated=device == "simulated"))
    study.add_event(Event("session_started", "Started.", "P01"))
    study.start_trial("P01", "c", device, purpose)  # its recorder was killed
    for stimulus in complete:
        study.end_trial(study.start_trial("P01", stimulus, device, purpose), "complete")
    window.open_study(study.folder, "Record")
    page = window.pages["Record"]
    setup = page.setup
    shown = (setup.name, setup.device.currentData(), setup.pilot.isChecked(), page.start.text())
    assert shown == offered
