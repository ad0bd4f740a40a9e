"""A trial while it runs: its clock, its samples and what is stored of it."""

from datetime import UTC, datetime, timedelta
from typing import Any

from ..devices.base import Fault, Slide
from ..study.records import Status
from .apparatus import Apparatus
from .search import Search
from .steps import Viewing
from .writer import Answer, Begin, End, Put, Samples

LONGEST_FRAME_S = 1.0
DROPPED_SHARE = 0.01  # of a trial, which raises the alarm


class RunningTrial:
    """Made at the frame that follows the picture's first, which says when that one lights up."""

    def __init__(self, viewing: Viewing, slide: Slide, apparatus: Apparatus, put: Put) -> None:
        self.viewing, self.player = viewing, slide.player
        self._slide, self._apparatus, self._put = slide, apparatus, put
        can_end = viewing.show.ends_on_press or viewing.target
        self.search = Search(viewing, slide.surface) if can_end else None
        self.onset_s = self._lit_s = apparatus.frame.lit_s
        self._frame_s = apparatus.frame.time_s
        self.dropped_frames, self.lost_s = 0, 0.0
        self.has_stalled = False  # before the latest frame
        self.timed_out = False  # the picture is gone, and the next frame says when

    @property
    def time_s(self) -> float:
        return max(0.0, self._frame_s - self.onset_s)

    def begin(self, details: dict[str, Any]) -> None:
        viewing, apparatus = self.viewing, self._apparatus
        onset = datetime.now(UTC) + timedelta(seconds=apparatus.frame.delay_s)
        details = {
            **apparatus.begin(viewing, self._slide),
            **details,
            **viewing.trial_details(),
            "showing": viewing.showings,
            "onset_utc": onset.isoformat(timespec="milliseconds"),
            "onset_monotonic_s": self.onset_s,
            "start_error_deg": round(apparatus.dot_error_deg(), 2),
        }
        if apparatus.frame.delay_s:
            details["display_delay_s"] = round(apparatus.frame.delay_s, 4)
        self._put(Begin(viewing, details))

    def sample(self, position_s: float, period_s: float) -> str:
        """Store the frame, which was shown the stimulus at `position_s`. Returns any alarm."""
        apparatus, frame, player = self._apparatus, self._apparatus.frame, self.player
        step_s, self._frame_s = frame.time_s - self._frame_s, frame.time_s
        self._lit_s = max(self._lit_s, frame.lit_s)  # a prediction may step back
        self.has_stalled = step_s > LONGEST_FRAME_S
        apparatus.store()
        if self.search and not self.timed_out:
            self.search.follow(self.time_s, position_s, apparatus.point())
        late_before, alarm = player.late_frames, ""
        if not frame.faults and (shown := player.confirm(self._lit_s, self.onset_s)):
            self._put(Samples(self.viewing, "frames", [shown]))
        if not apparatus.is_tracking or Fault.TRACKING_LOST in frame.faults:
            self.lost_s += step_s
        if step_s > 1.8 * period_s:  # less is a late start, which the next frame makes up for
            self.dropped_frames += round(step_s / period_s) - 1
            if self.dropped_frames * period_s > DROPPED_SHARE * player.duration_s:
                alarm = "Frames are being dropped. Close other programs."
        elif player.late_frames > late_before:
            alarm = "The video is late. Close other programs, or make a lighter copy."
        return apparatus.warning or alarm

    def complete(self, limit_s: float) -> None:
        viewing, search, details = self.viewing, self.search, {}
        if search:  # before the end, so that no complete trial can lack it
            name, value = search.outcome()
            at_s = self.onset_s + (search.time_s or self.time_s)
            self._put(Answer(viewing, name, value, viewing.block, search.time_s, at_s))
        if search and search.ended_by:
            details["ended_by"] = search.ended_by
        elif limit_s < self.player.duration_s:
            details["ended_by"] = "limit"
        self.end("complete", **details)

    def end(self, status: Status, **details: Any) -> None:
        details |= self._apparatus.end() | self.player.details()
        details |= {
            "duration_s": self._lit_s - self.onset_s,
            "dropped_frames": self.dropped_frames,
            "lost_s": round(self.lost_s, 4),
        }
        self._put(End(self.viewing, status, details))
