"""Things that people make: vehicles, small buildings and camping gear."""

import numpy as np

from ....capture.arrays import Array
from ..canvas import mix
from ..sheet import Sheet, bend, points, rounded, xy
from .nature import deer

LAMPLIGHT = "#ffd27a"
_WHITE = "#fff7ea"
_WOOD = "#5b3a32"


def balloon(sheet: Sheet, colours: tuple[str, ...]) -> None:
    angle = np.linspace(0, 2.25, 22)
    radius = np.append(0.4 * np.sin(angle), [0.2, 0.075])
    height = np.append(0.6 + 0.4 * np.cos(angle), [0.23, 0.12])

    def gore(start: float, end: float) -> Array:
        return np.vstack([xy(radius * start, height), xy(radius * end, height)[::-1]])

    sheet.line([[(-0.07, 0.12), (-0.04, 0.02)], [(0.07, 0.12), (0.04, 0.02)]], 0.006, _WOOD)
    sheet.shape("-.05,.03 .05,.03 .04,-.04 -.04,-.04", _WOOD)
    seams = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 10))
    for index in range(9):
        sheet.shape(gore(seams[index], seams[index + 1]), colours[abs(index - 4) % len(colours)])
    sheet.shape(gore(0.5, 1), "#3a1f5c", 0.2)
    sheet.shape(gore(-1, 1), ("#ffffff", "#7a2a4a"), 0.13)


def windmill(sheet: Sheet) -> None:
    sheet.shape("-.17,-.03 -.1,.62 .1,.62 .17,-.03", _WHITE)
    sheet.shape(".06,-.03 .04,.62 .1,.62 .17,-.03", "#d9bfc0")
    sheet.shape(rounded("-.13,.6 -.13,.6 -.1,.74 0,.79 .1,.74 .13,.6 .13,.6"), "#c8443c")
    sheet.rect([-0.06, -0.035], [-0.03, 0.28], [0.08, 0.045], [0.16, 0.07], _WOOD)
    sails = sheet.at(0, 0.66, 1, np.arange(4) * 90 + 32)
    sails.rect(0.1, 0, 0.4, 0.1, "#ffe9c7")
    sails.rect(np.linspace(0.1, 0.5, 6), 0, 0.004, 0.1, _WOOD)
    sails.rect(0, -0.008, 0.52, 0.016, _WOOD)


def cabin(sheet: Sheet, walls: str, roof: str, *, lit: bool = False) -> None:
    sheet.rect(0.4, 0.7, 0.11, 0.36, "#51424f")
    sheet.rect(0, 0, 0.8, 0.55, mix(walls, "#1c1433", 0.35))
    sheet.shape("-.75,0 -.75,.52 -.35,.92 .05,.52 .05,0", walls)
    sheet.rect(-0.75, np.arange(1, 6) * 0.09, 1.55, 0.006, "#1c1433", 0.25)
    sheet.shape("-.86,.46 -.35,1 .5,.96 .92,.5 .08,.48 -.35,.9 -.8,.44", roof)
    sheet.rect(-0.27, 0, 0.18, 0.38, "#38252f")
    left = np.array([-0.62, 0.17, 0.5, -0.45])
    bottom = np.array([0.19, 0.19, 0.19, 0.52])
    panes = sheet.tinted(LAMPLIGHT, 0, sheet.opacity) if lit else sheet
    for x, y in ((0, 0), (0.105, 0), (0, 0.105), (0.105, 0.105)):
        panes.rect(left + x, bottom + y, 0.085, 0.085, LAMPLIGHT if lit else _WHITE)
    if lit:
        sheet.glow(0, 0.3, 1.5, "#ff9a3c", 0.3)


def lighthouse(sheet: Sheet) -> None:
    def band(bottom: float, top: float, start: float = -1) -> list[tuple[float, float]]:
        low, high = 0.115 - 0.06 * bottom, 0.115 - 0.06 * top
        return [(start * low, bottom), (low, bottom), (high, top), (start * high, top)]

    sheet.at(0, 0.85).stretched(1, 0.09).glow(0, 0, 1.2, LAMPLIGHT, 0.5)
    sheet.shape(band(-0.03, 0.78), _WHITE)
    sheet.shape([band(0.12, 0.26), band(0.4, 0.54), band(0.68, 0.78)], "#e03a3e")
    sheet.shape(band(-0.03, 0.78, 0.3), "#3a1f5c", 0.25)
    sheet.rect(-0.025, [0, 0.3, 0.58], 0.03, 0.055, "#38254a")
    sheet.rect(-0.048, 0.8, 0.096, 0.1, "#ffe9a3")
    sheet.rect(-0.095, [0.775, 0.83], 0.19, [0.022, 0.004], "#38254a")
    sheet.rect(np.linspace(-0.095, 0.091, 7), 0.79, 0.004, 0.04, "#38254a")
    sheet.shape("-.07,.9 0,.97 .07,.9", "#b82b3a")
    sheet.glow(0, 0.85, 0.3, "#ffb84a", 0.35)


