"""What is drawn over a stimulus. The window, the figures and the movies paint the same marks.

Their points are on the stimulus's own axes: degrees on the sphere, pixels on a plane.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, cycle

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import HEADSET_FOV_DEG
from ...capture.render.camera import Camera
from ...capture.study.regions import Region
from ...capture.surfaces.sphere import SPHERE
from ...capture.surfaces.surface import Surface
from ...capture.trace import Trace
from .detection import HEAD, Detector, fixation_events, in_saccades
from .fixations import Fixations
from .speeds import gaps, runs_of

# Okabe and Ito's colours, which stay apart for any colour vision, and white.
COLOURS = ("#56b4e9", "#009e73", "#f0e442", "#e69f00", "#cc79a7", "#ffffff", "#d55e00", "#0072b2")
LAYERS = ("trails", "fixations", "saccades", "views", "gaze", "clusters")
PATH_LAYERS = {"trails", "fixations", "saccades"}  # in each viewer's colour
HEAD_TRAIL_S, GAZE_TRAIL_S = 2.0, 0.7
TRAIL_STEP_S = 0.05
MOST_NUMBERED = 3  # viewers; with more, the numbers of their fixations would hide the picture
NUMBERED_RADIUS_PX, MOST_NUMBERS = 8, 1000  # of one viewer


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
    numbers: Sequence[int] = ()  # one written on each, if any

    def legible_numbers(self, centres_px: Array) -> list[tuple[str, float, float]]:
        """With their x and y: those that no later spot lies over."""
        if not self.numbers:
            return []
        apart_px = np.linalg.norm(centres_px - centres_px[:, None], axis=-1)
        is_covered = np.triu(apart_px < self.radii_px + NUMBERED_RADIUS_PX / 2, 1).any(axis=1)
        is_shown = ~is_covered & ~np.isnan(centres_px[:, 0])
        spots = compress(zip(self.numbers, centres_px.tolist(), strict=True), is_shown)
        return [(str(number), x, y) for number, (x, y) in spots]


@dataclass(frozen=True, eq=False)
class Label:
    point: Array
    text: str
    colour: str


Mark = Line | Spots | Label


Projection = Camera | Surface  # a view from inside the sphere, or a whole picture


@dataclass(frozen=True, eq=False)
class Viewer:
    """A trace made ready to be drawn at any moment."""

    trace: Trace
    colour: str
    detector: Detector = HEAD

    def point_at(self, time_s: float) -> Array | None:
        """None while tracking is lost, between given fixations, and outside the trial."""
        trace = self.trace
        if trace.lasting_s is not None:
            return next(iter(self._events.between(time_s, time_s + 1e-3).points), None)
        after = int(trace.time_s.searchsorted(time_s))
        if after == len(trace.time_s) or (after > 0 and self._gaps[after - 1]):
            return None
        if time_s < trace.time_s[0] - TRAIL_STEP_S * 4:
            return None
        pair = [max(after - 1, 0), after]
        share = float(np.interp(time_s, trace.time_s[pair], [0, 1]))
        (point,) = trace.surface.between(trace.points[pair[:1]], trace.points[pair[1:]], share)
        return None if np.isnan(point).any() else np.asarray(point)

    def marks(
        self,
        layers: Sequence[str],
        start_s: float,
        end_s: float,
        opacity: float,
        numbered: bool = False,
    ) -> list[Mark]:
        """What they did between two moments."""
        marks: list[Mark] = []
        times = self.trace.time_s[self._drawn]
        kept = self._drawn[(times >= start_s) & (times <= end_s)]
        if "trails" in layers:
            marks.append(Line(self._trail[kept], self.colour, 1.8, opacity))
        if "saccades" in layers:
            marks.append(Line(self._saccades[kept], self.colour, 3.2, opacity))
        if "fixations" in layers:
            events = self._events.between(start_s, end_s)
            radii_px = 2 + (8 if self.trace.is_gaze else 4) * np.sqrt(events.duration_s)
            if numbered and len(events) <= MOST_NUMBERS:  # counted from the start of the trial
                ends_s = self._events.time_s + self._events.duration_s
                numbers = (ends_s.searchsorted(events.time_s + events.duration_s / 2) + 1).tolist()
                radii_px = np.hypot(radii_px, NUMBERED_RADIUS_PX)
                marks.append(Spots(events.points, radii_px, self.colour, 0.85, numbers))
            else:
                marks.append(Spots(events.points, radii_px, self.colour, 0.6 * opacity))
        return marks

    @cached_property
    def _gaps(self) -> Array:
        is_sampled = self.trace.lasting_s is None
        return gaps(self.trace) & is_sampled

    @cached_property
    def _events(self) -> Fixations:
        return fixation_events(self.trace, self.detector)

    @cached_property
    def _drawn(self) -> Array:
        """Enough samples for a smooth line, and those at which a gap ends."""
        _, firsts = np.unique(self.trace.time_s // TRAIL_STEP_S, return_index=True)
        return np.union1d(firsts, runs_of(self._gaps)[:, 1])

    @cached_property
    def _saccades(self) -> Array:
        is_fast = in_saccades(self.trace, self.detector)
        is_part = np.append(is_fast, False) | np.append(False, is_fast)
        return np.where(is_part[:, None], self._trail, np.nan)

    @cached_property
    def _trail(self) -> Array:
        return np.where(np.append(False, self._gaps)[:, None], np.nan, self.trace.points)


def viewers_of(traces: Sequence[Trace], detector: Detector = HEAD) -> list[Viewer]:
    """Each person has one colour for all their trials."""
    colours = dict(zip(dict.fromkeys(each.participant for each in traces), cycle(COLOURS)))
    return [Viewer(each, colours[each.participant], detector) for each in traces]


def key_to(viewers: Sequence[Viewer]) -> dict[str, str]:
    """Each person's colour, unless there are so many that colours repeat."""
    colours = {each.trace.participant: each.colour for each in viewers}
    return colours if len(colours) <= len(COLOURS) else {}


