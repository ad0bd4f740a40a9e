"""The same regions on other stimuli."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

import numpy as np

from ...capture.errors import SalScopeError, listed
from ...capture.study.annotations import annotations
from ...capture.study.records import Stimulus
from ...capture.study.regions import Keyframe, Region
from ...capture.study.store import Study
from ...capture.surfaces.surface import Surface
from ...capture.wording import counted


@dataclass(frozen=True)
class Copies:
    regions: list[Region] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # those whose name was taken

    def describe(self) -> str:
        made = f"Copied {counted(len(self.regions), 'region')}."
        if self.left_out:
            return f"{made} Left as they were, having that name already: {listed(self.left_out)}."
        return made


def copy_regions(
    study: Study, regions: Sequence[Region], to: Sequence[str], at_s: float = 0
) -> Copies:
    """Copies for stimuli on the same surface. Nothing is stored: pass `regions` to `annotate`.

    On a flat picture of another size, a copy keeps its place in the picture. A shorter video gets
    the keyframes up to its end, and a still gets the region as it is at `at_s`.
    """
    stimuli, copies = {each.name: each for each in study.stimuli()}, Copies()
    taken = {(each.stimulus, each.name) for each in annotations(study, Region)}
    for name in dict.fromkeys(to):
        target = study.surface(name)
        for region in regions:
            if (source := study.surface(region.stimulus)).name != target.name:
                raise SalScopeError(
                    f"{region.name} lies on a {source.name}, and {name} on a {target.name}. "
                    "Regions are copied between flat stimuli, or between 360° ones."
                )
            if (name, region.name) in taken:
                copies.left_out.append(f"{region.name} on {name}")
                continue
            keyframes = _keyframes_for(region, source, stimuli[name], at_s)
            if not source.surrounds:
                keyframes = [_fitted(each, source, target) for each in keyframes]
            copies.regions.append(
                region.changed(id=uuid4().hex, stimulus=name, keyframes=keyframes)
            )
    return copies


def others_like(study: Study, stimulus: str) -> list[str]:
    """The stimuli to which its regions can be copied."""
    is_flat = not study.surface(stimulus).surrounds
    return [s.name for s in study.stimuli() if s.is_flat == is_flat and s.name != stimulus]


def _keyframes_for(
    region: Region, surface: Surface, target: Stimulus, at_s: float
) -> list[Keyframe]:
    if not target.is_moving or len(region.keyframes) == 1:
        return [Keyframe(0, region.points_at(at_s, surface).tolist())]
    end_s = target.medium.duration_s
    if region.keyframes[-1].time_s > end_s:
        region = region.with_keyframe(end_s, region.points_at(end_s, surface))
    return [each for each in region.keyframes if each.time_s <= end_s]


def _fitted(keyframe: Keyframe, source: Surface, target: Surface) -> Keyframe:
    points = target.to_points(source.to_places(np.array(keyframe.points)))
    return Keyframe(keyframe.time_s, points.round(6).tolist())
