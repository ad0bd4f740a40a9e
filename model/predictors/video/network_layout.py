"""The weights that the quick schedule starts from.

With a few dozen clips, fully connected layers learn each clip by heart. So they are laid out as a
map, one latent variable for each cell, and held with the decoder. The encoder's convolutions learn.
"""

import cv2
import torch
from torch import nn

from ....capture.arrays import Array
from .network import CHANNELS, SIZE_PX, GenerativeNetwork

GRID = (SIZE_PX[0] // 8, SIZE_PX[1] // 8)
CELLS = GRID[0] * GRID[1]
BLUR_CELLS = 1.0
THRESHOLD_SPREAD = 0.7  # of the first layer, so that it can pick out a middle range of depth
VOTE = 0.05  # of each channel, for its cell or against it
LEAST_SHARE = 1e-3  # of the mean map's peak
LIFT = 10  # keeps logarithms above 0, where the decoder's rectifiers pass them
HEADROOM = 2  # under the sigmoid's ceiling, for peaks above the mean map's
ENLARGING = {3: (0, 1.0, 1.0), 5: (0, 0.25, 0.75, 0.75, 0.25)}  # by kernel size: repeat, blend


def lay_out_as_map(model: GenerativeNetwork, mean_map: Array) -> None:
    """The output becomes a smooth `mean_map`, times what the convolutions find in each cell."""
    model.requires_grad_(False)
    for weights in model.parameters():
        weights.zero_()
    for layer in model.encoder:
        if isinstance(layer, nn.Conv2d):  # starts as a mean of its window, which flow needs
            mix = nn.init.kaiming_normal_(torch.empty(layer.out_channels, layer.in_channels))
            layer.weight[:] = mix[..., None, None] / layer.weight[0, 0].numel()
            layer.requires_grad_()
    nn.init.normal_(model.get_parameter("encoder.0.bias"), std=THRESHOLD_SPREAD)

    into, out_of = (each for each in model.modules() if isinstance(each, nn.Linear))
    votes = torch.tensor([VOTE, -VOTE]).repeat(1, CHANNELS[-1] // 2)
    into.weight[:CELLS] = torch.kron(votes, torch.eye(CELLS))
    places = torch.cartesian_prod(*(torch.arange(float(side)) for side in GRID[::-1]))
    blur = (-0.5 * (torch.cdist(places, places) / BLUR_CELLS) ** 2).softmax(1)
    out_of.weight[:, :CELLS] = blur.repeat(CHANNELS[-1], 1)
    cells = cv2.resize(mean_map + mean_map[:, ::-1], GRID, interpolation=cv2.INTER_AREA)
    usual = blur @ torch.from_numpy(cells).float().flatten()
    out_of.bias[:] = (LIFT + (usual / usual.max() + LEAST_SHARE).log()).repeat(CHANNELS[-1])

    unpooling = [each for each in model.decoder if isinstance(each, nn.ConvTranspose2d)]
    for layer in unpooling:
        taps = torch.tensor(ENLARGING[layer.kernel_size[0]])
        layer.weight[:] = torch.outer(taps, taps) / layer.in_channels
    unpooling[-1].get_parameter("bias").fill_(-LIFT - HEADROOM)
