"""Drawing and reshaping regions with the mouse, flat or from inside."""

from itertools import count

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from .....capture.geometry.sphere import wrap_lon_deg
from .....capture.study.annotations import annotations
from .....capture.study.regions import Region
from .....capture.surfaces.sphere_shapes import great_circle_line_deg
from .....model.attention.marks import COLOURS, Line, Mark, Spots, region_marks
from .....model.attention.regions import Point, area_of, box_between, moved
from ....state.workspace import Workspace
from ...widgets.basics import Choice, tool
from ...widgets.stimulus_view import StimulusView

GRIP_REACH_PX = 9


class RegionEditor(QObject):
    """Takes the view's mouse events when they concern a region, and leaves it the others."""

    changed = Signal()  # what is drawn
    reloaded = Signal()  # what is stored, or which one is selected
    created = Signal()

    def __init__(self, view: StimulusView, workspace: Workspace) -> None:
        super().__init__(view)
        self._view, self._workspace = view, workspace
        self.regions: dict[str, Region] = {}
        self.selected: Region | None = None
        self._draft: Region | None = None  # under the mouse, and not stored yet
        self._grip: int | None = None  # which of its points is held; None for all of it
        self._corners: list[Point] = []  # of a polygon in the making
        self._pressed_at, self._pressed_with = QPointF(), "select"
        self._start = self._cursor = (0.0, 0.0)  # the cursor's longitude runs on across the seam
        self.tools = Choice(
            {
                "select": tool(
                    "cursor-default-outline", "Select a region, then drag it or its grips"
                ),
                "circle": tool("circle-outline", "Draw a circle: drag from its centre"),
                "box": tool("rectangle-outline", "Draw a box: drag from corner to corner"),
                "polygon": tool(
                    "vector-polygon", "Draw a polygon: click its corners, double-click the last"
                ),
            }
        )
        self.tools.changed.connect(self._change_tool)
        view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        view.installEventFilter(self)
        workspace.annotated.connect(self.reload)

    def reload(self) -> None:
        stored = annotations(self._workspace.study, Region)
        self.regions = {
            each.id: each for each in stored if each.stimulus == self._workspace.stimulus
        }
        self._draft, self._corners = None, []
        self.select(self.selected.id if self.selected else None)

    def select(self, region_id: str | None) -> None:
        self.selected = self.regions.get(region_id or "")
        self.reloaded.emit()
        self.changed.emit()

    def delete(self) -> None:
        if self.selected:
            self._workspace.annotate("region removal", remove=[self.selected])

    def marks(self) -> list[Mark]:
        active = self._draft or self.selected
        shown = self.regions | ({active.id: active} if active else {})
        marks = [mark for each in shown.values() for mark in region_marks(each)]
        grips = np.array(self._corners or (active.points_deg if active else []))
        if self._corners:
            marks.append(Line(great_circle_line_deg(np.array([*grips, self._cursor])), "#ffffff"))
        if len(grips):
            marks.append(Spots(grips, np.full(len(grips), 4.5), "#ffffff"))
        return marks

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._press_key(event.key())
        if not isinstance(event, QMouseEvent):
            return False
        if event.type() == QEvent.Type.MouseMove:
            return self._move(event.position())
        if event.button() != Qt.MouseButton.LeftButton:
            return False
        if event.type() == QEvent.Type.MouseButtonRelease:
            return self._release(event.position())
        return self._press(event.position())

    def _press(self, position: QPointF) -> bool:
        shape, selected = self.tools.value, self.selected
        self._pressed_at, self._pressed_with = position, shape
        self._start = self._cursor = self._view.point_at(position)
        if shape == "polygon":
            if not any(self._is_at(position, corner) for corner in self._corners):
                self._corners.append(self._start)
            else:  # a double click, or back at the first corner
                self._close_polygon()
        elif shape != "select":
            self._draft, self._grip = self._new_region(shape, [self._start] * 2), 1
        else:
            points = selected.points_deg if selected else ()
            self._grip = next((i for i, p in enumerate(points) if self._is_at(position, p)), None)
            if not selected or (self._grip is None and not self._holds(selected)):
                return False
            if selected.shape == "circle" and self._grip == 0:
                self._grip = None
            self._draft = selected
        self.changed.emit()
        return True

    def _move(self, position: QPointF) -> bool:
        if not (self._draft or self._corners):
            return False
        lon_deg, lat_deg = self._view.point_at(position)
        if self._view.viewpoint.inside:
            lon_deg = self._cursor[0] + float(wrap_lon_deg(lon_deg - self._cursor[0]))
        self._cursor = (lon_deg, lat_deg)
        if self._draft:
            self._draft = self._dragged(self.regions.get(self._draft.id, self._draft))
        self.changed.emit()
        return True

    def _dragged(self, region: Region) -> Region:
        if self._grip is None:
            return moved(region, self._start, self._cursor)
        if region.shape != "box":
            points = list(region.points_deg)
            points[self._grip] = self._cursor
            return region.changed(points_deg=points)
        if region.id not in self.regions:
            return region.changed(points_deg=box_between(self._start, self._cursor))
        (left, _), (right, _) = region.points_deg
        towards_other_deg = (right - left) % 360 * (-1 if self._grip else 1)
        other = (self._start[0] + towards_other_deg, region.points_deg[1 - self._grip][1])
        return region.changed(points_deg=box_between(other, self._cursor))

    def _release(self, position: QPointF) -> bool:
        draft, self._draft = self._draft, None
        was_click = QLineF(position, self._pressed_at).length() < 4
        if draft and not was_click:
            self._store(draft)
        elif was_click and self._pressed_with == "select":
            self.select(
                next(
                    (id_ for id_, each in reversed(self.regions.items()) if self._holds(each)), None
                )
            )
        self.changed.emit()
        return draft is not None

    def _press_key(self, key: int) -> bool:
        if key == Qt.Key.Key_Escape:
            self.tools.choose("select")
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._close_polygon()
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete()
        else:
            return False
        return True

    def _close_polygon(self) -> None:
        if len(self._corners) >= 3:
            self._store(self._new_region("polygon", self._corners))

    def _new_region(self, shape: str, points: list[Point]) -> Region:
        taken = {each.name for each in self.regions.values()}
        name = next(name for number in count(1) if (name := f"Region {number}") not in taken)
        colour = COLOURS[len(self.regions) % len(COLOURS)]
        stimulus = self._workspace.stimulus
        return Region(stimulus=stimulus, name=name, shape=shape, points_deg=points, colour=colour)

    def _store(self, region: Region) -> None:
        is_new, self.selected = region.id not in self.regions, region
        self._workspace.annotate("new region" if is_new else "region change", [region])
        if is_new:
            self.tools.choose("select")
            self.created.emit()

    def _change_tool(self, name: str) -> None:
        self._draft, self._corners = None, []
        self._view.setCursor(
            Qt.CursorShape.ArrowCursor if name == "select" else Qt.CursorShape.CrossCursor
        )
        self.changed.emit()

    def _holds(self, region: Region) -> bool:
        return bool(area_of(region).contains(np.array([self._start]))[0])

    def _is_at(self, position: QPointF, point: Point) -> bool:
        return QLineF(position, self._view.position_of(point)).length() < GRIP_REACH_PX
