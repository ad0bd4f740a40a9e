"""Builds the portable Windows bundle, on Windows or Linux. scripts/bundle.py starts it."""

import shutil
import subprocess
import sys
import zipapp
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from licences import third_party_licences

from salscope.capture.errors import SalScopeError
from salscope.capture.folders import is_vacant, staged
from salscope.model.predictors.plus.backbone import BUNDLED, fetch_backbone

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PYTHON = "3.11"
PROJECT = ("app", "model", "capture", "resources", "docs", "pyproject.toml", "README.md")
PYTHON_PARTS = ("python*.exe", "*.dll", "Library/bin/*.dll", "DLLs", "Lib")
# Files for compilers and other systems. The licences are gathered first: torch's lie so deep that
# they would pass Windows' limit of 260 characters.
UNUSED = ("bin", "torch/include", "PySide6/qml", "*.dist-info/licenses", "**/*.lib", "xr/**/*.so")
LAUNCHERS = {  # name: distlib's stub, the Python that it starts, and the script
    "salscope.exe": ("t64.exe", "python.exe", "command.py"),
    "Open SalScope.exe": ("w64.exe", "pythonw.exe", "window.py"),
}


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default=ROOT / "dist" / "SalScope")
@click.option(
    "--cuda",
    type=click.Choice(["cu126", "cu130"]),
    help="Train on an NVIDIA card: cu126 up to the RTX 40 series, cu130 from the RTX 20 series on.",
)
@click.option("--oldest", is_flag=True, help="Take the oldest libraries allowed, to test them.")
def build(folder: Path, cuda: str | None, oldest: bool) -> None:
    """Write a FOLDER that runs SalScope on 64-bit Windows, with no network and no installation."""
    if not shutil.which("micromamba"):
        raise SalScopeError("The bundle's Python comes from conda-forge: install micromamba first.")
    if not is_vacant(folder):
        raise SalScopeError(f"{folder} already exists. Delete it, or choose another folder.")
    with staged(folder) as bundle, TemporaryDirectory() as scratch:
        conda, python = Path(scratch, "conda"), bundle / "python"
        site = python / "Lib" / "site-packages"
        add_python(python, conda)
        add_libraries(site, Path(scratch, "project"), cuda, oldest)
        copy(fetch_backbone(), python / BUNDLED)
        write_text(bundle / "THIRD-PARTY-LICENCES.txt", third_party_licences(conda, site))
        for path in [path for pattern in UNUSED for path in site.glob(pattern)]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        for name, parts in LAUNCHERS.items():
            (bundle / name).write_bytes(launcher(*parts))
        for part in ("README.md", "CHANGELOG.md", "docs"):
            copy(ROOT / part, bundle / "manual" / part)
        write_text(bundle / "README.txt", (HERE / "README.txt").read_text("utf-8"))
    click.echo(f"The bundle is ready: {folder}")


def add_python(python: Path, conda: Path) -> None:
    """conda-forge's brings Microsoft's C++ runtime, whose installer needs an administrator."""
    source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--yes", "--quiet", "--prefix", conda, *source, f"python={PYTHON}")
    for path in [path for pattern in PYTHON_PARTS for path in conda.glob(pattern)]:
        copy(path, python / path.name)
    # With this file, Python heeds neither the PC's PYTHONPATH and PYTHONHOME nor its packages.
    write_text(python / f"python{PYTHON.replace('.', '')}._pth", "DLLs\nLib\nLib/site-packages\n")
    # PySide6 writes its own with the full path, which Qt cuts at a comma.
    write_text(python / "qt.conf", "[Paths]\nPrefix = Lib/site-packages/PySide6\n")


def add_libraries(site: Path, project: Path, cuda: str | None, oldest: bool) -> None:
    """SalScope and what pyproject.toml lists. It is built from a copy, free of earlier builds."""
    for part in PROJECT:
        copy(ROOT / part, project / part)
    options = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON]
    options += ["--python", sys.executable, "--link-mode", "copy"]
    options += ["--torch-backend", cuda] if cuda else []
    if oldest:
        options += ["--resolution", "lowest-direct", "--requirements", "pyproject.toml"]
    else:
        shutil.copy(ROOT / "scripts" / "constraints.txt", project)  # uv cuts this path at a space
        options += ["--constraints", "constraints.txt"]
    install = ["-m", "uv", "pip", "install", "--quiet", "--directory", project, "--target", site]
    run(sys.executable, *install, *options, ".")
    next(site.glob("salscope-*.dist-info/direct_url.json")).unlink()  # it has this computer's path


def launcher(stub: str, python: str, script: str) -> bytes:
    """As pip makes them, but it finds Python beside itself. Python ends when it is killed."""
    with TemporaryDirectory() as folder:
        shutil.copy(HERE / script, Path(folder, "__main__.py"))
        zipapp.create_archive(folder, archive := BytesIO())
    first_line = f"#!<launcher_dir>\\python\\{python}\n".encode()
    return (files("distlib") / stub).read_bytes() + first_line + archive.getvalue()


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copyfile(source, target)


def write_text(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", newline="\r\n")


def run(*command: str | Path) -> None:
    if subprocess.call(command):
        raise SalScopeError(f"The build failed at: {' '.join(map(str, command))}")


try:
    build(prog_name="python scripts/bundle.py")
except SalScopeError as error:
    sys.exit(f"Error: {error}")
