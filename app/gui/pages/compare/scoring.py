"""Having models scored, each by a command of its own, so that none is ever scored twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QObject, Signal

from .....model.evaluation.results import Evaluation
from ....jobs.process import Job
from ...shell import Shell


@dataclass
class Part:
    """One command's work: a model, or else the priors and people."""

    job: Job | None = None  # while it runs
    scratch: TemporaryDirectory[str] = field(
        default_factory=lambda: TemporaryDirectory(ignore_cleanup_errors=True)
    )
    predicted: set[str] = field(default_factory=set)  # the stimuli whose maps are in `folder`
    refusals: dict[str, str] = field(default_factory=dict)  # why it could not predict one
    result: Evaluation | None = None
    failure: str = ""

    @property
    def folder(self) -> Path:
        return Path(self.scratch.name, "1")


class Scoring(QObject):
    """What a model has scored is kept until `restart`, so ticking it again costs nothing."""

    changed = Signal()
    predicted = Signal(str)  # a stimulus

    def __init__(self, shell: Shell, parent: QObject) -> None:
        super().__init__(parent)
        self._shell, self._flags = shell, list[str]()
        self._references: Part | None = None
        self.parts: dict[str, Part] = {}

    def restart(self, flags: Sequence[str] = ()) -> None:
        """Forget all scores, as the study or the way of scoring has changed."""
        for part in (*self.parts.values(), self._references):
            if part and part.job:
                part.job.cancel()
        self._flags, self._references, self.parts = list(flags), None, {}

    def want(self, models: Sequence[str]) -> None:
        """Start what is missing, and drop what is unfinished and no longer wanted."""
        for model, part in list(self.parts.items()):
            if model not in models and not part.result:
                del self.parts[model]
                if part.job:
                    part.job.cancel()
        self._references = self._references or self._start(Part(), [], "Priors and people")
        for model in [each for each in models if each not in self.parts]:
            part = self.parts[model] = Part()
            flags = [f"--model={model}", "--models-only", f"--keep={part.scratch.name}"]
            self._start(part, flags, f"Scores of {Path(model).name}")

    def is_busy_with(self, models: Sequence[str]) -> bool:
        return any(part.job for part in self._parts_for(models))

    def failures(self, models: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(part.failure for part in self._parts_for(models) if part.failure))

    def summary(self, models: Sequence[str]) -> dict[str, Any] | None:
        """Of those that are done, beside the priors and people."""
        if not (self._references and self._references.result):
            return None
        done = [result for model in models if (result := self.parts[model].result)]
        return self._references.result.joined(done).summary()

    def _parts_for(self, models: Sequence[str]) -> list[Part]:
        return [part for part in (self._references, *map(self.parts.get, models)) if part]

    def _start(self, part: Part, flags: Sequence[str], title: str) -> Part:
        command = ["evaluate", *self._shell.study_arguments(), *self._flags, *flags]
        part.job = job = self._shell.run(command, title, failing=partial(setattr, part, "failure"))
        job.reported.connect(partial(self._follow, part))
        job.ended.connect(partial(self._end, part))
        return part

    def _follow(self, part: Part, event: str, fields: dict[str, Any]) -> None:
        if event == "kept":
            part.predicted.add(fields["stimulus"])
            self.predicted.emit(fields["stimulus"])
        elif event == "scores":
            part.result = Evaluation(**fields)

    def _end(self, part: Part) -> None:
        part.job = None
        if not (part.result or part.failure):
            part.failure = "Scoring was cancelled. Press F5 to start it again."
        if part is self._references or any(part is each for each in self.parts.values()):
            self.changed.emit()
