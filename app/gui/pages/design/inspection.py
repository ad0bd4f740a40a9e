"""What is found out about a draft. All of it runs on a thread, with a connection of its own."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .....capture.arrays import Pixels
from .....capture.errors import SalScopeError
from .....capture.experiment.experiment import Experiment
from .....capture.experiment.parts import PARTS, Show
from .....capture.render.card_painting import paint_card
from .....capture.session.preview import Preview, design_faults, preview, sample_card
from .....capture.study.drafts import Draft
from .....capture.study.store import Study
from ....state.outline import Place, piece_at

CARD_PX = (960, 540)


@dataclass(frozen=True)
class Inspection:
    faults: list[str]
    is_valid: bool  # so that it has become the study's design
    preview: Preview | None = None
    why_no_preview: str = ""


def inspect(folder: Path, draft: Draft, participant: str) -> Inspection:
    try:
        experiment = Experiment(**draft)
    except SalScopeError as fault:
        return Inspection([str(fault)], False, None, "Mend the fault to see the steps.")
    with Study(folder) as study:
        faults = design_faults(study, experiment)
        try:
            return Inspection(faults, True, preview(study, participant))
        except SalScopeError as fault:
            return Inspection(faults, True, None, str(fault))


def picture_of(folder: Path, draft: Draft, place: Place) -> Pixels | None:
    """What a step shows, or else the first step of the block or of the design."""
    with suppress(SalScopeError, IndexError), Study(folder) as study:
        place = (*place, 0, 0)[:2]
        step = piece_at(draft, place)
        if isinstance(part := PARTS[step["kind"]](**step), Show):
            return study.stimuli()[0].medium.pixels(CARD_PX[0])
        return paint_card(sample_card(study, part, piece_at(draft, place[:1])["factors"]), CARD_PX)
    return None


def place_of(fault: str, draft: Draft) -> Place:
    """A fault begins with its block and its step."""
    for number, block in enumerate(draft["blocks"]):
        if fault.startswith(start := f"Block {block['name'] or number + 1}: "):
            step = fault.removeprefix(f"{start}Step ").partition(":")[0]
            return (number, int(step) - 1) if step.isdecimal() else (number,)
    return ()
