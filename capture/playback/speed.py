"""Whether this computer decodes a video in time, and a lighter copy for one that does not."""

import time
from contextlib import closing
from fractions import Fraction
from math import inf
from pathlib import Path

from ..reporting import report
from ..stimuli.clip import Clip
from .decoding import decode

LEAST_SPEED = 1.3  # times real time: drawing needs its share of the processor too
STRETCHES = 3
STRETCH_S = 5.0  # of the video
MOST_WAIT_S = 1.0  # for each stretch
ANY_SIDE_PX = 16384
TICKS_PER_S = 90_000
BT_709, LIMITED_RANGE = 1, 1  # as FFmpeg numbers them


def decoding_speed(clip: Clip) -> float:
    """In times real time, on the slowest of a few stretches."""
    count = max(1, min(int(clip.duration_s / STRETCH_S), STRETCHES))
    return min(_speed_from(clip, len(clip.time_s) * n // count) for n in range(count))


def write_lighter_copy(clip: Clip, size_px: tuple[int, int], path: Path) -> None:
    """The same frames at the same times, in H.264 that is cheap to decode, without sound."""
    import av

    whole, tick_s = Clip(clip.path), Fraction(1, TICKS_PER_S)  # with both eyes, as the file has it
    rate_hz = Fraction(len(clip.time_s) / clip.duration_s).limit_denominator(1001)
    options = {"crf": "18", "preset": "veryfast", "tune": "fastdecode"}
    with path.open("wb") as file, av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", rate_hz, options)
        codec = stream.codec_context
        codec.width, codec.height = size_px
        codec.colorspace, codec.color_range, codec.time_base = BT_709, LIMITED_RANGE, tick_s
        for done, frame in enumerate(whole.frames(size_px=size_px), 1):
            coded = av.VideoFrame.from_ndarray(frame.pixels, "rgb24").reformat(
                format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"
            )
            coded.pts, coded.time_base = round(frame.time_s * TICKS_PER_S), tick_s
            container.mux(stream.encode(coded))
            report("progress", label=f"Copying {clip.name}", done=done, total=len(clip.time_s))
        container.mux(stream.encode())


def _speed_from(clip: Clip, start: int) -> float:
    with closing(decode(clip, ANY_SIDE_PX, start)) as frames:
        first_s, began_s, speed = clip.time_s[next(frames).number], time.perf_counter(), inf
        for frame in frames:
            played_s, spent_s = clip.time_s[frame.number] - first_s, time.perf_counter() - began_s
            speed = float(played_s / spent_s)
            if played_s > STRETCH_S or spent_s > MOST_WAIT_S:
                break
    return speed
