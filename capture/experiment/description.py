"""A design in words, for the methods text."""

from ..errors import listed
from .experiment import Block, Experiment, free_viewing
from .parts import AnyPart, Check, Consent, Question, Questionnaire, Recentre, Rest, Show

ALL = 1000  # so that no list is cut short
ORDERS = {
    "random": "in a random order for each participant",
    "fixed": "in one fixed order",
    "latin": "in the order of a balanced Latin square",
}


def describe_experiment(experiment: Experiment) -> list[str]:
    """Its sentences. Free viewing needs none."""
    if experiment.blocks == free_viewing().blocks and not experiment.between:
        return []
    sentences = [
        f"The factor {name} ({listed(levels, ALL)}) lay between participants, "
        "who were dealt to its levels in balance unless they were assigned by hand."
        for name, levels in experiment.between.items()
    ]
    sentences += [
        f"The factor {name} ({listed(levels, ALL)}) divided the stimuli."
        for name, levels in experiment.within.items()
    ]
    if swapping := [block.name for block in experiment.blocks if block.swaps]:
        sentences.append(f"The blocks {listed(swapping, ALL)} were ordered by a Latin square.")
    return sentences + [_block(block) for block in experiment.blocks]


def _block(block: Block) -> str:
    name = f"The block “{block.name}”{_limit(block.only)}"
    name += "" if block.day == "each" else f", on the {block.day} day,"
    steps = "; ".join(f"{_step(step)}{_when(step, block)}" for step in block.steps)
    if not block.has_trials:
        return f"{name} held: {steps}."
    which = "the practice stimuli, if any," if block.practice else "the stimuli"
    which += f" with {block.stimuli}" if block.stimuli else ""
    apart = f", with no two of one {block.no_repeat} in a row" if block.no_repeat else ""
    return f"{name} showed {which} {ORDERS[block.order]}{apart}. Each trial held: {steps}."


def _step(step: AnyPart) -> str:
    match step:
        case Show():
            endings = ["a press"] if step.ends_on_press else []
            endings += [f"a dwell of {step.dwell_s:g} s on the target"] if step.dwell_s else []
            until = f" until {' or '.join(endings)}" if endings else ""
            margin = f", with a margin of {step.margin_deg:g}°" if step.target else ""
            limit = f", for at most {step.seconds:g} s" if step.seconds else ""
            return f"the stimulus{until}{margin}{limit}"
        case Question():
            return f"the question “{' '.join(step.text.split())}” ({listed(step.options, ALL)})"
        case Questionnaire():
            scale = f"{step.options[0]} to {step.options[-1]}"
            return f"the questionnaire {step.name} ({len(step.items)} items, from {scale})"
        case Consent():
            return "consent"
        case Recentre():
            return "recentring, in a headset"
        case Check():
            return "a five-dot calibration check, if the eyes were tracked"
        case _:
            noun = "a rest" if isinstance(step, Rest) else "an instruction"
            return f"{noun} of {step.seconds:g} s" if step.seconds else noun


def _when(step: AnyPart, block: Block) -> str:
    if block.has_trials and step.once:
        return f" (once in the block){_limit(step.only)}"
    return (f" (every {step.every} trials)" if step.every > 1 else "") + _limit(step.only)


def _limit(condition: str) -> str:
    return f" (for {condition})" if condition else ""
