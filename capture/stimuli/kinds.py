"""The four kinds of stimulus: on a sphere or a plane, still or moving."""

from typing import Literal, NamedTuple

Kind = Literal["panorama", "photo", "360-video", "clip"]


class Traits(NamedTuple):
    surface: Literal["sphere", "plane"]
    is_moving: bool
    noun: str


KINDS: dict[Kind, Traits] = {
    "panorama": Traits("sphere", False, "panorama"),
    "photo": Traits("plane", False, "photo"),
    "360-video": Traits("sphere", True, "360° video"),
    "clip": Traits("plane", True, "clip"),
}


def kind_with(surface: str, is_moving: bool) -> Kind:
    return next(kind for kind, traits in KINDS.items() if traits[:2] == (surface, is_moving))
