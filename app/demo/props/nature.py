"""Clouds, mountains, plants and animals."""

import numpy as np

from ....capture.arrays import Array
from ..backdrop import Ridge
from ..canvas import Canvas, Paint, mix
from ..sheet import EYE_M, Sheet, bend, facing, level, points, rounded, upright, xy


def sun(sheet: Sheet, colour: str, halo: str) -> None:
    sheet.glow(0, 0, 5, halo, 0.16)
    sheet.disc(0, 0, 1, colour)


def moon(sheet: Sheet) -> None:
    sheet.glow(0, 0, 5, "#8fa8e8", 0.6)
    sheet.disc(0, 0, 1, ("#fffbe9", "#efe6cf"))
    craters = [-0.35, 0.3, 0.1, -0.45, 0.55], [0.35, 0.1, -0.5, -0.25, 0.5]
    sheet.disc(*craters, [0.22, 0.28, 0.17, 0.1, 0.09], "#ddd6c6", 0.7)


def clouds(canvas: Canvas, count: int, latitudes_deg: tuple[float, float], paint: Paint) -> None:
    """Flat-bottomed heaps of cloud all round, smaller towards the horizon."""
    rng = canvas.rng
    arc = np.linspace(0, np.pi, 18)
    for longitude in (np.arange(count) + rng.random(count) * 0.7) * 360 / count:
        latitude = rng.uniform(*latitudes_deg)
        x = np.linspace(-1, 1, 7) + rng.normal(0, 0.06, 7)
        radius = (0.62 - 0.42 * np.abs(x + rng.normal(0, 0.2))) * rng.uniform(0.6, 1.15, 7)
        puffs = xy(x[:, None] + np.outer(radius, np.cos(arc)), np.outer(radius, np.sin(arc)))
        facing(canvas, longitude, latitude, 5 + latitude * 0.2).shape(puffs, paint, 0.92)


def mountain(sheet: Sheet, rock: Paint, shade: Paint, snow: str | None) -> None:
    rng = sheet.canvas.rng
    heights = np.linspace(1, 0, 9)
    fall = (1 - heights) ** 1.2
    left, right, spine = (
        xy(fall * spread + rng.normal(0, jitter, 9) * (heights < 1), heights)
        for spread, jitter in ((-rng.uniform(1.2, 1.7), 0.04), (1.5, 0.04), (0.25, 0.07))
    )
    sheet.shape(np.vstack([left[::-1], right]), rock)
    if snow:
        hem = np.linspace(right[3], left[3], 11)[1:-1]
        hem[:, 1] += rng.uniform(0.02, 0.12, 9) * (-1) ** np.arange(1, 10)
        sheet.shape(np.vstack([left[3::-1], right[:4], hem]), snow)
    sheet.shape(np.vstack([spine[::-1], right]), shade, 0.42)


def mountains(
    canvas: Canvas, count: int, height_deg: float, rock: Paint, shade: Paint, snow: str | None
) -> None:
    rng = canvas.rng
    for place in rng.permutation(count):
        longitude = (place + rng.random() * 0.7) * 360 / count
        sheet = upright(canvas, longitude, -0.2, height_deg * rng.uniform(0.55, 1.1))
        mountain(sheet, rock, shade, snow)


def mesa(sheet: Sheet, width: float, rock: Paint, shade: str) -> None:
    sheet = sheet.stretched(width)
    east = ".5,.97 .56,.8 .58,.46 .8,.26 1.4,0"
    west = "-1.4,0 -.85,.22 -.6,.44 -.56,.86 -.48,.9 -.45,1 -.1,1.02 -.06,.95 .04,.95 .08,1"
    sheet.shape(f"{west} {east}", rock)
    sheet.shape(f".45,0 .3,.25 .22,.47 .27,.7 .2,.99 {east}", shade, 0.5)
    gullies = sheet.at([-0.4, -0.22, -0.02, 0.1], 0.45, [0.4, 0.5, 0.46, 0.3])
    gullies.shape("-.07,0 0,1 .06,.04", shade, 0.35)
    sheet.shape("-.6,.44 .58,.46 .63,.41 -.66,.39", shade, 0.25)


_PINE_SIDE = points(
    "0,1 .07,.82 .035,.83 .125,.64 .07,.655 .175,.45 .1,.47 .225,.27 .13,.29 .27,.09 .025,.12 "
    ".025,-.02 0,-.02"
)


