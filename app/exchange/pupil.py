"""Pupil Labs' exports: gaze on a surface, on a reference image, or on the scene video."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...capture.reporting import track
from ...model.sheets.files import Header, first_rows, plain_name
from ...model.sheets.reading import Block, read_table, stream_table
from .clocks import PER_SECOND
from .dataset import ImportedTrial, Request
from .layouts import Layout, as_gaze_alone, declared_files
from .mapped import from_onset, reader_for
from .mapped_columns import blocks_of
from .mapping import Mapping
from .path_names import bare, participant_and_stimulus

OWN_NAME = re.compile(r"gaze(_positions)?(_on_surface_?(?P<surface>.*))?", re.IGNORECASE)
OWN_FOLDER = re.compile(r"surfaces|exports|neon_player", re.IGNORECASE)
SECTION, WHO = "section_id", ("wearer_name", "recording_name", "recording_id")


def read(request: Request) -> Iterator[ImportedTrial]:
    files = declared_files(request, "pupil")
    mapped = {file: layout for file, layout in files.items() if not _is_on_scene(layout)}
    for file, layout in track((mapped or files).items(), "Reading files"):
        mapping = Mapping(**as_gaze_alone(layout), running_clock=True)
        participant, stimulus = _names(file, request.stimuli.names)
        if is_cloud := SECTION in map(plain_name, first_rows(file)[0]):
            mapping = mapping.changed(trial_column=SECTION)
        blocks = blocks_of(file, mapping)
        if is_cloud and (sections := file.with_name("sections.csv")).is_file():
            mapping = mapping.changed(participant_column="who")
            blocks = _with_wearers(blocks, read_table(sections, Header([SECTION], WHO)))
        reader = reader_for(request, mapping, "flat")
        trials = reader.trials(blocks, participant=participant, stimulus=stimulus)
        yield from from_onset(
            trials, _first_frame_s(file, mapping) if _is_on_scene(layout) else None
        )


def _is_on_scene(layout: Layout) -> bool:
    return layout["eyes"][0]["horizontal_column"] in ("norm_pos_x", "gaze x [px]")


def _names(file: Path, stimuli: list[str]) -> tuple[str, str]:
    """A file that still has its own name belongs to the recording whose folder it lies in."""
    participant, stimulus = participant_and_stimulus(file, stimuli)
    if not (own := OWN_NAME.fullmatch(bare(file).name)):
        return participant, stimulus
    names = [each.name for each in file.absolute().parents][:4]
    last = max((at for at, name in enumerate(names[:3]) if OWN_FOLDER.fullmatch(name)), default=-1)
    is_named = stimulus in stimuli or not own["surface"]
    return names[last + 1] or participant, stimulus if is_named else own["surface"]


def _with_wearers(blocks: Iterator[Block], sections: Block) -> Iterator[Block]:
    """Sections are numbered as they are listed, since their IDs have no order."""
    people = sections.texts(next((name for name in WHO if name in sections.columns), SECTION))
    rows = {section: row for row, section in enumerate(sections.texts(SECTION))}
    for block in blocks:
        codes, ids = block.labels(SECTION)
        own = np.array([rows.get(each, -1) for each in ids])[codes]
        block.refuse(own < 0, SECTION, f"is not in {sections.path.name}")
        more = {SECTION: pa.array(own + 1), "who": pa.array(people, pa.string()).take(own)}
        yield replace(block, columns=block.columns | more)


def _first_frame_s(file: Path, mapping: Mapping) -> float | None:
    if not (frames := file.with_name("world_timestamps.csv")).is_file():
        return None
    name = "timestamp_ns" if mapping.time_unit == "ns" else "timestamps_seconds"
    for block in stream_table(frames, Header([name])):
        return float(block.numbers(name, complete=True).min() / PER_SECOND[mapping.time_unit])
    return None
