"""A video's sound, decoded in step with its pictures."""

from collections.abc import Generator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..arrays import Array
from ..errors import SalScopeError
from ..stimuli.clip import Clip
from ..stimuli.clip_tracks import VideoTrack, opened

MOST_DRIFT_S = 0.01  # between counted samples and time stamps, before a gap is filled or cut
FIRST_ORDER_CHANNELS = 4

Vector = tuple[float, float, float]  # x right, y up, z back


@dataclass(frozen=True)
class Soundtrack:
    video: VideoTrack
    is_ambisonic: bool
    has_locked_stereo: bool  # beside the ambisonics, in its last two channels

    @classmethod
    def of(cls, clip: Clip) -> "Soundtrack | None":
        """Four channels on a sphere are AmbiX, tagged or not: many containers lose the tag."""
        if not clip.video:
            return None
        with opened(clip.video.path) as container:
            if not container.streams.audio:
                return None
            if not (codec := container.streams.audio[0].codec_context):
                raise SalScopeError(f"The sound of {clip.path} is in an unknown format.")
            name, channels = codec.layout.name, codec.layout.nb_channels
        if name.startswith("ambisonic") and channels >= FIRST_ORDER_CHANNELS:
            return cls(clip.video, True, name.endswith("+stereo"))
        return cls(clip.video, clip.surface.surrounds and channels == FIRST_ORDER_CHANNELS, False)

    @property
    def name(self) -> str:
        return "ambisonic" if self.is_ambisonic else "stereo"

    def blocks(self, rate_hz: int) -> Generator[Array, None, None]:
        """Each is samples × channels. The first sample goes with the video's first frame."""
        import av

        resampler = av.AudioResampler("fltp", None if self.is_ambisonic else "stereo", rate_hz)
        done = 0
        with opened(self.video.path) as container:
            for coded in chain(container.decode(audio=0), [None]):
                for frame in resampler.resample(coded):
                    block, gap = frame.to_ndarray().T, 0
                    if frame.time is not None:
                        gap = round((frame.time - self.video.time_s[0]) * rate_hz) - done
                    if gap < -MOST_DRIFT_S * rate_hz:
                        block = block[-gap:]
                    elif gap > MOST_DRIFT_S * rate_hz:
                        yield np.broadcast_to(np.float32(0), (gap, block.shape[1]))
                        done += gap
                    if len(block):
                        yield block
                        done += len(block)

    def to_ears(self, samples: Array, right: Vector) -> Array:
        """Left and right, for a head whose right ear points along `right`.

        Each ear hears ambisonics through a cardioid microphone that points its way.
        """
        if not self.is_ambisonic:
            return samples
        x, y, z = right
        # AmbiX has its channels in the order: all round, left, up, front.
        around, leftward = samples[:, 0], samples[:, 1:4] @ np.array([x, -y, z], np.float32)
        ears = np.column_stack([around + leftward, around - leftward]) / 2
        return np.asarray(ears + samples[:, -2:] if self.has_locked_stereo else ears)
