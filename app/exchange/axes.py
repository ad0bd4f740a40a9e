"""Quaternions (x, y, z, w) and other tools' axes, for many samples at once."""

import numpy as np
from numpy.typing import ArrayLike

from ...capture.arrays import Array
from ...capture.geometry.sphere import to_points_deg
from ...capture.study.channels import POSE
from ...model.sheets.reading import Block

UNIT_TOLERANCE = 0.05
# Where an axis may point, by the letters of BIDS, on our axes: x right, y up, z back.
WAYS = {
    "R": (1, 0, 0),
    "L": (-1, 0, 0),
    "S": (0, 1, 0),
    "I": (0, -1, 0),
    "P": (0, 0, 1),
    "A": (0, 0, -1),
}
OUR_AXES, UNITY_AXES = "RSP", "RSA"


def rotated(quaternions: Array, vectors: ArrayLike) -> Array:
    axis, w = quaternions[..., :3], quaternions[..., 3:]
    twice = 2 * np.cross(axis, np.asarray(vectors))
    return np.asarray(vectors + w * twice + np.cross(axis, twice))


def directions_deg(vectors: Array, axes: str) -> Array:
    """Of vectors whose x, y and z point as the three letters say."""
    return to_points_deg(vectors @ np.array([WAYS[letter] for letter in axes]))


def facing_deg(quaternions: Array, axes: str) -> Array:
    """Where these orientations face, if the one without rotation faces ahead."""
    x, y, z, w = on_our_axes(quaternions, axes).T
    right, up, ahead = -2 * (x * z + w * y), 2 * (w * x - y * z), 1 - 2 * (x * x + y * y)
    level = np.sqrt(right * right + ahead * ahead)
    return np.asarray(np.degrees([np.arctan2(right, ahead), np.arctan2(up, level)]).T)


def upright_quaternions(points_deg: Array) -> Array:
    """On our axes: the orientations that face these points without roll."""
    yaw, pitch = np.radians(points_deg.astype(float) * (-0.5, 0.5)).T
    cos_yaw, sin_yaw, cos_pitch, sin_pitch = np.cos(yaw), np.sin(yaw), np.cos(pitch), np.sin(pitch)
    return np.column_stack(
        [cos_yaw * sin_pitch, sin_yaw * cos_pitch, -sin_yaw * sin_pitch, cos_yaw * cos_pitch]
    )


def oriented(points_deg: Array, roll_deg: Array) -> Array:
    """As `upright_quaternions`, with the head tilted to the left by `roll_deg`."""
    x, y, z, w = upright_quaternions(points_deg).T
    sin, cos = np.sin(np.radians(roll_deg / 2)), np.cos(np.radians(roll_deg / 2))
    return np.column_stack(
        [cos * x + sin * y, cos * y - sin * x, cos * z + sin * w, cos * w - sin * z]
    )


def on_our_axes(quaternions: Array, axes: str) -> Array:
    """Mirrored axes reverse every turn."""
    ways, matrix = np.array([WAYS[letter] for letter in axes]), np.eye(4)
    matrix[:3, :3] = ways * round(np.linalg.det(ways))
    return np.asarray(quaternions @ matrix)


def turned(quaternions: Array, turn_deg: float) -> Array:
    """To the right, about the vertical."""
    if not turn_deg:
        return quaternions
    _, sin, _, cos = upright_quaternions(np.array([[turn_deg, 0.0]]))[0]
    x, y, z, w = quaternions.T
    return np.column_stack(
        [cos * x + sin * z, cos * y + sin * w, cos * z - sin * x, cos * w - sin * y]
    )


def unit_rows(block: Block, names: list[str]) -> Array:
    """Quaternions, or vectors of any length, normalised. All zeros or all −1 mean lost tracking."""
    rows = block.vectors(*names)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    odd = np.flatnonzero((lengths == 0) | (rows[:, 0] == -1))
    lengths[odd[(lengths[odd] == 0) | (rows[odd] == -1).all(axis=1)]] = np.nan
    if len(names) == 4:
        reason = f"is no part of a quaternion: with {', '.join(names[1:])} its length is not 1"
        block.refuse(np.abs(lengths - 1) > UNIT_TOLERANCE, names[0], reason)
    return np.asarray(rows / lengths[:, None])


def pose_columns(poses: Array, turn_deg: float) -> Array:
    """Quaternion and position (n × 7), turned from the room's axes to the image's. NaN if lost."""
    turn = upright_quaternions(np.array([[turn_deg, 0.0]]))[0]
    quaternions = turned(poses["quaternion_xyzw"], turn_deg)
    columns = np.column_stack([quaternions, rotated(turn, poses["position_m"])])
    return np.where(poses["valid"][:, None], columns, np.nan).astype(np.float32)


def poses_of(time_s: Array, columns: Array) -> Array | None:
    """The reverse of `pose_columns`; None if no row has a pose."""
    poses = np.zeros(len(time_s), POSE)
    poses["time_s"], poses["valid"] = time_s, ~np.isnan(columns[:, :4] @ np.ones(4, np.float32))
    poses["quaternion_xyzw"], poses["position_m"] = columns[:, :4], columns[:, 4:]  # it may be NaN
    poses["quaternion_xyzw"][~poses["valid"]] = poses["position_m"][~poses["valid"]] = 0
    return poses if poses["valid"].any() else None
