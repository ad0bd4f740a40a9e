"""SalScope beside its peers, in one run: CPU time on one thread, and whether the answers agree.

It needs the `bench` extra: pip install -e ".[bench]"
"""

import os

os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")

import subprocess
import sys
import time
from copy import copy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np
import torch
from simulated_study import write_study
from tabulate import tabulate

from salscope.app import api
from salscope.capture.geometry.sphere import pixel_grid_deg, to_pixels, to_vectors
from salscope.capture.geometry.viewports import Viewports
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.detection import fixation_spans
from salscope.model.attention.fixations import Fixations
from salscope.model.metrics import maps as metrics

RNG = np.random.default_rng(0)

OPENCV_SCRIPT = """
import sys, cv2, numpy as np, pandas as pd
cv2.setNumThreads(1)
table = pd.read_csv(sys.argv[1], usecols=["stimulus", "lon_deg", "lat_deg"])
for name, rows in table.groupby("stimulus"):
    x = ((rows.lon_deg.to_numpy() + 180) * 1024 / 360).astype(int) % 1024
    y = ((90 - rows.lat_deg.to_numpy()) * 512 / 180).astype(int).clip(0, 511)
    counts = np.bincount(y * 1024 + x, minlength=512 * 1024).reshape(512, 1024).astype("f4")
    np.save(f"{sys.argv[2]}/{name}.npy", cv2.GaussianBlur(counts, (0, 0), 10.3 * 1024 / 360))
"""


def race(*works, rounds=7):
    """Each one's least CPU time, child processes included, and its result. They take turns."""

    def clock():
        return time.process_time() + os.times().children_user + os.times().children_system

    best, results = [np.inf] * len(works), [None] * len(works)
    for _ in range(rounds):
        for number, work in enumerate(works):
            start = clock()
            results[number] = work()
            best[number] = min(best[number], clock() - start)
    return best, results


def row(work, peer, peer_s, our_s, agreement, agrees):
    agreement = agreement if agrees else f"DISAGREE: {agreement}"
    return [
        work,
        peer,
        f"{peer_s * 1e3:.1f}",
        f"{our_s * 1e3:.1f}",
        f"{peer_s / our_s:.1f}×",
        agreement,
    ]


def scattered_deg(count):
    centres = np.stack([RNG.uniform(-180, 180, 12), RNG.normal(0, 25, 12)], axis=-1)
    points = RNG.choice(centres, count) + RNG.normal(0, (25, 12), (count, 2))
    return np.stack([(points[:, 0] + 180) % 360 - 180, points[:, 1].clip(-90, 90)], -1).astype("f4")


def views(photo):
    """Twenty batches in a row, as in a rollout."""
    import py360convert
    from equilib import equi2pers

    for width in (2048, 8000):
        image, centres = api.Panorama(photo).pixels(width), scattered_deg(30)
        batch = torch.from_numpy(image).permute(2, 0, 1).float()[None].expand(30, -1, -1, -1)
        turns = [
            {"roll": 0, "pitch": -lat, "yaw": -lon} for lon, lat in np.radians(centres).tolist()
        ]
        (once_s,), (source,) = race(lambda image=image: Viewports(image), rounds=2)

        def one_by_one(size=84, image=image, centres=centres):
            return [py360convert.e2p(image, 110, *each, (size, size)) for each in centres.tolist()]

        def moved(centres=centres):
            """py360convert caches a view's grid, but a moving head never repeats one."""
            return (centres + RNG.normal(0, 5, centres.shape)).clip((-180, -90), (180, 90))

        source.at([(0, lat_deg) for lat_deg in np.arange(-90, 90, 0.1)])  # each latitude's places
        works = (
            partial(equi2pers, batch, turns, 84, 84, 110, clip_output=False),
            lambda: one_by_one(centres=moved()),
            lambda source=source: source.at(moved()),
        )
        (*_, cold_s), _ = race(*works)
        times, _ = race(*(lambda work=work: [len(work()) for _ in range(20)] for work in works))
        equilib_s, convert_s, our_s = np.divide(times, 20)
        fine = [
            cv2.resize(each, (84, 84), interpolation=cv2.INTER_AREA) for each in one_by_one(840)
        ]
        psnr = cv2.PSNR(np.concatenate(fine), np.concatenate(source.at(centres)))
        peer_s, peer = min((equilib_s, "pyequilib"), (convert_s, "py360convert"))
        agreement = (
            f"{psnr:.1f} dB against supersampled; the first batch {cold_s * 1e3:.1f} ms; "
            f"filtering once {once_s * 1e3:.0f} ms"
        )
        yield row(f"30 views of 84×84 from {width} px", peer, peer_s, our_s, agreement, psnr >= 35)


