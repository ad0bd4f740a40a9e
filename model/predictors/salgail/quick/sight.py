"""What the quick preset sees before any training: a small network that learned from flat photos."""

from itertools import pairwise

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ..... import resources
from .....capture.arrays import Pixels

FOLDER = resources.FOLDER / "weights" / "salgail-start"
WEIGHTS = "weights.safetensors"
CHANNELS = (3, 16, 24, 48, 48, 48, 48)
STRIDES = (1, 2, 2, 1, 1, 1)
DILATIONS = (1, 1, 1, 1, 2, 4)
CELL_PX = 4  # of the input, for each output
REACH_PX = 32  # how far an output looks


class Sight(nn.Sequential):
    """From pictures to the log density of fixations on them, up to a constant."""

    def __init__(self) -> None:
        super().__init__()
        for pair, stride, gap in zip(pairwise(CHANNELS), STRIDES, DILATIONS, strict=True):
            # Zeros at the edge would tell it where the middle of a photo is.
            self.append(nn.Conv2d(*pair, 3, stride, gap, gap, bias=False, padding_mode="replicate"))
            self.extend(nn.Sequential(nn.BatchNorm2d(pair[1]), nn.ReLU(inplace=True)))
        self.append(nn.Conv2d(CHANNELS[-1], 1, 1))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @classmethod
    def shipped(cls) -> "Sight":
        sight = cls()
        sight.load_state_dict(load_file(FOLDER / WEIGHTS))
        return sight.eval()


def as_input(pictures: Pixels) -> Tensor:
    """n × height × width × RGB bytes as n × 3 × height × width, in −1..1."""
    return torch.from_numpy(pictures.astype(np.float32) / 128 - 1).permute(0, 3, 1, 2)
