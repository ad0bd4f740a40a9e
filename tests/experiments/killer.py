"""Starts a recorder for each line of its input, and kills it just after a given screen appears.

It answers with the screen that then showed, and the trials and answers stored just before.
"""

import json
import multiprocessing
import sys
import time
from contextlib import suppress
from pathlib import Path

import salscope.capture.devices.simulated as simulated
from salscope.capture.reporting import listening
from salscope.capture.session import prompts
from salscope.capture.session.recorder import record
from salscope.capture.session.status_reporter import StatusReporter
from salscope.capture.study.store import Study

COUNTS = (
    "SELECT (SELECT count(*) FROM trials WHERE status = 'complete'), "
    "(SELECT count(*) FROM responses)"
)


def run(folder, name, pipe):
    prompts.READING_S, prompts.DOT_S, prompts.SETTLING_S, prompts.DEAF_S = 0, 0.03, 0, 0
    simulated.PRESS_EVERY_FRAMES = 8
    screens = [None]

    def tell(_, status):
        if status.get("screen", screens[-1]) != screens[-1]:
            screens.append(status["screen"])
            pipe.send(screens[-1])

    StatusReporter.status = property(lambda _: {}, tell)
    with Study(folder) as study, listening(lambda *_: None):
        record(study, name, "simulated")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for line in sys.stdin:
        name, wanted, delay_s = json.loads(line)
        ours, theirs = multiprocessing.Pipe(False)
        recorder = multiprocessing.Process(target=run, args=(folder, name, theirs))
        recorder.start()
        theirs.close()
        screen = None
        with Study(folder) as study, suppress(EOFError):
            counts = study.query(COUNTS)[0]
            while screen != wanted:
                screen = ours.recv()
            time.sleep(delay_s)
            counts = study.query(COUNTS)[0]
            while ours.poll():
                screen = ours.recv()
            recorder.kill()
        recorder.join()
        print(json.dumps([screen if recorder.exitcode else None, *counts]), flush=True)
