"""Taking stimuli without trials out of a study, and putting them back. No file is deleted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from ..errors import SalScopeError, explained, listed
from ..stimuli.clip import sidecars_of
from .database import STIMULI
from .designs import announcing_new_version
from .records import Stimulus
from .store import Study

REMOVED = "removed"  # the study's folder for their files, which may be the only copies
ABOUT_IT = "annotations WHERE json_extract(json, '$.stimulus') = ?"


@dataclass(frozen=True)
class Removal:
    """All that `restore_stimuli` needs."""

    stimuli: Sequence[Stimulus]
    annotations: Sequence[tuple[str, str, str]]  # as they were stored
    folder: Path  # where their files are now


def remove_stimuli(study: Study, *names: str) -> Removal:
    """With their regions and tags: all, or none. Their files move to a folder under `removed`."""
    known = {each.name: each for each in study.stimuli()}
    if unknown := [name for name in names if name not in known]:
        raise SalScopeError(f"The study has no stimulus {listed(unknown)}.")
    going = [known.pop(name) for name in dict.fromkeys(names)]
    if not known:
        raise SalScopeError("A study needs a stimulus. Add another before you remove the last.")
    if study.is_being_recorded():
        raise SalScopeError(
            f"{study.folder} is being recorded. Remove stimuli when that has ended."
        )
    rows = []
    with announcing_new_version(study), study.transaction():
        if shown := [each.name for each in going if study.trials(each.name)]:
            raise SalScopeError(
                f"There are trials of {listed(shown)}, so it stays. Exclude them instead."
            )
        for each in going:
            rows += study.query(f"SELECT id, kind, json FROM {ABOUT_IT} ORDER BY rowid", each.name)
            study.query(f"DELETE FROM {ABOUT_IT}", each.name)
            study.query("DELETE FROM stimuli WHERE name = ?", each.name)
        folder = set_files_aside(study, going)
    return Removal(going, rows, folder)


def set_files_aside(study: Study, gone: Sequence[Stimulus]) -> Path:
    """Within the transaction that removes these stimuli. Returns where their files are now."""
    folders = (study.folder / REMOVED / str(number) for number in count(1))
    folder = next(each for each in folders if not each.exists())
    staying = {each.path for each in study.stimuli()}
    for each in gone:
        parts = [each.path, *sidecars_of(each.path)] if each.is_moving else [each.path]
        _move(study, [part for part in parts if part.exists() and part not in staying], folder)
    return folder


def restore_stimuli(study: Study, removal: Removal) -> None:
    """As they were, on the same side of the train/test split."""
    names = {each.name.casefold() for each in study.stimuli()}
    if taken := [each.name for each in removal.stimuli if each.name.casefold() in names]:
        raise SalScopeError(f"The study has another stimulus named {listed(taken)} by now.")
    with announcing_new_version(study), study.transaction():
        for each in removal.stimuli:
            study.add_stimulus(each)
        for id_, kind, text in removal.annotations:
            study.insert("annotations", id=id_, kind=kind, json=text)
        with explained(f"Cannot restore {listed(each.name for each in removal.stimuli)}", OSError):
            paths = list(removal.folder.iterdir())
        _move(study, paths, study.folder / STIMULI)
    removal.folder.rmdir()


def _move(study: Study, paths: Sequence[Path], folder: Path) -> None:
    """Within a transaction: they move back if it fails."""
    with explained(f"Cannot move {listed(path.name for path in paths)} to {folder}", OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            if (target := folder / path.name).exists():
                raise FileExistsError(f"it holds another {path.name}")
            study.on_rollback(partial(path.rename(target).rename, path))
