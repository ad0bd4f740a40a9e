"""Telling the head among the things that a system tracks."""

import re
from collections.abc import Collection

HEAD = re.compile(r"head(?!phone)|hmd|helmet|camera|cent(er|re).?eye|visor", re.IGNORECASE)
OTHER = re.compile(
    r"hand|wand|controller|wrist|finger|arm|foot|leg|torso|chest|hip|waist|pelvis|cursor|rig\b",
    re.IGNORECASE,
)


def heads_among(names: Collection[str]) -> set[str]:
    """Those that are named so, or else all that are not named as something else."""
    possible = {name for name in names if not OTHER.search(name)}
    return set(filter(HEAD.search, possible)) or possible
