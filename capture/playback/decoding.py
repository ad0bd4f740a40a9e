"""A video's frames in order, from the graphics card's decoder where there is one."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from ..errors import SalScopeError
from ..stimuli.clip import Clip
from ..stimuli.clip_tracks import VideoTrack
from .planes import Planes, planes_of

if TYPE_CHECKING:
    from av import VideoFrame

GPU_DECODERS = ("cuda", "d3d11va", "videotoolbox", "vaapi")


def decode(clip: Clip, most_side_px: int, start: int = 0) -> Generator[Planes, None, None]:
    """Both eyes' pictures as the file holds them, from about frame `start` to the last."""
    if not (track := clip.video) or track.colours:  # which the shader cannot convert
        images = Clip(clip.path)
        size_px = within(images.size_px, most_side_px)
        for number, frame in enumerate(images.frames(images.time_s[start:], size_px), start):
            yield Planes([frame.pixels], number=number)
        return
    shape, number = None, -1
    for number, coded in _frames(track, start if track.can_seek else 0):
        # A stream may change its size or format on the way, and the textures stay as they are.
        shape = shape or (*within((coded.width, coded.height), most_side_px), coded.format.name)
        is_alike = (coded.width, coded.height, coded.format.name) == shape
        yield planes_of(coded if is_alike else coded.reformat(*shape), number, track.orientation)
    if number < len(track.time_s) - 1:
        raise SalScopeError(f"Cannot read the clip {track.path}: it is truncated or damaged.")


def within(size_px: tuple[int, int], most_side_px: int) -> tuple[int, int]:
    """The size itself, or its shape at the largest even size that fits."""
    if max(size_px) <= most_side_px:
        return size_px
    width, height = (max(2, side * most_side_px // max(size_px) // 2 * 2) for side in size_px)
    return width, height


def _frames(track: VideoTrack, start: int) -> Iterator[tuple[int, "VideoFrame"]]:
    from av.codec.hwaccel import HWAccel, hwdevices_available

    for name in (each for each in GPU_DECODERS if each in hwdevices_available()):
        # There may be no such card, or it may not know this codec, depth or size.
        with suppress(SalScopeError, RuntimeError, StopIteration):
            frames = track.frames_from(start, HWAccel(name, allow_software_fallback=False))
            return chain([next(frames)], frames)
    return track.frames_from(start)
