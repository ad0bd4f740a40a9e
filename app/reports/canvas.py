"""The look that all figures share, and saving them."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

BLUE, ORANGE, GRAY = "#3d86f5", "#e69f00", "#8a93a0"
FONTS = ("DejaVu Sans", "Microsoft YaHei", "Noto Sans CJK JP")  # the others for Asian scripts


@contextmanager
def figure_style(ink: str = "#1b2029", paper: str = "#ffffff") -> Iterator[None]:
    """Make and save figures inside this block."""
    installed = set(font_manager.get_font_names())
    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    style: dict[Any, Any] = {
        **dict.fromkeys(inked, ink),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), paper),
        "font.family": [name for name in FONTS if name in installed],
        "font.size": 9,
        "text.parse_math": False,  # a $ in a name is a $
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 10,
        "legend.frameon": False,
        "figure.constrained_layout.use": True,
        "pdf.fonttype": 42,  # journals ask for embedded TrueType
    }
    with rc_context(style):
        yield


def rendered(figure: Figure, kind: str, dpi: float = 250) -> bytes:
    data = BytesIO()
    # On photographs, run lengths pack as well as zlib's usual search, in a third of the time.
    options: dict[str, Any] = {"pil_kwargs": {"compress_type": zlib.Z_RLE}} if kind == "png" else {}
    figure.savefig(data, format=kind, dpi=dpi, **options)
    return data.getvalue()


def titled(title: str, simulated: bool) -> str:
    return f"{title} (simulated viewers)" if simulated else title


def model_title(name: str, simulated: bool) -> str:
    return f"{name} (from simulated viewers)" if simulated else name
