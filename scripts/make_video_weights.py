"""Train video-plus on eye fixations on flat clips, and ship it as `default` for clips.

    python scripts/make_video_weights.py DATA

DATA holds the folder `video` (see docs/video-model-card.md).
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
from make_default_weights import ship

from salscope.app.cli.listeners import terminal_listener
from salscope.app.exchange.importing import import_dataset
from salscope.model.predictors.catalog import SHIPPED
from salscope.model.training.train import train


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    with TemporaryDirectory() as scratch, terminal_listener():
        study, out, source = Path(scratch, "study"), Path(scratch, "run"), data / "video"
        import_dataset(study, source / "fixations.csv.gz", format="table", stimuli=source / "clips")
        settings = {"validation_share": 0, "minutes": 0, "device": "cpu"}
        run = train(study, "video-plus", out, all_scenes=True, **settings)
        ship(run, SHIPPED["default"][1])


if __name__ == "__main__":
    main()
