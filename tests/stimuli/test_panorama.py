import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from salscope.capture.errors import SalScopeError
from salscope.capture.stimuli.copies import anonymous_copy, fitted
from salscope.capture.stimuli.finding import find_media
from salscope.capture.stimuli.panorama import Panorama

Turn = Image.Transpose


def error(pixels, expected):
    return np.abs(pixels.astype(float) - np.asarray(expected)).mean()


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        *[(name, "RGB") for name in ("a.jpg", "A.JPEG", "a.png", "a.TIF", "a.webp")],
        *[(name, "RGB") for name in ("全景 é.jpg", "a[1].png", "a.b[x=1].jpg", "100%.png")],
        *[("a.png", mode) for mode in ("L", "LA", "RGBA", "P", "1")],
        ("a.jpg", "L"),
        ("a.jpg", "CMYK"),
        ("a.tiff", "CMYK"),
        ("a.tiff", "RGBA"),
        ("a.webp", "RGBA"),
    ],
)
def test_every_kind_of_file_gives_its_picture(tmp_path, scene, name, mode):
    image = scene.convert(mode)
    image.save(
        tmp_path / name, **({} if name.lower().endswith(("tif", "tiff")) else {"quality": 98})
    )
    [panorama] = find_media([tmp_path])
    assert panorama.size_px == (256, 128)
    assert error(panorama.pixels(256), image.convert("RGB")) < 3


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_16_bits_are_scaled_not_clipped(tmp_path, scene, name, mode):
    deep = np.asarray(scene.convert(mode)).astype(np.uint16) * 257
    cv2.imwrite(str(tmp_path / name), deep[..., ::-1] if mode == "RGB" else deep)
    assert error(Panorama(tmp_path / name).pixels(256), scene.convert(mode).convert("RGB")) < 1


def test_transparent_pixels_are_gray(tmp_path):
    Image.new("RGBA", (64, 32), (255, 0, 0, 0)).save(tmp_path / "a.png")
    assert (Panorama(tmp_path / "a.png").pixels(32) == 128).all()


