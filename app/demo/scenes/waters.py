"""On the sea and under it."""

import numpy as np

from ..backdrop import Dome, Ridge
from ..canvas import Canvas
from ..props import architecture, nature, things
from ..sheet import facing, level, standing, upright


def _sail(canvas: Canvas, place: tuple[float, float, float], water: str, *colours: str) -> None:
    boat = upright(canvas, *place)
    things.sailboat(boat.stretched(1, -0.7).tinted(water, 0.4, 0.35), *colours)
    things.sailboat(boat, *colours)


def lighthouse_bay(canvas: Canvas) -> None:
    sky = Dome(canvas, {0: "#ffb98a", 9: "#f2949a", 26: "#9a7fc0", 52: "#4a5aa8", 90: "#2a3a80"})
    sky.halo(-44, 4, 52, "#ffc478", 1).mottle(("#5f66b5", "#f0a0b0", "#ffd0a0"), 0.75).as_sky()
    nature.sun(facing(canvas, -44, 5.5, 4), "#fff8dc", "#ff9f45")
    nature.clouds(canvas, 8, (5, 15), ("#ffd6bd", "#d98aa8"))
    for height, paint in ((7, ("#9a74ad", "#d990a3")), (4.5, ("#6a589a", "#9a70a0"))):
        hills = Ridge(canvas, height, height * 0.6, 12, 0.4)
        hills.latitudes_deg *= (0.25 - np.cos(np.radians(hills.longitudes_deg + 44))).clip(0, 1)
        hills.fill(paint, 0)
    cape = upright(canvas, 42, 0, 7)
    things.lighthouse(cape.at(-0.5, 0.85, 4.6))
    things.cabin(cape.at(1, 0.8, 0.85), "#fff0e0", "#b83a44", lit=True)
    cape.shape("-3.2,0 -2.5,.3 -2.1,.35 -1.6,.92 0,1 1.9,.86 2.6,.5 3.4,.35 4.4,0", "#5a3f6e")
    cape.shape("-1.2,0 -.7,.5 -.9,.95 0,1 1.9,.86 2.6,.5 3.4,.35 4.4,0", "#3d2f5c")
    nature.rock(
        upright(canvas, [10, 15, 84], 0.1, [1.2, 2, 1.6]).stretched(2), "#5a3f6e", "#3d2f5c"
    )
    Dome(canvas, {0: "#7a6aa8", 14: "#3f5596", 50: "#223d78", 90: "#1a3066"}).as_water(0.75)
    nature.glitter(canvas, -44, "#ffe6b0")
    _sail(canvas, (-12, -1.5, 6), "#7a6aa8", "#fff0e0", "#ffd9c2", "#3d2f5c")
    _sail(canvas, (-98, -7, 22), "#4a5596", "#fff4e6", "#f0483e", "#2a2450")
    _sail(canvas, (128, -5, 16), "#4a5596", "#ffc53d", "#fff4e6", "#c8303e")
    nature.birds(facing(canvas, -18, 22, 7), 8, "#45376e")
    architecture.paving(level(canvas, 0, 90).at(9.555, 0), (21, 2.1), (0.21, 9), "#6b4a5c")
    posts = standing(canvas, [[-1], [1]], [-18, -14, -10, -7, -4, -2, 0.88], 0.5)
    posts.rect(-0.11, -0.04, 0.22, 1, "#3f2d4d")
    posts.oval(0, 0.96, 0.11, 0.09, "#b8807a")


def palm_lagoon(canvas: Canvas) -> None:
    sky = Dome(canvas, {0: "#e8fbf7", 10: "#a3e3f5", 38: "#4ab0ee", 90: "#1f7fdb"})
    sky.mottle("#f0faff", 0.4, above=0.6).as_sky()
    nature.clouds(canvas, 13, (0.5, 5), ("#ffffff", "#cdeef7"))
    nature.clouds(canvas, 7, (14, 32), ("#ffffff", "#c2e4fa"))
    for longitude, size in ((-58, 10), (-76, 17), (78, 6)):
        island = upright(canvas, longitude, 0, size).stretched(1.2)
        nature.mountain(island, ("#3fa38a", "#7fd0b0"), ("#1f6b80", "#4aa8a0"), None)
    sea = Dome(canvas, {0: "#1580c4", 4: "#14a8d0", 13: "#2fd0d4", 32: "#8aeedb", 90: "#b0f5e0"})
    sea.mottle("#0f9ac0", 0.4, scale=(24, 40)).as_water(0.22)
    islet = upright(canvas, 22, -3, 18)
    islet.oval(0, 0, 1.3, 0.09, "#7fead9")
    islet.oval(0, 0.03, 1, 0.07, "#fff0c9")
    things.cabin(islet.at(0.25, 0.04, 0.5), "#ff7a4a", "#d9a85a")
    nature.palm(islet.at([-0.45, 0.7], 0.04, [1.15, 0.8]))
    _sail(canvas, (-30, -5, 19), "#14a8d0", "#ffffff", "#ff4f6b", "#1f3f80")
    _sail(canvas, (62, -2, 8), "#14a8d0", "#ffd23d", "#ffffff", "#e5483b")
    nature.shore(canvas, 5.6, "#ffffff", 0.13)
    nature.shore(canvas, 4.6, "#ffffff", 0.2)
    nature.shore(canvas, 3.95, "#ffffff", 0.85)
    nature.shore(canvas, 3.75, "#e8d6a8")
    nature.shore(canvas, 3.35, ("#fff0c9", "#f7dfae", "#eecb96"))
    nature.rock(nature.scattered(canvas, 200, (0, 5), 0.016, 3.2), "#fffaf0", "#d9b58a")
    for x, y in ((0.5, 1.0), (-1.5, 0.2)):
        level(canvas).at(x, y, 0.12, np.arange(5) * 72).shape("0,.35 1,0 0,-.35", "#ff8a5c")
    things.parasol(upright(canvas, 112, -28, 33), "#f5384f")
    shrubs = upright(canvas, [-172, -152, 172, -138], [-20, -21, -21, -24], [8, 6, 6, 4])
    nature.bushes(shrubs, "#1f8a5b", "#5fbd6b")
    nature.palm(upright(canvas, -128, -28, 64).stretched(-1))
    nature.palm(upright(canvas, [-118, 162], [-31, -23], [48, 56]))
    nature.birds(facing(canvas, 66, 21, 6), 5, "#ffffff")


