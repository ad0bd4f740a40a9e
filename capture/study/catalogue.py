"""Checking images and clips, and taking them into a study."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import SalScopeError, listed
from ..reporting import report, track
from ..stimuli.clip import Clip
from ..stimuli.copies import Fit, fitted
from ..stimuli.kinds import Medium, find_media, kind_of, medium_at
from ..stimuli.panorama import Panorama
from .database import STIMULI
from .protocol import Protocol
from .records import Split, Stimulus
from .store import Study

STIMULI_PER_TEST_STIMULUS = 6  # the paper's 5:1 split
MOST_STIMULI = 20_000
MOST_LISTED = 30
DECODING_THREADS = 2
PRACTICE = "practice"  # the category of the images that practice trials show


def new_study(
    folder: str | PathLike[str],
    stimuli: str | PathLike[str],
    protocol: Protocol | None = None,
    fit: Fit | None = None,
) -> Study:
    """Make a study of the images or clips under `stimuli`, and open it."""
    with Study.creating(Path(folder), protocol) as study:
        add_images(study, stimuli, fit=fit)
    return Study(folder)


def add_images(study: Study, *places: str | PathLike[str], fit: Fit | None = None) -> None:
    """Add images, and all under folders. A subfolder's name is its images' category.

    `fit` says how those lie on the sphere that are not 2:1 and have no metadata to tell.
    """
    media = find_media(map(Path, places))
    add_stimuli(study, media, categories_by_folder(media), fit)


def categories_by_folder(media: Sequence[Medium]) -> dict[str, str]:
    """Each image's folder as its category, if they lie in more than one or are for practice."""
    folders = {each.name: each.path.absolute().parent.name for each in media}
    names = set(folders.values())
    return folders if len(names) > 1 or {name.casefold() for name in names} == {PRACTICE} else {}


def add_stimuli(
    study: Study,
    media: Sequence[Medium],
    categories: Mapping[str, str] | None = None,
    fit: Fit | None = None,
    splits: Mapping[str, Split] | None = None,
) -> None:
    """Check the images and copy them into the study: all, or none. Known ones are passed over."""
    known = {stimulus.name.casefold(): stimulus for stimulus in study.stimuli()}
    if known and media and kind_of(media[0]) != study.kind:
        raise SalScopeError(f"A study of {study.kind}s cannot take {kind_of(media[0])}s as well.")
    if len(known.keys() | {each.name.casefold() for each in media}) > MOST_STIMULI:
        raise SalScopeError(f"A study holds at most {MOST_STIMULI:,} stimuli.")
    with TemporaryDirectory() as scratch:
        checked, faults = _checked(media, fit, Path(scratch))
        new = [
            replace(each, category=(categories or {}).get(each.name, ""))
            for each in checked
            if each.name.casefold() not in known
        ]
        faults += [
            f"The study already has another image named {namesake.name}. "
            f"Rename {each.path.name} or, in an import, give a --prefix."
            for each in checked
            if (namesake := known.get(each.name.casefold()))
            and not each.fingerprint.is_among([namesake.fingerprint])
        ]
        twins = _twins(new, list(known.values()))
        duplicates = [f"{name} shows the same picture as {twin}." for name, twin in twins.items()]
        if faults:
            raise SalScopeError("\n".join(_first(faults) + _first(duplicates)))
        sides = _sides(new, list(known.values()), twins, splits or {}, study.protocol.seed)
        with study.transaction():
            for stimulus in track(new, "Copying stimuli"):
                study.add_stimulus(replace(stimulus, split=sides[stimulus.name]))
                _copy_in(study, stimulus)
        lost = {each.sha256: each.path for each in known.values() if not each.path.exists()}
        for each in checked:  # the very file that went missing from the study is put back
            if each.sha256 in lost and each.path.is_file():
                shutil.copyfile(each.path, lost[each.sha256])
        if stereo := [
            each.name for each in new if each.kind == "panorama" and Panorama(each.path).is_stereo
        ]:
            report("message", text=f"Top-bottom stereo, left eye on top: {listed(stereo)}.")
    if duplicates:
        note = "Duplicates, each kept on its original's side of the train/test split:"
        report("message", text="\n".join([note, *_first(duplicates)]))


