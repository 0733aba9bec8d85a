"""The containers that users hold rows in, as Arrow columns."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ._native import Error


class Rows:
    """Columns that are converted on first use, so that spare ones may hold anything."""

    def __init__(self, names: Sequence[object] | None, width: int, get: Callable[[int], Any]):
        self.names = None if names is None else [str(name) for name in names]
        self.width = width
        self.orders: set[tuple[str, ...]] = set()
        """The names that rows give their own values, although those bind by position."""
        self._get = get
        self._converted: dict[int, pa.Array | pa.ChunkedArray] = {}

    def column(self, position: int) -> pa.Array | pa.ChunkedArray:
        """One column."""
        if position not in self._converted:
            try:
                self._converted[position] = _local(_to_arrow(self._get(position)))
            except (pa.ArrowException, OverflowError, UnicodeError, TypeError) as cause:
                name = position if self.names is None else repr(self.names[position])
                advice = "give it one type: numbers, strings or booleans"
                raise Error(f"cannot read the column {name} ({cause}); {advice}") from cause
        return self._converted[position]

    def table(self, positions: Sequence[int]) -> pa.Table:
        """Some columns, in this order."""
        columns = [self.column(position) for position in positions]
        if len({len(column) for column in columns}) > 1:
            raise Error("the columns differ in length")
        return pa.table(columns, names=[""] * len(columns))


class _Dict(Rows):
    """A dict of columns. Each may label its rows, as a Series or another dict does."""

    def __init__(self, columns: Mapping[Any, Any]):
        self._columns = list(columns.values())
        super().__init__(list(columns), len(columns), self._columns.__getitem__)

    def table(self, positions: Sequence[int]) -> pa.Table:
        table = super().table(positions)
        columns = [self._columns[position] for position in positions]
        labelled = [it for it in columns if isinstance(it, Mapping) or is_a(it, "pandas", "Series")]
        if not all(_have_same_labels(labelled[0], other) for other in labelled[1:]):
            raise Error(
                "the columns label their rows differently; pass pandas.DataFrame(columns) to match "
                "rows by label, or lists to match them by position"
            )
        return table


def _have_same_labels(first: Any, second: Any) -> bool:
    if isinstance(first, Mapping) or isinstance(second, Mapping):
        return list(first.keys()) == list(second.keys())
    return bool(first.index.equals(second.index))


def rows_of(data: Any) -> Rows:
    """Takes a frame, a table, a dict of columns or a matrix."""
    if isinstance(data, Rows):
        return data
    if is_a(data, "pandas", "DataFrame"):
        return Rows(list(data.columns), data.shape[1], lambda at: data.iloc[:, at])
    if is_a(data, "polars", "DataFrame"):
        return Rows(data.columns, data.width, lambda at: data.to_series(at))
    if isinstance(data, Mapping):
        return _Dict(data)
    if isinstance(data, (list, tuple)):
        return _of_list(data)
    if isinstance(data, np.ndarray):
        return _of_matrix(np.asarray(data) if isinstance(data, np.matrix) else data)
    if is_a(data, "pandas", "Series") or is_a(data, "polars", "Series"):
        raise TypeError("a Series may be a row or a column; pass a DataFrame")
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        try:
            table = pa.table(data)
        except pa.ArrowInvalid as cause:
            raise TypeError(f"the Arrow data is no table ({cause})") from cause
        return Rows(table.column_names, table.num_columns, table.column)
    if hasattr(data, "tocsr"):
        raise TypeError(
            "trainers differ on what a sparse matrix leaves out; pass matrix.toarray(), and for "
            "XGBoost load the model with missing=0"
        )
    raise TypeError(
        f"cannot take rows from a {type(data).__name__}; pass a pandas or Polars DataFrame, an "
        "Arrow table, a dict of columns or a NumPy matrix, or in Spark use spark_udf"
    )


def is_a(value: object, module: str, name: str) -> bool:
    """An isinstance that imports nothing: no value is of a library that was never imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _of_list(data: Sequence[Any]) -> Rows:
    rows = _of_matrix(np.array(data, dtype=object))
    for row in data:
        if type(row) not in (list, tuple):
            # A pandas Series, a named tuple or one of Spark's rows.
            names = row.index if is_a(row, "pandas", "Series") else getattr(row, "_fields", ())
            rows.orders.add(tuple(map(str, getattr(row, "__fields__", names))))
    rows.orders.discard(())
    return rows


def _of_matrix(matrix: np.ndarray[Any, Any]) -> Rows:
    names = matrix.dtype.names
    if names and matrix.ndim == 1:
        return Rows(names, len(names), lambda at: matrix[names[at]])
    if matrix.ndim != 2:
        raise Error(
            f"the rows must form a matrix, but their shape is {matrix.shape}; one row is [[a, b]]"
        )
    return Rows(None, matrix.shape[1], lambda at: matrix[:, at])


def _to_arrow(column: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(column, (pa.Array, pa.ChunkedArray)):
        return column
    if isinstance(column, (str, bytes)):
        raise TypeError("it is one string, not a list of them")
    if isinstance(column, Mapping):
        return _to_arrow(list(column.values()))
    if isinstance(column, (set, frozenset)) or is_a(column, "pandas", "DataFrame"):
        raise TypeError(f"a {type(column).__name__} is no list of values")
    if is_a(column, "polars", "Series"):
        if column.dtype == sys.modules["polars"].Object:
            return _to_arrow(column.to_list())
        return column.to_arrow()
    kind = getattr(column, "dtype", None)
    if isinstance(kind, np.dtype) and kind.kind in "iuf":
        # NaN is missing to the library too, so a search for it would only cost time.
        return pa.array(column if isinstance(column, np.ndarray) else column.to_numpy())
    return pa.array(column, from_pandas=True)


def _local(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Turns instants into their zone's clock readings, which is what Hive and Spark pass."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_timestamp(kind) and kind.tz:
        from pyarrow import compute

        return compute.local_timestamp(column.cast(kind))
    return column
