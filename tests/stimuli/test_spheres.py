"""Spheres that are tilted, and 2:1 pictures that are none."""

import struct

import numpy as np
import pytest
from OpenGL import GL
from PIL import Image
from scipy.spatial.transform import Rotation

from salscope.app import api
from salscope.capture.errors import SalScopeError
from salscope.capture.render.camera import Camera
from salscope.capture.render.context import current_context
from salscope.capture.render.placement import Placement
from salscope.capture.render.renderer import Renderer
from salscope.capture.render.textures import Texture
from salscope.capture.stimuli.copies import anonymous_copy
from salscope.capture.stimuli.finding import find_media
from salscope.capture.stimuli.layout import Layout
from salscope.capture.stimuli.lookalikes import Look, look_of
from salscope.capture.stimuli.panorama import Panorama
from salscope.capture.study.catalogue import add_images, new_study

# Directions are east, north and up, as in Google's Photo Sphere specification.
LON, LAT = np.radians(np.meshgrid(np.arange(-179.5, 180), np.arange(89.5, -90, -1)))
RAYS = np.stack([np.cos(LAT) * np.sin(LON), np.cos(LAT) * np.cos(LON), np.sin(LAT)], axis=-1)


def world(rays):
    """A scene in which each direction has a colour of its own."""
    return np.rint(128 + rays * [60, 100, 100]).astype(np.uint8)


LEVEL = world(RAYS)


def error(pixels, expected=LEVEL):
    return np.abs(pixels.astype(float) - expected).mean()


def tilted(pitch_deg, roll_deg):
    return world(RAYS @ Rotation.from_euler("XY", [pitch_deg, roll_deg], True).as_matrix().T)


def pose_tags(pitch_deg, roll_deg):
    pose = f'GPano:PosePitchDegrees="{pitch_deg:+}" GPano:PoseRollDegrees="{roll_deg}"'
    return f'<rdf:Description GPano:PoseHeadingDegrees="70" {pose}/>'.encode()


