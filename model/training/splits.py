"""Setting validation scenes aside from the training scenes."""

from collections.abc import Sequence

import numpy as np

from ...capture.errors import SalScopeError
from ..attention.scenes import Scene

MOST_VALIDATION_SCENES = 16  # more would take time from training and hardly change the choice


def split_validation(
    scenes: Sequence[Scene], share: float, seed: int
) -> tuple[list[Scene], list[Scene]]:
    """Training and validation scenes, category by category. No picture is on both sides."""
    if not scenes:
        raise SalScopeError("There are no training scenes with fixations. Record or import some.")
    count = min(max(1, round(share * len(scenes))), MOST_VALIDATION_SCENES) if share else 0
    shuffled = [scenes[index] for index in np.random.default_rng(seed).permutation(len(scenes))]
    order = sorted(shuffled, key=lambda scene: scene.category)
    chosen = [order[int((rank + 0.5) * len(order) / count)].fingerprint for rank in range(count)]
    validation = [scene for scene in scenes if scene.fingerprint.is_seen_in(chosen)]
    training = [scene for scene in scenes if scene not in validation]
    if not training:
        raise SalScopeError(
            "Too little data: training needs two different scenes with fixations, one to learn "
            "from and one to validate on. Record or import more."
        )
    return training, validation
