"""The dataset formats by name. Each is a module of this package, imported when it is used."""

from collections.abc import Collection
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from ...capture.errors import SalScopeError, listed
from ...capture.stimuli.kinds import KINDS, Kind

# A module with read(Request) -> Iterable[ImportedTrial]
READERS = {
    "table": "Plain table (CSV, TSV, xlsx, Parquet)",
    "avtrack360": "AVTrack360",
    "aoi": "AOI head fixations",
    "salient360": "Salient360! head scanpaths",
    "toolbox": "Salient360! Toolbox raw CSV",
    "vrgaze": "vrGaze",
    "bids": "BIDS",
    "gazepoint": "Gazepoint Analysis export",
    "tobii": "Tobii Pro Lab export",
    "eyelink": "EyeLink .asc",
    "pupil": "Pupil Labs export",
    "varjo": "Varjo gaze log",
    "sranipal": "SRanipal log (Vive Pro Eye)",
    "uxf": "Unity Experiment Framework",
    "360vidstr": "360VidStr: rows for each viewer",
    "study": "Another SalScope study, to merge",
}
MODULES = {"varjo": "headset_logs", "sranipal": "headset_logs", "360vidstr": "vidstr"}
OF_SCREENS = ("gazepoint", "tobii", "eyelink")  # the readers of eye trackers at a screen


class Writer(NamedTuple):
    """What a module with write(Export, folder) and a README can hold."""

    title: str
    kinds: tuple[Kind, ...] = tuple(KINDS)
    channels: tuple[str, ...] = ()  # of the head, if a trial needs one of them
    is_complete: bool = False  # it keeps every sample, and marks interrupted and simulated trials
    has_individuals: bool = True


WRITERS = {
    "table": Writer("Plain tables, as CSV", is_complete=True),
    "parquet": Writer("Plain tables, as Parquet", is_complete=True),
    "maps": Writer("Maps, as NumPy arrays and PNG", has_individuals=False),
    "bids": Writer("BIDS, with motion and eye tracking", is_complete=True),
    "aoi": Writer("AOI head fixations and maps", ("panorama",), ("head", "head_fixation")),
    "salient360": Writer("Salient360! scanpaths and maps", ("panorama",), ("head",)),
    "toolbox": Writer("Salient360! Toolbox raw CSV", ("panorama", "360-video"), ("head",)),
}


def format_module(name: str, known: Collection[str]) -> ModuleType:
    if name not in known:
        raise SalScopeError(f"There is no format {name}. Choose one of {listed(known, 30)}.")
    return import_module(f".{MODULES.get(name, name)}", __package__)