def pine(sheet: Sheet, colour: str, shade: str | None = None) -> None:
    if shade:
        sheet.oval(0, -0.015, 0.16, 0.018, shade, 0.3)
    sheet.shape(np.vstack([_PINE_SIDE, _PINE_SIDE[::-1] * (-1, 1)]), colour)
    if shade:
        sheet.shape(_PINE_SIDE, shade)


def forest(ridge: Ridge, count: int, height_deg: float, colour: str) -> None:
    """Pines along a ridge, in thick and thin stands."""
    rng = ridge.canvas.rng
    longitudes = rng.choice(rng.uniform(-180, 180, 22), count) + rng.normal(0, 8, count)
    heights = height_deg * rng.uniform(0.5, 1.1, count)
    feet = ridge.latitude_at(longitudes) - heights * 0.18
    pine(upright(ridge.canvas, longitudes, feet, heights), colour)


def leafy_tree(sheet: Sheet, leaves: str, light: str, trunk: str = "#4a3340") -> None:
    sheet.oval(0, 0, 0.36, 0.035, "#1c2a30", 0.2)
    sheet.shape("-.04,0 -.02,.3 -.14,.5 0,.37 .13,.52 .025,.28 .04,0", trunk)
    x, y = [-0.24, 0.24, 0, -0.12, 0.14], [0.56, 0.57, 0.62, 0.77, 0.79]
    sheet.disc(x, y, [0.17, 0.18, 0.2, 0.19, 0.19], leaves)
    sheet.disc([-0.13, -0.28, 0.05], [0.8, 0.6, 0.86], [0.145, 0.11, 0.1], light)


def palm(sheet: Sheet, leaves: str = "#1f8a5b", trunk: str = "#8a6244") -> None:
    sheet.oval(0.06, 0, 0.2, 0.018, trunk, 0.2)
    sheet.line(bend("0,0 0,.5 .2,.85"), np.linspace(0.06, 0.028, 16), trunk)
    along = np.linspace(0, 1, 24)
    width = 0.085 * np.sin(np.pi * along**0.8) * (1 - 0.45 * (np.arange(24) % 2))
    for index, angle in enumerate(np.radians([-25, 205, 10, 170, 40, 140, 70, 108])):
        x, y = 0.42 * np.cos(angle), 0.36 * np.sin(angle)
        frond = bend([(0, 0), (x * 0.55, y * 0.75 + 0.1), (x * 1.1, y - 0.12)], 24)
        sheet.at(0.2, 0.85).line(frond, width, mix(leaves, "#b5e26b", index * 0.05))
    sheet.disc([0.175, 0.22], [0.82, 0.815], 0.024, "#54392b")


def cactus(sheet: Sheet, colour: str, light: str) -> None:
    sheet.oval(0.1, 0, 0.25, 0.025, "#40203a", 0.3)
    for paint, width, shift in ((colour, 0.11, 0.0), (light, 0.025, -0.025)):
        part = sheet.at(shift, 0)
        part.line("0,0 0,.94", width * 1.2, paint)
        part.line([bend("0,.36 -.27,.32 -.23,.68"), bend("0,.5 .25,.46 .22,.8")], width, paint)
        part.disc([0, -0.23, 0.22], [0.94, 0.68, 0.8], np.array([0.6, 0.5, 0.5]) * width, paint)


def rock(sheet: Sheet, colour: str, shade: str) -> None:
    sheet.shape("-1,0 -.8,.45 -.3,.8 .35,.72 .85,.35 1,0 .2,-.1", colour)
    sheet.shape("-.3,.8 .35,.72 .85,.35 1,0 .2,-.1 .15,.4", shade)


def scattered(
    canvas: Canvas,
    count: int,
    reach_m: tuple[float, float],
    height_m: float,
    island_m: float = np.inf,
) -> Sheet:
    """Places for small things on the ground between two distances, and within a `shore`."""
    rng = canvas.rng
    longitude_deg = rng.uniform(-180, 180, count)
    steepest, flattest = np.sin(np.arctan2(EYE_M, reach_m))
    dip = np.arcsin(rng.uniform(flattest, steepest, count))
    size_deg = np.degrees(height_m * rng.uniform(0.6, 1.2, count) * np.sin(dip) / EYE_M)
    dry = EYE_M / np.tan(dip) < island_m * _coastline(np.radians(longitude_deg))
    return facing(canvas, longitude_deg[dry], -np.degrees(dip[dry]), size_deg[dry])


