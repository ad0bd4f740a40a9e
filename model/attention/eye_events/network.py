"""A small dilated convolutional network on NumPy. `training.py` holds its twin in torch."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from .... import resources
from ....capture.arrays import Array

FOLDER = resources.FOLDER / "weights" / "eye-events"
DILATIONS = (1, 2, 4, 8, 16, 32, 1)
BLOCK_STEPS = 4096  # so that a long trace's arrays stay in the processor's cache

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
    def layer(name: str, inputs: Array) -> Array:
        outputs: Array = weights[f"{name}.weight"] @ inputs
        outputs += weights[f"{name}.bias"][:, None]
        return outputs

    state = layer("first", features)
    np.maximum(state, 0, out=state)
    taps = np.empty((3, *state.shape), np.float32)
    for number, dilation in enumerate(DILATIONS):
        taps[0, :, :dilation], taps[0, :, dilation:] = 0, state[:, :-dilation]
        taps[1] = state
        taps[2, :, -dilation:], taps[2, :, :-dilation] = 0, state[:, dilation:]
        change = layer(f"layers.{number}", taps.reshape(-1, state.shape[1]))
        state += np.maximum(change, 0, out=change)
    return layer("last", state)
