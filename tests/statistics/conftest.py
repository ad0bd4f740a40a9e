import numpy as np
import pytest

from salscope.capture.study.designs import design_for
from salscope.capture.study.factors import set_stimulus_fields
from salscope.capture.study.sessions import Response, Rig, add_response, start_session


@pytest.fixture
def experiment(study, add_path):
    """Twelve drawn viewers stay 1 s near the centre, turn for 1 s, and stay 4 s near 90°.

    On `a`, those who search (P0 to P5) go to the seam instead. P<n> rates each stimulus n % 9 + 1,
    after n / 4 + 1 s.
    """
    rng = np.random.default_rng(0)
    with study.transaction():
        for number in range(12):
            name, task = f"P{number}", "search" if number < 6 else "free"
            trials = []
            for stimulus in "abc":
                end = (180 if (task, stimulus) == ("search", "a") else 90, 0) + rng.normal(0, 3, 2)
                trials.append(
                    add_path(study, name, stimulus, (0, 0, 0), (1, 0, 0), (2, *end), (6, *end))
                )
            study.set_fields(name, {"task": task, "age": str(20 + number)})
            session = start_session(study, name, Rig("desktop"), design_for(study))
            add_response(study, Response(session, "mood.calm", str(number % 4)))
            for trial in trials:
                add_response(
                    study,
                    Response(session, "rating", str(number % 9 + 1), 1, trial, number / 4 + 1),
                )
        for stimulus, light in zip("abc", ("day", "night", "night"), strict=True):
            set_stimulus_fields(study, stimulus, {"light": light})
    return study
