"""What the window offers its pages."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from ...capture.errors import SalScopeError
from ..jobs.process import Job
from ..reports.kinds import TABLE_KINDS
from ..state.workspace import Workspace
from .study_actions import StudyActions
from .widgets.stimulus_list import Thumbnails

STOP_PATIENCE_MS = 60_000


class Shell(QObject):
    failed = Signal(str)  # shown until the user dismisses it, tries again or turns the page
    retried = Signal()
    wrote = Signal(Path)  # a file or folder that the status bar offers to open
    told = Signal(str)  # shown in the status bar
    job_started = Signal(object, str)  # one whose progress the status bar shows, and its title
    page_wanted = Signal(str)

    def __init__(self, window: QWidget, open_study: Callable[[Path, str], object]) -> None:
        super().__init__(window)
        self.window = window
        self.workspace = Workspace()
        self.thumbnails = Thumbnails(self)
        self.workspace.opened.connect(self.thumbnails.clear)
        self.workspace.told.connect(self.told.emit)
        self.actions = StudyActions(self, open_study)
        self.jobs: list[Job] = []

    def run(
        self,
        arguments: Sequence[object],
        title: str = "",
        then: Callable[[], object] | None = None,
        failing: Callable[[str], object] | None = None,
    ) -> Job:
        """Run a command. With a title, its progress and its messages are shown.

        So is its failure, unless `failing` takes that.
        """
        job = Job(arguments, self)
        self.jobs.append(job)
        job.failed.connect(failing or self.failed)
        if then:
            job.succeeded.connect(then)
        job.ended.connect(lambda: self.jobs.remove(job))
        job.ended.connect(job.deleteLater)
        if title:
            self.job_started.emit(job, title)
        return job

    def write(self, out: Path, arguments: Sequence[object], title: str) -> None:
        """Run a command that takes the open study, and writes `out`."""
        command, *options = arguments
        whole = [command, *self.study_arguments(), *options, "--out", out]
        self.run(whole, title, lambda: self.wrote.emit(out))

    def wait_for_stopping_jobs(self) -> None:
        for job in [job for job in self.jobs if job.is_stopping]:
            job.wait(STOP_PATIENCE_MS)

    def study_arguments(self) -> list[object]:
        """The open study and its head/eye switch, as commands take them."""
        return [self.workspace.folder, "--signal", self.workspace.signal]

    def ask_folder(self, title: str) -> Path | None:
        chosen = QFileDialog.getExistingDirectory(self.window, title, str(self._nearby()))
        return Path(chosen) if chosen else None

    def ask_new_file(self, title: str, name: str, kinds: dict[str, str]) -> Path | None:
        """`kinds` maps suffixes to their names. A name typed without one gets the chosen kind's."""
        filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
        proposal = self._nearby() / f"{name}{next(iter(kinds))}"
        chosen, kind = QFileDialog.getSaveFileName(
            self.window, title, str(proposal), ";;".join(filters)
        )
        if not chosen:
            return None
        return Path(chosen if Path(chosen).suffix.lower() in kinds else chosen + filters[kind])

    def save_table(self, rows: Sequence[dict[str, Any]], name: str) -> None:
        from ..reports.tables import write_table

        if not rows:
            raise SalScopeError("This table has no rows yet.")
        if out := self.ask_new_file("Save the table", name, TABLE_KINDS):
            write_table(rows, out)
            self.told.emit(f"Wrote {out}.")
            self.wrote.emit(out)

    def _nearby(self) -> Path:
        return self.workspace.folder.parent if self.workspace.is_open else Path.home()
