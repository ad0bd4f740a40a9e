"""How much attention regions get."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.rotations import facing
from ...capture.geometry.sphere import (
    HEADSET_FOV_DEG,
    distance_deg,
    pixel_grid_deg,
    solid_angle_shares,
    to_points_deg,
    to_vectors,
)
from ...capture.study.regions import Region
from ...capture.surfaces.sphere_shapes import Box, Circle, Polygon, is_near
from ...capture.surfaces.surface import Area
from ...capture.trace import Trace
from .fixations import gaps, sample_weights_s
from .scenes import Scene
from .selection import EVERYONE, Selection

Point = tuple[float, float]
Row = dict[str, Any]
Test = Callable[[Array], Array]  # directions → whether each counts

SHARE_WIDTH_PX = 360
CENTRE, WITHIN_VIEW = "at centre", "within view"


def area_of(region: Region) -> Area:
    points_deg = np.array(region.points_deg)
    if region.shape == "circle":
        return Circle(points_deg[0], float(distance_deg(*points_deg)))
    return Box(points_deg) if region.shape == "box" else Polygon(points_deg)


def box_between(a_deg: Point, b_deg: Point) -> tuple[Point, Point]:
    """A box's corners, from two whose longitudes may run on across the seam."""
    left, right = sorted((a_deg, b_deg))
    return left, (min(right[0], left[0] + 359.99), right[1])


def moved(region: Region, from_deg: Point, to_deg: Point) -> Region:
    """The region as if dragged from one point to another. It stays upright."""
    points_deg = np.array(region.points_deg)
    if region.shape == "box":
        shift_deg = np.subtract(to_deg, from_deg)
        shift_deg[1] = np.clip(
            shift_deg[1], -90 - points_deg[:, 1].min(), 90 - points_deg[:, 1].max()
        )
        return region.changed(points_deg=(points_deg + shift_deg).round(9).tolist())
    turned = to_vectors(points_deg) @ facing(from_deg) @ facing(to_deg).T
    return region.changed(points_deg=to_points_deg(turned).tolist())


def region_rows(
    scene: Scene,
    regions: Sequence[Region],
    selection: Selection = EVERYONE,
    predicted: Array | None = None,
    *,
    per_viewer: bool = False,
) -> list[Row]:
    """One row for each region and way of counting, or for each viewer too."""
    traces = selection.traces(scene)
    maps = {"true_share": replace(selection, minus=None).map(scene, SHARE_WIDTH_PX)}
    if predicted is not None:
        maps["predicted_share"] = predicted
    rows = []
    for region in regions:
        for counted, test in _tests(area_of(region), traces).items():
            head = {"stimulus": scene.name, "region": region.name, "counted": counted}
            viewers = [_viewer_row(trace, test, selection) for trace in traces]
            if per_viewer:
                rows += [head | viewer | {"simulated": scene.simulated} for viewer in viewers]
                continue
            masses = {name: _share(density, test) for name, density in maps.items()}
            rows.append(head | _summary(viewers) | masses | {"simulated": scene.simulated})
    return rows


def _tests(area: Area, traces: Sequence[Trace]) -> dict[str, Test]:
    """Eye gaze says nothing of what is within view."""
    tests: dict[str, Test] = {CENTRE: area.contains}
    if all(trace.signal == "head" for trace in traces):
        tests[WITHIN_VIEW] = partial(is_near, area, within_deg=HEADSET_FOV_DEG / 2)
    return tests


def _share(density: Array, test: Test) -> float | None:
    if not density.any():  # nobody fixates
        return None
    width_px = density.shape[1]
    return float((density * solid_angle_shares(width_px))[test(pixel_grid_deg(width_px))].sum())


def _viewer_row(trace: Trace, test: Test, selection: Selection) -> Row:
    """A gap in tracking adds no time, and starts no new visit."""
    kept = trace.tracked & (trace.time_s >= selection.start_s) & (trace.time_s <= selection.end_s)
    is_inside = test(trace.points[kept])
    entries = np.flatnonzero(np.diff(is_inside, prepend=False) & is_inside)
    return {
        "participant": trace.participant,
        "dwell_s": float(sample_weights_s(trace, ~gaps(trace))[kept][is_inside].sum()),
        "first_entry_s": float(trace.time_s[kept][entries[0]]) if len(entries) else None,
        "visits": len(entries),
    }


def _summary(viewers: list[Row]) -> Row:
    """Means over all viewers; the first entry's over those who entered."""

    def mean(values: list[float]) -> float | None:
        return float(np.mean(values)) if values else None

    return {
        "viewers": len(viewers),
        "dwell_s": mean([each["dwell_s"] for each in viewers]),
        "first_entry_s": mean([each["first_entry_s"] for each in viewers if each["visits"]]),
        "visits": mean([each["visits"] for each in viewers]),
        "share_of_viewers": mean([each["visits"] > 0 for each in viewers]),
    }
