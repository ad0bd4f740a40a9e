"""Writing PNG with ISA-L's deflate, which is several times as fast as zlib's."""

import struct

import numpy as np
from isal import isal_zlib

from ..arrays import Array

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GRAY, RGB = 0, 2  # colour types
UP = 2  # the filter by which a row holds its difference from the one above
INCH_M = 0.0254


def png_bytes(pixels: Array, dpi: float | None = None) -> bytes:
    """Of 8-bit pixels: height × width for gray, or height × width × RGB."""
    height, width = pixels.shape[:2]
    rows = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    colours = GRAY if pixels.ndim == 2 else RGB
    chunks = {b"IHDR": struct.pack(">IIBBxxx", width, height, 8, colours)}
    if dpi:
        chunks[b"pHYs"] = struct.pack(">IIB", round(dpi / INCH_M), round(dpi / INCH_M), 1)
    chunks |= {b"IDAT": isal_zlib.compress(filtered.data, 1), b"IEND": b""}
    parts = [SIGNATURE]
    for name, data in chunks.items():
        check = isal_zlib.crc32(data, isal_zlib.crc32(name))
        parts += [struct.pack(">I", len(data)), name, data, struct.pack(">I", check)]
    return b"".join(parts)
