"""What the verdicts on the two papers' claims in words have in common."""

from collections.abc import Iterable

import pandas as pd

from rocbook.replication.verdicts import AGREES, CLOSE, DIFFERS

# A statement, our evidence and the verdict.
Claim = tuple[str, str, str]


def verdict(holds: object, *, in_part: object = False) -> str:
    """A claim agrees if it holds as stated, is close if it holds in part, and otherwise differs."""
    return AGREES if holds else CLOSE if in_part else DIFFERS


def table(claims: Iterable[Claim]) -> pd.DataFrame:
    """A row for each claim."""
    return pd.DataFrame(list(claims), columns=["Claim", "Evidence", "Verdict"])
