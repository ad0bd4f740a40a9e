"""Floors, façades and furniture, in metres."""

import numpy as np

from ..canvas import Canvas, Paint, mix
from ..sheet import Sheet, bend, level, rounded, wall, xy
from .things import LAMPLIGHT

_TRIM = "#fff6e8"


def paving(
    floor: Sheet, extent_m: tuple[float, float], tile_m: tuple[float, float], colour: str
) -> None:
    """Staggered boards or flagstones, each a little unlike its neighbours, centred on the sheet."""
    rng = floor.canvas.rng
    (width, depth), (tile_x, tile_y) = extent_m, tile_m
    floor.rect(-width / 2, -depth / 2, width, depth, mix(colour, "#2a1a26", 0.28))
    x, y = np.meshgrid(
        np.arange(-width / 2, width / 2, tile_x), np.arange(-depth / 2 - tile_y, depth / 2, tile_y)
    )
    y = y + np.arange(x.shape[1]) * 0.4 % 1 * tile_y
    near, far = y.clip(-depth / 2, depth / 2), (y + tile_y - 0.012).clip(-depth / 2, depth / 2)
    shades = np.where(far > near, rng.integers(4, size=x.shape), -1)
    for shade in range(4):
        tiles = shades == shade
        paint = mix(colour, "#fff0d8", shade * 0.04)
        floor.rect(x[tiles], near[tiles], tile_x - 0.012, (far - near)[tiles], paint)


def arch(sheet: Sheet, width: float, height: float, paint: Paint, opacity: float = 1.0) -> None:
    turn = np.linspace(0, np.pi, 20)
    top = xy(np.cos(turn), np.sin(turn) - 1) * width / 2 + (0, height)
    sheet.shape(np.vstack([top, (-width / 2, 0), (width / 2, 0)]), paint, opacity)


def garland(sheet: Sheet, path: str, count: int, colours: tuple[str, ...], flag: str) -> None:
    """Flags or bulbs on a sagging string."""
    sheet.line(bend(path, 30), 0.012, "#4a3a4a")
    for index, colour in enumerate(colours):
        sheet.at(*bend(path, count)[index :: len(colours)].T).shape(flag, colour)


def tower_block(sheet: Sheet, width: float, height: float, paint: Paint, windows: str) -> None:
    """A block of flats at night, in units of one storey."""
    rng = sheet.canvas.rng
    crown = rng.uniform(0.1, 0.45) * width
    outline = [(-width / 2, 0), (-width / 2, height), (-crown, height), (-crown, height + 1.2)]
    outline += [(-0.1, height + 1.2), (0, height + rng.choice([1.2, 1.2, 5]))]
    sheet.shape(outline + [(-x, y) for x, y in outline[::-1]], paint)
    x, y = np.meshgrid(np.arange(0.6 - width / 2, width / 2 - 0.7), np.arange(1, height - 1))
    lit = rng.random(x.shape) < rng.uniform(0.15, 0.5)
    lit[0, 0] = True
    sheet.rect(x[lit], y[lit], 0.45, 0.4, windows)


def town_house(sheet: Sheet, width: float, storeys: int, colour: str, awning: str | None) -> None:
    half, eaves = width / 2, 0.8 + 2.7 * storeys
    steps = np.repeat(np.linspace(0, 1, 5), 2)
    gables = (
        xy([half, 0], [eaves, eaves + 3.2]),
        xy(half * (1 - 0.9 * steps[:-1]), eaves + 3.2 * steps[1:]),
        np.vstack([bend([(half, eaves), (1, eaves + 0.3), (1, eaves + 2.6)]), (0, eaves + 3.3)]),
    )
    side = np.vstack([(half, 0), gables[sheet.canvas.rng.integers(3)]])
    outline = np.vstack([side, side[::-1] * (-1, 1)])
    sheet.at(0, 0.25).shape(outline, _TRIM)
    sheet.shape(outline, (mix(colour, _TRIM, 0.15), mix(colour, "#6b4a6b", 0.15)))
    sheet.rect(-half, [3.1, eaves - 0.2], width, 0.12, mix(colour, _TRIM, 0.6))
    x, y = np.meshgrid(np.array([-0.3, 0, 0.3]) * width, 1.3 + 2.7 * np.arange(1, storeys))
    windows = sheet.at(np.append(x, 0), np.append(y, eaves + 0.3))
    windows.rect(-0.48, -0.08, 0.96, 1.6, _TRIM)
    windows.rect([-0.38, 0.03] * 2, [0.03, 0.03, 0.76, 0.76], 0.35, 0.66, "#546a8c")
    arch(sheet.at(-0.3 * width, 0), 1.1, 2.4, mix(colour, "#2a2040", 0.65))
    sheet.rect(-0.12 * width, 0.7, 0.52 * width, 1.7, LAMPLIGHT if awning else "#546a8c")
    if awning:
        stripes = -0.16 * width + np.arange(9) * width / 15
        for paint, x in ((awning, stripes[::2]), (_TRIM, stripes[1::2])):
            sheet.rect(x, 2.1, width / 15, 0.9, paint)
            sheet.disc(x + width / 30, 2.1, width / 30, paint)


