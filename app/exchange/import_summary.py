"""What an import understood, for a person to check before anything is stored."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np

from ...capture.arrays import Pixels
from ...capture.errors import listed
from ...capture.stimuli.medium import Medium
from ...capture.trace import Signal, Trace
from ...capture.wording import counted

MOST_EXAMPLES = 6  # each in a colour of its own
TITLES = {"head": "Head", "eye": "Gaze", "head_fixation": "Head list", "fixation": "Fixations"}


@dataclass
class SignalSummary:
    samples: int = 0
    lost: int = 0
    rates_hz: list[float] = field(default_factory=list)  # of each trial with several samples

    @property
    def rate_hz(self) -> float:
        """The median trial's."""
        return median(self.rates_hz or [0.0])

    @property
    def lost_share(self) -> float:
        return self.lost / self.samples


@dataclass
class ImportSummary:
    """Of all trials in the source that have a stimulus, also those that the study has already."""

    format: str
    new_trials: int = 0
    participants: set[str] = field(default_factory=set)
    stimuli: dict[str, Medium] = field(default_factory=dict)
    lengths_s: list[float] = field(default_factory=list)  # of each trial
    signals: dict[Signal, SignalSummary] = field(default_factory=lambda: defaultdict(SignalSummary))
    example_stimulus: str = ""  # the first
    examples: list[Trace] = field(default_factory=list)  # of its first trials, on its surface
    picture: Pixels | None = None  # of that stimulus, if the import is only inspected

    @property
    def trials(self) -> int:
        return len(self.lengths_s)

    def add(
        self, participant: str, stimulus: str, medium: Medium | None, traces: list[Trace]
    ) -> None:
        self.participants.add(participant)
        if medium:
            self.stimuli[stimulus] = medium
        self.example_stimulus = self.example_stimulus or stimulus
        length_s = 0.0
        for trace in (each for each in traces if len(each.time_s)):
            signal, count, duration_s = (
                self.signals[trace.signal],
                len(trace.time_s),
                trace.duration_s,
            )
            signal.samples += count
            if math.isnan(np.vdot(trace.points, trace.points)):  # the quickest test for any
                signal.lost += count - int(np.count_nonzero(trace.tracked))
            length_s = max(length_s, duration_s)
            if duration_s and trace.lasting_s is None:
                signal.rates_hz.append((count - 1) / duration_s)
            if stimulus == self.example_stimulus and len(self.examples) < MOST_EXAMPLES:
                self.examples.append(replace(trace, participant=participant))
        self.lengths_s.append(length_s)

    def rows(self) -> dict[str, str]:
        """In words, by title."""
        kinds = sorted({each.kind for each in self.stimuli.values()})
        lengths_s = self.lengths_s or [0.0]
        usual, least, most = (f"{float(f'{of(lengths_s):.3g}'):g}" for of in (median, min, max))
        lines = {
            "Read as": self.format,
            "People": f"{len(self.participants):,}: {listed(sorted(self.participants), 4)}",
            "Shown": counted(len(self.stimuli), "stimulus")
            + (f" ({listed(kinds)})" if kinds else ""),
            "Viewings": f"{self.trials:,} ({self.new_trials:,} new)",
            "Length": f"{usual} s" if least == most else f"{usual} s ({least} to {most} s)",
        }
        for name, each in self.signals.items():
            rows = counted(each.samples, "fixation" if "fixation" in name else "sample")
            rate = f" at {each.rate_hz:.4g} Hz" if each.rates_hz else ""
            lines[TITLES[name]] = f"{rows}{rate}, {each.lost_share:.1%} lost"
        return lines

    def __str__(self) -> str:
        return "\n".join(f"{title:<14}{text}" for title, text in self.rows().items())
