"""Choosing models, having them scored, and showing one stimulus's maps."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter

from .....capture.stimuli.kinds import KINDS
from .....capture.stimuli.medium import Medium
from .....model.attention.overlays import Overlay
from .....model.attention.scenes import Scene
from .....model.evaluation.results import HUMAN
from .....model.predictors.catalog import models_on_offer
from .....model.predictors.priors import PRIORS
from .....model.predictors.protocol import Viewing
from .....model.training.settings import TRAINABLE
from .....model.training.study_runs import runs_in
from ....jobs.background import Newest
from ....jobs.process import Job
from ....reports.kinds import FIGURE_KINDS
from ....reports.score_tables import half_heading, headings_of, table_for_file
from ...shell import Shell
from ...widgets.basics import STRETCH, Action, button, column, label, menu_button, row, widget_of
from ...widgets.covers import predicted_cover, true_cover
from ...widgets.map_panels import MAP_WIDTH_PX, MapPanels, Panel
from ..page import Page, SignalSwitch, no_trials_hint
from .method_dialog import Method, MethodDialog
from .model_picker import ModelPicker
from .score_plot import ScorePlot
from .score_tabs import ScoreTabs
from .scoring import Part, Scoring

# By the study's surfaces. They need neither training nor a download.
FIRST_MODELS = {("sphere",): "bms360", ("plane",): "mean-map", ("plane", "sphere"): "bms"}
SCORED_ANEW = ("Figure of this comparison…", "Figure of the scores…", "Report…")


class ComparePage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.summary: dict[str, Any] | None = None
        self.method, self.scoring = Method(), Scoring(shell, self)
        self._predictions: list[Job] = []
        self._loader = Newest(self)
        self.panels, self.scores = MapPanels(can_ride=True), ScoreTabs(self.workspace)
        self.score_plot = ScorePlot(self.panels.timeline)
        self.panels.column.insertWidget(1, self.score_plot)
        self.score_plot.hide()
        self._picker = ModelPicker(shell, self.on_offer)
        self.models, self.picker = self._picker.models, self._picker.button
        self.choose = self._picker.choose
        self.method_button = button(
            "Unseen", "tune-variant", self._ask_method, tip="Folds, and how fixations count"
        )
        self._simulated = label("Simulated viewers", "badge")
        exports: dict[str, Action] = {
            "Figure of this comparison…": partial(self._export_figure, "comparison"),
            "Figure of the scores…": partial(self._export_figure, "scores"),
            "Overall table…": partial(self._export_table, "overall"),
            "Table by stimulus…": partial(self._export_table, "image"),
            "Table by category…": partial(self._export_table, "category"),
            "Scanpath table…": partial(self._export_table, "scanpaths"),
            "Table on half the viewers…": partial(self._export_table, "half"),
            "Table of pairs…": partial(self._export_table, "pairs"),
            "Report…": lambda: shell.actions.write_report(self._model_flags()),
        }
        self.export = menu_button("Export", "export", exports)
        top = row(
            self._picker,
            self.method_button,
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
        self._picker.changed.connect(self._score)
        self.scoring.changed.connect(self._show_scores)
        self.scoring.predicted.connect(self._note_predicted)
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
        self.method_button.setText(self.method.title)
        for action in self.export.menu().actions():  # these commands score in the usual way
            if action.text() in SCORED_ANEW:
                action.setEnabled(self.method == Method())
        self.scoring.restart(self.method.flags())
        self._score()

    def score_by(self, method: Method) -> None:
        self.method = method
        if not method.folds:  # without them, a model that was never trained has nothing to show
            self.models[:] = [each for each in self.models if each not in TRAINABLE]
        self.invalidate()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_stimulus()

    def _start_afresh(self) -> None:
        self.models.clear()
        self.summary, self.method = None, Method()
        self.scoring.restart()
        self.panels.timeline.reset()
        self.invalidate()

    def on_offer(self) -> dict[str, str]:
        """With folds, also the models that have yet to be trained."""
        kinds = {scene.kind for scene in self.workspace.scenes.values()}
        surfaces = {KINDS[kind].surface for kind in kinds} if self.method.folds else set()
        learners = [name for name, s in TRAINABLE.items() if KINDS[s.kind].surface in surfaces]
        return models_on_offer(self.workspace.folder, kinds) | {name: name for name in learners}

    def _ask_method(self) -> None:
        dialog = MethodDialog(self, self.method, len(self.workspace.scenes))
        dialog.accepted.connect(lambda: self.score_by(dialog.method()))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _score(self) -> None:
        self.picker.setText(f"Models ({len(self.models)})")
        self.scoring.want(self.models)
        self._show_scores()

    def _show_scores(self) -> None:
        self.summary = self.scoring.summary(self.models)
        waiting = ["Scoring…"] if self.scoring.is_busy_with(self.models) else []
        self.scores.show_summary(
            self.summary, self.models, waiting + self.scoring.failures(self.models)
        )
        self._show_stimulus()

    def _note_predicted(self, stimulus: str) -> None:
        if stimulus == self.workspace.stimulus:
            self._load_panels()

    def _show_stimulus(self) -> None:
        if not (self.isVisible() and self._parts()):
            return
        for job in self._predictions:
            job.cancel()
        name, scene = self.workspace.stimulus, self.workspace.scene
        if not scene:  # no trials count for it, and the last one's maps must not stand in
            self.workspace.select(next(iter(self.workspace.scenes), name))
            return
        self._predictions = []
        for model, part in self._parts().items():
            if model in PRIORS and (own := PRIORS[model][0]) != scene.surface.name:
                part.refusals[name] = f"{model} is a prior for the {own}."  # and would be lifted
            elif not (part.job or name in part.predicted or name in part.refusals):
                self._predictions.append(self._predict(model, part, scene))
        self._load_panels()

    def _parts(self) -> dict[str, Part]:
        return {model: part for model in self.models if (part := self.scoring.parts.get(model))}

    def _load_panels(self) -> None:
        if not (self.workspace.scene and (scene := self.workspace.scene_in_memory())):
            return
        name, overlay = scene.name, Overlay(scene)
        names, parts = self._picker.titles(), self._parts()
        titles = [self._title(names[model], model, name) for model in parts]
        folders = [part.folder if name in part.predicted else None for part in parts.values()]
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
        """Of a video that has been scored. People are in it, so all meet the same half."""

        def curves(models: list[str]) -> dict[str, list[float | None]]:
            scored = [summary["models"][model] for model in models if model in summary["models"]]
            return {
                each["label"]: curve
                for each in scored
                if (curve := each["against_half"].get("over_time", {}).get(stimulus))
            }

        summary = self.summary or {}
        baseline = summary.get("baselines", {}).get(stimulus)
        references = curves([HUMAN, baseline]) if baseline else {}
        self.score_plot.setVisible(bool(references))
        if references:
            self.score_plot.show_scores(half_heading(summary), curves(self.models), references)

    def _title(self, name: str, model: str, stimulus: str) -> str:
        part = self.scoring.parts[model]
        if refusal := part.refusals.get(stimulus):
            return f"n/a: {refusal}" if refusal.startswith(name) else f"{name} is n/a: {refusal}"
        if stimulus not in part.predicted:
            return f"{name}: predicting…"
        if not (self.summary and part.result and model in self.summary["models"]):
            return name
        result, metric = self.summary["models"][model], self.summary["main_metric"]
        if not (scores := result["per_stimulus"].get(stimulus)):
            is_seen = stimulus in result["trained_on"]
            return f"{name}: trained on it, not scored" if is_seen else f"{name}: not scored"
        score = "undefined" if scores[metric] is None else f"{scores[metric]:.3f}"
        return f"{name}: {headings_of(self.summary)[metric]} {score}"

    def _predict(self, model: str, part: Part, scene: Scene) -> Job:
        """A stimulus that the scoring left out, as it would have."""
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
        job = self.shell.run(
            ["predict", model, path, "--out", part.folder, *flags],
            then=partial(part.predicted.add, scene.name),
            failing=lambda reason: part.refusals.update({scene.name: reason}),
        )
        job.ended.connect(partial(self._note_predicted, scene.name))
        return job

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
        rows = table_for_file(self.summary, name, self.scores.chosen_metric) if self.summary else []
        self.shell.save_table(rows, f"{name} scores")
