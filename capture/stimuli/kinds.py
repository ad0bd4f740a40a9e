"""The two kinds of stimulus, and finding them on disk."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, get_args

from ..errors import SalScopeError, listed
from ..reporting import report
from .clip import DEPTH_ENDINGS, Clip, colour_part
from .clip_tracks import VIDEO_SUFFIXES
from .panorama import SUFFIXES, Panorama, require_own_names

Kind = Literal["panorama", "clip"]
Medium = Panorama | Clip

KINDS: tuple[Kind, ...] = get_args(Kind)
ALL_SUFFIXES = (*SUFFIXES, *VIDEO_SUFFIXES)


def kind_of(medium: Medium) -> Kind:
    return "clip" if isinstance(medium, Clip) else "panorama"


def medium_at(path: Path, kind: Kind) -> Medium:
    return Clip(path) if kind == "clip" else Panorama(path)


def find_media(places: Iterable[Path]) -> Sequence[Medium]:
    """The clips or the panoramas at and under these places: whichever there are more of."""
    found: list[Medium] = []
    for place in _without_depth(list(places)):
        if not place.exists():
            raise SalScopeError(f"{place} does not exist.")
        if not (media := list(_media_under(place))):
            raise SalScopeError(f"{place} holds no JPEG, PNG, TIFF or WebP images, and no clips.")
        found += media
    groups = [[each for each in dict.fromkeys(found) if kind_of(each) == kind] for kind in KINDS]
    others, kept = sorted(groups, key=len)
    if others:
        names = listed(each.path.name for each in others)
        report("message", text=f"Left out, as the others are {kind_of(kept[0])}s: {names}.")
    require_own_names([(each.name, each.path) for each in kept])
    return kept


def clips_under(place: Path) -> list[Path]:
    return [each.path for each in _media_under(place) if isinstance(each, Clip)]


def _media_under(place: Path, is_given: bool = True) -> Iterator[Medium]:
    if not place.is_dir():
        if place.suffix.lower() in VIDEO_SUFFIXES:
            yield Clip(place)
        elif is_given or (place.suffix.lower() in SUFFIXES and place.is_file()):
            yield Panorama(place)
    elif colour_part(place):
        yield Clip(place.resolve())
    elif is_given or not place.is_symlink():
        for path in _without_depth(sorted(place.glob("[!.]*"))):
            yield from _media_under(path, is_given=False)


def _without_depth(paths: list[Path]) -> list[Path]:
    """The depth beside a video is a part of that clip."""
    videos = [path.with_suffix("") for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
    depths = {Path(f"{video}{ending}") for video in videos for ending in DEPTH_ENDINGS}
    return [path for path in paths if not {path, path.parent / path.stem} & depths]
