"""The one loader of videos, flat or 360°, with or without depth. It holds one frame at a time."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import tee
from pathlib import Path

import numpy as np
from PIL import Image
from pydantic import Field

from ..arrays import Array, Pixels
from ..errors import SalScopeError, explained
from ..settings import Settings
from ..surfaces.plane import Plane
from ..surfaces.sphere import SPHERE
from ..surfaces.surface import Size, Surface
from .clip_tracks import VIDEO_SUFFIXES, ImageTrack, Track, VideoTrack
from .fingerprint import Fingerprint
from .layout import Eye, Layout
from .medium import Medium
from .picture import GRAY
from .timeline import brightness, timeline_of
from .warping import strips_of, warped

COLOUR_NAMES = ("rgb", "color", "colour")
DEPTH_ENDINGS = (".depth", "_depth")
TUM_UNITS_PER_M = 5000
MOST_SECONDS = 2 * 3600
LEAST_MATCHED_SHARE = 0.8  # of the colour frames, which must have depth of their time


class ClipFacts(Settings):
    """What a clip's files cannot say of themselves: the content of clip.json."""

    frames_per_s: float = Field(30.0, gt=0, le=1000, description="Of numbered images.")
    depth_units_per_m: float | None = Field(None, gt=0, description="1000; 5000 in TUM's layout.")