def clock_tower(sheet: Sheet) -> None:
    sheet.rect(-2.6, 0, 5.2, 17, ("#d9694a", "#b04a3f"))
    sheet.rect(-2.85, [4.6, 10, 16.6], 5.7, 0.4, _TRIM)
    sheet.shape("-3,17 -1.1,19.5 0,27 1.1,19.5 3,17", "#2fa394")
    sheet.shape("0,17 0,27 1.1,19.5 3,17", "#227f7a")
    arch(sheet, 2.9, 4.1, _TRIM)
    arch(sheet, 2.4, 3.85, "#44283a")
    arch(sheet.at([-1, 1], 6), 0.9, 2.9, "#44283a")
    face = sheet.at(0, 13.4)
    face.disc(0, 0, 2.15, "#ffc53d")
    face.disc(0, 0, 1.9, "#fffdf5")
    face.at(0, 0, 1, np.arange(12) * 30).rect(1.45, -0.05, 0.3, 0.1, "#2a2040")
    face.at(0, 0, [1, 1.45], [145, 30]).shape("-.2,-.1 1,0 -.2,.1", "#2a2040")


def fountain(sheet: Sheet) -> None:
    sheet.oval(0, 0, 1.05, 0.1, "#a89aa0")
    sheet.rect(-1.05, 0, 2.1, 0.2, "#a89aa0")
    sheet.oval(0, 0.2, 1.08, 0.1, "#f0e6da")
    sheet.oval(0, 0.21, 0.96, 0.07, "#2fc0e0")
    sheet.shape("-.14,.2 -.06,.5 -.45,.68 -.05,.68 0,1 .05,.68 .45,.68 .06,.5 .14,.2", "#f0e6da")
    jets = [
        bend([(0, 1), (x * 0.6, 1.75 - abs(x) / 3), (x, 0.24)]) for x in np.linspace(-0.8, 0.8, 6)
    ]
    sheet.line(jets, np.linspace(0.012, 0.04, 16), "#b8f2ff", 0.85)


def bench(
    canvas: Canvas, longitude_deg: float, distance_m: float, width_m: float, colour: str
) -> None:
    floor = level(canvas, 0, longitude_deg).at(0, distance_m + 0.3)
    floor.stretched(width_m * 1.4).glow(0, 0, 0.8, "#ffe0c0", -0.22)
    legs = np.array([0.1 - width_m / 2, width_m / 2 - 0.15])
    for depth in (0.5, 0.02):
        wall(canvas, longitude_deg, distance_m + depth).rect(legs, 0, 0.05, 0.3, "#33262b")
    seat = level(canvas, 0.44, longitude_deg)
    seat.rect(-width_m / 2, distance_m, width_m, 0.55, colour)
    front = wall(canvas, longitude_deg, distance_m)
    front.rect(-width_m / 2, 0.28, width_m, 0.16, mix(colour, "#1c1433", 0.35))


def potted_plant(sheet: Sheet) -> None:
    leaf = rounded("0,0 0,0 -.02,.35 -.14,.6 0,1 0,1 .14,.6 .02,.35")
    sheet.at(0, 0.25, [0.6, 0.75, 0.6], [38, 0, -40]).shape(leaf, "#1f6b4f")
    sheet.at(0, 0.25, [0.7, 0.68, 0.45, 0.45], [18, -20, 60, -62]).shape(leaf, "#38996b")
    sheet.shape("-.14,.28 .14,.28 .1,0 -.1,0", "#d97a52")


def bookcase(sheet: Sheet, width: float) -> None:
    rng = sheet.canvas.rng
    sheet.rect(-width / 2 - 0.06, 0, width + 0.12, 2.62, "#8a5a3f")
    shelves = 0.1 + np.arange(6) * 0.42
    sheet.rect(-width / 2, shelves, width, 0.37, "#3d2626")
    x, y = np.meshgrid(np.arange(-width / 2, width / 2 - 0.07, 0.075), shelves)
    kinds = rng.integers(6, size=x.shape)
    for kind, colour in enumerate(("#b8504a", "#d9a45b", "#4a8585", "#e3d3b5", "#4a5a8a")):
        books = kinds == kind
        sheet.rect(x[books], y[books], 0.062, rng.uniform(0.22, 0.33, books.sum()), colour)
