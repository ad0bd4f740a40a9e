"""Take the manual's pictures of the window, on the demo study, whose viewers are simulated.

    python scripts/make_screenshots.py

It needs a screen of 1366×768 or more. Without one, start it with
xvfb-run -s "-screen 0 1920x1080x24". It trains a small model, which takes a minute or two.
On a busy computer, the Record page warns of dropped frames.
"""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import click
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication, QWidget

from salscope.app.cli.listeners import terminal_listener
from salscope.app.demo.study import write_demo
from salscope.app.gui.dialogs.import_dialog import ImportDialog
from salscope.app.gui.theme import apply_theme
from salscope.app.gui.window import USUAL_SIZE, Window
from salscope.app.jobs.background import Newest
from salscope.capture.render.context import surface_format
from salscope.capture.study.regions import Region
from salscope.model.training.train import train

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
LARGEST_BYTES = 150_000
PATIENCE_S = 900
SCENE, RUN, CYCLES = "balloon-valley", Path("runs", "salgail-1"), 12
REGIONS = (
    Region(stimulus=SCENE, name="Big balloon", shape="circle", points_deg=[(22, 19), (22, -1)]),
    Region(stimulus=SCENE, name="Windmill", shape="box", points_deg=[(103, 15), (131, -16)]),
)


@click.command(help=__doc__)
@click.option("--demo", type=Path, help="Keep the demo and its model here, for the next time.")
def main(demo: Path | None) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        demo = demo or Path(scratch, "untouched")
        if not demo.exists():
            with terminal_listener():
                write_demo(demo)
                train(demo, "salgail", demo / RUN, cycles=CYCLES)
        study = shutil.copytree(demo, Path(scratch, "Demo"))
        QSurfaceFormat.setDefaultFormat(surface_format())
        platform = ["-platform", "xcb"] if sys.platform == "linux" else []
        apply_theme(QApplication(["salscope", *platform]))
        window = Window(QSettings(f"{scratch}/window.ini", QSettings.Format.IniFormat))
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(USUAL_SIZE)
        window.move(0, 0)
        window.show()
        with chdir(scratch):  # so that the pictures show no folder of this computer
            for name, widget in _tour(window, study):
                _save(widget, IMAGES / f"{name}.jpg")
        window.close()


def _tour(window: Window, study: Path) -> Iterator[tuple[str, QWidget]]:
    """Sets each picture up, and yields its name."""
    workspace = window.workspace

    def visit(name: str) -> tuple[str, QWidget]:
        window.show_page(name)
        _wait(window, lambda: _is_idle(window))
        window.statusBar().clearMessage()
        _pause(0.5)
        return name.lower(), window

    _pause(1)
    yield "welcome", window
    window.open_study(study)
    workspace.select(SCENE)
    yield visit("Study")

    workspace.annotate("regions", REGIONS)
    visit("Explore")
    explore = window.pages["Explore"].stimulus
    explore.panels.setCurrentWidget(explore.regions)
    explore.stage.editor.select(next(iter(explore.stage.editor.regions)))
    yield visit("Explore")
    yield visit("Train")
    shutil.rmtree(study / RUN)  # so that Compare starts on a built-in model
    workspace.select("lighthouse-bay")
    yield visit("Compare")

    Path("recordings.csv").write_text("participant,stimulus,time_s,lon_deg,lat_deg\n")
    dialog = ImportDialog(window, workspace.folder, [Path("recordings.csv")])
    dialog.study.set_paths([Path("My study")])
    dialog.open()
    _pause(2)
    yield "import", dialog
    dialog.reject()

    visit("Record")
    record = window.pages["Record"]
    record.setup.device.setCurrentIndex(record.setup.device.findData("simulated"))
    record.start.click()
    _wait(window, lambda: record.stage.flat.heats)
    if not record.stage.flat.surface.surrounds:
        record.controls.buttons["skip"].click()
        _wait(window, lambda: record.stage.flat.surface.surrounds and record.stage.flat.heats)
    _pause(8)
    yield "record", window
    record.wind_up()

    visit("Design")
    design = window.pages["Design"]
    next(each for each in design.templates.menu().actions() if each.text() == "Rating").trigger()
    yield visit("Design")


def _is_idle(window: Window) -> bool:
    return not window.shell.jobs and not any(each.is_busy for each in window.findChildren(Newest))


def _wait(window: Window, is_done: Callable[[], object]) -> None:
    """Until it has held for two seconds, as one piece of work starts the next."""
    deadline_s, held = monotonic() + PATIENCE_S, 0
    while held < 10:
        _pause(0.2)
        held = held + 1 if is_done() else 0
        if window.banner.isVisible() or monotonic() > deadline_s:
            raise click.ClickException(window.banner.message.text() or "The window took too long.")


def _pause(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def _save(widget: QWidget, path: Path) -> None:
    """At the best quality that stays small."""
    picture = ImageQt.fromqpixmap(widget.screen().grabWindow(widget.winId())).convert("RGB")
    picture = picture.resize(widget.size().toTuple(), Image.Resampling.LANCZOS)
    for quality in range(90, 0, -5):
        picture.save(file := BytesIO(), "JPEG", quality=quality, optimize=True, subsampling="4:4:4")
        if file.tell() < LARGEST_BYTES:
            break
    path.write_bytes(file.getvalue())
    click.echo(f"{path.name}: {file.tell() // 1000} KB")


if __name__ == "__main__":
    main()
