"""Numbers and fields in sentences."""

from collections.abc import Mapping


def as_fields(fields: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in fields.items())


def counted(number: int, noun: str) -> str:
    """Such as "1 trial", "1,200 trials" and "2 unseen stimuli"."""
    plural = f"{noun.removesuffix('us')}i" if noun.endswith("stimulus") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"
