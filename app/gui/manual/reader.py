"""The manual's window: its contents, a search and the page."""

from dataclasses import asdict
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from .... import resources
from ....capture.errors import SalScopeError
from ..theme import colours
from ..widgets.basics import card, label, row, tool
from .pages import FOLDER, as_html, manual_pages

PICTURE_WIDTH_PX = 800


class PageView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        sheet = Template((resources.FOLDER / "styles" / "manual.css").read_text("utf-8"))
        self.document().setDefaultStyleSheet(sheet.substitute(asdict(colours())))
        self.document().setDocumentMargin(16)
        self.setMinimumWidth(PICTURE_WIDTH_PX + 48)
        self.anchorClicked.connect(self.follow)

    def follow(self, link: QUrl) -> None:
        """Pages of the manual open here, and anything else in the system's program for it."""
        whole = self.source().resolved(link)
        if whole.isLocalFile() and whole.path().endswith(".md"):
            self.setSource(whole, self.document().ResourceType.HtmlResource)
        else:
            QDesktopServices.openUrl(whole)

    def loadResource(self, type: int, name: QUrl | str) -> Any:
        path = Path(self.source().resolved(QUrl(name)).toLocalFile())
        if path.suffix == ".md" and path.is_file():
            return f"<body>{as_html(path.read_text('utf-8'))}</body>"
        picture = QImage(path)
        if picture.width() > PICTURE_WIDTH_PX:
            width_px = round(PICTURE_WIDTH_PX * self.devicePixelRatioF())
            picture = picture.scaledToWidth(width_px, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(self.devicePixelRatioF())
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget | None, folder: Path = FOLDER) -> None:
        self._folder, self._pages = folder, manual_pages(folder)
        if not self._pages:
            raise SalScopeError(f"The manual is missing from {folder}. Install SalScope again.")
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("SalScope manual")
        self.view, self.contents = PageView(), QListWidget()
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.search = QLineEdit(placeholderText="Search")
        self.search.setToolTip("Lists the pages that have these words. Enter finds the next place")
        self._nothing = label("No page has these words.", "muted")
        self._nothing.hide()
        self.back = tool("arrow-left", "Back (Alt+Left)", self.view.backward)
        forward = tool("arrow-right", "Forward (Alt+Right)", self.view.forward)
        side = card(
            row(self.back, forward, self.search, spacing=2), self._nothing, self.contents, width=240
        )
        self.setLayout(row(side, (card(self.view), 1), spacing=12, margin=12))
        self.resize(1160, 700)
        self.contents.ensurePolished()  # or its rows are measured without the style's padding
        self.contents.addItems([page.title for page in self._pages])

        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.view.backwardAvailable.connect(self.back.setEnabled)
        self.view.forwardAvailable.connect(forward.setEnabled)
        self.view.sourceChanged.connect(self._mark_in_contents)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._find_next)
        self._turn_to(0)
        self.view.setFocus()

    def go_to(self, link: str) -> None:
        """Such as `window.md#train`."""
        self.view.follow(QUrl.fromLocalFile(self._folder / "page").resolved(QUrl(link)))

    def _turn_to(self, number: int) -> None:
        self.go_to(self._pages[number].name)
        self._find_next()

    def _mark_in_contents(self, source: QUrl) -> None:
        numbers = {page.name: number for number, page in enumerate(self._pages)}
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(numbers.get(source.fileName(), -1))

    def _narrow(self, words: str) -> None:
        wanted = words.strip()
        hits = [page.mentions(wanted) for page in self._pages]
        for number, is_hit in enumerate(hits):
            self.contents.setRowHidden(number, not is_hit)
        self._nothing.setVisible(not any(hits))
        if any(hits) and not hits[self.contents.currentRow()]:
            self.contents.setCurrentRow(hits.index(True))
        elif wanted:
            self.view.moveCursor(QTextCursor.MoveOperation.Start)
            self._find_next()

    def _find_next(self) -> None:
        if (words := self.search.text().strip()) and not self.view.find(words):
            self.view.moveCursor(QTextCursor.MoveOperation.Start)
            self.view.find(words)
