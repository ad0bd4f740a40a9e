"""Training a model on scenes or studies, and resuming it. torch is imported on the first call."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import Any

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report, track
from ...capture.study.catalogue import read_timelines
from ...capture.study.store import Study
from ...capture.study.withdrawal import counted_participants
from ..attention.scenes import Scene, require_scenes
from .adapting import as_kind
from .common import TrainingSettings
from .runs import Run, SceneRecord
from .settings import settings_class
from .splits import split_validation
from .stopping import stoppable

Place = str | PathLike[str]
Studies = Study | Place | Sequence[Study | Place]


def train(
    studies: Studies, model: str, out: Place, *, all_scenes: bool = False, **settings: Any
) -> Run:
    """Train on each study's stored training split, or with `all_scenes` on its test split too.

    Other keywords are fields of the model's settings class, such as `minutes` and `seed`.
    """
    chosen = settings_class(model)(**settings)
    with opened_scenes(studies) as scenes:
        scenes = scenes if all_scenes else training_split(scenes)
        return fit(scenes, model, Path(out), chosen, studies)


def fit(
    scenes: Sequence[Scene],
    model: str,
    out: Path,
    settings: TrainingSettings | None = None,
    studies: Studies = (),
) -> Run:
    """Train a new run in `out`. Its validation scenes are taken from `scenes`.

    The `studies` note the run, so that they can flag it when a participant withdraws.
    """
    started_s, viewers = monotonic(), _viewers(studies)
    settings = settings or settings_class(model)()
    scenes = as_kind(scenes, settings.kind, model)
    with stoppable():
        usable = [scene for scene in track(scenes, "Finding fixations") if len(scene.fixations())]
    if unusable := [scene.name for scene in scenes if scene not in usable]:
        report("message", text=f"Left out, because nobody fixates on them: {listed(unusable)}.")
    training, validation = split_validation(usable, settings.validation_share, settings.seed)
    from .session import Sitting, start

    return start(training, validation, model, out, settings, Sitting(started_s, viewers))


def resume(studies: Studies, folder: Place, **changes: Any) -> Run:
    """Go on from a run's last checkpoint, with the same scenes. Keywords change its settings."""
    started_s = monotonic()
    run = Run(folder)
    if run.state == "finished":
        raise SalScopeError(f"{run.folder} is finished: there is nothing to resume.")
    settings = run.settings.changed(**changes)
    with opened_scenes(studies) as scenes:
        viewers, scenes = _viewers(studies), as_kind(scenes, settings.kind, run.algorithm)
        training, validation = (
            _found(records, scenes) for records in (run.record.training, run.record.validation)
        )
        from .session import Sitting, go_on

        return go_on(run, training, validation, settings, Sitting(started_s, viewers, resumed=True))


def training_split(scenes: Sequence[Scene]) -> list[Scene]:
    """Without the test scenes, and without their copies in any of the studies."""
    held_out = [scene.fingerprint for scene in scenes if scene.split == "test"]
    return [scene for scene in scenes if not scene.fingerprint.is_seen_in(held_out)]


@contextmanager
def opened_scenes(studies: Studies) -> Iterator[list[Scene]]:
    """The scenes of all the studies. None may be recording: training would cost it frames."""
    with ExitStack() as stack:
        scenes: list[Scene] = []
        for folder in _folders(studies):
            study = stack.enter_context(Study(folder))
            if study.is_being_recorded():
                raise SalScopeError(f"{folder} is being recorded. Train when that has ended.")
            scenes += require_scenes(study, "head", read_timelines(study))
        yield scenes


def _folders(studies: Studies) -> list[Path]:
    places = [studies] if isinstance(studies, Study | str | PathLike) else studies
    folders = [place.folder if isinstance(place, Study) else Path(place) for place in places]
    return list({folder.resolve(): folder for folder in folders}.values())


def _viewers(studies: Studies) -> dict[Path, set[str]]:
    viewers = {}
    for folder in _folders(studies):
        with Study(folder) as study:
            viewers[folder] = counted_participants(study)
    return viewers


def _found(records: Sequence[SceneRecord], scenes: Sequence[Scene]) -> list[Scene]:
    unused, found, missing = list(scenes), [], []
    for record in records:
        if scene := next((each for each in unused if record.is_of(each)), None):
            found.append(scene)
            unused.remove(scene)
        else:
            missing.append(record.name)
    if missing:
        raise SalScopeError(f"The run was started on other studies: these lack {listed(missing)}.")
    return found
