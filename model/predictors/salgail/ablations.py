"""The paper's ablations: train each variant, and score them all on the same unseen scenes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ....capture.arrays import Array
from ....capture.errors import SalScopeError
from ....capture.reporting import report, stop_requested
from ...attention.scenes import Scene
from ...training.runs import Run, is_run
from ...training.train import Place, Studies, fit, opened_scenes, resume, training_split
from .settings import SalGailSettings

SALGAIL, PRIOR = "SalGAIL", "Front-centre prior"
STREAM_COUNTS = (1, 2, 8)


@dataclass
class Ablation:
    stimuli: list[str]
    simulated: bool = False
    # variant → metric → stimulus
    scores: dict[str, dict[str, Array]] = field(default_factory=dict)
    # number of streams → its two variants: with many viewers, and with one for each stream
    streams: dict[int, tuple[str, str]] = field(default_factory=dict)
    # variant → 2 × steps: see `direction_accuracy`
    accuracy: dict[str, Array] = field(default_factory=dict)


def run_ablations(
    studies: Studies,
    out: Place,
    *,
    test_studies: Studies = (),
    stream_counts: Sequence[int] = STREAM_COUNTS,
    **settings: Any,
) -> Ablation:
    """Train each variant in `out`/runs, and score it.

    Scores are on the studies' test split, or on all of `test_studies`. Other keywords are SalGAIL's
    settings, for each variant. Runs that are already there are used, or resumed.
    """
    from .ablation_scores import scored

    full = SalGailSettings(**settings).changed(reward="learned", front_centre=True)
    variants = {
        SALGAIL: ("salgail", full),
        "Supervised (cloning only)": ("supervised", full.changed(reward="none")),
        "Hand-designed reward": ("hand-designed", full.changed(reward="hand-designed")),
    }
    if full.preset == "quick" and full.fixation_weight:
        variants["The paper's reward alone"] = ("paper-reward", full.changed(fixation_weight=0))
    with opened_scenes(studies) as scenes, opened_scenes(test_studies) as others:
        if others:
            scenes = [replace(scene, split="train") for scene in scenes]
            scenes += [replace(scene, split="test") for scene in others]
        training = training_split(scenes)
        test = [scene for scene in scenes if scene.split == "test" and len(scene.fixations())]
        if not test:
            raise SalScopeError("Too little data: no test scene has fixations to score against.")

        def trained(name: str, chosen: SalGailSettings) -> Any:
            return _finished(Path(out, "runs", name), chosen, training, studies).predictor()

        models = {title: trained(*variant) for title, variant in variants.items()}
        by_streams = {
            count: trained(f"streams-{count}", full.changed(streams=count))
            for count in sorted(set(stream_counts))
            if count < models[SALGAIL].agent.streams
        }
        result = scored(models, by_streams, test)
    result.simulated = any(scene.simulated for scene in [*training, *test])
    return result


def _finished(
    folder: Path, settings: SalGailSettings, training: Sequence[Scene], studies: Studies
) -> Run:
    report("message", text=f"Variant {folder.name}")
    run = Run(folder) if is_run(folder) else fit(training, "salgail", folder, settings, studies)
    seen = run.record.training + run.record.validation
    if run.settings != settings or not all(any(map(each.is_of, training)) for each in seen):
        raise SalScopeError(f"{folder} has other settings or scenes. Choose another folder.")
    if run.state != "finished" and not stop_requested():
        run = resume(studies, folder)
    if stop_requested():
        raise SalScopeError("The ablation was stopped. The same command goes on with it.")
    return run
