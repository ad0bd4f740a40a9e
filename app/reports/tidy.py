"""Tidy tables for R, JASP and pandas, with fields, factors and answers joined to every row."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from ...capture.errors import SalScopeError, listed
from ...capture.folders import staged_file
from ...capture.reporting import track
from ...capture.study.annotations import annotations
from ...capture.study.factors import (
    answers_by_trial,
    counted_responses,
    response_times,
    trial_factors,
)
from ...capture.study.regions import Region
from ...capture.study.results import counted_trials, simulated_names
from ...capture.study.store import Study
from ...capture.trace import Signal, Trace
from ...model.attention.groups import holds
from ...model.attention.quality import check_quality
from ...model.attention.regions import interval_columns
from ...model.attention.scenes import Scene, require_scenes
from ...model.attention.selection import EVERYONE, Selection
from ...model.sheets.writing import beside, write_arrow
from ...model.statistics.measures import fixation_columns, saccade_columns, trial_measures
from ...model.statistics.time_courses import binned_dwell_s, transitions
from .kinds import TIDY_KINDS, TIDY_TABLES

Columns = dict[str, Any]  # name → its values, all equally many
QUALITY = ("lost_share", "longest_gap_s", "precision_deg", "data_loss_share", "dropped_frames")
ANSWER = ("question", "value", "response_time_s", "block")
ABOUT = ("window_from_s", "window_to_s", "signal", "sigma_deg", "sigma_px")
MOST_BINS = 10_000  # of one trial


@dataclass(frozen=True)
class _Trial:
    scene: Scene
    trace: Trace
    regions: list[Region]
    bin_s: float


def tidy_table(
    study: Study,
    name: str,
    selection: Selection = EVERYONE,
    *,
    signal: Signal | None = None,
    bin_s: float = 1.0,
) -> pa.Table:
    """One of `TIDY_TABLES`, of the trials that count. Regions are measured in bins of `bin_s`."""
    if name not in TIDY_TABLES:
        raise SalScopeError(f"There is no table {name}. Choose from {listed(TIDY_TABLES)}.")
    if not 0.01 <= bin_s <= 3600:
        raise SalScopeError(f"A bin lasts from 0.01 s to an hour, not {bin_s:g} s.")
    if name == "responses":
        return _responses(study, selection)
    if name == "time-course":
        return _time_course(tidy_table(study, "regions", selection, signal=signal, bin_s=bin_s))
    regions, columns_of = defaultdict(list), _COLUMNS[name]
    for region in annotations(study, Region):
        regions[region.stimulus].append(region)
    scenes = require_scenes(study, signal)
    if name in ("regions", "transitions") and not (
        scenes := [s for s in scenes if regions[s.name]]
    ):
        raise SalScopeError("No stimulus with trials has a region yet.")
    heads: list[dict[str, Any]] = []
    simulated, tails, parts = simulated_names(study), [], []
    for group, scene, trace in _chosen(scenes, selection):
        parts.append(columns_of(_Trial(scene, trace, regions[scene.name], bin_s)))
        heads.append(
            {"participant": trace.participant, "stimulus": scene.name, "trial": trace.trial_id}
        )
        tails.append(group | {"simulated": trace.participant in simulated})
    if not parts:
        raise SalScopeError(f"No trials count for {selection.group_name}.")
    if name == "trials":
        quality = {each.trial_id: each for each in check_quality(study)}
        answers = answers_by_trial(study)
        for head, part in zip(heads, parts, strict=True):
            part |= {n: [s] for n, s in response_times(answers.get(head["trial"], {})).items()}
            checked = quality[head["trial"]]
            part |= {key: [getattr(checked, key)] for key in QUALITY}
            part["flags"] = [", ".join(checked.flags)]
    factors = trial_factors(study)
    return _joined(heads, parts, [factors[head["trial"]] for head in heads], tails)


def write_tidy_table(table: pa.Table, out: str | PathLike[str]) -> None:
    check_tidy_path(Path(out))
    with staged_file(Path(out)) as scratch:
        write_arrow(scratch, table)


def check_tidy_path(path: Path) -> None:
    if path.suffix.lower() not in TIDY_KINDS:
        raise SalScopeError(f"{path} must end in .csv or .parquet.")


def _chosen(
    scenes: list[Scene], selection: Selection
) -> Iterator[tuple[dict[str, Any], Scene, Trace]]:
    """Each trace, with the columns that say what its figures are of."""
    for stored in track(scenes, "Measuring"):
        whole = stored.in_memory()
        for side in selection.sides():
            scene = side.of(whole)
            about = {
                "selection": side.group_name,
                "window_from_s": float(side.start_s),
                "window_to_s": side.end_s if side.end_s < np.inf else None,
                "signal": scene.signal,
                f"sigma_{scene.surface.unit}": scene.sigma,
            }
            yield from ((about, scene, trace) for trace in scene.traces())


def _measures(trial: _Trial) -> Columns:
    scene = trial.scene
    measures = trial_measures(trial.trace, scene.detector, scene.sigma, scene.window_s)
    return {name: [value] for name, value in measures.items()}


def _region_bins(trial: _Trial) -> Columns:
    start_s, end_s = trial.scene.window_s
    last_s = trial.scene.medium.duration_s if trial.scene.is_moving else trial.trace.end_s
    start_s, end_s = max(start_s, 0), min(end_s, last_s)
    if (count := max(ceil((end_s - start_s) / trial.bin_s - 1e-6), 0)) > MOST_BINS:
        raise SalScopeError(f"A trial would have over {MOST_BINS:,} bins. Choose longer ones.")
    edges_s = (start_s + np.arange(count + 1) * trial.bin_s).round(6)
    tracked_s, dwells_s = binned_dwell_s(trial.trace, trial.regions, edges_s.clip(max=end_s))
    return {
        "region": [region.name for region in trial.regions for _ in range(count)],
        "bin_start_s": np.tile(edges_s[:-1], len(trial.regions)),
        "tracked_s": np.tile(tracked_s, len(trial.regions)),
        "dwell_s": dwells_s.ravel(),
        "dwell_share": (dwells_s / np.where(tracked_s > 0, tracked_s, np.nan)).ravel(),
    }


def _transitions(trial: _Trial) -> Columns:
    counts = transitions(trial.trace, trial.scene.detector, trial.regions, trial.scene.window_s)
    return {
        "from_region": [first for first, _ in counts],
        "to_region": [second for _, second in counts],
        "count": list(counts.values()),
    }


_COLUMNS: dict[str, Callable[[_Trial], Columns]] = {
    "trials": _measures,
    "fixations": lambda t: fixation_columns(t.trace, t.scene.detector, t.scene.window_s),
    "saccades": lambda t: saccade_columns(t.trace, t.scene.detector, t.scene.window_s),
    "regions": _region_bins,
    "transitions": _transitions,
}


def _time_course(bins: pa.Table) -> pa.Table:
    """Means over people of each person's mean."""
    keys = ["selection", "stimulus", "region", "bin_start_s"]
    keys += [name for name in bins.column_names if name in ABOUT]
    people = bins.group_by([*keys, "participant"], use_threads=False)
    means = people.aggregate([("dwell_share", "mean"), ("simulated", "any")])
    groups = means.group_by(keys, use_threads=False)
    rows = groups.aggregate([("dwell_share_mean", "list"), ("simulated_any", "any")]).to_pylist()
    for row in rows:
        shares = [each for each in row.pop("dwell_share_mean_list") if each is not None]
        row |= {"viewers": len(shares), "dwell_share": fmean(shares) if shares else None}
        row |= interval_columns("dwell_share", shares, most=1.0)
        row["simulated"] = row.pop("simulated_any_any")
    return pa.Table.from_pylist(rows)


