"""The stand-in for a pandas Series."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from . import across, applying, numbers, stdlib, tables
from .accessors import Categories, Times
from .labelled import Labelled, constant, is_mapping
from .scalars import cell
from .stand import Stand, combine, mask_of, spread
from .tape import Node, both, negate, only, unknown
from .text_accessor import Texts
from .values import Value, choose, is_missing, lift
from .whole import Count, Index, Whole, of_rows


def rows_of(key: Any) -> Node | None:
    """The rows that a key of `loc` picks, if not all."""
    if isinstance(key, Index):
        return key._mask
    if isinstance(key, Stand):
        return mask_of(key)
    if not isinstance(key, slice) or key != slice(None):
        of_rows("picking rows by their labels or positions")._as_value()
    return None


def assigned(old: Value, new: Any, mask: Node | None) -> Value:
    """A column after an assignment to some of its rows, which keeps the type of its numbers."""
    new = lift(new)
    if mask is None:
        is_wider = old.kind == "float" and new.kind in ("int", "float")
        return replace(numbers.to_type(new, old.dtype) if is_wider else new, is_constant=False)
    return choose(mask, new, old)


class Column(Labelled):
    """One value, with its name."""

    _real, _rank, ndim = pd.Series, 2, 1
    in_functions = stdlib.IN_FUNCTIONS

    def __init__(self, value: Value, name: Any = None, mask: Node | None = None):
        self._value, self.name, self._mask = replace(value, is_constant=False), name, mask
        self._on_change: Callable[[Column], None] | None = None

    def _cells(self) -> list[Value]:
        return [self._value]

    def _with(self, cells: list[Value], mask: Node | None) -> Any:
        return Column(cells[0], self.name, mask)

    def _row(self) -> Any:
        return cell(self._value)

    def _take(self, other: Any) -> None:
        self._value, self._mask = other._value, other._mask
        if self._on_change:
            self._on_change(self)

    @property
    def dtype(self) -> Any:
        return self._value.dtype

    dtypes = dtype

    @property
    def shape(self) -> tuple[Any, ...]:
        return (Count(self._mask),)

    @property
    def values(self) -> Any:
        return self.copy() if self._value.is_category else super().values

    @property
    def loc(self) -> Column:
        return self

    iloc = loc

    def __getattr__(self, name: str) -> Any:
        accessors: dict[str, Any] = {"str": Texts, "dt": Times, "cat": Categories}
        if name in accessors:
            return accessors[name](self)
        if name in across.NAMES:
            return lambda *_, **__: self._of_all_rows(name)
        if name in ("codes", "categories") and self._value.is_category:
            return getattr(self.cat, name)
        return self.isna().any() if name == "hasnans" else super().__getattr__(name)

    def __getitem__(self, key: Any) -> Any:
        key = key[0] if type(key) is tuple and len(key) == 1 else key
        if not isinstance(key, (Stand, Index, slice)) and not callable(key):
            return of_rows("picking a row by its label or position")
        mask = rows_of(key(self) if callable(key) and not isinstance(key, Whole) else key)
        return self._with([self._value], self._mask if mask is None else both(self._mask, mask))

    def __setitem__(self, key: Any, item: Any) -> None:
        mask = rows_of(key)
        self._take(
            self._with([assigned(self._value, spread(self, item, mask)[0], mask)], self._mask)
        )

    def rename(self, index: Any = None, **_: Any) -> Column:
        return Column(self._value, index, self._mask)

    def to_frame(self, name: Any = None) -> Any:
        label = next((it for it in (name, self.name) if it is not None), 0)
        return Stand.kinds["Frame"]([label], [self._value], self._mask)

    def squeeze(self, axis: Any = None) -> Column:
        return self

    def reindex(self, index: Any) -> Any:
        return self._with(spread(self, self, rows_of(index)), rows_of(index))

    def dropna(self) -> Any:
        return self._with([self._value], both(self._mask, negate(is_missing(self._value))))

    def between(self, left: Any, right: Any, inclusive: str = "both") -> Any:
        is_above = self >= left if inclusive in ("both", "left") else self > left
        return is_above & (self <= right if inclusive in ("both", "right") else self < right)

    def case_when(self, caselist: Any) -> Any:
        made = self
        for condition, choice in reversed(caselist):
            made = made.mask(*(it(self) if callable(it) else it for it in (condition, choice)))
        return made

    def map(self, arg: Any = None, na_action: Any = None, **settings: Any) -> Any:
        arg = settings.pop("func", arg)
        constant(arg, "the values to map to")
        if isinstance(arg, defaultdict) and arg.default_factory:
            made = self._each(tables.mapped, dict(arg), arg.default_factory())
        elif is_mapping(arg) and not hasattr(arg, "__missing__"):
            made = self._each(tables.mapped, dict(arg.items()))
        else:
            function = arg.__getitem__ if is_mapping(arg) else arg
            made = (self.dropna() if na_action else self)._apply("map", function, (), settings)
        return (
            combine(lambda own, it: choose(is_missing(own), np.nan, it), self, made)
            if na_action
            else made
        )

    def apply(self, func: Any, convert_dtype: Any = None, args: Any = (), **settings: Any) -> Any:
        return self._apply("apply", func, args, settings)

    def _apply(self, method: str, func: Any, args: Any, settings: dict[str, Any]) -> Any:
        if isinstance(func, np.ufunc):
            return func(self, *args, **settings)
        if not callable(func):
            unknown("apply with anything but a function")
        # Some releases of pandas do not call a function for the gaps among categories.
        probe = getattr(pd.Series(["a", None], dtype="category"), method)(id)
        own = self.dropna() if self._value.is_category and probe.hasnans else self
        with only(own._mask):
            made = applying.applied(func, lambda: [cell(self._value), *args], **settings)
        if None not in made:
            return Stand.kinds["Frame"](list(made), list(made.values()), self._mask)
        value = (
            choose(is_missing(self._value), np.nan, made[None]) if own is not self else made[None]
        )
        return self._with([value], self._mask)

    def transform(self, func: Any, *args: Any, **settings: Any) -> Any:
        return self.apply(func, args=args, **settings)
