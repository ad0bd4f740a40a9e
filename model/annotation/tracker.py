"""Finds one object again in each new frame, and knows how sure that is.

A correlation filter that is confined to the region (Lukežič et al., CVPR 2017) finds the place, so
a changing background has no say. A slowly renewed picture of the object gives the size, and
together with the object's colours it tells whether what was found is still the object.
"""

from dataclasses import dataclass
from itertools import product
from operator import attrgetter

import cv2
import numpy as np

from ...capture.arrays import Array, Pixels
from ...capture.surfaces.surface import Area
from .close_ups import Patch, Pyramid
from .palettes import colour_bins, kinship, palette

CELLS, CELL_PX = 40, 2  # along a side of what is searched
PADDING = 2.5  # what is searched, over the object's size
INNER = slice(10, 30)  # the cells of the object and its rim
ORIENTATIONS = 6
PEAK_CELLS = 1.0
BELONGING_WEIGHT = 2.0
FILTER_RATE, LOOK_RATE, COLOUR_RATE, AROUND_RATE = 1.0, 1.0, 0.6, 4.0  # of renewal, per second
SCALE_STEP = 1.05
LEAST_LIKENESS, SURE_LIKENESS = 0.35, 0.55
LEAST_SHARE, SURE_SHARE = 0.45, 0.65  # of the likeness that it has had of late
LEAST_KINSHIP, WHOLE_KINSHIP = 0.6, 0.95


@dataclass(frozen=True, eq=False)
class Sighting:
    patch: Patch  # centred on the object
    likeness: float  # of its look, up to 1; 0 if its colours are wrong
    kinship: float  # of its colours


