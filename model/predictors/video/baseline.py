"""The baseline of section 3.2: an SVM judges transitions of gaze between candidates."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from ....capture.arrays import Array
from ....capture.errors import SalScopeError
from ....capture.stimuli.medium import Medium
from ...training.learner import Job, Metrics
from ..lifting import flat_prediction
from ..protocol import Prediction, Viewing
from .candidates import TRAITS, Candidates, read_candidates
from .passages import for_scoring, read_passages
from .settings import MACHINES, BaselineSettings
from .spots import centred_gaussian, gaussians, values_at

FEATURES = 2 * TRAITS + 2
PAIRS_PER_MACHINE = 2000  # half of them positive; an SVM's cost grows with the square
PENALTY, GAMMA = 1.0, 0.5 / FEATURES
ALIGNED = 0.2  # of the true map's peak
# Confidence counts from the negative side's margin. Counted from the plane between the sides, it
# leaves nothing for places that only some viewers go to.
MARGIN = 1.0
MOST_STEPS = 20_000
MAP_WIDTH_PX = 96


def pair_features(sources: Candidates, targets: Candidates) -> Array:
    """sources × targets × FEATURES: both ends' traits, their distance, and the signed depth."""
    start, end = np.indices((len(sources.shares), len(targets.shares)))
    distance = np.linalg.norm(targets.places[end] - sources.places[start], axis=-1)
    deeper = targets.depths[end] - sources.depths[start]
    features = [sources.traits[start], targets.traits[end], distance, deeper]
    return np.dstack(features).astype(np.float32)


class Transitions(nn.Module):
    """The mean of several SVMs with Gaussian kernels, each fitted on its own sample of pairs."""

    scale: Tensor
    vectors: Tensor
    weights: Tensor
    offsets: Tensor
    fitted: Tensor

    def __init__(self, depth: bool) -> None:
        super().__init__()
        self.depth = depth
        self.register_buffer("scale", torch.ones(FEATURES))
        self.register_buffer("vectors", torch.zeros(MACHINES, PAIRS_PER_MACHINE, FEATURES))
        self.register_buffer("weights", torch.zeros(MACHINES, PAIRS_PER_MACHINE))
        self.register_buffer("offsets", torch.zeros(MACHINES))
        self.register_buffer("fitted", torch.tensor(0))

    def confidence(self, features: Array) -> Array:
        """C(s, d): the signed distance from the plane at which transitions are ruled out."""
        used = self.weights != 0
        rows = torch.from_numpy(features).reshape(-1, FEATURES) / self.scale
        kernel = torch.exp(-GAMMA * torch.cdist(rows, self.vectors[used]) ** 2)
        total = kernel @ self.weights[used] + self.offsets.sum()
        return (total / self.fitted).reshape(features.shape[:-1]).numpy()

    def maps(self, clip: Medium, steps: Iterable[Candidates]) -> Iterator[Array]:
        """Gaze starts at the centre, and stays as it was where no transition is likely."""
        size_px = clip.size_at(MAP_WIDTH_PX)
        saliency, sources = centred_gaussian(size_px), None
        for targets in steps:
            if sources:
                confidence = self.confidence(pair_features(sources, targets))
                chances = reach_chances(values_at(saliency, sources.shares), confidence)
                if chances.any():
                    saliency = saliency_of(chances / chances.max(), targets.shares, size_px)
            sources = targets
            yield saliency

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        return flat_prediction(
            self.maps(stimulus, read_candidates(stimulus, self.depth)), stimulus, viewing
        )


def reach_chances(source_saliency: Array, confidence: Array) -> Array:
    """Equation 2."""
    return np.asarray((source_saliency[:, None] * np.maximum(confidence, 0)).mean(axis=0))


def saliency_of(chances: Array, shares: Array, size_px: tuple[int, int]) -> Array:
    """Equation 3."""
    return np.asarray((chances[:, None, None] * gaussians(shares, size_px)).mean(0))


class BaselineLearner:
    def __init__(self, job: Job, settings: BaselineSettings) -> None:
        self.model, self.aids = Transitions(settings.depth), nn.Module()
        self.optimizers: list[torch.optim.Optimizer] = []
        self.label = "video-baseline" + "-depth" * settings.depth
        training, self._validation = read_passages(
            job,
            lambda clip: read_candidates(clip, settings.depth),
            MOST_STEPS,
            settings.reading_limit_s,
        )
        features, labels = [np.empty((0, FEATURES), np.float32)], [np.empty(0, bool)]
        for passage in training:
            steps = zip(passage.steps, passage.truth, strict=True)
            for (sources, before), (targets, now) in pairwise(steps):
                if before.any() and now.any():
                    features.append(pair_features(sources, targets).reshape(-1, FEATURES))
                    labels.append(
                        np.outer(_aligned(sources, before), _aligned(targets, now)).ravel()
                    )
        self._features, self._is_positive = np.concatenate(features), np.concatenate(labels)
        if self._is_positive.all() or not self._is_positive.any():
            raise SalScopeError(
                "The baseline has nothing to learn from: viewers must fixate some of its "
                "candidates, and not all. Train on more or longer clips."
            )
        self.model.scale.copy_(torch.from_numpy(np.maximum(self._features.std(axis=0), 0.02)))

    def cycle(self, progress: float, rng: np.random.Generator) -> Metrics:
        """Fit one more machine."""
        model, half = self.model, PAIRS_PER_MACHINE // 2
        sides = (np.flatnonzero(self._is_positive == side) for side in (True, False))
        sample = self._features[np.concatenate([rng.choice(side, half) for side in sides])]
        svm = cv2.ml.SVM.create()
        svm.setKernel(cv2.ml.SVM_RBF)
        svm.setC(PENALTY)
        svm.setGamma(GAMMA)
        svm.setTermCriteria((cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100_000, 1e-3))
        classes = np.repeat(np.array([0, 1], np.int32), half)  # OpenCV's sign favours the first
        svm.train(sample / model.scale.numpy(), cv2.ml.ROW_SAMPLE, classes)
        rho, alphas, order = svm.getDecisionFunction(0)
        vectors, number = svm.getSupportVectors()[order.ravel().astype(int)], int(model.fitted)
        model.vectors[number, : len(vectors)] = torch.from_numpy(vectors)
        model.weights[number, : len(vectors)] = torch.from_numpy(alphas.ravel())
        model.offsets[number] = MARGIN - rho
        model.fitted += 1
        hinge = np.maximum(0, 1 - (model.confidence(sample) - MARGIN) * (1 - 2 * classes))
        return {"stage": "fitting", "loss": float(hinge.mean())}

    def validate(self) -> list[Array]:
        return [for_scoring(p.clip, self.model.maps(p.clip, p.steps)) for p in self._validation]


def _aligned(candidates: Candidates, truth: Array) -> Array:
    return np.asarray(values_at(truth, candidates.shares) >= ALIGNED * truth.max())
