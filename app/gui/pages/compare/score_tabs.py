"""Scores by image and by category, beside the overall and the scanpath scores."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QComboBox, QTabWidget, QWidget

from .....model.evaluation.results import HEADINGS_OF
from ....reports import score_tables
from ....reports.score_tables import GAIN, GAINS
from ....reports.tables import cell_text
from ....state.workspace import Workspace
from ...widgets.basics import card, label, row
from ...widgets.table import Column, Row, Table

TIPS = {
    "CC": "Correlation with the true map",
    "KL": "Divergence from the true map, in nats; lower is better",
    "SIM": "The mass that both maps share",
    "NSS": "The prediction at the fixations, in standard deviations above its mean",
    "AUC": "Area under the ROC curve (Judd)",
    "sAUC": "Shuffled AUC: against fixations on the other stimuli",
    "IG": "Information gain over the prior, in bits per fixation",
    "1 − χ²": "One minus the χ² distance from each frame's true map; 1 is a perfect match",
    "DTW °": "Distance per step from people's paths, along the best alignment in time",
    "Levenshtein": "Edits per step that turn the path into a person's",
    "Recurrence": "The share of all pairs of points of two paths that match",
    "Fixating": "The share of time in fixations",
    "Moving °/s": "The median speed between fixations",
    "Covered °": "The longitude that a viewer covers",
    "n": "The number of stimuli in the mean",
    GAIN: "The gain in CC over the prior, with its paired 95% bootstrap interval",
    GAINS["clip"][1]: "The gain over the centred Gaussian, with its paired 95% bootstrap interval",
}


class ScoreTabs(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._summary: dict[str, Any] | None = None
        self._models: Sequence[str] = ()
        self.images, self.categories, self.overall, self.scanpaths = (Table() for _ in range(4))
        self.shown_metric, self._notes = QComboBox(), label(role="muted", wrap=True)
        self._tabs = left, right = QTabWidget(), QTabWidget()
        left.addTab(self.images, "By image")
        left.addTab(self.categories, "By category")
        left.setCornerWidget(self.shown_metric)
        right.addTab(self.overall, "Overall")
        right.addTab(self.scanpaths, "Scanpaths")
        self.shown_metric.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setLayout(row((card(left), 4), (card((right, 1), self._notes), 7)))
        self.shown_metric.activated.connect(self._show_breakdown)
        self.images.chosen.connect(lambda chosen: workspace.select(chosen["stimulus"]))
        workspace.selected.connect(self._follow)

    def tell(self, text: str) -> None:
        self._notes.setText(text)

    def show_summary(self, summary: dict[str, Any] | None, models: Sequence[str]) -> None:
        self._summary, self._models = summary, list(models)
        workspace, (left, right) = self._workspace, self._tabs
        metrics, gain_name = list(HEADINGS_OF[workspace.kind].values()), GAINS[workspace.kind][1]
        chosen = self.shown_metric.currentText()
        self.shown_metric.clear()
        self.shown_metric.addItems([*metrics, gain_name])
        self.shown_metric.setCurrentText(chosen)
        left.setTabText(0, f"By {workspace.noun}")
        right.setTabVisible(1, not workspace.has_clips)
        overall = score_tables.scored_rows(summary) if summary else []
        for each in overall:
            low, high = each.pop("95% from"), each.pop("95% to")
            interval = f"  ({low:+.2f} to {high:+.2f})" if low != high else ""
            each[gain_name] = None if each[gain_name] is None else (each[gain_name], interval)
        gain = Column(gain_name, gain_name, lambda pair: "{:+.3f}{}".format(*pair), TIPS[gain_name])
        self.overall.show_rows(
            [Column("model", "Predictor"), *_numbers([*metrics, "n"]), gain], overall
        )
        paths = score_tables.scanpath_rows(summary) if summary else []
        self.scanpaths.show_rows(
            [Column("model", "Viewers"), *_numbers(list(paths[0])[1:] if paths else [])], paths
        )
        self.tell(
            " ".join(score_tables.notes(summary, name_left_out=False)) if summary else "Scoring…"
        )
        self._show_breakdown()

    def _show_breakdown(self) -> None:
        """One column for each model, in the chosen metric."""
        summary, metric = self._summary, self.shown_metric.currentText()
        images: dict[str, Row] = {name: {"stimulus": name} for name in self._workspace.scenes}
        categories: dict[str, Row] = {}
        columns = []
        if summary:
            scored = [name for name, each in summary["models"].items() if each["per_stimulus"]]
            prior = next(name for name in ("centre", "front-centre", "equator") if name in scored)
            shown = [
                summary["models"][name]["label"] for name in dict.fromkeys([*self._models, prior])
            ]
            columns = [Column(f"of {name}", name, cell_text) for name in shown]
            for each in score_tables.image_rows(summary):
                images[each["stimulus"]][f"of {each['model']}"] = each[metric]
            for each in score_tables.category_rows(summary):
                categories.setdefault(each["category"], dict(each))[f"of {each['model']}"] = each[
                    metric
                ]
            for name in summary["left_out_as_trained_on"]:
                images[name] |= {"muted": True, "note": "trained on"}
        rows = sorted(images.values(), key=lambda each: "muted" in each)
        self.images.show_rows(
            [Column("stimulus", self._workspace.noun.title()), Column("note", ""), *columns], rows
        )
        self.categories.show_rows(
            [Column("category", "Category"), *_numbers(["n"]), *columns], list(categories.values())
        )
        self._follow()

    def _follow(self) -> None:
        self.images.select("stimulus", self._workspace.stimulus)


def _numbers(names: Sequence[str]) -> list[Column]:
    return [Column(name, name, cell_text, TIPS.get(name, "")) for name in names]
