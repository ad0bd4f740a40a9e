import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from salscope.capture.geometry.sphere import pixel_grid_deg, to_vectors
from salscope.model.predictors.plus import cells, encoding
from salscope.model.predictors.plus.backbone import FILE, fetch_backbone
from salscope.model.predictors.plus.dino import load_dino


@pytest.fixture
def offline(tmp_path):
    """The environment of a computer with neither the backbone nor a network."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    return {**kept, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}


def is_here(environment):
    code = (
        "import sys; from salscope.model.predictors.plus.backbone import backbone_is_here;"
        "print(backbone_is_here(), 'torch' in sys.modules)"
    )
    answer = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    return {"True False": True, "False False": False}[answer.strip()]


def test_the_forward_pass_gives_what_transformers_gives():
    """The figures are from Dinov2Model of transformers 5.27.1."""
    y, x = np.mgrid[:224, :224]
    image = np.stack([x, y, 255 * (np.hypot(x - 150, y - 70) < 30)], axis=-1).astype(np.uint8)
    attention, features, _ = load_dino(torch.device("cpu"))(torch.tensor(image[None]))
    assert attention[0, 0, 4, 8:12].tolist() == pytest.approx(
        [1.0436, 2.2149, 1.3038, 1.6483], abs=2e-3
    )
    assert features[0, :4, 4, 10].tolist() == pytest.approx(
        [-0.1827, 2.9635, 1.0763, -4.2621], abs=2e-3
    )


def test_views_join_into_the_sphere_that_they_were_cut_from():
    directions = (to_vectors(pixel_grid_deg(encoding.PANORAMA_PX)) * 127 + 127.5).astype(np.uint8)
    views = torch.tensor(encoding.views_of(directions)).permute(0, 3, 1, 2).float()
    assert ((encoding.joined(views).T - 127) / 127 - cells.VECTORS).abs().max() < 0.01


def test_offline_it_says_so_and_takes_the_backbone_from_a_folder(
    salscope, offline, write_panoramas, tmp_path
):
    predict = [
        "predict",
        "default",
        write_panoramas(tmp_path / "in", "a"),
        "--out",
        tmp_path / "out",
    ]
    assert not is_here(offline)
    assert "salscope backbone FOLDER" in salscope(*predict, env=offline, fails=True).stderr
    assert not (tmp_path / "out").exists()

    salscope("backbone", fetch_backbone().parent, env=offline)
    assert is_here(offline)
    salscope(*predict, "--viewers", 3, env=offline)
    assert np.load(tmp_path / "out" / "a.npy").shape == (512, 1024)
    assert (tmp_path / "out" / "a.scanpaths.csv").is_file()


def test_a_folder_without_the_right_weights_is_refused(salscope, offline, tmp_path):
    def refusal():
        return salscope("backbone", tmp_path, env=offline, fails=True).stderr

    assert f"holds no {FILE}" in refusal()
    (tmp_path / FILE).write_bytes(b"not weights")
    assert "no whole copy" in refusal()
    save_file({"layernorm.weight": np.ones(384, np.float32)}, tmp_path / FILE)
    assert "another model's weights" in refusal()
    assert not is_here(offline)
