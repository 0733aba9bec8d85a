"""The forms in which one table reaches a pipeline: its columns' types, and what a gap is."""

import importlib
import importlib.util
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .tables import TRAINING_ROWS, Dice, Table

LEVELS = ["words", "words", "many", "numbered", "fractions", "truths"]
HAS_POLARS = bool(importlib.util.find_spec("polars"))


def _downcast(column: Any) -> Any:
    return pd.to_numeric(column, downcast="float" if column.dtype.kind == "f" else "integer")


NUMBER_FORMS: dict[str, Any] = {
    "as read": lambda column: column.astype(float) if column.dtype.kind == "f" else column,
    "float32": lambda column: column.astype(np.float32),
    "narrow floats": lambda column: (
        column.astype(np.float32) if column.dtype.kind == "f" else column
    ),
    "downcast": _downcast,
    "nullable": lambda column: column.convert_dtypes(),
    "mixed": lambda column: column,
}
TEXT_FORMS: dict[str, Any] = {
    "NaN": lambda column: column.astype(object),
    "None": lambda column: column.astype(object).where(column.notna(), None),
    "NA": lambda column: column.astype("string"),
    "category": lambda column: column.astype("category"),
    "from Parquet": lambda column: pd.read_parquet(io.BytesIO(column.to_frame().to_parquet()))[
        column.name
    ],
}


@dataclass
class Frame:
    """A table as a user holds it."""

    rows: pd.DataFrame
    levels: list[str]
    """The columns that are categories."""
    form: str
    is_polars: bool

    @staticmethod
    def draw(dice: Dice, table: Table) -> "Frame":
        """Some categories get levels that training does not see."""
        rows, levels = table.frame.copy(), table.named(*LEVELS)
        numbers, texts = dice.pick(*NUMBER_FORMS, "float32", "downcast"), dice.pick(*TEXT_FORMS)
        for name in rows:
            if name not in levels:
                is_flag = rows[name].dtype.kind == "b" and numbers != "float32"
                rows[name] = rows[name] if is_flag else NUMBER_FORMS[numbers](rows[name])
                continue
            column, is_text = rows[name].astype(object), name.startswith(("words", "many"))
            # A gap that training never met may have been None or NaN, and no file can say which.
            if column[:TRAINING_ROWS].notna().all():
                column = column.where(column.notna(), column[0])
            if dice.chance(0.4) and not name.startswith("truths"):
                column.iloc[TRAINING_ROWS + 5 :: 25] = "new" if is_text else 555
            if is_text or name.startswith("truths") and column.isna().any():
                rows[name] = TEXT_FORMS[texts if is_text or texts == "None" else "NaN"](column)
            else:
                column = column.infer_objects()
                rows[name] = column if column.dtype.kind == "b" else NUMBER_FORMS[numbers](column)
        is_polars = HAS_POLARS and dice.chance(0.12)
        return Frame(rows, levels, f"{numbers}, {texts}" + ", Polars" * is_polars, is_polars)

    def given(self, rows: pd.DataFrame) -> Any:
        """Some of the rows, as the pipeline is given them."""
        return importlib.import_module("polars").from_pandas(rows) if self.is_polars else rows
