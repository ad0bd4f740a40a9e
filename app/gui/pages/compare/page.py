"""Choosing models, having them scored, and showing one stimulus's maps."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter

from .....model.attention.clip_maps import SCORING_WIDTH_PX
from .....model.attention.clip_scenes import AnyScene, ClipScene
from .....model.attention.overlays import MOMENT_S, overlay_of
from .....model.evaluation.results import HEADINGS_OF, HUMAN
from .....model.predictors.catalog import models_on_offer
from .....model.predictors.protocol import Viewing, viewing_like
from .....model.training.study_runs import runs_in
from ....jobs.background import Newest
from ....jobs.process import Job
from ....reports.kinds import FIGURE_KINDS
from ....reports.score_tables import table_for_file
from ...shell import Shell
from ...widgets.basics import STRETCH, Action, button, column, label, menu_button, row, widget_of
from ..page import Page, SignalSwitch, no_trials_hint
from .panels import MAP_WIDTH_PX, Panel, Panels
from .score_tabs import ScoreTabs
from .sources import predicted_panel, true_panel

MOST_MODELS = 3
FIRST_MODELS = {"panorama": "bms360", "clip": "mean-map"}  # need neither training nor a download


class ComparePage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.models: list[str] = []
        self.summary: dict[str, Any] | None = None
        self._scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        self._ready: dict[str, int] = {}  # stimulus → how many of the models have predicted it
        self._predictions: list[Job] = []
        self._is_scoring = False
        self._loader = Newest(self)
        self.panels, self.scores = Panels(), ScoreTabs(self.workspace)
        self.picker = button("Models", "brain", tip=f"Choose up to {MOST_MODELS} predictors")
        self._menu = QMenu(self.picker)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.picker.setMenu(self._menu)
        self._simulated = label("Simulated viewers", "badge")
        exports: dict[str, Action] = {
            "Figure of this comparison…": partial(self._export_figure, "comparison"),
            "Figure of the scores…": partial(self._export_figure, "scores"),
            "Overall table…": partial(self._export_table, "overall"),
            "Table by stimulus…": partial(self._export_table, "image"),
            "Table by category…": partial(self._export_table, "category"),
            "Scanpath table…": partial(self._export_table, "scanpaths"),
            "Report…": lambda: shell.actions.write_report(self._model_flags()),
        }
        self.export = menu_button("Export", "export", exports)
        top = row(
            self.picker,
            self.panels.mode,
            STRETCH,
            self._simulated,
            SignalSwitch(shell),
            self.panels.view_switch,
            self.export,
        )
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(self.panels)
        halves.addWidget(self.scores)
        halves.setSizes([1700, 1000])
        self._content = widget_of(column(top, (halves, 1)))
        self._hint = no_trials_hint(shell, "compare predictors with them")
        self.setLayout(column(self._content, self._hint, margin=12))
        self.workspace.opened.connect(self._start_afresh)
        self.workspace.run_offered.connect(self._start_afresh)
        self.workspace.selected.connect(self._show_stimulus)

    def refresh(self) -> None:
        workspace = self.workspace
        self._content.setVisible(bool(workspace.scenes))
        self._hint.setVisible(not workspace.scenes)
        if not workspace.scenes:
            return
        self._simulated.setVisible(any(scene.simulated for scene in workspace.scenes.values()))
        self.panels.view_switch.setVisible(not workspace.has_clips)
        self.panels.score_plot.setVisible(workspace.has_clips)
        for item in self.export.menu().actions():
            item.setVisible(not (workspace.has_clips and item.text().startswith("Scanpath")))
        if not self.models:
            first = FIRST_MODELS[workspace.kind]
            trained = [run.folder for run in runs_in(workspace.folder) if run.best]
            self.models.append(str(workspace.offered_run or next(iter(trained), first)))
            held_out = [name for name, scene in workspace.scenes.items() if scene.split == "test"]
            if held_out and workspace.stimulus not in held_out:
                workspace.select(held_out[0])
        self.picker.setText(f"Models ({len(self.models)})")
        self.summary, self._ready, self._is_scoring = None, {}, True
        self._scratch = TemporaryDirectory(ignore_cleanup_errors=True)  # nothing stale survives
        self.scores.show_summary(None, self.models)
        self._show_stimulus()
        options = [*self._model_flags(), "--keep", self._scratch.name]
        job = self.run_newest(["evaluate", *self.shell.study_arguments(), *options], "Scores")
        job.reported.connect(self._follow)
        job.failed.connect(self._show_unscored)

    def _show_unscored(self) -> None:
        """A model that trained on every stimulus still has its predictions to show."""
        self.scores.tell("No scores. Choose other models, or press F5.")
        self._is_scoring = False
        self._show_stimulus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_stimulus()

    def choose(self, model: str) -> None:
        """Add a model, which may push out the oldest; or take it away again."""
        if model not in self.models:
            self.models[:] = [*self.models, model][-MOST_MODELS:]
        elif len(self.models) > 1:
            self.models.remove(model)
        self.invalidate()

    def _start_afresh(self) -> None:
        self.models.clear()
        self.summary = None
        self.invalidate()

    def _names(self) -> dict[str, str]:
        return {model: Path(model).name for model in self.models} | models_on_offer(
            self.workspace.folder, self.workspace.kind
        )

    def _fill_menu(self) -> None:
        self._menu.clear()
        for model, name in self._names().items():
            item = self._menu.addAction(name.replace("&", "&&"), partial(self.choose, model))
            item.setCheckable(True)
            item.setChecked(model in self.models)
        self._menu.addSeparator()
        self._menu.addAction("A run or a folder of maps…", self._choose_folder)

    def _choose_folder(self) -> None:
        if folder := self.shell.ask_folder("A run, or a folder of maps"):
            self.choose(str(folder))

    def _follow(self, event: str, fields: dict[str, Any]) -> None:
        if event == "kept":
            self._note_ready(fields["stimulus"])
        elif event == "evaluation":
            self.summary, self._is_scoring = fields["summary"], False
            self.scores.show_summary(self.summary, self.models)
            self._show_stimulus()

    def _note_ready(self, stimulus: str) -> None:
        self._ready[stimulus] = self._ready.get(stimulus, 0) + 1
        if stimulus == self.workspace.stimulus and self._ready[stimulus] == len(self.models):
            self._show_stimulus()

    def _show_stimulus(self) -> None:
        if not (self.isVisible() and self.models):
            return
        for job in self._predictions:
            job.cancel()
        name, scene = self.workspace.stimulus, self.workspace.scene
        if not scene:  # no trials count for it, and the last one's maps must not stand in
            self.workspace.select(next(iter(self.workspace.scenes), name))
            return
        scene = scene.in_memory()
        overlay, is_ready = overlay_of(scene), self._ready.get(name, 0) >= len(self.models)
        if not (self._is_scoring or is_ready):  # the scoring left it out
            self._predict(scene)
        titles, folders = self._titles(name, is_ready), list(map(self._folder_of, self.models))

        def load() -> list[Panel]:
            return [true_panel(f"{name}: truth", overlay)] + [
                predicted_panel(title, scene, folder) if is_ready else Panel(title)
                for title, folder in zip(titles, folders, strict=True)
            ]

        def show(panels: list[Panel]) -> None:
            self.panels.show_panels(scene.medium, overlay.duration_s(), panels)
            self.panels.score_plot.show_scores(
                self._curves(self.models, name), self._curves([HUMAN, "centre"], name)
            )

        self._loader.submit(load, show)

    def _curves(self, models: list[str], clip: str) -> dict[str, list[float | None]]:
        scored = self.summary["models"] if self.summary else {}
        return {
            scored[model]["label"]: curve
            for model in models
            if (curve := scored.get(model, {}).get("over_time", {}).get(clip))
        }

    def _titles(self, stimulus: str, is_ready: bool) -> list[str]:
        names, titles = self._names(), []
        metric, heading = next(iter(HEADINGS_OF[self.workspace.kind].items()))
        for model in self.models:
            about = "" if is_ready else "predicting…"
            if self.summary and is_ready:
                scores = self.summary["models"][model]["per_stimulus"].get(stimulus)
                is_training = stimulus in self.summary["left_out_as_trained_on"]
                about = f"a training {self.workspace.noun}, " * is_training + "not scored"
                if scores:
                    score = scores[metric]
                    about = f"{heading} undefined" if score is None else f"{heading} {score:.3f}"
            titles.append(": ".join(filter(None, [names[model], about])))
        return titles

    def _predict(self, scene: AnyScene) -> None:
        if isinstance(scene, ClipScene):
            flags = [f"--width={SCORING_WIDTH_PX}"]
        else:
            viewing = viewing_like(scene.traces(), Viewing(scene.sigma_deg))
            start = "{},{}".format(*viewing.start_deg) if viewing.start_deg else "random"
            flags = [
                f"--start={start}",
                f"--sigma-deg={scene.sigma_deg}",
                f"--width={MAP_WIDTH_PX}",
            ]
            flags += [f"--seconds={viewing.duration_s}"] * bool(viewing.duration_s)
        self._ready[scene.name] = 0
        self._predictions = [
            self.shell.run(
                ["predict", model, scene.medium.path, "--out", self._folder_of(model), *flags],
                then=partial(self._note_ready, scene.name),
            )
            for model in self.models
        ]

    def _folder_of(self, model: str) -> Path:
        return Path(self._scratch.name, str(self.models.index(model) + 1))

    def _model_flags(self) -> list[str]:
        return [f"--model={model}" for model in self.models]

    def _moment_flags(self) -> list[str]:
        frame = self.panels.player.frame
        return [f"--from-s={frame.time_s}", f"--to-s={frame.time_s + MOMENT_S}"] if frame else []

    def _export_figure(self, kind: str) -> None:
        stimulus = self.workspace.stimulus
        name = "scores" if kind == "scores" else f"{stimulus} comparison"
        if out := self.shell.ask_new_file("Save the figure", name, FIGURE_KINDS):
            options = [
                f"--kind={kind}",
                f"--stimulus={stimulus}",
                *self._model_flags(),
                *(self._moment_flags() if kind == "comparison" else []),
            ]
            self.shell.write(out, ["figures", *options], "Figure")

    def _export_table(self, name: str) -> None:
        self.shell.save_table(
            table_for_file(self.summary, name) if self.summary else [], f"{name} scores"
        )
