"""`apply` and `map` with a function."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from . import letters
from .branches import Result, explore
from .operations import inferred
from .scalars import Scalar, cell
from .stand import Stand
from .stdlib import IN_FUNCTIONS
from .tape import State, is_users_function, unknown
from .values import Value, lift
from .whole import of_rows


class Row(Stand):
    """One row, as `apply` with `axis=1` hands it over. A cell is looked at only once it is asked for."""

    _real = pd.Series

    def __init__(self, cells: Mapping[Any, Any], is_numpys: bool = False):
        self._items, self._is_numpys = dict(cells), is_numpys

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, (list, pd.Index)):
            return Row({it: self._items[it] for it in key}, self._is_numpys)
        if key not in self._items and isinstance(key, int):
            key = list(self._items)[key]
        found = self._items[key]
        return cell(found, self._is_numpys) if type(found) is Value else found

    def __setitem__(self, key: Any, item: Any) -> None:
        self._items[key] = item

    def __iter__(self) -> Any:
        return (self[it] for it in self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __contains__(self, key: Any) -> bool:
        return key in self._items

    def _cells(self) -> list[Value]:
        return [lift(it) for it in self._items.values()]

    def _with(self, cells: list[Value], mask: Any) -> Any:
        return Row(dict(zip(self._items, cells)), self._is_numpys)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name in self._items and not hasattr(pd.Series, name):
            return self[name]
        own: dict[str, Callable[[], Any]] = {
            "get": lambda: lambda key, default=None: self[key] if key in self._items else default,
            "index": lambda: pd.Index(list(self._items)),
            "loc": lambda: self,
            "name": lambda: of_rows("the label of a row"),
        }
        own["iloc"] = lambda: list(self)
        own["values"] = lambda: Row(dict(enumerate(self._items.values())), self._is_numpys)
        if name in own:
            return own[name]()
        if name.startswith("_") or not hasattr(pd.Series, name):
            raise AttributeError(f"'Series' object has no attribute {name!r}")
        return functools.partial(self._as_frame, name)

    def _as_frame(self, name: str, *arguments: Any, **settings: Any) -> Any:
        """A method, by way of a frame of this one row."""
        frame = Stand.kinds["Frame"](list(self._items), self._cells())
        if name in Stand.kinds["Frame"].SUMMARIES:
            return Scalar(getattr(frame, name)(axis=1, **settings)._cells()[0], is_numpys=True)
        return self._with(getattr(frame, name)(*arguments, **settings)._cells(), None)


def _result(made: Any, expands: bool) -> Result:
    if isinstance(made, Row):
        return dict(zip(made._items, made._cells()))
    if (
        not isinstance(made, Stand)
        and isinstance(made, pd.Series)
        or (expands and type(made) is dict)
    ):
        return {label: lift(it) for label, it in made.items()}
    if expands and type(made) in (list, tuple):
        return {label: lift(it) for label, it in enumerate(made)}
    return {None: lift(made)}


def applied(
    function: Any, given: Callable[[], Sequence[Any]], expands: bool = False, **settings: Any
) -> Result:
    """What a function makes of the arguments that `given` makes anew for each path."""
    own = function.__wrapped__ if hasattr(function, "cache_info") else function
    own = IN_FUNCTIONS.get(id(own), State.tape.replaced.get(id(own), own))
    owner = getattr(own, "__self__", None)
    if getattr(own, "__objclass__", None) is str or getattr(own, "__qualname__", "").startswith(
        ("Timestamp.", "_Timestamp.", "datetime.", "date.")
    ):
        own = operator.methodcaller(own.__name__)
    elif type(owner) is str and own.__name__ == "join":
        own = functools.partial(letters.joined, owner)
    own = letters.with_literals(own) if is_users_function(own) else own
    found = explore(lambda: _result(own(*given(), **settings), expands), [function])
    return {label: inferred(value) for label, value in found.items()}


def of_cells(value: Value, function: Any, *arguments: Any, **settings: Any) -> Value:
    found = applied(function, lambda: [cell(value), *arguments], **settings)
    return found.get(None) or unknown("a function that gives several values here")
