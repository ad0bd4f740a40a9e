"""Some of the viewers, over some of the time."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from operator import sub

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.study.records import Participant, natural_key
from ...capture.wording import counted
from .scenes import Scene

OTHERS = "others"  # as the second group: everyone who is not in the first
MOST_NAMED = 3


class Group(frozenset[str]):
    """Participants, and the texts that `find_group` finds them by."""

    texts: tuple[str, ...] = ()

    @classmethod
    def named(cls, members: Iterable[str], *texts: str) -> "Group":
        group = cls(members)
        group.texts = texts
        return group


@dataclass(frozen=True)
class Selection:
    """What is None is as the study has it: everyone, at its σ and by its detector."""

    group: Collection[str] | None = None
    minus: Collection[str] | None = None  # a second group, whose map is subtracted
    start_s: float = 0
    end_s: float = inf
    sigma_deg: float | None = None
    threshold_deg_per_s: float | None = None  # asks for I-VT
    sigma_px: float | None = None  # on flat pictures, where it goes before `sigma_deg`

    def __post_init__(self) -> None:
        if not self.start_s < self.end_s:
            raise SalScopeError(f"No time lies from {self.start_s:g} s to {self.end_s:g} s.")
        if self.threshold_deg_per_s is not None and not self.threshold_deg_per_s > 0:
            raise SalScopeError("The speed threshold must be above 0°/s.")

    def of(self, scene: Scene) -> Scene:
        """The scene as the first group saw it in that time."""
        sigmas = {"deg": None, "px": self.sigma_px}
        if (sigma := sigmas[scene.surface.unit]) is None and self.sigma_deg is not None:
            sigma = scene.surface.length_of(self.sigma_deg)
        if sigma is not None:
            scene.surface.check_sigma(sigma)
        everyone, group = scene.traces, self.group
        return replace(
            scene,
            traces=lambda: [t for t in everyone() if group is None or t.participant in group],
            detector=scene.detector.with_threshold(self.threshold_deg_per_s),
            sigma=sigma or scene.sigma,
            window_s=(self.start_s or -inf, self.end_s),
        )

    def sides(self) -> list["Selection"]:
        """Each group by itself."""
        first = replace(self, minus=None)
        return [first] if self.minus is None else [first, replace(first, group=self.minus)]

    def map(self, scene: Scene, width_px: int) -> Array:
        """The group's map over all that time; with `minus`, the difference of both groups'."""
        first, *second = (side.of(scene).map(width_px) for side in self.sides())
        return first - second[0] if second else first

    def maps_at(self, scene: Scene, time_s: Array, width_px: int) -> Iterator[Array]:
        """`map` for each moment of a video, which pools what lies around it whatever the window."""
        whole = replace(self, start_s=0, end_s=inf) if scene.is_moving else self
        first, *second = (side.of(scene).maps_at(time_s, width_px) for side in whole.sides())
        return map(sub, first, second[0]) if second else first

    def times_among(self, time_s: Array, scene: Scene) -> Array:
        """Those of a video's that lie in the window. A still's one map stands for any time."""
        kept = time_s[(time_s >= self.start_s) & (time_s <= self.end_s)]
        if scene.is_moving and not len(kept):
            raise SalScopeError(
                f"{scene.name} has no map in that time: it lasts {scene.medium.duration_s:g} s."
            )
        return kept if scene.is_moving else time_s

    @property
    def group_name(self) -> str:
        if self.group is None:
            return "everyone"
        texts = getattr(self.group, "texts", ()) or sorted(self.group, key=natural_key)
        return listed(texts, MOST_NAMED)

    def describe(self, scene: Scene) -> str:
        """Who, when and σ."""
        people, groups = {trace.participant for trace in scene.traces()}, []
        for side in self.sides():
            count = counted(len(people if side.group is None else people & {*side.group}), "viewer")
            groups.append(count if side.group is None else f"{side.group_name} ({count})")
        parts = [" minus ".join(groups)]
        if self.end_s - self.start_s < BRIEF_S:
            parts.append(f"at {self.start_s:.2f} s")
        elif self.end_s < inf:
            parts.append(f"{self.start_s:.3g}–{self.end_s:.3g} s")
        elif self.start_s:
            parts.append(f"from {self.start_s:.3g} s")
        return ", ".join([*parts, f"σ {self.of(scene).sigma:.3g}{scene.surface.unit_sign}"])


EVERYONE = Selection()
BRIEF_S = 0.1  # a shorter window is one moment


def find_group(
    participants: Sequence[Participant], *texts: str, first: Collection[str] | None = None
) -> Group:
    """The participants that `P01,P02` lists or `field=value` describes, for any of the texts.

    Beside a `first` group, `others` is everyone else.
    """
    names, by_field = {each.name for each in participants}, groups_by_field(participants)
    members: set[str] = set()
    for text in texts:
        if text in names:
            members.add(text)
        elif text == OTHERS and first is not None:
            members |= names - {*first}
        elif text in by_field:
            members |= by_field[text]
        elif "=" in text:
            known = listed(by_field) or "no field"
            raise SalScopeError(f"No participant has {text}. There is {known}.")
        else:
            members |= {name.strip() for name in text.split(",")}
    if unknown := sorted(members - names):
        raise SalScopeError(f"The study has no participant {listed(unknown)}.")
    return Group.named(members, *texts)


def groups_by_field(participants: Sequence[Participant]) -> dict[str, Group]:
    """`field=value` → who has it."""
    groups: dict[str, set[str]] = {}
    for each in participants:
        for field, value in each.fields.items():
            groups.setdefault(f"{field}={value}", set()).add(each.name)
    return {label: Group.named(groups[label], label) for label in sorted(groups)}