def faintness(viewers: int) -> float:
    """The opacity of whole paths: the more viewers, the fainter each."""
    return float(np.clip(2.5 / np.sqrt(viewers or 1), 0.3, 1))


def scanpath_marks(
    viewers: Sequence[Viewer], layers: Sequence[str], start_s: float, end_s: float
) -> list[Mark]:
    """Whole paths."""
    opacity, numbered = faintness(len(viewers)), len(viewers) <= MOST_NUMBERED
    return [m for each in viewers for m in each.marks(layers, start_s, end_s, opacity, numbered)]


def replay_marks(viewers: Sequence[Viewer], layers: Sequence[str], time_s: float) -> list[Mark]:
    """Where everyone is at one moment, and how they got there. One viewer keeps all their past."""
    marks: list[Mark] = []
    for viewer in viewers:
        trail_s = GAZE_TRAIL_S if viewer.trace.is_gaze else HEAD_TRAIL_S
        start_s = time_s - trail_s if len(viewers) > 1 else -np.inf
        marks += viewer.marks(layers, start_s, time_s, 0.9, len(viewers) <= MOST_NUMBERED)
    for viewer in viewers:
        is_wanted = not viewer.trace.is_gaze or {"gaze", "trails"}.intersection(layers)
        if is_wanted and (point := viewer.point_at(time_s)) is not None:
            if "views" in layers and viewer.trace.surface.surrounds and not viewer.trace.is_gaze:
                outline_deg = Camera.looking_at(point, HEADSET_FOV_DEG).outline_deg(16)
                opacity = min(max(0.3, 2 / len(viewers)), 1)
                marks.append(Line(outline_deg, viewer.colour, 1.8, opacity))
            marks.append(Spots(point[None], np.array([4.5]), viewer.colour))
    return marks


def region_marks(region: Region, surface: Surface, time_s: float = 0) -> list[Mark]:
    """Its outline at that time, and its name above."""
    outline = region.area_at(time_s, surface).outline()
    downs = surface.to_places(outline[:-1])[:, 1]
    highest = outline[:-1][downs <= downs.min() + 1e-4]
    (top,) = surface.centres(highest, np.array([[0, len(highest) - 1]]))
    return [Line(outline, region.colour, 2.0), Label(top, region.name, region.colour)]


def outline_marks(lines: Sequence[Array]) -> list[Mark]:
    """Of clusters."""
    return [Line(each, "#ffffff", 2.5) for each in lines]


def places_of(points: Array, projection: Projection) -> Array:
    """From (0, 0) at the top left to (1, 1)."""
    if isinstance(projection, Camera):
        return projection.to_screen(points)
    return projection.to_places(points)


def strokes(points: Array, projection: Projection) -> list[Array]:
    """A line as unbroken pieces of places. On the whole sphere's picture it breaks at the seam."""
    places = places_of(points, projection)
    if projection == SPHERE:
        turns = np.round(np.diff(places[:, 0]))
        for index in np.flatnonzero(np.abs(turns) == 1)[::-1]:
            shift = np.array([turns[index], 0])
            detour = [places[index + 1] - shift, (np.nan, np.nan), places[index] + shift]
            places = np.insert(places, index + 1, detour, axis=0)
    is_drawn = ~np.isnan(places[:, 0] + places[:, 1])
    return [places[first:end] for first, end in runs_of(is_drawn) if end - first > 1]
