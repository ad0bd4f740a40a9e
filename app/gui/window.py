"""The main window: a rail, six pages, menus and notices."""

import gc
import sys
import traceback
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import TracebackType
from typing import cast

from psygnal import EmitLoopError
from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QFrame, QMainWindow, QMenu, QStackedWidget, QWidget

from ...capture.errors import SalScopeError
from ...capture.study.database import DATABASE
from ...capture.study.store import Study
from ..jobs.background import Newest
from .help import open_log_folder, show_about, show_folder, show_shortcuts
from .messages import in_window_words
from .pages.page import Page
from .shell import Shell
from .theme import colours, icon
from .welcome import Welcome
from .widgets.basics import STRETCH, Action, ask, column, row, tool, widget_of
from .widgets.notices import Banner, JobProgress, OpenButton

# Each is pages/<name>'s <Name>Page, built after the first paint.
PAGES = {
    "Study": "image-multiple-outline",
    "Design": "sitemap-outline",
    "Record": "virtual-reality",
    "Explore": "compass-outline",
    "Train": "chart-bell-curve-cumulative",
    "Compare": "compare",
}
MOST_RECENT = 6
USUAL_SIZE = QSize(1366, 768)
BUILDING_PAUSE_MS = 50  # between two steps, for what the user does meanwhile


