"""The OpenGL context that the renderer needs."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import (
    QGuiApplication,
    QOffscreenSurface,
    QOpenGLContext,
    QSurfaceFormat,
    QWindow,
)

from ..errors import SalScopeError

LEAST_VERSION = (3, 3)


def surface_format(version: tuple[int, int] = LEAST_VERSION) -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setVersion(*version)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setStencilBufferSize(8)  # for lines that Qt paints on top
    return wanted


def gui_application() -> QCoreApplication:
    """Qt's application, made if there is none. VR runtimes on Linux need it on X11."""
    if running := QGuiApplication.instance():
        return running
    if sys.platform != "linux":
        return QGuiApplication(["salscope"])
    if not os.environ.get("DISPLAY"):  # Qt would abort
        raise SalScopeError("There is no display. Run this from the desktop.")
    return QGuiApplication(["salscope", "-platform", "xcb"])


@contextmanager
def current_context(
    surface: QWindow | None = None, version: tuple[int, int] = LEAST_VERSION
) -> Iterator[QOpenGLContext]:
    """A context of its own, current on a window or else off the screen."""
    gui_application()
    version = max(version, LEAST_VERSION)
    target = surface or QOffscreenSurface()
    target.setFormat(surface_format(version))
    target.create()
    context = QOpenGLContext()
    context.setFormat(surface_format(version))
    try:
        works = context.create() and context.makeCurrent(target)
        if not works or context.format().version() < version:
            raise SalScopeError(
                f"OpenGL {version[0]}.{version[1]} is not available. "
                "Install the graphics card's driver."
            )
        yield context
    finally:
        context.doneCurrent()
        target.destroy()
