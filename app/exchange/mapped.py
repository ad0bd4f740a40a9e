"""Any table of directions or places, read through a `Mapping`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from tempfile import TemporaryFile

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import listed
from ...capture.geometry.screen import Screen
from ...capture.geometry.sphere import wrap_lon_deg
from ...capture.reporting import report, track
from ...capture.stimuli.finding import DoubtError, Projection
from ...capture.stimuli.medium import Medium
from ...capture.surfaces.sphere import SPHERE
from ...capture.trace import GIVEN_FIXATIONS, Signal, Trace
from ...model.sheets.reading import Block
from .axes import poses_of, turned
from .clocks import PER_SECOND, are_ticks
from .dataset import ImportedTrial, Request, tables_in
from .grouping import Key, Labels, RowGrouper, records_of
from .head_frame import in_world
from .mapped_columns import blocks_of, clock_times_s, label_columns
from .mapped_points import between_eyes, is_valid, on_plane, on_sphere, values_of
from .mapping import Mapping
from .path_names import bare, names_by_pattern, participant_and_stimulus
from .screen_gaze import without_placeholders
from .stimulus_files import projection_of
from .traces import Extent, check_trace, time_order

PAUSE_BETWEEN_TRIALS_S = 5

MediumOf = Callable[[str, Projection | None], Medium | None]


def read(request: Request) -> Iterator[ImportedTrial]:
    mapping = request.mapping
    assert mapping
    files = track(tables_in(request.sources), "Reading files")
    return reader_for(request, mapping).trials(b for f in files for b in blocks_of(f, mapping))


def reader_for(
    request: Request, mapping: Mapping, projection: Projection | None = None
) -> "MappedReader":
    stimuli = request.stimuli
    return MappedReader(mapping, stimuli.medium, stimuli.names, request.screen, projection)


@dataclass
class MappedReader:
    mapping: Mapping
    medium_of: MediumOf
    stimuli: Sequence[str]  # their names, which a file's path may hold
    screen: Screen  # from which a flat picture was seen
    projection: Projection | None = None  # if the format says
    extent: Extent = field(default_factory=Extent)
    _remarks: dict[str, None] = field(default_factory=dict)

    def trials(self, blocks: Iterable[Block], **names: str) -> Iterator[ImportedTrial]:
        """`names` are the participant, stimulus or trial of all rows, if a format knows them."""
        splits = []
        with TemporaryFile() as spill:
            grouper = RowGrouper(spill)
            for whole in blocks:
                for block, is_flat, width_px in self._by_surface(whole, names):
                    samples = self._samples(block, is_flat, width_px)
                    grouper.add(block, self._labels(block, names), samples)
            if doubt := self.extent.doubt():
                report("message", text=f"The angles are read as degrees, but look like {doubt}.")
            in_turn = grouper.in_turn()
            for key in track(grouper.keys(), "Storing trials"):
                showings = self._showings(key, *grouper.take(key))
                yield from (replace(each, is_in_turn=key[0] in in_turn) for each in showings)
                if len(showings) > 1:
                    splits.append(f"{key[0]} on {key[1]} into {len(showings)}")
        for text in self._remarks:
            report("message", text=text)
        if splits:
            text = f"at pauses of over {PAUSE_BETWEEN_TRIALS_S} s: {listed(splits)}"
            report("message", text=f"Split into trials {text}. With a trial column, nothing is.")

    def _medium(self, name: str) -> Medium | None:
        """Angles are on the sphere, as are a head's shares. Other places are where it says."""
        mapping = self.mapping
        is_head = mapping.states_head and mapping.angle_unit == "0 to 1"
        is_sphere = is_head or not mapping.is_on_picture
        try:
            return self.medium_of(
                name, self.projection or ("equirectangular" if is_sphere else None)
            )
        except DoubtError:
            return self.medium_of(name, "equirectangular")

    def _labels(self, block: Block, names: dict[str, str]) -> dict[str, Labels]:
        mapping, path = self.mapping, block.path
        if mapping.file_pattern:
            names = names_by_pattern(path, mapping.file_pattern) | names
        who, what = bare(path).name, mapping.stimulus
        if not (what or mapping.stimulus_column or "stimulus" in names):
            who, what = participant_and_stimulus(path, self.stimuli)
        columns = {role: block.labels(name) for role, name in label_columns(mapping).items()}
        return {"participant": who, "stimulus": what or "", **names, **columns}

    def _by_surface(
        self, block: Block, given: dict[str, str]
    ) -> Iterator[tuple[Block, bool, Array]]:
        """Its wanted rows, whether they are flat pictures' places, and their stimuli's widths."""
        ignored = (self.mapping.ignored_stimuli or "").casefold()
        if not (ignored or any(e.is_on_picture for e in (self.mapping, *self.mapping.eyes))):
            yield block, False, np.ones(1)
            return
        labels = self._labels(block, given)["stimulus"]
        codes, names = (np.zeros(len(block), int), [labels]) if isinstance(labels, str) else labels
        is_kept = np.array([not fnmatch(name.casefold(), ignored) for name in names])
        media = [self._medium(n) if kept else None for n, kept in zip(names, is_kept, strict=True)]
        is_flat = np.array([not (each and each.surface.surrounds) for each in media])
        is_flat &= self.mapping.is_on_picture
        widths_px = np.array([each.size_px[0] if each else np.inf for each in media])
        for flat in (False, True):
            if (rows := (is_kept & (is_flat == flat))[codes]).any():
                yield block if rows.all() else block.rows(rows), flat, widths_px[codes[rows]]

    def _samples(self, block: Block, is_flat: bool, width_px: Array) -> Array:
        mapping, columns = self.mapping, self._times_s(block)
        if is_flat:  # in their own unit, until the trial meets its picture
            gazes = [without_placeholders(values_of(block, e)) for e in mapping.gazes or [mapping]]
            columns["eye"] = between_eyes(gazes, are_angles=False)
        else:
            columns |= self._directions(block, width_px)
        if mapping.on_stimulus_column and "eye" in columns:
            columns["eye"][~is_valid(block, mapping.on_stimulus_column)] = np.nan
        # One kind of record for a whole file, or its blocks would not be grouped together.
        absent = np.full((1, 2), np.nan)
        if mapping.is_on_picture:
            columns = {"head": absent, "eye": absent} | columns
        return records_of(dict(sorted(columns.items())))

    def _times_s(self, block: Block) -> dict[str, Array]:
        mapping = self.mapping
        time, unit = clock_times_s(block, mapping.time_column), "s"
        if time is None:
            time, unit = block.numbers(mapping.time_column, complete=True), mapping.time_unit
        if unit != "ticks" and are_ticks(time):
            text = f"{mapping.time_column} holds dates in .NET's ticks of 100 ns, and not {unit}."
            self._remarks[f"{text} It is read as ticks."], unit = None, "ticks"
        columns = {"time_s": time / PER_SECOND[unit]}
        if name := mapping.duration_column:
            lasting = block.numbers(name, complete=True)
            block.refuse(lasting < 0, name, "is negative")
            columns["lasting_s"] = lasting / PER_SECOND[mapping.duration_unit or unit]
        return columns

    def _directions(self, block: Block, width_px: Array) -> dict[str, Array]:
        mapping, columns, turns = self.mapping, {}, None
        if mapping.signal == "head":
            columns["head"], turns = on_sphere(block, mapping, self.extent, width_px)
        if mapping.gazes:
            extent = Extent() if mapping.gazes[0].is_in_head else self.extent
            gazes = [on_sphere(block, each, extent, width_px)[0] for each in mapping.gazes]
            columns["eye"] = between_eyes(gazes, are_angles=True)
            if mapping.gazes[0].is_in_head and "head" not in columns:
                return columns  # the study's head will turn it
            if mapping.gazes[0].is_in_head:
                columns["eye"] = in_world(columns["eye"], columns["head"], turns)
        if mapping.turn_deg:
            for points_deg in columns.values():
                points_deg[:, 0] = wrap_lon_deg(points_deg[:, 0] + mapping.turn_deg)
        return columns if turns is None else columns | {"turn": turned(turns, mapping.turn_deg)}

    def _showings(self, key: Key, origin: str, rows: Array) -> list[ImportedTrial]:
        mapping, medium = self.mapping, self._medium(key[1])
        rows = rows[time_order(rows["time_s"], rows[mapping.signal])]
        may_repeat = mapping.running_clock and not key[2]
        trial = self._trial(key, origin, rows, medium)
        if medium and not mapping.duration_column:
            check_trace(trial.traces[0], origin, is_one_trial=not may_repeat)
        ends_s = rows["time_s"] + (rows["lasting_s"] if mapping.duration_column else 0)
        cuts = np.flatnonzero(rows["time_s"][1:] - ends_s[:-1] > PAUSE_BETWEEN_TRIALS_S) + 1
        if not (may_repeat and len(cuts)):
            return [trial]
        return [self._trial(key, origin, part, medium) for part in np.split(rows, cuts)]

    def _trial(self, key: Key, origin: str, rows: Array, medium: Medium | None) -> ImportedTrial:
        mapping, fields = self.mapping, rows.dtype.names or ()
        surface = medium.surface if medium else SPHERE
        signals: list[Signal] = ["head"] if mapping.signal == "head" else []
        signals += ["eye"] if mapping.gazes else []
        points = {signal: rows[signal] for signal in signals}
        if medium and not surface.surrounds:
            values = rows["eye" if "eye" in fields else "head"]
            given = (mapping.gazes or [mapping])[0]
            points = {"eye": on_plane(values, given, medium.size_px, self.screen)}
        lasting_s = rows["lasting_s"] if mapping.duration_column else None
        named = GIVEN_FIXATIONS if mapping.duration_column else {}
        poses = None
        if "turn" in fields and "head" in points and lasting_s is None:
            no_position = np.full((len(rows), 3), np.nan, np.float32)
            poses = poses_of(rows["time_s"], np.hstack([rows["turn"], no_position]))
        return ImportedTrial(
            key[1],
            [
                Trace(key[0], rows["time_s"], each, named.get(signal, signal), lasting_s, surface)
                for signal, each in points.items()
            ],
            origin,
            key[2],
            projection_of(surface),
            is_on_running_clock=mapping.running_clock,
            channels={"pose": poses},
            needs_head=surface.surrounds and mapping.signal == "eye" and mapping.is_in_head,
        )


def from_onset(trials: Iterable[ImportedTrial], onset_s: float | None) -> Iterator[ImportedTrial]:
    """For a format that states it."""
    return (replace(each, onset_s=onset_s) for each in trials)
