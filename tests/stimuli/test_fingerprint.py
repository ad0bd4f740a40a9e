import io

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw

from salscope.capture.stimuli.clip import Clip
from salscope.capture.stimuli.finding import find_media
from salscope.capture.stimuli.fingerprint import Fingerprint

COPIES = [  # width, resampling, format, quality
    (1024, Image.Resampling.LANCZOS, "JPEG", 75),
    (1000, Image.Resampling.BICUBIC, "JPEG", 20),
    (512, Image.Resampling.NEAREST, "BMP", 0),
    (256, Image.Resampling.BILINEAR, "JPEG", 60),
    (666, Image.Resampling.BOX, "WEBP", 50),
]


def of(image):
    return Fingerprint.of(np.asarray(image))


def copies(image):
    for width, resampling, format, quality in COPIES:
        image.resize((width, width // 2), resampling).save(
            file := io.BytesIO(), format, quality=quality
        )
        yield of(Image.open(file))


def with_disc(backdrop, lon_deg):
    """Of 3° radius."""
    image = backdrop.resize((720, 360))
    ImageDraw.Draw(image).circle((2 * (lon_deg + 180), 170), 6, fill=(255, 20, 20))
    return image


def test_real_scenes_are_known_in_every_copy_and_never_confused(shared_data):
    panoramas = find_media(shared_data.glob("a*/images"))
    originals = [panorama.fingerprint for panorama in panoramas]
    assert len(originals) == 21
    for place, panorama in enumerate(panoramas):
        image = Image.open(panorama.path)
        for copy in copies(image):
            assert copy.find_in(originals) == place, panorama.name
            assert copy.find_in(each.summary() for each in originals) == place, panorama.name
        assert not of(with_disc(image, -50)).is_among([of(with_disc(image, 100))]), panorama.name


@pytest.mark.parametrize("backdrop", ["gray", "noise"])
def test_a_small_disc_tells_scenes_on_one_backdrop_apart(backdrop):
    cells = np.random.default_rng(0).integers(60, 200, (16, 32, 3), np.uint8)
    backdrop = Image.fromarray(cells) if backdrop == "noise" else Image.new("RGB", (2, 1), "gray")
    images = [with_disc(backdrop, lon_deg) for lon_deg in (-100, 0, 10, 45)]
    originals = [of(image) for image in images]
    for place, image in enumerate(images):
        assert {copy.find_in(originals) for copy in copies(image)} == {place}


def test_plain_colours_differ():
    red, blue = (of(Image.new("RGB", (64, 32), colour)) for colour in ("red", "blue"))
    assert red.is_among([blue, red])
    assert not red.is_among([blue])
    assert not red.is_among([])


def test_real_clips_are_known_when_cut_and_never_confused(shared_data, tmp_path):
    clips = find_media([shared_data / "video" / "clips"])[::3]
    originals = [clip.fingerprint for clip in clips]
    for place, clip in enumerate(clips):
        with av.open(tmp_path / "cut.mp4", "w") as movie:
            stream = movie.add_stream("h264", 15, options={"preset": "ultrafast"})
            stream.codec_context.width, stream.codec_context.height = 160, 96
            for frame in clip.frames(np.arange(1.04, clip.duration_s - 0.5, 1 / 15), (160, 96)):
                movie.mux(stream.encode(av.VideoFrame.from_ndarray(frame.pixels, "rgb24")))
            movie.mux(stream.encode())
        cut = Clip(tmp_path / "cut.mp4").fingerprint
        assert [at for at, each in enumerate(originals) if cut.is_among([each.summary()])] == [
            place
        ]
