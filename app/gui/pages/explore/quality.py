"""Every trial in a grid, with what the quality rules flag and what is excluded."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from .....capture.errors import listed
from .....capture.study.annotations import annotations
from .....capture.study.exclusions import Exclusion, exclusions_for, exclusions_of, trials_of
from .....capture.study.quality_rules import QualityRules
from .....capture.study.records import Trial
from .....capture.study.results import progress
from .....capture.wording import counted
from .....model.attention.quality import TrialQuality, exclusions_by_rule, quality_rules
from ...shell import Shell
from ...widgets.basics import STRETCH, Choice, button, card, column, label, row, tool
from ...widgets.settings_form import SettingsForm
from ...widgets.table import Column, Table
from ..page import Page
from .quality_grid import MEASURES, VERDICTS, QualityGrid, describe, key


class QualityTab(Page):
    trial_wanted = Signal(str, str)  # participant, stimulus

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.checked: list[TrialQuality] = []
        self._measured: object = None  # what `checked` was measured from
        self.grid, self.rules = QualityGrid(), SettingsForm(QualityRules())
        self.summary, self.details = label(), label(role="muted", wrap=True)
        self.list, self._views = Table(), QStackedWidget()
        self._views.addWidget(self.grid)
        self._views.addWidget(self.list)
        self.mode = Choice(
            {
                "grid": tool("view-grid-outline", "Participants by stimuli", text="Grid"),
                "list": tool("format-list-bulleted", "Each trial's measures", text="List"),
            }
        )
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
                    self.details,
                    STRETCH,
                    title="Selection",
                    width=300,
                ),
                1,
            ),
        )
        centre = column(row(self.mode, self.summary, STRETCH, key(), table), (card(self._views), 1))
        self.setLayout(row((centre, 1), side, spacing=12))
        self.setContentsMargins(0, 8, 0, 8)
        self.rules.edited.connect(
            lambda: self.workspace.annotate("rule change", [self.rules.settings()])
        )
        self.workspace.annotated.connect(self.invalidate)
        self.grid.selectionModel().selectionChanged.connect(self._follow_selection)
        self.reason.textChanged.connect(self.reason_wanted.hide)
        self.reason.returnPressed.connect(self.exclude.click)
        self.list.chosen.connect(self._follow_selection)
        self.mode.changed.connect(self._show)
        for view in (self.grid, self.list):
            view.doubleClicked.connect(self._open_trial)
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
        if self.mode.value == "list":
            self._fill_list()
        self._views.setCurrentWidget(self.list if self.mode.value == "list" else self.grid)
        flagged = [each for each in self.checked if each.flags]
        trials = counted(len(self.checked), "trial")
        self.summary.setText(f"{trials} · {len(flagged):,} flagged · {len(reasons):,} excluded")
        self.exclude_flagged.setEnabled(any(not each.excluded for each in flagged))
        self._follow_selection()

    def _fill_list(self) -> None:
        """With the measures that any trial has."""
        before = self.list.current
        rows = [each.row() | {"trial": each, "muted": each.excluded} for each in self.checked]
        known = [each for each in MEASURES if any(row[each.key] is not None for row in rows)]
        names = Column("participant", "Participant"), Column("stimulus", "Stimulus")
        self.list.show_rows([*names, *VERDICTS, *known], rows)
        self.list.select("trial_id", before["trial_id"] if before else None)

    def _chosen(self) -> list[TrialQuality]:
        if self.mode.value == "grid":
            return self.grid.chosen()
        return [self.list.current["trial"]] if self.list.current else []

    def _chosen_wholly(self) -> list[tuple[str | None, str | None]]:
        return self.grid.chosen_wholly() if self.mode.value == "grid" else []

    def _scopes(self) -> list[list[Trial]]:
        """A participant's or a stimulus's trials stand for those to come as well."""
        study, chosen = self.workspace.study, self._chosen()
        if wholes := self._chosen_wholly():
            seen = {(t.participant, None) for t in chosen} | {(None, t.stimulus) for t in chosen}
            return [trials_of(study, *whole) for whole in wholes if whole in seen]
        ids = {each.trial_id for each in chosen}
        return [[trial for trial in study.trials() if trial.id in ids]]

    def _follow_selection(self) -> None:
        chosen = self._chosen()
        self.exclude.setEnabled(any(not each.excluded for each in chosen))
        self.include.setEnabled(any(each.excluded for each in chosen))
        text = describe(chosen[0]) if len(chosen) == 1 else counted(len(chosen), "trial")
        if wholes := self._chosen_wholly():
            names = listed(participant or stimulus for participant, stimulus in wholes)
            text = f"All trials of {names}: {len(chosen):,} so far, and any that come later."
        advice = "Select cells, or rows or columns by their names. Double-click a trial to see it."
        self.details.setText(text if chosen else advice)

    def _exclude(self) -> None:
        if not (reason := self.reason.text().strip()):
            self.reason.setFocus()
            self.reason_wanted.show()
            return
        study = self.workspace.study
        added = [each for scope in self._scopes() for each in exclusions_for(study, scope, reason)]
        self.workspace.annotate("exclusion", added)

    def _exclude_flagged(self) -> None:
        self.workspace.annotate("exclusion", exclusions_by_rule(self.workspace.study, self.checked))

    def _include(self) -> None:
        study = self.workspace.study
        removed = [each for scope in self._scopes() for each in exclusions_of(study, scope)]
        self.workspace.annotate("inclusion", remove=removed)

    def _open_trial(self) -> None:
        for each in self._chosen()[:1]:
            self.trial_wanted.emit(each.participant, each.stimulus)

    def _export(self) -> None:
        self.shell.save_table([each.row() for each in self.checked], "quality")
