"""Asking what a new study shows, where it goes, and how it is run."""

from pathlib import Path
from typing import ClassVar

from PySide6.QtWidgets import QWidget

from ....capture.errors import SalScopeError
from ....capture.stimuli.clip_tracks import VIDEO_SUFFIXES
from ....capture.stimuli.panorama import FIT_ADVICE
from ....capture.study.protocol import Protocol
from ...cli.options import settings_flags
from ..widgets.basics import STRETCH, card, label, row, widget_of
from ..widgets.settings_form import SettingsForm
from .command_dialog import CommandDialog
from .fit_choice import FIT_TITLE, FitChoice
from .path_field import PathField, StudyFolderField

ASKED = ("seconds", "days", "seed", "screen_width_cm", "screen_height_cm", "screen_distance_cm")


class NewStudyDialog(CommandDialog):
    FIELD_OF_FLAG: ClassVar = {FIT_ADVICE: FIT_TITLE}

    def __init__(self, parent: QWidget, images: Path | None = None) -> None:
        super().__init__(parent, "New study", "Create")
        self.images = PathField("A folder of 360° images or of clips; subfolders become categories")
        self.study, self.fit = StudyFolderField(), FitChoice()
        self.form = SettingsForm(Protocol(), only=ASKED)
        self.form.suit(["panorama"])
        self._fitting = widget_of(row(label(FIT_TITLE), (self.fit, 1)))
        self.lay_out(
            card(self.images, self._fitting, title="Stimuli"),
            card(self.study, title="Study folder"),
            card(self.form, title="Protocol"),
            STRETCH,
            remark=label("The Study page has the other options.", "muted"),
        )
        self.images.changed.connect(self._follow_images)
        for each in (self.images, self.study):
            each.changed.connect(self.problem.clear)
        self.images.set_paths([images] if images else [])
        self.resize(600, self.sizeHint().height())

    def arguments(self) -> list[object]:
        """Raises if something is missing."""
        if not ((images := self.images.path) and images.is_dir()):
            raise SalScopeError("Choose the folder that holds the images or clips.")
        flags = [*self.fit.flags(), *settings_flags(self.form.settings())]
        return ["new", self.study.vacant_folder(), "--stimuli", images, *flags]

    def _follow_images(self) -> None:
        if (images := self.images.path) and images.name:
            has_clips = any(path.suffix.lower() in VIDEO_SUFFIXES for path in images.glob("*"))
            self.form.suit(["clip" if has_clips else "panorama"])
            self._fitting.setHidden(has_clips)
            self.study.propose(images.with_name(f"{images.name} study"))
