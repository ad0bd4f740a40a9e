"""Every trial in a grid, with what the quality rules flag and what is excluded."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QLineEdit

from .....capture.study.annotations import annotations
from .....capture.study.exclusions import Exclusion, new_exclusions
from .....capture.study.quality_rules import QualityRules
from .....capture.study.results import progress
from .....capture.wording import counted
from .....model.attention.quality import TrialQuality, exclusions_by_rule, quality_rules
from ...shell import Shell
from ...widgets.basics import STRETCH, button, card, column, label, row
from ...widgets.settings_form import SettingsForm
from ..page import Page
from .quality_grid import QualityGrid, describe, key


class QualityTab(Page):
    trial_wanted = Signal(str, str)  # participant, stimulus

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.checked: list[TrialQuality] = []
        self._measured: object = None  # what `checked` was measured from
        self.grid, self.rules = QualityGrid(), SettingsForm(QualityRules())
        self.summary, self._details = label(), label(role="muted", wrap=True)
        self.reason = QLineEdit(placeholderText="The reason, which the report lists")
        self.reason_wanted = label("Give a reason first.", "problem")
        self.reason_wanted.hide()
        self.exclude = button("Exclude", "eye-off-outline", self._exclude)
        self.include = button("Include again", "eye-outline", self._include)
        self.exclude_flagged = button("Exclude all flagged", action=self._exclude_flagged)
        table = button("Table…", "export", self._export)
        side = column(
            card(self.rules, self.exclude_flagged, title="Rules", width=300),
            (
                card(
                    self.reason,
                    self.reason_wanted,
                    row(self.exclude, self.include),
                    self._details,
                    STRETCH,
                    title="Selection",
                    width=300,
                ),
                1,
            ),
        )
        centre = column(row(self.summary, STRETCH, key(), table), (card(self.grid), 1))
        self.setLayout(row((centre, 1), side, spacing=12))
        self.setContentsMargins(0, 8, 0, 8)
        self.rules.edited.connect(
            lambda: self.workspace.annotate("rule change", [self.rules.settings()])
        )
        self.workspace.annotated.connect(self.invalidate)
        self.grid.selectionModel().selectionChanged.connect(self._follow_selection)
        self.reason.textChanged.connect(self.reason_wanted.hide)
        self.reason.returnPressed.connect(self.exclude.click)
        self.grid.doubleClicked.connect(self._open_trial)
        self._follow_selection()

    def refresh(self) -> None:
        """Measuring reads every sample, so a change of exclusions alone does not repeat it."""
        study = self.workspace.study
        self.rules.suit(study.kinds)
        self.rules.show_settings(rules := quality_rules(study))
        source = (
            study.folder,
            rules,
            {who: each.complete for who, each in progress(study).items()},
        )
        if source == self._measured:
            self._show()
            return
        self.checked, self._measured = [], None
        self._show()
        self.summary.setText("Checking…")
        job = self.run_newest(["quality", study.folder], "Quality")
        job.succeeded.connect(lambda: self._take(job.last["quality"]["trials"], source))

    def _take(self, trials: list[dict[str, Any]], source: object) -> None:
        self.checked, self._measured = [TrialQuality(**each) for each in trials], source
        self._show()

    def _show(self) -> None:
        reasons = {
            each.trial_id: each.reason for each in annotations(self.workspace.study, Exclusion)
        }
        self.checked = [
            each
            if each.excluded == (why := reasons.get(each.trial_id))
            else replace(each, excluded=why)
            for each in self.checked
        ]
        people = [each.name for each in self.workspace.participants]
        self.grid.show_trials(people, list(self.workspace.stimuli), self.checked)
        flagged = [each for each in self.checked if each.flags]
        trials = counted(len(self.checked), "trial")
        self.summary.setText(f"{trials} · {len(flagged):,} flagged · {len(reasons):,} excluded")
        self.exclude_flagged.setEnabled(any(not each.excluded for each in flagged))
        self._follow_selection()

    def _follow_selection(self) -> None:
        chosen = self.grid.chosen()
        self.exclude.setEnabled(any(not each.excluded for each in chosen))
        self.include.setEnabled(any(each.excluded for each in chosen))
        advice = "Select cells, rows or columns. Double-click a trial to see it."
        several = f"{len(chosen):,} trials" if chosen else advice
        self._details.setText(describe(chosen[0]) if len(chosen) == 1 else several)

    def _exclude(self) -> None:
        if not (reason := self.reason.text().strip()):
            self.reason.setFocus()
            self.reason_wanted.show()
            return
        reasons = {each.trial_id: reason for each in self.grid.chosen()}
        self.workspace.annotate("exclusion", new_exclusions(self.workspace.study, reasons))

    def _exclude_flagged(self) -> None:
        self.workspace.annotate("exclusion", exclusions_by_rule(self.workspace.study, self.checked))

    def _include(self) -> None:
        ids = {each.trial_id for each in self.grid.chosen()}
        stored = annotations(self.workspace.study, Exclusion)
        self.workspace.annotate(
            "inclusion", remove=[each for each in stored if each.trial_id in ids]
        )

    def _open_trial(self, index: QModelIndex) -> None:
        for each in self.grid.chosen()[:1]:
            self.trial_wanted.emit(each.participant, each.stimulus)

    def _export(self) -> None:
        self.shell.save_table([each.row() for each in self.checked], "quality")
