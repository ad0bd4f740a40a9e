"""Whose a file is, and of which stimulus, where its rows do not say."""

import re
from collections.abc import Collection
from pathlib import Path

from ...capture.errors import SalScopeError
from .stimulus_files import key_of


def bare(path: Path) -> Path:
    """Without its suffix, or both of a gzipped file's."""
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("")


def names_by_pattern(path: Path, pattern: str) -> dict[str, str]:
    parts = re.split(r"(\{(?:participant|stimulus|trial)\}|\*)", pattern.replace("\\", "/"))
    roles = [part.strip("{}") for part in parts[1::2]]
    expression = "([^/]+?)".join(map(re.escape, parts[::2]))
    for text in (bare(path.absolute()).as_posix(), path.absolute().as_posix()):
        if found := re.search(f"/{expression}$", text, re.IGNORECASE):
            return {k: name for k, name in zip(roles, found.groups(), strict=True) if k != "*"}
    raise SalScopeError(f"The name of {path} does not fit the pattern {pattern}.")


def participant_and_stimulus(file: Path, stimuli: Collection[str]) -> tuple[str, str]:
    """Its folder or its name holds the stimulus, unless there is only one."""
    folder, stem = file.absolute().parent.name, bare(file).name
    if key_of(folder) in map(key_of, stimuli):
        return stem, folder
    for name in sorted(stimuli, key=len, reverse=True):
        if found := re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", stem, re.IGNORECASE):
            rest = stem[: found.start()].rstrip("_-. ") + stem[found.end() :]
            return rest.strip("_-. ") or folder, name
    return stem, next(iter(stimuli)) if len(stimuli) == 1 else stem
