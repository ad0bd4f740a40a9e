"""What a self-test's study says about the set-up."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ...capture.devices.base import Fault
from ...capture.geometry.sphere import distance_deg
from ...capture.render.signs import direction_words
from ...capture.session.trial import DROPPED_SHARE
from ...capture.study.records import Trial
from ...capture.study.sessions import responses
from ...capture.study.store import Study
from ...capture.wording import counted
from ..checks import Check
from .course import DIRECTIONS, HEARD, SAW, VIDEO

TOLERANCE_DEG = 15.0
LATE_SHARE = 0.02  # of the video's frames
NOT_REACHED = "The test ended before this."


def directions(study: Study) -> Iterator[Check]:
    for name, (target_deg, _) in DIRECTIONS.items():
        title, trial = direction_words(*target_deg).capitalize(), _complete(study, name)
        if not trial or trial.details.get("ended_by") != "press":
            yield Check(title, False, "No press came." if trial else NOT_REACHED)
            continue
        head = study.trace(trial, "head")
        measured_deg = head.points[head.tracked][-1]
        passed = bool(distance_deg(target_deg, measured_deg) <= TOLERANCE_DEG)
        advice = "" if passed else " Try again; if it repeats, redo the room set-up."
        yield Check(title, passed, f"Measured {direction_words(*measured_deg)}.{advice}")


def frame_timing(study: Study, period_s: float) -> Check:
    trials = [each for each in study.trials() if each.details.get("showing")]
    steps_s = [np.diff(study.samples(each.id, "pose")["time_s"]) for each in trials]
    if not (steps_ms := 1000 * np.concatenate([[], *steps_s])).size:
        return Check("Frame timing", False, NOT_REACHED)
    dropped = sum(each.details["dropped_frames"] for each in trials)
    passed, (usual_ms, slow_ms) = (
        dropped <= DROPPED_SHARE * len(steps_ms),
        np.percentile(steps_ms, [50, 99]),
    )
    delay_ms = 1000 * np.median([each.details.get("display_delay_s", 0) for each in trials])
    text = (
        f"{dropped:,} of {dropped + len(steps_ms):,} frames were dropped at {1 / period_s:.0f} Hz. "
        f"A frame took {usual_ms:.1f} ms, and {slow_ms:.1f} ms at the 99th percentile. "
        f"Onsets allow {delay_ms:.0f} ms for the light."
    )
    advice = "" if passed else " Close other programs, or lower the runtime's resolution."
    return Check("Frame timing", passed, text + advice)


def button(presses: int) -> Check:
    advice = "" if presses else " Switch a controller on, and pull its trigger."
    return Check(
        "Button", presses > 0, f"The trigger was pulled {counted(presses, 'time')}.{advice}"
    )


def gaze(study: Study) -> Check:
    events = study.events()
    if not (found := [each.message for each in events if each.kind == "calibration"]):
        return Check("Gaze accuracy", False, NOT_REACHED)
    is_poor = any(each.kind in ("check_skipped", "calibration_accepted") for each in events)
    advice = " Calibrate in the headset's own software." if is_poor else ""
    return Check("Gaze accuracy", not is_poor, found[-1] + advice)


def video(study: Study) -> Check:
    if not (trial := _complete(study, VIDEO)) or not (saw := _answer(study, SAW)):
        return Check("Video", False, NOT_REACHED)
    late, frames = trial.details["late_frames"], study.samples(trial.id, "frames")
    total, (width, height) = int(frames["frame"].max()) + 1, trial.details["shown_size_px"]
    passed = saw == "yes" and late <= LATE_SHARE * total
    looked = "smooth" if saw == "yes" else "jerky"
    text = f"{late} of {total} frames were late at {width}×{height}, and it looked {looked}."
    return Check("Video", passed, text + ("" if passed else " Close other programs."))


def sound(study: Study, ear: str) -> Check:
    if not (trial := _complete(study, VIDEO)) or not (heard := _answer(study, HEARD)):
        return Check("Sound", False, NOT_REACHED)
    gaps = trial.details["sound_gaps"]
    text = f"It played on the {ear}, with {counted(gaps, 'gap')}. Heard in: {heard}."
    if heard != ear:
        text += " Make the headset the default sound device, in stereo, and check its sides."
    return Check("Sound", heard == ear and not gaps, text)


def faults(study: Study) -> Check:
    kinds = {"taken_off", *(fault.name.lower() for fault in Fault)}
    met = Counter(each.kind for each in study.events() if each.kind in kinds)
    spoilt = [each for each in study.trials() if each.details.get("reason") in kinds]
    told = ", ".join(f"{kind.replace('_', ' ')} ({n})" for kind, n in met.items())
    text = f"Met {told}, which cut {counted(len(spoilt), 'trial')} short." if met else "None."
    return Check("Faults", not spoilt, text)


def _complete(study: Study, stimulus: str) -> Trial | None:
    trials = (each for each in study.trials() if each.stimulus == stimulus)
    return next((each for each in trials if each.status == "complete"), None)


def _answer(study: Study, question: str) -> str | None:
    return {each.question: each.value for each in responses(study)}.get(question)
