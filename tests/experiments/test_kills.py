"""The recorder is killed 100 times, in every kind of step."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from salscope.app import api
from salscope.capture.session.plan import next_visit
from salscope.capture.session.steps import Question, Viewing

KILLS = 100
SCREENS = ("consent", "message", "check", "facing", "picture", "question", "rest")
ITEMS = [{"name": name, "text": name} for name in "xy"]
BLOCKS = [
    {"name": "Welcome", "steps": [{"kind": "consent"}, {"kind": "recentre"}]},
    {
        "name": "Main",
        "steps": [
            {"kind": "text", "text": "Find {target}", "seconds": 0.1},
            {"kind": "stimulus", "target": "{target}", "ends_on_press": True, "seconds": 0.2},
            {"kind": "question", "name": "sure", "options": [1, 2], "correct": "1"},
            {"kind": "rest", "every": 2},
            {
                "kind": "questionnaire",
                "name": "mood",
                "once": True,
                "options": [1, 2],
                "items": ITEMS,
                "scores": [{"name": "total", "items": ["x", "y"]}],
            },
        ],
    },
]


def stored(study):
    complete = [trial.id for trial in study.trials() if trial.status == "complete"]
    return complete, api.responses(study)


def test_nothing_is_lost_and_each_goes_on_in_their_own_order(designed, draw_targets):
    study = designed(BLOCKS, between={"task": ["a", "b"]}, eye_gaze=True)
    draw_targets(study)
    rng, plans, hit = np.random.default_rng(0), {}, Counter()
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("killer.py"), study.folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as killer:
        name = "S0"
        while hit.total() < KILLS or not all(hit[each] for each in SCREENS):
            assert len(plans) < KILLS, hit
            if name in plans and not next_visit(study, name).steps:
                name = f"S{len(plans)}"
            plans.setdefault(name, next_visit(study, name, simulated=True).steps)
            wanted = min(SCREENS, key=lambda each: hit[each] + 10 * rng.random() * bool(hit[each]))
            order = [name, wanted, rng.uniform(0, 0.1)]
            print(json.dumps(order), file=killer.stdin, flush=True)
            screen, trials, answers = json.loads(killer.stdout.readline())
            hit[screen] += screen is not None
            complete, responses = stored(study)
            assert len(complete) >= trials and len(responses) >= answers
    api.record(study, name, "simulated", fast=True)

    for name, steps in plans.items():
        trials = [each for each in study.trials(participant=name) if each.status == "complete"]
        assert [each.stimulus for each in trials] == [
            s.title for s in steps if isinstance(s, Viewing)
        ]
        assert len({each.details["factors"]["task"] for each in trials}) == 1
        counted = {None, *(each.id for each in trials)}
        given = [each for each in api.responses(study, name) if each.trial_id in counted]
        asked = Counter(step.name for step in steps if isinstance(step, Question))
        asked += {"found": 4, "sure_correct": 4, "mood.total": 1}
        assert Counter(e.question for e in given if "calibration" not in e.question) == asked
        mood = {each.question: each.value for each in given}
        assert int(mood["mood.total"]) == int(mood["mood.x"]) + int(mood["mood.y"])
