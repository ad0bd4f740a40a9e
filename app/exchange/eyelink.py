"""EyeLink recordings, cut into trials by the messages that Data Viewer reads too."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.geometry.screen import Screen
from ...capture.reporting import report, track
from ...capture.stimuli.layout import has_aspect
from ...capture.trace import Trace
from .asc import Asc, Message, read_asc
from .dataset import ImportedTrial, Request, require_one_folder_each
from .mapped_points import between_eyes
from .path_names import bare, participant_and_stimulus
from .screen_gaze import fixation_trace, without_placeholders
from .stimulus_files import key_of, matching_key

NUMBER = r"\s+-?[\d.]+"
PICTURE = re.compile(rf"!V\s+IMGLOAD\s+(?P<how>\w+)\s+(?P<name>.+?)(?P<box>({NUMBER}){{0,4}})")
FRAME = re.compile(
    rf"!V\s+(?P<how>VFRAME)\s+\d+(?P<box>({NUMBER}){{2}})\s+(?P<name>.+?)"
    rf"(\s+resize(?P<size>({NUMBER}){{2}}))?"
)
SCREEN = re.compile(rf"(?:DISPLAY|GAZE)_COORDS[\s=]*?(({NUMBER}){{4}})")
ONSET = re.compile(r"synctime|display.?on(set)?|(stim(ulus)?|image|picture).?on(set)?\b", re.I)
OFFSET = re.compile(r"blank.?screen|display.?off|(stim(ulus)?|image|picture).?off(set)?\b", re.I)
AT_ONCE_MS = 50  # pictures that load within this time share the screen


@dataclass(frozen=True)
class _Showing:
    name: str
    onset_ms: float | None  # None if no message within the recording tells
    how: str = "FIT"
    box: tuple[float, ...] = ()  # x and y, and perhaps width and height


def read(request: Request) -> Iterator[ImportedTrial]:
    files = request.files(".asc", ".asc.gz")
    require_one_folder_each(files, lambda file: bare(file).name)
    for file in track(files, "Reading files"):
        asc, idle, named = read_asc(file), [], False
        for line, start_ms, end_ms, messages in _recordings(asc):
            showings = _showings(messages, start_ms, end_ms, request.stimuli.names)
            named |= bool(showings)
            idle += [] if showings else [(line, start_ms, end_ms, messages)]
            yield from _trials(request, file, asc, (line, start_ms, end_ms, messages), showings)
        who, what = participant_and_stimulus(file, request.stimuli.names)
        if not named and request.stimuli.medium(what, "flat"):
            for each in idle:
                yield from _trials(request, file, asc, each, [_Showing(what, None)], who)
        elif not named:
            raise SalScopeError(
                f"No message in {file} names a stimulus, as !V IMGLOAD, !V VFRAME or !V TRIAL_VAR "
                "would. Give their folder: --stimuli."
            )
        elif idle:
            lines = listed(line for line, *_ in idle)
            report("message", text=f"Left out, as they name no stimulus: {file}, line {lines}.")


_Recording = tuple[int, float, float, list[Message]]  # its line, start, end and messages


def _recordings(asc: Asc) -> Iterator[_Recording]:
    """One for each trial in each. A trial's messages may come before and after its recording."""
    marks = [each for each in asc.messages if each.text.startswith("TRIALID")]
    firsts = [each.line for each in marks] or [line for line, *_ in asc.recordings]
    by_trial = defaultdict(list)
    for message in asc.messages:
        by_trial[bisect(firsts, message.line)].append(message)
    for line, start_ms, end_ms in asc.recordings:
        inner = [each for each in marks if each.line > line and each.time_ms < end_ms]
        starts = [(line, start_ms), *((each.line, each.time_ms) for each in inner)]
        if inner and inner[0].time_ms - start_ms < 10 * AT_ONCE_MS:  # it was sent just after START
            starts = [(inner[0].line, start_ms), *starts[2:]]
        ends_ms = [*(time_ms for _, time_ms in starts[1:]), end_ms]
        for (first, from_ms), to_ms in zip(starts, ends_ms, strict=True):
            yield first, from_ms, to_ms, by_trial[bisect(firsts, first)]


def _showings(
    messages: list[Message], start_ms: float, end_ms: float, stimuli: list[str]
) -> list[_Showing]:
    """By Data Viewer's messages, or else by the first that has a stimulus's name in it."""
    showings: list[_Showing] = []
    for message in messages:
        found = FRAME.fullmatch(message.text) or PICTURE.fullmatch(message.text)
        if found and not (showings and showings[-1].name == found["name"]):
            box = f"{found['box']} {found.groupdict().get('size') or ''}".split()
            onset_ms = message.time_ms if start_ms <= message.time_ms < end_ms else None
            showings.append(_Showing(found["name"], onset_ms, found["how"], (*map(float, box),)))
    if showings:  # those of a trial's other recordings are theirs
        return [each for each in showings if each.onset_ms is not None] or showings
    keys = set(map(key_of, stimuli))
    for message in messages:
        words = re.sub(r"^!V\s+TRIAL_VAR\s+\S+", "", message.text).strip()
        for name in (words, *re.split(r"[\s=:,;]+", words)):
            if not name.isdecimal() and matching_key(name, keys):
                return [_Showing(name, None)]
    return []


