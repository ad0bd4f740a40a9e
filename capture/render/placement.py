"""Where a picture lies around the viewer."""

from dataclasses import dataclass

import numpy as np

from ..stimuli.layout import Layout
from ..surfaces.surface import Surface


@dataclass(frozen=True)
class Placement:
    """On the sphere or a part of it, or on a virtual screen straight ahead."""

    layout: Layout = Layout()  # noqa: RUF009
    half_size: tuple[float, float] | None = None  # of a flat picture, over its distance

    @classmethod
    def on(cls, surface: Surface, layout: Layout | None = None) -> "Placement":
        """A flat picture spans the angles that it has on its surface's screen."""
        if surface.surrounds:
            return cls(layout or Layout())
        edges_deg = surface.to_degrees(surface.to_points(np.array([(1, 0.5), (0.5, 0)])))
        right, top = np.tan(np.radians(edges_deg.diagonal())).tolist()
        return cls(half_size=(right, top))

    @property
    def wraps(self) -> bool:
        """Whether the picture's left and right edges meet."""
        return not self.half_size and self.layout.width == 1 and self.layout.tiles[0] == 1


WHOLE_SPHERE = Placement()
