"""Check that a chapter's text describes its results, without stopping a reader who changes them.

Nothing here raises an exception. A check that fails prints a line, and that is enough to fail the
book's build and nbval, because both expect these cells to print nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

VALUES_MIME = "text/x-prose-values"
_ORIGINAL = "The text describes the original settings."


def claim(condition: object, statement: str) -> None:
    """Say so if `statement`, which is something that the text says, is no longer true.

    >>> claim(2 > 1, "Two is more than one.")
    >>> claim(1 > 2, "One is more than two.")
    The text describes the original settings. This no longer holds: One is more than two.
    """
    if not condition:
        print(f"{_ORIGINAL} This no longer holds: {statement}")


@contextmanager
def checking_the_text() -> Iterator[None]:
    """Surround a cell of checks, which may look up a result that a reader's change has removed."""
    try:
        yield
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        print(f"{_ORIGINAL} It cannot be checked against these results ({cause}).")


def record_values(*values: str) -> None:
    """Store the values that the text quotes, in an output that nbval compares and nobody sees."""
    from IPython.display import display

    # Notebooks have no viewer for the first type, so they show the empty text.
    display({VALUES_MIME: "\n".join(values), "text/plain": ""}, raw=True)
