"""Simulated viewers, who need no display, and press and answer by themselves."""

import time
from abc import abstractmethod
from math import ceil, inf

import numpy as np

from ..arrays import Array
from ..geometry.screen import Screen
from ..render.card import Place, direction_of
from .base import (
    CENTRE,
    FIVE_DOTS,
    Aim,
    Command,
    Device,
    Frame,
    Look,
    Slide,
    View,
    fitted_px,
)
from .poses import quaternion_facing
from .simulated_gaze import fixate
from .simulated_viewer import look_around

PRESS_EVERY_FRAMES = 18
GLANCE_S = 4.0  # a video on the sphere is looked at anew this often
EYES_LEAD_S = 0.3  # on the sphere, the eyes rest where the head will be by then
HEAD_LAG_S = 0.5  # on a virtual screen, the head follows the eyes within this
LONGEST_SEARCH_S = 15.0
TURNING_S = 0.4  # to a target, once it is found
CALIBRATION_SD = 0.006  # this and the next are shares of the screen
TREMOR_SD = 0.0004


class _SimulatedDevice(Device):
    model = "Simulated viewer"
    most_side_px = 512
    is_simulated = True

    def __init__(self, seed: int, *, fast: bool) -> None:
        self._seed, self.real_time = seed, not fast

    def open(self) -> None:
        self._frames, self._epoch_s, self._view = 0, time.perf_counter(), View("dot")
        self._rng = np.random.default_rng(self._seed)

    def load(self, slide: Slide) -> None:
        self._rng = np.random.default_rng([self._seed, *slide.name.encode()])
        times_s = np.arange(0, slide.player.duration_s + 1, self.period_s)
        self._plan(slide, times_s)
        self._press_s = inf
        if slide.seeking:
            found_s = self._rng.uniform(0.15, 0.4) * min(slide.player.duration_s, LONGEST_SEARCH_S)
            self._press_s = found_s + TURNING_S + self._rng.uniform(0.5, 0.9)
            for index in np.flatnonzero((times_s > found_s) & (times_s < self._press_s + 2)):
                if (target := slide.seeking(times_s[index])) is not None:
                    share = min(1.0, (times_s[index] - found_s) / TURNING_S)
                    self._turn_to(slide, int(index), target, share)

    def poll(self) -> Frame:
        self._frames += 1
        time_s = self._frames * self.period_s
        if self.real_time:  # like a display, it skips the frames that it is late for
            passed = ceil((time.perf_counter() - self._epoch_s) / self.period_s)
            self._frames = max(self._frames, passed)
            time.sleep(max(0.0, self._epoch_s + self._frames * self.period_s - time.perf_counter()))
            time_s = time.perf_counter()
        if self._view.screen == "picture":
            frame = self._watch(time_s, round(self._view.time_s / self.period_s))
            return frame._replace(pressed=True) if self._view.time_s > self._press_s else frame
        is_pressing = self._frames % PRESS_EVERY_FRAMES == 0
        if is_pressing and (card := self._view.card) and card.options:
            chosen = 0 if self._view.screen == "consent" else self._rng.integers(len(card.options))
            self._keys.append(Command("rate", card.options[chosen]))
            is_pressing = False
        return self._wait(time_s, is_pressing)

    def show(self, view: View) -> None:
        self._view = view

    def _near(self, dot: Place) -> Place:
        return tuple(self._rng.normal(dot, CALIBRATION_SD).tolist())

    def _fixated_places(self, slide: Slide, times_s: Array) -> Array:
        assert slide.medium
        onsets_s, places = fixate(slide.medium, slide.player.duration_s, self._rng)
        held = places[onsets_s.searchsorted(times_s, "right") - 1]
        return np.asarray(self._rng.normal(held, TREMOR_SD))

    @abstractmethod
    def _plan(self, slide: Slide, times_s: Array) -> None:
        """Settle where to look at each frame's time."""

    @abstractmethod
    def _turn_to(self, slide: Slide, index: int, target: Array, share: float) -> None:
        """Move one frame's look this share of the way to a point on the surface."""

    @abstractmethod
    def _watch(self, time_s: float, index: int) -> Frame: ...

    @abstractmethod
    def _wait(self, time_s: float, is_pressing: bool) -> Frame: ...


