"""Choosing models, having them scored, and showing one stimulus's maps."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter

from .....capture.stimuli.medium import Medium
from .....model.attention.overlays import Overlay
from .....model.attention.scenes import Scene
from .....model.evaluation.results import HUMAN
from .....model.predictors.catalog import models_on_offer
from .....model.predictors.priors import PRIORS
from .....model.predictors.protocol import Viewing
from .....model.training.study_runs import runs_in
from ....jobs.background import Newest
from ....jobs.process import Job
from ....reports.kinds import FIGURE_KINDS
from ....reports.score_tables import headings_of, table_for_file
from ...shell import Shell
from ...widgets.basics import STRETCH, Action, button, column, label, menu_button, row, widget_of
from ...widgets.covers import predicted_cover, true_cover
from ...widgets.map_panels import MAP_WIDTH_PX, MapPanels, Panel
from ..page import Page, SignalSwitch, no_trials_hint
from .score_plot import ScorePlot
from .score_tabs import ScoreTabs

MOST_MODELS = 3
# By the study's surfaces. They need neither training nor a download.
FIRST_MODELS = {("sphere",): "bms360", ("plane",): "mean-map", ("plane", "sphere"): "bms"}


class ComparePage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.models: list[str] = []
        self.summary: dict[str, Any] | None = None
        self._scratch = TemporaryDirectory(ignore_cleanup_errors=True)
        self._ready: set[tuple[str, str]] = set()  # a model, and a stimulus that it has predicted
        self._refusals: dict[tuple[str, str], str] = {}  # why it could not
        self._predictions: list[Job] = []
        self._is_scoring = False
        self._loader = Newest(self)
        self.panels, self.scores = MapPanels(can_ride=True), ScoreTabs(self.workspace)
        self.score_plot = ScorePlot(self.panels.timeline)
        self.panels.column.insertWidget(1, self.score_plot)
        self.score_plot.hide()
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
            self.panels.shared_scale,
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
        self.workspace.releasing.connect(lambda: self.panels.player.open(None))
        self.workspace.run_offered.connect(self._start_afresh)
        self.workspace.selected.connect(self._show_stimulus)
        self.panels.player.arrived.connect(
            lambda: self.score_plot.cursor_line.setPos(self.panels.time_s)
        )

    def refresh(self) -> None:
        workspace = self.workspace
        self._content.setVisible(bool(workspace.scenes))
        self._hint.setVisible(not workspace.scenes)
        if not workspace.scenes:
            return
        self._simulated.setVisible(any(scene.simulated for scene in workspace.scenes.values()))
        if not self.models:
            trained = [run.folder for run in runs_in(workspace.folder) if run.best]
            surfaces = sorted({scene.surface.name for scene in workspace.scenes.values()})
            first = next(iter(trained), FIRST_MODELS[tuple(surfaces)])
            self.models.append(str(workspace.offered_run or first))
            held_out = [name for name, scene in workspace.scenes.items() if scene.split == "test"]
            if held_out and workspace.stimulus not in held_out:
                workspace.select(held_out[0])
        self.picker.setText(f"Models ({len(self.models)})")
        self.summary, self._is_scoring = None, True
        self._ready, self._refusals = set(), {}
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
        self.panels.timeline.reset()
        self.invalidate()

    def _names(self) -> dict[str, str]:
        return {model: Path(model).name for model in self.models} | models_on_offer(
            self.workspace.folder, {scene.kind for scene in self.workspace.scenes.values()}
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
            self._note_ready(fields["model"], fields["stimulus"])
        elif event == "evaluation":
            self.summary, self._is_scoring = fields["summary"], False
            self.scores.show_summary(self.summary, self.models)
            self._show_stimulus()

    def _note_ready(self, model: str, stimulus: str) -> None:
        self._ready.add((model, stimulus))
        if stimulus == self.workspace.stimulus:
            self._load_panels()

    def _note_refusal(self, model: str, stimulus: str, reason: str) -> None:
        self._refusals[model, stimulus] = reason
        self._load_panels()

    def _show_stimulus(self) -> None:
        if not (self.isVisible() and self.models):
            return
        for job in self._predictions:
            job.cancel()
        name, scene = self.workspace.stimulus, self.workspace.scene
        if not scene:  # no trials count for it, and the last one's maps must not stand in
            self.workspace.select(next(iter(self.workspace.scenes), name))
            return
        for model in PRIORS.keys() & self.models:  # the command would lift one to any surface
            if (own := PRIORS[model][0]) != scene.surface.name:
                self._refusals[model, name] = f"{model} is a prior for the {own}."
        done = self._ready | self._refusals.keys()
        left_out = [] if self._is_scoring else [m for m in self.models if (m, name) not in done]
        self._predictions = [self._predict(model, scene) for model in left_out]
        self._load_panels()

    def _load_panels(self) -> None:
        if not (self.workspace.scene and (scene := self.workspace.scene_in_memory())):
            return
        name, overlay = scene.name, Overlay(scene)
        titles = [self._title(model, name) for model in self.models]
        folders = [self._folder_of(m) if (m, name) in self._ready else None for m in self.models]
        replayed = ["gaze"] if scene.is_moving else ["trails"]

        def load() -> tuple[Medium, float, list[Panel]]:
            panels = [Panel(f"{name}: truth", true_cover(overlay, ["heat"], replayed))]
            for title, folder in zip(titles, folders, strict=True):
                panels.append(
                    Panel(title, predicted_cover(folder, scene.medium)) if folder else Panel(title)
                )
            return scene.medium, overlay.duration_s, panels

        def show(loaded: tuple[Medium, float, list[Panel]]) -> None:
            self.panels.show_panels(*loaded)
            self._plot_scores(name)

        self._loader.submit(load, show)

    def _plot_scores(self, stimulus: str) -> None:
        """Of a video that has been scored."""

        def curves(models: list[str]) -> dict[str, list[float | None]]:
            scored = [summary["models"][model] for model in models]
            return {
                each["label"]: curve
                for each in scored
                if (curve := each.get("over_time", {}).get(stimulus))
            }

        summary = self.summary or {}
        baseline = summary.get("baselines", {}).get(stimulus)
        references = curves([HUMAN, baseline]) if baseline else {}
        self.score_plot.setVisible(bool(references))
        if references:
            heading = headings_of(summary)[summary["main_metric"]]
            self.score_plot.show_scores(heading, curves(self.models), references)

    def _title(self, model: str, stimulus: str) -> str:
        name = self._names()[model]
        if refusal := self._refusals.get((model, stimulus)):
            return f"n/a: {refusal}" if refusal.startswith(name) else f"{name} is n/a: {refusal}"
        if (model, stimulus) not in self._ready:
            return f"{name}: predicting…"
        if not self.summary:
            return name
        result, metric = self.summary["models"][model], self.summary["main_metric"]
        if not (scores := result["per_stimulus"].get(stimulus)):
            is_seen = stimulus in result["trained_on"]
            return f"{name}: trained on it, not scored" if is_seen else f"{name}: not scored"
        score = "undefined" if scores[metric] is None else f"{scores[metric]:.3f}"
        return f"{name}: {headings_of(self.summary)[metric]} {score}"

    def _predict(self, model: str, scene: Scene) -> Job:
        """As the scoring would have."""
        viewing = Viewing.like(scene, scene.scoring_width_px if scene.is_moving else MAP_WIDTH_PX)
        start = "{},{}".format(*viewing.start_deg) if viewing.start_deg else "random"
        flags = [
            f"--start={start}",
            f"--sigma-{scene.surface.unit}={scene.sigma}",
            f"--width={viewing.width_px}",
        ]
        if viewing.duration_s:
            flags.append(f"--seconds={viewing.duration_s}")
        path = self.workspace.stimuli[scene.name].path
        return self.shell.run(
            ["predict", model, path, "--out", self._folder_of(model), *flags],
            then=partial(self._note_ready, model, scene.name),
            failing=partial(self._note_refusal, model, scene.name),
        )

    def _folder_of(self, model: str) -> Path:
        return Path(self._scratch.name, str(self.models.index(model) + 1))

    def _model_flags(self) -> list[str]:
        return [f"--model={model}" for model in self.models]

    def _export_figure(self, kind: str) -> None:
        stimulus, panels = self.workspace.stimulus, self.panels
        flags = [f"--kind={kind}", f"--stimulus={stimulus}", *self._model_flags()]
        if kind == "comparison":
            flags += panels.figure_flags()
        name = "scores" if kind == "scores" else f"{stimulus} comparison"
        if out := self.shell.ask_new_file("Save the figure", name, FIGURE_KINDS):
            self.shell.write(out, ["figures", *flags], "Figure")

    def _export_table(self, name: str) -> None:
        self.shell.save_table(
            table_for_file(self.summary, name) if self.summary else [], f"{name} scores"
        )
