"""After dark."""

import numpy as np

from ..backdrop import Dome, Ridge, stars
from ..canvas import Canvas, direction
from ..props import architecture, nature, things
from ..sheet import facing, level, standing, upright


def forest_camp(canvas: Canvas) -> None:
    sky = Dome(canvas, {0: "#5a6aa8", 12: "#34458a", 40: "#19225c", 90: "#0d1238"})
    across = sky.rays @ direction(-150, 42).astype(np.float32)
    dust = (1 + 0.28 * sky.noise((45, 45), 1.5)) * (sky.angle_deg / 25).clip(0, 1)
    sky.wash("#6a58b5", np.exp(-((across / 0.2) ** 2)) * dust * 0.5)
    sky.wash("#e0c2e8", np.exp(-((across / 0.07) ** 2)) * dust**2 * 0.2).as_sky()
    stars(canvas, 2200)
    nature.moon(facing(canvas, -58, 21, 5))
    nature.mountains(canvas, 11, 24, ("#2f3c7d", "#4a5a9a"), ("#171f55", "#3a488a"), "#8f9fd6")
    nature.forest(Ridge(canvas, 0, 2.5, 9).fill(("#24346e", "#354a85"), -9), 330, 4, "#24346e")
    nature.forest(Ridge(canvas, -5, 2, 8).fill(("#172652", "#22386b"), -15), 190, 9, "#172652")
    glade = Dome(canvas, {8: "#22405f", 35: "#172f48", 90: "#102238"})
    glade.mottle("#2a4f62", 0.4, scale=(40, 40)).as_ground(Ridge(canvas, -10, 1.5, 6))
    for colour in ("#0f2236", "#2a4f62"):
        nature.grass(nature.scattered(canvas, 330, (0.4, 7), 0.08), colour)
    spots = [-175, -160, -98, -86, 96, 108, 165]
    nature.pine(upright(canvas, spots, -15, [50, 36, 42, 30, 32, 47, 38]), "#122548", "#0b1838")
    level(canvas, 0, 14).glow(0, 3.6, 5, "#ff8a33", 0.6)
    things.tent(upright(canvas, 56, -16, 18), "#ff9a3c")
    things.tent(upright(canvas, -130, -14, 14).stretched(-1), "#2fc9b5")
    things.campfire(upright(canvas, 14, -22, 18))
    nature.deer(upright(canvas, 136, -13, 16).stretched(-1), "#8f9fd0")
    rng = canvas.rng
    flies = facing(canvas, rng.uniform(-180, 180, 26), rng.uniform(-20, -3, 26), 0.14)
    flies.glow(0, 0, 9, "#d0ff6b", 0.4)
    flies.disc(0, 0, 1, "#f5ffb8")


