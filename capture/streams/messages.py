"""What goes out for each of a session's records. Whatever is not named here stays in the study."""

from collections.abc import Iterator, Sequence
from math import nan
from typing import NamedTuple

from ..experiment.parts import CHECK, CONSENT
from ..session.steps import Consent, Question, Viewing
from ..session.writer import Answer, Begin, End, Entered, Log, Record, Samples
from ..study.records import Event


class Channel(NamedTuple):
    """Described as the XDF format recommends."""

    label: str
    type: str
    unit: str = ""
    eye: str = ""


class Stream(NamedTuple):
    name: str
    type: str
    format: str
    channels: tuple[Channel, ...]


class Message(NamedTuple):
    stream: Stream
    time_s: float  # on the frames' clock
    values: Sequence[float | str]


# A place on the stimulus. The pair that does not suit its surface is NaN.
POINT = (
    Channel("lon_deg", "Longitude", "degrees"),
    Channel("lat_deg", "Latitude", "degrees"),
    Channel("x_px", "ScreenX", "pixels"),
    Channel("y_px", "ScreenY", "pixels"),
)
POSE = (
    *(Channel(f"q{axis}", f"Orientation{axis.upper()}", "quaternion") for axis in "xyzw"),
    *(Channel(f"{axis}_m", f"Position{axis.upper()}", "meters") for axis in "xyz"),
)
MARKERS = Stream("Markers", "Markers", "string", (Channel("marker", "Marker"),))
HEAD = Stream("Head", "MoCap", "float32", POINT + POSE)
GAZE = Stream("Gaze", "Gaze", "float32", tuple(each._replace(eye="both") for each in POINT))

SESSION_EVENTS = {"session_started": "start", "session_ended": "end"}
NAMED_STEPS = (Viewing.kind, Question.kind)  # the others have no name but their whole text


class Translator:
    """Takes a session's records in the order in which they are stored."""

    def __init__(self, participant: str) -> None:
        self._participant = participant
        self._onsets_s: dict[Viewing, float] = {}
        self._pose: Sequence[float] = ()  # which comes just before the head's point

    def messages(self, record: Record, put_s: float, period_s: float) -> Iterator[Message]:
        """`put_s` is the time of a record that has none of its own."""
        match record:
            case Log(Event(kind=kind)) if kind in SESSION_EVENTS:
                yield _marker(put_s, "session", SESSION_EVENTS[kind], self._participant)
            case Entered(kind, name, time_s) if kind != Consent.kind:
                lit_s = time_s + period_s  # one frame after the last one lights up
                yield _marker(lit_s, "step", kind, name if kind in NAMED_STEPS else "")
            case Answer(question=question, value=value) if question not in (CONSENT, CHECK):
                yield _marker(record.time_s, "response", question, value or "")
            case Begin(viewing, {"onset_monotonic_s": onset_s}):
                self._onsets_s[viewing] = onset_s
                yield _marker(onset_s, "onset", viewing.purpose, viewing.stimulus.name)
            case End(viewing, status, {"duration_s": duration_s}):
                offset_s = self._onsets_s[viewing] + duration_s
                yield _marker(offset_s, "offset", status, viewing.stimulus.name)
            case End(viewing, status):  # of a stimulus that is not on show
                yield _marker(put_s, status, viewing.stimulus.name)
            case Samples(_, "pose", [(_, quaternion, position_m, is_valid, _)]):
                self._pose = (*quaternion, *position_m) if is_valid else [nan] * len(POSE)
            case Samples(viewing, "head" | "eye" as signal, rows):
                stream, pose = (HEAD, self._pose) if signal == "head" else (GAZE, ())
                for time_s, point in rows:
                    place = (nan, nan, *point) if viewing.stimulus.is_flat else (*point, nan, nan)
                    yield Message(stream, self._onsets_s[viewing] + time_s, (*place, *pose))


def _marker(time_s: float, *tags: str) -> Message:
    """MNE selects epochs by any of the tags between slashes."""
    return Message(MARKERS, time_s, ["/".join(filter(None, tags))])
