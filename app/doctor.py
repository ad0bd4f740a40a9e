"""Checks of this computer, each with what to do if it fails."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from ..capture.devices.choice import make_device
from ..capture.errors import SalScopeError
from ..capture.render.signs import direction_words
from ..capture.session.directions import read_directions
from ..capture.session.display import prepare_stimuli
from ..capture.study.protocol import Protocol
from ..capture.study.store import Study
from .system_libraries import install_advice, missing_packages

PROBE_TIMEOUT_S = 90  # SteamVR may have to start
LEAST_FREE_GB = 5  # 18,000 trials take about 2 GB
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "GDI Generic", "Basic Render")


class Check(NamedTuple):
    name: str
    passed: bool
    text: str  # what was found, and what to do about it


def check_setup(study: Study | None = None) -> Iterator[Check]:
    """Check graphics, both VR runtimes, the GPU and the disk, and a study's stimuli."""
    yield from map(_probe_apart, PROBES)
    yield _check_disk(study.folder if study else Path.cwd())
    if study:
        yield _check_stimuli(study)


def check_directions(device: str, orders: SimpleQueue[str] | None = None) -> Iterator[Check]:
    """The direction test. Someone has to wear the headset and follow what it says."""
    for reading in read_directions(make_device(device, Protocol()), orders):
        advice = "" if reading.passed else " Try again; if it repeats, redo the room set-up."
        yield Check(
            direction_words(*reading.target_deg).capitalize(),
            reading.passed,
            f"Measured {direction_words(*reading.measured_deg)}.{advice}",
        )


def require_packages() -> None:
    """Without them, Qt would end the process."""
    if missing := missing_packages():
        raise SalScopeError(install_advice(missing))


def _check_disk(folder: Path) -> Check:
    free_gb = shutil.disk_usage(folder).free / 1e9
    enough = free_gb >= LEAST_FREE_GB
    advice = "" if enough else f" Free {LEAST_FREE_GB} GB, or keep the study on another disk."
    return Check("Disk", enough, f"{free_gb:,.1f} GB are free at {folder.resolve()}.{advice}")


def _check_stimuli(study: Study) -> Check:
    try:
        prepare_stimuli(study)
    except SalScopeError as error:
        return Check("Stimuli", False, str(error))
    return Check("Stimuli", True, f"All {len(study.stimuli())} are unchanged and ready to show.")


def _probe_apart(name: str) -> Check:
    """In a process of its own: runtimes cannot share one, and a broken driver may end it."""
    command = [sys.executable, "-P", "-m", "salscope.app.doctor", name]
    try:
        probe = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROBE_TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        return Check(name, False, "It does not answer. Restart it, or this computer.")
    for line in probe.stdout.splitlines():  # runtimes print too
        if line.startswith(f'["{name}"'.encode()):
            return Check(*json.loads(line))
    last_words = " ".join(probe.stderr.decode(errors="replace").strip().splitlines()[-1:])
    return Check(name, False, f"It crashed; update its software or driver. {last_words}")


def _probe_graphics() -> str:
    require_packages()
    from OpenGL import GL

    from ..capture.render.context import current_context
    from ..capture.render.renderer import Renderer
    from ..capture.render.textures import largest_texture_px

    with current_context():
        Renderer()
        card = GL.glGetString(GL.GL_RENDERER).decode()
        if any(name in card for name in SOFTWARE_RENDERERS):
            raise SalScopeError(
                f"{card} draws in software: enough for the window, too slow for a headset. "
                "Install the graphics card's driver."
            )
        return f"{card}, for images up to {largest_texture_px()} pixels wide."


def _probe_headset(name: str) -> str:
    with make_device(name, Protocol()) as device:
        eyes = "with" if device.has_eye_tracker else "without"
        return f"{device.model} at {1 / device.period_s:.0f} Hz, {eyes} eye tracking."


def _probe_cuda() -> str:
    import torch

    if not torch.cuda.is_available():
        raise SalScopeError(
            "No CUDA device, so training runs on the CPU. For an NVIDIA card, install its driver "
            "and a CUDA build of torch, as the README says."
        )
    return f"Training will use {torch.cuda.get_device_name()}."


PROBES: dict[str, Callable[[], str]] = {
    "OpenGL": _probe_graphics,
    "OpenVR": lambda: _probe_headset("openvr"),
    "OpenXR": lambda: _probe_headset("openxr"),
    "GPU": _probe_cuda,
}

if __name__ == "__main__":
    try:
        print(json.dumps([sys.argv[1], True, PROBES[sys.argv[1]]()]))
    except SalScopeError as error:
        print(json.dumps([sys.argv[1], False, str(error)]))
