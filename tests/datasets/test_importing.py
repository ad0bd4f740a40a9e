import shutil

import numpy as np
import pytest

from salscope.app.exchange.importing import import_dataset
from salscope.capture.errors import SalScopeError
from salscope.capture.reporting import listening
from salscope.capture.study.annotations import Note, annotate, annotations
from salscope.capture.study.catalogue import new_study
from salscope.capture.study.exclusions import Exclusion
from salscope.capture.study.records import Event
from salscope.capture.study.regions import Region
from salscope.capture.study.results import counted_trials
from salscope.capture.study.store import Study
from salscope.capture.study.summary import summarise


def write_table(path, *trials, signal="head"):
    """Each trial is a participant, a stimulus and the longitude that they face."""
    rows = [f"{p},{s},{n / 10},{lon},0,{signal}\n" for p, s, lon in trials for n in range(30)]
    path.write_text("".join(["participant,stimulus,time_s,lon_deg,lat_deg,signal\n", *rows]))
    return path


def test_a_file_imported_twice_adds_nothing(tmp_path, images):
    table = write_table(tmp_path / "t.csv", ("p", "a", 10), ("q", "a", 20))
    copy = shutil.copy(table, tmp_path / "copy.csv")
    assert import_dataset(tmp_path / "s", table, copy, stimuli=images) == 2
    assert import_dataset(tmp_path / "s", copy) == 0
    with Study(tmp_path / "s") as study:
        assert [len(study.trace(trial).time_s) for trial in study.trials()] == [30, 30]
        assert [each.name for each in study.stimuli()] == ["a"]
        assert study.protocol.seconds == 3


def test_other_samples_under_a_known_id_clash_until_a_prefix_parts_them(
    tmp_path, images, traces_in
):
    import_dataset(tmp_path / "s", write_table(tmp_path / "1.csv", ("p", "a", 10)), stimuli=images)
    other = write_table(tmp_path / "2.csv", ("o", "a", 5), ("p", "a", 99))
    with pytest.raises(SalScopeError, match=r"participant p, such as p on a .*line 32.*--prefix"):
        import_dataset(tmp_path / "s", other)
    assert import_dataset(tmp_path / "s", other, prefix="b-") == 2
    faced = {key[0]: rows[0, 1] for key, rows in traces_in(tmp_path / "s").items()}
    assert faced == {"p": 10, "b-o": 5, "b-p": 99}


def test_eye_gaze_in_a_later_file_joins_its_trial(tmp_path, images, traces_in):
    import_dataset(tmp_path / "s", write_table(tmp_path / "1.csv", ("p", "a", 10)), stimuli=images)
    import_dataset(tmp_path / "s", write_table(tmp_path / "2.csv", ("p", "a", 25), signal="eye"))
    assert [traces_in(tmp_path / "s", each)["p", "a"][0, 1] for each in ("head", "eye")] == [10, 25]


def test_stimuli_without_an_image_can_be_left_out(tmp_path, images, traces_in):
    table = write_table(tmp_path / "t.csv", ("p", "a", 10), ("p", "x", 20))
    messages = []
    with listening(lambda _, fields: messages.append(fields.get("text"))):
        import_dataset(tmp_path / "s", table, stimuli=images, skip_unknown=True)
    assert list(traces_in(tmp_path / "s")) == [("p", "a")]
    assert "Left out for want of a file: x." in messages


@pytest.mark.parametrize("fault", ["missing folder", "broken image", "no study", "no dataset"])
@pytest.mark.parametrize("exists", [False, True])
def test_a_fault_gives_one_message_and_changes_nothing(
    salscope, tmp_path, images, write_panoramas, contents, fault, exists
):
    folder, table = (
        tmp_path / "study",
        write_table(tmp_path / "t.csv", ("p", "d", 1), ("p", "e", 2)),
    )
    more = write_panoramas(tmp_path / "more", "de")
    if exists:
        new_study(folder, images).close()
    arguments, words = [folder, table, "--format", "table", "--stimuli", more], "e.png"
    if fault == "missing folder":
        arguments[-1] = words = str(tmp_path / "nowhere")
    elif fault == "broken image":
        (more / "e.png").write_bytes((more / "e.png").read_bytes()[:300])
    elif fault == "no study":
        arguments[0], words = more if exists else table, "is no study"
    else:
        arguments[1:4], words = [more, "--format", "avtrack360"], "holds no .json files"
    before = contents(tmp_path), sorted(tmp_path.iterdir())
    message = salscope("import", *arguments, fails=True).stderr
    assert words in message
    assert len(message.splitlines()) == 1
    assert (contents(tmp_path), sorted(tmp_path.iterdir())) == before


