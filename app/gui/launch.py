"""Starting the window."""

import sys
from pathlib import Path
from types import TracebackType

from psygnal import EmitLoopError
from PySide6.QtCore import QTimer
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from ...capture.errors import SalScopeError
from ...capture.render.context import current_context, surface_format
from ..crashes import crash_notice, log_exception
from .theme import apply_theme
from .window import Window

PRELOAD_AFTER_MS = 300  # the first paint goes first


def run_window(folder: Path | None) -> int:
    QSurfaceFormat.setDefaultFormat(surface_format())
    # PyOpenGL and Qt must agree on GLX, so on Linux the window runs on X11 or XWayland.
    platform = ["-platform", "xcb"] if sys.platform == "linux" else []
    application = QApplication(["salscope", *platform])
    with current_context():  # raises the message that names a missing driver
        pass
    apply_theme(application)
    application.styleHints().colorSchemeChanged.connect(lambda: apply_theme(application))
    window = Window()
    window.show()
    QTimer.singleShot(PRELOAD_AFTER_MS, window, window.preload_pages)
    if folder:
        QTimer.singleShot(0, window, lambda: window.open_study(folder))
    report_crashes(window)
    return application.exec()


def report_crashes(window: Window) -> None:
    """The banner says where the log is: of an earlier run, of a job, or of a fault in a handler."""

    def tell(before: str = "") -> None:
        if notice := crash_notice():
            window.banner.show_error(f"{before} {notice}".strip())

    def catch(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        window.show_exception(kind, error, trace)
        while isinstance(error, EmitLoopError) and error.__cause__:
            error = error.__cause__
        if not isinstance(error, SalScopeError | OSError):
            log_exception(error)
            tell(window.banner.message.text())

    sys.excepthook = catch
    window.shell.failed.connect(tell)
    QTimer.singleShot(0, window, tell)  # after a study has opened, which clears the banner
