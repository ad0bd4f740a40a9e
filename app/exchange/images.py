"""Finding the image or clip of each stimulus that an import names."""

import re
import shutil
from collections.abc import Callable, Container
from pathlib import Path

from ...capture.errors import SalScopeError, listed
from ...capture.stimuli.clip import Clip
from ...capture.stimuli.copies import fitted
from ...capture.stimuli.finding import ALL_SUFFIXES, is_video, medium_at, stimuli_under
from ...capture.stimuli.kinds import Kind
from ...capture.stimuli.layout import Fit
from ...capture.stimuli.medium import Medium
from ...capture.stimuli.panorama import Panorama
from ...capture.stimuli.picture import SUFFIXES, images_under
from ...capture.study.catalogue import (
    add_stimuli,
    categories_by_folder,
    release_names,
    reserve_name,
)
from ...capture.study.store import Study
from ...model.sheets.reading import tidy
from .manifest import Manifest

MAP_FOLDER = re.compile(r"(.*(sal|saliency|heat)_?)?maps?|derivatives", re.IGNORECASE)


def media_in(place: Path, kind: Kind | None = None) -> list[Medium]:
    """A dataset's clips or else its images, without its maps, which often have the same names."""
    clips: list[Medium] = (
        [] if kind == "panorama" else [*map(Clip, filter(is_video, stimuli_under(place)))]
    )
    if clips or kind == "clip":
        return clips
    if not place.is_dir():
        return [Panorama(place)] if place.suffix.lower() in SUFFIXES else []
    return [
        Panorama(path)
        for path in sorted(images_under(place))
        if not any(map(MAP_FOLDER.fullmatch, path.relative_to(place).parts[:-1]))
    ]


def key_of(name: str) -> str:
    return tidy(name).casefold()


def matching_key(name: str, keys: Container[str]) -> str | None:
    """Of a stimulus's name, which may also be its file's name or path."""
    key = key_of(name)
    stem = re.split(r"[/\\]", key)[-1].rpartition(".")[0] if key.endswith(ALL_SUFFIXES) else key
    return next((each for each in (key, stem) if each in keys), None)


class StimulusFiles:
    """Those of the study and those on offer. The ones that were asked for join the study."""

    def __init__(
        self,
        study: Study,
        scratch: Path,
        prefix: str,
        fit: Fit | None,
        prepare: Callable[[Panorama, Path], Panorama] | None,
    ) -> None:
        """`prepare` is a format's own way to make a panorama of an image, in a scratch folder."""
        self._study, self._scratch, self._prefix, self._fit = study, scratch, prefix, fit
        self._known = {key_of(each.name): each for each in study.stimuli()}
        self._offered: dict[str, dict[Medium, str]] = {}  # with the name that each goes by
        self._needed: dict[str, tuple[str, Medium]] = {}  # by the study's name for it
        self._names: dict[str, str | None] = {}
        self._prepare = prepare or (lambda panorama, _: panorama)

    def offer(self, name: str, medium: Medium) -> None:
        self._offered.setdefault(key_of(name), {})[medium] = name

    def at_hand(self) -> dict[str, Medium]:
        """Those on offer or, if there are none, the study's."""
        offered = {name: each for offers in self._offered.values() for each, name in offers.items()}
        return offered or {s.name: medium_at(s.path, s.kind) for s in self._known.values()}

    def name_for(self, given: str) -> str | None:
        """The study's name for a source's stimulus; None if there is no such image."""
        if given not in self._names:
            key = matching_key(given, self._offered) or matching_key(given, self._known)
            self._names[given] = key and self._claim(key)
        return self._names[given]

    def add_to_study(self, manifest: Manifest | None) -> None:
        entries = {key_of(each.name): each for each in manifest.stimuli} if manifest else {}
        folders = categories_by_folder([medium for _, medium in self._needed.values()])
        media, categories, splits = [], {}, {}
        for name, (given, medium) in sorted(self._needed.items()):
            media.append(self._named(medium, name) if isinstance(medium, Panorama) else medium)
            categories[name] = folders.get(medium.name, "")
            if entry := entries.get(key_of(given)):
                categories[name], splits[name] = entry.category, entry.split
        release_names(self._study)
        add_stimuli(self._study, media, categories, self._fit, splits)

    def _claim(self, key: str) -> str:
        if key not in self._offered:
            return self._known[key].name
        (medium, given), *others = self._offered[key].items()
        if others:
            paths = (each.path for each in self._offered[key])
            raise SalScopeError(f"Each stimulus needs a name of its own. Rename {listed(paths)}.")
        known = self._known.get(key)
        name = known.name if known else given
        if known and self._prefix and isinstance(medium, Panorama):
            offered = fitted(self._prepare(medium, self._scratch), self._fit, self._scratch)
            if not offered.fingerprint.is_among([known.fingerprint]):
                name = self._prefix + given
        self._needed[name] = given, medium
        reserve_name(self._study, name)
        return name

    def _named(self, source: Panorama, name: str) -> Medium:
        panorama = self._prepare(source, self._scratch)
        if panorama.name == name:
            return panorama
        (folder := self._scratch / "renamed").mkdir(exist_ok=True)
        return Panorama(shutil.copyfile(panorama.path, folder / (name + panorama.path.suffix)))
