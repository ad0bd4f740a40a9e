"""From an encoded panorama to where people fixate: a log-linear model with few weights.

The log density is a weighted sum of the backbone's attention, the salience, the scene's looks
(features and colours), latitude, and nearness to the start. The start's weights differ between
phases of a trial.
"""

import torch
from torch import Tensor, nn

from . import cells
from .dino import CHANNELS
from .encoding import COLOURS, Encoding

GENERAL = 2  # cues that serve any study: the attention and the salience
COMPONENTS = 64
LOOKS = COMPONENTS + COLOURS
PHASE_STARTS_S = torch.tensor([0.0, 1, 2, 4, 8, 16])
PHASES = len(PHASE_STARTS_S)
LATITUDE_CUES = torch.stack(
    [
        (cells.LAT_DEG / 15).square().log1p(),
        (cells.LAT_DEG / 30).tanh(),
        (-0.5 * (cells.LAT_DEG / 12) ** 2).exp(),
    ]
)

Start = tuple[float, float] | None


class Readout(nn.Module):
    projection: Tensor  # the features' principal axes
    scales: Tensor  # which give each look unit variance

    def __init__(self) -> None:
        """Fitting starts from these weights, and keeps those that the data says nothing about."""
        super().__init__()
        self.register_buffer("projection", torch.zeros(COMPONENTS, CHANNELS))
        self.register_buffer("scales", torch.ones(LOOKS))
        self.attention = nn.Parameter(torch.tensor(0.8))
        self.salience = nn.Parameter(torch.tensor(0.8))
        self.looks = nn.Parameter(torch.zeros(LOOKS))
        self.latitude = nn.Parameter(torch.tensor([-0.5, 0, 0]))
        fading = torch.tensor([4, 2, 1, 0.5, 0.25, 0.25])
        self.start = nn.Parameter(fading[:, None].repeat(1, 3))

    def cues(self, encoding: Encoding) -> Tensor:
        """Log attention and log salience, then the looks: GENERAL + LOOKS × cells."""
        looks = torch.cat([self.projection @ encoding.features.float(), encoding.colours])
        general = torch.stack([encoding.attention, encoding.salience])
        smooth = cells.blurred(torch.cat([general, looks * self.scales[:, None]]))
        return cells.centred(torch.cat([smooth[:GENERAL].log(), smooth[GENERAL:]]))

    def appeal(self, cues: Tensor) -> Tensor:
        """The log density, up to a constant, for viewers who start anywhere: … × cells."""
        weights = torch.cat([self.attention[None], self.salience[None], self.looks])
        weights = weights[: cues.shape[-2]]
        weights = weights.expand(*cues.shape[:-2], 1, -1)  # else matmul would copy all the cues
        return (weights @ cues).squeeze(-2) + self.latitude @ LATITUDE_CUES

    def log_densities(self, appeal: Tensor, nearness: Tensor) -> Tensor:
        """… × PHASES × cells, given `nearness_to` the start."""
        return cells.log_normalised(appeal[..., None, :] + self.start @ nearness)


def nearness_to(start_deg: Start) -> Tensor:
    """Three cues × cells: near the start, near its longitude, and on its side of the sphere."""
    if start_deg is None:
        return torch.zeros(3, len(cells.AREAS))
    across_deg = (cells.LON_DEG - start_deg[0] + 180) % 360 - 180
    away_deg = torch.hypot(across_deg, cells.LAT_DEG - start_deg[1])
    return torch.stack(
        [(-away_deg / 15).exp(), (-across_deg.abs() / 25).exp(), across_deg.deg2rad().cos()]
    )


def phase_at(time_s: Tensor) -> Tensor:
    return torch.bucketize(time_s, PHASE_STARTS_S[1:], right=True)


def phase_shares(duration_s: float) -> Tensor:
    """The share of a trial that falls in each phase."""
    return PHASE_STARTS_S.clamp(max=duration_s).diff(append=torch.tensor([duration_s])) / duration_s
