import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from salscope.app.gui.pages.explore.figure_dialog import FigureDialog


class User:
    """Clicks, drags and waits, as a person at the window would."""

    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.qtbot, self._monkeypatch = window, qtbot, monkeypatch

    def click(self, widget, position=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        where = widget.rect().center() if position is None else position
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=where)

    def go_to(self, page):
        self.click(self.window.rail[page])
        return self.window.pages[page]

    def pick_tab(self, tabs, title):
        index = [tabs.tabText(each) for each in range(tabs.count())].index(title)
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(index).center())

    def pick(self, menu, text):
        menu.popup(self.window.pos())
        action = next(each for each in menu.actions() if each.text() == text)
        self.click(menu, menu.actionGeometry(action).center())

    def save_as(self, button, text, path):
        self._monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        self.pick(button.menu(), text)
        if (dialog := self.window.findChild(FigureDialog)) and dialog.isVisible():
            self.click(dialog.go)
        self.wait_for_jobs()

    def drag(self, widget, start, end):
        self.qtbot.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
        self.qtbot.mouseMove(widget, (start + end) / 2)
        self.qtbot.mouseMove(widget, end)
        self.qtbot.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def wait_for_jobs(self):
        self.qtbot.waitUntil(lambda: not self.window.shell.jobs, timeout=600_000)
        assert self.window.banner.isHidden(), self.window.banner.message.text()

    def dialog(self, kind):
        """Wait for one to open."""
        self.wait_until(lambda: (found := self.window.findChild(kind)) and found.isVisible())
        return self.window.findChild(kind)

    def measured(self, tab, measure):
        """Of the selected region, at the centre, for each group on show."""
        rows = [row for each in tab.regions.groups if each.isVisible() for row in each.table.rows]
        return [row.get("at centre") for row in rows if row["measure"] == measure]

    def colour_at(self, view, point):
        """Read back from OpenGL."""
        image = view.grabFramebuffer().convertToFormat(QImage.Format.Format_RGB888)
        return np.array(image.pixelColor(view.position_of(point).toPoint()).getRgb()[:3])


@pytest.fixture
def user(window, qtbot, monkeypatch):
    return User(window, qtbot, monkeypatch)
