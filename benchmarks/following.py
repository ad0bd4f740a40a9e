"""How well a click finds an outline, and Follow keeps to it, on rendered videos with known paths.

    python benchmarks/following.py [FIRST_SEED [COUNT]]

Settings were chosen on seeds below 100, so the figures to report are of 100 and up. Each video is
10 s of H.264. A textured, turning object wanders and changes its size over a drifting background
that fades into another, while the light changes. On the sphere it crosses the seam.
"""

import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
from tabulate import tabulate

from salscope.capture.errors import SalScopeError
from salscope.capture.geometry.rotations import facing
from salscope.capture.geometry.sphere import pixel_grid_deg, to_vectors
from salscope.capture.stimuli.clip import Clip
from salscope.capture.stimuli.layout import Layout
from salscope.capture.study.regions import Region
from salscope.model.annotation.following import follow
from salscope.model.annotation.outlines import outline_at

SECONDS, FRAMES_PER_S, VANISHING_S = 10, 20, 6
SIZES_PX = {"plane": (480, 270), "sphere": (768, 384)}
CASES = ("open", "passed", "hidden", "vanishes")  # a bar passes over it, or hides it for a moment
RAYS = to_vectors(pixel_grid_deg(SIZES_PX["sphere"][0])).astype(np.float32)


