"""No file in a folder of stimuli is passed over without a word."""

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from salscope.app import api
from salscope.capture.errors import SalScopeError
from salscope.capture.stimuli.finding import find_media
from salscope.capture.stimuli.photo import Photo


def save(image, path, **options):
    if path.suffix.lower() in (".heic", ".heif"):
        pillow_heif.from_pillow(image).save(path, quality=90, **options)
    else:
        image.save(path, quality=90, **options)


@pytest.mark.parametrize(
    "name", ["a.jfif", "a.jpe", "a.avif", "a.HEIC", "全景.heif", "a.MTS", "a.m2ts", "a.ts", "a.3gp"]
)
def test_what_cameras_and_browsers_save_is_read(tmp_path, scene, write_clip, messages, name):
    is_video = name.lower().endswith(("ts", "gp"))
    write_clip(tmp_path / name, scene) if is_video else save(scene, tmp_path / name)
    (medium,) = find_media([tmp_path], "flat")
    medium.check()
    assert np.abs(medium.pixels(256, time_s=0.2) - np.asarray(scene, int)).mean() < 5
    assert not messages


@pytest.mark.parametrize("name", ["a.avif", "a.heic"])
@pytest.mark.parametrize(
    ("orientation", "stored"), [(6, Image.Transpose.ROTATE_90), (5, Image.Transpose.TRANSPOSE)]
)
def test_heif_is_turned_once(tmp_path, scene, name, orientation, stored):
    exif, image = Image.Exif(), scene.transpose(stored)
    exif[0x0112] = orientation
    save(image, tmp_path / name, exif=exif.tobytes())
    assert np.abs(Photo(tmp_path / name).pixels(256) - np.asarray(scene, int)).mean() < 5


@pytest.mark.parametrize("name", ["a.avif", "a.heic"])
@pytest.mark.parametrize("kept", [0.02, 0.6, 0.95])
def test_a_truncated_heif_is_refused(tmp_path, scene, name, kept):
    save(scene, path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(SalScopeError, match=f"Cannot read the image .*{name}"):
        Photo(path).check()


@pytest.fixture
def mixed(tmp_path, write_panoramas, write_clip, scene):
    folder = write_panoramas(tmp_path / "mixed", ["a", "unseen", ".hidden"])
    write_clip(folder / "more" / "b.mp4", scene.resize((64, 48)))
    for name in ("c.gif", "notes.txt", "more/d.insv", "more/e", "Thumbs.db", "._a.png"):
        (folder / name).write_text("?")
    (folder / "more" / "b.clip.json").write_text("{}")
    return folder


def test_the_other_files_are_named(mixed, messages):
    assert [each.name for each in find_media([mixed], "flat")] == ["a", "b", "unseen"]
    assert [each.split(": ")[1] for each in messages] == [
        ".hidden.png, c.gif, d.insv, e, notes.txt."
    ]


def test_a_script_that_does_not_listen_is_told_too(mixed, caplog):
    find_media([mixed], "flat")
    assert "c.gif" in caplog.text


def test_a_folder_of_nothing_else_names_them_too(tmp_path):
    for number in range(103):
        (tmp_path / f"{number}.exr").touch()
    with pytest.raises(SalScopeError, match=r"no videos.* 0\.exr, .* 3 more \(3 \.exr\)"):
        find_media([tmp_path])


def test_an_import_names_them_and_the_stimuli_that_nobody_saw(tmp_path, mixed, messages):
    rows = "".join(f"P,a,{n / 10},60,20\n" for n in range(20))
    (tmp_path / "head.csv").write_text(f"participant,stimulus,time_s,lon_deg,lat_deg\n{rows}")
    api.import_dataset(tmp_path / "study", tmp_path / "head.csv", stimuli=mixed)
    assert ".hidden.png, c.gif, d.insv, e, notes.txt." in "".join(messages)
    assert "no trial shows them: b.mp4, unseen.png." in "".join(messages)
