"""Find and start Chromium."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

SETTING = "ROCLIB_CHROMIUM"
_NAMES = ["chromium", "chromium-browser", "google-chrome"]


class NoBrowserError(Exception):
    """This machine has no Chromium."""


@contextmanager
def chromium() -> Iterator[Browser]:
    """The browser named by the setting, or else one on the PATH, or else Playwright's own."""
    named = os.environ.get(SETTING)
    if named and not shutil.which(named):
        raise FileNotFoundError(f"{SETTING} is {named!r}, which is not a program")
    found = next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)
    with sync_playwright() as playwright:
        if not found and not Path(playwright.chromium.executable_path).exists():
            raise NoBrowserError(
                f"Chromium was not found: install it, name it in {SETTING}, "
                "or run python make.py browser"
            )
        with playwright.chromium.launch(executable_path=found) as browser:
            yield browser


def wait_for_maths(page: Page) -> None:
    """Return once MathJax, if the page has it, has set every formula and loaded its fonts."""
    page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    page.evaluate("async () => { document.body.offsetHeight; await document.fonts.ready; }")
