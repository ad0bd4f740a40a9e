"""One stimulus with its heat map, scanpaths, replay and regions."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QTabWidget

from .....capture.arrays import Array
from .....capture.stimuli.clip import Clip
from .....model.attention.clip_scenes import AnyScene, ClipScene
from .....model.attention.fixations import Detector
from .....model.attention.marks import Viewer
from .....model.attention.overlays import (
    LAYERS_ONLY_FOR,
    MOMENT_S,
    AnyOverlay,
    ClipOverlay,
    PanoramaOverlay,
    overlay_of,
)
from .....model.attention.scenes import Scene
from .....model.attention.selection import Selection
from ....cli.selection import selection_flags
from ....jobs.background import Newest
from ....reports.kinds import FIGURE_KINDS, TABLE_KINDS
from ...shell import Shell
from ...widgets.basics import (
    STRETCH,
    Choice,
    card,
    column,
    label,
    menu_button,
    row,
    shrinking,
    tool,
)
from ...widgets.clip_player import ClipPlayer
from ...widgets.legend import Legend
from ...widgets.stimulus_list import StimulusList
from ...widgets.stimulus_view import Heat, StimulusView
from ...widgets.timeline import Timeline
from ...widgets.view_switch import view_switch
from ..page import Page
from .notes_panel import NotesPanel
from .region_editor import RegionEditor
from .regions_panel import RegionsPanel
from .viewers_panel import ViewersPanel


class StimulusTab(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.scene: AnyScene | None = None  # with its traces in memory, so that threads can use it
        self._overlay: AnyOverlay | None = None
        self.player = ClipPlayer(self)
        self._mapper, self._is_map_stale = Newest(self), False
        self.view, self.legend, self.timeline = StimulusView(), Legend(), Timeline()
        self.strip = StimulusList(self.workspace, shell.thumbnails, strip=True)
        self.editor = RegionEditor(self.view, self.workspace)
        self.viewers = ViewersPanel(self.workspace)
        self.regions = RegionsPanel(shell, self.editor)
        self.notes = NotesPanel(self.workspace, self.timeline)
        self._name = shrinking(label(role="muted"))
        ride = tool(
            "head-outline", "Ride along in the first chosen viewer's head", text="Ride along"
        )
        self.mode = view_switch(self.view.viewpoint, ride=ride)
        self.channel = Choice(
            {
                "colour": tool("movie-outline", "What the viewers saw", text="Colour"),
                "depth": tool("cube-outline", "The clip's depth, if it has any", text="Depth"),
            }
        )
        self.channel.hide()  # until there are clips
        self.layers = {
            "heat": tool("blur", "Heat map", checked=True),
            "gaze": tool("eye-outline", "Gaze points, in a replay", checked=True),
            "trails": tool("vector-curve", "Trails", checked=False),
            "fixations": tool(
                "scatter-plot-outline", "Fixations, sized by duration", checked=False
            ),
            "saccades": tool("ray-start-arrow", "Saccades", checked=False),
            "views": tool("crop-free", "View outlines, in a replay", checked=False),
            "regions": tool("shape-outline", "Regions", checked=True),
        }
        exports = {
            "Figure…": self._export_figure,
            "Replay…": self._export_replay,
            "Region table…": self._export_regions,
            "Report…": shell.actions.write_report,
        }
        self.export = menu_button("Export", "export", exports)
        self.panels = QTabWidget()
        for name, panel in (
            ("Viewers", self.viewers),
            ("Regions", self.regions),
            ("Notes", self.notes),
        ):
            self.panels.addTab(panel, name)
        tools = row(
            self.mode,
            self.channel,
            STRETCH,
            row(*self.layers.values(), spacing=2),
            STRETCH,
            self.editor.tools,
            self.export,
        )
        centre = column(
            tools,
            (self.view, 1),
            row((self._name, 1), self.legend),
            self.timeline,
            self.strip,
            spacing=4,
        )
        self.setLayout(row((centre, 1), card(self.panels, width=300), spacing=12))
        self.setContentsMargins(0, 8, 0, 0)

        self.workspace.run_offered.connect(self.invalidate)
        self.workspace.selected.connect(self._follow_stimulus)
        self.legend.opacity_changed.connect(self.view.set_heat_opacity)
        self.viewers.changed.connect(self._follow_selection)
        self.timeline.window_changed.connect(self._follow_selection)
        self.timeline.moved.connect(self._draw_marks)
        self.editor.changed.connect(self._draw_marks)
        self.editor.created.connect(self._show_new_region)
        self.mode.changed.connect(self._draw_marks)
        self.channel.changed.connect(self._load_stimulus)
        self.player.arrived.connect(self._show_frame)
        for each in self.layers.values():
            each.toggled.connect(self._follow_selection)

    def refresh(self) -> None:
        kind, has_clips = self.workspace.kind, self.workspace.has_clips
        for name, each in self.layers.items():
            each.setVisible(LAYERS_ONLY_FOR.get(name, kind) == kind)
        if has_clips:
            self.mode.choose("flat")
            self.editor.tools.choose("select")
        self.channel.setVisible(has_clips)
        self.mode.setVisible(not has_clips)
        self.editor.tools.setVisible(not has_clips)
        self.panels.setTabVisible(self.panels.indexOf(self.regions), not has_clips)
        for item in self.export.menu().actions():
            item.setVisible(not (has_clips and item.text().startswith("Region")))
        self.viewers.refresh()
        self.regions.refresh()
        self.strip.refresh()
        self._load_stimulus()

    def _follow_stimulus(self) -> None:
        if self.isVisible():
            self._load_stimulus()
        else:
            self.invalidate()

    def selection(self) -> Selection:
        line = self.timeline
        return replace(self.viewers.selection(), start_s=line.start_s, end_s=line.end_s)

    def _load_stimulus(self) -> None:
        stimulus, scene = self.workspace.stimuli.get(self.workspace.stimulus), self.workspace.scene
        if stimulus and not scene and self.workspace.has_clips:
            screen = self.workspace.study.protocol.screen
            scene = ClipScene(Clip(stimulus.path), stimulus.fingerprint, list, Detector(), screen)
        self.scene = scene.in_memory() if scene else None
        self._overlay = overlay_of(self.scene) if self.scene else None
        self._mapper.drop()
        self._open_clip()
        if not self.player.reel:
            self.view.show_file(stimulus.path if stimulus else None)
        self.view.show_heat()
        self.view.show_marks([])
        self.timeline.set_duration(self._overlay.duration_s() if self._overlay else 1)
        self.legend.setVisible(self.workspace.scene is not None)
        self.viewers.suit(self.scene.traces() if self.scene else [])
        self.editor.reload()
        self.notes.reload()
        self._follow_selection()

    def _open_clip(self) -> None:
        clip = self.scene.clip if isinstance(self.scene, ClipScene) else None
        has_depth = bool(clip and clip.has_depth)
        self.channel.buttons["depth"].setEnabled(has_depth)
        if not has_depth:
            self.channel.choose("colour")
        self.player.open(clip, depth=self.channel.value == "depth")

    def _follow_selection(self) -> None:
        scene, selection = self.scene, self.selection()
        self._overlay = overlay_of(scene, selection) if scene else None
        about = self._overlay.describe() if self._overlay else "no trials count for it"
        self._name.setText(f"{self.workspace.stimulus}: {about}")
        everyone = {trace.participant for trace in scene.traces()} if scene else set()
        self.notes.offer_viewers(selection.group or everyone)
        self.regions.measure(scene if isinstance(scene, Scene) else None, selection)
        self._draw_marks()
        self._is_map_stale = True
        self._map_if_idle()

    def _map_if_idle(self) -> None:
        """While a slider moves, each finished map is shown and the next starts from the latest."""
        overlay = self._overlay
        if not overlay or not self.layers["heat"].isChecked():
            self._mapper.drop()
            self.view.show_heat()
        elif self.player.reel and self._is_replaying():
            self._mapper.drop()  # each frame brings its own map
        elif self._is_map_stale and not self._mapper.is_busy:
            self._is_map_stale = False
            self._mapper.submit(overlay.map, lambda each: self._show_map(each, overlay.is_signed))

    def _show_map(self, density: Array, is_signed: bool) -> None:
        peak = float(np.abs(density).max())
        self.view.show_heat(*[Heat(density / (peak or 1), is_signed)] * bool(self.workspace.scene))
        self.legend.show_scale(peak, ("Second group", "First group") if is_signed else None)
        self._map_if_idle()

    def _shown_layers(self) -> list[str]:
        return [n for n, each in self.layers.items() if each.isChecked() and not each.isHidden()]

    def _rider(self) -> Viewer | None:
        overlay = self._overlay
        is_riding = self.mode.value == "ride"
        viewers = overlay.viewers if is_riding and isinstance(overlay, PanoramaOverlay) else []
        return next(iter(viewers), None)

    def _draw_marks(self) -> None:
        line, layers, rider = self.timeline, self._shown_layers(), self._rider()
        overlay = self._overlay
        if isinstance(overlay, ClipOverlay):  # its marks wait for their frame
            self.player.seek(overlay.middle_s if line.time_s is None else line.time_s)
            return
        layers += ["trails"] * (line.time_s is not None)
        marks = overlay.marks(layers, line.time_s) if overlay else []
        if rider and (facing_deg := rider.facing_deg(line.time_s or line.start_s)) is not None:
            self.view.viewpoint.look_at(*facing_deg)
        self.view.show_captions(*([f"Riding with {rider.trace.participant}"] if rider else []))
        self.view.show_marks(marks + (self.editor.marks() if "regions" in layers else []))

    def _show_frame(self) -> None:
        overlay, frame, reel = self._overlay, self.player.frame, self.player.reel
        if not (overlay and frame and reel):
            return
        layers, time_s = self._shown_layers(), frame.time_s if self._is_replaying() else None
        self.view.show_pixels(frame.pixels, overlay.sheet)
        self.view.show_marks(overlay.marks(layers, time_s))
        is_summary = time_s is None and self.workspace.scene is not None
        captions = [f"All gaze, over the frame at {frame.time_s:.1f} s"] * is_summary
        if self.channel.value == "depth":
            captions += ["White {:.1f} m, dark {:.1f} m, blue unknown".format(*reel.depth_range_m)]
        self.view.show_captions(*captions)
        if time_s is None:
            self._map_if_idle()
        elif "heat" in layers:
            self._is_map_stale = True
            self._show_map(overlay.map(time_s), overlay.is_signed)

    def _is_replaying(self) -> bool:
        return self.timeline.time_s is not None

    def _show_new_region(self) -> None:
        self.layers["regions"].setChecked(True)
        self.panels.setCurrentWidget(self.regions)
        self.regions.offer_renaming()

    def _arguments(self, selection: Selection, *more_layers: str) -> list[object]:
        """What is on the screen, as flags."""
        return [
            *selection_flags(selection),
            f"--stimulus={self.workspace.stimulus}",
            f"--opacity={self.view.heat_opacity}",
            *(f"--layer={name}" for name in [*self._shown_layers(), *more_layers] or ["none"]),
        ]

    def _export_figure(self) -> None:
        selection = self.selection()
        if self._is_replaying() and (frame := self.player.frame):
            selection = replace(selection, start_s=frame.time_s, end_s=frame.time_s + MOMENT_S)
        if out := self.shell.ask_new_file(
            "Save the figure", f"{self.workspace.stimulus} map", FIGURE_KINDS
        ):
            self.shell.write(out, ["figures", *self._arguments(selection), "--kind=map"], "Figure")

    def _export_replay(self) -> None:
        if out := self.shell.ask_new_file(
            "Save the replay", f"{self.workspace.stimulus} replay", {".mp4": "MP4"}
        ):
            options = self._arguments(self.selection(), *["trails"] * (not self.player.reel))
            options += [f"--ride={rider.trace.participant}"] if (rider := self._rider()) else []
            options += ["--depth"] * (self.channel.value == "depth")
            self.shell.write(out, ["replay", *options, f"--speed={self.timeline.speed}"], "Replay")

    def _export_regions(self) -> None:
        if out := self.shell.ask_new_file("Save the region table", "regions", TABLE_KINDS):
            options = [*selection_flags(self.selection()), *self.regions.model_flags()]
            self.shell.write(out, ["regions", *options], "Regions")
