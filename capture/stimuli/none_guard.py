"""Keeps Python 3.11 from aborting after some tens of thousands of decoded frames.

PyAV 19.2 drops about five references to None for each frame. It allows for that in the upper half
of None's count, but PySide6 6.12 reads only the lower 32 bits, and frees None when they reach 0.
"""

import ctypes
import sys

IMMORTAL = 3 << 30  # the count that later Pythons give None


def keep_none_alive() -> None:
    if sys.version_info < (3, 12):
        ctypes.c_ssize_t.from_address(id(None)).value += IMMORTAL
