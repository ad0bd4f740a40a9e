"""Colour profiles and HDR. What is expected comes from the standards' formulas."""

import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from salscope.app.exchange.video_copies import anonymous_video
from salscope.capture.playback.decoding import decode
from salscope.capture.stimuli.clip import Clip
from salscope.capture.stimuli.copies import anonymous_copy
from salscope.capture.stimuli.photo import Photo

COLOURS = np.array([(190, 40, 40), (60, 170, 80), (50, 70, 180), (110, 110, 110)])
# From linear RGB to XYZ, adapted to D50 as profiles are.
SRGB = [[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]]
P3 = [[0.5151, 0.2920, 0.1571], [0.2412, 0.6922, 0.0666], [-0.0011, 0.0419, 0.7841]]
ADOBE = [[0.6097, 0.2053, 0.1492], [0.3111, 0.6257, 0.0632], [0.0195, 0.0609, 0.7446]]
PRO_PHOTO = [[0.7977, 0.1352, 0.0313], [0.2880, 0.7119, 0.0001], [0, 0, 0.8249]]
BT_2020 = [[0.6735, 0.1657, 0.1250], [0.2790, 0.6753, 0.0456], [-0.0019, 0.0300, 0.7969]]
SRGB_LIGHT = ((COLOURS / 255 + 0.055) / 1.055) ** 2.4
VIDEO_LIGHT = (COLOURS / 255) ** 2.4
PQ, HLG = 16, 18


def within(primaries, light):
    return light @ (np.linalg.inv(primaries) @ SRGB).T


def patches(signals):
    row = np.rint(np.asarray(signals) * 255).astype(np.uint8)[None]
    return row.repeat(32, axis=0).repeat(32, axis=1)


def read(pixels):
    return np.asarray(pixels)[16, 16::32, :3].astype(int)


def profile(primaries, gamma):
    """An ICC profile of three primaries, or else a gray one."""

    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(each * 65536) for each in values))

    white, curve = (
        xyz([0.9642, 1, 0.8249]),
        b"curv" + struct.pack(">IIHH", 0, 1, round(gamma * 256), 0),
    )
    tags = {b"wtpt": white} | ({} if primaries else {b"kTRC": curve})
    for name, column in zip((b"r", b"g", b"b"), np.transpose(primaries or []), strict=False):
        tags |= {name + b"XYZ": xyz(column), name + b"TRC": curve}
    table, data, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, content in tags.items():
        table += name + struct.pack(">II", start + len(data), len(content))
        data += content
    kind = b"mntr" + (b"RGB " if primaries else b"GRAY") + b"XYZ " + bytes(12) + b"acsp"
    header = struct.pack(">3I", start + len(data), 0, 0x02100000) + kind + bytes(28) + white[8:]
    return header.ljust(128, b"\0") + table + data


def save(pixels, path, **options):
    if path.suffix == ".heic":
        pillow_heif.from_pillow(Image.fromarray(pixels)).save(path, quality=95, **options)
    else:
        quality = {} if path.suffix == ".tif" else {"quality": 98}
        Image.fromarray(pixels).save(path, **quality, **options)
    return Photo(path)


def hdr(transfer, light):
    """The signal for BT.2020 light, of which 1 is the white of paper: 203 cd/m²."""
    if transfer == PQ:
        power = (light * 0.0203) ** 0.15930176
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    shown = light * 0.203
    scene = shown * (shown @ [0.2627, 0.678, 0.0593])[:, None] ** (-0.2 / 1.2)
    upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


@pytest.mark.parametrize(
    ("name", "primaries", "gamma"),
    [
        *[(f"a.{end}", P3, 2.2) for end in ("jpg", "png", "tif", "webp", "avif", "heic")],
        ("a.jpg", ADOBE, 2.2),
        ("a.png", PRO_PHOTO, 1.8),
    ],
)
def test_a_profile_is_applied_also_in_exports(tmp_path, name, primaries, gamma):
    pixels = patches(within(primaries, SRGB_LIGHT) ** (1 / gamma))
    photo = save(pixels, tmp_path / name, icc_profile=profile(primaries, gamma))
    assert np.abs(read(pixels) - COLOURS).max() > 12
    for shown in (photo.pixels(128), Image.open(anonymous_copy(photo, tmp_path, "b"))):
        assert np.abs(read(shown) - COLOURS).max() <= 5


def test_a_gray_profile_is_applied(tmp_path):
    photo = save(np.full((32, 32), 55, np.uint8), tmp_path / "a.png", icc_profile=profile(None, 1))
    assert np.abs(read(photo.pixels(32)) - 128).max() <= 1


@pytest.mark.parametrize("is_damaged", [False, True])
def test_an_srgb_or_damaged_profile_changes_no_pixel(tmp_path, scene, is_damaged):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo = save(
        np.array(scene), tmp_path / "a.jpg", icc_profile=srgb[: 50 if is_damaged else None]
    )
    plain = save(np.array(scene), tmp_path / "plain.jpg").pixels(256)
    assert (photo.pixels(256) == plain).all()
    assert (Photo(anonymous_copy(photo, tmp_path, "b")).pixels(256) == plain).all()


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_hdr_keeps_its_colours_and_its_highlights(tmp_path, write_clip, transfer):
    highlights = np.outer([1, 2, 4], [1, 1, 1])
    pixels = patches(hdr(transfer, np.vstack([within(BT_2020, VIDEO_LIGHT), highlights])))
    tags = {"color_primaries": 9, "color_trc": transfer, "colorspace": 9}
    clip = Clip(write_clip(tmp_path / "a.mp4", pixels, pix_fmt="yuv420p10le", **tags))
    copy = Clip(anonymous_video(clip, tmp_path, "b"))
    still = save(pixels, tmp_path / "a.heic", color_primaries=9, transfer_characteristics=transfer)
    played = next(decode(clip, 4096)).arrays[0]
    for shown in map(read, (clip.pixels(224), copy.pixels(224), played, still.pixels(224))):
        assert np.abs(shown[:4] - COLOURS).max() <= 14
        assert shown[4].min() > 215
        assert np.diff(shown[4:, 1]).min() >= 5


def test_a_wide_gamut_video_is_brought_to_srgb(tmp_path, write_clip):
    pixels = patches(within(P3, VIDEO_LIGHT) ** (1 / 2.4))
    clip = Clip(write_clip(tmp_path / "a.mp4", pixels, color_primaries=12, color_trc=1))
    assert np.abs(read(pixels) - COLOURS).max() > 15
    assert np.abs(read(clip.pixels(128)) - COLOURS).max() <= 8
