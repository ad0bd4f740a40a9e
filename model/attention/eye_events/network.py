"""A small dilated convolutional network on NumPy. `training.py` holds its twin in torch."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from .... import resources
from ....capture.arrays import Array

FOLDER = resources.FOLDER / "weights" / "eye-events"
DILATIONS = (1, 2, 4, 8, 16, 32, 1)
BLOCK_STEPS = 2400  # so that a long trace's arrays stay in the processor's cache

# The outputs: four events whose chances sum to 1, and whether a saccade is close in time.
FIXATION, SACCADE, PURSUIT, BLINK, NEAR_SACCADE = range(5)
OUTPUT_COUNT = 5

Weights = Mapping[str, Array]


@cache
def shipped_weights() -> Weights:
    return load_file(FOLDER / "weights.safetensors")


def chances(features: Array, weights: Weights) -> Array:
    """OUTPUT_COUNT × steps."""
    reach, blocks = sum(DILATIONS), []
    for start in range(0, features.shape[1], BLOCK_STEPS):
        lead = min(start, reach)
        block = _logits(features[:, start - lead : start + BLOCK_STEPS + reach], weights)
        blocks.append(block[:, lead : lead + BLOCK_STEPS])
    odds = np.exp(np.concatenate(blocks, axis=1).clip(-40, 40))
    odds[:NEAR_SACCADE] /= odds[:NEAR_SACCADE].sum(axis=0)
    odds[NEAR_SACCADE] /= 1 + odds[NEAR_SACCADE]
    return np.asarray(odds)


def _logits(features: Array, weights: Weights) -> Array:
    def layer(name: str, inputs: Array, out: Array | None = None) -> Array:
        outputs: Array = np.matmul(weights[f"{name}.weight"], inputs, out=out)
        outputs += weights[f"{name}.bias"][:, None]
        return outputs

    change = layer("first", features)
    zeros = np.zeros_like(change[0])  # three times as fast to compare with as a plain 0
    earlier, state, later = taps = np.empty((3, *change.shape), np.float32)
    np.maximum(change, zeros, out=state)
    for number, dilation in enumerate(DILATIONS):
        earlier[:, :dilation], earlier[:, dilation:] = 0, state[:, :-dilation]
        later[:, -dilation:], later[:, :-dilation] = 0, state[:, dilation:]
        layer(f"layers.{number}", taps.reshape(-1, len(zeros)), out=change)
        state += np.maximum(change, zeros, out=change)
    return layer("last", state)
