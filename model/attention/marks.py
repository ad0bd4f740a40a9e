"""What is drawn over a stimulus. The window, the figures and the movies paint the same marks.

Their points are on the stimulus's own axes: degrees on a panorama, pixels on a clip.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import HEADSET_FOV_DEG, to_points_deg, to_vectors, wrap_lon_deg
from ...capture.render.camera import Camera
from ...capture.study.regions import Region
from ...capture.trace import Trace
from .clip_maps import overlap_s
from .fixations import HEAD, Detector, Fixations, fixation_events, gaps, runs_of, speeds_deg_per_s
from .regions import area_of

# Okabe and Ito's colours, which stay apart for any colour vision, and white.
COLOURS = ("#56b4e9", "#009e73", "#f0e442", "#e69f00", "#cc79a7", "#ffffff", "#d55e00", "#0072b2")
LAYERS = ("trails", "fixations", "saccades", "views", "gaze")
TRAIL_S = 2.0
TRAIL_STEP_S = 0.05


@dataclass(frozen=True, eq=False)
class Line:
    points: Array  # closely spaced; NaN lifts the pen
    colour: str
    width_px: float = 1.5
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Spots:
    points: Array
    radii_px: Array
    colour: str
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Label:
    point: Array
    text: str
    colour: str


Mark = Line | Spots | Label


@dataclass(frozen=True)
class Sheet:
    """A flat picture. It places its points as a camera does those of the sphere."""

    size_px: tuple[int, int]

    def to_screen(self, points_px: Array) -> Array:
        return np.asarray(points_px / self.size_px)


Projection = Camera | Sheet | None  # None is the whole panorama, flat


@dataclass(frozen=True, eq=False)
class Viewer:
    """A trace made ready to be drawn at any moment."""

    trace: Trace
    colour: str
    detector: Detector = HEAD

    def facing_deg(self, time_s: float) -> Array | None:
        """None while tracking is lost, and after the trial."""
        times = self.trace.time_s
        after = int(times.searchsorted(time_s))
        if after == len(times) or (after > 0 and self._gaps[after - 1]):
            return None
        pair = [max(after - 1, 0), after]
        share = np.interp(time_s, times[pair], [0, 1])
        point_deg = to_points_deg(
            np.array([1 - share, share]) @ to_vectors(self.trace.points[pair])
        )
        return None if np.isnan(point_deg).any() else point_deg

    def marks(
        self, layers: Sequence[str], start_s: float, end_s: float, opacity: float
    ) -> list[Mark]:
        """What they did between two moments."""
        marks: list[Mark] = []
        times = self.trace.time_s[self._drawn]
        kept = self._drawn[(times >= start_s) & (times <= end_s)]
        if "trails" in layers:
            marks.append(Line(self._trail_deg[kept], self.colour, 1.8, opacity))
        if "saccades" in layers:
            marks.append(Line(self._saccades_deg[kept], self.colour, 3.2, opacity))
        if "fixations" in layers:
            events = self._events
            shown_s = overlap_s(events, start_s, end_s)
            radii_px = 2 + 4 * np.sqrt(shown_s[shown_s > 0])
            marks.append(Spots(events.points[shown_s > 0], radii_px, self.colour, 0.6 * opacity))
        return marks

    @cached_property
    def _gaps(self) -> Array:
        return gaps(self.trace)

    @cached_property
    def _events(self) -> Fixations:
        return fixation_events(self.trace, self.detector)

    @cached_property
    def _drawn(self) -> Array:
        """Enough samples for a smooth line, and those at which a gap ends."""
        _, firsts = np.unique(self.trace.time_s // TRAIL_STEP_S, return_index=True)
        return np.union1d(firsts, runs_of(self._gaps)[:, 1])

    @cached_property
    def _saccades_deg(self) -> Array:
        speeds = speeds_deg_per_s(self.trace, self.detector.window_s)
        is_fast = speeds >= self.detector.threshold_deg_per_s
        is_part = np.append(is_fast, False) | np.append(False, is_fast)
        return np.where(is_part[:, None], self._trail_deg, np.nan)

    @cached_property
    def _trail_deg(self) -> Array:
        return np.where(np.append(False, self._gaps)[:, None], np.nan, self.trace.points)


def viewers_of(traces: Sequence[Trace], detector: Detector = HEAD) -> list[Viewer]:
    return [Viewer(each, COLOURS[i % len(COLOURS)], detector) for i, each in enumerate(traces)]


def faintness(viewers: int) -> float:
    """The opacity of whole paths: the more viewers, the fainter each."""
    return float(np.clip(2.5 / np.sqrt(viewers or 1), 0.3, 1))


def scanpath_marks(
    viewers: Sequence[Viewer], layers: Sequence[str], start_s: float, end_s: float
) -> list[Mark]:
    """Whole paths."""
    opacity = faintness(len(viewers))
    return [mark for each in viewers for mark in each.marks(layers, start_s, end_s, opacity)]


def replay_marks(viewers: Sequence[Viewer], layers: Sequence[str], time_s: float) -> list[Mark]:
    """Where everyone is at one moment, and how they got there. One viewer keeps all their past."""
    start_s = time_s - TRAIL_S if len(viewers) > 1 else -np.inf
    marks = [mark for each in viewers for mark in each.marks(layers, start_s, time_s, 0.9)]
    for viewer in viewers:
        if (point_deg := viewer.facing_deg(time_s)) is not None:
            if "views" in layers and viewer.trace.signal == "head":
                outline_deg = Camera.looking_at(point_deg, HEADSET_FOV_DEG).outline_deg(16)
                marks.append(
                    Line(outline_deg, viewer.colour, 1.8, min(max(0.3, 2 / len(viewers)), 1))
                )
            marks.append(Spots(point_deg[None], np.array([4.5]), viewer.colour))
    return marks


def region_marks(region: Region, width_px: float = 2.0) -> list[Mark]:
    outline_deg = area_of(region).outline()
    highest = outline_deg[outline_deg[:, 1] >= outline_deg[:, 1].max() - 0.01]
    label = Label(to_points_deg(to_vectors(highest).sum(axis=0)), region.name, region.colour)
    return [Line(outline_deg, region.colour, width_px), label]


def places_of(points: Array, projection: Projection) -> Array:
    """From (0, 0) at the top left to (1, 1)."""
    if projection:
        return projection.to_screen(points)
    lon_deg, lat_deg = np.moveaxis(points, -1, 0)
    return np.stack([wrap_lon_deg(lon_deg) / 360 + 0.5, 0.5 - lat_deg / 180], axis=-1)


def strokes(points: Array, projection: Projection) -> list[Array]:
    """A line as unbroken pieces of screen places. On a flat panorama it breaks at the seam."""
    places = places_of(points, projection)
    if projection is None:
        turns = np.round(np.diff(places[:, 0]))
        for index in np.flatnonzero(np.abs(turns) == 1)[::-1]:
            shift = np.array([turns[index], 0])
            detour = [places[index + 1] - shift, (np.nan, np.nan), places[index] + shift]
            places = np.insert(places, index + 1, detour, axis=0)
    is_drawn = ~np.isnan(places[:, 0] + places[:, 1])
    return [places[first:end] for first, end in runs_of(is_drawn) if end - first > 1]
