"""Runs the real command as the window does, and acts as operator and participant."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from threading import Thread

PATIENCE_S = 60


def wait_until(condition, explain=lambda: ""):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline_s, explain()
        time.sleep(0.01)
    return result


class Child:
    def __init__(self, *arguments, rig=None, entry=("-m", "salscope.app"), listen=True):
        self.rig, self.status, self.messages, self.checks = rig, {}, [], []
        self.process = subprocess.Popen(
            [sys.executable, *entry, "--events", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | (rig.env if rig else {}),
        )
        self._listener = Thread(target=self._listen, daemon=True)
        if listen:
            self.thaw()

    def thaw(self):
        self._listener.start()

    def _listen(self):
        for line in self.process.stdout:
            with suppress(json.JSONDecodeError):  # cut short by a kill
                event = json.loads(line)
                if event["event"] == "status":
                    self.status = event
                elif event["event"] == "message":
                    self.messages.append(event["text"])
                elif event["event"] == "check":
                    self.checks.append(event)

    def order(self, line):
        print(line, file=self.process.stdin, flush=True)

    def until(self, condition):
        def holds():
            ended = not self._listener.is_alive()
            result = condition()
            assert result or not ended, (self.messages, self.process.stderr.read())
            return result

        return wait_until(holds, lambda: (self.status, self.messages))

    def shows(self, **wanted):
        self.until(lambda: wanted.items() <= self.status.items())

    def pull_trigger(self, until):
        """Hold it long enough for slow frames, and pull again if it went unseen."""

        def pulled():
            for down in (False, True):
                self.rig.trigger(down)
                for _ in range(30):
                    time.sleep(0.01)
                    if until():
                        return True
            return False

        self.until(pulled)
        self.rig.trigger(False)

    def start_trial(self):
        self.rig.face(0, 0)
        self.shows(screen="facing")
        self.pull_trigger(lambda: self.status["time_s"] is not None)

    def press_through(self, meanwhile=lambda: None):
        """To the session's end, also if a busy computer stalls a trial and it is shown again."""

        def has_ended():
            if self.status.get("screen") == "facing":
                with suppress(BrokenPipeError):
                    self.order("press")
            meanwhile()
            return self.process.poll() is not None

        wait_until(has_ended, lambda: (self.status, self.messages))
        self.finish()

    def finish(self, fails=False):
        """Wait for the end, and return what was written to standard error."""
        self.process.wait(PATIENCE_S)
        errors = self.process.stderr.read()
        self._listener.join()
        assert "Traceback" not in errors, errors
        assert self.process.returncode == int(fails), errors
        return errors

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        if self._listener.ident:
            self._listener.join()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            with suppress(BrokenPipeError):
                pipe.close()


def recording(study, rig=None, *flags, participant="P1", device="simulated", **options):
    who = ("--participant", participant, "--device", rig.device if rig else device)
    return Child("record", study.folder, *who, *flags, rig=rig, **options)


def outcomes(study):
    return [(trial.status, trial.details.get("showing")) for trial in study.trials()]


def event_kinds(study):
    return [event.kind for event in study.events()]
