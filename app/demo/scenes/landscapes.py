"""Open country."""

import numpy as np

from ..backdrop import Dome, Ridge
from ..canvas import Canvas
from ..props import nature, things
from ..sheet import facing, level, upright


def balloon_valley(canvas: Canvas) -> None:
    rng = canvas.rng
    sky = Dome(canvas, {0: "#ffd3a8", 10: "#f9b9ae", 26: "#b9b0dc", 52: "#6f93d6", 90: "#4a72bf"})
    sky.halo(-38, 9, 50, "#ffd9a0", 0.9).mottle(
        ("#b9c4f0", "#ffd9d2", "#ffe6cc"), 0.55, scale=(60, 22)
    ).as_sky()
    nature.sun(facing(canvas, -38, 11, 3.4), "#fffbe8", "#ffc880")
    nature.clouds(canvas, 8, (16, 26), ("#fff3e6", "#f7c0bd"))
    Ridge(canvas, 6, 5, 12, 0.7).fill(("#b79cc9", "#f2bfb8"), -3)
    Ridge(canvas, 2, 4, 10, 0.4).fill(("#8a84bd", "#dcb0b8"), -6)
    far = Ridge(canvas, -2, 3, 9, 0.05).fill(("#5f81a8", "#b0b0b0"), -11)
    nature.forest(far, 260, 1.7, "#5f7fa3")
    middle = Ridge(canvas, -6.5, 3, 8).fill(("#4f8f8a", "#a3b88f"), -17)
    nature.forest(middle, 110, 3, "#3f7a7d")
    near = Ridge(canvas, -11.5, 3, 7).fill(("#8fb562", "#4a8a5f"), -24)
    things.windmill(upright(canvas, 118, near.latitude_at(118) - 1, 21))
    things.cabin(upright(canvas, -108, near.latitude_at(-108) - 2, 8), "#e0483e", "#4a3a5c")
    spots = np.array([-172, -160, -123, -93, -20, -12, 62, 98, 140, 147])
    trees = upright(canvas, spots, near.latitude_at(spots) - 1.5, rng.uniform(6, 11, 10))
    nature.leafy_tree(trees, "#35705c", "#5f9b5f")
    meadow = Dome(canvas, {16: "#b5c96b", 30: "#74a655", 55: "#3f8050", 90: "#2a634a"})
    crest = Ridge(canvas, -18.5, 2.5, 6)
    meadow.mottle("#b5cf6b", 0.3, scale=(40, 40)).as_ground(crest)
    for brow, foot, paint in (
        (-28, -50, ("#7fb058", "#62a058")),
        (-42, -90, ("#468a50", "#2a6347")),
    ):
        Ridge(canvas, brow, 5, 4).fill(paint, foot)
    for colour in ("#35754c", "#7fb35c"):
        nature.grass(nature.scattered(canvas, 300, (0.4, 3.6), 0.06), colour)
    for colour in ("#fff3dc", "#ffd35c", "#f7a3b0"):
        nature.flowers(nature.scattered(canvas, 100, (0.4, 3.6), 0.08), colour, "#3a7a4f")
    for longitude, latitude, size, haze, colours in (
        (-8, 12, 5, 0.45, ("#7a4fc0", "#fff0d8")),
        (72, 9, 4, 0.5, ("#e5483b", "#fff0d8")),
        (165, 13, 7, 0.3, ("#2a7fd0", "#fff0d8")),
        (-140, 10, 4, 0.5, ("#ff9a2b", "#fff0d8")),
        (52, 20, 11, 0.15, ("#ff9a2b", "#7a3fa8")),
        (-78, 4, 22, 0.0, ("#12a3a8", "#fff0d8", "#ffc53d")),
        (22, 2, 33, 0.0, ("#e5303b", "#ff8a2b", "#ffd23d")),
    ):
        things.balloon(facing(canvas, longitude, latitude, size).tinted("#f0c0c0", haze), colours)
    nature.birds(facing(canvas, -118, 22, 5), 7, "#5a5080")


