"""A simulated study of all four kinds with a design, as format 2 stored it. Never make it anew."""

import hashlib
import shutil
from pathlib import Path

import pytest

from salscope.app import api
from salscope.capture.session.plan import next_visit
from salscope.capture.study.sessions import sessions, steps_of

STORED = Path(__file__).parent / "version-2" / "study"


@pytest.fixture
def old(tmp_path):
    with api.Study(shutil.copytree(STORED, tmp_path / "study")) as study:
        yield study


def test_the_study_opens_whole(old):
    channels = ("head", "eye", "pose", "frames")
    chunks = [old.samples(t.id, channel).tobytes() for t in old.trials() for channel in channels]
    assert hashlib.sha256(b"".join(chunks)).hexdigest().startswith("d0a6678bfcf8db3283630618")
    assert len({each.kind for each in old.stimuli()}) == 4
    assert [len(scene.traces()) for scene in api.scenes_of(old)] == [2] * 4
    assert [len(each.keyframes) for each in api.annotations(old, api.Region)] == [1, 1, 2, 2]
    assert [each.group["task"] for each in sessions(old)] == ["free", "search"]
    assert sessions(old)[0].design.experiment == old.experiment
    kinds = {kind for kind, _ in steps_of(old, 1)}
    assert kinds == {"consent", "recentre", "text", "check", "stimulus", "question", "rest"}
    assert [each.value for each in api.responses(old) if each.question == "mood.ease"] == ["2", "4"]
    rows = api.tidy_table(old, "trials").to_pylist()
    photos = [(row["mood"], row["like"]) for row in rows if row["stimulus"] == "photo"]
    assert photos == [("calm", 3), ("calm", 3)]


def test_its_design_goes_on(old):
    assert not next_visit(old, "S1").steps and not api.design_faults(old)
    api.record(old, "S3", "simulated", fast=True)
    assert old.participants()[-1].fields["order_row"] == "2"
    assert len(old.trials(participant="S3")) == 4
