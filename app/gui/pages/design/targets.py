"""The Targets tab: a search's regions, drawn before anyone is recorded."""

from PySide6.QtWidgets import QLineEdit

from .....capture.study.annotations import annotations
from .....capture.study.regions import Region
from .....capture.wording import counted
from .....model.attention.overlays import Overlay
from .....model.attention.scenes import scene_without_trials
from ...shell import Shell
from ...widgets.basics import button, column, label, row, shrinking, tool
from ...widgets.stimulus_list import StimulusList
from ..explore.stage import Stage
from ..page import Page


class TargetsTab(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        remove = tool("delete-outline", "Remove the selected region (Delete)", text="Remove")
        self.stage = Stage(self.workspace, remove)
        self.strip = StimulusList(self.workspace, shell.thumbnails, strip=True)
        self.name = QLineEdit(placeholderText="Its name in the cue, such as the red door")
        self.next = button(
            "Next", "arrow-right", self._go_on, tip="The next stimulus without a region"
        )
        self.progress = shrinking(label(role="muted", wrap=True))
        for each in (*self.stage.layers.values(), self.stage.mode.buttons["ride"]):
            each.hide()
        self.stage.timeline.hide()  # until a video is selected
        naming = row((self.progress, 1), (self.name, 1), self.next)
        self.setLayout(column((self.stage, 1), naming, self.strip, spacing=6))
        editor = self.stage.editor
        remove.clicked.connect(editor.delete)
        editor.created.connect(self._offer_naming)
        editor.reloaded.connect(self._show_regions)
        self.name.editingFinished.connect(self._rename)
        self.name.returnPressed.connect(self._go_on)
        self.stage.opened.connect(self._show_stimulus)
        self.workspace.selected.connect(self.invalidate)

    def refresh(self) -> None:
        workspace, editor = self.workspace, self.stage.editor
        self.strip.refresh()
        if stimulus := workspace.stimuli.get(workspace.stimulus):
            self.stage.open(Overlay(scene_without_trials(workspace.study, stimulus, "head")))
            self.stage.layers["views"].hide()
            self.stage.layers["gaze"].hide()
            self.stage.timeline.setVisible(stimulus.is_moving)
            editor.reload()
            editor.select(next(iter(editor.regions), None))
            editor.tools.choose("select" if editor.regions else "circle")

    def _show_stimulus(self) -> None:
        if overlay := self.stage.overlay:
            self.stage.show_overlay(overlay)
            self.stage.about.setText(f"{overlay.scene.name}: its first region is its target.")

    def _lacking(self) -> list[str]:
        drawn = {each.stimulus for each in annotations(self.workspace.study, Region)}
        return [name for name in self.workspace.stimuli if name not in drawn]

    def _show_regions(self) -> None:
        selected, lacking = self.stage.editor.selected, self._lacking()
        self.name.setText(selected.name if selected else "")
        self.name.setEnabled(bool(selected))
        self.next.setEnabled(bool({*lacking} - {self.workspace.stimulus}))
        to_go = f"Drag over the target, and name it. {counted(len(lacking), 'stimulus')} to go."
        self.progress.setText(to_go if lacking else "Every stimulus has a region.")

    def _offer_naming(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _rename(self) -> None:
        region, name = self.stage.editor.selected, self.name.text().strip()
        if region and name and name != region.name:
            self.workspace.annotate("renaming", [region.changed(name=name)])

    def _go_on(self) -> None:
        self._rename()
        others = (name for name in self._lacking() if name != self.workspace.stimulus)
        self.workspace.select(next(others, ""))
