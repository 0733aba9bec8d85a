"""Real arrays, Series and frames in which traced code looks a stand-in up."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.core import indexing

from . import tables
from .arrays import as_array
from .branches import OTHER, pin
from .frames import Frame
from .joins import Keys
from .scalars import is_scalar
from .stand import Stand, holds_stand
from .tape import forbid, is_users, negate, unknown
from .values import Value, lift


class Table(np.ndarray[Any, Any]):
    """An array that takes a stand-in for positions."""

    def __getitem__(self, key: Any) -> Any:
        *before, last = key if type(key) is tuple and key else (key,)
        if not isinstance(last, Stand) or holds_stand(before):
            return super().__getitem__(key)
        return taken(np.asarray(self)[tuple(before)], last)

    def __array_wrap__(self, array: Any, *_: Any, **__: Any) -> Any:
        return array.view(np.ndarray)[()]


def taken(items: Any, positions: Any) -> Any:
    items = np.asarray(items)
    if items.ndim != 1:
        unknown("picking rows of a matrix by a column")

    def item(value: Value) -> Value:
        table = dict(zip(range(-len(items), len(items)), [*items, *items]))
        forbid(negate(tables.is_in(value, list(table)).node), "gives a position out of range")
        return tables.mapped(value, table)

    return as_array(positions)._each(item)


def as_tables(thing: Any) -> Any:
    """An array, or a dict or list of some, as `Table`s. Anything else gives None."""
    if type(thing) is np.ndarray:
        return thing.view(Table)
    items = thing.values() if type(thing) is dict else thing if type(thing) is list else ()
    if not items or any(type(it) is not np.ndarray for it in items):
        return None
    made = [it.view(Table) for it in items]
    return dict(zip(thing, made)) if type(thing) is dict else made


def _giving_tables(real: Callable[..., Any]) -> Callable[..., Any]:
    def give(*arguments: Any, **settings: Any) -> Any:
        made = real(*arguments, **settings)
        return made.view(Table) if type(made) is np.ndarray and is_users(sys._getframe(1)) else made

    return give


def _positions(real: Callable[..., Any]) -> Callable[..., Any]:
    """`Index.get_indexer`."""

    def find(self: Any, target: Any, *given: Any, **settings: Any) -> Any:
        if not isinstance(target, Stand):
            return real(self, target, *given, **settings)
        if given or settings or isinstance(self, pd.IntervalIndex):
            unknown("get_indexer of anything but equal labels")
        return as_array(target)._each(tables.mapped, {it: at for at, it in enumerate(self)}, -1)

    return find


def _by_label(real: Callable[..., Any]) -> Callable[..., Any]:
    """A method whose first argument is a label, or a column of labels."""

    def look_up(self: Any, *arguments: Any, **settings: Any) -> Any:
        if not arguments or not holds_stand(arguments[0]):
            return real(self, *arguments, **settings)
        key, *given = arguments
        table = self.obj if hasattr(type(self), "obj") else self
        first, *others = key if type(key) is tuple else (key,)
        if isinstance(first, Keys) or (isinstance(first, Stand) and first._rank):
            return _rows(table[others[0]] if others else table, first, real.__name__ == "reindex")
        axes = [table] if isinstance(table, pd.Index) else table.axes
        labels = [
            it for axis in axes for at in range(axis.nlevels) for it in axis.get_level_values(at)
        ]

        def pinned(part: Any) -> Any:
            if type(part) is tuple:
                return tuple(map(pinned, part))
            own = pin(lift(part), lambda _: labels) if is_scalar(part) else part
            return "\0no label" if own is OTHER else own

        return real(self, pinned(key), *given, **settings)

    return look_up


def _rows(table: Any, labels: Any, takes_others: bool) -> Any:
    keys = labels if isinstance(labels, Keys) else Keys(Frame([0], labels._cells(), labels._mask))
    if not takes_others:
        forbid(
            negate(lift(keys.isin(table.index)._cells()[0]).node), "has a label that a table lacks"
        )
    if table.ndim == 1:
        return keys.map(table)
    return Frame(table.columns, [keys.map(it)._value for _, it in table.items()], keys._mask)


def replacements() -> Iterator[tuple[Any, str, Any]]:
    """Each class of pandas, the name of a method, and what takes its place."""
    methods = [(pd.Series, "__getitem__"), (pd.Series, "get"), (pd.Series, "reindex")]
    methods += [
        (pd.DataFrame, "reindex"),
        (pd.Index, "__contains__"),
        (pd.MultiIndex, "__contains__"),
    ]
    methods += [(indexing._LocIndexer, "__getitem__"), (indexing._AtIndexer, "__getitem__")]
    for owner, name in methods:
        yield owner, name, _by_label(getattr(owner, name))
    for owner in (pd.Series, pd.Index):
        yield owner, "to_numpy", _giving_tables(owner.to_numpy)
    yield pd.Series, "values", property(_giving_tables(vars(pd.Series)["values"].fget))
    yield pd.Index, "get_indexer", _positions(pd.Index.get_indexer)
    from_frame, from_arrays = pd.MultiIndex.from_frame, pd.MultiIndex.from_arrays

    def of_frame(frame: Any, *given: Any, **settings: Any) -> Any:
        return Keys(frame) if isinstance(frame, Frame) else from_frame(frame, *given, **settings)

    def of_arrays(arrays: Any, *given: Any, **settings: Any) -> Any:
        if not holds_stand(arrays):
            return from_arrays(arrays, *given, **settings)
        return Keys(Frame(range(len(arrays)), [it._cells()[0] for it in arrays], arrays[0]._mask))

    yield pd.MultiIndex, "from_frame", staticmethod(of_frame)
    yield pd.MultiIndex, "from_arrays", staticmethod(of_arrays)
