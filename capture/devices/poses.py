"""Single orientations, in plain floats: at one per frame, arrays would cost ten times as much."""

from collections.abc import Sequence
from math import atan2, cos, degrees, hypot, radians, sin

Quaternion = tuple[float, float, float, float]  # x, y, z, w
Matrix = Sequence[Sequence[float]]  # by rows; takes head vectors to the world

UPRIGHT: Quaternion = (0.0, 0.0, 0.0, 1.0)


def direction_deg(quaternion: Quaternion, turn_deg: float = 0.0) -> tuple[float, float]:
    """The longitude, plus `turn_deg`, and the latitude that an orientation faces."""
    x, y, z, w = quaternion
    right, up, ahead = -2 * (x * z + w * y), 2 * (w * x - y * z), w * w + z * z - x * x - y * y
    lon_deg = (degrees(atan2(right, ahead)) + turn_deg + 180) % 360 - 180
    return lon_deg, degrees(atan2(up, hypot(right, ahead)))


def right_vector(quaternion: Quaternion, turn_deg: float = 0.0) -> tuple[float, float, float]:
    """Where the head's right side points, once `turn_deg` is added to its longitude."""
    x, y, z = (row[0] for row in to_matrix(quaternion))
    cosine, sine = cos(radians(turn_deg)), sin(radians(turn_deg))
    return x * cosine - z * sine, y, x * sine + z * cosine


def quaternion_facing(lon_deg: float, lat_deg: float) -> Quaternion:
    yaw, pitch = radians(-lon_deg / 2), radians(lat_deg / 2)
    return (
        cos(yaw) * sin(pitch),
        sin(yaw) * cos(pitch),
        -sin(yaw) * sin(pitch),
        cos(yaw) * cos(pitch),
    )


def to_quaternion(matrix: Matrix) -> Quaternion:
    """Works from the largest component, so that half turns are as exact as any other."""
    (a, b, c), (d, e, f), (g, h, i) = matrix[0][:3], matrix[1][:3], matrix[2][:3]
    multiples = (
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    )
    x, y, z, w = multiples[max(range(4), key=lambda row: multiples[row][row])]
    norm = hypot(x, y, z, w)
    return x / norm, y / norm, z / norm, w / norm


def to_matrix(quaternion: Quaternion) -> Matrix:
    x, y, z, w = quaternion
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        (2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    )
