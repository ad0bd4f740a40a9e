"""What the menus, the welcome page and dropped files do. Each runs a command."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog

from ...capture.errors import SalScopeError
from ...capture.stimuli.clip import colour_part
from ...capture.stimuli.finding import ALL_SUFFIXES, Answers, DoubtError, find_media
from ...capture.stimuli.kinds import Kind
from ...capture.stimuli.medium import Medium
from ...capture.study.database import DATABASE
from ..cli.options import answer_flags
from ..jobs.background import Newest

if TYPE_CHECKING:
    from .dialogs.command_dialog import CommandDialog
    from .shell import Shell

FILTER = f"Images and videos ({' '.join(f'*{each} *{each.upper()}' for each in ALL_SUFFIXES)})"
TABLE_SUFFIXES = {".csv", ".tsv", ".gz", ".xlsx", ".parquet"}
TEXT_SUFFIXES = {".txt", ".json"}


class StudyActions:
    def __init__(self, shell: "Shell", open_study: Callable[[Path, str], object]) -> None:
        self._shell, self._workspace, self._open = shell, shell.workspace, open_study
        self.finder = Newest(shell)
        self._workspace.releasing.connect(self.finder.drop)

    def open_demo(self) -> None:
        home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
        folder = Path(home, "SalScope", "Demo")
        if (folder / DATABASE).exists():
            self._open(folder, "Explore")
        else:
            self._shell.run(["demo", folder], "Demo", lambda: self._open(folder, "Explore"))

    def choose_study(self) -> None:
        if folder := self._shell.ask_folder("Open a study"):
            self._open(folder, "Study")

    def new_study(self, images: Path | None = None) -> None:
        from .dialogs.new_study_dialog import NewStudyDialog

        dialog = NewStudyDialog(self._shell.window, images, self.identify)
        dialog.rejected.connect(self.finder.drop)

        def show() -> None:
            self._open(dialog.study.paths()[0], "Design" if dialog.has_template else "Study")

        self._offer(dialog, show)

    def add_images(self, places: Sequence[Path] = ()) -> None:
        names = (
            places or QFileDialog.getOpenFileNames(self._shell.window, "Add stimuli", "", FILTER)[0]
        )

        def add(_: object, answers: Answers) -> None:
            arguments = ["add", self._workspace.folder, *chosen, *answer_flags(answers)]
            job = self._shell.run(arguments, "Adding stimuli")
            job.succeeded.connect(lambda: self._workspace.note_added(job.last["added"]["stimuli"]))

        if chosen := list(map(Path, names)):
            self.identify(chosen, add, self._shell.failed.emit, self._workspace.kinds)

    def identify(
        self,
        places: Sequence[Path],
        then: Callable[[list[Medium], Answers], object],
        failing: Callable[[str], object],
        beside: Collection[Kind] = (),
        answers: Answers | None = None,
    ) -> None:
        """Find the stimuli there, on a thread, and ask the user about those that are in doubt."""

        def find() -> list[Medium] | SalScopeError:
            try:
                return find_media(places, beside=beside, answers=answers)
            except SalScopeError as error:
                return error

        def take(found: list[Medium] | SalScopeError) -> None:
            from .dialogs.projection_dialog import ProjectionDialog

            self._shell.told.emit("")
            if isinstance(found, DoubtError):
                parent = QApplication.activeModalWidget() or self._shell.window
                dialog = ProjectionDialog(parent, found.media)
                dialog.accepted.connect(
                    lambda: self.identify(places, then, failing, beside, dialog.answers())
                )
                dialog.finished.connect(dialog.deleteLater)
                dialog.open()
            elif isinstance(found, SalScopeError):
                failing(str(found))
            else:
                then(found, answers or {})

        self._shell.told.emit("Reading the files…")
        self.finder.submit(find, take)

    def import_recordings(self, sources: Sequence[Path] = ()) -> None:
        from .dialogs.import_dialog import ImportDialog

        current = self._workspace.folder if self._workspace.is_open else None
        dialog = ImportDialog(self._shell.window, current, sources)

        def show() -> None:
            if dialog.target == current:
                self._workspace.reload()
            else:
                self._open(dialog.target, "Study")

        self._offer(dialog, show)

    def take_back_import(self) -> None:
        from .dialogs.import_dialog import ask_which_import

        if number := ask_which_import(self._shell.window, self._workspace.study):
            self._workspace.history.clear()  # its edits may be of trials that go
            arguments = ["unimport", self._workspace.folder, number]
            self._shell.run(arguments, "Taking back the import", self._workspace.reload)

    def _offer(self, dialog: "CommandDialog", then: Callable[[], object]) -> None:
        """Run the dialog's command. If that fails, the dialog comes back and says why."""

        def run() -> None:
            job = self._shell.run(dialog.arguments(), dialog.windowTitle(), then, dialog.reopen)
            for end in (job.succeeded, job.cancelled):
                end.connect(dialog.deleteLater)

        dialog.accepted.connect(run)
        dialog.rejected.connect(dialog.deleteLater)
        dialog.open()

    def export_dataset(self) -> None:
        from .dialogs.export_dialog import ExportDialog

        dialog = ExportDialog(self._shell.window, self._workspace.folder)
        self._offer(dialog, lambda: self._shell.wrote.emit(dialog.out.path))

    def export_maps(self) -> None:
        if out := self._shell.ask_folder("Folder for the maps"):
            self._shell.write(out, ["maps"], "Maps")

    def export_figures(self) -> None:
        kinds = ["PNG", "SVG", "PDF"]
        kind, is_chosen = QInputDialog.getItem(
            self._shell.window, "Figures", "Format", kinds, 0, False
        )
        if is_chosen and (out := self._shell.ask_folder("Folder for the figures")):
            self._shell.write(out, ["figures", "--format", kind.lower()], "Figures")

    def write_report(self, flags: Sequence[str] = ()) -> None:
        name = f"{self._workspace.folder.name} report"
        if out := self._shell.ask_new_file("Write the report", name, {".html": "Web page"}):
            self._shell.write(out, ["report", *flags], "Report")

    def choose_file_to_predict(self) -> None:
        window = self._shell.window
        if name := QFileDialog.getOpenFileName(window, "An image or a video", "", FILTER)[0]:
            self.predict_for(Path(name))

    def predict_for(self, path: Path) -> None:
        from .dialogs.prediction_dialog import PredictionDialog

        def show(media: list[Medium], answers: Answers) -> None:
            flags = ["--projection=flat" if a == "flat" else f"--fit={a}" for a in answers.values()]
            PredictionDialog(self._shell, media[0], flags).show()

        self.identify([path], show, self._shell.failed.emit)

    def take_dropped(self, paths: Sequence[Path]) -> None:
        first = paths[0]
        if first.name == DATABASE or (first / DATABASE).exists():
            self._open(first, "Study")
        elif len(paths) == 1 and colour_part(first):  # its lists of frames are no recordings
            self.predict_for(first)
        elif _are_recordings(paths):
            self.import_recordings(paths)
        elif len(paths) == 1 and first.is_file():
            self.predict_for(first)
        elif self._workspace.is_open:
            self.add_images(paths)
        else:
            self.new_study(first if first.is_dir() else first.parent)


def _are_recordings(paths: Sequence[Path]) -> bool:
    """Text in a folder of stimuli is a licence or a list of frames, unless it is a dataset."""
    from ..exchange.recognising import likely_format

    files = (each for path in paths for each in (path.rglob("*") if path.is_dir() else [path]))
    suffixes = {file.suffix.lower() for file in files}
    text_counts = suffixes.isdisjoint(ALL_SUFFIXES) or any(map(likely_format, paths))
    return bool(suffixes & TABLE_SUFFIXES or (text_counts and suffixes & TEXT_SUFFIXES))
