"""Pictures that have a sphere's shape, 2:1, and that only their content gives away."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from ..arrays import Array, Pixels
from ..errors import SalScopeError
from ..reporting import report
from .layout import FIT_LAYOUTS, Fit, Layout

SIZE_PX = (512, 256)  # that serves best
DARK, NOISE = 24, 3  # in levels of 255
LEAST_LIKENESS = 0.8  # the correlation of two eyes' pictures
LEAST_DETAIL = 1.5  # in levels: plainer halves are alike by chance
MOST_TINT = 20  # in levels, between the eyes' mean colours. Halves of one gradient differ by more
LEAST_JUMP = 1.5  # where the edges meet, in times the steps between other columns
LENSES_DEG = np.arange(184, 231)  # that are tried; a narrower one has no overlap to speak of
MOST_MISMATCH = 0.25  # of the lenses' overlap, in times that at a typical wrong angle


@dataclass(frozen=True)
class Look:
    """Twins are halves that are alike. They are VR180 if their outer edges clearly do not meet."""

    kind: Literal["sphere", "twins", "vr180", "circles"]
    lens_deg: float | None = None  # if the circles are a front and a back that overlap


def look_of(pixels: Pixels) -> Look:
    image = Image.fromarray(pixels)
    small = image.resize((128, 64), Image.Resampling.BOX)
    halves, radius = np.stack(np.hsplit(np.asarray(small.convert("L")), 2)), _radii(64)
    corners, rim = halves[:, radius > 1.1], halves[:, (radius > 0.7) & (radius < 0.88)]
    black = np.percentile(corners, 97)
    if black < DARK and np.mean(rim > black + NOISE) > 0.6:
        circles = np.asarray(image.resize(SIZE_PX), np.float32)
        return Look("circles", None if _lies_on_its_side(circles) else _lens_deg(circles))
    if not _has_twin_halves(small):
        return Look("sphere")
    if halves[..., [0, -1]].max() < DARK < np.median(rim):  # a mask around each eye's picture
        return Look("vr180")
    steps = _steps(np.asarray(image.resize((256, 128), Image.Resampling.BOX), np.float32))
    seam, others = steps[0] / LEAST_JUMP, steps.reshape(2, -1)[:, 3:-3]
    if seam > max(others.max(), 1):
        return Look("vr180")
    return Look("twins" if seam >= np.percentile(others, 75) else "sphere")


def layout_by_look(look: Look, asked: Fit | None, path: Path) -> Layout | None:
    """What its content makes of a 2:1 picture, if anything. `--fit stretch` overrules that."""
    if asked == "stretch" or look.kind == "sphere":
        return None
    if look.kind == "vr180":
        _tell(path, "shows one scene twice, so it is taken as VR180: the front half, in stereo")
        return FIT_LAYOUTS["180-side-by-side"]
    if look.lens_deg:
        lenses = f"two fisheye lenses of {look.lens_deg:.0f}°, with the front on the left"
        _tell(path, f"is unwrapped as the picture of {lenses}")
        return Layout(lens_deg=look.lens_deg)
    if look.kind == "circles":
        raise SalScopeError(
            f"{path} shows two fisheye circles, which do not join into an upright sphere. Export "
            "it as equirectangular from the camera's software, or give --fit stretch if it is that."
        )
    if asked == "side-by-side":
        return FIT_LAYOUTS[asked]
    text = f"{path.name} is taken as a whole sphere, though its halves are alike."
    advice = "If they are two eyes' pictures, give --fit 180-side-by-side or side-by-side."
    report("message", text=f"{text} {advice}", lasting=True)
    return None


def _tell(path: Path, what: str) -> None:
    report("message", text=f"{path.name} {what}. --fit stretch takes it as it is.", lasting=True)


def _radii(side: int) -> Array:
    """Of a square's cells, from its centre; 1 at its sides."""
    return np.asarray(np.hypot(*(np.indices((side, side)) + 0.5 - side / 2)) / (side / 2))


def _has_twin_halves(image: Image.Image) -> bool:
    """By coarse cells, which parallax hardly changes, and along rows, as any sky is on top."""
    cells = np.asarray(image.resize((32, 16), Image.Resampling.BOX), np.float32)
    tint = np.abs(np.subtract(*np.hsplit(cells, 2)).mean(axis=(0, 1))).max()
    one, other = (half - half.mean(axis=1, keepdims=True) for half in np.hsplit(cells, 2))
    if tint > MOST_TINT or min(one.std(), other.std()) < LEAST_DETAIL:
        return False
    return bool(np.mean(one * other) > LEAST_LIKENESS * one.std() * other.std())


def _steps(pixels: Array) -> Array:
    """How much each column differs from the one before. The first is across the seam."""
    return np.asarray(np.median(np.abs(pixels - np.roll(pixels, 1, axis=1)).max(axis=-1), axis=0))


def _lies_on_its_side(circles: Array) -> bool:
    """As some cameras' sensors do: upright, sky and ground differ more than left and right."""
    quarters = circles.reshape(2, len(circles) // 2, 4, -1, 3).mean(axis=(1, 3))
    sky, ground = quarters.mean(axis=1)
    left, right = quarters[:, [0, 3]].mean(axis=(0, 1)), quarters[:, [1, 2]].mean(axis=(0, 1))
    return bool(np.linalg.norm(left - right) > 0.7 * np.linalg.norm(sky - ground))


def _lens_deg(pixels: Array) -> float | None:
    """The angle of view at which both lenses show the same, all round at 90° from their axes."""
    import cv2

    half_px, around = len(pixels) / 2, np.linspace(0, 2 * np.pi, 360, endpoint=False)
    radii_px = half_px * 180 / LENSES_DEG[:, None]
    across, down = (np.asarray(radii_px * f(around), np.float32) for f in (np.cos, np.sin))
    front, back = (
        cv2.remap(pixels, centre_px + offsets - 0.5, half_px + down - 0.5, cv2.INTER_LINEAR)
        for centre_px, offsets in ((half_px, across), (3 * half_px, -across))
    )
    mismatch = np.mean((front - back) ** 2, axis=(1, 2))
    best = int(mismatch.argmin())
    if mismatch[best] >= MOST_MISMATCH * np.median(mismatch):
        return None
    return float(LENSES_DEG[best]) if best else 180.0
