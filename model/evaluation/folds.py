"""Dividing scenes into folds."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from ...capture.errors import SalScopeError, listed
from ..attention.scenes import Scene


def divide(
    scenes: Sequence[Scene], folds: int | str | PathLike[str], seed: int
) -> list[list[Scene]]:
    """Into a number of folds, stratified by category, or by a table of `stimulus` and `fold`."""
    if isinstance(folds, int):
        if not 2 <= folds <= len(scenes):
            raise SalScopeError(f"{len(scenes)} stimuli cannot be divided into {folds} folds.")
        shuffled = [scenes[i] for i in np.random.default_rng(seed).permutation(len(scenes))]
        order = sorted(shuffled, key=lambda scene: scene.category)
        return [order[fold::folds] for fold in range(folds)]
    fold_of = _read_folds(Path(folds))
    if missing := [scene.name for scene in scenes if scene.name.casefold() not in fold_of]:
        raise SalScopeError(f"{folds} gives no fold for the stimulus {listed(missing)}.")
    groups: dict[str, list[Scene]] = {}
    for scene in scenes:
        groups.setdefault(fold_of[scene.name.casefold()], []).append(scene)
    if len(groups) < 2:
        raise SalScopeError(
            f"{folds} puts every stimulus in one fold, so none is left to train on."
        )
    return [groups[name] for name in sorted(groups)]


def _read_folds(path: Path) -> dict[str, str]:
    from ..sheets.reading import read_blocks

    fold_of: dict[str, str] = {}
    for block in read_blocks(path, ("stimulus", "fold")):
        stimuli, folds = (
            [labels[code].casefold() for code in codes]
            for codes, labels in map(block.labels, ("stimulus", "fold"))
        )
        clashes = [
            fold_of.setdefault(s, fold) != fold for s, fold in zip(stimuli, folds, strict=True)
        ]
        block.refuse(np.array(clashes), "stimulus", "is in two folds")
    return fold_of
