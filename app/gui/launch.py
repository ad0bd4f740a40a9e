"""Starting the window."""

import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from ...capture.render.context import current_context, surface_format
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
    sys.excepthook = window.show_exception
    window.show()
    QTimer.singleShot(PRELOAD_AFTER_MS, window, window.preload_pages)
    if folder:
        QTimer.singleShot(0, window, lambda: window.open_study(folder))
    return application.exec()
