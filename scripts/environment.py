"""Set-up on a fresh machine: system packages, and a virtual environment in .venv."""

import hashlib
import os
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "scripts" / "constraints.txt"


def set_up(*, for_tests: bool) -> Path:
    """Install what is missing, and return the environment's Python. Quick once it is done."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("SalScope needs Python 3.11 or newer.")
    if sys.platform == "linux":
        _install_system_packages(for_tests)
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    stamp = VENV / f"{'dev' if for_tests else 'app'}-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if not stamp.exists():
        print(f"Installing SalScope's libraries into {VENV}. This happens once.", file=sys.stderr)
        if not PYTHON.exists():
            venv.create(VENV, with_pip=True)
        project = f"{ROOT}[dev]" if for_tests else str(ROOT)
        _run(PYTHON, "-m", "pip", "install", "--constraint", CONSTRAINTS, "--editable", project)
        stamp.touch()
    return PYTHON


def _install_system_packages(for_tests: bool) -> None:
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


def _run(*command: str | Path) -> None:
    if subprocess.call(command, stdout=sys.stderr):
        sys.exit(f"Set-up failed at: {' '.join(map(str, command))}")
