"""Asking what a new study shows, where it goes, and how it is run."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QWidget

from ....capture.errors import SalScopeError
from ....capture.experiment.files import TEMPLATES, template_title
from ....capture.stimuli.finding import Answers
from ....capture.stimuli.kinds import KINDS
from ....capture.stimuli.layout import FITS
from ....capture.stimuli.listing import others_under, words_on_others
from ....capture.stimuli.medium import Medium
from ....capture.study.protocol import Protocol
from ...cli.options import answer_flags, settings_flags
from ..widgets.basics import STRETCH, card, label, row, shrinking, widget_of
from ..widgets.settings_form import SettingsForm
from .command_dialog import CommandDialog
from .fit_choice import FitChoice
from .path_field import PathField, StudyFolderField

Found = Callable[[list[Medium], Answers], object]
Identify = Callable[[Sequence[Path], Found, Callable[[str], object]], None]

ASKED = ("seconds", "days", "seed", "screen_width_cm", "screen_height_cm", "screen_distance_cm")
MOST_NAMED = 12


class NewStudyDialog(CommandDialog):
    FIELD_OF_FLAG: ClassVar = {"--fit stretch": FITS["stretch"]}

    def __init__(self, parent: QWidget, images: Path | None, identify: Identify) -> None:
        """`identify` finds the stimuli in a folder, and asks about those that are in doubt."""
        super().__init__(parent, "New study", "Create")
        self._identify = identify
        self._answers: dict[Path, Answers] = {}  # for each folder that has been read
        self.images = PathField("A folder of images and videos; subfolders become categories")
        self.study, self.content = StudyFolderField(), label(role="muted")
        self.left_out, self.fit = shrinking(label(role="muted", wrap=True)), FitChoice()
        self._fit_row = widget_of(row(label("All files without tags"), (self.fit, 1)))
        self.form = SettingsForm(Protocol(), only=ASKED)
        self.form.suit(["panorama"])
        self.design, purpose = QComboBox(), label(role="muted", wrap=True)
        self.design.currentIndexChanged.connect(
            lambda: purpose.setText(TEMPLATES[self.design.currentData()])
        )
        for name in TEMPLATES:
            self.design.addItem(template_title(name), name)
        self.lay_out(
            card(self.images, self.content, self.left_out, self._fit_row, title="Stimuli"),
            card(self.study, title="Study folder"),
            card(row(self.design, (purpose, 1), spacing=12), title="Design"),
            card(self.form, title="Protocol"),
            STRETCH,
            remark=label("The Study and Design pages have the rest.", "muted"),
        )
        self.images.changed.connect(self._follow_images)
        self.images.chosen.connect(self._read_images)
        for each in (self.images, self.study):
            each.changed.connect(self.problem.clear)
        self._follow_images()
        self.images.set_paths([images] if images else [])
        self.resize(600, self.sizeHint().height())
        if images:  # once it is open, so that a question comes on top of it
            QTimer.singleShot(0, self, self._read_images)

    @property
    def has_template(self) -> bool:
        """Other than free viewing, which needs no editing."""
        return self.design.currentIndex() > 0

    def arguments(self) -> list[object]:
        """Raises if something is missing."""
        if not ((images := self.images.path) and images.is_dir()):
            raise SalScopeError("Choose the folder that holds the images or videos.")
        flags = [
            *answer_flags(self._answers.get(images, {})),
            *self.fit.flags(),
            *settings_flags(self.form.settings()),
            *([f"--design={self.design.currentData()}"] if self.has_template else []),
        ]
        return ["new", self.study.vacant_folder(), "--stimuli", images, *flags]

    def accept(self) -> None:
        if not self._read_images(then=super().accept):
            super().accept()

    def reopen(self, complaint: str) -> None:
        if "--fit" in complaint:  # some pictures give themselves away only when they are decoded
            self._fit_row.show()
        super().reopen(complaint)

    def _follow_images(self) -> None:
        self._answers.clear()
        self.content.clear()
        self.left_out.hide()
        self._fit_row.hide()
        self.fit.setCurrentIndex(0)
        if (images := self.images.path) and images.name:
            self.study.propose(images.with_name(f"{images.name} study"))

    def _read_images(self, then: Callable[[], object] = lambda: None) -> bool:
        """Returns whether there is a folder that has not been read yet."""
        images = self.images.path
        if not (images and images.is_dir()) or images in self._answers:
            return False

        def take(media: list[Medium], answers: Answers) -> None:
            if images == self.images.path:
                self._answers[images] = answers
                kinds = Counter(each.kind for each in media)
                self.content.setText(
                    " · ".join(f"{KINDS[k].noun}s: {n:,}" for k, n in kinds.items())
                )
                if others := others_under(images):
                    self.left_out.setText(words_on_others(others, MOST_NAMED))
                    self.left_out.show()
                self.form.suit(kinds)
                then()

        self._identify([images], take, self.problem.setText)
        return True
