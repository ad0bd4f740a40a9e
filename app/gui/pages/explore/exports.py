"""Saving what the stage shows."""

from .....capture.errors import SalScopeError
from .....model.attention.selection import Selection
from ....cli.selection import selection_flags
from ....reports.kinds import TABLE_KINDS, TIDY_KINDS
from ...shell import Shell
from .figure_dialog import FigureDialog
from .stage import Stage


def export_figure(shell: Shell, stage: Stage) -> None:
    stage.timeline.pause()
    time_s = stage.timeline.time_s
    flags = [*_flags(stage, is_replay=time_s is not None), *stage.view.figure_flags()]
    if time_s is not None:
        flags.append(f"--at-s={time_s}")
    FigureDialog(shell, f"{shell.workspace.stimulus} map", ["--kind=map", *flags]).open()


def export_replay(shell: Shell, stage: Stage) -> None:
    flags = [*_flags(stage, is_replay=True), f"--speed={stage.timeline.speed}"]
    if rider := stage.rider():
        flags.append(f"--ride={rider.trace.participant}")
    name = f"{shell.workspace.stimulus} replay"
    if out := shell.ask_new_file("Save the replay", name, {".mp4": "MP4"}):
        shell.write(out, ["replay", *flags], "Replay")


def export_contrast(shell: Shell, selection: Selection) -> None:
    """On every stimulus."""
    if selection.minus is None:
        raise SalScopeError("Choose two groups first: in Viewers, “Map of” and “minus”.")
    if out := shell.ask_new_file("Save the test of each stimulus", "contrast", TABLE_KINDS):
        shell.write(out, ["contrast", *selection_flags(selection)], "Contrast")


def export_tidy_table(shell: Shell, name: str, selection: Selection) -> None:
    if out := shell.ask_new_file("Save the table", name, TIDY_KINDS):
        shell.write(out, ["table", name, *selection_flags(selection)], "Table")


def _flags(stage: Stage, is_replay: bool) -> list[str]:
    assert stage.overlay
    return [
        f"--stimulus={stage.overlay.scene.name}",
        *selection_flags(stage.overlay.selection),
        f"--opacity={stage.view.heat_opacity}",
        *(f"--layer={name}" for name in stage.shown_layers(is_replay) or ["none"]),
        *(["--depth"] if stage.as_depth.isChecked() else []),
    ]
