"""Trials from plain tables: directions on panoramas, or gaze and fixations on clips."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from ....capture.arrays import Array, as_pairs
from ....capture.errors import listed
from ....capture.reporting import track
from ....capture.stimuli.kinds import Kind
from ....capture.study.channels import FIXATION, POINT
from ....capture.trace import Signal, Trace
from ....model.sheets.files import SUFFIXES, first_rows
from ....model.sheets.reading import Block, read_blocks
from ..axes import poses_of
from ..dataset import ImportedTrial, Request
from ..gathering import Gatherer, Key, Labels
from ..traces import Extent, check_trace, on_own_clocks, points_of, time_order
from .layout import CHOICES, COLUMNS, DURATION, POSE_COLUMNS, STEMS, kinds_in

POSED_POINT = np.dtype([*POINT.descr, ("pose", "<f4", len(POSE_COLUMNS))])

Parts = dict[str, tuple[str, Array]]  # by signal: where its rows start, and its samples


def kind_of(sources: Sequence[Path]) -> Kind | None:
    """What the first table's columns are for, unless they fit both kinds or neither."""
    rows = first_rows(Request(sources).files(*SUFFIXES)[0])
    kinds = next(filter(None, map(kinds_in, rows)), [])
    return kinds[0] if len(kinds) == 1 else None


def read(request: Request) -> Iterator[ImportedTrial]:
    trials = _trials(request)
    return trials if request.is_ours or request.kind == "clip" else on_own_clocks(trials)


def _trials(request: Request) -> Iterator[ImportedTrial]:
    with TemporaryFile() as spill:
        gatherer = Gatherer(spill)
        for path in track(_tables(request), "Reading files"):
            _gather(path, request, gatherer)
        signals = [list(keys) for _, keys in groupby(gatherer.keys(), lambda key: key[:-1])]
        for keys in track(signals, "Storing trials"):
            yield _trial(keys[0], {key[-1]: gatherer.take(key) for key in keys[::-1]}, request)


def _tables(request: Request) -> list[Path]:
    """Of an export's folder, only those with samples."""
    return [
        path
        for path in request.files(*SUFFIXES)
        if not request.is_ours or path.stem in STEMS.values() or path in request.sources
    ]


def _gather(path: Path, request: Request, gatherer: Gatherer) -> None:
    is_gaze, extent = request.kind == "clip", Extent()
    optional = ["trial", *CHOICES, *([DURATION] if is_gaze else POSE_COLUMNS)]
    for block in read_blocks(path, COLUMNS[request.kind], optional):
        samples = _gaze_samples(block) if is_gaze else _direction_samples(block)
        extent.add(samples["point"])
        gatherer.add(block, _labels(block), samples)
    if not (request.is_ours or is_gaze):
        extent.require_degrees(path)


def _direction_samples(block: Block) -> Array:
    has_poses = all(name in block.columns for name in POSE_COLUMNS)
    samples = np.empty(len(block), POSED_POINT if has_poses else POINT)
    samples["time_s"] = block.numbers("time_s", complete=True)
    samples["point"][:, 0], samples["point"][:, 1] = points_of(block, "lon_deg", "lat_deg").T
    if has_poses:
        samples["pose"] = block.vectors(*POSE_COLUMNS)
    return samples


def _gaze_samples(block: Block) -> Array:
    samples = np.empty(len(block), FIXATION)
    samples["time_s"] = block.numbers("time_s", complete=True)
    samples["point"] = block.pixels("x_px", "y_px")
    samples["lasting_s"] = block.numbers(DURATION) if DURATION in block.columns else np.nan
    block.refuse(samples["lasting_s"] < 0, DURATION, "is negative")
    return samples


def _labels(block: Block) -> dict[str, Labels]:
    named = (name for name in ("participant", "stimulus", "trial") if name in block.columns)
    labels: dict[str, Labels] = {name: block.labels(name) for name in named}
    for name, allowed in CHOICES.items():
        labels[name] = allowed[0]
        if name in block.columns:
            codes, texts = block.labels(name)
            texts = [text.lower() for text in texts]
            block.refuse(~np.isin(texts, allowed)[codes], name, f"is none of {listed(allowed)}")
            labels[name] = codes, texts
    return labels


def _trial(key: Key, parts: Parts, request: Request) -> ImportedTrial:
    """`parts` has the head first."""
    participant, stimulus, label, status, simulated, _ = key
    if request.kind == "clip":
        traces, poses = _gaze_traces(participant, parts), None
    else:
        traces, poses = _directions(participant, parts, request.is_ours)
    return ImportedTrial(
        stimulus,
        traces,
        next(iter(parts.values()))[0],
        label,
        simulated == "true",
        "complete" if status == "complete" else "interrupted",
        poses,
    )


def _directions(participant: str, parts: Parts, is_ours: bool) -> tuple[list[Trace], Array | None]:
    """A trace for each signal, and the head's poses."""
    traces, poses = [], None
    for name, (origin, rows) in parts.items():
        samples = rows[time_order(rows["time_s"], rows["point"])]
        points = as_pairs(samples["point"]).copy().view(np.float32)
        signal: Signal = "eye" if name == "eye" else "head"
        traces.append(Trace(participant, samples["time_s"], points, signal))
        if not is_ours:
            check_trace(traces[-1], origin)
        if signal == "head" and samples.dtype == POSED_POINT:
            poses = poses_of(samples["time_s"], samples["pose"])
    return traces, poses


def _gaze_traces(participant: str, parts: Parts) -> list[Trace]:
    """One trace of the samples and one of the fixations, as far as there are any."""
    samples = np.concatenate([rows for _, rows in parts.values()])
    samples = samples[np.argsort(samples["time_s"], kind="stable")]
    is_raw = np.isnan(samples["lasting_s"])
    raw, given = samples[is_raw], samples[~is_raw]
    traces = [
        Trace(participant, raw["time_s"], raw["point"], "eye"),
        Trace(participant, given["time_s"], given["point"], "fixation", given["lasting_s"]),
    ]
    return [trace for trace in traces if len(trace.time_s)]
