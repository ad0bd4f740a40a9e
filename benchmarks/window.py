"""How long the window's own thread is held by what users do. It needs a display.

Times are that thread's CPU time, so they leave out the drawing that a GPU would do.
"""

import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication
from tabulate import tabulate

from salscope.app.gui.theme import apply_theme
from salscope.app.gui.window import PAGES, Window
from salscope.capture.render.context import surface_format


def longest_stall_ms(action, settle_s=0.6):
    """The longest stretch without the event loop, in an action and in what follows from it."""
    longest_s, until_s, step = 0, None, action
    while until_s is None or time.monotonic() < until_s:
        start_s = time.thread_time()
        step()
        longest_s = max(longest_s, time.thread_time() - start_s)
        until_s, step = until_s or time.monotonic() + settle_s, QApplication.processEvents
        time.sleep(0.002)
    return longest_s * 1000


def time_study(window, folder):
    def open_and_paint():
        window.open_study(folder)
        window.repaint()

    times = {"Open and paint the study": median(longest_stall_ms(open_and_paint) for _ in range(5))}
    bar = window.pages["Study"].stimuli.verticalScrollBar()
    times["Scroll the stimuli"] = median(
        longest_stall_ms(lambda step=step: bar.setValue(bar.maximum() * step // 5))
        for step in range(1, 6)
    )
    for page in list(PAGES)[1:]:
        times[f"Go to {page}"] = longest_stall_ms(lambda page=page: window.show_page(page), 2)
    for job in list(window.shell.jobs):
        job.cancel()
    longest_stall_ms(lambda: window.show_page("Explore"))
    stimuli = window.workspace.stimuli.values()
    names = [each.name for each in stimuli if not each.is_moving][-5:]
    times["Switch stimulus"] = median(
        longest_stall_ms(lambda n=n: window.workspace.select(n)) for n in names
    )

    tab, computing_ms = window.pages["Explore"].stimulus, []
    for sigma_tenths in range(40, 160, 12):
        tab.viewers.sigma.handle.setValue(sigma_tenths)
        start_s = time.thread_time()
        tab.selection().map(tab.scene, 512)
        computing_ms.append((time.thread_time() - start_s) * 1000)
    times["Compute a map after a slider move"] = median(computing_ms)
    if video := next((each.name for each in stimuli if each.is_moving), None):
        longest_stall_ms(lambda: window.workspace.select(video), 2)
        times["Play a video"] = longest_stall_ms(tab.stage.timeline.toggle, 3)
    return times


def time_window(studies):
    QSurfaceFormat.setDefaultFormat(surface_format())
    apply_theme(application := QApplication([]))
    with TemporaryDirectory() as scratch:
        window = Window(QSettings(f"{scratch}/window.ini", QSettings.Format.IniFormat))
        window.show()
        building_ms = longest_stall_ms(window.preload_pages, 10)
        columns = {"first use": time_study(window, next(iter(studies.values())))}
        columns |= {name: time_study(window, folder) for name, folder in studies.items()}
        window.close()
    application.quit()
    rows = [[what, *(each.get(what) for each in columns.values())] for what in columns["first use"]]
    table = tabulate(rows, ["Longest stall, ms", *columns], "github", floatfmt=".0f")
    return f"{table}\n\nBuilding the pages after the first paint: {building_ms:.0f} ms"


if __name__ == "__main__":
    print(time_window({Path(each).name: Path(each) for each in sys.argv[1:]}))
