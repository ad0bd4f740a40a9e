"""How much attention regions get. A moving region is measured where it is at each moment."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from math import inf
from statistics import fmean
from typing import Any

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import HEADSET_FOV_DEG
from ...capture.study.regions import Region
from ...capture.surfaces.sphere_shapes import is_near
from ...capture.surfaces.surface import Area, Surface
from ...capture.trace import Trace
from ..metrics.intervals import mean_interval
from .detection import tracked_samples
from .fixations import Fixations
from .scenes import Scene
from .selection import EVERYONE, Selection

Row = dict[str, Any]
Test = Callable[[Area, Array], Array]  # whether each point counts for an area

SHARE_WIDTH_PX, VIDEO_SHARE_WIDTH_PX = 360, 128
TICK_S = 0.04  # a moving region is placed anew this often
CENTRE, WITHIN_VIEW = "at centre", "within view"
MEASURES = ("dwell_s", "first_entry_s", "visits")


def share_width_px(scene: Scene) -> int:
    return VIDEO_SHARE_WIDTH_PX if scene.is_moving else SHARE_WIDTH_PX


def region_rows(
    scene: Scene,
    regions: Sequence[Region],
    selection: Selection = EVERYONE,
    predicted: Sequence[Array] | None = None,
    *,
    per_viewer: bool = False,
) -> list[Row]:
    """One row for each group, region and way of counting, or for each viewer too.

    `predicted` has a map for each of the scene's steps, `share_width_px` wide.
    """
    scene, rows = scene.in_memory(), []
    is_selected = (scene.steps_s() >= selection.start_s) & (scene.steps_s() <= selection.end_s)
    steps = np.flatnonzero(is_selected) if scene.is_moving else np.zeros(1, int)
    time_s = scene.steps_s()[steps]
    for side in selection.sides():
        trials = _Trials(side.of(scene))
        about = {
            "simulated": scene.simulated,
            "group": side.group_name,
            "from_s": float(side.start_s),
            "to_s": side.end_s if side.end_s < inf else None,
            "signal": scene.signal,
        }
        maps = (
            {}
            if per_viewer
            else {"true_share": [*side.maps_at(scene, time_s, share_width_px(scene))]}
        )
        if predicted is not None:
            maps["predicted_share"] = [predicted[step] for step in steps.tolist()]
        for region in regions:
            for counted, test in _tests(scene).items():
                head = {"stimulus": scene.name, "region": region.name, "counted": counted}
                viewers = trials.viewer_rows(region, test)
                if per_viewer:
                    rows += [head | viewer | about for viewer in viewers]
                else:
                    shares = _shares(scene, region, test, time_s, maps)
                    rows.append(head | _summary(viewers) | shares | about | _intervals(viewers))
    return rows


def at_centre(area: Area, points: Array) -> Array:
    return area.contains(points)


def _tests(scene: Scene) -> dict[str, Test]:
    """Only a head on the sphere says what is within view."""
    tests: dict[str, Test] = {CENTRE: at_centre}
    if scene.signal == "head" and scene.surface.surrounds:
        tests[WITHIN_VIEW] = partial(is_near, within_deg=HEADSET_FOV_DEG / 2)
    return tests


class _Trials:
    """All tracked time in a scene's window, trial after trial."""

    def __init__(self, scene: Scene) -> None:
        start_s, end_s = scene.window_s
        if scene.is_moving:
            start_s, end_s = max(start_s, 0), min(end_s, scene.medium.duration_s)
        traces = scene.traces()
        parts = [tracked_samples(trace).between(start_s, end_s) for trace in traces]
        self._traces = traces
        self._stays = Fixations.joined(parts, scene.surface)
        self._cuts = np.cumsum([0, *map(len, parts)])

    def viewer_rows(self, region: Region, test: Test) -> list[Row]:
        """Means over each person's trials. A gap adds no time, and starts no new visit."""
        stays, owners = self._stays, np.arange(len(self._stays))
        if len(region.keyframes) > 1:
            stays, owners = in_ticks(stays)
        is_inside, cuts = inside(stays, region, test), owners.searchsorted(self._cuts)
        is_entry = is_inside.copy()
        is_entry[1:] &= ~is_inside[:-1]
        firsts = cuts[cuts < len(stays)]
        is_entry[firsts] = is_inside[firsts]
        entries = np.flatnonzero(is_entry)
        entry_cuts, inside_s = entries.searchsorted(cuts).tolist(), stays.duration_s * is_inside
        trials: dict[str, list[Row]] = {trace.participant: [] for trace in self._traces}
        for trace, (first, end), (a, b) in zip(
            self._traces, pairwise(cuts), pairwise(entry_cuts), strict=True
        ):
            if end > first:  # else nothing is known of this trial
                trials[trace.participant].append(
                    {
                        "dwell_s": float(inside_s[first:end].sum()),
                        "first_entry_s": _entry_s(trace, stays.time_s[entries[a]])
                        if b > a
                        else None,
                        "visits": b - a,
                    }
                )
        return [{"participant": name} | _means(own) for name, own in trials.items()]


