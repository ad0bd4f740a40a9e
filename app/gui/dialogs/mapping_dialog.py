"""Asks what a table's columns mean, and draws the result on the image before anything is stored."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QHeaderView, QWidget

from ....capture.errors import SalScopeError
from ....capture.stimuli.finding import Projection, open_media
from ....capture.stimuli.medium import Medium
from ....capture.surfaces.sphere import SPHERE
from ....capture.trace import Trace
from ....capture.wording import counted
from ....model.attention.marks import Spots, scanpath_marks, viewers_of
from ....model.sheets.files import first_rows, plain_name
from ...exchange.dataset import ImportedTrial, tables_in
from ...exchange.glance import split_header
from ...exchange.mapped import preview
from ...exchange.mapping import Mapping
from ...exchange.stimulus_files import key_of, matching_key, projection_of
from ...jobs.background import Newest
from ..widgets.basics import STRETCH, button, column, label, row, scrolling, shrinking
from ..widgets.stimulus_view import StimulusView
from ..widgets.table import Column, Table
from .mapping_form import MappingForm

FILTER = "Mappings (*.json)"
MOST_TRACES = 12
# Headings that need no thought. Axes and units are always the user's word.
OBVIOUS = {
    "participant_column": ("participant", "subject", "viewer", "user"),
    "stimulus_column": ("stimulus", "image", "scene"),
    "time_column": ("time", "time_s", "time_ms", "timestamp"),
}

Preview = tuple[list[ImportedTrial], str | None]


class MappingDialog(QDialog):
    """`images` are the files of the stimuli at hand, by name. Raises if no table can be read."""

    def __init__(
        self, parent: QWidget | None, sources: Sequence[Path], images: dict[str, Path]
    ) -> None:
        first = tables_in(sources)[0]
        rows = first_rows(first)
        super().__init__(parent)
        self.setWindowTitle(f"Map the columns of {first.name}")
        self._sources, (self._headings, self._data) = sources, split_header(rows)
        self._images = {key_of(name): path for name, path in images.items()}
        self._traces: dict[str, list[Trace]] = {}
        self._loader = Newest(self)
        self.form, self.view, self.table = MappingForm(list(images)), StimulusView(), Table()
        self.table.setSortingEnabled(False)
        self.table.setFixedHeight(170)
        self.shown = QComboBox()
        self.shown.setFixedWidth(240)
        self.shown.setAccessibleName("Stimulus to preview")
        self.status = shrinking(label(role="muted", wrap=True))
        self.problem = shrinking(label(role="problem", wrap=True))
        self.save_button = button("Save…", action=self._ask_to_save, tip="For use with --mapping")
        self.use_button = button("Use this mapping", action=self.accept, primary=True)
        self._lay_out()
        self._propose(list(images))
        self.form.inputs["has_header"].toggled.connect(self._show_columns)  # type: ignore[union-attr]
        self.form.changed.connect(self._refresh)
        self.shown.currentIndexChanged.connect(self._draw)
        self._refresh()

    def mapping(self) -> Mapping:
        return self.form.mapping()

    def show_mapping(self, mapping: Mapping) -> None:
        self.form.eyes = mapping.eyes
        for name in ("has_header", *self.form.inputs):  # which decides on the columns on offer
            self.form.set_value(name, getattr(mapping, name))

    def _lay_out(self) -> None:
        form = scrolling(self.form)
        form.setFixedWidth(350)
        beside = column(
            row(label("Preview", "title"), STRETCH, self.shown),
            (self.view, 1),
            self.status,
            self.problem,
            self.table,
        )
        buttons = row(
            button("Load…", action=self._ask_to_load),
            self.save_button,
            STRETCH,
            button("Cancel", action=self.reject),
            self.use_button,
        )
        self.setLayout(column((row(form, (beside, 1), spacing=16), 1), buttons, margin=16))
        self.resize(1180, 690)

    def _propose(self, stimuli: list[str]) -> None:
        headings = self._headings
        self.form.set_value("has_header", bool(headings))
        self._show_columns()
        for name, usual in OBVIOUS.items():
            self.form.set_value(name, next((h for h in headings if plain_name(h) in usual), None))
        if len(stimuli) == 1:
            self.form.set_value("stimulus", stimuli[0])

    def _show_columns(self) -> None:
        data = self._data
        numbers = [str(number + 1) for number in range(max(map(len, data), default=0))]
        if self.form.value("has_header"):
            headings = self._headings
            self.form.offer_columns({heading: heading for heading in headings if heading})
        else:
            headings, first = numbers, data[0] if data else []
            self.form.offer_columns({n: f"{n}: {c}" for n, c in zip(numbers, first, strict=False)})
        columns = [Column(*pair) for pair in zip(numbers, headings, strict=False)]
        self.table.show_rows(columns, [dict(zip(numbers, cells, strict=False)) for cells in data])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self._refresh()

    def _refresh(self) -> None:
        self._loader.drop()
        self._settle(status="Reading…")
        try:
            mapping = self.mapping()
        except SalScopeError as missing:
            self._settle(status=str(missing))
            self._traces = {}
            self._draw()
        else:
            self._loader.submit(lambda: self._try_preview(mapping), self._show_preview)

    def _try_preview(self, mapping: Mapping) -> Preview | SalScopeError:
        try:
            return preview(self._sources, mapping, cache(self._medium), list(self._images))
        except SalScopeError as error:
            return error

    def _medium(self, name: str, projection: Projection | None) -> Medium | None:
        path = self._images.get(matching_key(name, self._images) or "")
        return open_media([path], projection)[0] if path else None

    def _show_preview(self, result: Preview | SalScopeError) -> None:
        trials, doubt = ([], None) if isinstance(result, SalScopeError) else result
        self._traces = {}
        for trial in trials:
            self._traces.setdefault(trial.stimulus, []).append(trial.traces[0])
        before = self.shown.currentText()
        self.shown.clear()
        self.shown.addItems(list(self._traces))
        self.shown.setCurrentText(before)
        if not trials:
            self._settle(problem=str(result) if isinstance(result, SalScopeError) else "No rows.")
        else:
            warning = f"These angles look like {doubt}, not like degrees." if doubt else ""
            self._settle(_summary(trials), warning, is_usable=True)
        self._draw()

    def _settle(self, status: str = "", problem: str = "", *, is_usable: bool = False) -> None:
        for widget, text in ((self.status, status), (self.problem, problem)):
            widget.setText(text)
            widget.setVisible(bool(text))
        self.use_button.setEnabled(is_usable)
        self.save_button.setEnabled(is_usable)

    def _draw(self) -> None:
        name = self.shown.currentText() if self._traces else self.form.value("stimulus") or ""
        traces = self._traces.get(name, [])[:MOST_TRACES]
        medium = self._medium(name, projection_of(traces[0].surface if traces else SPHERE))
        viewers = viewers_of(traces)
        starts = [
            Spots(each.trace.points[each.trace.tracked][:1], np.array([6.0]), each.colour)
            for each in viewers
            if each.trace.tracked.any()
        ]
        self.shown.setVisible(len(self._traces) > 1)
        self.view.show_medium(medium)
        captions = [f"There is no file for {name}"] if name and not medium else []
        self.view.show_captions(*captions)
        self.view.show_marks([*scanpath_marks(viewers, ["trails"], -np.inf, np.inf), *starts])

    def _ask_to_load(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Load a mapping", "", FILTER)[0]:
            try:
                self.show_mapping(Mapping.load(name))
            except SalScopeError as error:
                self._settle(problem=str(error))

    def _ask_to_save(self) -> None:
        wish = str(self._sources[0].with_name("mapping.json"))
        if name := QFileDialog.getSaveFileName(self, "Save the mapping", wish, FILTER)[0]:
            try:
                self.mapping().save(name)
            except SalScopeError as error:
                self._settle(problem=str(error), is_usable=True)


def _summary(trials: list[ImportedTrial]) -> str:
    """Figures that give away a wrong unit, and what only a person can check."""
    traces = [trial.traces[0] for trial in trials]
    seconds = np.median([trace.duration_s for trace in traces])
    rate_hz = np.median([(len(trace.time_s) - 1) / (trace.duration_s or 1) for trace in traces])
    count = counted(len(trials), "trial")
    return (
        f"The first rows hold {count}, of about {seconds:.3g} s at {rate_hz:.0f} Hz. Each starts "
        "at its dot. Check that the paths rest on what people would look at: a wrong axis mirrors "
        "them."
    )
