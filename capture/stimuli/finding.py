"""Finding stimuli on disk, and taking each for what it is."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ..errors import SalScopeError, listed
from ..reporting import report
from ..study.database import DATABASE, STIMULI
from ..study.records import Stimulus
from ..surfaces.surface import Size
from .clip import Clip
from .kinds import KINDS, Kind
from .layout import FIT_LAYOUTS, Fit, Layout, has_aspect
from .listing import ALL_SUFFIXES as ALL_SUFFIXES
from .listing import (
    is_video,
    others_under,
    report_others,
    stimuli_under,
    without_sidecars,
    words_on_others,
)
from .lookalikes import SIZE_PX, layout_by_look, look_of
from .medium import Medium
from .panorama import Panorama
from .photo import Photo
from .picture import FORMATS

Projection = Literal["equirectangular", "flat"]
Answer = Fit | Literal["flat"]
Answers = Mapping[str, Answer]  # for the files in doubt, by their `shape_of`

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


def medium_at(
    path: Path, kind: Kind, layout: Layout | None = None, size_px: Size | None = None
) -> Medium:
    """A file as a study has it, so that its traces stay where they were.

    A 360° video needs to be told its `layout`. A flat one keeps the size that it joined with.
    """
    surface, is_moving, _ = KINDS[kind]
    if surface == "sphere":
        return Clip(path, layout or Layout()) if is_moving else Panorama(path, is_settled=True)
    return Clip(path, told_px=size_px) if is_moving else Photo(path)


def as_stored(stimulus: Stimulus, path: Path | None = None) -> Medium:
    """The stimulus's file, or a copy of it at `path`, unchecked."""
    size_px = stimulus.width_px, stimulus.height_px
    return medium_at(path or stimulus.path, stimulus.kind, stimulus.layout, size_px)


def find_media(
    places: Iterable[Path],
    projection: Projection | None = None,
    fit: Fit | None = None,
    beside: Collection[Kind] = (),
    answers: Answers | None = None,
) -> list[Medium]:
    """The stimuli at and under these places. See `open_media`."""
    found: list[Path] = []
    for place in without_sidecars(list(places)):
        if not place.exists():
            raise SalScopeError(f"{place} does not exist.")
        others = others_under(place)
        if not (paths := list(stimuli_under(place))):
            rest = words_on_others(others) if others else ""
            raise SalScopeError(f"{place} holds no {FORMATS} images, and no videos. {rest}".strip())
        report_others(others)
        found += paths
    videos = {path.with_suffix("") for path in found if is_video(path)}
    if posters := [path for path in found if not is_video(path) and path.with_suffix("") in videos]:
        names = listed(path.name for path in posters)
        report(
            "message", text=f"Left out, as a video beside each has its name: {names}.", lasting=True
        )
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
    known = {} if projection else in_studies(paths)
    unsaid: dict[Path, Fit | None] = {}  # on the sphere only by the user's word
    for path in paths:
        try:
            stated[path] = medium = known.get(path) or _as_stated(path, projection, fit)
            surfaces |= {medium.surface.name} if medium else set()
            unsaid |= {path: fit} if projection == "equirectangular" else {}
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
                unsaid[path] = None if answer == "stretch" else answer
    if doubtful:
        raise DoubtError(doubtful)
    for path, asked in unsaid.items():
        if isinstance(video := stated[path], Clip):
            stated[path] = _by_content(video, asked)
    return [stated[path] or flat[path] for path in paths]


def require_own_names(media: Sequence[Medium]) -> None:
    uses = Counter(each.name.casefold() for each in media)
    if clashes := [each.path for each in media if uses[each.name.casefold()] > 1]:
        raise SalScopeError(f"Each stimulus needs a name of its own. Rename {listed(clashes)}.")


def in_studies(paths: Sequence[Path]) -> dict[Path, Medium]:
    """Those that are a study's own stimuli, as it has them."""
    from ..study.store import Study

    stored: dict[Path, Stimulus] = {}
    for home in {path.absolute().parent for path in paths}:
        if home.name == STIMULI and (home.parent / DATABASE).exists():
            with suppress(SalScopeError), Study(home.parent, read_only=True) as study:
                stored |= {each.path: each for each in study.stimuli()}
    found = {path: stored.get(path.absolute()) for path in paths}
    return {path: as_stored(each, path) for path, each in found.items() if each}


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


def _by_content(video: Clip, asked: Fit | None) -> Clip:
    """An untagged 2:1 video as its middle frame suggests. `fitted` does this for stills."""
    if asked not in (None, "side-by-side") or video.stated_layout:
        return video
    if not has_aspect((whole := Clip(video.path)).size_px, 2):
        return video
    look = look_of(next(whole.frames([whole.duration_s / 2], SIZE_PX)).pixels)
    return Clip(video.path, layout_by_look(look, asked, video.path) or video.layout)
