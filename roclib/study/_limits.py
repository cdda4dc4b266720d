"""The largest table that is read. A larger one is refused before it can fill the memory."""

MEGABYTE = 1_000_000
FILE_BYTES = 250 * MEGABYTE
UNPACKED_BYTES = 500 * MEGABYTE
ROWS = 1_048_576  # As many as a worksheet holds.
COLUMNS = 2_000
CELLS = 20_000_000


def check_bytes(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(
            f"{what} is over the limit of {limit // MEGABYTE:,} MB. Keep fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > COLUMNS:
        raise ValueError(f"The table is over the limit of {COLUMNS:,} columns. Keep fewer.")
    check_counts(rows, rows * columns)


def check_counts(rows: int, cells: int) -> None:
    if rows > ROWS:
        raise ValueError(f"The table is over the limit of {ROWS:,} rows. Take a sample of them.")
    if cells > CELLS:
        raise ValueError(
            f"The table is over the limit of {CELLS:,} cells. Keep fewer rows or columns."
        )
