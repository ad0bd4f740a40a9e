"""The page's three tabs."""

from PySide6.QtWidgets import QTabWidget

from .....capture.study.results import progress
from ...shell import Shell
from ...widgets.basics import column, label, row, widget_of
from ..page import Page, SignalSwitch, no_trials_hint
from .findings import FindingsTab
from .quality import QualityTab
from .stimulus import StimulusTab


class ExplorePage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.stimulus, self.findings = StimulusTab(shell), FindingsTab(shell)
        self.quality = QualityTab(shell)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.stimulus, "Stimulus")
        self.tabs.addTab(self.findings, "Findings")
        self.tabs.addTab(self.quality, "Quality")
        self._simulated = label("Simulated viewers", "badge")
        self.tabs.setCornerWidget(widget_of(row(SignalSwitch(shell), self._simulated)))
        self._hint = no_trials_hint(shell, "see where they looked")
        self.quality.trial_wanted.connect(self._show_trial)
        self.setLayout(column(self.tabs, self._hint))
        self.setContentsMargins(16, 8, 16, 8)

    def refresh(self) -> None:
        workspace = self.workspace
        has_content = bool(
            workspace.scenes
            or any(each.is_moving for each in workspace.stimuli.values())  # they can be played
            or progress(workspace.study)  # excluded trials can be included again
        )
        self.tabs.setVisible(has_content)
        self._hint.setVisible(not has_content)
        self._simulated.setVisible(any(each.simulated for each in self.workspace.scenes.values()))

    def _show_trial(self, participant: str, stimulus: str) -> None:
        self.tabs.setCurrentWidget(self.stimulus)
        self.workspace.select(stimulus)
        self.stimulus.viewers.choose([participant])
