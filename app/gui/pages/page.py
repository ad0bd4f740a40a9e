"""What all pages share."""

from collections.abc import Sequence

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ...jobs.process import Job
from ..shell import Shell
from ..widgets.basics import Choice, Hint, button, tool


class Page(QWidget):
    """`refresh` runs after the study has changed, once the page is on the screen."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell, self.workspace = shell, shell.workspace
        self._is_stale = True
        self.newest_job: Job | None = None
        self.workspace.changed.connect(self.invalidate)

    def refresh(self) -> None:
        raise NotImplementedError

    def busy_with(self) -> str | None:
        """What closing the window or the study would cut short, such as "a recording"."""
        return None

    def wind_up(self) -> None:
        """End that work, keeping what it has."""

    def run_newest(self, arguments: Sequence[object], title: str) -> Job:
        """Run a command in place of the one that this page last ran so."""
        if self.newest_job:
            self.newest_job.cancel()
        self.newest_job = self.shell.run(arguments, title)
        return self.newest_job

    def invalidate(self) -> None:
        self._is_stale = True
        self._refresh_if_due()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh_if_due()

    def _refresh_if_due(self) -> None:
        if self._is_stale and self.isVisible() and self.workspace.is_open:
            self._is_stale = False
            self.refresh()


def no_trials_hint(shell: Shell, purpose: str) -> Hint:
    """Hidden at first: a page that waits with all its parts showing would enlarge the window."""
    hint = Hint(
        "account-eye-outline",
        "No trials yet",
        f"Record a participant or import recordings, then {purpose} here.",
        button(
            "Record",
            "record-circle-outline",
            lambda: shell.page_wanted.emit("Record"),
            primary=True,
        ),
        button("Import…", "import", shell.actions.import_recordings),
    )
    hint.hide()
    return hint


class SignalSwitch(Choice):
    """Head or eye. It appears only in a study that has eye gaze."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(
            {
                "head": tool("head-outline", "Maps of head direction", text="Head"),
                "eye": tool("eye-outline", "Maps of eye gaze", text="Eye"),
            }
        )
        self._workspace = shell.workspace
        self.changed.connect(self._switch)
        self._workspace.changed.connect(self._follow)
        if not self._workspace.has_eye_gaze:
            self.hide()
        self.choose(self._workspace.signal)

    def _switch(self, name: str) -> None:
        if name != self._workspace.signal:
            self._workspace.use_signal("eye" if name == "eye" else "head")

    def _follow(self) -> None:
        self.setVisible(self._workspace.has_eye_gaze)
        self.choose(self._workspace.signal)
