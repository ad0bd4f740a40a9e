"""The generative network of section 4: from a frame and the previous map to the next map."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ....capture.arrays import Array
from ....capture.stimuli.medium import Medium
from ...attention.conventions import VIDEO_SIGMA_SHARE, step_times_s
from ..lifting import flat_prediction
from ..protocol import Prediction, Viewing
from .foci import BANDWIDTH, find_foci, mixture
from .motion import flow_px, moments, relative_depth
from .spots import centred_gaussian

SIZE_PX = (128, 96)
CHANNELS = (8, 16, 16)  # the paper's text does not give them
LATENT = 256
COLOUR, FLOW, DEPTH = slice(0, 3), slice(3, 5), slice(5, 6)  # among the channels
OPPONENTS = ((1 / 3, 1 / 3, 1 / 3), (1, -1, 0), (0.5, 0.5, -1))  # light, red-green, yellow-blue
LEAST_CONTRAST, LEAST_FLOW_PX = 0.02, 0.005
MOST_FOCI = 5
FOCUS_FLOOR = 0.03
FOCUS_BANDWIDTH = VIDEO_SIGMA_SHARE  # a narrower one cuts a broad hill into slivers


def read_channels(clip: Medium, depth: bool) -> Iterator[Tensor]:
    """For each step 6 × 96 × 128: colour, flow, and depth or zeros."""
    for before, now in moments(clip, step_times_s(clip), SIZE_PX, 2, depth):
        far = np.zeros(SIZE_PX[::-1]) if now.depth_m is None else relative_depth(now.depth_m)
        planes = [now.pixels / 128 - 1, np.arcsinh(flow_px(before, now)), 2 * far]
        yield torch.from_numpy(np.dstack(planes)).permute(2, 0, 1).half()


def standardised(channels: Tensor) -> Tensor:
    """Of n steps: colour and flow against the rest of their frame, so that clips compare.

    A talking face then moves as much as a runner, and a panning camera not at all.
    """
    colour = torch.einsum("oc,ncyx->noyx", channels.new_tensor(OPPONENTS), channels[:, COLOUR])
    contrast, mean = torch.std_mean(colour, (2, 3), keepdim=True)
    flow = channels[:, FLOW].sinh()
    flow = flow - flow.flatten(2).median(2).values[..., None, None]
    usual_px = (2 * flow.square().mean((1, 2, 3), keepdim=True)).sqrt()
    colour, flow = (colour - mean) / (contrast + LEAST_CONTRAST), flow / (usual_px + LEAST_FLOW_PX)
    return torch.cat([colour / 2, flow.asinh(), channels[:, DEPTH]], 1)


class GenerativeNetwork(nn.Module):
    is_early: Tensor  # stored by 0.2 or 0.3: its channels are raw, and its mean shift is narrow

    def __init__(self, depth: bool) -> None:
        super().__init__()
        self.depth = depth
        self.register_buffer("is_early", torch.tensor(False))
        self.register_load_state_dict_pre_hook(_early_unless_stated)  # type: ignore[no-untyped-call]
        first, second, third = CHANNELS
        coarsest = (third, SIZE_PX[1] // 8, SIZE_PX[0] // 8)
        self.encoder = nn.Sequential(
            *_pooling(7, first, 5),
            *_pooling(first, second, 3),
            *_pooling(second, third, 3),
            nn.Flatten(),
            nn.Linear(int(np.prod(coarsest)), LATENT),
        )
        self.decoder = nn.Sequential(
            nn.Linear(LATENT, int(np.prod(coarsest))),
            nn.Unflatten(1, coarsest),
            *_unpooling(third, second, 3),
            *_unpooling(second, first, 3),
            *_unpooling(first, 1, 5),
        )

    def inputs(self, channels: Tensor) -> Tensor:
        """n steps as they were read, made ready for `forward`."""
        channels = channels.to(next(self.parameters()))
        return channels if self.is_early else standardised(channels)

    def forward(self, channels: Tensor, previous: Tensor) -> Tensor:
        """n × 96 × 128 maps from 0 to 1. `previous` is scaled to a peak of 1."""
        previous = previous / previous.amax((1, 2), keepdim=True).clamp(1e-12)
        seven = torch.cat([channels, previous[:, None]], 1)
        latent = self.encoder(seven.contiguous(memory_format=torch.channels_last))
        return torch.sigmoid(self.decoder(latent)[:, 0] - 2)  # most of a map is near 0

    def first_maps(self, count: int) -> Tensor:
        """S(0): one Gaussian in the centre."""
        centre = torch.from_numpy(centred_gaussian(SIZE_PX)).to(next(self.parameters()))
        return centre.expand(count, -1, -1)

    def maps(self, clip: Medium, steps: Iterable[Tensor]) -> Iterator[Array]:
        """Each step is fed the last one's output. What leaves is sharpened."""
        saliency = self.first_maps(1)
        bandwidth = BANDWIDTH if self.is_early else FOCUS_BANDWIDTH
        for channels in steps:
            with torch.no_grad():
                saliency = self(self.inputs(channels[None]), saliency)
            density = saliency[0].cpu().numpy()
            foci = find_foci(density, clip.size_px, MOST_FOCI, FOCUS_FLOOR, bandwidth)
            yield mixture(foci, SIZE_PX)

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        return flat_prediction(
            self.maps(stimulus, read_channels(stimulus, self.depth)), stimulus, viewing
        )


def _early_unless_stated(
    _: nn.Module, weights: dict[str, Tensor], prefix: str, *__: object
) -> None:
    weights.setdefault(f"{prefix}is_early", torch.tensor(True))


def _pooling(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, kernel, padding="same"), nn.MaxPool2d(2), nn.LeakyReLU(0.1)]


def _unpooling(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
    """Dosovitskiy et al. put each value in a 2×2 block of zeros. Convolving that is this layer."""
    layer = nn.ConvTranspose2d(inputs, outputs, kernel, 2, kernel // 2, output_padding=1)
    return [nn.LeakyReLU(0.1), layer]
