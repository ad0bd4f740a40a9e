"""Gives a study a design, and writes a study's design to a file."""

from os import PathLike
from pathlib import Path
from typing import Any

from PIL import Image

from ..errors import SalScopeError, explained
from ..experiment.experiment import Experiment
from ..experiment.files import copy_picture, read_design, with_pictures, write_design
from .designs import announcing_new_version
from .drafts import save_experiment
from .protocol import Protocol
from .store import Study

PICTURES = "design"  # the study's folder for those that text steps show
PICTURE_FORMATS = ("PNG", "JPEG", "BMP", "GIF")


def use_design(study: Study, design: Experiment | str | PathLike[str]) -> None:
    """Of a template's name, a file or an `Experiment`.

    Whether it suits the stimuli is checked before recording: regions and fields may be to come.
    """
    experiment, settings = take_in_design(study.folder, design)
    with study.transaction(), announcing_new_version(study):
        save_experiment(study, experiment)
        study.save_settings(protocol_with(study, settings))


def take_in_design(
    folder: Path, design: Experiment | str | PathLike[str]
) -> tuple[Experiment, dict[str, Any]]:
    """As `read_design`, with its pictures copied into this study."""
    experiment, settings = (design, {}) if isinstance(design, Experiment) else read_design(design)
    return with_pictures(experiment, lambda name: take_in_picture(folder, folder / name)), settings


def take_in_picture(folder: Path, path: Path) -> str:
    """Returns how a step of this study names it."""
    with (
        explained(f"Cannot show the picture {path}", OSError, Image.DecompressionBombError),
        Image.open(path, formats=PICTURE_FORMATS) as image,
    ):
        image.load()
    return f"{PICTURES}/{copy_picture(path, folder / PICTURES)}"


def protocol_with(study: Study, settings: dict[str, Any]) -> Protocol:
    with explained("The design's protocol", SalScopeError):
        return study.protocol.changed(**settings)


def save_design(
    study: Study, out: str | PathLike[str], experiment: Experiment | None = None
) -> None:
    """With the protocol, so that another study can run the same."""
    if Path(out).suffix.lower() != ".toml":
        raise SalScopeError(f"{out} must end in .toml.")
    protocol = study.protocol.model_dump(exclude_none=True)
    write_design(experiment or study.experiment, protocol, Path(out), study.folder)
