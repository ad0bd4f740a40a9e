"""Finding the image or video of each stimulus that an import names."""

import re
import shutil
from collections.abc import Callable, Container, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...capture.arrays import Pixels
from ...capture.errors import SalScopeError, listed
from ...capture.folders import SCRATCH
from ...capture.reporting import report
from ...capture.stimuli.copies import fitted
from ...capture.stimuli.finding import Projection, as_stored, in_studies, medium_at, open_media
from ...capture.stimuli.layout import Fit
from ...capture.stimuli.listing import (
    ALL_SUFFIXES,
    MOST_NAMED,
    is_video,
    others_under,
    report_others,
    stimuli_under,
)
from ...capture.stimuli.medium import Medium
from ...capture.stimuli.panorama import Panorama
from ...capture.study.catalogue import (
    add_stimuli,
    as_known,
    categories_by_folder,
    release_names,
    reserve_name,
)
from ...capture.study.database import DATABASE
from ...capture.study.integrity import digest
from ...capture.study.records import Stimulus
from ...capture.study.store import Study
from ...capture.surfaces.surface import Surface
from ...model.sheets.files import SUFFIXES as TABLE_SUFFIXES
from ...model.sheets.reading import tidy
from .manifest import StimulusEntry

MAP_FOLDER = re.compile(r"(.*(sal|saliency|heat)_?)?maps?|derivatives", re.IGNORECASE)
RECORDING_SUFFIXES = (*TABLE_SUFFIXES, ".json", ".asc")


def stimuli_in(place: Path) -> list[tuple[str, Path]]:
    """A dataset's images and videos by name, without its maps, which often have the same names."""
    place = place.resolve()
    studies = [each.parent for each in place.glob(f"*/**/{DATABASE}")]
    studies += place.glob(f"**/{SCRATCH}*")  # one that is being made

    def outside_studies(paths: Iterable[Path]) -> list[Path]:
        return [path for path in paths if not any(map(path.is_relative_to, studies))]

    found = outside_studies(stimuli_under(place))
    maps = {
        path for path in found if any(map(MAP_FOLDER.fullmatch, path.parts[len(place.parts) : -1]))
    }
    if folders := sorted({path.parent for path in maps}):
        report(
            "message",
            text=f"Taken for maps, and not for stimuli: all in {listed(folders)}.",
            lasting=True,
        )
    if homes := {path.parent for path in found}:  # elsewhere, a dataset's tables are no surprise
        report_others(
            [
                path
                for path in outside_studies(others_under(place))
                if path.parent in homes or path.suffix.lower() not in RECORDING_SUFFIXES
            ]
        )
    return [(path.name if path.is_dir() else path.stem, path) for path in found if path not in maps]


def key_of(name: str) -> str:
    return tidy(name).casefold()


def matching_key(name: str, keys: Container[str]) -> str | None:
    """Of a stimulus's name, which may also be its file's name or path."""
    key = key_of(name)
    stem = re.split(r"[/\\]", key)[-1].rpartition(".")[0] if key.endswith(ALL_SUFFIXES) else key
    return next((each for each in (key, stem) if each in keys), None)


def projection_of(surface: Surface) -> Projection:
    return "equirectangular" if surface.surrounds else "flat"


