"""The Steps tab: a tree, the chosen piece's form, and the preview."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from .....capture.experiment.experiment import Block, Experiment
from .....capture.experiment.files import read_questionnaire
from .....capture.experiment.parts import PARTS
from .....capture.session.preview import NO_TARGET
from .....capture.study.design_files import take_in_picture
from .....capture.study.drafts import Draft, draft_of
from .....capture.study.field_tables import free_ids
from ....jobs.background import Newest
from ....state import outline
from ....state.outline import Piece, Place
from ...shell import Shell
from ...theme import icon
from ...widgets.basics import STRETCH, button, card, column, label, row, scrolling, shrinking, tool
from .form import PieceForm
from .inspection import Inspection, inspect, picture_of, place_of
from .preview_panel import PreviewPanel
from .tree import KINDS, WHOLE, OutlineTree

TYPING_PAUSE_MS = 350  # after which what was typed is saved
MOST_FAULTS = 3
BLOCK_PURPOSE = "With a stimulus step, it runs once for each stimulus. Otherwise it runs once."


class StepsEditor(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._workspace = shell.workspace
        self.draft: Draft = {}  # as it was typed
        self._stored: Draft = {}  # the same, as the study has it
        self.place: Place = ()
        self._unsaved = ""  # the title of the field that is being typed in
        self._is_saving = False
        self._faults: dict[Place, str] = {}
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self.inspector, self.painter, self._reader = Newest(self), Newest(self), Newest(self)
        self.tree, self.preview = OutlineTree(), PreviewPanel()
        self.title, self._purpose = label(role="title"), label(role="muted", wrap=True)
        self.faults = shrinking(label(role="problem", wrap=True))
        self.draw = button("Draw targets", "vector-circle")
        self.draw.hide()
        self._form_area = scrolling(QWidget())
        self.add = self._add_button()
        self.tools = {
            "up": self._tool("arrow-up", "Move up", "Alt+Up", partial(self._move, -1)),
            "down": self._tool("arrow-down", "Move down", "Alt+Down", partial(self._move, 1)),
            "duplicate": self._tool("content-copy", "Duplicate", "Ctrl+D", self._duplicate),
            "remove": self._tool("delete-outline", "Remove", "Delete", self._remove),
        }
        actions = row(self.add, STRETCH, *self.tools.values(), spacing=0)
        form = card(self.title, self._purpose, (self._form_area, 1))
        cards = row((card(actions, (self.tree, 1)), 3), (form, 4), (self.preview, 4), spacing=12)
        self.setLayout(column((cards, 1), row((self.faults, 1), self.draw)))
        self._pause.timeout.connect(self.save_typed)
        self.tree.chosen.connect(self._choose)
        self.preview.participant.currentTextChanged.connect(self._inspect)
        self._workspace.releasing.connect(self._release)
        self._workspace.opened.connect(self._forget_study)

    @property
    def form(self) -> PieceForm:
        form = self._form_area.widget()
        assert isinstance(form, PieceForm)
        return form

    def refresh(self) -> None:
        study, stored = self._workspace.study, draft_of(self._workspace.study)
        if stored != self._stored and not (self._is_saving or self._unsaved):
            self.draft, self._stored = deepcopy(stored), stored
            self.place = outline.nearest(self.draft, self.place)
            self._show_form()
        known = [each.name for each in self._workspace.participants]
        self.preview.offer([*known, next(free_ids(study))])
        self._show_tree()
        self._inspect()
        self._paint()

    def save_typed(self) -> None:
        self._pause.stop()
        title, self._unsaved = self._unsaved, ""
        if title:
            self._save(f"change of “{title}” in {self._name()}", joins=True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.save_typed()

    def _release(self) -> None:
        self.save_typed()
        for each in (self.inspector, self.painter, self._reader):
            each.drop()

    def _forget_study(self) -> None:
        self._stored, self.place, self._faults = {}, (), {}
        self.preview.participant.clearEditText()

    def _save(self, what: str, *, joins: bool = False) -> None:
        self._is_saving = True
        try:
            self._workspace.save_draft(what, deepcopy(self.draft), joins=joins)
            self._stored = draft_of(self._workspace.study)
        finally:
            self._is_saving = False

    def _name(self) -> str:
        if not self.place:
            return "the design"
        block = f"the block {self.draft['blocks'][self.place[0]]['name']}"
        return f"step {self.place[1] + 1} of {block}" if self.place[1:] else block

    # The tree

    def _tool(self, icon_name: str, tip: str, keys: str, action: Callable[[], object]) -> QWidget:
        widget = tool(icon_name, f"{tip} ({keys})", action)
        context = Qt.ShortcutContext.WidgetShortcut
        QShortcut(QKeySequence(keys), self.tree, widget.click, context=context)
        return widget

    def _add_button(self) -> QPushButton:
        widget, menu = button("Add", "plus"), QMenu(self)
        for kind, (title, icon_name, _) in KINDS.items():
            menu.addAction(icon(icon_name), title, partial(self._add_step, kind))
        menu.addSeparator()
        menu.addAction("Sickness questionnaire", partial(self._add_questionnaire, "sickness"))
        menu.addAction("Questionnaire from a file…", self._choose_questionnaire)
        menu.addSeparator()
        menu.addAction(icon("repeat"), "Block of trials", partial(self._add_block, "stimulus"))
        menu.addAction(icon("folder-outline"), "Block of texts", partial(self._add_block, "text"))
        widget.setMenu(menu)
        return widget

    def _rearrange(self, what: str, change: Callable[[Draft, Place], Place]) -> None:
        self.save_typed()
        self.place, self._faults = change(self.draft, self.place), {}
        self._show_form()
        self._save(what)
        self._show_tree()

    def _add_step(self, kind: str, values: Piece | None = None) -> None:
        self._rearrange("addition of a step", partial(outline.add_step, kind=kind, values=values))

    def _add_block(self, kind: str) -> None:
        self._rearrange("addition of a block", partial(outline.add_block, kind=kind))

    def _add_questionnaire(self, source: str) -> None:
        self._add_step("questionnaire", read_questionnaire(source))

    def _choose_questionnaire(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "A questionnaire", "", "TOML (*.toml)")[0]:
            self._add_questionnaire(name)

    def _move(self, by: int) -> None:
        self._rearrange(f"move of {self._name()}", partial(outline.move, by=by))

    def _duplicate(self) -> None:
        self._rearrange(f"copy of {self._name()}", outline.duplicate)

    def _remove(self) -> None:
        self._rearrange(f"removal of {self._name()}", outline.remove)

    def _choose(self, place: Place) -> None:
        self.save_typed()
        self.place = place
        self._show_form()
        self._show_tree()
        self._paint()

    def _show_tree(self) -> None:
        self.tree.show_draft(self.draft, self.place, self._faults)
        for name, by in (("up", -1), ("down", 1)):
            self.tools[name].setEnabled(bool(outline.destination(self.draft, self.place, by)))
        for name in ("duplicate", "remove"):
            self.tools[name].setEnabled(bool(self.place))

    # The form

    def _show_form(self) -> None:
        piece = outline.piece_at(self.draft, self.place)
        if self.place[1:]:
            title, _, purpose = KINDS[piece["kind"]]
            form = PieceForm(PARTS[piece["kind"]], piece)
        elif self.place:
            title, purpose, form = "Block", BLOCK_PURPOSE, PieceForm(Block, piece)
        else:
            title, purpose = WHOLE, "What tells participants and stimuli apart."
            form = PieceForm(Experiment, piece)
        self.title.setText(title)
        self._purpose.setText(purpose)
        form.typed.connect(self._take_typed)
        form.replaced.connect(self._replace)
        form.picture_wanted.connect(self._choose_picture)
        old = self._form_area.takeWidget()
        old.deleteLater()  # one of its own buttons may have asked for this
        self._form_area.setWidget(form)

    def _take_typed(self, title: str, values: Piece) -> None:
        if title != self._unsaved:
            self.save_typed()
        outline.piece_at(self.draft, self.place).update(values)
        self._unsaved = title
        self._pause.start()

    def _replace(self, title: str, values: Piece) -> None:
        self._take_typed(title, values)
        self.save_typed()
        self._show_form()

    def _choose_picture(self) -> None:
        kinds = "Pictures (*.png *.jpg *.jpeg *.bmp *.gif)"
        step = outline.piece_at(self.draft, self.place)

        def take(picture: str) -> None:
            self.save_typed()
            step["picture"] = picture
            self._rearrange("change of a picture", lambda _, place: place)

        if name := QFileDialog.getOpenFileName(self, "A picture", "", kinds)[0]:
            self._reader.submit(partial(take_in_picture, self._workspace.folder, Path(name)), take)

    # What follows from the draft

    def _inspect(self) -> None:
        if self._stored:
            who = self.preview.participant.currentText().strip()
            work = partial(inspect, self._workspace.folder, deepcopy(self.draft), who)
            self.inspector.submit(work, self._show_inspection)

    def _paint(self) -> None:
        work = partial(picture_of, self._workspace.folder, deepcopy(self.draft), self.place)
        self.painter.submit(work, self.preview.card.show_pixels)

    def _show_inspection(self, found: Inspection) -> None:
        self._faults = {place_of(fault, self.draft): fault for fault in found.faults}
        lead = "Nobody can be recorded yet." if found.is_valid else "Kept, but not yet in use."
        self.faults.setText(f"{lead} " + "\n".join(found.faults[:MOST_FAULTS]))
        self.faults.setVisible(bool(found.faults))
        self.draw.setVisible(any(NO_TARGET in fault for fault in found.faults))
        self.preview.show_preview(found.preview, found.why_no_preview)
        self._show_tree()
