"""Which LSL stream carries the tracker's gaze."""

from PySide6.QtWidgets import QDialog, QPushButton

from .....capture.streams.settings import GazeStream
from ...widgets.basics import STRETCH, button, column, label, row
from ...widgets.settings_form import SettingsForm

ADVICE = "Calibrate the tracker in its own software. SalScope checks its accuracy on five dots."


class StreamButton(QPushButton):
    def __init__(self) -> None:
        super().__init__("Stream…")
        self.settings, self.dialog = GazeStream(), QDialog(self)
        self.form = SettingsForm(self.settings)
        self.dialog.setWindowTitle("The tracker's stream")
        actions = row(STRETCH, button("Close", "", self.dialog.accept))
        advice = label(ADVICE, "muted", wrap=True)
        self.dialog.setLayout(column(self.form, advice, actions, margin=16))
        self.form.edited.connect(self._keep)
        self.clicked.connect(self._open)

    def _open(self) -> None:
        self.form.show_settings(self.settings)
        self.dialog.open()

    def _keep(self) -> None:
        self.settings = self.form.settings()
