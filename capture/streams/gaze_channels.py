"""From a tracker's channels to places on the screen."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..errors import SalScopeError, listed
from .messages import Channel
from .settings import GazeStream

UNITS = {"pixels": "pixels", "pixel": "pixels", "px": "pixels", "normalized": "normalized"}
ORIGINS = {"top-left": ((0, 0), 1), "bottom-left": ((0, 1), -1), "centre": ((0.5, 0.5), -1)}
STAND_INS = (0, -1)  # what trackers put in both channels when they see no eye
FURTHEST = 1.0  # from the screen's centre, in screens. Beyond it lie stand-ins such as -32768


class GazeChannels:
    """What the settings leave open comes from the stream's own description."""

    def __init__(self, name: str, channels: Sequence[Channel], settings: GazeStream) -> None:
        self._name, self._channels, self._settings = name, channels, settings
        self._x = self._named(settings.gaze_x) or self._of_type("ScreenX")
        self._y = self._named(settings.gaze_y) or self._of_type("ScreenY")
        if not self._x or len(self._x) != len(self._y):
            raise self._refusal("Name as many X channels as Y channels (--gaze-x, --gaze-y)")
        self._unit = settings.gaze_unit or UNITS.get(channels[self._x[0]].unit.lower())
        if not self._unit:
            raise SalScopeError(
                f"The stream {name} does not say that its gaze is in pixels or normalized. "
                "Choose its unit (--gaze-unit)."
            )
        ratings = [n for n, each in enumerate(channels) if each.type.lower() == "confidence"]
        self._ratings = [  # for each pair: of its own eye, or else of both
            [n for n in ratings if channels[n].eye == channels[x].eye]
            or [n for n in ratings if channels[n].eye in ("both", "")]
            for x in self._x
        ]

    def places(self, samples: Array, screen_px: tuple[int, int]) -> Array:
        """For each sample, the mean of the eyes that were seen, or else NaN."""
        raw = np.stack([samples[:, self._x], samples[:, self._y]], axis=-1).astype(float)
        origin, down = ORIGINS[self._settings.gaze_origin]
        places = origin + raw * (1, down) / (screen_px if self._unit == "pixels" else 1)
        is_seen = (np.abs(places - 0.5) <= FURTHEST).all(axis=-1)
        if self._settings.gaze_origin != "centre":
            is_seen &= ~((raw[..., 0] == raw[..., 1]) & np.isin(raw[..., 0], STAND_INS))
        for pair, ratings in enumerate(self._ratings):
            is_seen[:, pair] &= ~(samples[:, ratings] < self._settings.least_confidence).any(axis=1)
        sums = np.where(is_seen[..., None], places, 0).sum(axis=1)
        with np.errstate(invalid="ignore"):
            return np.asarray(sums / is_seen.sum(axis=1, keepdims=True))

    def _named(self, names: str | None) -> list[int]:
        known = {str(n + 1): n for n in range(len(self._channels))}
        known |= {each.label: n for n, each in enumerate(self._channels) if each.label}
        try:
            return [known[name.strip()] for name in names.split(",")] if names else []
        except KeyError as error:
            raise self._refusal(f"There is no channel {error}") from None

    def _of_type(self, kind: str) -> list[int]:
        """The tracker's own blend of both eyes, if it has one."""
        found = [n for n, each in enumerate(self._channels) if each.type.lower() == kind.lower()]
        return [n for n in found if self._channels[n].eye == "both"][:1] or found

    def _refusal(self, fault: str) -> SalScopeError:
        names = [each.label or n + 1 for n, each in enumerate(self._channels)]
        return SalScopeError(f"{fault}. The stream {self._name} has: {listed(names, 40)}.")
