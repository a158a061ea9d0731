"""Finds the manual's snippets. The tests of the Python package use this too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Snippet:
    page: Path
    line: int
    language: str
    text: str

    @property
    def file_name(self) -> str | None:
        """A snippet is a whole file if its first line is a comment with only that name."""
        found = re.match(r"(?://|#) (\w+\.\w+)\n", self.text)
        return found[1] if found else None

    def __str__(self) -> str:
        return f"{self.page}:{self.line}"


def snippets(language: str = r"\w+", pages: str = "*") -> Iterator[Snippet]:
    for page in [*CHECKOUT.glob("README.md"), *sorted(CHECKOUT.glob("docs/*.md"))]:
        text = page.read_text() if page.match(pages) else ""
        for block in re.finditer(rf"^```({language})\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            yield Snippet(page, text.count("\n", 0, block.start(2)) + 1, block[1], block[2])


def write_files(page: str, folder: Path) -> None:
    for snippet in snippets(pages=page):
        if snippet.file_name:
            (folder / snippet.file_name).write_text(snippet.text)


def mapped_calls(language: str) -> Iterator[Snippet]:
    """The statements in one column of the tables that map other libraries' calls."""
    page = CHECKOUT / "docs/migrating.md"
    for number, row in enumerate(page.read_text().splitlines(), start=1):
        if cells := re.fullmatch(r"\| .* \| (?P<cpp>.*) \| (?P<python>.*) \|", row):
            for call in re.findall("`(.*?)`", cells[language]):
                yield Snippet(page, number, language, call)
