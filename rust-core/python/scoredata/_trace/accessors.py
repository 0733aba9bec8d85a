"""`Series.dt` and `Series.cat`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import pandas as pd

from . import tables, times
from .stand import Stand, holds_stand
from .tape import IN_FIT, IN_SQL, refuse, unknown
from .whole import Whole


class Only(Whole):
    """A result of which only some uses are followed."""

    def __init__(self, method: str, **uses: Any):
        super().__init__(f"this use of what {method} gives cannot be recorded", IN_SQL)
        vars(self).update(uses)


class Times:
    """`Series.dt`."""

    def __init__(self, column: Any):
        if column._value.kind not in ("time", "span"):
            raise AttributeError("Can only use .dt accessor with datetimelike values")
        self._column = column

    def isocalendar(self) -> Any:
        parts = [times.part(self._column._value, it) for it in ("iso_year", "week", "iso_day")]
        cells = [replace(it, dtype=pd.UInt32Dtype(), gap=pd.NA) for it in parts if it]
        return Stand.kinds["Frame"](["year", "week", "day"], cells, self._column._mask)

    def to_period(self, freq: str) -> Any:
        def astype(_: Any) -> Any:
            own = self._column.dt
            forms = {"M": "%Y-%m", "D": "%Y-%m-%d", "Y": "%Y", "Q": "%YQ"}
            made = own.strftime(forms.get(freq) or unknown(f"periods of {freq}"))
            made = (
                made + own.quarter.map({it: str(it) for it in range(1, 5)}) if freq == "Q" else made
            )
            return made.fillna(pd.Series([None], dtype="period[M]").astype(str)[0])

        return Only("to_period", astype=astype)

    @property
    def tz(self) -> Any:
        return getattr(self._column.dtype, "tz", None)

    def __getattr__(self, name: str) -> Any:
        if name in times.METHODS:
            return lambda *given, **more: self._column._each(times.METHODS[name], *given, **more)
        return self._column._each(lambda it: times.part(it, name) or unknown(f"dt.{name}"))


class Categories:
    """`Series.cat`."""

    def __init__(self, column: Any):
        if not column._value.is_category:
            raise AttributeError("Can only use .cat accessor with a 'category' dtype")
        self._column = column

    @property
    def codes(self) -> Any:
        return self._column._each(tables.codes)

    @property
    def categories(self) -> Any:
        own = self._column.dtype.categories
        return Whole("the categories come from the rows at hand", IN_FIT) if own is None else own

    @property
    def ordered(self) -> Any:
        return self._column.dtype.ordered

    def __getattr__(self, name: str) -> Any:
        getattr(pd.Categorical, name)

        def change(*given: Any, **settings: Any) -> Any:
            column, dtype = self._column, self._column.dtype
            if name == "add_categories" and dtype.categories is None:
                return column.copy()
            if (
                name == "remove_unused_categories"
                or holds_stand(given)
                or (dtype.categories is None and name != "set_categories")
            ):
                refuse("the categories come from the rows at hand", IN_FIT)
            real = getattr(pd.Categorical([], dtype=dtype), name)(*given, **settings).dtype
            if name == "rename_categories":
                return column._each(
                    lambda it: tables.of_codes(tables.position(it, list(dtype.categories)), real)
                )
            return column.astype(real)

        return change