def _entry_s(trace: Trace, onset_s: float) -> float:
    """The time of the first sample inside. Its stay began half an interval earlier."""
    if trace.lasting_s is None:
        onset_s = trace.time_s[min(int(trace.time_s.searchsorted(onset_s)), len(trace.time_s) - 1)]
    return max(float(onset_s), 0.0)


def in_ticks(stays: Fixations) -> tuple[Fixations, Array]:
    """Long ones cut into pieces, as a region may leave a resting gaze, and where each came from."""
    counts = np.ceil(stays.duration_s / TICK_S).astype(int).clip(1)
    owners = np.repeat(np.arange(len(stays)), counts)
    lasting_s = (stays.duration_s / counts)[owners]
    ranks = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    onsets_s = stays.time_s[owners] + ranks * lasting_s
    return Fixations(stays.points.take(owners, axis=0), onsets_s, lasting_s, stays.surface), owners


def inside(stays: Fixations, region: Region, test: Test) -> Array:
    first_s, last_s = region.keyframes[0].time_s, region.keyframes[-1].time_s
    if first_s == last_s or not len(stays):
        return test(region.area_at(0, stays.surface), stays.points)
    middles_s = (stays.time_s + stays.duration_s / 2).clip(first_s - TICK_S, last_s + TICK_S)
    ticks = np.rint(middles_s / TICK_S)
    order, is_inside = np.argsort(ticks), np.empty(len(stays), bool)
    for some in np.split(order, np.flatnonzero(np.diff(ticks[order])) + 1):
        area = region.area_at(ticks[some[0]] * TICK_S, stays.surface)
        is_inside[some] = test(area, stays.points.take(some, axis=0))
    return is_inside


def _shares(
    scene: Scene, region: Region, test: Test, time_s: Array, maps: dict[str, list[Array]]
) -> Row:
    """Of each map's mass: the mean over the moments at which there is any."""
    surface, width_px = scene.surface, share_width_px(scene)
    grid, areas = _pixel_grid(surface, width_px), surface.pixel_areas(width_px)
    shares: dict[str, list[float]] = {name: [] for name in maps}
    for step, now_s in enumerate(time_s):
        if step == 0 or len(region.keyframes) > 1:
            weights = test(region.area_at(now_s, surface), grid) * areas
        for name, series in maps.items():
            if series[step].any():
                shares[name].append(float((series[step] * weights).sum()))
    return {name: _mean(each) for name, each in shares.items()}


@lru_cache(maxsize=2)
def _pixel_grid(surface: Surface, width_px: int) -> Array:
    return surface.pixel_grid(width_px).astype(np.float32)


def _summary(viewers: list[Row]) -> Row:
    """Means over the people who were tracked; the first entry's over those who entered."""
    tracked = [each for each in viewers if each["dwell_s"] is not None]
    entered = _mean(each["visits"] > 0 for each in tracked)
    return {"viewers": len(tracked), **_means(tracked), "share_of_viewers": entered}


def interval_columns(name: str, values: Iterable[float | None], most: float = inf) -> Row:
    """The ends of their mean's 95% interval, cut to what is possible: from 0 to `most`."""
    ends = mean_interval([each for each in values if each is not None], 0, most)
    known = (None if np.isnan(each) else each for each in ends)
    return dict(zip((f"{name}_low", f"{name}_high"), known, strict=True))


def _intervals(viewers: list[Row]) -> Row:
    columns = (interval_columns(name, (row[name] for row in viewers)) for name in MEASURES)
    return {name: value for each in columns for name, value in each.items()}


def _means(rows: list[Row]) -> Row:
    if len(rows) == 1:
        return {name: rows[0][name] for name in MEASURES}
    return {name: _mean(row[name] for row in rows) for name in MEASURES}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [each for each in values if each is not None]
    return fmean(known) if known else None