def desert_road(canvas: Canvas) -> None:
    sky = Dome(canvas, {0: "#ffc27a", 9: "#f7967a", 24: "#c9709a", 48: "#6a559e", 90: "#37397d"})
    sky.halo(-52, 6, 48, "#ffc878", 0.95).mottle(("#7a62b0", "#f08fa0", "#ffc59a"), 0.7).as_sky()
    nature.sun(facing(canvas, -52, 7.5, 4.6), "#fff6d6", "#ffa84a")
    Ridge(canvas, 1.8, 2.2, 14, 0.6).fill(("#c9758a", "#eda07f"), -1)
    for longitude, size, width in (
        (-150, 7, 2),
        (-80, 6, 1),
        (-24, 7, 1.6),
        (64, 6, 2),
        (150, 8, 1),
    ):
        nature.mesa(
            upright(canvas, longitude, -0.2, size), width, ("#b85f78", "#e08f7a"), "#8a4a78"
        )
    sand = Dome(canvas, {0: "#eda070", 8: "#dd8055", 35: "#b85a48", 90: "#8a4046"})
    sand.halo(-52, 0, 30, "#ffc27a", 0.7).mottle("#f0a068", 0.4, scale=(30, 70)).as_ground()
    for longitude, size, width in ((-118, 22, 1.2), (-93, 17, 0.42), (100, 27, 1), (127, 18, 0.4)):
        nature.mesa(
            upright(canvas, longitude, -1.2, size), width, ("#d9583f", "#c96a4f"), "#5c2a58"
        )
    road = level(canvas, 0, 8).at(-0.3, 0)
    along = np.concatenate([-np.geomspace(400, 0.5, 30), np.geomspace(0.5, 400, 30)])
    nature.grass(nature.scattered(canvas, 260, (1.3, 30), 0.16), "#8a5048")
    nature.rock(nature.scattered(canvas, 130, (1.3, 25), 0.05), "#d98a62", "#8a4446")
    for x, width, paint in (
        (0, 3.9, "#c9825f"),
        (0, 3.4, ("#a86a70", "#5f4260", "#453352", "#33284a")),
        ([-1.5, 1.5], 0.06, "#e0bfb0"),
    ):
        road.at(x, 0).line(np.outer(along, (0, 1)), width, paint)
    road.rect(-0.05, np.arange(-60, 60, 2.0) + 0.5, 0.09, 1, "#f5bd4f")
    for longitude, latitude, size in (
        (-30, -3, 6),
        (78, -4, 7),
        (150, -13, 28),
        (-72, -17, 24),
        (-150, -8, 16),
    ):
        nature.cactus(upright(canvas, longitude, latitude, size), "#2a6657", "#5fa065")
    things.camper(upright(canvas, 46, -12, 14), "#14b0b8")
    things.road_sign(upright(canvas, -14, -9, 16))
    nature.birds(facing(canvas, 52, 24, 6), 6, "#452a58")


def alpine_lake(canvas: Canvas) -> None:
    sky = Dome(canvas, {0: "#e6f5f5", 14: "#aadcf2", 42: "#58a6e6", 90: "#2f73cc"})
    sky.halo(-70, 38, 35, "#f5fbff", 0.6).mottle("#f0f8ff", 0.5, above=0.5).as_sky()
    nature.clouds(canvas, 8, (22, 40), ("#ffffff", "#cfe4f7"))
    nature.mountains(canvas, 15, 22, ("#9ab8de", "#cfe6f0"), ("#6f8fc9", "#b8d6ea"), "#f0f7ff")
    nature.mountains(canvas, 7, 35, ("#6a86b8", "#a3c6d9"), ("#34488f", "#7fa8c9"), "#ffffff")
    nature.forest(
        Ridge(canvas, 3, 2.5, 9, 0.1).fill(("#5a9ba0", "#8fc0b8"), -1), 330, 2.6, "#5496a0"
    )
    nature.forest(Ridge(canvas, 1, 1, 9).fill(("#5fa86b", "#3a7f62"), -1), 260, 5, "#2a6f6b")
    things.cabin(upright(canvas, -62, 0.1, 10), "#e0403a", "#3d3a52")
    nature.leafy_tree(upright(canvas, [-78, -48, 138], 0, [9, 7, 8]), "#e89a2b", "#ffc94a")
    Dome(canvas, {0: "#4fa8b8", 20: "#1f8aa8", 90: "#146b8a"}).as_water(0.85, 0.5)
    boat = upright(canvas, 28, -10, 11)
    things.canoe(boat.stretched(1, -0.8).tinted("#2a80a8", 0.4, 0.5))
    things.canoe(boat)
    nature.shore(canvas, 3.3, "#8fdcd9", 0.25)
    nature.shore(canvas, 2.95, "#d9d0ab")
    nature.shore(canvas, 2.75, ("#8fbd5a", "#4a9152", "#24614a"))
    for colour in ("#337a4f", "#74b05c"):
        nature.grass(nature.scattered(canvas, 420, (0.4, 4), 0.06, 2.4), colour)
    for colour in ("#fff8e8", "#b9a0f5"):
        nature.flowers(nature.scattered(canvas, 120, (0.4, 4), 0.07, 2.4), colour, "#2f734c")
    stones = upright(canvas, [-52, -43, 66], [-46, -50, -44], [7, 4, 5])
    nature.rock(stones, "#b0b8c0", "#7a86a0")
    shrubs = upright(canvas, [-136, -118, -92, 160, 92], [-25, -28, -33, -23, -34], [5, 6, 4, 5, 4])
    nature.bushes(shrubs, "#2f7a55", "#5fa85f")
    for longitude, latitude, size in ((-156, -25, 44), (170, -27, 50), (-176, -32, 66)):
        nature.pine(upright(canvas, longitude, latitude, size), "#24705a", "#17524d")
    nature.deer(upright(canvas, 124, -31, 30).stretched(-1), "#b8622f")
