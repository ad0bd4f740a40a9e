"""Players and sound under the trial machine, on a clock that the test turns."""

import json
from threading import Semaphore

import av
import numpy as np
import pytest
from OpenGL import GL

from salscope.app import api
from salscope.capture.playback import players
from salscope.capture.playback.decoding import decode
from salscope.capture.playback.planes import Planes, planes_of
from salscope.capture.playback.players import VideoPlayer
from salscope.capture.playback.sound import Sound
from salscope.capture.playback.soundtrack import Soundtrack
from salscope.capture.render.context import current_context
from salscope.capture.render.renderer import Renderer
from salscope.capture.render.textures import PlaneTextures, Texture
from salscope.capture.session import display
from salscope.capture.stimuli.clip import Clip

from .driver import outcomes, wait_until
from .sitting import PERIOD_S, sitting
from .videos import BLUE, colour_of, number_in, ramp, time_in, tone_from, write_video


@pytest.fixture
def video_study(make_study, tmp_path):
    def make(seconds, name="video.mkv", **video):
        write_video(tmp_path / "images" / name, seconds, **video)
        return make_study("", "equirectangular")

    return make


@pytest.fixture
def drawn(qapp):
    """The pixels that the renderer makes of a picture."""
    with current_context():
        renderer = Renderer()

        def draw(picture):
            width, height = picture.size_px
            target = Texture(np.zeros((height, width, 3), np.uint8))
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
            GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, target.id, 0)
            GL.glViewport(0, 0, width, height)
            renderer.draw(None, PlaneTextures(picture, wraps=False))
            data = GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
            return np.frombuffer(data, np.uint8).reshape(height, width, 4)[::-1, :, :3].astype(int)

        yield draw


@pytest.mark.parametrize(
    ("pixel_format", "matrix", "full_range", "from_gpu"),
    [
        ("yuv420p", "ITU709", False, "nv12"),
        ("yuv420p", "ITU601", True, "nv12"),
        ("yuv444p", "ITU601", False, "gbrp"),
        ("yuv420p10le", "BT2020", False, "p010le"),
        ("yuv422p10le", "ITU709", True, "p010le"),
    ],
)
def test_the_shader_gives_the_files_colours(
    drawn, tmp_path, pixel_format, matrix, full_range, from_gpu
):
    colours = {"pixel_format": pixel_format, "matrix": matrix, "full_range": full_range}
    path = write_video(tmp_path / "a.mp4", 1, size_px=(202, 100), blue=BLUE, **colours)
    with av.open(path) as container:
        coded = list(container.decode(video=0))[29]
    as_a_gpu_gives_it = planes_of(coded.reformat(format=from_gpu), 29)
    for picture in (list(decode(Clip(path), 4096))[29], as_a_gpu_gives_it):
        pixels = drawn(picture)
        assert np.abs(pixels[:40] - (*colour_of(29), BLUE[0])).max() <= 3
        assert np.abs(pixels[60:] - (*colour_of(29), BLUE[1])).max() <= 3


def test_a_picture_goes_up_in_slices_and_arrives_whole(drawn, monkeypatch):
    pixels = np.random.default_rng(0).integers(0, 256, (50, 100, 3), np.uint8)
    monkeypatch.setattr("salscope.capture.render.textures.SLICE_BYTES", 7 * 300 + 10)
    textures = PlaneTextures(Planes([pixels]), mipmaps=True, empty=True)
    assert sum(textures.fill_in_slices(Planes([pixels]))) == 7  # between eight slices of 7 rows
    GL.glBindTexture(GL.GL_TEXTURE_2D, textures.textures[0].id)
    held, least = (
        np.frombuffer(GL.glGetTexImage(GL.GL_TEXTURE_2D, n, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE), "u1")
        for n in (0, 3)
    )
    assert (held.reshape(50, 100, 4)[..., :3] == pixels).all()
    assert least.reshape(-1, 4)[:, :3].mean() == pytest.approx(127.5, abs=8)


def test_real_files_look_as_they_do_in_the_analysis(drawn, shared_data):
    for path in (shared_data / "video360").glob("*.mp4"):
        picture, (frame,) = next(decode(Clip(path), 4096)), Clip(path).frames([0])
        assert np.abs(drawn(picture) - frame.pixels).mean() < 2


