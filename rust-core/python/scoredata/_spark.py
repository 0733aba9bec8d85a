"""A model as a PySpark function of Arrow batches."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from ._model import Model, Path, load
from ._native import Error
from ._rows import Rows, is_a, rows_of

FIRST_WITH_ARROW_UDF = (4, 1)
FIRST_INEXACT_INTEGER = 2.0**53
# The last name, after an expression's AS or a table's dot.
NAME = re.compile(r"(?:.* AS |(?:(?:`[^`]+`|\w+)\.)*)(`[^`]+`|[\w ]+)", re.DOTALL)


def spark_udf(spark: Any, model: Path | Model, **options: Any) -> Callable[..., Any]:
    """The SQL function `scoredata` for one model, as a function of a DataFrame's columns.

    One struct, such as `struct("*")`, binds by name. Plain columns bind by position, and are
    refused if their names show another order. The model is read on the driver and travels with the
    function; the executors need only this package.
    """
    from pyspark.sql import functions

    if isinstance(model, Model) and options:
        raise TypeError("a loaded model has its options; give them to load")
    loaded = model if isinstance(model, Model) else load(model, **options)
    loaded._scorer.check_one_output()
    release = tuple(int(part) for part in spark.version.split(".")[:2])
    has_arrow_udf = release >= FIRST_WITH_ARROW_UDF and hasattr(functions, "arrow_udf")
    make_udf = getattr(functions, "arrow_udf" if has_arrow_udf else "pandas_udf")
    score, loaded = _of_arrow if has_arrow_udf else _of_pandas, loaded._for_spark()

    def scoredata(*columns: Any) -> Any:
        return score(loaded, columns)

    # Spark tells kinds of function apart by their annotations. With none, it is a scalar one.
    scoredata.__annotations__ = {}
    return _Function(loaded, make_udf(scoredata, "double"))


class _Function:
    """A function of Spark's that checks the order of its columns, whose names only the driver sees.

    `spark.udf.register` does not call it, but copies its attributes.
    """

    def __init__(self, model: Model, udf: Any):
        vars(self).update({**vars(udf), "asNondeterministic": self._as_nondeterministic})
        self._model, self._udf = model, udf

    def __call__(self, *columns: Any) -> Any:
        if len(columns) > 1:
            self._model._check_order([_name(it, self._model.features) for it in columns])
        return self._udf(*columns)

    def _as_nondeterministic(self) -> _Function:
        return _Function(self._model, self._udf.asNondeterministic())


def _name(column: Any, features: list[str]) -> str | None:
    """A column's name or alias. Its text is all that both classic Spark and Connect show of it."""
    text = column if isinstance(column, str) else repr(column)[len("Column<'") : -len("'>")]
    if text in features:
        return text
    name = NAME.fullmatch(text)
    return name[1].strip("`") if name else None


def _of_arrow(model: Model, columns: tuple[pa.Array, ...]) -> pa.Array:
    names = None
    if len(columns) == 1 and pa.types.is_struct(columns[0].type):
        names, columns = [field.name for field in columns[0].type], columns[0].flatten()
    return _score(model, model._bind(Rows(names, len(columns), columns.__getitem__)))


def _of_pandas(model: Model, columns: tuple[Any, ...]) -> Any:
    is_struct = len(columns) == 1 and is_a(columns[0], "pandas", "DataFrame")
    rows = rows_of(columns[0]) if is_struct else Rows(None, len(columns), columns.__getitem__)
    table = model._bind(rows)
    for feature, column in zip(model.info["features"], table.columns):
        if feature["type"] != "numeric" and column.type == pa.float64():
            _check_not_rounded(feature["name"], column.to_numpy())
    return _score(model, table).to_pandas()


def _check_not_rounded(feature: str, numbers: np.ndarray[Any, Any]) -> None:
    """pandas holds integers with a NULL among them as doubles, in which long ones run together."""
    if np.isnan(numbers).any() and (np.abs(numbers) >= FIRST_INEXACT_INTEGER).any():
        raise Error(
            f"feature {feature!r} has NULLs and numbers past 2^53, which Spark before 4.1 rounds "
            "on their way to Python; cast the column to a string"
        )


def _score(model: Model, table: pa.Table) -> pa.Array:
    """A position in a batch would not help anyone to find the row, so messages give none."""
    scorer = model._scorer_for(table)
    scores = [scorer.run(batch, None, False, False)[0] for batch in table.to_batches()]
    return pa.chunked_array(scores, pa.float64()).combine_chunks()
