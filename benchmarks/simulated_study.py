"""A simulated study of any size, for timing: the demo's panoramas, each turned and tinted anew."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from salscope.app import api
from salscope.capture.devices.simulated_viewer import look_around
from salscope.capture.study.catalogue import add_images
from salscope.capture.study.records import Participant

RATE_HZ, SECONDS = 90, 22


def write_study(folder, stimuli, viewers=30):
    rng, time_s = np.random.default_rng(0), np.arange(RATE_HZ * SECONDS) / RATE_HZ
    with TemporaryDirectory() as scratch, api.Study.creating(Path(folder)) as study:
        api.write_demo(Path(scratch, "demo"))
        with api.Study(Path(scratch, "demo")) as demo:
            scenes = [s.medium.pixels(2048) for s in demo.stimuli() if s.kind == "panorama"]
        names = [f"S{number:02}" for number in range(viewers)]
        for name in names:
            study.add_participant(Participant(name, simulated=True))
        paths = []
        for number in range(stimuli):
            pixels = np.roll(scenes[number % len(scenes)], rng.integers(2048), axis=1)
            pixels = np.ascontiguousarray(pixels[..., rng.permutation(3)])
            Image.fromarray(pixels).save(Path(scratch, f"{number}.jpg"))
            paths.append(
                look_around(
                    pixels,
                    viewers=viewers,
                    duration_s=SECONDS,
                    rate_hz=RATE_HZ,
                    start_deg=(0, 0),
                    rng=rng,
                )
            )
        add_images(study, *Path(scratch).glob("*.jpg"))
        front = {"name": "Front", "shape": "circle", "points_deg": [(0, 0), (20, 0)]}
        api.annotate(study, [api.Region(stimulus=str(each), **front) for each in range(stimuli)])
        for number, group in enumerate(paths):
            for name, points in zip(names, group, strict=True):
                study.add_trial(
                    str(number), [api.Trace(name, time_s, points[: len(time_s)])], "simulated"
                )
