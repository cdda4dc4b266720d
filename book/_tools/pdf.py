"""Print the built book as one PDF."""

import io
import tempfile
from pathlib import Path

import yaml
from playwright.sync_api import Browser, Page
from pypdf import PdfReader

from _tools.browser import chromium, wait_for_maths
from _tools.one_page import join
from _tools.pages import BOOK, ChapterError

# Code wraps. A table or an equation cannot, so it shrinks.
_FIT = """() => {
  const edge = document.body.getBoundingClientRect().right;
  const blocks = "article table, article div.math mjx-math";
  for (const block of document.querySelectorAll(blocks)) {
    const parent = block.closest("mjx-container") ?? block.parentElement;
    const scale = parent.clientWidth / block.getBoundingClientRect().width;
    if (scale < 1) block.style.zoom = 0.98 * scale;
  }
  const over = [...document.querySelectorAll(`${blocks}, article :is(pre, img, p, dt)`)].filter(
    (e) => e.getBoundingClientRect().right > edge + 1 || e.scrollWidth > e.clientWidth + 8
  );
  const unset = [...document.querySelectorAll(".math")].filter(
    (e) => !e.querySelector("mjx-container") || e.querySelector("mjx-merror")
  );
  return [...over, ...unset].map((e) => `${e.closest("article").id}: ${e.innerText.slice(0, 60)}`);
}"""

_NUMBER = """(numbers) => {
  for (const link of document.querySelectorAll("#contents a"))
    link.lastChild.textContent = numbers[link.hash.slice(1)];
}"""


def print_book(browser: Browser, site: Path, title: str, author: str) -> bytes:
    """The PDF of a built site, with a title page, numbered contents and bookmarks."""
    with tempfile.TemporaryDirectory() as scratch, browser.new_page(offline=True) as page:
        document = Path(scratch, "book.html")
        document.write_text(join(site, title, author), encoding="utf-8")
        page.emulate_media(media="print")
        page.goto(document.as_uri(), timeout=0)
        wait_for_maths(page)
        if faults := page.evaluate(_FIT):
            raise ChapterError("these would be cut off or unreadable:\n" + "\n".join(faults))
        # Only a first printing can tell on which page each chapter starts.
        draft = PdfReader(io.BytesIO(_print(page)))
        numbers = {
            name.lstrip("/"): (draft.get_destination_page_number(place) or 0) + 1
            for name, place in draft.named_destinations.items()
        }
        page.evaluate(_NUMBER, numbers)
        return _print(page)


def _print(page: Page) -> bytes:
    return page.pdf(prefer_css_page_size=True, print_background=True, outline=True, tagged=True)


def write_pdf(site: Path, path: Path) -> None:
    """Print the built site, under the title and author of the book's settings."""
    config = yaml.safe_load((BOOK / "_config.yml").read_text(encoding="utf-8"))
    with chromium() as browser:
        path.write_bytes(print_book(browser, site, config["title"], config["author"]))
