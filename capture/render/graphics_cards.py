"""A laptop has two graphics cards, and a headset hangs on the fast one."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

from OpenGL import GL


def graphics_card() -> str:
    """Of the current context."""
    return str(GL.glGetString(GL.GL_RENDERER).decode())


def ask_for_fast_card() -> None:
    """Before the first context. Python cannot export NvOptimusEnablement, as games do."""
    if sys.platform == "win32":
        os.environ.setdefault("SHIM_MCCOMPAT", "0x800000001")
        with suppress(OSError):  # NVIDIA's driver gives its card to programs that use this library
            ctypes.WinDLL("nvapi64")


def wrong_card_advice(card: str) -> str:
    cure = "Start it with DRI_PRIME=1, or with prime-run on an NVIDIA card."
    if sys.platform == "win32":
        # A virtual environment's python.exe only starts the real one.
        programs = Path(sys.base_prefix, "python.exe")
        cure = (
            f"In Settings, under System, Display, Graphics, add {programs} and pythonw.exe beside "
            "it, and choose High performance for both. Then start SalScope again."
        )
    return f"SalScope draws on {card}, and the headset hangs on another graphics card. {cure}"
