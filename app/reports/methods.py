"""A methods paragraph, from what the study has stored."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from ...capture.errors import listed
from ...capture.experiment.description import describe_experiment
from ...capture.stimuli.kinds import KINDS
from ...capture.study.annotations import annotations
from ...capture.study.exclusions import Exclusion
from ...capture.study.protocol import Protocol
from ...capture.study.records import Trial
from ...capture.study.regions import Region
from ...capture.study.results import counted_trials, repeated_trials, simulated_names
from ...capture.study.sessions import Session, design_versions, sessions
from ...capture.study.store import Study
from ...capture.wording import counted
from ...model.attention.detection import Detector
from ...model.attention.quality import TrialQuality
from ...model.attention.scenes import Scene
from ...model.statistics.contrast import POOLED, Contrast
from ...model.statistics.difference import LEVEL
from .group_tables import GroupSummary

DEVICES = {
    "openvr": "a headset through OpenVR",
    "openxr": "a headset through OpenXR",
    "desktop": "a screen, with the mouse standing in for the viewer",
    "gazepoint": "a Gazepoint eye tracker",
    "lsl": "an eye tracker through Lab Streaming Layer",
    "simulated": "a simulated device",
}
SHOWINGS = {
    "first": "Only each person's first complete showing of a stimulus counted",
    "later": "Each person's first complete showing of a stimulus was left out",
    "all": "Every showing of a stimulus counted",
}
EQUAL_WITHIN = 1.1  # trials whose lengths differ by less have one typical length


def trials_behind(study: Study, scenes: Sequence[Scene]) -> list[Trial]:
    by_name = {scene.name: scene for scene in scenes}
    return [
        trial
        for signal in dict.fromkeys(scene.signal for scene in scenes)
        for trial in counted_trials(study, signal)
        if trial.stimulus in by_name and by_name[trial.stimulus].signal == signal
    ]


def methods_paragraph(study: Study, scenes: Sequence[Scene]) -> str:
    """Each protocol is described for the trials that SalScope ran by it."""
    by_name, trials = {scene.name: scene for scene in scenes}, trials_behind(study, scenes)
    sentences = [_who_saw_what(study, scenes, trials), *GroupSummary(study, trials).sentences()]
    sentences += _procedures(study, trials, by_name)
    if imported := [trial.source for trial in trials if trial.session_id is None]:
        formats = listed(sorted(set(imported)))
        sentences.append(
            f"{_trials_were(len(imported))} imported ({formats}); see their source's protocol."
        )
    for kind, traits in KINDS.items():
        if own := [scene for scene in scenes if scene.kind == kind]:
            analysis = " ".join(_analysis(study, own))
            is_alone = len(own) == len(scenes)
            sentences.append(analysis if is_alone else f"On {traits.noun}s: {analysis}")
    if repeats := repeated_trials(study):
        there_were = counted(repeats, "repeated showing")
        sentences.append(f"{SHOWINGS[study.analysis.showings]} ({there_were}).")
    if regions := [each for each in annotations(study, Region) if each.stimulus in by_name]:
        sentences.append(
            f"Dwell, first entry and visits were measured for {counted(len(regions), 'region')}, "
            "from all tracked time."
        )
    sentences.append(f"{_trials_were(len(annotations(study, Exclusion)))} excluded.")
    return " ".join(sentences)


def flags_sentence(checked: Sequence[TrialQuality]) -> str:
    if not (flagged := [each for each in checked if each.flags]):
        return "The quality rules flagged no trial."
    flags = Counter(flag for each in flagged for flag in each.flags)
    which = listed((f"{flag}: {count}" for flag, count in flags.most_common()), len(flags))
    return (
        f"The quality rules flagged {len(flagged)} of {counted(len(checked), 'complete trial')} "
        f"({which}), and {sum(each.excluded is None for each in flagged)} of these were kept."
    )


def contrast_sentences(result: Contrast) -> str:
    """How two groups' maps were compared, and with what result."""
    tests, about = result.differences, result.about
    is_paired = any(each.paired for each in tests.values())
    differing = [name for name, p_value in result.p_adjusted().items() if p_value <= LEVEL]
    where = "in each person's mean map" if POOLED in tests else "on each stimulus"
    outcome = f"They differed on {listed(differing)}." if differing else "They differed on none."
    return (
        f"Maps of {' and '.join(about['groups'])} were compared {where} by a cluster-based "
        f"permutation test (Maris and Oostenveld 2007) with {about['permutations']:,} relabellings "
        f"of the participants{', paired where they were in both' * is_paired}. Clusters formed "
        "where t passed its two-sided 5% level, and their mass was the sum of t by area. "
        f"p-values were corrected across stimuli by the largest mass, at {LEVEL:.0%}. {outcome}"
    )


