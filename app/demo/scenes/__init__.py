"""The demo's panoramas."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

from ....capture.arrays import Array
from ..canvas import Canvas
from . import buildings, landscapes, nights, waters


@dataclass(frozen=True)
class Scene:
    category: str
    paint: Callable[[Canvas], None]

    @property
    def name(self) -> str:
        return self.paint.__name__.replace("_", "-")

    def draw(self) -> Array:
        """The panorama as 2048×1024 RGB, the same every time."""
        canvas = Canvas(seed=crc32(self.name.encode()))
        self.paint(canvas)
        return canvas.finished()


SCENES = (
    Scene("Landscape", landscapes.balloon_valley),
    Scene("Landscape", landscapes.desert_road),
    Scene("Landscape", landscapes.alpine_lake),
    Scene("Sea", waters.lighthouse_bay),
    Scene("Sea", waters.palm_lagoon),
    Scene("Sea", waters.coral_reef),
    Scene("Night", nights.forest_camp),
    Scene("Night", nights.northern_lights),
    Scene("Night", nights.harbour_lights),
    Scene("Architecture", buildings.gallery),
    Scene("Architecture", buildings.town_square),
    Scene("Architecture", buildings.reading_room),
)
