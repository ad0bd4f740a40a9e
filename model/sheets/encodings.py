"""Turning a text file's bytes into text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from itertools import islice
from pathlib import Path

import pyarrow as pa

from ...capture.errors import explained

# Among more than these, detectors guess wrong on tables, which hold few words.
USUAL, WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be"]
SAMPLE_BYTES = 1 << 16
SEARCHED_SAMPLES = 512  # for one that is more than ASCII

_named: ContextVar[str | None] = ContextVar("encoding", default=None)


@contextmanager
def encoded_as(encoding: str | None) -> Iterator[None]:
    """Read the block's text files in this encoding. With None, each is in a usual one."""
    if encoding:
        with explained("Cannot use that encoding", LookupError):
            "".encode(encoding)
    token = _named.set(encoding)
    try:
        yield
    finally:
        _named.reset(token)


def compression_of(path: Path) -> str | None:
    return "gzip" if path.suffix.lower() == ".gz" else None


def encoding_of(path: Path) -> str:
    from charset_normalizer import from_bytes

    if named := _named.get():
        return codecs.lookup(named).name
    # Tables are all punctuation, so no reading is too messy. Only UTF-8 is never valid by chance.
    sample = _sample(path)
    matches = from_bytes(sample, cp_isolation=USUAL + WIDE * (b"\0" in sample), threshold=100)
    names = [match.encoding for match in matches] or ["utf_8"]
    return codecs.lookup("utf_8" if names[0] == "cp1252" and "utf_8" in names else names[0]).name


def decoding(path: Path, fault: type[Exception] = UnicodeError) -> AbstractContextManager[None]:
    expected = _named.get() or "UTF-8, UTF-16 or Windows-1252"
    advice = "Save it as CSV UTF-8, or name its encoding, as in --encoding cp1251"
    return explained(f"{path} is not {expected} throughout. {advice}. Cause", fault)


def text_lines(path: Path) -> Iterator[str]:
    """Of a file that is no table of even rows."""
    with (
        explained(f"Cannot read {path}", OSError, pa.ArrowException),
        decoding(path),
        pa.input_stream(path, compression_of(path)) as stream,
    ):
        lines = io.TextIOWrapper(stream, encoding_of(path))
        yield lines.readline().removeprefix("\ufeff")
        yield from lines


def _sample(path: Path) -> bytes:
    """The first stretch that is more than ASCII, or else the start. It ends in a whole letter."""
    with pa.input_stream(path, compression_of(path)) as stream:
        sample: bytes = stream.read(SAMPLE_BYTES)
        if sample.isascii() and b"\0" not in sample:
            later = islice(iter(lambda: stream.read(SAMPLE_BYTES), b""), SEARCHED_SAMPLES)
            sample = next((each for each in later if not each.isascii()), sample)
        while not sample[-2:].isascii() and (more := stream.read(2)):
            sample += more
    return sample
