"""Sends a session's records to the lab on a thread of its own, so that frames never wait."""

import platform
import time
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any, Self

from ..devices.base import Command, Device
from ..devices.choice import is_at_screen
from ..errors import explained
from ..reporting import DISCONNECTED, report, stop_requested
from ..session.plan import Visit
from ..session.writer import Begin, Record
from ..study.records import Event
from .library import MAKER, load_lsl, lsl_ahead_s
from .messages import GAZE, HEAD, MARKERS, Stream, Translator

LINGER_S = 0.5  # an outlet that closes drops what it has not yet sent


class Broadcast:
    """A second sink beside the store. Unless the protocol asks for it, it does nothing."""

    def __init__(
        self, visit: Visit, device_name: str, device: Device, warn: Callable[[Event], None]
    ) -> None:
        self._visit, self._device_name, self._device, self._warn = visit, device_name, device, warn
        self._outlets: dict[Stream, Any] = {}
        self._records: SimpleQueue[tuple[Record, float] | None] = SimpleQueue()
        self._thread = Thread(target=self._run, name="broadcast")

    def __enter__(self) -> Self:
        protocol = self._visit.protocol
        if protocol.lsl and not self._device.real_time:
            report("message", text="Nothing is sent over LSL, as this runs faster than real time.")
        elif protocol.lsl:
            streams = [MARKERS, HEAD, GAZE] if protocol.eye_gaze else [MARKERS, HEAD]
            if is_at_screen(self._device_name, all_flat=self._visit.all_flat):
                streams = [MARKERS, GAZE]
            self._ahead_s = lsl_ahead_s()
            with explained("Cannot open an LSL stream", RuntimeError):
                self._outlets = {stream: self._open(stream) for stream in streams}
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._outlets:
            self._records.put(None)
            self._thread.join()
            if any(outlet.have_consumers() for outlet in self._outlets.values()):
                time.sleep(LINGER_S)
            self._outlets.clear()

    def await_listener(self, orders: SimpleQueue[str]) -> bool:
        """A listener gets only what is sent after it has joined. Returns whether to go on."""
        if not self._outlets or not (wait_s := self._visit.protocol.lsl_wait_s):
            return True
        report(
            "message",
            text=f"Waiting up to {wait_s:g} s for a listener to {MAKER}-{MARKERS.name}. "
            "Start LabRecorder's recording now, or press to go on without it.",
        )
        deadline_s = time.perf_counter() + wait_s
        while time.perf_counter() < deadline_s:
            if self._outlets[MARKERS].wait_for_consumers(0.1):
                report("message", text="A listener has joined.")
                break
            name = "" if orders.empty() else Command.parse(orders.get()).name
            if name in ("stop", DISCONNECTED) or stop_requested():
                return False
            if name == "press":
                break
        return True

    def put(self, record: Record) -> None:
        if self._outlets:
            self._records.put((record, time.perf_counter()))

    def _open(self, stream: Stream) -> Any:
        lsl, name, is_simulated = load_lsl(), f"{MAKER}-{stream.name}", self._device.is_simulated
        # By this ID, a listener takes the stream up again after a crash, but not a rehearsal's.
        source_id = f"{name}@{platform.node()}{'-simulated' if is_simulated else ''}"
        info = lsl.StreamInfo(
            name, stream.type, len(stream.channels), lsl.IRREGULAR_RATE, stream.format, source_id
        )
        channels = info.desc().append_child("channels")
        for channel in stream.channels:
            _describe(channels.append_child("channel"), **channel._asdict())
        _describe(
            info.desc().append_child("acquisition"),
            manufacturer=MAKER,
            model=self._device_name,
            simulated=str(is_simulated).lower(),
        )
        return lsl.StreamOutlet(info)

    def _run(self) -> None:
        translator, was_heard = Translator(self._visit.participant), True
        for record, put_s in iter(self._records.get, None):
            messages = translator.messages(record, put_s, self._device.period_s)
            try:
                for stream, time_s, values in messages:
                    self._outlets[stream].push_sample(values, time_s + self._ahead_s)
            except RuntimeError as error:
                self._warn(Event("lsl_failed", f"LSL could not send: {error}"))
            if isinstance(record, Begin):
                is_heard = self._outlets[MARKERS].have_consumers()
                if was_heard and not is_heard:
                    advice = "Nothing listens to the markers. Is LabRecorder recording?"
                    self._warn(Event("lsl_unheard", advice))
                was_heard = is_heard


def _describe(element: Any, **values: str) -> None:
    for name, value in values.items():
        if value:
            element.append_child_value(name, value)
