"""Which files in a folder are stimuli, and a word on all the others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import listed
from ..reporting import report
from .clip import DEPTH_ENDINGS, colour_part
from .clip_tracks import VIDEO_SUFFIXES
from .picture import SUFFIXES

ALL_SUFFIXES = (*SUFFIXES, *VIDEO_SUFFIXES)
SYSTEM_FILES = (".ds_store", "thumbs.db", "desktop.ini")  # which no user has put there
MOST_NAMED = 100


def stimuli_under(place: Path) -> Iterator[Path]:
    """Images, videos and folders of frames. A file that is given is taken whatever its ending."""
    return (path for path, is_stimulus in _walk(place, is_given=True) if is_stimulus)


def others_under(place: Path) -> list[Path]:
    """All that is neither a stimulus nor a part of one, with hidden and linked folders as one."""
    return [path for path, is_stimulus in _walk(place, is_given=True) if not is_stimulus]


def words_on_others(others: Sequence[Path], most: int = MOST_NAMED) -> str:
    names = listed((path.name for path in others), most)
    if rest := Counter(path.suffix.lower() or "with no ending" for path in others[most:]):
        names += " ({})".format(listed(f"{count} {end}" for end, count in rest.most_common()))
    return f"Not taken as stimuli (hidden, linked, or no image or video of a known type): {names}."


def report_others(others: Sequence[Path]) -> None:
    if others:
        report("message", text=words_on_others(others), lasting=True)


def is_video(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in VIDEO_SUFFIXES


def without_sidecars(paths: list[Path]) -> list[Path]:
    """The depth and the facts beside a video are parts of that clip."""
    videos = [path.with_suffix("") for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
    parts = {Path(f"{video}{end}") for video in videos for end in (*DEPTH_ENDINGS, ".clip.json")}
    return [path for path in paths if not {path, path.parent / path.stem} & parts]


def _walk(place: Path, is_given: bool = False) -> Iterator[tuple[Path, bool]]:
    """Each entry, and whether it is a stimulus."""
    if place.name.startswith(".") and not is_given:
        yield place, False
    elif not place.is_dir():
        yield place, is_given or (place.suffix.lower() in ALL_SUFFIXES and place.is_file())
    elif colour_part(place):
        yield place.resolve(), True
    elif place.is_symlink() and not is_given:
        yield place, False
    else:
        for path in without_sidecars(sorted(place.glob("*"))):
            if path.name.lower() not in SYSTEM_FILES and not path.name.startswith("._"):
                yield from _walk(path)
