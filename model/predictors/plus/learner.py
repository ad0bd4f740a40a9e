"""Training SalGAIL+: encode each scene once, fit the readout, then teach the agent."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from time import monotonic

import numpy as np
import torch

from ....capture.arrays import Array
from ....capture.errors import SalScopeError
from ....capture.reporting import report, stop_requested, track
from ...attention.scenes import Scene
from ...attention.starts import common_start_deg
from ...metrics.maps import cc
from ...training import processes
from ...training.learner import Job, Metrics
from . import cells, fitting
from .demonstrations import Demonstrations, Path
from .encoding import encode
from .imitation import Imitation
from .predictor import SalGailPlus, blended_map
from .readout import GENERAL, LOOKS
from .settings import SalGailPlusSettings
from .walkers import STEP_S, terrain_of

LOOK_SCENES = 32  # the principal axes come from this many
MOST_DEMONSTRATED_STEPS = 200_000
ENCODING_SHARE, FITTING_SHARE = 0.5, 0.65  # of the time limit, by which each must be over
CLONING_SHARE = 0.25  # of the cycles
CLONING_RATE, ADVERSARIAL_RATE = 6e-3, 1e-3
VALIDATION_VIEWERS = 400
VIEWERS_SHARES = (0.0, 0.25, 0.5)


class PlusLearner:
    def __init__(self, job: Job, settings: SalGailPlusSettings) -> None:
        self._job, self._limit_s, self._started_s = job, settings.minutes * 60, monotonic()
        self.model = SalGailPlus()
        self.label = "supervised-plus"
        examples, paths = self._read_scenes(np.random.default_rng(settings.seed))
        held_out = len(job.validation)
        self._tested = self._fit_readouts(examples, held_out)
        with torch.no_grad():
            self._tested_appeals = self._tested.readout.appeal(examples.cues[:held_out])
            terrains = torch.stack([*map(terrain_of, self.model.readout.appeal(examples.cues))])
        people = Demonstrations.of(paths, terrains.to(job.device))
        agent = self.model.agent.to(job.device)
        agent.longest_s.fill_(len(people.tracked) * STEP_S)
        agent.scattered_range.copy_(torch.stack(people.starts.scattered.aminmax()))
        self._imitation = Imitation(agent, people, job)
        self.aids, self.optimizers = self._imitation.aids, self._imitation.optimizers

    def cycle(self, progress: float, rng: np.random.Generator) -> Metrics:
        cloned = bool(self.optimizers[0].state)
        if progress <= CLONING_SHARE or not cloned:
            rate = _falling(CLONING_RATE, ADVERSARIAL_RATE, progress / CLONING_SHARE)
            return {"stage": "cloning", **self._imitation.clone(rate)}
        self.label = "salgail-plus"
        share = (progress - CLONING_SHARE) / (1 - CLONING_SHARE)
        rate = _falling(ADVERSARIAL_RATE, ADVERSARIAL_RATE / 10, share)
        return {"stage": "adversarial", **self._imitation.contest(rate)}

    def validate(self) -> list[Array]:
        """Blend the simulated viewers in, if that clearly beats the readout alone."""
        maps, scores = [], []
        for check, appeal in zip(self._job.validation, self._tested_appeals, strict=True):
            viewing = replace(check.viewing, viewers=VALIDATION_VIEWERS)
            layers = self._tested.layers(appeal, self.model.scanpaths(appeal, viewing), viewing)
            maps.append([blended_map(layers, share, viewing) for share in VIEWERS_SHARES])
            scores.append([cc(each, check.truth) for each in maps[-1]])
        gains = torch.tensor(scores).nan_to_num().T
        gains = gains - gains[0]
        best = int(gains.mean(1).argmax())
        best = best if fitting.is_clear(gains[best]) else 0
        self.model.viewers_share.fill_(VIEWERS_SHARES[best])
        return [each[best] for each in maps]

    def _read_scenes(self, rng: np.random.Generator) -> tuple[fitting.Examples, list[Path]]:
        """Validation scenes, then the others in random order, as many as there is time for."""
        training, held_out = self._job.training, len(self._job.validation)
        scenes = [check.scene for check in self._job.validation]
        scenes += [training[index] for index in rng.permutation(len(training))]
        starts, fixated, durations_s = [], [], []
        paths: list[Path] = []
        for number, stored in enumerate(track(scenes, "Reading trials")):
            traces = (scene := stored.in_memory()).traces()
            starts.append(common_start_deg(traces))
            fixated.append(fitting.fixated_shares(scene.fixations()))
            durations_s.append(float(np.mean([trace.duration_s for trace in traces])))
            if number < held_out:
                continue
            room = math.ceil(MOST_DEMONSTRATED_STEPS / len(scenes) / (1 + durations_s[-1] / STEP_S))
            chosen = (traces[index] for index in rng.permutation(len(traces))[:room])
            paths += filter(None, (Path.of(trace, number, starts[-1] is None) for trace in chosen))

        cues = self._encode(scenes, held_out)
        if (count := len(cues)) < len(scenes):
            report(
                "message",
                text=f"There was time to encode only {count} of the {len(scenes)} scenes. "
                "Allow more minutes to learn from them all.",
            )
        self.model.duration_s.fill_(float(np.median(durations_s[:count])))
        examples = fitting.Examples.of(cues, starts[:count], fixated[:count])
        return examples, [path for path in paths if path.scene < count]

    def _encode(self, scenes: Sequence[Scene], held_out: int) -> torch.Tensor:
        """The cues of the first scenes, in one block of memory.

        Whatever is allocated between the backbone's passes and then kept pins megabytes of heap.
        """
        readout, cues = (
            self.model.readout,
            torch.empty(len(scenes), GENERAL + LOOKS, len(cells.AREAS)),
        )
        waiting = []
        for count, scene in enumerate(track(scenes, "Encoding scenes"), 1):
            waiting.append(encode(scene.medium, self.model.salience, self._job.device))
            if count <= held_out:
                continue
            is_last = count == len(scenes) or self._is_late(ENCODING_SHARE)
            if count >= LOOK_SCENES or is_last:
                if count <= LOOK_SCENES:
                    fitting.fit_looks(readout, waiting)
                cues[count - len(waiting) : count] = torch.stack([*map(readout.cues, waiting)])
                waiting.clear()
            if is_last:
                break
        return cues[:count]

    def _fit_readouts(self, examples: fitting.Examples, held_out: int) -> SalGailPlus:
        """Fit the model's readout on all scenes. Returns a copy that never saw the held-out."""
        readout, training = self.model.readout, examples[held_out:]
        penalty = fitting.choose_penalty(training, lambda: self._is_late(FITTING_SHARE))
        fitting.fit_weights(readout, training, penalty)
        tested = deepcopy(self.model)
        fitting.fit_weights(readout, examples, penalty)
        return tested

    def _is_late(self, share: float) -> bool:
        """A stop ends the set-up outright: a resumed run would keep a half-fitted readout."""
        is_over = 0 < self._limit_s * share < monotonic() - self._started_s
        late, stop = processes.highest(is_over, stop_requested())
        if stop:
            raise SalScopeError("Stopped while the scenes were being read, before any training.")
        return bool(late)


def _falling(first: float, last: float, share: float) -> float:
    return first + (last - first) * min(share, 1)
