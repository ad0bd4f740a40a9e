"""Checks of this computer, each with what to do if it fails."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from ..capture.devices.base import Device, Fault, View
from ..capture.devices.choice import make_device
from ..capture.errors import SalScopeError, listed
from ..capture.playback.speaker import Speaker
from ..capture.session.display import DisplayCopies, prepare_stimuli, slow_advice
from ..capture.session.plan import left_out
from ..capture.session.recorder import needs_sound
from ..capture.streams.library import describe_library
from ..capture.study.protocol import Protocol
from ..capture.study.store import Study
from ..capture.wording import counted
from .checks import Check
from .crashes import crashes_logged
from .system_libraries import install_advice, missing_packages

PROBE_TIMEOUT_S = 90  # SteamVR may have to start
PROBE_FRAMES = 10
LEAST_FREE_GB = 5  # 18,000 trials take about 2 GB
SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "GDI Generic", "Basic Render")


def check_setup(study: Study | None = None) -> Iterator[Check]:
    """Check graphics, both VR runtimes, LSL, GPU and disk, and a study's stimuli and sound."""
    yield from map(_probe_apart, ("OpenGL", "OpenVR", "OpenXR", "LSL", "GPU"))
    yield _check_disk(study.folder if study else Path.cwd())
    if study:
        yield from _check_stimuli(study)


def describe_stimuli(study: Study, slow_speeds: dict[str, float]) -> str:
    """What `prepare_stimuli` has found, and who is shown what."""
    stimuli, copies = study.stimuli(), DisplayCopies(study)
    ready = len(stimuli) - len(slow_speeds)
    sentences = [f"{counted(ready, 'stimulus')} {'is' if ready == 1 else 'are'} ready to show."]
    if slow_speeds:
        sentences.append(slow_advice(slow_speeds))
    if lighter := [s.name for s in stimuli if s.is_moving and copies.path(s) != s.path]:
        sentences.append(f"Played from a lighter copy: {listed(lighter)}.")
    return " ".join([*sentences, left_out(study)]).strip()


def require_packages() -> None:
    """Without them, Qt would end the process."""
    if missing := missing_packages():
        raise SalScopeError(install_advice(missing))


def _check_disk(folder: Path) -> Check:
    free_gb = shutil.disk_usage(folder).free / 1e9
    enough = free_gb >= LEAST_FREE_GB
    advice = "" if enough else f" Free {LEAST_FREE_GB} GB, or keep the study on another disk."
    return Check("Disk", enough, f"{free_gb:,.1f} GB are free at {folder.resolve()}.{advice}")


def _check_stimuli(study: Study) -> Iterator[Check]:
    try:
        slow_speeds = prepare_stimuli(study)
    except SalScopeError as error:
        yield Check("Stimuli", False, str(error))
        return
    yield Check("Stimuli", not slow_speeds, describe_stimuli(study, slow_speeds))
    if needs_sound(study.stimuli(), study.protocol):
        yield _probe_apart("Sound")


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
    from ..capture.render.context import current_context
    from ..capture.render.graphics_cards import ask_for_fast_card, graphics_card
    from ..capture.render.renderer import Renderer
    from ..capture.render.textures import largest_texture_px

    ask_for_fast_card()
    with current_context():
        Renderer()
        card = graphics_card()
        if any(name in card for name in SOFTWARE_RENDERERS):
            raise SalScopeError(
                f"{card} draws in software: enough for the window, too slow for a headset. "
                "Install the graphics card's driver."
            )
        return f"{card}, for images up to {largest_texture_px()} pixels wide."


def _probe_headset(name: str) -> str:
    with make_device(name, Protocol()) as device:
        _require_frames_taken(device)
        eyes = "with" if device.has_eye_tracker else "without"
        return f"{device.model} at {1 / device.period_s:.0f} Hz, {eyes} eye tracking."


def _require_frames_taken(device: Device) -> None:
    """A runtime that answers may still refuse what this graphics card draws."""
    for _ in range(PROBE_FRAMES):
        faults = device.poll().faults
        device.show(View("dot"))
    if Fault.NOT_SHOWN in faults:
        raise SalScopeError("It refuses our frames. Restart it, or update the graphics driver.")


def _probe_sound() -> str:
    with Speaker() as speaker:
        return f"Videos play on the default device, {speaker.name}, at {speaker.rate_hz:,} Hz."


def _probe_cuda() -> str:
    import torch

    if not torch.cuda.is_available():
        raise SalScopeError(
            "No CUDA device, so training runs on the CPU. For an NVIDIA card, install its driver "
            "and a CUDA build of torch, as the manual's Windows page says."
        )
    return f"Training will use {torch.cuda.get_device_name()}."


PROBES: dict[str, Callable[[], str]] = {
    "OpenGL": _probe_graphics,
    "OpenVR": lambda: _probe_headset("openvr"),
    "OpenXR": lambda: _probe_headset("openxr"),
    "LSL": describe_library,
    "GPU": _probe_cuda,
    "Sound": _probe_sound,
}

if __name__ == "__main__":
    with crashes_logged():
        try:
            print(json.dumps([sys.argv[1], True, PROBES[sys.argv[1]]()]))
        except SalScopeError as error:
            print(json.dumps([sys.argv[1], False, str(error)]))
