"""Asks what to import, and words it as a command."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from ....capture.errors import SalScopeError
from ....capture.stimuli.panorama import FIT_ADVICE
from ....capture.study.store import Study
from ...exchange.formats import READERS
from ...exchange.mapping import Mapping
from ...exchange.recognising import OTHER_TABLE, likely_format
from ...exchange.stimulus_files import stimuli_in
from ..widgets.basics import STRETCH, button, card, label, row, widget_of
from .command_dialog import CommandDialog
from .fit_choice import FIT_TITLE, FitChoice
from .path_field import PathField, StudyFolderField

Location = QStandardPaths.StandardLocation


class ImportDialog(CommandDialog):
    FIELD_OF_FLAG: ClassVar = {
        "--stimuli": "Stimuli",
        "--format": "Format",
        "--prefix": "Before each ID",
        "--screen-px": "Screen pixels",
        "--skip-unknown": "Leave out stimuli that have no file",
        FIT_ADVICE: FIT_TITLE,
    }

    def __init__(
        self, parent: QWidget | None, study_folder: Path | None, sources: Sequence[Path] = ()
    ) -> None:
        super().__init__(parent, "Import recordings", "Import")
        self._open_study = study_folder
        self._mapping: Mapping | None = None
        self.sources = PathField("A dataset's folder, or its files", files=True)
        self.format = QComboBox()
        for name, title in {**READERS, OTHER_TABLE: "Any other table, through a mapping"}.items():
            self.format.addItem(title, name)
        self.stimuli = PathField("Unless the dataset or the study has them")
        self.map_button = button("Map columns…", action=self.ask_for_mapping)
        self._mapped = label("Say what its columns, units and axes are.", "muted")
        self._mapping_row = widget_of(row(self.map_button, (self._mapped, 1)))
        self.prefix = QLineEdit()
        self.prefix.setPlaceholderText("Such as lab2-, to keep two labs' participants apart")
        self.screen_px = QLineEdit(placeholderText="During the recording, such as 1920x1080")
        self.fit, self.study = FitChoice(), StudyFolderField()
        self.skip_unknown = QCheckBox(self.FIELD_OF_FLAG["--skip-unknown"])
        self._lay_out()
        self.sources.changed.connect(self._follow_sources)
        self.format.currentIndexChanged.connect(self._follow_format)
        self.sources.set_paths(sources)
        self._follow_sources()

    def arguments(self) -> list[str]:
        """Raises if something is missing."""
        if not self.sources.paths():
            raise SalScopeError("Choose the recordings to import.")
        if missing := [p for p in self.sources.paths() + self.stimuli.paths() if not p.exists()]:
            raise SalScopeError(f"{missing[0]} does not exist.")
        folder = self._open_study or self.study.vacant_folder()
        is_mapped = self.format.currentData() == OTHER_TABLE
        options = {
            "format": "table" if is_mapped else self.format.currentData(),
            "stimuli": self.stimuli.path,
            "mapping": is_mapped and self._saved_mapping(),
            "prefix": self.prefix.text().strip(),
            "screen-px": self.screen_px.text().strip(),
        }
        return [
            "import",
            *map(str, [folder, *self.sources.paths()]),
            *(f"--{name}={value}" for name, value in options.items() if value),
            *self.fit.flags(),
            *["--skip-unknown"] * self.skip_unknown.isChecked(),
        ]

    def accept(self) -> None:
        if self.format.currentData() == OTHER_TABLE and not self._mapping:
            self.ask_for_mapping()
        else:
            super().accept()

    def reopen(self, complaint: str) -> None:
        if "--screen-px" in complaint:  # few files lack it, so it is asked only then
            self._more.setRowVisible(self.screen_px, True)
        super().reopen(complaint)

    def ask_for_mapping(self) -> None:
        from .mapping_dialog import MappingDialog

        try:
            if not self.sources.paths():
                raise SalScopeError("Choose the table first.")
            dialog = MappingDialog(self, self.sources.paths(), self._images())
        except SalScopeError as error:
            self.problem.setText(str(error))
            return
        if self._mapping:
            dialog.show_mapping(self._mapping)
        if dialog.exec():
            self._mapping = dialog.mapping()
            self._mapped.setText("The columns are mapped.")
            self.problem.clear()
        dialog.deleteLater()

    def _lay_out(self) -> None:
        self._what, self._more = what, more = QFormLayout(), QFormLayout()
        titles = self.FIELD_OF_FLAG
        what.addRow("Recordings", self.sources)
        what.addRow(titles["--stimuli"], self.stimuli)
        what.addRow(titles["--format"], self.format)
        what.addRow("Columns", self._mapping_row)
        more.addRow(titles["--prefix"], self.prefix)
        more.addRow(titles["--screen-px"], self.screen_px)
        more.addRow(FIT_TITLE, self.fit)
        more.addRow("", self.skip_unknown)
        for form, field in ((what, self.sources), (more, self.prefix)):
            form.labelForField(field).setMinimumWidth(104)
        place = card(self.study, title="New study")
        self.lay_out(
            card(what, title="Source"),
            card(more, title="Options"),
            place,
            STRETCH,
            remark=label("All of it is imported, or nothing.", "muted"),
        )
        what.setRowVisible(self._mapping_row, False)
        more.setRowVisible(self.screen_px, False)
        if self._open_study:
            place.hide()
            with Study(self._open_study) as study:
                more.setRowVisible(self.fit, study.kind == "panorama")
        self.resize(680, self.sizeHint().height())

    def _follow_sources(self) -> None:
        self.problem.clear()
        first = self.sources.path
        if first and (place := self.format.findData(likely_format(first) or "")) >= 0:
            self.format.setCurrentIndex(place)
        home = Path(QStandardPaths.writableLocation(Location.DocumentsLocation), "SalScope")
        name = first.name.partition(".")[0] if first else ""
        self.study.propose(home / (name or "Imported"))

    def _follow_format(self) -> None:
        self._what.setRowVisible(self._mapping_row, self.format.currentData() == OTHER_TABLE)

    def _images(self) -> dict[str, Path]:
        places = self.stimuli.paths() or [path for path in self.sources.paths() if path.is_dir()]
        images = dict(each for place in places for each in stimuli_in(place))
        if not self._open_study:
            return images
        with Study(self._open_study) as study:
            return {s.name: s.path for s in study.stimuli() if s.kind == "panorama"} | images

    def _saved_mapping(self) -> Path:
        if not self._mapping:
            raise SalScopeError("Map the table's columns first.")
        folder = Path(QStandardPaths.writableLocation(Location.GenericCacheLocation), "SalScope")
        folder.mkdir(parents=True, exist_ok=True)
        self._mapping.save(path := folder / "last-mapping.json")
        return path