def grass(sheet: Sheet, colour: str) -> None:
    sheet.shape("-.15,0 -.5,.7 -.06,.2 0,1 .08,.2 .45,.8 .16,0", colour)


def flowers(sheet: Sheet, petals: str, stem: str) -> None:
    sheet.shape("-.02,0 0,1 .02,0", stem)
    turn = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    radius = 0.13 + 0.04 * np.cos(5 * turn)
    sheet.shape(xy(radius * np.cos(turn), 1 + radius * np.sin(turn)), petals)


def glitter(canvas: Canvas, longitude_deg: float, colour: str) -> None:
    """The path of a low sun on water."""
    rng = canvas.rng
    depth_deg = 0.4 + 26 * rng.random(170) ** 1.8
    longitudes = longitude_deg + rng.normal(0, 1.6 + depth_deg * 0.13)
    size_deg = (0.7 + depth_deg * 0.09) * rng.uniform(0.4, 1.3, 170)
    upright(canvas, longitudes, -depth_deg, size_deg).shape("-1,0 0,.07 1,0 0,-.07", colour, 0.8)


def shore(canvas: Canvas, radius_m: float, paint: Paint, opacity: float = 1.0) -> None:
    """An island underfoot, with a bay ahead. Islands of different sizes nest."""
    turn = np.linspace(0, 2 * np.pi, 240, endpoint=False)
    outline = xy(np.sin(turn), np.cos(turn)) * _coastline(turn)[:, None] * radius_m
    level(canvas).shape(outline, paint, opacity)


def _coastline(turn: Array) -> Array:
    return np.asarray(1 - 0.6 * np.cos(turn) + 0.03 * np.cos(3 * turn) + 0.012 * np.sin(7 * turn))


def bushes(sheet: Sheet, colour: str, light: str) -> None:
    arc = np.linspace(0, np.pi, 16)
    dome = xy(np.cos(arc), np.sin(arc))
    sheet.at([-0.8, 0, 0.85], 0, [0.65, 1, 0.55]).shape(dome, light)
    sheet.at([-0.72, 0.1, 0.9], -0.02, [0.56, 0.9, 0.5]).shape(dome, colour)


def birds(sheet: Sheet, count: int, colour: str) -> None:
    rng = sheet.canvas.rng
    x, y = rng.normal(0, 1, count), rng.normal(0, 0.35, count)
    flock = sheet.at(x, y, rng.uniform(0.12, 0.24, count), rng.normal(0, 14, count))
    flock.shape(rounded("-1,.1 -1,.1 -.5,.55 0,.1 .5,.55 1,.1 1,.1 .5,.3 0,-.25 -.5,.3"), colour)


def deer(sheet: Sheet, colour: str) -> None:
    body = "-.4,.55 0,.54 .2,.58 .25,.8 .33,.82 .47,.72 .34,.68 .32,.4 .1,.33 -.36,.34"
    sheet.shape(rounded(body), colour)
    legs = sheet.at([-0.31, -0.23, 0.15, 0.22], 0.45, 1, [-6, 5, -3, 6])
    legs.shape("-.045,0 -.012,-.45 .012,-.45 .04,0", colour)
    antlers = [bend("0,0 -.18,.08 -.15,.3"), bend("0,0 .14,.1 .1,.3"), bend("0,0 -.06,.1 -.04,.22")]
    sheet.at(0.3, 0.79).line(antlers, 0.014, colour)
    sheet.at(0.28, 0.76, 0.13, [55, 20]).shape("0,0 .2,.5 0,1 -.2,.5", colour)
    sheet.disc([0.35, 0.435], [0.755, 0.72], 0.012, "#2a2033")
    sheet.shape("-.34,.53 -.45,.57 -.36,.45", colour)


def fish(sheet: Sheet, colour: str, stripes: str | None = None) -> None:
    sheet.shape("-.3,0 -.62,.2 -.55,0 -.62,-.2", colour)
    sheet.shape(rounded("-.45,0 0,.3 .4,.16 .55,0 .4,-.16 0,-.28"), colour)
    if stripes:
        sheet.oval([-0.12, 0.17], 0, 0.045, [0.19, 0.22], stripes)
        sheet.disc(0.36, 0.04, 0.03, "#14213d")


