"""The Participants and Stimuli tabs: tables of fields that are edited in place."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from .....capture.study.dealing import group_sizes, plan_dealing
from .....capture.study.designs import design_for
from .....capture.study.factors import stimulus_fields
from .....capture.study.field_tables import (
    Changes,
    Fields,
    edit_participants,
    edit_stimuli,
    free_ids,
    parse_fields,
    waiting_participants,
)
from .....capture.study.store import Study
from .....capture.wording import counted
from .....model.sheets.fields import read_participants, read_stimulus_fields
from .....model.sheets.files import SUFFIXES
from ....jobs.background import Newest
from ....reports.tables import field_rows
from ...shell import Shell
from ...widgets.basics import STRETCH, button, card, column, label, row, shrinking
from ...widgets.table import Column, Row, Table
from .preview_panel import balance_text

SHEETS = f"Sheets ({' '.join(f'*{each}' for each in SUFFIXES)})"
FIELD = "field "  # before a field's name in a row, apart from the table's own keys
ADVICE = "Type in a cell to change it in all selected rows. Delete empties it."


class FieldsTab(QWidget):
    def __init__(
        self,
        shell: Shell,
        noun: str,
        read: Callable[[Study, Path], Changes],
        edit: Callable[[Study, Changes], Changes],
        hint: str = "",
    ) -> None:
        super().__init__()
        self._shell, self._workspace = shell, shell.workspace
        self._noun, self._read, self._edit = noun, read, edit
        self._fields: Mapping[str, Fields] = {}
        self.reader, self.table, self.remark = Newest(self), Table(hint), label(wrap=True)
        self.table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self.sheet = button(
            "Import a sheet…",
            "import",
            self._choose_sheet,
            tip=f"CSV, TSV or Excel, with a column “{noun}” and one for each field",
        )
        self.set_field = button(
            "Set a field…", "pencil-outline", self._ask_field, tip="For the selected rows, or all"
        )
        save = button("Save the table…", "tray-arrow-down", self._save_table)
        self._buttons = row(self.sheet, self.set_field)
        body = card(
            row(self._buttons, STRETCH, save),
            (self.table, 1),
            shrinking(self.remark),
            label(ADVICE, "muted", wrap=True),
        )
        self.setLayout(column(body))
        self.table.edited.connect(self._take_cell, Qt.ConnectionType.QueuedConnection)
        delete, context = QKeySequence.StandardKey.Delete, Qt.ShortcutContext.WidgetShortcut
        QShortcut(delete, self.table, self._empty_cells, context=context)
        self._workspace.releasing.connect(self.reader.drop)

    def import_sheet(self, path: Path) -> None:
        def read(folder: Path) -> Changes:
            with Study(folder) as study:
                return self._read(study, path)

        def take(changes: Changes) -> None:
            self._change(f"import of {path.name}", changes)
            self._shell.told.emit(f"Read {counted(len(changes), self._noun)} from {path.name}.")

        self.reader.submit(partial(read, self._workspace.folder), take)

    def _show(
        self, fields: Mapping[str, Fields], needed: Iterable[str], states: Mapping[str, str]
    ) -> None:
        """`needed` are fields that get a column even while nobody has them."""
        self._fields = fields
        names = dict.fromkeys([*needed, *(name for own in fields.values() for name in own)])
        columns = [Column("name", self._noun.title())]
        columns += [Column(FIELD + name, name, is_editable=True) for name in names]
        rows: list[Row] = [
            {"name": name, "state": states.get(name)} | {FIELD + k: v for k, v in own.items()}
            for name, own in fields.items()
        ]
        with self.table.keeping_selection("name"):
            self.table.show_rows([*columns, Column("state", "Remark", fills=True)], rows)

    def _selected(self) -> list[str]:
        return [each["name"] for each in self.table.selected]

    def _change(self, what: str, changes: Changes) -> None:
        self._shell.retried.emit()
        self._workspace.edit_fields(what, self._edit, changes)

    def _set(self, names: list[str], fields: Fields) -> None:
        whose = names[0] if len(names) == 1 else counted(len(names), self._noun)
        self._change(f"change of {', '.join(fields)} of {whose}", dict.fromkeys(names, fields))

    def _take_cell(self, names: list[Row], key: str, text: str) -> None:
        self._set([each["name"] for each in names], {key.removeprefix(FIELD): text})

    def _empty_cells(self) -> None:
        self.table.model().setData(self.table.currentIndex(), "")

    def _ask_field(self) -> None:
        names = self._selected() or list(self._fields)
        question = f"Name and value for {counted(len(names), self._noun)}, such as group=A"
        text, is_given = QInputDialog.getText(self, "Set a field", question)
        if is_given:
            self._set(names, parse_fields([text]))

    def _choose_sheet(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Import a sheet", "", SHEETS)[0]:
            self.import_sheet(Path(name))

    def _save_table(self) -> None:
        self._shell.save_table(field_rows(self._noun, self._fields), f"{self._noun} fields")


class StimuliTab(FieldsTab):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "stimulus", read_stimulus_fields, edit_stimuli)
        self.remark.setText(
            "A design can choose stimuli by a field (light=day) and show it in a text ({light}). "
            "Each field is a column of the tidy tables."
        )

    def refresh(self) -> None:
        study = self._workspace.study
        stated, used = stimulus_fields(study), design_for(study).fields
        states = {
            name: ", ".join(f"{k}={v}" for k, v in own.items() if v and k not in stated[name])
            for name, own in used.items()
        }
        self._show(
            {name: stated[name] for name in self._workspace.stimuli},
            next(iter(used.values()), {}),
            {name: f"Unless set: {text}" for name, text in states.items() if text},
        )


class ParticipantsTab(FieldsTab):
    def __init__(self, shell: Shell) -> None:
        hint = "Nobody yet. List people here ahead of time, or just enter an ID when you record."
        super().__init__(shell, "participant", read_participants, edit_participants, hint)
        self.add = button("Add…", "account-plus-outline", self._ask_count)
        self.deal = button(
            "Deal to groups",
            "shuffle-variant",
            self._deal,
            tip="Give the selected rows, or all, the levels that they lack, in balance",
        )
        self.remove = button(
            "Remove", "delete-outline", self._remove, tip="The selected, if never recorded"
        )
        self._buttons.insertWidget(0, self.add)
        self._buttons.addWidget(self.deal)
        self._buttons.addWidget(self.remove)
        self.table.selectionModel().selectionChanged.connect(self._allow_removal)

    def refresh(self) -> None:
        study, people = self._workspace.study, self._workspace.participants
        design, waiting = design_for(study), set(waiting_participants(study))
        states = {
            each.name: "Simulated" if each.simulated else "Recorded"
            for each in people
            if each.name not in waiting
        }
        self._show({each.name: each.fields for each in people}, design.experiment.between, states)
        self.remark.setText(balance_text(group_sizes(study, design)))
        has_groups = bool(design.experiment.between) or design.experiment.has_latin_square
        self.deal.setEnabled(has_groups and bool(waiting))
        self.set_field.setEnabled(bool(people))
        self._allow_removal()

    def _allow_removal(self) -> None:
        self.remove.setEnabled(self.table.selectionModel().hasSelection())

    def _ask_count(self) -> None:
        count, is_given = QInputDialog.getInt(self, "Add participants", "How many?", 20, 1, 1000)
        if is_given:
            names = islice(free_ids(self._workspace.study), count)
            self._change(f"addition of {counted(count, self._noun)}", {each: {} for each in names})

    def _remove(self) -> None:
        names = self._selected()
        self._change(f"removal of {counted(len(names), self._noun)}", dict.fromkeys(names))

    def _deal(self) -> None:
        def plan(folder: Path, names: list[str]) -> Changes:
            with Study(folder) as study:
                return plan_dealing(study, names)

        work = partial(plan, self._workspace.folder, self._selected())
        self.reader.submit(work, partial(self._change, "dealing to groups"))
