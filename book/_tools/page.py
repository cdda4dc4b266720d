"""Build one page without running the others: python -m _tools.page CHAPTER"""

import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from _tools.labels import targets, title
from _tools.pages import BOOK, ROOT, ChapterError, find_page

# The least that Sphinx accepts as the target of each kind of reference.
_STAND_INS = {
    "section": "({label})=\n## {text}",
    "figure": "```{{code-block}} text\n:name: {label}\n:caption: Not built\n\n...\n```",
    "equation": "$$\n0\n$$ ({label})",
    "exercise": ":::{{exercise}}\n:label: {label}\n\nNot built\n:::",
}


def outline(page: Path) -> str:
    """The page's title and labels alone, so that references to it still resolve."""
    try:
        heading, labels = title(page), targets(page)
    except (ChapterError, ValueError):
        # Another page's half-written state should not stop this one.
        heading, labels = page.stem, {}
    parts = [_STAND_INS[t.kind].format(label=label, text=t.text) for label, t in labels.items()]
    return "\n\n".join([f"# {heading}", *parts]) + "\n"


def lay_out(page: Path, scratch: Path) -> None:
    """Mirror the project in `scratch`, with outlines in place of the other pages."""
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(BOOK, scratch / "book", ignore=shutil.ignore_patterns(".*"))
    for entry in ROOT.iterdir():
        if entry != BOOK and not entry.name.startswith((".", "_")):
            (scratch / entry.name).symlink_to(entry)
    pages = sorted((scratch / "book").glob("*.md"))
    for other in pages:
        if other.name not in (page.name, "references.md"):
            other.write_text(outline(other), encoding="utf-8")
    files = [{"file": f"book/{other.stem}"} for other in pages if other.stem != "index"]
    toc = {"format": "jb-book", "root": "book/index", "options": {"numbered": 1}, "chapters": files}
    (scratch / "_toc.yml").write_text(yaml.safe_dump(toc), encoding="utf-8")


def main(names: list[str]) -> int:
    if len(names) != 1:
        raise ChapterError("name one page, as in: make page CHAPTER=auc")
    page = find_page(names[0])
    scratch = ROOT / "_build" / "page" / page.stem
    lay_out(page, scratch)
    builder = Path(sys.executable).with_name("jupyter-book")
    options = ["--config", "book/_config.yml", "-W", "--keep-going", "-q"]
    status = subprocess.run([builder, "build", ".", *options], cwd=scratch).returncode
    print(f"The page is {scratch / '_build/html/book' / page.stem}.html")
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except ChapterError as error:
        sys.exit(f"Error: {error}")
