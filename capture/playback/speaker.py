"""The system's default sound device, kept open for a whole session."""

import time
from collections.abc import Callable
from typing import Any, Self

from ..arrays import Array
from ..errors import SalScopeError

LATENCY_S = 0.06  # less runs dry on a busy computer, and more makes ambisonics trail the head
NO_LIBRARY = (
    "Sound needs the PortAudio library. On Debian or Ubuntu, run "
    "`sudo apt-get install libportaudio2`. Or turn sound off in the protocol."
)
NO_DEVICE = (
    "There is no sound device to play on. "
    "Connect headphones and make them the default, or turn sound off in the protocol."
)

# Fills samples × 2, given when the first will be heard, and whether the card has just run dry.
Source = Callable[[Array, float, bool], None]


class Speaker:
    """Silent while it has no `source`."""

    source: Source | None = None

    def __enter__(self) -> Self:
        try:
            import sounddevice
        except OSError as error:
            raise SalScopeError(NO_LIBRARY) from error
        except Exception as error:  # the import starts PortAudio, and has not named its errors yet
            raise SalScopeError(NO_DEVICE) from error
        try:
            self._stream = stream = sounddevice.OutputStream(
                channels=2, dtype="float32", latency=LATENCY_S, callback=self._play
            )
            self.rate_hz, self._latency_s = round(stream.samplerate), float(stream.latency)
            self.name = str(sounddevice.query_devices(stream.device)["name"])
            stream.start()
        except sounddevice.PortAudioError as error:
            raise SalScopeError(NO_DEVICE) from error
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    @property
    def has_failed(self) -> bool:
        return not self._stream.active

    def _play(self, out: Array, _count: int, times: Any, status: Any) -> None:
        now_s, delay_s = time.perf_counter(), times.outputBufferDacTime - times.currentTime
        if not 0 < delay_s < 1:  # some of PortAudio's back ends leave these times out
            delay_s = self._latency_s
        out.fill(0)
        if source := self.source:
            source(out, now_s + delay_s, status.output_underflow)
