"""The saved model, and the scoring of new rows."""

import warnings
from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from roclib.study._features import as_cells
from roclib.study._findings import MODEL_NAMES
from roclib.study._model_file import SavedModel, from_json, to_json
from roclib.study._new_rows import read_new_rows
from roclib.study._notice import Notice
from roclib.study._scored import with_scores

_LARGEST_FILE = 64 * 2**20


class RiskModel:
    """The model that a study fitted on all its rows. :func:`load_model` reads one from a file."""

    def __init__(self, saved: SavedModel) -> None:
        self._saved = saved

    def __repr__(self) -> str:
        saved = self._saved
        return (
            f"<RiskModel: {MODEL_NAMES[saved.kind]} for {saved.target!r} = {saved.positive!r}, "
            f"from {len(saved.rules)} column(s), flagging scores from {saved.threshold:.3f}>"
        )

    def score(
        self,
        table: pd.DataFrame | str | PathLike[str],
        *,
        sheet: str | int | None = None,
        decimal: str | None = None,
        header_row: int | None = None,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """Score new rows, which are read by the rules of the study's own table.

        Parameters
        ----------
        table : DataFrame or path
            It needs each column that the study used, in any order, and may have others.
        sheet, decimal, header_row, encoding
            As in :func:`run_study`.

        Returns
        -------
        DataFrame
            The table's rows, order, index and columns, and three more columns: ``score``, which
            ranks the rows; ``risk``, the calibrated chance of the event; and ``flag``, which says
            whether the score reaches the threshold.

        Warns
        -----
        UserWarning
            For each column with unseen categories or unreadable values, with their count.
        """
        scored, notices = self._score_table(
            table, sheet=sheet, decimal=decimal, header_row=header_row, encoding=encoding
        )
        for notice in notices:
            warnings.warn(notice.message, UserWarning, stacklevel=2)
        return scored

    def _score_table(
        self, table: pd.DataFrame | str | PathLike[str], **reading: Any
    ) -> tuple[pd.DataFrame, Sequence[Notice]]:
        """The scored table, and what was noticed in reading it."""
        saved = self._saved
        rows = read_new_rows(table, saved.rules, **reading)
        scores = saved.scorer.scores(as_cells(rows.X, saved.rules), np.arange(len(rows.X)))
        risks, flags = saved.calibrator.risks(scores), scores >= saved.threshold
        return with_scores(rows.cells, score=scores, risk=risks, flag=flags), rows.notices

    def _to_json(self) -> str:
        return to_json(self._saved)


def load_model(path: str | PathLike[str]) -> RiskModel:
    """Read the ``model.json`` that a study wrote. It is plain data, so reading it runs no code.

    Raises
    ------
    ValueError
        If the file cannot be read, is damaged, is not a model, or needs a newer roclib.
    """
    if not isinstance(path, str | PathLike):
        raise ValueError(f"load_model needs the path of a model.json, not {type(path).__name__}.")
    name = repr(fspath(path))
    try:
        with open(path, "rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        hint = "Name the model.json inside it" if Path(path).is_dir() else error.strerror
        raise ValueError(f"Cannot read the model {name}. {hint}.") from None
    if len(content) > _LARGEST_FILE:
        raise ValueError(f"{name} is over {_LARGEST_FILE // 2**20} MB, too large to be a model.")
    return RiskModel(from_json(content, name))
