"""The stimulus's tags, and notes on its trials."""

from collections.abc import Collection

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from .....capture.study.annotations import Note, Tag, annotations
from ....state.workspace import Workspace
from ...widgets.basics import STRETCH, column, heading, row, tool
from ...widgets.table import Column, Table
from ...widgets.timeline import Timeline

COLUMNS = (
    Column("text", "Note"),
    Column("who", "Viewer"),
    Column("time_s", "At", "{:.1f} s".format),
)


class NotesPanel(QWidget):
    def __init__(self, workspace: Workspace, timeline: Timeline) -> None:
        super().__init__()
        self._workspace, self._timeline = workspace, timeline
        self._tags: list[Tag] = []
        self.tags = QLineEdit(placeholderText="crowd, outdoors")
        self.trial, self.table = QComboBox(), Table("No notes on these trials yet.", wrap=True)
        self.trial.setToolTip("Whose trial the note is about")
        self.text = QLineEdit(placeholderText="A note at the replay's time, then Enter")
        remove = tool(
            "delete-outline",
            "Remove the selected note; gray ones, typed while recording, stay",
            self._remove_note,
        )
        self.setLayout(
            column(
                heading("Tags"),
                self.tags,
                row(heading("Notes"), STRETCH, remove),
                self.trial,
                self.text,
                (self.table, 1),
            )
        )
        self.setContentsMargins(0, 10, 0, 0)
        self.tags.editingFinished.connect(self._save_tags)
        self.text.returnPressed.connect(self._add_note)
        self.table.chosen.connect(lambda chosen: timeline.seek(chosen["time_s"]))
        workspace.annotated.connect(self.reload)

    def reload(self) -> None:
        study, stimulus = self._workspace.study, self._workspace.stimulus
        self._tags = [tag for tag in annotations(study, Tag) if tag.stimulus == stimulus]
        self.tags.setText(", ".join(tag.text for tag in self._tags))
        who = {t.id: t.participant for t in study.trials(stimulus) if t.status == "complete"}
        before = self.trial.currentText()
        self.trial.clear()
        for trial_id, participant in who.items():
            self.trial.addItem(participant, trial_id)
        self.trial.setCurrentText(before)
        rows = [
            {"note": n, "text": n.text, "who": who[n.trial_id], "time_s": n.time_s}
            for n in annotations(study, Note)
            if n.trial_id in who
        ] + [  # the operator's, which belong to the recording's log and stay
            {"muted": True, "text": e.message, "who": who[e.trial_id], "time_s": e.time_s}
            for e in study.events()
            if e.kind == "note" and e.trial_id in who and e.time_s is not None
        ]
        self.table.show_rows(COLUMNS, rows)
        self._timeline.pins_s = [each["time_s"] for each in self.table.rows]
        self._timeline.track.update()

    def offer_viewers(self, shown: Collection[str]) -> None:
        """A new note should be about someone who is in the picture."""
        if self.trial.currentText() not in shown:
            names = map(self.trial.itemText, range(self.trial.count()))
            self.trial.setCurrentText(next((name for name in names if name in shown), ""))

    def _save_tags(self) -> None:
        if not self.tags.isModified():
            return
        texts = dict.fromkeys(filter(None, map(str.strip, self.tags.text().split(","))))
        if list(texts) != [tag.text for tag in self._tags]:
            tags = [Tag(stimulus=self._workspace.stimulus, text=text) for text in texts]
            self._workspace.annotate("tagging", tags, self._tags)

    def _add_note(self) -> None:
        if (text := self.text.text().strip()) and self.trial.count():
            time_s = round(self._timeline.time_s or 0, 2)
            note = Note(trial_id=self.trial.currentData(), time_s=time_s, text=text)
            self._workspace.annotate("new note", [note])
            self.text.clear()

    def _remove_note(self) -> None:
        if note := (self.table.current or {}).get("note"):
            self._workspace.annotate("note removal", remove=[note])
