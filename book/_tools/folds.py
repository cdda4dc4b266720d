"""The folded parts of a built page: solutions and code. Each is a plain <details> element."""

from bs4 import BeautifulSoup, Tag

from _tools.exercises import CHECK_CALL
from rocbook.checkers import NOT_TRIED

CHECK_LABEL = "Check: in the handout, run this cell to check your answer"


def fold_boxes(body: BeautifulSoup) -> None:
    """Fold each solution, and any other box of the class "dropdown", under its title."""
    for box in body.select("div.admonition.dropdown"):
        box.name = "details"
        box["class"] = "folded-box solution" if "solution" in box["class"] else "folded-box"
        title = box.select(".admonition-title")[0]
        title.name, title.attrs = "summary", {}
        # A click on a link would leave the box folded.
        for link in title.select("a"):
            link.unwrap()
    # Every exercise, and every solution, comes with the same id.
    for content in body.select("section#exercise-content, section#solution-content"):
        content.name, content.attrs = "div", {}


def fold_code(body: BeautifulSoup) -> None:
    """Give folded code a short label, and join neighbours that have nothing between them."""
    for fold in body.select("div.cell > details.hide"):
        cell = fold.find_parent("div")
        assert cell is not None
        source = fold.select_one(".cell_input")
        if source is None:
            _label(fold, "Output")
        elif CHECK_CALL.search(source.get_text()) and not fold.find_parent(class_="solution"):
            _label(fold, CHECK_LABEL)
            cell["class"] = "cell answer-check"
            for output in cell.select(".cell_output"):
                if output.get_text().strip().startswith(NOT_TRIED):
                    output.decompose()
        else:
            _label(fold, "Code")
            _take_in_previous(cell, fold)


def _label(fold: Tag, text: str) -> None:
    fold["class"] = "folded-code"
    summary = fold.select("summary")[0]
    summary.attrs, summary.string = {}, text


def _take_in_previous(cell: Tag, fold: Tag) -> None:
    previous = cell.find_previous_sibling(True)
    only_a_fold = "div.cell:not(.answer-check):has(> .folded-code:only-child)"
    if previous and previous.css.match(only_a_fold):
        fold.select("summary")[0].insert_after(*previous.select(".folded-code > div"))
        previous.decompose()
