import json

import loky
import numpy as np
import pytest
from scipy import ndimage, stats

from salscope.app.exchange.map_folders import write_maps
from salscope.app.reports.score_tables import notes, pair_rows
from salscope.capture import parallel
from salscope.capture.errors import SalScopeError
from salscope.model.attention.scenes import scenes_of
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.evaluation.paired import paired
from salscope.model.evaluation.results import HUMAN, Evaluation
from salscope.model.evaluation.variants import fixations_of


def brightness(pixels):
    return ndimage.gaussian_filter(pixels.mean(axis=2), 8)


def darkness(pixels):
    return 256 - brightness(pixels)


def test_models_meet_the_very_half_that_people_predict(study, add_path, tmp_path):
    for stimulus in "abc":
        for name, lon_deg in {"left": -90, "right": 90}.items():
            add_path(study, name, stimulus, (0, lon_deg, 0), (2, lon_deg, 0))
    write_maps(study, tmp_path / "maps", width_px=128)
    models = evaluate(study, tmp_path / "maps").summary()["models"]
    everyone = models[str(tmp_path / "maps")]
    assert everyone["sim"] == pytest.approx(1, abs=0.01)
    assert everyone["against_half"]["sim"] == pytest.approx(0.5, abs=0.01)
    people, prior = models[HUMAN], models["equator"]["against_half"]
    assert people["sim"] == pytest.approx(0, abs=0.01)
    assert people["cc_gain"] == pytest.approx(people["cc"] - prior["cc"])


@pytest.mark.parametrize(("count", "shift"), [(3, 0.1), (12, 0.02), (600, 0.03)])
def test_a_paired_comparison_is_students(count, shift):
    rng = np.random.default_rng(count)
    first = rng.random(count)
    second = first - rng.normal(shift, 0.05, count)
    ones, others = ({str(n): {"cc": x} for n, x in enumerate(each)} for each in (first, second))
    found = paired(ones | {"alone": {"cc": 9}, "x": {"cc": None}}, others | {"x": {"cc": 0}}, "cc")
    expected = stats.ttest_rel(first, second)
    assert found.count == count
    assert found.p_value == pytest.approx(expected.pvalue, rel=1e-3, abs=0)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()), abs=1e-4)


def test_pairs_are_in_the_summary_its_table_and_its_notes(photo_study):
    result = evaluate(photo_study, brightness, darkness)
    pair, summary = result.compare("brightness", "darkness"), result.summary()
    assert pair.interval[0] > 1 and pair.p_value < 0.001
    assert summary["comparisons"][0]["p_value"] == pair.p_value
    assert pair_rows(summary, "kl")[0]["difference"] < 0
    assert any("brightness minus darkness, on 4 stimuli" in each for each in notes(summary))
    assert result.compare("darkness", "darkness").p_value == 1
    with pytest.raises(SalScopeError, match="gbvs was not scored"):
        result.compare("brightness", "gbvs")


def test_once_gives_a_glance_the_weight_of_a_stare(study, add_path, tmp_path):
    add_path(study, "p", "a", (0, -90, 0), (1, -90, 0), (2, 90, 0), (11, 90, 0))

    def right(pixels):
        return np.tile(np.arange(64) >= 32, (32, 1))

    shares = [evaluate(study, right, variant=v).mean("right", "nss") for v in ("duration", "once")]
    assert shares == pytest.approx([0.8, 0], abs=0.02)


def test_the_pysaliency_variant_is_its_definitions_at_the_photos_own_pixels(photo_study):
    result = evaluate(photo_study, brightness, variant="pysaliency", sigma_px=6)
    scenes = {scene.name: scene for scene in scenes_of(photo_study)}
    pixels = {name: each.fixations().points.astype(int) for name, each in scenes.items()}
    for name, scene in scenes.items():
        guess, (x, y) = brightness(scene.medium.pixels(160)), pixels[name].T
        counts = np.zeros(guess.shape)
        np.add.at(counts, (y, x), 1)
        truth = ndimage.gaussian_filter(counts, 6) / len(x)
        others_x, others_y = np.concatenate([pixels[each] for each in scenes if each != name]).T
        ranks = stats.mannwhitneyu(
            *(guess.astype("f4")[at] for at in ((y, x), (others_y, others_x)))
        )
        expected = {
            "cc": np.corrcoef(guess.ravel(), truth.ravel())[0, 1],
            "sim": np.minimum(guess / guess.sum(), truth).sum(),
            "kl": stats.entropy(truth.ravel(), guess.ravel()),
            "nss": stats.zscore(guess, axis=None)[y, x].mean(),
            "shuffled_auc": ranks.statistic / len(x) / len(others_x),
        }
        found = result.scores["brightness"][name]
        assert {each: found[each] for each in expected} == pytest.approx(expected, abs=2e-3)


def test_condensed_fixations_give_the_same_map_across_the_seam(study, add_path):
    add_path(study, "p", "a", (0, 170, 0), (20, 190, 5))
    [scene] = scenes_of(study)
    few, whole = fixations_of(scene, "duration", 128), scene.fixations()
    assert len(few) < len(whole) / 5
    expected = whole.map(10.3, 128)
    assert few.map(10.3, 128) == pytest.approx(expected, abs=0.002 * float(expected.max()))


def test_models_that_were_scored_apart_join_as_if_scored_at_once(photo_study):
    def through_json(*models, **options):
        return Evaluation(**json.loads(json.dumps(vars(evaluate(photo_study, *models, **options)))))

    parts = [through_json(each, models_only=True) for each in (brightness, darkness)]
    assert list(parts[0].summary()["models"]) == ["brightness"]
    at_once = evaluate(photo_study, brightness, darkness)
    assert through_json().joined(parts).summary() == at_once.summary()


def test_workers_give_the_same_scores(photo_study, monkeypatch):
    alone = evaluate(photo_study, brightness).summary()
    monkeypatch.setattr(parallel, "WORTH_WORKERS_S", -1)
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    assert evaluate(photo_study, brightness).summary() == alone


@pytest.mark.parametrize(("level", "best"), [(0.5, "centre"), (0.7, "mean-map")])
def test_on_video_gains_are_over_the_prior_that_is_best_on_all_videos(level, best):
    def rows(*values):
        scores = ({"one_minus_chi2": each, "bits_over_uniform": 2 * each} for each in values)
        return dict(zip("ab", scores, strict=True))

    scores = {"mine": rows(0.8, 0.8), "centre": rows(0.6, 0.6), "mean-map": rows(0.55, level)}
    videos = {"videos": dict.fromkeys("ab", "clip"), "categories": dict.fromkeys("ab", "")}
    result = Evaluation(["clip"], {}, "", False, scores, **videos).settled(["a"])
    assert result.baselines == {"a": best}
    gain = 0.8 - scores[best]["a"]["one_minus_chi2"]
    assert result.scores["mine"]["a"]["information_gain"] == pytest.approx(2 * gain)
