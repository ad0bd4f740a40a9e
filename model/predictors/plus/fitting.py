"""Fitting the readout. The looks count only as far as they help on scenes that were left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from ....capture.reporting import track
from ...attention.fixations import Fixations
from . import cells
from .encoding import Encoding
from .readout import COMPONENTS, GENERAL, PHASES, Readout, Start, nearness_to, phase_at

PENALTIES = (10.0, 1.0, 0.1, 0.01)  # on the looks' squared weights, against the sum of scene losses
# The same for the other weights' distance from where they start, unless the penalty is weaker
PULLS = {"attention": 1.0, "salience": 1.0, "start": 1.0, "latitude": 0.02}
LIKELIHOOD_WEIGHT = 0.1
FOLDS = 4
LEAST_GAIN = 0.005  # for each scene
FIRST_GAIN = 1.0  # over all scenes, to let the looks in: on a few, they can win by chance
MOST_SEARCH_SCENES = 48
ITERATIONS = 40


@dataclass(frozen=True, eq=False)
class Examples:
    """Each tensor has one row for each scene."""

    cues: Tensor
    nearness: Tensor
    fixated: Tensor  # PHASES × cells: shares of the scene's fixation time

    @classmethod
    def of(cls, cues: Tensor, starts: Sequence[Start], fixated: Sequence[Tensor]) -> Self:
        return cls(cues, torch.stack([*map(nearness_to, starts)]), torch.stack([*fixated]))

    def __len__(self) -> int:
        return len(self.cues)

    def __getitem__(self, rows: Tensor | slice) -> "Examples":
        return Examples(self.cues[rows], self.nearness[rows], self.fixated[rows])


def fixated_shares(fixations: Fixations) -> Tensor:
    phases = phase_at(torch.from_numpy(fixations.time_s))
    bins = phases * len(cells.AREAS) + cells.cell_of(torch.from_numpy(fixations.points))
    time_s = bins.bincount(torch.from_numpy(fixations.weights), PHASES * len(cells.AREAS))
    return (time_s / time_s.sum()).float().view(PHASES, -1)


def fit_looks(readout: Readout, encodings: Sequence[Encoding]) -> None:
    """Find the principal axes of the features within scenes, and each look's scale."""
    centred = (cells.centred(encoding.features.float()) for encoding in encodings)
    covariance = sum((each * cells.AREAS) @ each.T for each in centred)
    readout.projection.copy_(torch.linalg.eigh(covariance).eigenvectors[:, -COMPONENTS:].T)
    variances = torch.stack(
        [readout.cues(each)[GENERAL:].square() @ cells.AREAS for each in encodings]
    )
    readout.scales.mul_((variances.mean(0) + 1e-5).rsqrt())  # the floor is for absent colours


def fit_weights(readout: Readout, examples: Examples, penalty: float | None) -> None:
    """Go on from the readout's present weights. Without a penalty, the looks are left out."""
    if penalty is None:
        examples = Examples(
            examples.cues[:, :GENERAL].contiguous(), examples.nearness, examples.fixated
        )
    initial, losses = Readout().requires_grad_(False), _losses_on(examples)
    optimizer = torch.optim.LBFGS(
        readout.parameters(),
        max_iter=ITERATIONS,
        tolerance_change=1e-5,
        line_search_fn="strong_wolfe",
    )

    passes = track(range(ITERATIONS), "Fitting the map readout")

    def objective() -> Tensor:
        next(passes, None)
        optimizer.zero_grad()
        pull = sum(
            min(strength, penalty or strength)
            * (readout.get_parameter(name) - initial.get_parameter(name)).square().sum()
            for name, strength in PULLS.items()
        )
        total = losses(readout).sum() + pull + (penalty or 0) * readout.looks.square().sum()
        loss: Tensor = total / len(examples)
        loss.backward()  # type: ignore[no-untyped-call]
        return loss.detach()

    optimizer.step(objective)  # type: ignore[no-untyped-call]
    list(passes)  # it may have converged early


def choose_penalty(examples: Examples, is_late: Callable[[], bool]) -> float | None:
    """Weaken the penalty by cross-validation. None if the looks do not clearly help."""
    examples = examples[:MOST_SEARCH_SCENES]
    if len(examples) < FOLDS:
        return None
    folds = [torch.arange(len(examples)) % FOLDS == fold for fold in range(FOLDS)]
    readouts = [Readout() for _ in folds]

    def held_out_losses(penalty: float | None) -> Tensor:
        for readout, held_out in zip(readouts, folds, strict=True):
            fit_weights(readout, examples[~held_out], penalty)
        pairs = zip(readouts, folds, strict=True)
        return torch.cat([_losses_on(examples[rows])(each).detach() for each, rows in pairs])

    chosen, least = None, held_out_losses(None)
    for penalty in PENALTIES:
        if is_late():
            break
        losses = held_out_losses(penalty)
        if is_clear(least - losses, LEAST_GAIN if chosen else FIRST_GAIN / len(losses)):
            chosen, least = penalty, losses
        elif losses.mean() > least.mean():
            break
    return chosen


def is_clear(gains: Tensor, least: float = LEAST_GAIN) -> bool:
    """Whether the mean of one gain per scene is above `least`, and two standard errors above 0."""
    if len(gains) < FOLDS:
        return False
    return bool(gains.mean() > max(least, 2 * float(gains.std()) / len(gains) ** 0.5))


def _losses_on(examples: Examples) -> Callable[[Readout], Tensor]:
    """Each scene's KL and 1 − CC. The fixations' likelihood adds what blurring hides."""
    truth = cells.blurred(examples.fixated.sum(1) / cells.AREAS)
    phase_shares = examples.fixated.sum(2)[:, None]

    def losses(readout: Readout) -> Tensor:
        log_densities = readout.log_densities(readout.appeal(examples.cues), examples.nearness)
        density = cells.blurred((phase_shares @ log_densities.clamp(min=-30).exp())[:, 0])
        kl = (truth * (truth / density).log()) @ cells.AREAS
        ours, theirs = (cells.centred(each) * cells.AREAS.sqrt() for each in (density, truth))
        cc = torch.cosine_similarity(ours, theirs)
        likelihood = (examples.fixated * log_densities).sum((1, 2))
        return kl + 1 - cc - LIKELIHOOD_WEIGHT * likelihood

    return losses
