"""The self-test's stimuli and design."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ...capture.arrays import Array
from ...capture.experiment import parts
from ...capture.experiment.experiment import Block, Experiment
from ...capture.geometry.sphere import to_pixels
from ...capture.render.signs import labelled_panorama
from ...capture.study.catalogue import new_study
from ...capture.study.protocol import Protocol
from ...capture.study.store import Study

# The words name movements of the body: in a mirrored set-up, these would miss the labels.
DIRECTIONS = {
    "turn-1": (
        (90.0, 30.0),
        "Turn to your right and look up.\nFace 90° right, 30° up, then press.",
    ),
    "turn-2": (
        (-60.0, -30.0),
        "Turn to your left and look down.\nFace 60° left, 30° down, then press.",
    ),
}
VIDEO, SAW, HEARD = "ball", "saw", "heard"
EARS = ("left", "right")
PATIENCE_S = 60
VIDEO_S, VIDEO_RATE_HZ, VIDEO_PX = 6, 30, (2048, 1024)
SOUND_RATE_HZ, BEEP_HZ = 48_000, 660


def scratch_study(folder: Path, protocol: Protocol, *, video: bool, ear: str | None) -> Study:
    """The directions, and then perhaps a video that beeps in one ear."""
    (pictures := folder / "stimuli" / "directions").mkdir(parents=True)
    for number, (name, (_, words)) in enumerate(DIRECTIONS.items(), 1):
        tinted = np.roll(labelled_panorama(words), number, axis=-1)  # or they would be duplicates
        Image.fromarray(tinted).save(pictures / f"{name}.jpg", quality=90)
    turning = parts.Show(seconds=PATIENCE_S, ends_on_press=True)
    start = parts.Recentre(text="Face straight ahead, then press.\nDo the same at each dot.")
    blocks = [
        Block(name="Start", steps=[start]),
        Block(
            name="Directions",
            stimuli="category=directions" if video else "",
            order="fixed",
            steps=[turning],
        ),
    ]
    if video:
        _write_video(folder / "stimuli" / "video" / f"{VIDEO}.mp4", ear)
        steps = [parts.Show(), *_questions(has_sound=bool(ear))]
        blocks.append(Block(name="Video", stimuli="category=video", steps=steps))
    design = Experiment(title="Self-test", blocks=blocks)
    return new_study(
        folder / "study", folder / "stimuli", protocol, None, "equirectangular", None, design
    )


def _questions(*, has_sound: bool) -> Iterator[parts.Question]:
    how = "Point with your head, then press."
    text = f"Did the ball move smoothly?\n{how}"
    yield parts.Question(name=SAW, text=text, options=("yes", "no"))
    if has_sound:
        text = f"In which ear did it beep?\n{how}"
        yield parts.Question(name=HEARD, text=text, options=(*EARS, "both", "neither"))


def _write_video(path: Path, ear: str | None) -> None:
    """A ball swings before a grid that stands still, which makes nobody sick."""
    import av

    path.parent.mkdir()
    grid = Image.fromarray(labelled_panorama("Watch the ball, and listen.")).resize(VIDEO_PX)
    with path.open("wb") as file, av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", VIDEO_RATE_HZ, {"preset": "ultrafast"})
        stream.width, stream.height = VIDEO_PX
        if ear:
            audio = container.add_stream("aac", SOUND_RATE_HZ, layout="stereo")
            beeps = av.AudioFrame.from_ndarray(_beeps(ear), "fltp", "stereo")
            beeps.sample_rate, beeps.time_base = SOUND_RATE_HZ, Fraction(1, SOUND_RATE_HZ)
            beeps.pts = 0
            container.mux([*audio.encode(beeps), *audio.encode()])
        for number in range(VIDEO_S * VIDEO_RATE_HZ):
            lon_deg, picture = 25 * np.sin(2 * number / VIDEO_RATE_HZ), grid.copy()
            centre = to_pixels((lon_deg, 10), grid.width).tolist()
            ImageDraw.Draw(picture).circle(centre, grid.width / 120, "orange")
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24")))
        container.mux(stream.encode())


def _beeps(ear: str) -> Array:
    time_s = np.arange(VIDEO_S * SOUND_RATE_HZ) / SOUND_RATE_HZ
    samples = np.zeros((len(EARS), len(time_s)), np.float32)
    loudness = 0.2 * np.sin(2 * np.pi * time_s).clip(0)
    samples[EARS.index(ear)] = loudness * np.sin(2 * np.pi * BEEP_HZ * time_s)
    return samples
