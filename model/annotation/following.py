"""Carrying a region through a video, as keyframes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.reporting import report, stop_requested
from ...capture.stimuli.medium import Medium
from ...capture.study.regions import Keyframe, Region, stimulus_named
from ...capture.study.store import Study
from ...capture.surfaces.surface import Area, Surface
from .close_ups import Patch, Pyramid, span_of
from .tracker import PADDING, Tracker

MOST_STEPS_PER_S = 30
PATIENCE_S = 2.0  # an object may be hidden for so long
LEAVING_S = 0.2  # one that is lost so shortly before the picture's edge has left
WIDEST_PX, OBJECT_PX = 3840, 64  # frames are read so that the object spans about this
LEAST_SIZE_PX = 6  # what is searched around a smaller region is as for this one
MOST_STRETCH = 3.0  # of a close-up, to fit a long region
BACKWARD_FRAMES = 24  # are decoded forwards at once
TOLERANCE = 0.04  # of the region's size: keyframes that add less are left out
LONGEST_RUN = 300  # of steps without a keyframe


@dataclass(frozen=True)
class Followed:
    region: Region  # with its new keyframes
    keyframes: tuple[Keyframe, ...]  # the new ones
    from_s: float
    to_s: float  # as far as it got
    is_lost: bool

    def describe(self) -> str:
        name = self.region.name
        if self.is_lost:
            return (
                f"Followed {name} from {self.from_s:.1f} s, and lost it at {self.to_s:.1f} s. "
                "Place it where its object is seen again, and follow on from there."
            )
        return f"Followed {name} from {self.from_s:.1f} s to {self.to_s:.1f} s."


def follow_region(
    study: Study, region: Region, from_s: float | None = None, to_s: float | None = None
) -> Followed:
    """Follow what lies in the region at `from_s`, its last keyframe unless given, to the end.

    A `to_s` before `from_s` follows backwards. It stops where the object was last seen, if that
    stays away for two seconds. The region's keyframes in the followed time are replaced. Nothing is
    stored: pass the result's `region` to `annotate`.
    """
    region.check_against(study)
    return follow(stimulus_named(study, region.stimulus).medium, region, from_s, to_s)


def follow(
    medium: Medium, region: Region, from_s: float | None = None, to_s: float | None = None
) -> Followed:
    from_s = region.keyframes[-1].time_s if from_s is None else from_s
    numbers = _frame_numbers(medium, from_s, medium.duration_s if to_s is None else to_s)
    surface, points = medium.surface, region.points_at(from_s, medium.surface)
    area = surface.area(region.shape, points)
    px_per_unit = medium.size_px[0] / span_of(surface)[0]
    first = _patch_around(surface, area, LEAST_SIZE_PX / px_per_unit)
    object_px = 2 * first.reach.min() / PADDING * px_per_unit
    width_px = min(medium.size_px[0] * min(2 * OBJECT_PX / object_px, 1), WIDEST_PX)
    frames = _frames(medium, numbers, max(2 * round(width_px / 2), 16))
    seen, is_lost = _walk(frames, medium.time_s[numbers].tolist(), first, area)

    times_s = [from_s, *list(seen)[1:]]
    path = [
        surface.carried(
            region.shape, points, first.centre, each.centre, each.reach[0] / first.reach[0]
        )
        for each in seen.values()
    ]
    tolerances = [TOLERANCE * 2 * each.reach.min() / PADDING for each in seen.values()]
    keyframes = sorted(
        Keyframe(round(times_s[each], 6), tuple(map(tuple, path[each].round(3).tolist())))
        for each in _needed(surface, times_s, path, tolerances)
    )
    return Followed(region.with_path(keyframes), tuple(keyframes), from_s, times_s[-1], is_lost)


def _frame_numbers(medium: Medium, from_s: float, to_s: float) -> list[int]:
    if not medium.is_moving:
        raise SalScopeError(f"{medium.name} is a still picture, so there is nothing to follow.")
    for time_s in (from_s, to_s):
        if not 0 <= time_s <= medium.duration_s + 0.05:
            raise SalScopeError(
                f"{medium.name} has no frame at {time_s:g} s: it lasts {medium.duration_s:.2f} s."
            )
    first, last = medium.frames_at([from_s, to_s]).tolist()
    if first == last:
        raise SalScopeError(
            f"No other frame lies from {from_s:.2f} s to {to_s:.2f} s. Start at another time."
        )
    stride = max(1, round(len(medium.time_s) / medium.duration_s / MOST_STEPS_PER_S))
    return [*range(first, last, stride if last > first else -stride), last]


def _frames(medium: Medium, numbers: list[int], width_px: int) -> Iterator[Pyramid]:
    size_px, is_forward = medium.size_at(width_px), numbers[0] < numbers[-1]
    if is_forward:
        yield from (Pyramid(each.pixels) for each in medium.frames_numbered(numbers, size_px))
        return
    for first in range(0, len(numbers), BACKWARD_FRAMES):
        frames = [*medium.frames_numbered(numbers[first:][:BACKWARD_FRAMES][::-1], size_px)]
        while frames:
            yield Pyramid(frames.pop().pixels)


def _patch_around(surface: Surface, area: Area, least_size: float) -> Patch:
    outline = area.outline()
    (centre,) = surface.centres(outline, np.array([[0, len(outline) - 2]]))
    offsets = surface.to_offsets(centre, outline)
    centre = surface.from_offsets(centre, (offsets.min(axis=0) + offsets.max(axis=0)) / 2)
    size = np.ptp(surface.to_offsets(centre, outline), axis=0)
    size = size.clip(max(size.max() / MOST_STRETCH, least_size))
    return Patch(surface, centre, size * (PADDING / 2))


def _walk(
    frames: Iterator[Pyramid], times_s: list[float], first: Patch, area: Area
) -> tuple[dict[float, Patch], bool]:
    """Where the object was seen at each time, and whether it was lost in the end."""
    tracker, surface = Tracker(next(frames), first, area), first.surface
    seen, velocity = {times_s[0]: first}, np.zeros(2)
    last_s = times_s[0]
    for done, (time_s, frame) in enumerate(zip(times_s[1:], frames, strict=True), 1):
        report("progress", label="Frames", done=done, total=len(times_s) - 1)
        last, elapsed_s = seen[last_s], abs(time_s - last_s)
        was_hidden = last_s != times_s[done - 1]
        # Out of sight, it may have gone on, slowed down or stopped.
        way = velocity * elapsed_s * (done % 3 / 2 if was_hidden else 1)
        expected = replace(last, centre=surface.from_offsets(last.centre, way))
        found = tracker.find(frame, expected)
        is_good = tracker.is_sure if was_hidden else tracker.is_seen
        if not is_good(found) and _is_leaving(last, velocity):
            break  # whatever comes in later may be another
        if not is_good(found) and (done % 2 or not was_hidden):
            found, is_good = tracker.search(frame, expected, elapsed_s), tracker.is_sure
        if is_good(found) and not surface.contains(found.patch.centre):
            break
        if is_good(found):
            patch = found.patch
            if tracker.is_clear(found):
                patch = tracker.resized(frame, found)
                tracker.learn(frame, patch, found.likeness, abs(time_s - times_s[done - 1]))
                step = surface.to_offsets(last.centre, patch.centre)
                velocity += 0.4 * (step / elapsed_s - velocity)
            seen[time_s], last_s = patch, time_s
        elif elapsed_s > PATIENCE_S:
            break
        if stop_requested():
            return seen, False
    return seen, last_s != times_s[-1]


def _is_leaving(patch: Patch, velocity: Array) -> bool:
    """Whether its front is about to pass the picture's edge."""
    front = patch.reach / PADDING * velocity / (np.linalg.norm(velocity) or 1)
    soon = patch.surface.from_offsets(patch.centre, front + velocity * LEAVING_S)
    return not patch.surface.contains(soon)


def _needed(
    surface: Surface, times_s: Sequence[float], path: Sequence[Array], tolerances: Sequence[float]
) -> set[int]:
    """The steps between which even movement comes close enough to the path (Douglas, Peucker)."""

    def fault(first: int, step: int, last: int) -> float:
        share = (times_s[step] - times_s[first]) / (times_s[last] - times_s[first])
        even = surface.between(path[first], path[last], share)
        apart = np.diff(surface.to_offsets(path[step][0], np.stack([even, path[step]])), axis=0)
        return float(np.linalg.norm(apart, axis=-1).max() / tolerances[step])

    ends = [*range(0, len(path) - 1, LONGEST_RUN), len(path) - 1]
    needed, runs = set(ends), list(pairwise(ends))
    while runs:
        first, last = runs.pop()
        faults = {step: fault(first, step, last) for step in range(first + 1, last)}
        if faults and faults[worst := max(faults, key=faults.__getitem__)] > 1:
            needed.add(worst)
            runs += [(first, worst), (worst, last)]
    return needed
