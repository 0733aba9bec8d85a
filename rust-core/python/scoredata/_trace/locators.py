"""`DataFrame.loc` and `DataFrame.iloc`."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from .columns import assigned, rows_of
from .stand import Stand
from .tape import Node, both
from .values import lift
from .whole import Whole


class Locator:
    """`loc` or `iloc`."""

    def __init__(self, frame: Any, kind: str):
        self._frame, self._kind = frame, kind

    def _split(self, key: Any) -> tuple[Node | None, Any]:
        keys = key if type(key) is tuple else (key, slice(None))
        rows, columns = (
            it(self._frame) if callable(it) and not isinstance(it, Whole) else it for it in keys
        )
        if isinstance(columns, Whole):
            columns._as_value()
        return rows_of(rows), columns

    def __getitem__(self, key: Any) -> Any:
        (mask, columns), frame = self._split(key), self._frame
        made = frame._picked(getattr(frame._skeleton(), self._kind)[:, columns])
        return made if mask is None else made._with(made._cells(), both(frame._mask, mask))

    def __setitem__(self, key: Any, item: Any) -> None:
        (mask, columns), frame = self._split(key), self._frame
        if self._kind == "iloc" or isinstance(columns, slice) or np.asarray(columns).dtype == bool:
            columns = getattr(frame._skeleton(), self._kind)[:, columns]
            columns = list(columns.columns) if columns.ndim == 2 else columns.name
        names = list(columns) if pd.api.types.is_list_like(columns) else [columns]
        if isinstance(item, Stand.kinds["Frame"]) and self._kind == "loc":
            item = item.reindex(columns=names)
        for name, new in zip(names, frame._lined_up(names, item, mask)):
            frame._put(
                name, assigned(frame[name]._value if name in frame else lift(np.nan), new, mask)
            )
