"""A replay as MP4."""

from collections.abc import Callable, Sequence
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
from ...model.attention.clip_scenes import scenes_named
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
from ...model.attention.overlays import (
    AnyOverlay,
    ClipOverlay,
    PanoramaOverlay,
    checked_layers,
    overlay_of,
)
from ...model.attention.selection import EVERYONE, Selection

FRAMES_PER_S = 30
FLAT_WIDTH_PX = 1280
RIDE_SIZE_PX = 720
SUBPIXEL_BITS = 4
USUAL_LAYERS = {"panorama": ("trails", "regions"), "clip": ("heat", "gaze")}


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
    signal: Signal = "head",
) -> None:
    """The viewers on the flat panorama, or with `ride`, what that participant had in view.

    A clip plays under its overlay: in colour or, with `depth`, as its depth.
    """
    if Path(out).suffix.lower() != ".mp4":
        raise SalScopeError(f"{out} must end in .mp4.")
    if not 0.1 <= speed <= 16:
        raise SalScopeError(f"The speed must be from 0.1 to 16, not {speed:g}.")
    if ride or depth:
        study.require_kind("panorama" if ride else "clip")
    layers = checked_layers(layers or USUAL_LAYERS[study.kind], study.kind)
    (scene,) = scenes_named(study, [stimulus], signal)
    overlay = overlay_of(scene, selection)
    if isinstance(overlay, ClipOverlay):
        end_s, draw = overlay.duration_s(), _clip_drawing(overlay, layers, opacity, depth)
    else:
        viewers = [each for each in overlay.viewers if ride in (None, each.trace.participant)]
        viewers = viewers[: 1 if ride else None]
        end_s = max((each.trace.time_s[-1] for each in viewers), default=0)
        regions = [r for r in annotations(study, Region) if r.stimulus == stimulus]
        draw = _panorama_drawing(overlay, layers, opacity, viewers, regions, bool(ride))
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
            _write(frame, f"{time_s:.1f} s" + "   Simulated viewers" * scene.simulated, (14, 28))
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        movie.mux(stream.encode())


def _clip_drawing(
    overlay: ClipOverlay, layers: Sequence[str], opacity: float, depth: bool
) -> Callable[[float], Pixels]:
    clip = overlay.scene.clip
    if depth and not clip.has_depth:
        raise SalScopeError(f"The clip {clip.name} has no depth to show.")
    reel, longer_px = Reel(clip, FLAT_WIDTH_PX, depth=depth), max(clip.size_px)
    scale = min(max(longer_px, RIDE_SIZE_PX), FLAT_WIDTH_PX) / longer_px
    size_px = [2 * ceil(side * scale / 2) for side in clip.size_px]  # H.264 needs even sides

    def draw(time_s: float) -> Pixels:
        frame = reel.at(time_s)
        pixels = np.asarray(cv2.resize(frame.pixels, size_px), np.uint8)
        pixels = _heated(pixels, overlay, opacity, frame.time_s) if "heat" in layers else pixels
        _draw(pixels, overlay.marks(layers, frame.time_s), overlay.sheet)
        return pixels

    return draw


def _panorama_drawing(
    overlay: PanoramaOverlay,
    layers: Sequence[str],
    opacity: float,
    viewers: Sequence[Viewer],
    regions: Sequence[Region],
    is_riding: bool,
) -> Callable[[float], Pixels]:
    pixels = overlay.pixels(4 * RIDE_SIZE_PX if is_riding else FLAT_WIDTH_PX)
    pixels = _heated(pixels, overlay, opacity) if "heat" in layers else pixels
    outlines = [mark for each in regions if "regions" in layers for mark in region_marks(each)]
    facing_deg, views = np.zeros(2), Viewports(pixels, RIDE_SIZE_PX) if is_riding else None

    def draw(time_s: float) -> Pixels:
        if is_riding and (now_deg := viewers[0].facing_deg(time_s)) is not None:
            facing_deg[:] = now_deg
        frame = views.at(facing_deg)[0] if views else pixels.copy()
        camera = Camera.looking_at(facing_deg, HEADSET_FOV_DEG) if is_riding else None
        _draw(frame, outlines + replay_marks(viewers, layers, time_s), camera)
        return frame

    return draw


def _heated(
    pixels: Pixels, overlay: AnyOverlay, opacity: float, time_s: float | None = None
) -> Pixels:
    density = overlay.map(time_s)
    return with_heat(pixels, density / (np.abs(density).max() or 1), opacity, overlay.is_signed)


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
