"""The open study, what is selected in it, and its undoable edits."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psygnal

from ...capture.errors import SalScopeError
from ...capture.settings import Settings
from ...capture.stimuli.kinds import Kind
from ...capture.study.annotations import Annotation, annotate, annotations
from ...capture.study.exclusions import Exclusion
from ...capture.study.protocol import Protocol
from ...capture.study.records import Participant, Stimulus, natural_key
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.attention.scenes import Scene, scene_without_trials, scenes_of, sphere_signals
from .history import Edit, History


class Workspace:
    opened = psygnal.Signal()  # another study
    changed = psygnal.Signal()  # trials, stimuli or settings: all that is derived is stale
    annotated = psygnal.Signal()  # regions, tags, notes or quality rules
    selected = psygnal.Signal()  # another stimulus
    run_offered = psygnal.Signal()  # `offered_run` is ready to be compared

    def __init__(self) -> None:
        self._study: Study | None = None
        self.history = History()
        self.stimuli: dict[str, Stimulus] = {}
        self.participants: list[Participant] = []
        self.kinds: list[Kind] = []
        self.scenes: dict[str, Scene] = {}
        self.stimulus = ""
        self.signal: Signal = "head"
        self.has_eye_gaze = False  # beside the head's direction
        self.offered_run: Path | None = None

    @property
    def is_open(self) -> bool:
        return self._study is not None

    @property
    def study(self) -> Study:
        """For the window's thread only."""
        if self._study is None:
            raise SalScopeError("Open a study first.")
        return self._study

    @property
    def folder(self) -> Path:
        return self.study.folder

    @property
    def scene(self) -> Scene | None:
        return self.scenes.get(self.stimulus)

    def scene_in_memory(self) -> Scene | None:
        """The selected stimulus, also if no trials count for it. Any thread can use it."""
        if self.scene:
            return self.scene.in_memory()
        stimulus = self.stimuli.get(self.stimulus)
        return scene_without_trials(self.study, stimulus, self.signal) if stimulus else None

    def open(self, folder: Path) -> None:
        """If it is no study, the open one stays."""
        study = Study(folder.absolute())
        self.close()
        self._study, self.stimulus, self.signal = study, "", "head"
        self.offered_run = None
        self._read()
        self.opened.emit()
        self.changed.emit()

    def close(self) -> None:
        if self._study:
            self._study.close()
        self._study = None
        self.history.clear()

    def reload(self) -> None:
        """After the study has changed, here or in another process."""
        if self.is_open:
            self._read()
            self.changed.emit()

    def select(self, stimulus: str) -> None:
        if stimulus != self.stimulus and stimulus in self.stimuli:
            self.stimulus = stimulus
            self.selected.emit()

    def offer_run(self, folder: Path) -> None:
        self.offered_run = folder
        self.run_offered.emit()

    def use_signal(self, signal: Signal) -> None:
        self.signal = signal
        self.reload()

    def annotate(
        self, label: str, add: Sequence[Annotation] = (), remove: Sequence[Annotation] = ()
    ) -> None:
        """Saved at once. One with a stored one's `id` takes its place."""
        kinds, ids = {type(each) for each in (*add, *remove)}, {each.id for each in add}
        replaced = [old for kind in kinds for old in annotations(self.study, kind) if old.id in ids]
        self._edit(
            label,
            lambda: annotate(self.study, add, remove),
            lambda: annotate(self.study, [*replaced, *remove], add),
            self.reload if Exclusion in kinds else self.annotated.emit,
        )

    def save_settings(self, settings: Settings) -> None:
        study = self.study
        before = study.protocol if isinstance(settings, Protocol) else study.analysis
        if settings != before:
            label = f"{type(settings).__name__.lower()} change"
            self._edit(
                label, lambda: study.save_settings(settings), lambda: study.save_settings(before)
            )

    def set_field(self, participant: str, name: str, value: str) -> None:
        fields: Any = next(each.fields for each in self.participants if each.name == participant)
        self._edit(
            "field change",
            lambda: self.study.set_fields(participant, {name: value}),
            lambda: self.study.set_fields(participant, {name: fields.get(name)}),  # None removes it
        )

    def _edit(
        self,
        label: str,
        do: Callable[[], object],
        undo: Callable[[], object],
        announce: Callable[[], object] | None = None,
    ) -> None:
        then = announce or self.reload
        self.history.apply(Edit(label, lambda: (do(), then()), lambda: (undo(), then())))

    def _read(self) -> None:
        self.stimuli = {each.name: each for each in self.study.stimuli()}
        self.participants = sorted(self.study.participants(), key=lambda p: natural_key(p.name))
        self.kinds = self.study.kinds
        recorded = sphere_signals(self.study)
        self.has_eye_gaze = len(recorded) > 1
        if self.signal not in recorded:
            self.signal = next(iter(recorded), "head")
        scenes = scenes_of(self.study, self.signal, self.stimuli.values())
        self.scenes = {scene.name: scene for scene in scenes}
        if self.stimulus not in self.stimuli:
            self.stimulus = next(iter(self.scenes or self.stimuli), "")
