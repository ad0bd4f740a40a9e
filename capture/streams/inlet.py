"""Another tracker's gaze, as it comes in."""

import time
from typing import Any
from xml.etree import ElementTree

from ..devices.base import Look
from ..devices.open_gaze import PATIENCE_S
from ..errors import SalScopeError, explained, listed
from .gaze_channels import GazeChannels
from .library import MAKER, load_lsl, lsl_ahead_s
from .messages import Channel
from .settings import GazeStream

SEARCH_S = 2.0
OLDEST_S = 2.0  # a sample that seems older on arrival was stamped by some other clock
GOING_ON = "Finished trials are safe. Start the tracker's stream, then record to go on from here."


class GazeInlet:
    """Finds the stream and reads its description. Gaze comes between `open` and `close`."""

    def __init__(self, settings: GazeStream) -> None:
        lsl, self._ahead_s = load_lsl(), lsl_ahead_s()
        found = _find(settings.gaze_stream)
        self.name: str = found.name()
        if found.channel_format() == lsl.cf_string:
            raise SalScopeError(f"The stream {self.name} carries text, and no gaze.")
        self._inlet = lsl.StreamInlet(found, recover=False, as_numpy=True)
        with explained(f"The stream {self.name} does not answer", RuntimeError):
            info = ElementTree.fromstring(self._inlet.info(PATIENCE_S).as_xml())
        self.is_simulated = info.findtext("desc/acquisition/simulated") == "true"
        channels = [
            Channel(*(each.findtext(field, "").strip() for field in Channel._fields))
            for each in info.iterfind("desc/channels/channel")
        ]
        channels += [Channel("", "")] * found.channel_count()
        self._channels = GazeChannels(self.name, channels[: found.channel_count()], settings)

    def open(self) -> None:
        with explained(f"The stream {self.name} does not answer", RuntimeError):
            self._inlet.time_correction(PATIENCE_S)  # only the first call waits
            _, stamp_s = self._inlet.pull_sample(PATIENCE_S)
        if stamp_s is None:
            raise SalScopeError(f"The stream {self.name} sends no gaze. Is the tracker running?")
        if abs(age_s := time.perf_counter() - stamp_s - self._offset_s()) > OLDEST_S:
            raise SalScopeError(
                f"The time stamps of the stream {self.name} are {abs(age_s):,.0f} s off. "
                "Make the tracker's software stamp its samples with LSL's clock."
            )

    def close(self) -> None:
        self._inlet.close_stream()

    def looks(self, screen_px: tuple[int, int]) -> list[Look]:
        """What has arrived, without waiting."""
        try:
            samples, stamps_s = self._inlet.pull_chunk()
            times_s = stamps_s + self._offset_s()
        except RuntimeError as error:
            raise SalScopeError(f"The stream {self.name} has stopped. {GOING_ON}") from error
        places = self._channels.places(samples, screen_px).tolist()
        return [Look(t, (x, y)) for t, (x, y) in zip(times_s.tolist(), places, strict=True)]

    def _offset_s(self) -> float:
        """From the tracker's computer to the frames' clock. liblsl keeps measuring it."""
        return float(self._inlet.time_correction(0.0)) - self._ahead_s


def _find(name: str | None) -> Any:
    streams = [s for s in load_lsl().resolve_streams(SEARCH_S) if not s.name().startswith(MAKER)]
    suited = [s for s in streams if (s.name() == name if name else s.type().lower() == "gaze")]
    if len(suited) == 1:
        return suited[0]
    which = f"is named {name}" if name else "has the type Gaze"
    if suited:
        advice = "Stop all but one" if name else "Name the tracker's (--gaze-stream)"
        raise SalScopeError(f"More than one LSL stream {which}: {_listed(suited)}. {advice}.")
    other = f"name one (--gaze-stream): {_listed(streams)}" if streams else "check the firewall"
    raise SalScopeError(f"No LSL stream {which}. Start the tracker's stream, or {other}.")


def _listed(streams: list[Any]) -> str:
    return listed(sorted(f"{each.name()} on {each.hostname()}" for each in streams))
