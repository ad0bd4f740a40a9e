"""The Study page: stimuli, protocol and participants."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QInputDialog, QLineEdit, QTabWidget

from ....capture.study.analysis import Analysis
from ....capture.study.designs import version_note
from ....capture.study.field_tables import parse_fields
from ....capture.study.protocol import Protocol
from ....capture.study.records import PRACTICE
from ....capture.study.results import Progress, progress
from ....capture.study.store import Study
from ....capture.wording import counted
from ...jobs.background import Newest
from ..shell import Shell
from ..widgets.basics import (
    STRETCH,
    ask,
    button,
    card,
    column,
    label,
    menu_button,
    row,
    scrolling,
    shrinking,
    tool,
    widget_of,
)
from ..widgets.settings_form import SettingsForm
from ..widgets.stimulus_list import StimulusList
from ..widgets.table import Column, Table
from .page import Page

PARTICIPANT_COLUMNS = (
    Column("name", "ID"),
    Column("note", "About", tip="What is simulated, interrupted or excluded; fields", fills=True),
    Column("done", "Done", ".0%", "The share of the stimuli that they have completed"),
)


class StudyPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        act = shell.actions
        self._title, self.summary = shrinking(label(role="title")), shrinking(label(role="muted"))
        self._simulated = label("Simulated viewers", "badge")
        self._search = QLineEdit(
            placeholderText="Find by name, category or tag", clearButtonEnabled=True
        )
        self._search.setFixedWidth(220)
        self.stimuli = StimulusList(self.workspace, shell.thumbnails, strip=False)
        self._add = button("Add stimuli…", "image-plus-outline", act.add_images)
        self.remove = tool(
            "delete-outline",
            "Remove the selected stimulus, if it has no trials (Delete)",
            self._remove,
        )
        delete = QKeySequence.StandardKey.Delete
        QShortcut(
            delete, self.stimuli, self.remove.click, context=Qt.ShortcutContext.WidgetShortcut
        )
        self.export = menu_button(
            "Export",
            "export",
            {
                "Dataset…": act.export_dataset,
                "Maps…": act.export_maps,
                "All figures…": act.export_figures,
                "Report…": act.write_report,
            },
        )
        self.protocol, self.analysis = SettingsForm(Protocol()), SettingsForm(Analysis())
        self.version = label(role="muted", wrap=True)
        self.participants = Table(
            "Nobody yet. Participants appear when you record or import them.", wrap=True
        )
        self._for_one = [
            button(
                "Set a field…", action=self._set_field, tip="Such as sex or age, to form groups by"
            ),
            button("Withdraw…", action=self._withdraw, tip="Erase their data for good"),
        ]

        self.tabs = QTabWidget()
        people = column(self.participants, row(*self._for_one))
        people.setContentsMargins(0, 6, 0, 0)
        self.tabs.addTab(widget_of(people), "Participants")
        for name, parts in (
            ("Protocol", [self.version, self.protocol]),
            ("Analysis", [self.analysis]),
        ):
            self.tabs.addTab(scrolling(widget_of(column(*parts, STRETCH, margin=6))), name)
        side = card(self.tabs, width=330)
        top = row(
            column(row(self._title, self._simulated, STRETCH), self.summary, spacing=2),
            self._search,
            self._add,
            self.remove,
            button("Import…", "import", act.import_recordings),
            self.export,
        )
        top.setStretch(0, 1)
        self.setLayout(column(top, row((self.stimuli, 1), side), spacing=12, margin=16))

        self._search.textChanged.connect(self.stimuli.refresh)
        self.stimuli.activated.connect(lambda: shell.page_wanted.emit("Explore"))
        self.participants.chosen.connect(self._enable_buttons)
        self.protocol.edited.connect(lambda: self.workspace.save_settings(self.protocol.settings()))
        self.analysis.edited.connect(lambda: self.workspace.save_settings(self.analysis.settings()))
        self.workspace.annotated.connect(self.invalidate)
        self.workspace.opened.connect(self._forget_progress)
        self.workspace.selected.connect(self._allow_removal)
        self._counter = Newest(self)

    def refresh(self) -> None:
        workspace, study = self.workspace, self.workspace.study
        self._counter.submit(partial(_progress_in, workspace.folder), self._show_progress)
        self._title.setText(workspace.folder.name)
        self._simulated.setVisible(any(each.simulated for each in workspace.scenes.values()))
        self.stimuli.refresh(self._search.text())
        self.protocol.suit(workspace.kinds)
        self.analysis.suit(workspace.kinds)
        self.protocol.show_settings(study.protocol)
        self.analysis.show_settings(study.analysis)
        self.version.setText(version_note(study))
        self.version.setVisible(bool(self.version.text()))
        self._allow_removal()

    def _allow_removal(self) -> None:
        self.remove.setEnabled(self.workspace.scene is None)

    def _remove(self) -> None:
        if stimulus := self.stimuli.stimulus_at(self.stimuli.currentIndex()):
            self.workspace.remove_stimuli([stimulus.name])

    def _forget_progress(self) -> None:
        self._counter.drop()
        self.participants.show_rows(PARTICIPANT_COLUMNS, [])
        self.summary.clear()
        self.tabs.setCurrentIndex(0)
        self._enable_buttons()

    def _show_progress(self, done: dict[str, Progress]) -> None:
        workspace = self.workspace
        to_show = sum(each.category.casefold() != PRACTICE for each in workspace.stimuli.values())
        rows = []
        for each in workspace.participants:
            own = done.get(each.name, Progress())
            notes = (["simulated"] if each.simulated else []) + _troubles([own])
            notes += [f"{name}={value}" for name, value in each.fields.items()]
            share = own.stimuli_done / (to_show or 1)
            rows.append({"name": each.name, "note": ", ".join(notes), "done": share})
        self.participants.show_rows(PARTICIPANT_COLUMNS, rows)
        self._enable_buttons()

        held_out = sum(each.split == "test" for each in workspace.stimuli.values())
        counts = [
            f"{counted(len(workspace.stimuli), 'stimulus')}, {held_out} held out for testing",
            counted(len(workspace.participants), "participant"),
            counted(sum(each.complete for each in done.values()), "complete trial"),
            *_troubles(done.values()),
        ]
        self.summary.setText(" · ".join(counts))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.stimuli.setFocus()  # the search box would take Ctrl+E and Ctrl+Z for itself

    def _enable_buttons(self) -> None:
        for each in self._for_one:
            each.setEnabled(self.participants.current is not None)

    def _chosen_participant(self) -> str:
        return str((self.participants.current or {})["name"])

    def _set_field(self) -> None:
        who = self._chosen_participant()
        text, is_given = QInputDialog.getText(self, "Set a field", "Name and value, such as sex=f")
        for name, value in parse_fields([text] if is_given else []).items():
            self.workspace.set_field(who, name, value)

    def _withdraw(self) -> None:
        who = self._chosen_participant()
        if ask(self, f"Erase all data of {who} from this study? This cannot be undone."):
            self.workspace.history.clear()
            arguments = ["withdraw", self.workspace.folder, f"--participant={who}", "--yes"]
            self.shell.run(arguments, "Withdrawal").ended.connect(self.workspace.reload)


def _progress_in(folder: Path) -> dict[str, Progress]:
    """It visits every trial, so it runs on a thread, with a connection of its own."""
    with Study(folder) as study:
        return progress(study)


def _troubles(people: Collection[Progress]) -> list[str]:
    counts = {
        what: sum(getattr(each, what) for each in people) for what in ("interrupted", "excluded")
    }
    return [f"{count:,} {what}" for what, count in counts.items() if count]
