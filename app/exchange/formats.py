"""The dataset formats by name. Each is a module of this package, imported when it is used."""

from importlib import import_module
from types import ModuleType

from ...capture.errors import SalScopeError, listed

# A module with read(Request) -> Iterable[ImportedTrial]
READERS = {
    "table": "Plain table (CSV, TSV, xlsx, Parquet)",
    "avtrack360": "AVTrack360",
    "aoi": "AOI head fixations",
    "salient360": "Salient360! head scanpaths",
    "toolbox": "Salient360! Toolbox raw CSV",
    "vrgaze": "vrGaze",
    "bids": "BIDS Motion",
    "gazepoint": "Gazepoint Analysis export",
    "tobii": "Tobii Pro Lab export",
    "study": "Another SalScope study, to merge",
}
# A module with write(Export, folder) and a README
WRITERS = {
    "table": "Plain tables, as CSV",
    "parquet": "Plain tables, as Parquet",
    "maps": "Maps, as NumPy arrays and PNG",
    "bids": "BIDS Motion, with eye tracking",
    "aoi": "AOI head fixations and maps",
    "salient360": "Salient360! scanpaths and maps",
    "toolbox": "Salient360! Toolbox raw CSV",
}
OF_SCREENS = ("gazepoint", "tobii")  # the readers of eye trackers at a screen
FOR_CLIPS = ("table", "parquet", "maps")  # the writers that also take a study of flat clips
OF_THE_HEAD = ("aoi", "salient360", "toolbox")  # the writers that have no place for gaze alone
WITH_STATUS = ("table", "parquet", "bids")  # these mark interrupted trials and simulated viewers


def format_module(name: str, known: dict[str, str]) -> ModuleType:
    if name not in known:
        raise SalScopeError(f"There is no format {name}. Choose one of {listed(known)}.")
    return import_module(f".{name}", __package__)
