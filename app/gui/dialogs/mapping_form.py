"""A whole `Mapping`: who looked at what and when, beside where the head and the eyes point."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from ....capture.errors import SalScopeError, listed
from ...exchange.mapping import Mapping
from ..widgets.basics import STRETCH, column, row
from .mapping_card import MappingCard, narrow_choice

DIRECTION = (
    "direction horizontal_column horizontal vertical_column vertical angle_unit width_px "
    "height_px x_column y_column z_column w_column axes {} valid_column valid_from"
)
# What each row may hold: whether the head, and how many gazes.
CONTENTS = {
    (True, 0): "The head",
    (False, 1): "Gaze",
    (False, 2): "Each eye's gaze",
    (True, 1): "Head and gaze",
    (True, 2): "Head and each eye",
}


class MappingForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.who = MappingCard(
            "Who and what", "has_header participant_column stimulus_column stimulus trial_column"
        )
        self.when = MappingCard(
            "When", "time_column time_unit running_clock duration_column duration_unit"
        )
        self.more = MappingCard("More", "file_pattern ignored_stimuli on_stimulus_column turn_deg")
        self.head = MappingCard("Head", DIRECTION.format("roll_column roll"))
        self.eyes = [
            MappingCard(title, DIRECTION.format("frame")) for title in ("Gaze", "Other eye")
        ]
        self.contents = narrow_choice()
        self.contents.addItems(list(CONTENTS.values()))
        self.contents.setAccessibleName("Each row has")
        self.who.rows.insertRow(1, "Each row has", self.contents)
        self._cards = [self.who, self.when, self.more, self.head, *self.eyes]
        for each in self._cards:
            each.changed.connect(self.changed)
        self.contents.currentIndexChanged.connect(self._follow_contents)
        sides = (column(*cards, STRETCH) for cards in (self._cards[:3], self._cards[3:]))
        self.setLayout(layout := row(*((each, 1) for each in sides)))
        layout.setContentsMargins(0, 0, 6, 0)  # clear of the scroll bar
        self._follow_contents()

    def offer_columns(self, titles: dict[str, str]) -> None:
        for each in self._cards:
            for name in each.inputs:
                if name.endswith("_column"):
                    each.offer(name, titles)

    def show_values(self, values: dict[str, Any]) -> None:
        """Those of a mapping, which need not be complete."""
        has_head = values.get("signal", "head") == "head"
        gazes = [*([] if has_head else [values]), *values.get("eyes", ())][:2]
        with QSignalBlocker(self):
            self.contents.setCurrentText(CONTENTS[has_head, len(gazes)])
            for each in (self.who, self.when, self.more):
                each.show_values(values)
            self.head.show_values(values if has_head else {})
            for each, gaze in zip(self.eyes, [*gazes, {}, {}], strict=False):
                each.show_values(gaze)
        self.changed.emit()

    def mapping(self) -> Mapping:
        """Raises while something is missing."""
        first, *others = directions = self._directions()
        missing = self.when.missing()
        for each in directions:
            whose = f" ({each.title.text().lower()})" if others else ""
            missing += [title + whose for title in each.missing()]
        if missing:
            raise SalScopeError(f"Still to choose: {listed(missing)}.")
        values = self.who.values() | self.when.values() | self.more.values() | first.values()
        signal = "head" if first is self.head else "eye"
        return Mapping(**values, signal=signal, eyes=[each.values() for each in others])

    def _directions(self) -> list[MappingCard]:
        has_head, gazes = list(CONTENTS)[self.contents.currentIndex()]
        return [self.head][:has_head] + self.eyes[:gazes]

    def _follow_contents(self) -> None:
        for each in (self.head, *self.eyes):
            each.setHidden(each not in self._directions())
        self.changed.emit()
