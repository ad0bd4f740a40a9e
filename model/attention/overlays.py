"""What a selection shows on a stimulus, for the window, figures and movies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

import numpy as np

from ...capture.arrays import Array, Pixels
from ...capture.errors import SalScopeError
from ...capture.stimuli.playback import Reel
from .fixations import Fixations
from .marks import Mark, Viewer, outline_marks, replay_marks, scanpath_marks, viewers_of
from .scenes import Scene
from .selection import BRIEF_S, EVERYONE, Selection

if TYPE_CHECKING:  # it loads OpenCV
    from ..statistics.difference import Difference

STILL_WIDTH_PX = 512
REPLAY_REACH_S = 1.0  # in a replay, a still's map pools the fixations within this of the moment


@dataclass(frozen=True, eq=False)
class Overlay:
    """Without a time, each method sums up the selection's time window, or is of `at_s`."""

    scene: Scene
    selection: Selection = EVERYONE
    at_s: float | None = None  # a moment of its replay

    @property
    def is_signed(self) -> bool:
        return self.selection.minus is not None

    @property
    def width_px(self) -> int:
        """Of its maps."""
        fine_px = min(self.chosen.scoring_width_px * 2, STILL_WIDTH_PX)
        return fine_px if self.scene.is_moving else STILL_WIDTH_PX

    @cached_property
    def chosen(self) -> Scene:
        """As the first group saw it."""
        return self.selection.of(self.scene)

    @cached_property
    def viewers(self) -> list[Viewer]:
        return viewers_of(self.chosen.traces(), self.chosen.detector)

    @cached_property
    def duration_s(self) -> float:
        if self.scene.is_moving:
            return self.scene.medium.duration_s
        return max((trace.end_s for trace in self.scene.traces()), default=0)

    @property
    def middle_s(self) -> float:
        """The time of the frame that stands for the window."""
        start_s, end_s = self.selection.start_s, min(self.selection.end_s, self.duration_s)
        is_past = start_s >= end_s if self.at_s is None else not 0 <= self.at_s <= self.duration_s
        if self.scene.is_moving and is_past:
            raise SalScopeError(f"{self.scene.name} lasts only {self.duration_s:.1f} s.")
        return (start_s + end_s) / 2 if self.at_s is None else self.at_s

    @property
    def moment_s(self) -> float | None:
        """On a video, a window may also be so brief that it means one frame."""
        if self.at_s is not None:
            return self.at_s
        is_brief = self.selection.end_s - self.selection.start_s < BRIEF_S
        return self.selection.start_s if is_brief and self.scene.is_moving else None

    def describe(self) -> str:
        about = self.selection.describe(self.scene)
        return about if self.at_s is None else f"{about}, at {self.at_s:.2f} s"

    def describe_test(self) -> str:
        return self.difference.describe() if self.difference else "Too few viewers for a test"

    def pixels(self, width_px: int, *, depth: bool = False) -> Pixels:
        medium = self.scene.medium
        if medium.is_moving or depth:
            return Reel(medium, width_px, depth=depth).at(self.middle_s).pixels
        return medium.pixels(width_px)

    def map(self, time_s: float | None = None) -> Array:
        """A still's is the same at every moment, as its picture is."""
        time_s = self.moment_s if time_s is None else time_s
        if time_s is None or not self.scene.is_moving:
            return self.selection.map(self.scene, self.width_px)
        return self.replay_map(time_s)

    def replay_map(self, time_s: float) -> Array:
        """Where attention is around this moment, on a still too."""
        reach_s = self.scene.conventions.reach_s if self.scene.is_moving else REPLAY_REACH_S
        now = (next(each.around(np.array([time_s]), reach_s)) for each in self._groups)
        first, *second = (each.map(self.chosen.sigma, self.width_px) for each in now)
        return first - second[0] if second else first

    def marks(self, layers: Sequence[str], time_s: float | None = None) -> list[Mark]:
        if (time_s := self.moment_s if time_s is None else time_s) is not None:
            marks = replay_marks(self.viewers, layers, time_s)
        else:
            window_s = self.selection.start_s, self.selection.end_s
            marks = scanpath_marks(self.viewers, layers, *window_s)
        if "clusters" in layers and self.difference:
            marks += outline_marks(self.difference.outlines(time_s))
        return marks

    @cached_property
    def difference(self) -> "Difference | None":
        """The test of two groups, if there are two with enough viewers. It takes a moment."""
        from ..statistics.difference import difference_on

        if not self.is_signed:
            return None
        whole = replace(self.selection, start_s=0, end_s=inf)
        return difference_on(self.scene, self.selection if self.moment_s is None else whole)

    @cached_property
    def _groups(self) -> list[Fixations]:
        """Each group's, at any time, kept for the frames of a replay."""
        sides = replace(self.selection, start_s=0, end_s=inf).sides()
        return [side.of(self.scene).fixations() for side in sides]
