"""The stimulus's regions, and how much attention the selected one gets."""

from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QComboBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QWidget,
)

from .....capture.wording import counted
from .....model.attention.regions import CENTRE, WITHIN_VIEW, Row, region_rows
from .....model.attention.scenes import Scene
from .....model.attention.selection import EVERYONE, Selection
from .....model.predictors.catalog import models_on_offer
from ....cli.selection import selection_flags
from ....jobs.background import Newest
from ....jobs.process import Job
from ....reports.kinds import TABLE_KINDS
from ...shell import Shell
from ...theme import icon
from ...widgets.basics import STRETCH, column, label, row, scrolling, shrinking, tool, widget_of
from ...widgets.table import ROW_HEIGHT_PX, Column, Table
from .copy_dialog import CopyDialog
from .motion import Motion
from .region_editor import RegionEditor

SHAPE_ICONS = {"circle": "circle-outline", "box": "rectangle-outline", "polygon": "vector-polygon"}
MEASURES = {
    "dwell_s": ("Dwell", "{:.1f} s"),
    "first_entry_s": ("First entry", "{:.1f} s"),
    "visits": ("Visits", "{:.1f}"),
    "share_of_viewers": ("Viewers", "{:.0%}"),
    "true_share": ("Attention", "{:.1%}"),
    "predicted_share": ("Predicted", "{:.1%}"),
}
COUNTED = {
    CENTRE: Column(
        CENTRE, "At centre", str, "While the gaze, or the view's centre, is in the region"
    ),
    WITHIN_VIEW: Column(
        WITHIN_VIEW, "In view", str, "While some of the region is within 55° of the view's centre"
    ),
}


class Measures(QWidget):
    """One group's, under its name and time window."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.table = shrinking(label(wrap=True)), Table()
        self.table.setSortingEnabled(False)
        self.setLayout(column(self.title, self.table, spacing=2))

    def show_rows(self, rows: Sequence[Row]) -> None:
        """Those of `region_rows`: one for each way of counting."""
        self.setVisible(bool(rows))
        if not rows:
            return
        first = rows[0]
        when = f"from {first['from_s']:g} s" if first["from_s"] else "all the time"
        if first["to_s"] is not None:
            when = f"{first['from_s']:g}–{first['to_s']:g} s"
        self.title.setText(f"{first['group']} ({counted(first['viewers'], 'viewer')}), {when}")
        lines = [
            {"measure": title}
            | {each["counted"]: layout.format(each[key]) for each in rows if each[key] is not None}
            for key, (title, layout) in MEASURES.items()
            if key in first
        ]
        columns = [Column("measure", "Mean"), *(COUNTED[each["counted"]] for each in rows)]
        self.table.show_rows(columns, lines)
        self.table.setFixedHeight(ROW_HEIGHT_PX * len(lines) + 30)


class RegionsPanel(QWidget):
    def __init__(self, shell: Shell, editor: RegionEditor) -> None:
        super().__init__()
        self._shell, self._workspace, self._editor = shell, shell.workspace, editor
        self._scene: Scene | None = None
        self._selection, self._measurer = EVERYONE, Newest(self)
        self._prediction: Job | None = None
        self.list, self.name, self.model = QListWidget(), QLineEdit(), QComboBox()
        self.list.setMinimumHeight(60)
        self.list.setIconSize(QSize(16, 16))
        self.list.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.groups = Measures(), Measures()
        self.motion = Motion(shell, editor)
        self.copy = tool("content-copy", "Copy regions to other stimuli", self._copy, text="Copy…")
        self.model.setToolTip("The model whose predicted share of attention is shown")
        self._hint = label(
            "Pick Outline beside the picture and click an object, or draw a shape.",
            "muted",
            wrap=True,
        )
        edits = row(
            tool("palette-outline", "Choose its colour", self._recolour, text="Colour"),
            self.copy,
            tool("delete-outline", "Remove this region (Delete)", editor.delete, text="Remove"),
            spacing=0,
        )
        naming = column(self.name, edits, spacing=2)
        predicting = row(label("Predict by"), (self.model, 1))
        self._details = widget_of(column(naming, self.motion, *self.groups, predicting))
        content = widget_of(column(self._hint, (self.list, 100), self._details, STRETCH))
        self.setLayout(column(scrolling(content)))
        self.setContentsMargins(0, 10, 0, 0)
        self.list.currentRowChanged.connect(lambda at: editor.select(list(editor.regions)[at]))
        self.name.editingFinished.connect(self._rename)
        self.model.activated.connect(self._measure)
        editor.reloaded.connect(self._show_regions)

    def refresh(self) -> None:
        before = self.model.currentText()
        self.model.clear()
        models = models_on_offer(self._workspace.folder, self._workspace.kinds)
        for model, name in {"": "No model", **models}.items():
            self.model.addItem(name, model)
        self.model.setCurrentText(before)

    def export_table(self) -> None:
        if out := self._shell.ask_new_file("Save the region table", "regions", TABLE_KINDS):
            self._shell.write(out, ["regions", *self._flags()], "Regions")

    def measure(self, scene: Scene | None, selection: Selection) -> None:
        self._scene, self._selection = scene, selection
        self._measure()

    def offer_renaming(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _show_regions(self) -> None:
        regions, selected = self._editor.regions, self._editor.selected
        self.list.blockSignals(True)
        self.list.clear()
        for region in regions.values():
            self.list.addItem(
                QListWidgetItem(icon(SHAPE_ICONS[region.shape], region.colour), region.name)
            )
        if selected:
            self.list.setCurrentRow(list(regions).index(selected.id))
            self.name.setText(selected.name)
        self.list.blockSignals(False)
        self.list.setMaximumHeight(max(len(regions) * self.list.sizeHintForRow(0) + 8, 60))
        self._hint.setVisible(not regions)
        self._details.setVisible(selected is not None)
        self._measure()

    def _copy(self) -> None:
        CopyDialog(self._shell, self._editor).open()

    def _flags(self) -> list[str]:
        model = [f"--model={self.model.currentData()}"] if self.model.currentData() else []
        return [*selection_flags(self._selection), *model]

    def _measure(self) -> None:
        """Here for the truth. A model runs as a command, whose rows then take their place."""
        scene, selection, region = self._scene, self._selection, self._editor.selected
        self._measurer.drop()
        if self._prediction:
            self._prediction.cancel()
        if not (scene and region and region.stimulus == scene.name):
            self._show_measures([])
            return
        self._measurer.submit(lambda: region_rows(scene, [region], selection), self._show_truth)

    def _show_truth(self, rows: list[Row]) -> None:
        self._show_measures(rows)
        if self.model.currentData() and (region := self._editor.selected):
            flags = [*self._shell.study_arguments(), *self._flags(), f"--region={region.id}"]
            job = self._prediction = self._shell.run(["regions", *flags], "Regions")
            job.succeeded.connect(lambda: self._show_measures(job.last["regions"]["rows"]))

    def _show_measures(self, rows: list[Row]) -> None:
        """Each group's rows follow one another."""
        each = len(rows) // len(self._selection.sides())
        for number, measures in enumerate(self.groups):
            measures.show_rows(rows[number * each :][:each])

    def _rename(self) -> None:
        region, name = self._editor.selected, self.name.text().strip()
        if region and name and name != region.name:
            self._workspace.annotate("renaming", [region.changed(name=name)])

    def _recolour(self) -> None:
        if region := self._editor.selected:
            colour = QColorDialog.getColor(QColor(region.colour), self)
            if colour.isValid():
                self._workspace.annotate("colour change", [region.changed(colour=colour.name())])