def whale(sheet: Sheet) -> None:
    body = "1,.02 .9,.24 .3,.3 -.3,.14 -.75,.08 -.85,.14 -.85,.04 -.4,-.12 .2,-.26 .85,-.18"
    sheet.shape(rounded("-.78,.07 -.88,.3 -1.1,.36 -1.1,.36 -.97,.13 -1.16,0 -1.16,0"), "#1d4f86")
    sheet.shape(rounded(body), ("#2b6aa8", "#143c6e"))
    sheet.shape(
        rounded(".98,0 .98,0 .55,-.03 0,-.12 -.3,-.13 -.3,-.13 .2,-.26 .85,-.18"), "#b8e0ec"
    )
    sheet.shape(rounded(".42,-.08 .3,-.34 0,-.5 0,-.5 .16,-.25 .2,-.06"), "#123563")
    sheet.disc(0.58, 0.03, 0.016, "#e8fbff")


def jellyfish(sheet: Sheet, colour: str) -> None:
    sheet.glow(0, 0.1, 1.3, colour, 0.45)
    drop = np.linspace(0, 1, 24)
    for x in np.linspace(-0.28, 0.28, 5):
        arm = xy(x + 0.06 * np.sin(drop * 9 + x * 11), -drop * (1.2 - abs(x)))
        sheet.line(arm, 0.05 * (1 - drop), colour, 0.8)
    sheet.shape(rounded("-.5,-.06 -.45,.4 0,.54 .45,.4 .5,-.06 0,0"), ("#fff0fa", colour), 0.9)


def coral(sheet: Sheet, colour: str, depth: int = 4) -> None:
    """Branches that fork again and again."""
    limb = sheet.at(0, 0, 0.34)
    for _ in range(depth + 1):
        limb.shape("-.12,0 -.1,1 -.05,1.1 .05,1.1 .1,1 .12,0", colour)
        turns_deg = sheet.canvas.rng.normal([28, -28], 7)
        limb = limb.at(0, 1, sheet.canvas.rng.uniform(0.66, 0.8, 2), turns_deg)


def coral_garden(sheet: Sheet) -> None:
    colours = sheet.canvas.rng.permutation(["#ff7a8a", "#ffa85c", "#b07ae0", "#f5d06b"])
    kelp(sheet.at(0.6, 0.1, 1.6), "#1f9a7f")
    coral(sheet.at(-0.3, 0.25, 0.95), colours[0])
    rock(sheet.stretched(0.9, 0.55), "#3f6394", "#2c4a7d")
    tubes = sheet.at([0.42, 0.68, 0.55], -0.08, [0.36, 0.3, 0.5], [14, -16, 0])
    tubes.shape("-.09,0 -.15,1 .15,1 .09,0", colours[1])
    tubes.oval(0, 1, 0.15, 0.06, mix(colours[1], "#3a1f5c", 0.5))
    bushes(sheet.at(-0.6, -0.08, 0.24), mix(colours[2], "#3a1f5c", 0.2), colours[2])


def kelp(sheet: Sheet, colour: str) -> None:
    rise = np.linspace(0, 1, 28)
    for lean, height in ((-0.16, 0.7), (0.02, 1.0), (0.18, 0.8)):
        blade = xy(lean * rise + 0.035 * np.sin(rise * 11 + lean * 9), rise * height)
        sheet.line(blade, 0.06 * np.sin(np.pi * (0.1 + 0.9 * rise)), colour)


def cat(sheet: Sheet, colour: str) -> None:
    sheet.oval(0, 0.01, 0.42, 0.06, "#1c1433", 0.3)
    sheet.line(bend("-.15,.06 -.65,0 -.45,.5"), np.linspace(0.1, 0.06, 16), colour)
    sheet.shape(rounded("-.34,0 -.3,.35 -.08,.72 .2,.72 .26,.3 .26,0 0,0"), colour)
    sheet.oval(0.09, 0.4, 0.1, 0.2, "#fff0dc")
    sheet.shape("-.11,.78 -.1,1.02 .07,.86 .24,1.02 .25,.78", colour)
    sheet.oval(0.07, 0.76, 0.2, 0.16, colour)
    sheet.oval([0, 0.15], 0.78, 0.018, 0.026, "#2a2033")
