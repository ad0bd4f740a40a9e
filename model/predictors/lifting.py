"""Lifting a model to the kinds of stimulus that it was not made for, once for all models."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.sphere import HEADSET_FOV_DEG
from ...capture.render.camera import Camera
from ...capture.stimuli.derived import Held, Snapshot, View
from ...capture.stimuli.kinds import KINDS, Kind, kind_with
from ...capture.stimuli.medium import Medium
from ...capture.surfaces.plane import Plane
from ...capture.surfaces.sphere import SPHERE
from ..attention.conventions import CONVENTIONS, STEPS_PER_S, VIDEO_SIGMA_SHARE, step_times_s
from ..attention.maps import blended_at, blurred_map, fitted_to
from .priors import FrontCentre
from .protocol import MOST_SECONDS, Prediction, Predictor, Viewing

HELD_S = 3.0  # for so long a model of videos looks at a still, unless it is told
VIEWS_DEG = (*((lon, 0) for lon in range(-180, 180, 45)), (0, 90), (0, -90))
VIEW_MAP_PX, JOINED_WIDTH_PX = 48, 128


@dataclass(frozen=True, eq=False)
class Lifted:
    """A predictor of every kind that its parts can serve. Each part is made on first use."""

    name: str
    parts: Mapping[Kind, Callable[[], Predictor]]
    is_blind: bool = False  # a prior, which says nothing in a view
    _made: dict[Kind, Predictor] = field(default_factory=dict)

    def takes(self, kind: Kind) -> bool:
        """Views make a sphere flat, but nothing makes a sphere of a flat picture."""
        serving = {KINDS[kind].surface} if self.is_blind else {"plane", KINDS[kind].surface}
        return any(KINDS[own].surface in serving for own in self.parts)

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        stimulus.surface.check_width(viewing.width_px)
        if not self.takes(stimulus.kind):
            own, its = "the sphere", "flat"
            if stimulus.surface.surrounds:
                own, its = "flat pictures", "on the sphere"
            raise SalScopeError(f"{self.name} is a model of {own}, and {stimulus.name} is {its}.")
        return self._for(stimulus.kind).predict(stimulus, viewing)

    def _for(self, kind: Kind) -> Predictor:
        surface, is_moving, _ = KINDS[kind]
        if kind in self.parts:
            if kind not in self._made:
                self._made[kind] = self.parts[kind]()
            return self._made[kind]
        if (other := kind_with(surface, not is_moving)) in self.parts:
            return FrameByFrame(self._for(other)) if is_moving else HeldStill(self._for(other))
        return ThroughViews(self._for(kind_with("plane", is_moving)))


@dataclass(frozen=True)
class FrameByFrame:
    """A model of stills on a video. Where maps pool a second, it looks once a second."""

    model: Predictor

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        steps_s = step_times_s(stimulus)
        seen_s = steps_s[:: max(1, round(2 * CONVENTIONS[stimulus.kind].reach_s * STEPS_PER_S))]
        maps = (self._map_at(stimulus, time_s, viewing) for time_s in seen_s.tolist())
        return Prediction(blended_at(maps, seen_s, steps_s))

    def _map_at(self, video: Medium, time_s: float, viewing: Viewing) -> Array:
        """For models that know no moments, a viewing that is half over by then is as good."""
        duration_s = min(max(2 * time_s, 1), MOST_SECONDS)
        viewing = replace(viewing, duration_s=duration_s, moment_s=time_s)
        return self.model.predict(Snapshot(video.path, video, time_s), viewing).map


@dataclass(frozen=True)
class HeldStill:
    """A model of videos on a still: the mean of its maps after the onset."""

    model: Predictor

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        held = Held(stimulus.path, stimulus, max(viewing.duration_s or HELD_S, 1))
        _, *maps = self.model.predict(held, replace(viewing, width_px=JOINED_WIDTH_PX)).maps
        return Prediction([fitted_to(stimulus.surface, np.mean(maps, axis=0), viewing.width_px)])


@dataclass(frozen=True)
class ThroughViews:
    """A flat model on the sphere: its maps of ten views, joined, times the equator prior."""

    model: Predictor

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        maps = self._maps(stimulus, viewing)
        return Prediction(maps if stimulus.is_moving else list(maps))

    def _maps(self, stimulus: Medium, viewing: Viewing) -> Iterator[Array]:
        grid, flat = SPHERE.pixel_grid(JOINED_WIDTH_PX), Plane((1, 1))
        cameras = (Camera.looking_at(centre, HEADSET_FOV_DEG) for centre in VIEWS_DEG)
        places = np.nan_to_num([camera.to_screen(grid) for camera in cameras])
        weights = np.sin(np.pi * places.clip(0, 1)).prod(axis=-1).clip(0) ** 2
        pixels = [flat.pixel_numbers(each.reshape(-1, 2), VIEW_MAP_PX) for each in places]
        anywhere = replace(viewing, width_px=JOINED_WIDTH_PX, start_deg=None)
        weights *= FrontCentre.generic().map(SPHERE, anywhere) / weights.sum(axis=0)
        of_a_view = Viewing(width_px=VIEW_MAP_PX, seed=viewing.seed)
        views = (View(stimulus.path, stimulus, centre) for centre in VIEWS_DEG)
        for maps in zip(*(self.model.predict(each, of_a_view).maps for each in views), strict=True):
            seen = np.array([each.take(at) for each, at in zip(maps, pixels, strict=True)])
            joined = (seen.reshape(weights.shape) * weights).sum(axis=0)
            yield blurred_map(SPHERE, joined, viewing.sigma_deg, viewing.width_px)


def flat_prediction(maps: Iterator[Array], stimulus: Medium, viewing: Viewing) -> Prediction:
    """Of a flat model's own maps. They come with the σ of videos, so only a wider one shows."""
    surface, width_px = stimulus.surface, viewing.width_px
    own_px = VIDEO_SIGMA_SHARE * float(np.hypot(*stimulus.size_px))
    if viewing.sigma_px:
        surface.check_sigma(viewing.sigma_px)
    more_px = max((viewing.sigma_px or 0) ** 2 - own_px**2, 0) ** 0.5
    if more_px > own_px / 4:
        small = (fitted_to(surface, each, JOINED_WIDTH_PX // 2) for each in maps)
        maps = (blurred_map(surface, each, more_px, width_px) for each in small)
    fitted = (fitted_to(surface, each, width_px) for each in maps)
    return Prediction(fitted if stimulus.is_moving else list(fitted))
