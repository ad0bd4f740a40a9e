"""People's traces as the walkers' observations and actions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ....capture.errors import SalScopeError
from ....capture.trace import Trace
from ...attention.speeds import speeds_deg_per_s
from .walkers import STEP_S, TERRAIN_PX, Starts, Walkers, action_of, degrees_per_unit

MOST_STEPS = 240  # of one trace


@dataclass(frozen=True, eq=False)
class Path:
    """A trace at even steps."""

    points_deg: Tensor  # longitude is not wrapped
    speeds: Tensor  # of each step, as fixations measure it; NaN across a gap
    scene: int
    scattered: bool

    @classmethod
    def of(cls, trace: Trace, scene: int, scattered: bool) -> Self | None:
        """None if the trace is too short for a step."""
        tracked_s = trace.time_s[trace.tracked]
        steps = min(int(np.ptp(tracked_s) / STEP_S), MOST_STEPS) if len(tracked_s) else 0
        if not steps:
            return None
        time_s = tracked_s[0] + np.arange(steps + 1) * STEP_S
        points_deg = trace.directions_deg(time_s)
        points_deg[:, 0] = np.unwrap(points_deg[:, 0], period=360)
        speeds = speeds_deg_per_s(trace)[trace.time_s.searchsorted(time_s[:-1] + STEP_S / 2) - 1]
        return cls(torch.tensor(points_deg).float(), torch.tensor(speeds).float(), scene, scattered)


@dataclass(frozen=True, eq=False)
class Demonstrations:
    """Every path is there twice: as it was, and mirrored with its terrain."""

    terrains: Tensor
    starts: Starts
    tracked: Tensor  # steps × paths
    points_deg: Tensor  # steps × paths × 2: where each step ends
    actions: Tensor  # steps × paths
    pairs: tuple[Tensor, Tensor]  # the observation and the action of each tracked step

    @classmethod
    def of(cls, paths: Sequence[Path], terrains: Tensor) -> Self:
        if not any(path.speeds.isfinite().any() for path in paths):
            raise SalScopeError("Too little data: no trial is long enough to learn movements from.")
        device, scenes = terrains.device, torch.tensor([path.scene for path in paths])
        points_deg = pad_sequence([path.points_deg for path in paths]).to(device)
        points_deg = torch.cat([points_deg, points_deg * points_deg.new_tensor([-1, 1])], 1)
        speeds = pad_sequence([path.speeds for path in paths] * 2, padding_value=np.nan).to(device)
        starts = Starts(
            points_deg[0],
            torch.cat([scenes, scenes + len(terrains)]).to(device),
            points_deg.new_tensor([path.scattered for path in paths] * 2),
        )
        mirrored = terrains.view(len(terrains), -1, TERRAIN_PX).flip(2).flatten(1)
        terrains = torch.cat([terrains, mirrored])
        moves = points_deg.diff(dim=0) / degrees_per_unit(points_deg[:-1, :, 1])
        headings = torch.nn.functional.normalize(moves, dim=2)
        actions, tracked = action_of(headings * speeds.nan_to_num()[..., None]), speeds.isfinite()

        walkers, observed = Walkers(terrains, starts), []
        for step, its_actions in enumerate(actions):
            observed.append(walkers.observe(np.inf)[tracked[step]])
            walkers.act(its_actions, torch.rand(len(its_actions), device=device))
            walkers.points_deg = points_deg[step + 1]
        pairs = torch.cat(observed), actions[tracked]
        return cls(terrains, starts, tracked, points_deg[1:], actions, pairs)

    def sample(self, count: int) -> tuple[Tensor, Tensor]:
        observed, actions = self.pairs
        rows = torch.randint(len(actions), (count,), device=actions.device)
        return observed[rows], actions[rows]