def test_a_cancelled_import_changes_nothing(tmp_path, images, write_panoramas, contents):
    new_study(tmp_path / "s", images).close()
    table = write_table(tmp_path / "t.csv", ("p", "d", 1), ("p", "e", 2))
    more, before = write_panoramas(tmp_path / "more", "de"), contents(tmp_path / "s")

    def cancel(_, fields):
        if fields.get("label", "").startswith("Copying") and fields["done"] == 1:
            raise KeyboardInterrupt

    with listening(cancel), pytest.raises(KeyboardInterrupt):
        import_dataset(tmp_path / "s", table, stimuli=more)
    assert contents(tmp_path / "s") == before


@pytest.fixture
def other_lab(tmp_path, write_panoramas, record):
    """It also has a P1, on other stimuli, and its image `b` is another picture."""
    images = write_panoramas(tmp_path / "theirs", "axz")
    (images / "x.png").rename(images / "b.png")
    with new_study(tmp_path / "lab", images) as lab:
        first = record(lab, "P1", "b", seed=1, eye=True, day=2)
        spoilt = record(lab, "P2", "a", seed=2)
        record(lab, "P2", "a", seed=3, purpose="practice")
        record(lab, "bot", "a", seed=4, simulated=True)
        lab.set_fields("P1", {"age": "31"})
        lab.add_event(Event("note", "sneezed", "P1", first, 1.5))
        region = Region(stimulus="b", name="door", shape="box", points_deg=((0, 0), (9, 9)))
        note = Note(trial_id=first, time_s=1, text="looked away")
        annotate(lab, [region, note, Exclusion(trial_id=spoilt, reason="dozed")])
    return tmp_path / "lab"


def test_merging_reports_every_shared_id(study, other_lab, record):
    record(study, "P1", "c")
    record(study, "P2", "a")
    with pytest.raises(SalScopeError, match=r"Both studies have a participant P1, P2\..*--prefix"):
        import_dataset(study.folder, other_lab, format="study")
    assert len(study.trials()) == 2


def test_a_merge_keeps_all_that_the_other_study_knew(study, other_lab, record):
    record(study, "P1", "c")
    for new_trials in (4, 0):
        assert import_dataset(study.folder, other_lab, format="study", prefix="x-") == new_trials
    assert {each.name for each in study.stimuli()} == {"a", "b", "c", "x-b", "z"}
    assert summarise(study)["simulated_participants"] == 1
    _, theirs = counted_trials(study)
    assert (theirs.participant, theirs.stimulus, theirs.details["day"]) == ("x-P1", "x-b", 2)
    with Study(other_lab) as lab:
        for channel in ("head", "eye", "pose"):
            assert study.samples(theirs.id, channel).tobytes() == lab.samples(1, channel).tobytes()
    assert study.events() == [Event("note", "sneezed", "x-P1", theirs.id, 1.5)]
    assert [each.stimulus for each in annotations(study, Region)] == ["x-b"]
    assert [each.trial_id for each in annotations(study, Note)] == [theirs.id]
    assert {each.name: each.fields for each in study.participants()}["x-P1"] == {"age": "31"}


def test_a_study_that_grew_merges_again(tmp_path, other_lab, record, traces_in):
    import_dataset(tmp_path / "all", other_lab, format="study")
    with Study(other_lab) as lab:
        record(lab, "P1", "z", seed=9)
    assert import_dataset(tmp_path / "all", other_lab, format="study") == 1
    np.testing.assert_equal(traces_in(tmp_path / "all"), traces_in(other_lab))
