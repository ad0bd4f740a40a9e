"""One sitting of training: setting up the job and the run folder around the loop."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from ...capture.errors import SalScopeError
from ...capture.reporting import report, track
from ...capture.stimuli.kinds import KINDS
from ...capture.study.store import Study
from ...capture.study.withdrawal import register_run
from ..attention.scenes import Scene
from ..predictors.plus.salience import SHIPPED_RUN
from ..predictors.priors import FITTED, Prior
from ..predictors.protocol import Viewing
from . import processes
from .adapting import CHECKED_STEPS
from .common import TrainingSettings
from .learner import Check, Job, Learner
from .loop import Loop
from .runs import Record, Run, SceneRecord, require_vacant
from .stopping import stoppable


@dataclass(frozen=True)
class Sitting:
    started_s: float  # by `time.monotonic`; the time limit counts from here
    viewers: Mapping[Path, set[str]]  # of each study, as its scenes were taken
    resumed: bool = False


def start(
    training: Sequence[Scene],
    validation: Sequence[Scene],
    model: str,
    out: Path,
    settings: TrainingSettings,
    sitting: Sitting,
) -> Run:
    """The run folder appears only once the data has been read and the model built."""
    device = processes.join(settings.device)
    require_vacant(out)
    processes.wait_for_all()
    with _faults_explained(None):
        job, learner = _prepared(training, validation, settings, device)
    if processes.rank() == 0:
        record = Record(
            algorithm=model,
            settings=settings.model_dump(mode="json"),
            simulated=_is_simulated(job),
            training=[SceneRecord.of(scene.name, scene.fingerprint) for scene in training],
            validation=[SceneRecord.of(scene.name, scene.fingerprint) for scene in validation],
            inherited=Run(SHIPPED_RUN).record.training if settings.builds_on_shipped_photos else [],
        )
        total = job.prior.shares * len(training)
        total += job.prior.fit(validation).shares * len(validation)
        Run.create(out, record, type(job.prior)(total / total.sum()))
    processes.wait_for_all()
    return _sit(Run(out), job, learner, settings, sitting)


def go_on(
    run: Run,
    training: Sequence[Scene],
    validation: Sequence[Scene],
    settings: TrainingSettings,
    sitting: Sitting,
) -> Run:
    with _faults_explained(run):
        job, learner = _prepared(training, validation, settings, processes.join(settings.device))
    return _sit(run, job, learner, settings, sitting)


def _prepared(
    training: Sequence[Scene],
    validation: Sequence[Scene],
    settings: TrainingSettings,
    device: torch.device,
) -> tuple[Job, Learner]:
    with stoppable():
        prior = FITTED[KINDS[settings.kind].surface].fit(track(training, "Fitting the prior"))
        checks = [_check(scene, prior) for scene in track(validation, "Mapping validation scenes")]
        job = Job(training, checks, prior, device)
        torch.manual_seed(settings.seed)
        return job, settings.learner(job)


def _is_simulated(job: Job) -> bool:
    scenes = [*job.training, *(check.scene for check in job.validation)]
    return any(scene.simulated for scene in scenes)


def _check(scene: Scene, prior: Prior) -> Check:
    viewing = replace(Viewing.like(scene, scene.scoring_width_px), duration_s=None)
    truth = np.array(list(scene.maps_at(scene.steps_s()[:CHECKED_STEPS], viewing.width_px)))
    expected = np.broadcast_to(prior.map(scene.surface, viewing), truth.shape)
    return Check(
        scene, viewing, *(each if scene.is_moving else each[0] for each in (truth, expected))
    )


def _sit(run: Run, job: Job, learner: Learner, settings: TrainingSettings, sitting: Sitting) -> Run:
    loop = Loop(run, job, learner, settings, sitting.started_s)
    with _faults_explained(run):
        if processes.rank() == 0:
            _lead(run, job, loop, settings, sitting)
        else:
            loop.run()
    processes.wait_for_all()
    return Run(run.folder)


def _lead(run: Run, job: Job, loop: Loop, settings: TrainingSettings, sitting: Sitting) -> None:
    with run.training():
        for folder, names in sitting.viewers.items():
            with Study(folder) as study:
                register_run(study, run.folder, names, resumed=sitting.resumed)
        run.update(
            state="running",
            settings=settings.model_dump(mode="json"),
            simulated=run.simulated or _is_simulated(job),
        )
        try:
            state = loop.run()
        except Exception:
            run.update(state="failed")
            raise
        run.update(state=state, paced_by_clock=loop.position.paced_by_clock)
    if run.record.paced_by_clock:
        report(
            "message",
            text="The time limit shortened the schedule, so the same seed may give another model. "
            "Set the cycles and allow more minutes to make a run repeat exactly.",
        )


@contextmanager
def _faults_explained(run: Run | None) -> Iterator[None]:
    try:
        yield
    except (FloatingPointError, MemoryError, RuntimeError) as error:
        kept = f" {run.folder} keeps the last good checkpoint." if run and run.best else ""
        if isinstance(error, FloatingPointError):
            raise SalScopeError(
                f"Training diverged: a loss or a weight is NaN or infinite.{kept} "
                "Try a lower learning rate or another seed."
            ) from error
        # torch reports a failed CPU allocation as a plain RuntimeError.
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "CPUAllocator" in str(error):
            raise SalScopeError(
                f"Training ran out of memory.{kept} Close other programs, train on fewer scenes, "
                "or choose another device."
            ) from error
        raise