class Tracker:
    def __init__(self, frame: Pyramid, patch: Patch, area: Area) -> None:
        """`patch` is centred on the area, and `PADDING` times its size."""
        self._mask = area.contains(patch.grid(CELLS * CELL_PX)).astype(np.float32)
        if self._mask.sum() < 30:  # a dot or a line stands for what lies around it
            cv2.circle(self._mask, (CELLS * CELL_PX // 2,) * 2, 10, (1,), cv2.FILLED)
        self._support = cv2.dilate(
            (_in_cells(self._mask) > 0.2).astype(np.float32), np.ones((3, 3))
        )
        window = np.hanning(CELLS + 2)[1:-1].astype(np.float32) ** 0.5
        self._window = np.outer(window, window)
        apart = np.fft.fftfreq(CELLS, 1 / CELLS) ** 2
        peak = np.exp(-0.5 * (apart + apart[:, None]) / PEAK_CELLS**2)
        self._peak = np.fft.rfft2(peak.astype(np.float32))
        pixels = frame.close_up(patch, CELLS * CELL_PX)
        bins = colour_bins(pixels)
        self._colours, self._around = palette(bins, self._mask), palette(bins, 1 - self._mask)
        features = self._features(pixels, bins)
        self._filter = self._fitted(features)
        self._look = self._centred(features[:, INNER, INNER])
        self._usual_likeness = 0.8

    def is_seen(self, sighting: Sighting) -> bool:
        return sighting.likeness >= max(LEAST_LIKENESS, LEAST_SHARE * self._usual_likeness)

    def is_clear(self, sighting: Sighting) -> bool:
        """Not half hidden. With all its colours, it has only turned or bent."""
        return self.is_sure(sighting) or (
            self.is_seen(sighting) and sighting.kinship > WHOLE_KINSHIP
        )

    def is_sure(self, sighting: Sighting) -> bool:
        """Enough to know it again, where it was not expected."""
        return sighting.likeness >= max(SURE_LIKENESS, SURE_SHARE * self._usual_likeness)

    def find(self, frame: Pyramid, expected: Patch) -> Sighting:
        pixels = frame.close_up(expected, CELLS * CELL_PX)
        features = self._features(pixels, colour_bins(pixels))
        spectrum = (self._spectra(features) * self._filter.conj()).sum(axis=0)
        response = np.fft.fftshift(np.fft.irfft2(spectrum))
        row, column = np.add(np.unravel_index(response[1:-1, 1:-1].argmax(), (CELLS - 2,) * 2), 1)
        across = column + _vertex(*response[row, column - 1 : column + 2])
        down = row + _vertex(*response[row - 1 : row + 2, column])
        return self._sighting(frame, expected.moved(np.array([across, down]) * (2 / CELLS) - 1))

    def search(self, frame: Pyramid, expected: Patch, unseen_s: float) -> Sighting:
        """`find`, three times as widely, and at the sizes that it may have by now."""
        spots = np.array([*product((-0.9, 0, 0.9), repeat=2)])
        found = (self.find(frame, expected.moved(spot)) for spot in spots)
        best = max(found, key=attrgetter("likeness")).patch
        found = (
            self.find(frame, best.scaled(1.2 ** (power * min(unseen_s, 1))))
            for power in range(-2, 3)
        )
        return max(found, key=attrgetter("likeness"))

    def resized(self, frame: Pyramid, sighting: Sighting) -> Patch:
        smaller, larger = (
            self._sighting(frame, sighting.patch.scaled(SCALE_STEP**power)).likeness
            for power in (-1, 1)
        )
        return sighting.patch.scaled(SCALE_STEP ** _vertex(smaller, sighting.likeness, larger))

    def learn(self, frame: Pyramid, patch: Patch, likeness: float, elapsed_s: float) -> None:
        def share(rate: float) -> float:
            return min(rate * elapsed_s, 0.25)

        pixels = frame.close_up(patch, CELLS * CELL_PX)
        bins = colour_bins(pixels)
        self._colours += share(COLOUR_RATE) * (palette(bins, self._mask) - self._colours)
        self._around += share(AROUND_RATE) * (palette(bins, 1 - self._mask) - self._around)
        features = self._features(pixels, bins)
        self._filter += share(FILTER_RATE) * (self._fitted(features) - self._filter)
        self._look += share(LOOK_RATE) * (self._centred(features[:, INNER, INNER]) - self._look)
        self._usual_likeness += share(LOOK_RATE) * (likeness - self._usual_likeness)

    def _sighting(self, frame: Pyramid, patch: Patch) -> Sighting:
        pixels = frame.close_up(patch.scaled(0.6), round(0.6 * CELLS * CELL_PX))
        bins, margin = colour_bins(pixels), (len(self._mask) - len(pixels)) // 2
        colours = palette(bins, self._mask[margin:-margin, margin:-margin])
        look = self._centred(self._features(pixels, bins)[:, 2:-2, 2:-2])
        norms = np.linalg.norm(look) * np.linalg.norm(self._look)
        likeness, kin = (
            float((look * self._look).sum() / (norms + 1e-9)),
            kinship(colours, self._colours),
        )
        return Sighting(patch, likeness if kin >= LEAST_KINSHIP else 0, kin)

    def _features(self, pixels: Pixels, bins: Array) -> Array:
        """Channels × cells × cells. The last says how much each colour speaks for the object."""
        own = self._colours[bins]
        belonging = _in_cells(own / (own + self._around[bins] + 1e-5)) * BELONGING_WEIGHT
        return np.concatenate([_edges_and_colour(pixels), belonging[None]])

    def _centred(self, features: Array) -> Array:
        support = self._support[INNER, INNER]
        means = (features * support).sum(axis=(1, 2), keepdims=True) / support.sum()
        return np.asarray((features - means) * support)

    def _spectra(self, features: Array) -> Array:
        return np.fft.rfft2((features - features.mean(axis=(1, 2), keepdims=True)) * self._window)

    def _fitted(self, features: Array) -> Array:
        """The filter that answers with one peak and is zero outside the region, by ADMM."""
        spectra = self._spectra(features)
        wanted, power = spectra * self._peak.conj(), (np.abs(spectra) ** 2).sum(axis=0)
        confined, slack = np.zeros_like(wanted), np.zeros_like(wanted)
        for penalty in 0.1 * float(power.mean()) * 3 ** np.arange(4, dtype=np.float32) + 1e-6:
            target = wanted + penalty * confined - slack
            overlap = (spectra.conj() * target).sum(axis=0) / (power + penalty)
            free = (target - spectra * overlap) / penalty
            confined = np.fft.rfft2(np.fft.irfft2(free + slack / penalty) * self._support)
            slack += penalty * (free - confined)
        return confined


def _edges_and_colour(pixels: Pixels) -> Array:
    """Edges by their orientation, and colour: channels × cells × cells."""
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB).astype(np.float32)
    across, down = (cv2.Sobel(lab, -1, *way, scale=1 / 8) for way in ((1, 0), (0, 1)))
    # Twice the angle, so that an edge is the same over a darker or a lighter background.
    ones = np.ones(3, np.float32)
    cosine, sine = (across**2 - down**2) @ ones, (2 * across * down) @ ones
    energy = np.hypot(cosine, sine) + 1e-6
    strength = np.sqrt(energy / (cv2.blur(energy, (7, 7)) + 4))
    turns = np.arange(ORIENTATIONS, dtype=np.float32) * np.float32(2 * np.pi / ORIENTATIONS)
    along = (cosine[..., None] * np.cos(turns) + sine[..., None] * np.sin(turns)) / energy[
        ..., None
    ]
    edges = along.clip(0) ** 2 * strength[..., None]
    cells = [_in_cells(each) for each in (edges[..., :3], edges[..., 3:], lab / 80)]
    return np.ascontiguousarray(np.dstack(cells).transpose(2, 0, 1))


def _in_cells(values: Array) -> Array:
    return np.asarray(cv2.pyrDown(np.ascontiguousarray(values)))


def _vertex(before: float, middle: float, after: float) -> float:
    """Where the parabola through three neighbours peaks, from −1 to 1."""
    bend = 2 * middle - before - after
    return float(np.clip((after - before) / (2 * max(bend, 1e-6)), -1, 1))
