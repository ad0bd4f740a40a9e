"""Which of a study's settings mean something for its stimuli."""

from collections.abc import Collection, Iterable

from ..errors import SalScopeError, listed
from ..stimuli.kinds import KINDS, Kind

SPHERES, PLANES = (
    {kind for kind, traits in KINDS.items() if traits.surface == name}
    for name in ("sphere", "plane")
)
STILLS = {kind for kind, traits in KINDS.items() if not traits.is_moving}
ONLY_FOR: dict[str, set[Kind]] = {
    "seconds": STILLS,
    "display_width_px": STILLS,
    "sound": set(KINDS) - STILLS,
    "random_start": SPHERES,
    "sigma_deg": SPHERES,
    "threshold_deg_per_s": SPHERES,
    "eye_sigma_deg": SPHERES,
    "eye_threshold_deg_per_s": SPHERES,
    "least_coverage_deg": SPHERES,
    "screen_width_cm": PLANES,
    "screen_height_cm": PLANES,
    "screen_distance_cm": PLANES,
    "flat_sigma_deg": PLANES,
    "screen_threshold_deg_per_s": PLANES,
}


def irrelevant(kinds: Collection[Kind]) -> set[str]:
    return {name for name, takers in ONLY_FOR.items() if kinds and takers.isdisjoint(kinds)}


def refuse_irrelevant(names: Iterable[str], kinds: Collection[Kind]) -> None:
    if unused := sorted(irrelevant(kinds).intersection(names)):
        raise SalScopeError(no_use_for(unused, kinds))


def no_use_for(names: Iterable[str], kinds: Collection[Kind]) -> str:
    nouns = " and ".join(f"{traits.noun}s" for kind, traits in KINDS.items() if kind in kinds)
    return f"A study of {nouns} has no use for {listed(names)}."
