"""Builds, on Linux and into the folder that it is given, the DLLs that the tests need in Wine."""

import subprocess
import sys
from pathlib import Path

import openvr

HERE = Path(__file__).parent


def build(library, compiler, *words):
    library.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([f"x86_64-w64-mingw32-{compiler}", "-shared", *words, "-o", library], check=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name in ("bcryptprimitives.dll", "icuuc.dll", "mscms.dll"):
        build(folder / "system32" / name, "gcc", HERE / "stubs.c")
    tables = (openvr.IVRSystem_FnTable, openvr.IVRCompositor_FnTable, openvr.IVRInput_FnTable)
    slots = [f"-D{name}={i}" for table in tables for i, (name, _) in enumerate(table._fields_)]
    source = HERE.parent / "recording" / "vrclient.cpp"
    build(folder / "steamvr/bin/vrclient_x64.dll", "g++", *slots, source, "-static", "-lopengl32")
