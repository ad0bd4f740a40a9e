"""What set-up asks of pip, with stand-ins for Windows, pip and NVIDIA's driver."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "environment.py"


@pytest.fixture
def pc(tmp_path, monkeypatch):
    """A Windows PC. `pip` lists its calls, and `card` is its compute capability, if it has one."""
    spec = importlib.util.spec_from_file_location("environment", SCRIPT)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    pc = SimpleNamespace(module=module, pip=[], card=None, is_index_up=True)
    pc.set_up = lambda for_tests=False: module.set_up(for_tests=for_tests)
    pc.site = tmp_path / ".venv" / "Lib" / "site-packages"
    pc.site.mkdir(parents=True)

    def pip(words, **_):
        pc.pip.append(line := " ".join(map(str, words[3:])))
        if "--index-url" in line and pc.is_index_up:
            (pc.site / f"{words[5].replace('==', '-')}.dist-info").mkdir()
        return "--index-url" in line and not pc.is_index_up

    vars(module).update(
        IS_WINDOWS=True,
        VENV=tmp_path / ".venv",
        PYTHON=tmp_path / "python.exe",
        LONGEST_ROOT=len(str(module.ROOT)),
        install_system_packages=lambda _: None,
        venv=SimpleNamespace(create=lambda *_, **__: module.PYTHON.touch()),
        shutil=SimpleNamespace(which=lambda _: pc.card),
    )
    monkeypatch.setattr(subprocess, "call", pip)
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: SimpleNamespace(stdout=pc.card))
    return pc


def test_without_a_card_it_installs_the_pinned_torch_once(pc):
    pc.set_up()
    pc.set_up()
    (line,) = pc.pip
    assert "--constraint" in line


@pytest.mark.parametrize(
    ("card", "build"),
    [("6.1\n", "cu126"), ("8.9\n12.0\n", "cu130"), ('Field "compute_cap" is not valid', "cu126")],
)
def test_a_driver_that_comes_later_gives_cuda(pc, card, build):
    pc.set_up()
    pc.card = card
    pc.set_up()
    assert f"+{build} --index-url https://download.pytorch.org/whl/{build}" in pc.pip[1]
    pc.set_up(for_tests=True)
    assert sum("--index-url" in line for line in pc.pip) == 1


def test_a_cuda_torch_of_another_release_is_kept(pc):
    pc.card = "8.6\n"
    (pc.site / "torch-2.14.1+cu132.dist-info").mkdir()
    pc.set_up()
    assert pc.pip == [f"install --editable {pc.module.ROOT}"]


def test_it_goes_on_when_cuda_cannot_be_had(pc, capsys):
    pc.card, pc.is_index_up = "8.6\n", False
    pc.set_up()
    assert "--editable" in pc.pip[1]
    assert "without CUDA" in capsys.readouterr().err


@pytest.mark.parametrize("version", [(3, 10, 4), (3, 15, 0)])
def test_another_python_gets_one_line_unless_all_is_set_up(pc, version):
    pc.module.sys = SimpleNamespace(**vars(sys) | {"version_info": version})
    with pytest.raises(SystemExit, match=rf"from 3\.11 to 3\.14.* this is 3\.{version[1]} "):
        pc.set_up()
    assert not pc.pip
    pc.module.PYTHON.touch()
    assert pc.set_up() == pc.module.PYTHON


def test_a_path_that_is_too_long_says_what_to_do(pc):
    pc.module.LONGEST_ROOT -= 1
    pc.module._allows_long_paths = lambda: False
    with pytest.raises(SystemExit, match="Move the folder"):
        pc.set_up()
    assert not pc.pip


def test_qt_is_shown_its_plugins_where_the_path_has_a_comma(pc, tmp_path, monkeypatch):
    monkeypatch.setenv("QT_PLUGIN_PATH", "")
    pc.module.VENV = tmp_path / "Smith, Ann"
    plugins = pc.module.VENV / "Lib" / "site-packages" / "PySide6" / "plugins"
    (plugins / "platforms").mkdir(parents=True)
    pc.set_up()
    assert os.environ["QT_PLUGIN_PATH"] == str(plugins)
