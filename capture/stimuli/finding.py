"""Finding stimuli on disk, and taking each for what it is."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ..errors import SalScopeError, listed
from ..reporting import report
from ..study.database import DATABASE, STIMULI
from ..study.records import Stimulus
from .clip import DEPTH_ENDINGS, Clip, colour_part
from .clip_tracks import VIDEO_SUFFIXES
from .kinds import KINDS, Kind
from .layout import FIT_LAYOUTS, Fit, Layout, has_aspect
from .medium import Medium
from .panorama import Panorama
from .photo import Photo
from .picture import SUFFIXES

Projection = Literal["equirectangular", "flat"]
Answer = Fit | Literal["flat"]
Answers = Mapping[str, Answer]  # for the files in doubt, by their `shape_of`

ALL_SUFFIXES = (*SUFFIXES, *VIDEO_SUFFIXES)
PROJECTION_ADVICE = "--projection equirectangular or flat"


class DoubtError(SalScopeError):
    """Nothing says whether these `media`, opened as flat, show the sphere."""

    def __init__(self, media: Sequence[Medium]) -> None:
        names = listed("{} ({}×{})".format(each.path, *each.size_px) for each in media)
        super().__init__(
            f"Nothing says whether this is a flat picture or shows the sphere: {names}. "
            f"Say which with {PROJECTION_ADVICE}. That holds for every file that does not say, and "
            "--fit says how an odd shape lies on the sphere. To mix both, give new or add an "
            f"answer for each size: --shape {shape_of(media[0])}=flat, or =stretch for a sphere."
        )
        self.media = media


def shape_of(medium: Medium) -> str:
    return "{}x{}".format(*medium.size_px)


def medium_at(path: Path, kind: Kind, layout: Layout | None = None) -> Medium:
    """A file whose kind is known already. Only a 360° video needs to be told its `layout`."""
    surface, is_moving, _ = KINDS[kind]
    if is_moving:
        return Clip(path, layout or Layout() if surface == "sphere" else None)
    return Panorama(path) if surface == "sphere" else Photo(path)


def find_media(
    places: Iterable[Path],
    projection: Projection | None = None,
    fit: Fit | None = None,
    beside: Collection[Kind] = (),
    answers: Answers | None = None,
) -> list[Medium]:
    """The stimuli at and under these places. See `open_media`."""
    found: list[Path] = []
    for place in _without_depth(list(places)):
        if not place.exists():
            raise SalScopeError(f"{place} does not exist.")
        if not (paths := list(stimuli_under(place))):
            raise SalScopeError(f"{place} holds no JPEG, PNG, TIFF or WebP images, and no videos.")
        found += paths
    videos = {path.with_suffix("") for path in found if is_video(path)}
    if posters := [path for path in found if not is_video(path) and path.with_suffix("") in videos]:
        names = listed(path.name for path in posters)
        report("message", text=f"Left out, as a video beside each has its name: {names}.")
    kept = [path for path in dict.fromkeys(found) if path not in posters]
    media = open_media(kept, projection, fit, beside, answers)
    require_own_names(media)
    return media


def open_media(
    paths: Sequence[Path],
    projection: Projection | None = None,
    fit: Fit | None = None,
    beside: Collection[Kind] = (),
    answers: Answers | None = None,
) -> list[Medium]:
    """Metadata decides each file's surface, then `projection` or `fit`, the study that it lies
    in, and last its shape.

    A 2:1 still is a sphere, and a 2:1 video could be either. Any other shape is flat, unless all
    that it would stand beside, here and in a study, is spherical. What is in doubt is refused,
    unless it has one of the `answers`.
    """
    if fit and projection == "flat":
        raise SalScopeError("--fit is for pictures of the sphere, and cannot go with flat ones.")
    projection = "equirectangular" if fit else projection
    stated: dict[Path, Medium | None] = {}
    surfaces = {KINDS[kind].surface for kind in beside}
    known = {} if projection else _in_studies(paths)
    for path in paths:
        try:
            stated[path] = medium = known.get(path) or _as_stated(path, projection, fit)
            surfaces |= {medium.surface.name} if medium else set()
        except SalScopeError:  # it is damaged, and checking it lists it among all such files
            stated[path] = Clip(path, Layout()) if is_video(path) else Panorama(path)
    flat = {path: _flat(path) for path, medium in stated.items() if not medium}
    doubtful = []
    for path, medium in flat.items():
        if surfaces == {"sphere"} or has_aspect(medium.size_px, 2):
            if not (answer := (answers or {}).get(shape_of(medium))):
                doubtful.append(medium)
            elif answer != "flat":
                stated[path] = _as_stated(path, "equirectangular", answer)
    if doubtful:
        raise DoubtError(doubtful)
    return [stated[path] or flat[path] for path in paths]


def stimuli_under(place: Path, is_given: bool = True) -> Iterator[Path]:
    """Images, videos and folders of frames. A file that is given is taken whatever its ending."""
    if not place.is_dir():
        if is_given or (place.suffix.lower() in ALL_SUFFIXES and place.is_file()):
            yield place
    elif colour_part(place):
        yield place.resolve()
    elif is_given or not place.is_symlink():
        for path in _without_depth(sorted(place.glob("[!.]*"))):
            yield from stimuli_under(path, is_given=False)


def is_video(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in VIDEO_SUFFIXES


def require_own_names(media: Sequence[Medium]) -> None:
    uses = Counter(each.name.casefold() for each in media)
    if clashes := [each.path for each in media if uses[each.name.casefold()] > 1]:
        raise SalScopeError(f"Each stimulus needs a name of its own. Rename {listed(clashes)}.")


def _in_studies(paths: Sequence[Path]) -> dict[Path, Medium]:
    """Those that are a study's own stimuli, as it has them."""
    from ..study.store import Study

    stored: dict[Path, Stimulus] = {}
    for home in {path.absolute().parent for path in paths}:
        if home.name == STIMULI and (home.parent / DATABASE).exists():
            with suppress(SalScopeError), Study(home.parent, read_only=True) as study:
                stored |= {each.path: each for each in study.stimuli()}
    found = {path: stored.get(path.absolute()) for path in paths}
    return {path: medium_at(path, each.kind, each.layout) for path, each in found.items() if each}


def _flat(path: Path) -> Medium:
    return Clip(path) if is_video(path) else Photo(path)


def _as_stated(path: Path, projection: Projection | None, fit: Fit | None) -> Medium | None:
    """None for a file that would be flat only for want of a word to the contrary."""
    is_sphere = projection == "equirectangular"
    if is_video(path):
        layout = (clip := Clip(path)).stated_layout
        if layout or is_sphere:
            return Clip(path, layout or _video_layout(clip, fit))
        return clip if projection else None
    panorama = Panorama(path)
    if is_sphere or (panorama.is_tagged if projection else panorama.is_recognised):
        return panorama
    return Photo(path) if projection else None


def _video_layout(clip: Clip, fit: Fit | None) -> Layout:
    if fit != "pad":
        return FIT_LAYOUTS[fit or "stretch"]
    width, height = clip.size_px
    across, down = min(width / height / 2, 1), min(2 * height / width, 1)
    return Layout((1 - across) / 2, (1 - down) / 2, across, down)


def _without_depth(paths: list[Path]) -> list[Path]:
    """The depth beside a video is a part of that clip."""
    videos = [path.with_suffix("") for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
    depths = {Path(f"{video}{ending}") for video in videos for ending in DEPTH_ENDINGS}
    return [path for path in paths if not {path, path.parent / path.stem} & depths]
