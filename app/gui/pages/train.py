"""The Train page: settings, live curves, a live map, and the study's runs."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QCheckBox, QComboBox, QProgressBar, QSizePolicy, QStackedWidget

from ....capture.stimuli.kinds import KINDS
from ....capture.study.withdrawal import WITHDRAWN_NOTICE, is_flagged
from ....capture.wording import counted
from ....model.predictors.plus.backbone import backbone_is_here
from ....model.training.adapting import previewed_s
from ....model.training.runs import PREVIEW, Run
from ....model.training.settings import TRAINABLE
from ....model.training.study_runs import new_run_folder, run_title, runs_in
from ...cli.options import settings_flags
from ...jobs.background import Newest
from ...jobs.process import Job
from ..shell import Shell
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
from ..widgets.curves import Curves
from ..widgets.legend import Legend
from ..widgets.settings_form import SettingsForm
from ..widgets.stimulus_view import Heat, StimulusView
from ..widgets.table import Column, Row, Table
from .page import Page, no_trials_hint

RUN_COLUMNS = (
    Column("name", "Run"),
    Column("state", "State"),
    Column("cc", "Val. CC", ".3f", "The best CC on validation scenes"),
)
NO_RUN = "Once a run starts, its score on validation stimuli and its own figures are drawn here."
FIRST_CHECK = "The validation CC appears after the first check."
NO_CHECK = "This run has not reached its first validation."
NO_VALIDATION = "No validation CC and no live map: no stimulus was set aside for them."


class TrainPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.job: Job | None = None
        self._opener = Newest(self)
        self._folder: Path | None = None  # of the run that is shown
        self.view, self._legend, self.curves = StimulusView(), Legend(), Curves()
        self._title, self.status = label("Train", "title"), shrinking(label(role="muted"))
        self._simulated = label("Simulated viewers", "badge")
        self._progress = QProgressBar(maximum=1000)
        self.model, self._forms = QComboBox(), QStackedWidget()
        self.forms: dict[str, SettingsForm[Any]] = {}  # built when a model is first chosen
        self._all_scenes = QCheckBox("Train on the test stimuli too")
        self._all_scenes.setToolTip("The model can then be scored only on other studies")
        self._download = label("Needs its backbone, an 88 MB download.", "muted", wrap=True)
        self._pick = button(
            "Use a folder…", action=self._pick_backbone, tip="For a computer without network"
        )
        self.start = button("Start", "play", self._start, primary=True)
        self.stop = button("Stop", "stop", self.wind_up, tip="Keeps the run, which can be resumed")
        self.resume = button("Resume", "play-outline", self._resume)
        self.compare = button(
            "Compare", "compare", self._compare, tip="Score it on the held-out stimuli"
        )
        self.runs = Table("Each run is kept in the study, and listed here.")

        settings = card(
            self.model,
            row((self._download, 1), self._pick),
            (self._forms, 1),
            self._all_scenes,
            row(self.start, self.stop),
            title="New run",
            width=320,
        )
        runs = card(self.runs, row(self.resume, self.compare), title="Runs", width=320)
        for each in (settings, runs):  # whatever they hold, Start and Stop stay in place
            each.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        charts = card(self.curves)
        charts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        charts.setMaximumHeight(230)  # the picture gets the rest of a large screen
        top = row(self._title, self._simulated, STRETCH, self._legend)
        centre = column(top, self.status, self._progress, (self.view, 7), (charts, 3), spacing=6)
        self._content = widget_of(row((centre, 1), column((settings, 5), (runs, 3)), spacing=12))
        self._hint = no_trials_hint(shell, "train a predictor on them")
        self.setLayout(column(self._content, self._hint, margin=16))

        self._legend.opacity_changed.connect(self.view.set_heat_opacity)
        self.model.currentIndexChanged.connect(self._enable_controls)
        self.model.currentIndexChanged.connect(self._show_material)
        self.runs.chosen.connect(lambda chosen: self._show_run(chosen["run"]))

    def refresh(self) -> None:
        scenes = self.workspace.scenes.values()
        self._content.setVisible(bool(scenes))
        self._hint.setVisible(not scenes)
        if not scenes:
            return
        self._simulated.setVisible(any(scene.simulated for scene in scenes))
        self._offer_models()
        runs = self._list_runs()
        if self.job:
            return
        if runs:
            self._show_run(next((run for run in runs if run.folder == self._folder), runs[0]))
            return
        self._clear(None, "Train")
        self._show_material()

    def busy_with(self) -> str | None:
        return "a training" if self.job else None

    def wind_up(self) -> None:
        if self.job:
            if "metrics" in self.job.last:
                self.job.stop()
                self.status.setText("Stopping after this cycle…")
            else:  # there is nothing to keep yet
                self.job.cancel()
                self.status.setText("Stopping…")
            self.stop.setEnabled(False)

    def _show_material(self) -> None:
        """What the chosen model would learn from, while no run is shown."""
        if self._folder or not (model := self.model.currentText()):
            return
        everything, surface = self.workspace.scenes.values(), KINDS[TRAINABLE[model].kind].surface
        scenes = [scene for scene in everything if scene.surface.name == surface]
        training = [scene.name for scene in scenes if scene.split == "train"]
        self._show_stimulus(next(iter(training), ""), model)
        self.view.show_captions("Press Start: the model's map appears here as it learns")
        held_out = len(scenes) - len(training)
        text = f"{counted(len(training), 'stimulus')} to learn from, and {held_out} held out."
        if others := len(everything) - len(scenes):
            text += f" This model learns only on the {surface}, which leaves out {others}."
        self.status.setText(text)

    def _offer_models(self) -> None:
        """Those of the trials' surfaces. The first is one of the commonest kind."""
        chosen = self.model.currentText()
        kinds = Counter(scene.kind for scene in self.workspace.scenes.values())
        surfaces = {KINDS[kind].surface for kind in kinds}
        names = [name for name, each in TRAINABLE.items() if KINDS[each.kind].surface in surfaces]
        self.model.blockSignals(True)
        self.model.clear()
        self.model.addItems(sorted(names, key=lambda name: -kinds[TRAINABLE[name].kind]))
        self.model.setCurrentText(chosen)
        self.model.blockSignals(False)

    def _start(self) -> None:
        model = self.model.currentText()
        flags = settings_flags(self.forms[model].settings())
        if self._all_scenes.isChecked():
            flags.append("--all")
        folder = new_run_folder(self.workspace.folder, model)
        self._clear(folder, folder.name)
        self._train(f"--model={model}", *flags)

    def _resume(self) -> None:
        if self._folder:
            self._show_run(Run(self._folder))
            self._train("--resume")

    def _train(self, *flags: str) -> None:
        self.shell.retried.emit()
        self.job = self.shell.run(["train", self.workspace.folder, "--out", self._folder, *flags])
        self.job.reported.connect(self._follow)
        self.job.succeeded.connect(self._offer)
        self.job.succeeded.connect(self._tell_outcome)
        self.job.ended.connect(self._end)
        self.status.setText("Starting…")
        self._progress.setValue(0)
        self._enable_controls()

    def _follow(self, event: str, fields: dict[str, Any]) -> None:
        if event == "metrics":
            self.curves.add(fields)
            if self._folder and not self.curves.note.isHidden():
                is_validated = bool(Run(self._folder).record.validation)
                self.curves.note.setText(FIRST_CHECK if is_validated else NO_VALIDATION)
            self.status.setText(
                f"Cycle {fields['step']}: {fields['stage']}, {fields['elapsed_s']:.0f} s so far"
            )
        elif event == "preview":
            self._show_preview(fields["stimulus"], Path(fields["path"]))
            self._list_runs()
        elif event == "progress" and fields["total"]:
            self._progress.setValue(int(1000 * fields["done"] / fields["total"]))
            if fields["label"] != "Training":
                self.status.setText(f"{fields['label']}…")
        elif event == "message":
            self.shell.told.emit(fields["text"].replace("\n", " "))

    def _end(self) -> None:
        self.job = None
        self.invalidate()

    def _tell_outcome(self) -> None:
        """In place of the command's last words, which are for a terminal."""
        if self._folder:
            self.shell.told.emit(f"{self._folder.name}: {_outcome(Run(self._folder))}")

    def _offer(self) -> None:
        if self._folder and Run(self._folder).best:
            self.workspace.offer_run(self._folder)

    def _compare(self) -> None:
        self._offer()
        self.shell.page_wanted.emit("Compare")

    def _pick_backbone(self) -> None:
        if folder := self.shell.ask_folder("A folder with facebook/dinov2-small"):
            self.shell.run(["backbone", folder], "Backbone", self._enable_controls)

    def _list_runs(self) -> list[Run]:
        runs = runs_in(self.workspace.folder)
        self.runs.show_rows(RUN_COLUMNS, [_row(run) for run in runs])
        self.runs.select("folder", self._folder)
        return runs

    def _clear(self, folder: Path | None, title: str) -> None:
        self._folder = folder
        self._title.setText(title)
        self.curves.show_history([], FIRST_CHECK if folder else NO_RUN)
        self.view.show_heat()
        self._legend.hide()
        self.view.show_captions()
        self.runs.select("folder", folder)
        self._enable_controls()

    def _show_run(self, run: Run) -> None:
        self._clear(run.folder, run.folder.name)
        self.curves.show_history(run.history, NO_CHECK if run.record.validation else NO_VALIDATION)
        about = _outcome(run)
        self.status.setText(f"{about} {WITHDRAWN_NOTICE}" if is_flagged(run.folder) else about)
        if run.record.validation and (run.folder / PREVIEW).exists():
            self._show_preview(run.record.validation[0].name, run.folder / PREVIEW)
        elif run.record.training:
            self._show_stimulus(run.record.training[0].name, run.algorithm)
            self.view.show_captions("This run has no live map. Compare shows its predictions")

    def _show_preview(self, name: str, path: Path) -> None:
        self._show_stimulus(name, Run(path.parent).algorithm)
        self.view.show_heat(heat := Heat.of(np.load(path)))
        self.view.show_captions(f"The latest map for “{name}”, a validation stimulus")
        self._legend.show_scale(heat.peak)
        self._legend.show()

    def _show_stimulus(self, name: str, model: str) -> None:
        """Of a video, the frame that this model's live map is for."""
        self._opener.drop()
        if stimulus := self.workspace.stimuli.get(name):
            self._opener.submit(
                lambda: (stimulus.medium, previewed_s(stimulus.medium, TRAINABLE[model].kind)),
                lambda both: self.view.show_medium(*both),
            )
        else:
            self.view.show_medium(None)

    def _show_form(self, model: str) -> None:
        if model not in self.forms:
            form = self.forms[model] = SettingsForm(TRAINABLE[model]())
            self._forms.addWidget(scrolling(widget_of(column(form, STRETCH, margin=2))))
        self._forms.setCurrentIndex(list(self.forms).index(model))

    def _enable_controls(self) -> None:
        is_idle, shown = self.job is None, self.runs.current or {}
        self._show_form(self.model.currentText())
        for each in (self.start, self.model, self._forms, self._all_scenes, self.runs):
            each.setEnabled(is_idle)
        self.stop.setEnabled(not is_idle)
        self._progress.setVisible(not is_idle)
        self.resume.setEnabled(is_idle and shown.get("state") in ("stopped", "failed"))
        self.compare.setEnabled(is_idle and bool(shown) and shown["run"].best is not None)
        lacks_backbone = self.model.currentText().endswith("-plus") and not backbone_is_here()
        self._download.setVisible(lacks_backbone)
        self._pick.setVisible(lacks_backbone)


def _outcome(run: Run) -> str:
    text = f"{run.model}, {run.state} after {counted(len(run.history), 'cycle')}."
    if (best := run.best) and best.validation_cc is not None:
        text += (
            f" It predicts as at cycle {best.step}, with validation CC {best.validation_cc:.3f}."
        )
    return text


def _row(run: Run) -> Row:
    return {
        "run": run,
        "folder": run.folder,
        "name": run_title(run),
        "state": "withdrawn" if is_flagged(run.folder) else run.state,
        "cc": best.validation_cc if (best := run.best) else None,
    }
