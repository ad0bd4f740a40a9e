"""The stimulus's tags, and notes and labels on its trials."""

from collections.abc import Collection

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QCompleter, QDoubleSpinBox, QLineEdit, QWidget

from .....capture.study.annotations import Note, Tag, annotations
from ....state.workspace import Workspace
from ...widgets.basics import STRETCH, Choice, column, heading, label, row, tool, widget_of
from ...widgets.table import Column, Row, Table
from ...widgets.timeline import Timeline

COLUMNS = (
    Column("text", "Text"),
    Column("who", "Viewer"),
    Column("when_s", "When", lambda ends: "–".join(f"{each:.1f}" for each in ends) + " s"),
)


class NotesPanel(QWidget):
    def __init__(self, workspace: Workspace, timeline: Timeline) -> None:
        super().__init__()
        self._workspace, self._timeline = workspace, timeline
        self._tags: list[Tag] = []
        self.tags = QLineEdit(placeholderText="crowd, outdoors")
        self.trial, self.table = (
            QComboBox(),
            Table("No notes or labels on these trials yet.", wrap=True),
        )
        self.trial.setToolTip("Whose trial it is about")
        self.text, self._known = QLineEdit(), QStringListModel(self)
        self.text.setCompleter(QCompleter(self._known, self))
        self.kind = Choice(
            {
                "note": tool("map-marker-outline", "A note at the replay's time", text="Moment"),
                "label": tool(
                    "arrow-expand-horizontal", "A label from one time to another", text="Stretch"
                ),
            }
        )
        self.start, self.end = (QDoubleSpinBox(suffix=" s", maximum=86_400) for _ in range(2))
        self._ends = widget_of(row(label("From"), (self.start, 1), label("to"), (self.end, 1)))
        self._ends.setToolTip("Type the times, or drag the ends of the timeline")
        remove = tool(
            "delete-outline",
            "Remove the selected note; gray ones, typed while recording, stay",
            self._remove_note,
            text="Remove",
        )
        self.setLayout(
            column(
                heading("Tags"),
                self.tags,
                row(heading("Notes and labels"), STRETCH, remove),
                row(label("Viewer"), (self.trial, 1)),
                row(self.kind, STRETCH),
                self._ends,
                self.text,
                (self.table, 1),
            )
        )
        self.setContentsMargins(0, 10, 0, 0)
        self.tags.editingFinished.connect(self._save_tags)
        self.text.returnPressed.connect(self._add_note)
        self.table.chosen.connect(self._show_chosen)
        self.kind.changed.connect(self._follow_kind)
        self.trial.currentIndexChanged.connect(self._show_stretches)
        timeline.window_changed.connect(self._follow_kind)
        workspace.annotated.connect(self.reload)
        self._follow_kind()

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
        notes = annotations(study, Note)
        self._known.setStringList(sorted({each.text for each in notes if each.end_s is not None}))
        rows: list[Row] = [
            {"note": n, "text": n.text, "who": who[n.trial_id], "time_s": n.time_s}
            for n in notes
            if n.trial_id in who
        ] + [  # the operator's, which belong to the recording's log and stay
            {"muted": True, "text": e.message, "who": who[e.trial_id], "time_s": e.time_s}
            for e in study.events()
            if e.kind == "note" and e.trial_id in who and e.time_s is not None
        ]
        for each in rows:
            end_s = each["note"].end_s if "note" in each else None
            each["when_s"] = (each["time_s"],) if end_s is None else (each["time_s"], end_s)
        self.table.show_rows(COLUMNS, rows)
        self._timeline.pins_s = [each["time_s"] for each in rows if len(each["when_s"]) == 1]
        self._show_stretches()

    def offer_viewers(self, shown: Collection[str]) -> None:
        """A new note should be about someone who is in the picture."""
        if self.trial.currentText() not in shown:
            names = map(self.trial.itemText, range(self.trial.count()))
            self.trial.setCurrentText(next((name for name in names if name in shown), ""))

    def _show_stretches(self) -> None:
        """Those of one viewer, as several people's would lie over each other."""
        notes = [each["note"] for each in self.table.rows if "note" in each]
        self._timeline.stretches = [
            (each.time_s, each.end_s, each.text)
            for each in notes
            if each.end_s is not None and each.trial_id == self.trial.currentData()
        ]
        self._timeline.track.update()

    def _follow_kind(self) -> None:
        is_label = self.kind.value == "label"
        self._ends.setVisible(is_label)
        self.start.setValue(self._timeline.start_s)
        self.end.setValue(self._timeline.last_s)
        what = "A label for that time" if is_label else "A note at the replay's time"
        self.text.setPlaceholderText(f"{what}, then Enter")

    def _show_chosen(self, chosen: Row) -> None:
        self.trial.setCurrentText(chosen["who"])
        self._timeline.seek(chosen["time_s"])

    def _save_tags(self) -> None:
        if not self.tags.isModified():
            return
        texts = dict.fromkeys(filter(None, map(str.strip, self.tags.text().split(","))))
        if list(texts) != [tag.text for tag in self._tags]:
            tags = [Tag(stimulus=self._workspace.stimulus, text=text) for text in texts]
            self._workspace.annotate("tagging", tags, self._tags)

    def _add_note(self) -> None:
        if (text := self.text.text().strip()) and self.trial.count():
            times_s = {"time_s": round(self._timeline.time_s or 0, 2)}
            if self.kind.value == "label":
                times_s = {"time_s": self.start.value(), "end_s": self.end.value()}
            note = Note(trial_id=self.trial.currentData(), text=text, **times_s)
            self._workspace.annotate(f"new {self.kind.value}", [note])
            self.text.clear()

    def _remove_note(self) -> None:
        if note := (self.table.current or {}).get("note"):
            self._workspace.annotate("note removal", remove=[note])