@pytest.mark.parametrize("width_px", [16, 100, 250, 256, 300, 1000, 2048])
@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_scaling_keeps_every_direction_in_place(tmp_path, width_px, name):
    y, x = np.mgrid[:500, :1000] + 0.5
    spot = 255 * np.exp(-((x - 700) ** 2 + (y - 200) ** 2) / (2 * 50**2))
    Image.fromarray(spot.round().astype(np.uint8)).save(tmp_path / name, quality=100)
    pixels = Panorama(tmp_path / name).pixels(width_px)[..., 0].astype(float)
    assert pixels.shape == (width_px // 2, width_px)
    centre = [np.average(axis + 0.5, weights=pixels) for axis in np.indices(pixels.shape)]
    assert centre == pytest.approx([0.2 * width_px, 0.7 * width_px], abs=0.2)


@pytest.mark.parametrize("width_px", [64, 256, 600])
def test_a_constant_image_has_no_dark_edge(tmp_path, width_px):
    Image.new("RGB", (256, 128), (200, 100, 50)).save(tmp_path / "a.png")
    assert (Panorama(tmp_path / "a.png").pixels(width_px) == (200, 100, 50)).all()


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    list(
        enumerate(
            [
                Turn.FLIP_LEFT_RIGHT,
                Turn.ROTATE_180,
                Turn.FLIP_TOP_BOTTOM,
                Turn.TRANSPOSE,
                Turn.ROTATE_90,
                Turn.TRANSVERSE,
                Turn.ROTATE_270,
            ],
            start=2,
        )
    ),
)
def test_exif_orientation_is_undone(tmp_path, scene, name, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    scene.transpose(stored).save(tmp_path / name, exif=exif)
    panorama = Panorama(tmp_path / name)
    assert panorama.size_px == (256, 128)
    assert error(panorama.pixels(128), scene.resize((128, 64))) < 5


@pytest.mark.parametrize("elements", [False, True])
@pytest.mark.parametrize("stored_px", [(200, 50), (400, 100)])  # the second was resized later
def test_a_gpano_crop_covers_its_part_of_the_sphere(tmp_path, gpano, elements, stored_px):
    xmp = gpano((400, 200), (200, 50), 100, 75, elements)
    Image.new("RGB", stored_px, "white").save(tmp_path / "a.jpg", xmp=xmp)
    panorama = Panorama(tmp_path / "a.jpg")
    expected = np.full((360, 720, 3), 128)
    expected[180 - 45 : 180 + 45, 360 - 180 : 360 + 180] = 255  # ±22.5° by ±90°
    assert (panorama.pixels(720) == expected).all()
    assert panorama.size_px == (2 * stored_px[0], 4 * stored_px[1])


def test_a_crop_may_cross_the_seam_and_be_2_to_1(tmp_path, gpano):
    xmp = gpano((400, 200), (200, 100), 300, 0)
    Image.new("RGB", (200, 100), "white").save(tmp_path / "a.jpg", xmp=xmp)
    top_row = Panorama(tmp_path / "a.jpg").pixels(400)[0, :, 0]
    assert top_row.tolist() == [255] * 100 + [128] * 200 + [255] * 100


def test_xmp_without_gpano_is_a_whole_sphere(tmp_path, scene):
    scene.save(tmp_path / "a.jpg", quality=98, xmp=b"<x:xmpmeta>edited</x:xmpmeta>")
    assert error(Panorama(tmp_path / "a.jpg").pixels(256), scene) < 3


def test_a_square_with_twin_halves_is_stereo_with_the_left_eye_on_top(tmp_path, scene):
    left, right = np.asarray(scene), np.roll(scene, 2, axis=1)
    Image.fromarray(np.vstack([left, right])).save(tmp_path / "a.png")
    panorama = Panorama(tmp_path / "a.png")
    assert panorama.is_stereo
    assert panorama.size_px == (256, 128)
    assert (panorama.pixels(256) == left).all()
    assert (panorama.pixels(256, "right") == right).all()


@pytest.mark.parametrize("size_px", [(200, 200), (320, 180), (400, 100), (1, 1000)])
def test_other_shapes_are_refused_with_the_choices(tmp_path, scene, gpano, size_px):
    scene.resize(size_px).save(tmp_path / "a.jpg", xmp=gpano((400, 200), (400, 200), 0, 0))
    with pytest.raises(SalScopeError, match=r"a\.jpg is \d+×\d+.*pad, stretch, top-bottom"):
        Panorama(tmp_path / "a.jpg").pixels(64)


def test_each_fit_puts_the_picture_where_it_says(tmp_path):
    quarters = np.kron([[10, 60], [200, 250]], np.ones((50, 200))).astype(np.uint8)
    Image.fromarray(quarters).save(tmp_path / "a.png")
    (out := tmp_path / "out").mkdir()

    def corners(fit, eye="left"):
        pixels = fitted(Panorama(tmp_path / "a.png"), fit, out).pixels(400, eye)
        return pixels[[10, 60, 190]][:, [20, 380], 0].tolist()

    assert corners("pad") == [[128, 128], [10, 60], [128, 128]]
    assert corners("stretch") == [[10, 60], [10, 60], [200, 250]]
    assert corners("top-bottom") == [[10, 60]] * 3
    assert corners("top-bottom", "right") == [[200, 250]] * 3
    assert corners("side-by-side") == [[10, 10], [10, 10], [200, 200]]
    assert corners("side-by-side", "right") == [[60, 60], [60, 60], [250, 250]]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.95])
def test_a_truncated_file_is_refused(tmp_path, scene, name, kept):
    scene.save(path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(SalScopeError, match=f"{name}: it is truncated"):
        _ = Panorama(path).fingerprint


def test_too_large_a_file_is_refused_from_its_header(tmp_path):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 60_000, 30_000, 8, 2, 0, 0, 0))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + bytes(9)))
    with pytest.raises(SalScopeError, match="60000×30000 pixels are over the limit, 32768×16384"):
        _ = Panorama(tmp_path / "a.png").size_px


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
@pytest.mark.parametrize("orientation", [1, 3])
def test_an_anonymous_copy_has_the_pixels_and_no_metadata(tmp_path, scene, name, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = orientation, "SECRET"
    extras = {"comment": "SECRET", "progressive": True} if name == "a.jpg" else {}
    scene.save(path := tmp_path / name, exif=exif, xmp=b"<x>SECRET</x>", **extras)
    path.write_bytes(path.read_bytes() + b"SECRET")
    (tmp_path / "out").mkdir()
    copy = Panorama(anonymous_copy(Panorama(path), tmp_path / "out", "b"))
    assert b"SECRET" not in copy.path.read_bytes()
    is_compressed_again = (name, orientation) == ("a.jpg", 3)
    assert error(copy.pixels(256), Panorama(path).pixels(256)) <= 2 * is_compressed_again
