"""Which trials count, and how far each participant has come."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from ..trace import GIVEN_FIXATIONS, Signal
from .records import Stimulus, Trial
from .store import Study

# Parts of queries on the table of trials. A large study is counted without reading each trial.
EXCLUDED_IDS = "SELECT json_extract(json, '$.trial_id') FROM annotations WHERE kind = 'Exclusion'"
SIMULATED = "participant IN (SELECT name FROM participants WHERE simulated)"
KEPT = f"purpose = 'real' AND id NOT IN ({EXCLUDED_IDS})"
REPEATED = (
    "EXISTS (SELECT 1 FROM trials AS earlier WHERE earlier.stimulus = trials.stimulus "
    "AND earlier.participant = trials.participant AND earlier.id < trials.id "
    "AND earlier.status = 'complete' AND earlier.purpose = 'real' "
    # A showing that the design repeats is a trial in its own right.
    "AND json_extract(earlier.details, '$.repeat') IS json_extract(trials.details, '$.repeat'))"
)
SHOWINGS = {"first": f"NOT {REPEATED}", "later": REPEATED, "all": "TRUE"}


@dataclass(frozen=True)
class Progress:
    """One participant's real trials."""

    stimuli_done: int = 0
    complete: int = 0
    interrupted: int = 0
    excluded: int = 0


def kept_trials(study: Study) -> list[Trial]:
    """Trials of any status that are not practice, pilot or excluded."""
    return study.trials_where(KEPT)


def counted_trials(study: Study, signal: Signal | None = None) -> list[Trial]:
    """The trials behind every map and score: the kept ones that are complete.

    Simulated viewers step aside once there are real ones, unless the analysis mixes them in.
    It also says which of a person's showings count. With `signal`, a trial must hold that.
    """
    return study.trials_where(_counted_now(study, signal))


def watched(
    study: Study, signal: Signal | None = None, stimuli: Iterable[Stimulus] | None = None
) -> list[tuple[Stimulus, Callable[[], list[Trial]], bool]]:
    """Each stimulus with trials that count now, a way to read those, and if any is simulated.

    Pass the study's `stimuli` if they have been read already.
    """
    counted = _counted_now(study, signal)
    seen = _stimuli_with(study, counted)
    simulated = _stimuli_with(study, f"{counted} AND {SIMULATED}")
    read = partial(study.trials_where, f"stimulus = ? AND {counted}")
    return [
        (each, partial(read, each.name), each.name in simulated)
        for each in (study.stimuli() if stimuli is None else stimuli)
        if each.name in seen
    ]


def progress(study: Study) -> dict[str, Progress]:
    """Of the participants with real trials."""
    cut_short = "'interrupted'" if study.is_being_recorded() else "'interrupted', 'running'"
    rows = study.query(
        "SELECT participant, count(DISTINCT iif(status = 'complete', stimulus, NULL)), "
        f"sum(status = 'complete'), sum(status IN ({cut_short})), sum(id IN ({EXCLUDED_IDS})) "
        "FROM trials WHERE purpose = 'real' GROUP BY participant"
    )
    return {name: Progress(*counts) for name, *counts in rows}


def repeated_trials(study: Study) -> int:
    """How many kept, complete trials show someone a stimulus that they have seen to its end."""
    select = f"SELECT count(*) FROM trials WHERE {KEPT} AND status = 'complete' AND {REPEATED}"
    return int(study.query(select)[0][0])


def simulated_names(study: Study) -> set[str]:
    return {name for (name,) in study.query("SELECT name FROM participants WHERE simulated")}


def _counted_now(study: Study, signal: Signal | None) -> str:
    """A condition on trials that later recordings and exclusions do not change."""
    last = study.query("SELECT id FROM trials WHERE status = 'complete' ORDER BY id DESC LIMIT 1")
    excluded = ", ".join(f"{id_:d}" for (id_,) in study.query(EXCLUDED_IDS))
    analysis = study.analysis
    counted = (
        f"purpose = 'real' AND status = 'complete' AND id <= {last[0][0] if last else 0} "
        f"AND id NOT IN ({excluded}) AND {SHOWINGS[analysis.showings]}"
    )
    real = f"{counted} AND participant IN (SELECT name FROM participants WHERE NOT simulated)"
    if not analysis.mix_simulated and _stimuli_with(study, real):
        counted = real
    if not signal:
        return counted
    channels = f"('{signal}', '{GIVEN_FIXATIONS.get(signal, signal)}')"
    holding = f"SELECT 1 FROM samples WHERE channel IN {channels} AND trial_id = trials.id"
    return f"{counted} AND EXISTS ({holding})"


def _stimuli_with(study: Study, condition: str) -> set[str]:
    """Those with such a trial. Only the first one of each is looked at."""
    trials = f"SELECT 1 FROM trials WHERE stimulus = stimuli.name AND {condition}"
    return {name for (name,) in study.query(f"SELECT name FROM stimuli WHERE EXISTS ({trials})")}
