"""Devices by name. Each is imported only when chosen: OpenVR and OpenXR cannot share a process."""

from ..errors import SalScopeError, listed
from ..streams.settings import GazeStream
from ..study.protocol import Protocol
from .base import Device
from .open_gaze import USUAL_ADDRESS

DEVICES = {
    "openvr": "Vive or Index (SteamVR)",
    "openxr": "OpenXR headset",
    "gazepoint": "Gazepoint eye tracker",
    "lsl": "Eye tracker over LSL",
    "desktop": "This screen and mouse",
    "simulated": "Simulated viewer",
}
HEADSETS = ("openvr", "openxr")
TRACKERS = ("gazepoint", "lsl")  # at a flat screen
GAZE_NEEDS = (
    "For eye gaze, a Vive Pro Eye needs SteamVR with SRanipal running, a Varjo its own OpenXR "
    "runtime, and a Quest Pro an OpenXR API layer for eye tracking."
)


def devices_for(*, all_flat: bool) -> list[str]:
    """Those that can show a study's stimuli, with the usual one first."""
    others = [name for name in DEVICES if name not in TRACKERS]
    return [*TRACKERS, *others] if all_flat else others


def is_at_screen(name: str, *, all_flat: bool) -> bool:
    """Whether the participant sits at a flat screen, and does not turn inside the stimuli."""
    return all_flat and name not in HEADSETS


def make_device(
    name: str,
    protocol: Protocol,
    *,
    all_flat: bool = False,
    seed: int = 0,
    fast: bool = False,
    tracker: str | GazeStream = USUAL_ADDRESS,
) -> Device:
    """`seed` and `fast` are for the simulated viewer.

    `tracker` is Gazepoint's address, or how to read a tracker over LSL.
    """
    if name not in (suited := devices_for(all_flat=all_flat)):
        fault = f"There is no device {name}"
        if name in DEVICES:
            fault = (
                f"The {name} device has a flat screen, and cannot show this study's 360° stimuli"
            )
        raise SalScopeError(f"{fault}. Choose from {listed(suited)}.")
    if name == "simulated":
        from .simulated import SimulatedHeadset, SimulatedTracker

        if all_flat:
            return SimulatedTracker(seed, fast=fast, screen=protocol.screen)
        return SimulatedHeadset(seed, fast=fast, eye_gaze=protocol.eye_gaze)
    if fast:
        raise SalScopeError("Only the simulated device can run faster than real time.")
    if name == "lsl":
        from ..streams.tracker import StreamedTracker

        return StreamedTracker(tracker if isinstance(tracker, GazeStream) else GazeStream())
    if is_at_screen(name, all_flat=all_flat):
        from .gazepoint import GazepointDevice
        from .monitor import MouseDevice

        return GazepointDevice(str(tracker)) if name == "gazepoint" else MouseDevice()
    if name == "openxr":
        from .openxr import OpenXRDevice

        return OpenXRDevice(eye_gaze=protocol.eye_gaze)
    if protocol.eye_gaze:
        raise SalScopeError(
            f"The protocol asks for eye gaze, which the {name} device cannot read. "
            f"Use openxr, or turn eye gaze off in the protocol. {GAZE_NEEDS}"
        )
    if name == "openvr":
        from .openvr import OpenVRDevice

        return OpenVRDevice()
    from .desktop import DesktopDevice

    return DesktopDevice()
