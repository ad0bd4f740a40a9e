"""The positions in a table's rows, as a `Direction` describes them."""

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.screen import Screen
from ...capture.geometry.sphere import to_points_deg, to_vectors, wrap_lon_deg
from ...model.sheets.reading import Block
from .axes import directions_deg, facing_deg, on_our_axes, oriented, unit_rows
from .mapping import Direction
from .traces import MOST_LON_DEG, Extent

LETTERS = {"right": "R", "left": "L", "up": "S", "ahead": "A", "back": "P"}
SLACK_DEG = 0.01  # rounding may take a value just past the image's edge
FLAGS = dict.fromkeys(("true", "valid", "yes", "ok", "wahr", "vrai"), np.inf)
FLAGS |= dict.fromkeys(("false", "invalid", "no", "falsch", "faux", ""), -np.inf)


def is_valid(block: Block, column: str | None, least: float = 1) -> Array:
    """By a column of numbers, or of words such as TRUE and INVALID."""
    if not column:
        return np.ones(len(block), bool)
    codes, texts = block.encoded(column)
    if all(text.lower() in FLAGS for text in texts):
        return np.asarray(np.array([FLAGS[text.lower()] for text in texts])[codes] >= least)
    return np.asarray(block.numbers(column) >= least)


def values_of(block: Block, given: Direction) -> Array:
    """Its horizontal and vertical ones, in their own unit."""
    names = given.columns()
    values = block.pixels(*names) if given.angle_unit == "pixels" else block.vectors(*names)
    if given.valid_column:
        values[~is_valid(block, given.valid_column, given.valid_from)] = np.nan
    return values


def on_sphere(
    block: Block, given: Direction, extent: Extent, width_px: Array
) -> tuple[Array, Array | None]:
    """Directions and, if they have a roll, quaternions. `width_px` is of each row's stimulus."""
    if given.direction == "angles":
        points_deg = _angles_deg(block, given, extent, given.width_px or width_px)
        if not given.roll_column:
            return points_deg, None
        roll = block.numbers(given.roll_column) * (1 if given.roll == "to the left" else -1)
        roll_deg = np.degrees(roll) if given.angle_unit == "radians" else roll
        return points_deg, oriented(points_deg, np.nan_to_num(roll_deg))
    axes = "".join(LETTERS[way] for way in str(given.axes).split(", "))
    rows = unit_rows(block, given.columns())
    if given.valid_column:
        rows[~is_valid(block, given.valid_column, given.valid_from)] = np.nan
    if given.direction == "vector":
        return directions_deg(rows, axes), None
    return facing_deg(rows, axes), on_our_axes(rows, axes)


def between_eyes(gazes: list[Array], *, are_angles: bool) -> Array:
    """Lost while either is, since a jump to the other would be a saccade, unless one always is."""
    tracked = [gaze for gaze in gazes if not np.isnan(gaze).all()] or gazes
    if len(tracked) == 1:
        return tracked[0]
    if are_angles:
        return to_points_deg(np.mean([to_vectors(gaze) for gaze in tracked], axis=0))
    return np.asarray(np.mean(tracked, axis=0))


def on_plane(values: Array, given: Direction, size_px: tuple[int, int], screen: Screen) -> Array:
    """A flat picture's pixels, from `values_of` or from the directions in which it was seen."""
    if not given.is_on_picture:
        right_cm = screen.distance_cm * np.tan(np.radians(values[:, 0]))
        down_cm = -np.hypot(right_cm, screen.distance_cm) * np.tan(np.radians(values[:, 1]))
        from_centre_px = np.column_stack([right_cm, down_cm]) / screen.cm_per_px(size_px)
        return np.asarray(from_centre_px + np.divide(size_px, 2))
    width_px = given.width_px or size_px[0]
    whole_px = np.array([width_px, given.height_px or width_px * size_px[1] / size_px[0]])
    shares = values / whole_px if given.angle_unit == "pixels" else values.astype(float)
    for axis, words in enumerate((given.horizontal, given.vertical)):
        way, _, start = str(words).split()
        shares[:, axis] += 0.5 * (start in ("centre", "horizon"))
        if way in ("left", "up"):
            shares[:, axis] = 1 - shares[:, axis]
    return Screen(whole_px[0], whole_px[1], 1).to_clip_px(shares, size_px)


def _angles_deg(block: Block, given: Direction, extent: Extent, width_px: Array | int) -> Array:
    names, unit, values = given.columns(), given.angle_unit, values_of(block, given)
    if unit == "degrees":
        extent.add(values)
    elif unit == "pixels":
        values = values * 360 / np.reshape(width_px, (-1, 1))
    else:
        values = np.degrees(values) if unit == "radians" else values * (360, 180)
    across_deg, along_deg = values.T
    way, _, start = str(given.horizontal).split()
    most_deg = 360 + SLACK_DEG if given.is_on_picture else MOST_LON_DEG
    block.refuse(np.abs(across_deg) > most_deg, names[0], f"is too large for {unit}")
    lon_deg = across_deg * (1 if way == "right" else -1) + 180 * (start == "edge")

    way, _, start = str(given.vertical).split()
    if start == "horizon" and not given.is_on_picture:  # Unity writes −10° as 350°
        along_deg = np.where((along_deg >= 270) & (along_deg <= 360), along_deg - 360, along_deg)
    lat_deg = along_deg * (1 if way == "up" else -1) + {"top": 90, "bottom": -90}.get(start, 0)
    reason = f"lies beyond the pole, in {unit} {given.vertical}"
    block.refuse(np.abs(lat_deg) > 90 + SLACK_DEG, names[1], reason)
    return np.column_stack([wrap_lon_deg(lon_deg), lat_deg.clip(-90, 90)])
