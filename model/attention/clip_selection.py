"""A clip's maps of some of the viewers, over some of the time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from operator import sub

from numpy.typing import ArrayLike

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.stimuli.clip import Clip
from .clip_maps import frame_map, frame_maps, overlap_s, refuse_sigma_deg
from .clip_scenes import ClipScene
from .fixations import Fixations
from .maps import check_width
from .selection import Selection


@dataclass(frozen=True, eq=False)
class Audience:
    """A selection's fixations on a clip. With `minus`, maps are the difference of two groups'."""

    clip: Clip
    everyone: dict[str, Fixations]
    chosen: list[Fixations]  # of each viewer in the group
    pooled: Fixations
    minus: Fixations | None

    @classmethod
    def of(cls, scene: ClipScene, selection: Selection) -> "Audience":
        refuse_sigma_deg(selection.sigma_deg)
        everyone = replace(scene, detector=selection.detector(scene)).viewers()

        def members(group: Collection[str] | None) -> list[Fixations]:
            return [own for name, own in everyone.items() if group is None or name in group]

        chosen = members(selection.group)
        minus = None if selection.minus is None else Fixations.joined(members(selection.minus))
        return cls(scene.clip, everyone, chosen, Fixations.joined(chosen), minus)

    def maps_at(self, time_s: ArrayLike, width_px: int) -> Iterator[Array]:
        maps = frame_maps(self.pooled, self.clip, time_s, width_px)
        if self.minus is None:
            return maps
        return map(sub, maps, frame_maps(self.minus, self.clip, time_s, width_px))

    def map_between(self, start_s: float, end_s: float, width_px: int) -> Array:
        """Each fixation weighs as much as it lasts in that time."""

        def map_of(fixations: Fixations) -> Array:
            lasting_s = overlap_s(fixations, start_s, end_s)
            kept = lasting_s > 0
            return frame_map(fixations.points[kept], self.clip, width_px, lasting_s[kept])

        density = map_of(self.pooled)
        return density if self.minus is None else density - map_of(self.minus)


def selected_maps(
    selection: Selection, scene: ClipScene, width_px: int
) -> tuple[Array, Iterator[Array]]:
    """The selected frames' times, and their maps."""
    check_width(width_px)
    clip = scene.clip
    time_s = clip.time_s[(clip.time_s >= selection.start_s) & (clip.time_s <= selection.end_s)]
    if not len(time_s):
        raise SalScopeError(
            f"{clip.name} has no frame in that time: it lasts {clip.duration_s:g} s."
        )
    return time_s, Audience.of(scene, selection).maps_at(time_s, width_px)