def sailboat(sheet: Sheet, sail: str, jib: str, hull: str) -> None:
    sheet.rect(-0.008, 0.08, 0.016, 0.94, _WOOD)
    sheet.shape(np.vstack([bend("-.02,1 -.3,.6 -.42,.17"), (-0.02, 0.17)]), sail)
    sheet.shape(np.vstack([bend(".02,.9 .36,.55 .42,.15"), bend(".42,.15 .2,.2 .04,.16")]), jib)
    sheet.shape("0,1.02 -.13,1.05 0,1.09", hull)
    sheet.shape("-.45,.11 .52,.13 .36,0 -.38,0", hull)
    sheet.shape("-.45,.11 .52,.13 .49,.105 -.44,.088", _WHITE)


def canoe(sheet: Sheet) -> None:
    for x, shirt in ((-0.42, "#ffc53d"), (0.38, _WHITE)):
        paddler = sheet.at(x, 0.1)
        paddler.shape(rounded("-.12,0 -.1,.42 .1,.42 .12,0"), shirt)
        paddler.disc(0.01, 0.47, 0.075, "#c98860")
        paddler.shape("-.13,.5 .15,.5 .06,.54 0,.6 -.05,.54", _WOOD)
    sheet.shape(rounded("-1,.3 -1,.3 -.6,.17 .6,.17 1,.3 1,.3 .9,-.02 0,0 -.9,-.02"), "#e5383b")
    sheet.at([-0.42, 0.38], 0).line(".2,.45 -.05,.12 -.16,-.03", [0.02, 0.025, 0.07], _WOOD)


def camper(sheet: Sheet, colour: str) -> None:
    sheet.oval(0, 0, 1.1, 0.07, "#2a1630", 0.4)
    sheet.shape(rounded("-.6,1 0,1.1 .7,1.02 0,.97"), "#ffc53d")
    body = "-.95,.15 -.97,.5 -.95,.97 -.6,.97 .5,.97 .85,.97 .97,.5 .97,.15 .7,.15 -.7,.15"
    sheet.shape(rounded(body), _WHITE)
    sheet.shape("-.96,.55 .94,.55 .97,.3 .93,.15 -.92,.15", colour)
    sheet.rect([-0.8, -0.42, -0.04], 0.63, 0.32, 0.23, "#39466b")
    sheet.shape(".36,.63 .84,.63 .74,.86 .36,.86", "#39466b")
    for radius, paint in ((0.17, "#2a2033"), (0.085, _WHITE)):
        sheet.disc([-0.56, 0.56], 0.16, radius, paint)
    sheet.disc(0.92, 0.42, 0.05, LAMPLIGHT)


def road_sign(sheet: Sheet) -> None:
    sheet.rect(-0.015, 0, 0.03, 0.7, "#4a3340")
    for size, paint in ((0.27, "#3a2a33"), (0.245, "#ffd21f")):
        sheet.at(0, 0.78, size).shape("-1,0 0,1 1,0 0,-1", paint)
    deer(sheet.at(-0.01, 0.66, 0.24), "#3a2a33")


def parasol(sheet: Sheet, colour: str) -> None:
    sheet.oval(0.1, 0, 0.6, 0.1, "#7a5a4a", 0.22)
    sheet.shape("-.05,.03 .55,.05 .7,-.08 0,-.1", "#2a9df4")
    sheet.at(np.arange(3) * 0.17, 0).shape(".05,.035 .1,.035 .18,-.09 .12,-.09", _WHITE)
    sheet = sheet.at(0, 0, 1, 9)
    sheet.rect(-0.01, 0, 0.02, 1.03, _WHITE)
    for index, x in enumerate(np.arange(-0.6, 0.59, 0.2)):
        ribs = (bend([(0, 1), (rim * 0.8, 0.98), (rim, 0.7)]) for rim in (x, x + 0.2))
        sheet.shape(np.vstack([next(ribs), next(ribs)[::-1]]), (colour, _WHITE)[index % 2])


def tent(sheet: Sheet, colour: str) -> None:
    sheet.shape("-.2,1 .7,.88 1.35,.06 .55,-.04", (mix(colour, "#301848", 0.5), colour))
    sheet.shape("-.95,0 -.2,1 .55,-.04", (colour, mix(colour, LAMPLIGHT, 0.5)))
    sheet.shape(
        np.vstack([bend("-.55,-.01 -.25,.3 -.2,.8"), bend("-.2,.8 -.15,.3 .15,-.03")]), "#fff0b8"
    )
    sheet.line([points("-.2,1 -1.35,0"), points("0.7,.88 1.7,.08")], 0.008, "#b9a08a")
    sheet.glow(-0.2, 0.3, 1.6, colour, 0.35)


