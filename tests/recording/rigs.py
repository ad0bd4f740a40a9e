"""Headsets to script: Monado for OpenXR, and a stand-in behind Valve's loader for OpenVR."""

import ctypes
import json
import mmap
import os
import struct
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ImageGrab

from .driver import wait_until

MONADO = Path(__file__).parents[2] / ".rigs" / "monado"
GL_HEADER = Path("/usr/include/GL/gl.h")
EYE_HEIGHT_M = 1.2
FRUSTA = ((-1.39, 1.24, -1.6, 1.2), (-1.24, 1.39, -1.6, 1.2))  # left, right, down, up


def quaternion(right_deg, up_deg):
    """Both APIs turn left about y and up about x. Written apart from the product's own maths."""
    yaw, pitch = np.radians([-right_deg, up_deg]) / 2
    about_y, about_x = np.array([0, np.sin(yaw), 0]), np.array([np.sin(pitch), 0, 0])
    vector = np.cos(yaw) * about_x + np.cos(pitch) * about_y + np.cross(about_y, about_x)
    return (*vector, np.cos(yaw) * np.cos(pitch))


def matrix(right_deg, up_deg, roll_deg=0):
    (cy, cp, cr), (sy, sp, sr) = (
        f(np.radians([-right_deg, up_deg, roll_deg])) for f in (np.cos, np.sin)
    )
    return (
        np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
        @ np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
        @ np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    )


class Script(ctypes.Structure):
    """The same as in vrclient.cpp."""

    _fields_ = (
        ("pose", ctypes.c_float * 12),
        ("predicted", ctypes.c_float * 12),
        *[(name, ctypes.c_int32) for name in ("result", "valid", "connected", "trigger")],
        *[(name, ctypes.c_int32) for name in ("init_error", "wait_error", "submit_error")],
        ("worn", ctypes.c_int32),
        ("to_light_s", ctypes.c_float),
        ("events", ctypes.c_int32 * 64),
        *[(name, ctypes.c_int32) for name in ("sent", "read", "frames", "quit_acknowledged")],
        ("eyes", ctypes.c_uint8 * (2 * 128 * 128 * 4)),
        ("submitted_s", ctypes.c_double * 8192),
        ("centres", ctypes.c_uint8 * (8192 * 2 * 4)),
    )


def build_stand_in(folder):
    import openvr

    tables = (openvr.IVRSystem_FnTable, openvr.IVRCompositor_FnTable, openvr.IVRInput_FnTable)
    slots = [f"-D{name}={i}" for table in tables for i, (name, _) in enumerate(table._fields_)]
    library = folder / "bin" / "linux64" / "vrclient.so"
    library.parent.mkdir(parents=True)
    source = Path(__file__).with_name("vrclient.cpp")
    subprocess.run(["g++", "-shared", "-fPIC", *slots, source, "-o", library, "-lGL"], check=True)
    return folder


class StandIn:
    device = "openvr"
    tangents = FRUSTA

    def __init__(self, runtime, folder):
        path = folder / "script"
        path.write_bytes(bytes(ctypes.sizeof(Script)))
        with path.open("r+b") as file:
            self.script = Script.from_buffer(mmap.mmap(file.fileno(), 0))
        self.script.result, self.script.valid, self.script.connected = 200, 1, 1
        self.script.worn, self.script.to_light_s = 1, 0.011
        self.face(0, 0)
        self.env = {
            "VR_OVERRIDE": str(runtime),
            "VR_CONFIG_PATH": str(folder),
            "VR_LOG_PATH": str(folder),
            "STAND_IN_SCRIPT": str(path),
        }

    def face(self, right_deg, up_deg):
        pose = np.column_stack([matrix(right_deg, up_deg), (0, EYE_HEIGHT_M, 0)]).astype("f4")
        ctypes.memmove(ctypes.addressof(self.script), pose.tobytes() * 2, 96)

    def trigger(self, down):
        self.script.trigger = down

    def send(self, event):
        self.script.events[self.script.sent % 64] = event
        self.script.sent += 1

    def quit(self):
        self.send(700)

    def eyes(self):
        """What was last submitted for each eye, with row 0 at the top."""
        return np.array(self.script.eyes).reshape(2, 128, 128, 4)[:, ::-1, :, :3]

    def history(self):
        """When each frame was submitted, and the colour in the middle of each of its eyes."""
        count, centres = self.script.frames, np.array(self.script.centres).reshape(-1, 2, 4)
        return np.array(self.script.submitted_s)[:count], centres[:count, :, :3]


# Monado's remote driver listens on every interface, so it gets a network with loopback alone.
# This shell passes packets on from its standard input, and ends the service when that closes.
MONADO_SHELL = """
ip link set lo up
setpriv --bounding-set -sys_nice "$0" >"$XDG_RUNTIME_DIR/log" 2>&1 </dev/null &
trap "kill -9 $!" EXIT
until exec 3<>/dev/tcp/127.0.0.1/4242; do kill -0 $! || exit; sleep 0.1; done 2>/dev/null
head -c 752 <&3
cat >&3
"""


class Monado:
    device = "openxr"
    tangents = ((-0.916, 0.916, -0.987, 0.987),) * 2  # its display, onto which it projects FRUSTA

    def __init__(self, folder):
        runtime = {"library_path": str(next(MONADO.rglob("libopenxr_monado.so")))}
        manifest = folder / "runtime.json"
        manifest.write_text(json.dumps({"file_format_version": "1.0.0", "runtime": runtime}))
        self.env = {
            "XR_RUNTIME_JSON": str(manifest),
            "XDG_RUNTIME_DIR": str(folder),
            "XDG_CONFIG_HOME": str(folder),
        }
        service_env = {
            "XRT_NO_STDIN": "1",
            "XRT_COMPOSITOR_FORCE_XCB": "1",
            "XRT_COMPOSITOR_SCALE_PERCENTAGE": "20",
            "P_OVERRIDE_ACTIVE_CONFIG": "remote",
        }
        self._shell = subprocess.Popen(
            ["unshare", "-rn", "bash", "-c", MONADO_SHELL, MONADO / "bin" / "monado-service"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | self.env | service_env,
        )
        self._packet = bytearray(self._shell.stdout.read(752)[376:])
        assert len(self._packet) == 376, (folder / "log").read_text()
        self._packet[:8] = b"mndrmt3\0"
        wait_until((folder / "monado_comp_ipc").exists)  # the service starts after its driver
        for eye, (left, right, down, up) in enumerate(FRUSTA):
            angles = np.arctan([left, right, up, down])
            struct.pack_into("11f", self._packet, 8 + 48 * eye, *angles, 0, 0, 0, 1, 0, 0, 0)
        self._packet[132] = self._packet[256 + 105] = True  # own frusta; a right controller
        self.face(0, 0)

    def face(self, right_deg, up_deg):
        pose = (*quaternion(right_deg, up_deg), 0, EYE_HEIGHT_M, 0)
        struct.pack_into("7f", self._packet, 104, *pose)
        self._send()

    def trigger(self, down):
        struct.pack_into("f", self._packet, 256 + 72, down)
        self._packet[256 + 112] = down
        self._send()

    def eyes(self):
        """The two halves of the compositor's window."""
        screen = np.asarray(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]))
        return np.split(screen[:540, :960], 2, axis=1)

    def quit(self):
        self._shell.stdin.close()
        self._shell.wait()
        self._shell.stdout.close()

    def _send(self):
        self._shell.stdin.write(self._packet)
        self._shell.stdin.flush()


@contextmanager
def monado():
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        rig = Monado(Path(folder))
        try:
            yield rig
        finally:
            rig.quit()
