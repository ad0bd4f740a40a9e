"""Where the frozen backbone's weights come from. No torch is imported."""

import hashlib
import shutil
import sys
from os import PathLike
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants, try_to_load_from_cache
from safetensors import SafetensorError, safe_open

from ....capture.errors import SalScopeError, explained
from ....capture.folders import staged
from ....capture.reporting import report

NAME = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
BUNDLED = Path("share", "salscope", "dinov2-small", FILE)  # in the folder of a bundle's Python
SIGNATURE = (
    "75face057a127ba1"  # of one tensor: other weights of the same shapes would give nonsense
)


def backbone_is_here() -> bool:
    """Whether SalGAIL+ works without a download. It is quick, and uses no network."""
    return _local_file() is not None


def fetch_backbone() -> Path:
    """The weights file, downloaded from Hugging Face unless it is already on this computer."""
    path = _local_file()
    if path is None:
        report("message", text=f"Downloading {NAME} from Hugging Face (88 MB, once).")
        try:
            path = Path(huggingface_hub.hf_hub_download(NAME, FILE, revision=REVISION))
        except Exception as error:  # the client passes on its HTTP library's own errors
            raise SalScopeError(
                f"This model needs the backbone {NAME}, which is not on this computer and could "
                "not be downloaded from Hugging Face. Connect to the internet and try again, or "
                f"bring its {FILE} in a folder and run `salscope backbone FOLDER`. "
                "The salgail model needs no download."
            ) from error
    _check(path)
    return path


def install_backbone(folder: str | PathLike[str]) -> Path:
    """Copy the backbone from a folder that holds its model.safetensors, for all later use."""
    source = Path(folder, FILE)
    if not source.is_file():
        raise SalScopeError(f"{folder} holds no {FILE}. Choose a folder with a copy of {NAME}.")
    _check(source)
    with staged(_installed_file().parent, replace=True) as scratch:
        shutil.copyfile(source, scratch / FILE)
    return _installed_file()


def _installed_file() -> Path:
    return Path(constants.HF_ASSETS_CACHE, "salscope", "dinov2-small", FILE)


def _local_file() -> Path | None:
    for path in (_installed_file(), sys.prefix / BUNDLED):
        if path.is_file():
            return path
    cached = try_to_load_from_cache(NAME, FILE, revision=REVISION)
    return Path(cached) if isinstance(cached, str) else None


def _check(path: Path) -> None:
    with explained(f"{path} is no whole copy of {NAME}", OSError, SafetensorError, TypeError):
        with safe_open(path, "numpy") as file:
            digest = hashlib.sha256(file.get_tensor("layernorm.weight").tobytes()).hexdigest()
        if not digest.startswith(SIGNATURE):
            raise OSError("it holds another model's weights")
