"""Tobii Pro Lab's data export: screen pixels, with the fixations that its own filter labelled."""

import re
from collections.abc import Iterator

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.screen import Screen
from ...capture.reporting import track
from ...capture.trace import Trace
from ...model.sheets.files import Header, plain_name
from ...model.sheets.reading import Block, read_table
from .dataset import ImportedTrial, Request
from .screen_gaze import fixation_trace, without_placeholders

TIME, STIMULUS, MEDIA = "recording_timestamp", "presented_stimulus_name", "presented_media_name"
GAZE, CENTRE = ("gaze_point_x", "gaze_point_y"), ("fixation_point_x", "fixation_point_y")
INDEX = "eye_movement_type_index"
PLACEMENT = tuple(f"presented_media_{x}" for x in ("position_x", "position_y", "width", "height"))
RESOLUTION = ("recording_resolution_width", "recording_resolution_height")
WHO = ("participant_name", "recording_name")
HEADER = Header(
    (TIME, STIMULUS, *GAZE),
    (*WHO, "sensor", "event", MEDIA, INDEX, *CENTRE, *PLACEMENT, *RESOLUTION),
    lambda heading: re.sub(r"_([mμµu]s|dacs_?px|px)$", "", plain_name(heading)),
)
STOCK_NAME = re.compile(r"(Participant|Recording) ?\d+")
LONGEST_STEP_MS = 200  # no tracker is slower, and none is so fast that its step is fewer µs


def read(request: Request) -> Iterator[ImportedTrial]:
    for file in track(request.files(".tsv", ".xlsx"), "Reading files"):
        table = read_table(file, HEADER)
        is_split = table.numbers(TIME, complete=True) % 1 != 0
        table.refuse(is_split, TIME, "is no whole number: save it without thousands separators")
        people, recordings = (table.texts(name) for name in WHO)
        for person, recording in dict.fromkeys(zip(people, recordings, strict=True)):
            rows = table.rows((people == person) & (recordings == recording))
            rows = rows.rows(np.argsort(rows.numbers(TIME), kind="stable"))
            yield from _trials(request, person or recording or file.stem, rows)


def _trials(request: Request, participant: str, recording: Block) -> Iterator[ImportedTrial]:
    """One for each stretch in which a stimulus shows."""
    is_gaze = recording.texts("event") == ""
    if "sensor" in recording.columns:
        is_gaze &= recording.texts("sensor") == "Eye Tracker"
    stamps, names = recording.numbers(TIME), recording.file_names(STIMULUS)
    steps = np.diff(np.unique(stamps[is_gaze]))
    step = float(np.median(steps)) if len(steps) else 0.0
    per_s = 1e6 if step > LONGEST_STEP_MS else 1e3
    shown = np.flatnonzero(is_gaze | (names != ""))
    for run in np.split(shown, np.flatnonzero(names[shown][1:] != names[shown][:-1]) + 1):
        if not (is_gaze[run].any() and (name := names[run[0]])):
            continue
        rows = recording.rows(run[is_gaze[run]])
        name = media if request.stimuli.medium(media := rows.texts(MEDIA)[0], "flat") else name
        time_s, gaze_px = (
            (rows.numbers(TIME) - stamps[run[0]]) / per_s,
            without_placeholders(rows.pixels(*GAZE)),
        )
        corner_px, scale = np.zeros(2), np.ones(2)
        if medium := request.stimuli.medium(name, "flat"):
            corner_px, scale = _placement(rows, medium.size_px, request.screen_px)
        traces = [Trace(participant, time_s, (gaze_px - corner_px) * scale, "eye")]
        if {INDEX, *CENTRE} <= rows.columns.keys():
            fixated = np.flatnonzero(~np.isnan(rows.numbers(CENTRE[0])))
            numbers = rows.numbers(INDEX)[fixated]
            first = fixated[np.diff(numbers, prepend=np.inf) != 0]
            last = fixated[np.diff(numbers, append=np.inf) != 0]
            centres = (rows.vectors(*CENTRE)[first] - corner_px) * scale
            lasting_s = time_s[last] - time_s[first] + step / per_s
            traces.append(fixation_trace(participant, time_s[first], centres, lasting_s))
        is_stock = bool(STOCK_NAME.fullmatch(participant))
        yield ImportedTrial(
            name, traces, rows.origin(), projection="flat", onset_s=0.0, has_stock_id=is_stock
        )


def _placement(
    rows: Block, size_px: tuple[int, int], screen_px: tuple[int, int] | None
) -> tuple[Array, Array]:
    """The stimulus's top left corner on the screen, and its pixels to each of the screen's."""

    def stated(names: tuple[str, ...]) -> Array | None:
        if not set(names) <= rows.columns.keys():
            return None
        values = rows.vectors(*names)
        return next(
            iter(values[~np.isnan(values).any(axis=1) & (values[:, -2:] > 0).all(axis=1)]), None
        )

    if (box := stated(PLACEMENT)) is not None:
        return box[:2], size_px / box[2:]
    if (resolution := stated(RESOLUTION)) is None and not screen_px:
        raise SalScopeError(
            f"{rows.path} does not say where the stimulus was on the screen. Export the Presented "
            "Media columns too or, if it was fitted to the screen, give its resolution: "
            "--screen-px 1920x1080."
        )
    whole_px = np.array(screen_px) if resolution is None else resolution
    screen = Screen(whole_px[0], whole_px[1], 1)
    start_px, end_px = screen.to_clip_px(np.array([[0, 0], [1, 1]]), size_px)
    scale = (end_px - start_px) / whole_px
    return -start_px / scale, scale
