"""Stimuli that say what they are: frames that carry their number, and sound that tells its time."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

RATE_HZ = 30
SOUND_RATE_HZ = 48_000
BLUE = (40, 210)  # of the first half of a frame and of the second, where two eyes' pictures lie
MATRICES = {"ITU601": 6, "ITU709": 1, "BT2020": 9}
RAMP_PER_S = 0.02


def colour_of(number):
    """Red and green count in sixteens, which compression does not blur."""
    return 8 + 16 * (number % 16), 8 + 16 * (number // 16 % 16)


def number_in(colour):
    """None for the gray between trials, and for the dot on it."""
    red, green, blue = map(int, colour)
    return green // 16 * 16 + red // 16 if min(abs(blue - each) for each in BLUE) < 14 else None


def write_photo(path, size_px=(160, 120)):
    """Its red grows to the right, and its green downwards."""
    red, green = np.meshgrid(*((np.arange(side) + 0.5) / side for side in size_px))
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.round(255 * np.dstack([red, green, 0 * red])).astype(np.uint8)).save(path)


def write_video(
    path,
    seconds,
    *,
    size_px=(256, 128),
    halves_along=0,
    blue=(BLUE[0], BLUE[0]),
    pixel_format="yuv420p",
    matrix="ITU709",
    full_range=False,
    sound=None,
    layout="stereo",
    sound_codec="flac",
    sound_from_s=0,
):
    """`sound` is samples × channels."""
    path.parent.mkdir(exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE_HZ, {"crf": "8", "preset": "veryfast"})
        codec, colour_range = stream.codec_context, 2 if full_range else 1
        (codec.width, codec.height), codec.pix_fmt = size_px, pixel_format
        codec.colorspace, codec.color_range = MATRICES[matrix], colour_range
        if sound is not None:
            options = {"mapping_family": "2"} if layout.startswith("ambisonic") else {}
            audio = container.add_stream(sound_codec, SOUND_RATE_HZ, options, layout=layout)
        pixels = np.empty((*size_px[::-1], 3), np.uint8)
        for half, level in zip(np.split(pixels, 2, halves_along), blue, strict=True):
            half[..., 2] = level
        for number in range(round(seconds * RATE_HZ)):
            pixels[..., :2] = colour_of(number)
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(
                format=pixel_format, dst_colorspace=matrix, dst_color_range=colour_range
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if sound is not None:
            frame = av.AudioFrame.from_ndarray(
                np.ascontiguousarray(sound.T, np.float32), "fltp", layout
            )
            frame.sample_rate, frame.time_base = SOUND_RATE_HZ, Fraction(1, SOUND_RATE_HZ)
            frame.pts = round(sound_from_s * SOUND_RATE_HZ)
            container.mux(audio.encode(frame))
            container.mux(audio.encode())
    return path


def ramp(seconds, from_s=0):
    """Stereo whose level on the left is its time, and on the right says that it plays."""
    time_s = from_s + np.arange(round(seconds * SOUND_RATE_HZ)) / SOUND_RATE_HZ
    return np.column_stack([RAMP_PER_S * time_s, np.full_like(time_s, 0.5)])


def time_in(samples):
    """The moment of the video that each sample of a `ramp` belongs to; NaN for silence."""
    return np.where(np.abs(samples[:, 1] - 0.5) < 0.002, samples[:, 0] / RAMP_PER_S, np.nan)


def shown_frames(study):
    """The last trial's, with their times on the monotonic clock."""
    trial = study.trials()[-1]
    frames = study.samples(trial.id, "frames")
    return frames, trial.details["onset_monotonic_s"] + frames["time_s"]


def sound_ahead_s(study, card):
    """Of each of those frames that lit up while a sound card played a `ramp`."""
    (frames, lit_s), (heard_at_s, samples) = shown_frames(study), card.heard()
    heard_s = time_in(samples[heard_at_s.searchsorted(lit_s).clip(max=len(samples) - 1)])
    return (heard_s - frames["video_s"])[~np.isnan(heard_s)]


def tone_from(seconds, right_deg, up_deg=0):
    """AmbiX, written apart from the product: its azimuth grows to the left."""
    azimuth, elevation = np.radians([-right_deg, up_deg])
    level = np.cos(elevation)
    gains = [1, np.sin(azimuth) * level, np.sin(elevation), np.cos(azimuth) * level]
    return np.outer(0.5 * np.sin(np.arange(round(seconds * SOUND_RATE_HZ)) / 15), gains)
