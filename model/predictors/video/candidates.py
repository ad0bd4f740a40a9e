"""The places of a frame that gaze might go to (section 3.2), and what is known of each."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ....capture.arrays import Array, Pixels
from ....capture.stimuli.medium import Frame, Medium
from ...attention.conventions import VIDEO_SIGMA_SHARE, step_times_s
from ..classic.contrast import contrast_saliency
from ..classic.gbvs import flat_saliency
from .foci import find_foci
from .motion import flow_px, moments, relative_depth
from .spots import gaussians

DIAGONAL_PX = 160  # for saliency and flow
PEOPLE_DIAGONAL_PX = 520
MOST_OF_A_KIND = 4
LEAST_MOTION_PX = 0.05
KINDS = ("centre", "static", "motion", "face", "body")
TRAITS = 5 + len(KINDS)


@dataclass(frozen=True, eq=False)
class Candidates:
    shares: Array  # n × 2, of width and height
    places: Array  # n × 2, from the centre, in diagonals
    traits: Array  # n × TRAITS
    depths: Array  # n, relative to the frame's median; all 0 without depth


def read_candidates(clip: Medium, depth: bool) -> Iterator[Candidates]:
    """For each step. `depth` brings it into static saliency, flow and the candidates' depths."""
    time_s, people = step_times_s(clip), PeopleFinder()
    pairs = moments(clip, time_s, clip.size_with_diagonal(DIAGONAL_PX), 2, depth)
    sharp = clip.frames(time_s, clip.size_with_diagonal(PEOPLE_DIAGONAL_PX))
    for (before, now), frame in zip(pairs, sharp, strict=True):
        yield _candidates(before, now, people.find(frame.pixels))


class PeopleFinder:
    """OpenCV's Viola–Jones detector of faces, and its Dalal–Triggs detector of bodies."""

    def __init__(self) -> None:
        # Read here, as OpenCV cannot open every path that Windows allows.
        cascade = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"
        flags = cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY
        storage = cv2.FileStorage(cascade.read_text("utf-8"), flags)
        self._faces, self._bodies = cv2.CascadeClassifier(), cv2.HOGDescriptor()
        self._faces.read(storage.getFirstTopLevelNode())
        self._bodies.setSVMDetector(np.array(cv2.HOGDescriptor.getDefaultPeopleDetector()))

    def find(self, pixels: Pixels) -> dict[str, Array]:
        """The largest faces' centres and bodies' chests, as shares of width and height."""
        gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        faces = self._faces.detectMultiScale(gray, 1.2, 3)
        fits = all(np.greater_equal(gray.shape[::-1], self._bodies.winSize))
        bodies = self._bodies.detectMultiScale(gray, scale=1.15)[0] if fits else ()

        def shares(found: object, height_share: float) -> Array:
            boxes = np.reshape(np.array(found, float), (-1, 4))
            boxes = boxes[np.lexsort(-boxes.T)][:MOST_OF_A_KIND]
            return np.asarray(
                (boxes[:, :2] + boxes[:, 2:] * (0.5, height_share)) / gray.shape[::-1]
            )

        return {"face": shares(faces, 0.5), "body": shares(bodies, 0.3)}


def _candidates(before: Frame, now: Frame, people: dict[str, Array]) -> Candidates:
    height, width = now.pixels.shape[:2]
    size_px = width, height
    # The root keeps what is far among the candidates: the SVM is to judge it.
    static = flat_saliency(now.pixels) if now.depth_m is None else np.cbrt(contrast_saliency(now))
    static = static / (static.max() or 1)
    flow = flow_px(before, now)
    flow = np.dstack([flow, np.hypot(flow[..., 0], flow[..., 1])])
    fine, wide = (cv2.GaussianBlur(flow, (0, 0), DIAGONAL_PX * share) for share in (0.015, 0.08))
    motion = np.abs(fine - wide)  # differences of Gaussians: of x, y and magnitude
    moving = np.maximum(fine[..., 2] - wide[..., 2] - LEAST_MOTION_PX, 0)

    found = {"centre": np.array([[0.5, 0.5]]), **people}
    for kind, density, floor in (("static", static, 0.4), ("motion", moving, 0.2)):
        foci = find_foci(density, size_px, MOST_OF_A_KIND, floor)
        found[kind] = np.reshape([focus.centre for focus in foci], (-1, 2))
    shares = np.concatenate([found[kind] for kind in KINDS])
    labels = np.repeat(np.eye(len(KINDS)), [len(found[kind]) for kind in KINDS], axis=0)
    places = (shares - 0.5) * size_px / np.hypot(*size_px)

    around = gaussians(shares, size_px, VIDEO_SIGMA_SHARE / 2).reshape(len(shares), -1)
    cues = np.dstack([static, np.log1p(4 * motion)]).reshape(-1, 4)
    traits = [around @ cues / around.sum(axis=1, keepdims=True), np.hypot(*places.T), labels]
    depths = np.zeros(len(shares))
    if now.depth_m is not None:
        known = around**2 * ~np.isnan(now.depth_m).ravel()
        depths = known @ relative_depth(now.depth_m).ravel() / (known.sum(axis=1) + 1e-3)
    return Candidates(shares, places, np.column_stack(traits), depths)
