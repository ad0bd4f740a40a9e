"""A methods paragraph, from what the study has stored."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from ...capture.errors import listed
from ...capture.geometry.screen import SIGMA_SHARE
from ...capture.study.annotations import annotations
from ...capture.study.exclusions import Exclusion
from ...capture.study.protocol import Protocol
from ...capture.study.records import Trial
from ...capture.study.results import counted_trials, simulated_names
from ...capture.study.store import Study
from ...capture.trace import Trace
from ...capture.wording import counted
from ...model.attention.clip_scenes import AnyScene, ClipScene
from ...model.attention.fixations import Detector
from ...model.attention.scenes import Scene

DEVICES = {
    "openvr": "a headset through OpenVR",
    "openxr": "a headset through OpenXR",
    "desktop": "a screen, with the mouse standing in for the viewer",
    "gazepoint": "a Gazepoint eye tracker",
    "simulated": "a simulated device",
}
SAMPLED_SCENES = 20  # for the usual duration and sampling rate


def methods_paragraph(study: Study, scenes: Sequence[AnyScene]) -> str:
    """The protocol is described only for trials that SalScope ran by it."""
    protocol, first = study.protocol, scenes[0]
    traces = [trace for scene in scenes[:SAMPLED_SCENES] for trace in scene.traces()]
    trials = counted_trials(
        study, traces[0].signal if traces and isinstance(first, Scene) else None
    )
    people = {trial.participant for trial in trials}
    simulated = len(people & simulated_names(study))
    who = counted(len(people), "simulated viewer" if simulated == len(people) else "participant")
    who += f" ({simulated} of them simulated)" * (0 < simulated < len(people))
    stimuli = counted(len(scenes), "panorama" if isinstance(first, Scene) else "video clip")
    sentences = [
        f"{who} viewed {stimuli}, in {counted(len(trials), 'trial')} that entered the analysis."
    ]
    if isinstance(first, ClipScene):  # an import from Gazepoint is named as the device is
        own = {t.id: t.source for t in trials if "calibration_error_deg" in t.details}
    else:
        own = {t.id: t.source for t in trials if t.source in DEVICES}
    if devices := [DEVICES.get(source, source) for source in sorted(set(own.values()))]:
        trial = (
            _panorama_trial(protocol) if isinstance(first, Scene) else _clip_trial(protocol, trials)
        )
        sentences.append(
            f"{_trials_were(len(own))} recorded on {' and '.join(devices)}. {trial} came in a "
            f"random order for each participant, over {counted(protocol.days, 'day')}"
            + (f", with a rest every {protocol.rest_every} trials." if protocol.rest_every else ".")
        )
    if formats := sorted({trial.source for trial in trials if trial.id not in own}):
        imported = _trials_were(len(trials) - len(own))
        sentences.append(f"{imported} imported ({listed(formats)}); see their source's protocol.")
    if sampled := [trace for trace in traces if trace.duration_s and trace.signal != "fixation"]:
        signal = "eye gaze" if sampled[0].signal == "eye" else "head direction"
        rate_hz = np.median([(len(trace.time_s) - 1) / trace.duration_s for trace in sampled])
        duration_s = median(trace.duration_s for trace in sampled)
        which = "trial" + " with samples" * any(each.signal == "fixation" for each in traces)
        sentences.append(
            f"A typical {which} holds {duration_s:.0f} s of {signal} at {rate_hz:.0f} Hz."
        )
    sentences += _panorama_maps(first) if isinstance(first, Scene) else _clip_maps(first, traces)
    sentences.append(f"{_trials_were(len(annotations(study, Exclusion)))} excluded.")
    return " ".join(sentences)


def _trials_were(number: int) -> str:
    return (
        f"{counted(number, 'trial') if number else 'No trials'} {'was' if number == 1 else 'were'}"
    )


def _panorama_trial(protocol: Protocol) -> str:
    start = "turned to a random longitude" if protocol.random_start else "centred on the dot"
    return (
        "Each began with a red dot on a gray field; once the viewer faced it within "
        f"{protocol.tolerance_deg:g}° and pressed, the image appeared for {protocol.seconds:g} s, "
        f"{start}. Images"
    )


def _clip_trial(protocol: Protocol, trials: Sequence[Trial]) -> str:
    errors_deg = [trial.details.get("calibration_error_deg") for trial in trials]
    error_deg = median(each for each in errors_deg if each is not None)
    return (
        f"Each visit began with a five-dot calibration (median error {error_deg:.2f}°). "
        f"Once gaze rested within {protocol.tolerance_deg:g}° of a central dot, a clip played "
        "in colour, without sound, as large as fitted the screen. Clips"
    )


def _panorama_maps(scene: Scene) -> list[str]:
    return [
        f"Fixations were moments at which the great-circle {_rule(scene.detector)}.",
        f"Maps are sums of Gaussians in great-circle distance (σ = {scene.sigma_deg:g}°), weighted "
        "by fixation time. Metrics are weighted by solid angle.",
    ]


def _clip_maps(scene: ClipScene, traces: Sequence[Trace]) -> list[str]:
    screen = scene.screen
    origins = {
        "fixation": "Fixations that came with a recording were taken as they were.",
        "eye": f"In gaze samples, fixations were moments at which {_rule(scene.detector)}, on a "
        f"screen of {screen.width_cm:g} × {screen.height_cm:g} cm at {screen.distance_cm:g} cm.",
    }
    return [
        *(text for signal, text in origins.items() if any(t.signal == signal for t in traces)),
        "Each frame's map is a sum of Gaussians at the fixations under way, with σ at "
        f"{SIGMA_SHARE:.0%} of the diagonal.",
    ]


def _rule(detector: Detector) -> str:
    least_ms = detector.min_duration_s * 1000
    return (
        f"speed over {detector.window_s * 1000:g} ms was under {detector.threshold_deg_per_s:g}°/s"
        f"{f' for at least {least_ms:g} ms' * bool(least_ms)} (I-VT)"
    )
