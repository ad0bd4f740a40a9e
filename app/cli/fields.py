"""The tables of participants and of stimuli."""

import json
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import click

from ...capture.errors import SalScopeError
from ...capture.study.dealing import deal_participants
from ...capture.study.factors import stimulus_fields
from ...capture.study.field_tables import (
    Fields,
    edit_participants,
    edit_stimuli,
    free_ids,
    parse_fields,
)
from ...capture.study.store import Study
from ..reports.tables import as_text, field_rows, write_table
from .options import PATH, F, json_option, study_argument, table_option


def table_options(command: F) -> F:
    options: list[Callable[[F], F]] = [
        click.option("--sheet", type=PATH, metavar="FILE", help="Read a CSV, TSV or Excel file."),
        click.option("--id-column", default="", metavar="HEADING", help="If it is an unusual one."),
        click.option(
            "--set",
            "settings",
            multiple=True,
            metavar="NAME=VALUE",
            help="A field. Without a value, it is removed. Repeat it for more.",
        ),
        table_option,
        json_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@study_argument
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--add", type=click.IntRange(0, 10_000), default=0, help="So many, with free IDs.")
@click.option("--deal", is_flag=True, help="Deal them to the design's groups, in balance.")
@click.option("--remove", is_flag=True, help="Remove those named, if they were never recorded.")
@table_options
def participants(
    folder: Path, names: tuple[str, ...], add: int, deal: bool, remove: bool, **flags: Any
) -> None:
    """List, import, add, edit or deal participants.

    --set and --deal are for those who are named, imported or added, and otherwise for all.
    """
    from ...model.sheets.fields import read_participants

    if remove and not names:
        raise SalScopeError("Name those who are to be removed.")
    with Study(folder) as study, study.transaction():
        sheet = flags["sheet"]
        edit_participants(
            study, read := read_participants(study, sheet, flags["id_column"]) if sheet else {}
        )
        for name in names:
            study.require_participant(name)
        chosen = [*names, *read, *islice(free_ids(study), add)]
        chosen = chosen or [each.name for each in study.participants()]
        edit_participants(study, dict.fromkeys(chosen, parse_fields(flags["settings"])))
        if deal:
            deal_participants(study, chosen)
        if remove:
            edit_participants(study, dict.fromkeys(names))
        _show("participant", {each.name: each.fields for each in study.participants()}, flags)


@click.command()
@study_argument
@click.argument("names", metavar="[STIMULUS]...", nargs=-1)
@table_options
def fields(folder: Path, names: tuple[str, ...], **flags: Any) -> None:
    """List, import or edit the stimuli's fields.

    --set is for the stimuli that are named or imported, and otherwise for all.
    """
    from ...model.sheets.fields import read_stimulus_fields

    with Study(folder) as study, study.transaction():
        sheet = flags["sheet"]
        edit_stimuli(
            study, read := read_stimulus_fields(study, sheet, flags["id_column"]) if sheet else {}
        )
        chosen = [*names, *read] or stimulus_fields(study)
        edit_stimuli(study, dict.fromkeys(chosen, parse_fields(flags["settings"])))
        _show("stimulus", stimulus_fields(study), flags)


def _show(key: str, table: Mapping[str, Fields], flags: dict[str, Any]) -> None:
    rows = field_rows(key, table)
    if flags["out"]:
        write_table(rows, flags["out"])
    click.echo(json.dumps(table, indent=2) if flags["as_json"] else as_text(rows) if rows else "")
