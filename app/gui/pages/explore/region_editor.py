"""Drawing and reshaping regions with the mouse, flat or from inside.

On a video, a change is one of the keyframe at the time on show.
"""

from itertools import count

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from .....capture.arrays import Array
from .....capture.geometry.sphere import wrap_lon_deg
from .....capture.study.annotations import annotations
from .....capture.study.regions import SAME_TIME_S, Region
from .....model.attention.marks import COLOURS, Line, Mark, Spots, region_marks
from ....jobs.background import Newest
from ....state.workspace import Workspace
from ...widgets.stimulus_view import StimulusView
from ...widgets.timeline import Timeline
from .drawing_tools import drawing_tools

Point = tuple[float, float]

WIDEST_BOX_DEG = 359.99
GRIP_REACH_PX = 9


class RegionEditor(QObject):
    """Takes the view's mouse events when they concern a region, and leaves it the others."""

    changed = Signal()  # what is drawn
    reloaded = Signal()  # what is stored, or which one is selected
    created = Signal()

    def __init__(self, view: StimulusView, timeline: Timeline, workspace: Workspace) -> None:
        super().__init__(view)
        self._view, self.timeline, self._workspace = view, timeline, workspace
        self.time_s: float | None = None  # of the frame on show; None on a still
        self.regions: dict[str, Region] = {}
        self.selected: Region | None = None
        self._draft: Region | None = None  # under the mouse, and not stored yet
        self._grip: int | None = None  # which of its points is held; None for all of it
        self._corners: list[Point] = []  # of a polygon in the making
        self._pressed_at, self._pressed_with = QPointF(), "select"
        self._start = self._cursor = (0.0, 0.0)  # the cursor's longitude runs on across the seam
        self.tools, self._outliner = drawing_tools(), Newest(self)
        self.tools.changed.connect(self._change_tool)
        view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        view.installEventFilter(self)
        workspace.annotated.connect(self.reload)
        for each in (workspace.selected, workspace.releasing):
            each.connect(self._outliner.drop)

    def reload(self) -> None:
        stored = annotations(self._workspace.study, Region)
        self.regions = {
            each.id: each for each in stored if each.stimulus == self._workspace.stimulus
        }
        self._draft, self._corners = None, []
        self.select(self.selected.id if self.selected else None)

    def select(self, region_id: str | None) -> None:
        self.selected = self.regions.get(region_id or "")
        stimulus = self._workspace.stimuli.get(self._workspace.stimulus)
        keyframes = (
            self.selected.keyframes if self.selected and stimulus and stimulus.is_moving else ()
        )
        self.timeline.keyframes_s = [each.time_s for each in keyframes]
        self.timeline.track.update()
        self.reloaded.emit()
        self.changed.emit()

    def delete(self) -> None:
        if self.selected:
            self._workspace.annotate(f"removal of {self.selected.name}", remove=[self.selected])

    def keyframe_on_show(self) -> float | None:
        """The time of the selected region's keyframe at which the replay stands."""
        now_s = self.timeline.time_s
        if now_s is None:
            return None
        return next((t for t in self.timeline.keyframes_s if abs(t - now_s) <= SAME_TIME_S), None)

    def delete_keyframe(self) -> None:
        if self.selected and (time_s := self.keyframe_on_show()) is not None:
            self._workspace.annotate("keyframe removal", [self.selected.without_keyframe(time_s)])

    def marks(self) -> list[Mark]:
        active, surface = self._draft or self.selected, self._view.surface
        shown = self.regions | ({active.id: active} if active else {})
        marks = [m for each in shown.values() for m in region_marks(each, surface, self._now_s)]
        grips = np.array(self._corners or (self._points_of(active) if active else []))
        if self._corners:
            marks.append(Line(surface.line_through(np.array([*grips, self._cursor])), "#ffffff"))
        if len(grips):
            marks.append(Spots(grips, np.full(len(grips), 4.5), "#ffffff"))
        return marks

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._press_key(event.key())
        if not isinstance(event, QMouseEvent) or self._view.pixels is None:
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
            shape = "circle" if shape == "outline" else shape  # which the object lies within
            self._draft, self._grip = self._new_region(shape, [self._start] * 2, self._now_s), 1
        else:
            points = self._points_of(selected).tolist() if selected else []
            self._grip = next((i for i, p in enumerate(points) if self._is_at(position, p)), None)
            if not selected or (self._grip is None and not self._holds(selected)):
                return False
            if selected.shape == "circle" and self._grip == 0:
                self._grip = None
            self._draft = selected
        self._hold_the_frame()
        self.changed.emit()
        return True

    def _move(self, position: QPointF) -> bool:
        if not (self._draft or self._corners):
            return False
        x, y = self._view.point_at(position)
        if self._view.camera():
            x = self._cursor[0] + float(wrap_lon_deg(x - self._cursor[0]))
        self._cursor = (x, y)
        if self._draft:
            region = self.regions.get(self._draft.id, self._draft)
            self._draft = region.with_keyframe(self._now_s, self._dragged(region))
        self.changed.emit()
        return True

    def _dragged(self, region: Region) -> Array:
        surface, points = self._view.surface, self._points_of(region)
        if self._grip is None:
            start, end = np.array(self._start), np.array(self._cursor)
            return surface.dragged(region.shape, points, start, end)
        if region.shape != "box":
            points[self._grip] = self._cursor
            return points
        if region.id not in self.regions:
            return self._box_between(self._start, self._cursor)
        held, other = points[self._grip], points[1 - self._grip]
        if surface.surrounds:  # to the same turn of longitude as the cursor
            width_deg = (points[1, 0] - points[0, 0]) % 360
            held_deg = self._start[0] + wrap_lon_deg(held[0] - self._start[0])
            other[0] = held_deg - width_deg if self._grip else held_deg + width_deg
        return self._box_between(tuple(other), self._cursor)

    def _box_between(self, one: Point, other: Point) -> Array:
        """Its top left and bottom right corners, which so stay the same ones in each keyframe."""
        (left, low), (right, high) = np.sort([one, other], axis=0)
        if self._view.surface.surrounds:
            return np.array([(left, high), (min(right, left + WIDEST_BOX_DEG), low)])
        return np.array([(left, low), (right, high)])

    def _release(self, position: QPointF) -> bool:
        draft, self._draft = self._draft, None
        was_click = QLineF(position, self._pressed_at).length() < 4
        if draft and self._pressed_with == "outline":
            self._outline(None if was_click else self._cursor)
        elif draft and not was_click:
            self._store(draft)
        elif was_click and self._pressed_with == "select":
            self.select(
                next(
                    (id_ for id_, each in reversed(self.regions.items()) if self._holds(each)), None
                )
            )
        self.changed.emit()
        return draft is not None

    def _outline(self, rim: Point | None) -> None:
        """Of the object at the press, which reaches no farther than `rim`."""
        pixels, surface, centre = self._view.pixels, self._view.surface, np.array(self._start)
        within = rim and float(np.linalg.norm(surface.to_offsets(centre, np.array(rim))))
        time_s = self._now_s

        def propose() -> Array:
            from .....model.annotation.outlines import outline_at  # it loads OpenCV

            assert pixels is not None
            return outline_at(pixels, surface, centre, within)

        def take(corners: Array) -> None:
            self._store(self._new_region("polygon", corners.tolist(), time_s))

        self._outliner.submit(propose, take)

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
            self._store(self._new_region("polygon", self._corners, self._now_s))

    def _new_region(self, shape: str, points: list[Point], time_s: float) -> Region:
        taken = {each.name for each in self.regions.values()}
        name = next(name for number in count(1) if (name := f"Region {number}") not in taken)
        colour = COLOURS[len(self.regions) % len(COLOURS)]
        return Region(
            stimulus=self._workspace.stimulus,
            name=name,
            shape=shape,
            unit=self._view.surface.unit,
            keyframes=[(time_s, points)],
            colour=colour,
        )

    def _store(self, region: Region) -> None:
        is_new, self.selected = region.id not in self.regions, region
        change = (
            f"change of {region.name}"
            if self.time_s is None
            else f"keyframe of {region.name} at {self.time_s:.2f} s"
        )
        self._workspace.annotate("new region" if is_new else change, [region])
        if is_new:
            self.tools.choose("select")
            self.created.emit()

    def _change_tool(self, name: str) -> None:
        self._draft, self._corners = None, []
        self._view.setCursor(
            Qt.CursorShape.ArrowCursor if name == "select" else Qt.CursorShape.CrossCursor
        )
        self.changed.emit()

    def _hold_the_frame(self) -> None:
        """An edit is of the frame on show, so the replay stops there."""
        if self.time_s is not None:
            self.timeline.pause()
            self.timeline.seek(self.time_s)

    @property
    def _now_s(self) -> float:
        return self.time_s or 0.0

    def _points_of(self, region: Region) -> Array:
        return region.points_at(self._now_s, self._view.surface)

    def _holds(self, region: Region) -> bool:
        area = region.area_at(self._now_s, self._view.surface)
        return bool(area.contains(np.array([self._start]))[0])

    def _is_at(self, position: QPointF, point: Point) -> bool:
        return QLineF(position, self._view.position_of(point)).length() < GRIP_REACH_PX
