"""The methods that pandas' Series and DataFrame share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from . import across, numbers, operations, tables
from .arrays import as_array
from .patterns import Pattern
from .stand import BINARY, COMPARISONS, Stand, combine, holds_stand
from .tape import IN_FIT, both, negate, refuse, unknown
from .values import Value, choose, is_missing, lift, typed
from .whole import Count, Index, Whole, of_rows


def constant(thing: Any, what: str) -> Any:
    """An argument that must not depend on the rows."""
    if isinstance(thing, Whole):
        thing._as_value()
    return refuse(f"{what} come from the rows at hand", IN_FIT) if holds_stand(thing) else thing


def is_mapping(thing: Any) -> bool:
    return not isinstance(thing, Stand) and isinstance(thing, (Mapping, pd.Series))


class Labelled(Stand):
    """A Series or a DataFrame."""

    SUMMARIES: ClassVar[list[str]] = across.NAMES

    def _take(self, other: Any) -> None:
        """Takes on another's content, as for `inplace=True`."""
        raise NotImplementedError

    def _become(self, other: Any) -> Any:
        self._take(self._with(self._spread(other), other._mask))
        return self

    def _finish(self, made: Any, inplace: bool) -> Any:
        if not inplace:
            return made
        self._take(made)
        return None

    def _operate(self, function: Any, *operands: Any) -> Any:
        # pandas takes NumPy's scalars for Python's, which give way to a column's type.
        is_numpys = [
            type(it).__module__ == "numpy"
            and isinstance(it, (np.floating, np.integer))
            and not isinstance(it, np.timedelta64)
            for it in operands
        ]
        return super()._operate(
            function, *(it.item() if own else it for it, own in zip(operands, is_numpys))
        )

    def _along(self, operand: Any, axis: Any) -> Any:
        """An operand that is lined up with the rows, or with the columns."""
        return operand

    @property
    def index(self) -> Any:
        return vars(self).get("_keys", Index(self._mask))

    @index.setter
    def index(self, labels: Any) -> None:
        if not isinstance(labels, Index):
            unknown("a new index")

    @property
    def empty(self) -> bool:
        return not self._cells() or not Count(self._mask)

    @property
    def values(self) -> Any:
        return as_array(self)

    def to_numpy(self, dtype: Any = None, copy: bool = False, **more: Any) -> Any:
        return as_array(self.fillna(more["na_value"]) if "na_value" in more else self, dtype)

    def pipe(self, function: Any, *arguments: Any, **settings: Any) -> Any:
        return function(self, *arguments, **settings)

    def reset_index(self, drop: bool = False, inplace: bool = False) -> Any:
        if not drop or self._mask:
            self.index._as_value()
        return self._finish(self.copy(), inplace)

    def infer_objects(self, copy: Any = None) -> Any:
        def infer(value: Value) -> Value:
            is_number = value.parts and value.parts[1].kind in ("bool", "int", "float")
            value = numbers.as_number(value) if is_number else value
            return (
                typed(value.node, value.kind)
                if value.dtype == object and value.kind in ("int", "float")
                else value
            )

        return self._each(infer)

    def isna(self) -> Any:
        return self._each(lambda it: typed(is_missing(it), "bool"))

    def notna(self) -> Any:
        return ~self.isna()

    isnull, notnull = isna, notna

    def abs(self) -> Any:
        return abs(self)

    def _by_name(self, method: str, given: Any, *more: Any) -> Any:
        """A method whose argument differs from column to column, if this has columns."""
        return None

    def astype(self, dtype: Any, copy: Any = None, errors: str = "raise") -> Any:
        if errors != "raise":
            unknown("astype that ignores errors")
        return (
            self._by_name("astype", dtype)
            if is_mapping(dtype)
            else self._each(operations.cast, dtype)
        )

    def round(self, decimals: Any = 0) -> Any:
        return self._by_name("round", decimals) if is_mapping(decimals) else round(self, decimals)

    def fillna(self, value: Any = None, *, inplace: bool = False, **more: Any) -> Any:
        if any(more.get(it) is not None for it in ("method", "limit")):
            return of_rows("filling gaps from their neighbours")
        if is_mapping(value) and self.ndim == 2:
            return self._finish(self._by_name("fillna", value), inplace)
        return self._finish(combine(tables.fill, self, value), inplace)

    def combine_first(self, other: Any) -> Any:
        return self.fillna(other)

    def clip(
        self,
        lower: Any = None,
        upper: Any = None,
        axis: Any = None,
        inplace: bool = False,
        **_: Any,
    ) -> Any:
        bounds = (self._along(it, axis) for it in (lower, upper))
        return self._finish(combine(numbers.clip, self, *bounds), inplace)

    def where(
        self,
        cond: Any,
        other: Any = np.nan,
        inplace: bool = False,
        axis: Any = None,
        keeps: bool = True,
    ) -> Any:
        def pick(own: Value, test: Any, stead: Any) -> Value:
            holds = numbers.condition(lift(test))
            return choose(holds if keeps else negate(holds), own, stead)

        cond, other = (
            it(self) if callable(it) and not isinstance(it, Whole) else it for it in (cond, other)
        )
        return self._finish(
            combine(pick, self, self._along(cond, 0), self._along(other, axis)), inplace
        )

    def mask(self, cond: Any, other: Any = np.nan, inplace: bool = False, axis: Any = None) -> Any:
        return self.where(cond, other, inplace, axis, keeps=False)

    def isin(self, values: Any) -> Any:
        if is_mapping(values) and self.ndim == 2:
            unknown("isin with a dict")
        return self._each(tables.is_in, list(constant(values, "the values to look for")))

    def replace(
        self, to_replace: Any = None, value: Any = ..., *, inplace: bool = False, regex: Any = False
    ) -> Any:
        constant([to_replace, value], "the replacements")
        if not isinstance(regex, bool):
            to_replace, regex = regex, True
        if is_mapping(to_replace) and self.ndim == 2:
            is_nested = any(map(is_mapping, dict(to_replace).values()))
            if is_nested or value is not ...:
                made = self.copy()
                for name in (it for it in dict(to_replace) if it in self):
                    own = value[name] if is_mapping(value) else value
                    made[name] = made[name].replace(to_replace[name], own, regex=regex)
                return self._finish(made, inplace)
        if not is_mapping(to_replace):
            keys = list(to_replace) if pd.api.types.is_list_like(to_replace) else [to_replace]
            to_replace = dict(
                zip(keys, value if pd.api.types.is_list_like(value) else [value] * len(keys))
            )
        return self._finish(
            self._each(_by_pattern if regex else tables.replaced, dict(to_replace)), inplace
        )


