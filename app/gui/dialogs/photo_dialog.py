"""Where people would look in one photo or clip, by the model that ships with SalScope."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from ....capture.arrays import Array
from ....capture.folders import staged_file
from ....capture.stimuli.clip import Clip
from ....capture.stimuli.finding import is_video, medium_at
from ....model.attention.clip_maps import between_steps, step_times_s
from ....model.attention.marks import Sheet
from ....model.clip_files import read_clip_maps
from ..shell import Shell
from ..widgets.basics import STRETCH, button, column, label, row
from ..widgets.clip_player import ClipPlayer
from ..widgets.legend import Legend
from ..widgets.stimulus_view import Heat, StimulusView
from ..widgets.timeline import Timeline
from ..widgets.view_switch import view_switch


class PhotoDialog(QDialog):
    def __init__(self, shell: Shell, photo: Path) -> None:
        super().__init__(shell.window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{photo.name} – predicted attention")
        self._shell, self._scratch = shell, TemporaryDirectory()
        medium = medium_at(photo, "clip" if is_video(photo) else "panorama")
        self._clip = medium if isinstance(medium, Clip) else None
        self._map_file = Path(self._scratch.name, medium.name + (".npz" if self._clip else ".npy"))
        self._steps: list[Array] = []  # of a clip
        self.timeline, self._player = Timeline(has_window=False), ClipPlayer(self)
        self.view, self._legend = StimulusView(), Legend()
        self.status = label("Predicting…", "muted", wrap=True)
        self._save = button("Save the map…", "download", self._save_map)
        self._save.setEnabled(False)
        self._legend.opacity_changed.connect(self.view.set_heat_opacity)
        switch = view_switch(self.view.viewpoint)
        top = row(switch, STRETCH, self._legend, self._save)
        self.setLayout(column(top, (self.view, 1), self.timeline, self.status, margin=12))
        (switch if self._clip else self.timeline).hide()
        self.timeline.moved.connect(lambda: self._player.seek(self.timeline.time_s or 0))
        self._player.arrived.connect(self._show_frame)
        self.resize(1048, 620)

        self.view.show_file(photo)
        job = shell.run(["predict", "default", photo, "--out", self._scratch.name], "Prediction")
        job.succeeded.connect(self._show_map)
        job.failed.connect(self.status.setText)
        self.finished.connect(job.cancel)

    def _show_map(self) -> None:
        self._save.setEnabled(True)
        self._shell.told.emit("")  # the command named its scratch folder
        if clip := self._clip:
            self._steps = list(read_clip_maps(self._map_file, step_times_s(clip)))
            self.status.setText("Predicted gaze of viewers who watch freely.")
            self._player.open(clip)
            self.timeline.set_duration(clip.duration_s)
            self.timeline.toggle()
        else:
            self._show_heat(np.load(self._map_file))
            self.status.setText(
                "Predicted head direction of viewers who start at the image centre."
            )

    def _show_frame(self) -> None:
        if (clip := self._clip) and (frame := self._player.frame):
            self.view.show_pixels(frame.pixels, Sheet(clip.size_px))
            self._show_heat(next(between_steps(self._steps, clip, np.array([frame.time_s]))))

    def _show_heat(self, density: Array) -> None:
        self.view.show_heat(Heat(density / density.max()))
        self._legend.show_scale(density.max())

    def _save_map(self) -> None:
        file = self._map_file
        if out := self._shell.ask_new_file("Save the map", file.stem, {file.suffix: "NumPy"}):
            with staged_file(out) as scratch:
                shutil.copyfile(file, scratch)
