"""A run: one folder with a trained model, its history, and what it was trained on.

Reading a run imports no torch until its predictor is asked for. Nothing is unpickled.
"""

import json
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel
from safetensors import SafetensorError, numpy, safe_open

from ...capture.errors import SalScopeError, explained
from ...capture.folders import is_vacant, staged
from ...capture.renaming import rename
from ...capture.stimuli.fingerprint import Fingerprint
from ...capture.stimuli.kinds import KINDS
from ...capture.study import locks
from ..attention.scenes import Scene
from ..predictors.priors import FITTED, Prior
from ..predictors.protocol import Predictor
from .settings import TrainingSettings, settings_class

FORMAT_VERSION = 2
RECORD = "run.json"
PRIOR = "prior.safetensors"
WEIGHTS = "weights.safetensors"  # the best model so far
CHECKPOINT = "checkpoint.safetensors"  # the latest state, to resume from
HISTORY = "history.jsonl"
PREVIEW = "preview.npy"
LOCK = "training.lock"

State = Literal["running", "finished", "stopped", "failed"]


class SceneRecord(BaseModel):
    name: str
    fingerprint: str  # hexadecimal
    timeline: str = ""  # of a video; likewise

    @classmethod
    def of(cls, name: str, fingerprint: Fingerprint) -> "SceneRecord":
        return cls(
            name=name, fingerprint=fingerprint.data.hex(), timeline=fingerprint.timeline.hex()
        )

    def is_of(self, scene: Scene) -> bool:
        return (self.name, self.fingerprint) == (scene.name, scene.fingerprint.data.hex())


class Record(BaseModel):
    """The content of run.json."""

    format_version: int = FORMAT_VERSION
    algorithm: str
    settings: dict[str, Any]
    state: State = "running"
    simulated: bool
    paced_by_clock: bool = False  # if so, the same seed need not give the same model
    training: list[SceneRecord]
    validation: list[SceneRecord]
    inherited: list[SceneRecord] = []  # what the weights that it started from had seen


class Best(BaseModel):
    """What the weights file says about itself."""

    label: str
    step: int
    validation_cc: float | None


def is_run(path: str | PathLike[str]) -> bool:
    return Path(path, RECORD).is_file()


class Run:
    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        if not is_run(self.folder):
            raise SalScopeError(f"{self.folder} is no run folder: it holds no {RECORD}.")
        with self.reading(RECORD):
            fields = json.loads((self.folder / RECORD).read_bytes())
            if (version := fields["format_version"]) > FORMAT_VERSION:
                raise SalScopeError(
                    f"{self.folder} has format version {version}, and this SalScope reads up to "
                    f"{FORMAT_VERSION}. Update SalScope to open it."
                )
            self.record = Record(**fields)

    @classmethod
    def create(cls, folder: Path, record: Record, prior: Prior) -> "Run":
        require_vacant(folder)
        with explained(f"Cannot write {folder}", OSError), staged(folder) as scratch:
            (scratch / RECORD).write_text(record.model_dump_json(indent=1), "utf-8")
            (scratch / PRIOR).write_bytes(numpy.save({"shares": prior.shares}))
            (scratch / HISTORY).touch()
        return cls(folder)

    @property
    def algorithm(self) -> str:
        """The key in `TRAINABLE`."""
        return self.record.algorithm

    @property
    def model(self) -> str:
        """What to call the weights: `supervised`, for one, while SalGAIL has only been cloning."""
        return best.label if (best := self.best) else self.algorithm

    @property
    def settings(self) -> TrainingSettings:
        return settings_class(self.algorithm)(**self.record.settings)

    @property
    def simulated(self) -> bool:
        return self.record.simulated

    @property
    def state(self) -> State:
        """A run whose trainer was killed reads as stopped."""
        state = Run(self.folder).record.state
        is_dead = state == "running" and not locks.is_held(self.folder / LOCK)
        return "stopped" if is_dead else state

    @property
    def history(self) -> list[dict[str, Any]]:
        """The figures of every cycle so far."""
        with self.reading(HISTORY):
            *lines, _unfinished = (self.folder / HISTORY).read_bytes().split(b"\n")
            return [json.loads(line) for line in lines]

    @property
    def best(self) -> Best | None:
        """The checkpoint that predicts, once there is one."""
        if not (self.folder / WEIGHTS).exists():
            return None
        with self.reading(WEIGHTS):
            return Best.model_validate_json(self.note_in(WEIGHTS))

    @property
    def trained_on(self) -> list[Fingerprint]:
        """Every scene that it trained or validated on, or that its first weights came from."""
        scenes = self.record.training + self.record.validation + self.record.inherited
        with self.reading(RECORD):
            return [Fingerprint(*map(bytes.fromhex, (s.fingerprint, s.timeline))) for s in scenes]

    @property
    def prior(self) -> Prior:
        """Of its own scenes."""
        with self.reading(PRIOR):
            shares = numpy.load_file(self.folder / PRIOR)["shares"]
        return FITTED[KINDS[self.settings.kind].surface](shares)

    def predictor(self) -> Predictor:
        from safetensors.torch import load

        if not self.best:
            raise SalScopeError(f"{self.folder} holds no {WEIGHTS}. Resume its training first.")
        with self.reading(WEIGHTS):
            weights = load((self.folder / WEIGHTS).read_bytes())
            if not all(tensor.isfinite().all() for tensor in weights.values()):
                raise ValueError("some weights are not finite")
            return self.settings.predictor(weights, self.prior)

    def note_in(self, name: str) -> str:
        with safe_open(self.folder / name, "numpy") as file:
            return str(file.metadata()["note"])

    def reading(self, name: str) -> AbstractContextManager[None]:
        faults = (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError)
        return explained(f"The run {self.folder} is damaged: cannot use {name}", *faults)

    # Writing

    def training(self) -> AbstractContextManager[object]:
        """Be the run's only trainer."""
        return locks.acquire(self.folder / LOCK, f"{self.folder} is already being trained.")

    def update(self, **fields: Any) -> None:
        self.record = self.record.model_copy(update=fields)
        self.write(RECORD, self.record.model_dump_json(indent=1).encode())

    def write(self, name: str, data: bytes) -> None:
        """Replace a file whole, so that neither a reader nor a crash sees half of it."""
        scratch = self.folder / f".{name}.part"
        with explained(f"Cannot write {self.folder / name}", OSError):
            scratch.write_bytes(data)
            rename(scratch, self.folder / name)

    def log(self, metrics: dict[str, Any]) -> None:
        path = self.folder / HISTORY
        with explained(f"Cannot write {path}", OSError), path.open("ab") as file:
            file.write(json.dumps(metrics).encode() + b"\n")

    def forget_after(self, step: int) -> None:
        """Drop the history that a killed trainer wrote after its last checkpoint."""
        kept = (json.dumps(row) + "\n" for row in self.history if row["step"] <= step)
        self.write(HISTORY, "".join(kept).encode())


def require_vacant(folder: Path) -> None:
    if not is_vacant(folder):
        advice = "Resume it with --resume, or choose" if is_run(folder) else "Choose"
        raise SalScopeError(f"{folder} already exists. {advice} another folder.")
