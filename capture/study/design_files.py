"""Gives a study a design, and writes a study's design to a file."""

from os import PathLike
from pathlib import Path

from PIL import Image

from ..errors import SalScopeError, explained
from ..experiment.experiment import Experiment
from ..experiment.files import copy_picture, read_design, with_pictures, write_design
from .designs import announcing_new_version
from .store import Study

PICTURES = "design"  # the study's folder for those that text steps show
PICTURE_FORMATS = ("PNG", "JPEG", "BMP", "GIF")


def use_design(study: Study, design: Experiment | str | PathLike[str]) -> None:
    """Of a template's name, a file or an `Experiment`.

    Whether it suits the stimuli is checked before recording: regions and fields may be to come.
    """
    experiment, settings = (design, {}) if isinstance(design, Experiment) else read_design(design)
    with explained("The design's protocol", SalScopeError):
        protocol = study.protocol.changed(**settings)

    def taken_in(picture: str) -> str:
        path = study.folder / picture
        with (
            explained(f"Cannot show the picture {path}", OSError, Image.DecompressionBombError),
            Image.open(path, formats=PICTURE_FORMATS) as image,
        ):
            image.load()
        return f"{PICTURES}/{copy_picture(path, study.folder / PICTURES)}"

    with study.transaction(), announcing_new_version(study):
        study.save_settings(with_pictures(experiment, taken_in))
        study.save_settings(protocol)


def save_design(
    study: Study, out: str | PathLike[str], experiment: Experiment | None = None
) -> None:
    """With the protocol, so that another study can run the same."""
    if Path(out).suffix.lower() != ".toml":
        raise SalScopeError(f"{out} must end in .toml.")
    protocol = study.protocol.model_dump(exclude_none=True)
    write_design(experiment or study.experiment, protocol, Path(out), study.folder)
