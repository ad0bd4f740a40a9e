import re

from PIL import Image
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QLabel

from salscope.app.gui.manual.pages import FOLDER, as_html, manual_pages
from salscope.app.gui.manual.reader import Manual


def trigger(window, name):
    window.findChild(QAction, name).trigger()


def click_link(qtbot, view, words):
    place = view.document().find(words)
    place.setPosition(place.selectionStart() + 1)
    view.setTextCursor(place)
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect().center())


def test_help_opens_the_manual_with_every_page(window, user):
    trigger(window, "Manual")
    manual = user.dialog(Manual)
    assert manual.contents.count() == len(list(FOLDER.glob("*.md"))) > 10
    assert manual.view.toPlainText().startswith("The manual")
    trigger(window, "Manual")
    assert window.findChildren(Manual) == [manual]


def test_every_link_of_the_manual_leads_to_a_page_a_heading_or_a_picture_in_it():
    pages = {page.name: as_html(page.text) for page in manual_pages(FOLDER)}
    broken = []
    for name, html in pages.items():
        for target, anchor in re.findall(r'href="(?!https?:)([^"#]*)#?([^"]*)"', html):
            page = pages.get(target or name)
            if page is None or (anchor and f'name="{anchor}"' not in page):
                broken.append((name, target, anchor))
        pictures = re.findall(r'src="([^"]*)"', html)
        broken += [(name, each) for each in pictures if QImage(FOLDER / each).isNull()]
    assert broken == []


def test_links_pictures_search_and_going_back(qtbot, tmp_path, monkeypatch):
    folder, opened = tmp_path / "a #1 100% ü", []
    (folder / "images").mkdir(parents=True)
    Image.new("RGB", (1600, 400), "red").save(folder / "images" / "red.png")
    contents = "# Home\n\n[Onward](b.md#far-down) or [outside](https://example.org/) <clip>\n"
    (folder / "README.md").write_text(contents)
    filler = "Words.\n\n" * 100
    (folder / "b.md").write_text(f"# B\n![](images/red.png)\n\n{filler}## Far `down`\n{filler}")
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    qtbot.addWidget(manual := Manual(None, folder))
    with qtbot.waitExposed(manual):
        manual.show()
    view = manual.view
    assert "<clip>" in view.toPlainText()

    click_link(qtbot, view, "outside")
    assert opened == [QUrl("https://example.org/")]
    click_link(qtbot, view, "Onward")
    assert manual.contents.currentItem().text() == "B"
    assert 0 <= view.cursorRect(view.document().find("Far down")).top() < 60
    picture = view.document().resource(QTextDocument.ResourceType.ImageResource, "images/red.png")
    assert picture.width() <= view.viewport().width()
    assert QImage(picture).pixelColor(5, 5).name() == "#ff0000"

    manual.back.click()
    assert manual.contents.currentItem().text() == "Home"
    manual.search.setText("FAR")
    assert manual.contents.isRowHidden(0)
    assert view.textCursor().selectedText() == "Far"


def test_the_shortcuts_are_the_menus_own(window, user):
    trigger(window, "Keyboard shortcuts")
    texts = [each.text() for each in user.dialog(QDialog).findChildren(QLabel)]
    assert texts[texts.index("Import recordings") + 1] == "Ctrl+I"
    assert texts[texts.index("Redo") + 1] == "Ctrl+Shift+Z, Ctrl+Y"


def test_the_log_folder_opens_before_there_is_a_log(window, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("salscope.app.gui.help.crash_folder", lambda: tmp_path / "new" / "logs")
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    trigger(window, "Open the log folder")
    assert opened == [QUrl.fromLocalFile(tmp_path / "new" / "logs")]
    assert (tmp_path / "new" / "logs").is_dir()
