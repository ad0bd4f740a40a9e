"""The base of all settings. One class drives the flags, the form and the stored JSON."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import SalScopeError, listed


class Settings(BaseModel):
    """Frozen and validated. Give each field a title, and a description with its unit."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0]) if fault["loc"] else "Settings"
            title = getattr(type(self).model_fields.get(name), "title", None) or name
            if fault["type"] == "missing":
                raise SalScopeError(f"It needs a value for {name}.") from error
            if fault["type"] == "extra_forbidden":
                known = listed(type(self).model_fields, 30)
                raise SalScopeError(f"There is no setting {name}. There is {known}.") from error
            reason = fault["msg"].removeprefix("Input ").removeprefix("Value error, ")
            raise SalScopeError(f"{title} cannot be {fault['input']!r}: {reason}.") from error

    def changed(self, **values: Any) -> Self:
        """A validated copy with other values."""
        return type(self)(**{**self.model_dump(), **values})


@dataclass(frozen=True)
class FieldDescription:
    """What a flag or a form needs to know of one field."""

    name: str
    title: str
    description: str
    kind: type  # bool, int, float or str
    default: Any
    choices: list[str]
    optional: bool
    bounds: tuple[float | None, float | None]


@cache
def describe_fields(kind: type[Settings]) -> list[FieldDescription]:
    """The fields that hold one plain value."""
    types = {"boolean": bool, "integer": int, "number": float, "string": str}
    described = []
    for name, schema in kind.model_json_schema()["properties"].items():
        value = {**schema.get("anyOf", [{}])[0], **schema}
        if value.get("type") in types:
            described.append(
                FieldDescription(
                    name,
                    value["title"],
                    value.get("description", ""),
                    types[value["type"]],
                    value.get("default"),
                    value.get("enum", []),
                    {"type": "null"} in schema.get("anyOf", []),
                    (
                        value.get("minimum", value.get("exclusiveMinimum")),
                        value.get("maximum", value.get("exclusiveMaximum")),
                    ),
                )
            )
    return described
