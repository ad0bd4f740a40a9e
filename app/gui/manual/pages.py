"""The manual's Markdown files, as HTML."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .... import resources

FOLDER = Path(resources.__file__).resolve().parents[1] / "docs"  # in a checkout and in a wheel
CONTENTS = "README.md"


class ManualPage(NamedTuple):
    name: str  # of its file
    title: str
    text: str

    def mentions(self, words: str) -> bool:
        """In what a reader sees: not in links' targets, and across marks and line breaks."""
        seen = re.sub(r"\]\([^)]*\)|[\[*`]", "", self.text)
        return words.casefold() in " ".join(seen.casefold().split())


def manual_pages(folder: Path) -> list[ManualPage]:
    """In the order in which the contents link to them; any others come last."""
    texts = {path.name: path.read_text("utf-8") for path in sorted(folder.glob("*.md"))}
    linked = re.findall(r"\]\(([^)#]+)", texts.get(CONTENTS, ""))
    return [
        ManualPage(name, re.sub(r"[#`]", "", texts[name].partition("\n")[0]).strip(), texts[name])
        for name in dict.fromkeys([CONTENTS, *linked, *texts])
        if name in texts
    ]


def as_html(markdown: str) -> str:
    """Each heading has the anchor that GitHub gives it."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens, seen = parser.parse(markdown), Counter[str]()
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and (words := tokens[place + 1].children):
            title = "".join(each.content for each in words)
            slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
            words.insert(0, Token("html_inline", "", 0, content=f'<a name="{anchor}"></a>'))
        elif token.type == "fence":
            token.content = token.content.rstrip()
        elif token.type == "table_open":
            token.attrs = {"width": "100%", "cellspacing": "0"}  # Qt has no CSS for these
    return str(parser.renderer.render(tokens, parser.options, {}))
