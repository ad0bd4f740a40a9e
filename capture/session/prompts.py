"""A card while it is on show: where it hangs, what is pointed at, and a check's five dots."""

from statistics import median

from ..devices.base import FIVE_DOTS, Aim, View
from ..render.card import Card, Place
from .apparatus import Apparatus
from .steps import Check, Prompt, Recentring

DEAF_S = 0.15  # so that a bounce of the last press does not count
READING_S, DOT_S, SETTLING_S = 2.0, 1.5, 0.7  # of a check
STAYS_WITHIN_DEG = 35.0


class Showing:
    """In a headset the card hangs level where they face, or where the last one did if near."""

    def __init__(self, step: Prompt, apparatus: Apparatus, last: "Showing | None") -> None:
        self.step, self._apparatus, self._since_s = step, apparatus, apparatus.frame.time_s
        self._lon_deg: float = apparatus.facing_deg()
        if last and abs((last._lon_deg - self._lon_deg + 180) % 360 - 180) < STAYS_WITHIN_DEG:
            self._lon_deg = last._lon_deg
        self._seen: dict[Place, list[Place]] = {apparatus.check_place(d): [] for d in FIVE_DOTS}

    @property
    def elapsed_s(self) -> float:
        return self._apparatus.frame.time_s - self._since_s

    @property
    def is_listening(self) -> bool:
        return self.elapsed_s >= DEAF_S

    @property
    def has_run_out(self) -> bool:
        if isinstance(self.step, Check):
            return self.elapsed_s >= READING_S + len(self._seen) * DOT_S
        return self.step.seconds is not None and self.elapsed_s >= self.step.seconds

    def restart(self) -> None:
        self._since_s = self._apparatus.frame.time_s

    def option(self) -> int | None:
        """That they point at."""
        place = self._apparatus.pointer(self._lon_deg)
        return self.step.card.option_at(place) if place else None

    def aims(self) -> list[Aim]:
        """Of a check: where they looked at each dot."""
        return [
            Aim(dot, [(median(x for x, _ in seen), median(y for _, y in seen))] if seen else [])
            for dot, seen in self._seen.items()
        ]

    def view(self) -> View:
        """Call it once for each frame."""
        step, card, mark = self.step, self.step.card, None
        if isinstance(step, Recentring):
            self._lon_deg = self._apparatus.facing_deg()
        elif isinstance(step, Check) and self.elapsed_s >= READING_S:
            number, since_s = divmod(self.elapsed_s - READING_S, DOT_S)
            card, mark = Card(), list(self._seen)[min(int(number), len(self._seen) - 1)]
            if since_s >= SETTLING_S and (gaze := self._apparatus.gaze(self._lon_deg)):
                self._seen[mark].append(gaze)
        elif card.options and (option := self.option()) is not None:
            left, top, width, _ = card.boxes()[option]
            return View(step.phase, -self._lon_deg, 0, card, (left + width / 2, top), True)
        elif card.options and self._apparatus.can_turn:
            mark = self._apparatus.pointer(self._lon_deg)
        return View(step.phase, -self._lon_deg, 0, card, mark)
