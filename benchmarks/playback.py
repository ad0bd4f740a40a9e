"""Decoding, work per frame, memory and sound of 360° video, on files that it draws. For Linux.

python -m benchmarks.playback [decoding frames memory sync]

It needs no display. `decoding` compares with the `ffmpeg` on the path. Sound is played once
`bash .ci/rigs` has run, and `sync` also needs `xvfb-run -a` before the command.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from array import array
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import av
import cv2
import numpy as np

from salscope.capture.playback import decoding as decoders
from salscope.capture.playback.players import VideoPlayer
from salscope.capture.playback.speed import ANY_SIDE_PX
from salscope.capture.session import recorder
from salscope.capture.stimuli.clip import Clip
from salscope.capture.study.catalogue import new_study
from salscope.capture.study.protocol import Protocol
from tests.recording import sound_card, videos
from tests.recording.driver import recording

from .own_work import OwnWork, summary
from .recording import press_through, resident_mb, stand_in

SIZE_PX, RATE_HZ = (3840, 1920), 30
CODECS = {  # encoder, pixel format and options
    "H.264, 8 bits": ("libx264", "yuv420p", {"preset": "veryfast"}),
    "HEVC, 10 bits": (
        "libx265",
        "yuv420p10le",
        {"preset": "ultrafast", "x265-params": "log-level=none:open-gop=0"},
    ),
}
USUAL = "H.264, 8 bits"
HAS_SOUND_CARD = bool(shutil.which("pulseaudio") and shutil.which("parec"))


@cache
def one_second(folder, codec, size_px):
    """A turning, grainy scene, at 40 Mbit/s in 4K."""
    encoder, pixel_format, options = CODECS[codec]
    path, rng = folder / f"{encoder}-{size_px[0]}.mp4", np.random.default_rng(0)
    layers = (rng.uniform(0, 85, (side, 2 * side, 3)).astype(np.uint8) for side in (8, 64, 512))
    scene = sum(cv2.resize(layer, size_px) for layer in layers)
    with av.open(path, "w") as container:
        stream = container.add_stream(encoder, RATE_HZ, options)
        context = stream.codec_context
        (context.width, context.height), context.pix_fmt = size_px, pixel_format
        context.bit_rate = round(40e6 * np.prod(size_px) / np.prod(SIZE_PX))
        for number in range(RATE_HZ):
            grain = rng.integers(0, 6, (*size_px[::-1], 1), np.uint8)
            pixels = np.minimum(np.roll(scene, 7 * number, 1), 249) + grain
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
    return path


def write_video(folder, seconds, codec=USUAL, size_px=SIZE_PX):
    """That second over and over, with ambisonic sound, in a folder of its own."""
    path = Path(tempfile.mkdtemp(dir=folder)) / "video.mp4"
    with av.open(one_second(folder, codec, size_px)) as source, av.open(path, "w") as container:
        stream = container.add_stream_from_template(source.streams.video[0])
        audio = container.add_stream("aac", videos.SOUND_RATE_HZ, layout="4.0")
        tone = np.ascontiguousarray(videos.tone_from(1, 60).T, np.float32)
        for second in range(seconds):
            source.seek(0)
            for packet in filter(lambda each: each.size, source.demux()):
                shift = round(second / packet.time_base)
                packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                packet.stream = stream
                container.mux(packet)
            sound = av.AudioFrame.from_ndarray(tone, "fltp", "4.0")
            sound.sample_rate, sound.pts = videos.SOUND_RATE_HZ, second * videos.SOUND_RATE_HZ
            container.mux(audio.encode(sound))
        container.mux(audio.encode())
    return path


def study_of(video, *, sound):
    return new_study(
        video.parent.with_suffix(".study"),
        video.parent,
        Protocol(sound=sound),
        projection="equirectangular",
    )


def play(clip, each_frame=lambda: None):
    """Every frame, as fast as the player hands them out."""
    player = VideoPlayer(clip, ANY_SIDE_PX, real_time=False)
    for time_s in clip.time_s:
        player.advance(time_s)
        each_frame()
    player.close()


@contextmanager
def speakers():
    with sound_card.running() as card, patch.dict(os.environ, card.env):
        yield card


def decoding(folder):
    """The best of three turns each, taken in rotation."""

    def on_processor(clip):
        with patch.object(decoders, "GPU_DECODERS", ()):
            play(clip)

    def ffmpeg(clip):
        command = ["ffmpeg", "-nostdin", "-v", "error", "-i", clip.path, "-an", "-f", "null", "-"]
        subprocess.run(command, check=True)

    def bare_loop(clip):
        with av.open(clip.path) as container:
            container.streams.video[0].codec_context.thread_type = "AUTO"
            sum(1 for _ in container.decode(video=0))

    for codec in CODECS:
        clip = Clip(write_video(folder, 3 * os.cpu_count(), codec))
        ways = {"ffmpeg -f null": ffmpeg} if shutil.which("ffmpeg") else {"bare PyAV": bare_loop}
        ways["the player on the processor"] = on_processor
        if len(next(decoders.decode(clip, ANY_SIDE_PX)).arrays) == 2:  # as a GPU gives them
            ways["the player on the GPU"] = play
        rates_hz = dict.fromkeys(ways, 0.0)
        for name, way in [*ways.items()] * 3:
            began_s = time.perf_counter()
            way(clip)
            rates_hz[name] = max(rates_hz[name], len(clip.time_s) / (time.perf_counter() - began_s))
        reference_hz = next(iter(rates_hz.values()))
        rates = (f"{name} {hz:.0f}/s ({hz / reference_hz:.0%})" for name, hz in rates_hz.items())
        print(f"decoding, 4K {codec}: {'; '.join(rates)} (at least 80%)")


def frames(folder):
    """The real recorder, with a headset that draws off the screen."""
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    from .offscreen_headset import OffscreenHeadset

    work = OwnWork()
    work.excuse_graphics()
    for codec in CODECS:
        study = study_of(write_video(folder, 15, codec), sound=HAS_SOUND_CARD)
        device, clip = OffscreenHeadset(), study.stimuli()[0].medium
        with device:
            drawn = device.flat_pixels(next(decoders.decode(clip, ANY_SIDE_PX)))
        error = cv2.absdiff(drawn, clip.pixels(SIZE_PX[0])).mean()
        work.frames_s.clear()
        with patch.object(recorder, "make_device", return_value=device):
            recorder.record(study, "P1", "openvr")
        trial = study.trials()[-1]
        median_ms, most_ms = np.percentile(device.drawing_s, [50, 99]) * 1000
        print(
            f"frames, 4K {codec}, {trial.details.get('sound', 'no')} sound, on {device.model}: "
            f"{summary(work.frames_s)}; upload and two eyes of {device.eye_px} take "
            f"{median_ms:.1f} ms, and {most_ms:.1f} ms at the 99th percentile; "
            f"{trial.details['dropped_frames']} dropped; {trial.details['late_frames']} of "
            f"{len(clip.time_s)} late; colours {error:.1f} of 255 from FFmpeg's"
        )


def memory_while_playing_mb(path):
    sizes_mb = array("d")
    play(Clip(path), lambda: sizes_mb.append(resident_mb(os.getpid())))
    return sizes_mb


def memory(folder):
    """Ten minutes of a small video, and half a minute of 4K, each in a fresh process."""
    for seconds, size_px in ((600, (640, 320)), (30, SIZE_PX)):
        path = write_video(folder, seconds, size_px=size_px)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            sizes_mb = process.submit(memory_while_playing_mb, path).result()
        medians = ", ".join(f"{np.median(each):.0f}" for each in np.array_split(sizes_mb, 5))
        print(f"memory, {seconds} s at {size_px}: median MB in each fifth: {medians}")


def sync(folder, card):
    """Numbered frames through OpenVR, against a sound that tells its time."""
    video = Path(tempfile.mkdtemp(dir=folder)) / "video.mkv"
    study = study_of(videos.write_video(video, 20, sound=videos.ramp(20)), sound=True)
    with recording(study, stand_in(folder)) as child:
        press_through(child)
    ahead_ms = 1000 * videos.sound_ahead_s(study, card)
    print(
        f"sync: {len(ahead_ms)} frames; the sound is {np.median(ahead_ms):.0f} ms ahead, and "
        f"{np.percentile(np.abs(ahead_ms), 99):.0f} ms off at the 99th percentile (limit 40 ms)"
    )


if __name__ == "__main__":
    can_sync = HAS_SOUND_CARD and "DISPLAY" in os.environ
    with (
        tempfile.TemporaryDirectory() as scratch,
        speakers() if HAS_SOUND_CARD else nullcontext() as card,
    ):
        for name in sys.argv[1:] or ["sync", "decoding", "memory", "frames"]:
            if name != "sync":
                globals()[name](Path(scratch))
            elif can_sync:
                sync(Path(scratch), card)
            else:
                print("sync: left out, as it needs the rigs and a display")
