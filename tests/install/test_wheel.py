import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ("app", "model", "capture", "resources", "docs")


def files_under(folder):
    paths = (path for layer in LAYERS for path in (folder / layer).rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in paths if "__pycache__" not in path.parts}


def test_the_wheel_holds_every_file_under_one_namespace(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, source / layer, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    expected = files_under(source)
    install = ["-m", "pip", "install", "--no-deps", "--no-compile", "--target", site, source]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    assert files_under(site / "salscope") == expected
    assert not any((site / layer).exists() for layer in LAYERS)

    (tmp_path / "model.py").write_text("raise SystemExit('a user file shadows SalScope')")
    code = "from salscope.app import api; print(api.__file__)"
    environment = os.environ | {"PYTHONPATH": str(site)}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True
    )
    assert Path(printed.strip()).is_relative_to(site)
