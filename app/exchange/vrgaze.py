"""vrGaze (Robertson Lab): one file for each participant, without a header.

Only the head is read: the eye columns are screen positions, whose meaning depends on the headset.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...model.sheets.files import Places
from .dataset import ImportedTrial, Request, require_one_folder_each
from .mapped import columns_of, read_files
from .mapping import Mapping

COLUMN_COUNT = 13
MAPPING = Mapping(
    has_header=False,
    stimulus_column="1",
    ignored_stimuli="*sanityTarget*",  # the calibration target between scenes
    time_column="4",
    time_unit="s",
    running_clock=True,
    horizontal_column="6",
    vertical_column="5",
    angle_unit="degrees",
    horizontal="right from centre",
    vertical="down from horizon",
)


def read(request: Request) -> Iterator[ImportedTrial]:
    columns = columns_of(MAPPING)
    assert isinstance(columns, Places)
    files = request.files(".txt")
    require_one_folder_each(files, lambda file: file.stem)
    return read_files(files, replace(columns, width=COLUMN_COUNT), MAPPING)