def campfire(sheet: Sheet) -> None:
    rng = sheet.canvas.rng
    sheet.glow(0, 0.35, 2.2, "#ff7a26", 0.6)
    sheet.at(0, 0.06, 1, [14, -16]).rect(-0.42, -0.05, 0.84, 0.1, _WOOD)
    flame = rounded(
        "0,0 -.36,.08 -.3,.4 -.24,.62 -.24,.62 -.14,.42 -.1,.75 .06,1 .06,1 .08,.7 .19,.48 "
        ".27,.66 .27,.66 .36,.3 .28,.04"
    )
    for scale, colour in ((1, "#ff5a26"), (0.72, "#ffa62b"), (0.42, "#fff0a8")):
        sheet.at(0, 0.08, scale).shape(flame, colour)
    x = np.linspace(-0.5, 0.5, 7)
    sheet.oval(x, 0.4 * x**2 - 0.09, 0.085, 0.06, ("#a8684a", "#3a2a3a"))
    sheet.disc(rng.normal(0, 0.17, 18), rng.uniform(0.9, 1.9, 18), 0.009, LAMPLIGHT)


def snowman(sheet: Sheet) -> None:
    sheet.oval(0.05, 0, 0.4, 0.05, "#22356b", 0.35)
    sheet.line([[(0, 0.5), (-0.42, 0.7)], [(0, 0.5), (0.42, 0.66)]], 0.016, _WOOD)
    for y, radius in ((0.2, 0.24), (0.52, 0.17), (0.76, 0.12)):
        sheet.disc(0, y, radius, ("#ffffff", "#b4c8ee"))
    sheet.shape("-.13,.68 .13,.68 .12,.62 .15,.44 .07,.44 .05,.62 -.12,.62", "#f0383e")
    sheet.rect([-0.14, -0.085], 0.85, [0.28, 0.17], [0.025, 0.16], "#1b1b33")
    sheet.disc([-0.05, 0.03, -0.02, -0.02], [0.79, 0.79, 0.54, 0.45], 0.014, "#1b1b33")
    sheet.shape("-.01,.77 -.17,.735 -.01,.73", "#ff8a26")


def submarine(sheet: Sheet) -> None:
    sheet.at(0.9, 0).stretched(1, 0.3).glow(0.5, 0, 2, LAMPLIGHT, 0.55)
    sheet.line(".05,.5 .05,.8 .08,.84 .22,.84", 0.05, "#e8892b")
    sheet.shape("-.25,.3 -.18,.6 .22,.6 .3,.3", "#f7b32b")
    sheet.shape("-.7,0 -1.05,.32 -1.12,.3 -1.05,0 -1.12,-.3 -1.05,-.32", "#e8592b")
    sheet.oval(0, 0, 0.95, 0.4, ("#ffe14d", "#f5a623"))
    for radius, paint in ((0.14, "#d9692b"), (0.1, "#bff4ff")):
        sheet.disc([-0.38, 0.02, 0.42], 0.02, radius, paint)


def ferris_wheel(sheet: Sheet) -> None:
    sheet.glow(0, 0.55, 0.9, "#ff4f9a", 0.4)
    sheet.line([[(-0.2, 0), (0, 0.55)], [(0.2, 0), (0, 0.55)]], 0.02, "#d9c8f5")
    sheet.at(0, 0.55, 1, np.arange(16) * 22.5).rect(0, 0, 0.45, 0.003, "#ffb3d9")
    turn = np.linspace(0, 2 * np.pi, 65)
    for radius in (0.45, 0.33):
        sheet.line(xy(radius * np.cos(turn), 0.55 + radius * np.sin(turn)), 0.011, "#ff6fb0")
    sheet.disc(0.45 * np.cos(turn[::4]), 0.53 + 0.45 * np.sin(turn[::4]), 0.028, "#ffe9a3")
    sheet.disc(0, 0.55, 0.035, _WHITE)


def firework(sheet: Sheet, colour: str) -> None:
    rng = sheet.canvas.rng
    sheet.glow(0, 0, 1.8, colour, 0.4)
    for count, reach, paint in ((30, 1.0, colour), (18, 0.58, mix(colour, _WHITE, 0.7))):
        turns = np.arange(count) * 360 / count + rng.normal(0, 2, count)
        sparks = sheet.at(0, 0, reach * rng.uniform(0.82, 1.05, count), turns)
        sparks.shape(".3,0 .9,.018 .94,0 .9,-.018", paint)
        sparks.disc(1.02, 0, 0.016, _WHITE)


def person(sheet: Sheet, coat: str) -> None:
    sheet.oval(0, 0, 0.17, 0.022, "#2a2033", 0.25)
    sheet.at([-0.04, 0.04], 0).shape("-.025,0 -.04,.45 .04,.45 .025,0", "#2f3048")
    sheet.shape(rounded("-.13,.36 -.13,.36 -.13,.8 0,.86 .13,.8 .13,.36 .13,.36"), coat)
    sheet.oval(0, 0.9, 0.055, 0.068, "#d9a07a")
    sheet.oval(0.008, 0.925, 0.062, 0.062, "#3d2a2a")
