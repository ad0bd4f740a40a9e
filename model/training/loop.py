"""The one training loop: it owns time, validation, checkpoints, events and stopping."""

import io
import math
from collections.abc import Sequence
from time import monotonic
from typing import Any

import numpy as np
import torch

from ...capture.arrays import Array
from ...capture.reporting import report, stop_requested
from ..metrics.maps import cc
from . import checkpoints, processes
from .common import TrainingSettings
from .learner import Check, Job, Learner
from .runs import PREVIEW, Best, Run, State
from .schedule import Position, Schedule

CHECKPOINT_INTERVAL_S = 60


class Loop:
    def __init__(
        self,
        run: Run,
        job: Job,
        learner: Learner,
        settings: TrainingSettings,
        started_s: float,
    ) -> None:
        """`started_s` is when, by `time.monotonic`, the time limit began to count."""
        self._run, self._job, self._learner, self._seed = run, job, learner, settings.seed
        self._schedule = Schedule(settings)
        self.position = checkpoints.restore_checkpoint(run, learner)
        self._started_s = started_s - self.position.elapsed_s
        self._saved_s = monotonic()
        self._leads = processes.rank() == 0

    def run(self) -> State:
        """Train to the end of the schedule, or until asked to stop."""
        if self._leads:
            self._run.forget_after(self.position.step)
        stop = False
        while self.position.progress < 1 and not stop:
            before = self._agreed(self.position)
            self.position = self._schedule.advanced(before)
            metrics = self._cycle()
            stop = bool(processes.highest(stop_requested())[0])
            if self._leads:
                self._publish(metrics, self._schedule.is_check_due(before, self.position), stop)
        return "finished" if self.position.progress >= 1 else "stopped"

    def _agreed(self, position: Position) -> Position:
        elapsed_s, cycle_s, check_s = processes.highest(
            monotonic() - self._started_s, position.cycle_s, position.check_s
        )
        times = {"elapsed_s": elapsed_s, "cycle_s": cycle_s, "check_s": check_s}
        return position.model_copy(update=times)

    def _cycle(self) -> dict[str, Any]:
        begun_s, position = monotonic(), self.position
        rng = np.random.default_rng([self._seed, position.step, processes.rank()])
        torch.manual_seed(int(rng.integers(2**63)))
        metrics = {
            name: value if isinstance(value, str) else float(value)
            for name, value in self._learner.cycle(position.progress, rng).items()
        }
        figures = [value for value in metrics.values() if isinstance(value, float)]
        figures += [float(weights.detach().sum()) for weights in self._learner.model.parameters()]
        if processes.highest(not math.isfinite(sum(figures)))[0]:
            raise FloatingPointError
        position.cycle_s = max(monotonic() - begun_s, 0.9 * position.cycle_s)
        return {"step": position.step, "progress": position.progress, **metrics}

    def _publish(self, metrics: dict[str, Any], check_is_due: bool, stopping: bool) -> None:
        if check_is_due:
            metrics |= self._check()
        self.position.elapsed_s = metrics["elapsed_s"] = monotonic() - self._started_s
        self._run.log(metrics)
        if stopping or monotonic() - self._saved_s > CHECKPOINT_INTERVAL_S or check_is_due:
            checkpoints.save_checkpoint(self._run, self._learner, self.position)
            self._saved_s = monotonic()
        report("metrics", **metrics)
        report("progress", label="Training", done=int(self.position.progress * 1000), total=1000)

    def _check(self) -> dict[str, float]:
        """Validate, show the live map, and keep the weights if they are the best so far."""
        begun_s, checks, scores = monotonic(), self._job.validation, {}
        if checks:
            maps = self._learner.validate()
            if not all(np.isfinite(each).all() for each in maps):
                raise FloatingPointError
            scores["validation_cc"] = _mean_cc(maps, checks)
            scores["prior_cc"] = _mean_cc([check.prior for check in checks], checks)
            shown = maps[0] if maps[0].ndim == 2 else maps[0][len(maps[0]) // 2]  # a clip's middle
            np.save(preview := io.BytesIO(), shown)
            self._run.write(PREVIEW, preview.getvalue())
            report("preview", stimulus=checks[0].scene.name, path=str(self._run.folder / PREVIEW))
        best, score = self._run.best, scores.get("validation_cc")
        label = self._learner.label
        if not best or best.label != label or (score or 0) >= (best.validation_cc or 0):
            best = Best(label=label, step=self.position.step, validation_cc=score)
            checkpoints.save_best(self._run, self._learner, best)
        self.position.check_s = monotonic() - begun_s
        return scores


def _mean_cc(maps: Sequence[Array], checks: Sequence[Check]) -> float:
    return float(np.mean([_cc(*pair) for pair in zip(maps, checks, strict=True)]))


def _cc(predicted: Array, check: Check) -> float:
    """Over the steps at which somebody fixates, as far as there was time to read them.

    A flat map has no correlation, and counts as 0.
    """
    height, width = check.truth.shape[-2:]
    steps = zip(
        *(each.reshape(-1, height, width) for each in (predicted, check.truth)), strict=False
    )
    areas = check.scene.surface.pixel_areas(width)
    scores = [cc(guess, truth, areas) for guess, truth in steps if truth.any()]
    return float(np.nan_to_num(scores).mean()) if scores else 0.0