@dataclass(frozen=True)
class Clip(Medium):
    """A video file, or a folder with colour and perhaps depth: see docs/video.md."""

    on_sphere: Layout | None = None  # None for a flat one
    told_px: Size | None = field(default=None, compare=False)  # of a flat one, in a study's traces
    is_moving = True

    @property
    def name(self) -> str:
        return self.path.resolve().name if self.path.is_dir() else self.path.stem

    @property
    def surface(self) -> Surface:
        return SPHERE if self.layout else Plane(self.size_px)

    @property
    def layout(self) -> Layout | None:
        return self.on_sphere

    @property
    def stated_layout(self) -> Layout | None:
        """What the file's metadata says."""
        return self._colour.layout

    @property
    def video(self) -> VideoTrack | None:
        """The stream that holds its colour, unless it is made of images."""
        return self._colour if isinstance(self._colour, VideoTrack) else None

    @property
    def size_px(self) -> Size:
        if not self.layout:
            return self.told_px or self._colour.shown_px
        width_px = self._colour.size_px[0] / self.layout.tiles[0] / self.layout.width
        return SPHERE.size_at(2 * max(1, round(width_px / 2)))

    @cached_property
    def time_s(self) -> Array:
        return np.asarray(self._colour.time_s - self._colour.time_s[0])

    @cached_property
    def duration_s(self) -> float:
        return float(self.time_s[-1]) + _interval_s(self.time_s)

    @property
    def has_depth(self) -> bool:
        return not self.layout and self._depth is not None

    @property
    def files(self) -> list[Path]:
        files = self._colour.files + (self._depth.files if self._depth else [])
        if self._facts_file.is_file():
            files.append(self._facts_file)
        return list(dict.fromkeys(files))

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """Four frames side by side, and its timeline."""
        wanted = self.frames_at(np.array([1, 3, 5, 7]) / 8 * self.duration_s).tolist()
        kept, cells = {}, []
        for index, frame in enumerate(self.frames(size_px=(128, 64), depth=self.has_depth)):
            cells.append(brightness(frame.pixels))
            if index in wanted:
                kept[index] = frame.pixels
        tiles = [kept[index] for index in wanted]
        sheet = np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])])
        return Fingerprint.of(sheet, timeline_of(self.time_s, np.array(cells), self.duration_s))

    def check(self) -> None:
        """Refuse a cut-off file, or depth that does not fit, without decoding every frame."""
        _ = self.duration_s, self.has_depth and self._depth_matches

    def _pictures(self, indices: Iterable[int], size_px: Size, eye: Eye) -> Iterator[Pixels]:
        layout = self.layout or Layout()
        left, top, width, height = layout.box_px(size_px)
        (across, down), (column, row) = layout.tiles, layout.tile_of(eye)
        strips = list(strips_of(layout, size_px)) if layout.is_warped else None
        for picture in self._colour.read(indices, (across * width, down * height)):
            part = picture[row * height :, column * width :][:height, :width]
            if (width, height) != size_px:
                whole = np.full((*size_px[::-1], 3), GRAY, np.uint8)
                whole[top : top + height, left : left + width] = part[:, : size_px[0] - left]
                part = whole
            part = np.ascontiguousarray(part)
            yield warped(part, strips) if strips else part

    def _depths_m(self, indices: Iterable[int], size_px: Size) -> Iterator[Array]:
        if not (self.has_depth and self._depth):
            yield from super()._depths_m(indices, size_px)
            return
        is_tum = self._depth.files[-1].suffix == ".txt"
        units_per_m = self._facts.depth_units_per_m or (TUM_UNITS_PER_M if is_tum else 1000)
        matches, wanted = tee(int(self._depth_matches[index]) for index in indices)
        raws = self._depth.read((match for match in wanted if match >= 0), size_px)
        for match in matches:
            raw = next(raws) if match >= 0 else np.zeros((1, 1), np.uint16)
            # Averaging would invent distances between an object, its background and holes.
            raw = np.asarray(Image.fromarray(raw).resize(size_px, Image.Resampling.NEAREST))
            is_known = (raw > 0) & (raw < 65535)
            yield np.where(is_known, raw / np.float32(units_per_m), np.float32("nan"))

    @cached_property
    def _depth_matches(self) -> Array:
        """For each colour frame, the depth frame nearest in time; −1 where none is near."""
        assert self._depth
        colour_s, depth_s = self._colour.time_s, self._depth.time_s
        nearest = np.rint(np.interp(colour_s, depth_s, np.arange(len(depth_s)))).astype(int)
        is_near = np.abs(depth_s[nearest] - colour_s) <= 0.75 * min(_interval_s(depth_s), 0.2)
        (width, height), (depth_width, depth_height) = self._colour.shown_px, self._depth.size_px
        shapes = (width / height, self._colour.size_px[0] / self._colour.size_px[1])
        if all(abs(shape * depth_height / depth_width - 1) > 0.02 for shape in shapes):
            fault = f"colour is {width}×{height}, and depth {depth_width}×{depth_height}"
        elif is_near.mean() < LEAST_MATCHED_SHARE:
            fault = (
                f"only {is_near.sum()} of {len(colour_s)} colour frames have depth of their time"
            )
        elif self._depth.is_numbered and len(colour_s) != len(depth_s):
            fault = f"there are {len(colour_s)} colour frames, and {len(depth_s)} of depth"
        else:
            return np.where(is_near, nearest, -1)
        raise SalScopeError(f"Colour and depth of the clip {self.path} do not match: {fault}.")

    @cached_property
    def _tracks(self) -> list[Track]:
        if not self.path.is_dir():
            return [*VideoTrack.all_in(self.path)]
        if not (part := colour_part(self.path)):
            raise SalScopeError(f"{self.path} is no clip: it holds no rgb.txt, rgb/ or rgb.mp4.")
        return self._tracks_of(part, is_depth=False)

    @cached_property
    def _colour(self) -> Track:
        if not (track := next((each for each in self._tracks if not each.is_depth), None)):
            raise SalScopeError(f"The clip {self.path} holds no colour pictures.")
        if np.ptp(track.time_s) > MOST_SECONDS:
            raise SalScopeError(
                f"The clip {self.path} is over the limit of {MOST_SECONDS // 3600} hours. "
                "Time stamps must be in seconds."
            )
        return track

    @cached_property
    def _depth(self) -> Track | None:
        if self.path.is_dir():
            part = _part(self.path, ["depth"])
        else:
            part = _part(self.path.parent, [self.name + ending for ending in DEPTH_ENDINGS])
        tracks = self._tracks_of(part, is_depth=True) if part else self._tracks
        track = next((each for each in tracks if each.is_depth), None)
        if part and not track:
            raise SalScopeError(f"{part} is no depth: that must be one channel of 16 bits.")
        if track and track.is_numbered:
            shared = min(len(track.time_s), len(self._colour.time_s))
            track.time_s[:shared] = self._colour.time_s[:shared]  # image n goes with frame n
            track.time_s[shared:] += self._colour.time_s[-1]
        return track

    def _tracks_of(self, part: Path, is_depth: bool) -> list[Track]:
        if part.is_dir():
            return [ImageTrack.in_folder(part, is_depth, self._facts.frames_per_s)]
        if part.suffix == ".txt":
            return [ImageTrack.listed_in(part, is_depth)]
        return [*VideoTrack.all_in(part)]

    @property
    def _facts_file(self) -> Path:
        return (
            self.path / "clip.json" if self.path.is_dir() else self.path.with_suffix(".clip.json")
        )

    @cached_property
    def _facts(self) -> ClipFacts:
        path = self._facts_file
        with explained(f"Cannot use {path}", OSError, ValueError, TypeError, SalScopeError):
            return ClipFacts(**json.loads(path.read_bytes()) if path.is_file() else {})


def sidecars_of(video: Path) -> list[Path]:
    """The depth and the facts that lie beside a video file, found without reading it."""
    depths = (_part(video.parent, [video.stem + ending]) for ending in DEPTH_ENDINGS)
    return [each for each in (*depths, video.with_suffix(".clip.json")) if each and each.exists()]


def colour_part(folder: Path) -> Path | None:
    """What makes this folder a clip. A subfolder `color` among others may be a mere category."""
    if not (part := _part(folder, list(COLOUR_NAMES))):
        return None
    is_sure = part.suffix == ".txt" or _part(folder, ["depth"]) or (folder / "clip.json").exists()
    return part if is_sure or [*folder.glob("[!.]*")] == [part] else None


def _part(folder: Path, names: list[str]) -> Path | None:
    paths = (folder / (name + end) for end in (".txt", *VIDEO_SUFFIXES, "") for name in names)
    return next((path for path in paths if path.exists()), None)


def _interval_s(time_s: Array) -> float:
    return float(np.median(np.diff(time_s))) if len(time_s) > 1 else 1 / 30
