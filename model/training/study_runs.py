"""The runs that live inside a study's folder."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from ...capture.errors import SalScopeError
from ...capture.study.withdrawal import is_flagged
from .runs import Run


def runs_in(study_folder: Path) -> list[Run]:
    """The newest first. Folders that are no run, or a damaged one, are passed over."""
    runs = []
    for folder in study_folder.glob("runs/[!.]*"):
        with suppress(SalScopeError):
            run = Run(folder)
            _ = run.best
            runs.append(run)
    return sorted(runs, key=lambda run: -run.folder.stat().st_mtime)


def new_run_folder(study_folder: Path, model: str) -> Path:
    folders = (study_folder / "runs" / f"{model}-{number}" for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def run_title(run: Run) -> str:
    """Weights that only cloning has touched are never listed as SalGAIL."""
    name = run.folder.resolve().name
    marks = [] if run.model == run.algorithm else [run.model]
    if is_flagged(run.folder):
        marks.append("withdrawn data")
    return f"{name} ({', '.join(marks)})" if marks else name
