"""A left join with a table that was learned in training."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from . import tables
from .columns import Column
from .labelled import constant
from .tape import refuse, unknown
from .values import Value, kind_of
from .whole import Index


def _listed(keys: Any) -> list[Any]:
    return list(keys) if pd.api.types.is_list_like(keys) else [keys]


def merged(
    left: Any, right: Any, how: str = "inner", on: Any = None, **settings: Any
) -> tuple[list[Any], list[Value]]:
    """The names and the values of the joined columns. pandas names them, from one row."""
    right = constant(right, "the rows to merge")
    right = right.to_frame() if right.ndim == 1 else right
    if (
        how != "left"
        or settings.get("sort")
        or settings.get("left_index")
        or settings.get("indicator")
    ):
        refuse("a merge may drop or reorder rows", 'Use how="left" on columns')
    if on is None and "left_on" not in settings:
        on = [it for it in left.columns if it in right.columns]
    own = _listed(settings.get("left_on", on))
    if settings.get("right_index"):
        keys = right.index.to_frame(index=False)
    else:
        names = _listed(settings.get("right_on", on))
        keys = right[names] if set(names) <= {*right.columns} else right.reset_index()[names]
    if keys.duplicated().any():
        refuse("a merge would repeat rows, since its table repeats a key", "Drop the duplicates")
    skeleton = left._skeleton().assign(
        **{name: keys.iloc[:1, at].to_numpy() for at, name in enumerate(own)}
    )
    labels = list(skeleton.merge(right.iloc[:1], how, on, **settings).columns)
    code = tables.joint_position(
        [left[it]._value for it in own], list(keys.itertuples(index=False))
    )
    shared = {a for a, b in zip(own, keys.columns) if a == b and not settings.get("right_index")}
    added = [_looked_up(code, column) for name, column in right.items() if name not in shared]
    return labels, [*left._cells(), *added]


def _looked_up(code: Any, column: Any) -> Value:
    made = tables.from_codes(
        code, list(column.to_numpy() if column.dtype == np.float32 else column)
    )
    return (
        replace(made, dtype=column.dtype)
        if isinstance(column.dtype, pd.CategoricalDtype) or kind_of(made.example) == "text"
        else made
    )


class Keys(Index):
    """An index that was made of some columns."""

    def __init__(self, frame: Any):
        super().__init__(frame._mask)
        self._keys = frame._cells()

    def _find(self, labels: Any, results: list[Any], default: Any) -> Any:
        code = tables.joint_position(
            self._keys, [it if type(it) is tuple else (it,) for it in labels]
        )
        return Column(tables.from_codes(code, results, default), mask=self._mask)

    def map(self, mapper: Any) -> Any:
        if callable(mapper):
            unknown("mapping an index with a function")
        table = dict(constant(mapper, "the values to map to").items())
        return self._find(table, list(table.values()), np.nan)

    def isin(self, values: Any) -> Any:
        labels = dict.fromkeys(constant(values, "the values to look for"))
        return self._find(labels, [True] * len(labels), False)
