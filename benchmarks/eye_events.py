"""Eye-event detectors against the two human coders of Lund 2013, in one run on one thread.

    python benchmarks/eye_events.py LUND

SalScope is scored by cross-validation over people, so it is trained once for each fold.
The peers need the `bench` extra: pip install -e ".[bench]"
"""

import os

os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")

import logging
import time
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from timeit import repeat

import click
import numpy as np
from safetensors.numpy import load_file, save
from tabulate import tabulate

from salscope.capture.trace import Trace
from salscope.model.attention.detection import Detector, fixation_spans
from salscope.model.attention.eye_events import EyeEvent, classify
from salscope.model.attention.eye_events.learning.lund import folds_of, read_lund
from salscope.model.attention.eye_events.learning.scoring import QUALITIES, agreement, at_quality

FOLDS = 4
PX_PER_DEG, SCREEN_PX = 32, (1024, 768)  # about those of Lund's screen
SCORES = ("fixation", "count", "looking", "saccade", "pursuit", "blink")


def weights_by_person(recordings, kept):
    """For each person, weights that were trained without them."""
    by_person, examples = {}, None
    for number, people in enumerate(folds_of(recordings, FOLDS)):
        file = kept and kept / f"fold-{number}.safetensors"
        if file and file.exists():
            weights = load_file(file)
        else:
            from salscope.model.attention.eye_events.learning import training
            from salscope.model.attention.eye_events.learning.examples import make_examples

            examples = examples or make_examples(recordings, training.EXAMPLES, seed=0)
            weights = training.train(examples, training.STEPS, seed=0, without=people)
            if file:
                kept.mkdir(parents=True, exist_ok=True)
                file.write_bytes(save(weights))
        by_person |= dict.fromkeys(people, weights)
    return by_person


def nominal_hz(recording):
    return int(round(len(recording.time_s) / np.ptp(recording.time_s), -1))


def from_fixations(recording, spans):
    """For detectors that find fixations alone: what else was tracked counts as saccade."""
    events = np.where(np.isnan(recording.points_deg[:, 0]), EyeEvent.LOST, EyeEvent.SACCADE)
    for first, last in spans:
        events[first : last + 1] = EyeEvent.FIXATION
    return events


def plain_ivt(recording):
    trace = Trace(recording.person, recording.time_s, recording.points_deg, "eye")
    detector = Detector(100.0, window_s=0.02, min_duration_s=0.06)
    return from_fixations(recording, fixation_spans(trace, detector))


def i2mc(recording):
    """Its defaults, but for the downsampling filter where its window has too few samples."""
    from I2MC import I2MC

    x_px, y_px = (recording.points_deg * PX_PER_DEG + np.divide(SCREEN_PX, 2)).T
    rate_hz = nominal_hz(recording)
    options = {"xres": SCREEN_PX[0], "yres": SCREEN_PX[1], "freq": rate_hz}
    options |= {"missingx": np.nan, "missingy": np.nan, "downsampFilter": rate_hz > 120}
    if rate_hz <= 120:
        options["downsamples"] = [2, 3, 5] if rate_hz == 120 else [2, 3]
    data = {"time": recording.time_s * 1e3, "average_X": x_px, "average_Y": y_px}
    np.random.seed(0)  # its k-means starts at random
    found, _, _ = I2MC(data, options, logging=False)
    return from_fixations(
        recording, zip(found["start"], found["end"], strict=True) if found else []
    )