def test_a_slow_decoder_is_never_waited_for_and_its_late_frames_are_stored(
    video_study, monkeypatch
):
    allowed, study = Semaphore(30), video_study(3)

    def rationed(*arguments):
        for frame in decode(*arguments):
            allowed.acquire()
            yield frame

    monkeypatch.setattr(players, "decode", rationed)
    monkeypatch.setattr(players, "AHEAD_FRAMES", (24, 24))
    with sitting(study, make_player=lambda clip: VideoPlayer(clip, 4096)) as person:
        person.press()
        frames = person.machine.presenter.slide.player._frames
        person.frames(50)
        wait_until(lambda: frames.ready[-1].number == 29)
        person.frames(100)  # the decoder is stuck after one second, until 1.5 s
        assert person.machine.presenter.slide.player.picture.number == 29
        allowed.release(100)
        for _ in range(151):
            frames.fill()
            person.frames()
        assert "The video is late" in person.status()["alarm"]
    (trial,) = study.trials()
    assert (trial.status, trial.details["duration_s"]) == ("complete", pytest.approx(3))
    assert study.samples(trial.id, "frames")["frame"].tolist() == [*range(30), *range(45, 90)]
    assert trial.details["late_frames"] == 15
    head = study.trace(trial)
    assert head.time_s[140] < 1.001 < head.time_s[160]  # in the time of the frame that was on show


def test_a_decoder_stays_a_fixed_way_ahead(tmp_path):
    player = VideoPlayer(Clip(write_video(tmp_path / "a.mp4", 8)), 4096)
    for position_s in (0, 0.5, 1):
        player.advance(position_s)
        player._frames.fill()
        assert len(player._frames.ready) == players.AHEAD_FRAMES[1]
    player.close()


class Card:
    """Stands for a speaker. Its clock runs 2% fast, and its sound takes 0.15 s to come out."""

    rate_hz, source, has_failed = 32_000, None, False

    def __init__(self):
        self.times_s, self.blocks, self.heard_s = [], [], 500.15

    def play_until(self, now_s, sound):
        while self.heard_s < now_s + 0.15:
            out = np.zeros((512, 2), np.float32)
            sound.blocks.fill()
            if self.source:
                self.source(out, self.heard_s, False)
            self.times_s.append(self.heard_s + np.arange(512) / self.rate_hz / 1.02)
            self.blocks.append(out)
            self.heard_s += 512 / self.rate_hz / 1.02


def listen(study, turns=lambda step: (0, 0)):
    card, sounds = Card(), []

    def make_player(clip):
        sounds.append(Sound(Soundtrack.of(clip), card))
        return VideoPlayer(clip, 4096, sounds[-1], real_time=False)

    with sitting(study, make_player=make_player) as person:
        person.press()
        for step in range(2000):
            card.play_until(person.time_s + PERIOD_S, sounds[-1])
            if person.frames(facing=turns(step)) == "end":
                break
    return np.concatenate(card.times_s), np.concatenate(card.blocks)


@pytest.mark.parametrize("from_s", [0, 0.5])
def test_frames_follow_the_sound_though_its_clock_drifts(video_study, from_s):
    study = video_study(6, sound=ramp(4, from_s), sound_from_s=from_s)
    times_s, samples = listen(study)
    (trial,) = study.trials()
    frames = study.samples(trial.id, "frames")
    heard_s = time_in(samples)[
        times_s.searchsorted(trial.details["onset_monotonic_s"] + frames["time_s"])
    ]
    assert np.count_nonzero(~np.isnan(heard_s)) >= 118
    assert np.nanmax(np.abs(heard_s - frames["video_s"])) < 0.012
    assert frames["frame"].tolist() == list(range(180))
    assert trial.details["duration_s"] == pytest.approx(6 / 1.02, abs=0.02)
    assert {"late_frames": 0, "sound": "stereo", "sound_gaps": 0}.items() <= trial.details.items()


