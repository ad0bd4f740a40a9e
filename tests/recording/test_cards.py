"""Cards through the real OpenVR and OpenXR bindings."""

import numpy as np

from salscope.app import api
from salscope.capture.render.card import Card, direction_of

from .driver import recording

ASK = {"kind": "question", "name": "like", "text": "Like it?", "options": ["yes", "no"]}


def has_green(pixels):
    return (np.abs(pixels.astype(int) - (26, 204, 77)).max(axis=2) < 50).any()


def test_a_card_hangs_before_both_eyes_and_the_trigger_answers(rig, make_study):
    study = make_study("a", seconds=100)
    blocks = [{"name": "Ask", "steps": [ASK]}, {"name": "View", "steps": [{"kind": "stimulus"}]}]
    api.use_design(study, api.Experiment(blocks=blocks))
    with recording(study, rig) as child:
        child.shows(screen="question")
        child.until(lambda: all((eye > 200).all(axis=2).any() for eye in rig.eyes()))
        assert not any(map(has_green, rig.eyes()))
        left, top, width, height = Card(options=("yes", "no")).boxes()[1]
        rig.face(*direction_of((left + width / 2, top + height / 2)))
        child.until(lambda: all(map(has_green, rig.eyes())))
        child.pull_trigger(lambda: child.status["screen"] != "question")
        child.order("stop")
        child.finish()
    assert [(each.question, each.value) for each in api.responses(study)] == [("like", "no")]