def texture(rng, size_px, cells, contrast):
    """Coloured noise of three grains, which wraps round."""
    total = rng.uniform(60, 190, 3).astype(np.float32)
    for grain in (1, 3, 9):
        shape = (max(2, cells * grain * size_px[1] // size_px[0]), cells * grain)
        noise = rng.normal(size=(*shape, 1)) + 0.6 * rng.normal(size=(*shape, 3))
        thrice = np.tile(noise.astype(np.float32), (1, 3, 1))
        wide = cv2.resize(thrice, (3 * size_px[0], size_px[1]), interpolation=cv2.INTER_CUBIC)
        total = total + wide[:, size_px[0] : 2 * size_px[0]] * contrast / grain**0.3
    return total.clip(0, 255).astype(np.uint8)


@dataclass
class Film:
    surface: str
    case: str
    seed: int

    def __post_init__(self):
        rng = np.random.default_rng([self.seed, self.surface == "sphere"])
        self.size_px = SIZES_PX[self.surface]
        self.backgrounds = [texture(rng, self.size_px, 12, 22) for _ in range(2)]
        self.skin = texture(rng, (64, 64), 3, rng.choice([0, 15, 30]))
        self.bar = texture(rng, self.size_px, 20, 15)
        self.phases, self.rates = rng.uniform(0, 2 * np.pi, 5), rng.uniform(0.5, 1.2, 4)
        self.aspect, self.lobes = rng.uniform(0.6, 1), rng.integers(2, 6)
        self.radius, self.drift_px = rng.uniform(0.045, 0.09), rng.uniform(-40, 40)

    def pose(self, time_s):
        """The object's centre and radius, in the surface's unit, and its turn."""
        x, y, size, turn = np.sin(self.rates * time_s + self.phases[:4])
        radius = self.radius * 1.4**size
        if self.surface == "plane":
            return (
                np.multiply(self.size_px, (0.5 + 0.35 * x, 0.5 + 0.28 * y)),
                300 * radius,
                turn / 3,
            )
        return np.array([100 + 16 * time_s + 20 * x, 50 * y]), 130 * radius, turn / 3

    def object_at(self, time_s):
        """The rows that it may cover, its share of their pixels, and where they lie on its skin."""
        centre, radius, turn = self.pose(time_s)
        if self.surface == "plane":
            rows = slice(max(0, int(centre[1] - 1.3 * radius)), int(centre[1] + 1.3 * radius) + 1)
            down, right = np.indices(self.size_px[::-1], np.float32)[:, rows] + 0.5
            spots, radius_px = ((right - centre[0]) + 1j * (down - centre[1])) / radius, radius
        else:
            row, radius_px = np.array([90 - centre[1], radius]) * self.size_px[1] / 180
            rows = slice(max(0, int(row - 1.3 * radius_px)), int(row + 1.3 * radius_px) + 1)
            x, y, z = np.moveaxis(RAYS[rows] @ facing(centre).astype(np.float32), -1, 0)
            spots = np.where(z < 0, (x - 1j * y) / np.float32(np.radians(radius)), 9)
        spots = (spots * np.exp(1j * turn)).astype(np.complex64)
        spots.real /= self.aspect
        rim = 1 + 0.12 * np.cos(int(self.lobes) * np.angle(spots))
        share = ((rim - np.abs(spots)) * np.float32(radius_px) + 0.5).clip(0, 1)
        return rows, share * (self.case != "vanishes" or time_s < VANISHING_S), spots

    def frame(self, time_s):
        fade = time_s / SECONDS
        pixels = cv2.addWeighted(self.backgrounds[0], 1 - fade, self.backgrounds[1], fade, 0)
        pixels = np.roll(pixels, round(self.drift_px * time_s), axis=1)
        rows, share, spots = self.object_at(time_s)
        skin = cv2.remap(self.skin, spots.real * 26 + 32, spots.imag * 26 + 32, cv2.INTER_LINEAR)
        pixels[rows] = cv2.blendLinear(skin, pixels[rows], share, 1 - share)
        if self.case in ("passed", "hidden"):
            centre, radius, _ = self.pose(time_s)
            if self.surface == "sphere":
                radius *= self.size_px[0] / 360 / np.cos(np.radians(centre[1]))
                centre = (centre + 180) * self.size_px[0] / 360
            half_px = radius * (0.4 if self.case == "passed" else 1.6)
            columns = np.arange(-half_px, half_px) + centre[0] + (time_s - 5) * 4 * radius
            columns = columns.astype(int) % self.size_px[0]
            if abs(time_s - 5) < 1.5:
                pixels[:, columns] = self.bar[:, : len(columns)]
        return cv2.convertScaleAbs(pixels, alpha=1 + 0.12 * np.sin(time_s + self.phases[4]))

    def clip(self, folder):
        path = Path(folder) / f"{self.surface}-{self.case}-{self.seed}.mp4"
        if not path.exists():
            with av.open(path, "w") as movie:
                options = {"preset": "ultrafast", "crf": "23"}
                stream = movie.add_stream("h264", FRAMES_PER_S, options=options)
                stream.codec_context.width, stream.codec_context.height = self.size_px
                for time_s in np.arange(SECONDS * FRAMES_PER_S) / FRAMES_PER_S:
                    movie.mux(
                        stream.encode(av.VideoFrame.from_ndarray(self.frame(time_s), "rgb24"))
                    )
                movie.mux(stream.encode())
        return Clip(path, Layout() if self.surface == "sphere" else None)

    def true_mask(self, time_s):
        mask, (rows, share, _) = np.zeros(self.size_px[::-1], bool), self.object_at(time_s)
        mask[rows] = share > 0.5
        return mask

    def overlap(self, surface, area, time_s):
        """Intersection over union, by true area."""
        truth, grid = self.true_mask(time_s), pixel_grid(surface, self.size_px[0])
        places = surface.to_places(area.outline())
        is_near = np.abs(surface.to_places(grid[:, 0])[:, 1] - places[:, 1].mean()) <= np.ptp(
            places[:, 1]
        )
        mask, weights = np.zeros_like(truth), surface.pixel_areas(self.size_px[0])
        columns = (places[:, 0] * self.size_px[0]).astype(int).clip(0, self.size_px[0] - 1)
        some = np.ix_(
            is_near, range(max(columns.min() - 9, 0), min(columns.max() + 9, self.size_px[0]))
        )
        mask[some] = area.contains(grid[some])
        return float(((mask & truth) * weights).sum() / ((mask | truth) * weights).sum())


@cache
def pixel_grid(surface, width_px):
    return surface.pixel_grid(width_px)


def true_outline(film, surface):
    centre, radius, turn = film.pose(0)
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    rim = np.exp(1j * angles) * (1 + 0.12 * np.cos(film.lobes * angles)) * radius
    rim = (rim.real * film.aspect + 1j * rim.imag) * np.exp(-1j * turn)
    return surface.from_offsets(centre, np.stack([rim.real, rim.imag], axis=-1))


def followed(film, clip, corners):
    """The median overlap while the object exists, and when it was lost. A stop earns no pardon."""
    about = {"stimulus": "film", "name": "it", "shape": "polygon", "unit": clip.surface.unit}
    result = follow(clip, Region(keyframes=[(0, corners.tolist())], **about))
    times_s = np.arange(0.25, VANISHING_S if film.case == "vanishes" else SECONDS, 0.5)
    overlaps = [
        film.overlap(clip.surface, result.region.area_at(t, clip.surface), t) for t in times_s
    ]
    return median(overlaps), result.to_s if result.is_lost else None, len(result.keyframes)


def measure(film, folder):
    clip = film.clip(folder)
    surface, start_s = clip.surface, time.process_time()
    overlap, lost_s, keyframes = followed(film, clip, true_outline(film, surface))
    row = {"surface": film.surface, "case": film.case, "seed": film.seed, "IoU": overlap}
    row |= {"lost at, s": lost_s, "keyframes": keyframes, "CPU, s": time.process_time() - start_s}
    try:
        corners = outline_at(clip.pixels(film.size_px[0]), surface, film.pose(0)[0])
    except SalScopeError:
        return row | {"IoU of a click": 0}
    return row | {"IoU of a click": film.overlap(surface, surface.area("polygon", corners), 0)}


def films(first_seed, count):
    seeds = range(first_seed, first_seed + count)
    return [Film(surface, CASES[seed % 4], seed) for surface in SIZES_PX for seed in seeds]


if __name__ == "__main__":
    first_seed, count = map(int, [*sys.argv[1:], *("100", "12")[len(sys.argv) - 1 :]])
    with TemporaryDirectory() as scratch:
        rows = [measure(film, scratch) for film in films(first_seed, count)]
    print(tabulate(rows, "keys", "github", floatfmt=".2f"))
    for name in ("IoU", "IoU of a click"):
        values = [row[name] for row in rows]
        good = sum(each >= 0.7 for each in values)
        print(f"{name}: median {median(values):.2f}; 0.7 or more in {good} of {len(values)}")
