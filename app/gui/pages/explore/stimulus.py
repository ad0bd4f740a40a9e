"""One stimulus at a time, beside its viewers, regions and notes."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QTabWidget

from .....model.attention.overlays import Overlay
from .....model.attention.scenes import Scene
from .....model.attention.selection import Selection
from ....reports.kinds import TIDY_TABLES
from ...shell import Shell
from ...widgets.basics import Action, card, column, menu_button, row
from ...widgets.stimulus_list import StimulusList
from ..page import Page
from .exports import (
    export_contrast,
    export_figure,
    export_replay,
    export_tidy_table,
)
from .notes_panel import NotesPanel
from .regions_panel import RegionsPanel
from .stage import Stage
from .viewers_panel import ViewersPanel


class StimulusTab(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.scene: Scene | None = None  # with its traces in memory, so that threads can use it
        exports: dict[str, Action] = {
            "Figure…": lambda: export_figure(shell, self.stage),
            "Replay…": lambda: export_replay(shell, self.stage),
            "Region table…": lambda: self.regions.export_table(),
            "Test of the two groups…": lambda: export_contrast(shell, self.selection()),
            "Report…": shell.actions.write_report,
        }
        self.export = menu_button("Export", "export", exports)
        self.tables = self.export.menu().addMenu("Tidy table, for R or JASP")
        for name, title in TIDY_TABLES.items():
            self.tables.addAction(f"{title}…", partial(self._export_table, name))
        self.stage: Stage = Stage(self.workspace)
        self.strip = StimulusList(self.workspace, shell.thumbnails, strip=True)
        self.viewers = ViewersPanel(self.workspace)
        self.regions: RegionsPanel = RegionsPanel(shell, self.stage.editor)
        self.notes = NotesPanel(self.workspace, self.stage.timeline)
        self.panels = QTabWidget()
        self.panels.addTab(self.viewers, "Viewers")
        self.panels.addTab(self.regions, "Regions")
        self.panels.addTab(self.notes, "Notes")
        centre = column((self.stage, 1), self.strip, spacing=4)
        side = column((card(self.panels, width=300), 1), self.export)
        side.setContentsMargins(0, 0, 0, 8)
        self.setLayout(row((centre, 1), side, spacing=12))
        self.setContentsMargins(0, 8, 0, 0)

        self.workspace.run_offered.connect(self.invalidate)
        self.workspace.selected.connect(self._follow_stimulus)
        self.viewers.changed.connect(self._follow_selection)
        self.stage.opened.connect(self._follow_selection)
        self.stage.timeline.window_changed.connect(self._follow_selection)
        self.stage.editor.created.connect(self._show_new_region)

    def refresh(self) -> None:
        self.viewers.refresh()
        self.regions.refresh()
        self.strip.refresh()
        self._load_stimulus()

    def selection(self) -> Selection:
        line = self.stage.timeline
        return replace(self.viewers.selection(), start_s=line.start_s, end_s=line.end_s)

    def _export_table(self, name: str) -> None:
        export_tidy_table(self.shell, name, self.selection())

    def _follow_stimulus(self) -> None:
        if self.isVisible():
            self._load_stimulus()
        else:
            self.invalidate()

    def _load_stimulus(self) -> None:
        self.scene = scene = self.workspace.scene_in_memory()
        self.stage.open(Overlay(scene) if scene else None)
        self.export.setEnabled(self.workspace.scene is not None)
        if scene:
            self.viewers.suit(scene)
        self.regions.measure(None, self.selection())
        self.stage.editor.reload()
        self.notes.reload()

    def _follow_selection(self) -> None:
        if scene := self.scene:
            selection = self.selection()
            self.notes.offer_viewers(selection.group or scene.by_person())
            self.regions.measure(scene, selection)
            self.stage.show_overlay(overlay := Overlay(scene, selection))
            self.viewers.show_colours(overlay.viewers)

    def _show_new_region(self) -> None:
        self.stage.layers["regions"].setChecked(True)
        self.panels.setCurrentWidget(self.regions)
        self.regions.offer_renaming()
