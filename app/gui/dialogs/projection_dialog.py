"""Asking whether files are flat or show the sphere, where nothing in them says."""

from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from ....capture.errors import listed
from ....capture.stimuli.finding import Answer, shape_of
from ....capture.stimuli.layout import FITS, has_aspect
from ....capture.stimuli.medium import Medium
from ..widgets.basics import (
    STRETCH,
    button,
    card,
    column,
    label,
    row,
    scrolling,
    shrinking,
    widget_of,
)
from ..widgets.stimulus_view import StimulusView

PREVIEW_SIZE_PX = (200, 112)
MOST_PREVIEWS = 8
MOST_IN_SIGHT = 3


class Question(QWidget):
    """About the files of one shape. Nothing is chosen at first."""

    def __init__(self, media: Sequence[Medium], has_preview: bool) -> None:
        super().__init__()
        self.flat = button("Flat", "image-outline", tip="As a screen shows it")
        self.sphere = button("Sphere", "panorama-sphere-outline", tip="Around the viewer")
        for each in (self.flat, self.sphere):
            each.setCheckable(True)
            each.setAutoExclusive(True)
        self.fit = QComboBox(placeholderText="How does it lie on the sphere?")
        is_whole = has_aspect(media[0].size_px, 2)
        for name, wording in FITS.items():
            if not (is_whole and name == "pad"):
                is_plain = is_whole and name == "stretch"
                self.fit.addItem("The whole sphere" if is_plain else wording, name)
        self.fit.setCurrentIndex(self.fit.findData("stretch") if is_whole else -1)
        self.sphere.toggled.connect(self.fit.setVisible)
        names = listed((each.path.name for each in media), 3)
        about = shrinking(label("{} ({}×{})".format(names, *media[0].size_px), wrap=True))
        layout = row((column(about, row(self.flat, self.sphere, STRETCH), self.fit, STRETCH), 1))
        if has_preview:
            preview = StimulusView()
            preview.setFixedSize(*PREVIEW_SIZE_PX)
            preview.show_medium(media[0])
            layout.insertWidget(0, preview)
        self.setLayout(layout)
        self.fit.hide()

    @property
    def answer(self) -> Answer | None:
        if self.sphere.isChecked():
            fit: Answer | None = self.fit.currentData()
            return fit
        return "flat" if self.flat.isChecked() else None


class ProjectionDialog(QDialog):
    def __init__(self, parent: QWidget, doubtful: Sequence[Medium]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Flat or sphere?")
        by_shape = defaultdict(list)
        for medium in doubtful:
            by_shape[shape_of(medium)].append(medium)
        self.questions = {
            shape: Question(media, has_preview=number < MOST_PREVIEWS)
            for number, (shape, media) in enumerate(by_shape.items())
        }
        self.go = button("Go on", action=self.accept, primary=True)
        for each in self.questions.values():
            for changed in (each.flat.toggled, each.sphere.toggled, each.fit.currentIndexChanged):
                changed.connect(self._follow_answers)
        all_flat = button("All are flat", action=self._choose_flat)
        cards = widget_of(column(*(card(each) for each in self.questions.values()), STRETCH))
        self.setLayout(
            column(
                label(self.windowTitle(), "title"),
                label("Nothing in these files says which they are.", "muted"),
                (scrolling(cards), 1),
                row(all_flat, STRETCH, button("Cancel", action=self.reject), self.go),
                margin=16,
            )
        )
        all_flat.setVisible(len(self.questions) > 1)
        self.resize(680, 130 + 148 * min(len(self.questions), MOST_IN_SIGHT))
        self._follow_answers()

    def answers(self) -> dict[str, Answer]:
        return {shape: each.answer for shape, each in self.questions.items() if each.answer}

    def _choose_flat(self) -> None:
        for each in self.questions.values():
            each.flat.setChecked(True)

    def _follow_answers(self) -> None:
        self.go.setEnabled(len(self.answers()) == len(self.questions))
