"""Time SalGAIL+ against SalGAIL, and train it on simulated studies. One thread, CPU time."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import torch

from salscope.capture.study.store import Study
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.predictors.catalog import SHIPPED
from salscope.model.predictors.plus.encoding import encode
from salscope.model.predictors.protocol import Viewing
from salscope.model.predictors.salgail.environment import Environment
from salscope.model.predictors.salgail.predictor import simulate
from salscope.model.training.discs import write_disc_study
from salscope.model.training.runs import Run
from salscope.model.training.train import opened_scenes, train

CPU = torch.device("cpu")


def least_cpu_s(work, items):
    times_s = []
    for item in items:
        start_s = time.process_time()
        work(item)
        times_s.append(time.process_time() - start_s)
    return min(times_s)


@click.command(help=__doc__)
@click.option("--cycles", default=20, help="Of the run on the simulated study.")
def main(cycles):
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    with TemporaryDirectory() as name:
        seen, unseen, out = (Path(name, part) for part in ("seen", "unseen", "run"))
        write_disc_study(seen, scenes=24)
        write_disc_study(unseen, scenes=8, seed=1)
        plus = Run(SHIPPED["default"][0]).predictor()
        salgail = train(
            unseen, "salgail", Path(name, "salgail"), preset="paper", reward="none", cycles=1
        ).predictor()
        with opened_scenes(unseen) as scenes:
            panoramas = [scene.panorama for scene in scenes]
        encoding_s = least_cpu_s(lambda panorama: encode(panorama, plus.salience, CPU), panoramas)
        viewing = Viewing(viewers=1000, duration_s=30)
        appeals = [plus.appeal(encode(panorama, plus.salience, CPU)) for panorama in panoramas]
        plus_s = least_cpu_s(lambda appeal: plus.scanpaths(appeal, viewing), appeals)
        environment, few = Environment(panoramas, CPU), replace(viewing, viewers=30)
        salgail_s = least_cpu_s(lambda n: simulate(salgail.agent, environment, n, few), range(8))
        print(f"salgail-plus, encoding a panorama  {encoding_s:5.2f} s")
        print(f"salgail-plus, 1,000 scanpaths      {plus_s:5.2f} s")
        print(f"salgail, 30 scanpaths              {salgail_s:5.2f} s")

        train(seen, "salgail-plus", out, all_scenes=True, minutes=0, cycles=cycles)
        with Study(unseen) as study:
            scores = evaluate(study, "default", out)
        print("CC on unseen scenes, with simulated viewers who stop at red discs:")
        for label, key in (
            ("trained", str(out)),
            ("default", "default"),
            ("prior", "front-centre"),
        ):
            print(f"  {label:8}{scores.mean(key, 'cc'):.3f}")


if __name__ == "__main__":
    main()
