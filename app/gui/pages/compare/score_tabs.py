"""Scores by stimulus and by category, beside the overall and the scanpath scores."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QStackedWidget, QTabWidget, QWidget

from .....model.metrics.sequences import MULTIMATCH
from ....reports import score_tables
from ....reports.score_tables import gain_of, half_heading, headings_of, score_headings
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
    "ScanMatch": "How well sequences of fixated cells align, from 0 to 1",
    **{
        f"MM {each}": f"MultiMatch: likeness of the saccades' {each}, up to 1"
        for each in MULTIMATCH
    },
    "difference": "The mean over stimuli of the first's score less the second's",
    "p": "Two-sided, by Student's paired test. It is not adjusted for the number of pairs",
}
GAIN_TIP = "The gain over the prior, with its paired 95% interval"
HALF_TIP = "Against the half of the viewers that people predict. Compare with people by this"


class _TableOrReason(QStackedWidget):
    """A table without rows says why."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table, self.reason = table, label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(table)
        self.addWidget(self.reason)

    def show_rows(self, columns: Sequence[Column], rows: list[Row], reason: str) -> None:
        self._table.show_rows(columns, rows)
        self.reason.setText("" if rows else reason)
        self.setCurrentWidget(self._table if rows else self.reason)


class ScoreTabs(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._summary: dict[str, Any] | None = None
        self._models: Sequence[str] = ()
        self.images, self.categories, self.overall = Table(), Table(), Table()
        self.pairs, self.scanpaths = Table(), Table()
        self.pairs_tab, self.scanpaths_tab = map(_TableOrReason, (self.pairs, self.scanpaths))
        self._news = ""
        self.shown_metric, self.notes = QComboBox(), label(role="muted", wrap=True)
        left, right = QTabWidget(), QTabWidget()
        self.totals = right
        left.addTab(self.images, "By stimulus")
        left.addTab(self.categories, "By category")
        left.setCornerWidget(self.shown_metric)
        right.addTab(self.overall, "Overall")
        right.addTab(self.pairs_tab, "Pairs")
        right.addTab(self.scanpaths_tab, "Scanpaths")
        self.shown_metric.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setLayout(row((card(left), 4), (card((right, 1), self.notes), 7)))
        self.shown_metric.activated.connect(self._show_breakdown)
        self.shown_metric.activated.connect(self._show_pairs)
        self.images.chosen.connect(lambda chosen: workspace.select(chosen["stimulus"]))
        workspace.selected.connect(self._follow)

    @property
    def chosen_metric(self) -> str | None:
        """The key of the chosen one. A gain has none."""
        keys = (
            {title: key for key, title in headings_of(self._summary).items()}
            if self._summary
            else {}
        )
        return keys.get(self.shown_metric.currentText())

    def show_summary(
        self, summary: dict[str, Any] | None, models: Sequence[str], news: Sequence[str]
    ) -> None:
        """`news` says why models are missing from it."""
        self._summary, self._models, self._news = summary, list(models), " ".join(news)
        if summary:
            chosen = self.shown_metric.currentText()
            self.shown_metric.clear()
            self.shown_metric.addItems(score_headings(summary))
            self.shown_metric.setCurrentText(chosen)
            self._show_totals(summary)
        else:
            self.overall.show_rows([], [])
            self.scanpaths_tab.show_rows([], [], self._news)
        notes = score_tables.notes(summary, in_full=False) if summary else []
        self.notes.setText(" ".join([*news, *notes]))
        self._show_breakdown()
        self._show_pairs()

    def _show_pairs(self) -> None:
        rows = score_tables.pair_rows(self._summary, self.chosen_metric) if self._summary else []
        names = [Column("model", "Predictor"), Column("against", "Against"), Column("metric", "In")]
        numbers = _numbers(["difference", "95% from", "95% to", "p", "n"])
        reason = self._news or "Pairs need a scored model that is no prior."
        self.pairs_tab.show_rows([*names, *numbers], rows, reason)

    def _show_totals(self, summary: dict[str, Any]) -> None:
        (main, *metrics), gain_name = headings_of(summary).values(), gain_of(summary)[1]
        overall = score_tables.scored_rows(summary)
        for each in overall:
            low, high = each.pop("95% from"), each.pop("95% to")
            interval = f"  ({low:+.2f} to {high:+.2f})" if low != high else ""
            each[gain_name] = None if each[gain_name] is None else (each[gain_name], interval)
        gain = Column(gain_name, gain_name, lambda pair: "{:+.3f}{}".format(*pair), GAIN_TIP)
        half = Column(half_heading(summary), half_heading(summary), cell_text, HALF_TIP)
        unscored = {m["label"] for m in summary["models"].values() if m["unscored_because"]}
        for each in overall:
            if each["model"] in unscored:
                each |= {"model": f"{each['model']} (n/a)", "muted": True}
        self.overall.show_rows(
            [
                Column("model", "Predictor"),
                *_numbers([main]),
                gain,
                half,
                *_numbers(["n", *metrics]),
            ],
            overall,
        )
        paths = score_tables.scanpath_rows(summary)
        self.scanpaths_tab.show_rows(
            [Column("model", "Viewers"), *_numbers(list(paths[0])[1:] if paths else [])],
            paths,
            self._news or score_tables.why_no_scanpaths(summary),
        )

    def _show_breakdown(self) -> None:
        """One column for each model, in the chosen metric."""
        summary, metric = self._summary, self.shown_metric.currentText()
        images: dict[str, Row] = {name: {"stimulus": name} for name in self._workspace.scenes}
        categories: dict[str, Row] = {}
        columns = []
        if summary:
            names = dict.fromkeys([*self._models, *summary["baselines"].values()])
            shown = [
                summary["models"][name]["label"] for name in names if name in summary["models"]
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
