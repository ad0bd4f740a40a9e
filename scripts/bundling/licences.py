"""The terms of everything in the bundle, gathered from the packages into one text."""

import json
import re
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

TERMS = re.compile(r"(.*-)?(licen[cs]e|copying|notice)", re.IGNORECASE)
NO_TEXT = (".docx", ".rtf", ".py", ".pyc", ".xml")
PREFACE = """\
Third-party software in this folder

Each package below is as its makers published it, less files that SalScope does not use. Its source
is with its makers. The packages' own files do not say the following, whose full texts (Apache 2.0,
GPL, LGPL and the Open Font License) stand below with other packages:

- The backbone, facebook/dinov2-small by Meta Platforms, is under the Apache License 2.0.
- Qt and PySide6 are used under the LGPL 3. Their DLLs are separate files, which you may replace.
- av holds FFmpeg with x264 and x265, which are under the GPL. If you pass this folder on, the
  GPL's duties for them are yours.
- QtAwesome holds icon fonts: Font Awesome and Elusive (SIL Open Font License), Material Design and
  Remix (Apache 2.0), Phosphor (MIT), and Microsoft's Codicons (CC BY 4.0).
- openvr holds Valve's loader (BSD 3-Clause), pyopenxr Khronos's (Apache 2.0), and sounddevice
  PortAudio (MIT).
- The two launchers begin with distlib's, by Vinay Sajip (BSD 2-Clause).
"""


class Package(NamedTuple):
    title: str
    licence: str
    files: list[Path]


def third_party_licences(conda: Path, site: Path) -> str:
    packages = [*_conda_packages(conda), *_wheels(site)]
    parts = [PREFACE, "\n".join(f"{each.title}: {each.licence}" for each in packages)]
    for package in packages:
        paths = (path for path in package.files if path.suffix.lower() not in NO_TEXT)
        texts = dict.fromkeys(path.read_text("utf-8", "replace") for path in paths)
        parts += [f"{'=' * 100}\n{package.title}\n{'=' * 100}", *texts]
    return "\n\n".join(parts)


def _conda_packages(conda: Path) -> Iterator[Package]:
    for path in sorted(conda.glob("conda-meta/*.json")):
        record = json.loads(path.read_bytes())
        found = Path(record["extracted_package_dir"], "info", "licenses").rglob("*")
        files = sorted(each for each in found if each.is_file())
        yield Package(f"{record['name']} {record['version']}", record["license"], files)


def _wheels(site: Path) -> Iterator[Package]:
    for wheel in sorted(distributions(path=[str(site)]), key=lambda each: each.name.lower()):
        if wheel.name != "salscope":
            stated = wheel.metadata.get("License-Expression") or wheel.metadata.get("License", "")
            licence = stated if 0 < len(stated) < 100 and "\n" not in stated else "see its text"
            files = [site / f for f in wheel.files if "licenses" in f.parts or TERMS.match(f.name)]
            yield Package(f"{wheel.name} {wheel.version}", licence, files)
