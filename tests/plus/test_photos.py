"""photo-plus, and the salience that it gives the other models."""

import numpy as np
import pyarrow as pa
import pytest
import torch
from PIL import Image, ImageDraw
from pyarrow import compute, csv

from salscope.app import api
from salscope.model.attention.maps import peak_of
from salscope.model.predictors.plus.salience import SHIPPED_RUN
from salscope.model.predictors.video.plus import VideoPlus


def draw(path, size_px, discs, backdrop=(150, 160, 150)):
    image = Image.new("RGB", size_px, backdrop)
    for colour, centre_px in discs.items():
        ImageDraw.Draw(image).circle(centre_px, 22, colour, "black", 2)
    image.save(path)
    return api.Photo(path)


def real_study(shared_data, folder, names):
    rows = csv.read_csv(shared_data / "osie" / "fixations.csv.gz")
    rows = rows.filter(compute.is_in(rows["stimulus"].cast("string"), pa.array(names)))
    csv.write_csv(rows, table := folder / "fixations.csv")
    api.import_dataset(folder / "study", table, stimuli=shared_data / "osie" / "images")
    return api.Study(folder / "study")


@pytest.mark.parametrize(
    ("size_px", "centre_px"), [((400, 300), (90, 210)), ((200, 500), (150, 90))]
)
def test_default_finds_an_object_on_any_shape_at_the_asked_sigma(tmp_path, size_px, centre_px):
    photo, default = (
        draw(tmp_path / "a.png", size_px, {"red": centre_px}),
        api.load_model("default"),
    )
    narrow, wide = (
        default.predictor.predict(photo, api.Viewing(width_px=100, sigma_px=sigma_px)).map
        for sigma_px in (8, 40)
    )
    assert np.hypot(*np.subtract(peak_of(photo.surface, narrow), centre_px)) < 25
    assert narrow.max() > 2 * wide.max()


def test_training_further_learns_a_labs_own_taste(tmp_path):
    """Simulated viewers look only at the blue disc, and never at the red one."""
    rng, rows = np.random.default_rng(0), ["participant,stimulus,time_s,duration_s,x_px,y_px"]
    (images := tmp_path / "images").mkdir()
    for name in "abcde":
        red, blue = np.column_stack([rng.permutation([80, 240]), rng.integers(40, 200, 2)]).tolist()
        backdrop = tuple(rng.integers(120, 220, 3).tolist())
        photo = draw(images / f"{name}.png", (320, 240), {"red": red, "blue": blue}, backdrop)
        rows += [f"P{n},{name},0,1,{blue[0] + n},{blue[1]}" for n in range(2) if name != "e"]
    (table := tmp_path / "fixations.csv").write_text("\n".join(rows))
    api.import_dataset(tmp_path / "study", table, stimuli=images)
    settings = {"all_scenes": True, "validation_share": 0, "cycles": 3, "minutes": 0}
    run = api.train(tmp_path / "study", "photo-plus", tmp_path / "run", **settings)

    def share_at_blue(model):
        density = api.load_model(model).predictor.predict(photo, api.Viewing(width_px=32)).map
        return np.hsplit(density, 2)[blue[0] > 160].sum() / density.sum()

    assert share_at_blue("default") < 0.7 < 0.9 < share_at_blue(run.folder)


def test_only_photos_that_its_first_weights_never_saw_score_a_run(shared_data, tmp_path):
    names = sorted(path.stem for path in (shared_data / "osie" / "images").iterdir())
    seen, unseen = names[:2], names[5:12:6]
    with real_study(shared_data, tmp_path, seen + unseen) as study:
        scores = api.evaluate(study, "default", "photo-plus", folds=2, minutes=1e-6)
    for model in ("default", "photo-plus"):
        assert sorted(scores.scores[model]) == unseen
    assert scores.mean("default", "cc") > 0.75 > 0.55 > scores.mean("centre", "cc")
    assert len(api.Run(SHIPPED_RUN).trained_on) == 500


def test_weights_of_format_1_are_the_case_without_salience():
    old = {n: w for n, w in VideoPlus().state_dict().items() if not n.startswith("salien")}
    model = VideoPlus()
    assert model.salient.weight.any()
    model.load_state_dict(old)
    assert not model.salient.weight.any()
    assert torch.equal(model.looks, old["looks"])
    with pytest.raises(RuntimeError, match="mix"):
        model.load_state_dict({name: each for name, each in old.items() if name != "mix"})
