"""The device to train on, and the other processes that torchrun started."""

import atexit
import os

import torch
from torch import distributed

from ...capture.errors import SalScopeError


def best_device() -> torch.device:
    """The one to predict on."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def join(wanted: str) -> torch.device:
    """This process's device. Under torchrun, it also joins the others."""
    if wanted == "cuda" and not torch.cuda.is_available():
        raise SalScopeError("torch finds no CUDA device. `salscope doctor` says how to fix that.")
    device = torch.device("cpu")
    if wanted != "cpu" and torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if distributed.is_torchelastic_launched() and not distributed.is_initialized():
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
        atexit.register(distributed.destroy_process_group)
    return device


def rank() -> int:
    """Process 0 validates, reports and writes the run."""
    return distributed.get_rank() if distributed.is_initialized() else 0


def highest(*values: float) -> list[float]:
    """The largest of each value over all processes, so that they all decide alike."""
    tensor = torch.tensor(values, dtype=torch.float64)
    if distributed.is_initialized():
        distributed.all_reduce(tensor, distributed.ReduceOp.MAX)
    return tensor.tolist()


def wait_for_all() -> None:
    highest(0)
