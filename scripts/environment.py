"""Set-up on a fresh machine: system packages, and a virtual environment in .venv.

It has to load on an old Python too, to say which one is needed.
"""

import hashlib
import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
IS_WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if IS_WINDOWS else "bin/python")
CONSTRAINTS = ROOT / "scripts" / "constraints.txt"
OLDEST, NEWEST = (3, 11), (3, 14)  # the pinned torch has no wheels for a newer Python
CUDA_INDEX = "https://download.pytorch.org/whl/"
LONGEST_ROOT = 67  # with torch's deepest file, 259 characters: all that Windows takes by default


def set_up(*, for_tests: bool) -> Path:
    """Install what is missing, and return the environment's Python. Quick once it is done."""
    if not PYTHON.exists():
        _require_supported_python()
    if sys.platform == "linux":
        install_system_packages(for_tests)
    wants_cuda = IS_WINDOWS and bool(shutil.which("nvidia-smi"))  # on Linux, torch brings CUDA
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    digest = hashlib.sha256(recipe + bytes(wants_cuda)).hexdigest()[:12]
    stamp = VENV / f"{'dev' if for_tests else 'app'}-{digest}"
    if not stamp.exists():
        if IS_WINDOWS:
            _require_short_path()
        print(f"Installing SalScope's libraries into {VENV}. This happens once.", file=sys.stderr)
        if not PYTHON.exists():
            venv.create(VENV, with_pip=True)
        # The pin would trade a CUDA build of another release for the CPU's.
        pin = [] if _has_cuda_torch() else ["--constraint", CONSTRAINTS]
        if pin and wants_cuda:
            _install_cuda_torch()
        project = f"{ROOT}[dev]" if for_tests else str(ROOT)
        _run(PYTHON, "-m", "pip", "install", *pin, "--editable", project)
        stamp.touch()
    if "," in str(VENV):  # Qt cuts PySide6's path there, and so finds none of its plugins
        os.environ["QT_PLUGIN_PATH"] = str(next(VENV.glob("**/PySide6/**/platforms")).parent)
    return PYTHON


def install_system_packages(for_tests: bool) -> None:
    """As root it installs them. For anyone else it prints the line that will."""
    libraries = runpy.run_path(str(ROOT / "app" / "system_libraries.py"))
    can_install = sys.platform == "linux" and os.geteuid() == 0 and bool(shutil.which("apt-get"))
    missing = libraries["missing_packages"](with_sound=for_tests or can_install)
    if not PYTHON.exists() and subprocess.call([sys.executable, "-c", "import ensurepip"]):
        missing.append("python3-venv")
    if for_tests and not shutil.which("Xvfb"):
        missing += ["xvfb", "xauth", "libgl1-mesa-dri", "fonts-dejavu-core"]
    if missing and not can_install:
        sys.exit(libraries["install_advice"](missing))
    if missing:
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        _run("apt-get", "update")
        _run("apt-get", "install", "-y", *missing)


def _require_supported_python() -> None:
    version, bits = sys.version_info[:2], sys.maxsize.bit_length() + 1
    is_usual = bits == 64 and sysconfig.get_platform() != "win-arm64"
    if not (is_usual and OLDEST <= version <= NEWEST):
        oldest, newest, found = ("{}.{}".format(*each) for each in (OLDEST, NEWEST, version))
        sys.exit(
            f"SalScope needs a 64-bit Python from {oldest} to {newest}{' for x64' * IS_WINDOWS}, "
            f"and this is {found} ({sysconfig.get_platform()}). Install one, and run this with it."
        )


def _require_short_path() -> None:
    if len(str(ROOT)) > LONGEST_ROOT and not _allows_long_paths():
        sys.exit(
            f"{ROOT} is too long a path for Windows to hold SalScope's libraries. Move the folder "
            f"to one of at most {LONGEST_ROOT} characters, such as {Path.home() / 'salscope'}."
        )


def _allows_long_paths() -> bool:
    """An administrator can lift the limit."""
    long_name = VENV / ("x" * 200)
    try:
        long_name.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    long_name.rmdir()
    return True


def _has_cuda_torch() -> bool:
    return any(VENV.glob("Lib/site-packages/torch-*+cu*.dist-info"))


def _install_cuda_torch() -> None:
    """The pinned release, built for this card. Without it, SalScope still works on the CPU."""
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    capabilities = subprocess.run(query, capture_output=True, text=True, errors="replace").stdout
    majors = [int(line.split(".")[0]) for line in capabilities.split() if line[0].isdigit()]
    # CUDA 12.6 serves old cards and old drivers, but not Blackwell (10 and up).
    build = "cu130" if max(majors, default=0) >= 10 else "cu126"
    (release,) = (line for line in CONSTRAINTS.read_text().splitlines() if "torch==" in line)
    install = ["-m", "pip", "install", "--no-deps", f"{release}+{build}"]
    install += ["--index-url", CUDA_INDEX + build]
    if subprocess.call([PYTHON, *install], stdout=sys.stderr):
        line = subprocess.list2cmdline([PYTHON, *install])
        print(f"Going on without CUDA. To try for it again, run: {line}", file=sys.stderr)


def _run(*command: "str | Path") -> None:
    if subprocess.call(command, stdout=sys.stderr):
        sys.exit(f"Set-up failed at: {' '.join(map(str, command))}")
