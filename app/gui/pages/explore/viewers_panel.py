"""Who is mapped, and how."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from .....model.attention.detection import Detector
from .....model.attention.groups import OTHERS
from .....model.attention.marks import Viewer
from .....model.attention.scenes import Scene
from .....model.attention.selection import Selection
from ....state.workspace import Workspace
from ...theme import colours
from ...widgets.basics import Slider, column, label
from .group_choice import EVERYONE, GroupChoice

CHOSEN, NOBODY, THE_REST = "Chosen below", "Nobody", "Everyone else"
SIGMA_SHARES = (1 / 300, 1 / 12)  # of the picture's longer side: up to 30° on the sphere


class ViewersPanel(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._scene: Scene | None = None
        # What the sliders were moved to, by the study's own setting that each stands in for
        self._sigmas: dict[tuple[str, float], float] = {}
        self._thresholds: dict[Detector, float] = {}
        self.sigma = Slider("Map blur σ", "°", 1, 30, 0.1, "Width of each fixation's Gaussian")
        self.by_speed = QCheckBox("Find fixations by speed (I-VT)")
        self.by_speed.setToolTip("In place of the adaptive detector, which needs no threshold")
        self.threshold = Slider(
            "Fixation threshold",
            "°/s",
            2,
            150,
            1,
            "Slower movement is a fixation, in degrees per second",
        )
        self.group, self.list = GroupChoice(workspace, EVERYONE, CHOSEN), QListWidget()
        self.minus = GroupChoice(workspace, NOBODY, THE_REST)
        self.minus.setToolTip("Show the difference between two groups' maps")
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setToolTip("Click one viewer, or several with Ctrl and Shift")
        self.list.setUniformItemSizes(True)
        self.list.setIconSize(QSize(15, 15))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        choices = QGridLayout()
        choices.setColumnStretch(1, 1)
        for line, (title, box) in enumerate((("Map of", self.group), ("minus", self.minus))):
            choices.addWidget(label(title), line, 0)
            choices.addWidget(box, line, 1)
        parts = (self.sigma, self.by_speed, self.threshold, choices, (self.list, 1))
        self.setLayout(column(*parts, spacing=10))
        self.setContentsMargins(0, 10, 0, 0)
        self.sigma.changed.connect(self._keep_sigma)
        self.threshold.changed.connect(self._keep_threshold)
        self.by_speed.clicked.connect(self._keep_threshold)
        workspace.opened.connect(self._forget_sliders)
        self.minus.changed.connect(self.changed)
        self.group.changed.connect(self._follow_group)
        self.list.itemSelectionChanged.connect(self._follow_list)

    def refresh(self) -> None:
        workspace, chosen = self._workspace, self._chosen()
        self.group.refresh()
        self.minus.refresh()
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([each.name for each in workspace.participants])
        self.list.blockSignals(False)
        is_chosen = self.group.currentText() == CHOSEN
        self._highlight(chosen if is_chosen else self.group.group or ())
        if is_chosen and not self._chosen():
            self.group.setCurrentText(EVERYONE)

    def suit(self, scene: Scene) -> None:
        """Set the sliders for the shown stimulus, and gray out who has no part in its map."""
        self._scene, surface, detector = scene, scene.surface, scene.detector
        span = np.ptp(surface.to_points(np.eye(2)), axis=0).max()
        least, most = (share * span for share in SIGMA_SHARES)
        step = 0.1 if surface.surrounds else 0.5
        self.sigma.set_range(surface.unit_sign, least, max(most, 2 * scene.sigma), step)
        self.sigma.set_value(self._sigmas.get((surface.unit, scene.sigma), scene.sigma))
        self.threshold.set_value(self._thresholds.get(detector, detector.threshold_deg_per_s))
        self.by_speed.setChecked(not detector.is_adaptive or detector in self._thresholds)
        has_samples = any(each.lasting_s is None for each in scene.traces())
        self.by_speed.setVisible(has_samples and detector.is_adaptive)
        self.threshold.setVisible(has_samples and self.by_speed.isChecked())
        names = scene.by_person()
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
        """σ and the threshold are left to the study until the user chooses others."""
        group, minus = self.group.group or self._chosen() or None, self.minus.group
        if group and self.minus.currentText() == THE_REST:
            minus = self._workspace.groups.find(OTHERS, first=group) or None
        chosen: dict[str, Any] = {}
        if scene := self._scene:
            unit = scene.surface.unit
            chosen[f"sigma_{unit}"] = self._sigmas.get((unit, scene.sigma))
            chosen["threshold_deg_per_s"] = self._thresholds.get(scene.detector)
        return Selection(group, minus, **chosen)

    def show_colours(self, viewers: Sequence[Viewer]) -> None:
        """Those of their marks on the picture."""
        own = {each.trace.participant: each.colour for each in viewers}
        for item in self._items():
            item.setIcon(_swatch(own.get(item.text())))

    def choose(self, names: Collection[str]) -> None:
        self._highlight(names)
        for item in self.list.selectedItems()[:1]:
            self.list.scrollToItem(item)
        self._follow_list()

    def _keep_sigma(self) -> None:
        if scene := self._scene:
            self._sigmas[scene.surface.unit, scene.sigma] = self.sigma.value
            self.changed.emit()

    def _keep_threshold(self) -> None:
        if scene := self._scene:
            self._thresholds[scene.detector] = self.threshold.value
            if not self.by_speed.isChecked():
                del self._thresholds[scene.detector]
            self.threshold.setVisible(self.by_speed.isChecked())
            self.changed.emit()

    def _forget_sliders(self) -> None:
        self._sigmas.clear()
        self._thresholds.clear()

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
            self._highlight(self.group.group or ())
        self.changed.emit()

    def _follow_list(self) -> None:
        self.group.setCurrentText(CHOSEN if self._chosen() else EVERYONE)
        self.changed.emit()


@cache
def _swatch(colour: str | None) -> QIcon:
    """With a rim, so that white shows too. Without a colour it is an empty ring."""
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(128, 128, 128, 150), 3))
        painter.setBrush(QColor(colour or "transparent"))
        painter.drawEllipse(8, 8, 32, 32)
    swatch = QIcon(picture)
    swatch.addPixmap(picture, QIcon.Mode.Selected)  # or it would be tinted
    return swatch
