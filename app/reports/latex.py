"""A table as LaTeX that fits the page, and needs no package but booktabs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

LINE_PT, LETTER_PT, GAP_PT = 345, 5.0, 8  # an article's line; a letter and a gap, as they are set
LONGEST_CELL = 24  # letters; longer text wraps
UNBROKEN_LETTERS, BREAK = 18, "\N{ZERO WIDTH SPACE}"  # a long file name has no space to wrap at
PAGE_LINES = 40
OPENING = r"""% Needs \usepackage{booktabs}. A table too wide or long for a page goes on in parts.
% For scripts other than Latin and Greek, use LuaLaTeX or XeLaTeX and a font that has them.
{\small\setlength{\tabcolsep}{4pt}%
"""
MATHS = {"−": "-", "<": "<", ">": ">", "|": "|", "≥": r"\geq", "≤": r"\leq", "≠": r"\neq"}
MATHS |= {"≈": r"\approx", "∞": r"\infty", "√": r"\surd", "∝": r"\propto"}
SIGNS = {
    **{sign: rf"\{sign}" for sign in "&%$#_{}"},
    **{sign: f"${command}$" for sign, command in MATHS.items()},
    **{sign: f"{{{sign}}}" for sign in "[*`"},  # they would join the line break or sign before them
    "\\": r"\textbackslash{}",
    BREAK: r"\allowbreak{}",
    "^": r"\^{}",
    "~": r"\textasciitilde{}",
    '"': r"\texttt{\char34}",
    "°": r"\textdegree{}",
    "²": r"\textsuperscript{2}",
    "–": r"\textendash{}",
    "ς": r"$\varsigma$",
}
LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # noqa: RUF001


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    is_text: bool

    @property
    def letters(self) -> int:
        return max(map(len, [self.heading, *self.cells]))

    @property
    def width_pt(self) -> float:
        return min(self.letters, LONGEST_CELL) * LETTER_PT + GAP_PT

    @property
    def layout(self) -> str:
        return "l" if self.is_text else "r"


def as_latex(columns: Sequence[Column]) -> str:
    if not columns:
        return "% This table has no rows.\n"
    parts = [_tabular(some, rows) for some in _side_parts(columns) for rows in _pages(some)]
    return OPENING + "\\par\\medskip\n".join(parts) + "}\n"


def _side_parts(columns: Sequence[Column]) -> Iterator[list[Column]]:
    """Each starts with the columns that name the rows."""
    names = list(columns[:1])
    for each in columns[1:]:
        if not each.is_text or _width_pt([*names, each]) > 0.8 * LINE_PT:
            break
        names.append(each)
    part = list(names)
    for each in columns[len(names) :]:
        if _width_pt([*part, each]) > LINE_PT:
            yield part
            part = list(names)
        part.append(each)
    yield part


def _width_pt(columns: Sequence[Column]) -> float:
    return sum(each.width_pt for each in columns)


def _pages(columns: Sequence[Column]) -> Iterator[list[Sequence[str]]]:
    page: list[Sequence[str]] = []
    lines = 0
    for row in zip(*(each.cells for each in columns), strict=True):
        letters = max(map(len, row))
        own_lines = 1 + letters // UNBROKEN_LETTERS if letters > LONGEST_CELL else 1
        if page and lines + own_lines > PAGE_LINES:
            yield page
            page, lines = [], 0
        page.append(row)
        lines += own_lines
    yield page


def _tabular(columns: Sequence[Column], rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(_escaped, cells)) + r" \\"

    layout, headings = "".join(each.layout for each in columns), [c.heading for c in columns]
    lines = [rf"\noindent\begin{{tabular}}{{{layout}}}", r"\toprule", line(headings), r"\midrule"]
    return "\n".join([*lines, *map(line, rows), r"\bottomrule", "\\end{tabular}%\n"])


def _escaped(text: str) -> str:
    text = unicodedata.normalize("NFC", re.sub(r"^-(?=[\d.]+$)", "−", text))
    if is_long := len(text) > LONGEST_CELL:
        text = re.sub(rf"\S{{{UNBROKEN_LETTERS}}}(?=\S)", rf"\g<0>{BREAK}", text)
    escaped = re.sub("-(?=-)", "-{}", "".join(map(_sign, text)))  # two hyphens would make a dash
    box = rf"\parbox[t]{{{LONGEST_CELL * LETTER_PT:g}pt}}"
    return rf"{box}{{\raggedright {escaped}\strut}}" if is_long else escaped


def _sign(letter: str) -> str:
    if known := SIGNS.get(letter) or LIKE_LATIN.get(letter):
        return known
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, "")):
        name = greek[2].lower().replace("lamda", "lambda")
        return rf"$\{name if greek[1] == 'SMALL' else name.title()}$"
    return letter
