"""Which of the participants' fields may leave the study in an export."""

from .annotations import Annotation, annotate, annotations
from .records import named_fields
from .store import Study

FACTORS = ("group", "condition", "task", "treatment", "instruction", "order")
DEMOGRAPHICS = ("age", "sex", "gender", "handedness", "vision")


class FieldPrivacy(Annotation):
    """A field without one is public if it is a factor or a usual demographic, and else private."""

    field: str  # in lower case
    is_public: bool


def mark_field(study: Study, field: str, *, public: bool) -> None:
    """Make a field public or private, for all participants."""
    (name,) = named_fields({field.casefold(): ""})
    annotate(study, [FieldPrivacy(id=f"field {name}", field=name, is_public=public)])


def field_privacy(study: Study) -> dict[str, bool]:
    """Whether each field that a participant has is public."""
    dealt = study.query("SELECT DISTINCT key FROM sessions, json_each(levels)")
    marks = dict.fromkeys((*FACTORS, *DEMOGRAPHICS, *(name.casefold() for (name,) in dealt)), True)
    marks |= {each.field: each.is_public for each in annotations(study, FieldPrivacy)}
    names = sorted({name for each in study.participants() for name in each.fields})
    return {name: marks.get(name.casefold(), False) for name in names}
