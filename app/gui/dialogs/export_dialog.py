"""Asks what to export, and words it as a command."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QListWidget, QListWidgetItem, QWidget

from ....capture.errors import SalScopeError
from ....capture.study.records import natural_key
from ....capture.study.results import simulated_names
from ....capture.study.store import Study
from ....capture.wording import counted
from ...exchange.export_contents import session_of
from ...exchange.exporting import check_vacancy, exportable_trials
from ...exchange.formats import FOR_CLIPS, WITH_STATUS, WRITERS
from ..widgets.basics import card, column, label, row
from .command_dialog import CommandDialog
from .path_field import PathField

CONTENTS = {
    "table": "Every sample, and tables of the fixations, trials, participants and stimuli.",
    "parquet": "The same tables, several times smaller, for pandas, Polars or R.",
    "maps": "Each stimulus's true map.",
    "bids": "For OpenNeuro and other archives: samples, trials as events, and maps.",
    "aoi": "As the SalGAIL authors publish theirs: a row for every 100 ms of fixation.",
    "salient360": "100 head directions for each viewing, and binary maps at σ 3.34°.",
    "toolbox": "A file of head and gaze samples for each viewing.",
}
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
            self._on_clips = study.kind == "clip"
            self._all = exportable_trials(study, "table", include_interrupted=True)
            self._counted = exportable_trials(study, "maps")
            seen = {trial.stimulus for trial in self._all}
            stimuli = [each.name for each in study.stimuli() if each.name in seen]
            self._rehearsals = simulated_names(study) - {t.participant for t in self._counted}
        people = sorted({trial.participant for trial in self._all}, key=natural_key)
        self.format = QComboBox()
        for name in FOR_CLIPS if self._on_clips else WRITERS:
            self.format.addItem(WRITERS[name], name)
        self.lists = {
            "participant": CheckList("Participants", people),
            "session": CheckList("Days", map(str, sorted(set(map(session_of, self._all))))),
            "stimulus": CheckList("Stimuli", stimuli),
        }
        self.lists["participant"].tick(set(people) - self._rehearsals)
        self.images = QCheckBox("The images, without their metadata")
        self.images.setChecked(True)
        self.interrupted = QCheckBox("Interrupted trials")
        self.private = QCheckBox("Private data: dates, device names, notes, all participant fields")
        self.out = PathField("A new folder")
        self.summary, self._contents = label(role="muted"), label(role="muted")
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
        flags = {
            "--no-images": not self.images.isChecked(),
            "--include-interrupted": self.interrupted.isChecked(),
            "--include-private": self.private.isChecked(),
        }
        chosen = self._chosen()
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

    def _lay_out(self) -> None:
        self.lists["session"].setFixedWidth(90)
        self.lists["session"].setHidden(len(self.lists["session"].items) < 2)
        left_out = "Practice, pilot and excluded trials always stay out."
        left_out += " Simulated viewers are not ticked." * bool(self._rehearsals)
        lists = row(*self.lists.values(), spacing=16)
        self.lay_out(
            card(self.format, self._contents, title="Format"),
            (card(lists, label(left_out, "muted"), title="Trials"), 1),
            card(self.images, self.interrupted, self.private, title="Also include"),
            card(self.out, title="Folder"),
            remark=self.summary,
        )
        self.resize(640, 650)

    def _follow_format(self) -> None:
        format = self.format.currentData()
        self._contents.setText(CONTENTS.get(format, ""))
        self.images.setHidden(format == "maps" or self._on_clips)
        self.interrupted.setEnabled(format in WITH_STATUS)
        self.interrupted.setChecked(self.interrupted.isChecked() and format in WITH_STATUS)
        self.out.propose(Path(f"{self._study_folder}-{format}"))
        self._count()

    def _chosen(self) -> list[tuple[str, str, str]]:
        """The participant, day and stimulus of each trial that would be exported."""
        ticked = [set(each.ticked()) for each in self.lists.values()]
        facts = (
            (trial.participant, str(session_of(trial)), trial.stimulus)
            for trial in (self._all if self.format.currentData() in WITH_STATUS else self._counted)
            if trial.status == "complete" or self.interrupted.isChecked()
        )
        return [own for own in facts if all(map(set.__contains__, ticked, own))]

    def _count(self) -> None:
        count = len(self._chosen())
        self.summary.setText(f"{counted(count, 'trial')} to export")
        self.go.setEnabled(count > 0)
