"""Who is recorded, and on which device."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from .....capture.devices.choice import DEVICES, GAZE_NEEDS, devices_for
from .....capture.devices.open_gaze import USUAL_ADDRESS
from .....capture.session.plan import Visit
from .....capture.session.preview import length_s
from .....capture.study.records import Participant
from ....cli.options import settings_flags
from ...widgets.basics import label, row, shrinking
from .last_session import LastSession
from .stream_button import StreamButton


class SetupForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[str, Participant] = {}
        self.next_person, self.next_viewer = "P01", "S01"  # who has not been recorded
        self.participant, self.device, self.fields = QComboBox(), QComboBox(), QLineEdit()
        self.pilot = QCheckBox("Pilot")
        self.participant.setEditable(True)
        self.participant.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.participant.setCompleter(None)  # type: ignore[arg-type]  # or P1 would become P10
        self.participant.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.participant.setToolTip("A pseudonym. A known one goes on where they stopped.")
        self.pilot.setToolTip("Keep these trials out of the results")
        self.fields.setPlaceholderText("Optional, such as age=24; glasses=no")
        self.tracker = QLineEdit(USUAL_ADDRESS)
        self.tracker.setToolTip("The address and port of Gazepoint Control")
        self.tracker.setFixedWidth(130)
        self.stream = StreamButton()
        self.gaze_needs = shrinking(label(GAZE_NEEDS, "muted", wrap=True))
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Participant", row((self.participant, 1), self.pilot))
        form.addRow("Fields", self.fields)
        form.addRow("Device", row((self.device, 1), self.tracker, self.stream))
        form.addRow(self.gaze_needs)
        self.suit(all_flat=False)
        self.participant.currentTextChanged.connect(self._show_known)
        self.device.currentIndexChanged.connect(self._follow_device)
        self.pilot.toggled.connect(self.changed)
        self.fields.editingFinished.connect(self.changed)

    @property
    def name(self) -> str:
        return self.participant.currentText().strip()

    @property
    def is_simulated(self) -> bool:
        return bool(self.device.currentData() == "simulated")

    def typed_fields(self) -> list[str]:
        texts = self.fields.text().split(";") if self.fields.isModified() else []
        return [each for each in texts if each.strip()]

    def suit(self, *, all_flat: bool) -> None:
        """List the devices that can show a study's stimuli."""
        if self.device.itemData(0) != devices_for(all_flat=all_flat)[0]:
            self.device.blockSignals(True)
            self.device.clear()
            for name in devices_for(all_flat=all_flat):
                self.device.addItem(DEVICES[name], name)
            self.device.blockSignals(False)
        self._show_tracker()

    def offer(self, participants: list[Participant], name: str = "") -> None:
        """List the known ones, and enter `name` or else the next free ID."""
        self._known = {each.name: each for each in participants}
        self.participant.blockSignals(True)
        self.participant.clear()
        self.participant.addItems(list(dict.fromkeys([self._free_id(), *self._known])))
        self.participant.setEditText(name or self._free_id())
        self.participant.blockSignals(False)
        self._show_known()

    def take_up(self, last: LastSession | None) -> None:
        """Enter whoever was cut short, or else a new participant on the lab's device."""
        is_unfinished = bool(last and last.is_unfinished)
        if last and (is_unfinished or last.device != "simulated"):
            self.device.setCurrentIndex(max(self.device.findData(last.device), 0))
        self.pilot.setChecked(bool(last and is_unfinished and last.is_pilot))
        self.offer(list(self._known.values()), last.participant if last and is_unfinished else "")

    def flags(self) -> list[str]:
        return [
            f"--participant={self.name}",
            f"--device={self.device.currentData()}",
            *(f"--field={each}" for each in self.typed_fields()),
            f"--tracker={self.tracker.text().strip()}",
            *settings_flags(self.stream.settings),
            *(["--pilot"] if self.pilot.isChecked() else []),
        ]

    def _show_tracker(self) -> None:
        self.tracker.setHidden(self.device.currentData() != "gazepoint")
        self.stream.setHidden(self.device.currentData() != "lsl")
        self.gaze_needs.setHidden(self.device.currentData() != "openxr")

    def _free_id(self) -> str:
        return self.next_viewer if self.is_simulated else self.next_person

    def _follow_device(self) -> None:
        """A rehearsal should not use up a person's ID."""
        self._show_tracker()
        is_ours = self.name == self.participant.itemText(0)
        self.offer(list(self._known.values()), "" if is_ours else self.name)

    def _show_known(self) -> None:
        fields = self._known.get(self.name, Participant("")).fields
        if fields or not self.fields.isModified():
            self.fields.setText("; ".join(f"{name}={value}" for name, value in fields.items()))
        self.changed.emit()


def describe(visit: Visit, *, is_at_screen: bool) -> str:
    """What starting now would run."""
    left = len(visit.remaining)
    if not visit.steps:
        return f"{visit.participant} has seen every stimulus. Pick the next ID from the list."
    to_go = f"Day {visit.day} of {len(visit.days)}: {left} of {len(visit.viewings)} trials to go"
    if left < len(visit.viewings):
        to_go = f"{visit.participant} is not finished. {to_go}"
    if not any(each.stimulus.is_moving for each in visit.remaining):
        minutes = max(1, round(length_s(visit.steps, visit.protocol.seconds) / 60))
        to_go = f"{to_go}, about {minutes} min"
    return f"{to_go}, after a five-dot calibration." if is_at_screen else f"{to_go}."
