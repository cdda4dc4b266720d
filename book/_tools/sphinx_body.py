"""Finish the HTML of each page, and collect its text for the search. A page is parsed once."""

import json
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx

from _tools.folds import fold_boxes, fold_code
from _tools.repository import find_repository
from _tools.search import sections

_TEXT = "search-text.js"


def _say_where_to_run(body: BeautifulSoup, app: Sphinx, name: str, context: dict[str, Any]) -> None:
    notebook = Path(f"{name}.ipynb")
    heading = body.select_one("section#exercises > h2")
    if not heading or not (app.srcdir / notebook).is_file():
        return
    handout, full = (
        context["pathto"](f"{f}/{notebook.name}", 1) for f in ["handouts", "notebooks"]
    )
    note = (
        f'To do these exercises, download the chapter\'s <a href="{handout}">handout</a> (without '
        f'solutions) or its <a href="{full}">notebook</a> (with solutions), and open it in '
        "JupyterLab. Its first cell says what to install."
    )
    if repository := find_repository(Path(app.srcdir, "book")):
        launchers = repository.launchers(notebook.as_posix()).items()
        links = " or ".join(f'<a href="{url}">{service}</a>' for service, url in launchers)
        note += f" You can also run the notebook on {links}, with nothing to install."
    heading.insert_after(BeautifulSoup(f'<p class="where-to-run">{note}</p>', "html.parser"))


def setup(app: Sphinx) -> dict[str, bool]:
    def finish_page(
        app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: object
    ) -> None:
        if name == "search":
            app.add_js_file(_TEXT, loading_method="defer")
            app.add_js_file("search.js", loading_method="defer")
        if doctree is None:
            return
        body = BeautifulSoup(context["body"], "html.parser")
        fold_boxes(body)
        fold_code(body)
        _say_where_to_run(body, app, name, context)
        context["body"] = str(body)
        if found := sections(body):
            address = app.builder.get_target_uri(name)
            text = {"address": address, "title": found[0]["heading"], "sections": found}
            # Kept on disk, since a later build may write only some of the pages.
            Path(app.doctreedir, f"{name}.text").write_text(json.dumps(text))

    def write_text(app: Sphinx, error: Exception | None) -> None:
        if error is None:
            pages = [path.read_text() for path in sorted(Path(app.doctreedir).rglob("*.text"))]
            script = f"const BOOK_TEXT = [{', '.join(pages)}];\n"
            Path(app.outdir, "_static", _TEXT).write_text(script, encoding="utf-8")

    app.connect("html-page-context", finish_page)
    app.connect("build-finished", write_text)
    return {"parallel_read_safe": True, "parallel_write_safe": False}
