"""The heat maps' colour scales, for any colour vision."""

import cv2
import numpy as np

from ..arrays import Array, Pixels

LESS_NONE_MORE = np.array(
    [[70, 190, 255], [30, 90, 190], [8, 8, 12], [200, 90, 20], [255, 190, 70]]
)


def heat_colours(signed: bool = False) -> Array:
    """256 × RGB: inferno from cold to hot, or blue through black to orange for a difference."""
    if signed:
        stops = np.linspace(0, 255, len(LESS_NONE_MORE))
        return np.array([np.interp(range(256), stops, c) for c in LESS_NONE_MORE.T], np.uint8).T
    ramp = np.arange(256, dtype=np.uint8)[None]
    return np.asarray(cv2.applyColorMap(ramp, cv2.COLORMAP_INFERNO))[0, :, ::-1]


def with_heat(pixels: Pixels, heat: Array, opacity: float = 0.7, signed: bool = False) -> Pixels:
    """What the shader draws, for figures and movies, which are made without a display."""
    ramp = np.clip(np.abs(np.linspace(-1 if signed else 0, 1, 256)) / 0.3, 0, 1)[:, None]
    shares = opacity * (0.3 + 0.7 * ramp**2 * (3 - 2 * ramp))
    tints = np.rint(heat_colours(signed) * shares).astype(np.uint8)
    kept = np.rint(255 * (1 - shares)).astype(np.uint8)
    heat = np.clip(0.5 + heat / 2 if signed else heat, 0, 1).astype(np.float32)
    levels = cv2.convertScaleAbs(cv2.resize(heat, pixels.shape[1::-1]), alpha=255)
    dimmed = cv2.multiply(
        pixels, cv2.cvtColor(cv2.LUT(levels, kept), cv2.COLOR_GRAY2RGB), scale=1 / 255
    )
    tinted = cv2.LUT(cv2.cvtColor(levels, cv2.COLOR_GRAY2RGB), np.ascontiguousarray(tints[None]))
    return np.asarray(cv2.add(dimmed, tinted), np.uint8)
