"""A flat picture in a headset has the head's direction in pixels, and perhaps the eyes' too."""

import numpy as np
import pytest

from salscope.app import api
from salscope.app.reports.methods import methods_paragraph


@pytest.fixture(params=[False, True], ids=["head", "head and eyes"])
def searched(request, tmp_path, files):
    """A simulated viewer has searched a panorama and a photo for a region on the left."""
    protocol = api.Protocol(seconds=3, eye_gaze=request.param)
    with api.new_study(tmp_path / "s", files["panorama"], protocol, design="search") as study:
        api.add_images(study, files["photo"], projection="flat")
        for name, unit in (("panorama", "deg"), ("photo", "px")):
            box = {"shape": "box", "unit": unit, "keyframes": [(0, ((10, 10), (50, 50)))]}
            api.annotate(study, [api.Region(stimulus=name, name="key", **box)])
    return tmp_path / "s"


@pytest.mark.parametrize("format", ["table", "bids"])
def test_a_search_is_recorded_and_its_export_comes_back_whole(searched, salscope, tmp_path, format):
    who = ("--participant", "P", "--field", "task=search")
    salscope("record", searched, *who, "--device", "simulated", "--fast")
    salscope("export", searched, "--format", format, "--out", tmp_path / "out")
    salscope("import", tmp_path / "back", tmp_path / "out", "--format", format)
    with api.Study(searched) as study, api.Study(tmp_path / "back") as back:
        assert [each.value for each in api.responses(study) if each.question == "found"] == [
            "1"
        ] * 2
        for name in ("panorama", "photo"):
            for signal in ("head", "eye"):
                own, copy = (s.trace(api.trials_of(s, "P", name)[0], signal) for s in (study, back))
                assert len(own.time_s) or signal == "eye"
                np.testing.assert_array_equal(copy.points, own.points)


def test_the_methods_say_how_each_kind_was_shown(searched):
    with api.Study(searched) as study:
        api.record(study, "P", "simulated", fast=True)
        text = methods_paragraph(study, api.scenes_of(study))
    assert "the panorama appeared for 3 s, centred on the dot" in text
    assert "the photo appeared for 3 s, as large as fitted the screen" in text
