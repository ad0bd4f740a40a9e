"""A study's scenes as the kind of stimulus that a model learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report
from ...capture.stimuli.derived import Held, Snapshot
from ...capture.stimuli.kinds import KINDS, Kind
from ...capture.stimuli.medium import Medium
from ...capture.study.analysis import Analysis
from ...capture.trace import Trace
from ..attention.conventions import step_times_s, usual_sigma
from ..attention.scenes import Scene

SNAPSHOT_S = 4.0  # a video's frame stands for this long
MOST_SNAPSHOTS = 8  # of one video
CHECKED_STEPS = 36  # of a validation video: its first 12 s


def as_kind(scenes: Sequence[Scene], kind: Kind, model: str) -> list[Scene]:
    """A video becomes a few stills, and a still a video. Another surface is left out."""
    surface, is_moving, noun = KINDS[kind]
    kept = [scene for scene in scenes if scene.surface.name == surface]
    if others := [scene for scene in scenes if scene.surface.name != surface]:
        theirs = KINDS[others[0].kind].noun
        if not kept:
            raise SalScopeError(f"{model} is a model of {noun}s, and these are {theirs}s.")
        names = listed(scene.name for scene in others)
        report("message", text=f"Left out, as {model} learns only on a {surface}: {names}.")
    if not is_moving:
        return [each for scene in kept for each in _snapshots(scene)]
    return [_as_video(scene) for scene in kept]


def previewed_s(medium: Medium, kind: Kind) -> float:
    """The time that a run's live map is of, if its model learns from this kind."""
    if not KINDS[kind].is_moving:
        return sum(_spans_s(medium)[0]) / 2
    steps_s = step_times_s(medium)[:CHECKED_STEPS]
    return float(steps_s[len(steps_s) // 2])


def _as_video(scene: Scene) -> Scene:
    """Models of videos blur by the σ of videos, whatever the study's is."""
    moving = replace(
        scene, is_moving=True, sigma=usual_sigma(Analysis(), scene.surface, True, True)
    )
    if scene.is_moving:
        return moving
    lasting_s = max(median([trace.end_s for trace in scene.traces()] or [0]), 1)
    return replace(moving, open_medium=lambda: Held(scene.medium.path, scene.medium, lasting_s))


def _snapshots(scene: Scene) -> Iterator[Scene]:
    """They keep the video's name and fingerprint, so that they stay on one side of every split."""
    if not scene.is_moving:
        yield scene
        return
    spans_s = _spans_s(scene.medium)
    for start_s, end_s in spans_s[:: -(-len(spans_s) // MOST_SNAPSHOTS)]:
        yield _snapshot(scene, start_s, end_s)


def _spans_s(video: Medium) -> list[tuple[float, float]]:
    edges_s = np.linspace(0, video.duration_s, max(1, round(video.duration_s / SNAPSHOT_S)) + 1)
    return list(pairwise(edges_s.tolist()))


def _snapshot(scene: Scene, start_s: float, end_s: float) -> Scene:
    def traces() -> list[Trace]:
        cuts = (_cut(trace, start_s, end_s) for trace in scene.traces())
        return [trace for trace in cuts if len(trace.time_s)]

    still = Snapshot(scene.medium.path, scene.medium, (start_s + end_s) / 2)
    return replace(scene, is_moving=False, open_medium=lambda: still, traces=traces)


def _cut(trace: Trace, start_s: float, end_s: float) -> Trace:
    kept = slice(*trace.time_s.searchsorted([start_s, end_s]))
    lasting_s = None if trace.lasting_s is None else trace.lasting_s[kept]
    time_s = trace.time_s[kept] - start_s
    return replace(trace, time_s=time_s, points=trace.points[kept], lasting_s=lasting_s)
