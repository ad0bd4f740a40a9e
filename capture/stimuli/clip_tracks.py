"""Sequences of pictures with time stamps: a stream in a video file, or image files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..arrays import Array
from ..errors import SalScopeError, explained, reason_of
from ..surfaces.surface import Size
from .colour import Colours
from .layout import ASPECT_TOLERANCE, Layout, video_layout
from .none_guard import keep_none_alive
from .orientation import UPRIGHT, Orientation
from .picture import Picture, images_under, reading, to_pixels

keep_none_alive()

if TYPE_CHECKING:  # av is loaded on first use, as most commands decode nothing
    from av import VideoFrame
    from av.codec.hwaccel import HWAccel
    from av.container import InputContainer

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".ogv"),
    *(".mts", ".m2ts", ".ts", ".3gp", ".3g2"),
)
CONTAINERS = "mov,matroska,avi,mpeg,mpegts,asf,ogg"  # no playlists: they can name any address
MOST_FRAMES = 1_000_000
SEEK_BEYOND_FRAMES = 300
SEEK_BACK_FRAMES = 16
MISSING_END_S = 1.0  # sound often runs on a little after the pictures


@dataclass(frozen=True, eq=False)
class VideoTrack:
    path: Path
    stream: int
    is_depth: bool
    size_px: Size  # upright
    time_s: Array  # presentation time stamps, in order
    is_stamped: bool  # else its frames are known only by counting them
    can_seek: bool
    layout: Layout | None  # if its metadata says that it shows the sphere
    orientation: Orientation
    shown_px: Size  # upright, in square pixels
    colours: Colours | None
    is_numbered = False

    @property
    def files(self) -> list[Path]:
        return [self.path]

    @classmethod
    def all_in(cls, path: Path) -> list["VideoTrack"]:
        from av.stream import Disposition

        with opened(path) as container:
            cover = Disposition.attached_pic
            streams = [s.index for s in container.streams.video if not s.disposition & cover]
        return [cls._scanned(path, stream) for stream in streams]

    @classmethod
    def _scanned(cls, path: Path, index: int) -> "VideoTrack":
        """Reads every packet's time stamp, and decodes one frame."""
        import av

        with opened(path) as container:
            stream = next(each for each in container.streams.video if each.index == index)
            stamps, first, packets, is_stamped = [], None, 0, True
            for packet in container.demux(stream):
                first = first or next(iter(packet.decode()), None)
                packets += bool(packet.size)
                if packet.is_corrupt:
                    raise ValueError("it is truncated or damaged")
                if packet.size and not packet.is_discard:
                    stamps.append(packet.dts if packet.pts is None else packet.pts)
                    is_stamped &= packet.pts is not None
                if len(stamps) > MOST_FRAMES:
                    raise ValueError(f"it has more than {MOST_FRAMES:,} frames")
            if not isinstance(first, av.VideoFrame) or None in stamps:
                raise ValueError("it holds no frames with time stamps")
            time_s = np.unique(np.array(stamps, float)) * float(stream.time_base or 0)
            if "avi" not in container.format.name:  # it counts skipped frames, and guesses stamps
                _require_whole(container, packets < stream.frames, time_s)
            else:
                is_stamped = False
            # After a seek in an MPEG program stream, the stamps can be a few frames off.
            can_seek = is_stamped and container.format.name != "mpeg"
            spherical, stereo = (first.side_data.get(name) for name in ("SPHERICAL", "STEREO3D"))
            layout = video_layout(bytes(spherical), bytes(stereo or b"")) if spherical else None
            matrix = first.side_data.get("DISPLAYMATRIX")
            orientation = Orientation.of(bytes(matrix)) if matrix else UPRIGHT
            aspect = float(stream.sample_aspect_ratio or 1)
        if spherical or abs(aspect - 1) < ASPECT_TOLERANCE:  # scaling to even sides leaves such
            aspect = 1
        return cls(
            path,
            index,
            first.format.name.startswith("gray16"),
            orientation.size_of((first.width, first.height)),
            time_s,
            is_stamped,
            can_seek,
            layout,
            orientation,
            orientation.size_of((max(1, round(first.width * aspect)), first.height)),
            Colours.tagged(first.color_primaries, first.color_trc),
        )

    def read(self, indices: Iterable[int], size_px: Size) -> Iterator[Array]:
        """The frames at these places: RGB of this size, or raw depth at its own size."""
        at = last = -1
        for index in indices:
            if not 0 <= last <= index or (self.can_seek and index > at + SEEK_BEYOND_FRAMES):
                frames, at = self._frames_near(index), -1
            if at < index:
                at, frame = next(each for each in frames if each[0] >= index)
                with _decoding(self.path):
                    picture = self._converted(frame, size_px)
            last = index
            yield picture

    def _frames_near(self, index: int) -> Iterator[tuple[int, "VideoFrame"]]:
        """Frames with their places, starting at this one or before it."""
        # A seek can land too late, as on the key frame that is stored before it and shown after.
        start = index * self.can_seek
        while start > 0:
            frames = self.frames_from(start)
            if (first := next(frames, None)) and first[0] <= index:
                yield first
                break
            start -= 2 * (index - start) + SEEK_BACK_FRAMES
        else:
            frames = self.frames_from(0)
        yield from frames
        raise SalScopeError(f"Cannot read the clip {self.path}: it is truncated or damaged.")

    def frames_from(
        self, start: int, gpu: "HWAccel | None" = None
    ) -> Iterator[tuple[int, "VideoFrame"]]:
        """Frames as they are decoded, with their places, from a key frame near `start`."""
        with opened(self.path, gpu) as container:
            stream = next(each for each in container.streams.video if each.index == self.stream)
            stream.codec_context.thread_type = "AUTO"
            if start:
                stamp = round(self.time_s[start] / float(stream.time_base or 1))
                container.seek(stamp, stream=stream)
            for count, frame in enumerate(container.decode(stream)):
                place = self._place_of(frame) if self.is_stamped else count
                if frame.is_corrupt:
                    raise ValueError(f"it is truncated or damaged at frame {place}")
                yield place, frame

    def _place_of(self, frame: "VideoFrame") -> int:
        if frame.time is None:
            raise ValueError("a frame has no time stamp")
        return int(np.searchsorted(self.time_s, frame.time + 1e-6, "right")) - 1

    def _converted(self, frame: "VideoFrame", size_px: Size) -> Array:
        if self.is_depth:
            picture = frame.to_ndarray(format="gray16le")
        else:
            width, height = self.orientation.size_of(size_px)
            picture = frame.reformat(width, height, "rgb24", interpolation="AREA").to_ndarray()
            picture = self.colours.to_srgb(picture) if self.colours else picture
        return np.ascontiguousarray(self.orientation.upright(picture))


