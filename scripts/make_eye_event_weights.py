"""Train the eye-event detector on the Lund 2013 recordings, and ship its weights.

    python scripts/make_eye_event_weights.py LUND

LUND holds `recordings.csv` and `samples.csv.gz` (see docs/eye-events.md).
"""

import json
from pathlib import Path

import click
import torch
from safetensors.numpy import save

from salscope.model.attention.eye_events import network
from salscope.model.attention.eye_events.learning import training
from salscope.model.attention.eye_events.learning.examples import make_examples
from salscope.model.attention.eye_events.learning.lund import read_lund

CREDIT = (
    "Recordings and labels by two human coders: Larsson, Nyström, Stridh 2013; Andersson, Larsson, "
    "Holmqvist, Stridh, Nyström 2017 (github.com/richardandersson/EyeMovementDetectorEvaluation), "
    "GPL-3.0. With simulated gaze and simulated tracker noise."
)


@click.command(help=__doc__)
@click.argument("lund", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--examples", default=training.EXAMPLES, show_default=True)
@click.option("--steps", default=training.STEPS, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--out", default=network.FOLDER, type=click.Path(file_okay=False, path_type=Path))
def main(lund: Path, examples: int, steps: int, seed: int, out: Path) -> None:
    torch.set_num_threads(1)
    recordings = read_lund(lund)
    weights = training.train(make_examples(recordings, examples, seed), steps, seed)
    run = {
        "data": CREDIT,
        "recordings": len(recordings),
        "people": len({each.person for each in recordings}),
        "examples": examples,
        "steps": steps,
        "seed": seed,
        "parameters": sum(each.size for each in weights.values()),
    }
    out.mkdir(parents=True, exist_ok=True)
    (out / "weights.safetensors").write_bytes(save(weights))
    (out / "run.json").write_text(json.dumps(run, indent=2, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
