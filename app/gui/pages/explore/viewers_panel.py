"""Who is mapped, and how."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QGridLayout, QListWidget, QListWidgetItem, QWidget

from .....capture.trace import Trace
from .....model.attention.scenes import Scene
from .....model.attention.selection import Selection, groups_by_field
from ....state.workspace import Workspace
from ...theme import colours
from ...widgets.basics import Slider, column, label

EVERYONE, CHOSEN, NOBODY, THE_REST = "Everyone", "Chosen below", "Nobody", "Everyone else"


class ViewersPanel(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._groups: dict[str, frozenset[str]] = {}
        self._stored: object = None  # the study's settings that the sliders were last set from
        self.sigma = Slider(
            "Map blur σ", "°", 1, 30, 0.1, "Width of each fixation's Gaussian, in degrees"
        )
        self.threshold = Slider(
            "Fixation threshold",
            "°/s",
            2,
            150,
            1,
            "Slower movement is a fixation, in degrees per second",
        )
        self.group, self.minus, self.list = QComboBox(), QComboBox(), QListWidget()
        self.minus.setToolTip("Show the difference between two groups' maps")
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setToolTip("Click one viewer, or several with Ctrl and Shift")
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        choices = QGridLayout()
        choices.setColumnStretch(1, 1)
        for line, (title, box) in enumerate((("Map of", self.group), ("minus", self.minus))):
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            choices.addWidget(label(title), line, 0)
            choices.addWidget(box, line, 1)
        self.setLayout(column(self.sigma, self.threshold, choices, (self.list, 1), spacing=10))
        self.setContentsMargins(0, 10, 0, 0)
        self.sigma.changed.connect(self.changed)
        self.threshold.changed.connect(self.changed)
        self.minus.activated.connect(self.changed)
        self.group.activated.connect(self._follow_group)
        self.list.itemSelectionChanged.connect(self._follow_list)

    def refresh(self) -> None:
        workspace, chosen = self._workspace, self._chosen()
        self._groups = groups_by_field(workspace.participants)
        for box, fixed in ((self.group, [EVERYONE, CHOSEN]), (self.minus, [NOBODY, THE_REST])):
            before = box.currentText()
            box.clear()
            box.addItems([*fixed, *self._groups])
            box.setCurrentText(before)
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([each.name for each in workspace.participants])
        self.list.blockSignals(False)
        group = self.group.currentText()
        self._highlight(chosen if group == CHOSEN else self._groups.get(group, ()))
        if group == CHOSEN and not self._chosen():
            self.group.setCurrentText(EVERYONE)
        self.sigma.setVisible(not workspace.has_clips)
        self.threshold.setVisible(not workspace.has_clips or workspace.study.has_samples("eye"))
        for scene in list(workspace.scenes.values())[:1]:
            sigma_deg = scene.sigma_deg if isinstance(scene, Scene) else 0
            stored = (workspace.folder, sigma_deg, scene.detector)
            if stored != self._stored:
                self._stored = stored
                self.sigma.set_value(sigma_deg)
                self.threshold.set_value(scene.detector.threshold_deg_per_s)

    def suit(self, traces: Sequence[Trace]) -> None:
        """Gray out what cannot change the map of these, the shown stimulus's traces."""
        self.threshold.setEnabled(any(each.signal != "fixation" for each in traces))
        names = {each.participant for each in traces}
        why = "No trial of theirs counts here: there is none, or it is excluded or simulated"
        for item in self._items():
            counts = item.text() in names
            item.setData(
                Qt.ItemDataRole.ForegroundRole, None if counts else QColor(colours().faint)
            )
            item.setToolTip("" if counts else why)
        first = next((item for item in self._items() if item.text() in names), None)
        if first and not self._chosen():
            self.list.scrollToItem(first, QListWidget.ScrollHint.PositionAtCenter)

    def selection(self) -> Selection:
        group, minus = self._chosen() or None, self._groups.get(self.minus.currentText())
        if group and self.minus.currentText() == THE_REST:
            minus = frozenset(each.name for each in self._workspace.participants) - group or None
        sigma_deg = None if self._workspace.has_clips else self.sigma.value
        threshold = None if self.threshold.isHidden() else self.threshold.value
        return Selection(group, minus, sigma_deg=sigma_deg, threshold_deg_per_s=threshold)

    def choose(self, names: Collection[str]) -> None:
        self._highlight(names)
        for item in self.list.selectedItems()[:1]:
            self.list.scrollToItem(item)
        self._follow_list()

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(number) for number in range(self.list.count())]

    def _chosen(self) -> frozenset[str]:
        return frozenset(item.text() for item in self.list.selectedItems())

    def _highlight(self, names: Collection[str]) -> None:
        self.list.blockSignals(True)
        for item in self._items():
            item.setSelected(item.text() in names)
        self.list.blockSignals(False)

    def _follow_group(self) -> None:
        if self.group.currentText() != CHOSEN:
            self._highlight(self._groups.get(self.group.currentText(), ()))
        self.changed.emit()

    def _follow_list(self) -> None:
        self.group.setCurrentText(CHOSEN if self._chosen() else EVERYONE)
        self.changed.emit()