@dataclass(frozen=True, eq=False)
class ImageTrack:
    files: list[Path]  # the images in order, then any list of them
    is_depth: bool
    size_px: Size
    time_s: Array
    is_numbered: bool = False  # so that its times are only assumed
    layout = None

    @property
    def shown_px(self) -> Size:
        return self.size_px

    @classmethod
    def in_folder(cls, folder: Path, is_depth: bool, rate_hz: float) -> "ImageTrack":
        """Images named by their time in seconds, such as 12.033.png, or else by their order."""
        images = sorted(images_under(folder), key=_numbers_in_name)
        if images and all(re.fullmatch(r"\d+\.\d+", image.stem) for image in images):
            return cls._of(folder, {float(image.stem): image for image in images}, is_depth)
        timed = {number / rate_hz: image for number, image in enumerate(images)}
        return replace(cls._of(folder, timed, is_depth), is_numbered=True)

    @classmethod
    def listed_in(cls, listing: Path, is_depth: bool) -> "ImageTrack":
        """TUM's layout: on each line a time in seconds, and a file."""
        images = {}
        with explained(f"Cannot read {listing}", OSError, UnicodeError):
            lines = listing.read_text("utf-8-sig").splitlines()
        for number, line in enumerate(map(str.strip, lines), 1):
            if line and not line.startswith("#"):
                row = re.fullmatch(r"(\d+\.?\d*)[\s,]+(.+)", line)
                if not row or Path(row[2]).anchor or ".." in Path(row[2]).parts:
                    raise SalScopeError(
                        f"{listing}, line {number} must hold a time and a file inside its folder."
                    )
                images[float(row[1])] = listing.parent / row[2]
        track = cls._of(listing, images, is_depth)
        track.files.append(listing)
        return track

    @classmethod
    def _of(cls, source: Path, images: dict[float, Path], is_depth: bool) -> "ImageTrack":
        if not 0 < len(images) <= MOST_FRAMES:
            raise SalScopeError(f"{source} must hold from 1 to {MOST_FRAMES:,} frames.")
        if missing := next((image for image in images.values() if not image.is_file()), None):
            raise SalScopeError(f"{source} lists {missing}, which does not exist.")
        time_s = sorted(images)
        files = [images[each] for each in time_s]
        return cls(files, is_depth, Picture.at(files[0]).size_px, np.array(time_s))

    def read(self, indices: Iterable[int], size_px: Size) -> Iterator[Array]:
        """As `VideoTrack.read`."""
        for index in indices:
            picture = Picture.at(self.files[index])
            with reading(picture.path):
                if picture.size_px != self.size_px:
                    raise ValueError("its size differs from the first frame's")
                frame = (
                    _depth(picture.path) if self.is_depth else to_pixels(picture.scaled(*size_px))
                )
            yield frame


Track = VideoTrack | ImageTrack


@contextmanager
def opened(path: Path, gpu: "HWAccel | None" = None) -> Iterator["InputContainer"]:
    import av

    with _decoding(path), path.open("rb") as file:
        if not path.stat().st_size:
            raise ValueError("the file is empty")
        options = {"format_whitelist": CONTAINERS}
        with av.open(file, "r", container_options=options, hwaccel=gpu) as container:
            yield container


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    """Word whatever is wrong with a video file."""
    import av

    try:
        yield
    except av.FFmpegError as error:
        reason = f"it is truncated or damaged, or no known video (FFmpeg: {reason_of(error)})"
        raise SalScopeError(f"Cannot read the clip {path}: {reason}.") from error
    except (OSError, ValueError) as error:
        raise SalScopeError(f"Cannot read the clip {path}: {reason_of(error)}.") from error


def _require_whole(container: "InputContainer", lacks_packets: bool, time_s: Array) -> None:
    """A file that was cut off often just ends early, so hold it against what its header says."""
    stated_s = (container.duration or 0) / 1e6 if len(container.streams) == 1 else 0
    longest_s = np.diff(time_s).max(initial=MISSING_END_S)
    if lacks_packets or stated_s > max(time_s[-1], np.ptp(time_s)) + 2 * longest_s:
        raise ValueError(f"it is truncated after {np.ptp(time_s):.1f} s")


def _numbers_in_name(path: Path) -> tuple[list[int], str]:
    return [int(number) for number in re.findall(r"\d+", path.stem)], path.name


def _depth(path: Path) -> Array:
    with Image.open(path) as image:
        if not image.mode.startswith("I;16"):
            raise ValueError("depth must be one channel of 16 bits")
        return np.asarray(image, np.uint16)
