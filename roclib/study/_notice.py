"""What the reader of a report should know about the table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """A warning about one column, or about the whole table if `column` is None.

    Notices go into the report, so none quotes an identifier or free text.
    """

    column: str | None
    kind: str
    message: str