def remodnav(recording):
    """Its defaults, with the smoothing window made odd and at least 3 samples, as it demands."""
    from remodnav import EyegazeClassifier

    rate_hz = nominal_hz(recording)
    classifier = EyegazeClassifier(px2deg=1, sampling_rate=rate_hz)
    data = np.rec.fromarrays(recording.points_deg.T.copy(), names=["x", "y"])
    for values in (data["x"], data["y"]):  # its smoothing fails on a loss near either end
        tracked = np.flatnonzero(np.isfinite(values))
        ends = np.r_[: rate_hz // 8, len(values) - rate_hz // 8 : len(values)]
        values[ends] = np.interp(ends, tracked, values[tracked])
    window_s = (max(int(0.019 * rate_hz) | 1, 3) + 0.5) / rate_hz
    kinds = {"FIXA": EyeEvent.FIXATION, "PURS": EyeEvent.PURSUIT}
    events = np.full(len(data), EyeEvent.LOST)
    for event in classifier(classifier.preproc(data, savgol_length=window_s)):
        start, stop = (round(event[end] * rate_hz) for end in ("start_time", "end_time"))
        events[start:stop] = kinds.get(event["label"], EyeEvent.SACCADE)
    return events


def pymovements(method):
    """Its defaults: 100 ms at least, and under 20°/s (I-VT) or within 1° (I-DT)."""

    def detect(recording):
        from pymovements import events
        from pymovements.transforms.numpy import pos2vel

        rate_hz, values = nominal_hz(recording), recording.points_deg
        if method == "ivt":
            values = pos2vel(values, rate_hz)
        # Without time steps, it counts in samples.
        found = getattr(events, method)(values, minimum_duration=round(0.1 * rate_hz)).frame
        ends = (found[name].to_list() for name in ("onset", "offset"))
        return from_fixations(recording, np.array(list(ends), int).T)

    return detect


PEERS = {
    "I2MC": i2mc,
    "REMoDNaV": remodnav,
    "pymovements I-VT": pymovements("ivt"),
    "pymovements I-DT": pymovements("idt"),
    "Plain I-VT": plain_ivt,
}


def rows(recordings, detectors):
    first = [replace(each, labels=each.labels[:1]) for each in recordings]
    scores = agreement(first, [each.labels[1] for each in recordings])
    yield ["One coder against the other", *(scores[name] for name in SCORES), None]
    for name, detect in detectors.items():
        detect(recordings[0])  # imports and caches
        start_s = time.process_time()
        found = [detect(each) for each in recordings]
        each_ms = (time.process_time() - start_s) / len(recordings) * 1e3
        scores = agreement(recordings, found)
        yield [name, *(scores[name] for name in SCORES), each_ms]


def speed_rows():
    """The shipped weights on simulated gaze: 3 saccades a second, and 0.3° of noise."""
    rng = np.random.default_rng(0)
    for rate_hz, count in ((30, 2000), (90, 2000), (250, 2000), (2000, 2000), (250, 200_000)):
        time_s = np.arange(count) / rate_hz
        points_deg = rng.normal(0, 8, (count, 2))[(3 * time_s).astype(int)]
        points_deg += rng.normal(0, 0.3, (count, 2))
        call = partial(classify, time_s, points_deg)
        yield rate_hz, count, 1e3 * np.median(repeat(call, timer=time.process_time, number=1))


@click.command(help=__doc__)
@click.argument("lund", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--keep", type=click.Path(path_type=Path), help="Save and reuse the folds' weights.")
@click.option("--peers/--no-peers", default=True)
@click.option("--draws", default=3, show_default=True, help="Of the noise, for each recording.")
def main(lund, keep, peers, draws):
    recordings = read_lund(lund)
    weights = weights_by_person(recordings, keep)
    detectors = {"SalScope": lambda x: classify(x.time_s, x.points_deg, weights[x.person])}
    detectors |= PEERS if peers else {}
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    headers = ["", *(name if name == "count" else f"{name} κ" for name in SCORES), "CPU ms each"]
    for condition in ("image", "video"):
        chosen = [each for each in recordings if each.condition == condition]
        for quality in QUALITIES:
            table = list(rows(at_quality(chosen, quality, draws), detectors))
            print(f"\n{len(chosen)} {condition} recordings, {quality}")
            print(tabulate(table, headers, "github", floatfmt=".3f"), flush=True)
    print("\nSimulated gaze")
    print(tabulate(speed_rows(), ["Hz", "samples", "CPU ms"], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
