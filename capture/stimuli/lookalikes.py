"""Pictures that have a sphere's shape, 2:1, and that only their content gives away."""

from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from ..arrays import Array, Pixels
from ..errors import SalScopeError
from ..reporting import report
from .layout import Fit

# "twins" are halves that are alike, and "vr180" twins whose outer edges do not meet.
Look = Literal["sphere", "twins", "vr180", "circles", "twin circles"]

SIZE_PX = (256, 128)
DARK = 24  # in levels of 255
LEAST_LIKENESS = 0.8  # the correlation of two eyes' pictures
LEAST_DETAIL = 1.5  # in levels: plainer halves are alike by chance
LEAST_JUMP = 1.5  # where the edges meet, in times the largest step between other columns


def look_of(pixels: Pixels) -> Look:
    small = np.asarray(Image.fromarray(pixels).resize(SIZE_PX, Image.Resampling.BOX), np.float32)
    left, right = np.hsplit(small, 2)
    height = len(small)
    radius = np.hypot(*(np.indices((height, height)) + 0.5 - height / 2)) / (height / 2)
    is_lit = np.stack([left, right]).max(axis=-1) > DARK
    rim = is_lit[:, (radius > 0.7) & (radius < 0.88)]
    if is_lit[:, radius > 1.1].mean() < 0.03 and rim.mean() > 0.6:
        return "twin circles" if _are_alike(left, right, radius < 0.85) else "circles"
    if not _are_alike(left, right, radius < 1):
        return "sphere"
    has_dark_sides = is_lit[..., [0, -1]].mean() < 0.03 and rim.mean() > 0.6
    return "vr180" if has_dark_sides or _has_seam(small) else "twins"


def fit_by_look(look: Look, asked: Fit | None, path: Path) -> Fit | None:
    """What a 2:1 picture's content makes of it, if anything. `--fit stretch` overrules that."""
    if asked in ("stretch", "180", "180-side-by-side") or look == "sphere":
        return None
    if look == "circles" and asked == "dual-fisheye":
        return asked
    if look in ("circles", "twin circles"):
        raise SalScopeError(
            f"{path} shows two fisheye circles, and does not say how wide its lenses are. Export "
            "it as equirectangular from the camera's software. Or give --fit dual-fisheye for a "
            "front and a back lens of exactly 180°, or --fit stretch if it is a whole sphere."
        )
    if look == "vr180":
        _tell(
            f"{path.name} shows one scene twice, so it is taken as VR180: the front half, in "
            "stereo. --fit stretch takes it as a whole sphere."
        )
        return "180-side-by-side"
    if asked == "side-by-side":
        return asked
    _tell(
        f"{path.name} is taken as a whole sphere, though its halves are alike. If they are two "
        "eyes' pictures, give --fit 180-side-by-side or side-by-side."
    )
    return None


def _tell(text: str) -> None:
    report("message", text=text, lasting=True)


def _are_alike(left: Array, right: Array, where: Array) -> bool:
    """In what changes along their rows, as sky and ground are alike in any panorama's halves."""
    one, other = (_detail(half, where) for half in (left, right))
    if min(one.std(), other.std()) < LEAST_DETAIL:
        return False
    return bool(np.corrcoef(one.ravel(), other.ravel())[0, 1] > LEAST_LIKENESS)


def _detail(half: Array, where: Array) -> Array:
    """In coarse cells, which the eyes' parallax hardly changes."""
    inside = where[..., None]
    means = (half * inside).sum(axis=1, keepdims=True) / inside.sum(axis=1, keepdims=True).clip(1)
    return np.asarray(((half - means) * inside).reshape(16, 8, 16, 8, 3).mean(axis=(1, 3)))


def _has_seam(pixels: Array) -> bool:
    """Whether it jumps from its right edge to its left, which a sphere does not."""
    steps = np.median(np.abs(pixels - np.roll(pixels, 1, axis=1)).max(axis=-1), axis=0)
    others = steps.reshape(2, -1)[:, 3:-3]  # the middle is the same jump
    return bool(steps[0] > LEAST_JUMP * max(others.max(), 1))
