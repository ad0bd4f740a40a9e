"""Reading clips for training: of each, as much as memory and the time limit allow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Generic, TypeVar

import numpy as np

from ....capture.arrays import Array
from ....capture.reporting import report, stop_requested, track
from ....capture.stimuli.medium import Medium
from ...attention.conventions import VIDEO_SIGMA_SHARE, step_times_s
from ...attention.maps import fitted_to
from ...training import processes
from ...training.learner import Job

T = TypeVar("T")

FEWEST_STEPS = 3


@dataclass(frozen=True, eq=False)
class Passage(Generic[T]):
    """The start of a clip: what a model reads of each step, and the true maps."""

    clip: Medium
    steps: list[T]
    truth: Array  # zeros where nobody fixates, and at the onset


def read_passages(
    job: Job, read: Callable[[Medium], Iterator[T]], most_steps: int, limit_s: float
) -> tuple[list[Passage[T]], list[Passage[T]]]:
    """Training and validation passages. Clips share the steps and, unless it is 0, the time."""
    room = max(FEWEST_STEPS, most_steps // len(job.training))
    wanted = [(check.scene, len(check.truth)) for check in job.validation]
    wanted += [(scene, min(room, len(step_times_s(scene.medium)))) for scene in job.training]
    started_s, total, planned, passages = monotonic(), sum(count for _, count in wanted), 0, []
    for scene, count in track(wanted, "Reading clips"):
        planned += count
        steps = []
        for step in read(scene.medium):
            steps.append(step)
            is_late = 0 < limit_s * planned / total < monotonic() - started_s or stop_requested()
            if len(steps) == count or (
                processes.highest(is_late)[0] and len(steps) >= FEWEST_STEPS
            ):
                break
        time_s = step_times_s(scene.medium)[: len(steps)]
        truth = np.array(list(scene.maps_at(time_s, scene.scoring_width_px)))
        truth[0] = 0
        passages.append(Passage(scene.medium, steps, truth))
    if (share := sum(len(each.steps) for each in passages) / total) < 1:
        text = f"There was time to read {share:.0%} of the clips' length. Allow more minutes."
        report("message", text=text)
    return passages[len(job.validation) :], passages[: len(job.validation)]


def windows(
    passages: Sequence[Passage[T]], count: int, length: int, rng: np.random.Generator
) -> list[tuple[Passage[T], Array]]:
    """Random runs of steps, every clip being as likely. A short passage repeats its last step."""
    chosen = []
    for index in np.resize(rng.permutation(len(passages)), count).tolist():
        last = len(passages[index].steps) - 1
        spare = max(0, last + 1 - length)
        first = np.clip(rng.integers(-length // 4, spare + 1 + length // 4), 0, spare)
        chosen.append((passages[index], np.minimum(first + np.arange(length), last)))
    return chosen


def for_scoring(clip: Medium, maps: Iterator[Array]) -> Array:
    width_px = clip.surface.scoring_width_px(VIDEO_SIGMA_SHARE * np.hypot(*clip.size_px))
    return np.array([fitted_to(clip.surface, each, width_px) for each in maps])