@dataclass
class StimulusFiles:
    """Those of the study and those on offer. The ones that trials claim join the study."""

    study: Study
    scratch: Path
    prefix: str = ""
    fit: Fit | None = None
    projection: Projection | None = None
    # A format's own way to make a panorama of an image, in a scratch folder.
    prepare: Callable[[Panorama, Path], Panorama] | None = None
    entries: Iterable[StimulusEntry] = ()  # what an export or another study says of them
    checker: Executor | None = None  # which decodes stills while their trials are stored
    claimed: dict[str, str] = field(default_factory=dict)  # the study's name for the source's

    def __post_init__(self) -> None:
        self._known = {key_of(each.name): each for each in self.study.stimuli()}
        self._entries = {key_of(each.name): each for each in self.entries}
        self._offered: dict[str, dict[Path, str]] = {}  # with the name that each goes by
        self._opened: dict[str, tuple[str, Medium]] = {}  # with the study's name for each
        self._keys: dict[str, str | None] = {}  # by what the source calls them
        self._needed: dict[str, str] = {}  # keys, by the study's name

    def offer(self, name: str, path: Path) -> None:
        self._offered.setdefault(key_of(name), {})[path] = name

    @property
    def names(self) -> list[str]:
        """Of those on offer or, if there are none, of the study's."""
        offered = [next(iter(offers.values())) for offers in self._offered.values()]
        return offered or [each.name for each in self._known.values()]

    def medium(self, given: str, projection: Projection | None = None) -> Medium | None:
        """What a source calls `given`. `projection` is for a file that does not say."""
        key = self._key(given)
        return self._open(key, projection)[1] if key else None

    def claim(self, given: str, projection: Projection | None = None) -> tuple[str, Medium] | None:
        """As `medium`, with the study's name for it. Trials may refer to that name at once."""
        if not (key := self._key(given)):
            return None
        name, medium = self._open(key, projection)
        self.claimed[given] = name
        if key in self._offered and name not in self._needed:
            self._needed[name] = key
            reserve_name(self.study, name)
            if self.checker and not (medium.is_moving or self.prepare):
                self.checker.submit(medium.check)  # `add_stimuli` says what is wrong
        return name, medium

    def picture(self, medium: Medium) -> Pixels:
        """Of one that was claimed, as the study will show it."""
        from .import_picture import picture_of

        is_stored = any(medium.path == each.path for each in self._known.values())
        return picture_of(medium if is_stored else self._prepared(medium), self.fit)

    def add_to_study(self) -> None:
        sources = {name: self._opened[key][1] for name, key in sorted(self._needed.items())}
        folders = categories_by_folder(list(sources.values()))
        categories = {name: folders.get(each.name, "") for name, each in sources.items()}
        splits = {}
        for name, key in self._needed.items():
            if entry := self._entries.get(key):
                categories[name], splits[name] = entry.category, entry.split
        media = [self._named(self._prepared(each), name) for name, each in sources.items()]
        release_names(self.study)
        add_stimuli(self.study, media, categories, self.fit, splits)
        unused = self._offered.keys() - self._needed.values() - self._known.keys()
        if names := sorted(path.name for key in unused for path in self._offered[key]):
            report(
                "message",
                text=f"Left out, as no trial shows them: {listed(names, MOST_NAMED)}.",
                lasting=True,
            )

    def _key(self, given: str) -> str | None:
        if given not in self._keys:
            offered = matching_key(given, self._offered)
            self._keys[given] = offered or matching_key(given, self._known)
        return self._keys[given]

    def _open(self, key: str, projection: Projection | None) -> tuple[str, Medium]:
        if key in self._opened:
            return self._opened[key]
        known = self._known.get(key)
        if known and key not in self._offered:
            name, medium = known.name, as_stored(known)
        else:
            path = self._only_offer(key)
            name, medium = self._offered[key][path], self._read(key, path, projection)
            medium = as_known(medium, known)
            if known and self.prefix and not self._is_same_picture(medium, known):
                name = self.prefix + name
            elif known:
                name = known.name
        self._opened[key] = name, medium
        return name, medium

    def _only_offer(self, key: str) -> Path:
        paths = list(self._offered[key])
        wanted = [path for path in paths if is_video(path)] or paths
        if len(wanted) > 1:
            raise SalScopeError(f"Each stimulus needs a name of its own. Rename {listed(wanted)}.")
        if posters := [path for path in paths if path not in wanted]:
            report(
                "message",
                text=f"Left out, as a video has its name: {listed(posters)}.",
                lasting=True,
            )
        return wanted[0]

    def _read(self, key: str, path: Path, projection: Projection | None) -> Medium:
        for told in (self._entries.get(key), self._known.get(key)):
            if told and (medium := _as_told(path, told)):
                is_like = medium.is_moving == is_video(path)
                if is_like and projection in (None, projection_of(medium.surface)):
                    return medium
        projection = self.projection or projection
        fit = None if projection == "flat" else self.fit
        return open_media([path], projection, fit, [s.kind for s in self._known.values()])[0]

    def _is_same_picture(self, medium: Medium, known: Stimulus) -> bool:
        if medium.kind == known.kind and digest(medium) == known.sha256:
            return True
        if isinstance(medium := self._prepared(medium), Panorama):
            medium = fitted(medium, self.fit, self.scratch)
        fingerprint = replace(medium.fingerprint, timeline=b"")  # a cut is another video
        return medium.kind == known.kind and fingerprint.is_among([known.fingerprint])

    def _prepared(self, medium: Medium) -> Medium:
        if self.prepare and isinstance(medium, Panorama):
            return self.prepare(medium, self.scratch)
        return medium

    def _named(self, medium: Medium, name: str) -> Medium:
        """Itself, or a copy of its files under that name."""
        if medium.name == name:
            return medium
        (folder := self.scratch / "renamed").mkdir(exist_ok=True)
        if medium.path.is_dir():
            return replace(medium, path=shutil.copytree(medium.path, folder / name))
        for file in medium.files:
            own = file.relative_to(medium.path.parent).as_posix().removeprefix(medium.name)
            (copy := folder / (name + own)).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
        return replace(medium, path=folder / (name + medium.path.suffix))


def _as_told(path: Path, told: StimulusEntry | Stimulus) -> Medium | None:
    """As an export or a study has a stimulus of this name, if it says."""
    if told.kind == "panorama":  # an original may still need what its copy was given
        is_exported = isinstance(told, StimulusEntry) and told.file and path.match(told.file)
        return Panorama(path, is_settled=bool(is_exported or in_studies([path])))
    size_px = (told.width_px, told.height_px) if told.width_px and told.height_px else None
    is_its_own = isinstance(told, StimulusEntry)  # else its traces are not in these pixels
    return told.kind and medium_at(path, told.kind, told.layout, size_px if is_its_own else None)