def _responses(study: Study, selection: Selection) -> pa.Table:
    """Those about a trial that counts, and the others of the people who have one."""
    counted, factors = counted_trials(study), trial_factors(study)
    people = {each.name: each for each in study.participants()}
    heads, parts, joined, tails = [], [], [], []
    for side in selection.sides():
        chosen = [trial for trial in counted if holds(side.group, trial.participant, trial.id)]
        stimuli: dict[int | None, str] = {trial.id: trial.stimulus for trial in chosen}
        for who, each in counted_responses(study, chosen):
            trial_id = each.trial_id
            heads.append({"participant": who, "stimulus": stimuli.get(trial_id), "trial": trial_id})
            parts.append({key: [getattr(each, key)] for key in ANSWER})
            joined.append(factors[trial_id] if trial_id else people[who].fields)
            tails.append({"selection": side.group_name, "simulated": people[who].simulated})
    if not parts:
        raise SalScopeError("Nobody whose trials count has answered a question.")
    return _joined(heads, parts, joined, tails)


def _joined(
    heads: list[dict[str, Any]],
    parts: list[Columns],
    factors: list[dict[str, str]],
    tails: list[dict[str, Any]],
) -> pa.Table:
    """Each part's rows, between the values that hold for all of them."""
    counts = [len(next(iter(part.values()))) for part in parts]
    owners = pa.array(np.repeat(np.arange(len(parts)), counts))

    def repeated(rows: list[dict[str, Any]]) -> dict[str, pa.Array]:
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: pa.array([row.get(name) for row in rows]) for name in names}

    own = {
        name: pa.array(
            np.concatenate(
                [part.get(name, np.full(n, np.nan)) for part, n in zip(parts, counts, strict=True)]
            )
            if any(isinstance(part.get(name), np.ndarray) for part in parts)
            else [
                v for part, n in zip(parts, counts, strict=True) for v in part.get(name, [None] * n)
            ],
            from_pandas=True,  # NaN is missing
        )
        for name in dict.fromkeys(name for part in parts for name in part)
    }
    first, last = repeated(heads), repeated(tails)
    joined = beside(first | own | last, {n: _typed(v) for n, v in repeated(factors).items()})
    order = [*(name for name in joined if name not in last), *last]
    return pa.table({n: joined[n] if n in own else joined[n].take(owners) for n in order})


def _typed(texts: pa.Array) -> pa.Array:
    """As numbers, if all are numbers that read back as they were typed."""
    for kind in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            if (numbers := texts.cast(kind)).cast(pa.string()) == texts:
                return numbers
    return texts
