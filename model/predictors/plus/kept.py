"""What the backbone saw, kept on disk so that no picture goes through it twice."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from huggingface_hub import constants
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from ....capture.stimuli.medium import Medium

MOST_BYTES = 4e9  # 2,200 panoramas
TIDYING_ODDS = 64  # one new entry in so many clears out those that were used longest ago
RELEASE = version("salscope")  # another may see differently

Tensors = dict[str, Tensor]


def folder() -> Path:
    """Beside the backbone. Deleting it loses nothing but time."""
    return Path(constants.HF_ASSETS_CACHE, "salscope", "encodings")


def kept(key: bytes, work: Callable[[], Tensors]) -> Tensors:
    """What `work` gives, which only `key` may decide. A full disk costs time, and no result."""
    digest = hashlib.sha256(RELEASE.encode() + key).digest()
    path = folder() / digest.hex()[:32]
    with suppress(OSError, SafetensorError):
        tensors = load(path.read_bytes())
        with suppress(OSError):
            os.utime(path)
        return tensors
    tensors = {name: tensor.contiguous() for name, tensor in work().items()}
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = path.with_name(uuid4().hex)
        scratch.write_bytes(save(tensors))
        scratch.replace(path)
        if digest[-1] % TIDYING_ODDS == 0:
            _tidy()
    return tensors


def key_of(medium: Medium) -> bytes:
    """Tells pictures apart without decoding them: how they are read, and from which files."""
    states = ((path.resolve(), path.stat()) for path in medium.files if path.exists())
    files = [(path, state.st_size, state.st_mtime_ns, state.st_ctime_ns) for path, state in states]
    return repr((medium, files)).encode()


def _tidy() -> None:
    room = MOST_BYTES
    for entry in sorted(os.scandir(folder()), key=lambda each: -each.stat().st_mtime):
        if (room := room - entry.stat().st_size) < 0:
            Path(entry).unlink()
