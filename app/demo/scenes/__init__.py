"""The demo's panoramas."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

from ....capture.arrays import Array
from ..canvas import Canvas
from . import buildings, landscapes, nights, waters


@dataclass(frozen=True)
class Drawing:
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
    Drawing("Landscape", landscapes.balloon_valley),
    Drawing("Landscape", landscapes.desert_road),
    Drawing("Landscape", landscapes.alpine_lake),
    Drawing("Sea", waters.lighthouse_bay),
    Drawing("Sea", waters.palm_lagoon),
    Drawing("Sea", waters.coral_reef),
    Drawing("Night", nights.forest_camp),
    Drawing("Night", nights.northern_lights),
    Drawing("Night", nights.harbour_lights),
    Drawing("Architecture", buildings.gallery),
    Drawing("Architecture", buildings.town_square),
    Drawing("Architecture", buildings.reading_room),
)
