"""DINOv2-small's forward pass (Oquab et al., 2023), with the attention of its class token."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from ....capture.surfaces.surface import Size
from .backbone import fetch_backbone

PATCH_PX = 14
CHANNELS = 384
HEADS = 6
LAYERS = 12
ATTENTION_LAYERS = 4  # the last ones
READ_LAYERS = (3, 6, 9)  # beside the last
LAYER_CHANNELS = (len(READ_LAYERS) + 1) * CHANNELS + LAYERS * HEADS
LAYER_UNIT = 1 / 8
TRAINED_PATCHES = 37  # along a side
PIXEL_MEAN, PIXEL_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Patches(NamedTuple):
    attention: Tensor  # n × 1 × h × w; even attention would be 1 everywhere
    features: Tensor  # n × 384 × h × w
    layers: (
        Tensor  # n × h × w × LAYER_CHANNELS, in LAYER_UNITs: features, and each head's attention
    )


@dataclass(frozen=True, eq=False)
class Dino:
    weights: dict[str, Tensor]

    def __call__(self, images: Tensor) -> Patches:
        """`images` are n × height × width × RGB bytes."""
        tokens, grid = self._embedded(images)
        attention, read = [], []
        for layer in range(LAYERS):
            at = f"encoder.layer.{layer}."
            normed = self._norm(at + "norm1", tokens)
            query, key, value = (
                self._linear(f"{at}attention.attention.{part}", normed)
                .view(len(images), -1, HEADS, CHANNELS // HEADS)
                .transpose(1, 2)
                for part in ("query", "key", "value")
            )
            attention.append((query[:, :, :1] @ key.mT * key.shape[-1] ** -0.5).softmax(-1))
            mixed = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
            mixed = self._linear(at + "attention.output.dense", mixed)
            tokens.addcmul_(mixed, self.weights[at + "layer_scale1.lambda1"])
            hidden = F.gelu(self._linear(at + "mlp.fc1", self._norm(at + "norm2", tokens)))
            hidden = self._linear(at + "mlp.fc2", hidden)
            tokens.addcmul_(hidden, self.weights[at + "layer_scale2.lambda1"])
            if layer in READ_LAYERS:
                read.append(F.layer_norm(tokens[:, 1:], (CHANNELS,)))
        heads = torch.cat(attention, 1)[:, :, 0, 1:] * grid.numel()
        features = self._norm("layernorm", tokens)[:, 1:]
        layers = torch.cat([*read, features, (heads.mT + 0.05).log()], 2).div_(LAYER_UNIT)
        return Patches(
            torch.unflatten(heads[:, -ATTENTION_LAYERS * HEADS :].mean(1, keepdim=True), 2, grid),
            torch.unflatten(features.mT, 2, grid),
            torch.unflatten(layers.round_().clamp_(-127, 127).to(torch.int8), 1, grid),
        )

    def _embedded(self, images: Tensor) -> tuple[Tensor, torch.Size]:
        """The class token, then the patches row by row; and the patches' rows and columns."""
        positions = self.weights["embeddings.position_embeddings"]
        pixels = images.to(positions) / 255 - positions.new_tensor(PIXEL_MEAN)
        pixels = (pixels / positions.new_tensor(PIXEL_STD)).permute(0, 3, 1, 2)
        patches = F.conv2d(pixels, *self._pair("embeddings.patch_embeddings.projection"), PATCH_PX)
        grid = patches.shape[2:]
        patches = patches + _resized(positions, grid)
        first = (self.weights["embeddings.cls_token"] + positions[:, :1]).expand(len(images), 1, -1)
        return torch.cat([first, patches.flatten(2).mT], 1), grid

    def _linear(self, name: str, tokens: Tensor) -> Tensor:
        return F.linear(tokens, *self._pair(name))

    def _norm(self, name: str, tokens: Tensor) -> Tensor:
        return F.layer_norm(tokens, (CHANNELS,), *self._pair(name), eps=1e-6)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[name + ".weight"], self.weights[name + ".bias"]


@cache
def load_dino(device: torch.device) -> Dino:
    return Dino(load_file(fetch_backbone(), str(device)))


def size_with_patches(size_px: Size, patches: int) -> Size:
    """The size at which a picture has about so many patches, and keeps its shape."""
    aspect = size_px[0] / size_px[1]
    across, down = (max(2, round((patches * each) ** 0.5)) for each in (aspect, 1 / aspect))
    return across * PATCH_PX, down * PATCH_PX


@lru_cache(4)
def _resized(positions: Tensor, grid: torch.Size) -> Tensor:
    trained = positions[:, 1:].mT.reshape(1, CHANNELS, TRAINED_PATCHES, TRAINED_PATCHES)
    return F.interpolate(trained, grid, mode="bicubic")
