"""Scores by stimulus and by category, beside the overall and the scanpath scores."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QComboBox, QTabWidget, QWidget

from ....reports import score_tables
from ....reports.score_tables import GAINS, gain_of, headings_of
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
    GAINS["cc"]: "The gain in CC over the prior, with its paired 95% interval",
    GAINS["one_minus_chi2"]: "The gain over the centred Gaussian, with its paired 95% interval",
}


class ScoreTabs(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._summary: dict[str, Any] | None = None
        self._models: Sequence[str] = ()
        self.images, self.categories, self.overall, self.scanpaths = (Table() for _ in range(4))
        self.shown_metric, self.notes = QComboBox(), label(role="muted", wrap=True)
        left, right = QTabWidget(), QTabWidget()
        self._totals = right
        left.addTab(self.images, "By stimulus")
        left.addTab(self.categories, "By category")
        left.setCornerWidget(self.shown_metric)
        right.addTab(self.overall, "Overall")
        right.addTab(self.scanpaths, "Scanpaths")
        self.shown_metric.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setLayout(row((card(left), 4), (card((right, 1), self.notes), 7)))
        self.shown_metric.activated.connect(self._show_breakdown)
        self.images.chosen.connect(lambda chosen: workspace.select(chosen["stimulus"]))
        workspace.selected.connect(self._follow)

    def tell(self, text: str) -> None:
        self.notes.setText(text)

    def show_summary(self, summary: dict[str, Any] | None, models: Sequence[str]) -> None:
        self._summary, self._models = summary, list(models)
        if summary:
            chosen = self.shown_metric.currentText()
            self.shown_metric.clear()
            self.shown_metric.addItems([*headings_of(summary).values(), gain_of(summary)[1]])
            self.shown_metric.setCurrentText(chosen)
            self._show_totals(summary)
        else:
            for table in (self.overall, self.scanpaths):
                table.show_rows([], [])
            self.tell("Scoring…")
        self._show_breakdown()

    def _show_totals(self, summary: dict[str, Any]) -> None:
        (main, *metrics), gain_name = headings_of(summary).values(), gain_of(summary)[1]
        overall = score_tables.scored_rows(summary)
        for each in overall:
            low, high = each.pop("95% from"), each.pop("95% to")
            interval = f"  ({low:+.2f} to {high:+.2f})" if low != high else ""
            each[gain_name] = None if each[gain_name] is None else (each[gain_name], interval)
        gain = Column(gain_name, gain_name, lambda pair: "{:+.3f}{}".format(*pair), TIPS[gain_name])
        unscored = {m["label"] for m in summary["models"].values() if m["unscored_because"]}
        for each in overall:
            if each["model"] in unscored:
                each |= {"model": f"{each['model']} (n/a)", "muted": True}
        self.overall.show_rows(
            [Column("model", "Predictor"), *_numbers([main]), gain, *_numbers(["n", *metrics])],
            overall,
        )
        paths = score_tables.scanpath_rows(summary)
        self._totals.setTabVisible(1, bool(paths))
        self.scanpaths.show_rows(
            [Column("model", "Viewers"), *_numbers(list(paths[0])[1:] if paths else [])], paths
        )
        self.tell(" ".join(score_tables.notes(summary, name_left_out=False)))

    def _show_breakdown(self) -> None:
        """One column for each model, in the chosen metric."""
        summary, metric = self._summary, self.shown_metric.currentText()
        images: dict[str, Row] = {name: {"stimulus": name} for name in self._workspace.scenes}
        categories: dict[str, Row] = {}
        columns = []
        if summary:
            names = dict.fromkeys([*self._models, *summary["baselines"].values()])
            shown = [summary["models"][name]["label"] for name in names]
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
        notes = [Column("note", "")] if any("note" in each for each in rows) else []
        self.images.show_rows([Column("stimulus", "Stimulus"), *notes, *columns], rows)
        self.categories.show_rows(
            [Column("category", "Category"), *_numbers(["n"]), *columns], list(categories.values())
        )
        self._follow()

    def _follow(self) -> None:
        self.images.select("stimulus", self._workspace.stimulus)


def _numbers(names: Sequence[str]) -> list[Column]:
    return [Column(name, name, cell_text, TIPS.get(name, "")) for name in names]
