"""Pictures to hang on a wall. Each fills the square from (−1, −1) to (1, 1)."""

from collections.abc import Callable

import numpy as np

from ..sheet import Sheet, rounded, xy


def hang(
    sheet: Sheet, picture: Callable[[Sheet], None], width: float, height: float, frame: str
) -> None:
    """Frame a picture round the sheet's origin."""
    for margin, drop, paint, opacity in ((0.1, 0.05, "#1c1433", 0.25), (0.08, 0, frame, 1)):
        left, bottom = -width / 2 - margin, -height / 2 - margin - drop
        sheet.rect(left, bottom, width + 2 * margin, height + 2 * margin, paint, opacity)
    picture(sheet.stretched(width / 2, height / 2))


def blocks(sheet: Sheet) -> None:
    sheet.rect(-1, -1, 2, 2, "#fbf7ee")
    sheet.rect(-0.4, -0.3, 1.4, 1.3, "#e5302b")
    sheet.rect(-1, -1, 0.6, 0.7, "#1f4fb8")
    sheet.rect(0.65, -1, 0.35, 0.35, "#ffd21f")
    sheet.rect([-0.43, 0.62], -1, 0.06, [2, 0.7], "#1b1b26")
    sheet.rect([-1, -1, 0.65], [-0.33, 0.45, -0.68], [2, 0.6, 0.35], 0.06, "#1b1b26")


def waves(sheet: Sheet) -> None:
    sheet.rect(-1, -1, 2, 2, ("#ffe3b3", "#ff9a6b"))
    sheet.oval(0.35, 0.35, 0.26, 0.42, "#ee3b2f")
    x = np.linspace(-1, 1, 60)
    for row, colour in enumerate(("#7cc4d9", "#3a8fc0", "#1f5a9e", "#14306b")):
        crest = xy(x, 0.15 - 0.27 * row - 0.2 * np.abs(np.sin(x * 4.5 + row * 1.3)))
        sheet.shape(np.vstack([crest, (1, -1), (-1, -1)]), colour)
        sheet.line(crest[1:-1], 0.02, "#fbf7ee")


def portrait(sheet: Sheet) -> None:
    sheet.rect(-1, -1, 2, 2, ("#16494f", "#0f2a3a"))
    sheet.shape(rounded("-.85,-1 -.85,-1 -.7,-.35 0,-.25 .7,-.35 .85,-1 .85,-1"), "#f5a623")
    sheet.oval(0, 0.2, 0.5, 0.48, "#5b2a26")
    sheet.oval(0, -0.22, 0.17, 0.22, "#dea07a")
    sheet.oval(0, 0.16, 0.35, 0.34, "#f7c9a3")
    sheet.oval([0, 0], [0.47, 0.58], [0.75, 0.4], [0.11, 0.2], "#e0383e")
    sheet.oval([-0.14, 0.14], 0.2, 0.04, 0.025, "#2a2033")
    sheet.oval(0, -0.02, 0.09, 0.028, "#c8303e")


def circles(sheet: Sheet) -> None:
    colours = ["#e5483b", "#ffc53d", "#1f6bb8", "#2fa394", "#f78fb3", "#3a2a6b", "#fbf0dc"]
    for x in (-2 / 3, 0, 2 / 3):
        for y in (-0.5, 0.5):
            ground, *rings = sheet.canvas.rng.permutation(colours)[:4]
            sheet.rect(x - 1 / 3, y - 0.5, 2 / 3, 1, ground)
            for size, colour in zip((0.42, 0.29, 0.15), rings, strict=True):
                sheet.oval(x, y, size * 2 / 3, size, colour)


def sunflowers(sheet: Sheet) -> None:
    sheet.rect(-1, -1, 2, 2, ("#3a7fd0", "#1f4a9e"))
    sheet.rect(-1, -1, 2, 0.35, "#d98a3d")
    heads = [(-0.48, 0.25), (0.05, 0.58), (0.5, 0.15)]
    sheet.line([[(0, -0.4), head] for head in heads], 0.04, "#3f9b55")
    sheet.shape(rounded("-.2,-.2 -.2,-.2 -.45,-.6 -.2,-.9 .2,-.9 .45,-.6 .2,-.2 .2,-.2"), "#fbf0dc")
    for x, y in heads:
        flower = sheet.at(x, y).stretched(1, 0.8)
        flower.at(0, 0, 1, np.arange(14) * 360 / 14).shape("0,0 .22,.07 .38,0 .22,-.07", "#ffd21f")
        flower.disc(0, 0, 0.14, "#6b3a1f")
