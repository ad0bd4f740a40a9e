"""Making the weights that the quick preset starts from. They see photos, and never a panorama."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, interpolate

from .....capture.errors import SalScopeError
from .....capture.reporting import track
from .....capture.study.store import Study
from ....attention.scenes import Scene, require_scenes
from .sight import CELL_PX, FOLDER, WEIGHTS, Sight, as_input

STORED_PX = (144, 192)  # height and width
HEIGHTS_PX = (48, 60, 72, 96)  # at which a batch is shown
LEAST_CROP = 0.7  # of the height and the width
BATCH = 16
RATE, WEIGHT_DECAY = 6e-3, 0.1
COLOUR_JITTER = 0.1
TEST_EVERY = 6  # in order of name, each sixth photo is the project's test set


def make_start_weights(osie: Study, out: Path = FOLDER, epochs: int = 36) -> None:
    """Train `Sight` on a study of OSIE without its test photos, and write it to `out`."""
    scenes = sorted(require_scenes(osie), key=lambda scene: scene.name)
    if any(scene.kind != "photo" for scene in scenes):
        raise SalScopeError(f"{osie.folder} holds stimuli that are no photos.")
    del scenes[TEST_EVERY - 1 :: TEST_EVERY]
    torch.manual_seed(0)
    sight = _trained(_examples(scenes), epochs)
    out.mkdir(parents=True, exist_ok=True)
    save_file({name: each.contiguous() for name, each in sight.state_dict().items()}, out / WEIGHTS)
    about = {"epochs": epochs, "photos": [scene.name for scene in scenes]}
    (out / "training.json").write_text(json.dumps(about) + "\n", "utf-8")


def _examples(scenes: Sequence[Scene]) -> Tensor:
    """photos × 5 × height × width: RGB, the map, and the log of the mean map."""
    rows = []
    for scene in track(scenes, "Reading photos"):
        picture = as_input(scene.medium.pixels(STORED_PX[1])[None])
        density = torch.from_numpy(scene.map(STORED_PX[1]))[None, None]
        rows.append(torch.cat([interpolate(each, STORED_PX) for each in (picture, density)], 1))
    examples = torch.cat(rows)
    centre_bias = examples[:, 3:].mean(0).add(1e-3).log()
    return torch.cat([examples, centre_bias.expand(len(rows), -1, -1, -1)], 1)


def _trained(examples: Tensor, epochs: int) -> Sight:
    """The centre bias is added beside the network, so that it need not learn one."""
    sight, bias_weight = Sight(), torch.tensor(0.5, requires_grad=True)
    rng, batches = np.random.default_rng(0), -(-len(examples) // BATCH)
    optimizer = torch.optim.AdamW([*sight.parameters(), bias_weight], weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, epochs * batches)
    for _ in track(range(epochs), "Learning from photos"):
        for rows in torch.randperm(len(examples)).chunk(batches):
            pictures, truth, centre_bias = _varied(examples, rows, rng)
            log_density = (sight(pictures).flatten(1) + bias_weight * centre_bias).log_softmax(1)
            ours, theirs = (
                each - each.mean(1, keepdim=True) for each in (log_density.exp(), truth)
            )
            loss = -(truth * log_density).sum(1) - torch.cosine_similarity(ours, theirs)
            optimizer.zero_grad()
            loss.mean().backward()
            optimizer.step()
            schedule.step()
    return sight


def _varied(
    examples: Tensor, rows: Tensor, rng: np.random.Generator
) -> tuple[Tensor, Tensor, Tensor]:
    """Cropped, scaled, perhaps mirrored, and tinted: the pictures, their maps and centre bias."""
    height, width = (np.array(STORED_PX) * rng.uniform(LEAST_CROP, 1)).astype(int)
    top, left = rng.integers(STORED_PX[0] - height + 1), rng.integers(STORED_PX[1] - width + 1)
    crops, shown_px = examples[..., top : top + height, left : left + width], rng.choice(HEIGHTS_PX)
    size = (int(shown_px), int(shown_px * 4 // 3))
    shown = interpolate(crops[rows], size, mode="bilinear", antialias=True)
    shown[::2] = shown[::2].flip(-1)
    gains, tints = COLOUR_JITTER * torch.randn(2, len(rows), 3, 1, 1)
    pictures = shown[:, :3] * (1 + 2 * gains[:, :1]) + tints / 2
    cells = adaptive_avg_pool2d(shown[:, 3:], (size[0] // CELL_PX, size[1] // CELL_PX))
    truth, centre_bias = cells.flatten(2).unbind(1)
    shares = truth / truth.sum(1, keepdim=True).clamp(min=1e-9)
    return pictures.contiguous(memory_format=torch.channels_last), shares, centre_bias
