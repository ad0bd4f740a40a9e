"""Where viewers face when a stimulus appears."""

from collections.abc import Sequence

import numpy as np

from ...capture.trace import Trace

COMMON_START_RESULTANT = 0.9  # of start longitudes; about ±25° of scatter
CENTRE_TOLERANCE_DEG = 10.0


def common_start_deg(traces: Sequence[Trace]) -> tuple[float, float] | None:
    """Where the viewers set off, or None if each starts at another longitude."""
    if not all(trace.surface.surrounds for trace in traces):
        return None
    starts = [trace.points[trace.tracked.argmax(), 0] for trace in traces if trace.tracked.any()]
    mean = np.exp(1j * np.radians(starts)).mean() if starts else 0
    if abs(mean) < COMMON_START_RESULTANT:
        return None
    lon_deg = float(np.round(np.angle(mean, deg=True)))
    return (lon_deg if abs(lon_deg) > CENTRE_TOLERANCE_DEG else 0.0, 0.0)
