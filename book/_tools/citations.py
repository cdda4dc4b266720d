"""Author-year citations and a list of references, as plain text."""

from pathlib import Path

from pybtex.backends.plaintext import Backend
from pybtex.database import Entry
from pybtex.database.input.bibtex import Parser
from pybtex.richtext import Text
from pybtex.style.formatting.plain import Style

from _tools.pages import ChapterError

# Made once, since pybtex searches every installed package whenever it looks up a plug-in.
_PLAIN, _STYLE = Backend(), Style()


def bib_files(book: Path) -> list[Path]:
    """Every bibliography file of the book."""
    return sorted((book / "bibliography").glob("*.bib"))


class Citations:
    """The book's bibliography, and the entries that one chapter has cited so far."""

    def __init__(self, book: Path) -> None:
        self._entries = Parser(encoding="utf-8").parse_files(bib_files(book)).entries
        self._cited: dict[str, Entry] = {}

    def textual(self, keys: str) -> str:
        """As in "Sebag et al. (2003)"."""
        return ", ".join(f"{authors} ({year})" for authors, year in self._cite(keys))

    def parenthetical(self, keys: str) -> str:
        """As in "(Sebag et al., 2003)"."""
        return "(" + "; ".join(f"{authors}, {year}" for authors, year in self._cite(keys)) + ")"

    def references(self) -> list[str]:
        """The cited entries in full, sorted by author."""
        formatted = _STYLE.format_entries(list(self._cited.values()))
        return [entry.text.render(_PLAIN) for entry in formatted]

    def _cite(self, keys: str) -> list[tuple[str, str]]:
        cited = []
        for key in map(str.strip, keys.split(",")):
            if key not in self._entries:
                raise ChapterError(f"no file in book/bibliography has the key {key!r}")
            entry = self._cited[key] = self._entries[key]
            if "author" not in entry.persons or "year" not in entry.fields:
                raise ChapterError(f"the bibliography's entry {key!r} needs an author and a year")
            names = [
                Text.from_latex(" ".join(person.prelast_names + person.last_names)).render(_PLAIN)
                for person in entry.persons["author"]
            ]
            authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
            cited.append((authors, entry.fields["year"]))
        return cited
