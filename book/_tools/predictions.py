"""In a handout, fold the text that would give away what a Predict box asks."""

import re
from collections.abc import Iterable

from nbformat import NotebookNode

from _tools.pages import parse

_BOX = "> **Predict**"  # as plain_markdown.py writes it
_CAPTION = re.compile(r"\*\*(Fig\. [\d.]+)\*\*")
_INVITATION = "Make your prediction first. Then click here to read"


def fold_answers(cells: Iterable[NotebookNode]) -> None:
    """Fold the prose and captions from each Predict box to the next heading or Predict box."""
    is_folding = False
    for cell in cells:
        if cell.cell_type != "markdown":
            continue
        lines, parts, done = cell.source.splitlines(), [], 0
        for token in parse(cell.source):
            if token.level or not token.map:
                continue
            start, end = token.map
            is_box = lines[start] == _BOX
            if is_box or token.type == "heading_open":
                parts += [
                    _passage(lines[done:start], is_folding),
                    _passage(lines[start:end], False),
                ]
                is_folding, done = is_box, end
        parts.append(_passage(lines[done:], is_folding))
        cell.source = "\n\n".join(filter(None, parts))


def _passage(lines: list[str], is_folded: bool) -> str:
    text = "\n".join(lines).strip("\n")
    if not text or not is_folded:
        return text
    caption = _CAPTION.match(text)
    label = f"{_INVITATION} the caption of {caption[1]}" if caption else f"{_INVITATION} on."
    # Without the blank lines, JupyterLab would not read the text as Markdown.
    return f"<details><summary><i>{label}</i></summary>\n\n{text}\n\n</details>"
