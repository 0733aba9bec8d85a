"""The methods of a DataFrame that work along each row."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import across, applying, operations
from .columns import Column
from .joins import Keys
from .labelled import Labelled
from .stand import Stand, spread
from .tape import State, only
from .values import OBJECT, Value
from .whole import Whole, of_rows


class Records(Stand):
    """A list with a dict for each row."""

    _real, _rank = list, 4

    def __init__(self, frame: Any):
        self.frame, self._mask = frame.copy(), frame._mask

    def _cells(self) -> list[Value]:
        return list(self.frame._values)

    def _with(self, cells: list[Value], mask: Any) -> Any:
        return Records(self.frame._with(cells, mask))

    def _row(self) -> Any:
        return applying.Row(dict(zip(self.frame, self._cells())))


class RowWise(Labelled):
    """The part of `Frame` that sums its rows up, applies functions to them, and loops over them."""

    _names: list[Any]
    _values: list[Value]

    def _summary(
        self, name: str, axis: Any = 0, skipna: bool = True, numeric_only: bool = False, **more: Any
    ) -> Any:
        if axis not in (1, "columns"):
            return self._of_all_rows(name)
        cells = (self.select_dtypes(["number", "bool"]) if numeric_only else self)._values
        with only(self._mask):
            made = across.summary(name, cells, skipna, **{"ddof": 1, **more})
        return Column(made, mask=self._mask)

    def idxmax(self, axis: Any = 0, name: str = "argmax") -> Any:
        return self._summary(name, axis).map(dict(enumerate(self._names)))

    def idxmin(self, axis: Any = 0) -> Any:
        return self.idxmax(axis, "argmin")

    def map(self, func: Any, na_action: Any = None, **settings: Any) -> Any:
        return self.apply(lambda it: it.map(func, na_action, **settings))

    applymap = map

    def apply(
        self,
        func: Any,
        axis: Any = 0,
        raw: bool = False,
        result_type: Any = None,
        args: Any = (),
        **settings: Any,
    ) -> Any:
        if func is tuple and axis in (1, "columns"):
            return Keys(self)
        if isinstance(func, str):
            return getattr(self, func)(axis=axis)
        if type(func) is list and axis in (1, "columns"):
            cells = [self.apply(it, axis)._value for it in func]
            return Stand.kinds["Frame"](
                [getattr(it, "__name__", it) for it in func], cells, self._mask
            )
        func = State.tape.replaced.get(id(func), func)
        if axis not in (1, "columns") or isinstance(func, np.ufunc):
            made = [func(it, *args, **settings) for it in self._columns()]
            if any(isinstance(it, Whole) for it in made):
                return of_rows("a summary of each column")
            return self._with([spread(it, it, self._mask)[0] for it in made], self._mask)
        own = self.set_axis(range(len(self._names)), axis=1) if raw else self
        with only(self._mask):
            found = applying.applied(
                func, lambda: [own._row(), *args], result_type == "expand", **settings
            )
        return (
            Column(found[None], mask=self._mask)
            if None in found
            else Stand.kinds["Frame"](found, found.values(), self._mask)
        )

    agg = aggregate = transform = apply

    def _row(self) -> Any:
        cells = operations.in_one_array(self._values)
        return applying.Row(dict(zip(self._names, cells)), all(it.dtype != OBJECT for it in cells))

    def to_dict(self, orient: str = "dict") -> Any:
        return Records(self) if orient == "records" else of_rows("to_dict")

    def iterrows(self) -> Any:
        return ((self.index, row) for row in Stand.__iter__(self))

    def itertuples(self, index: bool = True, name: Any = None) -> Any:
        items = {**({"Index": self.index} if index else {}), **dict(zip(self._names, self._values))}
        return (applying.Row(items) for _ in Stand.__iter__(self))

    def nunique(self, axis: Any = 0) -> Any:
        if axis not in (1, "columns"):
            return of_rows("nunique")
        own = self._columns()
        return sum(
            (it.notna() & ~sum((it == other for other in own[:at]), it.isna()).astype(bool)).astype(
                int
            )
            for at, it in enumerate(own)
        )
