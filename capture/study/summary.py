"""A study in figures. It loads no NumPy, so that `salscope info` answers at once."""

from collections import Counter
from typing import Any

from .ledger import Ledger
from .records import natural_key
from .schema import FORMAT_VERSION
from .sessions import design_versions

SIGNALS = ("head", "eye", "head_fixation", "fixation")


def summarise(study: Ledger) -> dict[str, Any]:
    """What `salscope info` prints."""
    participants, splits = study.participants(), study.query("SELECT name, split FROM stimuli")
    statuses = Counter({"complete": 0, "interrupted": 0})
    for status, count in study.query(
        "SELECT status, count(*) FROM trials WHERE purpose = 'real' GROUP BY status"
    ):
        statuses[study.true_status(status)] += count
    [(excluded,)] = study.query("SELECT count(*) FROM annotations WHERE kind = 'Exclusion'")
    return {
        "participants": len(participants),
        "simulated_participants": sum(each.simulated for each in participants),
        "kind": "mixed" if len(kinds := study.kinds) > 1 else next(iter(kinds), "panorama"),
        "kinds": kinds,
        "stimuli": len(splits),
        "test_stimuli": sorted((name for name, side in splits if side == "test"), key=natural_key),
        "trials": dict(statuses),
        "excluded_trials": excluded,
        "signals": [each for each in SIGNALS if study.has_samples(each)],
        "protocol": study.protocol.model_dump(mode="json"),
        "design_versions": len(design_versions(study)),
        "analysis": study.analysis.model_dump(mode="json"),
        "format_version": FORMAT_VERSION,
    }
