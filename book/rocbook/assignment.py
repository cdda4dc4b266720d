"""The data of the marked assignment, which differ from one student number to another."""

import math
import random
import re
import unicodedata
from dataclasses import dataclass, field
from numbers import Integral
from statistics import NormalDist

import pandas as pd

_NUMBER = re.compile(r"(?=.*[0-9])[A-Z0-9]+([-/][A-Z0-9]+)*")
_LONGEST_NUMBER = 24


@dataclass(frozen=True, eq=False)
class Assignment:
    """One student's synthetic patients, and the settings that the questions refer to."""

    patients: pd.DataFrame = field(repr=False)
    threshold: float
    false_negative_cost: int
    false_positive_cost: int
    screening_prevalence: float


def tidy_number(student_number: object) -> str:
    """The student number as text, in capitals and without spaces. A malformed one is refused."""
    text = unicodedata.normalize("NFKC", "".join(str(student_number).split())).upper()
    if student_number is None or student_number is ... or not text:
        raise ValueError('the student number is missing: type it as in student_number = "1234567"')
    is_text_or_integer = isinstance(student_number, str | Integral)
    if not is_text_or_integer or len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text):
        raise ValueError(
            f"{str(student_number)[:40]!r} is not a student number: "
            'type its digits and any letters, as in student_number = "1234567"'
        )
    return text


def student_key(student_number: object) -> str:
    """What all spellings of a number share, so that "00-123" and 123 are the same student."""
    return re.sub("[-/]", "", tidy_number(student_number)).lstrip("0")


def load_assignment(student_number: object) -> Assignment:
    """Simulate the patients of one student, with the risks that two models predict for them."""
    # Python promises the same sequence from random() in every version. NumPy's Generator does not.
    draw = random.Random(f"roclib assignment {student_key(student_number)}").random

    def uniform(low: float, high: float) -> float:
        return low + (high - low) * draw()

    def normal() -> float:
        return NormalDist().inv_cdf(uniform(1e-9, 1 - 1e-9))

    n_patients = int(uniform(600, 900))
    centre, spread = uniform(-2.0, -1.0), uniform(1.3, 2.1)
    # Each model sees the true log-odds through noise, and stretches what it sees.
    models = [(uniform(1.0, 1.8), uniform(0.4, 0.9)), (uniform(0.4, 1.1), uniform(0.7, 1.4))]
    rows = []
    for _ in range(n_patients):
        deviation = spread * normal()
        ill = int(draw() < _probability(centre + deviation))
        log_odds = [centre + stretch * (deviation + noise * normal()) for noise, stretch in models]
        # Rounding hides the last bits, in which two machines' exp and log may differ.
        risks = [min(max(round(_probability(value), 3), 0.001), 0.999) for value in log_odds]
        rows.append([ill, *risks])
    return Assignment(
        patients=pd.DataFrame(rows, columns=["ill", "old_risk", "new_risk"]),
        threshold=round(uniform(0.15, 0.35), 2),
        false_negative_cost=int(uniform(200, 600)),
        false_positive_cost=int(uniform(40, 100)),
        screening_prevalence=round(uniform(0.01, 0.08), 4),
    )


def _probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
