"""Rooms and streets."""

import numpy as np

from ..backdrop import Dome, Ridge
from ..canvas import Canvas
from ..props import architecture, nature, paintings, things
from ..sheet import Sheet, facing, level, rounded, upright, wall


def _room(canvas: Canvas, half_m: float, height_m: float, colours: list[str]) -> list[Sheet]:
    """The walls of a square room: ahead, right, behind and left."""
    walls = [wall(canvas, side * 90, half_m) for side in range(4)]
    for sheet, colour in zip(walls, colours, strict=True):
        sheet.rect(-half_m, 0, 2 * half_m, height_m, colour)
        sheet.rect(-half_m, [0, height_m - 0.16], 2 * half_m, 0.16, "#f2eadc")
    return walls


def gallery(canvas: Canvas) -> None:
    ceiling = level(canvas, 4.4)
    ceiling.rect(-5, -5, 10, 10, "#ddd6cc")
    ceiling.glow(0, 0, 6, "#ffffff", 0.35)
    ceiling.rect(-2.2, -2.2, 4.4, 4.4, "#a8a8b0")
    x, y = np.meshgrid(*[np.arange(-2.1, 2, 0.85)] * 2)
    ceiling.rect(x, y, 0.8, 0.8, ("#8fc6f0", "#dff2fc"))
    floor = level(canvas)
    architecture.paving(floor.at(0.125, 0), (10.5, 10), (0.25, 1.8), "#b07f55")
    floor.glow(0, 0, 5, "#fff0d8", 0.16)
    ahead, right, behind, left = _room(canvas, 5, 4.4, ["#24505c", "#cfc6b8", "#6e2f3d", "#cfc6b8"])
    for sheet, x, picture, width, height in (
        (ahead, -1.7, paintings.waves, 3.2, 2.0),
        (ahead, 2.4, paintings.portrait, 1.5, 2.0),
        (right, 0.6, paintings.circles, 3.0, 2.0),
        (behind, 2.3, paintings.sunflowers, 1.6, 2.0),
        (left, 0.8, paintings.blocks, 2.0, 2.0),
    ):
        sheet.glow(x, 2.5, 2.5, "#ffe6b8", 0.12 if sheet in (left, right) else 0.4)
        paintings.hang(sheet.at(x, 2.05), picture, width, height, "#d9b062")
        sheet.rect(x + width / 2 + 0.3, 1.2, 0.22, 0.14, "#fbf7ee")
    architecture.arch(behind.at(-2, 0), 2.1, 3.35, "#f2eadc")
    architecture.arch(behind.at(-2, 0), 1.8, 3.2, ("#5a4a52", "#a8907a"))
    architecture.potted_plant(upright(canvas, [47, -133], -14.5, 17))
    things.person(upright(canvas, 68, -20, 21.5), "#3f5a8a")
    architecture.bench(canvas, 0, 2.5, 2.2, "#b8484a")
    architecture.bench(canvas, -90, 2.7, 2.2, "#b8484a")


def town_square(canvas: Canvas) -> None:
    rng = canvas.rng
    sky = Dome(canvas, {0: "#fdeed6", 25: "#b5def0", 55: "#62aae6", 90: "#3f86d6"})
    sky.mottle("#fffaf0", 0.6).as_sky()
    nature.clouds(canvas, 7, (36, 50), ("#ffffff", "#d9e8f7"))
    ground = level(canvas)
    ground.rect(-22, -22, 44, 44, ("#e3cfb5", "#cdb09a", "#b89a8a"))
    x, y = np.meshgrid(*[np.arange(-17.5, 18) * 0.6 + 0.3] * 2)
    shades = np.where(np.hypot(x, y) < 10, rng.integers(3, size=x.shape), -1)
    for shade, colour in enumerate(("#e0cab0", "#d9c0a8", "#e6d3ba")):
        stones = shades == shade
        ground.at(0, 0, 1, 45).rect(x[stones] - 0.29, y[stones] - 0.29, 0.58, 0.58, colour)
    ground.at(0, 0, 1, np.arange(4) * 90).rect(-21, [2.55, 7.6], 42, 0.3, "#c49a82")
    colours = ["#e8b86b", "#d98f80", "#8fb8b0", "#f0dcc0", "#94a8cc", "#e0a070", "#b5bf8f"]
    awnings = {(0, 1): "#e5383b", (1, 5): "#12958a", (2, 2): "#f58a1f", (3, 3): "#2a6fd0"}
    for side, shadow in enumerate((0, 0.05, 0.22, 0.14)):
        street = wall(canvas, side * 90, 21).tinted("#5a5a9a", shadow)
        for lot, colour in enumerate(rng.permutation(colours)):
            house = street.at(6 * lot - 18, 0)
            architecture.town_house(
                house, 6, int(rng.integers(3, 5)), colour, awnings.get((side, lot))
            )
    architecture.clock_tower(wall(canvas, 0, 20).at(6, 0))
    nature.leafy_tree(upright(canvas, [-135, -47, 47, 133], -5.5, 24), "#3f8a5c", "#74b562")
    for side in (90, -90):
        string = wall(canvas, side, 9)
        flags = ("#e5483b", "#ffc53d", "#2fa394", "#fff6e8")
        architecture.garland(string, "-21,9 0,5.5 21,9", 64, flags, "-.22,0 0,-.6 .22,0")
    architecture.fountain(upright(canvas, -80, -15, 20))
    for longitude, latitude, coat in (
        (-22, -7, "#3f5a8a"),
        (-18, -7.2, "#c9604a"),
        (162, -8, "#4a7f6b"),
    ):
        things.person(upright(canvas, longitude, latitude, -1.08 * latitude), coat)
    seller = upright(canvas, 84, -14, 15)
    for colour in ("#e5303b", "#ffc53d", "#2a8fe0", "#f56fb0", "#2fbf7f") * 2:
        top = rng.normal([0.3, 1.5], 0.19)
        seller.line(np.array([(0.12, 0.6), top]), 0.003, "#fff6e8")
        seller.oval(top[0], top[1], 0.125, 0.15, colour)
    things.person(seller, "#7a3fa8")


