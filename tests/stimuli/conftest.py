import av
import numpy as np
import pytest
from PIL import Image

from salscope.capture.reporting import listening


@pytest.fixture(scope="session")
def scene():
    """A smooth, colourful 256×128 picture with no symmetry."""
    cells = np.random.default_rng(5).integers(0, 256, (8, 16, 3), np.uint8)
    return Image.fromarray(cells).resize((256, 128), Image.Resampling.BICUBIC)


@pytest.fixture(scope="session")
def gpano():
    """XMP with GPano's crop tags, as attributes or as elements."""

    def write(full, cropped, left, top, elements=False):
        names = (
            "FullPanoWidth FullPanoHeight CroppedAreaImageWidth CroppedAreaImageHeight "
            "CroppedAreaLeft CroppedAreaTop"
        )
        form = "<GPano:{0}Pixels>{1}</GPano:{0}Pixels>" if elements else 'GPano:{0}Pixels="{1}" '
        tags = "".join(map(form.format, names.split(), [*full, *cropped, left, top]))
        inside = f">{tags}</rdf:Description>" if elements else f"{tags}/>"
        return f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:Description {inside}</x:xmpmeta>'.encode()

    return write


@pytest.fixture(scope="session")
def write_clip():
    """Write a video of one picture. `tags` are set on its codec."""

    def write(path, pixels, codec="libx264", matrix=None, **tags):
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(path, "w") as container:
            stream = container.add_stream(codec, 25, {"crf": "8"} if codec == "libx264" else {})
            stream.codec_context.height, stream.codec_context.width = np.shape(pixels)[:2]
            for name, value in tags.items():
                setattr(stream.codec_context, name, value)
            if matrix:
                stream.set_display_matrix(matrix)
            frame = av.VideoFrame.from_ndarray(np.array(pixels), "rgb24")
            frame = frame.reformat(
                format=stream.codec_context.pix_fmt, dst_colorspace=tags.get("colorspace")
            )
            for frame.pts in range(6):
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path

    return write


@pytest.fixture
def messages():
    """All that is said during the test."""
    said = []
    with listening(lambda event, fields: event == "message" and said.append(fields["text"])):
        yield said
