"""How far a run is: by its cycles, unless the clock says that time is running out."""

from pydantic import BaseModel

from .common import TrainingSettings

MOST_CHECKS = 12
CYCLES_PER_CHECK = 4  # at least
LONG_SCHEDULE, ITS_CHECK_GAP = 600, 20  # cycles
GRACE = 0.5  # the share of the time limit in which a slow start has no effect


class Position(BaseModel):
    """Where a run stands. A checkpoint holds it."""

    step: int = 0
    progress: float = 0.0
    elapsed_s: float = 0.0
    cycle_s: float = 0.0  # the longest of the recent ones
    check_s: float = 0.0
    paced_by_clock: bool = False


class Schedule:
    """Counted in cycles, so that it repeats, and so that a GPU ends as soon as the model is ready.

    On a machine too slow for it, the clock takes over.
    """

    def __init__(self, settings: TrainingSettings) -> None:
        self._limit_s = settings.minutes * 60
        self._cycles = settings.planned_cycles()
        self._checks = min(MOST_CHECKS, max(1, self._cycles // CYCLES_PER_CHECK))

    def advanced(self, position: Position) -> Position:
        """The position at the end of the next cycle."""
        step = position.step + 1
        counted = step / self._cycles
        timed = 0.0
        if self._limit_s:
            # If there might be no room for a cycle after this one, this one is the last.
            end_s = position.elapsed_s + 3 * position.cycle_s + 2.5 * position.check_s
            timed = (end_s / self._limit_s - GRACE) / (1 - GRACE)
        progress = min(1.0, max(position.progress, counted, timed))
        paced = position.paced_by_clock or progress > counted
        return position.model_copy(
            update={"step": step, "progress": progress, "paced_by_clock": paced}
        )

    def is_check_due(self, before: Position, after: Position) -> bool:
        """After the first cycle and the last, and at even intervals between."""
        crossed = int(before.progress * self._checks) < int(after.progress * self._checks)
        gap_is_over = self._cycles > LONG_SCHEDULE and after.step % ITS_CHECK_GAP == 0
        return crossed or gap_is_over or after.step == 1
