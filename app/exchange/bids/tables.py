"""BIDS's small files: TSV and JSON, and the phenotype tables of answers."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ....model.sheets.reading import as_cell
from ..export_contents import Export, distinct_labels, file_label

OTHER_ANSWERS = "answers"


def write_phenotypes(export: Export, subjects: dict[str, str], folder: Path) -> None:
    """A file for each questionnaire, and one for other answers that are about no trial.

    Each participant has one row, so a question that came again has a column for each time.
    """
    people = {each.id: each.participant for each in export.manifest.sessions}
    times = Counter[tuple[str, str]]()
    tables: dict[str, dict[tuple[str, int], dict[str, str | None]]] = defaultdict(dict)
    for each in export.manifest.responses:
        if not each.is_about_trial and (who := people[each.session_id]) in subjects:
            times[who, each.question] += 1
            name = each.question.partition(".")[0] if "." in each.question else OTHER_ANSWERS
            column = each.question, times[who, each.question]
            tables[name].setdefault(column, {})[who] = each.value
    for name, stem in distinct_labels(tables, file_label).items():
        (folder / "phenotype").mkdir(exist_ok=True)
        columns = tables[name]
        repeated = {question for question, time in columns if time > 1}
        wishes = [f"{q} {time}" if q in repeated else q for q, time in columns]
        header = distinct_labels(["participant_id", *wishes], file_label)
        rows = [
            [f"sub-{subjects[who]}", *(values.get(who) for values in columns.values())]
            for who in sorted(set().union(*columns.values()), key=subjects.__getitem__)
        ]
        write_tsv(folder / "phenotype" / f"{stem}.tsv", [list(header.values()), *rows])
        described = {
            header[wish]: {"Description": f"Their answer number {time} to {question}."}
            for wish, (question, time) in zip(wishes, columns, strict=True)
        }
        write_json(folder / "phenotype" / f"{stem}.json", described)


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_bytes(json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")


def write_tsv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    def cell(value: Any) -> str:
        if isinstance(value, str):  # BIDS has no way to quote
            return as_cell(" ".join(value.replace('"', "'").split())) or "n/a"
        return "n/a" if value is None else str(value)

    path.write_bytes("".join("\t".join(map(cell, row)) + "\n" for row in rows).encode())
