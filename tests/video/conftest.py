from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from salscope.model.training.depth_study import write_twin_study


@pytest.fixture(scope="session")
def write_video():
    """Write a video whose frame n is all of gray level `first + 4 n`, at these times."""

    def write(path, time_s, size_px=(64, 48), first=20, codec="libx264", rotation=0, **options):
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(path, "w", options=options) as container:
            stream = container.add_stream(codec, 25)
            stream.codec_context.width, stream.codec_context.height = size_px
            stream.codec_context.gop_size, stream.codec_context.max_b_frames = 12, 2
            if path.suffix not in (".avi", ".mpg"):
                stream.codec_context.time_base = Fraction(1, 1000)
            if rotation:
                stream.set_display_rotation(rotation)
            for number, moment_s in enumerate(time_s):
                pixels = np.full((*size_px[::-1], 3), (first + 4 * number) % 256, np.uint8)
                pixels[:8, :8] = (255, 0, 0)
                frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
                frame.time_base = stream.codec_context.time_base or Fraction(1, 25)
                frame.pts = round(moment_s / frame.time_base)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path

    return write


@pytest.fixture(scope="session")
def write_tum():
    """Write a TUM folder. Depth frame n is n + 1 metres away, with a hole in its left quarter."""

    def write(folder, colour_s, depth_s, depth_size_px=(32, 24)):
        for part, time_s in (("rgb", colour_s), ("depth", depth_s)):
            (folder / part).mkdir(parents=True)
            lines = ["# timestamp filename"]
            for number, moment_s in enumerate(time_s):
                picture = np.full((24, 32, 3), 10 * number, np.uint8)
                if part == "depth":
                    picture = np.full(depth_size_px[::-1], 5000 * (number + 1), np.uint16)
                    picture[:, : depth_size_px[0] // 4] = 0
                Image.fromarray(picture).save(folder / part / f"{number}.png")
                lines.append(f"{1305031229 + moment_s:.6f} {part}/{number}.png")
            (folder / f"{part}.txt").write_text("\n".join(lines))
        return folder

    return write


@pytest.fixture(scope="session")
def twins(tmp_path_factory):
    """A small simulated RGBD study, whose viewers follow the far disc. Do not change it."""
    folder = tmp_path_factory.mktemp("twins") / "far"
    write_twin_study(folder, "far", clips=4, viewers=4, seconds=1.3)
    return folder