def reserve_name(study: Study, name: str) -> None:
    """Within a transaction, let trials refer to a stimulus that is added before it ends."""
    study.query(
        "INSERT OR IGNORE INTO stimuli VALUES (?, '', 'reserved', '', 0, 0, '', '', '')", name
    )


def release_names(study: Study) -> None:
    """Make way for the reserved stimuli. The transaction fails unless they are added."""
    # Not any earlier: while a reference dangles, each new trial makes SQLite scan all samples.
    study.query("PRAGMA defer_foreign_keys = ON")
    study.query("DELETE FROM stimuli WHERE kind = 'reserved'")


def _copy_in(study: Study, stimulus: Stimulus) -> None:
    """Within a transaction: the copies go again if it fails."""
    copy = study.folder / STIMULI / stimulus.path.name
    if copy.exists() and copy.samefile(stimulus.path):
        return
    for file in _files(medium_at(stimulus.path, stimulus.kind)):
        target = copy.parent / file.relative_to(stimulus.path.parent)
        if not target.parent.exists():
            study.on_rollback(partial(shutil.rmtree, target.parent, ignore_errors=True))
            target.parent.mkdir(parents=True)
        study.on_rollback(partial(target.unlink, missing_ok=True))
        shutil.copyfile(file, target)


def _first(lines: list[str]) -> list[str]:
    rest = len(lines) - MOST_LISTED
    return lines[:MOST_LISTED] + [f"And {rest} more."] * (rest > 0)


def _checked(
    media: Sequence[Medium], fit: Fit | None, scratch: Path
) -> tuple[list[Stimulus], list[str]]:
    """Read every image. Returns the sound ones, and what is wrong with the others."""
    stimuli, faults = [], []
    pool = ThreadPoolExecutor(DECODING_THREADS)
    try:
        jobs = [pool.submit(_describe, each, fit, scratch) for each in media]
        for job in track(jobs, "Checking stimuli"):
            try:
                stimuli.append(job.result())
            except SalScopeError as fault:
                faults.append(str(fault))
    finally:
        pool.shutdown(cancel_futures=True)
    return stimuli, faults


def _describe(medium: Medium, fit: Fit | None, scratch: Path) -> Stimulus:
    if isinstance(medium, Panorama):
        medium = fitted(medium, fit, scratch)
    fingerprint, name, path, sha256 = medium.fingerprint, medium.name, medium.path, digest(medium)
    return Stimulus(name, path, kind_of(medium), sha256, *medium.size_px, "", "train", fingerprint)


def digest(medium: Medium) -> str:
    """The SHA-256 of all its files."""
    sha256 = hashlib.sha256()
    for path in _files(medium):
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: sha256)
    return sha256.hexdigest()


def _files(medium: Medium) -> list[Path]:
    return medium.files if isinstance(medium, Clip) else [medium.path]


def _twins(new: list[Stimulus], known: list[Stimulus]) -> dict[str, str]:
    """For each new stimulus that repeats an earlier one's picture, that one's name."""
    stimuli = known + new
    fingerprints = [each.fingerprint for each in stimuli]
    return {
        each.name: stimuli[earlier].name
        for place, each in enumerate(new, len(known))
        if (earlier := each.fingerprint.find_in(fingerprints[:place])) is not None
    }


def _sides(
    new: list[Stimulus],
    known: list[Stimulus],
    twins: dict[str, str],
    wishes: Mapping[str, Split],
    seed: int,
) -> dict[str, Split]:
    """Train or test for each stimulus. Practice images are never held out, and twins never part."""
    sides = {each.name: wishes.get(each.name, each.split) for each in new}
    sides |= {each.name: each.split for each in known}
    counted = [each for each in known + new if each.category.casefold() != PRACTICE]
    counted = [each for each in counted if each.name not in twins]
    settled = wishes.keys() | {each.name for each in known}
    free = [each for each in counted if each.name not in settled]
    wanted = max(round(len(counted) / STIMULI_PER_TEST_STIMULUS), int(len(counted) >= 3))
    missing = min(wanted - sum(sides[each.name] == "test" for each in counted), len(free))
    free.sort(  # so that every sixth is taken category by category, in a seeded order
        key=lambda each: (each.category, hashlib.sha256(f"{seed} {each.name}".encode()).digest()),
    )
    for rank in range(missing):
        sides[free[int((rank + 0.5) * len(free) / missing)].name] = "test"
    for name, twin in twins.items():
        sides[name] = sides[twin]
    return sides
