import pytest
from PIL import Image

from salscope.capture.errors import SalScopeError
from salscope.capture.reporting import listening
from salscope.capture.study.catalogue import add_images, new_study
from salscope.capture.study.store import Study


def test_every_sixth_of_each_category_is_held_out_but_no_practice_image(tmp_path, write_panoramas):
    for category in ("city", "nature", "practice"):
        write_panoramas(tmp_path / "images" / category, [f"{category}{n}" for n in range(12)], 32)
    with new_study(tmp_path / "study", tmp_path / "images") as study:
        held_out = sorted(each.category for each in study.stimuli() if each.split == "test")
    assert held_out == ["city", "city", "nature", "nature"]


def test_duplicates_are_listed_and_stay_on_one_side(study, tmp_path):
    for each in study.stimuli():
        Image.open(each.path).resize((200, 100)).save(tmp_path / f"{each.name}-copy.jpg")
    messages = []
    with listening(lambda event, fields: messages.append(fields.get("text", ""))):
        add_images(study, *tmp_path.glob("*.jpg"))
    sides = {each.name: each.split for each in study.stimuli()}
    assert "test" in sides.values()
    for name in "abc":
        assert f"{name}-copy shows the same picture as {name}." in "".join(messages)
        assert sides[f"{name}-copy"] == sides[name]


def test_all_faults_are_named_at_once_and_nothing_is_added(study, tmp_path, write_panoramas, scene):
    folder = write_panoramas(tmp_path / "more", ["sound", "cut"])
    (folder / "cut.png").write_bytes((folder / "cut.png").read_bytes()[:-500])
    (folder / "text.jpg").write_text("no image")
    scene.resize((160, 90)).save(folder / "wide.png")
    scene.save(folder / "A.png")
    with pytest.raises(SalScopeError) as fault:
        add_images(study, folder, projection="equirectangular")
    for words in ("cut.png: it is truncated", "text.jpg", "wide.png is 160×90", "stimulus named a"):
        assert words in str(fault.value)
    assert len(study.stimuli()) == len(list((study.folder / "stimuli").iterdir())) == 3


def test_the_command_line_offers_and_takes_a_fit(salscope, tmp_path, scene):
    scene.resize((400, 100)).save(tmp_path / "strip.png")
    new = ("new", tmp_path / "study", "--stimuli", tmp_path / "strip.png")
    assert "--fit pad" in salscope(*new, "--projection=equirectangular", fails=True).stderr
    assert not (tmp_path / "study").exists()
    salscope(*new, "--fit", "pad")
    with Study(tmp_path / "study") as study:
        assert [(each.width_px, each.height_px) for each in study.stimuli()] == [(400, 200)]
