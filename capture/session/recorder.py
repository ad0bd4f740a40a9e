"""The recorder: joins a device, the trial machine and the store, one frame at a time."""

import gc
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import astuple
from queue import SimpleQueue

from ..devices.base import COMMANDS, Command, Device, Fault
from ..devices.choice import make_device
from ..devices.open_gaze import USUAL_ADDRESS
from ..errors import SalScopeError, listed
from ..experiment.orders import draw
from ..experiment.parts import COMFORT
from ..playback.soundtrack import Soundtrack
from ..playback.speaker import Speaker
from ..reporting import DISCONNECTED, report, stop_requested
from ..stimuli.clip import Clip
from ..streams.broadcast import Broadcast
from ..streams.settings import GazeStream
from ..study.protocol import Protocol
from ..study.records import Event, Participant, Stimulus, named_fields, require_usable_id
from ..study.sessions import Rig
from ..study.store import Study
from ..wording import counted
from .apparatus import Apparatus
from .display import DisplayCopies, slow_advice
from .headset_apparatus import HeadsetApparatus
from .machine import TrialMachine
from .plan import Visit, left_out, next_visit
from .preview import faults_of
from .screen_apparatus import ScreenApparatus
from .slides import SlideLoader
from .status import status_of
from .status_reporter import StatusReporter
from .writer import Answer, End, Log, Put, Record, Writer


def record(
    study: Study,
    participant: str,
    device: str = "openvr",
    *,
    pilot: bool = False,
    fields: Mapping[str, str] | None = None,
    fast: bool = False,
    tracker: str | GazeStream = USUAL_ADDRESS,
    orders: SimpleQueue[str] | None = None,
) -> None:
    """Record what is left of a participant's next day, adding them if they are new.

    `orders` takes the operator's commands from another thread, such as `pause` or `note sneezed`.
    """
    require_usable_id(participant, [known.name for known in study.participants()])
    # The reporter closes last: it may wait for a frozen listener, when the study is free again.
    with StatusReporter() as reporter, study.recording(), ExitStack() as cleanup:
        named, is_simulated = named_fields(fields or {}), device == "simulated"
        visit = next_visit(study, participant, pilot=pilot, simulated=is_simulated, fields=named)
        protocol, seed = visit.protocol, draw(visit.protocol.seed, "viewer", participant)
        chosen = make_device(
            device, protocol, all_flat=visit.all_flat, seed=seed, fast=fast, tracker=tracker
        )
        person = Participant(participant, chosen.is_simulated, named)
        study.check_participant(person)
        if unseen := left_out(study, participant):
            report("message", text=unseen)
        if not visit.steps:
            which = " of their version of the design" if unseen else ""
            report("message", text=f"{participant} has seen every stimulus{which}.")
            return
        _require_sound_design(study, visit, is_simulated)
        stimuli = [viewing.stimulus for viewing in visit.viewings if not viewing.done]
        copies, speaker = DisplayCopies(study, protocol), None
        copies.prepare(stimuli)
        if not person.simulated:
            copies.time_videos(copies.unprepared(stimuli))
            if speeds := copies.too_slow(stimuli):
                report("message", text=slow_advice(speeds))
            if needs_sound(stimuli, protocol):
                speaker = cleanup.enter_context(Speaker())
        broadcast = cleanup.enter_context(Broadcast(visit, device, chosen, reporter.events.append))
        if stop_requested() or not broadcast.await_listener(orders or SimpleQueue()):
            return
        cleanup.enter_context(chosen)
        writer = Writer(study, visit)
        recorder = _Recorder(visit, chosen, writer, broadcast, reporter, orders or SimpleQueue())
        screen = recorder.machine.apparatus.screen
        has_screen = any(stimulus.is_flat for stimulus in stimuli)
        rig = Rig(device, chosen.model, astuple(screen) if has_screen else None)
        cleanup.enter_context(writer.start(person, rig, recorder.machine.agenda.steps))
        with SlideLoader(copies, chosen, screen, speaker, protocol.seconds) as loader:
            recorder.run(loader)
    if writer.failure:
        raise SalScopeError(_storage_message(writer.failure)) from writer.failure


def needs_sound(stimuli: Sequence[Stimulus], protocol: Protocol) -> bool:
    media = (stimulus.medium for stimulus in stimuli)
    return protocol.sound and any(isinstance(each, Clip) and Soundtrack.of(each) for each in media)


def _require_sound_design(study: Study, visit: Visit, is_simulated: bool) -> None:
    """For every group, so that no one is recorded in a study that cannot be finished."""
    faults = " ".join(faults_of(study, visit.design))
    if faults and not is_simulated:
        raise SalScopeError(f"The design cannot be recorded. {faults}")
    if faults:
        report("message", text=f"Only simulated viewers can be recorded yet. {faults}")


