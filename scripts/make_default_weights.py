"""Train every model that ships with SalScope, and put its weights in resources/weights.

    python scripts/make_default_weights.py DATA WORK

DATA holds the folders `osie`, `video`, `avtrack360` and `abreu2017` (see docs/model-card.md).
WORK keeps their studies. It takes about 20 minutes on one core.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from safetensors.torch import load_file, save_file

from salscope import resources
from salscope.app.cli.listeners import terminal_listener
from salscope.app.exchange.importing import import_dataset
from salscope.capture.folders import staged
from salscope.capture.study.store import Study
from salscope.model.attention.scenes import Scene
from salscope.model.predictors.salgail.quick.sight_training import TEST_EVERY, make_start_weights
from salscope.model.training.runs import HISTORY, PRIOR, RECORD, WEIGHTS, Run, SceneRecord
from salscope.model.training.settings import TRAINABLE
from salscope.model.training.train import fit, opened_scenes

TABLES = {  # set → its table, and the folder of its stimuli
    "osie": ("fixations.csv.gz", "images"),
    "video": ("fixations.csv.gz", "clips"),
    "abreu2017": ("head.csv.gz", "images"),
    "nasrabadi360": ("head.csv.gz", "clips"),
}
RECIPES = {  # in this order, as the others see through the first one's salience
    "photo-plus": ("photo-plus", ["osie"], {"from_scratch": True}),
    "default": ("salgail-plus", ["avtrack360", "abreu2017"], {}),
    "video-plus": ("video-plus", ["video"], {}),
}
PARTS = (*RECIPES, "salgail-start")


def study_of(name: str, data: Path, work: Path) -> Path:
    study, source = work / name, data / name
    if study.exists():
        return study
    if name in TABLES:
        table, stimuli = TABLES[name]
        import_dataset(study, source / table, format="table", stimuli=source / stimuli)
    else:
        import_dataset(study, source, format=name)
    return study


def held_out_photos(scenes: list[Scene]) -> list[Scene]:
    """Every sixth photo, by name. No shipped weights learn from them."""
    photos = sorted((s for s in scenes if s.kind == "photo"), key=lambda scene: scene.name)
    return photos[TEST_EVERY - 1 :: TEST_EVERY]


def ship(run: Run, folder: Path) -> None:
    # The pictures are not ours to pass on, not even as thumbnails.
    summaries = [
        SceneRecord.of(scene.name, fingerprint.summary())
        for scene, fingerprint in zip(run.record.training, run.trained_on, strict=False)
    ]
    run.update(training=summaries)
    weights = {
        name: each.half() if name.startswith("salience.") else each
        for name, each in load_file(run.folder / WEIGHTS).items()
    }
    with staged(folder, replace=True) as shipped:
        for file in (RECORD, PRIOR, HISTORY):
            shutil.copyfile(run.folder / file, shipped / file)
        save_file(weights, shipped / WEIGHTS, {"note": run.note_in(WEIGHTS)})


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--only", multiple=True, default=PARTS, type=click.Choice(PARTS))
def main(data: Path, work: Path, only: tuple[str, ...]) -> None:
    with TemporaryDirectory() as scratch, terminal_listener():
        for name in (each for each in RECIPES if each in only):
            model, sets, changes = RECIPES[name]
            settings = TRAINABLE[model](validation_share=0, minutes=0, device="cpu", **changes)
            with opened_scenes([study_of(each, data, work) for each in sets]) as scenes:
                held_out = held_out_photos(scenes)
                training = [scene for scene in scenes if scene not in held_out]
                run = fit(training, model, Path(scratch, name), settings)
            ship(run, resources.FOLDER / "weights" / name)
        if "salgail-start" in only:
            with Study(study_of("osie", data, work)) as photos:
                make_start_weights(photos)


if __name__ == "__main__":
    main()
