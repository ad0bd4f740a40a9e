"""Asks what to import, and words it as a command."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QInputDialog,
    QLineEdit,
    QRadioButton,
    QWidget,
)

from ....capture.errors import SalScopeError
from ....capture.stimuli.finding import PROJECTION_ADVICE, as_stored
from ....capture.stimuli.panorama import FIT_ADVICE
from ....capture.study.imports import list_imports
from ....capture.study.store import Study
from ....capture.wording import counted
from ...exchange.formats import OF_SCREENS, READERS
from ...exchange.mapping import Mapping
from ...exchange.recognising import OTHER_TABLE, likely_format
from ...jobs.background import Newest
from ..widgets.basics import STRETCH, button, card, label, row, widget_of
from .command_dialog import CommandDialog
from .fit_choice import FIT_TITLE, FitChoice
from .import_review import ImportReview
from .path_field import PathField, StudyFolderField

Location = QStandardPaths.StandardLocation
ENCODINGS = {
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "mac-roman": "Western European, from an older Mac",
    "cp850": "Western European, from DOS",
}


class ImportDialog(CommandDialog):
    FIELD_OF_FLAG: ClassVar = {
        "--stimuli": "Stimuli",
        "--format": "Format",
        "--prefix": "Before each ID",
        "--screen-px": "Screen pixels",
        "--encoding": "Text encoding",
        "--skip-unknown": "Leave out stimuli that have no file",
        "--signal eye": "On the sphere",
        PROJECTION_ADVICE: "Stimuli are",
        FIT_ADVICE: FIT_TITLE,
    }

    def __init__(
        self, parent: QWidget | None, study_folder: Path | None, sources: Sequence[Path] = ()
    ) -> None:
        super().__init__(parent, "Import recordings", "Check…")
        self._open_study = study_folder
        self._mapping: Mapping | None = None
        self.sources = PathField("A dataset's folder, or its files", files=True)
        self.format = QComboBox()
        for name, title in {**READERS, OTHER_TABLE: "Any other table, through a mapping"}.items():
            self.format.addItem(title, name)
        self.stimuli = PathField("Unless the dataset or the study has them")
        self.map_button = button("Map columns…", action=self.ask_for_mapping)
        self._mapped = label("They are proposed, for you to check.", "muted")
        self._mapping_row = widget_of(row(self.map_button, (self._mapped, 1)))
        self.prefix = QLineEdit()
        self.prefix.setPlaceholderText("Such as lab2-, to keep two labs' participants apart")
        self.screen_px = QLineEdit(placeholderText="During the recording, such as 1920x1080")
        self.encoding = QComboBox()
        self.encoding.addItem("Unicode or Western European", None)
        for name, title in ENCODINGS.items():
            self.encoding.addItem(f"{title} ({name})", name)
        self.signal, self.projection = QComboBox(), QComboBox()
        self.signal.addItem("Rows are head directions, unless they say", None)
        self.signal.addItem("Rows are eye gaze, unless they say", "eye")
        self.projection.addItem("As their files or the columns say", None)
        self.projection.addItem("Flat", "flat")
        self.projection.addItem("Equirectangular", "equirectangular")
        self.fit, self.study = FitChoice(), StudyFolderField()
        self.into_new, self.into_open = QRadioButton("A new study"), QRadioButton()
        self.skip_unknown = QCheckBox(self.FIELD_OF_FLAG["--skip-unknown"])
        self._recogniser = Newest(self)
        self.rejected.connect(self._recogniser.drop)
        self._lay_out()
        self.sources.changed.connect(self._follow_sources)
        self.format.currentIndexChanged.connect(self._follow_format)
        self.into_new.toggled.connect(self.study.setEnabled)
        self._offer_targets()
        self.sources.set_paths(sources)
        self._follow_sources()
        self._follow_format()
        self.resize(680, self.sizeHint().height())

    @property
    def target(self) -> Path:
        """The folder of the study to import into."""
        if self._open_study and self.into_open.isChecked():
            return self._open_study
        return self.study.paths()[0]

    def arguments(self) -> list[str]:
        """Raises if something is missing."""
        if not self.sources.paths():
            raise SalScopeError("Choose the recordings to import.")
        if missing := [p for p in self.sources.paths() + self.stimuli.paths() if not p.exists()]:
            raise SalScopeError(f"{missing[0]} does not exist.")
        folder = self.study.vacant_folder() if self.into_new.isChecked() else self.target
        is_mapped = self.format.currentData() == OTHER_TABLE
        options = {
            "format": "table" if is_mapped else self.format.currentData(),
            "stimuli": self.stimuli.path,
            "mapping": is_mapped and self._saved_mapping(),
            "prefix": self.prefix.text().strip(),
            "screen-px": self.format.currentData() in OF_SCREENS and self.screen_px.text().strip(),
            "encoding": self.encoding.currentData(),
            "signal": self.format.currentData() == "table" and self.signal.currentData(),
            "projection": self.projection.currentData(),
        }
        return [
            "import",
            *map(str, [folder, *self.sources.paths()]),
            *(f"--{name}={value}" for name, value in options.items() if value),
            *self.fit.flags(),
            *(["--skip-unknown"] if self.skip_unknown.isChecked() else []),
        ]

    def accept(self) -> None:
        """Once the columns are mapped, and the user has seen what the import understands."""
        if self._recogniser.is_busy:
            self._recognise(then=self.accept)
            return
        if self.format.currentData() == OTHER_TABLE and not self._mapping:
            self.ask_for_mapping(then=self.accept)
            return
        try:
            review = ImportReview(self, self.arguments())
        except SalScopeError as error:
            self.problem.setText(str(error))
            return
        self.problem.clear()
        review.accepted.connect(lambda: QDialog.accept(self))
        review.refused.connect(self.reopen)
        review.open()

    def ask_for_mapping(self, then: Callable[[], object] = lambda: None) -> None:
        from ...exchange.mapping_preview import Previewer
        from .mapping_dialog import MappingDialog

        if not (sources := self.sources.paths()):
            self.problem.setText("Choose the table first.")
            return
        previewer = Previewer(
            sources,
            self.stimuli.paths() or [path for path in sources if path.is_dir()],
            projection=self.projection.currentData(),
            fit=self.fit.currentData(),
            encoding=self.encoding.currentData(),
        )
        if not self.into_new.isChecked():
            with Study(self.target) as study:
                previewer.known = {each.name: as_stored(each) for each in study.stimuli()}
                previewer.screen = study.protocol.screen
        dialog = MappingDialog(self, previewer, self._mapping)

        def take() -> None:
            self._mapping = dialog.mapping()
            self._mapped.setText("The columns are mapped.")
            self.problem.clear()
            then()

        dialog.accepted.connect(take)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _lay_out(self) -> None:
        what, more = QFormLayout(), QFormLayout()
        self._what = what
        titles = self.FIELD_OF_FLAG
        what.addRow("Recordings", self.sources)
        what.addRow(titles["--stimuli"], self.stimuli)
        what.addRow(titles["--format"], self.format)
        what.addRow("Columns", self._mapping_row)
        what.addRow(titles["--signal eye"], self.signal)
        what.addRow(titles["--screen-px"], self.screen_px)
        more.addRow(titles["--prefix"], self.prefix)
        more.addRow(titles["--encoding"], self.encoding)
        more.addRow(titles[PROJECTION_ADVICE], self.projection)
        more.addRow(FIT_TITLE, self.fit)
        more.addRow("", self.skip_unknown)
        for form, field in ((what, self.sources), (more, self.prefix)):
            form.labelForField(field).setMinimumWidth(104)
        self.lay_out(
            card(what, title="Source"),
            card(more, title="Options"),
            card(self.into_open, row(self.into_new, (self.study, 1)), title="Into"),
            STRETCH,
            remark=label("You see what was understood before anything is stored.", "muted"),
        )

    def _offer_targets(self) -> None:
        """Others' recordings do not join a study's own unless the user says so."""
        self.into_new.setChecked(True)
        self.into_open.setVisible(bool(self._open_study))
        if self._open_study:
            with Study(self._open_study) as study:
                people = len(study.participants())
            name = self._open_study.resolve().name.replace("&", "&&")
            self.into_open.setText(f"The open study, {name}, with {counted(people, 'participant')}")
            self.into_open.setChecked(not people)

    def _follow_sources(self) -> None:
        self.problem.clear()
        first = self.sources.path
        self._recognise()
        home = Path(QStandardPaths.writableLocation(Location.DocumentsLocation), "SalScope")
        name = first.name.partition(".")[0] if first else ""
        self.study.propose(home / (name or "Imported"))

    def _recognise(self, then: Callable[[], object] = lambda: None) -> None:
        def take(name: str | None) -> None:
            if name:
                self.format.setCurrentIndex(self.format.findData(name))
            then()

        first = self.sources.path
        self._recogniser.submit(lambda: likely_format(first) if first else None, take)

    def _follow_format(self) -> None:
        self._what.setRowVisible(self._mapping_row, self.format.currentData() == OTHER_TABLE)
        self._what.setRowVisible(self.signal, self.format.currentData() == "table")
        self._what.setRowVisible(self.screen_px, self.format.currentData() in OF_SCREENS)

    def _saved_mapping(self) -> Path:
        if not self._mapping:
            raise SalScopeError("Map the table's columns first.")
        folder = Path(QStandardPaths.writableLocation(Location.GenericCacheLocation), "SalScope")
        folder.mkdir(parents=True, exist_ok=True)
        self._mapping.save(path := folder / "last-mapping.json")
        return path


def ask_which_import(parent: QWidget, study: Study) -> int | None:
    """The number of the import to take back. The latest is proposed."""
    choices = {f"{each.id}. {each}": each.id for each in reversed(list_imports(study))}
    if not choices:
        raise SalScopeError("This study has no import to take back.")
    question = "Its trials leave the study. What was recorded or added since stays."
    title = "Take back an import"
    answer, is_given = QInputDialog.getItem(parent, title, question, list(choices), 0, False)
    return choices[answer] if is_given else None
