"""Arguments and flags that commands share."""

from collections.abc import Callable, Mapping
from glob import glob
from os.path import expanduser
from pathlib import Path
from typing import Any, TypeVar

import click

from ...capture.settings import Settings, describe_fields

F = TypeVar("F", bound=Callable[..., Any])


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = expanduser(value)  # noqa: PTH111 (pathlib's raises on a name such as ~5.jpg)
        return super().convert(path, param, ctx)


PATH = _Path(path_type=Path)

study_argument = click.argument("folder", metavar="STUDY", type=PATH)
out_option = click.option("--out", required=True, type=PATH, metavar="DIR", help="Where to write.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
models_option = click.option(
    "--model",
    "models",
    multiple=True,
    metavar="MODEL",
    help="A run folder, a built-in name or a folder of maps. Repeat it for more.",
)
table_option = click.option("--out", type=PATH, metavar="FILE", help="Write a .csv or .tex table.")
signal_option = click.option(
    "--signal",
    type=click.Choice(["head", "eye"]),
    help="On the sphere: head direction or eye gaze.  [default: head, if it was recorded]",
)


def paths_argument(name: str, metavar: str) -> Callable[[F], F]:
    """One path or more. It expands patterns such as *.csv, which Windows' shells pass on."""

    def expand(_: click.Context, __: click.Parameter, paths: tuple[Path, ...]) -> tuple[Path, ...]:
        return tuple(each for path in paths for each in _matches(path) or [path])

    return click.argument(
        name, metavar=metavar, nargs=-1, required=True, type=PATH, callback=expand
    )


def _matches(pattern: Path) -> list[Path]:
    """None for a file that is really named so."""
    found = [] if pattern.exists() else glob(str(pattern))  # noqa: PTH207 (it may be absolute)
    return sorted(map(Path, found))


def flag_name(field_name: str) -> str:
    return "--" + field_name.replace("_", "-")


def settings_options(*classes: type[Settings]) -> Callable[[F], F]:
    """One flag for each field. A flag that is not given arrives as None: see `given`."""

    def decorate(command: F) -> F:
        fields = {field.name: field for each in classes for field in describe_fields(each)}
        for field in reversed(fields.values()):
            flag = flag_name(field.name)
            default = "" if field.default in (None, "") else f"  [default: {field.default}]"
            command = click.option(
                f"{flag}/--no-{flag[2:]}" if field.kind is bool else flag,
                type=click.Choice(field.choices) if field.choices else field.kind,
                default=None,
                help=field.description + default,
            )(command)
        return command

    return decorate


def given(values: dict[str, Any], kind: type[Settings]) -> dict[str, Any]:
    """The flags that the user gave and that belong to this class of settings."""
    return {name: values[name] for name in kind.model_fields if values.get(name) is not None}


def answer_flags(answers: Mapping[str, str]) -> list[str]:
    """The flags that say what files in doubt are, by their shape."""
    return [f"--shape={shape}={answer}" for shape, answer in answers.items()]


def settings_flags(settings: Settings) -> list[str]:
    """The flags that ask for these settings, where they differ from the defaults."""
    return [
        flag_name(name if value else f"no_{name}")
        if isinstance(value, bool)
        else f"{flag_name(name)}={value}"
        for name, value in settings.model_dump(mode="json", exclude_defaults=True).items()
        if value is not None
    ]
