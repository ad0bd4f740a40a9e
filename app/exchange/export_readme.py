"""The README of an export: what it holds, on which axes, and by which settings."""

from importlib.metadata import version

from ...capture.settings import describe_fields
from ...capture.study.credits import USUAL_TITLE
from .export_contents import Export
from .formats import WRITERS
from .manifest import CHECKSUMS, FILE

AXES = {
    "sphere": """\
On the sphere, longitude runs from −180° to 180° and grows to the right. Latitude runs from −90° to
90° and grows upwards. (0°, 0°) is the centre of the equirectangular picture. Vectors have x right,
y up and z back, so that −z faces that centre. Lengths are in metres. A map is a sum of Gaussians in
great-circle distance, weighted by time, in density per solid angle.
""",
    "plane": """\
On a flat picture, positions are in its pixels from its top left: x grows to the right, and y
downwards.
""",
}
TIME = "Time is in seconds from a still's onset, or from a video's first frame.\n"
TRIALS = """\
- `trials.csv`: each trial, with its factors, and the labels that the files above use for its
  participant and stimulus."""
OTHER_FILES = f"""\
- `{FILE}`: the settings below, and all else that SalScope needs to read this dataset.
- `{CHECKSUMS}`: check with `sha256sum -c {CHECKSUMS}`.

In tables, text that a spreadsheet would run as a formula has a leading apostrophe.
"""


def readme_of(export: Export, about_format: str, is_private: bool) -> str:
    manifest, credits, private_fields = export.manifest, export.credits, export.private_fields
    has_individuals = WRITERS[manifest.format].has_individuals
    parts = [
        f"# {credits.title or USUAL_TITLE}\n",
        *([f"By {'; '.join(credits.authors)}.\n"] if credits.authors else []),
        *([f"Licence: {credits.licence}\n"] if credits.licence else []),
        f"Trials: {len(manifest.trials):,}. Participants: {len(manifest.participants):,}. "
        f"Stimuli: {len(manifest.stimuli):,}. Exported by SalScope {version('salscope')}.\n"
        "Practice, pilot and excluded trials are left out.\n",
    ]
    if export.simulated:
        parts.append(f"**Simulated viewers, who are not people: {len(export.simulated)}.**\n")
    if has_individuals and is_private:
        parts.append(
            "This export includes dates, device names, notes, consent and private fields. "
            "Check them "
            "before you share it.\n"
        )
    if has_individuals and private_fields:
        parts.append(f"Private fields, which are left out: {', '.join(private_fields)}.\n")
    surfaces = {surface.name for surface in export.surfaces.values()}
    parts += [f"## Format\n{about_format}", "## Axes and units"]
    parts += [*(text for name, text in AXES.items() if name in surfaces), TIME, "## Other files"]
    if has_individuals:
        parts.append(TRIALS)
    parts += [
        OTHER_FILES,
        "## Settings\nFrom Viewing time on, they are the latest for SalScope's own recordings.\n",
        "| Setting | Value | Meaning |\n|---|---|---|",
    ]
    for settings in (manifest.analysis, manifest.protocol):
        for field in describe_fields(type(settings)):
            value = getattr(settings, field.name)
            parts.append(f"| {field.title} | {value} | {field.description} |")
    return "\n".join([*parts, ""])