@pytest.mark.parametrize(
    ("name", "layout", "codec"), [("a.mp4", "4.0", "aac"), ("a.mkv", "ambisonic 1", "libopus")]
)
def test_ambisonics_turn_with_the_head_and_the_picture(video_study, name, layout, codec):
    study = video_study(4, name, sound=tone_from(4, 60), layout=layout, sound_codec=codec)
    study.save_settings(study.protocol.changed(random_start=True))
    heads_deg = [0, 70, 160, -100]
    times_s, samples = listen(study, lambda step: (heads_deg[min(step // 100, 3)], 0))
    (trial,) = study.trials()
    for second, head_deg in enumerate(heads_deg):
        to_right = np.sin(np.radians(60 - head_deg - trial.details["start_lon_deg"]))
        levels = samples[np.abs(times_s - 500.7 - second) < 0.1].std(axis=0) * 2**0.5
        assert levels == pytest.approx([(1 - to_right) / 4, (1 + to_right) / 4], abs=0.01)
    assert trial.details["sound"] == "ambisonic"


def test_damage_during_a_trial_interrupts_it(video_study, monkeypatch):
    study = video_study(3, "video.mp4")
    path, frames_of = study.stimuli()[0].path, players.decode

    def decode_a_cut_file(clip, *arguments):
        path.write_bytes(path.read_bytes().replace(b"mdat", b"mdat" + bytes(64)))
        return frames_of(clip, *arguments)

    def cut_after_a_second(clip, *arguments):
        yield from (frame for frame in frames_of(clip, *arguments) if frame.number < 30)
        yield from decode_a_cut_file(clip, *arguments)

    monkeypatch.setattr(players, "decode", cut_after_a_second)
    with pytest.raises(api.SalScopeError, match=r"video\.mp4: it is truncated or damaged"):
        api.record(study, "S1", "simulated", fast=True)
    assert "complete" not in dict(outcomes(study))
    assert "error" in [event.kind for event in study.events()]


def test_damaged_sound_is_found_before_anyone_is_recorded(make_study, tmp_path):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (96_000, 2))
    path = write_video(tmp_path / "images" / "a.mov", 2, sound=noise, sound_codec="aac")
    with av.open(path) as container:
        packet = list(container.demux(audio=0))[50]
    with path.open("r+b") as file:
        file.seek(packet.pos)
        file.write(b"\xaa" * packet.size)
    study = make_study("", "equirectangular")
    with pytest.raises(api.SalScopeError, match=r"sound of .*a\.mov is damaged"):
        api.record(study, "S1", "simulated", fast=True)
    assert study.participants() == []
    study.save_settings(study.protocol.changed(sound=False))
    assert api.prepare_stimuli(study).keys() <= {"a"}


def test_a_video_that_is_too_slow_is_named_and_gets_a_lighter_copy(
    video_study, monkeypatch, salscope
):
    study = video_study(1, size_px=(2048, 1024), pixel_format="yuv420p10le", blue=BLUE)
    assert display.decoding_speed(study.stimuli()[0].medium) > 0
    monkeypatch.setattr(display, "decoding_speed", lambda clip: (1024 / clip.size_px[0]) ** 2 * 2)
    monkeypatch.setattr("salscope.app.doctor._probe_apart", lambda name: None)
    check = list(api.check_setup(study))[-1]
    assert (check.name, check.passed) == ("Stimuli", False)
    assert "video (0.5× real time)" in check.text
    assert "prepare --lighter" in check.text
    assert api.prepare_stimuli(study, lighter=True) == {}

    original, copy = (
        study.stimuli()[0].medium,
        Clip(display.DisplayCopies(study).path(study.stimuli()[0])),
    )
    assert copy.size_px == (1024, 512)
    assert copy.time_s == pytest.approx(original.time_s, abs=1e-4)
    frames = list(copy.frames())
    assert [number_in(frame.pixels[-1, 0]) for frame in frames] == list(range(30))
    assert frames[29].pixels[0, 0] == pytest.approx((*colour_of(29), BLUE[0]), abs=5)
    assert "Played from a lighter copy: video." in salscope("prepare", study.folder).stdout
    api.record(study, "S1", "simulated", fast=True)
    assert study.trials()[0].details["lighter_copy"]

    copy.path.write_bytes(copy.path.read_bytes()[:2000])
    assert api.prepare_stimuli(study) == {"video": 0.5}


def test_a_folder_of_images_plays_too(tmp_path):
    from PIL import Image

    (folder := tmp_path / "clip" / "rgb").mkdir(parents=True)
    (folder.parent / "clip.json").write_text(json.dumps({"frames_per_s": 10}))
    for number in range(5):
        Image.new("RGB", (64, 48), (*colour_of(number), BLUE[0])).save(folder / f"{number}.png")
    player = VideoPlayer(Clip(folder.parent), 32)
    player.advance(0.35)
    assert (player.picture.size_px, number_in(player.picture.arrays[0][0, 0])) == ((32, 24), 3)
    player.close()