def _who_saw_what(study: Study, scenes: Sequence[Scene], trials: Sequence[Trial]) -> str:
    people = {trial.participant for trial in trials}
    simulated = len(people & simulated_names(study))
    who = counted(len(people), "simulated viewer" if simulated == len(people) else "participant")
    if 0 < simulated < len(people):
        who += f" ({simulated} of them simulated)"
    kinds = Counter(KINDS[scene.kind].noun for scene in scenes)
    stimuli = " and ".join(counted(count, noun) for noun, count in kinds.items())
    return f"{who} viewed {stimuli}, in {counted(len(trials), 'trial')} that entered the analysis."


def _procedures(study: Study, trials: Sequence[Trial], scenes: dict[str, Scene]) -> list[str]:
    """One for each version of the design and each rig."""
    versions, by_id = design_versions(study), {each.id: each for each in sessions(study)}
    experiments = {id_: each.design.experiment.model_dump_json() for id_, each in by_id.items()}
    groups: dict[tuple[object, ...], list[tuple[Session, Trial]]] = defaultdict(list)
    for trial in trials:
        if session := by_id.get(trial.session_id or 0):
            design, rig = session.design, session.rig
            version = versions.index(design) if design in versions else None
            plan = design.protocol, experiments[session.id]
            groups[version, plan, rig.device, rig.screen_cm].append((session, trial))
    sentences = []
    for members in groups.values():
        session, own = members[0][0], [trial for _, trial in members]
        text = f"{_trials_were(len(own))} recorded on "
        text += DEVICES.get(session.rig.device, session.rig.device)
        if len(versions) > 1 and session.design in versions:
            text += f", by version {versions.index(session.design) + 1} of the design"
        sentences += [f"{text}.", *_procedure(session, own, [scenes[t.stimulus] for t in own])]
    return sentences


def _procedure(session: Session, trials: Sequence[Trial], scenes: Sequence[Scene]) -> list[str]:
    protocol, sentences = session.design.protocol, []
    errors_deg = [e for t in trials if (e := t.details.get("calibration_error_deg")) is not None]
    if errors_deg:
        error_deg = median(errors_deg)
        sentences.append(f"Each visit began with a calibration (median error {error_deg:.2f}°).")
    showings = dict.fromkeys(_showing(scene, protocol) for scene in scenes)
    design = describe_experiment(session.design.experiment)
    sentences.append(
        "Each trial began with a central mark on a gray field; once the viewer "
        f"{'rested their gaze on it' if errors_deg else 'faced it and pressed'}, within "
        f"{protocol.tolerance_deg:g}°, {'; or '.join(showings)}"
        + (", unless its step below ends otherwise." if design else ".")
    )
    if screen_cm := session.rig.screen_cm:
        sentences.append("The screen was {:.3g} × {:.3g} cm, at {:.3g} cm.".format(*screen_cm))
    rests = f", with a rest every {protocol.rest_every} trials" if protocol.rest_every else ""
    days = counted(protocol.days, "day")
    if design:
        return [*sentences, f"The design ran over {days}{rests}.", *design]
    sentences.append(f"Stimuli came in a random order for each participant, over {days}{rests}.")
    return sentences


