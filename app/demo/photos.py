"""The demo's flat photos: views of one meadow, each in another direction."""

from ...capture.arrays import Pixels
from ...capture.render.camera import Camera
from ..reports.views import seen_through
from .backdrop import Dome, Ridge
from .canvas import Canvas
from .props import nature, things
from .sheet import facing, upright

LONGITUDES_DEG = {"meadow-camp": -120, "meadow-cottage": 0, "meadow-windmill": 120}
WIDTH_PX, ASPECT, FOV_DEG = 960, 4 / 3, 80


def draw_photos() -> dict[str, Pixels]:
    """By name, the same every time."""
    _meadow(canvas := Canvas(seed=0))
    return {
        name: seen_through(Camera.looking_at((lon, 0), FOV_DEG, ASPECT), canvas.pixels, WIDTH_PX)
        for name, lon in LONGITUDES_DEG.items()
    }


def _meadow(canvas: Canvas) -> None:
    Dome(canvas, {0: "#eaf6fb", 12: "#b0dcf5", 40: "#62aeee", 90: "#3a86dc"}).as_sky()
    nature.clouds(canvas, 12, (14, 28), ("#ffffff", "#d3e9fa"))
    Ridge(canvas, 5, 5, 14, 0.5).fill(("#8fa9cc", "#c9dde8"), -4)
    hills = Ridge(canvas, -1, 2.5, 9).fill(("#78aa78", "#9cc487"), -10)
    nature.forest(hills, 150, 3, "#4f8a6c")
    Dome(canvas, {5: "#a9cc73", 20: "#82b35e", 90: "#4f8f52"}).as_ground(Ridge(canvas, -7, 1, 6))
    nature.grass(nature.scattered(canvas, 400, (2, 9), 0.1), "#5f9b52")

    things.camper(upright(canvas, -140, -15, 15), "#f0a03a")
    things.tent(upright(canvas, -98, -16, 14), "#e0483e")
    things.campfire(upright(canvas, -116, -24, 8))
    things.person(upright(canvas, -124, -21, 15), "#2f6fd0")

    things.cabin(upright(canvas, -14, -12, 22), "#e0483e", "#4a3a5c")
    nature.leafy_tree(upright(canvas, 25, -13, 28), "#35705c", "#5f9b5f")
    nature.cat(upright(canvas, 9, -24, 8), "#2f2a3a")
    nature.birds(facing(canvas, -20, 20, 6), 5, "#3a4668")

    things.windmill(upright(canvas, 138, -10, 30))
    things.balloon(upright(canvas, 100, 6, 17), ("#7a4fc0", "#fff0d8"))
    nature.deer(upright(canvas, 108, -21, 12), "#8a5533")
