"""A label goes where notes go."""

import csv

from salscope.app import api


def test_labels_are_exported_and_come_back(viewed_study, tmp_path):
    labels = [api.Note(trial_id=1, time_s=1, end_s=end_s, text="turns") for end_s in (2, None)]
    api.annotate(viewed_study, labels)
    api.export_study(viewed_study, out := tmp_path / "out", format="table", include_private=True)
    rows = csv.DictReader((out / "events.csv").read_text("utf-8-sig").splitlines())
    assert [(row["kind"], float(row["end_s"] or 0)) for row in rows] == [("label", 2), ("note", 0)]
    api.import_dataset(tmp_path / "copy", out)
    with api.Study(tmp_path / "copy") as copy:
        assert [each.end_s for each in api.annotations(copy, api.Note)] == [2, None]
