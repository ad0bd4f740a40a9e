"""What a report says of each stimulus, from one reading of its trials."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ...capture.parallel import MOST_DRAWING_WORKERS, spread
from ...capture.study.annotations import annotations
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...model.attention.detection import Detector
from ...model.attention.findings import Finding, Findings, summed_up
from ...model.attention.overlays import Overlay
from ...model.attention.regions import Row, region_rows
from ...model.attention.scenes import Scene
from .page_maps import Entry, map_entry


@dataclass(frozen=True)
class Survey:
    findings: Findings
    region_rows: list[Row]
    maps: dict[str, Entry]  # people's, by stimulus

    @classmethod
    def of(cls, study: Study, scenes: Sequence[Scene]) -> Self:
        regions, first = defaultdict(list), scenes[0].detector
        for region in annotations(study, Region):
            regions[region.stimulus].append(region)
        parts = spread(
            lambda task: _surveyed(*task),
            scenes,
            "Measuring and drawing",
            lambda scene: (scene.in_memory(), regions[scene.name], first),
            MOST_DRAWING_WORKERS,
        )
        findings, rows, maps = zip(*parts, strict=True)
        return cls(
            summed_up(scenes, findings),
            [row for some in rows for row in some],
            {scene.name: entry for scene, entry in zip(scenes, maps, strict=True)},
        )


def _surveyed(
    scene: Scene, regions: Sequence[Region], first: Detector
) -> tuple[Finding | None, list[Row], Entry]:
    finding, overlay = Finding.on(scene, first), Overlay(scene)
    rows = region_rows(scene, regions) if regions else []
    return finding, rows, map_entry(overlay, overlay.map(), regions)
