"""The page's tabs, and what acts on the whole design: templates, files and the rehearsal."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QFileDialog, QMenu, QTabWidget

from .....capture.experiment.experiment import Experiment
from .....capture.experiment.files import TEMPLATES, template_title
from .....capture.study.design_files import save_design, take_in_design
from .....capture.study.designs import version_note
from .....capture.study.drafts import draft_of
from ....jobs.background import Newest
from ...shell import Shell
from ...widgets.basics import STRETCH, button, column, label, row, shrinking, widget_of
from ...widgets.table import Column, Table
from ..page import Page
from .editor import StepsEditor
from .field_tabs import ParticipantsTab, StimuliTab
from .targets import TargetsTab

REHEARSAL_COLUMNS = (
    Column("simulated_viewer", "Simulated viewer"),
    Column("group", "Group", fills=True),
    Column("steps", "Steps", "d"),
    Column("trials", "Trials", "d"),
    Column("answers", "Answers", "d"),
    Column("viewing_minutes", "Minutes of viewing", ".1f"),
)


class DesignPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.editor = StepsEditor(shell)
        self.participants, self.stimuli = ParticipantsTab(shell), StimuliTab(shell)
        self.targets = TargetsTab(shell)
        parts = {
            "Steps": self.editor,
            "Targets": self.targets,
            "Participants": self.participants,
            "Stimuli": self.stimuli,
        }
        self.tabs, self._reader = QTabWidget(), Newest(self)
        for title, part in parts.items():
            layout = column(part)
            layout.setContentsMargins(0, 10, 0, 0)
            self.tabs.addTab(widget_of(layout), title)
        self.title = shrinking(label(role="title"))
        self.version = shrinking(label(role="muted", wrap=True))
        self.templates = button("Template", "view-grid-outline")
        self.templates.setMenu(menu := QMenu(self, toolTipsVisible=True))
        for name, purpose in TEMPLATES.items():
            menu.addAction(template_title(name), partial(self._use, name)).setToolTip(purpose)
        self.open = button("Open…", "folder-open-outline", self._open, tip="Use a design file")
        self.save = button(
            "Save as…", "content-save-outline", self._save, tip="Write a file for another study"
        )
        self.rehearse = button(
            "Rehearse",
            "play-outline",
            self._rehearse,
            primary=True,
            tip="Run it through with a simulated viewer of each group. Nothing is stored.",
        )
        top = row((self.title, 1), self.templates, self.open, self.save, self.rehearse)
        self.setLayout(column(top, self.version, (self.tabs, 1), spacing=4, margin=16))
        self.editor.draw.clicked.connect(
            lambda: self.tabs.setCurrentIndex([*parts].index("Targets"))
        )
        self.tabs.currentChanged.connect(self.invalidate)
        self.workspace.annotated.connect(self.invalidate)
        self.workspace.releasing.connect(self._reader.drop)

    def refresh(self) -> None:
        study = self.workspace.study
        self.title.setText(study.experiment.title or "Design")
        self.version.setText(version_note(study))
        self.version.setVisible(bool(self.version.text()))
        for part in (self.editor, self.participants, self.stimuli):
            if self.tabs.currentWidget().isAncestorOf(part):
                part.refresh()

    def _use(self, source: str) -> None:
        def take(design: tuple[Experiment, dict[str, Any]]) -> None:
            self.editor.save_typed()
            what = f"change to the design {Path(source).name}"
            self.workspace.save_draft(what, design[0].model_dump(mode="json"), design[1])
            self.shell.told.emit("Ctrl+Z brings back the design that you had.")

        self.shell.retried.emit()
        self.tabs.setCurrentIndex(0)
        self._reader.submit(partial(take_in_design, self.workspace.folder, source), take)

    def _open(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Open a design", "", "Design (*.toml)")[0]:
            self._use(name)

    def _finished_design(self) -> Experiment:
        """Raises if what is on show is not the study's design yet."""
        self.editor.save_typed()
        return Experiment(**draft_of(self.workspace.study))

    def _save(self) -> None:
        experiment, name = self._finished_design(), f"{self.workspace.folder.name} design"
        if out := self.shell.ask_new_file("Save the design", name, {".toml": "Design"}):
            save_design(self.workspace.study, out, experiment)
            self.shell.wrote.emit(out)

    def _rehearse(self) -> None:
        self._finished_design()
        job = self.run_newest(["design", self.workspace.folder, "--rehearse"], "Rehearsal")
        job.succeeded.connect(lambda: RehearsalDialog(self, job.last["rehearsal"]["rows"]).open())


class RehearsalDialog(QDialog):
    def __init__(self, page: Page, rows: list[dict[str, Any]]) -> None:
        super().__init__(page)
        self.setWindowTitle("Rehearsal")
        self.table = Table()
        self.table.show_rows(REHEARSAL_COLUMNS, rows)
        self.record = button("Go to Record", action=self.accept, primary=True)
        remark = label("These viewers are simulated, and nothing was stored.", "muted")
        buttons = row(remark, STRETCH, button("Close", action=self.reject), self.record)
        self.setLayout(
            column(label("The design ran through", "title"), self.table, buttons, margin=16)
        )
        self.resize(640, 260)
        self.accepted.connect(lambda: page.shell.page_wanted.emit("Record"))
        self.finished.connect(self.deleteLater)
