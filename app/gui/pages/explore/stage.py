"""The stimulus under its heat map and marks, with the controls of what is drawn."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from .....capture.stimuli.medium import Medium
from .....capture.surfaces.sphere import SPHERE
from .....model.attention.marks import MOST_NUMBERED, PATH_LAYERS, Viewer, key_to
from .....model.attention.overlays import REPLAY_REACH_S, Overlay
from ....jobs.background import Newest
from ....state.workspace import Workspace
from ...widgets.basics import STRETCH, column, label, row, shrinking, tool
from ...widgets.covers import true_cover
from ...widgets.legend import Legend
from ...widgets.medium_player import Cover, MediumPlayer
from ...widgets.stimulus_view import Heat, StimulusView
from ...widgets.timeline import Timeline
from ...widgets.view_switch import view_switch
from .region_editor import RegionEditor

LAYERS = {  # icon, tip, and whether it is on at first
    "heat": ("blur", "The heat map", True),
    "gaze": ("eye-outline", "Gaze points, in a replay", True),
    "trails": ("vector-curve", "Each viewer's path", False),
    "fixations": ("scatter-plot-outline", "Sized by duration, and numbered for few viewers", False),
    "saccades": ("ray-start-arrow", "The quick moves between fixations", False),
    "views": ("crop-free", "What each viewer had in view, in a replay", False),
    "clusters": ("select-compare", "Where the two groups differ significantly", True),
    "regions": ("shape-outline", "The regions' outlines and names", True),
}


class Stage(QWidget):
    """Frames, maps and marks are made on a thread, and shown together."""

    opened = Signal()  # the medium has been read, and the timeline has its length

    def __init__(self, workspace: Workspace, *more_tools: QWidget) -> None:
        super().__init__()
        self.overlay: Overlay | None = None
        self._medium: Medium | None = None
        self._tested: Overlay | None = None
        self._cover = Cover()
        self.player, self._opener, self._tester = MediumPlayer(self), Newest(self), Newest(self)
        self.view, self.legend, self.timeline = StimulusView(), Legend(), Timeline()
        self.editor = RegionEditor(self.view, self.timeline, workspace)
        self.about = shrinking(label(role="muted", wrap=True))
        self.mode = view_switch(self.view.viewpoint, can_ride=True)
        self.as_depth = tool("cube-outline", "The clip's depth", text="Depth", checked=False)
        self.layers = {
            name: tool(icon_name, tip, text=name.title(), checked=is_on)
            for name, (icon_name, tip, is_on) in LAYERS.items()
        }
        layers = row(*self.layers.values(), spacing=2)
        tools = row(self.mode, self.as_depth, STRETCH, layers, *more_tools)
        picture = row(self.editor.tools, (self.view, 1), spacing=4)
        below = row((self.about, 1), self.legend)
        self.setLayout(column(tools, (picture, 1), below, self.timeline, spacing=4))
        self.as_depth.hide()
        self.layers["clusters"].hide()

        workspace.releasing.connect(self._release)
        workspace.opened.connect(self.timeline.reset)
        self.legend.opacity_changed.connect(self.view.set_heat_opacity)
        self.player.arrived.connect(self._show_moment)
        self.editor.changed.connect(self._show_marks)
        self.timeline.moved.connect(self._seek)
        self.mode.changed.connect(self._seek)
        self.as_depth.clicked.connect(self._play)
        for each in self.layers.values():
            each.toggled.connect(self._follow_layers)
            each.setMinimumWidth(30)  # in a narrow window, their names give way
            each.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def open(self, overlay: Overlay | None) -> None:
        """Of another stimulus, or of one whose trials have changed."""
        before = self.overlay.scene.fingerprint if self.overlay else None
        if not overlay or overlay.scene.fingerprint != before:
            self.view.show_pixels(None, overlay.scene.surface if overlay else SPHERE)
        self.overlay, self._medium = overlay, None
        self.player.drop()
        self._opener.drop()
        self._tester.drop()
        self.view.show_heat()
        self.view.show_marks([])
        self.view.show_captions()
        self.view.show_key()
        if overlay:
            self.about.setText(overlay.scene.name)
            surface = overlay.scene.surface
            self.mode.setVisible(surface.surrounds)
            is_head = overlay.scene.signal == "head"
            self.layers["gaze"].setVisible(not is_head)
            self.layers["views"].setVisible(is_head and surface.surrounds)
            self.legend.setVisible(bool(overlay.scene.traces()))
            self._opener.submit(lambda: _read(overlay), lambda both: self._take_medium(*both))

    def show_overlay(self, overlay: Overlay) -> None:
        """Of the same scene, with another selection."""
        self.overlay = overlay
        self.layers["clusters"].setVisible(overlay.is_signed)
        self._follow_layers()

    def shown_layers(self, is_replay: bool) -> list[str]:
        """A replay of a still has trails, as nothing else moves in it."""
        names = [n for n, each in self.layers.items() if each.isChecked() and not each.isHidden()]
        if is_replay and self.overlay and not self.overlay.scene.is_moving:
            names.append("trails")
        return names

    def rider(self) -> Viewer | None:
        return self._cover.rider if self.mode.value == "ride" else None

    def _take_medium(self, medium: Medium, duration_s: float) -> None:
        self._medium = medium
        self.timeline.set_duration(duration_s or 1)
        self.as_depth.setVisible(medium.has_depth)
        self.as_depth.setChecked(self.as_depth.isChecked() and medium.has_depth)
        self.player.open(medium, depth=self.as_depth.isChecked())
        self.opened.emit()

    def _release(self) -> None:
        self.open(None)
        self.player.open(None)

    def _play(self) -> None:
        self.player.open(self._medium, depth=self.as_depth.isChecked())
        self._seek()

    def _follow_layers(self) -> None:
        """The map does not wait for the test of two groups: its clusters follow."""
        self._cover = Cover()
        self._tester.drop()
        if overlay := self.overlay:
            about, layers = "no trials count for it", [*map(self.shown_layers, (False, True))]
            if overlay.scene.traces():
                about = overlay.describe()
                if "clusters" in layers[0] and overlay is self._tested:
                    about += f". {overlay.describe_test()}"
                elif "clusters" in layers[0]:
                    about += ". Testing the difference…"
                    layers = [[name for name in each if name != "clusters"] for each in layers]
                    self._tester.submit(lambda: overlay.difference, self._show_clusters)
                self._cover = _moving(true_cover(overlay, *layers), overlay, layers[0])
            self.about.setText(f"{overlay.scene.name}: {about}")
        self._seek()

    def _show_clusters(self, _: object) -> None:
        self._tested = self.overlay
        self._follow_layers()

    def _seek(self) -> None:
        if self._medium:
            self.player.seek(self.timeline.time_s, self._cover, resting_s=self.resting_s)

    @property
    def resting_s(self) -> float:
        """The time of the frame outside a replay. A rider waits at the start."""
        line = self.timeline
        return line.start_s if self.rider() else (line.start_s + line.last_s) / 2

    def _show_moment(self) -> None:
        if not ((moment := self.player.moment) and (overlay := self.overlay)):
            return
        time_s = self.resting_s if moment.time_s is None else moment.time_s
        self.view.show_pixels(moment.frame.pixels, moment.surface)
        if (density := moment.maps[0]) is None:
            self.view.show_heat()
        else:
            ends = moment.covers[0].ends
            self.view.show_heat(heat := Heat.of(density, ends is not None))
            self.legend.show_scale(heat.peak, ends)
        captions = []
        if rider := self.rider():
            captions.append(self.view.viewpoint.ride_with(rider, time_s))
        elif overlay.scene.is_moving and moment.time_s is None and density is not None:
            captions.append(f"All attention, over the frame at {time_s:.1f} s")
        elif not overlay.scene.is_moving and moment.time_s is not None and density is not None:
            captions.append(f"Attention within {REPLAY_REACH_S:g} s of {time_s:.1f} s")
        if self.as_depth.isChecked() and (reel := self.player.reel):
            captions.append(
                "White {:.1f} m, dark {:.1f} m, blue unknown".format(*reel.depth_range_m)
            )
        self.view.show_captions(*captions)
        self.view.show_key(
            *_key(overlay, self.shown_layers(moment.time_s is not None), moment.time_s)
        )
        self.editor.time_s = time_s if overlay.scene.is_moving else None
        self._show_marks()

    def _show_marks(self) -> None:
        if moment := self.player.moment:
            regions = self.editor.marks() if self.layers["regions"].isChecked() else []
            self.view.show_marks([*moment.marks[0], *regions])


def _moving(cover: Cover, overlay: Overlay, layers: Sequence[str]) -> Cover:
    """In a replay, a still's map moves too."""
    if "heat" not in layers:
        return cover
    return replace(cover, map=lambda at: cover.map(at) if at is None else overlay.replay_map(at))


def _key(
    overlay: Overlay, layers: Sequence[str], time_s: float | None
) -> list[tuple[str, str | None]]:
    """Whose marks have which colour, if there are any."""
    has_points = time_s is not None and ("gaze" in layers or overlay.scene.signal == "head")
    if not (overlay.viewers and (has_points or PATH_LAYERS.intersection(layers))):
        return []
    entries: list[tuple[str, str | None]] = [*key_to(overlay.viewers).items()]
    entries = entries or [("Each viewer has their colour in the list.", None)]
    if "fixations" in layers and len(overlay.viewers) > MOST_NUMBERED:
        entries.append((f"Choose up to {MOST_NUMBERED} viewers to number their fixations.", None))
    return entries


def _read(overlay: Overlay) -> tuple[Medium, float]:
    """This checks the file, and scans all of a video."""
    medium = overlay.scene.medium
    _ = medium.has_depth
    return medium, overlay.duration_s
