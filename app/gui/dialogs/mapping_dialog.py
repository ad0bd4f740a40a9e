"""Proposes what a table's columns mean, and draws each answer's result on the stimulus."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QHeaderView, QWidget

from ....capture.errors import SalScopeError
from ....capture.surfaces.sphere import SPHERE
from ....model.attention.marks import Line, Mark, Spots
from ...exchange.import_picture import names_and_colours
from ...exchange.import_summary import MOST_EXAMPLES
from ...exchange.mapping import Mapping
from ...exchange.mapping_preview import Preview, Previewer, TableTop
from ...jobs.background import Newest
from ..widgets.basics import STRETCH, button, column, label, message, row, scrolling, shrinking
from ..widgets.stimulus_view import StimulusView
from ..widgets.table import Column, Table
from .import_facts import ImportFacts
from .mapping_form import MappingForm

T = TypeVar("T")
FILTER = "Mappings (*.json)"
MOST_POINTS = 2000  # that are drawn of a trace
ADVICE = "Each path starts at its dot, and should rest on what people would look at."
FIELD_OF_FLAG = {"--encoding": "Text encoding"}


class MappingDialog(QDialog):
    """It starts from `mapping`, or else from a proposal."""

    def __init__(
        self, parent: QWidget | None, previewer: Previewer, mapping: Mapping | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Map the columns")
        self._previewer, self._loader, self._preview = previewer, Newest(self), Preview()
        self.form, self.view, self.table = MappingForm(), StimulusView(), Table()
        self.table.setSortingEnabled(False)
        self.table.setFixedHeight(118)
        self.shown = QComboBox()
        self.shown.setFixedWidth(240)
        self.shown.setAccessibleName("Stimulus to preview")
        self.facts, self.status = ImportFacts(), shrinking(label(role="muted", wrap=True))
        self.problem = shrinking(message())
        self.problem.fields = FIELD_OF_FLAG
        self.load_button = button("Load…", action=self._ask_to_load)
        self.save_button = button("Save…", action=self._ask_to_save, tip="For the next import")
        self.use_button = button("Use this mapping", action=self.accept, primary=True)
        self._assumed = ""  # by the proposal, until an answer changes
        self._lay_out()
        for each in (self.form, self.load_button):
            each.setEnabled(False)
        self._settle("Reading…")
        self._work(previewer.top, lambda top: self._start(top, mapping))

    def mapping(self) -> Mapping:
        return self.form.mapping()

    def _lay_out(self) -> None:
        form = scrolling(self.form)
        form.setFixedWidth(650)
        beside = column(
            row(label("Preview", "title"), STRETCH, self.shown),
            (self.view, 1),
            self.facts,
            self.status,
            self.problem,
            self.table,
        )
        cancel = button("Cancel", action=self.reject)
        buttons = row(self.load_button, self.save_button, STRETCH, cancel, self.use_button)
        self.setLayout(column((row(form, (beside, 1), spacing=12), 1), buttons, margin=16))
        self.shown.hide()
        self.resize(1300, 690)

    def _work(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """On a thread. What it refuses is shown."""

        def attempt() -> Callable[[], object]:
            try:
                result = work()
            except SalScopeError as error:
                text = str(error)
                return lambda: self._show_nothing(problem=text)
            return lambda: then(result)

        self._loader.submit(attempt, lambda go_on: go_on())

    def _start(self, top: TableTop, mapping: Mapping | None) -> None:
        self.setWindowTitle(f"Map the columns of {top.name}")
        self._top = top
        self.form.who.offer("stimulus", {name: name for name in top.stimuli})
        self.form.who.inputs["has_header"].toggled.connect(self._offer_columns)  # type: ignore[union-attr]
        self._offer_columns()
        self.form.show_values(mapping.model_dump() if mapping else top.proposal.values)
        for each in (self.form, self.load_button):
            each.setEnabled(True)
        self.form.changed.connect(self._refresh)
        self.shown.currentIndexChanged.connect(self._draw)
        self._refresh("" if mapping else " ".join(["This is a proposal.", *top.proposal.doubts]))

    def _offer_columns(self) -> None:
        rows, headings = self._top.rows, self._top.headings
        numbers = [str(number + 1) for number in range(max(map(len, rows), default=0))]
        if self.form.who.value("has_header"):
            self.form.offer_columns({name: name for name in self._top.columns if headings})
        else:
            headings, first = numbers, rows[0] if rows else []
            self.form.offer_columns({n: f"{n}: {c}" for n, c in zip(numbers, first, strict=False)})
        columns = [Column(*pair) for pair in zip(numbers, headings, strict=False)]
        self.table.show_rows(columns, [dict(zip(numbers, cells, strict=False)) for cells in rows])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.form.changed.emit()

    def _refresh(self, assumed: str = "") -> None:
        self._assumed, previewer = assumed, self._previewer
        self._loader.drop()
        try:
            mapping = self.mapping()
        except SalScopeError as missing:
            self._show_nothing(f"{assumed} {missing}".strip())
        else:
            self._settle("Reading…")
            self._work(lambda: previewer.preview(mapping), self._show_preview)

    def _show_nothing(self, status: str = "", problem: str = "") -> None:
        self._preview = Preview()
        self.facts.show_rows({})
        self.view.show_marks([])
        self.view.show_key()
        self._settle(status, problem)

    def _show_preview(self, preview: Preview) -> None:
        self._preview, before = preview, self.shown.currentText()
        with QSignalBlocker(self.shown):
            self.shown.clear()
            self.shown.addItems(list(preview.traces))
            self.shown.setCurrentText(before)
        self.shown.setVisible(len(preview.traces) > 1)
        rows = preview.summary.rows()
        trials = f"{preview.summary.trials:,}, on {rows['Shown']}"
        later = list(rows.items())[list(rows).index("Length") :]
        self.facts.show_rows({"People": rows["People"], "First trials": trials, **dict(later)})
        self._settle(self._assumed or ADVICE, " ".join(preview.doubts), is_usable=True)
        self._draw()

    def _settle(self, status: str = "", problem: str = "", *, is_usable: bool = False) -> None:
        for widget, text in ((self.status, status), (self.problem, problem)):
            widget.setText(text)
            widget.setVisible(bool(text))
        self.use_button.setEnabled(is_usable)
        self.save_button.setEnabled(is_usable)

    def _draw(self) -> None:
        name, previewer = self.shown.currentText(), self._previewer
        if not (self.use_button.isEnabled() and name in self._preview.traces):
            return
        traces = self._preview.traces[name][:MOST_EXAMPLES]
        lines: list[Mark] = []
        dots: list[Mark] = []
        for trace, (_, colour) in zip(traces, key := names_and_colours(traces), strict=True):
            lines.append(Line(trace.points[:: 1 + len(trace.points) // MOST_POINTS], colour))
            dots.append(
                Spots(start := trace.points[trace.tracked][:1], np.full(len(start), 6), colour)
            )
        self.view.show_marks(lines + dots)
        self.view.show_key(*dict(key).items())
        if medium := self._preview.summary.stimuli.get(name):
            self._work(
                lambda: previewer.picture(medium),
                lambda pixels: self.view.show_pixels(pixels, medium.surface),
            )
        else:
            self._loader.drop()
            self.view.show_pixels(None, SPHERE)

    def _ask_to_load(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Load a mapping", "", FILTER)[0]:
            try:
                self.form.show_values(Mapping.load(name).model_dump())
            except SalScopeError as error:
                self._settle(problem=str(error), is_usable=self.use_button.isEnabled())

    def _ask_to_save(self) -> None:
        wish = str(self._previewer.sources[0].with_name("mapping.json"))
        if name := QFileDialog.getSaveFileName(self, "Save the mapping", wish, FILTER)[0]:
            try:
                self.mapping().save(name)
            except SalScopeError as error:
                self._settle(problem=str(error), is_usable=True)
