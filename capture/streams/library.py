"""pylsl, which is loaded only when it is needed, and its clock."""

import time
from typing import Any

from ..errors import SalScopeError

MAKER = "SalScope"  # the name of each of our streams starts with it


def load_lsl() -> Any:
    try:
        import pylsl
    except ImportError as error:
        raise SalScopeError(
            "Lab Streaming Layer needs pylsl. Install it with: python -m pip install pylsl"
        ) from error
    except (RuntimeError, OSError) as error:
        raise SalScopeError(
            "pylsl cannot load liblsl, which Lab Streaming Layer needs. Install liblsl, and set "
            "PYLSL_LIB to its file. On Windows, install Microsoft's Visual C++ Redistributable."
        ) from error
    return pylsl


def describe_library() -> str:
    """It sends nothing over the network."""
    major, minor = divmod(load_lsl().library_version(), 100)
    return f"liblsl {major}.{minor} can send markers, and read another tracker's gaze."


def lsl_ahead_s() -> float:
    """LSL's clock less the frames'. Of many readings, the quickest was interrupted the least."""
    lsl_clock, readings = load_lsl().local_clock, []
    for _ in range(50):
        before_s, lsl_s, after_s = time.perf_counter(), lsl_clock(), time.perf_counter()
        readings.append((after_s - before_s, lsl_s - (before_s + after_s) / 2))
    return float(min(readings)[1])
