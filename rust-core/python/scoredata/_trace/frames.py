"""The stand-in for a pandas DataFrame. pandas itself picks and renames columns, on a skeleton."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from . import across, expressions, joins, operations
from .arrays import Array
from .columns import Column
from .labelled import Labelled, is_mapping
from .locators import Locator
from .rowwise import RowWise
from .stand import Stand, spread
from .tape import Node, State, forbid, negate, only, refuse
from .values import OBJECT, TEXT, Value, is_missing, lift
from .whole import Count, Index, Whole, of_rows

RealFrame = pd.DataFrame
ON_SKELETON = ("drop", "rename", "filter", "add_prefix", "add_suffix", "set_axis", "sort_index")


class Frame(RowWise):
    """Values with their names."""

    _real, _rank, ndim = RealFrame, 4, 2
    _is_ragged = False
    """Whether the rows decide how many of its columns pandas would have made."""

    def _first(self, count: int) -> list[Value]:
        """Its values where so many are wanted. A row that has more would make pandas raise."""
        if not self._is_ragged:
            return self._cells()
        with only(self._mask):
            forbid(negate(is_missing(self._values[count])), f"splits into more than {count} parts")
        return self._values[:count]

    def __init__(self, names: Iterable[Any], cells: Iterable[Value], mask: Node | None = None):
        self._names, self._mask = list(names), mask
        self._values = [replace(it, is_constant=False) if it.is_constant else it for it in cells]

    def _cells(self) -> list[Value]:
        return list(self._values)

    def _columns(self) -> list[Column]:
        return [Column(it, name, self._mask) for name, it in zip(self._names, self._values)]

    def _with(self, cells: list[Value], mask: Node | None) -> Any:
        return Frame(self._names, cells, mask)

    def _take(self, other: Any) -> None:
        self._names, self._values, self._mask = list(other._names), other._cells(), other._mask

    def _spread(self, operand: Any) -> list[Any]:
        if isinstance(operand, Frame) or is_mapping(operand):
            own = dict(
                zip(operand._names, operand._values)
                if isinstance(operand, Frame)
                else operand.items()
            )
            return [own.get(name, np.nan) for name in self._names]
        if isinstance(operand, Column):
            return super()._spread(operand)
        return Array.of(self._values)._spread(operand)

    def _operate(self, function: Any, *operands: Any) -> Any:
        for it in operands:
            if isinstance(it, Column) and not getattr(it, "_is_along_rows", False):
                refuse(
                    "a frame meets a column by the labels of its rows", "Pass axis=0 to the method"
                )
            labels = (
                it.columns
                if isinstance(it, Frame)
                else it.index
                if is_mapping(it)
                else self.columns
            )
            if not self.columns.equals(labels):
                own = self.reindex(columns=self.columns.union(labels))
                lined = [
                    it.reindex(columns=own.columns)
                    if isinstance(it, Frame)
                    else it.reindex(own.columns)
                    if is_mapping(it)
                    else it
                    for it in operands
                ]
                return Labelled._operate(own, function, *lined)
        return super()._operate(function, *operands)

    def _along(self, operand: Any, axis: Any) -> Any:
        if isinstance(operand, Stand) and operand.ndim == 1 and axis in (0, "index", "rows"):
            return Frame(self._names, operand._cells() * len(self._names), operand._mask)
        return operand

    def _by_name(self, method: str, given: Any, *more: Any) -> Any:
        made = self.copy()
        for name, own in given.items():
            if name in self or method == "astype":
                made[name] = getattr(self[name], method)(own)
        return made

    def _skeleton(self) -> Any:
        return RealFrame([np.arange(len(self._names))], columns=self.columns)

    def _picked(self, skeleton: Any) -> Any:
        """The columns whose positions are in a frame of one row, or in a Series."""
        if skeleton.ndim == 2:
            return Frame(
                skeleton.columns, [self._values[it] for it in skeleton.to_numpy()[0]], self._mask
            )
        column = Column(self._values[skeleton.iloc[0]], skeleton.name, self._mask)
        if TEXT == OBJECT and pd.get_option("mode.copy_on_write") is not True:
            # Before release 3, a change to a column in place reaches its frame.
            column._on_change = lambda it: self.__setitem__(skeleton.name, it)
        return column

    @property
    def columns(self) -> Any:
        return pd.Index(self._names, tupleize_cols=False)

    @property
    def shape(self) -> tuple[Any, ...]:
        return Count(self._mask), len(self._names)

    @property
    def dtypes(self) -> Any:
        return pd.Series([it.dtype for it in self._values], self.columns, dtype=object)

    @property
    def loc(self) -> Locator:
        return Locator(self, "loc")

    @property
    def iloc(self) -> Locator:
        return Locator(self, "iloc")

    def __iter__(self) -> Any:
        return iter(list(self._names))

    def __contains__(self, name: Any) -> bool:
        State.tape.absent.update(() if name in self._names else [str(name)])
        return name in self._names

    def set_index(self, keys: Any, drop: bool = True) -> Any:
        if isinstance(keys, Index):
            return self.copy()
        names = list(np.ravel(keys))
        made = self.drop(columns=names if drop else [])
        made._keys = joins.Keys(self[names])
        return made

    def query(self, expr: str) -> Any:
        return self[self.eval(expr)]

    def keys(self) -> Any:
        return self.columns

    def items(self) -> Any:
        return zip(self.columns, self._columns())

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if self.__contains__(key) else default

    def __getattr__(self, name: str) -> Any:
        if name in across.NAMES:
            return lambda *given, **settings: self._summary(name, *given, **settings)
        if name in ON_SKELETON:
            return lambda *given, **settings: self._rearranged(name, *given, **settings)
        if not name.startswith("_") and name in self._names and not hasattr(RealFrame, name):
            return self[name]
        return super().__getattr__(name)

    def __setattr__(self, name: str, item: Any) -> None:
        if name == "columns":
            self._values, self._is_ragged = self._first(len(item)), False
            if len(item) != len(self._values):
                raise ValueError("Length mismatch between the columns and their new names")
            self._names = list(item)
        elif not name.startswith("_") and name in self._names:
            self[name] = item
        else:
            object.__setattr__(self, name, item)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Frame):
            return self.where(key)
        if isinstance(key, (Stand, Whole, slice)):
            return self.loc[key]
        return self._picked(self._skeleton()[key])

    def __setitem__(self, key: Any, item: Any) -> None:
        if isinstance(key, Frame):
            self.mask(key, item, inplace=True)
        elif isinstance(key, (Stand, Whole, slice)):
            self.loc[key] = item
        else:
            names = (
                list(key) if pd.api.types.is_list_like(key) and type(key) is not tuple else [key]
            )
            for name, new in zip(names, self._lined_up(names, item, self._mask)):
                self._put(name, operations.inferred(lift(new)) if type(item) is not Column else new)

    def _lined_up(self, names: list[Any], item: Any, mask: Node | None) -> list[Any]:
        """An item's value for each of some columns, by position."""
        item = item[0] if type(item) is list and len(item) == len(names) == 1 else item
        if isinstance(item, Stand) and item._rank > 2:
            cells = item._first(len(names)) if isinstance(item, Frame) else item._cells()
            if len(cells) != len(names):
                raise ValueError("Columns must be same length as key")
            item = Array.of(cells, item._mask)
        leader = Array.of([lift(0)] * len(names))
        return spread(
            Column(lift(0)) if len(names) == 1 and not isinstance(item, Array) else leader,
            item[:, None] if isinstance(item, Array) and item.ndim == 1 else item,
            mask,
        )

    def _put(self, name: Any, value: Value) -> None:
        value = replace(value, is_constant=False)
        if name not in self._names:
            State.tape.absent.update([str(name)] if value.node.op == "number" else ())
            self._names.append(name)
            self._values.append(value)
        self._values = [value if own == name else it for own, it in zip(self._names, self._values)]

    def __delitem__(self, name: Any) -> None:
        self.drop(columns=[name], inplace=True)

    def pop(self, item: Any) -> Any:
        column = self[item].copy()
        del self[item]
        return column

    def insert(self, loc: int, column: Any, value: Any) -> None:
        self[column] = value
        self._names.insert(loc, self._names.pop())
        self._values.insert(loc, self._values.pop())

    def assign(self, **columns: Any) -> Any:
        made = self.copy()
        for name, it in columns.items():
            made[name] = it(made) if callable(it) and not isinstance(it, Whole) else it
        return made

    def _rearranged(self, method: str, *given: Any, inplace: bool = False, **settings: Any) -> Any:
        is_of_rows = method in ("drop", "set_axis", "sort_index") and "columns" not in settings
        if (is_of_rows and settings.get("axis") not in (1, "columns")) or "index" in settings:
            of_rows(f"{method} along the rows")._as_value()
        return self._finish(
            self._picked(getattr(self._skeleton(), method)(*given, **settings)), inplace
        )

    def select_dtypes(self, include: Any = None, exclude: Any = None) -> Any:
        empty = RealFrame({at: pd.Series([], dtype=it.dtype) for at, it in enumerate(self._values)})
        kinds = (
            [getattr(it, "_real", it) for it in own]
            if type(own) is list
            else getattr(own, "_real", own)
            for own in (include, exclude)
        )
        return self.iloc[:, list(empty.select_dtypes(*kinds).columns)]

    def reindex(
        self,
        labels: Any = None,
        *,
        columns: Any = None,
        axis: Any = None,
        fill_value: Any = np.nan,
        **more: Any,
    ) -> Any:
        columns = labels if axis in (1, "columns") else columns
        if columns is None or not isinstance(more.get("index", self.index), Index):
            of_rows("reindex along the rows")._as_value()
        own = dict(zip(self._names, self._values))
        State.tape.absent.update(str(it) for it in columns if it not in own)
        return Frame(columns, [own.get(it) or lift(fill_value) for it in columns], self._mask)

    def squeeze(self, axis: Any = None) -> Any:
        return self._columns()[0] if len(self._names) == 1 else self

    def dropna(
        self, axis: Any = 0, how: str = "any", subset: Any = None, inplace: bool = False
    ) -> Any:
        if axis not in (0, "index"):
            of_rows("dropping the columns that have gaps")._as_value()
        present = (self if subset is None else self[list(np.ravel(subset))]).notna()
        return self._finish(
            self[present.all(axis=1) if how == "any" else present.any(axis=1)], inplace
        )

    def update(self, other: Any) -> None:
        for name, it in side_by_side([other]).items():
            if name in self._names:
                self[name] = self[name].mask(it.notna(), it)

    def eval(self, expr: str, inplace: bool = False) -> Any:
        return self._finish(expressions.evaluate(self, expr), inplace)

    def merge(self, right: Any, *given: Any, **settings: Any) -> Any:
        return Frame(*joins.merged(self, right, *given, **settings), self._mask)

    def join(
        self, other: Any, on: Any = None, how: str = "left", lsuffix: str = "", rsuffix: str = ""
    ) -> Any:
        if on is None:
            return side_by_side([self, *(other if type(other) is list else [other])])
        return self.merge(other, how, left_on=on, right_index=True, suffixes=(lsuffix, rsuffix))


def side_by_side(parts: Iterable[Any]) -> Frame:
    """`pandas.concat` along the columns."""
    frames = [it.to_frame() if isinstance(it, Column) else it for it in parts if it is not None]
    if not all(isinstance(it, Frame) or it.empty for it in frames):
        of_rows("joining real rows to the given ones")._as_value()
    frames = [it for it in frames if isinstance(it, Frame)]
    mask = frames[0]._mask if len({it._mask for it in frames}) == 1 else None
    cells = [cell for it in frames for own in it._columns() for cell in spread(own, own, mask)]
    return Frame([name for it in frames for name in it._names], cells, mask)
