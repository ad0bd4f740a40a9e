"""How a panorama looks to `Sight`, place by place."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, pad

from .....capture.stimuli.medium import Medium
from .grid import CENTRES_DEG, COLUMNS, ROWS, blurred
from .sight import CELL_PX, CHANNELS, REACH_PX, Sight, as_input

WIDTHS_PX = (192, 576)  # for large things and for small ones
BLUR_DEG = 9.0
LEVELS = 3  # of red, green and blue
LOOKS = LEVELS**3 + CHANNELS[-1]
HORIZON = (-0.5 * (CENTRES_DEG[..., 1] / 20) ** 2).exp()  # where each look averages 0
RARE_SHARE = 0.05  # of a place: a colour that covers less counts as nearly absent


@torch.no_grad()
def looks_of(sight: Sight, panorama: Medium) -> Tensor:
    """1 + LOOKS × rows × columns: the log density that photos lead to expect, then the looks.

    The looks are colours and the network's last features. A study's own taste is learned on them.
    """
    *layers, last = sight
    expected, margin = [], REACH_PX // CELL_PX
    for width_px in WIDTHS_PX:
        picture = as_input(panorama.pixels(width_px)[None])
        features = pad(picture, (REACH_PX, REACH_PX, 0, 0), "circular")
        for layer in layers:
            features = layer(features)
        features = features[..., margin:-margin]
        expected.append(2 * _spread((last(features) / 2).exp()).log())  # of roots: no peak rules
    colours = (_spread(_colour_shares(picture)) / RARE_SHARE).log1p()
    looks = torch.cat([torch.stack(expected).mean(0), colours, _spread(features)])
    return looks - (looks * HORIZON).sum((1, 2), keepdim=True) / HORIZON.sum()


def _spread(values: Tensor) -> Tensor:
    return blurred(adaptive_avg_pool2d(values, (ROWS, COLUMNS))[0], BLUR_DEG)


def _colour_shares(picture: Tensor) -> Tensor:
    """Each pixel, shared out among the nearest colours of a coarse cube."""
    levels = torch.linspace(-1, 1, LEVELS)[:, None, None]
    small = adaptive_avg_pool2d(picture, (2 * ROWS, 2 * COLUMNS))[0, :, None]
    red, green, blue = (1 - (small - levels).abs() * (LEVELS - 1) / 2).clamp(min=0)
    return torch.flatten(red[:, None, None] * green[:, None] * blue, 0, 2)[None]