def _trials(
    request: Request,
    file: Path,
    asc: Asc,
    recording: _Recording,
    showings: list[_Showing],
    participant: str = "",
) -> Iterator[ImportedTrial]:
    line, start_ms, end_ms, messages = recording
    inside = [each for each in messages if start_ms <= each.time_ms < end_ms]
    synced_ms = next((each.time_ms for each in inside if ONSET.match(each.text)), None)
    for showing in showings:
        is_synced = synced_ms is not None and len(showings) == 1 and showing.how != "VFRAME"
        onset_ms = (synced_ms if is_synced else showing.onset_ms) or start_ms
        later_ms = [each.onset_ms or 0 for each in showings]
        later_ms += [each.time_ms for each in inside if OFFSET.match(each.text)]
        until_ms = min([end_ms, *(each for each in later_ms if each > onset_ms + AT_ONCE_MS)])
        traces = _traces(asc, participant or bare(file).name, onset_ms, until_ms)
        if medium := request.stimuli.medium(showing.name, "flat"):
            screen_px = request.screen_px or _screen_px(asc, file)
            corner_px, shown_px = _box_px(showing, np.array(medium.size_px), np.array(screen_px))
            scale = medium.size_px / shown_px
            traces = [replace(t, points=(t.points - corner_px) * scale) for t in traces]
        origin = f"{file}, line {line}"
        yield ImportedTrial(showing.name, traces, origin, projection="flat", onset_s=0.0)


def _traces(asc: Asc, participant: str, onset_ms: float, end_ms: float) -> list[Trace]:
    """The samples, and the fixations of the eye that has fixated longer, cut to that time."""
    rows = asc.samples[slice(*asc.samples[:, 0].searchsorted([onset_ms, end_ms]))]
    time_ms = rows[:, 0] + 0.5 * (np.diff(rows[:, 0], prepend=-1) == 0)  # at 2000 Hz they repeat
    eyes = [without_placeholders(eye) for eye in (rows[:, 1:3], rows[:, 3:5])]
    gaze_px = between_eyes(eyes, are_angles=False)
    lists = []
    for own in asc.fixations.values():
        spans_ms = np.cumsum(own[:, :2], axis=1).clip(onset_ms, end_ms) - onset_ms
        kept = spans_ms[:, 1] > spans_ms[:, 0]
        starts_s, ends_s = spans_ms[kept].T / 1000
        lists.append(fixation_trace(participant, starts_s, own[kept, 2:], ends_s - starts_s))
    lists.sort(key=lambda each: -np.sum(np.asarray(each.lasting_s)))
    traces = [Trace(participant, (time_ms - onset_ms) / 1000, gaze_px, "eye"), *lists[:1]]
    return [each for each in traces if len(each.time_s)] or traces[:1]


def _screen_px(asc: Asc, file: Path) -> tuple[float, float]:
    for message in asc.messages:
        if found := SCREEN.match(re.sub(r"(?<=\d),(?=\d)", ".", message.text)):
            left, top, right, bottom = map(float, found[1].split())
            return right - left + 1, bottom - top + 1
    raise SalScopeError(f"{file} has no DISPLAY_COORDS. Give its screen: --screen-px 1920x1080.")


def _box_px(showing: _Showing, size_px: Array, screen_px: Array) -> tuple[Array, Array]:
    """A stimulus's top left corner on the screen, and its size there."""
    place, given = np.array(showing.box[:2]), np.array(showing.box[2:])
    shown_px = given if len(given) == 2 and given.all() else size_px
    if showing.how == "FILL":
        return np.zeros(2), screen_px
    if showing.how == "CENTER":
        return (place if len(place) == 2 else screen_px / 2) - shown_px / 2, shown_px
    if showing.how == "FIT":
        shown_px = size_px * Screen(screen_px[0], screen_px[1], 1).cm_per_px((*size_px,))
        return (screen_px - shown_px) / 2, shown_px
    place = place if len(place) == 2 else np.zeros(2)
    centred_px = screen_px - 2 * place  # a frame's message has no size, but most are centred
    is_centred = (centred_px > 0).all() and has_aspect((*centred_px,), size_px[0] / size_px[1])
    is_scaled = showing.how == "VFRAME" and not len(given) and is_centred
    return place, centred_px if is_scaled else shown_px
