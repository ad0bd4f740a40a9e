"""What video-plus sees of a step: a grid of cells, each with its looks, motion and depth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ....capture.arrays import Array
from ....capture.stimuli.medium import Frame, Medium
from ...attention.conventions import step_times_s
from ..plus.dino import load_dino, size_with_patches
from ..plus.kept import kept
from ..plus.salience import Salience
from .motion import moments, relative_depth, warped

GRID = (27, 15)  # across and down, whatever the clip's shape
PATCHES = 400  # about so many, undistorted, go through the backbone
FRAMES_PER_STEP = 4
CUES, DEPTH_CUES = 7, 4


@dataclass(frozen=True, eq=False)
class Sight:
    """Each is 15 × 27 × channels."""

    looks: Tensor  # DINOv2's patch features, in half precision
    cues: Tensor  # its attention, and motion
    depth: Tensor  # zeros where it is unknown
    salience: Tensor  # its logarithm

    @classmethod
    def stacked(cls, runs: Sequence[Sequence["Sight"]]) -> "Sight":
        """Runs of equal length as one, with the leading axes runs × steps."""
        parts = zip(*(vars(each).values() for run in runs for each in run), strict=True)
        return cls(*(torch.stack(part).view(len(runs), -1, *part[0].shape) for part in parts))


def read_sights(
    clip: Medium, salience: Salience, depth: bool, device: torch.device
) -> Iterator[Sight]:
    def see(frames: list[Frame]) -> dict[str, Tensor]:
        patches = load_dino(device)(torch.tensor(frames[-1].pixels)[None])
        attention, looks, salient = (
            F.interpolate(each, GRID[::-1], mode="bilinear", antialias=True)[0].cpu()
            for each in (patches.attention, patches.features, salience.density(patches.layers))
        )
        cues = [torch.log(attention + 0.05) + 1, 2 * torch.log1p(attention) - 1, _motion(frames)]
        parts = {"looks": looks.half(), "cues": torch.cat(cues), "salience": (salient + 0.01).log()}
        return {name: each.movedim(0, -1) for name, each in parts.items()}

    size_px = size_with_patches(clip.size_px, PATCHES)
    way = salience.digest() + repr(size_px).encode()
    for frames in moments(clip, step_times_s(clip), size_px, FRAMES_PER_STEP, depth):
        key = b"".join([way, *(each.pixels.tobytes() for each in frames)])
        seen = kept(key, partial(see, frames))
        depths = _depth(frames[-1].depth_m).movedim(0, -1).contiguous()
        yield Sight(depth=depths, **seen)


def _motion(frames: list[Frame]) -> Tensor:
    """Movement against the camera's, change that flow cannot explain (as of lips), any change."""
    search, total = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST), []
    for before, now in pairwise(cv2.cvtColor(each.pixels, cv2.COLOR_RGB2GRAY) for each in frames):
        flow = -search.calc(now, before, None)  # type: ignore[call-overload]
        own_px = cv2.magnitude(*cv2.split(flow - np.median(flow[::8, ::8], axis=(0, 1))))
        changes = cv2.absdiff(warped(before, flow), now), cv2.absdiff(before, now)
        total.append([_cells(each) for each in (own_px, *changes)])
    moved, unexplained, changed = np.mean(total, axis=0)
    planes = [2 * moved, unexplained, moved / (moved.mean() + 0.1)]
    planes += [each / (each.mean() + 0.3) for each in (unexplained, changed)]
    return 2 * torch.log1p(torch.from_numpy(np.array(planes))) - 1


def _depth(depth_m: Array | None) -> Tensor:
    """Depth against the frame's median and against the surroundings; nearer and farther apart."""
    if depth_m is None:
        return torch.zeros(DEPTH_CUES, *GRID[::-1])
    known, total = _cells(~np.isnan(depth_m)), _cells(relative_depth(depth_m))
    depth = total / np.maximum(known, 0.25)
    around = cv2.GaussianBlur(total, (0, 0), 3) / np.maximum(
        cv2.GaussianBlur(known, (0, 0), 3), 0.1
    )
    signed = np.array([depth, (depth - around) * (known > 0)])
    return 4 * torch.from_numpy(np.concatenate([signed.clip(-3, 0), signed.clip(0, 3)]))


def _cells(image: Array) -> Array:
    return np.asarray(cv2.resize(image.astype(np.float32), GRID, interpolation=cv2.INTER_AREA))
