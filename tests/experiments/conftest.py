import pytest

from salscope.capture.experiment.experiment import Experiment
from salscope.capture.study.annotations import annotate
from salscope.capture.study.catalogue import new_study
from salscope.capture.study.protocol import Protocol
from salscope.capture.study.regions import Region


@pytest.fixture
def designed(tmp_path, write_panoramas):
    """A study with a template, or with one block of these steps, or with these blocks."""
    studies = []

    def make(design, names="abcd", between=None, **protocol):
        if isinstance(design, list):
            blocks = design if "steps" in design[0] else [{"name": "Main", "steps": design}]
            design = Experiment(blocks=blocks, between=between or {})
        images = write_panoramas(tmp_path / "images", names)
        settings = Protocol(**{"seconds": 1} | protocol)
        folder = tmp_path / f"study{len(studies)}"
        studies.append(new_study(folder, images, settings, design=design))
        return studies[-1]

    yield make
    for study in studies:
        study.close()


@pytest.fixture
def draw_targets():
    def draw(study, points_deg=((100, 20), (110, 20))):
        names = [each.name for each in study.stimuli()]
        circle = {"name": "the key", "shape": "circle", "points_deg": points_deg}
        annotate(study, [Region(stimulus=name, **circle) for name in names])

    return draw
