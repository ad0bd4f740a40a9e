"""The look that all figures share, and saving them."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

from ...capture.errors import SalScopeError
from .figure_sizes import DPI_RANGE, SIDE_RANGE_CM, USUAL_DPI

BLUE, ORANGE, GRAY = "#3d86f5", "#e69f00", "#8a93a0"
FONTS = ("DejaVu Sans", "Microsoft YaHei", "Noto Sans CJK JP")  # the others for Asian scripts
TEXT_HEIGHT_IN = 0.3  # of a figure, which does not shrink with its width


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


def rendered(figure: Figure, kind: str, dpi: float = USUAL_DPI) -> bytes:
    data = BytesIO()
    # On photographs, run lengths pack as well as zlib's usual search, in a third of the time.
    options: dict[str, Any] = {"pil_kwargs": {"compress_type": zlib.Z_RLE}} if kind == "png" else {}
    figure.savefig(data, format=kind, dpi=dpi, **options)
    return data.getvalue()


def check_size(size_cm: Sequence[float], dpi: float) -> None:
    if len(size_cm) > 2 or not all(SIDE_RANGE_CM[0] <= s <= SIDE_RANGE_CM[1] for s in size_cm):
        raise SalScopeError(
            "A figure's size is a width and perhaps a height, each from {} to {} cm.".format(
                *SIDE_RANGE_CM
            )
        )
    if not DPI_RANGE[0] <= dpi <= DPI_RANGE[1]:
        raise SalScopeError(
            "The resolution must be from {} to {} dots per inch.".format(*DPI_RANGE)
        )


def resize(figure: Figure, size_cm: Sequence[float]) -> None:
    """Text keeps its size. Without a height, the picture in the figure keeps its shape."""
    width_in, *given_in = (each / 2.54 for each in size_cm)
    scale = width_in / figure.get_figwidth()
    fitting_in = TEXT_HEIGHT_IN + (figure.get_figheight() - TEXT_HEIGHT_IN) * scale
    figure.set_size_inches(width_in, given_in[0] if given_in else fitting_in)


def titled(title: str, simulated: bool) -> str:
    return f"{title} (simulated viewers)" if simulated else title


def model_title(name: str, simulated: bool) -> str:
    return f"{name} (from simulated viewers)" if simulated else name
