"""Train salgail-plus on AVTrack360 and the De Abreu et al. recordings, and ship it as `default`.

    python scripts/make_default_weights.py DATA

DATA holds the folders `avtrack360` and `abreu2017` (see docs/model-card.md).
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from salscope.app.cli.listeners import terminal_listener
from salscope.app.exchange.importing import import_dataset
from salscope.capture.folders import staged
from salscope.model.predictors.catalog import SHIPPED
from salscope.model.training.runs import HISTORY, PRIOR, RECORD, WEIGHTS, Run, SceneRecord
from salscope.model.training.train import train

CYCLES = 100


def import_both(data: Path, folder: Path) -> tuple[Path, Path]:
    avtrack, abreu = folder / "avtrack360", folder / "abreu2017"
    import_dataset(avtrack, data / avtrack.name, format="avtrack360")
    source = data / abreu.name
    import_dataset(abreu, source / "head.csv.gz", format="table", stimuli=source / "images")
    return avtrack, abreu


def ship(run: Run, folder: Path) -> None:
    # The pictures are not ours to pass on, not even as thumbnails.
    summaries = [
        SceneRecord.of(scene.name, fingerprint.summary())
        for scene, fingerprint in zip(run.record.training, run.trained_on, strict=True)
    ]
    run.update(training=summaries)
    with staged(folder, replace=True) as shipped:
        for file in (RECORD, PRIOR, WEIGHTS, HISTORY):
            shutil.copyfile(run.folder / file, shipped / file)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    with TemporaryDirectory() as name, terminal_listener():
        scratch = Path(name)
        run = train(
            import_both(data, scratch),
            "salgail-plus",
            scratch / "run",
            all_scenes=True,
            validation_share=0,
            minutes=0,
            cycles=CYCLES,
            device="cpu",
        )
        ship(run, SHIPPED["default"][0])


if __name__ == "__main__":
    main()
