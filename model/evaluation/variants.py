"""Ways of counting fixations, each of which gives a whole table of scores."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ...capture.arrays import Array
from ..attention.detection import fixation_events
from ..attention.fixations import INSTANT_S, Fixations
from ..attention.scenes import Scene

Variant = Literal["duration", "once", "pysaliency"]

VARIANTS: dict[Variant, str] = {
    "duration": "Fixations count by their duration, and viewers alike",
    "once": "Each fixation counts once",
    "pysaliency": "Each fixation counts once, and photos are scored as pysaliency does",
}


def is_like_pysaliency(scene: Scene, variant: Variant) -> bool:
    return variant == "pysaliency" and scene.kind == "photo"


def width_px_of(scene: Scene, variant: Variant) -> int:
    """At which its maps are scored."""
    if is_like_pysaliency(scene, variant):
        return int(scene.surface.to_points(np.ones(2))[0])
    return scene.scoring_width_px


def fixations_of(scene: Scene, variant: Variant, width_px: int) -> Fixations:
    """Everyone's, as few as maps of this width can tell apart. `owners` are as a scene's."""
    if variant == "duration":
        return _condensed(scene.fixations(), 2 * width_px)
    parts, owners = [], []
    for owner, traces in enumerate(scene.by_person().values()):
        for trace in traces:
            found = fixation_events(trace, scene.detector)
            parts.append(found[scene.surface.contains(found.points) & (found.duration_s > 0)])
            owners += [owner] * len(parts[-1])
    events = replace(Fixations.joined(parts, scene.surface), people=np.array(owners, int))
    if scene.is_moving:
        return events.between(0, scene.medium.duration_s)
    if is_like_pysaliency(scene, variant):  # each stands for its pixel
        last = np.subtract(scene.surface.size_at(width_px), 1)
        events = replace(events, points=np.minimum(np.floor(events.points), last) + 0.5)
    return replace(events, per_s=1 / events.duration_s)


def weighed(now: Fixations, variant: Variant) -> Fixations:
    """Those of one moment, which may have cut them short."""
    return now if variant == "duration" else replace(now, per_s=1 / now.duration_s)


def true_map(scene: Scene, fixations: Fixations, variant: Variant) -> Array:
    width_px = width_px_of(scene, variant)
    if not is_like_pysaliency(scene, variant):
        return fixations.map(scene.sigma, width_px)
    # What the blur would push off the picture is mirrored back.
    size_px = np.array(scene.surface.size_at(width_px))
    centres = fixations.points
    xs, ys = np.stack([centres, -centres, 2 * size_px - centres]).transpose(2, 0, 1)
    points = np.stack(np.broadcast_arrays(xs[:, None], ys[None]), axis=-1).reshape(-1, 2)
    is_near = (np.abs(points - size_px / 2) < size_px / 2 + 4 * scene.sigma).all(axis=1)
    weights = np.tile(fixations.weights, 9)
    return scene.surface.density(points[is_near], weights[is_near], scene.sigma, width_px)


def _condensed(looks: Fixations, width_px: int) -> Fixations:
    """Samples that follow each other within one pixel become one, at their centre."""
    if len(looks) < 2 or looks.per_s is None:
        return looks
    pixels = looks.surface.pixel_numbers(looks.points, width_px)
    ends_s = looks.time_s + looks.duration_s
    is_new = np.abs(looks.time_s[1:] - ends_s[:-1]) > INSTANT_S
    for each in (pixels, looks.owners, looks.per_s):
        is_new |= each[1:] != each[:-1]
    firsts = np.flatnonzero(np.concatenate([[True], is_new]))
    condensed, lasting_s = looks[firsts], np.add.reduceat(looks.duration_s, firsts)
    lengths = np.diff(firsts, append=len(looks))
    shifts = [(axis - axis[firsts].repeat(lengths)) * looks.duration_s for axis in looks.points.T]
    if looks.surface.surrounds:  # −180° and 180° share a pixel
        shifts[0][np.abs(shifts[0]) > 180 * looks.duration_s] = 0
    points = condensed.points + (np.add.reduceat(shifts, firsts, axis=1) / lasting_s).T
    return replace(condensed, points=points.astype(np.float32), duration_s=lasting_s)
