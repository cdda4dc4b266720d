"""The rows of a text file whose cells are parted by commas, semicolons, tabs or the like."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from roclib.study import _limits
from roclib.study._spelling import quoted, tidy

# The comma comes last: where two fit equally well, it is the decimal mark.
_SEPARATORS = "\t;|,"


def open_text(content: bytes, encoding: str | None) -> io.TextIOWrapper:
    if encoding is not None:
        tried = [encoding]
    elif content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        tried = ["utf-16"]
    else:
        tried = ["utf-8-sig", "cp1252"]
    for name in tried:
        try:
            if "\0" not in content.decode(name):
                return io.TextIOWrapper(io.BytesIO(content), name, newline="")
        except UnicodeError:
            continue
        except (LookupError, TypeError):
            raise ValueError(f"--encoding {quoted(name)} is not a known encoding.") from None
    raise ValueError(
        f"The file is neither an XLSX workbook nor text in {' or '.join(tried)}. Save it as XLSX "
        "or CSV, or give its --encoding."
    )


def find_separator(text: io.TextIOWrapper) -> str:
    """The one that parts the most lines into equally many cells."""
    lines = [line[:100_000] for line in islice(filter(str.strip, text), 300)]
    text.seek(0)

    def agreement(separator: str, least: int = 2) -> int:
        widths = (len(next(csv.reader([line], **_dialect(separator)))) for line in lines)
        return max(Counter(width for width in widths if width >= least).values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    if 2 * agreement(best) < len(lines) == agreement(" ", least=3):
        return " "
    return best if agreement(best) else ","


def check_size(content: bytes, separator: str) -> None:
    """Counting is far quicker than parsing up to a limit, and takes little memory."""

    def size(text: bytes) -> tuple[int, int]:
        rows = text.count(b"\n") or text.count(b"\r")
        return rows, rows + (0 if separator == " " else text.count(separator.encode()))

    rows, cells = size(content)
    if rows > _limits.ROWS or cells > _limits.CELLS:
        # Quoted cells may hold line ends and separators of their own.
        _limits.check_counts(*size(re.sub(rb'"[^"]*"', b"", content)))


def text_rows(text: io.TextIOWrapper, separator: str) -> Iterator[list[str]]:
    """Every row, the empty ones too, so that they are numbered as a spreadsheet shows them."""
    # Without `strict`, a stray quotation mark would swallow the rows after it.
    reader = csv.reader(text, strict=True, **_dialect(separator))
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row
    except csv.Error as error:
        raise ValueError(
            f"Line {line + 1} has a stray quotation mark or an overlong cell ({tidy(error)})."
        ) from None


def _dialect(separator: str) -> dict:
    return {"delimiter": separator, "skipinitialspace": True}
