"""A check's result, and a report of several that can be sent to SalScope's makers."""

import time
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from .system_report import anonymous, describe_system


class Check(NamedTuple):
    name: str
    passed: bool
    text: str  # what was found, and what to do about it


def report_name() -> str:
    return f"salscope-headset-{time.strftime('%Y-%m-%d-%H%M%S')}.txt"


def save_checks(checks: Iterable[Check], path: str | PathLike[str]) -> None:
    """As a new text file, with the system's versions and without the user's name in any path."""
    lines = [f"{'ok ' if each.passed else 'FIX'}  {each.name}: {each.text}" for each in checks]
    with Path(path).open("x", encoding="utf-8") as file:
        print(anonymous("\n".join([describe_system(), "", *lines])), file=file)
