"""The open study, what is selected in it, and its undoable edits."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psygnal

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import listening
from ...capture.settings import Settings, describe_fields
from ...capture.stimuli.kinds import Kind
from ...capture.study.annotations import Annotation, annotate, annotations
from ...capture.study.design_files import protocol_with
from ...capture.study.designs import announcing_new_version
from ...capture.study.drafts import Draft, draft_of, save_draft
from ...capture.study.exclusions import Exclusion
from ...capture.study.factors import StimulusFields
from ...capture.study.field_tables import Changes, edit_participants
from ...capture.study.protocol import Protocol
from ...capture.study.records import Participant, Stimulus, natural_key
from ...capture.study.removal import Removal, remove_stimuli, restore_stimuli
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.attention.groups import Groups
from ...model.attention.scenes import Scene, scene_without_trials, scenes_of, sphere_signals
from .history import Edit, History

Step = Callable[[], object]

MOST_NAMED = 3


class Workspace:
    opened = psygnal.Signal()  # another study
    changed = psygnal.Signal()  # trials, stimuli or settings: all that is derived is stale
    annotated = psygnal.Signal()  # regions, tags, notes or quality rules
    selected = psygnal.Signal()  # another stimulus
    run_offered = psygnal.Signal()  # `offered_run` is ready to be compared
    releasing = psygnal.Signal()  # stimuli's files must be closed, as Windows moves no open one
    told = psygnal.Signal(str)  # what an edit has to say

    def __init__(self) -> None:
        self._study: Study | None = None
        self._groups: Groups | None = None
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

    @property
    def groups(self) -> Groups:
        """Read when first needed, as that takes every trial."""
        self._groups = self._groups or Groups(self.study)
        return self._groups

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
            self.releasing.emit()
            self._study.close()
        self._study, self.stimuli, self.scenes = None, {}, {}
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
        edit = self._edit(
            label,
            lambda: annotate(self.study, add, remove),
            lambda: annotate(self.study, [*replaced, *remove], add, restoring=True),
            self.reload if kinds & {Exclusion, StimulusFields} else self.annotated.emit,
        )
        self.history.apply(edit)

    def save_settings(self, settings: Settings) -> None:
        study = self.study
        before = study.protocol if isinstance(settings, Protocol) else study.analysis
        fields = describe_fields(type(settings))
        titles = [f.title for f in fields if getattr(settings, f.name) != getattr(before, f.name)]

        def save(chosen: Settings) -> None:
            with announcing_new_version(study):
                study.save_settings(chosen)

        if titles:
            label = f"change of {listed(f'“{title}”' for title in titles)}"
            self.history.apply(self._edit(label, lambda: save(settings), lambda: save(before)))

    def remove_stimuli(self, names: Sequence[str]) -> None:
        label = f"removal of {listed(names, MOST_NAMED)}"
        self.history.apply(self._edit(label, *self._removing_and_restoring(names)))

    def note_added(self, names: Sequence[str]) -> None:
        """A command has added these stimuli."""
        self.reload()
        if names:
            remove, restore = self._removing_and_restoring(names)
            label = f"addition of {listed(names, MOST_NAMED)}"
            self.history.record(self._edit(label, restore, remove))

    def set_field(self, participant: str, name: str, value: str) -> None:
        label = f"change of the field {name} of {participant}"
        self.edit_fields(label, edit_participants, {participant: {name: value}})

    def edit_fields(
        self, label: str, edit: Callable[[Study, Changes], Changes], changes: Changes
    ) -> None:
        """`edit` is `edit_participants` or `edit_stimuli`."""
        back: list[Changes] = []
        change = self._edit(
            label,
            lambda: back.append(edit(self.study, changes)),
            lambda: edit(self.study, back[-1]),
        )
        change.do()
        if back[-1]:
            self.history.record(change)

    def save_draft(
        self,
        label: str,
        draft: Draft,
        protocol: dict[str, Any] | None = None,
        *,
        joins: bool = False,
    ) -> None:
        """With `joins`, it is undone together with the edit before it if their labels match."""
        study = self.study
        experiment, before, settings = study.experiment, draft_of(study), study.protocol
        changed = protocol_with(study, protocol or {})

        def save(drafts: Sequence[Draft], protocol: Protocol) -> None:
            with study.transaction(), announcing_new_version(study):
                for each in drafts:
                    save_draft(study, each)
                if changed != settings:
                    study.save_settings(protocol)

        if (draft, changed) != (before, settings):
            earlier = [experiment.model_dump(mode="json"), before]  # which may be unfinished
            edit = self._edit(
                label, lambda: save([draft], changed), lambda: save(earlier, settings)
            )
            self.history.apply(edit, joins=joins)

    def _removing_and_restoring(self, names: Sequence[str]) -> tuple[Step, Step]:
        removals: list[Removal] = []

        def remove() -> None:
            self.releasing.emit()
            removals.append(remove_stimuli(self.study, *names))

        return remove, lambda: restore_stimuli(self.study, removals[-1])

    def _edit(self, label: str, do: Step, undo: Step, announce: Step | None = None) -> Edit:
        def take(step: Step) -> None:
            try:
                with listening(self._pass_on):
                    step()
            finally:  # also after a refusal, so that the pages show what is stored
                (announce or self.reload)()

        return Edit(label, lambda: take(do), lambda: take(undo))

    def _pass_on(self, event: str, fields: dict[str, Any]) -> None:
        if event == "message":
            self.told.emit(fields["text"])

    def _read(self) -> None:
        self._groups = None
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
