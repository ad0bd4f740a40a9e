"""Where, and when, two groups look differently. Each stimulus is tested, and then all together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.parallel import spread
from ...capture.study.store import Study
from ...capture.trace import Signal
from ..attention.groups import Groups
from ..attention.scenes import Scene, named_among, require_scenes
from ..attention.selection import EVERYONE, Selection
from .clusters import share_at_least
from .difference import (
    FEWEST_PEOPLE,
    PERMUTATIONS,
    Difference,
    Shuffles,
    difference_on,
    pooled_difference,
)

MOST_PERMUTATIONS = 100_000
POOLED = "all stimuli"


@dataclass(frozen=True, eq=False)
class Contrast:
    selection: Selection
    differences: dict[str, Difference]  # by stimulus
    untested: list[str]  # for want of viewers
    about: dict[str, Any]

    def p_adjusted(self) -> dict[str, float]:
        adjusted = adjusted_p_values([*self.differences.values()])
        return dict(zip(self.differences, adjusted.tolist(), strict=True))

    def summary(self) -> dict[str, Any]:
        """Ready for JSON."""
        adjusted = self.p_adjusted()
        stimuli = {
            name: {"p_value": each.p_value, "p_adjusted": adjusted[name], "paired": each.paired}
            | {"viewers": each.counts, "clusters": each.clusters()}
            for name, each in self.differences.items()
        }
        return self.about | {"stimuli": stimuli, "untested": self.untested}

    def rows(self) -> list[dict[str, Any]]:
        """One for each cluster that `Difference.clusters` lists."""
        first, second = self.about["groups"]
        return [
            {"stimulus": name, "p_value": own["p_value"], "p_adjusted": own["p_adjusted"]}
            | {"viewers_first": own["viewers"][0], "viewers_second": own["viewers"][1]}
            | {"paired": own["paired"], "cluster_p_value": cluster.pop("p_value", None)}
            | {"more_in": {"first": first, "second": second}.get(cluster.pop("more_in", ""))}
            | cluster
            | {"first": first, "second": second}
            | {f"tested_{key}": self.about[key] for key in ("from_s", "to_s")}
            | {key: self.about[key] for key in ("signal", "sigma", "simulated")}
            for name, own in self.summary()["stimuli"].items()
            for cluster in own["clusters"] or [{}]
        ]


def adjusted_p_values(differences: Sequence[Difference]) -> Array:
    """Corrected across stimuli too, by the strongest cluster on any under each relabelling.

    Masses are first put on one scale: each stimulus's mean over the relabellings.
    """
    masses = np.array([each.test.strongest for each in differences])
    masses /= masses.mean(axis=1, keepdims=True).clip(1e-300)
    return share_at_least(masses.max(axis=0), masses[:, 0])


def contrast(
    study: Study,
    by: str | None = None,
    selection: Selection = EVERYONE,
    *,
    stimuli: Sequence[str] = (),
    signal: Signal | None = None,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> Contrast:
    """Compare the two values of a field, factor or answer, among the selection's trials.

    Without `by`, it compares the selection's two groups. A stimulus on which people are in both
    gets a paired test. If no stimulus has both, each person's mean map over them all is tested.
    """
    if not 100 <= permutations <= MOST_PERMUTATIONS:
        raise SalScopeError(f"There can be 100 to {MOST_PERMUTATIONS:,} permutations.")
    selection = _split_by(study, by, selection)
    scenes = named_among(require_scenes(study, signal), stimuli)
    shuffles = Shuffles(permutations, seed)
    differences, has_both = {}, False

    def tested(scene: Scene) -> tuple[bool, Difference | None]:
        is_seen = all(side.of(scene).traces() for side in selection.sides())
        return is_seen, difference_on(scene, selection, shuffles)

    results = spread(tested, scenes, "Testing", Scene.in_memory)
    for scene, (is_seen, difference) in zip(scenes, results, strict=True):
        has_both |= is_seen
        if difference:
            differences[scene.name] = difference
    if not has_both and (pooled := pooled_difference(scenes, selection, shuffles)):
        differences[POOLED] = pooled
    groups = [side.group_name for side in selection.sides()]
    if not differences:
        raise SalScopeError(
            f"No stimulus has {FEWEST_PEOPLE} viewers with {groups[0]} "
            f"and as many with {groups[1]}."
        )
    sigmas = {f"{selection.of(each).sigma:.3g} {each.surface.unit}" for each in scenes}
    about = {
        "groups": groups,
        "from_s": float(selection.start_s),
        "to_s": selection.end_s if selection.end_s < np.inf else None,
        "signal": listed(sorted({scene.signal for scene in scenes})),
        "sigma": listed(sorted(sigmas)),
        "permutations": permutations,
        "simulated": any(scene.simulated for scene in scenes),
    }
    untested = [scene.name for scene in scenes if has_both and scene.name not in differences]
    return Contrast(selection, differences, untested, about)


def _split_by(study: Study, by: str | None, selection: Selection) -> Selection:
    if (by is None) == (selection.minus is None):
        raise SalScopeError("Name what to compare: --by FIELD, or --participants with --minus.")
    if by is None:
        return selection
    groups = Groups(study)
    if by not in (values := groups.values()):
        raise SalScopeError(
            f"No participant or trial has {by}. There is {listed(values) or 'no field'}."
        )
    sides = [groups.within(groups.find(f"{by}={value}"), selection.group) for value in values[by]]
    if len(sides := [side for side in sides if side]) != 2:
        found = listed(side.texts[0] for side in sides) or "none"
        raise SalScopeError(
            f"A contrast compares two values, and here there is {found}. "
            f"Name two groups, as in --participants {by}={values[by][0]} --minus others."
        )
    return replace(selection, group=sides[0], minus=sides[1])