def reading_room(canvas: Canvas) -> None:
    sky = Dome(canvas, {0: "#ffc98f", 10: "#f79a8f", 30: "#8a7fc4", 90: "#3a4a94"})
    sky.halo(19, 3, 30, "#ffd08a", 1).as_sky()
    nature.sun(facing(canvas, 19, 9, 2.8), "#fffbe8", "#ffb060")
    Ridge(canvas, 3, 4, 22, 0.6).fill(("#a87ab5", "#f0a8a0"), -6)
    nature.forest(Ridge(canvas, -4, 3, 14).fill(("#5a5596", "#8f70a8"), -20), 300, 4, "#55508f")
    view = canvas.pixels.copy()

    ceiling = level(canvas, 3.4)
    ceiling.rect(-4, -4, 8, 8, "#94796b")
    ceiling.glow(0, 0, 5, "#ffe0b0", 0.4)
    ceiling.rect(np.arange(-3.6, 4, 1.0) + 0.03, -4, 0.14, 8, "#6b4636")
    floor = level(canvas)
    architecture.paving(floor, (8.2, 8), (0.2, 1.6), "#80523a")
    rug = floor.at(0, 0.2)
    for inset, colour in ((0, "#d9c2a0"), (0.05, "#8a3a3d"), (0.33, "#c9955c"), (0.38, "#2f4f5c")):
        rug.rect(inset - 1.8, inset - 1.35, 3.6 - 2 * inset, 2.7 - 2 * inset, colour)
    diamond = "-1,0 0,1 1,0 0,-1"
    rug.at(np.linspace(-1.6, 1.6, 13), [[-1.16], [1.16]], 0.08).shape(diamond, "#d9c2a0")
    rug.at([[-1.61], [1.61]], np.linspace(-0.87, 0.87, 7), 0.08).shape(diamond, "#d9c2a0")
    motifs = rug.at(*np.meshgrid(np.linspace(-1.2, 1.2, 7), np.linspace(-0.75, 0.75, 5)))
    motifs.at(0, 0, 0.13).shape(diamond, "#3d626b")
    motifs.at(0, 0, 0.035).shape(diamond, "#b8906b")
    ahead, right, behind, left = _room(canvas, 4, 3.4, ["#3a5a58", "#34524f", "#3a5a58", "#34524f"])

    windows = ahead.at([-1.5, 0, 1.5], 0.6)
    architecture.arch(windows.at(0, -0.07), 1.44, 2.54, "#f2eadc")
    architecture.arch(windows, 1.3, 2.4, "#ff00ff")
    canvas.reveal(view, "#ff00ff")
    windows.rect([-0.015, -0.65], [0, 1.7], [0.03, 1.3], [2.4, 0.03], "#f2eadc")
    floor.glow(0, 2.8, 2, "#ffb070", 0.3)

    architecture.bookcase(left.at(-1.2, 0), 2.4)
    architecture.bookcase(left.at(1.4, 0), 2.4)
    right.rect(-1.1, 0, 2.2, 3.4, "#a88f80")
    architecture.arch(right, 1.3, 1.25, "#26161c")
    right.rect(-1.25, 1.4, 2.5, 0.12, "#5b3a2c")
    things.campfire(right.at(0, 0.1, 0.7).stretched(1.2, 0.85))
    floor.glow(3.2, 0, 1.8, "#ff8a33", 0.4)
    paintings.hang(right.at(0, 2.35), paintings.waves, 1.5, 1.0, "#d9b062")

    behind.glow(-1.9, 1.8, 2, "#ffc070", 0.6)
    paintings.hang(behind.at(0.2, 2.1), paintings.sunflowers, 0.95, 1.2, "#d9b062")
    lounge = wall(canvas, 180, 3.3)
    lounge.rect([-1.62, -1.8], 0, [0.04, 0.4], [1.6, 0.04], "#26161c")
    lounge.shape("-1.9,1.55 -1.3,1.55 -1.42,1.98 -1.78,1.98", "#ffe9b0")
    cushion = rounded("-1,0 -1,.5 -1,1 -.8,1 .8,1 1,1 1,.5 1,0 .8,0 -.8,0")
    lounge.rect([-0.8, 1.14], 0, 0.06, 0.2, "#26161c")
    lounge.at(0.2, 0.3).stretched(1.05, 0.7).shape(cushion, "#c9802f")
    lounge.at(0.2, 0.14).stretched(1.1, 0.36).shape(cushion, "#e8a23f")
    lounge.at([-0.9, 1.3], 0.14).stretched(0.14, 0.58).shape(cushion, "#d9913a")
    architecture.potted_plant(upright(canvas, [-43, 44], -17.5, [24, 19]))
    nature.cat(upright(canvas, 66, -27, 13), "#f0923a")
