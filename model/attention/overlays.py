"""What a selection shows on a stimulus of either kind, for the window, figures and movies."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

import numpy as np

from ...capture.arrays import Array, Pixels
from ...capture.errors import SalScopeError, listed
from ...capture.stimuli.kinds import Kind
from ...capture.stimuli.playback import still
from .clip_maps import CLIP_WIDTH_PX, overlap_s, under_way
from .clip_scenes import AnyScene, ClipScene, S
from .clip_selection import Audience
from .marks import (
    COLOURS,
    Line,
    Mark,
    Sheet,
    Spots,
    Viewer,
    faintness,
    replay_marks,
    scanpath_marks,
    viewers_of,
)
from .scenes import Scene
from .selection import EVERYONE, Selection

LAYERS_ONLY_FOR = {
    "saccades": "panorama",
    "views": "panorama",
    "regions": "panorama",
    "gaze": "clip",
}
PANORAMA_WIDTH_PX = 512
GAZE_TRAIL_S = 0.7
MOMENT_S = 0.001  # a time window that stands for one frame
BRIEF_S = 0.1  # a shorter time window is taken as one moment


@dataclass(frozen=True, eq=False)
class Overlay(ABC, Generic[S]):
    """Without a time, each method sums up the selection's time window."""

    scene: S
    selection: Selection = EVERYONE

    @property
    def is_signed(self) -> bool:
        return self.selection.minus is not None

    @property
    def sheet(self) -> Sheet | None:
        """What the marks lie on, unless that is the sphere."""
        return None

    @abstractmethod
    def duration_s(self) -> float: ...

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def pixels(self, width_px: int) -> Pixels: ...

    @abstractmethod
    def map(self, time_s: float | None = None) -> Array: ...

    @abstractmethod
    def marks(self, layers: Sequence[str], time_s: float | None = None) -> list[Mark]: ...


class PanoramaOverlay(Overlay[Scene]):
    @cached_property
    def viewers(self) -> list[Viewer]:
        return viewers_of(self.selection.traces(self.scene), self.selection.detector(self.scene))

    def duration_s(self) -> float:
        return max((float(trace.time_s[-1]) for trace in self.scene.traces()), default=0)

    def describe(self) -> str:
        return self.selection.describe(self.scene)

    def pixels(self, width_px: int) -> Pixels:
        return self.scene.panorama.pixels(width_px)

    def map(self, time_s: float | None = None) -> Array:
        """The same at every moment, as the picture is."""
        return self.selection.map(self.scene, PANORAMA_WIDTH_PX)

    def marks(self, layers: Sequence[str], time_s: float | None = None) -> list[Mark]:
        if time_s is None:
            selection = self.selection
            return scanpath_marks(self.viewers, layers, selection.start_s, selection.end_s)
        return replay_marks(self.viewers, layers, time_s)


class ClipOverlay(Overlay[ClipScene]):
    @property
    def sheet(self) -> Sheet:
        return Sheet(self.scene.clip.size_px)

    @property
    def window_s(self) -> tuple[float, float]:
        if self.selection.start_s >= self.duration_s():
            raise SalScopeError(f"{self.scene.name} lasts only {self.duration_s():.1f} s.")
        return self.selection.start_s, min(self.selection.end_s, self.duration_s())

    @property
    def middle_s(self) -> float:
        """The time of the frame that stands for the window."""
        return sum(self.window_s) / 2

    def duration_s(self) -> float:
        return self.scene.clip.duration_s

    def describe(self) -> str:
        start_s, end_s = self.window_s
        when = (
            f"{start_s:.1f}–{end_s:.1f} s" if end_s - start_s >= BRIEF_S else f"at {start_s:.2f} s"
        )
        return f"{self.selection.headcount(self._audience.everyone)}, {when}"

    def pixels(self, width_px: int) -> Pixels:
        return still(self.scene.clip, width_px, self.middle_s)

    def map(self, time_s: float | None = None) -> Array:
        if time_s is None:
            return self._audience.map_between(*self.window_s, CLIP_WIDTH_PX)
        return next(self._audience.maps_at(time_s, CLIP_WIDTH_PX))

    def marks(self, layers: Sequence[str], time_s: float | None = None) -> list[Mark]:
        start_s, end_s = self.window_s if time_s is None else (time_s - GAZE_TRAIL_S, time_s)
        chosen = self._audience.chosen
        opacity = faintness(len(chosen)) if time_s is None else 0.7
        is_moment = time_s is not None or end_s - start_s < BRIEF_S
        marks: list[Mark] = []
        for number, own in enumerate(chosen):
            colour, lasting_s = COLOURS[number % len(COLOURS)], overlap_s(own, start_s, end_s)
            points, radii_px = own.points[lasting_s > 0], 2 + 8 * np.sqrt(lasting_s[lasting_s > 0])
            if "trails" in layers:
                marks.append(Line(points, colour, 1.2, opacity))
            if "fixations" in layers:
                marks.append(Spots(points, radii_px, colour, 0.6 * opacity))
            if "gaze" in layers and is_moment:
                now = own.points[next(under_way(own, start_s if time_s is None else time_s))]
                marks.append(Spots(now, np.full(len(now), 4.5), colour))
        return marks

    @cached_property
    def _audience(self) -> Audience:
        return Audience.of(self.scene, self.selection)


AnyOverlay = PanoramaOverlay | ClipOverlay


def overlay_of(scene: AnyScene, selection: Selection = EVERYONE) -> AnyOverlay:
    if isinstance(scene, ClipScene):
        return ClipOverlay(scene, selection)
    return PanoramaOverlay(scene, selection)


def checked_layers(layers: Sequence[str], kind: Kind) -> Sequence[str]:
    if others := [name for name in layers if LAYERS_ONLY_FOR.get(name, kind) != kind]:
        raise SalScopeError(f"A study of {kind}s has no layer {listed(others)}.")
    return layers