def vr180(whole=LEVEL, parallax_px=3):
    width = whole.shape[1]
    eyes = (whole, np.roll(whole, -parallax_px, axis=1))
    return np.hstack([eye[:, width // 4 : 3 * width // 4] for eye in eyes])


def fisheyes(lens_deg, back=-1):
    down, across = (np.indices((180, 180)) - 89.5) / 90
    radius = np.hypot(across, down)[..., None]
    angle = radius * np.radians(lens_deg / 2)
    sideways = np.stack([across, 0 * down, -down], axis=-1) / radius
    front = np.sin(angle) * sideways + np.cos(angle) * [0, 1, 0]
    return np.hstack([world(front * [side, side, 1]) * (radius < 1) for side in (1, back)])


def with_pose(path, pitch_deg, roll_deg):
    """Put Spherical Video 2's boxes into an MP4 whose index comes last."""

    def box(name, content):
        return struct.pack(">I4s", 8 + len(content), name) + content

    pose = box(b"prhd", struct.pack(">4i", 0, 0, pitch_deg << 16, roll_deg << 16))
    tags = box(b"sv3d", box(b"svhd", bytes(5)) + box(b"proj", pose + box(b"equi", bytes(20))))
    data = bytearray(path.read_bytes())
    at = data.rindex(b"moov")
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        at = data.index(name, at)
        struct.pack_into(">I", data, at - 4, int.from_bytes(data[at - 4 : at]) + len(tags))
    at = data.index(b"avcC", at) - 4
    path.write_bytes(data[:at] + tags + data[at:])
    return path


@pytest.fixture(params=["a.png", "a.mp4"])
def joined(request, tmp_path, write_clip):
    """A picture as a still or as a video, once it has joined a study as a sphere."""

    def join(pixels, fit=None):
        path = tmp_path / request.param
        write_clip(path, pixels) if path.suffix == ".mp4" else Image.fromarray(pixels).save(path)
        with new_study(tmp_path / "study", path, fit=fit, projection="equirectangular") as study:
            return study.stimuli()[0].medium

    return join


@pytest.mark.parametrize("pose_deg", [(20, 10), (-35, 0), (0, -8.5), (5, 180), (90, 45)])
def test_a_tilted_panorama_is_level_wherever_it_goes(tmp_path, pose_deg):
    path = tmp_path / "a.jpg"
    Image.fromarray(tilted(*pose_deg)).save(path, quality=95, xmp=pose_tags(*pose_deg))
    with new_study(tmp_path / "study", path) as study:
        assert add_images(study, path) == []
        stored = study.stimuli()[0].medium
    for number, panorama in enumerate((Panorama(path), stored)):
        assert error(panorama.pixels(360)) < 1.5
        assert error(np.array(Image.open(anonymous_copy(panorama, tmp_path, f"b{number}")))) < 1.5


def test_a_tilted_part_of_the_sphere_moves_with_its_centre(tmp_path, gpano):
    xmp = gpano((360, 180), (40, 20), 160, 80) + pose_tags(30, 0)
    Image.new("RGB", (40, 20), "white").save(tmp_path / "a.jpg", xmp=xmp)
    column = Panorama(tmp_path / "a.jpg").pixels(360)[:, 180, 0]
    assert np.flatnonzero(column > 200).tolist() == list(range(50, 70))


def test_a_panorama_that_joined_a_study_tilted_stays_as_people_saw_it(tmp_path, monkeypatch):
    Image.fromarray(tilted(20, 10)).save(path := tmp_path / "a.jpg", xmp=pose_tags(20, 10))
    with monkeypatch.context() as patch:
        patch.setattr(Layout, "tilted", lambda layout, *_: layout)  # as in 0.3.0
        new_study(tmp_path / "study", path).close()
    with api.Study(tmp_path / "study") as study:
        assert add_images(study, path) == []
        (stimulus,) = study.stimuli()
        assert error(stimulus.medium.pixels(360), tilted(20, 10)) < 2
        assert stimulus.medium.fingerprint == stimulus.fingerprint


@pytest.mark.parametrize("pose_deg", [(20, 10), (-15, -40)])
def test_a_tilted_video_is_level(tmp_path, write_clip, pose_deg):
    path = with_pose(write_clip(tmp_path / "a.mp4", tilted(*pose_deg)), *pose_deg)
    with new_study(tmp_path / "study", path) as study:
        assert error(study.stimuli()[0].medium.pixels(360)) < 2.5


@pytest.mark.parametrize("fit", [None, "side-by-side"])
def test_vr180_is_the_front_half_in_stereo(joined, messages, fit):
    medium = joined(vr180(), fit)
    assert error(medium.pixels(360)[:, 90:270], LEVEL[:, 90:270]) < 2
    assert error(medium.pixels(360, "right")[:, 90:267], LEVEL[:, 93:270]) < 2
    assert (medium.pixels(360)[:, :89] == 128).all()
    assert "taken as VR180" in messages[0]


def test_stretch_overrules_the_content(joined):
    assert error(joined(vr180(), "stretch").pixels(360), vr180()) < 2


def test_a_sphere_that_repeats_itself_stays_one(joined):
    pixels = np.tile(LEVEL[:, ::2], (1, 2, 1))
    assert error(joined(pixels).pixels(360), pixels) < 2


def test_twin_halves_whose_seam_proves_nothing_get_a_warning(joined, messages):
    pixels = vr180(parallax_px=0)
    pixels[:, [60, 240]] = 0, 0, 0
    pixels[:, 61:70] = pixels[:, 241:250] = 255
    assert error(joined(pixels).pixels(360), pixels) < 3
    assert "its halves are alike" in messages[0]


@pytest.mark.parametrize("lens_deg", [180, 190, 205])
def test_dual_fisheye_is_unwrapped_at_the_angle_that_its_overlap_shows(joined, messages, lens_deg):
    medium = joined(fisheyes(lens_deg))
    assert error(medium.pixels(360)) < 2.5
    assert "two fisheye lenses of" in messages[0]


def test_circles_that_do_not_join_are_refused_with_the_cause(joined):
    with pytest.raises(SalScopeError, match=r"two fisheye circles.*equirectangular"):
        joined(fisheyes(180, back=1))


def test_lenses_on_their_sides_are_not_taken_for_upright():
    skies = np.hsplit(fisheyes(200), 2)
    assert look_of(np.hstack(skies)).lens_deg == pytest.approx(200, abs=1)
    assert look_of(np.hstack([np.rot90(skies[0]), np.rot90(skies[1], -1)])) == Look("circles")


@pytest.mark.parametrize("is_tilted", [False, True])
def test_importing_again_knows_the_original_of_a_copy(tmp_path, is_tilted):
    (images := tmp_path / "images").mkdir()
    pixels, xmp = (tilted(20, 10), pose_tags(20, 10)) if is_tilted else (vr180(), b"")
    Image.fromarray(pixels).save(images / "a.jpg", xmp=xmp)
    for person in "AB":
        rows = "".join(f"{person},a,{n / 10},60,20\n" for n in range(20))
        (table := tmp_path / f"{person}.csv").write_text(
            f"participant,stimulus,time_s,lon_deg,lat_deg\n{rows}"
        )
        api.import_dataset(tmp_path / "study", table, stimuli=images)
    with api.Study(tmp_path / "study") as study:
        assert (len(study.stimuli()), len(study.trials())) == (1, 2)


@pytest.mark.parametrize(
    ("pixels", "layout"),
    [(tilted(20, 10), Layout(pitch_deg=20, roll_deg=10)), (fisheyes(200), Layout(lens_deg=200))],
    ids=["tilted", "dual fisheye"],
)
def test_the_headset_levels_and_unwraps_a_video(qapp, pixels, layout):
    with current_context():
        target = Texture(np.zeros((32, 32, 3), np.uint8))
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, target.id, 0)
        GL.glViewport(0, 0, 32, 32)
        camera = Camera(Rotation.from_euler("y", 80, True).as_matrix(), (-1, -1, 1, 1))
        renderer, views = Renderer(), []
        for picture, placement in ((pixels, Placement(layout)), (LEVEL, Placement())):
            renderer.draw(camera, Texture(picture), placement=placement)
            data = GL.glReadPixels(0, 0, 32, 32, GL.GL_RGB, GL.GL_UNSIGNED_BYTE)
            views.append(np.frombuffer(data, np.uint8))
    assert views[1].std() > 20
    assert error(*views) < 1


def test_the_halves_of_a_gradient_are_no_two_eyes():
    ramp = np.tile(np.linspace(0, 255, 512).astype(np.uint8)[:, None], (256, 1, 3))
    assert look_of(ramp).kind == "sphere"


def test_real_spheres_are_told_from_vr180_made_of_them(shared_data):
    folders = [shared_data / name / "images" for name in ("avtrack360", "abreu2017", "ceap360vr")]
    pictures = [each.pixels(512) for place in folders for each in find_media([place])]
    for path in [*shared_data.glob("video360/mono*"), *shared_data.glob("nasrabadi360/clips/*")]:
        assert look_of(api.Clip(path).pixels(512)).kind == "sphere"
    assert {look_of(each).kind for each in pictures} == {"sphere"}
    assert {look_of(vr180(each)).kind for each in pictures} <= {"vr180", "twins"}