class Window(QMainWindow):
    def __init__(self, settings: QSettings | None = None) -> None:
        super().__init__()
        self._settings = settings or QSettings("SalScope", "SalScope")
        self.shell = Shell(self, self.open_study)
        self.workspace = self.shell.workspace
        act = self.shell.actions
        self.pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self.welcome = Welcome(
            {
                "Try the demo": ("play-circle-outline", act.open_demo),
                "New study": ("plus-circle-outline", act.new_study),
                "Import recordings": ("import", act.import_recordings),
                "Open a study": ("folder-open-outline", act.choose_study),
            },
            self.open_study,
            self.open_manual,
        )
        self._stack.addWidget(self.welcome)
        self._stack.addWidget(QOpenGLWidget())  # Qt rebuilds a window that gets its first one late
        content = widget_of(column(self._stack))
        self.banner = Banner(content)
        self.setCentralWidget(widget_of(row(self._build_rail(), (content, 1), spacing=0)))
        self._build_menus()
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setFixedHeight(26)
        self.open_button = OpenButton()
        self.statusBar().addPermanentWidget(self.open_button)

        self.shell.failed.connect(self.banner.show_error)
        self.shell.job_started.connect(self.banner.hide)
        self.shell.retried.connect(self.banner.hide)
        self.shell.wrote.connect(self.open_button.offer)
        self.shell.told.connect(self._tell)
        self.shell.job_started.connect(lambda job, title: JobProgress(self.statusBar(), job, title))
        self.shell.page_wanted.connect(self.show_page)
        self.workspace.history.changed.connect(self._update_actions)
        self.workspace.history.stepped.connect(self.shell.told.emit)
        self.setWindowIcon(icon("panorama-sphere", colours().accent))
        self.setAcceptDrops(True)
        self._restore_size()
        self._show_welcome()

    def open_study(self, folder: Path, page: str = "Study") -> None:
        Study(folder).close()  # if it is no study, nothing is cut short
        if not self._may_cut_work_short():
            return
        self._stack.setCurrentWidget(self.welcome)  # a hidden page does not refresh
        self.workspace.open(folder)
        folder = self.workspace.folder
        recent = dict.fromkeys([folder, *self._recent()])
        self._settings.setValue("recent", "\n".join(map(str, list(recent)[:MOST_RECENT])))
        self.setWindowTitle(f"{folder.name} – SalScope")
        self._update_actions()
        self.show_page(page)

    def close_study(self) -> None:
        if self._may_cut_work_short():
            self.workspace.close()
            self.shell.thumbnails.clear()
            self._show_welcome()

    def preload_pages(self) -> None:
        """Import the pages on a thread, then build them one by one, so that no visit waits."""
        Newest(self).submit(_import_pages, lambda _: self._take_steps(self._building_steps()))

    def show_page(self, name: str) -> None:
        self.banner.hide()
        self._build_page(name)
        self._check_rail(name)
        self._stack.setCurrentWidget(self.pages[name])

    def open_manual(self) -> None:
        from .manual.reader import Manual

        manual = self.findChild(Manual) or Manual(self)
        manual.showNormal()
        manual.activateWindow()

    def show_exception(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """As `sys.excepthook`: whatever a handler raises ends up in the banner."""
        while isinstance(error, EmitLoopError) and error.__cause__:
            error = error.__cause__
        if isinstance(error, SalScopeError | OSError):
            self.banner.show_error(str(error))
        else:
            traceback.print_exception(kind, error, trace, file=sys.stderr)
            self.banner.show_error(f"SalScope met a fault of its own: {error!r}")

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_cut_work_short():
            event.ignore()
            return
        self._settings.setValue("geometry", self.saveGeometry())
        self.shell.thumbnails.clear()
        self.workspace.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.shell.actions.take_dropped(
            [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
        )

    def _tell(self, text: str) -> None:
        self.statusBar().showMessage(in_window_words(text), 20_000)

    def _show_welcome(self) -> None:
        self.setWindowTitle("SalScope")
        self.banner.hide()
        self.statusBar().clearMessage()
        self.welcome.show_recent(self._recent())
        self._stack.setCurrentWidget(self.welcome)
        self._check_rail(None)
        self._update_actions()

    def _check_rail(self, page: str | None) -> None:
        for name, each in self.rail.items():
            each.setChecked(name == page)

    def _restore_size(self) -> None:
        """At first, all of a screen on which a frame would push the status bar out of sight."""
        room = self.screen().availableSize() * 0.9
        self.resize(USUAL_SIZE.boundedTo(room))
        stored = cast(QByteArray, self._settings.value("geometry", QByteArray()))
        if not self.restoreGeometry(stored) and self.size() != USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _build_page(self, name: str) -> None:
        if name not in self.pages:
            self.pages[name] = _page_class(name)(self.shell)
            self._stack.addWidget(self.pages[name])

    def _building_steps(self) -> Iterator[bool]:
        for name in PAGES:
            self._build_page(name)
            yield True
            for view in self.pages[name].findChildren(QOpenGLWidget):
                view.grabFramebuffer()  # makes its context and compiles its shaders
                yield True

    def _take_steps(self, steps: Iterator[bool]) -> None:
        if next(steps, False):
            QTimer.singleShot(BUILDING_PAUSE_MS, self, lambda: self._take_steps(steps))

    def _may_cut_work_short(self) -> bool:
        """Ask before ending a recording or a training, then end all running work."""
        for page in self.pages.values():
            if work := page.busy_with():
                if not ask(self, f"This stops {work}. What is done so far is kept. Go on?"):
                    return False
                page.wind_up()
                self.shell.wait_for_stopping_jobs()
        for job in list(self.shell.jobs):
            job.cancel()
            job.wait()
        return True

    def _recent(self) -> list[Path]:
        folders = map(Path, str(self._settings.value("recent", "")).splitlines())
        return [folder for folder in folders if (folder / DATABASE).exists()]

    def _build_rail(self) -> QFrame:
        self.rail = {}
        for number, (name, icon_name) in enumerate(PAGES.items(), 1):
            each = tool(icon_name, f"{name} (Ctrl+{number})", text=name, checked=False)
            each.clicked.connect(lambda _, name=name: self.show_page(name))
            each.setIconSize(QSize(24, 24))
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            self.rail[name] = each
        rail = QFrame()
        rail.setObjectName("rail")
        rail.setLayout(column(*self.rail.values(), STRETCH, spacing=4, margin=6))
        return rail

    def _build_menus(self) -> None:
        act, history = self.shell.actions, self.workspace.history
        file, edit, view = (self.menuBar().addMenu(name) for name in ("&File", "&Edit", "&View"))

        def add(menu: QMenu, text: str, keys: str, action: Action) -> QAction:
            item = menu.addAction(text, QKeySequence(keys))
            item.setObjectName(item.iconText().rstrip("…"))  # as the list of shortcuts names it
            item.triggered.connect(lambda: action())
            return item

        add(file, "&New study…", "Ctrl+N", act.new_study)
        add(file, "&Open study…", "Ctrl+O", act.choose_study)
        recent = file.addMenu("Open &recent")
        recent.aboutToShow.connect(lambda: self._fill_recent(recent))
        add(file, "Open the &demo", "", act.open_demo)
        closing = add(file, "&Close study", "Ctrl+W", self.close_study)
        file.addSeparator()
        add(file, "&Import recordings…", "Ctrl+I", act.import_recordings)
        self._needing_study = [
            closing,
            add(file, "&Show the study's folder", "", lambda: show_folder(self.workspace.folder)),
            add(file, "&Take back an import…", "", act.take_back_import),
            add(file, "&Add stimuli…", "", act.add_images),
            add(file, "&Export dataset…", "Ctrl+E", act.export_dataset),
            add(file, "Export &maps…", "", act.export_maps),
            add(file, "Export all &figures…", "", act.export_figures),
            add(file, "Write re&port…", "Ctrl+R", act.write_report),
        ]
        file.addSeparator()
        add(file, "Predict for an image or &video…", "Ctrl+P", act.choose_file_to_predict)
        add(file, "&Quit", "Ctrl+Q", self.close)
        self.undo = add(edit, "&Undo", "Ctrl+Z", history.undo)
        self.redo = add(edit, "&Redo", "Ctrl+Shift+Z", history.redo)
        self.redo.setShortcuts([self.redo.shortcut(), QKeySequence("Ctrl+Y")])
        for number, (name, each) in enumerate(self.rail.items(), 1):
            self._needing_study.append(add(view, name, f"Ctrl+{number}", each.click))
        self._needing_study.append(add(view, "Reload the study", "F5", self.workspace.reload))
        helping = self.menuBar().addMenu("&Help")
        add(helping, "&Manual", "F1", self.open_manual)
        add(helping, "&Keyboard shortcuts", "Ctrl+/", lambda: show_shortcuts(self, menus))
        add(helping, "Open the &log folder", "", open_log_folder)
        add(helping, "&About SalScope", "", lambda: show_about(self))
        menus = {"File": file, "Help": helping, "Edit": edit, "View": view}

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for folder in self._recent():
            item = menu.addAction(str(folder).replace("&", "&&"))
            item.triggered.connect(lambda _=False, folder=folder: self.open_study(folder))

    def _update_actions(self) -> None:
        controls: list[QAction | QWidget] = [*self._needing_study, *self.rail.values()]
        for each in controls:
            each.setEnabled(self.workspace.is_open)
        history = self.workspace.history
        for item, word, edits in (
            (self.undo, "Undo", history.done),
            (self.redo, "Redo", history.undone),
        ):
            item.setEnabled(bool(edits))
            what = edits[-1].label.replace("&", "&&") if edits else ""
            item.setText(f"&{word} {what}".strip())


def _import_pages() -> None:
    for name in PAGES:
        _page_class(name)
    import_module("numpy.ma")  # NumPy's first `unique` would
    gc.freeze()  # or each full collection walks all these libraries, for a tenth of a second


def _page_class(name: str) -> type[Page]:
    module = import_module(f".pages.{name.lower()}", __package__)
    return cast(type[Page], getattr(module, f"{name}Page"))
