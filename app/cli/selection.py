"""The flags that choose viewers, a time window, σ and the threshold."""

from math import inf
from typing import Any

import click

from ...capture.study.store import Study
from ...model.attention.groups import find_group
from ...model.attention.selection import Selection
from .options import F

NUMBERS = {
    "start_s": ("--from-s", "Use only what happens from this time on."),
    "end_s": ("--to-s", "Use only what happens up to this time."),
    "sigma_deg": ("--sigma-deg", "Width of the Gaussians.  [default: the study's]"),
    "sigma_px": ("--sigma-px", "Their width on flat pictures, in the picture's pixels."),
    "threshold_deg_per_s": ("--threshold-deg-per-s", "Find fixations by this speed (I-VT)."),
}
GROUPS = {
    "group": (
        "--participants",
        "Only these: P01,P02, or a field, factor or answer such as sex=f or rating>=7. "
        "Repeat to add more.",
    ),
    "minus": ("--minus", "Subtract this group's map; `others` is everyone else."),
}


def selection_options(command: F) -> F:
    for name, (flag, text) in reversed(NUMBERS.items()):
        command = click.option(flag, name, type=float, help=text)(command)
    for name, (flag, text) in reversed(GROUPS.items()):
        command = click.option(flag, name, multiple=True, metavar="GROUP", help=text)(command)
    return command


def selection_from(study: Study, flags: dict[str, Any]) -> Selection:
    """Takes its flags out of `flags`."""
    values = {name: value for name in NUMBERS if (value := flags.pop(name)) is not None}
    for name in GROUPS:
        if texts := flags.pop(name):
            values[name] = find_group(study, *texts, first=values.get("group"))
    return Selection(**values)


def selection_flags(selection: Selection) -> list[str]:
    """The flags that ask for this selection."""
    numbers = {flag: getattr(selection, name) for name, (flag, _) in NUMBERS.items()}
    flags = [f"{flag}={value}" for flag, value in numbers.items() if value not in (None, 0, inf)]
    for name, (flag, _) in GROUPS.items():
        group = getattr(selection, name) or ()
        flags += [f"{flag}={text}" for text in getattr(group, "texts", ()) or group]
    return flags
