"""Messages are written once, for the command line. This puts them in the window's words."""

import re
from collections.abc import Mapping

# What a message says to type, and what does the same in the window. Anything else is left out.
IN_THE_WINDOW = {
    "`salscope include`": "“Include again”, on Explore's Quality tab,",
    "`salscope doctor`": "“Check set-up…”, on the Record page,",
    "`salscope contrast`": "“minus”, on the Explore page,",
    "`salscope evaluate`": "The Compare page",
    "`salscope set STUDY --showings all`": "“Showings”, under the Study page's Analysis,",
    "`salscope annotate field STUDY NAME --public`": "A tick under “Public fields”",
    "run `salscope backbone FOLDER`": "choose that with “Use a folder…” on the Train page",
    "Choose that with --signal eye": "Choose “Eye” on the Explore page",
    "Resume it with --resume": "Press “Resume”",
    "--include-simulated adds them": "ticking them adds them",
    "give --fit": "choose the layout",
    "--fit stretch takes": "The layout “stretch” takes",
    "a --prefix": "a prefix",
    "a --mapping, which --propose-mapping FILE drafts": "a mapping: choose “Any other table”",
}
STARTS, ENDS = r"(?<![^\s(`])", r"(?![\w/\\-]|\.\w)"  # so that it is no part of a file's name
FLAG = rf"{STARTS}--[a-z]+(?:-[a-z]+)*{ENDS}"
TYPED = re.compile(rf"{FLAG}|`salscope [^`]*`|(?<=Invalid value for )'--[a-z-]+'")
ASIDE = re.compile(rf" \({FLAG}(?:, {FLAG})*\)")
SENTENCE_END = re.compile(r"(?<=[.?!])(?=\s)")
LAST_CLAUSE = re.compile(r"(?s)(.*)(?:, or |, as in |; |: )")


def in_window_words(message: str, fields: Mapping[str, str] | None = None) -> str:
    """Without flags or commands. `fields` has the titles of the controls at hand, by flag."""
    titles = {flag: f"“{title}”" for flag, title in (fields or {}).items()}
    for typed, words in (titles | IN_THE_WINDOW).items():
        message = re.sub(STARTS + re.escape(typed) + ENDS, words, message)
    cause, *advice = map(_without_typed_clauses, SENTENCE_END.split(ASIDE.sub("", message)))
    cause = TYPED.sub(lambda typed: _as_title(typed[0]), cause)
    return cause + "".join(each for each in advice if not TYPED.search(each))


def _without_typed_clauses(sentence: str) -> str:
    typed = TYPED.search(sentence)
    before = LAST_CLAUSE.match(sentence, endpos=typed.start()) if typed else None
    return f"{before[1]}." if before else sentence


def _as_title(typed: str) -> str:
    words = typed.removeprefix("`salscope").strip("`'- ").replace("-", " ")
    return f"“{words}”"
