"""How names and numbers are spelt out, in the report and on a terminal."""

import unicodedata
from collections.abc import Sequence

# Controls, marks that reverse the text, line breaks, and what is no character at all.
_UNSAFE = {"Cc", "Cf", "Cn", "Cs", "Zl", "Zp"}
_JOINERS = "\u200c\u200d"  # Persian and Indic scripts spell with these.


def printable(text: str) -> str:
    """The text on one line, with an escape for whatever a terminal or a parser might obey."""
    if text.isprintable():
        return text
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in _UNSAFE and c not in _JOINERS else c
        for c in text
    )


def shorten(text: str, width: int = 60) -> str:
    """Cut from the middle, since long names tend to differ at their ends."""
    text = printable(text)
    if len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[width // 2 - width + 1 :]}"


def listing(items: Sequence[str], most: int = 5) -> str:
    """As in "a, b and 3 more"."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def percent(share: float) -> str:
    """A whole percentage, except where that would say "none" or "all" of what is neither."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
