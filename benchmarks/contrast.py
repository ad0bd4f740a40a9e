"""The cluster test on real viewers: its false alarms, its power, and its speed beside MNE's.

    python benchmarks/contrast.py STUDY [--only false-alarms|power|speed]

STUDY is AVTrack360, imported with `--format avtrack360`. It needs the `bench` extra.
"""

import os

os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

import sys
import time
from dataclasses import replace
from pathlib import Path

import click
import cv2
import numpy as np

from salscope.capture.study.store import Study
from salscope.model.attention.scenes import require_scenes
from salscope.model.metrics.intervals import critical_t
from salscope.model.statistics.clusters import VARIANCE_FLOOR, cluster_test
from salscope.model.statistics.contrast import adjusted_p_values
from salscope.model.statistics.difference import LEVEL, Shuffles, difference_of, maps_by_person

PERMUTATIONS = 200  # the test is exact with any number, and few keep 8,000 tests short
SHIFTS_DEG = (5, 10, 15, 20, 30)


def halves(people, seed):
    order = np.random.default_rng(seed).permutation(sorted(people))
    return order[: len(order) // 2], order[len(order) // 2 :]


def tested(scene, first, second, groups, shuffles):
    sides = (
        {name: maps[name] for name in group if name in maps}
        for maps, group in zip((first, second), groups, strict=True)
    )
    return difference_of(*sides, scene.surface, None, shuffles)


def false_alarms(scenes, maps, splits):
    """Random halves of the same viewers do not differ."""
    p_values, adjusted = [], []
    for seed in range(splits):
        groups, shuffles = halves(set().union(*maps), seed), Shuffles(PERMUTATIONS, seed)
        tests = [tested(s, m, m, groups, shuffles) for s, m in zip(scenes, maps, strict=True)]
        p_values.append([each.p_value for each in tests])
        adjusted.append(adjusted_p_values(tests).min())
    rates = (np.array(p_values) <= LEVEL).mean(axis=0)
    print(
        f"{splits} random splits: {rates.mean():.1%} of {np.size(p_values):,} tests are "
        f"significant ({rates.min():.1%} to {rates.max():.1%} by stimulus). Corrected across "
        f"stimuli, {np.mean(np.array(adjusted) <= LEVEL):.1%} of splits have any."
    )
    return 0.03 <= rates.mean() <= 0.07


def turned(scene, shift_deg):
    traces = [replace(each, points=each.points.copy()) for each in scene.traces()]
    for each in traces:
        each.points[:, 0] = (each.points[:, 0] + shift_deg + 180) % 360 - 180
    return replace(scene, traces=lambda: traces)


def power(scenes, maps, splits):
    """One half's paths are turned to the right."""
    for shift_deg in SHIFTS_DEG:
        shifted = [maps_by_person(turned(scene, shift_deg), None) for scene in scenes]
        found, in_any = [], []
        for seed in range(splits // 25):
            groups, shuffles = halves(set().union(*maps), seed), Shuffles(PERMUTATIONS, seed)
            each_scene = zip(scenes, maps, shifted, strict=True)
            tests = [tested(*each, groups, shuffles) for each in each_scene]
            found += [each.p_value <= LEVEL for each in tests]
            in_any.append(adjusted_p_values(tests).min() <= LEVEL)
        print(
            f"A shift of {shift_deg}°: found in {np.mean(found):.0%} of {len(found)} tests, "
            f"and on some stimulus in {np.mean(in_any):.0%} of {len(in_any)} splits."
        )
    return True


def timed(work):
    """Its result, CPU seconds and seconds by the clock."""
    cpu_s, wall_s = time.process_time(), time.perf_counter()
    return work(), time.process_time() - cpu_s, time.perf_counter() - wall_s


def speed(scenes, maps, _, permutations=1000, rounds=3):
    """MNE is timed at its quickest, on a plain grid with its own t. SalScope does the sphere."""
    from mne.stats import permutation_cluster_test, ttest_ind_no_p

    scene, (one, other) = scenes[0], halves(maps[0], 0)
    shifted = maps_by_person(turned(scene, 20), None)
    a, b = np.array([maps[0][n][0] for n in one]), np.array([shifted[n][0] for n in other])
    both, freedom = np.concatenate([a, b]), len(a) + len(b) - 2
    floor = VARIANCE_FLOOR * both.var(axis=0).mean() * len(both)

    def floored_t(x, y):
        spread = x.var(axis=0) * len(x) + y.var(axis=0) * len(y) + floor
        error = np.sqrt(spread / freedom * (1 / len(x) + 1 / len(y)))
        return (x.mean(axis=0) - y.mean(axis=0)) / error

    def theirs(statistic=ttest_ind_no_p):
        return permutation_cluster_test(
            [a, b], critical_t(freedom), permutations, stat_fun=statistic, rng=0, verbose="error"
        )

    def ours(areas, wraps):
        signs = Shuffles(permutations).signs([*one, *other], len(one))
        return cluster_test(both[:, None], signs, areas, paired=False, wraps=wraps)

    works = theirs, lambda: ours(scene.surface.pixel_areas(a.shape[-1]), True)
    times = np.min([[timed(work)[1:] for work in works] for _ in range(rounds)], axis=0)
    t, clusters, p_values, _ = theirs(floored_t)
    flat = ours(np.ones((a.shape[1], 1)), False)
    masses = sorted((t[each].sum() for each in clusters), key=abs, reverse=True)
    agrees = len(masses) == len(flat.masses) and np.allclose(masses, flat.masses, 1e-3)
    ratios = times[0] / times[1]
    print(
        f"{len(both)} maps of {a.shape[2]}×{a.shape[1]}, {permutations} permutations: MNE "
        f"{times[0, 0]:.2f} s of CPU, SalScope {times[1, 0]:.3f} s. That is {ratios[0]:.1f}×, and "
        f"{ratios[1]:.1f}× by the clock. With one statistic and grid, the {len(masses)} clusters "
        f"{'agree' if agrees else 'DISAGREE'}; "
        f"p is {p_values.min():.3f} and {flat.p_values[0]:.3f}."
    )
    return agrees and ratios[0] >= 5


PARTS = {"false-alarms": false_alarms, "power": power, "speed": speed}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)))
@click.option("--splits", default=500, help="Power takes one in 25 of them for each shift.")
def main(folder, only, splits):
    cv2.setNumThreads(1)
    with Study(folder) as study:
        scenes = [scene.in_memory() for scene in require_scenes(study)]
        maps = [maps_by_person(scene, None) for scene in scenes]
        passed = [PARTS[name](scenes, maps, splits) for name in only or PARTS]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
