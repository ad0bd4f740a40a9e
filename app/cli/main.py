"""The `salscope` command. A command's module is imported only when it runs."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from ...capture.errors import SalScopeError
from ..crashes import crash_notice, crashes_logged
from .listeners import pipe_listener, terminal_listener

# name: (module:function, summary), in the order of the work
COMMANDS = {
    "open": ("window:open_window", "Open the window, on a study if one is given."),
    "demo": ("demo:demo", "Write the demo study, with simulated viewers."),
    "new": ("study:new", "Make a study from a folder of images and videos."),
    "add": ("study:add", "Add images and videos to a study."),
    "remove": ("study:remove", "Take stimuli that have no trials out of a study."),
    "set": ("study:set_settings", "Change a study's protocol or analysis settings."),
    "design": ("design:design", "Check, list, change, copy or rehearse a study's design."),
    "participants": ("fields:participants", "List, import, add, edit or deal participants."),
    "fields": ("fields:fields", "List, import or edit the stimuli's fields."),
    "prepare": ("record:prepare", "Check the stimuli and make their display copies."),
    "doctor": ("doctor:doctor", "Check this computer and its headset, and say what to fix."),
    "record": ("record:record", "Record a participant, or go on where they stopped."),
    "import": ("datasets:import_", "Read recordings made elsewhere into a study."),
    "unimport": ("datasets:unimport", "Take an import back."),
    "info": ("info:info", "Count what a study holds."),
    "quality": ("quality:quality", "List the trials that a quality rule flags."),
    "exclude": ("quality:exclude", "Keep trials out of maps, scores and exports."),
    "include": ("quality:include", "Take exclusions back."),
    "withdraw": ("quality:withdraw", "Erase a participant's data for good."),
    "annotate": ("annotate:annotate", "Add, list and remove regions, tags and notes."),
    "regions": ("analysis:regions", "Measure the attention that each region gets."),
    "findings": ("analysis:findings", "Measure how viewers agree and move."),
    "contrast": ("statistics:contrast", "Test where two groups look differently."),
    "table": ("statistics:table", "Write a tidy table for R, JASP or pandas."),
    "maps": ("maps:maps", "Write each stimulus's true map."),
    "backbone": ("backbone:backbone", "Get the pretrained backbone, online or from a folder."),
    "train": ("train:train", "Train a model on the training scenes of studies."),
    "predict": ("maps:predict", "Write a model's maps for any images and videos."),
    "evaluate": ("evaluate:evaluate", "Score models on stimuli that they did not train on."),
    "figures": ("publish:figures", "Draw figures as PNG, SVG or PDF."),
    "replay": ("publish:replay", "Write a replay as MP4."),
    "report": ("publish:report_", "Write the study up as one HTML page."),
    "ablate": ("ablate:ablate", "Train and score SalGAIL's ablations."),
    "export": ("datasets:export", "Write a study as a dataset."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, function = COMMANDS[cmd_name][0].split(":")
        command: click.Command = getattr(import_module(f".{module}", __package__), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SalScopeError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}") from error
        except MemoryError as error:
            raise click.ClickException("This computer ran out of memory.") from error


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="salscope")
@click.option(
    "--events",
    is_flag=True,
    help="For other programs: write progress as JSON lines, and take orders on standard input.",
)
@click.pass_context
def cli(ctx: click.Context, events: bool) -> None:
    """Record, map, predict and compare where people look. Without a command, open the window."""
    ctx.with_resource(pipe_listener() if events else terminal_listener())
    is_window = ctx.invoked_subcommand in (None, "open")  # which says so itself, also for its jobs
    if not (events or is_window) and (notice := crash_notice()):
        click.echo(notice, err=True)
    if ctx.invoked_subcommand is None:
        from .window import open_window

        ctx.invoke(open_window)


def main() -> None:
    # NumPy's matrices are small here: more threads only spin, for up to ten times the CPU time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):  # Windows pipes default to a code page without σ
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # On Windows, click would expand ~, % and * in every argument, notes and reasons included.
    with crashes_logged():
        cli(prog_name="salscope", windows_expand_args=False)
