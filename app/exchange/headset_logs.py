"""Logs of a headset's eye tracker, with gaze in the head's frame.

Each lab adds the head under names of its own, so it is looked for, on Unity's axes.
"""

from collections.abc import Iterator

from ...capture.errors import SalScopeError
from ...capture.reporting import report, track
from .dataset import ImportedTrial, Request
from .layouts import as_gaze_alone, declared_files, without_direction
from .mapped import reader_for
from .mapped_columns import blocks_of
from .mapping import PICTURE_UNITS, Mapping
from .proposing import propose_mapping


def read(request: Request) -> Iterator[ImportedTrial]:
    heads: dict[str, None] = {}
    for file, layout in track(declared_files(request, request.format).items(), "Reading files"):
        found = propose_mapping(file, request.stimuli.names).values
        if not (found | layout).get("time_column"):
            raise SalScopeError(f"{file} has no column that rises as time does.")
        found = {k: v for k, v in found.items() if not k.startswith("duration_")}
        found["running_clock"] = True
        if (
            "direction" in found
            and "signal" not in found
            and found.get("angle_unit") not in PICTURE_UNITS
        ):
            if found.get("angle_unit") == "radians":  # Unity's are degrees, however small
                found["angle_unit"] = "degrees"
            mapping = Mapping(**found | layout)
            heads[", ".join(mapping.columns())] = None
        else:
            mapping = Mapping(**without_direction(found) | as_gaze_alone(layout))
        yield from reader_for(request, mapping).trials(blocks_of(file, mapping))
    for columns in heads:
        report("message", text=f"The head is read from {columns}, on Unity's axes.")
