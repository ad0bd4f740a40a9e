"""Where people would look in one picture or video, by the model that ships with SalScope."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from ....capture.folders import staged_file
from ....capture.stimuli.medium import Medium
from ....model.attention.map_files import map_file_name
from ...jobs.background import Newest
from ..shell import Shell
from ..widgets.basics import STRETCH, button, column, message, row
from ..widgets.covers import predicted_cover
from ..widgets.map_panels import MapPanels, Panel
from ..widgets.medium_player import Cover


class PredictionDialog(QDialog):
    def __init__(self, shell: Shell, medium: Medium, flags: Sequence[str]) -> None:
        """`flags` make the command take the file for this medium."""
        super().__init__(shell.window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{medium.path.name} – predicted attention")
        self._shell, self._medium, self._loader = shell, medium, Newest(self)
        self._scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        self.panels = MapPanels(1)
        self.status = message("Predicting…", "muted")
        self._save = button("Save the map…", "download", self._save_map)
        self._save.setEnabled(False)
        top = row(self.panels.view_switch, STRETCH, self._save)
        self.setLayout(column(top, (self.panels, 1), self.status, margin=12))
        self.resize(1048, 660)

        self._show(Cover())
        self.panels.timeline.setEnabled(medium.is_moving)
        arguments = ["predict", "default", medium.path, "--out", self._scratch.name, *flags]
        job = shell.run(arguments, "Prediction", self._load, self.status.setText)
        self.finished.connect(job.cancel)

    def _load(self) -> None:
        self._shell.told.emit("")  # the command named its scratch folder
        folder, medium = Path(self._scratch.name), self._medium
        self._loader.submit(lambda: predicted_cover(folder, medium), self._show_prediction)

    def _show(self, cover: Cover) -> None:
        medium = self._medium
        self.panels.show_panels(medium, medium.duration_s, [Panel(medium.name, cover)])

    def _show_prediction(self, cover: Cover) -> None:
        self._show(cover)
        self._save.setEnabled(True)
        self.status.setText(
            "Predicted head direction of viewers who start at the centre."
            if self._medium.surface.surrounds
            else "Predicted gaze of viewers who look freely."
        )
        if self._medium.is_moving:
            self.panels.timeline.toggle()

    def _save_map(self) -> None:
        file = Path(self._scratch.name, map_file_name(self._medium.name, self._medium.is_moving))
        if out := self._shell.ask_new_file("Save the map", file.stem, {file.suffix: "NumPy"}):
            with staged_file(out) as scratch:
                shutil.copyfile(file, scratch)
