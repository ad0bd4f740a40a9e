"""The paper's ablations: train each variant, and score them all on the same unseen scenes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np

from ....capture.arrays import Array
from ....capture.errors import SalScopeError
from ....capture.reporting import report, stop_requested, track
from ...attention.scenes import Scene
from ...evaluation.folds import divide
from ...training.runs import Run, is_run
from ...training.train import Place, Studies, fit, opened_scenes, resume
from .settings import SalGailSettings

SALGAIL, PRIOR = "SalGAIL", "Front-centre prior"
ALONE, RANDOM = "Without the front-centre map", "Random actions"
STREAM_COUNTS = (1, 2, 8)

Round = tuple[str, list[Scene], list[Scene]]  # a folder under runs, training and test scenes


@dataclass
class Ablation:
    stimuli: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)  # of each stimulus
    simulated: bool = False
    # variant → metric → stimulus; of the maps, and of the scanpaths
    scores: dict[str, dict[str, Array]] = field(default_factory=dict)
    paths: dict[str, dict[str, Array]] = field(default_factory=dict)
    # number of streams → its two variants: with many viewers, and with one for each stream
    streams: dict[int, tuple[str, str]] = field(default_factory=dict)
    # variant → stimulus: see `direction_hits`
    hits: dict[str, list[Array]] = field(default_factory=dict)

    @property
    def accuracy(self) -> dict[str, Array]:
        """variant → 2 × steps: the chance of a person's action, in their place and on its own."""
        accuracy = {}
        for name, by_scene in self.hits.items():
            totals = np.zeros((3, median_high(each.shape[1] for each in by_scene)))
            for each in by_scene:
                totals[:, : each.shape[1]] += each[:, : totals.shape[1]]
            accuracy[name] = totals[:2] / totals[2].clip(min=1)
        return accuracy


def run_ablations(
    studies: Studies,
    out: Place,
    *,
    test_studies: Studies = (),
    folds: int | Place | None = None,
    stream_counts: Sequence[int] = STREAM_COUNTS,
    **settings: Any,
) -> Ablation:
    """Train each variant in `out`/runs, and score it.

    Scores are on the studies' test split, on all of `test_studies`, or on every scene by `folds`,
    a number or a table. Other keywords are SalGAIL's settings, for each variant. Runs that are
    already there are used, or resumed.
    """
    from .ablation_scores import add_scores

    full = SalGailSettings(**settings).changed(reward="learned", front_centre=True)
    variants = {
        SALGAIL: ("salgail", full),
        "Supervised (cloning only)": ("supervised", full.changed(reward="none")),
        "Hand-designed reward": ("hand-designed", full.changed(reward="hand-designed")),
    }
    if full.preset == "quick" and full.fixation_weight:
        variants["The paper's reward alone"] = ("paper-reward", full.changed(fixation_weight=0))
    result = Ablation()
    with opened_scenes(studies) as scenes, opened_scenes(test_studies) as others:
        for place, training, test in _rounds(scenes, others, folds, full.seed):
            trained = partial(_trained, Path(out, "runs", place), training, studies)
            models = {title: trained(*variant) for title, variant in variants.items()}
            by_streams = {
                count: trained(f"streams-{count}", full.changed(streams=count))
                for count in sorted(set(stream_counts))
                if count < models[SALGAIL].agent.streams
            }
            for scene in track(test, "Scoring"):
                add_scores(result, scene.in_memory(), models, by_streams)
            result.simulated |= any(scene.simulated for scene in [*training, *test])
    return result


def _rounds(
    scenes: list[Scene], others: list[Scene], folds: int | Place | None, seed: int
) -> list[Round]:
    if others and folds is not None:
        raise SalScopeError("Score by folds or on a test study, not both.")
    if folds is not None:
        tests = {f"fold-{n}": fold for n, fold in enumerate(divide(scenes, folds, seed), 1)}
    else:
        tests = {"": others or [scene for scene in scenes if scene.split == "test"]}
    rounds = []
    for place, test in tests.items():
        held_out = [scene.fingerprint for scene in test]
        training = [scene for scene in scenes if not scene.fingerprint.is_seen_in(held_out)]
        if scorable := [scene for scene in test if len(scene.fixations())]:
            rounds.append((place, training, scorable))
    if not rounds:
        raise SalScopeError("Too little data: no test scene has fixations to score against.")
    return rounds


def _trained(
    runs: Path, training: Sequence[Scene], studies: Studies, name: str, settings: SalGailSettings
) -> Any:
    """The predictor of a finished run."""
    report("message", text=f"Variant {name}")
    folder = runs / name
    run = Run(folder) if is_run(folder) else fit(training, "salgail", folder, settings, studies)
    seen = run.record.training + run.record.validation
    if run.settings != settings or not all(any(map(each.is_of, training)) for each in seen):
        raise SalScopeError(f"{folder} has other settings or scenes. Choose another folder.")
    if run.state != "finished" and not stop_requested():
        run = resume(studies, folder)
    if stop_requested():
        raise SalScopeError("The ablation was stopped. The same command goes on with it.")
    return run.predictor()