def _showing(scene: Scene, protocol: Protocol) -> str:
    lasting = "played to its end" if scene.is_moving else f"appeared for {protocol.seconds:g} s"
    what = f"{KINDS[scene.kind].noun} {lasting}"
    if not scene.surface.surrounds:
        return f"the {what}, as large as fitted the screen"
    start = "turned to a random longitude" if protocol.random_start else "centred on the dot"
    return f"the {what}, {start}"


def _analysis(study: Study, scenes: Sequence[Scene]) -> list[str]:
    """Of scenes of one kind."""
    lengths_s, rates_hz, has_given = [], [], False
    for trace in (trace for scene in scenes for trace in scene.traces()):
        has_given |= trace.lasting_s is not None
        if trace.lasting_s is None and trace.duration_s:
            lengths_s.append(trace.duration_s)
            rates_hz.append((len(trace.time_s) - 1) / trace.duration_s)
    first, sentences = scenes[0], []
    if has_given:
        sentences.append("Fixations that came with a recording were taken as they were.")
    if lengths_s:
        which = "trial with samples" if has_given else "trial"
        what = f"{'eye gaze' if first.signal == 'eye' else 'head direction'}"
        rates = _range(rates_hz, ".0f", "Hz")
        sentences.append(
            f"Each {which} holds {_range(lengths_s, '.2g', 's')} of {what} at {rates}."
        )
        sentences.append(_detection(first.detector))
        if not first.surface.surrounds and any(t.session_id is None for t in study.trials()):
            screen = study.protocol.screen
            sentences.append(
                f"Imported gaze is taken to be on a screen of {screen.width_cm:g} × "
                f"{screen.height_cm:g} cm at {screen.distance_cm:g} cm."
            )
    return [*sentences, _maps(scenes)]


def _detection(detector: Detector) -> str:
    if detector.is_adaptive:
        return (
            "Fixations, saccades, smooth pursuit and blinks were found by SalScope's adaptive "
            "detector, which suits itself to each trial's rate and noise. "
            "Pursuit counted as looking."
        )
    text = (
        f"Fixations were moments at which the angular speed over {detector.window_s * 1000:g} ms "
        f"was under {detector.threshold_deg_per_s:g}°/s"
    )
    if detector.min_duration_s:
        text += f" for at least {detector.min_duration_s * 1000:g} ms"
    return f"{text} (I-VT)."


def _maps(scenes: Sequence[Scene]) -> str:
    first = scenes[0]
    least, most = (each(scene.sigma for scene in scenes) for each in (min, max))
    sigma = f"{least:.3g}" if least == most else f"{least:.3g} to {most:.3g}"
    distance = " in great-circle distance" if first.surface.surrounds else ""
    text = f"Maps are sums of Gaussians{distance} (σ = {sigma}{first.surface.unit_sign}), "
    if not first.is_moving:
        text += "weighted by fixation time over the trial's length, so that viewers count alike."
    elif reach_s := first.conventions.reach_s:
        text += f"each of the fixations within {reach_s:g} s of its time."
    else:
        text += "each of the fixations under way in its frame."
    return f"{text} Metrics are weighted by solid angle." if first.surface.surrounds else text


def _range(values: Sequence[float], layout: str, unit: str) -> str:
    def shown(value: float) -> str:
        return f"{float(f'{value:{layout}}'):g}"

    if max(values) <= EQUAL_WITHIN * min(values):
        return f"about {shown(median(values))} {unit}"
    return f"{shown(min(values))} to {shown(max(values))} {unit} (median {shown(median(values))})"


def _trials_were(number: int) -> str:
    if not number:
        return "No trials were"
    return f"{counted(number, 'trial')} {'was' if number == 1 else 'were'}"