class SimulatedHeadset(_SimulatedDevice):
    period_s = 1 / 90

    def __init__(self, seed: int, *, fast: bool, eye_gaze: bool) -> None:
        super().__init__(seed, fast=fast)
        self.records_gaze = eye_gaze

    def _plan(self, slide: Slide, times_s: Array) -> None:
        surface = slide.surface
        if surface.surrounds:
            head_deg = self._head_path_deg(slide)
            lead = round(EYES_LEAD_S / self.period_s)
            rests = (np.arange(len(head_deg)) // lead + 1) * lead
            gaze_deg = head_deg[rests.clip(max=len(head_deg) - 1)]
        else:
            gaze_deg = surface.to_degrees(surface.to_points(self._fixated_places(slide, times_s)))
            easing = np.hanning(HEAD_LAG_S / self.period_s)
            eased = [np.convolve(axis, easing / easing.sum()) for axis in gaze_deg.T]
            head_deg = np.column_stack(eased)[: len(gaze_deg)]
        self._path_deg = np.hstack([head_deg, gaze_deg])

    def _turn_to(self, slide: Slide, index: int, target: Array, share: float) -> None:
        way_deg = np.tile(slide.surface.to_degrees(target[None])[0], 2) - self._path_deg[index]
        self._path_deg[index] += share * ((way_deg + 180) % 360 - 180)

    def _head_path_deg(self, slide: Slide) -> Array:
        medium, duration_s = slide.medium, slide.player.duration_s + 1
        pictures, stretch_s = iter([slide.player.picture.arrays[0]]), duration_s
        if medium and (medium.is_moving or medium.is_stereo):
            stretch_s = GLANCE_S if medium.is_moving else duration_s
            middles_s = np.arange(0, duration_s, stretch_s) + stretch_s / 2
            size_px = medium.size_at(self.most_side_px)
            pictures = (frame.pixels for frame in medium.frames(middles_s, size_px))
        stretches, start_deg = [], (slide.start_lon_deg, 0.0)
        for pixels in pictures:
            (stretch_deg,) = look_around(
                pixels,
                viewers=1,
                duration_s=stretch_s,
                rate_hz=1 / self.period_s,
                start_deg=start_deg,
                rng=self._rng,
            )
            stretches.append(stretch_deg)
            start_deg = tuple(stretch_deg[-1].tolist())
        return np.concatenate(stretches)

    def _watch(self, time_s: float, index: int) -> Frame:
        lon_deg, lat_deg, eye_lon_deg, eye_lat_deg = self._path_deg[index].tolist()
        turn_deg = self._view.turn_deg
        gaze = quaternion_facing(eye_lon_deg - turn_deg, eye_lat_deg) if self.records_gaze else None
        return Frame(time_s, quaternion_facing(lon_deg - turn_deg, lat_deg), gaze=gaze)

    def _wait(self, time_s: float, is_pressing: bool) -> Frame:
        ahead = quaternion_facing(-self._view.turn_deg, 0)
        gaze = ahead
        if self._view.screen == "check" and self._view.mark:
            lon_deg, lat_deg = direction_of(self._near(self._view.mark))
            gaze = quaternion_facing(lon_deg - self._view.turn_deg, lat_deg)
        return Frame(time_s, ahead, gaze=gaze if self.records_gaze else None, pressed=is_pressing)


class SimulatedTracker(_SimulatedDevice):
    """At a flat screen."""

    period_s = 1 / 60
    screen_px: tuple[int, int]

    def __init__(self, seed: int, *, fast: bool, screen: Screen) -> None:
        super().__init__(seed, fast=fast)
        self.screen_px = 1920, 2 * max(1, int(960 * screen.height_cm / screen.width_cm))

    def _plan(self, slide: Slide, times_s: Array) -> None:
        assert slide.medium
        self._filled = np.divide(fitted_px(slide.medium.size_px, self.screen_px), self.screen_px)
        self._places = 0.5 + (self._fixated_places(slide, times_s) - 0.5) * self._filled

    def _turn_to(self, slide: Slide, index: int, target: Array, share: float) -> None:
        if share == 1:  # the eyes jump
            place = 0.5 + (slide.surface.to_places(target) - 0.5) * self._filled
            self._places[index] = self._rng.normal(place, TREMOR_SD)

    def _watch(self, time_s: float, index: int) -> Frame:
        return Frame(time_s, looks=[Look(time_s, tuple(self._places[index].tolist()))])

    def _wait(self, time_s: float, is_pressing: bool) -> Frame:
        screen, aims = self._view.screen, None
        if screen == "calibration":
            aims = [Aim(dot, [self._near(dot)]) for dot in FIVE_DOTS]
        is_asked = screen in ("rest", "message", "miscalibrated")
        place = self._near(self._view.mark) if screen == "check" and self._view.mark else CENTRE
        return Frame(time_s, pressed=is_asked, looks=[Look(time_s, place)], aims=aims)
