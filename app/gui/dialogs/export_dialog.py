"""Asks what to export, and words it as a command."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from ....capture.errors import SalScopeError
from ....capture.stimuli.kinds import KINDS
from ....capture.study.annotations import annotate
from ....capture.study.credits import Credits, credits_of
from ....capture.study.fields import field_privacy, mark_field
from ....capture.study.records import natural_key
from ....capture.study.store import Study
from ....capture.wording import counted
from ...exchange.export_choice import day_of, exportable_trials, rehearsal_viewers
from ...exchange.exporting import check_vacancy
from ...exchange.formats import WRITERS
from ..widgets.basics import card, column, label, row
from .command_dialog import CommandDialog
from .path_field import PathField

CONTENTS = {
    "table": "Every sample, and tables of the fixations, trials, participants and stimuli.",
    "parquet": "The same tables, several times smaller, for pandas, Polars or R.",
    "maps": "Each stimulus's true map, and nothing about individuals.",
    "bids": "For OpenNeuro and other archives: samples, trials as events, and maps.",
    "aoi": "As the SalGAIL authors publish theirs: a row for every 100 ms of fixation.",
    "salient360": "100 head directions for each viewing, and binary maps at σ 3.34°.",
    "toolbox": "A file of head and gaze samples for each viewing.",
}
LICENCES = ("", "CC-BY-4.0", "CC0-1.0", "CC-BY-NC-4.0")
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class CheckList(QWidget):
    """Names to tick, under a box that ticks them all."""

    changed = Signal()

    def __init__(self, title: str, names: Iterable[str]) -> None:
        super().__init__()
        self.all, self.list = QCheckBox(title), QListWidget()
        self.list.setAccessibleName(title)
        self.list.setSpacing(2)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items = {name: QListWidgetItem(name, self.list) for name in names}
        self.setLayout(column(self.all, self.list, spacing=4))
        self.all.clicked.connect(lambda is_on: self.tick(self.items if is_on else ()))
        self.list.itemChanged.connect(self._follow_items)
        self.tick(self.items)

    def ticked(self) -> list[str]:
        return [name for name, item in self.items.items() if item.checkState() == CHECKED]

    def tick(self, names: Iterable[str]) -> None:
        """These, and no others."""
        chosen = set(names)
        self.list.blockSignals(True)
        for name, item in self.items.items():
            item.setCheckState(CHECKED if name in chosen else UNCHECKED)
        self.list.blockSignals(False)
        self._follow_items()

    def _follow_items(self) -> None:
        self.all.setChecked(len(self.ticked()) == len(self.items))
        self.changed.emit()


class ExportDialog(CommandDialog):
    def __init__(self, parent: QWidget | None, study_folder: Path) -> None:
        super().__init__(parent, "Export a dataset", "Export")
        self._study_folder = study_folder.absolute()
        with Study(study_folder) as study:
            self._all = exportable_trials(study, "table", include_interrupted=True)
            self._counted = exportable_trials(study, "maps")
            seen = {trial.stimulus for trial in self._all}
            self._kinds = {each.name: each.kind for each in study.stimuli() if each.name in seen}
            self._rehearsals, self._privacy = rehearsal_viewers(study), field_privacy(study)
            self._credits = credits_of(study)
        people = sorted({trial.participant for trial in self._all}, key=natural_key)
        self.format = QComboBox()
        for name, writer in WRITERS.items():
            if not self._kinds or set(self._kinds.values()) & set(writer.kinds):
                self.format.addItem(writer.title, name)
        self.lists = {
            "participant": CheckList("Participants", people),
            "session": CheckList("Days", map(str, sorted(set(map(day_of, self._all))))),
            "stimulus": CheckList("Stimuli", self._kinds),
        }
        self.lists["participant"].tick(set(people) - self._rehearsals)
        self.fields = CheckList("Public fields", self._privacy)
        self.fields.tick(name for name, is_public in self._privacy.items() if is_public)
        self.images = QCheckBox("The images and videos, without their metadata")
        self.images.setChecked(True)
        self.interrupted = QCheckBox("Interrupted trials")
        self.private = QCheckBox("Private data: dates, devices, notes, consent, private fields")
        self.title = QLineEdit(self._credits.title, placeholderText="Title")
        self.authors = QLineEdit("; ".join(self._credits.authors))
        self.authors.setPlaceholderText("Authors, with ; between them")
        self.licence = QComboBox(editable=True)
        self.licence.addItems(LICENCES)
        self.licence.setCurrentText(self._credits.licence)
        self.out = PathField("A new folder")
        self.summary, self._contents = label(role="muted"), label(role="muted", wrap=True)
        self._lay_out()
        self.format.currentIndexChanged.connect(self._follow_format)
        self.interrupted.toggled.connect(self._count)
        for each in self.lists.values():
            each.changed.connect(self._count)
        self._follow_format()

    def arguments(self) -> list[str]:
        """Raises if the folder will not do."""
        if not (out := self.out.path):
            raise SalScopeError("Choose a folder for the dataset.")
        check_vacancy(out)
        chosen = self._chosen()
        flags = {
            "--no-images": not self.images.isChecked(),
            "--include-interrupted": self.interrupted.isChecked(),
            "--include-private": self.private.isChecked(),
            "--include-simulated": any(who in self._rehearsals for who, *_ in chosen),
        }
        return [
            *("export", str(self._study_folder), f"--format={self.format.currentData()}"),
            f"--out={out}",
            *(
                f"--{kind}={name}"
                for place, (kind, names) in enumerate(self.lists.items())
                if not names.all.isChecked()
                for name in dict.fromkeys(facts[place] for facts in chosen)
            ),
            *(flag for flag, is_on in flags.items() if is_on),
        ]

    def accept(self) -> None:
        """The study remembers which fields are public, and the credits."""
        try:
            self.arguments()
            public = self.fields.ticked()
            with Study(self._study_folder) as study:
                for name, was_public in self._privacy.items():
                    if (name in public) != was_public:
                        mark_field(study, name, public=not was_public)
                self._privacy = field_privacy(study)
                if (credits := self._typed_credits()) != credits_of(study):
                    annotate(study, [credits])
        except SalScopeError as error:
            self.problem.setText(str(error))
        else:
            super().accept()

    def _typed_credits(self) -> Credits:
        authors, licence = self.authors.text().split(";"), self.licence.currentText()
        return Credits(title=self.title.text(), authors=authors, licence=licence)

    def _lay_out(self) -> None:
        self.lists["session"].setFixedWidth(90)
        self.lists["session"].setHidden(len(self.lists["session"].items) < 2)
        left_out = "Practice, pilot and excluded trials always stay out."
        if self._rehearsals:
            left_out += " Simulated viewers are not ticked."
        lists = row(*self.lists.values(), self.fields, spacing=16)
        credits = row((self.title, 1), (self.authors, 1), label("Licence"), self.licence)
        self.lay_out(
            card(self.format, self._contents, title="Format"),
            (card(lists, label(left_out, "muted"), title="Trials"), 1),
            card(self.images, self.interrupted, self.private, title="Also include"),
            card(credits, title="Credits"),
            card(self.out, title="Folder"),
            remark=self.summary,
        )
        self.resize(720, 700)

    def _follow_format(self) -> None:
        format = self.format.currentData()
        writer, contents = WRITERS[format], CONTENTS.get(format, "")
        if others := {
            KINDS[kind].noun for kind in self._kinds.values() if kind not in writer.kinds
        }:
            contents += f" It cannot hold a {' or a '.join(sorted(others))}."
        self._contents.setText(contents)
        for widget in (self.images, self.private):
            widget.setHidden(not writer.has_individuals)
        self.fields.setHidden(not (writer.has_individuals and self._privacy))
        self.interrupted.setEnabled(writer.is_complete)
        self.interrupted.setChecked(self.interrupted.isChecked() and writer.is_complete)
        self.out.propose(Path(f"{self._study_folder}-{format}"))
        self._count()

    def _chosen(self) -> list[tuple[str, str, str]]:
        """The participant, day and stimulus of each trial that would be exported."""
        ticked = [set(each.ticked()) for each in self.lists.values()]
        writer = WRITERS[self.format.currentData()]
        facts = (
            (trial.participant, str(day_of(trial)), trial.stimulus)
            for trial in (self._all if writer.is_complete else self._counted)
            if (trial.status == "complete" or self.interrupted.isChecked())
            and self._kinds[trial.stimulus] in writer.kinds
        )
        return [own for own in facts if all(map(set.__contains__, ticked, own))]

    def _count(self) -> None:
        count = len(self._chosen())
        self.summary.setText(f"{counted(count, 'trial')} to export")
        self.go.setEnabled(count > 0)
