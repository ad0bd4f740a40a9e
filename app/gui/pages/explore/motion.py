"""How the selected region moves through a video: Follow, and its keyframes."""

from typing import Any

from PySide6.QtWidgets import QWidget

from .....capture.study.annotations import annotations
from .....capture.study.regions import Keyframe, Region
from .....capture.wording import counted
from ....jobs.process import Job
from ...shell import Shell
from ...widgets.basics import button, column, label, row, shrinking, tool
from .region_editor import RegionEditor


class Motion(QWidget):
    """The command only finds the keyframes. They are stored from here, so that undo takes them."""

    def __init__(self, shell: Shell, editor: RegionEditor) -> None:
        super().__init__()
        self._shell, self._editor, self._line = shell, editor, editor.timeline
        self._job: Job | None = None
        tip = "Carry it along with its object, from the frame on show {} of the time window"
        self.forward = button("Follow", "chevron-double-right", self._follow_on, primary=True)
        self.forward.setToolTip(tip.format("to the end"))
        self.back = button("Back", "chevron-double-left", lambda: self._follow(self._line.start_s))
        self.back.setToolTip(tip.format("back to the start"))
        self.stop = button("Stop here", "stop", self._stop, tip="Keep what is followed so far")
        self.remove_keyframe = tool(
            "rhombus-outline",
            "Remove the keyframe at which the replay stands. Click one on the timeline first.",
            editor.delete_keyframe,
            text="Remove",
        )
        self._count = shrinking(label(role="muted", wrap=True))
        following = row(self.back, (self.forward, 1), (self.stop, 1))
        self.setLayout(column(following, row((self._count, 1), self.remove_keyframe), spacing=2))
        editor.reloaded.connect(self._show)
        self._line.moved.connect(self._show)
        shell.workspace.releasing.connect(self._cancel)

    def _show(self) -> None:
        count = len(self._line.keyframes_s)
        self.setVisible(count > 0)
        self._count.setText(
            counted(count, "keyframe") if count > 1 else "Or drag it at another time."
        )
        for each in (self.back, self.forward):
            each.setVisible(self._job is None)
        self.stop.setVisible(self._job is not None)
        self.remove_keyframe.setVisible(count > 1)
        self.remove_keyframe.setEnabled(self._editor.keyframe_on_show() is not None)

    def _follow_on(self) -> None:
        self._follow(self._line.last_s)

    def _follow(self, to_s: float) -> None:
        if not (region := self._editor.selected) or (from_s := self._editor.time_s) is None:
            return
        self._line.pause()
        flags = [f"--from-s={from_s}", f"--to-s={to_s}", "--dry-run"]
        which = ["--", self._shell.workspace.folder, region.stimulus, region.id]
        job = self._job = self._shell.run(["annotate", "follow", *flags, *which], "Following")
        job.succeeded.connect(lambda: self._take(region.id, job.last["followed"]))
        job.ended.connect(self._end)
        self._show()

    def _take(self, region_id: str, followed: dict[str, Any]) -> None:
        """The region may have been renamed or removed meanwhile."""
        workspace = self._shell.workspace
        for region in annotations(workspace.study, Region):
            if region.id == region_id:
                moved = region.with_path([Keyframe(*each) for each in followed["keyframes"]])
                workspace.annotate(f"following of {region.name}", [moved])
                if followed["is_lost"] and region.stimulus == workspace.stimulus:
                    self._line.seek(followed["to_s"])

    def _stop(self) -> None:
        if self._job:
            self._job.stop()

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def _end(self) -> None:
        self._job = None
        self._show()
