"""Take the manual's pictures of the window, on the demo study, whose viewers are simulated.

    python scripts/make_screenshots.py

It needs a screen of 1366×768 or more. Without one, start it with
xvfb-run -s "-screen 0 1920x1080x24". It trains a small model, which takes a minute or two.
On a busy computer, the Record page warns of dropped frames.
"""

import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import click
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication, QWidget

from salscope.app import api
from salscope.app.cli.listeners import terminal_listener
from salscope.app.demo.study import write_demo
from salscope.app.gui.dialogs.import_dialog import ImportDialog
from salscope.app.gui.dialogs.import_review import ImportReview
from salscope.app.gui.dialogs.new_study_dialog import NewStudyDialog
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
TARGETS = {  # as in the tutorials: the name, centre and rim of a circle
    "alpine-lake": ("the deer", (123, -15), (123, 1)),
    "balloon-valley": ("the windmill", (117, 0), (117, 13)),
    "coral-reef": ("the jellyfish", (127, 12), (127, 28)),
    "desert-road": ("the tall cactus", (150, 1), (150, 16)),
}


@click.command(help=__doc__)
@click.option("--tutorials-only", is_flag=True, help="Leave the pictures of the pages as they are.")
@click.option("--demo", type=Path, help="Keep the demo and its model here, for the next time.")
def main(demo: Path | None, tutorials_only: bool) -> None:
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
            pages = () if tutorials_only else _tour(window, study)
            for name, widget in chain(pages, _tutorials(window, study)):
                _save(widget, IMAGES / f"{name}.jpg")
        window.close()


def _tour(window: Window, study: Path) -> Iterator[tuple[str, QWidget]]:
    """Sets each picture up, and yields its name."""
    workspace = window.workspace

    def visit(name: str) -> tuple[str, QWidget]:
        return name.lower(), _settled(window, name)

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


def _tutorials(window: Window, demo: Path) -> Iterator[tuple[str, QWidget]]:
    """Takes the tutorials' steps, in the working folder."""
    workspace = window.workspace
    (panoramas := Path("panoramas")).mkdir()
    for name in TARGETS:
        shutil.copy(demo / "stimuli" / f"{name}.jpg", panoramas)
    window.shell.actions.new_study(panoramas)
    new = window.findChildren(NewStudyDialog)[-1]
    new.study.set_paths([Path("first")])
    new.form.show_settings(five_seconds := api.Protocol(seconds=5))
    _wait(window, new.content.text)
    yield "new-study", new
    new.reject()

    window.open_study(demo)
    workspace.select("regatta")
    corners = api.propose_outline(workspace.study, "regatta", (130, 21), at_s=0).tolist()
    balloon = Region(stimulus="regatta", name="Balloon", shape="polygon", points_deg=corners)
    workspace.annotate("region", [api.follow_region(workspace.study, balloon).region])
    explore = _settled(window, "Explore").pages["Explore"].stimulus
    explore.panels.setCurrentWidget(explore.regions)
    explore.stage.editor.select(balloon.id)
    explore.stage.timeline.seek(2.5)
    yield "follow", _settled(window, "Explore")

    api.export_study(workspace.study, "dataset", format="table", stimuli=list(TARGETS))
    dialog = ImportDialog(window, None, [Path("dataset", "samples.csv")])
    dialog.stimuli.set_paths([panoramas])
    dialog.study.set_paths([Path("lab")])
    dialog.open()
    dialog.accept()
    _wait(window, lambda: any(each.go.isEnabled() for each in dialog.findChildren(ImportReview)))
    yield "import-check", (review := dialog.findChildren(ImportReview)[-1])
    review.reject()
    dialog.reject()

    api.import_dataset("lab", "dataset/samples.csv", stimuli=panoramas)
    tutorial = (IMAGES.parent / "tutorial-model.md").read_text("utf-8")
    (mine := Path("mine.py")).write_text(re.findall("```python(.*?)```", tutorial, re.DOTALL)[0])
    window.open_study(Path("lab"))
    window.show_page("Compare")
    compare = window.pages["Compare"]
    compare.models[:] = ["gbvs360"]
    compare.choose(str(mine.resolve()))
    yield "own-model", _settled(window, "Compare")

    api.new_study("search", panoramas, five_seconds, design="search").close()
    window.open_study(Path("search"))
    yield "search-design", _settled(window, "Design")
    for stimulus, (name, *points) in TARGETS.items():
        target = Region(stimulus=stimulus, name=name, shape="circle", points_deg=points)
        workspace.annotate("target", [target])
    for number in range(1, 15):
        api.record(workspace.study, f"S{number:02}", "simulated", fast=True)
    workspace.reload()
    _settled(window, "Explore")
    explore.panels.setCurrentWidget(explore.viewers)
    for choice, group in ((explore.viewers.group, "search"), (explore.viewers.minus, "free")):
        choice.setCurrentText(f"task={group}")
        choice.changed.emit()
    yield "groups", _settled(window, "Explore")


def _settled(window: Window, page: str) -> Window:
    window.show_page(page)
    _wait(window, lambda: _is_idle(window))
    window.statusBar().clearMessage()
    _pause(0.5)
    return window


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
