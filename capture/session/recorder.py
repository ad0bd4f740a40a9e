"""The recorder: joins a device, the state machine and the store, one frame at a time."""

import gc
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from queue import SimpleQueue

from ..devices.base import COMMANDS, Command, Device, Fault, Slide
from ..devices.choice import make_device
from ..devices.open_gaze import USUAL_ADDRESS
from ..errors import SalScopeError, listed
from ..reporting import DISCONNECTED, report, stop_requested
from ..study.designs import draw
from ..study.records import Event, Participant, named_fields
from ..study.store import Study
from .bulletin import Bulletin
from .display import DisplayCopies
from .machine import Session
from .plan import Step, Visit, next_visit
from .screen_machine import ScreenSession
from .writer import End, Record, Writer

LONGEST_ID = 64


def record(
    study: Study,
    participant: str,
    device: str = "openvr",
    *,
    pilot: bool = False,
    fields: Mapping[str, str] | None = None,
    fast: bool = False,
    tracker: str = USUAL_ADDRESS,
    orders: SimpleQueue[str] | None = None,
) -> None:
    """Record what is left of a participant's next day, adding them if they are new.

    `orders` takes the operator's commands from another thread, such as `pause` or `note sneezed`.
    """
    _check(study, participant)
    # The bulletin closes last: it may wait for a frozen listener, when the study is free again.
    with Bulletin() as bulletin, study.recording():
        visit = next_visit(study, participant, pilot=pilot)
        seed = draw(visit.protocol.seed, "viewer", participant)
        chosen = make_device(
            device, visit.protocol, kind=study.kind, seed=seed, fast=fast, tracker=tracker
        )
        person = Participant(participant, device == "simulated", named_fields(fields or {}))
        study.check_participant(person)
        if not visit.remaining:
            report("message", text=f"{participant} has seen every stimulus.")
            return
        if person.simulated:  # it has no feelings to rate
            visit = replace(visit, protocol=visit.protocol.changed(comfort_rating=False))
        copies = DisplayCopies(study)
        copies.prepare([step.stimulus for step in visit.remaining])
        if stop_requested():
            return
        with chosen, Writer(study.folder, visit, device) as writer:
            with study.transaction():
                study.add_participant(person)
                study.set_fields(participant, person.fields)
            _Recorder(visit, chosen, copies, writer, bulletin, orders or SimpleQueue()).run()
    if writer.failure:
        raise SalScopeError(_storage_message(writer.failure)) from writer.failure


def _check(study: Study, name: str) -> None:
    if not (0 < len(name) <= LONGEST_ID and name.isprintable() and name == name.strip()):
        raise SalScopeError(
            f"{name!r} is no participant ID: use 1 to {LONGEST_ID} visible characters, like P01."
        )
    names = [known.name for known in study.participants()]
    for known in names:
        if name not in names and known.casefold() == name.casefold():
            raise SalScopeError(f"The study has a participant {known}. Use that ID, or a new one.")


def _storage_message(failure: Exception) -> str:
    return f"{str(failure).rstrip('.')}. Finished trials are safe. Put it right and record again."


class _Recorder:
    def __init__(
        self,
        visit: Visit,
        device: Device,
        copies: DisplayCopies,
        writer: Writer,
        bulletin: Bulletin,
        orders: SimpleQueue[str],
    ) -> None:
        self._visit, self._device, self._copies = visit, device, copies
        self._writer, self._bulletin, self._orders = writer, bulletin, orders
        self._session = (
            ScreenSession(visit, self._put, device.screen_px)
            if device.screen_px
            else Session(visit, self._put, eyes=device.records_gaze)
        )
        self._decoder = ThreadPoolExecutor(1, "decoder")
        self._decoding: tuple[Step, Future[Slide]] | None = None
        self._orphaned = False

    def run(self) -> None:
        visit, session = self._visit, self._session
        day = f"day {visit.day} of {len(visit.days)}"
        self._put(Event("session_started", f"Started {day} on: {self._device.model}."))
        with ExitStack() as cleanup:
            cleanup.enter_context(self._decoder)
            gc.freeze()  # a full collection takes several frames
            cleanup.callback(gc.unfreeze)
            try:
                while session.phase != "end":
                    self._frame()
            except KeyboardInterrupt:
                session.obey(Command("stop"))
            except Exception as error:
                session.stop("error", str(error) or repr(error))
                raise
            finally:
                left = f"with {len(session.queue)} to go" if session.queue else "with all done"
                self._put(Event("session_ended", f"Ended {day} {left}."))
        if Fault.RUNTIME_QUIT in session.faults:
            raise SalScopeError(Fault.RUNTIME_QUIT.value)

    def _frame(self) -> None:
        device, session = self._device, self._session
        frame = device.poll()
        for command in device.take_commands(self._orders):
            self._obey(command)
        if (failure := self._writer.failure) and session.phase != "end":
            kind = "disk_full" if "full" in str(failure) else "storage_failed"
            session.stop(kind, _storage_message(failure))
        elif stop_requested():
            session.obey(Command("stop"))
        scene = session.advance(frame, device.period_s)
        if self._orphaned and session.phase not in ("picture", "end"):  # a running trial goes on
            session.stop("window_died", "The operator's window closed, so the recording ended.")
        if Fault.RUNTIME_QUIT not in frame.faults:
            device.show(scene)
        self._bulletin.status = session.status()
        if session.phase != "end":
            self._look_ahead()

    def _obey(self, command: Command) -> None:
        if command.name in COMMANDS:
            self._session.obey(command)
        elif command.name == DISCONNECTED:
            self._orphaned = True
        elif command.name != "cancel":  # which arrives as Ctrl+C
            advice = f"There is no command {command.name!r}. Use {listed(COMMANDS, len(COMMANDS))}."
            self._bulletin.events.append(Event("unknown_command", advice))

    def _look_ahead(self) -> None:
        """Decode the next picture during this trial, and upload it while the dot shows."""
        queue, device = self._session.queue, self._device
        is_due = self._session.loaded is not queue[0]
        step = queue[0] if is_due else queue[1] if len(queue) > 1 else None
        if step and not (self._decoding and self._decoding[0] is step):
            job = self._decoder.submit(
                self._copies.slide, step.stimulus, step.start_lon_deg, device.most_width_px
            )
            self._decoding = step, job
        if is_due and self._decoding and (self._decoding[1].done() or not device.real_time):
            step, job = self._decoding
            slide, self._decoding = job.result(), None
            device.load(slide)
            height, width = slide.pictures[0].shape[:2]
            self._session.load(step, (width, height), slide.clip.duration_s if slide.clip else None)

    def _put(self, record: Record) -> None:
        self._writer.put(record)
        if isinstance(record, Event):
            self._bulletin.events.append(record)
        elif isinstance(record, End):
            dropped = record.details.get("dropped_frames")
            remark = f"; dropped frames: {dropped}" if dropped else ""
            outcome = f"Trial of {record.step.stimulus.name}: {record.status}{remark}."
            self._bulletin.events.append(Event("trial_ended", outcome))
