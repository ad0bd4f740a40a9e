"""A session's steps with the current one marked, and its answers."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from .....capture.session.plan import Visit
from .....capture.session.preview import step_row
from .....capture.session.steps import gist_of
from .....capture.study.sessions import sessions, steps_of
from .....capture.study.store import Study
from .....capture.wording import as_fields
from ...widgets.basics import card, column, label, shrinking
from ...widgets.table import Column, Table

STEP_COLUMNS = (Column("step", "#", "d"), Column("shows", "", fills=True))
WIDTH_PX = 230


class Course(QWidget):
    def __init__(self, answering: QWidget) -> None:
        """`answering` has the buttons with which the operator enters an answer."""
        super().__init__()
        self.group, self.summary = shrinking(label(wrap=True)), shrinking(label(wrap=True))
        self.steps, self.answers = Table(), Table("Answers appear here as they are given.")
        for table in (self.steps, self.answers):
            table.horizontalHeader().hide()
            table.setFocusPolicy(self.focusPolicy())  # Space stays the participant's press
        self._known_sessions: int | None = None  # until the running one's steps are read
        steps = card(self.group, (self.steps, 1), title="Steps")
        answers = card(answering, (self.answers, 1), self.summary, title="Answers")
        self.setLayout(column((steps, 3), (answers, 2), spacing=12))
        self.setFixedWidth(WIDTH_PX)
        self.clear_answers()

    def show_plan(self, visit: Visit | None) -> None:
        shows = [step_row(step)["shows"] for step in visit.steps] if visit else []
        self._show_steps(visit.group if visit else {}, shows)

    def clear_answers(self) -> None:
        self.answers.show_rows([Column("answer", "")], [])
        self.summary.hide()

    def begin(self, study: Study, participant: str) -> None:
        self._known_sessions = len(sessions(study, participant))
        self.clear_answers()

    def follow(self, study: Study, participant: str, number: int | None) -> None:
        """The stored steps replace the plan, as the device may add or drop some."""
        if self._known_sessions is not None:
            if not (new := sessions(study, participant)[self._known_sessions :]):
                return
            self._known_sessions = None
            shows = [gist_of(*step) for step in steps_of(study, new[-1].id)]
            self._show_steps(new[-1].group, shows)
        if number != (self.steps.current or {}).get("step"):
            self.steps.select("step", number)
            self.steps.scrollTo(self.steps.currentIndex(), Table.ScrollHint.PositionAtCenter)

    def take_message(self, kind: str, text: str) -> None:
        if kind == "answer":
            self.answers.show_rows([Column("answer", "")], [{"answer": text}, *self.answers.rows])
        else:
            self.summary.setText(text)
            self.summary.show()

    def _show_steps(self, group: dict[str, str], shows: Sequence[str]) -> None:
        self.group.setText(as_fields(group))
        self.group.setVisible(bool(group))
        rows = [{"step": number, "shows": text} for number, text in enumerate(shows, 1)]
        self.steps.show_rows(STEP_COLUMNS, rows)
        self.steps.scrollToTop()
