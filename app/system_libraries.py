"""The system libraries that Qt and sound need on Linux, and that pip cannot bring.

This uses the standard library alone, as set-up runs it before anything is installed.
"""

import ctypes
import sys

DEBIAN_PACKAGES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}
SOUND_PACKAGES = {"libportaudio.so.2": "libportaudio2"}  # only a video's playback needs them


def missing_packages(with_sound: bool = False) -> list[str]:
    missing, wanted = [], DEBIAN_PACKAGES | (SOUND_PACKAGES if with_sound else {})
    for library, package in wanted.items() if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def install_advice(packages: list[str]) -> str:
    return (
        "Some system packages are missing. On Debian or Ubuntu, install them with:\n"
        f"  sudo apt-get update && sudo apt-get install -y {' '.join(packages)}"
    )
