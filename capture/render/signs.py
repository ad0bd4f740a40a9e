"""What SalScope shows between stimuli: panoramas, and flat signs for a screen."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..arrays import Pixels
from ..geometry.sphere import pixel_grid_deg, to_pixels

WIDTH_PX = 2048
GRAY, FAINT, WHITE = (128, 128, 128), (160, 160, 160), (255, 255, 255)

WORDS = {
    "pause": "One moment, please.",
    "end": "Thank you.",
}
FLAT_WORDS = {
    **WORDS,
    "calibration": "Look at each dot as it appears.",
    "miscalibrated": "The calibration was poor.\nC repeats it; Space goes on.",
}

# Its colour and reach. It grows as well as turning green, for those who cannot tell them apart.
CROSSES = {"dot": ((0, 0, 0), 1.6), "facing": ((25, 205, 75), 2.2)}


@lru_cache(maxsize=8)
def flat_sign(
    screen: str,
    size_px: tuple[int, int],
    dot: tuple[float, float] | None = (0.5, 0.5),
    hint: str = "",
) -> Pixels:
    """Gray, with a fixation cross, a calibration dot or words. Places are shares of the screen."""
    image, unit_px = Image.new("RGB", size_px, GRAY), min(size_px) / 100
    draw = ImageDraw.Draw(image)
    if screen in CROSSES:
        colour, reach = CROSSES[screen]
        for half in ((reach, 0.2), (0.2, reach)):
            corners = np.divide(size_px, 2) - 0.5 + np.outer((-unit_px, unit_px), half)
            draw.rectangle(corners.round().ravel().tolist(), colour)
    elif dot and screen == "calibration":
        draw.circle(np.multiply(dot, size_px).tolist(), 1.3 * unit_px, "red")
        draw.circle(np.multiply(dot, size_px).tolist(), 0.25 * unit_px, "black")
    elif screen in FLAT_WORDS:
        for text, down, size in ((FLAT_WORDS[screen], 0.5, 4), (hint, 0.9, 2.4)):
            font, place = ImageFont.load_default(size * unit_px), np.multiply((0.5, down), size_px)
            draw.text(place.tolist(), text, WHITE, font, "mm", 2 * unit_px, "center")
    return np.asarray(image)


@cache
def sign(screen: str, hint: str = "") -> Pixels:
    """Gray, with words on three sides or else with arrows that lead round to the dot."""
    image = Image.new("RGB", (WIDTH_PX, WIDTH_PX // 2), GRAY)
    if screen in WORDS:
        for lon_deg in (-120, 0, 120):
            write(image, WORDS[screen], (lon_deg, 0), 3.5)
    else:
        for lon_deg in (-165, -130, -95, -60, 60, 95, 130, 165):
            tip_deg = lon_deg - 2 * np.sign(lon_deg)
            corners = to_pixels([(lon_deg, 2), (tip_deg, 0), (lon_deg, -2)], WIDTH_PX)
            ImageDraw.Draw(image).line(corners.ravel().tolist(), FAINT, 4, "curve")
    write(image, hint, (0, -20), 2.2)
    return np.asarray(image)


def write(image: Image.Image, text: str, centre_deg: tuple[float, float], size_deg: float) -> None:
    font = ImageFont.load_default(size_deg * image.width / 360)
    x, y = to_pixels(centre_deg, image.width)
    ImageDraw.Draw(image).text((x, y), text, WHITE, font, "mm", 10, "center")


def labelled_panorama(note: str = "", note_deg: tuple[float, float] = (0, 0)) -> Pixels:
    """A grid with each direction written on it, and a note just below `note_deg`."""
    lon_deg, lat_deg = np.moveaxis(pixel_grid_deg(WIDTH_PX // 8), -1, 0)
    turn = np.radians(lon_deg)
    tints = np.stack([70 + 50 * np.sin(turn), 70 - 30 * np.cos(turn), 90 + lat_deg], axis=-1)
    image = Image.fromarray(tints.astype(np.uint8)).resize((2 * WIDTH_PX, WIDTH_PX))
    for lon in range(-180, 181, 30):
        for lat in range(-60, 61, 30):
            cell = to_pixels([(lon - 15, lat + 15), (lon + 15, lat - 15)], image.width)
            ImageDraw.Draw(image).rectangle(cell.ravel().tolist(), outline=FAINT)
            write(image, direction_words(lon, lat).replace(", ", "\n"), (lon, lat), 2.6)
    write(image, note, (note_deg[0], note_deg[1] - 11), 2.2)
    return np.asarray(image)


def direction_words(lon_deg: float, lat_deg: float) -> str:
    """Such as "90° right, 30° up"."""
    lon, lat = round(lon_deg), round(lat_deg)
    sideways = {0: "ahead", 180: "behind"}.get(abs(lon))
    sideways = sideways or f"{abs(lon)}° {'right' if lon > 0 else 'left'}"
    return f"{sideways}, {abs(lat)}° {'up' if lat > 0 else 'down'}" if lat else sideways
