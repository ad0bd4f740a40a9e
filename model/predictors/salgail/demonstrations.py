"""People's trials as the agent's steps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ....capture.arrays import Array
from ....capture.errors import SalScopeError
from ....capture.geometry.sphere import bearing_deg, distance_deg
from ....capture.reporting import track
from ....capture.trace import Trace
from ...attention.scenes import Scene
from ...attention.speeds import speeds_deg_per_s
from ..protocol import MOST_SECONDS
from .environment import STAY, STEP_S

UNKNOWN = -1  # a step during a gap in tracking, or after the trial's end


def steps_of(trace: Trace, threshold_deg_per_s: float) -> tuple[Array, Array, Array]:
    """Where each step begins, its action and its length in degrees."""
    count = round(min(trace.duration_s, MOST_SECONDS) / STEP_S)
    if not count or not trace.tracked.any():
        return np.zeros((0, 2), np.float32), np.zeros(0, np.int64), np.zeros(0)
    times_s = trace.time_s[0] + np.arange(count + 1) * STEP_S
    points_deg = trace.directions_deg(times_s)
    lengths_deg = distance_deg(points_deg[:-1], points_deg[1:])
    actions = np.round(bearing_deg(points_deg[:-1], points_deg[1:]) / 45).astype(np.int64) % 8 + 1
    actions[lengths_deg < threshold_deg_per_s * STEP_S] = STAY
    is_gap = np.isnan(speeds_deg_per_s(trace)) & (np.diff(trace.time_s) > 0)
    gaps_so_far = np.interp(times_s, trace.time_s, np.cumsum([0, *is_gap]))
    actions[np.diff(gaps_so_far) > 0] = UNKNOWN
    return points_deg[:-1].astype(np.float32), actions, lengths_deg


@dataclass(frozen=True, eq=False)
class Demonstrations:
    """All trials, scene by scene, padded to one length. The tensors are on the device."""

    points_deg: Tensor  # trials × steps × 2
    actions: Tensor  # trials × steps
    scenes: Tensor  # trials
    trials_of: list[slice]  # for each scene
    participants: Array  # trials, numbered from 0
    step_deg: float  # the mean of the moving steps
    duration_s: float  # the median trial's

    @classmethod
    def of(cls, scenes: Sequence[Scene], device: torch.device) -> "Demonstrations":
        points, actions, durations_s, trials_of = [], [], [], []
        names: list[str] = []
        moved_deg, moves = 0.0, 0
        for scene in track(scenes, "Reading trials"):
            first = len(names)
            for trace in scene.traces():
                starts_deg, taken, lengths_deg = steps_of(trace, scene.detector.threshold_deg_per_s)
                points.append(torch.from_numpy(starts_deg))
                actions.append(torch.from_numpy(taken))
                names.append(trace.participant)
                durations_s.append(min(trace.duration_s, MOST_SECONDS))
                moved_deg += lengths_deg[taken > STAY].sum()
                moves += (taken > STAY).sum()
            trials_of.append(slice(first, len(names)))
        if not moves:
            raise SalScopeError("Too little data: nobody turns their head in the training scenes.")
        counts = torch.tensor([trials.stop - trials.start for trials in trials_of])
        return cls(
            pad_sequence(points, batch_first=True).to(device),
            pad_sequence(actions, batch_first=True, padding_value=UNKNOWN).to(device),
            torch.repeat_interleave(counts).to(device),
            trials_of,
            np.unique(names, return_inverse=True)[1],
            float(moved_deg / moves),
            float(np.median(durations_s)),
        )
