"""A replay as MP4."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import ceil
from os import PathLike
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import ImageColor

from ...capture.arrays import Pixels
from ...capture.errors import SalScopeError
from ...capture.folders import staged_file
from ...capture.geometry.sphere import HEADSET_FOV_DEG
from ...capture.geometry.viewports import Viewports
from ...capture.render.camera import Camera
from ...capture.render.colours import with_heat
from ...capture.reporting import track
from ...capture.stimuli.playback import Reel
from ...capture.study.annotations import annotations
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.attention.marks import (
    Line,
    Mark,
    Projection,
    Spots,
    Viewer,
    places_of,
    region_marks,
    replay_marks,
    strokes,
)
from ...model.attention.overlays import Overlay
from ...model.attention.scenes import named_among, require_scenes
from ...model.attention.selection import EVERYONE, Selection

FRAMES_PER_S = 30
FLAT_WIDTH_PX = 1280
RIDE_SIZE_PX = 720
SUBPIXEL_BITS = 4
STILL_LAYERS, VIDEO_LAYERS = ("trails", "regions"), ("heat", "gaze", "regions")


def write_replay(
    study: Study,
    stimulus: str,
    out: str | PathLike[str],
    *,
    selection: Selection = EVERYONE,
    layers: Sequence[str] = (),
    ride: str | None = None,
    depth: bool = False,
    speed: float = 1.0,
    opacity: float = 0.7,
    signal: Signal | None = None,
) -> None:
    """The viewers on the whole picture, or with `ride`, what one had in view on the sphere.

    A video plays under its overlay: in colour or, with `depth`, as its depth.
    """
    if Path(out).suffix.lower() != ".mp4":
        raise SalScopeError(f"{out} must end in .mp4.")
    if not 0.1 <= speed <= 16:
        raise SalScopeError(f"The speed must be from 0.1 to 16, not {speed:g}.")
    scene = named_among(require_scenes(study, signal), [stimulus])[0].in_memory()
    if ride and not scene.surface.surrounds:
        raise SalScopeError(f"Riding along is for the sphere, and {stimulus} is flat.")
    if depth and not scene.medium.has_depth:
        raise SalScopeError(f"{stimulus} has no depth to show.")
    layers = layers or (VIDEO_LAYERS if scene.is_moving else STILL_LAYERS)
    overlay = Overlay(scene, selection)
    viewers = [each for each in overlay.viewers if ride in (None, each.trace.participant)]
    viewers = viewers[: 1 if ride else None]
    end_s = max((each.trace.end_s for each in viewers), default=0)
    if scene.is_moving and (viewers or not ride):
        end_s = overlay.duration_s
    regions = [
        r for r in annotations(study, Region) if r.stimulus == stimulus and "regions" in layers
    ]
    draw = _drawing(overlay, layers, opacity, viewers, regions, bool(ride), depth)
    start_s = min(max(selection.start_s, 0), end_s)
    times_s = np.arange(start_s, min(selection.end_s, end_s), speed / FRAMES_PER_S)
    if not len(times_s):
        raise SalScopeError(
            f"{ride or 'This selection'} has no samples on {stimulus} at that time."
        )
    with (
        staged_file(Path(out)) as scratch,
        scratch.open("wb") as file,
        av.open(file, "w", "mp4") as movie,
    ):
        stream = movie.add_stream("h264", FRAMES_PER_S, options={"preset": "veryfast"})
        stream.codec_context.height, stream.codec_context.width = draw(times_s[0]).shape[:2]
        for time_s in track(times_s, "Drawing frames"):
            frame = draw(time_s)
            _write(
                frame,
                f"{time_s:.1f} s   {'Simulated viewers' if scene.simulated else ''}",
                (14, 28),
            )
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        movie.mux(stream.encode())


def _drawing(
    overlay: Overlay,
    layers: Sequence[str],
    opacity: float,
    viewers: Sequence[Viewer],
    regions: Sequence[Region],
    is_riding: bool,
    depth: bool,
) -> Callable[[float], Pixels]:
    medium, surface = overlay.scene.medium, overlay.scene.surface
    longer_px = max(medium.size_px)
    shown_px = (
        FLAT_WIDTH_PX if surface.surrounds else np.clip(longer_px, RIDE_SIZE_PX, FLAT_WIDTH_PX)
    )
    scale = (4 * RIDE_SIZE_PX if is_riding else shown_px) / longer_px
    size_px = surface.size_at(round(medium.size_px[0] * scale))
    size_px = (2 * ceil(size_px[0] / 2), 2 * ceil(size_px[1] / 2))  # H.264 needs even sides
    reel, facing_deg = Reel(medium, size_px[0], depth=depth), np.zeros(2)

    @lru_cache(1)
    def backdrop(time_s: float) -> Pixels | Viewports:
        pixels = np.asarray(cv2.resize(reel.at(time_s).pixels, size_px), np.uint8)
        if "heat" in layers:
            density = overlay.replay_map(time_s)
            peak = np.abs(density).max() or 1
            pixels = with_heat(pixels, density / peak, opacity, overlay.is_signed)
        return Viewports(pixels, RIDE_SIZE_PX) if is_riding else pixels

    def draw(time_s: float) -> Pixels:
        frame: Pixels
        projection: Projection = surface
        behind = backdrop(time_s if medium.is_moving or "heat" in layers else 0)
        if isinstance(behind, Viewports):
            if (now_deg := viewers[0].point_at(time_s)) is not None:
                facing_deg[:] = now_deg
            frame, projection = (
                behind.at(facing_deg)[0],
                Camera.looking_at(facing_deg, HEADSET_FOV_DEG),
            )
        else:
            frame = behind.copy()
        outlines = [mark for each in regions for mark in region_marks(each, surface, time_s)]
        _draw(frame, outlines + replay_marks(viewers, layers, time_s), projection)
        return frame

    return draw


def _draw(frame: Pixels, marks: Sequence[Mark], projection: Projection) -> None:
    scale = np.array(frame.shape[1::-1]) << SUBPIXEL_BITS
    for mark in marks:
        rgb = ImageColor.getrgb(mark.colour)
        if isinstance(mark, Line):
            pieces = [(each * scale).astype(np.int32) for each in strokes(mark.points, projection)]
            cv2.polylines(
                frame, pieces, False, rgb, round(mark.width_px), cv2.LINE_AA, SUBPIXEL_BITS
            )
        elif isinstance(mark, Spots):
            centres = places_of(mark.points, projection) * scale
            for (x, y), radius in zip(centres, mark.radii_px * 2**SUBPIXEL_BITS, strict=True):
                if not np.isnan(x):
                    thickness = cv2.FILLED if mark.opacity == 1 else 2
                    cv2.circle(
                        frame,
                        (int(x), int(y)),
                        int(radius),
                        rgb,
                        thickness,
                        cv2.LINE_AA,
                        SUBPIXEL_BITS,
                    )


def _write(frame: Pixels, text: str, origin: tuple[int, int]) -> None:
    for shift, rgb in ((1, (0, 0, 0)), (0, (255, 255, 255))):
        place = (origin[0] + shift, origin[1] + shift)
        cv2.putText(frame, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.6, rgb, 1, cv2.LINE_AA)
