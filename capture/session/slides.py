"""Makes stimuli ready to show on a thread of its own, one ahead of the trial machine."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from ..arrays import Array
from ..devices.base import Device, Slide
from ..geometry.screen import Screen
from ..playback.planes import Planes
from ..playback.players import Player, VideoPlayer
from ..playback.sound import Sound
from ..playback.soundtrack import Soundtrack
from ..playback.speaker import Speaker
from ..stimuli.clip import Clip
from ..stimuli.layout import Layout
from ..stimuli.photo import Photo
from ..study.records import Stimulus
from ..study.regions import Region
from ..surfaces.plane import Plane
from ..surfaces.surface import Surface
from .display import DisplayCopies, eyes_of
from .steps import Viewing


class SlideLoader:
    def __init__(
        self,
        copies: DisplayCopies,
        device: Device,
        screen: Screen,
        speaker: Speaker | None,
        still_s: float,
    ) -> None:
        self._copies, self._device, self._screen = copies, device, screen
        self._speaker, self._still_s = speaker, still_s
        self._thread = ThreadPoolExecutor(1, "loader")
        self._coming: tuple[Viewing, Future[Slide]] | None = None
        self._taken: Future[Slide] | None = None
        self._loading: tuple[Viewing, Slide] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close(self._taken)
        self._close(self._coming[1] if self._coming else None)
        self._thread.shutdown()

    def request(self, viewing: Viewing) -> Future[Slide]:
        if not self._coming or self._coming[0] is not viewing:
            self._close(self._coming[1] if self._coming else None)
            self._coming = viewing, self._thread.submit(self._slide, viewing)
        return self._coming[1]

    def load(self, viewing: Viewing) -> Slide | None:
        """Call it between frames, until it returns the slide, which the device then holds."""
        if not self._loading or self._loading[0] is not viewing:
            self._loading = None
            if not (slide := self._take(viewing)):
                return None
            self._device.load(slide)
            self._loading = viewing, slide
        if self._device.load_more():
            return None
        (_, slide), self._loading = self._loading, None
        return slide

    def _take(self, viewing: Viewing) -> Slide | None:
        """None until it is ready, unless the device has time to wait. The last one is closed."""
        self._close(self._taken)
        self._taken, job = None, self.request(viewing)
        if self._device.real_time and not job.done():
            return None
        self._taken, self._coming = job, None
        return job.result()

    def _close(self, job: Future[Slide] | None) -> None:
        if job:
            self._thread.submit(lambda: job.result().player.close())

    def _slide(self, viewing: Viewing) -> Slide:
        stimulus, medium = viewing.stimulus, viewing.stimulus.medium
        surface, layout = medium.surface, medium.layout
        if isinstance(surface, Plane):
            surface = replace(surface, screen=self._screen)
        if isinstance(medium, Clip):
            player: Player = self._video_player(medium, stimulus)
        else:
            player = Player(self._still(stimulus), viewing.show.seconds or self._still_s)
            layout = Layout(stereo="top-bottom") if medium.is_stereo else None
        is_search = viewing.show.ends_on_press or viewing.target
        seeking = partial(_centre_of, viewing.target, surface) if is_search else None
        return Slide(stimulus.name, player, surface, layout, medium, viewing.start_lon_deg, seeking)

    def _video_player(self, clip: Clip, stimulus: Stimulus) -> VideoPlayer:
        device, path, sound = self._device, self._copies.path(stimulus), None
        if self._speaker and (track := Soundtrack.of(clip)):
            sound = Sound(track, self._speaker)
        copy = None if path == stimulus.path else Clip(path)
        return VideoPlayer(
            clip, device.most_side_px, sound, lighter_copy=copy, real_time=device.real_time
        )

    def _still(self, stimulus: Stimulus) -> Planes:
        """The whole surface, with the left eye's picture above the right's."""
        medium, most_px, eyes = stimulus.medium, self._device.most_side_px, []
        for eye in eyes_of(medium):
            path = self._copies.path(stimulus, eye)
            source = medium if path == stimulus.path else Photo(path)
            width_px, height_px = source.size_px
            width_px = max(1, min(width_px, most_px, most_px * width_px // height_px))
            eyes.append(source.pixels(width_px, eye))
        return Planes([np.vstack(eyes) if medium.is_stereo else eyes[0]])


def _centre_of(region: Region | None, surface: Surface, time_s: float) -> Array | None:
    if not region:
        return None
    outline = region.area_at(time_s, surface).outline()
    outline = outline[np.isfinite(outline).all(axis=1)]
    return np.asarray(surface.centres(outline, np.array([[0, len(outline) - 1]]))[0])
