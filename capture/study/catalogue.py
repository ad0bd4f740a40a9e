"""Checking images and clips, and taking them into a study."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import SalScopeError, listed
from ..experiment.experiment import Experiment
from ..reporting import report, track
from ..stimuli.copies import fitted
from ..stimuli.finding import Answers, Projection, as_stored, find_media, shape_of
from ..stimuli.layout import Fit
from ..stimuli.medium import Medium
from ..stimuli.panorama import Panorama
from ..stimuli.photo import Photo
from .database import STIMULI
from .design_files import use_design
from .designs import announcing_new_version
from .integrity import digest
from .protocol import Protocol
from .records import PRACTICE, Split, Stimulus
from .store import Study

STIMULI_PER_TEST_STIMULUS = 6  # the paper's 5:1 split
MOST_STIMULI = 20_000
MOST_LISTED = 30
DECODING_THREADS = 2


def new_study(
    folder: str | PathLike[str],
    stimuli: str | PathLike[str],
    protocol: Protocol | None = None,
    fit: Fit | None = None,
    projection: Projection | None = None,
    answers: Answers | None = None,
    design: Experiment | str | PathLike[str] | None = None,
) -> Study:
    """Make a study of the images and videos under `stimuli`, and open it.

    `design` is a template's name, a file or an `Experiment`. What `protocol` sets goes before it.
    """
    with Study.creating(Path(folder), protocol) as study:
        if design:
            use_design(study, design)
            stated = protocol.model_dump(exclude_unset=True) if protocol else {}
            study.save_settings(study.protocol.changed(**stated))
        add_images(study, stimuli, fit=fit, projection=projection, answers=answers)
    return Study(folder)


def add_images(
    study: Study,
    *places: str | PathLike[str],
    fit: Fit | None = None,
    projection: Projection | None = None,
    answers: Answers | None = None,
) -> list[str]:
    """Add images and videos, and all under folders. Returns the names of the new ones.

    A subfolder's name is its files' category. For files whose metadata does not tell,
    `projection` says whether they are flat, and `fit` how an odd shape lies on the sphere.
    `answers` are only for files that would be refused otherwise: `{"800x600": "flat"}`, or a fit.
    """
    media = find_media(map(Path, places), projection, fit, study.kinds, answers)
    with announcing_new_version(study), TemporaryDirectory() as scratch:
        answered = [_as_answered(each, answers or {}, Path(scratch)) for each in media]
        return add_stimuli(study, answered, categories_by_folder(media), fit)


def _as_answered(medium: Medium, answers: Answers, scratch: Path) -> Medium:
    if answers and isinstance(medium, Panorama) and not medium.is_recognised:
        answer = answers.get(shape_of(Photo(medium.path)), "flat")
        return medium if answer == "flat" else fitted(medium, answer, scratch)
    return medium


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
) -> list[str]:
    """Check them and copy them into the study: all, or none. Returns the new ones' names."""
    known = {stimulus.name.casefold(): stimulus for stimulus in study.stimuli()}
    if len(known.keys() | {each.name.casefold() for each in media}) > MOST_STIMULI:
        raise SalScopeError(f"A study holds at most {MOST_STIMULI:,} stimuli.")
    with TemporaryDirectory() as scratch:
        media = [as_known(each, known.get(each.name.casefold())) for each in media]
        checked, faults = _checked(media, fit, Path(scratch))
        new = [
            replace(each, category=(categories or {}).get(each.name, ""))
            for each in checked
            if each.name.casefold() not in known
        ]
        faults += [
            f"The study already has another stimulus named {namesake.name}. "
            f"Rename {each.path.name} or, in an import, give a --prefix."
            for each in checked
            if (namesake := known.get(each.name.casefold()))
            and not (each.kind == namesake.kind and _is_copy(each, namesake))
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
        opened = {each.path: each for each in media}  # which need not be read again
        if stereo := [s.name for s in new if (opened.get(s.path) or as_stored(s)).is_stereo]:
            report("message", text=f"Stereo, with a picture for each eye: {listed(stereo)}.")
    if duplicates:
        note = "Duplicates, each kept on its original's side of the train/test split:"
        report("message", text="\n".join([note, *_first(duplicates)]))
    return [each.name for each in new]


def as_known(medium: Medium, namesake: Stimulus | None) -> Medium:
    """If the study holds this very file on the same surface, it is read as the study reads it."""
    with suppress(OSError, SalScopeError):  # checking it will say what is wrong
        if namesake and namesake.kind == medium.kind and digest(medium) == namesake.sha256:
            return as_stored(namesake, medium.path)
    return medium


def read_timelines(study: Study) -> list[Stimulus]:
    """The study's stimuli. Videos that joined it in format 1 get their timeline, once."""
    select = "SELECT name FROM stimuli WHERE timeline IS NULL"
    stimuli, unread = study.stimuli(), {name for (name,) in study.query(select)}
    places = [at for at, each in enumerate(stimuli) if each.is_moving and each.name in unread]
    for at in track(places, "Reading videos") if places else ():
        stimuli[at] = each = replace(stimuli[at], fingerprint=stimuli[at].medium.fingerprint)
        if not study.is_read_only:
            update = "UPDATE stimuli SET timeline = ? WHERE name = ?"
            study.query(update, each.fingerprint.timeline, each.name)
    return stimuli


def reserve_name(study: Study, name: str) -> None:
    """Within a transaction, let trials refer to a stimulus that is added before it ends."""
    study.query(
        "INSERT OR IGNORE INTO stimuli (name, file, kind, sha256, width_px, height_px, category, "
        "split, fingerprint) VALUES (?, '', 'reserved', '', 0, 0, '', '', '')",
        name,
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
    for file in as_stored(stimulus).files:
        target = copy.parent / file.relative_to(stimulus.path.parent)
        if not target.parent.exists():
            study.on_rollback(partial(shutil.rmtree, target.parent, ignore_errors=True))
            target.parent.mkdir(parents=True)
        study.on_rollback(partial(target.unlink, missing_ok=True))
        shutil.copyfile(file, target)


def _first(lines: list[str]) -> list[str]:
    rest = len(lines) - MOST_LISTED
    return [*lines[:MOST_LISTED], f"And {rest} more."] if rest > 0 else lines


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
    fingerprint, (width_px, height_px) = medium.fingerprint, medium.size_px
    return Stimulus(
        medium.name,
        medium.path,
        medium.kind,
        digest(medium),
        width_px,
        height_px,
        category="",
        split="train",
        fingerprint=fingerprint,
        layout=medium.layout if medium.is_moving else None,
    )


def _is_copy(one: Stimulus, other: Stimulus) -> bool:
    """A cut of a video is no copy: its trials would be on another clock."""
    picture = replace(one.fingerprint, timeline=b"")
    return one.sha256 == other.sha256 or picture.is_among([other.fingerprint])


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
    counted = [each for each in known + new if not each.is_practice]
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