def _storage_message(failure: Exception) -> str:
    return f"{str(failure).rstrip('.')}. Finished trials are safe. Put it right and record again."


def _apparatus(device: Device, protocol: Protocol, put: Put) -> Apparatus:
    if device.screen_px:
        return ScreenApparatus(
            protocol.screen,
            put,
            device.screen_px,
            protocol.most_lost_s,
            calibrates=device.calibrates,
        )
    return HeadsetApparatus(protocol.screen, put, eyes=device.records_gaze)


class _Recorder:
    def __init__(
        self,
        visit: Visit,
        device: Device,
        writer: Writer,
        broadcast: Broadcast,
        reporter: StatusReporter,
        orders: SimpleQueue[str],
    ) -> None:
        self._visit, self._device, self._broadcast = visit, device, broadcast
        self._writer, self._reporter, self._orders = writer, reporter, orders
        self.machine = TrialMachine(visit, _apparatus(device, visit.protocol, self._put), self._put)
        self._orphaned, self._tally = False, Counter[str]()

    def run(self, loader: SlideLoader) -> None:
        visit, machine = self._visit, self.machine
        day = f"day {visit.day} of {len(visit.days)}"
        self._put(Log(Event("session_started", f"Started {day} on: {self._device.model}.")))
        gc.freeze()  # a full collection takes several frames
        try:
            while not machine.is_over:
                self._frame()
                self._look_ahead(loader)
        except KeyboardInterrupt:
            machine.obey(Command("stop"))
        except Exception as error:
            machine.stop("error", str(error) or repr(error))
            raise
        finally:
            gc.unfreeze()
            machine.apparatus.flush()
            upcoming = machine.agenda.upcoming
            left = f"with {len(upcoming)} to go" if upcoming else "with all done"
            self._put(Log(Event("session_ended", f"Ended {day} {left}.")))
            tally = listed(counted(n, noun) for noun, n in sorted(self._tally.items()))
            self._reporter.events.append(Event("summary", f"This session: {tally or 'nothing'}."))
        if Fault.RUNTIME_QUIT in machine.watch.faults:
            raise SalScopeError(Fault.RUNTIME_QUIT.value)

    def _frame(self) -> None:
        device, machine = self._device, self.machine
        frame = device.poll()
        view = machine.advance(frame, device.period_s, self._commands())
        if self._orphaned and machine.phase not in ("picture", "end"):  # a running trial goes on
            machine.stop("window_died", "The operator's window closed, so the recording ended.")
        if (failure := self._writer.failure) and machine.phase != "end":
            kind = "disk_full" if "full" in str(failure) else "storage_failed"
            machine.stop(kind, _storage_message(failure))
        if Fault.RUNTIME_QUIT not in frame.faults:
            device.show(view)
        self._reporter.status = status_of(machine)

    def _commands(self) -> list[Command]:
        """Those for the machine."""
        commands = []
        for command in self._device.take_commands(self._orders):
            if command.name in COMMANDS:
                commands.append(command)
            elif command.name == DISCONNECTED:
                self._orphaned = True
            elif command.name != "cancel":  # which arrives as Ctrl+C
                known = listed(COMMANDS, len(COMMANDS))
                advice = f"There is no command {command.name!r}. Use {known}."
                self._reporter.events.append(Event("unknown_command", advice))
        return [*commands, Command("stop")] if stop_requested() else commands

    def _look_ahead(self, loader: SlideLoader) -> None:
        """Upload a stimulus while the dot shows. A still is decoded during the still before it."""
        machine, upcoming = self.machine, self.machine.agenda.upcoming[:2]
        if machine.phase == "end" or not upcoming:
            return
        if not machine.presenter.slide:
            machine.presenter.slide = loader.load(upcoming[0])
        elif len(upcoming) == 2 and not any(each.stimulus.is_moving for each in upcoming):
            loader.request(upcoming[1])

    def _put(self, record: Record) -> None:
        self._writer.put(record)
        self._broadcast.put(record)
        if isinstance(record, Log) and record.event.kind != COMFORT:  # told as an answer
            self._reporter.events.append(record.event)
        elif isinstance(record, Answer):
            self._tally["answer"] += 1
            given = {record.question: record.value or "passed over", **record.scores}
            said = ", ".join(f"{name}: {value}" for name, value in given.items())
            self._reporter.events.append(Event("answer", said))
        elif isinstance(record, End):
            self._tally[f"{record.status} trial"] += 1
            counts = {name: record.details.get(f"{name}_frames") for name in ("dropped", "late")}
            remarks = "".join(f"; {name} frames: {n}" for name, n in counts.items() if n)
            outcome = f"Trial of {record.viewing.stimulus.name}: {record.status}{remarks}."
            self._put(Log(Event("trial_ended", outcome)))
