"""What a participant reads: a text, perhaps a picture, and a row of options to point at."""

from dataclasses import dataclass
from math import atan, degrees, hypot, radians, tan
from pathlib import Path
from typing import Any, Self

Place = tuple[float, float]  # shares of a card's or a screen's width and height, from top left
Box = tuple[float, float, float, float]  # left, top, width and height, as such shares

HALF_SIZE = (tan(radians(30)), tan(radians(30)) * 9 / 16)  # in a headset, over its distance
OPTIONS_TOP, OPTIONS_HEIGHT = 0.64, 0.16  # below the centre, so that no option starts as chosen
WIDEST_OPTION = 0.28


@dataclass(frozen=True)
class Card:
    text: str = ""
    options: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # under each option
    picture: Path | None = None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"picture": self.picture and str(self.picture)}

    @classmethod
    def from_json(cls, values: dict[str, Any] | None) -> Self | None:
        if not values:
            return None
        picture = Path(values["picture"]) if values["picture"] else None
        return cls(values["text"], tuple(values["options"]), tuple(values["labels"]), picture)

    @property
    def has_digits(self) -> bool:
        """Whether a digit's key means that option, and not the option in that place."""
        return any(option.isdecimal() for option in self.options)

    def boxes(self) -> list[Box]:
        count = len(self.options)
        width = min(WIDEST_OPTION, 0.88 / max(count, 1))
        lefts = (0.5 + (place - count / 2) * width for place in range(count))
        return [(left, OPTIONS_TOP, width, OPTIONS_HEIGHT) for left in lefts]

    def option_at(self, place: Place) -> int | None:
        """Its label belongs to it too."""
        for number, (left, top, width, _) in enumerate(self.boxes()):
            if left <= place[0] < left + width and top <= place[1] <= 1:
                return number
        return None

    def option_typed(self, text: str) -> int | None:
        words = [option.casefold() for option in self.options]
        keys = [] if self.has_digits else [str(number + 1) for number in range(len(words))]
        text = text.strip().casefold()
        return next((each.index(text) for each in (words, keys) if text in each), None)


def direction_of(place: Place, half_size: tuple[float, float] = HALF_SIZE) -> tuple[float, float]:
    """In degrees, with the card straight ahead."""
    right, up = (2 * place[0] - 1) * half_size[0], (1 - 2 * place[1]) * half_size[1]
    return degrees(atan(right)), degrees(atan(up / hypot(right, 1)))
