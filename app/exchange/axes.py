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
    ahead = np.array([WAYS[letter] for letter in axes]) @ WAYS["A"]
    return directions_deg(rotated(quaternions, ahead), axes)


def upright_quaternions(points_deg: Array) -> Array:
    """On our axes: the orientations that face these points without roll."""
    yaw, pitch = np.radians(points_deg.astype(float) * (-0.5, 0.5)).T
    cos_yaw, sin_yaw, cos_pitch, sin_pitch = np.cos(yaw), np.sin(yaw), np.cos(pitch), np.sin(pitch)
    return np.column_stack(
        [cos_yaw * sin_pitch, sin_yaw * cos_pitch, -sin_yaw * sin_pitch, cos_yaw * cos_pitch]
    )


def unit_rows(block: Block, names: list[str]) -> Array:
    """Quaternions or direction vectors, normalised. All zeros or all −1 mean lost tracking."""
    rows = block.vectors(*names)
    rows[(rows == 0).all(axis=1) | (rows == -1).all(axis=1)] = np.nan
    lengths = np.linalg.norm(rows, axis=1)
    kind = "quaternion" if len(names) == 4 else "direction"
    reason = f"is no part of a {kind}: with {', '.join(names[1:])} its length is not 1"
    block.refuse(np.abs(lengths - 1) > UNIT_TOLERANCE, names[0], reason)
    return np.asarray(rows / lengths[:, None])


def pose_columns(poses: Array, turn_deg: float) -> Array:
    """Quaternion and position (n × 7), turned from the room's axes to the image's. NaN if lost."""
    turn = upright_quaternions(np.array([[turn_deg, 0.0]]))[0]
    _, sin, _, cos = turn
    x, y, z, w = poses["quaternion_xyzw"].T
    turned = [cos * x + sin * z, cos * y + sin * w, cos * z - sin * x, cos * w - sin * y]
    columns = np.column_stack([*turned, rotated(turn, poses["position_m"])])
    return np.where(poses["valid"][:, None], columns, np.nan).astype(np.float32)


def poses_of(time_s: Array, columns: Array) -> Array | None:
    """The reverse of `pose_columns`; None if no row has a pose."""
    poses = np.zeros(len(time_s), POSE)
    poses["time_s"], poses["valid"] = time_s, ~np.isnan(columns).any(axis=1)
    poses["quaternion_xyzw"], poses["position_m"] = np.split(np.nan_to_num(columns), [4], axis=1)
    return poses if poses["valid"].any() else None
