"""Times the recorder's frames apart from their waiting and from the drivers' calls."""

import time

import numpy as np

from salscope.capture.session.recorder import _Recorder

LIMIT_MS = 1000 / 90 / 10


class OwnWork:
    """Once made, it notes each frame of a trial: seconds by the clock, and of the processor."""

    def __init__(self):
        self.frames_s, self._wall_s, self._cpu_s = [], 0.0, 0.0
        original = _Recorder._frame

        def frame(recorder):
            self._wall_s = self._cpu_s = 0.0
            was_viewing = recorder.machine.phase == "picture"
            wall_s, cpu_s = time.perf_counter(), time.thread_time()
            original(recorder)
            wall_s, cpu_s = time.perf_counter() - wall_s, time.thread_time() - cpu_s
            if was_viewing and recorder.machine.phase == "picture":
                self.frames_s.append((wall_s - self._wall_s, cpu_s - self._cpu_s))

        _Recorder._frame = frame
        self.excuse(time, "sleep")

    def excuse(self, owner, *names, only_waiting=False):
        for name in names:

            def call(*arguments, original=getattr(owner, name)):  # noqa: B008
                wall_s, cpu_s = time.perf_counter(), time.thread_time()
                try:
                    return original(*arguments)
                finally:
                    cpu_s = time.thread_time() - cpu_s
                    self._wall_s += time.perf_counter() - wall_s - (cpu_s if only_waiting else 0)
                    self._cpu_s += 0 if only_waiting else cpu_s

            setattr(owner, name, call)

    def excuse_graphics(self):
        from OpenGL import GL

        self.excuse(GL, *(name for name in dir(GL) if name.startswith("gl")))


def summary(frames_s):
    wall_ms, cpu_ms = np.array(frames_s).T * 1000
    return (
        f"{len(wall_ms)} frames; own work median {np.median(wall_ms):.2f} ms, "
        f"99th percentile {np.percentile(wall_ms, 99):.2f} ms by the clock and "
        f"{np.percentile(cpu_ms, 99):.2f} ms of CPU (limit {LIMIT_MS:.2f} ms)"
    )