def coral_reef(canvas: Canvas) -> None:
    rng = canvas.rng
    water = Dome(canvas, {0: "#0f6fa8", 22: "#1596c2", 52: "#3fc6dc", 90: "#c9fbf5"})
    shafts = np.interp(np.arange(1024), np.arange(0, 1024, 16), rng.random(64) ** 2, period=1024)
    water.wash("#a8f0f0", shafts * np.sin(np.radians(water.angle_deg * 2)) ** 2 * 0.3)
    ripples = np.exp(-((water.noise((120, 120), 0.2) * 3) ** 2))
    water.wash("#e8fffb", ripples * ((water.angle_deg - 34) / 90).clip(0)).as_sky()
    Ridge(canvas, 4, 7, 12, 0.5).fill(("#0f68a3", "#1273a8"), -8)
    far = Ridge(canvas, -3, 6, 12, 0.3).fill(("#0c5591", "#1578a8"), -16)
    spots = rng.uniform(-180, 180, 36)
    nature.kelp(
        upright(canvas, spots, far.latitude_at(spots) - 2, rng.uniform(8, 20, 36)), "#0d5f94"
    )
    Ridge(canvas, -11, 4, 14, 0.2).fill(("#0d4a80", "#1a7aa0"), -24)
    bed = Dome(canvas, {14: "#1f82a8", 30: "#4aa8b0", 60: "#86c4b5", 90: "#a3d0b5"})
    bed.wash("#e8fbdc", np.exp(-((bed.noise((150, 150), 0.2) * 3) ** 2)) * bed.angle_deg / 260)
    bed.as_ground(Ridge(canvas, -18, 2, 8))
    nature.rock(nature.scattered(canvas, 90, (0.3, 4), 0.035), "#6ba8b0", "#47869e")
    nature.whale(facing(canvas, -62, 17, 30).at(0, 0, 1, 7))
    things.submarine(facing(canvas, 32, 4, 16))
    for longitude, latitude, colour in (
        (-150, 8, "#bfe8f5"),
        (82, 26, "#0f6fa8"),
        (-8, 30, "#0f7fb0"),
    ):
        x, y = rng.normal(0, 1, (2, 45))
        school = facing(canvas, longitude, latitude, 8).at(x, y * 0.4 + x * 0.2, 0.25, 10)
        nature.fish(school, colour)
    for longitude, latitude, size in ((118, 12, 10), (133, 2, 7), (137, 22, 5)):
        nature.jellyfish(facing(canvas, longitude, latitude, size).at(0, 0, 1, -12), "#ff8fd0")
    for count, latitude, size, haze in ((13, -21, 9, 0.62), (7, -37, 19, 0.15)):
        for longitude in (np.arange(count) + rng.uniform(0, 0.5, count)) * 360 / count:
            patch = facing(canvas, longitude, latitude, size).tinted("#1a7aa8", haze)
            patch = patch.at(0, rng.normal(0, 0.15), rng.uniform(0.7, 1.1))
            nature.coral_garden(patch.stretched(rng.choice([-1, 1])))
    clowns = facing(canvas, -118, -3, 10).at([0, 1.2, -0.9], [0, -0.6, -0.75], [1.2, 0.8, 0.7])
    nature.fish(clowns, "#ff7a1f", "#ffffff")
    bubbles = facing(
        canvas, rng.normal(13, 1.6, 22), rng.uniform(6, 42, 22), rng.uniform(0.2, 0.7, 22)
    )
    bubbles.disc(0, 0, 1, "#d9fbff", 0.5)
