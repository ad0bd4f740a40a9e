"""What an import's first traces are drawn on, and in which colours."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from ...capture.arrays import Pixels
from ...capture.stimuli.copies import fitted
from ...capture.stimuli.layout import Fit
from ...capture.stimuli.medium import Medium
from ...capture.stimuli.panorama import Panorama
from ...capture.trace import Trace
from ...model.attention.marks import COLOURS
from .import_summary import TITLES

WIDTH_PX = 1200


def picture_of(medium: Medium, fit: Fit | None) -> Pixels:
    """As a study would show it. Of a video, the middle frame, since many start black."""
    with TemporaryDirectory() as scratch:
        if isinstance(medium, Panorama) and not medium.is_settled:
            medium = fitted(medium, fit, Path(scratch))
        return medium.pixels(WIDTH_PX, time_s=medium.duration_s / 2)


def names_and_colours(traces: Sequence[Trace]) -> list[tuple[str, str]]:
    """Of each trace: by its signal if there are several, and else by its participant."""
    is_mixed = len({each.signal for each in traces}) > 1
    names = [TITLES[each.signal] if is_mixed else each.participant for each in traces]
    colours = dict(zip(dict.fromkeys(names), cycle((COLOURS[2], *COLOURS[:2], *COLOURS[3:]))))
    return [(name, colours[name]) for name in names]
