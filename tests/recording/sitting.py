"""The trial machine with the real store, on a clock that the test turns."""

from contextlib import contextmanager
from dataclasses import astuple

import numpy as np

from salscope.capture.devices.base import Command, Frame, Slide
from salscope.capture.devices.poses import quaternion_facing
from salscope.capture.playback.planes import Planes
from salscope.capture.playback.players import Player
from salscope.capture.session.headset_apparatus import HeadsetApparatus
from salscope.capture.session.machine import TrialMachine
from salscope.capture.session.plan import next_visit
from salscope.capture.session.screen_apparatus import ScreenApparatus
from salscope.capture.session.status import status_of
from salscope.capture.session.writer import Writer
from salscope.capture.study.records import Participant
from salscope.capture.study.sessions import Rig

PERIOD_S = 0.01


class Sitting:
    def __init__(self, machine, make_player):
        self.machine, self.time_s, self._make_player = machine, 500.0, make_player

    def frames(self, count=1, facing=(0, 0), commands=(), **measured):
        machine = self.machine
        for _ in range(count):
            self.time_s += PERIOD_S
            if machine.agenda.upcoming and not machine.presenter.slide:
                medium = machine.agenda.upcoming[0].stimulus.medium
                machine.presenter.slide = Slide(
                    medium.name, self._make_player(medium), medium.surface
                )
            frame = Frame(self.time_s, quaternion_facing(*facing), **measured)
            self.shown = machine.advance(frame, PERIOD_S, commands)
        return self.shown.screen

    def status(self):
        return status_of(self.machine)

    def press(self, **measured):
        return self.frames(pressed=True, **measured)

    def view(self):
        assert self.press() == "picture"
        return self.frames(101)

    def order(self, line):
        return self.frames(commands=[Command.parse(line)])


@contextmanager
def sitting(study, *, eyes=False, screen_px=None, make_player=None):
    """P1 in a headset, or at a screen. Each stimulus is a still, unless a player is made for it."""
    visit = next_visit(study, "P1")
    protocol, writer = visit.protocol, Writer(study, visit)
    apparatus = HeadsetApparatus(protocol.screen, writer.put, eyes=eyes)
    if screen_px:
        apparatus = ScreenApparatus(protocol.screen, writer.put, screen_px, protocol.most_lost_s)
    machine = TrialMachine(visit, apparatus, writer.put)
    rig = Rig("openvr", screen_cm=astuple(apparatus.screen))

    def still(_):
        return Player(Planes([np.zeros((128, 256, 3), np.uint8)]), protocol.seconds)

    with study.recording(), writer.start(Participant("P1"), rig, machine.agenda.steps):
        yield Sitting(machine, make_player or still)
    assert writer.failure is None
