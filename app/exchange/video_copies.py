"""Copying a video's pictures and sound as they are, without its tags and data tracks."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from ...capture.errors import SalScopeError
from ...capture.stimuli.clip_tracks import CONTAINERS
from ...capture.stimuli.medium import SAME_TIME_S, Medium

if TYPE_CHECKING:
    from av import VideoStream


def anonymous_video(video: Medium, folder: Path, stem: str) -> Path | None:
    """None unless it is one file, whose copy shows the same frames at the same times."""
    import av

    if video.files != [video.path]:
        return None
    copy = replace(video, path=folder / f"{stem}{video.path.suffix}")
    with suppress(av.FFmpegError, ValueError, SalScopeError):
        _remux(video.path, copy.path)
        is_like = copy.size_px == video.size_px and len(copy.time_s) == len(video.time_s)
        if is_like and np.allclose(copy.time_s, video.time_s, rtol=0, atol=SAME_TIME_S):
            return copy.path
    copy.path.unlink(missing_ok=True)
    return None


def _remux(source_path: Path, target_path: Path) -> None:
    import av
    from av.stream import Disposition

    reading = {"format_whitelist": CONTAINERS}
    writing = {"strict": "unofficial"}  # or MP4 drops the spherical metadata
    with (
        av.open(str(source_path.absolute()), options=reading) as source,
        av.open(str(target_path.absolute()), "w", container_options=writing) as target,
    ):
        streams = [
            stream
            for stream in (*source.streams.video, *source.streams.audio)
            if not stream.disposition & Disposition.attached_pic
        ]
        copies = {each.index: target.add_stream_from_template(each, True) for each in streams}
        for each in source.streams.video:  # the container alone may have stated it
            if each.index in copies and (aspect := each.sample_aspect_ratio):
                cast("VideoStream", copies[each.index]).codec_context.sample_aspect_ratio = aspect
        for packet in source.demux(*streams):
            if packet.size:
                packet.stream = copies[packet.stream_index]
                target.mux(packet)