def _by_pattern(value: Value, table: dict[Any, Any]) -> Value:
    made = value
    for source, stead in table.items() if value.kind == "text" else ():
        pattern = Pattern(value.node, source)
        is_found = both(negate(is_missing(value)), pattern.search())
        if isinstance(stead, str) and made.kind == "text":
            stead = made.at(Pattern(made.node, source).substitute(stead))
        made = choose(is_found, stead, made)
    return made


def _method(function: Any, is_reflected: bool) -> Callable[..., Any]:
    def method(self: Labelled, other: Any, axis: Any = "columns", fill_value: Any = None) -> Any:
        own, other = self, self._along(other, axis)
        if fill_value is not None:

            def filled(one: Any, beside: Any) -> Value:
                is_lone = both(is_missing(lift(one)), negate(is_missing(lift(beside))))
                return choose(is_lone, fill_value, one)

            own, other = (
                combine(filled, self, other),
                combine(lambda b, a: filled(a, b), self, other),
            )
        return self._operate(function, *((other, own) if is_reflected else (own, other)))

    return method


_ALIASES = {"div": np.true_divide, "divide": np.true_divide, "multiply": np.multiply}
for _name, _function in {**BINARY, **COMPARISONS, **_ALIASES, "subtract": np.subtract}.items():
    if hasattr(pd.Series, _name):
        setattr(Labelled, _name, _method(_function, False))
    if hasattr(pd.Series, f"r{_name}"):
        setattr(Labelled, f"r{_name}", _method(_function, True))
