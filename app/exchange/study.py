"""Another SalScope study, to merge: all its trials, with their events and annotations."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from ...capture.errors import SalScopeError
from ...capture.reporting import track
from ...capture.study.channels import CHANNELS
from ...capture.study.store import Study
from ...capture.trace import Signal
from .dataset import ImportedTrial, Request
from .manifest import Manifest
from .stimulus_files import projection_of


def describe(folder: Path) -> Manifest:
    with Study(folder) as study:
        if study.is_being_recorded():
            raise SalScopeError(f"{folder} is being recorded. Merge it once that has ended.")
        stimuli = study.stimuli()
        people = {each.name for each in study.participants()}
        manifest = Manifest.of(study, study.trials(), {each.name for each in stimuli}, people)
        for entry, stimulus in zip(manifest.stimuli, stimuli, strict=True):
            entry.file = stimulus.medium.path.relative_to(study.folder).as_posix()
    return manifest


def read(request: Request) -> Iterator[ImportedTrial]:
    with Study(request.sources[0]) as study:
        projections = {s.name: projection_of(study.surface(s.name)) for s in study.stimuli()}
        others = [channel for channel in CHANNELS if channel not in get_args(Signal)]
        for trial in track(study.trials(), "Storing trials"):
            traces = [study.raw_trace(trial, signal) for signal in get_args(Signal)]
            yield ImportedTrial(
                trial.stimulus,
                [trace for trace in traces if len(trace.time_s)] or traces,
                str(study.folder),
                str(trial.id),
                projections[trial.stimulus],
                trial.onset_s,
                channels={channel: study.samples(trial.id, channel) for channel in others},
            )
