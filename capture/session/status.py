"""What the operator's page shows of a session."""

from typing import Any

from ..devices.base import CENTRE
from .machine import TrialMachine


def status_of(machine: TrialMachine) -> dict[str, Any]:
    apparatus, view, visit = machine.apparatus, machine.view, machine.visit
    upcoming, presenter, accuracy = machine.agenda.upcoming, machine.presenter, machine.accuracy
    viewing, trial, frame = next(iter(upcoming), None), presenter.trial, apparatus.frame
    limit_s = presenter.limit_s(viewing) if viewing and presenter.slide else visit.protocol.seconds
    is_miscalibrated = machine.phase == "miscalibrated"
    return apparatus.status(view.turn_deg) | {
        "screen": view.screen,
        "card": view.card and view.card.to_json(),
        "mark": view.mark,
        "is_on_option": view.is_on_option,
        "step": machine.agenda.number,
        "day": visit.day,
        "done": len(visit.viewings) - len(upcoming),
        "total": len(visit.viewings),
        "stimulus": viewing and viewing.stimulus.name,
        "purpose": viewing and viewing.purpose,
        "showing": viewing and viewing.showings + (trial is None),
        "time_s": trial and trial.time_s,
        "position_s": trial and view.time_s,
        "left_s": limit_s - (view.time_s if trial else 0),
        "dropped_frames": trial.dropped_frames if trial else 0,
        "late_frames": trial.player.late_frames if trial else 0,
        "presses": machine.presses,
        "quaternion": frame.quaternion if apparatus.is_tracking else None,
        "turn_deg": view.turn_deg,
        "dot": frame.dot if machine.phase == "calibration" else CENTRE,
        "calibration_error_deg": accuracy and accuracy.error_deg,
        "alarm": accuracy.advice if accuracy and is_miscalibrated else machine.watch.alarm,
    }