def northern_lights(canvas: Canvas) -> None:
    rng = canvas.rng
    sky = Dome(canvas, {0: "#2a6485", 14: "#173c6b", 45: "#101f4d", 90: "#0b1236"})
    turn = np.linspace(0, 2 * np.pi, sky.rays.shape[1], endpoint=False)
    for phase, hem_deg, colour in ((2.2, 31, "#3fd9d0"), (0.0, 19, "#5cffa8")):
        hem = hem_deg + 9 * np.sin(2 * turn + phase) + 3.5 * np.sin(5 * turn + 1 + 2 * phase)
        hem += 1.2 * np.sin(13 * turn)
        pleats = np.interp(turn, turn[::4], rng.random(len(turn) // 4), period=2 * np.pi)
        rise = ((sky.angle_deg - hem) / (0.85 + 0.3 * pleats)).astype(np.float32)
        strength = 0.6 - 0.4 * np.cos(turn + phase)
        sky.wash("#9a4fd9", np.exp(-(((rise - 17) / 10) ** 2)) * strength * 0.35)
        sky.wash(colour, np.exp(-rise.clip(0) / 9 - (rise.clip(None, 0) / 1.8) ** 2) * strength)
    sky.as_sky()
    stars(canvas, 1100)
    nature.mountains(canvas, 13, 19, ("#4f7ab0", "#4f8aad"), ("#14245c", "#1f4478"), "#b5e0ea")
    nature.forest(Ridge(canvas, -0.5, 2, 9).fill(("#6f9fc4", "#3f6aa0"), -9), 300, 3.4, "#1c3c66")
    drift = Ridge(canvas, -5.5, 2, 8).fill(("#92bcdb", "#4f78b0"), -16)
    nature.forest(drift, 70, 8, "#14305a")
    snow = Dome(canvas, {8: "#a8d0e6", 30: "#7fa3d4", 90: "#4f6cb0"})
    snow.as_ground(Ridge(canvas, -10.5, 2, 6))
    Ridge(canvas, -27, 4, 6).fill(("#9cc4e3", "#6689c4"), -52)
    Ridge(canvas, -43, 5, 4).fill(("#86abd9", "#5573b5", "#3f579e"), -90)
    nature.grass(nature.scattered(canvas, 400, (0, 5), 0.007), "#e3f7ff")
    for longitude, latitude, size in ((24, -13, 17), (-112, -10, 10)):
        level(canvas, 0, longitude).glow(0, 6, 3.2, "#ff7a1a", 0.25)
        things.cabin(upright(canvas, longitude, latitude, size), "#c8383e", "#e3f2ff", lit=True)
    pines = upright(
        canvas, [50, 60, -150, -165, 172], [-14, -17, -16, -20, -15], [24, 33, 28, 44, 30]
    )
    nature.pine(pines, "#1c4666", "#10294f")
    things.snowman(upright(canvas, -42, -20, 20))
    fir = upright(canvas, 118, -17, 30)
    nature.pine(fir, "#1a5c62", "#123f52")
    fir.glow(0, 0.45, 0.7, "#ffb84a", 0.35)
    heights = np.linspace(0.16, 0.88, 36)
    for index, colour in enumerate(("#ffd96b", "#ff6b7a", "#fff6e0")):
        y = heights[index::3]
        fir.disc(0.24 * (1 - y) * np.sin(y * 42), y, 0.012, colour)
    fir.at(0, 1, 0.06, np.arange(5) * 72).shape("-.35,0 0,1 .35,0", "#ffe98a")
    steps = np.arange(22)
    trail = level(canvas, 0, 18)
    trail.oval(
        0.09 * (-1) ** steps + 0.25 * np.sin(steps / 4),
        0.35 + steps * 0.27,
        0.04,
        0.09,
        "#3f5aa0",
        0.4,
    )


def harbour_lights(canvas: Canvas) -> None:
    rng = canvas.rng
    sky = Dome(canvas, {0: "#e0708f", 10: "#8a4a9a", 30: "#372f7d", 60: "#191c52", 90: "#10143d"})
    sky.mottle(("#2a2a6b", "#5a3f94", "#c9689a"), 0.5).as_sky()
    stars(canvas, 500)
    nature.moon(facing(canvas, 150, 27, 3.8))
    for place, colour in (
        ((-48, 30, 14), "#ffb83d"),
        ((-24, 24, 8), "#4fe0ff"),
        ((-70, 21, 7), "#ff5fa8"),
    ):
        things.firework(facing(canvas, *place), colour)
    for count, storey_deg, paint, windows in (
        (80, 0.55, ("#5f4494", "#a85a99"), "#d98fb0"),
        (56, 0.85, ("#262463", "#4a3380"), "#ffd98a"),
    ):
        for longitude in rng.permutation(count) * 360 / count - 180:
            downtown = np.exp(-(((longitude - 25) / 32) ** 2)) + 0.6 * np.exp(
                -(((longitude + 130) / 20) ** 2)
            )
            storeys = rng.uniform(4, 10) + rng.uniform(8, 34) * downtown + (storey_deg < 0.6) * 7
            block = upright(canvas, longitude + rng.normal(0, 1), 0, storey_deg)
            architecture.tower_block(block, int(rng.integers(5, 9)), storeys, paint, windows)
    things.ferris_wheel(upright(canvas, 98, 0.5, 27))
    Ridge(canvas, 0.6, 0.05, 9).fill("#191740", -1)
    upright(canvas, np.arange(-180, 180, 3.0), 0.9, 0.16).disc(0, 0, 1, "#fff0c2")
    Dome(canvas, {0: "#33296b", 25: "#191c52", 90: "#0d1236"}).as_water(0.85, 0.9)
    boat = upright(canvas, -100, -9, 18)
    for sheet in (boat.stretched(1, -0.7).tinted("#191c52", 0.4, 0.35), boat):
        things.sailboat(sheet, "#f5e6f0", "#3fd0d9", "#e5485f")
    architecture.paving(level(canvas), (2.1, 2.1), (0.191, 9), "#33264d")
    lanterns = standing(canvas, [[-0.9], [0.9]], [-0.9, 0.9], 0.24)
    lanterns.glow(0, 0.4, 2.4, "#ff9a3c", 0.5)
    lanterns.rect(-0.24, 0, 0.48, 1, things.LAMPLIGHT)
    lanterns.rect([-0.27, -0.02, 0.23], 0, 0.04, 1, "#1c1636")
    lanterns.shape("-.36,1 0,1.4 .36,1", "#1c1636")
