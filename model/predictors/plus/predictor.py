"""SalGAIL+ as a predictor: the readout's map, blended with the fixations of simulated viewers."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ....capture.arrays import Array
from ....capture.geometry.sphere import pixel_grid_deg, solid_angle_shares
from ....capture.stimuli.medium import Medium
from ....capture.surfaces.sphere import SPHERE
from ....capture.trace import Trace
from ...attention.detection import pooled_looks
from ...training.processes import best_device
from ..priors import GRID_WIDTH_PX
from ..protocol import Prediction, Viewing
from . import cells
from .agent import Agent
from .casting import best_tries, tries_for
from .encoding import Encoding, encode
from .readout import Readout, nearness_to, phase_at, phase_shares
from .salience import Salience, take_weights_without_salience
from .walkers import STEP_S, Starts, Walkers, terrain_of

VIEWERS = 200  # whose scanpaths are returned
BLENDED_VIEWERS = 2000  # where they shape the map, so that the seed hardly matters
RATE_HZ = 10
TRACES_AT_ONCE = 250


class SalGailPlus(nn.Module):
    duration_s: Tensor  # of a typical training trial
    viewers_share: Tensor  # of the blend

    def __init__(self) -> None:
        super().__init__()
        self.salience, self.readout, self.agent = Salience.shipped(), Readout(), Agent()
        take_weights_without_salience(self, "readout.salience")
        self.register_buffer("duration_s", torch.zeros(()))
        self.register_buffer("viewers_share", torch.zeros(()))

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        appeal = self.appeal(encode(stimulus, self.salience, best_device()))
        share = float(self.viewers_share)
        viewers = viewing.viewers or (BLENDED_VIEWERS if share else VIEWERS)
        tries = 1 if share else tries_for(viewers)  # blended viewers must add something
        traces = []
        if share or viewing.moment_s is None:
            traces = self.scanpaths(appeal, replace(viewing, viewers=viewers), tries)
        density = blended_map(self.layers(appeal, traces if share else (), viewing), share, viewing)
        return Prediction([density], traces[: viewing.viewers or VIEWERS])

    @torch.no_grad()
    def appeal(self, encoding: Encoding) -> Tensor:
        return self.readout.appeal(self.readout.cues(encoding))

    @torch.inference_mode()
    def scanpaths(self, appeal: Tensor, viewing: Viewing, tries: int = 1) -> list[Trace]:
        device, count = self.agent.longest_s.device, viewing.viewers or VIEWERS
        generator = torch.Generator(device).manual_seed(viewing.seed)
        points_deg = (
            torch.tensor(viewing.start_deg or (0, 0), device=device).float().repeat(count, 1)
        )
        if viewing.start_deg is None:  # evenly spread, which steadies the map
            turns = torch.randperm(count, generator=generator, device=device)
            turns = turns + torch.rand(count, generator=generator, device=device)
            points_deg[:, 0] = turns * (360 / count) - 180
        points_deg = points_deg.repeat_interleave(tries, 0)
        terrain = torch.zeros(len(points_deg), dtype=torch.long, device=device)
        scattered = self.agent.scattered_range[int(viewing.start_deg is None)]
        starts = Starts(points_deg, terrain, scattered.expand(len(terrain)))

        duration_s = self._duration_s(viewing)
        steps = math.ceil(duration_s / STEP_S - 1e-4) or 1
        walkers = Walkers(terrain_of(appeal)[None].to(device), starts, duration_s / steps)
        walk = ((walkers.points_deg, act) for _, act in self.agent.walk(walkers, steps, generator))
        stops_deg, actions = (torch.stack(each).cpu() for each in zip(*walk, strict=True))
        paths = torch.cat([points_deg.cpu()[None], stops_deg]).permute(1, 2, 0)
        if tries > 1:
            paths = paths[best_tries(stops_deg, actions, self._density(appeal, viewing), tries)]
        time_s = np.linspace(0, duration_s, max(steps, round(duration_s * RATE_HZ)) + 1)
        paths = F.interpolate(paths, len(time_s), mode="linear", align_corners=True)
        paths[:, 0] -= 360 * (paths[:, 0] / 360).round()
        numbered = enumerate(paths.mT.contiguous().numpy(), 1)
        return [Trace(f"simulated-{number}", time_s, path) for number, path in numbered]

    @torch.no_grad()
    def layers(self, appeal: Tensor, traces: Sequence[Trace], viewing: Viewing) -> Array:
        """Shares of fixation time in 1° cells: the readout's, and the simulated viewers'."""
        read = cells.enlarged(self._density(appeal, viewing).log(), GRID_WIDTH_PX).exp().numpy()
        read = read * solid_angle_shares(GRID_WIDTH_PX)
        walked = np.zeros_like(read)
        for first in range(0, len(traces), TRACES_AT_ONCE):
            fixations = pooled_looks(traces[first : first + TRACES_AT_ONCE])
            walked += fixations.shares() * fixations.duration_s.sum()
        return np.stack([read / read.sum(), walked / (walked.sum() or 1)])

    def _density(self, appeal: Tensor, viewing: Viewing) -> Tensor:
        densities = self.readout.log_densities(appeal, nearness_to(viewing.start_deg)).exp()
        if viewing.moment_s is not None:
            return densities[phase_at(torch.tensor(viewing.moment_s))].clamp(min=1e-9)
        return (phase_shares(self._duration_s(viewing)) @ densities).clamp(min=1e-9)

    def _duration_s(self, viewing: Viewing) -> float:
        return viewing.duration_s or round(float(self.duration_s), 1) or STEP_S


def blended_map(layers: Array, viewers_share: float, viewing: Viewing) -> Array:
    shares = (1 - viewers_share) * layers[0] + viewers_share * layers[1]
    points_deg = pixel_grid_deg(GRID_WIDTH_PX).reshape(-1, 2)
    return SPHERE.density(points_deg, shares.ravel(), viewing.sigma_deg, viewing.width_px)
