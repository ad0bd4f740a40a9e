"""Parts of a stimulus that a researcher has drawn. They move by keyframes; a fixed one has one."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, computed_field, model_validator

from ..arrays import Array
from ..errors import SalScopeError
from ..stimuli.timeline import CELLS, STEP_S
from ..surfaces.surface import Area, Shape, Surface
from .annotations import Annotation, Words
from .records import Stimulus
from .store import Study

Points = tuple[tuple[float, float], ...]

MOST_CORNERS, MOST_KEYFRAMES = 1000, 10_000
SAME_TIME_S = 1e-3


class Keyframe(NamedTuple):
    time_s: float
    points: Points


class Region(Annotation):
    """Give a fixed one `points_deg` or `points_px`, and a moving one `keyframes` and their `unit`.

    A circle is its centre and a point on its rim, and a box is two corners. On the sphere a box
    runs from its first corner to the right, across the seam if need be, and a polygon's corners
    are joined by great circles. Between keyframes it moves evenly; outside them it rests.
    """

    stimulus: str
    name: Words = Field(title="A region's name")
    shape: Shape
    unit: Literal["deg", "px"] = "deg"
    keyframes: tuple[Keyframe, ...] = Field(min_length=1, max_length=MOST_KEYFRAMES)
    colour: str = Field("#56b4e9", pattern="^#[0-9a-fA-F]{6}$", title="A region's colour")

    @model_validator(mode="before")
    @classmethod
    def _with_keyframes(cls, values: dict[str, Any]) -> dict[str, Any]:
        values = dict(values)
        for unit in ("deg", "px"):
            if (points := values.pop(f"points_{unit}", None)) is not None:
                values = {"unit": unit, "keyframes": [(0, points)]} | values
        return values

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        times_s, counts = zip(*((t, len(points)) for t, points in self.keyframes), strict=True)
        if self.shape == "polygon" and not 3 <= counts[0] <= MOST_CORNERS:
            raise SalScopeError(f"A polygon needs at least three corners, up to {MOST_CORNERS}.")
        if self.shape != "polygon" and counts[0] != 2:
            raise SalScopeError(f"A {self.shape} needs two points.")
        if len(set(counts)) > 1 or not (np.diff(times_s) > 0).all():
            raise SalScopeError(
                f"The keyframes of {self.name} need rising times, and as many points each."
            )
        if self.unit == "deg" and any(abs(y) > 90 for _, each in self.keyframes for _, y in each):
            raise SalScopeError(f"Region {self.name} has a latitude beyond ±90°.")
        return self

    @computed_field  # type: ignore[prop-decorator]
    @property
    def points_deg(self) -> Points | None:
        """Of its first keyframe, on the sphere."""
        return self.keyframes[0].points if self.unit == "deg" else None

    def changed(self, **values: Any) -> Self:
        is_fixed = values.keys() & {"points_deg", "points_px"}
        stale = {"points_deg", "unit", "keyframes"} if is_fixed else {"points_deg"}
        return type(self)(**self.model_dump(exclude=stale) | values)

    def check_against(self, study: Study) -> None:
        super().check_against(study)
        if (surface := study.surface(self.stimulus)).unit != self.unit:
            columns = " and ".join(surface.columns)
            raise SalScopeError(f"A region on {self.stimulus} needs its points as {columns}.")
        outlines = (
            surface.area(self.shape, np.array(each)).outline() for _, each in self.keyframes
        )
        places = map(surface.to_places, outlines)
        if not surface.surrounds and all(
            (each < 0).all(axis=0).any() or (each > 1).all(axis=0).any() for each in places
        ):
            raise SalScopeError(f"Region {self.name} lies wholly outside {self.stimulus}.")

    def check_times(self, study: Study) -> None:
        """Keyframes that it has in the study already may stay."""
        select = "SELECT length(timeline) FROM stimuli WHERE name = ?"
        [(timeline_bytes,)] = study.query(select, self.stimulus)
        surely_s = (timeline_bytes or 0) / (2 * CELLS**2) * STEP_S  # spares opening the video
        times_s = {each.time_s for each in self.keyframes if not 0 <= each.time_s <= surely_s}
        select = "SELECT json_extract(json, '$.keyframes') FROM annotations WHERE id = ?"
        for (stored,) in study.query(select, self.id) if times_s else ():
            times_s -= {time_s for time_s, _ in json.loads(stored or "[]")}
        if times_s and (stimulus := stimulus_named(study, self.stimulus)).is_moving:
            end_s = stimulus.medium.duration_s
            if outside := [each for each in times_s if not 0 <= each <= end_s + SAME_TIME_S]:
                raise SalScopeError(
                    f"{self.name} cannot have a keyframe at {min(outside):g} s: "
                    f"{self.stimulus} runs from 0 to {end_s:g} s."
                )

    def points_at(self, time_s: float, surface: Surface) -> Array:
        later = bisect_right(self.keyframes, time_s, key=lambda each: each.time_s)
        if not 0 < later < len(self.keyframes):
            return np.array(self.keyframes[max(later - 1, 0)].points)
        (start_s, start), (end_s, end) = self.keyframes[later - 1 : later + 1]
        share = (time_s - start_s) / (end_s - start_s)
        return surface.between(np.array(start), np.array(end), share)

    def area_at(self, time_s: float, surface: Surface) -> Area:
        return surface.area(self.shape, self.points_at(time_s, surface))

    def with_keyframe(self, time_s: float, points: Any) -> Self:
        """In place of any that it has at that time."""
        return self.with_path([Keyframe(time_s, np.asarray(points).tolist())])

    def with_path(self, keyframes: Sequence[Keyframe]) -> Self:
        """In place of all that it has from the first of these to the last."""
        kept = self._keyframes_but(keyframes[0].time_s, keyframes[-1].time_s)
        return self.changed(keyframes=sorted([*kept, *keyframes]))

    def without_keyframe(self, time_s: float) -> Self:
        """Its only one stays."""
        return self.changed(keyframes=self._keyframes_but(time_s, time_s) or self.keyframes)

    def _keyframes_but(self, first_s: float, last_s: float) -> list[Keyframe]:
        first_s, last_s = first_s - SAME_TIME_S, last_s + SAME_TIME_S
        return [each for each in self.keyframes if not first_s <= each.time_s <= last_s]


def stimulus_named(study: Study, name: str) -> Stimulus:
    study.surface(name)  # refuses an unknown one
    return next(each for each in study.stimuli() if each.name == name)
