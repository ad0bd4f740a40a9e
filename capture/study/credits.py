"""What an exported dataset is called, who made it, and on what terms others may use it."""

from pydantic import Field, field_validator

from .annotations import Annotation, annotations
from .store import Study

USUAL_TITLE = "Where people look"


class Credits(Annotation):
    id: str = "credits"  # a study has one set
    title: str = Field("", max_length=500, title="The title")
    authors: tuple[str, ...] = ()
    licence: str = Field("", max_length=500, title="The licence")

    @field_validator("title", "licence")
    @classmethod
    def _on_one_line(cls, text: str) -> str:
        return " ".join(text.split())

    @field_validator("authors")
    @classmethod
    def _without_blanks(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(" ".join(name.split()) for name in names if name.strip())


def credits_of(study: Study) -> Credits:
    return next(iter(annotations(study, Credits)), Credits())
