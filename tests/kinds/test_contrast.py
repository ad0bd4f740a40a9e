"""The cluster test on each kind of stimulus."""

import numpy as np
import pytest

from salscope.app import api


@pytest.mark.parametrize("kind", ["panorama", "photo", "360-video", "clip"])
def test_a_group_that_leaves_the_disc_is_found_where_and_when_it_does(mixed, disc, kind):
    rng, onsets_s, surface = np.random.default_rng(1), np.arange(0, 3, 0.25), mixed.surface(kind)
    for number in range(6):
        places = disc(kind, onsets_s + 0.125) + rng.normal(0, 0.004, 2)
        places[onsets_s >= 2] = rng.normal((0.5, 0.75), 0.004)
        signal = "head_fixation" if surface.surrounds else "fixation"
        mixed.add_participant(api.Participant(name := f"Q{number}", fields={"task": "search"}))
        mixed.set_fields(f"P{number}", {"task": "free"})
        trace = api.Trace(
            name, onsets_s, surface.to_points(places), signal, np.full(12, 0.25), surface
        )
        mixed.add_trial(kind, [trace], "table")

    difference = api.contrast(mixed, "task", stimuli=[kind], permutations=500).differences[kind]

    (found,) = (each for each in difference.clusters() if each["more_in"] == "second")
    assert found["p_value"] < 0.02
    centre = np.array([found[name] for name in surface.columns])
    assert surface.to_places(centre) == pytest.approx((0.5, 0.75), abs=0.04)
    if kind in ("360-video", "clip"):
        assert (found["from_s"], found["to_s"]) == (2, 3)
        assert difference.outlines(2.5)
        assert not difference.outlines(0.5)