def maps(_):
    points, weights, sigma_deg = scattered_deg(40_000), np.ones(40_000), 3.34

    def flat():
        x, y = np.floor(to_pixels(points, 2048) + 0.5).astype(int).T
        counts = np.bincount(y.clip(0, 1023) * 2048 + x % 2048, minlength=2048 * 1024)
        return cv2.GaussianBlur(
            counts.reshape(1024, -1).astype("f4"), (0, 0), sigma_deg * 2048 / 360
        )

    times, (_, ours) = race(flat, lambda: SPHERE.density(points, weights, sigma_deg, 2048))
    probes = to_vectors(pixel_grid_deg(2048)[::31, ::31])
    vectors = to_vectors(points.astype(float)).T
    angles = (np.degrees(np.arccos((each @ vectors).clip(-1, 1))) for each in probes)
    exact = np.array([np.exp(-0.5 * (each / sigma_deg) ** 2).sum(axis=1) for each in angles])
    error = (
        np.abs(ours[::31, ::31] * exact.sum() / ours[::31, ::31].sum() - exact).max() / exact.max()
    )
    agreement = f"within {error:.3%} of the peak of brute force"
    yield row("40,000 points to 2048×1024", "cv2.GaussianBlur", *times, agreement, error < 0.003)


def command(_):
    with TemporaryDirectory() as scratch:
        folder, theirs, ours = (Path(scratch, name) for name in ("study", "theirs", "ours"))
        write_study(folder, stimuli=60)
        with api.Study(folder) as study:
            api.export_study(study, theirs, format="table")
        script = [sys.executable, "-c", OPENCV_SCRIPT, theirs / "samples.csv", theirs]
        salscope = [sys.executable, "-m", "salscope.app", "maps", folder, "--out", ours]
        runs = (
            lambda each=each: subprocess.run(each, check=True, capture_output=True)
            for each in (script, salscope)
        )
        times, _ = race(*runs, rounds=3)
        cc = np.mean(
            [metrics.cc(np.load(each), np.load(theirs / each.name)) for each in ours.glob("*.npy")]
        )
    agreement = f"CC {cc:.2f}; the script keeps saccades and ignores the sphere"
    yield row("`salscope maps`, 60 × 30 trials", "pandas and OpenCV", *times, agreement, cc > 0.9)


def scores(_):
    np.trapz = np.trapezoid  # pysaliency still uses the old name
    from pysaliency import metrics as theirs
    from pysaliency.roc import general_roc

    points = scattered_deg(2000)
    p, g = (
        SPHERE.density(each, np.ones(2000), 10.3, 2048) + 0.01
        for each in (scattered_deg(2000), points)
    )
    fixations = Fixations(points, np.zeros(2000), np.ones(2000))
    x, y = np.floor(to_pixels(points, 2048) + 0.5).astype(int).T
    x, y = x % 2048, y.clip(0, 1023)

    def peer():
        auc = general_roc(p[y, x].astype(float), p.ravel().astype(float), judd=1)[0]
        return (
            theirs.CC(p, g),
            theirs.NSS(p, x, y).mean(),
            theirs.MIT_KLDiv(p, g),
            theirs.SIM(p, g),
            auc,
        )

    def ours(shares):
        return [
            metric(p, fixations if metric in (metrics.nss, metrics.auc_judd) else g, shares)
            for metric in (metrics.cc, metrics.nss, metrics.kl, metrics.sim, metrics.auc_judd)
        ]

    times, (expected, _) = race(peer, lambda: ours(SPHERE.pixel_areas(2048)))
    error = np.abs(np.subtract(expected, ours(metrics.equal_areas(np.empty((1024, 2048)))))).max()
    agreement = f"unweighted variants within {error:.0e}"
    yield row("CC, NSS, KL, SIM, AUC at 2048×1024", "pysaliency", *times, agreement, error < 1e-3)


def fixations(_):
    from pymovements.events import ivt
    from pymovements.transforms.numpy import pos2vel

    time_s = np.arange(1_200_000) / 90
    stops_s = np.cumsum(RNG.uniform(0.5, 2, 14_000))
    lon_deg = np.interp(
        time_s, stops_s, np.repeat(np.resize([-1, 1], 7000) * RNG.uniform(30, 80, 7000), 2)
    )
    trace = api.Trace("viewer", time_s, np.stack([lon_deg, 0 * time_s], axis=-1))
    positions = trace.points.astype(float)

    def peer():
        return ivt(pos2vel(positions, 90, "neighbors"), minimum_duration=1, velocity_threshold=18)

    times, (events, spans) = race(peer, lambda: fixation_spans(copy(trace)))  # as each is cached
    agreement = f"{len(spans):,} fixations against {len(events.frame):,}"
    agrees = abs(len(spans) / len(events.frame) - 1) < 0.01
    yield row("I-VT on 1.2 million samples", "pymovements", *times, agreement, agrees)


def salgail(_):
    from salgail import against_plain_loop

    for work, plain_s, our_s, agreement, agrees in against_plain_loop():
        yield row(work, "one stream, py360convert", plain_s, our_s, agreement, agrees)


RACES = {each.__name__: each for each in (views, maps, command, scores, fixations, salgail)}


@click.command()
@click.argument("photo", type=click.Path(exists=True, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(RACES)))
def main(photo, only):
    """PHOTO is any 360° photograph."""
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    rows = [each for name in only or RACES for each in RACES[name](photo)]
    print(
        tabulate(rows, ["Work", "Peer", "Peer, ms", "SalScope, ms", "Ratio", "Agreement"], "github")
    )
    sys.exit(any("DISAGREE" in each[-1] for each in rows))


if __name__ == "__main__":
    main()
