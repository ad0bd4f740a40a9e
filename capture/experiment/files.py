"""A design as one TOML file, and the templates and questionnaires that come with SalScope."""

import shutil
import tomllib
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from ... import resources
from ..errors import SalScopeError, explained, listed
from ..folders import staged_file
from .experiment import Experiment, free_viewing
from .parts import Text

TEMPLATES = {
    "free-viewing": "Everyone views every stimulus, with no task.",
    "rating": "Each stimulus is rated from 1 to 9, with a sickness questionnaire before and after.",
    "search": "One group views freely, and the other searches for a target.",
    "memory": "A list is studied. After a pause, old and new stimuli are told apart.",
    "video": "Each video is rated for valence and arousal, with calibration checks.",
}
QUESTIONNAIRES = resources.FOLDER / "questionnaires"
LARGEST_BYTES = 5_000_000


def template_title(name: str) -> str:
    return name.replace("-", " ").capitalize()


def read_design(source: str | PathLike[str]) -> tuple[Experiment, dict[str, Any]]:
    """Of a template's name or a file, with the settings of the protocol that it states."""
    if source == "free-viewing":
        return free_viewing(), {}
    path = resources.FOLDER / "designs" / f"{source}.toml" if source in TEMPLATES else Path(source)
    if not path.is_file():
        raise SalScopeError(f"{source} is no design file, and none of {listed(TEMPLATES)}.")
    values = _read(path)
    with explained(path.name, SalScopeError):
        protocol = values.pop("protocol", {})
        if not isinstance(protocol, dict):
            raise SalScopeError("Write the protocol as a table, under [protocol].")
        for step in (s for block in _tables(values, "blocks") for s in _tables(block, "steps")):
            if "file" in step:
                step.update(read_questionnaire(str(step.pop("file")), path.parent) | step)
        experiment = Experiment(**values)
    return with_pictures(experiment, lambda name: str(path.absolute().parent / name)), protocol


def read_questionnaire(source: str, folder: Path = Path()) -> dict[str, Any]:
    """The values of a questionnaire step, from a file or by the name of one that ships."""
    shipped = {path.stem: path for path in QUESTIONNAIRES.glob("*.toml")}
    path = shipped.get(source, folder / source)
    return {"name": path.stem} | _read(path)


def write_design(
    experiment: Experiment, protocol: dict[str, Any], out: Path, pictures_in: Path = Path()
) -> None:
    """Its pictures are copied to a folder beside it, which is named after it."""
    import tomlkit

    def copied(picture: str) -> str:
        return f"{folder.name}/{copy_picture(pictures_in / picture, folder)}"

    folder = out.with_name(f"{out.stem}-pictures")
    portable = with_pictures(experiment, copied)
    values = portable.model_dump(mode="json", exclude_defaults=True)
    for block, written in zip(portable.blocks, values["blocks"], strict=True):
        pairs = zip(block.steps, written["steps"], strict=True)
        written["steps"] = [{"kind": step.kind} | own for step, own in pairs]
    with staged_file(out) as scratch:
        scratch.write_text(tomlkit.dumps(values | {"protocol": protocol}), "utf-8")


def with_pictures(experiment: Experiment, changed: Callable[[str], str]) -> Experiment:
    """With another path for each picture."""
    blocks = []
    for block in experiment.blocks:
        steps = [
            step.changed(picture=changed(step.picture))
            if isinstance(step, Text) and step.picture
            else step
            for step in block.steps
        ]
        blocks.append(block.changed(steps=steps))
    return experiment.changed(blocks=blocks)


def copy_picture(path: Path, folder: Path) -> str:
    """Returns its name there. No other picture is replaced."""
    with explained(f"Cannot copy the picture {path}", OSError):
        content, copy, number = path.read_bytes(), folder / path.name, 1
        while copy.exists() and copy.read_bytes() != content:
            number += 1
            copy = folder / f"{path.stem}-{number}{path.suffix}"
        if not copy.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with staged_file(copy) as scratch:
                shutil.copyfile(path, scratch)
    return copy.name


def _read(path: Path) -> dict[str, Any]:
    with explained(f"Cannot read {path}", OSError, ValueError):
        if path.stat().st_size > LARGEST_BYTES:
            raise ValueError(f"it is over {LARGEST_BYTES // 10**6} MB, which no design is")
        return tomllib.loads(path.read_text("utf-8-sig"))


def _tables(values: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = values.get(key)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []
