"""Making the demo study."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from ...capture.devices.simulated_viewer import look_around
from ...capture.reporting import track
from ...capture.stimuli.panorama import Panorama
from ...capture.study.catalogue import add_stimuli
from ...capture.study.records import Participant
from ...capture.study.store import Study
from ...capture.trace import Trace
from .scenes import SCENES

VIEWERS = 24
RATE_HZ = 30


def write_demo(folder: str | PathLike[str]) -> None:
    """Make a new study at `folder`: twelve drawn panoramas, each seen by all simulated viewers."""
    rng = np.random.default_rng(0)
    names = [f"simulated-{number:02}" for number in range(1, VIEWERS + 1)]
    with Study.creating(Path(folder)) as study, TemporaryDirectory() as scratch:
        panoramas, paths_deg = [], {}
        for scene in track(SCENES, "Drawing panoramas"):
            pixels = scene.draw()
            panoramas.append(Panorama(Path(scratch, f"{scene.name}.jpg")))
            Image.fromarray(pixels).save(panoramas[-1].path, quality=96, subsampling="4:4:4")
            paths_deg[scene.name] = look_around(
                pixels,
                viewers=VIEWERS,
                duration_s=study.protocol.seconds,
                rate_hz=RATE_HZ,
                start_deg=(0, 0),
                rng=rng,
            )
        add_stimuli(study, panoramas, {scene.name: scene.category for scene in SCENES})
        for viewer, name in enumerate(names):
            study.add_participant(Participant(name, simulated=True))
            for stimulus, paths in paths_deg.items():
                trace = Trace(name, np.arange(paths.shape[1]) / RATE_HZ, paths[viewer])
                study.add_trial(stimulus, [trace], source="simulated")
