"""The small tables of an export: who, what, and all that was noted beside the samples."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ....model.sheets.writing import beside, write_records
from ..export_contents import Export

Records = list[dict[str, Any]]

REGION_COLUMNS = ("stimulus", "region", "shape", "point", "lon_deg", "lat_deg", "x_px", "y_px")


def write_record_tables(export: Export, folder: Path, suffix: str) -> None:
    people = [
        {**each.fields, "participant": each.name, "simulated": each.simulated}
        for each in export.manifest.participants
    ]
    tables = {
        "events": (("participant", "trial", "time_s", "kind", "message"), _events(export)),
        "regions": ((*REGION_COLUMNS, "unit", "time_s"), _regions(export)),
        "participants": (("participant", "simulated"), people),
        "stimuli": ((), _stimuli(export)),
    }
    if answers := _responses(export):
        tables["responses"] = (), answers
    for stem, (names, records) in tables.items():
        write_records(folder / (stem + suffix), names, records)


def _events(export: Export) -> Records:
    events = [
        {key.removesuffix("_id"): value for key, value in asdict(event).items() if value != ""}
        for event in export.manifest.events
    ]
    return events + [
        {"kind": "note", "message": note.text, "trial": note.trial_id, "time_s": note.time_s}
        | {"participant": export.entries[note.trial_id].participant}
        | ({} if note.end_s is None else {"kind": "label", "end_s": note.end_s})
        for note in export.manifest.notes
    ]


def _regions(export: Export) -> Records:
    return [
        {"stimulus": each.stimulus, "region": each.name, "shape": each.shape, "point": number}
        | dict(zip(export.surfaces[each.stimulus].columns, point, strict=True))
        | {"unit": each.unit, "time_s": time_s}
        for each in export.manifest.regions
        for time_s, points in each.keyframes
        for number, point in enumerate(points, 1)
    ]


def _stimuli(export: Export) -> Records:
    tags = export.manifest.tags
    fields = {each.stimulus: each.fields for each in export.manifest.stimulus_fields}
    return [
        beside(
            {"stimulus": each.name, **each.model_dump(include={"category", "split", "file"})}
            | {"tags": ", ".join(tag.text for tag in tags if tag.stimulus == each.name)}
            | each.model_dump(include={"kind", "width_px", "height_px"}),
            fields.get(each.name, {}),
        )
        for each in export.manifest.stimuli
    ]


def _responses(export: Export) -> Records:
    people = {each.id: each.participant for each in export.manifest.sessions}
    records = []
    for each in export.manifest.responses:
        trial = export.entries.get(each.trial_id or 0)
        record = {
            "participant": people[each.session_id],
            "stimulus": trial.stimulus if trial and each.is_about_trial else None,
            **each.model_dump(include={"question", "value"}),
            "response_time_s": each.response_time_s,
            "block": each.block,
            "time_s": each.time_s,
            "session": each.session_id,
            "trial": each.trial_id,
            "simulated": people[each.session_id] in export.simulated,
        }
        records.append(record | {"at_utc": each.at_utc} if each.at_utc else record)
    return records
